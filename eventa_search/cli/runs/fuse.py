"""`eventa-search fuse`."""

from pathlib import Path
from typing import Literal

import click

from eventa_search.cli import options
from eventa_search.cli.output import say
from eventa_search.evaluation.runs.tasks import SUBMISSION_DEPTH


def _numbers(_: click.Context, __: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return [float(part) for part in text.split(",")] if text else None
    except ValueError:
        raise click.BadParameter("give numbers joined by commas, such as 1,0.5.") from None


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PATH,
    metavar="OUT",
    help="A .csv, .zip or .trec file.",
)
@click.option(
    "--method",
    type=click.Choice(["rrf", "min-max", "z-score"]),
    default="rrf",
    show_default=True,
    help="Reciprocal rank fusion, or a sum of scores normalised in that way.",
)
@click.option("--weights", callback=_numbers, metavar="W,W...", help="One weight for each run.")
@click.option("--rrf-k", type=float, default=60, show_default=True, help="RRF's constant.")
@click.option(
    "-k", type=click.IntRange(min=1), help="Ranks to keep: 10 in a submission, all in a TREC run."
)
@options.encoding_option
def fuse(
    runs: tuple[str, ...],
    output: Path,
    method: Literal["rrf", "min-max", "z-score"],
    weights: list[float] | None,
    rrf_k: float,
    k: int | None,
    encoding: str | None,
) -> None:
    """Join TREC runs and submissions, from any system, into one."""
    from eventa_search.evaluation.runs.files import check_output, is_trec, read_run, write_run
    from eventa_search.evaluation.runs.fusing import fuse_runs
    from eventa_search.evaluation.runs.provenance import software, with_its_record, write_record

    check_output(output, *runs)
    depth = k or (None if is_trec(output) else SUBMISSION_DEPTH)
    fused = fuse_runs(
        [read_run(run, encoding=encoding) for run in runs],
        normalisation=None if method == "rrf" else method,
        weights=weights,
        rrf_k=rrf_k,
        depth=depth,
    )
    write_run(output, fused)
    how = {"method": method, "weights": weights, "rrf_k": rrf_k, "k": depth}
    write_record(output, software() | {"options": how, "runs": [*map(with_its_record, runs)]})
    say(f"Wrote {len(fused.answers):,} queries to {output}")
