import math

import numpy as np
import pytest

from eventa_search.dates import time_span
from eventa_search.ranking.adapter import PhotoTextMap, order_accuracy, trust
from eventa_search.ranking.overlap import term_overlap
from eventa_search.ranking.position import local_match, nearness
from eventa_search.ranking.recency import date_fit
from eventa_search.ranking.weight_fitting import fit_weights
from eventa_search.text.query_cues import NamedDate, named_dates, named_times, specific_words


def test_nearness_is_a_bell_over_the_body_that_skips_captions():
    [weights] = nearness([(0, 50), (50, 100), (101, 150)], 100, np.array([0.25]), np.array([0.0]))
    far = math.exp(-0.5 * (0.5 / 0.25) ** 2)
    assert weights == pytest.approx([1 / (1 + far), far / (1 + far), 0])


def test_a_photo_that_is_near_everything_gains_nothing():
    gains = local_match(np.array([[0.5, 0.5], [0.9, 0.1], [0.1, 0.9]]), np.array([2.0, -1.0]))
    assert gains[1] > gains[0] == pytest.approx(0)
    assert gains[2] < 0


def test_the_adapter_recovers_a_hidden_linear_map_on_unseen_photos():
    noise = np.random.default_rng(0)
    photos = noise.normal(size=(600, 12))
    texts = photos @ noise.normal(size=(12, 20))
    fitted = PhotoTextMap.fit(photos[:500], texts[:500])
    cosines = fitted.texts(texts[500:]) @ fitted.photos(photos[500:]).T
    assert cosines.argmax(axis=1).tolist() == list(range(100))


def test_order_accuracy_counts_pairs_and_halves_ties():
    assert order_accuracy(np.array([[1, 0, 1], [0, 1, 2], [1, 2, 1.0]])) == pytest.approx(1.5 / 3)


def test_trust_needs_more_than_chance_could_give():
    assert trust([0.4, 0.7] * 10, none=0.5, full=0.6) == 0
    assert trust([0.55] * 20, none=0.5, full=0.6) == pytest.approx(0.5)
    assert trust([1.0] * 3, none=0.5, full=0.6) == 0


def test_overlap_weighs_rare_terms_and_leaves_out_empty_texts():
    scores = term_overlap(["dog", "man"], [["dog", "man"], ["man"], []])
    rare, common = math.log(1 + 3 / 1), math.log(1 + 3 / 2)
    assert scores[:2] == pytest.approx([math.hypot(rare, common), common])
    assert np.isnan(scores[2])


def test_fitted_weights_favour_the_signal_that_knows_and_are_never_negative():
    noise = np.random.default_rng(0)
    right = [np.arange(8) == 0] * 300
    signals = [noise.normal(size=(8, 3)) + np.outer(mask, [1.5, 0, -1.5]) for mask in right]
    # For unit normal noise, the best weight is the right candidate's mean.
    assert fit_weights(signals, right, np.ones(3)) == pytest.approx([1.5, 0, 0], abs=0.2)


@pytest.mark.parametrize(
    "text", ["on May 3, 2019", "on 3 May 2019", "on May 3rd 2019.", "(2019-05-03)", "3rd May, 2019"]
)
def test_a_day_is_read_however_it_is_written(text):
    assert named_dates(text) == [NamedDate(2019, 5, 3)]


def test_months_and_years_stand_alone_but_other_numbers_are_no_dates():
    assert named_dates("Sept. 2001, in 1998, 12019 fans") == [NamedDate(2001, 9), NamedDate(1998)]


def test_date_fit():
    days = ["2018-06-01", "2019-01-01", "2019-05-03", "2021-01-01"]
    published = np.array([*(time_span(day)[0] for day in days), np.nan])
    fit = date_fit(published, named_times("3 May 2019, or 31 February 2019"))
    assert fit[:4] == pytest.approx([-1, 1, 3, 0], abs=1e-4)
    assert np.isnan(fit[4])


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on 19 September, and on Dec. 3rd", {(9, 19), (12, 3)}),
        ("on July 9.", {(7, 9)}),
        ("July 9, 2019, 19 Sept. 2001, 3 May 2020, 5 Mayors, in May 20000 fans", set()),
    ],
)
def test_a_day_with_no_year(text, days):
    assert named_times(text).days == days


def test_a_yearless_day_or_a_weekday_fits_the_reports_that_follow_it():
    days = ["2019-12-30", "2020-01-03", "2021-12-30", "2021-12-20"]
    published = np.array([time_span(day)[0] + 43200 for day in days])
    that_day, next_week, another_year, before = date_fit(published, named_times("on 30 December"))
    assert that_day == pytest.approx(another_year, abs=0.1)
    assert that_day > next_week > 1 > before
    expected = 1.5 * np.exp(-np.array([0, 4, 3, 0]) / 2)
    assert date_fit(published, named_times("on Monday")) == pytest.approx(expected)
    assert not named_times("a Sunday roast")


def test_quoted_words_are_specific_and_apostrophes_quote_nothing():
    text = "a fan's sign reads ‘we won’t go’ by the players' \"last stand\""
    assert specific_words(text) == "we won’t go last stand"


def test_names_leave_out_a_capital_that_only_opens_a_sentence():
    text = "Crowds greet Ana Lee in 2019. Ana Lee waves. NASA agrees."
    assert specific_words(text) == "Ana Lee 2019 Ana Lee NASA"
