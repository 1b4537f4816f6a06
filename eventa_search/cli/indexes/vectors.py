"""`eventa-search vectors`."""

from pathlib import Path
from typing import Any

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import say


@click.group()
def vectors() -> None:
    """Export a stage's vectors, or import those that another machine has made."""


@vectors.command()
@options.index_argument
@click.argument("stage")
@click.argument("file", type=options.PATH)
def export(index: Path, stage: str, file: Path) -> None:
    """Write STAGE's vectors to FILE, which ends in .parquet or .npy."""
    _report(eventa_search.Index(index).export_vectors(stage, file))


@vectors.command("import")
@options.index_argument
@click.argument("stage")
@click.argument("file", type=options.PATH)
@click.option(
    "--ids", type=options.PATH, help="A .npy file's ids, one a line. [default: NAME.ids.txt]"
)
@click.option("--recipe", metavar="FILE", help="The recipe that names your own encoder.")
@options.encoding_option
@options.device_option
def import_(index: Path, stage: str, file: Path, device: str | None, **chosen: Any) -> None:
    """Give an unfinished STAGE the vectors in FILE, if a sample agrees with its model."""
    counts = eventa_search.Index(index, device=device).import_vectors(stage, file, **chosen)
    _report(counts)
    if counts["without a vector"]:
        say("Import the rest, or encode them here with `index finish`.")


def _report(counts: dict[str, int]) -> None:
    say("Vectors: " + ", ".join(f"{count:,} {fate}" for fate, count in counts.items()) + ".")
