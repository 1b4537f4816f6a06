"""Text to articles: rankers, their fusion, and the rescoring of its best candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.hits import ArticleHit, Hits, Signal
from eventa_search.ranking.fusion import best_first, reciprocal_rank_fusion, score_sum
from eventa_search.ranking.signals import Column, signals_of, weighted_sum
from eventa_search.search.articles.candidates import ArticleCandidates, TextQuery
from eventa_search.search.articles.rankers import load_rankers, rank_with_each
from eventa_search.search.articles.signals import (
    CROSS_ENCODER,
    article_columns,
    cross_encoder_column,
)
from eventa_search.search.context import SearchContext
from eventa_search.search.period import Period
from eventa_search.search.scorers import reranker_column
from eventa_search.search.variants import fused_search

FUSION = "fusion"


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
        self._ids = context.tables.articles.ids
        self._weights = {name: weight for name, weight in self._settings.weights.items() if weight}
        # These run a model over the articles that lead so far, in turn.
        depths = {name: reranker.depth for name, reranker in context.recipe.rerankers.items()}
        depths[CROSS_ENCODER] = self._settings.cross_encoder_depth
        self._rerankers = [name for name in depths if name in [*self._weights, *also_measure]]
        self._deepest = max((depths[name] for name in self._rerankers), default=0)
        if not self._settings.rescore:
            self._weights = {name: w for name, w in self._weights.items() if name in depths}
        self._signals = [*dict.fromkeys([*self._weights, *also_measure])]

    def search(self, texts: Sequence[str], k: int, period: Period) -> list[Hits[ArticleHit]]:
        return fused_search(
            self._context,
            lambda each, depth: ArticlePipeline(each)._search(texts, depth, period),
            k,
        )

    def _search(self, texts: Sequence[str], k: int, period: Period) -> list[Hits[ArticleHit]]:
        columns = self._context.tables.articles
        allowed = columns.searchable & period.of_articles(self._context.tables)
        shortlists = self.shortlists(texts, k, allowed)
        return [
            Hits(self._hits(shortlist, k), shortlist.query.warnings) for shortlist in shortlists
        ]

    def shortlists(self, texts: Sequence[str], k: int, allowed: Mask) -> list[Shortlist]:
        warnings: list[str] = []
        rankers = load_rankers(self._context, texts, warnings)
        depth = max(k, self._settings.depth, self._deepest)
        found = rank_with_each(rankers, depth, allowed)
        return [
            self._fuse(
                TextQuery(self._context, text, number, rankers, warnings),
                {name: rankings[number] for name, rankings in found.items()},
            )
            for number, text in enumerate(texts)
        ]

    def rescore(
        self, shortlist: Shortlist, also: Sequence[int] = (), *, least: int = 0
    ) -> Rescored:
        """Score the shortlist's best articles, and the rows in `also`, on every weighted signal.

        They are as many as any later step reads: `least`, or the deepest reranker's depth.
        """
        leading = shortlist.top(max(self._settings.rescore, self._deepest, least))
        rows = np.array([*dict.fromkeys([*leading, *also])], np.int64)
        candidates = ArticleCandidates(shortlist.query, rows)
        ids = np.array([self._ids[row] for row in rows])
        columns = article_columns(candidates, self._signals) if len(rows) else {}
        weights = self._weights
        if not columns.keys() & weights.keys():
            fused = np.array([shortlist.fused.get(id, 0.0) for id in ids.tolist()])
            is_final = not weights.keys() & self._rerankers
            columns[FUSION] = Column.as_is(fused) if is_final else Column.standardised(fused)
            weights = {**weights, FUSION: 1.0}

        def ranked() -> Rescored:
            scores = weighted_sum(columns, weights, len(rows))
            return Rescored(candidates, columns, weights, scores, np.lexsort((ids, -scores)))

        for name in self._rerankers if len(rows) else ():
            order = ranked().order
            if name == CROSS_ENCODER:
                best = order[: self._settings.cross_encoder_depth]
                column = cross_encoder_column(candidates, best)
            else:
                column = reranker_column(name, candidates, order)
            if column:
                columns[name] = column
        return ranked()

    def _fuse(self, query: TextQuery, found: Mapping[str, tuple[Ints, Floats]]) -> Shortlist:
        row_of = {self._ids[row]: row for rows, _ in found.values() for row in rows.tolist()}
        rankings = {
            name: best_first(
                {self._ids[r]: s for r, s in zip(rows.tolist(), scores.tolist(), strict=True)}
            )
            for name, (rows, scores) in found.items()
        }
        settings, lists = self._settings, list(rankings.values())
        weights = [settings.rankers[name] for name in rankings]
        if len(lists) == 1:
            fused = lists[0]
        elif settings.fusion == "rrf":
            fused = reciprocal_rank_fusion(lists, weights=weights, k=settings.rrf_k)
        else:
            fused = score_sum(lists, weights=weights, normalisation=settings.fusion)
        return Shortlist(query, rankings, fused, row_of)

    def _hits(self, shortlist: Shortlist, k: int) -> list[ArticleHit]:
        rescored = self.rescore(shortlist)
        best = rescored.order[:k].tolist()
        scores = [float(rescored.scores[candidate]) for candidate in best]
        hits = self._described(shortlist, rescored.candidates, best, scores, rescored)
        if tail := shortlist.top(k)[len(hits) :]:
            # Past the rescored articles, the fusion's order goes on, below their lowest score.
            scores = [shortlist.fused[self._ids[row]] for row in tail]
            is_above = hits and scores[0] > hits[-1].score
            drop = scores[0] - hits[-1].score + 1 if is_above else 0
            candidates = ArticleCandidates(shortlist.query, np.array(tail))
            lowered = [score - drop for score in scores]
            hits += self._described(shortlist, candidates, list(range(len(tail))), lowered, None)
        return hits

    def _described(
        self,
        shortlist: Shortlist,
        candidates: ArticleCandidates,
        chosen: list[int],
        scores: list[float],
        rescored: Rescored | None,
    ) -> list[ArticleHit]:
        articles = self._context.tables.stored_articles(candidates.rows[chosen])
        return [
            ArticleHit(
                article_id=article.id,
                score=score,
                title=article.title,
                date=article.date,
                url=article.url,
                passage=candidates.excerpt(candidate),
                signals=shortlist.signals(article.id)
                | (rescored.signals(candidate) if rescored else {}),
            )
            for candidate, score, article in zip(chosen, scores, articles, strict=True)
        ]
