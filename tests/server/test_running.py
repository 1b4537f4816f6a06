import gc
import shutil
import sqlite3
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from eventa_search import Article, EventaError, IndexWriter, Searcher
from eventa_search.models.pool import ModelPool
from eventa_search.server.lanes import Lane, Lanes
from tests.support.serving import QUICK, edited_cat, serving, serving_index


def test_adds_deletes_and_compaction_are_seen_by_the_next_request(text_index, cli):
    with serving_index(text_index) as site:
        assert site.found("glacier") == []
        assert site.get("/api/photo", id="rocket", size="thumbnail").status == 200
        first_generation = weakref.ref(site.searcher._current().snapshot)
        with IndexWriter(text_index) as writer:
            writer.add([Article("ice", "A glacier melts")])
            writer.delete(["crew"])
            assert site.found("glacier gantry") == ["crew"]
        assert site.found("glacier gantry") == ["ice"]
        assert site.get("/api/photo", id="rocket", size="thumbnail").status == 404
        assert cli("index", "compact", text_index).exit_code == 0
        with IndexWriter(text_index) as writer:
            writer.add([Article("more", "Snow falls")])
        assert site.found("snow") == ["more"]
        assert site.get("/api/status").json()["articles"] == 5
        gc.collect()
        assert first_generation() is None
        shutil.rmtree(text_index)
        assert site.found("snow") == ["more"]


def test_a_delete_holds_although_the_recipes_file_is_broken(text_index, tmp_path):
    recipe = tmp_path / "mine.toml"
    recipe.write_text("extends = 'default'")
    with serving_index(text_index, recipe=recipe) as site:
        recipe.write_text("[broken")
        with IndexWriter(text_index) as writer:
            writer.delete(["crew"])
        assert site.found("gantry") == []
        assert site.get("/api/article", id="crew").status == 404


def test_a_failed_refresh_is_logged_and_shown_and_serves_nothing_deleted(text_index, caplog):
    [file] = text_index.glob("*/catalogue.sqlite")
    asked = ["status", "articles?q=gantry", "article?id=crew", "photo?id=rocket"]
    with (
        serving_index(text_index) as site,
        closing(sqlite3.connect(file, isolation_level=None)) as sql,
    ):
        with IndexWriter(text_index) as writer:
            writer.delete(["crew"])
        sql.execute("UPDATE generations SET manifest = '?' || manifest")
        for answer in (site.get(f"/api/{route}") for route in asked):
            assert answer.status == 503
            assert "has changed and cannot be opened" in answer.json()["detail"]
            assert text_index.parent.name not in answer.json()["detail"]
        assert f"{file} is damaged" in caplog.text
        sql.execute("UPDATE generations SET manifest = substr(manifest, 2)")
        assert site.get("/api/status").json()["articles"] == 3


def test_many_clients_get_whole_answers_while_the_index_grows(text_index):
    written = threading.Event()

    def watch(site):
        counts = []
        while not written.wait(0.05):
            counts.append(len(site.found("glacier")))
        return [*counts, len(site.found("glacier"))]

    with serving_index(text_index) as site, ThreadPoolExecutor(16) as clients:
        watching = clients.map(watch, [site] * 16)
        try:
            for night in range(3):
                with IndexWriter(text_index) as writer:
                    writer.add(Article(f"{night}-{n}", "A glacier") for n in range(2))
        finally:
            written.set()
        for counts in watching:
            assert counts == sorted(counts)
            assert set(counts) <= {0, 2, 4, 6}
            assert counts[-1] == 6


@pytest.mark.parametrize(
    ("route", "method", "lane"),
    [("source", "search_by_image", "traces"), ("caption", "caption", "captions")],
)
def test_slow_work_holds_up_no_search_and_too_much_gets_503(site, monkeypatch, route, method, lane):
    started, may_finish, real = threading.Event(), threading.Event(), getattr(site.searcher, method)

    def slowly(*arguments, **options):
        started.set()
        may_finish.wait()
        return real(*arguments, **options)

    monkeypatch.setattr(site.searcher, method, slowly)
    lanes = Lanes(**{lane: Lane(lane, threads=1, room=1)})
    with serving(site.searcher, lanes=lanes) as busy, ThreadPoolExecutor() as clients:
        slow = clients.submit(busy.post, f"/api/{route}", edited_cat())
        try:
            assert started.wait(120)
            assert busy.found("gantry") == ["crew"]
            assert busy.get("/api/photo", id="cat").status == 200
            refused = busy.post(f"/api/{route}", edited_cat())
        finally:
            may_finish.set()
        assert (refused.status, refused.headers["retry-after"]) == (503, "2")
        assert f"too many {lane}" in refused.json()["detail"]
        assert slow.result().status == 200
        assert busy.post(f"/api/{route}", b"").status == 400


def test_no_request_loads_a_model(served_index, monkeypatch):
    loaded, get = [], ModelPool.get
    monkeypatch.setattr(
        ModelPool,
        "get",
        lambda pool, key, load: get(pool, key, lambda: loaded.append(key) or load()),
    )
    with Searcher(served_index, settings=QUICK) as searcher:
        searcher.warm_up()
        at_the_start = len(loaded)
        with serving(searcher) as site:
            assert site.get("/api/images", q="cat").status == 200
            assert site.post("/api/caption", edited_cat()).status == 200
    assert len(loaded) == at_the_start > 0


def test_a_captioner_that_cannot_be_loaded_stops_the_start(text_index):
    searcher = Searcher(text_index, settings={"caption.captioner": "unheard-of"})
    with searcher, pytest.raises(EventaError, match="unheard-of"):
        searcher.warm_up()
