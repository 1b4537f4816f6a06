"""The four things that can be run and evaluated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["article", "image"]

SUBMISSION_DEPTH = 10


@dataclass(frozen=True)
class Task:
    """What a task's rows hold. `weights` are those of the challenge's overall score."""

    name: str
    ranks: Unit | None
    captions: bool = False
    weights: Mapping[str, float] = field(default_factory=dict, hash=False)

    @property
    def depth(self) -> int | None:
        """How many ranks count: ten in the challenge, and otherwise all."""
        return SUBMISSION_DEPTH if self.weights else None


TASKS = {
    task.name: task
    for task in (
        Task(
            "track1",
            "article",
            captions=True,
            weights={"map": 0.1, "r@1": 0.2, "r@10": 0.2, "clipscore": 0.3, "cider": 0.2},
        ),
        Task(
            "track2",
            "image",
            weights={"map": 0.3, "mrr": 0.2, "r@1": 0.2, "r@5": 0.15, "r@10": 0.15},
        ),
        Task("articles", "article"),
        Task("captions", None, captions=True),
    )
}
