from dataclasses import replace

import pytest

from eventa_search import SourceHit
from eventa_search.hits import Proof
from eventa_search.search.tracing.answering.earliest import earliest_use, is_older_than


def use(article_id, date=None, photo_date=None):
    title = f"Story {article_id}"
    return SourceHit(
        "p", None, article_id, 1, title, date, None, "", {}, True, photo_date=photo_date
    )


@pytest.mark.parametrize(
    ("first", "second", "sure"),
    [
        ("2020-05-01", "2020-05-02", True),
        ("2020-05-01T08:00:00Z", "2020-05-01T09:00:00Z", True),
        ("2020-05-01", "2020-05-01", False),
        ("2020-05-01", "2020-05-01T09:00:00Z", False),
        ("2020-05-01", "2020-05-01T23:00:00-05:00", False),
        ("2020-05-01T09:00:00Z", "2020-05-01T04:00:00-05:00", False),
        ("2020-05-01", None, False),
    ],
)
def test_a_use_is_surely_first_only_if_every_other_is_surely_later(first, second, sure):
    earliest = earliest_use([use("a", first), use("b", second)], [])
    assert (earliest.hit.article_id, earliest.sure) == ("a", sure)
    assert ["Story b" in note for note in earliest.notes] == ([] if sure else [True])


def test_a_late_evening_comes_before_the_next_bare_day():
    earliest = earliest_use([use("a", "2020-05-02"), use("b", "2020-05-01T23:00:00-05:00")], [])
    assert (earliest.hit.article_id, earliest.sure) == ("b", True)


@pytest.mark.parametrize(
    ("date", "sure"), [("2001-01-01", False), (None, False), ("2021-01-01", True)]
)
def test_an_unchecked_use_casts_doubt_unless_it_is_later(date, sure):
    assert earliest_use([use("a", "2020-05-01")], [use("b", date)]).sure is sure


@pytest.mark.parametrize(
    ("taken", "said"), [("1998", "1998"), ("2020-04", "2020-04"), ("2020", None), ("2021", None)]
)
def test_a_photos_own_date_is_given_if_it_is_older(taken, said):
    earliest = earliest_use([use("a", "2020-05-01"), use(None, photo_date=taken)], [])
    assert (earliest.sure, earliest.photo_date) == (True, said)
    assert earliest.notes == ((f"The photo itself is dated {said}.",) if said else ())


def test_a_photo_in_no_article_has_only_its_own_date():
    earliest = earliest_use([use(None, photo_date="2009-04-01T10:00:00Z")], [])
    assert earliest.notes == ("It is in no article.", "The photo itself is dated 2009-04-01.")
    assert not earliest.sure


@pytest.mark.parametrize(
    ("copies", "unchecked", "older"),
    [
        ([use("a", "2014-01-01"), use("b")], [], True),
        ([use("a", "2020-01-01", "2009")], [], True),
        ([use("a", "2020-01-01")], [use("b", "2019-01-01")], False),
        ([use("a", "2020-01-01"), use("b")], [], None),
        ([use("a", "2020-01-01")], [use("b", "2012-01-01")], None),
        ([use(None)], [], None),
    ],
)
def test_a_claimed_date_is_cleared_only_if_nothing_may_be_older(copies, unchecked, older):
    assert is_older_than("2015-06-01", copies, unchecked) is older


def test_an_older_version_that_differs_only_casts_doubt_on_a_true_copy():
    frame = replace(use("a", "2014-01-01"), proof=Proof((), (), altered=((0, 0, 0.2, 0.2),)))
    copies = [frame, use("b", "2020-01-01")]
    earliest = earliest_use(copies, [])
    assert (earliest.hit.article_id, earliest.sure) == ("b", False)
    assert "in a version that differs: Story a" in earliest.notes[0]
    assert is_older_than("2015", copies, []) is None
    assert earliest_use([frame], []).hit == frame
