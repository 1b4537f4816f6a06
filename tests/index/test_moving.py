"""An index opens wherever it is put, and one that cannot be read is refused by name."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from eventa_search import Article, EventaError, IndexWriter, Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from tests.support import children
from tests.support.samples.archives import articles, check, compact, files, info, ranked, write


@pytest.mark.parametrize("name", ["新聞 é 😀", "50% of #1? a=b&c"], ids=ascii)
def test_a_moved_index_is_searched_and_updated(tiny_index, name):
    before = ranked(tiny_index)
    moved = tiny_index.rename(tiny_index.with_name(name))
    assert ranked(moved) == before
    compact(write(moved, articles([12])))
    assert all("a12" in dict(hits) for hits in ranked(moved))


def test_a_name_that_is_not_utf8_serves_for_photos_but_not_for_an_index(tiny_index):
    (latin := tiny_index.with_name(os.fsdecode(b"caf\xe9"))).mkdir()
    assert info(write(tiny_index, images=latin))["photo_folder"] == str(latin)
    with pytest.raises(EventaError, match="not UTF-8"):
        IndexWriter(latin)


def test_a_read_only_index_is_searched_and_not_changed(tiny_index):
    expected, before = ranked(tiny_index), files(tiny_index)
    for item in [tiny_index, *tiny_index.rglob("*")]:
        item.chmod(0o555)
    unprivileged = partial(children.answer, children.without_privileges)
    assert unprivileged(partial(ranked, tiny_index)) == expected
    assert unprivileged(partial(check, tiny_index)) == []
    assert "Permission denied" in unprivileged(partial(write, tiny_index, articles([12])))
    assert files(tiny_index) == before
    tiny_index.chmod(0)
    assert "Permission denied" in unprivileged(partial(ranked, tiny_index))
    tiny_index.chmod(0o755)


def _newer_pointer(path):
    (path / "index.json").write_text('{"format": 3, "layout": "new"}')


def _newer_catalogue(path):
    with closing(sqlite3.connect(next(path.rglob("*.sqlite")))) as connection:
        connection.execute("PRAGMA user_version = 3")


@pytest.mark.parametrize("make_newer", [_newer_pointer, _newer_catalogue])
def test_a_newer_format_is_refused_by_name(tiny_index, make_newer):
    make_newer(tiny_index)
    before = files(tiny_index)
    for use in (Searcher, IndexWriter, check, compact):
        with pytest.raises(EventaError, match=r"format 3.*up to format 2. Upgrade"):
            use(tiny_index)
    assert files(tiny_index) == before


def test_another_programs_folder_is_left_alone(tmp_path):
    (tmp_path / "index.json").write_text("[1, 2]")
    with pytest.raises(EventaError, match="another program"):
        IndexWriter(tmp_path, overwrite=True)
    assert (tmp_path / "index.json").read_text() == "[1, 2]"


def _edit_manifests(path, edit):
    with closing(sqlite3.connect(next(path.rglob("*.sqlite")))) as sql, sql:
        for number, text in sql.execute("SELECT * FROM generations").fetchall():
            edit(manifest := json.loads(text))
            change = "UPDATE generations SET manifest = ? WHERE number = ?"
            sql.execute(change, [json.dumps(manifest), number])


def test_an_index_cannot_name_a_file_outside_itself(tiny_index):
    _edit_manifests(tiny_index, lambda manifest: manifest["stages"][1].update(vectors="../x.vec"))
    with pytest.raises(EventaError, match="damaged"):
        Searcher(tiny_index)


def _as_if_by_a_later_lucene(manifest):
    for part in manifest["stages"][0]["parts"]:
        part["lucene_minor"] = 999


def test_copies_that_went_their_own_ways_do_not_share_a_cache(tiny_index):
    copy, states = shutil.copytree(tiny_index, tiny_index.with_name("copy")), set()
    for path, word in [(tiny_index, "violin"), (copy, "river")]:
        expected = ranked(write(path, [Article("x", content=word)], deleted=["a1"]))
        _edit_manifests(path, _as_if_by_a_later_lucene)
        unreadable = max(path.rglob("articles/*.cfs"))
        unreadable.write_bytes(bytes(unreadable.stat().st_size))
        assert ranked(path) == expected
        states.add(Snapshot.newest(IndexFolder(path)).state)
    assert len(states) == 2


@pytest.mark.parametrize("retire", [compact, partial(write, stages=["bm25"], overwrite=True)])
def test_cached_copies_go_with_their_store(tiny_index, retire, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path / "cache"))
    _edit_manifests(tiny_index, _as_if_by_a_later_lucene)
    with Searcher(tiny_index) as searcher:
        assert [hit.article_id for hit in searcher.search_articles(must="Report 3")] == ["a3"]
    assert files(cache)
    retire(tiny_index)
    assert not files(cache)
