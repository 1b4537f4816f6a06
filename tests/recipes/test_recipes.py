import pytest

from eventa_search import EventaError
from eventa_search.recipes.loading import load_recipe, overridden, recipe_names, stored_recipe
from eventa_search.recipes.stages import ClipStage


@pytest.mark.parametrize("name", recipe_names())
def test_a_printed_recipe_loads_as_itself(cli, tmp_path, name):
    (tmp_path / "copy.toml").write_text(cli("recipes", name).stdout, encoding="utf-8")
    assert load_recipe(tmp_path / "copy.toml") == load_recipe(name)


def test_the_list_names_each_recipe(cli):
    listed = [line.split()[0] for line in cli("recipes").stdout.splitlines()]
    assert {"default", "large", "pyserini"} <= set(listed)


def test_the_recipes_name_clip_weights_that_open_clip_knows():
    import open_clip

    stages = {s for name in recipe_names() for s in load_recipe(name).stages_of(ClipStage).values()}
    for stage in (stage for stage in stages if ":" not in stage.model):
        assert stage.pretrained in open_clip.list_pretrained_tags_by_model(stage.model)


def test_a_file_as_notepad_saves_it_extends_its_neighbour(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "pyserini"\n[bm25]\nk1 = 1.2\n')
    (tmp_path / "mine.toml").write_bytes(b'\xef\xbb\xbfextends = "base.toml"\r\nbm25.b = 0.5\r\n')
    recipe = load_recipe(tmp_path / "mine.toml")
    assert (recipe.bm25.k1, recipe.bm25.b, recipe.stages["bm25"].text) == (1.2, 0.5, "raw")


def test_dotted_and_nested_settings_change_only_what_they_name():
    base = load_recipe("default")
    changed = overridden(base, {"bm25.k1": 1.0, "articles": {"rankers": {"passages": 0}}})
    assert (changed.bm25.k1, changed.bm25.b) == (1.0, base.bm25.b)
    assert changed.articles.rankers == {**base.articles.rankers, "passages": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bm25.k2": 1}, "bm25.k2 is not a setting"),
        ({"bm25.b": 2}, "bm25.b: Input should be less than or equal to 1"),
        ({"bm25.k1": float("nan")}, "bm25.k1: Input should be a finite number"),
        ({"articles.rankers.dense": 1}, "articles.rankers.dense names no stage"),
        ({"articles.rankers.clip": 1}, "articles.rankers.clip names no stage"),
        ({"articles.weights.titel": 1}, "articles.weights.titel is no signal"),
        ({"photos.weights.passages": 1}, "photos.weights.passages is no signal"),
        ({"photos.article_signal": "clip"}, "article_signal is no signal"),
        ({"rerankers.judge.scorer": "yes_no"}, "the scorer yes_no needs a model"),
        ({"rerankers.lead.scorer": "mine:Own"}, "the name lead is taken"),
        ({"variants.wide.photos.depth": 1}, "variants.wide: photos.depth is not a setting"),
        ({"variants.wide.caption.captioner": "mine:Own"}, "caption is not a setting"),
        ({"stages.passages.chunk_overlap": 5}, "must be less than chunk_words"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(EventaError, match=message):
        overridden(load_recipe("default"), settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "mine.toml"', "extends itself"),
        ("k1 =", "line 1"),
        ('extends = "defalt"', "default?"),
        ('extends = ""', "must name one recipe"),
        ('extends = ["default", "large"]', "must name one recipe"),
        ('stages.passages.model = "mine"', "stages.passages needs a kind"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text + "\n")
    with pytest.raises(EventaError, match=message):
        load_recipe(tmp_path / "mine.toml")


def test_an_index_neither_keeps_nor_supplies_code_or_an_address():
    theirs = {"caption.captioner": "os:system", "caption.endpoint": "http://127.0.0.1:1"}
    recipe = overridden(load_recipe("default"), theirs)
    assert not {"captioner", "endpoint"} & recipe.storable()["caption"].keys()
    assert stored_recipe(recipe.model_dump(), theirs).caption == load_recipe("default").caption


def test_a_printed_recipe_has_its_models_and_departures(cli):
    printed = cli("recipes", "noresources").stdout
    needs = [line for line in printed.splitlines() if line.startswith("#")]
    assert any("Qwen/Qwen3-Reranker-4B, for rerankers.judge.model" in line for line in needs)
    assert "stands in for gme-Qwen2-VL" in printed


@pytest.mark.parametrize("name", [name for name in recipe_names() if name.endswith("-small")])
def test_a_twin_has_its_originals_steps(name):
    def steps(recipe):
        stages = {name: stage.kind for name, stage in recipe.stages.items()}
        scorers = [s.scorer for s in (*recipe.rerankers.values(), *recipe.photo_scorers.values())]
        return stages, scorers, recipe.photos.join, recipe.variants, recipe.publication

    twin, original = load_recipe(name), load_recipe(name.removesuffix("-small"))
    assert steps(twin) == steps(original)
    assert original.publication and original.departures != twin.departures


def test_an_index_that_gives_weight_to_a_deleted_signal_opens_without_it():
    default = load_recipe("default")
    weights = {"articles.weights": {"names": 0.2, "gist": 0.15}, "photos.weights.page_order": 0.02}
    assert stored_recipe(default.storable(), weights) == default
    varied = stored_recipe(default.storable(), {"variants.old": weights})
    assert varied.with_variants()["old"] == default


def test_a_stored_stage_may_have_a_deleted_signals_name():
    recipe = overridden(
        load_recipe("default"),
        {"stages.gist": {"kind": "lucene"}, "articles": {"rankers.gist": 1, "weights.gist": 2}},
    )
    assert stored_recipe(recipe.storable()).articles.weights["gist"] == 2
