"""Write a Lucene stage's files: what its documents hold, and how workers share a large part."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from eventa_search.arrays import Ints, Mask
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import Analyser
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

ARTICLES, PASSAGES = "articles", "passages"

_ROWS_A_SLICE = 10_000
_NOTHING = StoredArticle("", "", None, None, "", 0, ())


@dataclass(frozen=True)
class _Slice:
    """Consecutive article rows for one index, with their share of the catalogue's columns."""

    folder: Path
    kind: str
    analyser: Analyser
    rows: range
    live: Mask
    passage_bounds: Ints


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

    def sliced(name: str, kind: str, piece: range) -> _Slice:
        live, bounds = tables.articles.live, tables.articles.passage_bounds
        start, end = piece.start, piece.stop
        return _Slice(
            folder / name, kind, analyser, piece, live[start:end], bounds[start : end + 1]
        )

    folder.mkdir()
    kinds = [ARTICLES] if stage.text == "raw" else [ARTICLES, PASSAGES]
    if len(rows) <= _ROWS_A_SLICE:
        for kind in kinds:
            _write(stage, tables, sliced(kind, kind, rows))
        return
    pieces = [rows[n : n + _ROWS_A_SLICE] for n in range(0, len(rows), _ROWS_A_SLICE)]
    slices = [sliced(f"{kind}-{piece.start}", kind, piece) for kind in kinds for piece in pieces]
    written = in_workers(partial(_open_and_write, stage, catalogue.store, generation), slices)
    list(progress(written, label="BM25", unit="slices", total=len(slices)))
    joins = [(folder / kind, [s.folder for s in slices if s.kind == kind]) for kind in kinds]
    list(in_workers(_join, joins))


def _open_and_write(stage: LuceneStage, store: Path, generation: int, piece: _Slice) -> None:
    with closing(Catalogue(store)) as catalogue:
        _write(stage, Tables(catalogue, generation), piece)


def _write(stage: LuceneStage, tables: Tables, piece: _Slice) -> None:
    if piece.kind == PASSAGES:
        # No phrase is ever looked for in a passage.
        documents, positions = _passage_documents, False
    else:
        documents, positions = _raw_documents if stage.text == "raw" else _article_documents, True
    write_lucene(piece.folder, documents(tables, piece), piece.analyser, positions=positions)


def _join(job: tuple[Path, list[Path]]) -> None:
    folder, pieces = job
    join_lucene(folder, pieces)
    for piece in pieces:
        shutil.rmtree(piece)


def _raw_documents(tables: Tables, piece: _Slice) -> Iterator[Document]:
    articles = tables.given_articles(piece.rows)
    for row, live, article in zip(piece.rows, piece.live, articles, strict=True):
        yield row, {CONTENTS: plain(f"{article.title}\n{article.content}")} if live else {}


def _article_documents(tables: Tables, piece: _Slice) -> Iterator[Document]:
    for row, article in zip(piece.rows, _live_articles(tables, piece), strict=True):
        captions = article.text[article.body_length :]
        contents = f"{article.title}\n{article.text}"
        yield row, {CONTENTS: contents, TITLE: article.title, CAPTIONS: captions}


def _passage_documents(tables: Tables, piece: _Slice) -> Iterator[Document]:
    bounds = piece.passage_bounds.tolist()
    for place, article in enumerate(_live_articles(tables, piece)):
        texts = article.titled_passages()
        if texts:
            texts[-1] += article.text[len(article.encoded_text) :]
        for number, passage in enumerate(range(bounds[place], bounds[place + 1])):
            yield passage, {CONTENTS: texts[number]} if texts else {}


def _live_articles(tables: Tables, piece: _Slice) -> Iterator[StoredArticle]:
    articles = tables.stored_articles(piece.rows.start + np.flatnonzero(piece.live))
    return (next(articles) if live else _NOTHING for live in piece.live)
