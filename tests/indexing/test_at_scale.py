"""What only a large archive turns on, with the thresholds lowered."""

import os
import signal

import pytest

from eventa_search import Searcher
from eventa_search import parallel as workers
from eventa_search.errors import StorageError
from eventa_search.index.lucene import documents as lexical_writing
from eventa_search.index.vectors import compressed
from eventa_search.index.vectors import nearest as vector_index
from eventa_search.indexing.ingest import cutting
from tests.support.samples.archives import article, articles, compact, ranked, write


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 2)


def test_workers_build_what_one_process_does(tmp_path, monkeypatch, two_workers):
    added = [*articles(range(30)), *articles([4], edition=1)]
    write(tmp_path / "alone", added, stages=["bm25"])
    monkeypatch.setattr(lexical_writing, "_ROWS_A_SLICE", 8)
    monkeypatch.setattr(cutting, "_ARTICLES_A_BATCH", 2)
    write(tmp_path / "shared", added, stages=["bm25"])
    assert ranked(tmp_path / "shared") == ranked(tmp_path / "alone")
    [part] = (tmp_path / "shared").glob("*/built/*/*-lucene")
    assert {folder.name for folder in part.iterdir()} == {
        "articles",
        "contents",
        "title",
        "captions",
    }


def test_a_killed_worker_is_one_clear_error(two_workers):
    with pytest.raises(StorageError, match="worker process was killed"):
        list(workers.in_workers(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(4)))


def test_a_compressed_index_follows_deletes_updates_and_compaction(
    tmp_path, tiny_recipe, monkeypatch
):
    def nearest(wanted, **dates):
        dense = {"articles.rankers.bm25": 0, "articles.depth": 3, "articles.rescore": 0}
        with Searcher(tmp_path, settings=dense) as searcher:
            lead = wanted.content.split(". ")[0]
            hits = searcher.search_articles(f"{wanted.title}\n{lead}.", 3, **dates)
        assert len(hits) == 3
        return [hit.article_id for hit in hits if hit.signals["passages"].score > 0.999]

    monkeypatch.setattr(vector_index, "MOST_EXACT", 20)
    for name, value in {
        "_MOST_SCORED_DIRECTLY": 0,
        "_RESCORED_BESIDES": 0,
        "_USUAL_BITS": 1,
    }.items():
        monkeypatch.setattr(compressed, name, value)
    write(tmp_path, articles(range(120)), recipe=tiny_recipe)
    assert [nearest(article(number)) for number in (1, 3)] == [["a1"], ["a3"]]
    write(tmp_path, [article(1, edition=1), article(120)], deleted=["a3"])
    for _ in range(2):
        assert list(tmp_path.rglob(compressed.LENGTHS))
        assert nearest(article(1)) == nearest(article(3)) == []
        assert nearest(article(1, edition=1)) == ["a1"] and nearest(article(120)) == ["a120"]
        assert nearest(article(9), until="2020-03-01") == ["a9"]
        assert nearest(article(9), since="2020-03-01") == []
        compact(tmp_path)
