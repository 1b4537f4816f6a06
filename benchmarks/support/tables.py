"""Results as Markdown tables."""

from collections.abc import Iterable, Sequence

import click


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [columns, ["---"] * len(columns), *rows]:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        click.echo(f"| {' | '.join(cells)} |")
    click.echo()
