"""Whether two aligned pictures show the same detail throughout.

Matched points alone would not do: a shared logo gives dozens, and so does the unmoving background
of two frames of one scene. Here every part of the overlap has a say.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.framing import Pixels
from eventa_search.imaging.views import View
from eventa_search.matching.registration import Overlay, bent, lay_over
from eventa_search.matching.repainting import blur_of, blurred, grey, grown, paint_on, recoloured

_SIDE = 176
_RIM = 3
_NEAR_MISS = 0.25
_FINE_WINDOW, _COARSE_WINDOW, _COARSE_SCALE = 17, 33, 4.0
_LEAST_VARIANCE = 4.0
_LEAST_CORRELATION = 0.7


@dataclass(frozen=True, eq=False)
class Agreement:
    """How far a copy is explained by its original. Every number is a share.

    `of_area` and `of_all` are the agreeing detail, out of the overlap and out of all that has
    detail or is painted over. `lost` is the original's detail of which the copy shows no trace.
    `clashing` is the broad shapes that differ, and `shading` the error in tone against its range:
    these two tell smooth photos apart when a watermark is all the fine detail they have.
    `agreeing` marks the agreeing detail on the box around the overlap.
    """

    of_area: float
    of_all: float
    lost: float
    clashing: float
    shading: float
    agreeing: Mask

    @property
    def is_same_photograph(self) -> bool:
        enough = self.of_area >= 0.12 and self.of_all >= 0.5
        return enough and self.lost <= 0.08 and self.clashing <= 0.16 and self.shading <= 0.2

    @property
    def may_be_doctored(self) -> bool:
        """Whether enough agrees for the rest to be a part that was changed."""
        return self.of_area >= 0.15 and self.of_all >= 0.35

    @property
    def is_exact(self) -> bool:
        """What is asked of the rest, once the parts that differ are left out."""
        return self.is_same_photograph and self.of_all >= 0.75 and self.lost <= 0.04


def measure_agreement(query: View, original: View, matrix: Floats) -> Agreement | None:
    overlay = lay_over(query, original, matrix, _SIDE)
    straight = overlay and _either_way(overlay)
    if not overlay or not straight or straight.is_same_photograph or straight.of_all < _NEAR_MISS:
        return straight or None
    curved = _either_way(bent(overlay, _SIDE))
    return curved if curved and curved.is_same_photograph else straight


def agreement_outside(overlay: Overlay, changed: Mask) -> Agreement:
    query = overlay.query.scaled(_SIDE / np.sqrt(max(1, overlay.shared.sum())))
    original = cv2.resize(overlay.original, query.size, interpolation=cv2.INTER_AREA)
    kept = (overlay.inside(2 * _RIM) & ~grown(changed, _RIM)).astype(np.uint8)
    shared = cv2.resize(kept, query.size, interpolation=cv2.INTER_NEAREST) > 0
    return _compare(query.pixels, original, shared)


def _either_way(overlay: Overlay) -> Agreement | None:
    shared = overlay.inside(_RIM)
    if shared.sum() < _SIDE**2 / 4:
        return None
    forwards = _compare(overlay.query.pixels, overlay.original, shared)
    if forwards.is_same_photograph or forwards.of_all < _NEAR_MISS:
        return forwards
    # The archive's photo may be the one that is blurred or captioned.
    backwards = _compare(overlay.original, overlay.query.pixels, shared)
    return backwards if backwards.is_same_photograph else forwards


def _compare(copy_pixels: Pixels, original_pixels: Pixels, shared: Mask) -> Agreement:
    copy, original = copy_pixels.astype(np.float32), original_pixels.astype(np.float32)
    blur = blur_of(copy, original, shared)
    expected = recoloured(blurred(original, blur), copy, shared)
    paint = paint_on(copy, expected, shared)
    seen = shared & ~paint
    found, wanted = grey(copy), grey(expected)
    has, wants, both = _moments(found, wanted, seen, max(1.2, 0.7 * blur), _FINE_WINDOW)
    detailed = seen & (wants > _LEAST_VARIANCE)
    agrees = detailed & (both > _LEAST_CORRELATION * np.sqrt(np.abs(has * wants)))
    return Agreement(
        of_area=_share(agrees, shared),
        of_all=_share(agrees, detailed | paint | (seen & (has > 4 * _LEAST_VARIANCE))),
        lost=_share(detailed & ~agrees & (both < 0.5 * wants), detailed),
        clashing=_clashing(found, wanted, seen),
        shading=_shading(found, wanted, seen),
        agreeing=agrees,
    )


def _clashing(found: Floats, wanted: Floats, seen: Mask) -> float:
    has, wants, both = _moments(found, wanted, seen, _COARSE_SCALE, _COARSE_WINDOW)
    shaped = seen & (np.maximum(has, wants) > 1)
    return _share(shaped & (2 * both < 0.6 * (has + wants)), shaped)


def _shading(found: Floats, wanted: Floats, seen: Mask) -> float:
    if not seen.any():
        return 1.0
    tone, error = (_smooth(x, seen, _COARSE_SCALE)[seen] for x in (found, found - wanted))
    return float(np.percentile(np.abs(error), 75) / (tone.std() + 2))


def _moments(found: Floats, wanted: Floats, seen: Mask, scale: float, window: int) -> list[Floats]:
    """Around each pixel, the variance of each picture's detail at a scale, and their covariance."""
    a, b = (_smooth(x, seen, scale) - _smooth(x, seen, 3 * scale) for x in (found, wanted))
    weight, box = seen.astype(np.float32), (window, window)
    count = cv2.blur(weight, box) + 1e-3
    return [cv2.blur(product * weight, box) / count for product in (a * a, b * b, a * b)]


def _smooth(values: Floats, seen: Mask, sigma: float) -> Floats:
    """A blur to which hidden pixels add nothing."""
    weight = seen.astype(np.float32)
    return blurred(values * weight, sigma) / (blurred(weight, sigma) + 1e-4)


def _share(part: Mask, whole: Mask) -> float:
    return float(part.sum() / max(1, whole.sum()))
