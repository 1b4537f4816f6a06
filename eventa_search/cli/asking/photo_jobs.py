"""What `source` and `check` share: their options, and tracing one photo or a batch."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eventa_search
from eventa_search.archive.files import TABLE_SUFFIXES, check_writable, format_suffix
from eventa_search.cli import options
from eventa_search.cli.output import print_json, say, warn
from eventa_search.errors import InputError

if TYPE_CHECKING:
    from eventa_search.search.reporting.batch import Outcome
    from eventa_search.search.reporting.finding import SourceFinding


def job_options(command: options.CommandT) -> options.CommandT:
    decorators: list[Callable[[Any], Any]] = [
        click.option(
            "--proof",
            type=options.PATH,
            help="Draw the match in this image file; for a batch, in this folder.",
        ),
        click.option(
            "--report",
            type=options.PATH,
            help="Write a report in this HTML file; for a batch, one a photo in this folder.",
        ),
        click.option(
            "-o",
            "--output",
            type=options.PATH,
            help="Write a batch's CSV here, with its proofs in a folder beside it.",
        ),
        click.option(
            "--date-order",
            type=click.Choice(["dmy", "mdy"]),
            help="How to read 03/04/2021 in the column claimed_date: day or month first.",
        ),
        options.encoding_option,
        options.json_option,
        options.moved_photos_option,
        options.searcher_options,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@dataclass(frozen=True)
class PhotoJob:
    """`opening` holds the options that are passed on to `Searcher`."""

    index: Path
    photo: Path
    proof: Path | None
    report: Path | None
    output: Path | None
    date_order: str | None
    encoding: str | None
    as_json: bool
    opening: dict[str, Any]

    @classmethod
    def of(cls, given: dict[str, Any]) -> "PhotoJob":
        own = {field.name: given[field.name] for field in fields(cls) if field.name in given}
        job = cls(**own, opening={name: given[name] for name in given.keys() - own})
        for target in filter(None, (job.proof, job.report, job.output)):
            if target.exists() and job.photo.exists() and target.samefile(job.photo):
                raise InputError(f"{target} is the input, and would be written over. Name another.")
        return job

    @property
    def is_a_batch(self) -> bool:
        return self.photo.is_dir() or format_suffix(self.photo) in TABLE_SUFFIXES

    def trace_one(self, claim: str | None = None, k: int = 10) -> "SourceFinding":
        from eventa_search.imaging.decode import open_query
        from eventa_search.search.reporting.finding import find_sources, proof_format

        if self.output:
            raise click.UsageError("-o is for a batch. For one photo, use --report or --json.")
        image = open_query(self.photo)
        if self.proof:
            proof_format(self.proof)
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"the name of a report, {self.report}, must end in .html.")
        for target in filter(None, (self.proof, self.report)):
            check_writable(target)
        with eventa_search.Searcher(self.index, **self.opening) as searcher:
            (finding,) = find_sources(searcher, [image], [claim], k)
        warn(finding.warnings)
        return finding

    def save(self, finding: "SourceFinding") -> None:
        from eventa_search.search.reporting.document import report_html

        if self.proof and finding.hits.found:
            finding.save_proof(self.proof)
            click.echo(f"Proof written to {click.format_filename(self.proof)}", err=True)
        elif self.proof:
            warn([f"No copy was verified, so {self.proof} was not written."])
        if self.report:
            finding.save(
                self.report, report_html(finding, self.photo.name, self.photo.read_bytes())
            )
            click.echo(f"Report written to {click.format_filename(self.report)}", err=True)

    def trace_batch(self, *, needs_claims: bool = False) -> None:
        from eventa_search.archive.formats.tables import table_text, write_table
        from eventa_search.archive.photos.batches import read_photo_batch
        from eventa_search.search.reporting.batch import BatchOptions, check_batch, claim_column

        proofs, output = self.proof, self.output
        if output:
            check_writable(output)
            proofs = proofs or output.with_name(f"{output.stem}-proofs")
        for option, folder in (("--proof", proofs), ("--report", self.report)):
            if folder and folder.is_file():
                raise InputError(f"{folder} is a file. For a batch, {option} names a folder.")
        batch = read_photo_batch(self.photo, leaving_out=proofs, encoding=self.encoding)
        if needs_claims and not claim_column(batch):
            raise InputError(f"{self.photo} has no column named claim. To only trace, use source.")
        with eventa_search.Searcher(self.index, **self.opening) as searcher:
            report = check_batch(
                searcher, batch, BatchOptions(proofs, self.report, self.date_order)
            )
        if output:
            write_table(output, report.columns, report.rows)
        if self.as_json:
            print_json([dict(zip(report.columns, row, strict=True)) for row in report.rows])
        elif not output:
            say(table_text(report.columns, report.rows).replace("\r\n", "\n").removesuffix("\n"))
        click.echo(_tally(report.outcomes), err=True)


def _tally(outcomes: list["Outcome"]) -> str:
    counts = {
        "Found, but differing": sum(o.copy_found.endswith("differs") for o in outcomes),
        "Found in part": sum(o.copy_found == "partly" for o in outcomes),
        "Older than claimed": sum(o.older_than_claimed.startswith("yes") for o in outcomes),
        "Claims contradicted": sum(o.verdict == "contradicted" for o in outcomes),
    }
    found = sum(outcome.copy_found == "yes" for outcome in outcomes)
    others = "".join(f" {name}: {count}." for name, count in counts.items() if count)
    return f"Found in the archive: {found} of {len(outcomes)}.{others}"
