"""Compare the index's settings with each ranker, a grid of fusions, and each signal left out.

The index needs the `pyserini` recipe's stage too. OUT gets what `eventa-search compare` writes.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from eventa_search.cli import options
from eventa_search.comparing.experiment import Experiment
from eventa_search.comparing.searching import Bench
from eventa_search.comparing.systems import System, of_recipes, on_a_grid, without_each_signal
from eventa_search.comparing.tables import as_text

_DENSE_WEIGHTS = {"articles.rankers.passages": (0.25, 0.5, 1.0)}
_GRIDS: list[dict[str, Any]] = [
    {"articles.rrf_k": (1, 5, 20, 60), **_DENSE_WEIGHTS},
    {"articles.fusion": ("min-max", "z-score"), **_DENSE_WEIGHTS},
    {"articles.depth": (50, 300)},
]


@click.command(help=__doc__)
@options.index_argument
@click.argument("truth", type=options.PATH)
@click.option("-o", "--out", type=options.PATH, required=True)
@click.option("--queries", type=options.PATH, help="The queries' texts, if TRUTH holds qrels.")
@click.option("--photos", is_flag=True, help="Rank photos, not articles.")
@click.option("--metric", "metrics", multiple=True, help="[default: mrr, or overall for photos]")
@click.option("--run", "runs", type=options.PATH, multiple=True, help="A run from any system.")
def main(index: Path, photos: bool, **chosen: Any) -> None:
    with closing(Bench(index, photos=photos, k=10)) as bench:
        click.echo(as_text(Experiment(**chosen).run(bench, list(_systems(bench)))))


def _systems(bench: Bench) -> Iterator[System]:
    [own], [rrf] = of_recipes([], {}), of_recipes(["rrf"], {})
    yield own
    yield from without_each_signal(own, bench.context(own).recipe, photos=bench.photos)
    yield from of_recipes(["pyserini"], {})
    if not bench.photos:
        yield from of_recipes(["bm25", "dense", "rrf"], {})
        for grid in _GRIDS:
            yield from on_a_grid(rrf, grid)


if __name__ == "__main__":
    main()
