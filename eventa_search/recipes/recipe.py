"""A recipe: the stages that an index needs, and how to search them."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, NonNegativeFloat, ValidationError, model_validator

from eventa_search.recipes.base import Settings, faults, merged
from eventa_search.recipes.caption import CaptionSettings
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.ranking import (
    ARTICLE_SIGNALS,
    CROSS_ENCODER,
    LIKELIHOOD,
    PHOTO_SIGNALS,
    SIGNAL_NAMES,
    ArticleSettings,
    Bm25Settings,
    PhotoSettings,
    Variant,
)
from eventa_search.recipes.scorers import PhotoScorer, Reranker
from eventa_search.recipes.source import SourceSettings
from eventa_search.recipes.stages import ClipStage, EncoderStage, Stage

StageT = TypeVar("StageT")
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]


class Recipe(Settings):
    """`publication` names the system that a recipe follows, and `departures` says where it does
    not. They are keyed by topic, so that a recipe which extends this one can add or replace some.
    """

    description: str = ""
    publication: str = ""
    departures: dict[str, str] = Field(default_factory=dict)
    passage_words: int = Field(default=160, ge=10)
    # How long a search of an unfinished index may spend on encoding its own shortlist.
    late_seconds: float = Field(default=2.5, ge=0, le=3600)
    variants_k: NonNegativeFloat = 60
    stages: dict[Name, Stage] = Field(min_length=1)
    bm25: Bm25Settings = Field(default_factory=Bm25Settings)
    articles: ArticleSettings = Field(default_factory=ArticleSettings)
    photos: PhotoSettings = Field(default_factory=PhotoSettings)
    rerankers: dict[Name, Reranker] = Field(default_factory=dict)
    photo_scorers: dict[Name, PhotoScorer] = Field(default_factory=dict)
    variants: dict[Name, Variant] = Field(default_factory=dict)
    source: SourceSettings = Field(default_factory=SourceSettings)
    caption: CaptionSettings = Field(default_factory=CaptionSettings)
    entailment: EntailmentSettings = Field(default_factory=EntailmentSettings)

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        scorers = [*self.rerankers, *self.photo_scorers]
        taken = [*self.stages, *SIGNAL_NAMES]
        named = [*scorers, *self.variants]
        for name in (name for name in named if (taken + named).count(name) > 1):
            raise ValueError(f"the name {name} is taken by another stage, scorer or signal")
        readers = [name for name, stage in self.stages.items() if stage.unit != "photo"]
        for name in self.articles.rankers.keys() - readers:
            raise ValueError(f"articles.rankers.{name} names no stage that reads text")
        of_articles = [*self.articles.rankers, *ARTICLE_SIGNALS, *self.every_reranker()]
        of_photos = [*self.stages_of(ClipStage), *PHOTO_SIGNALS, *self.every_photo_scorer()]
        known = {
            "articles": (self.articles.weights, of_articles),
            "photos": (self.photos.weights, of_photos),
        }
        for section, (weights, signals) in known.items():
            for name in weights.keys() - signals:
                raise ValueError(f"{section}.weights.{name} is no signal ({', '.join(signals)})")
        if self.photos.article_signal not in ("", *of_articles):
            raise ValueError(f"photos.article_signal is no signal ({', '.join(of_articles)})")
        self.with_variants()
        return self

    def every_reranker(self) -> dict[str, Reranker]:
        """In the order that they run."""
        ready = Reranker.model_construct(
            scorer=CROSS_ENCODER,
            model=self.articles.cross_encoder_model,
            revision=self.articles.cross_encoder_revision,
            depth=self.articles.cross_encoder_depth,
        )
        return {**self.rerankers, CROSS_ENCODER: ready}

    def every_photo_scorer(self) -> dict[str, PhotoScorer]:
        """In the order that they run."""
        ready = PhotoScorer.model_construct(
            scorer=LIKELIHOOD,
            model=self.photos.likelihood_model,
            revision=self.photos.likelihood_revision,
            depth=self.photos.likelihood_depth,
        )
        return {**self.photo_scorers, LIKELIHOOD: ready}

    def with_variants(self) -> dict[str, "Recipe"]:
        """The whole recipe that each variant stands for."""
        recipes = {}
        for name, variant in self.variants.items():
            changes = variant.model_dump(exclude={"weight"})
            try:
                recipes[name] = Recipe(**merged(self.model_dump(exclude={"variants"}), changes))
            except ValidationError as error:
                raise ValueError(f"variants.{name}: {faults(error)}") from error
        return recipes

    @property
    def is_a_sum(self) -> bool:
        """Is every score a weighted sum of signals, so that other weights need no new search?"""
        return self.photos.join == "sum" and not any(v.weight for v in self.variants.values())

    def own_encoders(self) -> list[EncoderStage]:
        """The stages that a user's code encodes."""
        return [stage for stage in self.stages_of(EncoderStage).values() if stage.encoder]

    def own_scorers(self) -> tuple[str, ...]:
        """The names of users' rerankers and photo scorers that a search would call."""
        used = {
            name
            for recipe in (self, *self.with_variants().values())
            for name, weight in [*recipe.articles.weights.items(), *recipe.photos.weights.items()]
            if weight
        } | {self.photos.article_signal}
        scorers = [*self.rerankers.items(), *self.photo_scorers.items()]
        return tuple(name for name, scorer in scorers if scorer.is_own and name in used)

    def stages_of(self, kind: type[StageT]) -> dict[str, StageT]:
        return {name: stage for name, stage in self.stages.items() if isinstance(stage, kind)}

    def storable(self) -> dict[str, Any]:
        """Every setting that may be written to an index or a report."""
        return without_caller_only(self.model_dump(mode="json"))


def without_caller_only(values: dict[str, Any]) -> dict[str, Any]:
    """Settings less the caller's own, and less users' scorers with every use of them."""
    kept, dropped = _without_fields(values, Recipe), set[str]()
    for table, kind in (("rerankers", Reranker), ("photo_scorers", PhotoScorer)):
        scorers = _table(kept, table)
        own = {
            name for name in scorers if _table(scorers, name).get("scorer") not in [*kind.built_in]
        }
        if own:
            kept[table] = {name: scorers[name] for name in scorers if name not in own}
            dropped |= own
    if variants := _table(kept, "variants"):
        kept["variants"] = {
            name: _without_fields(_table(variants, name), Recipe) for name in variants
        }
    return without_signals(kept, dropped) if dropped else kept


def without_signals(values: dict[str, Any], signals: set[str]) -> dict[str, Any]:
    """Settings less every use of these names, unless a stage or a scorer has taken one."""
    kept = merged({}, values)
    variants = _table(kept, "variants")
    signals = signals.difference(
        *(_table(kept, t) for t in ("stages", "rerankers", "photo_scorers"))
    )
    for part in (kept, *(_table(variants, name) for name in variants)):
        for name in signals:
            for section in ("articles", "photos"):
                _table(_table(part, section), "weights").pop(name, None)
            if _table(part, "photos").get("article_signal") == name:
                part["photos"]["article_signal"] = ""
    return kept


def _without_fields(values: dict[str, Any], settings: type[Settings]) -> dict[str, Any]:
    kept = {name: value for name, value in values.items() if name not in settings.caller_only}
    for name, field in settings.model_fields.items():
        section: Any = field.annotation
        is_section = isinstance(section, type) and issubclass(section, Settings)
        if is_section and isinstance(kept.get(name), dict):
            kept[name] = _without_fields(kept[name], section)
    return kept


def _table(values: dict[str, Any], name: str) -> dict[str, Any]:
    """Stored settings are not validated yet, so anything may stand where a table should."""
    found = values.get(name)
    return found if isinstance(found, dict) else {}
