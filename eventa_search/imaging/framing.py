"""Finding the picture inside a screenshot, a border or the blank corners left by a tilt."""

import cv2
import numpy as np
from numpy.typing import NDArray

from eventa_search.arrays import Floats

Pixels = NDArray[np.uint8]

_WORKING_SIDE = 400
_SAME_COLOUR = 10
_LEAST_BLANK_RIM = 0.25
_THICKEST_TEXT = 0.045
_LEAST_AREA, _MOST_AREA = 0.03, 0.95
_LEAST_STRAIGHT_EDGE = 0.45


def find_picture(pixels: Pixels) -> Floats | None:
    """The corners, clockwise from the top left, of a rectangle set on a plain background."""
    scale = min(1, _WORKING_SIDE / max(pixels.shape[:2]))
    if min(pixels.shape[:2]) * scale < 32:
        return None
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    solid = solid_areas(small)
    if solid is None:
        return None
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return None
    # Where the picture has the background's colour, it falls into several pieces.
    choices = [max(outlines, key=cv2.contourArea), np.concatenate(outlines)]
    boxes = [box for points in choices for box in _boxes_around(points)]
    boxes += _core_of(choices[0], solid)
    corners = max(boxes, key=lambda box: _straight_edge(box, solid) * _snugness(box, solid))
    share = cv2.contourArea(corners) / solid.size
    if (
        _straight_edge(corners, solid) < _LEAST_STRAIGHT_EDGE
        or not _LEAST_AREA < share < _MOST_AREA
    ):
        return None
    return (corners + 0.5) / scale - 0.5


def solid_areas(pixels: Pixels) -> Pixels | None:
    """Mark what is neither background nor text. None if no one colour runs round the rim."""
    smooth = cv2.medianBlur(pixels, 3)
    rim = np.concatenate([smooth[1], smooth[-2], smooth[:, 1], smooth[:, -2]]).astype(np.float32)
    sample = rim[::8]
    alike = np.abs(sample[:, None] - sample).max(axis=2) <= _SAME_COLOUR
    usual = alike[alike.sum(axis=1).argmax()]
    if usual.mean() < _LEAST_BLANK_RIM:
        return None
    background = np.median(sample[usual], axis=0)
    # JPEG smears colour further than brightness.
    difference = cv2.transform(
        smooth - background, np.array([[0.3, 0.59, 0.11], [0.2, -0.17, -0.03], [-0.07, -0.13, 0.2]])
    )
    marked = (np.abs(difference).max(axis=2) > 0.7 * _SAME_COLOUR).astype(np.uint8)
    side = int(_THICKEST_TEXT * np.sqrt(marked.size)) | 1
    return cv2.morphologyEx(
        marked,
        cv2.MORPH_OPEN,
        cv2.getStructuringElement(cv2.MORPH_RECT, (side, side)),
        borderValue=0,
    )


def _boxes_around(points: NDArray[np.int32]) -> list[Floats]:
    """The tightest level rectangle, and the tightest at any angle."""
    tilted = cv2.boxPoints(cv2.minAreaRect(points))
    rightwards = np.roll(tilted, -1, axis=0) - tilted
    top_edge = np.argmax(rightwards[:, 0] / (np.linalg.norm(rightwards, axis=1) + 1e-6))
    level = _level_box(*points.min(axis=(0, 1)), *points.max(axis=(0, 1)))
    return [level, np.roll(tilted, -top_edge, axis=0)]


def _core_of(outline: NDArray[np.int32], solid: Pixels) -> list[Floats]:
    """A level shape without the words that touch it. Nothing, for a shape that is not level."""
    shape = cv2.drawContours(np.zeros_like(solid), [outline], 0, 1, cv2.FILLED)
    across, down = shape.sum(axis=0), shape.sum(axis=1)
    x, y = (np.flatnonzero(counts > 0.6 * counts.max()) for counts in (across, down))
    core = shape[y[0] : y[-1] + 1, x[0] : x[-1] + 1]
    return [_level_box(x[0], y[0], x[-1], y[-1])] if core.mean() > 0.97 else []


def _level_box(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def _snugness(corners: Floats, solid: Pixels) -> float:
    """Intersection over union of a rectangle and the solid areas."""
    box = cv2.fillConvexPoly(np.zeros_like(solid), corners.round().astype(np.int32), 1)
    return np.count_nonzero(box & solid) / np.count_nonzero(box | solid)


def _straight_edge(corners: Floats, solid: Pixels) -> float:
    """The share of a rectangle's edge that runs along solid picture."""
    inner = corners + 0.03 * (corners.mean(axis=0) - corners)
    points = np.linspace(inner, np.roll(inner, -1, axis=0), 50).reshape(-1, 2).round().astype(int)
    x, y = points[((points >= 0) & (points < solid.shape[::-1])).all(axis=1)].T
    return float(solid[y, x].sum() / len(points))
