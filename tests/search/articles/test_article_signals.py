import math

import pytest

from eventa_search import Article, IndexWriter, Searcher
from tests.support.samples.news import ids


def searcher_of(path, articles, recipe=None, **settings):
    with IndexWriter(path, recipe=recipe, stages=["bm25"]) as writer:
        writer.add(articles)
    return Searcher(path, settings=settings)


def test_bm25_is_lucenes_formula(tmp_path):
    texts = {"a": "dog dog cat", "b": "dog fish", "c": "bird"}
    given = [Article(id, content=text) for id, text in texts.items()]
    with searcher_of(tmp_path, given, "pyserini") as searcher:
        scores = {hit.article_id: hit.score for hit in searcher.search_articles("dogs, the dog!")}
    rarity = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    assert scores == pytest.approx(
        {
            "a": 2 * rarity * 2 / (2 + 0.9 * (0.6 + 0.4 * 3 / 2)),
            "b": 2 * rarity * 1 / (1 + 0.9 * (0.6 + 0.4 * 2 / 2)),
        }
    )


@pytest.mark.parametrize(
    ("signal", "query", "loser", "winner"),
    [
        ("pairs", "grand slam", {"content": "slam doors grand"}, {"content": "grand slam doors"}),
        ("title", "fox", {"title": "Owl", "content": "Fox"}, {"title": "Fox", "content": "Owl"}),
        ("date", "a fox in 2019", {"date": "2017-05-01"}, {"date": "2019-05-01"}),
        ("date", "a fox on May 3, 2019", {"date": "2019-01-01"}, {"date": "2019-05-04"}),
        ("date", "a fox on 3 May", {"date": "2019-01-01"}, {"date": "2016-05-04"}),
        ("date", "a fox on Friday", {"date": "2019-05-02"}, {"date": "2019-05-03"}),
    ],
)
def test_a_signal_breaks_a_tie_in_bm25(tmp_path, signal, query, loser, winner):
    given = [
        Article("a", **{"content": "fox", **loser}),
        Article("b", **{"content": "fox", **winner}),
    ]
    with searcher_of(tmp_path, given, **{"articles.rescore": 0}) as searcher:
        assert ids(searcher.search_articles(query)) == ["a", "b"]
    with Searcher(tmp_path, settings={f"articles.weights.{signal}": 1}) as searcher:
        hits = searcher.search_articles(query)
    assert ids(hits) == ["b", "a"]
    assert hits[0].signals[signal].contribution > hits[1].signals[signal].contribution


def test_coverage_counts_a_words_repeats_for_little(tmp_path):
    texts = {"often": "fox fox fox fox", "many": "owl hen x y", "c": "owl t u v", "d": "hen z z z"}
    given = [Article(id, content=text) for id, text in texts.items()]
    with searcher_of(tmp_path, given) as searcher:
        signals = {hit.article_id: hit.signals for hit in searcher.search_articles("fox owl hen")}
    assert signals["often"]["bm25"].rank == 1
    assert signals["often"]["coverage"].score == pytest.approx(math.log(1 + 3.5 / 1.5) * 4 / 5)
    assert signals["many"]["coverage"].score == pytest.approx(2 * math.log(2) / 2)


def test_a_word_that_tells_the_candidates_apart_outweighs_one_that_most_of_them_share(tmp_path):
    """In the whole archive, `penalty` is the commoner word."""
    shared = [Article(f"s{n}", content=f"Ostrava Brno derby, year {n}") for n in range(4)]
    others = [Article(f"o{n}", content=f"a penalty for late tax {n}" + " x" * 50) for n in range(9)]
    given = [*shared, Article("wanted", content="Ostrava Brno penalty, year 9"), *others]
    with searcher_of(tmp_path, given, **{"articles.rescore": 5}) as searcher:
        first = searcher.search_articles("Ostrava, Brno: penalty, derby")[0]
    assert (first.article_id, first.signals["bm25"].rank) == ("wanted", 5)


def test_a_name_outweighs_a_word_of_the_description(tmp_path):
    given = [Article("a", content="A new suit."), Article("b", content="A new Ostrava.")]
    with searcher_of(tmp_path, given) as searcher:
        assert ids(searcher.search_articles("A suit in Ostrava")) == ["b", "a"]
        assert ids(searcher.search_articles('A "suit" in ostrava')) == ["a", "b"]


def test_whole_article_is_the_cosine_with_the_mean_of_its_passages(tmp_path, tiny_recipe):
    about = "The {} was in the news again all of that week."
    texts = {"a": ["river", "rocket", "violin"], "b": ["river", "river", "rocket"]}
    with IndexWriter(tmp_path, recipe=tiny_recipe) as writer:
        writer.add(Article(id, content=" ".join(map(about.format, t))) for id, t in texts.items())
    with Searcher(tmp_path, settings={"articles.weights.whole_article": 1}) as searcher:
        first, second = searcher.search_articles("river")
    assert first.article_id == "b"
    assert first.signals["passages"].score == pytest.approx(second.signals["passages"].score)
    assert first.signals["passages"].score > first.signals["whole_article"].score


def test_words_that_share_a_passage_beat_words_far_apart(tmp_path):
    filler = "The council talked about the budget for a very long time. " * 30
    given = [
        Article("apart", content=f"{filler}An otter fled. {filler}A heron fled."),
        Article("together", content=f"{filler}An otter fled. A heron fled. {filler}"),
    ]
    with searcher_of(tmp_path, given) as searcher:
        first, second = searcher.search_articles("heron and otter")
    assert first.article_id == "together"
    assert first.signals["best_passage"].contribution > second.signals["best_passage"].contribution


def test_words_about_the_photo_count_for_less_than_words_about_the_event(tmp_path):
    given = [Article("a", content="A poignant backdrop."), Article("b", content="A bad flood.")]
    with searcher_of(tmp_path, given, **{"articles.rescore": 0}) as searcher:
        assert ids(searcher.search_articles("A poignant backdrop to the flood")) == ["b", "a"]


def test_the_passage_is_the_one_that_matches(tmp_path):
    filler = "The council talked about the budget for a very long time. " * 30
    with searcher_of(tmp_path, [Article("a", content=f"{filler}An otter escaped.")]) as searcher:
        passage = searcher.search_articles("otter")[0].passage
    assert passage.endswith("An otter escaped.")
    assert len(passage) < len(filler) / 2


def test_rrf_joins_the_rankers_own_ranks(news_index):
    settings = {"articles.rescore": 0, "articles.rrf_k": 60, "articles.rankers.passages": 0.5}
    with Searcher(news_index, settings=settings) as searcher:
        hits = searcher.search_articles("football supporters near a river")
    weights = {"bm25": 1, "passages": 0.5}
    for hit in hits:
        ranks = {name: hit.signals[name].rank for name in weights.keys() & hit.signals.keys()}
        assert hit.score == pytest.approx(
            sum(weights[n] / (60 + rank) for n, rank in ranks.items())
        )
    assert len(hits) == 4


def test_passages_find_what_no_word_matches(news_index):
    with Searcher(news_index) as searcher:
        hit = searcher.search_articles("winemakers lose crops to cold weather")[0]
    assert hit.article_id == "harvest"
    assert "bm25" not in hit.signals


def test_the_cross_encoder_reorders_only_the_leaders(news_index):
    settings = {"articles.weights.cross_encoder": 50, "articles.cross_encoder_depth": 2}
    with Searcher(news_index, settings=settings) as searcher:
        hits = searcher.search_articles("How far did the river rise?")
    assert ["cross_encoder" in hit.signals for hit in hits] == [True, True, False, False]
    assert hits[0].article_id == "flood"
    assert hits[0].signals["cross_encoder"].score > 100 * hits[1].signals["cross_encoder"].score


def test_a_cross_encoder_that_cannot_load_is_a_warning_if_not_strict(news_index, tmp_path):
    settings = {"articles.weights.cross_encoder": 1, "articles.cross_encoder_model": str(tmp_path)}
    with Searcher(news_index, settings=settings, strict=False) as searcher:
        hits = searcher.search_articles("river")
    assert hits[0].article_id == "flood"
    assert "without the reranker cross_encoder" in hits.warnings[0]


def test_photos_that_nothing_tells_apart_keep_their_order_on_the_page(tmp_path):
    with searcher_of(
        tmp_path, [Article("a", content="A fox.", images=["z", "b", "m"])]
    ) as searcher:
        assert [hit.image_id for hit in searcher.search_images("fox")] == ["z", "b", "m"]
