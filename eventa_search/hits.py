"""What a search returns: plain values that hold no part of the index."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

HitT = TypeVar("HitT")


@dataclass(frozen=True)
class Signal:
    """One ranker's view of a hit.

    `rank` counts from 1 among that ranker's candidates. `score` is in the ranker's own units, and
    `contribution` is what it added to the hit's score.
    """

    rank: int
    score: float
    contribution: float = 0.0


@dataclass(frozen=True)
class ArticleHit:
    """An article. `date` is ISO 8601, and `passage` is the part that matched best.

    `metadata` holds the archive's other columns.
    """

    article_id: str
    score: float
    title: str
    date: str | None
    url: str | None
    passage: str
    signals: Mapping[str, Signal] = field(hash=False)
    _: KW_ONLY
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class PhotoHit:
    """A photo and, if it has one, the article it was found through.

    `path` is None with no photo folder. `title`, `date`, `url`, `passage` and `metadata` are the
    article's. The fields from `caption` on are the photo's, from the archive or else its file.
    """

    image_id: str
    path: str | None
    article_id: str | None
    score: float
    title: str
    date: str | None
    url: str | None
    passage: str
    signals: Mapping[str, Signal] = field(hash=False)
    _: KW_ONLY
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    caption: str | None = None
    keywords: tuple[str, ...] = ()
    credit: str | None = None
    photo_date: str | None = None
    photo_metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Proof:
    """Where a query lies on its original. A point is (x, y), in shares of the width and height.

    `outline` is a polygon on the original. Each of `matches` is a point of the query, and the same
    point of the original.
    """

    outline: tuple[tuple[float, float], ...]
    matches: tuple[tuple[tuple[float, float], tuple[float, float]], ...]


@dataclass(frozen=True)
class SourceHit(PhotoHit):
    """A possible source of a photo.

    `verified` is True when the query was shown to be the same photograph, False when it was not,
    and None when that could not be checked. A verified hit has a `proof`.
    """

    verified: bool | None
    proof: Proof | None = field(default=None, repr=False)


class Hits(list[HitT]):
    """Hits, best first. `warnings` says what the search had to do without."""

    def __init__(self, hits: Iterable[HitT] = (), warnings: Iterable[str] = ()) -> None:
        super().__init__(hits)
        self.warnings = tuple(dict.fromkeys(warnings))
