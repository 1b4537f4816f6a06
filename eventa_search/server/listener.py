"""The socket, and the HTTP server on it."""

import socket
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from eventa_search.errors import InputError
from eventa_search.search.arguments import MOST_QUERY_CHARACTERS
from eventa_search.server.access_token import check_strength, missing_token
from eventa_search.server.guard import is_loopback

# In a URL, one character takes up to twelve bytes.
_MOST_HEADER_BYTES = 12 * MOST_QUERY_CHARACTERS + 65_536
_MOST_CONNECTIONS = 512
_SECONDS_TO_FINISH = 10


class Listener:
    """Made before anything slow, so that a port in use is reported at once."""

    def __init__(self, host: str, port: int, token: str | None = None) -> None:
        _check_access(host, token)
        self.token = token
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family)
        except (OSError, TypeError) as error:
            raise InputError(
                f"cannot listen on {host}, port {port}: {error}. Choose another with --port."
            ) from error
        # Otherwise each small answer on a kept connection waits 40 ms for an acknowledgement.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self.socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        log_level="warning",
        # A log of requests would hold every query.
        access_log=False,
        h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def _check_access(host: str, token: str | None) -> None:
    if token is not None:
        check_strength(token)
    elif not is_loopback(host):
        raise missing_token(host)
