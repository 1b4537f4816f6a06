"""Indexes that were written earlier, by either Lucene, go on working."""

import shutil

import pytest

from eventa_search.index.folder import FORMAT_VERSION
from tests.support import frozen, tiny_text
from tests.support.samples.archives import (
    articles,
    check,
    compact,
    files,
    held,
    info,
    ranked,
    write,
)


@pytest.fixture(params=sorted(frozen.FOLDER.glob("format-*")), ids=lambda path: path.name)
def old_and_new(request, tmp_path, monkeypatch):
    """A frozen index, and one made now in the same way."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    old = shutil.copytree(request.param, tmp_path / "old")
    return old, frozen.build(tmp_path / "new", [stage["name"] for stage in info(old)["stages"]])


def test_todays_format_is_frozen_for_each_lucene():
    names = {path.name for path in frozen.FOLDER.iterdir()}
    assert {f"format-{FORMAT_VERSION}-lucene-{major}" for major in (9, 10)} <= names


def test_it_is_whole_and_ranks_as_a_new_one_without_being_written_to(old_and_new):
    old, new = old_and_new
    before = files(old)
    assert check(old) == []
    assert held(old) == frozen.LIVE
    assert all(ranked(old))
    assert ranked(old) == ranked(new)
    assert files(old) == before


def test_it_takes_adds_and_a_compaction(old_and_new):
    old, new = old_and_new
    for change in (lambda path: write(path, articles([7]), deleted=["a0"]), compact):
        change(old)
        change(new)
        assert check(old) == []
        assert held(old) == held(new)
        assert ranked(old) == ranked(new)


def test_a_new_build_reuses_its_vectors(tmp_path, monkeypatch, encoded):
    monkeypatch.chdir(tmp_path)
    old = shutil.copytree(frozen.FOLDER / "format-1-lucene-9", tmp_path / "old")
    recipe = tiny_text.write_recipe(tmp_path / "tiny.toml", "./model")
    tiny_text.save_model("model")
    write(old, frozen.LIVE, recipe=recipe, overwrite=True, strict=True)
    assert encoded == []
    assert info(old)["stages"][1]["entries"] == 12
