"""`eventa-search check`."""

from typing import TYPE_CHECKING, Any

import click

from eventa_search.cli import options
from eventa_search.cli.asking.photo_jobs import PhotoJob, job_options
from eventa_search.cli.asking.source import show_trace
from eventa_search.cli.output import print_json, say

if TYPE_CHECKING:
    from eventa_search.search.checking.verdicts import Check

_INDENT = " " * 7


@click.command()
@options.index_argument
@click.argument("photo", type=options.PATH)
@click.argument("claim", required=False)
@job_options
def check(claim: str | None, **given: Any) -> None:
    """Trace PHOTO, and set CLAIM beside what the archive says of it.

    The verdict is contradicted, consistent or unknown. For a batch, PHOTO is a CSV with the columns
    "photo" and "claim", and there is no CLAIM.
    """
    job = PhotoJob.of(given)
    if job.is_a_batch != (claim is None):
        raise click.UsageError("Give a photo and a claim, or only a table with a column of each.")
    if job.is_a_batch:
        job.trace_batch(needs_claims=True)
        return
    finding = job.trace_one(claim)
    if job.as_json:
        print_json(vars(finding.check) | {"trace": finding.listed})
    elif finding.check:
        _show(finding.check)
        show_trace(finding, look_alikes=False)
    job.save(finding)


def _show(result: "Check") -> None:
    from eventa_search.search.reporting.finding import VERDICTS, origin_of

    say("\n".join([VERDICTS[result.verdict], *result.notes, ""]))
    for finding in result.findings:
        say(f"{finding.aspect.capitalize():<7}{finding.verdict}: {finding.claim}")
        say(_INDENT + finding.reason)
        if finding.quote:
            say(f'{_INDENT}"{" ".join(finding.quote.split())}" ({origin_of(finding)})')
        say()
