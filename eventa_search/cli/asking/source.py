"""`eventa-search source`."""

import itertools
from typing import TYPE_CHECKING, Any

import click

from eventa_search.cli import options
from eventa_search.cli.asking.photo_jobs import PhotoJob, job_options
from eventa_search.cli.output import photo_line, print_json, say
from eventa_search.hits import Picture, SourceHit

if TYPE_CHECKING:
    from eventa_search.search.reporting.finding import SourceFinding

_INDENT = " " * 5


@click.command()
@options.index_argument
@click.argument("photo", type=options.PATH)
@options.k_option
@job_options
def source(k: int, **given: Any) -> None:
    """Find the articles that carry PHOTO, even an edited copy, and show what was changed.

    PHOTO may also be a folder, or a CSV with a column "photo" and perhaps "claimed_date" and
    "claim". The answer is then a table with one row for each photo.
    """
    job = PhotoJob.of(given)
    if job.is_a_batch:
        job.trace_batch()
        return
    finding = job.trace_one(k=k)
    if job.as_json:
        print_json(finding.listed)
    else:
        show_trace(finding, look_alikes=True)
    job.save(finding)


def show_trace(finding: "SourceFinding", *, look_alikes: bool) -> None:
    hits, ranks = finding.hits, itertools.count(1)
    say(hits.summary)
    for place, picture in enumerate(hits.pictures):
        if place or any(not other.pasted for other in hits.pictures[1:]):
            say(f"\n{picture.label}:")
        say(_conclusions(picture))
        for hit in picture.copies:
            _show_hit(next(ranks), hit)
    checked = "not checked" if hits.found is None else "not shown to be the same photo"
    sections = {
        "Possible copies, whose files are missing or have changed": hits.unchecked,
        f"Look-alikes, {checked}": finding.look_alikes if look_alikes else (),
    }
    for heading, listed in sections.items():
        if listed:
            say(f"\n{heading}:")
        for hit in listed:
            _show_hit(next(ranks), hit)


def _conclusions(picture: Picture) -> str:
    lines = list(picture.notes)
    if picture.earliest:
        first = picture.earliest.hit
        if first.date:
            label = "Earliest use" if picture.earliest.sure else "Possibly the earliest use"
            lines.append(f"{label}: {first.date[:10]}, {first.title or first.article_id}")
        lines += [*picture.earliest.notes, ""]
    return "\n".join(lines)


def _show_hit(rank: int, hit: SourceHit) -> None:
    mark = "differs" if hit.differs else "verified" if hit.verified else f"{hit.score:.3f}"
    say(f"{rank:>3}. {hit.article_id or '(no article)'}  {mark}  {hit.title}".rstrip())
    details = [f"photo {hit.image_id}", (hit.date or "")[:10], hit.url]
    for line in filter(None, ["  ".join(filter(None, details)), photo_line(hit), hit.path]):
        say(_INDENT + line)
