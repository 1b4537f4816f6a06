"""The systems that a comparison searches with, made from recipes and grids of settings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from eventa_search.errors import InputError
from eventa_search.recipes.recipe import Recipe
from eventa_search.search.photos.join import photo_weights

OWN_SETTINGS = "index"
MOST_SYSTEMS = 500


@dataclass(frozen=True)
class System:
    """With no `recipe`, its `settings` change the index's own."""

    name: str
    recipe: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def changed(self, changes: Mapping[str, Any], label: str | None = None) -> "System":
        label = label or ", ".join(f"{key}={_spelt(value)}" for key, value in changes.items())
        return System(f"{self.name}, {label}", self.recipe, {**self.settings, **changes})


def of_recipes(recipes: Sequence[str], settings: Mapping[str, Any]) -> list[System]:
    """With no recipe, the one system is the index's own."""
    stems = [Path(recipe).stem for recipe in recipes]
    return [
        System(stem if stems.count(stem) == 1 else recipe, recipe, settings)
        for recipe, stem in zip(recipes, stems, strict=True)
    ] or [System(OWN_SETTINGS, None, settings)]


def on_a_grid(system: System, grid: Mapping[str, Sequence[Any]]) -> Iterator[System]:
    """One for each combination of the values."""
    for count, values in enumerate(product(*grid.values()) if grid else (), 1):
        if count > MOST_SYSTEMS:
            raise InputError(
                f"the grid has more than {MOST_SYSTEMS} combinations. Make it smaller."
            )
        yield system.changed(dict(zip(grid, values, strict=True)))


def without_each_signal(system: System, recipe: Recipe, *, photos: bool) -> Iterator[System]:
    """`recipe` is the system's, with its settings."""
    keys = {name: f"variants.{name}.weight" for name, v in recipe.variants.items() if v.weight}
    if photos:
        keys |= {name: f"photos.weights.{name}" for name in photo_weights(recipe)}
    for name, weight in recipe.articles.weights.items():
        if weight and (name in recipe.rerankers or not photos):
            keys[name] = f"articles.weights.{name}"
    rankers = [name for name, weight in recipe.articles.rankers.items() if weight]
    if len(rankers) > 1 and not photos:
        keys |= {f"the {name} ranker": f"articles.rankers.{name}" for name in rankers}
    return (system.changed({key: 0}, f"without {name}") for name, key in keys.items())


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
