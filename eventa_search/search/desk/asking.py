"""A search from top to bottom: filter, look up, rank, group, and build the hits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from eventa_search.hits import ArticleHit, Hits, PhotoHit
from eventa_search.search.articles.pipeline import ArticlePipeline
from eventa_search.search.context import SearchContext
from eventa_search.search.desk import listing
from eventa_search.search.desk.likeness import grouped, similar_photos
from eventa_search.search.desk.words import QueryWords
from eventa_search.search.filters.selection import Selection
from eventa_search.search.matches import Match, article_hits, photo_hits
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.search.unfinished import shortlists
from eventa_search.search.unfinished.awaited import unfinished_warning

if TYPE_CHECKING:
    from eventa_search.imaging.decode import PhotoLike

HitT = TypeVar("HitT")


def find_articles(
    context: SearchContext, texts: Sequence[str], k: int, selection: Selection
) -> list[Hits[ArticleHit]]:
    tables, allowed = context.tables, selection.of_articles(context)
    shortlists.encode_for_articles(context, texts, allowed)
    warning = unfinished_warning(context, "articles")
    answers = []
    for text, ranked in zip(texts, ArticlePipeline(context).search(texts, k, allowed), strict=True):
        named = listing.named_articles(tables, text, allowed, k)
        matches = _after(named, ranked, k, warning)
        answers.append(_answer(context, text, matches, partial(article_hits, tables), bool(named)))
    return answers


def find_photos(
    context: SearchContext, texts: Sequence[str], k: int, selection: Selection, *, group: bool
) -> list[Hits[PhotoHit]]:
    allowed, pipeline = selection.of_links(context), PhotoPipeline(context)
    shortlists.encode_for_photos(context, texts, allowed)
    warning = unfinished_warning(context, "images")
    ranked = iter(() if group else pipeline.search(texts, k, allowed))

    def answer(text: str) -> Hits[PhotoHit]:
        named = listing.named_photos(context.tables, text, allowed, k)

        def to_depth(depth: int) -> Hits[Match]:
            return _after(named, pipeline.search([text], depth, allowed)[0], depth, warning)

        matches = (
            grouped(context, to_depth, k) if group else _after(named, next(ranked), k, warning)
        )
        return _answer(context, text, matches, partial(photo_hits, context, allowed), bool(named))

    return list(map(answer, texts))


def browse_articles(context: SearchContext, k: int, selection: Selection) -> Hits[ArticleHit]:
    newest = listing.newest_articles(context, selection.of_articles(context), k)
    return Hits(article_hits(context.tables, newest))


def browse_photos(
    context: SearchContext, k: int, selection: Selection, *, group: bool
) -> Hits[PhotoHit]:
    allowed = selection.of_links(context)

    def newest(depth: int) -> Hits[Match]:
        return Hits(listing.newest_photos(context, allowed, depth))

    return Hits(photo_hits(context, allowed, grouped(context, newest, k) if group else newest(k)))


def find_similar(
    context: SearchContext, like: "PhotoLike", k: int, selection: Selection, *, group: bool
) -> Hits[PhotoHit]:
    allowed, warning = selection.of_links(context), unfinished_warning(context, "similar")
    nearest = partial(similar_photos, context, like, allowed)
    matches = grouped(context, nearest, k) if group else nearest(k)
    return Hits(photo_hits(context, allowed, matches), [*matches.warnings, *warning])


def _after(named: list[Match], ranked: Hits[Match], k: int, warning: list[str]) -> Hits[Match]:
    """What the query names comes first, and outscores the rest."""
    ids, best = {match.id for match in named}, ranked[0].score if ranked else 0.0
    first = [replace(m, score=best + len(named) - place) for place, m in enumerate(named)]
    rest = (match for match in ranked if match.id not in ids)
    return Hits([*first, *rest][:k], [*ranked.warnings, *warning])


def _answer(
    context: SearchContext,
    text: str,
    matches: Hits[Match],
    build: Callable[[Sequence[Match], Sequence[tuple[str, ...]]], list[HitT]],
    is_a_name: bool,
) -> Hits[HitT]:
    words = QueryWords(context, text)
    absent = [] if is_a_name else words.absent()
    hits = build(matches, words.held_by(matches))
    return Hits(hits, matches.warnings, absent=absent, suggestion=words.suggestion(absent))
