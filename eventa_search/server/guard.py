"""Who may ask, checked before a request's body is read, and what a browser may do with answers."""

from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eventa_search.server.access_token import AccessToken, WrongGuesses
from eventa_search.server.questions import MOST_UPLOAD_BYTES
from eventa_search.server.replies import refusal

STATIC = Path(__file__).with_name("static")
_TOO_LARGE = f"the upload is over the limit of {MOST_UPLOAD_BYTES // 10**6} MB. Scale it down."

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # The page's URL holds the query, which an article's own site should not learn.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    """With no token, only requests addressed to this machine. With one, only those that bear it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._access = _TokenCheck(token) if token else _check_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        stop = _check_site(request) or self._access(request) or _check_length(request)
        await (stop or self._app)(scope, _limited(receive), send_with_headers)


class _TokenCheck:
    def __init__(self, token: str) -> None:
        self._token = AccessToken(token)
        self._wrong = WrongGuesses()

    def __call__(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if path.startswith("/static/"):
            return None
        if (request.method, path) == ("DELETE", "/session"):
            return self._token.signed_out()
        # The right token waits too, or the answer would still tell a guesser when to stop.
        if seconds := self._wrong.seconds_to_wait(request):
            cause = f"too many wrong tokens came from your address. Wait {seconds} seconds."
            return _turned_away(path, 429, cause, {"Retry-After": str(seconds)})
        is_signing_in = (request.method, path) == ("POST", "/session")
        if self._token.is_sent(request):
            return self._token.signed_in(request) if is_signing_in else None
        if not is_signing_in and self._token.has_session(request):
            return None
        self._wrong.add(request)
        cause = "the token is missing or wrong. Send it as Authorization: Bearer TOKEN."
        return _turned_away(path, 401, cause, _CHALLENGE)


def _turned_away(path: str, status: int, cause: str, headers: dict[str, str]) -> Response:
    if path in ("/", "/docs"):
        return HTMLResponse((STATIC / "sign-in.html").read_bytes(), status, headers)
    return refusal(status, cause, headers)


def _check_host(request: Request) -> Response | None:
    """A site that points its own name at this machine could otherwise read the archive."""
    # A proxy gives its own name for this machine, whoever it is asking for.
    if any(name in request.headers for name in _PROXY_HEADERS):
        return refusal(403, "this request came through a proxy, which needs --token.")
    host = request.headers.get("host", "")
    with suppress(ValueError):
        if "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or ""):
            return None
    return refusal(400, f"the Host header {host!r} is not this machine. Other names need --token.")


def _check_site(request: Request) -> Response | None:
    """Another site may link here, but not have its visitors' browsers ask for things."""
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return None
    if site := headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        origin = headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] == headers.get("host")
    return None if is_ours else refusal(403, "requests from other sites' pages are refused.")


def _check_length(request: Request) -> Response | None:
    is_too_large = int(request.headers.get("content-length", 0)) > MOST_UPLOAD_BYTES
    return refusal(413, _TOO_LARGE) if is_too_large else None


def _limited(receive: Receive) -> Receive:
    """For a body of unstated length. Starlette's own limit would not say what the limit is."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > MOST_UPLOAD_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return receive_within_limit
