"""Undoing a tilt that kept the photo's size, and so cut off its corners and left blank ones."""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.framing import Pixels
from eventa_search.imaging.views import View, frame_corners

_WORKING_SIDE = 200
_SAME_COLOUR = 7
_LEAST_DEGREES, _SAME_DEGREES = 6, 4
# The blank corners' straight edges, as a share of the picture's side.
_LEAST_EDGE = 0.4


def levelled(view: View) -> View | None:
    """The picture, turned until the edges of the blank corners are level. None if it has none."""
    small = view.scaled(_WORKING_SIDE / np.sqrt(np.prod(view.size))).within(3 * _WORKING_SIDE)
    blank = _blank_corners(small.pixels) if min(small.size) > _WORKING_SIDE / 4 else None
    angle = None if blank is None or blank.all() else _edge_angle(blank)
    if blank is None or angle is None:
        return None
    axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    first, last = np.percentile(np.argwhere(~blank)[:, ::-1] @ axes.T, (1.5, 98.5), axis=0)
    corners = (first + (frame_corners((1, 1)) + 0.5) * (last - first)) @ axes
    return view.cut((corners + 0.5) * np.divide(view.size, small.size) - 0.5)


def _blank_corners(pixels: Pixels) -> Mask | None:
    """What has the colour that most corners share, and reaches one of them."""
    tone = cv2.medianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), 5).astype(np.int16)
    corners = (2, 2, -3, -3), (2, -3, 2, -3)
    alike = np.abs(tone[corners][:, None] - tone[corners]) <= _SAME_COLOUR
    shared = alike[alike.sum(axis=1).argmax()]
    if shared.sum() < 2:
        return None
    is_blank = np.abs(tone - np.median(tone[corners][shared])) <= _SAME_COLOUR
    labels = cv2.connectedComponents(is_blank.astype(np.uint8))[1]
    return is_blank & np.isin(labels, labels[corners])


def _edge_angle(blank: Mask) -> float | None:
    """The direction, within an eighth of a turn of level, that most of the mask's edge has."""
    soft = cv2.GaussianBlur(blank.astype(np.float32), (0, 0), 3)
    across, down = (cv2.Sobel(soft, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    degrees = (np.degrees(np.arctan2(down, across)) % 90).astype(int) % 90
    lengths: Floats = np.bincount(degrees.ravel(), np.hypot(across, down).ravel(), 90).astype(
        np.float32
    )
    window = np.arange(-_SAME_DEGREES, _SAME_DEGREES + 1)
    near = lengths[(np.arange(90)[:, None] + window) % 90]
    best = _LEAST_DEGREES + int(near.sum(axis=1)[_LEAST_DEGREES:-_LEAST_DEGREES].argmax())
    if near[best].sum() < max(_LEAST_EDGE * _WORKING_SIDE, lengths.sum() / 4):
        return None
    return float(np.radians((best + 0.5 + np.average(window, weights=near[best]) + 45) % 90 - 45))
