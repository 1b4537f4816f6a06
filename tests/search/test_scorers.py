"""Rerankers, photo scorers, the joining of scores and variants, through whole searches."""

import math
import shutil

import numpy as np
import pytest
from PIL import Image

from eventa_search import Article, EventaError, IndexWriter, Searcher
from eventa_search.recipes.loading import load_recipe, overridden, stored_recipe
from tests.support import scorers
from tests.support.samples import illustrated
from tests.support.samples.archives import unmounted

QUERY = "Report code3 on the river"
OWN = "tests.support.scorers:"
REDNESS = {"photo_scorers.red.scorer": f"{OWN}Redness", "photo_scorers.red.depth": 500}
ONLY_REDNESS = REDNESS | {"photos.weights": {"red": 1, "adapter": 0}, "photos.articles": 4}


def reranker(name, **more):
    return {"rerankers.mine": {"scorer": OWN + name, **more}, "articles.weights.mine": 1000}


def articles(index, settings, k=10, **options):
    with Searcher(index, settings=settings, **options) as searcher:
        return searcher.search_articles(QUERY, k)


def photos(index, settings, k=12):
    with Searcher(index, settings=settings) as searcher:
        return searcher.search_images(QUERY, k)


def redness(hit):
    return np.asarray(Image.open(hit.path))[..., 0].mean() / 255


def test_an_own_reranker_orders_the_leaders_and_shows_in_signals(illustrated_index):
    before = [hit.article_id for hit in articles(illustrated_index, {}, 60)]
    hits = articles(illustrated_index, reranker("Mentions", reads="article", depth=45), 60)
    rivers = {a.id: a.content.count("river") for a in illustrated.articles()}
    expected = sorted(before[:45], key=lambda id: -rivers[id]) + before[45:]
    assert [hit.article_id for hit in hits] == expected != before
    assert [hit.signals["mine"].score for hit in hits[:45]] == [rivers[id] for id in expected[:45]]
    assert "mine" not in hits[45].signals


@pytest.mark.parametrize("cap", [{}, {"articles.rescore": 0}, {"articles.depth": 5}])
def test_a_reranker_reads_to_its_own_depth(illustrated_index, monkeypatch, cap):
    monkeypatch.setattr(scorers.Recording, "seen", [])
    articles(illustrated_index, reranker("Recording", depth=55) | cap)
    assert len(scorers.Recording.seen) == 55


def test_as_many_articles_give_their_photos_as_is_asked(illustrated_index):
    settings = ONLY_REDNESS | {"photos.articles": 8, "articles.rescore": 2}
    hits = photos(illustrated_index, settings, 100)
    assert len({hit.article_id for hit in hits if "red" in hit.signals}) == 8


def test_a_stage_may_not_take_a_signals_name(tmp_path):
    (tmp_path / "own.toml").write_text('stages.title.kind = "lucene"\narticles.rankers.title = 1')
    with pytest.raises(EventaError, match="title has the name of a signal"):
        load_recipe(tmp_path / "own.toml")
    with pytest.raises(EventaError, match="caption has the name of a signal"):
        overridden(load_recipe("default"), {"stages.caption": {"kind": "clip", "model": "m"}})


def test_a_stored_stage_with_a_signals_name_is_scored_as_the_stage(tmp_path, monkeypatch):
    recipe = tmp_path / "own.toml"
    recipe.write_text(
        'stages.title.kind = "lucene"\narticles = {rankers.title = 1, weights.title = 1}'
    )
    with monkeypatch.context() as release:
        release.setattr("eventa_search.recipes.loading._check_stage_names", lambda *_: None)
        with IndexWriter(tmp_path / "index", recipe=recipe) as writer:
            writer.add(
                [Article("a", "River", "Mud."), Article("b", "Floods", "Report code3 river.")]
            )
    assert [hit.article_id for hit in articles(tmp_path / "index", {})] == ["b", "a"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Failing", "Failing failed: KeyError"),
        ("Short", "one finite number for each"),
        ("Absent", "cannot be loaded"),
        ("np", "needs a method score"),
    ],
)
def test_a_faulty_reranker_is_named(illustrated_index, name, message):
    with pytest.raises(EventaError, match=message):
        articles(illustrated_index, reranker(name))


def test_a_search_may_go_on_without_a_reranker_that_cannot_be_loaded(illustrated_index, tmp_path):
    missing = {"rerankers.mine": {"scorer": "yes_no", "model": str(tmp_path)}}
    missing |= {"articles.weights.mine": 1}
    hits = articles(illustrated_index, missing, strict=False)
    assert list(hits) == list(articles(illustrated_index, {}))
    assert "without the reranker mine" in hits.warnings[0]


def test_an_index_neither_keeps_nor_supplies_an_own_scorer():
    built_in = {"rerankers.judge": {"scorer": "yes_no", "model": "m"}, "articles.weights.judge": 1}
    base = overridden(load_recipe("default"), built_in | {"variants.other.bm25.k1": 1})
    uses = {"photos.weights.red": 1, "photos.article_signal": "mine"}
    uses["variants.other.articles.weights.mine"] = 2
    recipe = overridden(base, reranker("Mentions") | REDNESS | uses)
    assert OWN not in str(recipe.storable())
    for stored in (recipe.storable(), recipe.model_dump()):
        assert stored_recipe(stored).with_variants() == base.with_variants()


@pytest.mark.parametrize(
    ("join", "formula"),
    [
        ("similarity", lambda sim, score, rank: sim),
        ("product", lambda sim, score, rank: sim * score),
        ("rank_sigmoid", lambda sim, score, rank: sim + 0.5 / (1 + rank**2.5 / math.exp(10 * sim))),
    ],
)
def test_a_formula_joins_an_own_photo_scorer_with_the_article(illustrated_index, join, formula):
    settings = ONLY_REDNESS | {"photos.join": join, "photos.article_signal": "bm25"}
    leaders = {hit.article_id: (n, hit) for n, hit in enumerate(articles(illustrated_index, {}), 1)}
    hits = photos(illustrated_index, settings)
    for hit in hits:
        rank, article = leaders[hit.article_id]
        assert hit.signals["red"].score == pytest.approx(redness(hit))
        assert hit.score == pytest.approx(
            formula(redness(hit), article.signals["bm25"].score, rank)
        )
        assert sum(signal.contribution for signal in hit.signals.values()) == hit.score
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_rrf_joins_photo_signals_by_their_ranks(illustrated_index):
    off = dict.fromkeys(["few_photos", "position", "article"], 0)
    settings = REDNESS | {"photos.join": "rrf", "photos.weights": off | {"red": 2, "adapter": 1}}
    hits = photos(illustrated_index, settings | {"photos.articles": 4})
    reds = [hit.signals["red"].score for hit in hits]
    adapted = [hit.signals["adapter"].score for hit in hits]
    expected = [
        2 / (60 + sum(other >= red for other in reds)) + 1 / (60 + sum(a >= own for a in adapted))
        for red, own in zip(reds, adapted, strict=True)
    ]
    assert [hit.score for hit in hits] == pytest.approx(expected)


def test_with_no_similarity_photos_keep_the_order_of_articles_and_pages(illustrated_index):
    hits = photos(illustrated_index, {"photos.join": "boost", "photos.weights.adapter": 0}, 6)
    leaders = [hit.article_id[1:] for hit in articles(illustrated_index, {}, 2)]
    assert [hit.image_id for hit in hits] == [f"p{n}-{part}" for n in leaders for part in range(3)]


@pytest.mark.parametrize("variants", [{}, {"variants.narrow.photos.articles": 1}])
def test_an_article_gives_only_its_best_photos(illustrated_index, variants):
    settings = ONLY_REDNESS | {"photos.join": "similarity"}
    reddest = {
        hit.article_id: hit.image_id for hit in reversed(photos(illustrated_index, settings))
    }
    hits = photos(illustrated_index, settings | variants | {"photos.per_article": 1})
    assert {hit.article_id: hit.image_id for hit in hits[:4]} == reddest
    assert len({hit.image_id for hit in hits}) == 12
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_photo_that_cannot_be_read_is_not_scored(illustrated_index, illustrated_files, tmp_path):
    moved = shutil.copytree(illustrated_files / "photos", tmp_path / "photos")
    (moved / "p3-1.png").write_bytes(b"not a photo")
    with (
        unmounted(illustrated_files / "photos"),
        Searcher(illustrated_index, settings=ONLY_REDNESS, images=moved) as searcher,
    ):
        hits = searcher.search_images(QUERY, 12)
    assert [hit.image_id for hit in hits if "red" not in hit.signals] == ["p3-1"]
    assert "p3-1 was not scored" in hits.warnings[0]


def test_variants_are_fused_by_rrf_and_share_a_rerankers_work(illustrated_index):
    base, change = reranker("Recording", depth=5), {"rankers.bm25": 0, "weights.mine": 1}
    own = articles(illustrated_index, base, 100)
    other = articles(illustrated_index, base | {"articles": change}, 100)
    expected = {}
    for weight, hits in ((1, own), (0.5, other)):
        for rank, hit in enumerate(hits, 1):
            expected[hit.article_id] = expected.get(hit.article_id, 0) + weight / (60 + rank)
    scorers.Recording.seen.clear()
    variants = {"dense": {"weight": 0.5, "articles": change}, "same.weight": 1e-12}
    hits = articles(illustrated_index, base | {"variants": variants})
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected.values())[::-1][:10])
    assert [hit.score for hit in hits] == pytest.approx([expected[hit.article_id] for hit in hits])
    assert {"recipe", "dense"} <= hits[0].signals.keys()
    assert len(scorers.Recording.seen) == len(set(scorers.Recording.seen)) > 0


def test_an_ablation_leaves_out_an_own_scorer(cli, illustrated_index, tmp_path):
    truth = illustrated.write_truth(tmp_path / "truth.csv", range(3), illustrated.TOPICS)
    own = [f"photo_scorers.red.scorer={OWN}Redness", "photos.weights.red=50"]
    options = [part for setting in [*own, "photos.articles=2"] for part in ("--set", setting)]
    trials = "--ablate", "--grid", "photos.weights.red=0"
    cli("compare", illustrated_index, truth, "--photos", *options, *trials, "-o", tmp_path)
    whole, without, at_zero = (
        (tmp_path / "runs" / f"index{name}.trec").read_text()
        for name in ("", "-without-red", "-photos.weights.red=0")
    )
    assert without == at_zero != whole


def test_tune_refuses_a_recipe_whose_weights_it_cannot_fit(cli, tiny_recipe, tmp_path):
    recipe = tmp_path / "varied.toml"
    recipe.write_text(f"extends = '{tiny_recipe}'\nvariants.other.bm25.k1 = 1\n")
    with IndexWriter(tmp_path / "index", recipe=recipe) as writer:
        writer.add(illustrated.articles(8))
    truth = illustrated.write_truth(tmp_path / "truth.csv", range(8), illustrated.TOPICS)
    result = cli("tune", tmp_path / "index", truth)
    assert result.exit_code and "weighted sum" in result.stderr
