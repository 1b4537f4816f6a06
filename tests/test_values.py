from datetime import date, datetime, timedelta, timezone

import pytest

from eventa_search import Article, EventaError, Photo
from eventa_search.dates import is_before, iso_date, time_span


@pytest.mark.parametrize(
    ("given", "spelled"),
    [
        ("2020-02-29", "2020-02-29"),
        (date(2020, 2, 29), "2020-02-29"),
        (" 2020-02-29 23:30 ", "2020-02-29T23:30:00Z"),
        ("2020-02-29T23:30:00-05:00", "2020-02-29T23:30:00-05:00"),
        ("1968", "1968"),
        ("1968-02", "1968-02"),
        (datetime(2020, 3, 1, 1, tzinfo=timezone(timedelta(hours=2))), "2020-03-01T01:00:00+02:00"),
    ],
)
def test_a_date_keeps_its_offset_and_its_exactness(given, spelled):
    assert iso_date(given) == spelled


def test_a_bare_date_covers_its_whole_day():
    assert time_span("1970-01-02") == (86400, pytest.approx(2 * 86400 - 1e-6, abs=1e-7))


@pytest.mark.parametrize(
    ("one", "other", "answer"),
    [
        ("2020-12-31T21:30-05:00", "2021-01-01", True),
        ("2020-12-31", "2020-12-31T21:30-05:00", False),
        ("2020-12-31T21:30-05:00", "2021-01-01T01:00Z", False),
        ("1968", "1968-12-31", False),
        ("1968-02", "1968-02-29T23:00", False),
        ("1968-02", "1968-03", True),
    ],
)
def test_a_bare_date_is_compared_with_the_local_clock(one, other, answer):
    assert is_before(one, other) is answer


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Article(7), "id 7 must be a string"),
        (lambda: Article("a\nb"), "printable"),
        (lambda: Article("a", title=None), "article a: title must be text"),
        (lambda: Article("a", date="03/04/2021"), "article a: date '03/04/2021' is not ISO"),
        (lambda: Article("a", date="0001-01-01T00:00:00+05:00"), "is not ISO"),
        (lambda: Article("a", images="p1"), "images must be a list"),
        (lambda: Article("a", images=[3]), "photo id 3"),
        (lambda: Photo("p", position=2), "photo p: position 2 is not a number from 0"),
    ],
)
def test_a_bad_value_is_named(make, message):
    with pytest.raises(EventaError, match=message):
        make()
