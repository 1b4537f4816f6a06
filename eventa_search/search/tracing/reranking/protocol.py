"""What a source reranker is, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from eventa_search.arrays import Floats
from eventa_search.imaging.views import View
from eventa_search.search.tracing.query import Pose


@dataclass(frozen=True)
class Finding:
    """A score from 0 to 1, and rough homographies from the whole query to the original."""

    score: float
    guesses: Sequence[Floats] = ()


class Reranker(Protocol):
    """Each query asks for its own, so one may keep what it has worked out about the query."""

    def compare(self, pose: Pose, original: View) -> Finding: ...
