"""What each row of a vector stage is made from, and the key that its vector is found by."""

from collections.abc import Iterator

import numpy as np

from eventa_search.arrays import Ints
from eventa_search.index.catalogue.records import StoredArticle, StoredPhoto, digest
from eventa_search.index.catalogue.tables import Tables
from eventa_search.recipes.stages import Stage, TextStage, Unit
from eventa_search.text.chunks import chunk_spans


def row_count(tables: Tables, unit: Unit) -> int:
    if unit == "photo":
        return len(tables.usable_photos)
    return len(tables.articles.passage_article if unit == "passage" else tables.articles.ids)


def passage_inputs(tables: Tables, start: int, stage: Stage) -> Iterator[tuple[int, bytes, str]]:
    """(row, key, text) for the live passages from row `start` on, which begins an article."""
    bounds, live = tables.articles.passage_bounds, tables.articles.live
    return inputs_of_articles(tables, np.flatnonzero(live & (bounds[:-1] >= start)), stage)


def inputs_of_articles(
    tables: Tables, rows: Ints, stage: Stage
) -> Iterator[tuple[int, bytes, str]]:
    bounds = tables.articles.passage_bounds
    for row, article in zip(rows, tables.stored_articles(rows), strict=True):
        for passage, text in enumerate(_texts(article, stage), int(bounds[row])):
            if text:
                yield passage, digest(text.encode()), text


def photo_inputs(tables: Tables, start: int) -> Iterator[tuple[int, bytes, StoredPhoto]]:
    """(row, key, photo) for the usable photos with a file, from row `start` on."""
    return inputs_of_photos(tables, start + np.flatnonzero(tables.usable_photos[start:]))


def inputs_of_photos(tables: Tables, rows: Ints) -> Iterator[tuple[int, bytes, StoredPhoto]]:
    for row, photo in zip(rows, tables.stored_photos(rows), strict=True):
        if photo.digest is not None:
            yield int(row), photo.digest, photo


def input_keys(tables: Tables, stage: Stage, start: int) -> list[bytes | None]:
    """One key for each row from `start` on; None for a row that has nothing to encode."""
    keys: list[bytes | None] = [None] * (row_count(tables, stage.unit) - start)
    for row, key, _ in _inputs(tables, stage, start):
        keys[row - start] = key
    return keys


def present_keys(tables: Tables, stage: Stage, start: int) -> Iterator[bytes]:
    """The keys of the rows from `start` on that have something to encode."""
    return (key for _, key, _ in _inputs(tables, stage, start))


def _inputs(tables: Tables, stage: Stage, start: int) -> Iterator[tuple[int, bytes, object]]:
    if stage.unit == "photo":
        return photo_inputs(tables, start)
    return passage_inputs(tables, start, stage)


def _texts(article: StoredArticle, stage: Stage) -> list[str]:
    """One text for each passage row: the passage, or the chunk at the same place in the article."""
    if not isinstance(stage, TextStage) or not stage.chunk_words:
        return article.titled_passages()
    rows = len(article.spans)
    spans = chunk_spans(article.encoded_text, stage.chunk_words, stage.chunk_overlap, most=rows)
    chunks = [f"{article.title}\n{article.text[start:end]}".strip() for start, end in spans]
    return [chunks[int((row + 0.5) * len(chunks) / rows)] for row in range(rows)]
