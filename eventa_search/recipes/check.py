"""Settings for setting a claim beside the archive's words."""

from typing import ClassVar, Literal

from pydantic import Field

from eventa_search.recipes.base import Settings


class EntailmentSettings(Settings):
    """A model whose labels are entailment, neutral and contradiction."""

    # As with a stage, this would name a user's own class. There is none for this job.
    encoder: ClassVar[None] = None

    kind: Literal["entailment"] = "entailment"
    model: str = Field(default="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", min_length=1)
    revision: str | None = None
