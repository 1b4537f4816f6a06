"""Each kind of damage is found, is never searched as if whole, and is mended where it can be."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from eventa_search import EventaError, Searcher
from eventa_search.index.vectors.projection import Projection
from eventa_search.indexing.amending import amending
from tests.support import tiny_text
from tests.support.samples.archives import articles, check, compact, held, ranked, repair, write


def remove(file):
    file.unlink()


def cut(file):
    file.write_bytes(file.read_bytes()[:-30])


def _flip(file, place):
    data = bytearray(file.read_bytes())
    data[place] ^= 0x55
    file.write_bytes(data)


def alter_start(file):
    _flip(file, 0)


def alter_end(file):
    _flip(file, -20)


def _first(path, pattern):
    return min(path.rglob(pattern))


@pytest.mark.parametrize("harm", [remove, cut, alter_start, alter_end])
@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        *((name, "derived") for name in ("*.cfs", "contents/entries", "*.faiss", "slots.npy")),
        ("*.vec", "vectors"),
    ],
)
def test_damage_is_found_and_mended(tiny_index, pattern, kind, harm, encoded):
    before = ranked(tiny_index)
    harm(_first(tiny_index, pattern))
    has_a_header = kind == "derived" and "entries" not in pattern
    if harm in (remove, cut) or (harm is alter_start and has_a_header):
        with pytest.raises(EventaError, match="index check --repair"):
            Searcher(tiny_index).search_articles("river", must="Report 3")
    [damage] = check(tiny_index)
    assert damage.kind == kind
    assert repair(tiny_index) == [damage]
    assert check(tiny_index) == []
    assert ranked(tiny_index) == before
    if kind == "derived" or harm in (cut, alter_end):
        assert len(encoded) == (kind == "vectors")


def test_derived_files_are_made_again_with_no_model(tmp_path):
    path = write(tmp_path / "index", articles(range(9)), recipe=tiny_text.make_recipe(tmp_path))
    before = ranked(write(path, articles([9])))
    shutil.rmtree(_first(path, "built"))
    (tmp_path / "model").rename(tmp_path / "away")
    repair(path)
    (tmp_path / "away").rename(tmp_path / "model")
    assert ranked(path) == before


@pytest.mark.parametrize("harm", [cut, alter_start])
def test_an_add_does_not_build_on_a_damaged_vector_file(tiny_index, harm):
    harm(file := _first(tiny_index, "*.vec"))
    before = file.read_bytes()
    with pytest.raises(EventaError, match="index check --repair"):
        write(tiny_index, articles([12]))
    assert file.read_bytes() == before


@pytest.mark.parametrize("mend", [repair, compact])
def test_a_damaged_fitted_part_is_not_carried_on(tiny_index, mend):
    before = ranked(tiny_index)
    with amending(tiny_index) as session:
        draft = session.draft
        file = draft.new_path("projection.npz")
        Projection(np.zeros(32), np.eye(32)).save(draft.store / file)
        draft.put_stage(draft.manifest.stages[1].model_copy(update={"projection": file}))
        session.publish()
    _flip(draft.store / file, 1000)
    with pytest.raises(EventaError, match=r"projection\.npz is missing or damaged"):
        ranked(tiny_index)
    assert [damage.kind for damage in check(tiny_index)] == ["fitted"]
    mend(tiny_index)
    assert ranked(tiny_index) == before


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE texts SET text = substr(text, 2) WHERE article = 3",
        "DELETE FROM texts WHERE article = 3",
        "UPDATE articles SET latest = latest + 1 WHERE row = 3",
        "UPDATE links SET photo_id = 'p4' WHERE article = 3",
    ],
)
def test_an_altered_catalogue_is_found_and_not_passed_off_as_mended(tiny_index, change):
    with closing(sqlite3.connect(_first(tiny_index, "*.sqlite"))) as connection, connection:
        connection.execute(change)
    assert [d.description for d in check(tiny_index)] == ["catalogue.sqlite: article a3 is altered"]
    for mend in (repair, compact):
        with pytest.raises(EventaError, match="cannot be repaired"):
            mend(tiny_index)


@pytest.mark.parametrize("length", [0, 50, 9000, None])
def test_a_lost_catalogue_is_built_again_without_encoding(tiny_index, tiny_recipe, length, encoded):
    before, file = held(tiny_index), _first(tiny_index, "*.sqlite")
    remove(file) if length is None else file.write_bytes(file.read_bytes()[:length])
    for use in (ranked, check):
        with pytest.raises(EventaError, match="--overwrite"):
            use(tiny_index)
    assert held(write(tiny_index, before, recipe=tiny_recipe, overwrite=True)) == before
    assert encoded == []
