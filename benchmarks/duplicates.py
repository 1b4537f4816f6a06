"""How many edited copies `index duplicates` puts with their source, and how long it takes.

    python -m benchmarks.duplicates WORK INDEX TRUTH

INDEX holds an archive and its copies. TRUTH's `image_index` is a copy, and `retrieved_image_id` its
source. Pairs that it does not list count as wrong, and are printed so that they can be looked at.
"""

import time
from itertools import combinations
from pathlib import Path

import click

from benchmarks.support.speed_meter import report
from eventa_search import Index
from eventa_search.evaluation.truth import read_truth

EXISTING = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("work", type=EXISTING)
@click.argument("index", type=EXISTING)
@click.argument("truth", type=EXISTING)
def main(work: Path, index: Path, truth: Path) -> None:
    sources = {copy: min(ids) for copy, ids in read_truth(truth).qrels["image"].items()}
    started = time.process_time()
    groups = Index(index).duplicates()
    seconds = time.process_time() - started
    pairs = [pair for group in groups for pair in combinations(group, 2)]
    wrong = [(a, b) for a, b in pairs if sources.get(a, a) != sources.get(b, b)]
    found = sum(sources.get(a) == b or sources.get(b) == a for a, b in pairs)
    click.echo(f"Not in the truth file: {wrong}")
    row = {
        "photos": Index(index).counts()["photos"],
        "copies with their source": round(found / len(sources), 3),
        "pairs": len(pairs),
        "right": round(1 - len(wrong) / max(len(pairs), 1), 3),
        "CPU seconds": round(seconds),
    }
    report(work, {"work": "duplicates", **row})


if __name__ == "__main__":
    main()
