"""From names, TOML files and overrides to one validated recipe."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from eventa_search.errors import RecipeError
from eventa_search.recipes.base import faults, merged
from eventa_search.recipes.ranking import SIGNAL_NAMES
from eventa_search.recipes.recipe import Recipe, without_caller_only, without_signals

# A recipe's name, its file, or the tables that such a file would hold.
RecipeName = str | os.PathLike[str] | Mapping[str, Any]

_LONGEST_CHAIN = 20
# Signals that a stored index may still give weights to.
_DELETED_SIGNALS = {"names", "gist", "page_order"}
_NAMED = {file.stem: file for file in Path(__file__).with_name("named").rglob("*.toml")}


def recipe_names() -> list[str]:
    return sorted(_NAMED)


def load_recipe(name: RecipeName) -> Recipe:
    """Its `extends` names a recipe that it only changes."""
    label = recipe_label(name)
    if isinstance(name, Mapping):
        values = _extended(merged({}, name), label, Path(), _LONGEST_CHAIN)
    else:
        values = _read(label, Path(), _LONGEST_CHAIN)
    recipe = validated(values, f"recipe {label}")
    _check_stage_names(recipe.stages, f"recipe {label}")
    return recipe


def recipe_label(name: RecipeName) -> str:
    return "custom" if isinstance(name, Mapping) else os.fspath(name)


def stored_recipe(values: Mapping[str, Any], tuned: Mapping[str, Any] | None = None) -> Recipe:
    """The recipe that an index holds, less anything that only a caller may set."""
    kept = without_caller_only(merged(values, tuned or {}))
    return validated(without_signals(kept, _DELETED_SIGNALS), "the index's settings")


def overridden(recipe: Recipe, settings: Mapping[str, Any] | None) -> Recipe:
    """Apply settings given as nested tables, or with dotted keys such as `bm25.k1`."""
    if not settings:
        return recipe
    if not isinstance(settings, Mapping):
        raise RecipeError('settings must be a mapping, such as {"bm25.k1": 1.2}.')
    changed = validated(merged(recipe.model_dump(), settings), "settings")
    _check_stage_names(changed.stages.keys() - recipe.stages.keys(), "settings")
    return changed


def validated(values: Mapping[str, Any], origin: str) -> Recipe:
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise RecipeError(
            f"{origin}: {faults(error)}. See every setting with: eventa-search recipes default"
        ) from error


def _check_stage_names(names: Iterable[str], origin: str) -> None:
    """This is no part of validation, since an index that was stored with such a name must open."""
    for name in sorted(set(SIGNAL_NAMES).intersection(names)):
        raise RecipeError(
            f"{origin}: stages.{name} has the name of a signal, so a weight could mean either. "
            f"Rename the stage, say to {name}_stage. An index needs no rebuilding for that."
        )


def _read(name: str, folder: Path, links_left: int) -> dict[str, Any]:
    if not links_left:
        raise RecipeError(f"recipe {name} extends itself. Remove one of the `extends` lines.")
    source = _NAMED.get(name, folder / name)
    try:
        values = tomllib.loads(source.read_text(encoding="utf-8-sig"))
    except FileNotFoundError as error:
        close = get_close_matches(name, recipe_names(), n=1)
        raise RecipeError(
            f"there is no recipe or file called {name}. "
            + (f"Did you mean {close[0]}?" if close else f"Recipes: {', '.join(recipe_names())}.")
        ) from error
    except (OSError, ValueError) as error:
        raise RecipeError(f"recipe {name} cannot be read as UTF-8 TOML: {error}") from error
    return _extended(values, name, (folder / name).parent, links_left)


def _extended(values: dict[str, Any], name: str, folder: Path, links_left: int) -> dict[str, Any]:
    if "extends" not in values:
        return values
    parent = values.pop("extends")
    if not parent or not isinstance(parent, str):
        raise RecipeError(f'recipe {name}: `extends` must name one recipe, such as "default".')
    return merged(_read(parent, folder, links_left - 1), values)
