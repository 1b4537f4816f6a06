"""The archive photos whose vectors are nearest to any view of a query."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.errors import RecipeError
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.models.pool import PhotoEncoder
from eventa_search.ranking.fusion import reciprocal_ranks
from eventa_search.recipes.source import ViewName
from eventa_search.recipes.stages import VectorStage, VisionStage
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.trace import Trace
from eventa_search.search.unfinished.awaited import unfinished_warning


@dataclass(frozen=True)
class _Space:
    stage: VectorStage
    weight: float
    index: VectorIndex
    encoder: PhotoEncoder


class Shortlist:
    """Likeness is the weighted mean of the stages' cosines, for the view that makes it highest."""

    def __init__(self, context: SearchContext, allowed: Mask) -> None:
        self._context = context
        self._allowed = allowed
        self.warnings = unfinished_warning(context, "source")
        self.is_partial = bool(self.warnings)
        settings = context.recipe.source
        weights = {settings.stage: 1.0, **settings.fused_with}
        spaces = {name: self._space(name, weight) for name, weight in weights.items() if weight}
        self._spaces = {name: space for name, space in spaces.items() if space}
        if not self._spaces:
            raise RecipeError(" ".join(self.warnings) or context.missing(settings.stage))

    @property
    def shares(self) -> dict[str, float]:
        total = sum(space.weight for space in self._spaces.values())
        return {name: space.weight / total for name, space in self._spaces.items()}

    @property
    def patch_stage(self) -> VisionStage | None:
        """CLIP and users' own encoders give no patches."""
        stages = (space.stage for space in self._spaces.values())
        return next((s for s in stages if isinstance(s, VisionStage) and not s.encoder), None)

    def add_views(self, traces: Sequence[Trace], names: Sequence[ViewName]) -> None:
        """Encode the named views of all the queries in one batch, and search with them."""
        added = [(trace, pose) for trace in traces for pose in trace.query.new_poses(names)]
        for trace, pose in added:
            trace.poses.append(pose)
        for name, space in self._spaces.items():
            prepared = [space.encoder.prepare(pose.shown.image()) for _, pose in added]
            vectors = list(space.encoder.encode(prepared)) if prepared else []
            for (trace, _), vector in zip(added, vectors, strict=True):
                trace.vectors.setdefault(name, []).append(vector)
        for trace, count in Counter(trace for trace, _ in added).items():
            self.extend(trace, self._context.recipe.source.shortlist, slice(-count, None))

    def extend(self, trace: Trace, depth: int, views: slice = slice(None)) -> None:
        """Make candidates of the `depth` nearest photos to each of these views."""
        rows: set[int] = set()
        for name, vectors in trace.vectors.items():
            for found, _ in self._spaces[name].index.search(
                np.stack(vectors[views]), depth, self._allowed
            ):
                rows.update(found.tolist())
        self._admit(trace, rows)

    def neighbours(self, trace: Trace, photo: Candidate, least: float) -> list[Candidate]:
        """The photos whose cosine to an archive photo is at least `least`, nearest first."""
        index = max(self._spaces.values(), key=lambda space: space.weight).index
        vector, depth = index.raw(np.array([photo.row])), self._context.recipe.source.shortlist
        rows, scores = index.search(vector, 10 * depth, self._allowed)[0]
        near = rows[scores >= least].tolist()
        self._admit(trace, near)
        return [trace.candidates[row] for row in near]

    def _admit(self, trace: Trace, rows: Iterable[int]) -> None:
        new = sorted(set(rows) - trace.candidates.keys())
        for row, photo in zip(new, self._context.tables.stored_photos(new), strict=True):
            file = photo.file(self._context.photo_root)
            trace.candidates[row] = Candidate(row, photo, file, trace.poses[0])
        if trace.candidates:
            self._score(trace)

    def _score(self, trace: Trace) -> None:
        rows, cosines = np.array(list(trace.candidates)), {}
        for name, space in self._spaces.items():
            views = space.index.comparable(np.stack(trace.vectors[name]))
            cosines[name] = space.index.vectors(rows) @ views.T
        likeness = np.sum([share * cosines[name] for name, share in self.shares.items()], axis=0)
        bests = likeness.argmax(axis=1)
        scores = {name: self._stage_scores(cosines[name], bests) for name in cosines}
        fused = np.sum([share * scores[name] for name, share in self.shares.items()], axis=0)
        last = min(len(rows), self._context.recipe.source.shortlist)
        prominence = (likeness - np.sort(likeness, axis=0)[-last]).max(axis=1)
        for place, candidate in enumerate(trace.candidates.values()):
            best = int(bests[place])
            candidate.pose = trace.poses[best]
            # Rounded, so that copies of one file tie however the product was blocked.
            candidate.likeness = round(float(likeness[place, best]), 5)
            candidate.fused = round(float(fused[place]), 5)
            candidate.prominence = round(float(prominence[place]), 5)
            candidate.scores.update({name: float(scores[name][place]) for name in scores})

    def _stage_scores(self, cosines: Floats, best_views: Ints) -> Floats:
        """What one stage adds to each candidate, from its cosines with each view."""
        settings = self._context.recipe.source
        if settings.fusion == "sum":
            return cosines[np.arange(len(cosines)), best_views]
        # The first gets 1, and a candidate past the stage's own shortlist gets nothing.
        k = settings.rrf_k
        shares = reciprocal_ranks(cosines.max(axis=1).round(5), k, k + 1)
        return np.where(shares >= (k + 1) / (k + settings.shortlist), shares, 0).astype(np.float32)

    def _space(self, name: str, weight: float) -> _Space | None:
        record = self._context.stage(name, self.warnings)
        if record is None:
            return None
        stage = record.settings.encoded
        if stage is None or stage.unit != "photo":
            raise RecipeError(
                f"a photo cannot be traced with {name}, which is not a stage of photos."
            )
        index = self._context.snapshot.vectors(record)
        return _Space(stage, weight, index, self._context.models.photo_encoder(stage))
