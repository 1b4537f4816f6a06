"""Settings for the models that score a shortlist: rerankers of articles, and scorers of photos."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from eventa_search.recipes.base import Settings
from eventa_search.recipes.own_steps import Code, Parameters


class ScorerSettings(Settings):
    """`scorer` is one of `built_in`, or else a user's own: `module:Class` or an entry point."""

    role: ClassVar[str]
    built_in: ClassVar[Mapping[str, str]]

    scorer: Code
    parameters: Parameters = Field(default={})
    model: str | None = Field(default=None, min_length=1)
    revision: str | None = None
    instruction: str = ""

    @property
    def is_own(self) -> bool:
        return self.scorer not in self.built_in

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if self.model is None and not self.is_own:
            raise ValueError(f"the scorer {self.scorer} needs a model")
        if self.parameters and not self.is_own:
            raise ValueError(f"parameters are for a scorer of your own, and not for {self.scorer}")
        return self


class Reranker(ScorerSettings):
    """Reads the best passage, or the whole, of each of the best `depth` articles."""

    role = "reranker"
    built_in: ClassVar[Mapping[str, str]] = {
        "cross_encoder": "models.scorers.cross_encoder:CrossEncoder",
        "yes_no": "models.scorers.yes_no:YesNoReranker",
        "late_interaction": "models.scorers.late_interaction:LateInteraction",
    }

    depth: PositiveInt = 10
    reads: Literal["passage", "article"] = "passage"
    max_tokens: int = Field(default=2048, ge=16)


class PhotoScorer(ScorerSettings):
    """Looks at each of the best `depth` photos."""

    role = "photo scorer"
    built_in: ClassVar[Mapping[str, str]] = {
        "embedding": "models.scorers.joint_embedding:JointEmbedding",
        "likelihood": "models.scorers.likelihood:CaptionLikelihood",
    }

    depth: PositiveInt = 50
