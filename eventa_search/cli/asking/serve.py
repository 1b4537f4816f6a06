"""`eventa-search serve`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eventa_search.cli import options
from eventa_search.cli.output import say

if TYPE_CHECKING:
    from eventa_search.server.listener import Listener

LOOPBACK = "127.0.0.1"

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    show_default=True,
    help="The port to serve on; 0 takes any free one.",
)


@click.command()
@options.index_argument
@port_option
@click.option(
    "--host", default=LOOPBACK, show_default=True, help="Any but a loopback address needs a token."
)
@click.option(
    "--token", envvar="EVENTA_TOKEN", show_envvar=True, help="A secret that every user must give."
)
@options.moved_photos_option
@options.searcher_options
def serve(index: Path, port: int, host: str, token: str | None, **searcher_options: Any) -> None:
    """Serve a search page and an HTTP API for INDEX."""
    from eventa_search.server.listener import Listener

    with Listener(host, port, token) as listener:
        serve_until_stopped(listener, index, **searcher_options)


def serve_until_stopped(
    listener: "Listener", index: Path, *, launch: bool = False, **searcher_options: Any
) -> None:
    """`launch` opens the page in the user's browser."""
    from eventa_search.search.searcher import Searcher
    from eventa_search.server.app import make_app
    from eventa_search.server.listener import http_server

    with Searcher(index, follow=True, **searcher_options) as searcher:
        click.echo("Loading the models…", err=True)
        searcher.warm_up()
        server = http_server(make_app(searcher, token=listener.token))
        # The server raises its signal again once it has stopped, and either one is a clean exit.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            say(f"Ready at {listener.url} (Ctrl-C stops it)")
            if launch:
                click.launch(listener.url)
            server.run([listener.socket])
