"""Comparing two plain pictures mark by mark.

Where lettering is all that a picture has, another word is no edit of it, but another picture.
"""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.matching.registration import Overlay
from eventa_search.matching.repainting import (
    HEAVY_BLURS,
    LEGIBLE_BLURS,
    blurred,
    equally_sharp,
    grey,
    recoloured,
)

MARKS_SIDE = 352
_RIM = 4
_LETTER, _AROUND_A_LETTER = (7, 7), np.ones((11, 11))
# In levels of 255, and as a share of the contrast around a letter.
_MOST_GROUND_ERROR, _LEAST_CONTRAST, _MOST_MARK_ERROR = 8, 30, 0.3


def have_the_same_marks(overlay: Overlay, *, has_shapes: bool) -> bool:
    """Whether nothing was added, removed or rewritten. `overlay` has `MARKS_SIDE` squared pixels.

    Broad shapes identify a picture through blur and recolouring. With none, the lettering must be
    legible and the ground must keep its colour, since under a watermark the ground is the picture.
    """
    seen = overlay.inside(_RIM)
    copy, original = (x.astype(np.float32) for x in (overlay.query.pixels, overlay.original))
    if not seen.any() or not (has_shapes or _have_one_ground(copy, original, seen)):
        return False
    blurs = LEGIBLE_BLURS + HEAVY_BLURS if has_shapes else LEGIBLE_BLURS
    copy, original, _ = equally_sharp(copy, original, seen, blurs)
    found, wanted = grey(copy), grey(recoloured(original, copy, seen))
    error = cv2.blur(np.abs(found - wanted) * seen, _LETTER)
    contrast = np.maximum(_contrast(found), _contrast(wanted)) + _LEAST_CONTRAST
    return bool(((error - np.median(error[seen])) / contrast)[seen].max() <= _MOST_MARK_ERROR)


def _have_one_ground(copy: Floats, original: Floats, seen: Mask) -> bool:
    error = np.abs(blurred(copy - original, 4.0)).max(axis=2)
    return bool(np.percentile(error[seen], 75) <= _MOST_GROUND_ERROR)


def _contrast(tone: Floats) -> Floats:
    return cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, _AROUND_A_LETTER)
