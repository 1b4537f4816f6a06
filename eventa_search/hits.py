"""What a search returns: plain values that hold no part of the index."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

HitT = TypeVar("HitT")
# Left, top, right and bottom, in shares of the query's width and height.
Box = tuple[float, float, float, float]
# The edit that marks a photo from which only a part was taken.
PASTED = "pasted"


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
class Use:
    """An article that ran a photo, with the caption, credit and rights that it had there."""

    article_id: str
    title: str
    date: str | None
    url: str | None
    caption: str | None
    credit: str | None
    rights: Mapping[str, str] = field(hash=False)


@dataclass(frozen=True)
class ArticleHit:
    """An article. `date` is ISO 8601, and `passage` is the part that matched best.

    `metadata` holds the archive's other columns, and `words` the query's words that it has.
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
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class PhotoHit:
    """A photo and, if it has one, the article it was found through.

    `path` is None with no photo folder. `title`, `date`, `url`, `passage` and `metadata` are the
    article's. The fields from `caption` on are the photo's, from the archive or else its file.

    `restrictions` holds all terms of use that its file or any of its `uses` states, word for word.
    `words` are the query's words that it has, and `duplicates` the photos that were folded into it.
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
    width: int | None = None
    height: int | None = None
    uses: tuple[Use, ...] = ()
    restrictions: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    duplicates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proof:
    """Where a query lies on its original. A point is (x, y), in shares of the width and height.

    `outline` is a polygon on the original. Each of `matches` is a point of the query, and the same
    point of the original. `homography` is the 3 by 3 matrix that takes any such point there.

    `region` is the box of the query that the original accounts for, and `altered` holds the boxes
    in it whose content differs. `edits` names the other changes, such as "mirrored".
    """

    outline: tuple[tuple[float, float], ...]
    matches: tuple[tuple[tuple[float, float], tuple[float, float]], ...]
    _: KW_ONLY
    altered: tuple[Box, ...] = ()
    edits: tuple[str, ...] = ()
    region: Box = (0.0, 0.0, 1.0, 1.0)
    homography: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class SourceHit(PhotoHit):
    """A possible source of a photo.

    `verified` is True when the query was shown to hold this photo, False when it was not, and None
    when that could not be checked. A verified hit has a `proof`, which says whether it differs.
    """

    verified: bool | None
    proof: Proof | None = field(default=None, repr=False)

    @property
    def differs(self) -> bool:
        """Whether it is verified, but the query is an edit of it, or another frame."""
        return self.proof is not None and bool(self.proof.altered)


class Hits(list[HitT]):
    """Hits, best first. `warnings` says what the search had to do without.

    `absent` holds the query's words that the archive lacks, and `suggestion` the query respelt.
    """

    def __init__(
        self,
        hits: Iterable[HitT] = (),
        warnings: Iterable[str] = (),
        *,
        absent: Iterable[str] = (),
        suggestion: str | None = None,
    ) -> None:
        super().__init__(hits)
        self.absent, self.suggestion = tuple(absent), suggestion
        self.warnings = tuple(dict.fromkeys(warnings))


@dataclass(frozen=True)
class EarliestUse:
    """The first dated use of a photo or, with none, a copy that has no date.

    It is `sure` if nothing else in the archive may have come before it. `photo_date` is the
    photo's own date, where that is older. `notes` says both in sentences, to be shown with `hit`.
    """

    hit: SourceHit
    sure: bool
    photo_date: str | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Picture:
    """One picture in a query: all of it, a panel of a collage, or a part that was `pasted` in.

    `copies` are its verified hits, the earliest first, and `earliest` is None if it has none.
    It `differs` if every copy does. `notes` says in sentences how it was changed.
    """

    region: Box
    label: str
    pasted: bool
    copies: tuple[SourceHit, ...]
    earliest: EarliestUse | None
    differs: bool
    notes: tuple[str, ...]


class SourceHits(Hits[SourceHit]):
    """A trace's best hits, and its conclusions, which do not depend on how many were asked for.

    `copies` is every verified hit. `unchecked` is every hit that resembles the query enough to be
    a copy, but whose file could not be compared. `found` is None if the search could not tell.
    `pictures` sorts the copies by what they are copies of, and `earliest` is that of the first.
    `summary` says it all in one sentence.
    """

    def __init__(
        self,
        hits: Iterable[SourceHit] = (),
        warnings: Iterable[str] = (),
        *,
        found: bool | None = None,
        copies: Iterable[SourceHit] = (),
        unchecked: Iterable[SourceHit] = (),
        pictures: Iterable[Picture] = (),
        summary: str = "",
    ) -> None:
        super().__init__(hits, warnings)
        self.found = found
        self.copies = tuple(copies)
        self.unchecked = tuple(unchecked)
        self.pictures = tuple(pictures)
        self.earliest = self.pictures[0].earliest if self.pictures else None
        self.summary = summary

    @property
    def differs(self) -> bool:
        """Whether a picture of the query differs in content from every copy of it."""
        return any(picture.differs for picture in self.pictures)
