"""The systems that fusion.py compares. Each search runs once and is cached."""

import hashlib
import pickle
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from eventa_search.errors import RecipeError
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.progress import progress
from eventa_search.ranking.fusion import reciprocal_rank_fusion, score_sum
from eventa_search.recipes.ranking import FUSION
from eventa_search.search.articles.pipeline import ArticlePipeline
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.selection import Selection
from eventa_search.search.photos.join import photo_weights
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.tuning.examples import DEPTH, Example, Judged, collect

ValueT = TypeVar("ValueT")
Ranking = Mapping[str, float]

REFERENCE = "the recipe"
_RRF_KS, _RRF_WEIGHTS, _DEPTHS = (1, 5, 20, 60), (0.25, 0.5, 1.0), (10, 30, 100, 300)
_QUERIES_A_CHUNK = 64


@dataclass(frozen=True)
class System:
    """The best ids for each query. `seconds` is the mean time of a search that was really run."""

    group: str
    name: str
    rankings: Sequence[Sequence[str]]
    seconds: float | None = None


class Systems:
    def __init__(
        self,
        snapshot: Snapshot,
        queries: Sequence[Judged],
        cache: Path,
        *,
        photos: bool,
        recipe: str | None,
        settings: Mapping[str, Any],
    ) -> None:
        self._snapshot = snapshot
        self._queries = queries
        self._cache = cache
        self._photos = photos
        self._recipe = recipe
        self._settings = settings
        self._models = ModelPool()
        self._context = self._context_with({})

    def all(self, trials: Sequence[Mapping[str, Any]]) -> Iterator[System]:
        """`trials` are further overrides to search with, such as one that turns a reranker on."""
        yield self._searched("whole", REFERENCE, self._context)
        for trial in trials:
            name = ", ".join(f"{key}={value}" for key, value in trial.items())
            yield self._searched("whole", name, self._context_with(trial))
        try:
            baseline = SearchContext(self._snapshot, self._models, recipe="pyserini")
            yield self._searched("whole", "the pyserini recipe", baseline)
        except RecipeError as error:
            print(f"No baseline: {error}\n")
        if not self._photos:
            yield from self._fusions()
        yield from self._without_each_signal()

    @cached_property
    def examples(self) -> list[Example]:
        context = self._context
        return self._cached(
            "signals", context, lambda: collect(context, self._queries, photos=self._photos)
        )

    def _fusions(self) -> Iterator[System]:
        found = self._cached("rankings", self._context, self._first_stage)
        names, settings = list(found[0]), self._context.recipe.articles
        for name in names:
            yield System("ranker", f"{name} alone", [list(each[name]) for each in found])
        if len(names) < 2:
            return

        def fused(
            name: str, fuse: Callable[..., Ranking], depth: int, weight: float, **how: Any
        ) -> System:
            weights = [1.0, *[weight] * (len(names) - 1)]
            cut = [[dict([*each[n].items()][:depth]) for n in names] for each in found]
            group = "RRF" if fuse is reciprocal_rank_fusion else "sum"
            label = f"{name}, weights 1 : {weight:g}, depth {depth}"
            return System(
                group, label, [list(fuse(lists, weights=weights, **how)) for lists in cut]
            )

        own = settings.rankers[names[1]] / settings.rankers[names[0]]
        grid = [(k, weight, settings.depth) for weight in _RRF_WEIGHTS for k in _RRF_KS]
        for k, weight, depth in dict.fromkeys(
            [*grid, *((settings.rrf_k, own, d) for d in _DEPTHS)]
        ):
            yield fused(f"RRF, k = {k:g}", reciprocal_rank_fusion, depth, weight, k=k)
        for scale in ("min-max", "z-score"):
            for weight in _RRF_WEIGHTS:
                yield fused(f"{scale} sum", score_sum, settings.depth, weight, normalisation=scale)

    def _without_each_signal(self) -> Iterator[System]:
        recipe = self._context.recipe
        scorers = [*recipe.rerankers, *recipe.photo_scorers]
        if scorers or recipe.photos.per_article or not recipe.is_a_sum:
            yield from self._searched_without_each_signal()
            return
        examples = self.examples
        articles = {**recipe.articles.weights, FUSION: 1.0}
        if self._photos:
            weights, tables = recipe.photos.weights, [e.photos_under(articles) for e in examples]
        else:
            weights, tables = articles, [example.articles for example in examples]
        active = [
            name
            for name in weights
            if weights[name] and any(name in t.signals and t.signals[name].any() for t in tables)
        ]
        for name in active if len(active) > 1 else ():
            yield System(
                "signal", f"without {name}", [t.ranked({**weights, name: 0}) for t in tables]
            )

    def _searched_without_each_signal(self) -> Iterator[System]:
        """Where one signal chooses what another is shown, a sum cannot stand in for a search."""
        recipe = self._context.recipe
        keys = {name: f"variants.{name}.weight" for name, v in recipe.variants.items() if v.weight}
        if self._photos:
            keys |= {name: f"photos.weights.{name}" for name in photo_weights(recipe)}
        for name, weight in recipe.articles.weights.items():
            if weight and (name in recipe.rerankers or not self._photos):
                keys[name] = f"articles.weights.{name}"
        for name, key in keys.items():
            yield self._searched("signal", f"without {name}", self._context_with({key: 0}))

    def _first_stage(self) -> list[Mapping[str, Ranking]]:
        pipeline, live = ArticlePipeline(self._context), self._snapshot.tables.articles.searchable
        depth = max(*_DEPTHS, self._context.recipe.articles.depth)
        return [
            s.rankings for texts in self._chunks() for s in pipeline.shortlists(texts, depth, live)
        ]

    def _searched(self, group: str, name: str, context: SearchContext) -> System:
        def search(texts: list[str]) -> list[list[str]]:
            if self._photos:
                found = PhotoPipeline(context).search(texts, DEPTH, Selection().of_links(context))
            else:
                allowed = Selection().of_articles(context)
                found = ArticlePipeline(context).search(texts, DEPTH, allowed)
            return [[match.id for match in matches] for matches in found]

        def timed() -> tuple[list[list[str]], float]:
            # The first search loads the models.
            search([self._queries[0].text])
            started = time.perf_counter()
            rankings = [ranking for texts in self._chunks() for ranking in search(texts)]
            return rankings, (time.perf_counter() - started) / len(rankings)

        return System(group, name, *self._cached("search", context, timed))

    def _chunks(self) -> Iterator[list[str]]:
        starts = range(0, len(self._queries), _QUERIES_A_CHUNK)
        for start in progress(starts, label="Searching", unit="batches"):
            yield [query.text for query in self._queries[start : start + _QUERIES_A_CHUNK]]

    def _context_with(self, trial: Mapping[str, Any]) -> SearchContext:
        settings = {**self._settings, **trial}
        return SearchContext(self._snapshot, self._models, recipe=self._recipe, settings=settings)

    def _cached(self, kind: str, context: SearchContext, compute: Callable[[], ValueT]) -> ValueT:
        recipe = context.recipe
        scorers = [*recipe.rerankers.values(), *recipe.photo_scorers.values()]
        # A user's code may have changed since the last run.
        if recipe.own_encoders() or any(scorer.is_own for scorer in scorers):
            return compute()
        key = repr((self._snapshot.state, context.recipe, self._photos, self._queries))
        path = self._cache / f"{kind}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.pickle"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(compute()))
        return pickle.loads(path.read_bytes())
