"""Threads, forks, and the Java that the machine happens to have."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from eventa_search import Searcher
from tests.support import children
from tests.support.samples.archives import QUERIES, articles, write
from tests.support.samples.news import ids
from tests.support.tiny_text import WORDS


def test_threads_that_share_a_searcher_get_the_same_hits(tiny_index):
    def ask(searcher, number):
        if number % 10 == 0:
            searcher.refresh()
        search = searcher.search_images if number % 2 else searcher.search_articles
        return search(WORDS[number % 16], since=f"2020-01-0{number % 7 + 1}")

    with Searcher(tiny_index) as shared, Searcher(tiny_index) as alone:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(ask, [shared] * 80, range(80)))
        assert together == [ask(alone, number) for number in range(80)]


def _hits(path):
    with Searcher(path) as searcher:
        return [*map(ids, searcher.batch_search_articles(QUERIES * 20))]


def test_a_fork_works_before_java_starts_and_is_told_to_spawn_after(tiny_index):
    early, late = (children.answer(children.searching_in_a_fork, tiny_index, b) for b in (0, 1))
    assert [*map(ids, early)] == _hits(tiny_index)
    assert 'get_context("spawn")' in late


def test_a_fork_works_after_a_search_that_needs_no_java(tmp_path, tiny_recipe):
    write(tmp_path, articles(range(40)), recipe=tiny_recipe, stages=["passages"])
    found = children.answer(children.searching_in_a_fork, tmp_path, True)
    assert [*map(ids, found)] == _hits(tmp_path)


def test_a_stale_java_home_an_old_java_and_an_ascii_locale_do_no_harm(tmp_path):
    (old_java := tmp_path / "java").write_text("#!/bin/sh\nexit 1\n")
    old_java.chmod(0o755)
    stale = dict.fromkeys(["JAVA_HOME", "JDK_HOME", "JRE_HOME", "JVM_PATH", "PATH"], str(tmp_path))
    program = """
import os, sys
from eventa_search import Article, IndexWriter, Searcher
with IndexWriter(sys.argv[1], stages=["bm25"]) as writer:
    writer.add([Article("found", "River")])
searcher = Searcher(sys.argv[1])
[hit] = searcher.search_articles("river")
print(hit.article_id, os.environ["JAVA_HOME"], "torch" in sys.modules)
"""
    result = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "新聞"],
        env=os.environ | stale | {"LC_ALL": "C"},
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.returncode) == (f"found {tmp_path} False\n", 0), result.stderr
