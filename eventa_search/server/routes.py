"""The API. Each route hands its work, decoding and JSON included, to a lane."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Depends, File, Query, Request, Response
from starlette.responses import HTMLResponse

from eventa_search.errors import InputError
from eventa_search.imaging.decode import open_query
from eventa_search.search.reporting.document import data_url, report_html
from eventa_search.search.reporting.finding import find_sources
from eventa_search.search.searcher import Searcher
from eventa_search.server import questions, replies
from eventa_search.server.disclosure import told
from eventa_search.server.lanes import Lane, Lanes
from eventa_search.server.photos import PhotoCache, download_name, serving, version_of
from eventa_search.server.replies import Reply, with_urls

ResultT = TypeVar("ResultT")


class Service:
    """What the routes of one app share."""

    def __init__(self, searcher: Searcher, lanes: Lanes, *, has_token: bool) -> None:
        self.searcher, self.lanes, self.photos = searcher, lanes, PhotoCache()
        self.has_token = has_token
        self.request: Request | None = None

    async def run(self, lane: Lane, work: Callable[[], ResultT]) -> ResultT:
        return await lane.run(work, self.request)

    async def answer(self, lane: Lane, work: Callable[[], object]) -> Reply:
        return await self.run(lane, lambda: self._reply(vars(work())))

    def _reply(self, fields: dict[str, Any]) -> Reply:
        if "warnings" in fields:
            warnings = (told(warning, self.searcher.path) for warning in fields["warnings"])
            fields = fields | {"warnings": list(dict.fromkeys(warnings))}
        return Reply(fields)


async def _service(request: Request) -> Service:
    service = copy(request.app.state.service)
    service.request = request
    return service


async def no_query(request: Request) -> None:
    if name := next(iter(request.query_params), None):
        raise InputError(f"{name}: this route takes form fields, and nothing in its URL.")


async def _each_once(request: Request) -> None:
    """Of a field that is given twice, only the last would be read."""
    given = [*request.query_params.multi_items(), *(await request.form()).multi_items()]
    for name, count in Counter(name for name, _ in given).items():
        if count > 1 and not questions.is_repeatable(name, request.scope["path"]):
            raise InputError(f"{name}: it was given {count} times, and this route takes one.")


Served = Annotated[Service, Depends(_service)]

_REFUSED: dict[str, Any] = {"model": replies.Refusal, "description": "Refused"}


def router() -> APIRouter:
    refusals: dict[int | str, Any] = {"4XX": _REFUSED, "5XX": _REFUSED}
    return APIRouter(prefix="/api", responses=refusals, dependencies=[Depends(_each_once)])


api = router()


@api.post("/source", response_model=replies.SourceReply, dependencies=[Depends(no_query)])
async def source(service: Served, asked: Annotated[questions.SourceQuestion, File()]) -> Reply:
    """The articles that carry a photo, earliest first, and then its look-alikes."""

    def trace() -> replies.SourceReply:
        image = open_query(asked.photo.file.read())
        hits = service.searcher.search_by_image(image, asked.k)
        pictures = replies.pictures(hits, asked.k)
        return replies.SourceReply(
            summary=hits.summary,
            found=hits.found,
            differs=hits.differs,
            uses=pictures[0].uses if pictures else 0,
            earliest=pictures[0].earliest if pictures else None,
            pictures=pictures,
            unchecked=[replies.SourceHit(**with_urls(hit)) for hit in hits.unchecked[: asked.k]],
            hits=[replies.SourceHit(**with_urls(hit)) for hit in hits],
            warnings=hits.warnings,
            preview=data_url(image) if asked.preview else None,
        )

    return await service.answer(service.lanes.traces, trace)


@api.post("/check", response_model=replies.CheckReply, dependencies=[Depends(no_query)])
async def check(service: Served, asked: Annotated[questions.CheckQuestion, File()]) -> Reply:
    """Whether the archive contradicts what is claimed of a photo, with its words on each point."""

    def judge() -> replies.CheckReply:
        result = service.searcher.check(asked.photo.file.read(), asked.claim)
        values: dict[str, Any] = vars(result) | {
            "source": result.source and replies.SourceHit(**with_urls(result.source)),
            "pictures": replies.pictures(result.trace, questions.MOST_HITS),
        }
        del values["trace"]
        return replies.CheckReply(**values)

    return await service.answer(service.lanes.traces, judge)


@api.post("/report", response_class=HTMLResponse, dependencies=[Depends(no_query)])
async def report(service: Served, asked: Annotated[questions.ReportQuestion, File()]) -> Response:
    """A photo's trace, and the findings on any claim, to hand to an editor."""

    def write() -> Response:
        content = asked.photo.file.read()
        [finding] = find_sources(service.searcher, [open_query(content)], [asked.claim or None])
        page = report_html(finding, asked.photo.filename or "photo", content)
        return HTMLResponse(
            page, headers={"Content-Disposition": "attachment; filename=report.html"}
        )

    return await service.run(service.lanes.traces, write)


@api.post("/caption", response_model=replies.CaptionReply, dependencies=[Depends(no_query)])
async def caption(service: Served, asked: Annotated[questions.CaptionQuestion, File()]) -> Reply:
    """A caption from the photo's article, with the evidence for each sentence."""

    def write() -> replies.CaptionReply:
        searcher, photo = service.searcher, asked.photo.file.read()
        form: dict[str, Any] = {"style": asked.style, "words": asked.words}
        if asked.article_id:
            written = searcher.caption_article(asked.article_id, photo, **form)
        else:
            written = searcher.caption(photo, **form)
        hit = replies.SourceHit(**with_urls(written.source)) if written.source else None
        return replies.CaptionReply(
            written.text, hit, written.evidence, written.sentences, written.warnings
        )

    return await service.answer(service.lanes.captions, write)


@api.get("/article", response_model=replies.ArticleReply)
async def article(service: Served, asked: Annotated[questions.ArticleQuestion, Query()]) -> Reply:
    """One article's text and photos."""

    def read() -> replies.ArticleReply:
        found = service.searcher.full_article(asked.id)
        photos = [replies.article_photo(photo) for photo in found.photos]
        values: dict[str, Any] = vars(found) | {"photos": photos}
        return replies.ArticleReply(**values)

    return await service.answer(service.lanes.look_ups, read)


@api.get("/photo-details", response_model=replies.ImageHit)
async def photo_details(
    service: Served, asked: Annotated[questions.PhotoDetailsQuestion, Query()]
) -> Reply:
    """One photo's description, and the earliest article that uses it."""
    return await service.answer(
        service.lanes.look_ups,
        lambda: replies.ImageHit(**with_urls(service.searcher.photo(asked.id))),
    )


@api.get("/photo", response_class=Response, responses={200: {"content": {"image/*": {}}}})
async def photo(
    service: Served, request: Request, asked: Annotated[questions.PhotoQuestion, Query()]
) -> Response:
    """An indexed photo, provided that its file is still the one that was indexed."""

    def read() -> Response:
        file, digest = service.searcher.photo_file(asked.id)
        version = version_of(file, digest)
        # A browser asks again each time, so that a deleted photo is gone from its pages too.
        headers = {"ETag": f'"{version}-{asked.size}"', "Cache-Control": "private, no-cache"}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        if asked.size == "original":
            headers["Content-Disposition"] = (
                f"inline; filename*=UTF-8''{quote(download_name(file))}"
            )
        content, media_type = service.photos.read(file, digest, version, asked.size)
        return Response(content, headers=headers, media_type=media_type)

    with serving(asked.id):
        return await service.run(service.lanes.look_ups, read)


@api.get("/status", response_model=replies.StatusReply)
async def status(service: Served) -> Reply:
    """What the index holds now. It also serves as a health check."""

    def read() -> replies.StatusReply:
        style = service.searcher.settings["caption"]["style"]
        return replies.StatusReply(
            **vars(service.searcher.holdings()),
            style=style,
            has_token=service.has_token,
            unfinished=service.searcher.unfinished(),
        )

    return await service.answer(service.lanes.look_ups, read)
