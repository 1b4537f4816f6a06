"""Stages: added later, left out, and tied to the weights that built them."""

import shlex
import shutil

import pytest

from eventa_search import Article, EventaError, Searcher
from tests.support import tiny_text
from tests.support.samples.archives import articles, compact, held, info, ranked, write

TWELVE = articles(range(12))


@pytest.fixture
def recipe(tmp_path):
    """A recipe whose model, in `tmp_path / "model"`, the test may change."""
    return tiny_text.make_recipe(tmp_path)


def _stages(path):
    return [stage["name"] for stage in info(path)["stages"]]


def test_a_stage_added_later_covers_the_earlier_articles(tmp_path, tiny_recipe, tiny_index):
    path = write(tmp_path / "later", TWELVE[:8], recipe=tiny_recipe, stages=["bm25"])
    write(path, TWELVE[8:])
    assert info(path)["left_out"] == {"passages": "not asked for"}
    with Searcher(path) as searcher:
        assert not searcher.search_articles("river").warnings
    write(path, stages=["passages"])
    assert info(path)["left_out"] == {}
    assert ranked(path) == ranked(tiny_index)


def test_a_recipe_that_lacks_a_stage_is_told_a_command_that_works(tiny_index, cli):
    path = tiny_index.rename(tiny_index.with_name("my index"))
    with pytest.raises(EventaError, match="lacks this recipe's stage bm25") as refusal:
        ranked(path, recipe="pyserini")
    before = ranked(path)
    assert cli(*shlex.split(str(refusal.value).partition("eventa-search ")[2])).exit_code == 0
    assert all(ranked(path, recipe="pyserini"))
    assert ranked(path) == before


def test_a_stage_without_its_model_is_left_out_until_asked_for(tmp_path, recipe, caplog):
    (tmp_path / "model").rename(tmp_path / "away")
    path = write(tmp_path / "index", TWELVE, recipe=recipe, strict=False)
    [warning] = caplog.messages
    assert "Stage passages is left out" in warning
    assert "cannot be loaded" in info(path)["left_out"]["passages"]
    with Searcher(path) as searcher:
        hits = searcher.search_articles("river")
    assert hits and "without stage passages" in hits.warnings[0]
    (tmp_path / "away").rename(tmp_path / "model")
    assert _stages(write(path, stages=["passages"])) == ["bm25", "passages"]


@pytest.mark.parametrize("options", [{}, {"stages": ["passages"], "strict": False}], ids=str)
def test_by_default_or_alone_such_a_stage_is_an_error(tmp_path, tiny_index, options):
    recipe = tiny_text.write_recipe(tmp_path / "recipe.toml", tmp_path / "absent")
    with pytest.raises(EventaError, match="absent cannot be loaded"):
        write(tiny_index, TWELVE[:1], recipe=recipe, overwrite=True, **options)
    assert len(held(tiny_index)) == 12


def test_an_unknown_stage_is_refused(tmp_path):
    with pytest.raises(EventaError, match=r"no stage called bm52.*has: bm25"):
        write(tmp_path / "index", stages=["bm52"])


def test_only_new_text_needs_the_model(tmp_path, recipe):
    path = write(tmp_path / "index", TWELVE[:4], recipe=recipe)
    shutil.rmtree(tmp_path / "model")
    with pytest.raises(EventaError, match="cannot be loaded"):
        write(path, TWELVE[4:], deleted=["a0"])
    assert held(path) == TWELVE[:4]
    compact(write(path, deleted=["a0"]))
    assert held(path) == TWELVE[1:4]
    assert _stages(path) == ["bm25", "passages"]


def test_other_weights_under_the_same_name_are_never_mixed_in(tmp_path, recipe):
    path = write(tmp_path / "index", TWELVE[:6], recipe=recipe)
    tiny_text.save_model(tmp_path / "model", seed=1)
    with pytest.raises(EventaError, match="not the one that this index was built with"):
        write(path, TWELVE[6:])
    with Searcher(path) as searcher, pytest.raises(EventaError, match="not the one"):
        searcher.search_articles("report")
    with Searcher(path, strict=False) as searcher:
        hits = searcher.search_articles("report")
    assert "not the one" in hits.warnings[0]
    assert hits and not any("passages" in hit.signals for hit in hits)

    write(path, TWELVE[:6], recipe=recipe, overwrite=True, strict=True)
    assert ranked(path) == ranked(write(tmp_path / "fresh", TWELVE[:6], recipe=recipe))


def test_a_passage_with_nan_is_named_and_not_stored(tiny_index, caplog, cli):
    write(tiny_index, [Article("bad", content=f"Violin {tiny_text.NAN_WORD}."), Article("blank")])
    assert caplog.messages[0].endswith("without them: bad")
    compact(tiny_index)
    assert info(tiny_index)["stages"][1]["articles_with_nan"] == ["bad"]
    assert "NaN in 1 articles, such as bad" in cli("index", "info", tiny_index).output
    assert list(dict(ranked(tiny_index)[1])["bad"]) == ["bm25"]
