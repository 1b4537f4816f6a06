from datetime import date, datetime, timedelta, timezone

import pytest

from eventa_search import Article, EventaError, Photo, Searcher
from tests.support.samples.archives import articles, write
from tests.support.samples.news import ids, image_ids
from tests.support.samples.tagged import save

DATES = {
    "day": "2021-03-01",
    "naive": datetime(2021, 3, 1, 23, 59, 59),
    "west": "2021-03-01T20:00:00-05:00",
    "east": datetime(2021, 3, 1, 3, tzinfo=timezone(timedelta(hours=9))),
    "old": "1912-04-15",
    "year": "1968",
    "month": "1975-03",
    "undated": None,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory, tiny_recipe):
    path = tmp_path_factory.mktemp("dates")
    write(path, articles(range(280)), recipe=tiny_recipe)
    dated = [Article(id, "Bulletin", date=when) for id, when in DATES.items()]
    from_the_files = Article("files", "Falcon", images=[Photo("still", date="1950-01-01")])
    return write(path, [*articles(range(280, 300)), *dated, from_the_files], deleted=["a279"])


@pytest.mark.parametrize("without", ["bm25", "passages", None])
@pytest.mark.parametrize(("first", "last"), [(7, 7), (277, 282), (2, 299)])
def test_every_ranker_filters_before_its_top_k(index, without, first, last):
    since, until = (date(2020, 1, 1) + timedelta(days) for days in (first, last))
    qualifying = {f"a{number}" for number in range(first, last + 1)} - {"a279"}
    settings = {"articles.depth": 5} | ({f"articles.rankers.{without}": 0} if without else {})
    with Searcher(index, settings=settings) as searcher:
        for search in (searcher.search_articles, searcher.search_images):
            found = ids(search("report 0 1", k=5, since=since, until=until))
            assert len(found) == min(5, len(qualifying))
            assert set(found) <= qualifying


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("2021-03-01", "2021-03-01", {"day", "naive", "west", "east"}),
        ("2021-03", "2021-03", {"day", "naive", "west", "east"}),
        ("2021-03-02", None, set()),
        (date(2021, 1, 1), date(2021, 2, 28), set()),
        ("2021-03-01T19:30:00-05:00", "2021-03-01", {"day", "west"}),
        ("1968-12-31", "1975-03-01", {"year", "month"}),
        ("1969", "1975-02", set()),
        ("2021-03-01T12:00:00Z", datetime(2021, 3, 1, 13), {"day"}),
        ("2021-03-02T10:00:00+09:00", "2021-03-02T01:00:00Z", {"west"}),
        (None, "1967-12-31", {"old"}),
        ("2030-01-01", None, set()),
    ],
)
def test_a_bare_date_means_the_local_day_with_both_ends_included(index, since, until, expected):
    with Searcher(index) as searcher:
        assert set(ids(searcher.search_articles("bulletin", since=since, until=until))) == expected


def test_a_date_is_shown_as_exact_and_as_local_as_it_was_given(index):
    with Searcher(index) as searcher:
        shown = {hit.article_id: hit.date for hit in searcher.search_articles("bulletin", k=20)}
    assert [shown[id] for id in ("west", "year", "month")] == [DATES["west"], "1968", "1975-03"]


def test_a_photo_goes_by_the_clock_of_whichever_date_it_has(tmp_path):
    evening, photos = "2020-12-31T21:30:00-05:00", tmp_path / "photos"
    for name in ("loose", "filed", "given", "published"):
        save(photos, f"{name}.jpg", caption="Fireworks", date=evening * (name[0] in "lf"))
    stories = [
        Article("a", "Fireworks", date="2021-06-01T09:00+09:00", images=["filed"]),
        Article("b", "Fireworks", date="2021-06-01", images=[Photo("given", date=evening)]),
        Article("c", "Fireworks", date=evening, images=["published"]),
    ]
    with Searcher(write(tmp_path / "index", stories, images=photos, stages=["bm25"])) as searcher:
        hits = searcher.search_images("fireworks", since="2020-12-31", until="2020-12-31")
        assert {hit.article_id for hit in hits} == {"a", "b", "c", None}
        assert {hit.photo_date or hit.date for hit in hits} == {evening}
        assert not searcher.search_images("fireworks", since="2021-01-01")


def test_a_photos_own_date_comes_before_its_articles(index):
    with Searcher(index) as searcher:
        assert image_ids(searcher.search_images("falcon", until="1960-01-01")) == ["still"]


@pytest.mark.parametrize(
    ("since", "message"), [("03/04/2021", "ISO 8601"), (2021, "ISO 8601"), ("2022-01-01", "later")]
)
def test_a_period_that_makes_no_sense_is_refused(index, since, message):
    with Searcher(index) as searcher, pytest.raises(EventaError, match=message):
        searcher.search_articles("bulletin", since=since, until="2021-12-31")
