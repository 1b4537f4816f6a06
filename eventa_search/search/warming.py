"""Loading every model ahead of need, by asking each kind of question once."""

import logging
from collections.abc import Callable

import numpy as np
from PIL import Image

from eventa_search.captioning.captioners import CaptionWriter
from eventa_search.errors import RecipeError
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.selection import Selection
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.search.seeing import sight_of
from eventa_search.search.tracing.pipeline import SourcePipeline

_log = logging.getLogger(__name__)


def warm_up(context: SearchContext) -> None:
    live = np.flatnonzero(context.tables.articles.live)[:1]
    # Rerankers load only when they have candidates, so the query must match something.
    sample = " ".join(f"{a.title} {a.text[:200]}" for a in context.tables.stored_articles(live))
    text, photo = f"news {sample}", Image.radial_gradient("L").convert("RGB")
    every_link = Selection().of_links(context)
    _try("Searching", lambda: PhotoPipeline(context).search([text], 10, every_link)[0].warnings)
    _try("Tracing", lambda: SourcePipeline(context).search([photo], 1)[0].warnings)
    CaptionWriter(context.recipe.caption.captioner, context.recipe, context.models)
    sight_of(context, photo, None, [])


def _try(task: str, ask: Callable[[], tuple[str, ...]]) -> None:
    try:
        warnings = ask()
    except RecipeError as error:
        warnings = (f"{task} will be refused: {error}",)
    for warning in warnings:
        _log.warning(warning)
