"""Load a server with 16 clients during an `index add`, and hold every answer to the library's.

    python benchmarks/serve.py INDEX TRUTH

INDEX is copied and left as it is. TRUTH is a challenge CSV. Its captions are the queries, and ten
of its articles are added again under new ids, so that the right answers change during the run.
One client traces and captions cropped photos. The others search, and fetch a thumbnail.
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
import urllib3

from eventa_search import Searcher
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.encoding.photo_reading import read_photo
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot

EXISTING = click.Path(exists=True, path_type=Path)
COMMAND = [sys.executable, "-m", "eventa_search"]
CLIENTS, QUERIES, PHOTOS, ADDED = 16, 60, 4, 10
SECONDS_BEFORE_THE_ADD, MOST_SECONDS = 5, 180

Question = tuple[str, str | bytes]


@dataclass(frozen=True)
class Exchange:
    question: Question
    sent: float
    seconds: float
    status: int
    answer: object


@click.command(help=__doc__)
@click.argument("index", type=EXISTING)
@click.argument("truth", type=EXISTING)
@click.option("--seconds", default=60, show_default=True)
def main(index: Path, truth: Path, seconds: int) -> None:
    queries = list(read_labelled_queries(truth))
    queries = queries[:: max(1, len(queries) // QUERIES)][:QUERIES]
    with tempfile.TemporaryDirectory() as scratch:
        copy, update = shutil.copytree(index, Path(scratch, "index")), Path(scratch, "add.jsonl")
        before = Searcher(copy)
        write_update(update, before, [str(query.article_id) for query in queries[:ADDED]])
        texts: list[Question] = [(r, q.text) for q in queries for r in ("images", "articles")]
        photos: list[Question] = [
            (r, crop) for crop in cropped(copy) for r in ("source", "caption")
        ]
        scripts = [photos, *(texts[7 * n :] + texts[: 7 * n] for n in range(CLIENTS - 1))]
        with server(COMMAND, copy) as (url, process):
            add = [*COMMAND, "index", "add", str(copy), str(update)]
            exchanges, added = load(url, process, scripts, add, seconds)
        report_speed(exchanges)
        if count_faults(exchanges, added, before, Searcher(copy)):
            sys.exit(1)


def write_update(file: Path, searcher: Searcher, ids: list[str]) -> None:
    records = (
        {"id": f"again-{n}", "title": f"Update: {a.title}", "content": a.content}
        for n, a in enumerate(map(searcher.article, ids))
    )
    file.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def cropped(index: Path) -> Iterator[bytes]:
    tables = Snapshot.newest(IndexFolder(index)).tables
    rows = np.random.default_rng(0).permutation(np.flatnonzero(tables.usable_photos))
    for photo in tables.stored_photos(rows[:PHOTOS]):
        image, file = read_photo(photo), io.BytesIO()
        image.crop((image.width // 8, image.height // 8, *image.size)).save(file, "JPEG")
        yield file.getvalue()


@contextmanager
def server(program: list[str], index: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [*program, "serve", str(index), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        try:
            yield process.stdout.readline().split()[2], psutil.Process(process.pid)
        finally:
            process.terminate()


def load(
    url: str, process: psutil.Process, scripts: list[list[Question]], add: list[str], seconds: int
) -> tuple[list[Exchange], float]:
    """Every exchange, and when the add had ended. The clients go on until after that."""
    stop, start = threading.Event(), time.monotonic()

    def add_articles() -> float:
        time.sleep(SECONDS_BEFORE_THE_ADD)
        subprocess.run(add, check=True, stdout=subprocess.DEVNULL, timeout=MOST_SECONDS)
        ended = time.monotonic()
        time.sleep(SECONDS_BEFORE_THE_ADD)
        return ended

    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        adding = threads.submit(add_articles)
        clients = [threads.submit(client, url, script, stop) for script in scripts]
        try:
            memory = [process.memory_info().rss]
            while time.monotonic() < start + seconds or not adding.done():
                time.sleep(10)
                memory.append(process.memory_info().rss)
        finally:
            stop.set()
    click.echo(f"the add ran from {SECONDS_BEFORE_THE_ADD} s to {adding.result() - start:.0f} s")
    click.echo(f"server's memory each 10 s, MB: {[round(size / 1e6) for size in memory]}")
    return [exchange for done in clients for exchange in done.result()], adding.result()


def client(url: str, script: list[Question], stop: threading.Event) -> list[Exchange]:
    connection, exchanges = urllib3.connection_from_url(url, retries=False, timeout=60), []

    def ask(question: Question, method: str, path: str, **fields: Any) -> Any:
        sent = time.monotonic()
        reply = connection.request(method, path, fields=fields)
        took, body = time.monotonic() - sent, None
        if reply.status == 200 and question[0] != "thumbnail":
            body = reply.json()
        exchanges.append(Exchange(question, sent, took, reply.status, body and essence(body)))
        return body

    for question in cycle(script):
        route, subject = question
        if stop.is_set():
            break
        if isinstance(subject, bytes):
            ask(question, "POST", f"/api/{route}", photo=("photo.jpg", subject))
        elif (body := ask(question, "GET", f"/api/{route}", q=subject)) and route == "images":
            ask(("thumbnail", ""), "GET", body["hits"][0]["thumbnail_url"])
    return exchanges


def essence(answer: dict[str, Any]) -> object:
    if "text" in answer:
        return answer["text"]
    fields = ("article_id", "image_id", "score", "passage", "verified")
    return [[hit.get(name) for name in fields] for hit in answer["hits"]]


@cache
def expected(searcher: Searcher, question: Question) -> object:
    route, subject = question
    if isinstance(subject, str):
        hits = getattr(searcher, f"search_{route}")(subject)
    elif route == "source":
        hits = searcher.search_by_image(subject)
    else:
        return searcher.caption(subject).text
    return essence({"hits": map(vars, hits)})


def report_speed(exchanges: list[Exchange]) -> None:
    span = max(e.sent + e.seconds for e in exchanges) - min(e.sent for e in exchanges)
    click.echo(f"{len(exchanges):,} requests in {span:.0f} s")
    for route in sorted({exchange.question[0] for exchange in exchanges}):
        times = [exchange.seconds for exchange in exchanges if exchange.question[0] == route]
        median, p95 = 1000 * np.percentile(times, [50, 95])
        rate = f"{len(times):>5}, {len(times) / span:5.1f} a second"
        click.echo(f"{route:<10}{rate}, median {median:.0f} ms, p95 {p95:.0f} ms")


def count_faults(exchanges: list[Exchange], added: float, old: Searcher, new: Searcher) -> int:
    """An answer may be the old index's only if it was asked for before the add had ended."""
    answered = [exchange for exchange in exchanges if exchange.answer is not None]
    not_new = [e for e in answered if e.answer != expected(new, e.question)]
    wrong = sum(e.sent > added or e.answer != expected(old, e.question) for e in not_new)
    errors = sum(exchange.status != 200 for exchange in exchanges)
    click.echo(f"errors: {errors}. Unlike the library's: {wrong} of {len(answered):,} answers")
    click.echo(
        f"the new index's: {len(answered) - len(not_new):,}; asked after the add: ", nl=False
    )
    click.echo(f"{sum(exchange.sent > added for exchange in answered):,}")
    return errors + wrong


if __name__ == "__main__":
    main()
