"""A deferred write and `finish` make the index that one build would, whatever happens between."""

import itertools
import shutil
import signal
import threading
from functools import partial

import pytest

from eventa_search import EventaError, Index, IndexWriter, Searcher
from eventa_search.encoding.missing import Work
from eventa_search.index.folder import IndexFolder
from tests.support import children
from tests.support.samples import illustrated
from tests.support.samples.archives import (
    articles,
    check,
    compact,
    held,
    info,
    ranked,
    unmounted,
    write,
)


def finish(path, **options):
    Index(path).finish(**options)


def unfinished(path):
    return {s["name"]: s["entries"] for s in info(path)["stages"] if s["unfinished"]}


def photo_ranking(path):
    with Searcher(path) as searcher:
        hits = searcher.search_images(f"Report code3. A {illustrated.TOPICS[2]}.", 30)
    return [(hit.image_id, round(hit.score, 4), sorted(hit.signals)) for hit in hits], hits.warnings


@pytest.fixture
def deferred(tmp_path, tiny_recipe):
    return write(tmp_path / "deferred", articles(range(12)), recipe=tiny_recipe, defer=True)


@pytest.fixture
def after_first_batch(monkeypatch):
    """Do something once, in the midst of `finish`."""

    def arrange(action):
        store, actions = Work.store, [action]

        def interrupted(work, encoded):
            stored = store(work, encoded)
            while actions:
                actions.pop()()
            return stored

        monkeypatch.setattr(Work, "store", interrupted)

    return arrange


def test_a_deferred_write_encodes_nothing_and_finish_gives_the_whole_index(
    tiny_index, tmp_path, tiny_recipe, encoded
):
    path = write(tmp_path / "deferred", articles(range(12)), recipe=tiny_recipe, defer=True)
    assert encoded == [] and unfinished(path) == {"passages": 0} and check(path) == []
    finish(path)
    assert len(encoded) == len(set(encoded)) == info(path)["passages"]
    assert unfinished(path) == {} and check(path) == []
    assert ranked(path) == ranked(tiny_index)
    generation = info(path)["generation"]
    finish(path)
    assert info(path)["generation"] == generation


def test_photos_their_fits_and_a_broken_file_end_as_in_one_build(illustrated_files, tmp_path):
    photos = shutil.copytree(illustrated_files / "photos", tmp_path / "photos")
    broken = photos / "p3-0.png"
    broken.write_bytes(broken.read_bytes()[:-900])
    options = {"recipe": illustrated_files / "recipe.toml", "stages": "bm25,passages,photos"}
    build = partial(write, added=list(illustrated.articles()), images=photos, **options)
    at_once, late = build(tmp_path / "once"), build(tmp_path / "late", defer=True)
    with unmounted(photos), pytest.raises(EventaError, match="is gone or empty"):
        finish(late)
    assert list(unfinished(late)) == ["photos"] and not info(late)["skipped_photos"]
    finish(late)
    assert photo_ranking(late) == photo_ranking(at_once)
    assert "adapter" in photo_ranking(late)[0][0][2] and check(late) == []
    for fact in ("skipped_photos", "adapter", "position_trust", "stages"):
        assert info(late)[fact] == info(at_once)[fact]
    assert list(info(late)["skipped_photos"]) == ["p3-0"]


def test_adds_deletes_and_compaction_leave_it_unfinished(deferred, tmp_path, tiny_recipe, encoded):
    write(deferred, articles([20]), deleted=["a1"])
    compact(deferred)
    assert encoded == [] and unfinished(deferred) == {"passages": 0} and check(deferred) == []
    finish(deferred)
    assert ranked(deferred) == ranked(write(tmp_path / "new", held(deferred), recipe=tiny_recipe))


def test_a_deferred_add_keeps_what_was_encoded(tiny_index, tmp_path, tiny_recipe, encoded):
    passages = info(tiny_index)["passages"]
    write(tiny_index, articles([20, 21]), defer=True)
    assert encoded == [] and unfinished(tiny_index) == {"passages": passages}
    late = ranked(tiny_index)
    finish(tiny_index)
    assert len(encoded) == info(tiny_index)["passages"] - passages
    whole = ranked(write(tmp_path / "new", held(tiny_index), recipe=tiny_recipe))
    assert ranked(tiny_index) == whole
    assert [hits[0] for hits in late] == [hits[0] for hits in whole]


@pytest.mark.parametrize("meanwhile", ["add and delete", "compact"])
def test_other_work_goes_on_during_finish_and_nothing_is_encoded_twice(
    meanwhile, deferred, tmp_path, tiny_recipe, encoded, after_first_batch
):
    actions = {
        "add and delete": partial(write, deferred, articles([20]), deleted=["a11"]),
        "compact": partial(compact, deferred),
    }
    after_first_batch(actions[meanwhile])
    finish(deferred)
    # The batch that was under way went to the store that the compaction removed.
    assert len(encoded) - len(set(encoded)) <= (8 if meanwhile == "compact" else 0)
    assert unfinished(deferred) == {} and check(deferred) == []
    assert [store.name for store in deferred.glob("store-*/*") if store.name == "late"] == []
    compact(deferred)
    assert ("a20" in {a.id for a in held(deferred)}) == (meanwhile == "add and delete")
    assert ranked(deferred) == ranked(write(tmp_path / "new", held(deferred), recipe=tiny_recipe))


def test_finish_takes_what_searches_encode_while_it_runs(deferred, encoded, monkeypatch):
    store = Work.store

    def after_a_search(work, batch):
        ranked(deferred, settings={"late_seconds": 600})
        return store(work, batch)

    monkeypatch.setattr(Work, "store", after_a_search)
    finish(deferred)
    # Only the first batch of 16 was under way when the search began.
    assert len(encoded) - 16 == len(set(encoded)) == info(deferred)["passages"] > 16


def test_progress_and_time_left_show_while_it_runs(deferred, after_first_batch):
    seen = []
    after_first_batch(lambda: seen.append(info(deferred)["stages"][1]))
    assert info(deferred)["stages"][1]["unfinished"]["seconds_left"] is None
    finish(deferred)
    [stage], total = seen, info(deferred)["passages"]
    assert stage["entries"] == 16 and stage["unfinished"]["total"] == total
    assert stage["unfinished"]["percent"] == 1600 // total
    assert stage["unfinished"]["seconds_left"] >= 0


def test_a_takedown_waits_out_a_publication_and_finish_waits_for_a_writer(deferred):
    with IndexFolder(deferred).lock(briefly=True):
        takedown = threading.Thread(target=partial(write, deferred, deleted=["a1"]))
        takedown.start()
        takedown.join(0.3)
        assert takedown.is_alive()
    takedown.join()
    with IndexWriter(deferred) as writer:
        finishing = threading.Thread(target=partial(finish, deferred))
        finishing.start()
        writer.delete(["a2"])
    finishing.join()
    assert unfinished(deferred) == {} and info(deferred)["articles"] == 10


def test_a_kill_at_each_step_of_finish_loses_nothing(tmp_path, tiny_recipe, encoded):
    # Without Lucene, each of the many processes is spared starting Java.
    options = {"recipe": tiny_recipe, "stages": ["passages"]}
    start = write(tmp_path / "start", articles(range(12)), defer=True, **options)
    whole, path = write(tmp_path / "whole", articles(range(12)), **options), tmp_path / "index"
    done = []
    for step in itertools.count():
        shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(start, path)
        with children.started(children.killed_at_step, step, Index(path).finish) as (process, _):
            if children.exit_code(process) == 0:
                break
            assert process.exitcode == -signal.SIGKILL
        assert check(path) == []
        done.append(info(path)["stages"][0]["entries"])
        encoded.clear()
        finish(path)
        assert len(encoded) == info(whole)["passages"] - done[-1]
        assert ranked(path) == ranked(whole) and check(path) == []
    assert done == sorted(done) and len(set(done)) > 1 and len(done) >= 10


def test_overwriting_cannot_be_deferred_and_an_error_publishes_nothing(tmp_path, tiny_recipe):
    with pytest.raises(EventaError, match="cannot be used with --defer"):
        IndexWriter(tmp_path / "index", overwrite=True, defer=True)
    with pytest.raises(KeyError), IndexWriter(tmp_path / "index", recipe=tiny_recipe) as writer:
        writer.add(articles(range(3)))
        raise KeyError
    assert not IndexFolder(tmp_path / "index").holds_index()


def test_an_unknown_stage_is_named(deferred):
    with pytest.raises(EventaError, match=r"no stage called clip\. It has: bm25, passages"):
        finish(deferred, stages=["clip"])
