"""Finding a part that was pasted into a query, in the photo that it was cut from."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import Alignment, fit_alignment, transform
from eventa_search.matching.keypoints import Keypoints, distinct_matches, keypoints_in
from eventa_search.matching.repainting import blurred, grey, grown

# The mask reaches a little beyond the part, whose own edge is blended.
_BLENDED_EDGE = 4
_FEWEST_PIXELS = 500
_MOST_OBLONG, _FLAT, _LEAST_SHADED = 4.5, 3, 0.48
_SIDES, _RATIO, _TOLERANCE, _FEWEST_INLIERS = (110, 260), 0.85, 3.0, 5
_MOST_ZOOM, _MOST_STRETCH = 8, 2.5
_WINDOW, _LEAST_VARIANCE = (11, 11), 3.0
_LEAST_CORRELATION, _LEAST_AGREEING = 0.75, 0.4


@dataclass(frozen=True, eq=False)
class Cutout:
    """A part of a query. In the box that `view` shows, `mask` marks it, gaps and all.

    `new` marks the pixels that are not the host's.
    """

    view: View
    mask: Mask
    new: Mask

    @classmethod
    def of(cls, view: View, mask: Mask, new: Mask) -> "Cutout":
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        box = view.boxed(np.array([(left, top), (left + width - 1, top + height - 1)]))
        return cls(box, *(x[top : top + height, left : left + width] for x in (mask, new)))

    @cached_property
    def core(self) -> Mask:
        return ~grown(np.pad(~self.mask, 1, constant_values=True), _BLENDED_EDGE)[1:-1, 1:-1]

    @property
    def outline(self) -> Floats:
        """A convex polygon around it, in the whole query's pixels."""
        hull = cv2.convexHull(cv2.findNonZero(self.mask.astype(np.uint8)))
        return transform(cv2.approxPolyDP(hull, 1, True).reshape(-1, 2), self.view.to_photo)

    @property
    def may_be_from_a_photo(self) -> bool:
        """A sticker is flat, and lettering is a strip in which the host shows through."""
        if self.core.sum() < _FEWEST_PIXELS or max(self.view.size) > _MOST_OBLONG * min(
            self.view.size
        ):
            return False
        tone = cv2.medianBlur(cv2.cvtColor(self.view.pixels, cv2.COLOR_RGB2GRAY), 3)
        is_shaded = cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, np.ones((3, 3))) > _FLAT
        return bool((is_shaded & ~grown(~self.new, 2))[self.core].mean() >= _LEAST_SHADED)

    @cached_property
    def keypoints(self) -> list[Keypoints]:
        """As it is, and mirrored."""
        side = np.sqrt(self.mask.size)
        view = self.view.scaled(np.clip(side, *_SIDES) / side)
        mask = cv2.resize(self.mask.astype(np.uint8), view.size)
        mirrored = np.ascontiguousarray(mask[:, ::-1])
        return [keypoints_in(view, "sift", mask), keypoints_in(view.mirrored(), "sift", mirrored)]


def locate_cutout(cutout: Cutout, donor: Keypoints) -> tuple[Alignment, float] | None:
    """Where the part lies in the donor, and the share of it whose detail is the same there."""
    for ours in cutout.keypoints:
        if len(ours.points) < 2 or len(donor.points) < 2:
            continue
        fit = fit_alignment(*distinct_matches(ours, donor, _RATIO), _TOLERANCE, affine=True)
        if fit is None or len(fit.points) < _FEWEST_INLIERS:
            continue
        fit = fit.moved(ours.view.to_photo, donor.view.to_photo)
        step = np.linalg.inv(donor.view.to_photo) @ fit.matrix @ cutout.view.to_photo
        if (share := _agreeing(cutout, donor.view, step / step[2, 2])) >= _LEAST_AGREEING:
            return fit, share
    return None


def _agreeing(cutout: Cutout, donor: View, step: Floats) -> float:
    most, least = np.linalg.svd(step[:2, :2], compute_uv=False)
    if not 1 / _MOST_ZOOM < least <= most < min(_MOST_ZOOM, _MOST_STRETCH * least):
        return 0.0
    # Whichever has the finer detail loses it.
    ours = blurred(grey(cutout.view.pixels.astype(np.float32)), max(1.0, 0.8 / least))
    theirs = blurred(grey(donor.pixels.astype(np.float32)), max(0.8, least))
    warp = step[:2].astype(np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    theirs = cv2.warpAffine(theirs, warp, cutout.view.size, flags=flags)
    # The same letters on another ground have the same edges, but not the same tones.
    a, b = (x[cutout.core] - x[cutout.core].mean() for x in (ours, theirs))
    if a @ b <= _LEAST_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b):
        return 0.0
    a, b = (x - blurred(x, 3.0) for x in (ours, theirs))
    has, wants, both = (cv2.blur(product, _WINDOW) for product in (a * a, b * b, a * b))
    detailed = cutout.core & (has > _LEAST_VARIANCE)
    agrees = detailed & (both > _LEAST_CORRELATION * np.sqrt(np.abs(has * wants)))
    return float(agrees.sum() / max(detailed.sum(), _FEWEST_PIXELS))
