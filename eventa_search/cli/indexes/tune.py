"""`eventa-search tune`."""

from pathlib import Path

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import print_json, say


@click.command()
@options.index_argument
@click.argument("truth", type=options.PATH, required=False)
@click.option("--queries", type=options.PATH, help="The queries' texts, if TRUTH holds qrels.")
@click.option(
    "--reset", is_flag=True, help="Go back to the settings that the index was built with."
)
@options.encoding_option
@options.json_option
@options.device_option
def tune(
    index: Path,
    truth: Path | None,
    queries: Path | None,
    reset: bool,
    encoding: str | None,
    as_json: bool,
    device: str | None,
) -> None:
    """Fit the signals' weights to the labelled queries in TRUTH, and keep them if they help."""
    if reset == (truth is not None):
        raise click.UsageError("give either TRUTH or --reset.")
    if truth is None:
        eventa_search.Index(index).reset_tuning()
        say("The index has no tuned settings now.")
        return
    result = eventa_search.Index(index, device=device).tune(
        truth, queries=queries, encoding=encoding
    )
    if as_json:
        print_json(result)
        return
    gain = result.gain
    say(
        f"Held-out {result.unit} MRR@10 on {result.queries:,} queries: "
        f"{result.before:.3f} before, {result.after:.3f} after"
    )
    say(
        f"Gain {gain.difference:+.3f} "
        f"(95% interval {gain.low:+.3f} to {gain.high:+.3f}, p = {gain.p:.3f})"
    )
    for section, values in result.settings.items():
        say(f"{section}: " + ", ".join(f"{name} {w:g}" for name, w in values["weights"].items()))
    say("Saved in the index." if result.saved else "Not saved: there is no clear gain.")
