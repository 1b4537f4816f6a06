"""A model that cannot be loaded is an error, unless the caller says to go on without it."""

import pytest

from eventa_search import EventaError, Searcher
from eventa_search.indexing.amending import amending
from tests.support import tiny_text
from tests.support.samples.archives import articles, info, ranked, write


@pytest.fixture
def recipe(tmp_path):
    return tiny_text.make_recipe(tmp_path)


def lose_model(tmp_path):
    (tmp_path / "model").rename(tmp_path / "away")


def assert_refused(result):
    assert result.exit_code == 1
    assert "model cannot be loaded" in result.stderr and "--no-strict" in result.stderr


def test_a_build_fails_and_publishes_nothing(cli, recipe, tmp_path):
    lose_model(tmp_path)
    (tmp_path / "articles.csv").write_text("id,title,content\na,River,The river rose.\n")
    build = ["index", "build", tmp_path / "index", tmp_path / "articles.csv", "--recipe", recipe]
    assert_refused(cli(*build))
    assert cli(*build, "--no-strict").exit_code == 0
    assert list(info(tmp_path / "index")["left_out"]) == ["passages"]


def test_a_search_a_run_and_a_server_fail(cli, recipe, tmp_path, monkeypatch):
    index = write(tmp_path / "index", articles(range(3)), recipe=recipe)
    lose_model(tmp_path)
    (tmp_path / "queries.csv").write_text("query_index,query_text\nq1,report\nq2,river\n")
    run = ["run", "track2", index, tmp_path / "queries.csv", "-o", tmp_path / "out.csv"]
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for command in (["search", index, "report"], run, ["serve", index, "--port", 0]):
        assert_refused(cli(*command))
    assert not (tmp_path / "out.csv").exists()
    for command in (["search", index, "report"], run, ["serve", index, "--port", 0]):
        result = cli(*command, "--no-strict")
        assert result.exit_code == 0 and "Searched without stage passages" in result.stderr


@pytest.mark.parametrize(
    ("signal", "model", "more"),
    [
        ("articles.weights.cross_encoder", "articles.cross_encoder_model", {}),
        ("articles.weights.mine", "rerankers.mine.model", {"rerankers.mine.scorer": "yes_no"}),
        ("photos.weights.likelihood", "photos.likelihood_model", {}),
    ],
)
def test_so_does_a_search_whose_scorer_is_missing(signal, model, more, illustrated_index, tmp_path):
    settings = {signal: 1, model: str(tmp_path / "absent"), **more}
    with (
        Searcher(illustrated_index, settings=settings) as searcher,
        pytest.raises(EventaError, match=r"absent cannot be loaded.*strict=False"),
    ):
        searcher.search_images("Report code3")


def test_a_stage_that_a_build_dropped_unasked_must_be_added_or_waived(recipe, tmp_path):
    lose_model(tmp_path)
    index = write(tmp_path / "index", articles(range(3)), recipe=recipe, strict=False)
    with amending(index) as session:
        [stage] = session.draft.manifest.left_out
        session.draft.update(left_out=(stage.model_copy(update={"accepted": False}),))
        session.publish()
    with pytest.raises(EventaError, match=r"index add .* --stages passages.*--no-strict"):
        ranked(index)
    assert all(ranked(index, strict=False))
    assert all(ranked(write(index, stages=["passages"], strict=False)))


def test_a_model_with_no_classifier_is_no_cross_encoder(tiny_index):
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    settings = {"articles.weights.cross_encoder": 1, "articles.cross_encoder_model": encoder}
    with pytest.raises(EventaError, match="scores would be random"):
        ranked(tiny_index, settings=settings)


def test_weights_for_another_activation_are_refused(tmp_path):
    recipe = tmp_path / "clip.toml"
    recipe.write_text('stages.clip = { kind = "clip", model = "ViT-B-32", pretrained = "openai" }')
    with pytest.raises(EventaError, match="trained for ViT-B-32-quickgelu"):
        write(tmp_path / "index", articles([0]), recipe=recipe, images=tmp_path)


def test_a_search_does_not_quietly_omit_the_builders_own_reranker(recipe, tmp_path):
    own = "[rerankers.mine]\nscorer = 'tests.support.scorers:Mentions'\n"
    recipe.write_text(recipe.read_text() + own + "[articles.weights]\nmine = 1")
    index = write(tmp_path / "index", articles(range(3)), recipe=recipe)
    with pytest.raises(EventaError, match=r"scorer mine.*--recipe.*--no-strict"):
        ranked(index)
    assert all(ranked(index, recipe=recipe)) and all(ranked(index, strict=False))
