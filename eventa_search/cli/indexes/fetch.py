"""`eventa-search fetch`."""

from pathlib import Path
from typing import Any

import click

from eventa_search.cli.options import PATH, settings_option
from eventa_search.cli.output import say, warn
from eventa_search.errors import ModelError


@click.command()
@click.argument("folder", type=PATH)
@click.option(
    "--recipe",
    "recipes",
    multiple=True,
    default=["default"],
    show_default=True,
    metavar="NAME|FILE",
    help="The recipe whose models to fetch. May be repeated.",
)
@settings_option
def fetch(folder: Path, recipes: tuple[str, ...], settings: dict[str, Any]) -> None:
    """Download every model that a recipe needs into FOLDER, for a machine with no network.

    Set EVENTA_MODELS to the folder, or to a copy of it, to use it.
    """
    from eventa_search.models.hub.fetching import fetch_model
    from eventa_search.models.hub.recipe_models import recipe_models
    from eventa_search.recipes.loading import load_recipe, overridden

    chosen = [overridden(load_recipe(name), settings) for name in recipes]
    failed = []
    for need in dict.fromkeys(need for recipe in chosen for need in recipe_models(recipe)):
        try:
            is_fetched = fetch_model(need, folder)
        except ModelError as error:
            warn([str(error)])
            failed.append(str(need))
        else:
            say(
                f"Fetched {need}" if is_fetched else f"{need} is on this machine. Copy it yourself."
            )
    if failed:
        raise ModelError(f"{folder} lacks {', '.join(failed)}. Run this again to try those again.")
    say(f"To use these models and no network, set EVENTA_MODELS={folder.absolute()}")
