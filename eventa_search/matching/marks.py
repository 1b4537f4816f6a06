"""Comparing two plain pictures mark by mark.

Where lettering is all that a picture has, another word is no edit of it, but another picture.
"""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.matching.registration import Overlay
from eventa_search.matching.repainting import blurred, grey, recoloured

MARKS_SIDE = 352
_RIM = 4
_GRAIN = 0.8
_LETTER, _AROUND_A_LETTER = (7, 7), np.ones((11, 11))
# In levels of 255, and as a share of the contrast around a letter.
_MOST_GROUND_ERROR, _LEAST_CONTRAST, _MOST_MARK_ERROR = 8, 30, 0.3
_LEGIBLE_BLURS, _HEAVY_BLURS = (0.6, 1.0, 1.5, 2.2), (3.2, 4.5, 6.3)


def have_the_same_marks(overlay: Overlay, *, has_shapes: bool) -> bool:
    """Whether nothing was added, removed or rewritten. `overlay` has `MARKS_SIDE` squared pixels.

    Broad shapes identify a picture through blur and recolouring. With none, the lettering must be
    legible and the ground must keep its colour, since under a watermark the ground is the picture.
    """
    seen = overlay.inside(_RIM)
    copy, original = (x.astype(np.float32) for x in (overlay.query.pixels, overlay.original))
    if not seen.any() or not (has_shapes or _have_one_ground(copy, original, seen)):
        return False
    blurs = _LEGIBLE_BLURS + _HEAVY_BLURS if has_shapes else _LEGIBLE_BLURS
    copy, original = _equally_sharp(copy, original, seen, blurs)
    found, wanted = grey(copy), grey(recoloured(original, copy, seen))
    error = cv2.blur(np.abs(found - wanted) * seen, _LETTER)
    contrast = np.maximum(_contrast(found), _contrast(wanted)) + _LEAST_CONTRAST
    return bool(((error - np.median(error[seen])) / contrast)[seen].max() <= _MOST_MARK_ERROR)


def _have_one_ground(copy: Floats, original: Floats, seen: Mask) -> bool:
    error = np.abs(blurred(copy - original, 4.0)).max(axis=2)
    return bool(np.percentile(error[seen], 75) <= _MOST_GROUND_ERROR)


def _equally_sharp(
    copy: Floats, original: Floats, seen: Mask, blurs: tuple[float, ...]
) -> tuple[Floats, Floats]:
    """Both without their grain, and the sharper blurred until it is most like the other."""
    details = [blurred(grey(x), _GRAIN) - blurred(grey(x), 4.0) for x in (copy, original)]

    def likeness(sigmas: tuple[float, float]) -> float:
        a, b = (blurred(x, sigma)[seen] for x, sigma in zip(details, sigmas, strict=True))
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))

    choices = [(0.0, 0.0), *((0.0, s) for s in blurs), *((s, 0.0) for s in _LEGIBLE_BLURS)]
    here, there = np.hypot(max(choices, key=likeness), _GRAIN)
    return blurred(copy, here), blurred(original, there)


def _contrast(tone: Floats) -> Floats:
    return cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, _AROUND_A_LETTER)
