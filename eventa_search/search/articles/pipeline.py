"""Text to articles: rankers, their fusion, and the rescoring of its best candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.hits import Hits, Signal
from eventa_search.ranking.fusion import best_first, reciprocal_rank_fusion, score_sum
from eventa_search.ranking.signals import Column, signals_of, weighted_sum
from eventa_search.recipes.base import implementation
from eventa_search.recipes.ranking import ARTICLE_SIGNALS, FUSION
from eventa_search.search.articles.candidates import ArticleCandidates
from eventa_search.search.articles.query import TextQuery, read_queries
from eventa_search.search.articles.signals import of_stage
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Match
from eventa_search.search.scorers import Scorer
from eventa_search.search.variants import fused_search


@dataclass(frozen=True)
class Shortlist:
    """One query's first stage. Rankings map article ids to scores, best first."""

    query: TextQuery
    rankings: Mapping[str, Mapping[str, float]]
    fused: Mapping[str, float]
    rows: Mapping[str, int]

    def top(self, count: int) -> list[int]:
        return [self.rows[id] for id in list(self.fused)[:count]]

    def signals(self, article_id: str) -> dict[str, Signal]:
        return {
            name: Signal(ranks[article_id], ranking[article_id])
            for name, ranking, ranks in self._ranked
            if article_id in ranking
        }

    @cached_property
    def _ranked(self) -> list[tuple[str, Mapping[str, float], dict[str, int]]]:
        return [
            (name, ranking, {id: rank for rank, id in enumerate(ranking, 1)})
            for name, ranking in {**self.rankings, FUSION: self.fused}.items()
        ]


@dataclass(frozen=True)
class Rescored:
    """Candidates with their signals and scores. `order` lists them best first."""

    candidates: ArticleCandidates
    columns: Mapping[str, Column]
    weights: Mapping[str, float]
    scores: Floats
    order: Ints

    def signals(self, candidate: int) -> dict[str, Signal]:
        return signals_of(self.columns, self.weights, candidate)


class ArticlePipeline:
    """`also_measure` names signals to compute even if they have no weight."""

    def __init__(self, context: SearchContext, also_measure: Sequence[str] = ()) -> None:
        self._context = context
        self._settings = context.recipe.articles
        self._tables = context.tables
        self._ids = context.tables.articles.ids
        self._weights = {name: weight for name, weight in self._settings.weights.items() if weight}
        rerankers, wanted = context.recipe.every_reranker(), [*self._weights, *also_measure]
        self._rerankers = {name: each for name, each in rerankers.items() if name in wanted}
        self._deepest = max((each.depth for each in self._rerankers.values()), default=0)
        if not self._settings.rescore:
            self._weights = {name: w for name, w in self._weights.items() if name in rerankers}
        self._signals = [*dict.fromkeys([*self._weights, *also_measure])]

    def search(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Hits[Match]]:
        return fused_search(
            self._context, lambda each, k: ArticlePipeline(each)._search(texts, k, allowed), k
        )

    def _search(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Hits[Match]]:
        shortlists = self.shortlists(texts, k, allowed)
        return [Hits(self._matches(each, k), each.query.warnings) for each in shortlists]

    def shortlists(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Shortlist]:
        depth = max(k, self._settings.depth, self._deepest)
        return [self._fuse(query) for query in read_queries(self._context, texts, depth, allowed)]

    def rescore(
        self, shortlist: Shortlist, also: Sequence[int] = (), *, least: int = 0
    ) -> Rescored:
        """Score the shortlist's best articles, and the rows in `also`, on every weighted signal.

        They are as many as any later step reads: `least`, or the deepest reranker's depth.
        """
        leading = shortlist.top(max(self._settings.rescore, self._deepest, least))
        rows = np.array([*dict.fromkeys([*leading, *also])], np.int64)
        candidates = ArticleCandidates(self._tables, shortlist.query, rows)
        ids = np.array([self._ids[row] for row in rows])
        columns = self._columns(candidates) if len(rows) else {}
        weights = self._weights
        if not columns.keys() & weights.keys():
            fused = np.array([shortlist.fused.get(id, 0.0) for id in ids.tolist()])
            is_final = not weights.keys() & self._rerankers.keys()
            columns[FUSION] = Column.as_is(fused) if is_final else Column.standardised(fused)
            weights = {**weights, FUSION: 1.0}

        def ranked() -> Rescored:
            scores = weighted_sum(columns, weights, len(rows))
            return Rescored(candidates, columns, weights, scores, np.lexsort((ids, -scores)))

        # Each reranker reads the articles that lead so far.
        for name, settings in self._rerankers.items() if len(rows) else ():
            if scorer := Scorer.load(self._context, shortlist.query, name, settings):
                best = ranked().order[: settings.depth]
                texts = [candidates.text(place, settings.reads) for place in best.tolist()]
                if column := scorer.of_texts(texts, best, len(rows)):
                    columns[name] = column
        return ranked()

    def _columns(self, candidates: ArticleCandidates) -> dict[str, Column]:
        columns = {}
        for name in self._signals:
            # An index's stored recipe may have a stage of a signal's name, which then means it.
            if name in candidates.query.readings:
                columns[name] = of_stage(name, candidates)
            elif name in ARTICLE_SIGNALS:
                columns[name] = implementation(ARTICLE_SIGNALS[name])(candidates)
        return {name: column for name, column in columns.items() if column}

    def _fuse(self, query: TextQuery) -> Shortlist:
        row_of, rankings = dict[str, int](), {}
        for name, reading in query.readings.items():
            found = {self._ids[row]: row for row in reading.rows.tolist()}
            rankings[name] = best_first(dict(zip(found, reading.scores.tolist(), strict=True)))
            row_of |= found
        settings, lists = self._settings, list(rankings.values())
        weights = [settings.rankers[name] for name in rankings]
        if len(lists) == 1:
            fused = lists[0]
        elif settings.fusion == "rrf":
            fused = reciprocal_rank_fusion(lists, weights=weights, k=settings.rrf_k)
        else:
            fused = score_sum(lists, weights=weights, normalisation=settings.fusion)
        return Shortlist(query, rankings, fused, row_of)

    def _matches(self, shortlist: Shortlist, k: int) -> list[Match]:
        rescored = self.rescore(shortlist)
        best = rescored.order[:k].tolist()
        picks = [(rescored.candidates, p, rescored.scores[p], rescored.signals(p)) for p in best]
        if tail := shortlist.top(k)[len(best) :]:
            # Past the rescored articles, the fusion's order goes on, below their lowest score.
            scores = [shortlist.fused[self._ids[row]] for row in tail]
            lowest = rescored.scores[best[-1]] if best else np.inf
            drop = scores[0] - lowest + 1 if scores[0] > lowest else 0
            further = ArticleCandidates(self._tables, shortlist.query, np.array(tail))
            picks += [(further, place, score - drop, {}) for place, score in enumerate(scores)]
        return [
            Match(
                candidates.rows.item(place),
                candidates.articles[place],
                candidates.excerpt(place),
                float(score),
                shortlist.signals(candidates.articles[place].id) | signals,
            )
            for candidates, place, score, signals in picks
        ]
