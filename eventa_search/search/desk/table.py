"""Hits as a table for a spreadsheet."""

from collections.abc import Sequence
from pathlib import PurePath

from eventa_search.archive.formats.tables import table_text
from eventa_search.hits import ArticleHit, PhotoHit
from eventa_search.text.rights import rights_in

_OF_AN_ARTICLE = ("article_id", "title", "date", "url")
_OF_A_PHOTO = ("caption", "credit", "photo_date", "width", "height")


def photo_table(hits: Sequence[PhotoHit], files: Sequence[str] | None = None) -> str:
    """`files` names each photo's file, if not by its own name."""
    names = files or [PurePath(hit.path or "").name for hit in hits]
    rows = [
        [
            hit.image_id,
            name,
            *(getattr(hit, field) for field in _OF_A_PHOTO),
            " | ".join(hit.restrictions),
            " | ".join(f"{key}: {text}" for key, text in rights_in(hit.photo_metadata).items()),
            len(hit.uses),
            *(getattr(hit, field) for field in _OF_AN_ARTICLE),
        ]
        for hit, name in zip(hits, names, strict=True)
    ]
    columns = ("image_id", "file", *_OF_A_PHOTO, "restrictions", "rights", "uses", *_OF_AN_ARTICLE)
    return table_text(columns, rows)


def article_table(hits: Sequence[ArticleHit]) -> str:
    columns = (*_OF_AN_ARTICLE, "passage")
    return table_text(columns, [[getattr(hit, field) for field in columns] for hit in hits])
