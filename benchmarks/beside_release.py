"""Time this checkout beside another, such as the last release's, in turns.

    python -m benchmarks.beside_release build WORK CHECKOUT ARTICLES PHOTOS
    python -m benchmarks.beside_release search WORK CHECKOUT ITS_INDEX OUR_INDEX QUERIES
    python -m benchmarks.beside_release serve WORK CHECKOUT ITS_INDEX OUR_INDEX QUERIES

Both run in this environment. Results are added to WORK/results.jsonl.
"""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import click
import urllib3

from benchmarks.serve import CLIENTS, server
from benchmarks.support.speed_meter import Row, report, run_command
from eventa_search.archive.queries import read_labelled_queries

EXISTING = click.Path(exists=True, path_type=Path, resolve_path=True)
HERE = Path(__file__).absolute().parents[1]
WARM_UP, QUERIES_A_TURN = 10, 5
# It reads a list of queries from each line, and answers with the seconds that each took.
ASKING = """
import json, sys, time
from eventa_search import Searcher
searcher = Searcher(sys.argv[1])
for line in sys.stdin:
    times = []
    for text in json.loads(line):
        started = time.perf_counter()
        getattr(searcher, sys.argv[2])(text)
        times.append(time.perf_counter() - started)
    print(json.dumps(times), flush=True)
"""


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("checkout", type=EXISTING)
@click.argument("articles", type=EXISTING)
@click.argument("photos", type=EXISTING)
def build(work: Path, checkout: Path, articles: Path, photos: Path) -> None:
    """Build the stages `photos` and `clip`, as a whole command. Convert the models beforehand."""
    for name, tree in {"other": checkout, "ours": HERE}.items():
        shutil.rmtree(work / name, ignore_errors=True)
        words = "index", "build", work / name, articles, "--images", photos
        row = run_command(command(tree, "-m", "eventa_search", *words, "--stages", "photos,clip"))
        report(work, {"work": "build of photos and clip", "system": name, **row})


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("checkout", type=EXISTING)
@click.argument("its_index", type=EXISTING)
@click.argument("our_index", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--count", default=60, show_default=True, help="Queries to time in one process.")
@click.option("--commands", default=3, show_default=True, help="Queries to time from the shell.")
def search(
    work: Path,
    checkout: Path,
    its_index: Path,
    our_index: Path,
    queries: Path,
    count: int,
    commands: int,
) -> None:
    """Search for photos, with the models loaded and then as one-off commands."""
    systems = {"other": (checkout, its_index), "ours": (HERE, our_index)}
    texts = [query.text for query in read_labelled_queries(queries)[: WARM_UP + count]]
    for name, times in time_queries(systems, texts).items():
        milliseconds = round(1000 * median(times[WARM_UP:]), 1)
        report(work, {"work": "photo query", "system": name, "median ms": milliseconds})
    runs: dict[str, list[Row]] = {name: [] for name in systems}
    for text in texts[:commands]:
        for name, (tree, index) in systems.items():
            words = "-m", "eventa_search", "search", index, text
            runs[name].append(run_command(command(tree, *words)))
    for name, rows in runs.items():
        medians = {key: median(row[key] for row in rows) for key in rows[0]}
        report(work, {"work": "photo search from the shell", "system": name, **medians})


@main.command()
@click.argument("work", type=EXISTING)
@click.argument("checkout", type=EXISTING)
@click.argument("its_index", type=EXISTING)
@click.argument("our_index", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--count", default=128, show_default=True, help="Distinct queries to time.")
def serve(
    work: Path, checkout: Path, its_index: Path, our_index: Path, queries: Path, count: int
) -> None:
    """Sixteen clients ask a server for photos without a pause."""
    texts = [query.text for query in read_labelled_queries(queries)[: CLIENTS + count]]
    for name, (tree, index) in {"other": (checkout, its_index), "ours": (HERE, our_index)}.items():
        with server(command(tree, "-m", "eventa_search"), index) as (url, _):
            ask = partial(seconds_to_answer, urllib3.connection_from_url(url, maxsize=CLIENTS))
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(ask, texts[:CLIENTS]))
                started = time.perf_counter()
                waits = list(clients.map(ask, texts[CLIENTS:]))
                rate = round(len(waits) / (time.perf_counter() - started), 1)
        row = {"a second": rate, "median s": round(median(waits), 2)}
        report(work, {"work": "photo searches served", "system": name, **row})


def seconds_to_answer(connections: urllib3.HTTPConnectionPool, text: str) -> float:
    started = time.perf_counter()
    reply = connections.request("GET", "/api/images", fields={"q": text})
    assert reply.status == 200, reply.data
    return time.perf_counter() - started


def time_queries(
    systems: dict[str, tuple[Path, Path]], texts: list[str], method: str = "search_images"
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in systems}
    with ExitStack() as stack:
        children = {
            name: stack.enter_context(
                subprocess.Popen(
                    command(tree, "-c", ASKING, index, method),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for name, (tree, index) in systems.items()
        }
        for start in range(0, len(texts), QUERIES_A_TURN):
            for name, child in children.items():
                assert child.stdin and child.stdout
                print(json.dumps(texts[start:][:QUERIES_A_TURN]), file=child.stdin, flush=True)
                times[name] += json.loads(child.stdout.readline())
    return times


def command(tree: Path, *words: object) -> list[str]:
    return ["env", f"PYTHONPATH={tree}", sys.executable, "-P", *map(str, words)]


if __name__ == "__main__":
    main()
