"""The page, the API and the guard as one application, and the status that each failure gets."""

import mimetypes
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from eventa_search.errors import (
    EventaError,
    InputError,
    ModelError,
    NotIndexedError,
    RecipeError,
    RefreshError,
)
from eventa_search.search.searcher import Searcher
from eventa_search.server import desk_routes
from eventa_search.server.disclosure import told_error
from eventa_search.server.guard import STATIC, Guard
from eventa_search.server.lanes import Lanes
from eventa_search.server.replies import Reply, refusal
from eventa_search.server.routes import Service, api

_STATUSES = {
    NotIndexedError: 404,
    InputError: 400,
    RecipeError: 409,
    ModelError: 502,
    RefreshError: 503,
}
_FAULTS = {"extra_forbidden": "this route has no such parameter", "missing": "it is required"}

# Windows may have another type registered, and a browser would then refuse the scripts.
mimetypes.add_type("text/javascript", ".js")


def make_app(
    searcher: Searcher, *, token: str | None = None, lanes: Lanes | None = None
) -> FastAPI:
    app = FastAPI(
        title="eventa-search",
        version="1",
        # FastAPI's own documentation pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        exception_handlers={
            EventaError: _foreseen,
            RequestValidationError: _invalid,
            HTTPException: _refused,
        },
    )
    app.state.service = Service(searcher, lanes or Lanes(), has_token=bool(token))
    app.include_router(desk_routes.api)
    app.include_router(api)
    app.add_route("/", lambda _: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: FileResponse(STATIC / "docs.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(_head_as_get)
    app.add_middleware(Guard, token=token)
    return app


def _head_as_get(app: ASGIApp) -> ASGIApp:
    """Health checks send HEAD, which FastAPI's routes refuse. The HTTP server drops the body."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        is_head = scope.get("method") == "HEAD"
        await app({**scope, "method": "GET"} if is_head else scope, receive, send)

    return handle


async def _foreseen(request: Request, error: EventaError) -> Reply:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
    return refusal(status, told_error(error, request.app.state.service.searcher.path))


async def _invalid(_: Request, error: RequestValidationError) -> Reply:
    return refusal(400, " ".join(map(_fault, error.errors())))


async def _refused(_: Request, error: HTTPException) -> Reply:
    return refusal(error.status_code, error.detail, error.headers)


def _fault(error: dict[str, Any]) -> str:
    name = error["loc"][-1]
    if name in ("photo", "body"):
        return "photo: send the file itself, in a multipart field of that name."
    return f"{name}: {_FAULTS.get(error['type'], error['msg'])}."
