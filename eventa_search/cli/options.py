"""Arguments and options that several commands share."""

import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

index_argument = click.argument("index", type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
k_option = click.option(
    "-k", type=click.IntRange(min=1), default=10, show_default=True, help="How many hits."
)
device_option = click.option("--device", help="cpu, cuda, cuda:1 … [default: cuda if there is any]")
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of a text file with no byte order mark, such as cp1252. [default: UTF-8]",
)
strict_option = click.option(
    "--strict/--no-strict",
    default=True,
    help="Fail if a model cannot be loaded, or go on without it. [default: fail]",
)
moved_photos_option = click.option(
    "--images", type=PATH, metavar="DIR", help="The archive's photo folder, if it has moved."
)


def searcher_options(command: CommandT) -> CommandT:
    """Adds `recipe`, `settings`, `device` and `strict`, to be passed on to `Searcher`."""
    recipe = click.option(
        "--recipe", metavar="NAME|FILE", help="Search with this recipe, not the index's settings."
    )
    return recipe(settings_option(device_option(strict_option(command))))


def parse_settings(given: Iterable[str]) -> dict[str, Any]:
    settings = {}
    for setting in given:
        key, equals, text = setting.partition("=")
        if not equals:
            raise click.BadParameter(f"write {setting!r} as key=value, such as bm25.k1=1.2.")
        settings[key.strip()] = parse_value(text)
    return settings


def parse_value(text: str) -> Any:
    """As TOML, or else as plain text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=lambda _context, _option, given: parse_settings(given),
    help="Override a setting, such as bm25.k1=1.2. May be repeated.",
)
