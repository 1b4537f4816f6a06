"""Write a Lucene stage's files: what its documents hold, and how workers share a large part."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from eventa_search.arrays import Mask
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.postings import derive_postings
from eventa_search.index.lucene.writing import (
    CAPTIONS,
    CONTENTS,
    TITLE,
    Document,
    join_lucene,
    write_lucene,
)
from eventa_search.parallel import in_workers
from eventa_search.progress import progress
from eventa_search.recipes.stages import LuceneStage
from eventa_search.text.cleaning import plain

# The folder of a part that holds its Lucene index.
ARTICLES = "articles"

_ROWS_A_SLICE = 10_000


@dataclass(frozen=True)
class _Slice:
    """Consecutive article rows for one index."""

    folder: Path
    analyser: Analyser
    first: int
    live: Mask


def write_lexical_part(
    folder: Path,
    stage: LuceneStage,
    analyser: Analyser,
    catalogue: Catalogue,
    generation: int,
    rows: range,
) -> None:
    """Index these article rows as a generation sees them. A removed row gets an empty document."""
    tables = Tables(catalogue, generation)

    def sliced(name: str, piece: range) -> _Slice:
        live = tables.articles.live[piece.start : piece.stop]
        return _Slice(folder / name, analyser, piece.start, live)

    folder.mkdir()
    if len(rows) <= _ROWS_A_SLICE:
        _write(stage, tables, sliced(ARTICLES, rows))
    else:
        pieces = (rows[n : n + _ROWS_A_SLICE] for n in range(0, len(rows), _ROWS_A_SLICE))
        slices = [sliced(f"{ARTICLES}-{piece.start}", piece) for piece in pieces]
        written = in_workers(partial(_open_and_write, stage, catalogue.store, generation), slices)
        list(progress(written, label="BM25", unit="slices", total=len(slices)))
        join_lucene(folder / ARTICLES, [piece.folder for piece in slices])
        for piece in slices:
            shutil.rmtree(piece.folder)
    derive_postings(folder / ARTICLES, folder)


def _open_and_write(stage: LuceneStage, store: Path, generation: int, piece: _Slice) -> None:
    with closing(Catalogue(store)) as catalogue:
        _write(stage, Tables(catalogue, generation), piece)


def _write(stage: LuceneStage, tables: Tables, piece: _Slice) -> None:
    rows = (piece.first + np.flatnonzero(piece.live)).tolist()
    filled = (_raw_documents if stage.text == "raw" else _clean_documents)(tables, rows)
    write_lucene(
        piece.folder, (next(filled) if live else {} for live in piece.live), piece.analyser
    )


def _raw_documents(tables: Tables, rows: list[int]) -> Iterator[Document]:
    for article in tables.given_articles(rows):
        yield {CONTENTS: plain(f"{article.title}\n{article.content}")}


def _clean_documents(tables: Tables, rows: list[int]) -> Iterator[Document]:
    for article in tables.stored_articles(rows):
        yield {
            CONTENTS: f"{article.title}\n{article.text}",
            TITLE: article.title,
            CAPTIONS: article.text[article.body_length :],
        }
