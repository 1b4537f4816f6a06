"""`eventa-search compare`."""

import tomllib
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from eventa_search.cli import options
from eventa_search.cli.output import say
from eventa_search.evaluation.metrics import RANKING_METRICS


def _parse_grid(given: Iterable[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for entry in given:
        key, equals, text = (part.strip() for part in entry.partition("="))
        if not (equals and text):
            raise click.BadParameter(f"write {entry!r} as KEY=A,B, such as bm25.k1=0.9,1.2.")
        values = [options.parse_value(part.strip()) for part in text.split(",")]
        # A value may hold commas of its own, inside quotes or brackets.
        with suppress(tomllib.TOMLDecodeError):
            values = tomllib.loads(f"values = [{text}]")["values"]
        grid.setdefault(key, []).extend(values)
    return grid


@click.command()
@options.index_argument
@click.argument("truth", type=options.PATH)
@click.option("-o", "--out", type=options.PATH, required=True, metavar="DIR", help="For the files.")
@click.option("--queries", type=options.PATH, help="The queries' texts, if TRUTH holds qrels.")
@click.option("--photos", is_flag=True, help="Rank photos, not articles.")
@click.option(
    "--recipe",
    "recipes",
    multiple=True,
    metavar="NAME|FILE",
    help="A system. May be repeated. [default: the index's own settings]",
)
@click.option(
    "--grid",
    multiple=True,
    metavar="KEY=A,B",
    callback=lambda _context, _option, given: _parse_grid(given),
    help="Also try each recipe with these values, in every combination. May be repeated.",
)
@click.option("--ablate", is_flag=True, help="Also try each recipe without each of its signals.")
@click.option(
    "--run", "runs", type=options.PATH, multiple=True, help="Any system's run. May be repeated."
)
@click.option(
    "--metric",
    "metrics",
    type=click.Choice([*RANKING_METRICS, "overall"]),
    multiple=True,
    help="May be repeated. [default: mrr, or overall for photos]",
)
@click.option("--baseline", metavar="NAME", help="The system to test against. [default: the first]")
@options.k_option
@options.settings_option
@options.device_option
@options.strict_option
@options.encoding_option
def compare(
    index: Path,
    photos: bool,
    recipes: tuple[str, ...],
    grid: dict[str, list[Any]],
    ablate: bool,
    k: int,
    settings: dict[str, Any],
    device: str | None,
    strict: bool,
    **chosen: Any,
) -> None:
    """Set recipes, settings and runs side by side on a truth file, with paired tests.

    DIR gets the table as CSV and LaTeX, each query's scores, the TREC runs and a plot.
    """
    from eventa_search.comparing.experiment import Experiment
    from eventa_search.comparing.searching import Bench
    from eventa_search.comparing.systems import of_recipes, on_a_grid, without_each_signal
    from eventa_search.comparing.tables import as_text

    with closing(Bench(index, photos=photos, k=k, device=device, strict=strict)) as bench:
        systems = []
        for system in of_recipes(recipes, settings):
            systems += [system, *on_a_grid(system, grid)]
            if ablate:
                systems += without_each_signal(system, bench.context(system).recipe, photos=photos)
        say(as_text(Experiment(**chosen).run(bench, systems)))
