"""Which of an article's photos is being captioned, and where in the article it sits."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats
from eventa_search.errors import RecipeError
from eventa_search.search.context import SearchContext
from eventa_search.search.photos.adapters import fitting_position
from eventa_search.search.tracing.answering.wording import cautions
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.pipeline import SourcePipeline
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.reranking.rerankers import FrameReranker
from eventa_search.search.tracing.verification import verify
from eventa_search.values import Article, Description, Photo, photos_of

_THUMBNAIL = 32
# Saving a photo again, at any size, moves its thumbnail's levels by less than this on average.
_SAME_PICTURE = 3.0


@dataclass(frozen=True)
class Identity:
    """The archive's photo that a given one is taken for, if any, and whether that was proved."""

    image_id: str | None = None
    proved: bool = False
    cautions: tuple[str, ...] = ()


def photo_record(context: SearchContext, article: Article, image_id: str | None) -> Photo | None:
    """The article's record of a photo, with a position if it had neither that nor a caption."""
    photos, manifest = photos_of(article), context.snapshot.manifest
    for number, listed in enumerate(photos):
        if listed.id != image_id:
            continue
        photo = _with_embedded(context, listed)
        if photo.position is not None or photo.caption or len(photos) == 1:
            return photo
        # Page order is trusted until the index has measured that it says nothing about the text.
        if manifest.adapter is None or manifest.position_trust > 0:
            return replace(photo, position=(number + 0.5) / len(photos) if number else 0.0)
        return replace(photo, position=fitting_position(context, article.id, photo.id))
    return None


def loose_photo_record(context: SearchContext, image_id: str) -> Photo:
    """A photo that no article uses. If its file has no caption, its keywords serve as one."""
    photo = _with_embedded(context, Photo(image_id))
    keywords = context.tables.embedded_descriptions([image_id])[image_id].keywords
    return replace(photo, caption=photo.caption or ", ".join(keywords) or None)


def adds_to_evidence(context: SearchContext, article: Article) -> bool:
    """Would a caption be any different for knowing which of the article's photos it is of?"""
    photos = [_with_embedded(context, photo) for photo in photos_of(article)]
    return len(photos) > 1 or any(
        p.caption or p.date or p.metadata or p.position is not None for p in photos
    )


def identify_photo(context: SearchContext, article: Article, image: Image.Image) -> Identity:
    """Which of the article's photos `image` is a copy of."""
    found = (context.tables.photo_row(photo.id) for photo in photos_of(article))
    rows = [row for row in found if row is not None and context.tables.usable_photos[row]]
    if not rows:
        return Identity()
    return _plain_copy(context, rows, image) or _edited_copy(context, rows, image)


def _plain_copy(context: SearchContext, rows: list[int], image: Image.Image) -> Identity | None:
    """Needs no model and no photo stage. Alike thumbnails only say which photos to check."""
    query, wanted = QueryPhoto(image), _thumbnail(image)
    [pose] = query.new_poses(["whole"])
    alike = []
    for row, photo in zip(rows, context.tables.stored_photos(rows), strict=True):
        if original := Candidate(row, photo, photo.file(context.photo_root), pose).original:
            distance = float(np.abs(_thumbnail(original.image()) - wanted).mean())
            if distance < _SAME_PICTURE:
                alike.append((distance, photo.id, original))
    for _, image_id, original in sorted(alike):
        guess = FrameReranker().compare(pose, original).guesses[0]
        if proof := verify(query, pose.picture, original, guess).proof:
            return Identity(image_id, proved=True, cautions=cautions(proof))
    return None


def _edited_copy(context: SearchContext, rows: list[int], image: Image.Image) -> Identity:
    allowed = np.zeros_like(context.tables.usable_photos)
    allowed[rows] = True
    try:
        tracer = SourcePipeline(context, allowed)
    except RecipeError:
        # The index has no photo stage, which a known article's caption can do without.
        return Identity()
    (hits,) = tracer.search([image], 1)
    # A recipe that proves nothing has only likeness to go by.
    if hits and (hits[0].verified or not context.recipe.source.verifiers):
        return Identity(hits[0].image_id, bool(hits[0].verified), cautions(hits[0].proof))
    return Identity()


def _thumbnail(image: Image.Image) -> Floats:
    return np.asarray(image.resize((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX), np.float32)


def _with_embedded(context: SearchContext, photo: Photo) -> Photo:
    """The archive's record of a photo, with what its file says where the record is silent."""
    own = context.tables.embedded_descriptions([photo.id]).get(photo.id, Description())
    both = Description.of(photo).over(own)
    metadata = {**both.metadata, "credit": both.credit} if both.credit else both.metadata
    return replace(photo, caption=both.caption, date=photo.date or own.date, metadata=metadata)
