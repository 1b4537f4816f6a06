"""Where a copy differs in content from its aligned original.

The original is first made as like the copy as blur and colour can make it. What is left is
measured against the error that the rest of the picture shows, since that is the copy's noise.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.matching.extent import without_fill
from eventa_search.matching.pasting import Cutout
from eventa_search.matching.registration import Overlay, bent
from eventa_search.matching.repainting import (
    HEAVY_BLURS,
    LEGIBLE_BLURS,
    blurred,
    equally_sharp,
    grey,
    grown,
    retoned,
)

DIFFERENCES_SIDE = 320
_RIM = 5
# Light, and two axes of colour, which JPEG keeps at half the detail.
_OPPONENTS = np.array([(0.3, 0.59, 0.11), (0.5, -0.42, -0.08), (-0.17, -0.33, 0.5)], np.float32)
_COLOUR_GRAIN, _NEIGHBOURHOOD = 2.0, 1.5
# In levels of 255, and as a share of the steepness of the edges nearby.
_LEAST_NOISE, _LEAST_SLIP = 1.5, 0.15
# In multiples of the noise: a region must reach the first, and extends as far as the second.
_SURE, _LIKELY = 7.0, 3.8
_FEWEST_SURE_PIXELS = 60
_GAP = 5
_SAME_COLOUR, _LEAST_SHIFT = 12, 6
_SAME_DETAIL = 0.75


@dataclass(frozen=True, eq=False)
class Differences:
    """`regions` are masks on `overlay`, the largest first. `blur` is the copy's, in pixels.

    `new` marks every pixel whose colour is not the original's.
    """

    overlay: Overlay
    regions: tuple[Mask, ...]
    new: Mask
    blur: float = 0.0
    is_recoloured: bool = False

    @property
    def changed(self) -> Mask:
        return np.any([np.zeros_like(self.overlay.shared), *self.regions], axis=0)

    @property
    def cutouts(self) -> tuple[Cutout, ...]:
        return tuple(Cutout.of(self.overlay.query, region, self.new) for region in self.regions)


def find_differences(overlay: Overlay) -> Differences:
    """`overlay` has `DIFFERENCES_SIDE` squared pixels."""
    overlay = without_fill(overlay)
    overlay = min(overlay, bent(overlay, DIFFERENCES_SIDE), key=_misfit)
    seen = overlay.inside(_RIM)
    if not seen.any():
        return Differences(overlay, (), seen)
    copy, original = (x.astype(np.float32) for x in (overlay.query.pixels, overlay.original))
    copy, original, blur = equally_sharp(copy, original, seen, LEGIBLE_BLURS + HEAVY_BLURS)
    # Colours can be turned to greys, but not back.
    if 3 * _colourfulness(original, seen) < _colourfulness(copy, seen):
        copy, original = original, copy
    # A blur carries the border further in.
    seen = overlay.inside(_RIM + round(2 * blur)) if blur > 1 else seen
    if not seen.any():
        return Differences(overlay, (), seen)
    expected = retoned(original, copy, seen)
    regions = _regions(_surprise(copy, expected, seen), overlay.shared)
    new = np.maximum.reduce(cv2.split(cv2.absdiff(copy, expected))) > _SAME_COLOUR
    shift = np.percentile(np.abs(expected[seen][::7] - original[seen][::7]).max(axis=1), 60)
    if is_recoloured := bool(shift > _LEAST_SHIFT):
        # No fit follows every filter, and where it fails the detail is still the same.
        details = [_detail(x) for x in (copy, original)]
        regions = tuple(
            r
            for r in regions
            if _correlation(details[0], details[1], grown(r, 2) & seen) < _SAME_DETAIL
        )
    return Differences(overlay, regions, new, blur, is_recoloured)


def _misfit(overlay: Overlay) -> float:
    details = (_detail(x.astype(np.float32)) for x in (overlay.query.pixels, overlay.original))
    return -_correlation(next(details), next(details), overlay.shared)


def _detail(pixels: Floats) -> Floats:
    tone = grey(pixels)
    return blurred(tone, 1.0) - blurred(tone, 3.0)


def _correlation(one: Floats, other: Floats, where: Mask) -> float:
    a, b = one[where], other[where]
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))


def _colourfulness(pixels: Floats, seen: Mask) -> float:
    colours = pixels[seen][::7] @ _OPPONENTS[1:].T
    return float(np.median(np.abs(colours - np.median(colours, axis=0)).sum(axis=1)))


def _surprise(copy: Floats, expected: Floats, seen: Mask) -> Floats:
    """Each pixel's error, in multiples of what is usual beside edges as steep as those near it."""
    weight = seen.astype(np.float32)
    errors = cv2.split(cv2.transform(copy - expected, _OPPONENTS))
    planes = cv2.split(cv2.transform(expected, _OPPONENTS))
    total = np.zeros_like(weight)
    for error, plane, grain in zip(errors, planes, (0, _COLOUR_GRAIN, _COLOUR_GRAIN), strict=True):
        energy = blurred(blurred(error * weight, grain) ** 2, _NEIGHBOURHOOD)
        slopes = (cv2.Sobel(plane, -1, *axis, scale=1 / 8) ** 2 for axis in ((1, 0), (0, 1)))
        edges = blurred(np.add(*slopes), _NEIGHBOURHOOD + grain)
        floor, slip = _noise(energy[seen][::7], edges[seen][::7])
        total += energy / (floor + slip * edges)
    return np.sqrt(total) * weight


def _noise(energy: Floats, edges: Floats) -> tuple[float, float]:
    """The usual squared error where the picture is smooth, and its growth with the edges."""
    is_steep = edges > np.percentile(edges, 70)
    floor = float(np.median(energy[~is_steep]))
    slip = float(np.median(energy[is_steep] / edges[is_steep])) if is_steep.any() else 0.0
    return floor + _LEAST_NOISE**2, slip + _LEAST_SLIP**2


def _regions(surprise: Floats, shared: Mask) -> tuple[Mask, ...]:
    """A pasted thing matches its ground here and there by chance, so small gaps are bridged."""
    likely = grown(~grown(surprise <= _LIKELY, 1), 1)
    count, labels = cv2.connectedComponents(grown(likely, _GAP).astype(np.uint8))
    sure = np.bincount(labels[likely & (surprise > _SURE)], minlength=count)
    regions = [
        ~grown(labels != label, _GAP) & shared
        for label in np.flatnonzero(sure >= _FEWEST_SURE_PIXELS)
    ]
    return tuple(sorted(filter(np.any, regions), key=np.count_nonzero, reverse=True))
