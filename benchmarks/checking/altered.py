"""Doctored photos: whether the host verifies, where the change is marked, and the donor.

DATA holds queries/, masks/ and truth.csv, and INDEX its originals. Rows 1, 3, 5 and so on are the
first half.
"""

import csv
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import click
import numpy as np
from PIL import Image

from benchmarks.support.tables import print_table
from eventa_search import Searcher
from eventa_search.arrays import Mask
from eventa_search.hits import Box, SourceHits

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
Scores = dict[str, float]


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.argument("index", type=FOLDER)
def main(data: Path, index: Path) -> None:
    with (data / "truth.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with Searcher(index, recipe="default") as searcher:
        queries = [data / "queries" / f"{row['image_index']}.jpg" for row in rows]
        traces = searcher.batch_search_by_image(queries)
    scored = [scores(data, row, hits) for row, hits in zip(rows, traces, strict=True)]
    table = []
    for name in dict.fromkeys(name for each in scored for name in each):
        parts = (scored, scored[::2], scored[1::2])
        values = [[each[name] for each in part if name in each] for part in parts]
        table.append([name, len(values[0]), *map(mean, values)])
    print_table(["Measure", "Queries", "All", "First half", "Second half"], table)


def scores(data: Path, row: dict[str, str], hits: SourceHits) -> Scores:
    proofs = {hit.image_id: hit.proof for hit in hits.copies if hit.proof}
    host, donor = row["retrieved_image_id"], row["donor_image_id"]
    marked = proofs[host].altered if host in proofs else ()
    found = {
        "The host is the first hit": float(hits[0].image_id == host),
        "Another photo verifies": float(bool(proofs.keys() - {host, donor})),
    }
    if row["altered"] == "no":
        return found | {
            "Untouched: verified": float(host in proofs),
            "Untouched: anything is marked": float(bool(marked)),
        }
    [file] = (data / "masks").glob(f"{row['image_index']}.*")
    mask = np.asarray(Image.open(file).convert("L")) > 127
    y, x = np.nonzero(mask)
    ours, true = _painted(marked, mask), np.zeros_like(mask)
    true[y.min() : y.max() + 1, x.min() : x.max() + 1] = True
    found |= {
        "Doctored: the host is verified": float(host in proofs),
        "Doctored: a marked box overlaps the mask": float((ours & mask).any()),
        "Doctored: IoU with the mask's box": float((ours & true).sum() / (ours | true).sum()),
    }
    return found | ({"Spliced: the donor is named": float(donor in proofs)} if donor else {})


def _painted(boxes: Sequence[Box], like: Mask) -> Mask:
    painted = np.zeros_like(like)
    for box in boxes:
        left, top, right, bottom = np.multiply(box, like.shape[::-1] * 2).round().astype(int)
        painted[top:bottom, left:right] = True
    return painted


if __name__ == "__main__":
    main()
