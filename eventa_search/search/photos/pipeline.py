"""Text to photos: the best articles' photos and CLIP's own nearest, reranked across modalities."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.hits import Hits, PhotoHit, Signal
from eventa_search.ranking.signals import Column, signals_of
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.pipeline import ArticlePipeline, Rescored, Shortlist
from eventa_search.search.context import SearchContext
from eventa_search.search.period import Period
from eventa_search.search.photos.candidates import ClipQueries, PhotoCandidates
from eventa_search.search.photos.join import joined, photo_weights
from eventa_search.search.photos.signals import (
    ARTICLE,
    LIKELIHOOD,
    likelihood_column,
    photo_columns,
)
from eventa_search.search.scorers import photo_scorer_column
from eventa_search.search.variants import fused_search

JOIN = "join"


@dataclass(frozen=True)
class Reranked:
    """Candidate uses of photos, with their signals and scores."""

    shortlist: Shortlist
    candidates: PhotoCandidates
    columns: Mapping[str, Column]
    scores: Floats


@dataclass(frozen=True)
class _Pick:
    link: int
    score: float
    articles: ArticleCandidates
    article: int
    signals: dict[str, Signal]


class PhotoPipeline:
    """`also_measure` names signals, of photos or articles, to compute even with no weight."""

    def __init__(self, context: SearchContext, also_measure: Sequence[str] = ()) -> None:
        self._context = context
        self._settings = context.recipe.photos
        self._weights = photo_weights(context.recipe)
        self._is_sum = self._settings.join == "sum"
        shown = [] if self._is_sum else [ARTICLE]
        self._signals = [*dict.fromkeys([*shown, *self._weights, *also_measure])]
        self._links = context.tables.links
        self._articles = ArticlePipeline(context, [*also_measure, self._settings.article_signal])

    def search(self, texts: Sequence[str], k: int, period: Period) -> list[Hits[PhotoHit]]:
        return fused_search(
            self._context, lambda each, depth: PhotoPipeline(each)._search(texts, depth, period), k
        )

    def _search(self, texts: Sequence[str], k: int, period: Period) -> list[Hits[PhotoHit]]:
        allowed = period.of_links(self._context.tables)
        return [
            Hits(self._hits(reranked, k, allowed), reranked.shortlist.query.warnings)
            for reranked in self.rerank(texts, allowed)
        ]

    def rerank(self, texts: Sequence[str], allowed: Mask) -> Iterator[Reranked]:
        """Score each query's candidates. `allowed` has an entry for each link."""
        warnings: list[str] = []
        # Reading the query for CLIP takes longest, and needs nothing from the articles.
        with ThreadPoolExecutor(1) as pool:
            by_pixels = pool.submit(self._nearest, texts, allowed, warnings)
            shortlists = self._articles.shortlists(
                texts, self._settings.articles, self._articles_with(allowed)
            )
            clip, nearest = by_pixels.result()
        for shortlist, near in zip(shortlists, nearest, strict=True):
            shortlist.query.warnings += warnings
            near_links = self._links.of_photos(near)
            candidates = self._candidates(shortlist, near_links[allowed[near_links]], allowed, clip)
            columns = self._columns(candidates) if len(candidates.links) else {}
            scores = joined(candidates, columns, self._weights)
            yield Reranked(shortlist, candidates, columns, scores)

    def _nearest(
        self, texts: Sequence[str], allowed: Mask, warnings: list[str]
    ) -> tuple[ClipQueries, list[Ints]]:
        clip = ClipQueries(self._context, texts, warnings)
        photos = np.zeros(len(self._context.tables.usable_photos), dtype=bool)
        photos[self._links.photo[allowed]] = True
        return clip, clip.nearest(photos)

    def _columns(self, candidates: PhotoCandidates) -> dict[str, Column]:
        columns = photo_columns(candidates, self._signals)
        # These run a model over the photos that lead so far.
        for name in [*self._context.recipe.photo_scorers, LIKELIHOOD]:
            if name in self._signals:
                order = candidates.best_first(joined(candidates, columns, self._weights))
                if name == LIKELIHOOD:
                    column = likelihood_column(candidates, order[: self._settings.likelihood_depth])
                else:
                    column = photo_scorer_column(name, candidates, order)
                if column:
                    columns[name] = column
        return columns

    def _articles_with(self, links: Mask) -> Mask:
        articles = np.zeros(len(self._context.tables.articles.ids), dtype=bool)
        articles[self._links.article[links]] = True
        return articles

    def _candidates(
        self, shortlist: Shortlist, near: Ints, allowed: Mask, clip: ClipQueries
    ) -> PhotoCandidates:
        count = self._settings.articles if self._weights or self._settings.per_article else 0
        also = self._links.article[near].tolist()
        rescored = self._articles.rescore(shortlist, also, least=count)
        best = rescored.order[:count]
        links = self._links.of_articles(rescored.candidates.rows[best])
        links = np.union1d(links[allowed[links]], near)
        return PhotoCandidates(rescored, links, clip)

    def _hits(self, reranked: Reranked, k: int, allowed: Mask) -> list[PhotoHit]:
        picks: dict[int, _Pick] = {}
        for pick in self._picks(reranked, allowed):
            picks.setdefault(int(self._links.photo[pick.link]), pick)
            if len(picks) == k:
                break
        tables, chosen = self._context.tables, list(picks.values())
        articles = tables.stored_articles(self._links.article[[pick.link for pick in chosen]])
        return [
            PhotoHit(
                image_id=photo.id,
                path=self._context.photo_path(photo),
                article_id=article.id,
                score=pick.score,
                title=article.title,
                date=article.date,
                url=article.url,
                passage=pick.articles.excerpt(pick.article),
                signals=reranked.shortlist.signals(article.id) | pick.signals,
            )
            for pick, photo, article in zip(
                chosen, tables.stored_photos(picks), articles, strict=True
            )
        ]

    def _picks(self, reranked: Reranked, allowed: Mask) -> Iterator[_Pick]:
        """The reranked photos, and then all the others in their articles' and page order."""
        candidates, rescored = reranked.candidates, reranked.candidates.articles
        columns, weights = reranked.columns, self._weights
        if not self._is_sum:
            columns, weights = {**columns, JOIN: Column.as_is(reranked.scores)}, {JOIN: 1.0}
        shown: Counter[int] = Counter()
        for place in candidates.best_first(reranked.scores).tolist():
            article = int(candidates.owner[place])
            shown[article] += 1
            if 0 < self._settings.per_article < shown[article]:
                continue
            # The article's own signals explain `article`; they add nothing more to the score.
            signals = signals_of(rescored.columns, {}, article)
            signals |= signals_of(columns, weights, place)
            score = float(reranked.scores[place])
            yield _Pick(int(candidates.links[place]), score, rescored.candidates, article, signals)
        score = float(reranked.scores.min(initial=0))
        for articles, article in self._every_article(reranked.shortlist, rescored, allowed):
            links = self._links.of_articles(articles.rows[[article]])
            for link in links[allowed[links]].tolist():
                score -= 1
                yield _Pick(link, score, articles, article, {})

    def _every_article(
        self, shortlist: Shortlist, rescored: Rescored, allowed: Mask
    ) -> Iterator[tuple[ArticleCandidates, int]]:
        """Articles best first, searching deeper for as long as the caller wants more."""
        yield from ((rescored.candidates, article) for article in rescored.order.tolist())
        seen = set(rescored.candidates.rows.tolist())
        while True:
            rows = [row for row in shortlist.top(len(shortlist.fused)) if row not in seen]
            seen.update(rows)
            further = ArticleCandidates(shortlist.query, np.array(rows, dtype=np.int64))
            yield from ((further, article) for article in range(len(rows)))
            found, articles = len(shortlist.fused), self._articles_with(allowed)
            if found < self._context.recipe.articles.depth:
                return
            [shortlist] = self._articles.shortlists([shortlist.query.text], 2 * found, articles)
            if len(shortlist.fused) == found:
                return
