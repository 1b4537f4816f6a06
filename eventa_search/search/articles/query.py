"""The first step of a search by text: each stage reads the query, once, and finds its articles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from eventa_search.arrays import Mask
from eventa_search.errors import RecipeError
from eventa_search.parallel import side_by_side
from eventa_search.recipes.base import implementation
from eventa_search.search.articles.readings import Batch, Reading
from eventa_search.search.context import SearchContext

ReadingT = TypeVar("ReadingT")


@dataclass(frozen=True)
class TextQuery:
    text: str
    readings: Mapping[str, Reading]
    warnings: list[str]

    def reading(self, kind: type[ReadingT]) -> ReadingT | None:
        return next((each for each in self.readings.values() if isinstance(each, kind)), None)


def read_queries(
    context: SearchContext, texts: Sequence[str], depth: int, allowed: Mask
) -> list[TextQuery]:
    warnings: list[str] = []
    context.check_own_scorers(warnings)
    names = [name for name, weight in context.recipe.articles.rankers.items() if weight]
    searches = {}
    for name in names:
        kind: type[Reading] = implementation(context.recipe.stages[name].reading_class)
        if record := (context.stage if kind.needs_model else context.built)(name, warnings):
            searches[name] = partial(kind.search, context, record, Batch(texts, depth, allowed))
    if not searches:
        nothing_named = "the recipe gives no ranker a weight in articles.rankers."
        raise RecipeError(
            " ".join(warnings) or (context.missing(names[0]) if names else nothing_named)
        )
    # Java searches on one core while the queries are encoded on another.
    found = side_by_side(*searches.values())
    return [
        TextQuery(text, dict(zip(searches, readings, strict=True)), list(warnings))
        for text, *readings in zip(texts, *found, strict=True)
    ]
