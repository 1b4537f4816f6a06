"""`eventa-search recipes`."""

from typing import Any

import click

from eventa_search.cli.output import say


@click.command()
@click.argument("name", required=False)
def recipes(name: str | None) -> None:
    """List the recipes, or print one as TOML: its models, its departures and all its settings."""
    import tomlkit

    from eventa_search.models.hub.recipe_models import recipe_models
    from eventa_search.recipes.loading import load_recipe, recipe_names

    if name is None:
        width = max(map(len, recipe_names())) + 2
        for known in recipe_names():
            say(f"{known:<{width}}{load_recipe(known).description}")
        return
    recipe = load_recipe(name)
    needs = [f"  {need}, for {', '.join(need.used_by)}" for need in recipe_models(recipe)]
    # As comments, so that what is printed loads again.
    for line in "\n".join([f"Models needed:{'' if needs else ' none'}", *needs]).splitlines():
        say(f"# {line}")
    say("")
    say(tomlkit.dumps(_without_nulls(recipe.model_dump(mode="json"))).rstrip())


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if value is not None
    }
