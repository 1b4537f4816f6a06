"""Fused photo encoders, reranking by descriptions, and users' own source rerankers."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from eventa_search.models.chat.protocol import Reply
from eventa_search.ranking.fusion import reciprocal_ranks
from tests.support import tiny_text

DOCS = Path(__file__).parents[3] / "docs/recipes.md"
COLOURS = {
    "red": (200, 30, 30),
    "green": (30, 200, 30),
    "blue": (30, 30, 200),
    "brown": (140, 90, 30),
    "violet": (140, 30, 160),
}
QUERY = Image.new("RGB", (28, 28), (170, 70, 90))
SHAPE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Plain photos, under a tiny DINOv2 and a tiny InternVL."""
    import torch
    import transformers as hf

    folder = tmp_path_factory.mktemp("steps")
    torch.manual_seed(0)
    intern = hf.InternVLConfig(
        vision_config=SHAPE | {"image_size": 28, "intermediate_size": 16},
        text_config=SHAPE | {"model_type": "qwen2", "vocab_size": 8, "intermediate_size": 8},
    )
    models = {"photos": hf.Dinov2Model(hf.Dinov2Config(image_size=28, **SHAPE))}
    models["other"] = hf.InternVLModel(intern)
    recipe = '[source]\nviews = [["whole"]]\nverify = false\nrerankers = {}\n'
    for name, model in models.items():
        model.save_pretrained(folder / name)
        hf.BitImageProcessor().save_pretrained(folder / name)
        recipe += f"[stages.{name}]\nkind = 'vision'\nmodel = '{folder / name}'\nsize = 28\n"
    (folder / "recipe.toml").write_text(recipe)
    (folder / "files").mkdir()
    for name, colour in COLOURS.items():
        Image.new("RGB", (28, 28), colour).save(folder / "files" / f"{name}.png")
    articles = [Article(name, name, images=[name]) for name in COLOURS]
    pair = [Photo(name, caption=f"It is {name}.") for name in ("green", "violet")]
    with IndexWriter(folder / "index", recipe=folder / "recipe.toml", strict=True) as writer:
        writer.add([*articles, Article("zz-pair", images=pair)], images=folder / "files")
    tiny_text.save_model(folder / "text")
    return folder


def search(folder, **source):
    with Searcher(folder / "index", settings={"source": source}) as searcher:
        return {hit.image_id: hit for hit in searcher.search_by_image(QUERY)}


def scores(hits):
    return {name: hit.score for name, hit in hits.items()}


def test_encoders_are_fused_by_weight_or_by_rank(folder):
    first, second = (scores(search(folder, stage=name)) for name in ("photos", "other"))
    assert list(first) != list(second)
    by_weight = {name: 0.8 * first[name] + 0.2 * second[name] for name in COLOURS}
    assert scores(search(folder, fused_with={"other": 0.25})) == pytest.approx(by_weight, abs=1e-4)
    by_rank = {
        name: 3 * (0.8 / (3 + list(first).index(name)) + 0.2 / (3 + list(second).index(name)))
        for name in COLOURS
    }
    fused = search(folder, fused_with={"other": 0.25}, fusion="rrf", rrf_k=2)
    assert scores(fused) == pytest.approx(by_rank, abs=1e-4)


def test_equal_scores_share_a_rank_and_those_past_the_depth_get_nothing():
    ranked = reciprocal_ranks(np.array([0.2, 0.9, 0.1, 0.9, np.nan]), 60, 61)
    assert ranked == pytest.approx([61 / 63, 1, 61 / 64, 1, 0])


@pytest.fixture
def described(monkeypatch):
    """The photos shown to a vision-language model that says "river" of the query and of blue."""
    shown = []

    class Model:
        sees = True

        def __init__(self, *_):
            pass

        def answer(self, question):
            shown.append(colour := question.photo.getpixel((0, 0)))
            words = {QUERY.getpixel((0, 0)): "river goal", COLOURS["blue"]: "river"}
            return Reply(words.get(colour, "wheat"))

    monkeypatch.setattr("eventa_search.models.chat.local.LocalChatModel", Model)
    return shown


def test_only_an_uncertain_query_is_reranked_by_descriptions(folder, described):
    step = {"descriptions": {"depth": 5, "weight": 10}}
    source = {"rerankers": step, "descriptions.encoder": str(folder / "text")}
    sure = search(folder, gate={"top": -1, "gap": 0, "entropy": 1}, **source)
    assert next(iter(sure)) != "blue" and not described

    with Searcher(folder / "index", settings={"source": source | {"gate.top": 2}}) as searcher:
        hits, again = searcher.batch_search_by_image([QUERY, QUERY])
    words = np.random.RandomState(0).normal(size=(len(tiny_text.WORDS) + 2, 32))
    river, both = words[1], words[1] + words[3]
    cosine = river @ both / np.linalg.norm(river) / np.linalg.norm(both)
    assert hits[0].image_id == "blue"
    assert [hit.image_id for hit in again] == [hit.image_id for hit in hits]
    # On some processors, a query's place in a batch changes the last bit of a cosine.
    assert [hit.score for hit in again] == pytest.approx([hit.score for hit in hits], abs=1e-4)
    assert hits[0].signals["descriptions"].score == pytest.approx(cosine, abs=1e-4)
    assert hits[0].score == pytest.approx(sure["blue"].score + 10 * cosine, abs=1e-3)
    assert len(described) == 1 + len(COLOURS)


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The docs' example, and some faulty rerankers."""
    code = re.search(r"```python\n(# house_steps.py.*?)```", DOCS.read_text(), re.DOTALL)[1]
    faulty = (
        "class Loud:\n def score(s, q, p): return 7\nclass Broken:\n def score(s, q, p): 1 / 0\n"
    )
    (tmp_path / "colours.py").write_text(f"{code}\n{faulty}")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("colours", None)


def test_a_users_reranker_shows_in_the_signals(folder, own):
    plugin = {"scorer": "colours:MeanColour", "depth": 5, "weight": 2}
    hits = search(folder, plugins={"colour": plugin}, gate={"enabled": False})
    signal = hits["brown"].signals["colour"]
    expected = 1 - (30 + 20 + 60) / 3 / 255
    assert signal.rank == 1
    assert (signal.score, signal.contribution) == pytest.approx((expected, 2 * expected))


@pytest.mark.parametrize(
    ("name", "scorer", "message"),
    [
        ("mine", "colours:Loud", "returned 7. It must return a float from 0 to 1"),
        ("mine", "colours:Broken", "failed: ZeroDivisionError"),
        ("mine", "collections:Counter", "needs a method score"),
        ("mine", "no_such_module:Thing", "PYTHONPATH"),
        ("sift", "colours:MeanColour", "name of another signal"),
    ],
)
def test_a_faulty_reranker_is_named(folder, own, name, scorer, message):
    with pytest.raises(EventaError, match=message):
        search(folder, plugins={name: {"scorer": scorer}}, gate={"enabled": False})


def test_an_index_never_supplies_a_reranker(folder, own, tmp_path):
    recipe = tmp_path / "own.toml"
    recipe.write_text(
        f"extends = '{folder / 'recipe.toml'}'\nsource.plugins.colour.scorer = 'colours:MeanColour'"
    )
    with IndexWriter(tmp_path / "index", recipe=recipe) as writer:
        writer.add([Article("red", images=["red"])], images=folder / "files")
    with Searcher(tmp_path / "index", settings={"source.gate.enabled": False}) as searcher:
        assert set(searcher.search_by_image(QUERY)[0].signals) == {"photos"}
    assert "colours" not in sys.modules


def test_without_verification_a_known_articles_nearest_photo_lends_its_caption(folder):
    with Searcher(folder / "index") as searcher:
        caption = searcher.caption_article("zz-pair", Image.new("RGB", (28, 28), (50, 180, 40)))
    assert caption.evidence.photo_caption == "It is green."
