"""Hits as an Arrow table or a pandas data frame."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from eventa_search.adapters import needing
from eventa_search.hits import ArticleHit, PhotoHit, SourceHit

Hit = ArticleHit | PhotoHit

_TEXT, _TEXTS = pa.string(), pa.list_(pa.string())
_FIELDS = {
    object: {"score": pa.float64()}
    | dict.fromkeys("article_id title date url passage".split(), _TEXT),
    PhotoHit: dict.fromkeys("image_id path caption credit photo_date".split(), _TEXT)
    | {"width": pa.int64(), "height": pa.int64(), "keywords": _TEXTS, "restrictions": _TEXTS},
    SourceHit: {"verified": pa.bool_(), "differs": pa.bool_()},
}


def to_arrow(results: Iterable[Hit] | Mapping[Any, Iterable[Hit]]) -> Any:
    """One search's hits, or several searches' under their queries' ids, with a row for each hit.

    `signal.NAME` is a signal's own score, and `metadata.NAME` one of the archive's other columns.
    """
    lists = results.items() if isinstance(results, Mapping) else [(None, results)]
    rows = [(query, rank, hit) for query, hits in lists for rank, hit in enumerate(hits, 1)]
    hits = [hit for _, _, hit in rows]
    columns = {"rank": pa.array([rank for _, rank, _ in rows], pa.int64())}
    if isinstance(results, Mapping):
        columns = {"query_id": pa.array([str(query) for query, _, _ in rows], _TEXT), **columns}
    for kind, fields in _FIELDS.items():
        if kind is object or any(isinstance(hit, kind) for hit in hits):
            for name, form in fields.items():
                columns[name] = pa.array([getattr(hit, name, None) for hit in hits], form)
    for name in dict.fromkeys(name for hit in hits for name in hit.signals):
        scores = [hit.signals[name].score if name in hit.signals else None for hit in hits]
        columns[f"signal.{name}"] = pa.array(scores, pa.float64())
    for name in dict.fromkeys(name for hit in hits for name in hit.metadata):
        columns[f"metadata.{name}"] = _column([hit.metadata.get(name) for hit in hits])
    return pa.table(columns)


def to_pandas(results: Iterable[Hit] | Mapping[Any, Iterable[Hit]]) -> Any:
    """As `to_arrow`."""
    with needing("pandas"):
        import pandas  # noqa: F401, since pyarrow's own message would not name the extra.
    return to_arrow(results).to_pandas()


def _column(values: list[Any]) -> Any:
    """An archive's column may mix types, which one of Arrow's cannot, and then it holds text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([v if isinstance(v, str | None) else json.dumps(v) for v in values], _TEXT)
