"""Which unfinished stages a kind of question uses, and the warning that its answer carries."""

from typing import Literal

from eventa_search.index.completion import Progress, progress_of
from eventa_search.index.manifest import StageRecord
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.stages import TextStage, VisionStage
from eventa_search.search.context import SearchContext

Question = Literal["articles", "images", "similar", "source", "any"]

# These come from a fit on the stages of both photos and passages.
_FITTED_SIGNALS = {"adapter", "trained", "position"}


def awaited_stages(context: SearchContext, question: Question) -> dict[str, StageRecord]:
    manifest, recipe = context.snapshot.manifest, context.recipe
    if not manifest.unfinished():
        return {}
    recipes = recipe, *recipe.with_variants().values()
    used = set().union(*(_stages_for(each, question) for each in recipes))
    found = {name: manifest.find(stage) for name, stage in recipe.stages.items() if name in used}
    return {name: record for name, record in found.items() if record and record.unfinished}


def progress_for(context: SearchContext, question: Question) -> list[Progress]:
    return [
        progress_of(context.snapshot, record)
        for record in awaited_stages(context, question).values()
    ]


def unfinished_warning(context: SearchContext, question: Question) -> list[str]:
    """One warning, or none. Asking also takes in what has been encoded since the last question."""
    shares = ", ".join(f"{each.name} {each.percent}%" for each in progress_for(context, question))
    warning = (
        f"The index is unfinished ({shares} encoded), so a better match may be missed. "
        "`eventa-search index finish` completes it."
    )
    return [warning] if shares else []


def _stages_for(recipe: Recipe, question: Question) -> set[str]:
    if question == "any":
        return set(recipe.stages)
    if question == "similar":
        return {name for name, stage in recipe.stages.items() if stage.unit == "photo"}
    if question == "source":
        return {recipe.source.stage, *_weighted(recipe.source.fused_with)}
    names = _weighted(recipe.articles.rankers)
    if question == "images":
        names |= _weighted(recipe.photos.weights)
        if names & _FITTED_SIGNALS:
            names |= {*recipe.stages_of(TextStage), *recipe.stages_of(VisionStage)}
    return names


def _weighted(weights: dict[str, float]) -> set[str]:
    return {name for name, weight in weights.items() if weight}
