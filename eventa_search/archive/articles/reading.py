"""Articles from the challenge's database, BEIR, Pyserini, and a CMS's exports."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from eventa_search.archive.articles import cells
from eventa_search.archive.articles.article_photos import listed_photos, with_pictures
from eventa_search.archive.articles.corrections import Earlier, corrected
from eventa_search.archive.articles.fields import Fields, SortedColumns
from eventa_search.archive.articles.html_text import Page, read_html
from eventa_search.archive.date_spellings import checked_date_order
from eventa_search.archive.files import PathLike
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.formats.parquet_records import as_json
from eventa_search.archive.formats.record import Record, is_blank
from eventa_search.archive.formats.records import read_records
from eventa_search.archive.formats.tables import warn_if_reformatted
from eventa_search.errors import InputError
from eventa_search.values import Article

_FILES_IN_A_FOLDER = ("corpus.jsonl", "corpus.jsonl.gz", "database.json", "database.json.gz")
_WANTED_IN_A_HEADER = (
    "with a column named id, title or content. Add one, or say which columns to read, as in "
    "--field id=Ref --field title=Headline --field content=Body."
)

_log = logging.getLogger(__name__)


def read_articles(
    path: PathLike,
    fields: Mapping[str, str] | None = None,
    *,
    date_order: str | None = None,
    encoding: str | None = None,
    earlier: Earlier | None = None,
    required: Collection[str] = (),
) -> Iterator[Article]:
    """Stream a file's articles in order. A fault raises `InputError` when it is reached.

    `fields` maps a field, such as `title`, to the file's name for it. `date_order` is `dmy` or
    `mdy`, and says how to read 03/04/2021. A record of an `earlier` article corrects it.
    A file that lacks a `required` column is refused.
    """
    earlier = earlier or Earlier()
    file, columns = _articles_file(Path(path)), Fields(fields, earlier.columns)

    def records() -> Iterator[Record]:
        source = InputFile(file, encoding)
        yield from read_records(source, columns.header_names, advice=_WANTED_IN_A_HEADER)

    return _articles(file, records(), columns, checked_date_order(date_order), earlier, required)


def articles_in(
    rows: Iterable[Mapping[str, Any]],
    name: str,
    fields: Mapping[str, str] | None = None,
    *,
    date_order: str | None = None,
) -> Iterator[Article]:
    """As `read_articles`, for rows in memory. `name` stands for them in a message."""
    records = (Record(f"{name}, row {n}", as_json(dict(row))) for n, row in enumerate(rows, 1))
    order = checked_date_order(date_order)
    return _articles(Path(name), records, Fields(fields), order, Earlier(), ())


def _articles(
    file: Path,
    records: Iterator[Record],
    fields: Fields,
    date_order: str | None,
    earlier: Earlier,
    required: Collection[str],
) -> Iterator[Article]:
    places: dict[str, str] = {}
    any_content = is_table = has_warned = corrects = any_new = False
    read = partial(_article, date_order=date_order)
    for record in _without_notes(records, fields, earlier):
        found = fields.sort(record)
        if "id" not in found.values:
            raise fields.no_id(record)
        before = _known(found.values["id"], earlier)
        # A list of takedowns may name only articles that are gone already.
        has_status = any(map(fields.has, earlier.statuses))
        corrects = corrects or has_status or before is not None
        any_new |= before is None
        if record.is_row and not is_table:
            is_table = True
            fields.check(file, is_table=True, corrects=corrects)
        try:
            article = corrected(before, found, read) if before else read(found)
        except InputError as error:
            raise InputError(f"{record.place}: {error} {fields.assumed()}".strip()) from error
        if article.id in places:
            raise InputError(
                f"{record.place}: duplicate article id {article.id!r}, also at "
                f"{places[article.id]}. Keep one of the two, or give each its own id."
                + " Several photos of one article go in one cell."
                * is_table
            )
        has_warned = has_warned or warn_if_reformatted(article.id, record.place)
        places[article.id] = record.place.removeprefix(f"{file}, ")
        any_content |= has_status or bool(article.title or article.content or article.images)
        yield article
    if not places:
        raise InputError(f"{file} is empty: it holds no articles.")
    fields.require(file, required)
    if not has_status:
        fields.miss_statuses(file, earlier.statuses, has_new_articles=any_new)
    if not is_table:
        fields.check(file, is_table=False, corrects=corrects)
    if not any_content:
        raise fields.nothing_to_search(file)
    fields.report(file)


def _known(cell: Any, earlier: Earlier) -> Article | None:
    try:
        return earlier.article(str(cells.id_from(cell, "article id")))
    except InputError:
        return None


def _without_notes(records: Iterator[Record], fields: Fields, earlier: Earlier) -> Iterator[Record]:
    """A last row with one cell, such as "Exported on 4 March", is a note under the table."""
    held = None
    for number, record in enumerate(records):
        if held:
            yield held
        filled = [cell for cell in record.fields.values() if not is_blank(cell)]
        is_lone = number and record.is_row and len(filled) == 1 < len(record.fields)
        # In a sheet of photos, one cell is both a row's id and its photo.
        is_note = is_lone and len(fields.sort(record).values) < 2 and not _known(filled[0], earlier)
        held = record if is_note else None
        if not held:
            yield record
    if held:
        _log.warning("%s has only one cell, so it is taken for a note and left out.", held.place)


def _articles_file(path: Path) -> Path:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return path
    for name in _FILES_IN_A_FOLDER:
        if (path / name).is_file():
            return path / name
    raise InputError(
        f"{path} is a folder with no corpus.jsonl or database.json. Name the file of articles."
    )


def _article(found: SortedColumns, date_order: str | None) -> Article:
    values = found.values
    for name in ("id", "title", "content", "date"):
        if isinstance(value := values.get(name), dict):
            raise InputError(
                f"{name} is an object, not text. Name the part to read, as in "
                f"--field {name}={name}.{next(iter(value), 'text')}."
            )
    content = cells.text_from(values.get("content", ""))
    page = read_html(content) if isinstance(content, str) else Page(content)
    listed = listed_photos(values, date_order)
    images, captions = with_pictures(listed, page) if page.pictures else (listed, [])
    return Article(
        id=cells.id_from(values["id"], "article id"),
        title=cells.line_from(values.get("title", "")),
        content="\n\n".join([page.text, *captions]).lstrip() if captions else page.text,
        date=cells.date_from(values.get("date"), date_order),
        url=values.get("url"),
        images=images,
        metadata=found.metadata if listed else {**found.metadata, **found.photo_columns},
    )
