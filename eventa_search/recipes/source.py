"""Settings for tracing a photo to its source."""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from eventa_search.recipes.base import Settings
from eventa_search.recipes.caption import SMALL_TEXT_ENCODER, SMALL_VISION_MODEL
from eventa_search.recipes.own_steps import Code, Parameters

ViewName = Literal["picture", "turns", "whole", "mirrors", "centre", "frames", "smooth"]
# Only these say how two photos line up, so only these can lead to a proof.
AlignerName = Literal["frame", "orb", "sift", "patches"]
RerankerName = Literal[AlignerName, "descriptions"]


class GateSettings(Settings):
    """A query is sure when its best score, its lead and the entropy of its scores all pass.

    Otherwise the leaders are aligned, and any photo that scores `rivals` times the best or more.
    """

    enabled: bool = True
    top: float = 0.3
    gap: float = 0.05
    entropy: float = Field(default=0.7, ge=0, le=1)
    rivals: float = Field(default=0.7, ge=0, le=1)


class RerankerSettings(Settings):
    """A reranker looks at the best `depth` photos, and adds `weight` times its score to each."""

    depth: NonNegativeInt = 10
    weight: NonNegativeFloat = 1.0


class PluginSettings(RerankerSettings):
    """A user's own reranker."""

    scorer: Code
    parameters: Parameters = Field(default={})


class DescriptionSettings(Settings):
    """`model` describes each photo, and `encoder` turns the descriptions into vectors."""

    model: str = Field(default=SMALL_VISION_MODEL, min_length=1)
    revision: str | None = None
    encoder: str = Field(default=SMALL_TEXT_ENCODER, min_length=1)
    encoder_revision: str | None = None
    max_new_tokens: PositiveInt = 60


class KeypointSettings(Settings):
    """Lowe's ratio, RANSAC's tolerance in pixels, and the fewest inliers that count."""

    ratio: float = Field(default=0.8, gt=0, le=1)
    tolerance: PositiveFloat = 5.0
    inliers: int = Field(default=6, ge=4)


class SourceSettings(Settings):
    """`fused_with` weights further photo stages against `stage`, whose own weight is 1.

    `views` holds rounds of views, and the gate follows each round.
    """

    caller_only = frozenset({"plugins"})

    stage: str = "photos"
    fused_with: dict[str, NonNegativeFloat] = Field(default={})
    fusion: Literal["sum", "rrf"] = "sum"
    rrf_k: NonNegativeFloat = 60
    views: tuple[Annotated[tuple[ViewName, ...], Field(min_length=1)], ...] = Field(
        default=(("picture",), ("turns", "whole"), ("frames", "smooth")), min_length=1
    )
    shortlist: PositiveInt = 50
    gate: GateSettings = Field(default_factory=GateSettings)
    rerankers: dict[RerankerName, RerankerSettings] = Field(
        default={
            "frame": RerankerSettings(depth=30, weight=0),
            "sift": RerankerSettings(depth=30, weight=0.3),
            "patches": RerankerSettings(depth=2, weight=0.5),
        }
    )
    plugins: dict[str, PluginSettings] = Field(default={})
    descriptions: DescriptionSettings = Field(default_factory=DescriptionSettings)
    keypoints: KeypointSettings = Field(default_factory=KeypointSettings)
    verify: bool = True
    copies: Literal["earliest", "closest"] = "earliest"

    @model_validator(mode="after")
    def _plugins_have_their_own_names(self) -> Self:
        taken = {*get_args(RerankerName), "agreement", self.stage, *self.fused_with}
        for name in taken.intersection(self.plugins):
            raise ValueError(f"plugins.{name} has the name of another signal. Choose a new one")
        return self

    @property
    def steps(self) -> dict[str, RerankerSettings]:
        """The rerankers that are on, in the order that they run: the user's own come last."""
        every = [*self.rerankers.items(), *self.plugins.items()]
        return {name: step for name, step in every if step.depth}

    @property
    def verifiers(self) -> list[str]:
        """The steps whose alignments are put to the proof."""
        return [name for name in self.steps if self.verify and name in get_args(AlignerName)]
