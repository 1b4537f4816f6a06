"""Archives, queries and judgements from ir_datasets. A dataset is given by its name, or loaded."""

from collections.abc import Iterator, Mapping
from typing import Any

from eventa_search.adapters import needing
from eventa_search.archive.articles.reading import articles_in
from eventa_search.errors import InputError
from eventa_search.values import Article

with needing("datasets"):
    import ir_datasets


def articles(
    dataset: Any, *, fields: Mapping[str, str] | None = None, date_order: str | None = None
) -> Iterator[Article]:
    """`fields` is as for a file. A document with no `text` gives its default text as content."""

    def row(document: Any) -> dict[str, Any]:
        values = document._asdict()
        if "text" in values or "content" in (fields or {}) or not hasattr(document, "default_text"):
            return values
        text, title = document.default_text(), values.get("title") or ""
        # A long field that is part of that text would otherwise be stored again, as metadata.
        others = {
            k: v for k, v in values.items() if not (_is_prose(v) and v != title and v in text)
        }
        return {**others, "text": text.removeprefix(title).lstrip()}

    documents = _part(dataset, "docs")
    return articles_in(map(row, documents), "the dataset", fields, date_order=date_order)


def queries(dataset: Any) -> dict[str, str]:
    """Each query's text, by its id."""
    return {query.query_id: query.default_text() for query in _part(dataset, "queries")}


def qrels(dataset: Any) -> dict[str, dict[str, int]]:
    """Each query's judged documents, with their grades."""
    grades: dict[str, dict[str, int]] = {}
    for qrel in _part(dataset, "qrels"):
        grades.setdefault(qrel.query_id, {})[qrel.doc_id] = qrel.relevance
    return grades


def _part(dataset: Any, part: str) -> Iterator[Any]:
    try:
        loaded = ir_datasets.load(dataset) if isinstance(dataset, str) else dataset
    except KeyError as error:
        raise InputError(f"ir_datasets has no dataset called {dataset!r}.") from error
    if not loaded.has(part):
        raise InputError(f"the dataset has no {part}. Name one of its splits, such as /test.")
    return getattr(loaded, f"{part}_iter")()


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and " " in value
