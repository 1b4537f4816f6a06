"""`eventa-search run`."""

from pathlib import Path
from typing import Any

import click

from eventa_search.cli import options
from eventa_search.cli.output import say
from eventa_search.evaluation.runs.tasks import TASKS


@click.command()
@click.argument("task", type=click.Choice(list(TASKS)))
@options.index_argument
@click.argument("queries", type=options.PATH)
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PATH,
    metavar="OUT",
    help="A submission (.csv or .zip) or a TREC run (.trec).",
)
@options.k_option
@click.option(
    "--images",
    type=options.PATH,
    metavar="DIR",
    help="The photos that a CSV of queries names; otherwise the archive's photos, if they moved.",
)
@click.option("--captioner", metavar="NAME", help="A captioner's name, or module:Class.")
@click.option("--style", type=click.Choice(["story", "cutline", "alt"]), help="The caption's form.")
@click.option("--words", type=click.IntRange(min=1), help="The caption's target length.")
@options.encoding_option
@options.searcher_options
def run(
    task: str,
    index: Path,
    queries: Path,
    output: Path,
    k: int,
    images: Path | None,
    captioner: str | None,
    style: str | None,
    words: int | None,
    encoding: str | None,
    **searcher_options: Any,
) -> None:
    """Answer a file of queries. If interrupted, run it again to resume.

    \b
    track1    a folder of photos -> articles and a caption
    track2    descriptions -> photos
    articles  descriptions -> articles
    captions  articles, with or without photos -> captions
    """
    if not TASKS[task].captions and (captioner or style or words):
        raise click.UsageError("--captioner, --style and --words are for track1 and captions.")

    from eventa_search.evaluation.runs.batch import prepare
    from eventa_search.evaluation.runs.task_runner import RunOptions

    batch = prepare(
        TASKS[task],
        queries,
        output,
        RunOptions(k, captioner, style, words),
        images,
        encoding=encoding,
    )
    failed = batch.run(index, **searcher_options)
    say(
        f"Wrote {len(batch.queries):,} queries to {output}"
        + f" ({len(failed):,} failed)" * bool(failed)
    )
