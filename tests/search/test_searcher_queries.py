"""Whatever is typed gets an answer or a clear refusal."""

import dataclasses
import pickle

import pytest

from eventa_search import Article, EventaError, Searcher
from tests.support.samples.archives import articles, write
from tests.support.samples.news import ids
from tests.support.tiny_text import WORDS

FOREIGN = [
    Article("😀/1", "Party 🎉", "The crowd sent 🎉 and 👩‍👩‍👧 all night.", images=["写真 1"]),
    Article("café", "Élysée déjà vu", "Le café ferme à Noël."),
    Article("東京", "東京で地震", "𠮷野家の前で大きな地震があった。"),
    Article('"a:b*"', "AT&T and C++", "See example.org/a_b, 3,000.50 dollars at 10:30 o'clock."),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory, tiny_recipe):
    return write(tmp_path_factory.mktemp("q"), articles(range(12)) + FOREIGN, recipe=tiny_recipe)


@pytest.fixture(scope="module")
def searcher(index):
    with Searcher(index) as searcher:
        yield searcher


@pytest.fixture(scope="module")
def bm25(index):
    with Searcher(index, settings={"articles.rankers.passages": 0}) as searcher:
        yield searcher


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("🎉", 0),
        ("👩‍👩‍👧", 0),
        ("ÉLYSÉE", 1),
        ("地震", 2),
        ("𠮷", 2),
        ("3,000.50", 3),
        ("o'clock", 3),
    ],
    ids=ascii,
)
def test_emoji_accents_and_cjk_are_found_and_come_back_unchanged(bm25, query, number):
    given = FOREIGN[number]
    [hit] = bm25.search_articles(query)
    assert (hit.article_id, hit.title, hit.passage) == (given.id, given.title, given.content)
    assert bm25.article(given.id) == given


@pytest.mark.parametrize("query", ["the and of", "zzyzx qwrtp", "?!", "*:*", "\\"])
def test_stop_words_and_unknown_words_get_the_dense_hits_or_none(searcher, bm25, query):
    assert list(bm25.search_articles(query)) == list(bm25.search_images(query)) == []
    hits = searcher.search_articles(query)
    assert len(hits) == 10
    assert not any("bm25" in hit.signals for hit in hits)


@pytest.mark.parametrize(
    "query",
    [
        '"violin" "falcon',
        "violin AND NOT falcon",
        "+violin -falcon",
        "violin: falcon*",
        "(violin^ OR [falcon~ TO \\",
        "/violin/ && !{falcon}?",
        "violin \0falcon \ud83d",
    ],
    ids=ascii,
)
def test_syntax_and_half_an_emoji_are_plain_text(bm25, searcher, query):
    assert ids(bm25.search_articles(query)) == ids(bm25.search_articles("violin falcon"))
    assert searcher.search_articles(query)


def test_a_query_of_100_000_characters_is_answered(searcher):
    query = " ".join(f"{WORDS[n % 16]} w{n}" for n in range(9000))[:100_000]
    assert len(query) == 100_000
    assert "bm25" in searcher.search_articles(query, since="2020-01-03")[0].signals
    assert len(searcher.search_images(query)) == len(searcher.search_articles("x" * 100_000)) == 10


@pytest.mark.parametrize(
    ("text", "k", "message"),
    [
        (" \n", 1, "empty"),
        (7, 1, "must be text"),
        (b"river", 1, "must be text"),
        ("x" * 200_001, 1, "limit is 200,000"),
        ("river", 0, "1 or more"),
        ("river", 1.5, "1 or more"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_an_unusable_argument_is_named(searcher, text, k, message):
    with pytest.raises(EventaError, match=message):
        searcher.search_articles(text, k)


def test_k_may_exceed_the_archive(searcher):
    assert len(searcher.search_articles("river", k=10**12)) == 16
    assert len(searcher.search_images("river", k=10**12)) == 13


def test_a_batch_gives_what_single_searches_do(searcher):
    texts = ["river", "the", "violin copper"] * 90
    single = {text: ids(searcher.search_articles(text)) for text in set(texts)}
    assert [*map(ids, searcher.batch_search_articles(texts))] == [single[text] for text in texts]
    assert searcher.batch_search_images([]) == []
    with pytest.raises(EventaError, match="must be a list"):
        searcher.batch_search_articles("river")


def _leaves(value):
    if dataclasses.is_dataclass(value):
        value = dataclasses.asdict(value)
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


def test_hits_are_plain_python_values(searcher):
    hits = [*searcher.search_articles("river", k=99), *searcher.search_images("river", k=99)]
    assert {type(leaf) for leaf in _leaves(hits)} <= {str, int, float, type(None)}
    assert pickle.loads(pickle.dumps(hits)) == hits


def test_rerankers_with_no_candidates_give_an_empty_list(news_index):
    with Searcher(news_index) as searcher:
        assert list(searcher.search_articles("flood", since="2030-01-01")) == []
        assert list(searcher.search_images("flood", since="2030-01-01")) == []
