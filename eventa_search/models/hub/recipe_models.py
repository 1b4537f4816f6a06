"""The pretrained models that a recipe uses.

A setting names a model if it is called `model` or `encoder`, or ends in `_model`. It counts as
used, so a new setting is never missed, unless `_is_used` knows that its step is off.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from eventa_search.models.hub.sources import TRANSFORMERS_PREFIX
from eventa_search.recipes.base import Settings
from eventa_search.recipes.caption import SMALL_VISION_MODEL, CaptionSettings
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.scorers import ScorerSettings
from eventa_search.recipes.stages import ClipStage, EncoderStage


@dataclass(frozen=True)
class NamedModel:
    """`pretrained` is open_clip's name for the weights. `used_by` lists settings."""

    name: str
    revision: str | None = None
    pretrained: str | None = None
    is_open_clip: bool = False
    used_by: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        revision = f"@{self.revision}" if self.revision else ""
        return f"{self.name}{revision}" + (f" ({self.pretrained})" if self.pretrained else "")


def recipe_models(recipe: Recipe) -> list[NamedModel]:
    """Each model once, in the recipe's order. Users' own steps load their own, and are left out."""
    users: dict[NamedModel, dict[str, None]] = {}
    for version in (recipe, *recipe.with_variants().values()):
        for path, need in _named(version, ""):
            if _is_used(version, path):
                users.setdefault(need, {})[path] = None
    return [replace(need, used_by=tuple(paths)) for need, paths in users.items()]


def _named(section: object, prefix: str) -> Iterator[tuple[str, NamedModel]]:
    if _is_own(section) or not isinstance(section, Settings | dict):
        return
    values = dict(section)
    if isinstance(section, CaptionSettings):
        values["model"] = section.model or SMALL_VISION_MODEL
    for key, value in values.items():
        is_model = key in ("model", "encoder") or key.endswith("_model")
        if is_model and isinstance(value, str) and isinstance(section, Settings):
            revision = values.get(
                key.replace("model", "revision") if "model" in key else "encoder_revision"
            )
            model = _clip(section) if isinstance(section, ClipStage) else None
            yield prefix + key, model or NamedModel(value, revision)
        else:
            yield from _named(value, f"{prefix}{key}.")


def _clip(stage: ClipStage) -> NamedModel:
    if stage.model.startswith(TRANSFORMERS_PREFIX):
        return NamedModel(stage.model.removeprefix(TRANSFORMERS_PREFIX), stage.revision)
    return NamedModel(stage.model, stage.revision, stage.pretrained, is_open_clip=True)


def _is_own(section: object) -> bool:
    if isinstance(section, ScorerSettings):
        return section.is_own
    return isinstance(section, EncoderStage) and section.encoder is not None


def _is_used(recipe: Recipe, path: str) -> bool:
    articles, photos, caption = recipe.articles, recipe.photos, recipe.caption
    writes_evidence = bool(caption.generate) and caption.captioner != "server"

    def is_scored(signal: str) -> bool:
        return bool(articles.weights.get(signal)) or photos.article_signal == signal

    match path.split("."):
        case ["rerankers", name, *_]:
            return is_scored(name)
        case ["photo_scorers", name, *_]:
            return bool(photos.weights.get(name))
        case ["articles", "cross_encoder_model"]:
            return is_scored("cross_encoder")
        case ["photos", "likelihood_model"]:
            return bool(photos.weights.get("likelihood"))
        case ["source", "descriptions", *_]:
            return "descriptions" in recipe.source.steps
        case ["entailment", "model"]:
            return recipe.source.stage in recipe.stages
        case ["caption", "model"]:
            return caption.captioner == "local" or (writes_evidence and not caption.evidence_model)
        case ["caption", "evidence_model"]:
            return writes_evidence
        case ["caption", "encoder"]:
            return bool(caption.windows) or caption.length == "gaussian"
    return True
