"""Does a caption belong to its own picture, or would it do for any picture of its article?

Each picture of a section with three or more in TRUTH is captioned. It counts if its caption is
closer to its own reference than to every sibling's: by CIDEr-D's n-grams, and by meaning.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from eventa_search import Searcher
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.arrays import Floats, unit_length
from eventa_search.evaluation.cider import CiderD
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.caption import SMALL_TEXT_ENCODER
from eventa_search.recipes.stages import TextStage

_FEWEST_PICTURES = 3


@click.command(help=__doc__)
@click.argument("index", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sections", "most", type=click.IntRange(min=1), help="Only the first so many.")
def main(index: Path, truth: Path, images: Path, most: int | None) -> None:
    rows = read_labelled_queries(truth)
    sections = defaultdict(list)
    for number, row in enumerate(rows):
        sections[row.article_id].append(number)
    groups = [group for group in sections.values() if len(group) >= _FEWEST_PICTURES][:most]
    numbers = [number for group in groups for number in group]
    cider = CiderD([row.text for row in rows])
    encoder = ModelPool().encoder(TextStage(model=SMALL_TEXT_ENCODER))
    references = unit_length(encoder.encode_passages([row.text for row in rows]))
    files = {file.stem: file for file in images.iterdir()}
    chance = len(groups) / len(numbers)
    print(f"{len(numbers)} pictures in {len(groups)} sections. Chance is {chance:.0%}.\n")
    print("| Captions | By n-grams | By meaning | Median seconds |\n|---|---|---|---|")
    for name, look in (("`default`", True), ("With `look` off", False)):
        texts, seconds = {}, []
        with Searcher(index, settings={"caption.look": look}) as searcher:
            for number in numbers:
                row, start = rows[number], time.perf_counter()
                photo = files[str(row.image_id)]
                texts[number] = searcher.caption_article(
                    str(row.article_id), photo, trust=True
                ).text
                seconds.append(time.perf_counter() - start)
        vectors = dict(
            zip(texts, unit_length(encoder.encode_passages([*texts.values()])), strict=True)
        )
        by_grams = [np.array([[cider.likeness(texts[a], b) for b in g] for a in g]) for g in groups]
        by_meaning = [np.array([references[g] @ vectors[a] for a in g]) for g in groups]
        shares = " | ".join(f"{_share_own(tables):.1%}" for tables in (by_grams, by_meaning))
        print(f"| {name} | {shares} | {np.median(seconds):.2f} |", flush=True)


def _share_own(tables: Sequence[Floats]) -> float:
    """Each table has a row for a caption, and a column for a reference."""
    return float(np.concatenate([t.argmax(axis=1) == np.arange(len(t)) for t in tables]).mean())


if __name__ == "__main__":
    main()
