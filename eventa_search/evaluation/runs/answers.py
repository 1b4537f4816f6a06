"""A run in memory: one answer for each query."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from eventa_search.evaluation.runs.tasks import Unit

EMPTY_RANK = "#"


@dataclass(frozen=True)
class Answer:
    """Ids, best first, and a caption. A submission has no `scores`, and may leave a rank empty."""

    ids: tuple[str, ...] = ()
    scores: tuple[float, ...] = ()
    caption: str = ""

    def ranking(self) -> dict[str, float]:
        """Each id with its score or, where there are none, with minus its rank."""
        ranking: dict[str, float] = {}
        for position, key in enumerate(self.ids):
            if key != EMPTY_RANK:
                ranking.setdefault(key, self.scores[position] if self.scores else -1.0 - position)
        return ranking


@dataclass(frozen=True)
class Outcome:
    """What came of asking one query. With a `fault`, it may still hold part of an answer.

    `is_unverified` is set if the query's photo was not shown to belong to the article. With
    `is_our_fault`, the query was sound, and a model, a server or a user's step failed on it.
    """

    answer: Answer = field(default_factory=Answer)
    fault: str | None = None
    warnings: tuple[str, ...] = ()
    is_unverified: bool = False
    is_our_fault: bool = False


@dataclass(frozen=True)
class Run:
    """Answers by query id. `unit` is what the ids are called in a submission's header."""

    answers: Mapping[str, Answer]
    unit: Unit | None = None
    has_captions: bool = False
