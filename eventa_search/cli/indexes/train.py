"""`eventa-search train`."""

from pathlib import Path

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import say


@click.command()
@options.index_argument
@click.argument("pairs", type=options.PATH, required=False)
@click.option("--reset", is_flag=True, help="Remove the trained adapter.")
@options.encoding_option
@options.device_option
def train(
    index: Path, pairs: Path | None, reset: bool, encoding: str | None, device: str | None
) -> None:
    """Learn from PAIRS, a table of captions and photo ids, how captions describe photos."""
    if reset == (pairs is not None):
        raise click.UsageError("give either PAIRS or --reset.")
    if pairs is None:
        eventa_search.Index(index).reset_training()
        say("The index has no trained adapter now.")
        return
    adapter = eventa_search.Index(index, device=device).train(pairs, encoding=encoding)
    say(f"Trained on {adapter.examples:,} pairs.")
    say(f"On held-out articles, the adapter earned {adapter.trust:.0%} of its weight.")
