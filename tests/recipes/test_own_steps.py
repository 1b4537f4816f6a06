import pytest
from PIL import Image

from eventa_search import EventaError, Index, IndexWriter, Searcher
from eventa_search.models.hub.recipe_models import recipe_models
from eventa_search.recipes.loading import load_recipe, overridden
from tests.support.encoders import Spotting
from tests.support.samples import news
from tests.support.scorers import Favours

QUERY = "The rocket and the river"


def ranked(index, **options):
    with Searcher(index, **options) as searcher:
        return news.ids(searcher.search_articles(QUERY))


def with_reranker(**step):
    return {"extends": "bm25", "rerankers": {"mine": step}, "articles.weights.mine": 1000}


@pytest.mark.parametrize(("word", "first"), [("telescope", "launch"), ("valley", "flood")])
def test_a_scorer_takes_parameters_or_comes_as_an_object(news_index, word, first):
    for step in (
        {"scorer": "tests.support.scorers:Favours", "parameters": {"word": word}},
        {"scorer": Favours, "parameters": {"word": word}},
        {"scorer": Favours(word)},
    ):
        assert ranked(news_index, recipe=with_reranker(**step))[0] == first
        settings = {"rerankers.mine": step, "articles.weights.mine": 1000}
        assert ranked(news_index, recipe="bm25", settings=settings)[0] == first


def test_two_objects_of_one_class_are_two_steps(news_index):
    settings = {"rerankers.other.scorer": Favours("valley"), "articles.weights.other": 1}
    recipe = with_reranker(scorer=Favours("telescope"))
    with Searcher(news_index, recipe=recipe, settings=settings) as searcher:
        signals = searcher.search_articles(QUERY)[0].signals
        assert "Favours" not in str(searcher.settings)
    assert (signals["mine"].score, signals["other"].score) == (1, 0)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"scorer": "tests.support.scorers:Favours", "parameters": {"wrod": ""}}, "'wrod'"),
        ({"scorer": "tests.support.scorers:Favours", "parameters": {"api_key": ""}}, "a secret"),
        ({"scorer": object(), "parameters": {"word": ""}}, "only a class takes parameters"),
        ({"scorer": object()}, "needs a method score"),
        ({"scorer": 3}, "valid string"),
        ({"scorer": "yes_no", "model": "m", "parameters": {"a": 1}}, "not for yes_no"),
    ],
)
def test_a_mistake_in_a_step_is_named(news_index, step, cause):
    with pytest.raises(EventaError, match=cause):
        ranked(news_index, recipe=with_reranker(**step))


def with_encoder(**stage):
    stage = {"kind": "text", "model": "v1", **stage}
    return {"stages": {"own": stage}, "articles": {"rankers": {"own": 1}}}


def test_an_encoder_object_builds_finishes_and_searches(tmp_path):
    recipe = with_encoder(encoder=Spotting(["river"]))
    with IndexWriter(tmp_path, recipe=recipe, defer=True) as writer:
        writer.add(news.ARTICLES)
    Index(tmp_path).finish(recipe=recipe)
    assert ranked(tmp_path, recipe=recipe)[0] == "flood"
    assert ranked(tmp_path, settings={"stages.own.encoder": Spotting(["river"])})[0] == "flood"
    with pytest.raises(EventaError, match="never run on an index's word"):
        ranked(tmp_path)


def test_an_encoders_parameters_make_another_stage_and_come_only_from_the_caller(tmp_path):
    name = "tests.support.encoders:Spotting"
    recipes = {
        first: with_encoder(encoder=name, parameters={"words": [word]})
        for word, first in (("river", "flood"), ("rocket", "launch"))
    }
    with IndexWriter(tmp_path, recipe=recipes["flood"]) as writer:
        writer.add(news.ARTICLES)
    with pytest.raises(EventaError, match="lacks this recipe's stage"):
        ranked(tmp_path, recipe=recipes["launch"])
    with pytest.raises(EventaError, match="never run on an index's word"):
        ranked(tmp_path, settings={"stages.own.encoder": name})
    IndexWriter(tmp_path, recipe=recipes["launch"]).close()
    assert {first: ranked(tmp_path, recipe=r)[0] for first, r in recipes.items()} == {
        "flood": "flood",
        "launch": "launch",
    }


def test_an_index_with_an_encoders_earlier_model_still_takes_articles(tmp_path):
    for model, article in zip(("v1", "v2", "v2"), news.ARTICLES, strict=False):
        recipe = with_encoder(encoder="tests.support.encoders:WordCounts", model=model)
        with IndexWriter(tmp_path, recipe=recipe) as writer:
            writer.add([article])
    assert [stage["entries"] for stage in Index(tmp_path).info()["stages"]] == [3, 3]


def test_two_encoder_objects_cannot_share_a_model(tmp_path):
    recipe = with_encoder(encoder=Spotting(["river"]))
    recipe["stages"]["other"] = recipe["stages"]["own"] | {"encoder": Spotting(["rocket"])}
    with pytest.raises(EventaError, match="its own `model`"):
        IndexWriter(tmp_path, recipe=recipe)


def test_parameters_arrive_as_they_were_written():
    given = {"boost": {"example.org": 2}, "secretary": "x", "pad_token": "", "sort_key": "date"}
    recipe = load_recipe(with_reranker(scorer="a:B", parameters=given))
    changed = overridden(recipe, {"rerankers.mine.parameters.secretary": "y"})
    assert changed.rerankers["mine"].parameters == given | {"secretary": "y"}


@pytest.mark.parametrize("name", ["key", "access_key", "api-key", "openai_token", "db_password"])
def test_a_secret_is_refused_at_any_depth(name):
    with pytest.raises(EventaError, match="looks like a secret"):
        load_recipe(with_reranker(scorer="a:B", parameters={"clients": [{name: "x"}]}))


def test_a_captioner_takes_parameters(news_index):
    class Fixed:
        def __init__(self, text):
            self.text = text

        def caption(self, request):
            return self.text

    text = "Heavy rain flooded the valley overnight."
    step = {"captioner": Fixed, "parameters": {"text": text}, "check_meaning": False}
    with Searcher(news_index, settings={"caption": step}) as searcher:
        assert searcher.caption_article("flood").text == text


def test_a_source_reranker_takes_parameters(illustrated_index):
    class Constant:
        def __init__(self, value):
            self.value = value

        def score(self, query, photo):
            return self.value

    step = {"scorer": Constant, "parameters": {"value": 0.25}, "depth": 1}
    settings = {"source.plugins.mine": step, "source.gate.enabled": False}
    with Searcher(illustrated_index, settings=settings) as searcher:
        hits = searcher.search_by_image(Image.effect_noise((64, 64), 50).convert("RGB"))
    assert [hit.signals["mine"].score for hit in hits if "mine" in hit.signals] == [0.25]


def test_every_model_takes_a_revision():
    on = {
        "articles.weights": {"cross_encoder": 1, "judge": 1},
        "photos.weights": {"likelihood": 1, "eye": 1},
        "rerankers.judge": {"scorer": "yes_no", "model": "a", "revision": "r"},
        "photo_scorers.eye": {"scorer": "embedding", "model": "b", "revision": "r"},
        "source.rerankers.descriptions.depth": 1,
        "caption": {"captioner": "local", "windows": 1, "generate": ["summary"]},
        "caption.evidence_model": "c",
    }
    settings = """stages.passages. stages.photos. stages.clip. articles.cross_encoder_ entailment.
    photos.likelihood_ source.descriptions. source.descriptions.encoder_ caption. caption.encoder_
    caption.evidence_""".split()
    recipe = load_recipe({"extends": "default", **on, **{f"{s}revision": "r" for s in settings}})
    models = recipe_models(recipe)
    assert sum(len(model.used_by) for model in models) == len(settings) + 2
    assert {model.revision for model in models} == {"r"}


def test_a_scorers_revision_is_the_one_that_is_loaded(news_index, monkeypatch, tmp_path):
    monkeypatch.setenv("EVENTA_MODELS", str(tmp_path))
    settings = {"articles.weights.cross_encoder": 1, "articles.cross_encoder_revision": "v2"}
    with pytest.raises(EventaError, match="ms-marco-MiniLM-L6-v2@v2 is not in"):
        ranked(news_index, recipe="bm25", settings=settings)
