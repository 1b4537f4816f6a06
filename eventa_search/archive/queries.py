"""Query files. An id only names a query, and its photo's file: nothing is read from it."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from eventa_search.archive.files import PathLike
from eventa_search.archive.formats.tables import Table, read_table
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.errors import InputError
from eventa_search.values import Photo

QUERY_COLUMNS = ("query_index", "query_id", "image_index", "qid", "_id", "id")
TEXT_COLUMNS = ("query_text", "caption", "text", "query")
ARTICLE_COLUMNS = ("retrieved_article_id", "article_id")
IMAGE_COLUMNS = ("retrieved_image_id", "image_id")
_PATH_COLUMNS = ("path", "file", "filename")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Query:
    """One row of a run. `fault` says why it cannot be asked, such as a missing photo."""

    id: str
    text: str = ""
    photo: Path | None = None
    article_id: str | None = None
    fault: str | None = None


@dataclass(frozen=True)
class LabelledQuery:
    """A text with its right article, its right photo, or both."""

    id: str
    text: str
    article_id: str | None
    image_id: str | None


def read_text_queries(path: PathLike, *, encoding: str | None = None) -> list[Query]:
    """From a table with an id and a text. A truth file is one."""
    table = read_table(
        path, QUERY_COLUMNS + TEXT_COLUMNS, headless=("query_id", "query_text"), encoding=encoding
    )
    rows = table.by_id(table.required_column(QUERY_COLUMNS))
    column = table.required_column(TEXT_COLUMNS)
    texts = {key: row.cells[column] for key, row in rows.items()}
    return [Query(key, text, fault=None if text else "no text") for key, text in texts.items()]


def read_photo_queries(
    path: PathLike, images: PathLike | None = None, *, encoding: str | None = None
) -> list[Query]:
    """Every photo in a folder, or those in `images` that a table of ids names."""
    if Path(path).is_dir():
        return _every_photo(PhotoFolder(path))
    table = read_table(path, QUERY_COLUMNS, encoding=encoding)
    rows = table.by_id(table.required_column(QUERY_COLUMNS))
    if images is None:
        raise InputError(f"{path} lists query ids. Add --images with the folder of their photos.")
    folder, path_column = PhotoFolder(images), table.column(_PATH_COLUMNS)
    queries = [_located(key, row.id_in(path_column), folder) for key, row in rows.items()]
    return _unless_none_found(queries, path, images)


def read_caption_queries(
    path: PathLike, images: PathLike | None = None, *, encoding: str | None = None
) -> list[Query]:
    """Ids with their articles and, given `images`, each one's photo where the folder has it."""
    table = read_table(path, QUERY_COLUMNS + ARTICLE_COLUMNS, encoding=encoding)
    rows = table.by_id(table.required_column(QUERY_COLUMNS))
    column = table.required_column(ARTICLE_COLUMNS)
    photos = optional_photos(table, images) if images else {}
    articles = {key: row.id_in(column) for key, row in rows.items()}
    return [
        Query(
            key, photo=photos.get(key), article_id=article, fault=None if article else "no article"
        )
        for key, article in articles.items()
    ]


def read_labelled_queries(path: PathLike, *, encoding: str | None = None) -> list[LabelledQuery]:
    """From a truth file, or caption-photo pairs. With no id column, a row's id is its number."""
    table = read_table(
        path, QUERY_COLUMNS + TEXT_COLUMNS + ARTICLE_COLUMNS + IMAGE_COLUMNS, encoding=encoding
    )
    text = table.required_column(TEXT_COLUMNS)
    table.required_column(ARTICLE_COLUMNS + IMAGE_COLUMNS)
    article, image = table.column(ARTICLE_COLUMNS), table.column(IMAGE_COLUMNS)
    queries = []
    for key, row in table.by_id_or_number(QUERY_COLUMNS).items():
        query = LabelledQuery(key, row.cells[text], row.id_in(article), row.id_in(image))
        if not query.text or not (query.article_id or query.image_id):
            raise InputError(
                f"{row.place}: a labelled query needs a text, and its article or photo. "
                "Fill them in, or delete the row."
            )
        queries.append(query)
    return queries


def optional_photos(table: Table, images: PathLike) -> dict[str, Path]:
    """Each row's photo: the file in its path column, or named after the query or its photo id."""
    folder = PhotoFolder(images)
    path_column, image_column = table.column(_PATH_COLUMNS), table.column(IMAGE_COLUMNS)
    queries = []
    for key, row in table.by_id(table.required_column(QUERY_COLUMNS)).items():
        query = _located(key, row.id_in(path_column), folder)
        if query.fault and (image_id := row.id_in(image_column)):
            query = replace(_located(image_id, None, folder), id=key)
        queries.append(query)
    if missing := [
        query for query in _unless_none_found(queries, table.path, images) if query.fault
    ]:
        _log.warning("%d queries have no photo; the first: %s", len(missing), missing[0].fault)
    return {query.id: query.photo for query in queries if query.photo}


def _located(key: str, path: str | None, folder: PhotoFolder) -> Query:
    try:
        return Query(key, photo=folder.root / folder.locate(Photo(key, path)))
    except InputError as error:
        return Query(key, fault=str(error))


def _unless_none_found(queries: list[Query], path: PathLike, images: PathLike) -> list[Query]:
    if all(query.fault for query in queries):
        raise InputError(
            f"{images} holds none of the photos that {path} names ({queries[0].fault}). "
            "Each is expected as <query id>.jpg."
        )
    return queries


def _every_photo(folder: PhotoFolder) -> list[Query]:
    files: dict[str, str] = {}
    for file in folder.files:
        if (first := files.setdefault(Path(file).stem, file)) != file:
            raise InputError(f"{folder.root}: {first} and {file} give one query id. Rename one.")
    if not files:
        raise InputError(f"{folder.root} holds no photos.")
    return [Query(key, photo=folder.root / file) for key, file in files.items()]
