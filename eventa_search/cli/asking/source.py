"""`eventa-search source`."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eventa_search
from eventa_search.archive.files import TABLE_SUFFIXES, check_writable, format_suffix
from eventa_search.cli import options
from eventa_search.cli.output import photo_line, print_json, say, warn
from eventa_search.errors import InputError
from eventa_search.hits import SourceHit, SourceHits

if TYPE_CHECKING:
    from eventa_search.search.tracing.reporting.finding import SourceFinding

_INDENT = " " * 5


@click.command()
@options.index_argument
@click.argument("photo", type=options.PATH)
@options.k_option
@click.option(
    "--proof",
    type=options.PATH,
    help="Draw the match in this image file; for a batch, in this folder.",
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Write a batch's CSV here, with its proofs in a folder beside it.",
)
@options.encoding_option
@options.json_option
@options.moved_photos_option
@options.searcher_options
def source(
    index: Path,
    photo: Path,
    k: int,
    proof: Path | None,
    output: Path | None,
    encoding: str | None,
    as_json: bool,
    **searcher_options: Any,
) -> None:
    """Find the articles that carry PHOTO, even an edited copy, and prove the match.

    PHOTO may also be a folder, or a CSV with a column "photo" and perhaps "claimed_date". The
    answer is then a table with one row for each photo.
    """
    for target in filter(None, (proof, output)):
        if target.exists() and photo.exists() and target.samefile(photo):
            raise InputError(f"{target} is the input, and would be written over. Name another.")
    if photo.is_dir() or format_suffix(photo) in TABLE_SUFFIXES:
        _check_many(index, photo, proof, output, encoding, as_json, searcher_options)
    elif output:
        raise click.UsageError("-o is for a folder or a CSV. For one photo, use --proof or --json.")
    else:
        _check_one(index, photo, k, proof, as_json, searcher_options)


def _check_one(
    index: Path, photo: Path, k: int, proof: Path | None, as_json: bool, opening: dict[str, Any]
) -> None:
    from eventa_search.imaging.decode import open_query
    from eventa_search.search.tracing.reporting.finding import find_sources, proof_format

    image = open_query(photo)
    if proof:
        proof_format(proof)
        check_writable(proof)
    with eventa_search.Searcher(index, **opening) as searcher:
        (finding,) = find_sources(searcher, [image], k)
    warn(finding.hits.warnings)
    if as_json:
        print_json(finding.listed)
    else:
        _show(finding)
    if proof and finding.hits.found:
        finding.save_proof(proof)
        click.echo(f"Proof written to {click.format_filename(proof)}", err=True)
    elif proof:
        warn([f"No copy was verified, so {proof} was not written."])


def _check_many(
    index: Path,
    photos: Path,
    proofs: Path | None,
    output: Path | None,
    encoding: str | None,
    as_json: bool,
    opening: dict[str, Any],
) -> None:
    from eventa_search.archive.formats.tables import table_text, write_table
    from eventa_search.archive.photos.batches import read_photo_batch
    from eventa_search.search.tracing.reporting.batch import check_batch

    if output:
        check_writable(output)
        proofs = proofs or output.with_name(f"{output.stem}-proofs")
    if proofs and proofs.is_file():
        raise InputError(f"{proofs} is a file. For a batch, --proof names a folder.")
    batch = read_photo_batch(photos, leaving_out=proofs, encoding=encoding)
    with eventa_search.Searcher(index, **opening) as searcher:
        report = check_batch(searcher, batch, proofs)
    if output:
        write_table(output, report.columns, report.rows)
    if as_json:
        print_json([dict(zip(report.columns, row, strict=True)) for row in report.rows])
    elif not output:
        say(table_text(report.columns, report.rows).replace("\r\n", "\n").removesuffix("\n"))
    found = sum(outcome.copy_found == "yes" for outcome in report.outcomes)
    older = sum(outcome.older_than_claimed == "yes" for outcome in report.outcomes)
    flagged = f" Older than claimed: {older}." if older else ""
    click.echo(f"Found in the archive: {found} of {len(batch.rows)}.{flagged}", err=True)


def _show(finding: "SourceFinding") -> None:
    hits, ranks = finding.hits, itertools.count(1)
    say(_verdict(hits))
    checked = "not checked" if hits.found is None else "not shown to be the same photo"
    sections = {
        "": hits.copies,
        "\nPossible copies, whose files are missing or have changed:": hits.unchecked,
        f"\nLook-alikes, {checked}:": finding.look_alikes,
    }
    for heading, listed in sections.items():
        if listed:
            say(heading)
        for hit in listed:
            _show_hit(next(ranks), hit)


def _verdict(hits: SourceHits) -> str:
    if hits.earliest is None:
        return (
            "Could not verify whether the archive has this photo."
            if hits.found is None
            else "No copy of this photo was found in the archive."
        )
    first, count = hits.earliest.hit, len(hits.copies)
    lines = [
        f"Verified: the archive has this photo, in {count} {'place' if count == 1 else 'places'}."
    ]
    if first.date:
        label = "Earliest use" if hits.earliest.sure else "Possibly the earliest use"
        lines.append(f"{label}: {first.date[:10]}, {first.title or first.article_id}")
    return "\n".join([*lines, *hits.earliest.notes])


def _show_hit(rank: int, hit: SourceHit) -> None:
    mark = "verified" if hit.verified else f"{hit.score:.3f}"
    say(f"{rank:>3}. {hit.article_id or '(no article)'}  {mark}  {hit.title}".rstrip())
    details = [f"photo {hit.image_id}", (hit.date or "")[:10], hit.url]
    for line in filter(None, ["  ".join(filter(None, details)), photo_line(hit), hit.path]):
        say(_INDENT + line)
