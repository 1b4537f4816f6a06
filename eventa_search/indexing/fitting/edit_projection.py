"""The projection that brings edited copies of a photo close to the original."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.encoding.photo_reading import read_photo
from eventa_search.errors import PhotoError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.vectors.projection import Projection
from eventa_search.parallel import in_threads
from eventa_search.progress import progress
from eventa_search.recipes.stages import VisionStage

if TYPE_CHECKING:
    from eventa_search.models.encoders.photo_input import Pixels
    from eventa_search.models.encoders.vision import VisionEncoder

# In a smaller archive the shortlist holds every photo, so a projection would add nothing.
FEWEST_PHOTOS = 50
_PHOTOS_A_STEP = 128
_EDITED_SIDE = 480


def fit_edit_projection(
    photos: Sequence[StoredPhoto],
    originals: Callable[[Sequence[int]], Floats],
    encoder: "VisionEncoder",
    stage: VisionStage,
) -> Projection | None:
    """Fit on the archive's distinct photos. None leaves the stage's projection as it is.

    `originals` gives the stored raw vectors of the photos at some places in `photos`.
    """
    from eventa_search.ranking.edit_whitening import edit_whitening

    sample = np.random.default_rng(0).permutation(len(photos))[: stage.edited_copies].tolist()
    copies = _encode_copies({place: photos[place] for place in sample}, encoder)
    # The photo files may have moved, and a few stragglers should not replace a good fit.
    if 2 * len(copies) < len(sample):
        return None
    return Projection(*edit_whitening(originals(list(copies)), np.stack(list(copies.values()))))


def _encode_copies(photos: dict[int, StoredPhoto], encoder: "VisionEncoder") -> dict[int, Floats]:
    places, vectors = list(photos), dict[int, Floats]()
    with progress(label="Learning edits", unit="photos", total=len(places)) as bar:
        for start in range(0, len(places), _PHOTOS_A_STEP):
            step = places[start : start + _PHOTOS_A_STEP]
            copies = in_threads(lambda place: _edited_copy(photos[place], encoder), step)
            made = {p: copy for p, copy in zip(step, copies, strict=True) if copy is not None}
            vectors.update(zip(made, encoder.encode(list(made.values())), strict=True))
            bar.update(len(step))
    return {place: vector for place, vector in vectors.items() if np.isfinite(vector).all()}


def _edited_copy(photo: StoredPhoto, encoder: "VisionEncoder") -> "Pixels | None":
    """The model's input for a copy that was edited, and then framed as a query is."""
    from eventa_search.imaging.edits import EDITS, choose_edits, edited
    from eventa_search.imaging.views import View, nested_pictures

    try:
        image = read_photo(photo, size=_EDITED_SIDE // 2)
    except PhotoError:
        return None
    image.thumbnail((_EDITED_SIDE, _EDITED_SIDE))
    rng = np.random.default_rng(list(photo.digest or b""))
    # A search tries all four turns, so the projection need not spend itself on them.
    copy = edited(image, choose_edits(rng, EDITS.keys() - {"quarter_turn"}), rng)
    return encoder.prepare(nested_pictures(View.of(copy))[0].image())
