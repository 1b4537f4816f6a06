"""The secret that users give: what makes a good one, its cookie, and the limit on guessing it."""

import hmac
import re
import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

from eventa_search.errors import InputError

MOST_WRONG_GUESSES = 10
GUESSING_SECONDS = 60
SESSION_SECONDS = 30 * 24 * 3600

_FEWEST_CHARACTERS = 16
_FEWEST_GUESSES_NEEDED = 10**14
_LONGEST_JUDGED = 72
_MAKE_ONE = "export EVENTA_TOKEN=$(python -c 'import secrets; print(secrets.token_urlsafe())')"
_COOKIE = "eventa-"
# Each server on a host has a cookie, and each cookie that is read is one more guess.
_MOST_COOKIES = 8


def check_strength(token: str) -> None:
    from zxcvbn import zxcvbn

    if not re.fullmatch(r"[!-~]+", token):
        cause = "be ASCII letters, digits or punctuation, with no spaces"
    elif len(token) < _FEWEST_CHARACTERS:
        cause = f"have at least {_FEWEST_CHARACTERS} characters"
    elif zxcvbn(token[:_LONGEST_JUDGED], ["eventa"])["guesses"] < _FEWEST_GUESSES_NEEDED:
        cause = "be harder to guess"
    else:
        return
    raise InputError(f"the token must {cause}. Make a good one with: {_MAKE_ONE}")


def missing_token(host: str) -> InputError:
    return InputError(
        f"other machines could reach {host!r}, so the server needs a token. "
        f"Make one with: {_MAKE_ONE}"
    )


class AccessToken:
    """A program sends the token itself. A browser trades it for a cookie, which images carry."""

    def __init__(self, token: str) -> None:
        self._token = token
        # Cookies ignore ports, so two servers on one host need two names.
        self._cookie = _COOKIE + self._signature("name")[:4]

    def is_sent(self, request: Request) -> bool:
        return any(_same(given, self._token) for given in _bearers(request))

    def has_session(self, request: Request) -> bool:
        for cookie in _cookies(request):
            end, _, signature = cookie.partition(".")
            if _same(signature, self._signature(f"session {end}")) and time.time() < int(end):
                return True
        return False

    def signed_in(self, request: Request) -> Response:
        response, secure = Response(status_code=204), request.scope["scheme"] == "https"
        end = int(time.time()) + SESSION_SECONDS
        session = f"{end}.{self._signature(f'session {end}')}"
        response.set_cookie(self._cookie, session, SESSION_SECONDS, secure=secure, httponly=True)
        return response

    def signed_out(self) -> Response:
        response = Response(status_code=204)
        response.delete_cookie(self._cookie, httponly=True)
        return response

    def _signature(self, text: str) -> str:
        return hmac.new(self._token.encode(), text.encode(), "sha256").hexdigest()


class WrongGuesses:
    """Each address's wrong tokens and cookies, forgotten together once a minute.

    One that is repeated counts once, so a page with an old cookie locks nobody out.
    """

    def __init__(self) -> None:
        self._guesses: dict[str, set[int]] = {}
        self._until = 0.0

    def seconds_to_wait(self, request: Request) -> int:
        left = self._until - time.monotonic()
        is_barred = left > 0 and len(self._guesses.get(_address(request), ())) >= MOST_WRONG_GUESSES
        return int(left) + 1 if is_barred else 0

    def add(self, request: Request) -> None:
        if time.monotonic() >= self._until:
            self._guesses, self._until = {}, time.monotonic() + GUESSING_SECONDS
        for guess in (*_bearers(request), *_cookies(request)):
            self._guesses.setdefault(_address(request), set()).add(hash(guess))


def _bearers(request: Request) -> list[str]:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return [given] if scheme.lower() == "bearer" else []


def _cookies(request: Request) -> list[str]:
    """Anyone can work out a cookie from a guess at the token, so it is a guess too."""
    ours = [value for name, value in request.cookies.items() if name.startswith(_COOKIE)]
    return ours[-_MOST_COOKIES:]


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(), wanted.encode())
