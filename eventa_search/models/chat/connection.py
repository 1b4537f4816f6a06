"""OpenAI's client, held to the address and the key that the caller named."""

import os
import ssl
from functools import partial
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlsplit

import openai

from eventa_search.errors import RecipeError
from eventa_search.recipes.caption import CaptionSettings

ROUTE = "/chat/completions"


def connect(settings: CaptionSettings) -> openai.OpenAI:
    url = _base_url(settings.endpoint)
    http = openai.DefaultHttpxClient(
        # A redirect or a proxy would take the photo to an address that the caller did not give.
        follow_redirects=False,
        trust_env=False,
        verify=ssl.create_default_context(),
        event_hooks={"request": [partial(_set_headers, _authorization(settings.api_key_env))]},
    )
    return openai.OpenAI(
        base_url=url._replace(query="", fragment="").geturl(),
        default_query=dict(parse_qsl(url.query)),
        # The client insists on a key, and this one is never sent.
        api_key="unused",
        timeout=settings.timeout,
        max_retries=settings.retries,
        http_client=http,
    )


def _set_headers(authorization: dict[str, str], request: Any) -> None:
    """The client fills headers from OPENAI_* variables, which are meant for another server."""
    request.headers.clear()
    request.headers.update(
        {
            "Host": request.url.netloc.decode("ascii"),
            "User-Agent": "eventa-search",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.content)),
            **authorization,
        }
    )


def _base_url(endpoint: str | None) -> SplitResult:
    advice = "Give the server's address, as in --set caption.endpoint=http://HOST:PORT/v1."
    if endpoint is None:
        raise RecipeError(f"the server captioner has no default address. {advice}")
    try:
        url = urlsplit(endpoint)
        is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        url, is_sound = urlsplit(""), False
    if "@" in (url.netloc or endpoint):
        raise RecipeError("caption.endpoint holds a password. Use caption.api_key_env for a key.")
    if not is_sound or " " in url.netloc:
        raise RecipeError(f"caption.endpoint {endpoint!r} is not an http or https URL. {advice}")
    return url._replace(path=url.path.rstrip("/").removesuffix(ROUTE) or "/v1")


def _authorization(variable: str | None) -> dict[str, str]:
    if variable is None:
        return {}
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise RecipeError("caption.api_key_env must name an environment variable that holds a key.")
    return {"Authorization": f"Bearer {key}"}
