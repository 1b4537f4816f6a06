"""One query's progress through the steps."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.matching.pasting import Cutout
from eventa_search.ranking.uncertainty import Certainty
from eventa_search.recipes.source import GateSettings, SourceSettings
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.query import Pose, QueryPhoto
from eventa_search.search.tracing.reranking.protocol import Reranker

# A photo is the rival of another if its likeness to the query is at least this share of theirs.
_RIVALRY = 0.75
# A splice may resemble its donor far more than its host.
_FEWEST_CONTENDERS = 8


@dataclass(eq=False)
class Trace:
    """`vectors` holds, for each stage, a raw vector for each of `poses`.

    `parts` are the traces of the query's own parts. Such a part is a "panel" of a collage, the
    "rest" that a verified picture leaves over, or a "pasted" `cutout`.
    """

    query: QueryPhoto
    role: Literal["query", "panel", "rest", "pasted"] = "query"
    cutout: Cutout | None = None
    parts: list["Trace"] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)
    vectors: dict[str, list[Floats]] = field(default_factory=dict)
    candidates: dict[int, Candidate] = field(default_factory=dict)
    rerankers: dict[str, Reranker] = field(default_factory=dict)
    settled: bool = False

    def by_likeness(self) -> list[Candidate]:
        return sorted(self.candidates.values(), key=lambda c: (-c.fused, -c.likeness, c.photo.id))

    def verified(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates.values() if candidate.proof]

    def rivals(self, leader: Candidate) -> list[Candidate]:
        return [c for c in self.by_likeness() if c.likeness >= _RIVALRY * leader.likeness]

    def contenders(self, gate: GateSettings) -> list[Candidate]:
        """The photos that are worth aligning, the likeliest first.

        In a large archive, a view that is upside down or blurred resembles a crowd of photos. One
        that stands out in its view is likelier to be the source than any of those.
        """
        ranked = self.by_likeness()
        rest = ranked[_FEWEST_CONTENDERS:]
        near = ranked[:_FEWEST_CONTENDERS]
        near += [c for c in rest if c.likeness >= gate.rivals * ranked[0].likeness]
        return near[:1] + sorted(near[1:], key=lambda candidate: -candidate.prominence)

    def suspects(self, settings: SourceSettings) -> list[Candidate]:
        """The photos that are near enough to be copies, but whose files could not be compared."""
        if self.verified():
            near = [c for c in self.candidates.values() if c.resembles_a_copy]
        else:
            rivals = [c for leader in self.by_likeness()[:1] for c in self.rivals(leader)]
            near = [c for c in rivals if c.tried and c.likeness >= settings.gate.top]
        return [c for c in near if not c.proof and not c.is_checkable]

    def is_sure(self, settings: SourceSettings) -> bool:
        """Copies of one file count once, since they are no rivals."""
        scores = {c.photo.digest: c.likeness for c in self.candidates.values()}
        return not scores or Certainty.of(np.array([*scores.values()])).passes(settings.gate)
