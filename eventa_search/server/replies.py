"""What the API answers with: the library's values, with a photo's URL in place of its path."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlencode

from starlette.responses import JSONResponse

from eventa_search import hits
from eventa_search.captioning.caption import Sentence
from eventa_search.captioning.evidence import Evidence
from eventa_search.index.completion import Progress
from eventa_search.search.checking.verdicts import Finding, Verdict


@dataclass(frozen=True)
class ImageHit:
    """A photo, and any article it was found through. With no photo folder, its URLs are null."""

    image_id: str
    image_url: str | None
    thumbnail_url: str | None
    article_id: str | None
    score: float
    title: str
    date: str | None
    url: str | None
    passage: str
    signals: Mapping[str, hits.Signal]
    metadata: Mapping[str, Any]
    caption: str | None
    keywords: Sequence[str]
    credit: str | None
    photo_date: str | None
    photo_metadata: Mapping[str, Any]
    width: int | None
    height: int | None
    uses: Sequence[hits.Use]
    restrictions: Sequence[str]
    words: Sequence[str]
    duplicates: Sequence[str]


@dataclass(frozen=True)
class SourceHit(ImageHit):
    """A possible source. `verified` is null if it could not be checked."""

    verified: bool | None
    proof: hits.Proof | None


@dataclass(frozen=True)
class ImagesReply:
    """`absent` holds the query's words that the archive lacks. `suggestion` respells it."""

    hits: Sequence[ImageHit]
    warnings: Sequence[str]
    absent: Sequence[str]
    suggestion: str | None


@dataclass(frozen=True)
class ArticlesReply:
    hits: Sequence[hits.ArticleHit]
    warnings: Sequence[str]
    absent: Sequence[str]
    suggestion: str | None


@dataclass(frozen=True)
class Facet:
    value: str
    count: int


@dataclass(frozen=True)
class FacetsReply:
    """The largest `counts`, of so many distinct `values`."""

    counts: Sequence[Facet]
    values: int


@dataclass(frozen=True)
class FieldsReply:
    fields: Sequence[str]


@dataclass(frozen=True)
class EarliestUse:
    """Show `notes` with `hit`: they say why it is not `sure`, and give an older `photo_date`."""

    hit: SourceHit
    sure: bool
    photo_date: str | None
    notes: Sequence[str]


@dataclass(frozen=True)
class Picture:
    """The query, a panel of a collage, or a `pasted` part. `copies` has at most `k` of `uses`."""

    region: hits.Box
    label: str
    pasted: bool
    differs: bool
    notes: Sequence[str]
    uses: int
    earliest: EarliestUse | None
    copies: Sequence[SourceHit]


@dataclass(frozen=True)
class SourceReply:
    """`found` is null if the search could not tell. `unchecked` may be copies, but have no file.

    If it `differs`, it is an edit or another frame. `uses` and `earliest` are the first picture's.
    """

    summary: str
    found: bool | None
    differs: bool
    uses: int
    earliest: EarliestUse | None
    pictures: Sequence[Picture]
    unchecked: Sequence[SourceHit]
    hits: Sequence[SourceHit]
    warnings: Sequence[str]
    preview: str | None


@dataclass(frozen=True)
class CheckReply:
    """Show `notes` with the `verdict`. `source` is null unless the photo was verified."""

    verdict: Verdict
    claim: str
    source: SourceHit | None
    findings: Sequence[Finding]
    notes: Sequence[str]
    warnings: Sequence[str]
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class CaptionReply:
    text: str
    source: SourceHit | None
    evidence: Evidence
    sentences: Sequence[Sentence]
    warnings: Sequence[str]


@dataclass(frozen=True)
class ArticlePhoto:
    image_id: str
    image_url: str | None
    thumbnail_url: str | None
    caption: str | None
    keywords: Sequence[str]
    credit: str | None
    photo_date: str | None
    photo_metadata: Mapping[str, Any]
    width: int | None
    height: int | None
    uses: Sequence[hits.Use]
    restrictions: Sequence[str]


@dataclass(frozen=True)
class ArticleReply:
    """A hit's passage is part of `text`, which is cleaned. A caption's spans are in `content`."""

    article_id: str
    title: str
    date: str | None
    url: str | None
    text: str
    content: str
    photos: Sequence[ArticlePhoto]
    metadata: Mapping[str, Any]


@dataclass(frozen=True)
class StatusReply:
    """`dated` says whether anything has a date, and `style` is the default for captions."""

    articles: int
    photos: int
    dated: bool
    generation: int
    style: str
    has_token: bool
    unfinished: Sequence[Progress]


@dataclass(frozen=True)
class Refusal:
    """`detail` names the cause."""

    detail: str


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        # Escaped to ASCII, since an archive may hold half an emoji, which UTF-8 cannot.
        return json.dumps(content, default=vars, separators=(",", ":")).encode()


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply(Refusal(cause), status, headers)


def _photo_urls(image_id: str, path: str | None) -> dict[str, Any]:
    # The id goes in the query, since a browser would fold the slashes and dots of a path.
    url = path and f"/api/photo?{urlencode({'id': image_id})}"
    return {"image_url": url, "thumbnail_url": url and f"{url}&size=thumbnail"}


def _earliest_use(use: hits.EarliestUse) -> EarliestUse:
    return EarliestUse(SourceHit(**with_urls(use.hit)), use.sure, use.photo_date, use.notes)


def pictures(found: hits.SourceHits, k: int) -> list[Picture]:
    def reply(picture: hits.Picture) -> Picture:
        values: dict[str, Any] = vars(picture) | {
            "uses": len(picture.copies),
            "earliest": picture.earliest and _earliest_use(picture.earliest),
            "copies": [SourceHit(**with_urls(hit)) for hit in picture.copies[:k]],
        }
        return Picture(**values)

    return list(map(reply, found.pictures))


def with_urls(hit: hits.PhotoHit) -> dict[str, Any]:
    """A hit's fields, for an `ImageHit` or a `SourceHit`."""
    values = vars(hit) | _photo_urls(hit.image_id, hit.path)
    del values["path"]
    return values


def article_photo(hit: hits.PhotoHit) -> ArticlePhoto:
    values = with_urls(hit)
    return ArticlePhoto(*(values[field.name] for field in fields(ArticlePhoto)))
