"""A query as each `clip` stage reads it, with the photos that are nearest to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.recipes.stages import ClipStage
from eventa_search.search.context import SearchContext

# A text is about equally far from most photos, so a large index's codes rank them only roughly.
PHOTOS_FETCHED = 1000


@dataclass(frozen=True)
class PixelReading:
    index: VectorIndex
    vector: Floats
    nearest: Ints

    def cosines(self, photos: Ints) -> Floats:
        return np.where(
            self.index.present[photos], self.index.vectors(photos) @ self.vector, np.nan
        )


def read_for_pixels(
    context: SearchContext, texts: Sequence[str], allowed: Mask, warnings: list[str]
) -> list[dict[str, PixelReading]]:
    """For each text, the reading of each stage with a weight. `allowed` is for photo rows."""
    settings = context.recipe.photos
    readings: list[dict[str, PixelReading]] = [{} for _ in texts]
    for name in context.recipe.stages_of(ClipStage):
        if settings.weights.get(name) and (record := context.stage(name, warnings)):
            index = context.snapshot.vectors(record)
            encoder = context.models.encoder(record.settings_of(ClipStage))
            vectors = context.shared(
                (record.settings, *texts), partial(encoder.encode_texts, texts)
            )
            nearest: list[Ints] = [np.empty(0, np.int64)] * len(texts)
            if settings.nearest:
                found = index.search(vectors, max(settings.nearest, PHOTOS_FETCHED), allowed)
                nearest = [rows[: settings.nearest] for rows, _ in found]
            for of_text, vector, rows in zip(readings, vectors, nearest, strict=True):
                of_text[name] = PixelReading(index, vector, rows)
    return readings
