"""`eventa-search index`."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import print_json, say
from eventa_search.errors import InputError, StorageError
from eventa_search.index.folder import IndexFolder, size_on_disk

_SKIPPED_SHOWN = 5
_READING_OPTIONS = ("images", "fields", "date_order", "encoding", "takedown", "restore", "prune")


_ray_option = click.option(
    "--ray", metavar="ADDRESS", help="Encode on this Ray cluster: HOST:PORT, or auto."
)


def _parse_fields(given: Iterable[str]) -> dict[str, str] | None:
    fields: dict[str, str] = {}
    for entry in given:
        name, equals, column = (part.strip() for part in entry.partition("="))
        if not equals:
            raise click.BadParameter(f"write {entry!r} as NAME=COLUMN, such as title=Headline.")
        if fields.setdefault(name, column) != column:
            raise click.BadParameter(f"{name} is given two columns. Keep one.")
    return fields or None


def _writer_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option("--images", type=options.PATH, metavar="DIR", help="The photo folder."),
            click.option(
                "--field",
                "fields",
                multiple=True,
                metavar="NAME=COLUMN",
                callback=lambda _context, _option, given: _parse_fields(given),
                help="Read a field from this column, such as title=Headline. May be repeated.",
            ),
            click.option(
                "--date-order",
                type=click.Choice(["dmy", "mdy"]),
                help="How to read 03/04/2021: day or month first.",
            ),
            options.encoding_option,
            click.option(
                "--takedown",
                multiple=True,
                metavar="COLUMN=VALUE",
                help="Delete articles with this status, such as Status=killed. May be repeated.",
            ),
            click.option("--restore", is_flag=True, help="Take in what was deleted, too."),
            click.option(
                "--prune", is_flag=True, help="Go on even if most of the folder's photos are gone."
            ),
            click.option("--recipe", metavar="NAME|FILE", help="Build this recipe's stages."),
            click.option(
                "--stages", metavar="A,B", help="Only these stages, such as bm25,passages."
            ),
            options.strict_option,
            options.device_option,
            _ray_option,
            click.option(
                "--defer", is_flag=True, help="Build only BM25. `index finish` encodes the rest."
            ),
        ]
    ):
        command = option(command)
    return command


@click.group()
def index() -> None:
    """Build, update and inspect an index."""


@index.command()
@options.index_argument
@click.argument("articles", type=options.PATH, required=False)
@_writer_options
@click.option("--overwrite", is_flag=True, help="Replace an existing index, once the new is whole.")
def build(index: Path, articles: Path | None, **chosen: Any) -> None:
    """Index ARTICLES, a photo folder, or both. After an interruption, the same command resumes.

    A new index can be searched as soon as BM25 is built, while the rest is encoded.
    """
    if articles is None and chosen["images"] is None:
        raise click.UsageError("name a file of ARTICLES, a photo folder with --images, or both.")
    if articles is None:
        _check_has_photos(chosen["images"])
    if chosen["overwrite"]:
        _write(index, articles, chosen)
    else:
        _write(index, articles, chosen | {"defer": True}, resuming=IndexFolder(index).holds_index())
        if not chosen["defer"]:
            built = eventa_search.Index(index, device=chosen["device"])
            built.finish(recipe=chosen["recipe"], ray=chosen["ray"])
    _describe(eventa_search.Index(index).info())


@index.command()
@options.index_argument
@click.argument("articles", type=options.PATH, required=False)
@_writer_options
def add(index: Path, articles: Path | None, **chosen: Any) -> None:
    """Add or correct ARTICLES, take in a folder's new and changed photos, or add stages.

    Only what has changed is encoded.
    """
    existing = eventa_search.Index(index)
    _write(existing.path, articles, chosen)
    _describe(existing.info())


@index.command()
@options.index_argument
@click.option("--stages", metavar="A,B", help="Only these stages, such as passages,clip.")
@click.option("--recipe", metavar="FILE", help="The recipe that names your own encoders.")
@options.device_option
@_ray_option
def finish(index: Path, device: str | None, **chosen: Any) -> None:
    """Encode what --defer left. Searches, adds and takedowns go on, and it resumes if stopped."""
    existing = eventa_search.Index(index, device=device)
    existing.finish(**chosen)
    _describe(existing.info())


@index.command()
@options.index_argument
@click.argument("ids", nargs=-1, required=True)
@click.option("--photos", is_flag=True, help="The IDS are photos', even if articles have them too.")
def delete(index: Path, ids: tuple[str, ...], photos: bool) -> None:
    """Remove articles or photos, and keep them out. `compact` erases their text."""
    existing = eventa_search.Index(index)
    with eventa_search.IndexWriter(index) as writer:
        before = existing.counts()
        writer.delete(ids, photos=photos)
    after = existing.counts()
    for kind in ("articles", "photos"):
        if deleted := before[kind] - after[kind]:
            say(f"{kind.capitalize()} deleted: {deleted:,}. Left: {after[kind]:,}.")


@index.command()
@options.index_argument
@options.json_option
def info(index: Path, as_json: bool) -> None:
    """Say what an index holds."""
    (print_json if as_json else _describe)(eventa_search.Index(index).info())


@index.command()
@options.index_argument
@options.json_option
@options.moved_photos_option
def duplicates(index: Path, as_json: bool, images: Path | None) -> None:
    """List the groups of photos that are copies of each other, one group to a line."""
    groups = eventa_search.Index(index).duplicates(images=images)
    if as_json:
        print_json(groups)
        return
    for group in groups:
        say("\t".join(group))
    click.echo(f"Groups: {len(groups):,}, of {sum(map(len, groups)):,} photos.", err=True)


@index.command()
@options.index_argument
@options.device_option
def compact(index: Path, device: str | None) -> None:
    """Erase deleted and replaced articles, and return their space."""
    before = size_on_disk(index)
    eventa_search.Index(index, device=device).compact()
    say(f"Compacted from {_megabytes(before)} to {_megabytes(size_on_disk(index))}.")


@index.command()
@options.index_argument
@click.option("--repair", is_flag=True, help="Make the damaged files again.")
@options.device_option
def check(index: Path, repair: bool, device: str | None) -> None:
    """Look for missing, truncated and altered files."""
    damage = eventa_search.Index(index, device=device).check(repair=repair)
    for fault in damage:
        say(f"{'Repaired' if repair else 'Damaged'}: {fault.description}")
    if damage and not repair:
        raise StorageError(f"the index is damaged. Run: eventa-search index check --repair {index}")
    say("The index is whole.")


def _write(
    index: Path, articles: Path | None, chosen: dict[str, Any], *, resuming: bool = False
) -> None:
    reading = {name: value for name, value in chosen.items() if name in _READING_OPTIONS}
    others = {name: value for name, value in chosen.items() if name not in reading}
    refusal = InputError(
        f"{index} is already an index. Update it with `index add`, or pass --overwrite."
    )
    if resuming and not _was_begun_with(index, chosen["images"]):
        raise refusal
    with eventa_search.IndexWriter(index, **others) as writer:
        writer.add(articles or [], **reading)
        if resuming and (writer.counts["added"] or writer.counts["changed"]):
            raise refusal
    counts = writer.counts
    photos = counts.pop("photos kept out")
    if articles:
        say("Articles: " + ", ".join(f"{count:,} {fate}" for fate, count in counts.items()) + ".")
    if photos:
        say(f"Photos: {photos:,} kept out.")
    if photos or counts["kept out"]:
        say("What was deleted stays out, unless you pass --restore.")


def _was_begun_with(index: Path, images: Path | None) -> bool:
    """Is it an unfinished index of this photo folder?"""
    summary = eventa_search.Index(index).info()
    folder = summary["photo_folder"]
    is_same = Path(folder).resolve() == images.resolve() if folder and images else folder == images
    return is_same and any(stage["unfinished"] for stage in summary["stages"])


def _check_has_photos(folder: Path) -> None:
    from eventa_search.archive.photos.folder import PhotoFolder

    if not PhotoFolder(folder).files:
        raise InputError(f"{folder} holds no photos, and no file of articles is named.")


def _describe(summary: dict[str, Any]) -> None:
    skipped, adapter = summary["skipped_photos"], summary["adapter"]
    folder = f"in {summary['photo_folder']}" if summary["photo_folder"] else "with no folder"
    loose = f"; {summary['loose_photos']:,} in no article" if summary["loose_photos"] else ""
    lines = [
        ("recipe", summary["recipe"] + (", tuned" if summary["tuned"] else "")),
        ("articles", f"{summary['articles']:,} ({summary['undated_articles']:,} undated)"),
        ("passages", f"{summary['passages']:,}"),
        ("photos", f"{summary['photos']:,} {folder}; {len(skipped):,} skipped{loose}"),
        *(("skipped", f"{id}: {why}") for id, why in list(skipped.items())[:_SKIPPED_SHOWN]),
        *(("stage", _stage_line(stage)) for stage in summary["stages"]),
        *(("left out", f"{name}: {reason}") for name, reason in summary["left_out"].items()),
    ]
    if any(stage["unfinished"] for stage in summary["stages"]):
        lines.append(("unfinished", "it can be searched now; `index finish` encodes the rest"))
    if summary["deleted_articles"] or summary["deleted_photos"]:
        deleted = "{deleted_articles:,} articles and {deleted_photos:,} photos are kept out"
        lines.append(("deleted", deleted.format_map(summary)))
    if adapter:
        source = "caption-photo pairs" if adapter["trained"] else "photos and nearby text"
        lines.append(("adapter", f"fitted on {adapter['examples']:,} {source}"))
        lines.append(("positions", f"trusted {summary['position_trust']:.2f} of 1 where guessed"))
    if summary["removed_articles"]:
        lines.append(("removed", f"{summary['removed_articles']:,} articles await `index compact`"))
    lines.append(("on disk", f"{_megabytes(summary['bytes'])}, format {summary['format']}"))
    for label, text in lines:
        say(f"{label:<11}{text}")


def _stage_line(stage: dict[str, Any]) -> str:
    source = stage.get("model") or f"Lucene, {stage['text']} text"
    line = f"{stage['name']}: {stage['entries']:,} {stage['unit']}s, {source}"
    line += f" at {stage['commit']}" if stage["commit"] else ""
    if left := stage["unfinished"]:
        line += f"; {left['percent']}% of {left['total']:,}"
        if left["seconds_left"] is not None:
            line += f", about {timedelta(seconds=left['seconds_left'])} left"
    failed = stage["articles_with_nan"]
    return f"{line}; NaN in {len(failed):,} articles, such as {failed[0]}" if failed else line


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
