"""Search a news archive: text to photo, and photo to story. Only `__all__` is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eventa_search.captioning.caption import Caption
    from eventa_search.captioning.evidence import Evidence
    from eventa_search.captioning.protocol import Captioner, CaptionRequest
    from eventa_search.errors import EventaError
    from eventa_search.hits import ArticleHit, Hits, PhotoHit, Signal, SourceHit
    from eventa_search.indexing.writer import IndexWriter
    from eventa_search.maintenance.index import Index
    from eventa_search.search.checking.verdicts import Check, Finding
    from eventa_search.search.searcher import Searcher
    from eventa_search.values import Article, Photo

__all__ = [
    "Article",
    "ArticleHit",
    "Caption",
    "CaptionRequest",
    "Captioner",
    "Check",
    "EventaError",
    "Evidence",
    "Finding",
    "Hits",
    "Index",
    "IndexWriter",
    "Photo",
    "PhotoHit",
    "Searcher",
    "Signal",
    "SourceHit",
]

_HOMES = {
    "captioning.caption": ["Caption"],
    "captioning.evidence": ["Evidence"],
    "captioning.protocol": ["Captioner", "CaptionRequest"],
    "errors": ["EventaError"],
    "hits": ["ArticleHit", "Hits", "PhotoHit", "Signal", "SourceHit"],
    "indexing.writer": ["IndexWriter"],
    "maintenance.index": ["Index"],
    "search.checking.verdicts": ["Check", "Finding"],
    "search.searcher": ["Searcher"],
    "values": ["Article", "Photo"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
