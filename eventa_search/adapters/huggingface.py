"""Archives and queries from a Hugging Face `Dataset` or `IterableDataset`."""

import hashlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from eventa_search.adapters import needing
from eventa_search.archive.articles.reading import articles_in
from eventa_search.archive.files import PathLike, write_atomically
from eventa_search.archive.formats.column_names import match_key
from eventa_search.archive.queries import QUERY_COLUMNS, TEXT_COLUMNS
from eventa_search.errors import InputError
from eventa_search.values import Article

with needing("datasets"):
    import datasets


def articles(
    dataset: Any,
    *,
    fields: Mapping[str, str] | None = None,
    date_order: str | None = None,
    images: PathLike | None = None,
) -> Iterator[Article]:
    """`fields` is as for a file. Photos that the dataset holds are first saved in `images`."""
    dataset = _one_split(dataset)
    columns = [name for name, kind in (dataset.features or {}).items() if _holds_photos(kind)]
    if columns and images is None:
        raise InputError(
            f"the column {columns[0]!r} holds photos. Pass images=FOLDER to save them there, or "
            "drop it with remove_columns."
        )
    folder = Path(images or "")
    for name in columns:
        is_list = hasattr(dataset.features[name], "feature")
        as_bytes = datasets.Image(decode=False)
        dataset = dataset.cast_column(name, datasets.List(as_bytes) if is_list else as_bytes)
    # A writer lists the folder before it reads any article.
    for row in dataset.select_columns(columns) if columns else ():
        for cell in row.values():
            _saved(cell, folder)
    rows = (row | {name: _saved(row[name], folder) for name in columns} for row in dataset)
    return articles_in(rows, "the dataset", fields, date_order=date_order)


def queries(dataset: Any, *, id: str | None = None, text: str | None = None) -> dict[str, str]:
    """Each query's text, by its id. `id` and `text` name columns that have unusual names."""
    found: dict[str, str] = {}
    for row in _one_split(dataset):
        key = str(_cell(row, [id] if id else QUERY_COLUMNS))
        if key in found:
            raise InputError(f"the dataset has two queries with the id {key!r}.")
        found[key] = _cell(row, [text] if text else TEXT_COLUMNS)
    return found


def _one_split(dataset: Any) -> Any:
    if isinstance(dataset, Mapping):
        raise InputError(f"choose one of the dataset's splits: {', '.join(map(str, dataset))}.")
    if not isinstance(dataset, datasets.Dataset | datasets.IterableDataset):
        raise InputError("pass a dataset, as datasets.load_dataset(NAME, split=SPLIT) gives it.")
    return dataset.with_format(None)


def _cell(row: Mapping[str, Any], names: Any) -> Any:
    cells = {match_key(column): value for column, value in row.items()}
    for name in filter(cells.__contains__, map(match_key, names)):
        return cells[name]
    raise InputError(f"the dataset has no column {' or '.join(names)}. It has {', '.join(row)}.")


def _holds_photos(kind: Any) -> bool:
    return isinstance(getattr(kind, "feature", kind), datasets.Image)


def _saved(cell: Any, folder: Path) -> Any:
    """The name of each photo's file, which is its hash, since a dataset's own need not differ."""
    if cell is None or isinstance(cell, list):
        return cell and [_saved(photo, folder) for photo in cell if photo]
    try:
        data = cell["bytes"] or Path(cell["path"]).read_bytes()
        with Image.open(BytesIO(data)) as photo:
            name = f"{hashlib.sha256(data).hexdigest()[:24]}.{str(photo.format).lower()}"
    except OSError as error:
        raise InputError(
            f"the dataset's photo {cell['path'] or ''} cannot be read: {error}"
        ) from error
    if not (folder / name).exists():
        write_atomically(folder / name, data)
    return name
