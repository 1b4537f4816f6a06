"""The API for a picture desk: searching, counting, more of the same, and a shortlist's files."""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

from fastapi import Depends, File, Query, Response
from starlette.responses import StreamingResponse

from eventa_search.hits import Hits, PhotoHit
from eventa_search.server import questions, replies
from eventa_search.server.replies import Reply, with_urls
from eventa_search.server.routes import Served, no_query, router
from eventa_search.server.shortlist import packed

api = router()


@api.get("/images", response_model=replies.ImagesReply)
async def images(service: Served, asked: Annotated[questions.ImagesQuestion, Query()]) -> Reply:
    """The photos that a text describes, best first. With no text, the newest."""
    search = service.searcher.search_images
    return await _photos(
        service, lambda: search(asked.q, asked.k, group=asked.group, **asked.filters)
    )


@api.get("/articles", response_model=replies.ArticlesReply)
async def articles(service: Served, asked: Annotated[questions.TextQuestion, Query()]) -> Reply:
    """The articles that a text describes, best first. With no text, the newest."""

    def search() -> replies.ArticlesReply:
        hits = service.searcher.search_articles(asked.q, asked.k, **asked.filters)
        return replies.ArticlesReply(hits, hits.warnings, hits.absent, hits.suggestion)

    return await service.answer(service.lanes.searches, search)


@api.get("/similar", response_model=replies.ImagesReply)
async def similar(service: Served, asked: Annotated[questions.SimilarQuestion, Query()]) -> Reply:
    """More photos like one of the archive's."""

    def search() -> Hits[PhotoHit]:
        # An unknown id would otherwise be taken for the path of a file on this machine.
        known = service.searcher.photo(asked.id).image_id
        return service.searcher.similar(known, asked.k, group=asked.group, **asked.filters)

    return await _photos(service, search)


@api.post("/similar", response_model=replies.ImagesReply, dependencies=[Depends(no_query)])
async def similar_to_upload(
    service: Served, asked: Annotated[questions.SimilarUploadQuestion, File()]
) -> Reply:
    """More photos like an uploaded one."""
    search, photo = service.searcher.similar, asked.photo.file
    return await _photos(
        service, lambda: search(photo.read(), asked.k, group=asked.group, **asked.filters)
    )


@api.get("/facets", response_model=replies.FacetsReply)
async def facets(service: Served, asked: Annotated[questions.FacetsQuestion, Query()]) -> Reply:
    """How many of the matching photos, or articles, have each value of a field."""

    def count() -> replies.FacetsReply:
        counts = service.searcher.facets(
            asked.field, asked.q, articles=asked.articles, **asked.filters
        )
        largest = [replies.Facet(*entry) for entry in islice(counts.items(), asked.k)]
        return replies.FacetsReply(largest, len(counts))

    return await service.answer(service.lanes.searches, count)


@api.get("/fields", response_model=replies.FieldsReply)
async def fields(service: Served) -> Reply:
    """The fields that a filter or a facet can name."""
    searcher = service.searcher
    return await service.answer(
        service.lanes.searches, lambda: replies.FieldsReply(searcher.fields())
    )


@api.get(
    "/shortlist", response_class=Response, responses={200: {"content": {"application/zip": {}}}}
)
async def shortlist(
    service: Served, asked: Annotated[questions.ShortlistQuestion, Query()]
) -> Response:
    """A ZIP of the originals, with a table of their captions, credits and rights."""
    chunks = await service.run(
        service.lanes.exports, lambda: packed(service.searcher, service.photos, asked.id)
    )
    headers = {"Content-Disposition": "attachment; filename=shortlist.zip"}
    return StreamingResponse(chunks, headers=headers, media_type="application/zip")


async def _photos(service: Served, search: Callable[[], Hits[PhotoHit]]) -> Reply:
    def reply() -> replies.ImagesReply:
        found = search()
        hits = [replies.ImageHit(**with_urls(hit)) for hit in found]
        return replies.ImagesReply(hits, found.warnings, found.absent, found.suggestion)

    return await service.answer(service.lanes.searches, reply)
