"""Real writer processes are killed. Nothing published is lost, and the same command resumes."""

import itertools
import random
import shutil
import signal
import time
from functools import partial

import pytest

from eventa_search import EventaError, IndexWriter, Searcher
from tests.support import children
from tests.support.samples.archives import (
    articles,
    by_id,
    check,
    compact,
    held,
    info,
    ranked,
    write,
)

UPDATE = articles(range(2), edition=1) + articles(range(20, 30))


def _command(name, path, recipe, stages):
    build = partial(write, path, UPDATE, recipe=recipe, stages=stages)
    return {
        "build": build,
        "add": partial(write, path, UPDATE),
        "overwrite": partial(build, overwrite=True),
        "compact": partial(compact, path),
    }[name]


def _seen(path):
    if not (path / "index.json").exists():
        with pytest.raises(EventaError, match=r"has not finished|is not an index"):
            Searcher(path)
        return None
    seen = held(path), ranked(path), info(path)["removed_articles"]
    assert check(path) == []
    return seen


class Trial:
    """One command, what readers see before and after it, and copies of the index to try it on."""

    def __init__(self, name, folder, recipe, stages):
        self._start, self.path = folder / "start", folder / "index"
        self._start.mkdir()
        if name != "build":
            write(self._start, articles(range(6)), recipe=recipe, stages=stages)
            write(self._start, deleted=["a5"])
        self.command = _command(name, self.path, recipe, stages)
        self.reset()
        self.before = _seen(self.path)
        self.command()
        self.after = _seen(self.path)
        assert self.before != self.after

    def reset(self):
        shutil.rmtree(self.path, ignore_errors=True)
        shutil.copytree(self._start, self.path)

    def assert_resumes(self):
        self.command()
        assert _seen(self.path) == self.after
        assert len(list(self.path.glob("store-*"))) == 1


@pytest.mark.parametrize("name", ["build", "add", "overwrite", "compact"])
def test_a_kill_at_each_step_leaves_the_old_state_or_the_new(name, tmp_path, tiny_recipe):
    # Without Lucene, each of the many processes is spared starting Java.
    trial, outcomes = Trial(name, tmp_path, tiny_recipe, ["passages"]), []
    for step in itertools.count():
        trial.reset()
        with children.started(children.killed_at_step, step, trial.command) as (process, _):
            if children.exit_code(process) == 0:
                break
            assert process.exitcode == -signal.SIGKILL
        outcomes.append([trial.before, trial.after].index(_seen(trial.path)))
        trial.assert_resumes()
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) >= 10
    assert outcomes[-1] == 1


@pytest.mark.parametrize(
    ("name", "number"), [("add", signal.SIGINT), ("compact", signal.SIGKILL)], ids=str
)
def test_ctrl_c_or_a_kill_while_java_writes(name, number, tmp_path, tiny_recipe):
    trial = Trial(name, tmp_path, tiny_recipe, None)
    trial.reset()
    with children.started(children.signalled_in_lucene, number, trial.command) as (process, pipe):
        told = list(children.drained(pipe)), children.exit_code(process)
    assert told == ((["interrupted"], 0) if number == signal.SIGINT else ([], -number))
    assert _seen(trial.path) == trial.before
    trial.assert_resumes()


def test_kills_at_random_times_lose_nothing_published(tiny_index, tiny_recipe, tmp_path):
    chance, count = random.Random(7), 12
    for _ in range(5):
        with children.started(children.writing_for_ever, tiny_index, count) as (process, pipe):
            reported = [children.received(pipe)]
            time.sleep(chance.uniform(0, 0.6))
            process.kill()
            reported += children.drained(pipe)
        count = info(tiny_index)["articles"]
        # It may have died between publishing an article and saying so.
        assert count - 1 in (reported[-1], reported[-1] + 1)
        assert held(tiny_index) == by_id(articles(range(count)))
        assert check(tiny_index) == []
    unbroken = write(tmp_path / "unbroken", articles(range(count)), recipe=tiny_recipe)
    assert ranked(tiny_index) == ranked(unbroken)


def test_a_searcher_answers_while_another_process_writes_and_compacts(tiny_index):
    with (
        Searcher(tiny_index) as searcher,
        children.started(children.writing_for_ever, tiny_index, 12) as (process, _),
    ):
        counts = [12]
        while counts[-1] < 22:
            assert process.is_alive()
            searcher.refresh()
            hits = searcher.search_articles("report", k=100)
            assert {hit.article_id for hit in hits} == {f"a{n}" for n in range(len(hits))}
            assert all({"bm25", "passages"} <= hit.signals.keys() for hit in hits)
            counts.append(len(hits))
    assert counts == sorted(counts)


def test_a_resumed_build_encodes_only_what_was_not_saved(tmp_path, tiny_recipe, encoded):
    def build(name):
        options = {"recipe": tiny_recipe, "stages": ["passages"]}
        return partial(write, tmp_path / name, articles(range(60)), **options)

    build("unbroken")()
    everything = list(encoded)
    encoded.clear()
    with children.started(children.killed_before_saving, 3, build("killed")) as (process, _):
        assert children.exit_code(process) == -signal.SIGKILL
    # A power cut may also leave half a vector.
    [vectors] = (tmp_path / "killed").rglob("*.vec")
    vectors.write_bytes(vectors.read_bytes() + b"half")
    build("killed")()
    assert 0 < len(encoded) < len(everything)
    assert encoded == everything[-len(encoded) :]
    assert ranked(tmp_path / "killed") == ranked(tmp_path / "unbroken")


def test_a_second_writer_is_refused_until_the_first_dies(tiny_index):
    with children.started(children.holding_a_writer, tiny_index) as (_, pipe):
        children.received(pipe)
        for second in (IndexWriter, partial(IndexWriter, overwrite=True), compact):
            with pytest.raises(EventaError, match="another writer"):
                second(tiny_index)
        assert info(tiny_index)["articles"] == 12
    write(tiny_index, articles([12]))
    assert held(tiny_index) == by_id(articles(range(13)))
