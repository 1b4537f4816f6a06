"""The `eventa-search` command. Each subcommand's module is imported only when it is wanted."""

import logging
from importlib import import_module
from typing import Any

import click

from eventa_search.cli.output import printable, warn
from eventa_search.errors import EventaError

# Each command is in a module of its own name, in the folder that lists it.
_FOLDERS = {
    "asking": "demo search show source check caption serve",
    "indexes": "index vectors train tune recipes fetch",
    "runs": "run evaluate compare fuse",
}
_COMMANDS = {name: folder for folder, names in _FOLDERS.items() for name in names.split()}


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn([record.getMessage()])


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(import_module(f"{__package__}.{_COMMANDS[cmd_name]}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("eventa_search"), _Warnings(logging.WARNING)
        logger.addHandler(handler)
        # A library may give the root logger a handler, which would print each warning again.
        logger.propagate = False
        try:
            return super().invoke(ctx)
        except EventaError as error:
            raise click.ClickException(printable(str(error))) from error
        finally:
            logger.removeHandler(handler)
            logger.propagate = True


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eventa-search")
def main() -> None:
    """Search a news archive: find the photo that a text means, or the story behind a photo."""
