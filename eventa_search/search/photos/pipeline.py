"""Text to photos: the best articles' photos and CLIP's own nearest, reranked across modalities."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask, mask_of
from eventa_search.hits import Hits, Signal
from eventa_search.index.lucene.writing import CONTENTS
from eventa_search.parallel import side_by_side
from eventa_search.ranking.signals import Column, signals_of
from eventa_search.recipes.base import implementation
from eventa_search.recipes.ranking import JOIN, PHOTO_SIGNALS
from eventa_search.recipes.scorers import PhotoScorer
from eventa_search.recipes.stages import ClipStage
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.pipeline import ArticlePipeline, Rescored, Shortlist
from eventa_search.search.articles.readings import LexicalReading
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Match
from eventa_search.search.photos.candidates import PhotoCandidates
from eventa_search.search.photos.join import joined, photo_weights
from eventa_search.search.photos.pixels import PixelReading, read_for_pixels
from eventa_search.search.photos.signals import ARTICLE
from eventa_search.search.scorers import Scorer
from eventa_search.search.variants import fused_search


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
        self._tables, self._links = context.tables, context.tables.links
        self._articles = ArticlePipeline(context, [*also_measure, self._settings.article_signal])

    def search(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Hits[Match]]:
        return fused_search(
            self._context, lambda each, k: PhotoPipeline(each)._search(texts, k, allowed), k
        )

    def shortlisted(self, text: str, depth: int, allowed: Mask) -> Mask:
        """The allowed links that the first step of a search this deep would find."""
        [pixels], [shortlist] = self._first_step([text], depth, allowed, [])
        links = self._links.of_articles(np.array(list(shortlist.rows.values()), np.int64))
        cards = self._links.photo[links[self._links.by_card[links]]]
        photos = np.concatenate([cards, *(reading.nearest for reading in pixels.values())])
        found = np.zeros(len(allowed), bool)
        found[links] = found[self._links.of_photos(photos)] = True
        return found & allowed

    def _search(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Hits[Match]]:
        return [
            Hits(self._matches(reranked, k, allowed), reranked.shortlist.query.warnings)
            for reranked in self.rerank(texts, allowed)
        ]

    def rerank(self, texts: Sequence[str], allowed: Mask) -> Iterator[Reranked]:
        """Score each query's candidates. `allowed` has an entry for each link."""
        warnings: list[str] = []
        by_pixels, shortlists = self._first_step(texts, self._settings.articles, allowed, warnings)
        for shortlist, pixels in zip(shortlists, by_pixels, strict=True):
            shortlist.query.warnings.extend(warnings)
            candidates = self._candidates(shortlist, pixels, allowed)
            columns = self._columns(candidates) if len(candidates.links) else {}
            scores = joined(candidates, columns, self._weights)
            yield Reranked(shortlist, candidates, columns, scores)

    def _first_step(
        self, texts: Sequence[str], count: int, allowed: Mask, warnings: list[str]
    ) -> list[Any]:
        # Reading the query for CLIP takes longest, and needs nothing from the articles.
        return side_by_side(
            lambda: read_for_pixels(self._context, texts, self._photos_with(allowed), warnings),
            lambda: self._articles.shortlists(texts, count, self._articles_with(allowed)),
        )

    def _candidates(
        self, shortlist: Shortlist, pixels: Mapping[str, PixelReading], allowed: Mask
    ) -> PhotoCandidates:
        nearest = [np.empty(0, np.int64), *(reading.nearest for reading in pixels.values())]
        near = self._links.of_photos(np.unique(np.concatenate(nearest)))
        near = near[allowed[near]]
        count = self._settings.articles if self._weights or self._settings.per_article else 0
        also = self._links.article[near].tolist()
        rescored = self._articles.rescore(shortlist, also, least=count)
        links = self._links.of_articles(rescored.candidates.rows[rescored.order[:count]])
        links = np.union1d(links[allowed[links]], near)
        return PhotoCandidates(self._context, rescored, pixels, links)

    def _columns(self, candidates: PhotoCandidates) -> dict[str, Column]:
        # An index's stored recipe may have a stage of a signal's name, which then means it.
        signals = PHOTO_SIGNALS.keys() - self._context.recipe.stages_of(ClipStage)
        columns = {}
        for name in self._signals:
            if reading := candidates.pixels.get(name):
                columns[name] = Column.standardised(reading.cosines(candidates.photo_rows))
            elif name in signals and (column := implementation(PHOTO_SIGNALS[name])(candidates)):
                columns[name] = column
        # Each scorer looks at the photos that lead so far.
        for name, settings in self._context.recipe.every_photo_scorer().items():
            if name in self._signals:
                order = candidates.best_first(joined(candidates, columns, self._weights))
                if column := self._scored(name, settings, candidates, order[: settings.depth]):
                    columns[name] = column
        return columns

    def _scored(
        self, name: str, settings: PhotoScorer, candidates: PhotoCandidates, best: Ints
    ) -> Column | None:
        photos = [candidates.photos[place] for place in best]
        if not any(map(self._context.photo_path, photos)):
            candidates.query.warnings.append(
                f"Searched without the photo scorer {name}: the index has no photo folder."
            )
            return None
        scorer = Scorer.load(self._context, candidates.query, name, settings)
        return scorer.of_photos(photos, best, len(candidates.links)) if scorer else None

    def _articles_with(self, links: Mask) -> Mask:
        return mask_of(self._links.article[links], len(self._tables.articles.ids))

    def _photos_with(self, links: Mask) -> Mask:
        return mask_of(self._links.photo[links], len(self._tables.usable_photos))

    def _matches(self, reranked: Reranked, k: int, allowed: Mask) -> list[Match]:
        picks: dict[int, _Pick] = {}
        for pick in self._picks(reranked, allowed):
            picks.setdefault(int(self._links.photo[pick.link]), pick)
            if len(picks) == k:
                break
        matches = []
        for (row, pick), photo in zip(
            picks.items(), self._tables.stored_photos(picks), strict=True
        ):
            articles, place = self._best_use(reranked, row, pick, allowed)
            article = articles.articles[place]
            signals = (
                reranked.shortlist.signals(pick.articles.articles[pick.article].id) | pick.signals
            )
            passage = articles.excerpt(place)
            matches.append(
                Match(articles.rows.item(place), article, passage, pick.score, signals, photo)
            )
        return matches

    def _best_use(
        self, reranked: Reranked, photo: int, pick: _Pick, allowed: Mask
    ) -> tuple[ArticleCandidates, int]:
        """The best of the photo's articles that share a word with the query, whichever found it."""
        uses = self._links.of_photos(np.array([photo]))
        rows = self._links.article[uses[allowed[uses] & ~self._links.by_card[uses]]]
        query, rescored = reranked.shortlist.query, reranked.candidates.articles
        words = query.reading(LexicalReading)
        if not words or not len(rows) or rows.tolist() == [pick.articles.rows[pick.article]]:
            return pick.articles, pick.article
        scores = words.index.field(CONTENTS).scores(words.query(), rows)
        if not scores.any():
            return pick.articles, pick.article
        ranked = rescored.order[np.isin(rescored.candidates.rows[rescored.order], rows[scores > 0])]
        if len(ranked):
            return rescored.candidates, int(ranked[0])
        return ArticleCandidates(self._tables, query, rows[[scores.argmax()]]), 0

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
            further = ArticleCandidates(
                self._tables, shortlist.query, np.array(rows, dtype=np.int64)
            )
            yield from ((further, article) for article in range(len(rows)))
            found, articles = len(shortlist.fused), self._articles_with(allowed)
            if found < self._context.recipe.articles.depth:
                return
            [shortlist] = self._articles.shortlists([shortlist.query.text], 2 * found, articles)
            if len(shortlist.fused) == found:
                return
