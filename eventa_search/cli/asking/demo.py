"""`eventa-search demo`."""

import sys
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from eventa_search.cli.asking.serve import LOOPBACK, port_option, serve_until_stopped
from eventa_search.cli.options import strict_option
from eventa_search.cli.output import say


@click.command()
@click.option("--folder", metavar="DIR", help="Keep the archive and its index in this folder.")
@click.option("--recipe", metavar="NAME|FILE", help="The recipe to build with.")
@click.option("--serve", is_flag=True, help="Open the web page on it.")
@port_option
@strict_option
def demo(folder: str | None, recipe: str | None, serve: bool, port: int, strict: bool) -> None:
    """Build a small archive and show both tracks on it."""
    from eventa_search.demo.tour import tour

    with nullcontext(folder) if folder else TemporaryDirectory(prefix="eventa-demo-") as place:
        if serve:
            _serve(Path(place), recipe, strict, port)
            return
        for line in tour(Path(place), recipe=recipe, strict=strict, kept=bool(folder)):
            say(line)


def _serve(folder: Path, recipe: str | None, strict: bool, port: int) -> None:
    from eventa_search.demo.archive import write_archive
    from eventa_search.demo.tour import build, suggestions
    from eventa_search.server.listener import Listener

    with Listener(LOOPBACK, port) as listener:
        archive = write_archive(folder)
        for line in chain(build(archive, recipe, strict), suggestions(archive)):
            say(line)
        serve_until_stopped(listener, archive.index, launch=sys.stdout.isatty())
