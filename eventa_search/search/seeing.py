"""A photo to be captioned, as the recipe's `clip` stage reads it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats, unit_length
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.captioning.seeing.vocabulary import Vocabulary
from eventa_search.errors import ModelError, RecipeError
from eventa_search.index.manifest import StageRecord
from eventa_search.models.recent import RecentVectors
from eventa_search.recipes.stages import ClipStage
from eventa_search.search.context import SearchContext

if TYPE_CHECKING:
    from eventa_search.models.encoders.clip import ClipEncoder

_BYTES_OF_TEXTS = 16 * 2**20


def sight_of(
    context: SearchContext, image: Image.Image | None, original: str | None, warnings: list[str]
) -> Sight | None:
    """`original` is the id of the archive's photo that `image` is a copy of.

    None where there is no stage to look with. A caption can do without one, so a stage that
    cannot be used is only a warning.
    """
    settings, names = context.recipe.caption, list(context.recipe.stages_of(ClipStage))
    if image is None or not names or not settings.look or settings.language != "english":
        return None
    try:
        record = context.stage(names[0], warnings)
        return _sight(context, record, image, original) if record else None
    except (ModelError, RecipeError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, ModelError) else error
        warnings.append(f"Captioned without looking at the photo: {cause}")
        return None


def _sight(
    context: SearchContext, record: StageRecord, image: Image.Image, original: str | None
) -> Sight:
    stage, models = record.settings_of(ClipStage), context.models
    encoder = models.encoder(stage)
    vocabulary = models.get(
        (stage, "phrases"),
        lambda: Vocabulary.encoded(encoder.encode_texts, models.probe(stage), stage.query_prompt),
    )
    recent = models.get((stage, "caption texts"), lambda: RecentVectors[str](_BYTES_OF_TEXTS))

    def encode(texts: Sequence[str]) -> Floats:
        return np.array(recent.get(texts, lambda new: [*encoder.encode_texts(new, whole=False)]))

    stored = _stored(context, record, original) if original else None
    return Sight(_encoded(encoder, image) if stored is None else stored, encode, vocabulary)


def _stored(context: SearchContext, record: StageRecord, image_id: str) -> Floats | None:
    row, index = context.tables.photo_row(image_id), context.snapshot.vectors(record)
    return index.vectors(np.array([row]))[0] if row is not None and index.present[row] else None


def _encoded(encoder: "ClipEncoder", image: Image.Image) -> Floats:
    return unit_length(encoder.encode([encoder.prepare(image)]))[0]
