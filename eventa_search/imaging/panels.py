"""Finding the several pictures of a collage, or of a feed's screenshot."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.framing import Pixels, solid_areas
from eventa_search.imaging.views import View, frame_corners

MOST_PANELS = 12
# Left, top, right and bottom.
_Box = tuple[int, int, int, int]

_WORKING_SIDE, _LONGEST_SIDE = 480, 1600
_SHORTEST_SIDE, _LEAST_AREA, _MOST_OBLONG = 48, 0.02, 3.0
# In levels of 255.
_SAME_COLOUR, _FAINTEST_SEAM = 10, 5
# Shares of a line's length, and of a panel's area.
_LEAST_OF_A_GUTTER, _LEAST_OF_A_SEAM, _MOST_OF_ONE_COLOUR = 0.98, 0.8, 0.7
_LEAST_OF_A_RECTANGLE = 0.8
# Anything smaller is an avatar, an icon or a sliver.
_LEAST_OF_THE_LARGEST = 0.1


def find_panels(view: View) -> list[View]:
    """The largest pictures, in reading order. With only one picture there are no panels."""
    scale = min(1, _WORKING_SIDE / np.sqrt(np.prod(view.size)))
    small = view.scaled(scale).within(_LONGEST_SIDE)
    if min(small.size) < _SHORTEST_SIDE:
        return []
    boxes = _pictures(small.pixels, [(0, 0, *small.size)])
    if len(boxes) < 2:
        boxes = _pictures(small.pixels, _solid_rectangles(small.pixels))
    if len(boxes) < 2:
        return []
    largest = sorted(boxes, key=_area, reverse=True)[:MOST_PANELS]
    stretch = np.divide(view.size, small.size)
    return [
        view.boxed(((frame_corners((1, 1)) + 0.5) * _size(box) + box[:2]) * stretch - 0.49)
        for box in boxes
        if box in largest
    ]


def is_picture_like(pixels: Pixels) -> bool:
    """Whether it has a photo's shape, and is more than marks on a plain ground."""
    height, width = pixels.shape[:2]
    if max(height, width) > _MOST_OBLONG * min(height, width):
        return False
    sample = cv2.medianBlur(np.ascontiguousarray(pixels[::2, ::2]), 5)[::2, ::2].reshape(-1, 3)
    return bool(_is_near(sample, np.median(sample, axis=0)).mean() < _MOST_OF_ONE_COLOUR)


def _pictures(pixels: Pixels, starts: list[_Box]) -> list[_Box]:
    least = _LEAST_AREA * pixels[..., 0].size
    pieces = (box for start in starts for box in _pieces(pixels, start, least))
    boxes = [box for box in pieces if is_picture_like(_inside(pixels, box))]
    return [box for box in boxes if _area(box) >= _LEAST_OF_THE_LARGEST * max(map(_area, boxes))]


def _pieces(pixels: Pixels, box: _Box, least: float) -> Iterator[_Box]:
    """Cut along every gutter or seam that crosses the whole box, and then cut the parts."""
    left, top, right, bottom = box
    if min(_size(box)) < _SHORTEST_SIDE or _area(box) < least:
        return
    part = _inside(pixels, box)
    for find_cuts in (_gutters, _best_seam):
        if (rows := find_cuts(part)).any():
            boxes = [(left, top + a, right, top + b) for a, b in _runs(~rows)]
        elif (columns := find_cuts(part.swapaxes(0, 1))).any():
            boxes = [(left + a, top, left + b, bottom) for a, b in _runs(~columns)]
        else:
            continue
        for smaller in boxes:
            yield from _pieces(pixels, smaller, least)
        return
    yield box


def _gutters(pixels: Pixels) -> Mask:
    """The rows of one colour throughout."""
    sample = pixels[:, :: 1 + pixels.shape[1] // 100]
    return (
        _is_near(sample, np.median(sample, axis=1, keepdims=True)).mean(axis=1)
        >= _LEAST_OF_A_GUTTER
    )


def _best_seam(pixels: Pixels) -> Mask:
    """The row across which the picture changes far more than just above and below it."""
    rows = np.ascontiguousarray(pixels)
    change = np.maximum.reduce(cv2.split(cv2.absdiff(rows[2:], rows[:-2]))).astype(np.float32)
    beside = np.minimum(change[:-6], change[6:])
    shares = (change[3:-3] > 2 * beside + _FAINTEST_SEAM).mean(axis=1)
    cuts, best = np.zeros(len(pixels), bool), int(shares.argmax()) + 4
    cuts[best - 1 : best + 2] = shares.max() >= _LEAST_OF_A_SEAM
    return cuts


def _solid_rectangles(pixels: Pixels) -> list[_Box]:
    """On a page, pictures may be staggered or have words between them, so that no line is clear."""
    solid = solid_areas(pixels)
    if solid is None:
        return []
    shapes = cv2.connectedComponentsWithStats(solid)[2][1:].tolist()
    return [(x, y, x + w, y + h) for x, y, w, h, n in shapes if n >= _LEAST_OF_A_RECTANGLE * w * h]


def _runs(kept: Mask) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).tolist()
    return list(pairwise(edges))[::2]


def _is_near(colours: Pixels, colour: Floats) -> Mask:
    return np.abs(colours - colour).max(axis=-1) <= _SAME_COLOUR


def _inside(pixels: Pixels, box: _Box) -> Pixels:
    return pixels[box[1] : box[3], box[0] : box[2]]


def _size(box: _Box) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]


def _area(box: _Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
