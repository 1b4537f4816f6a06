"""Boxes on a query, as left, top, right and bottom in shares of its width and height."""

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.hits import Box


def box_around(points: Floats, size: tuple[int, int]) -> Box:
    """`points` are in pixels, whose centres are whole numbers."""
    shares = ((points.astype(float) + 0.5) / size).clip(0, 1).round(4)
    left, top, right, bottom = np.hstack([shares.min(axis=0), shares.max(axis=0)]).tolist()
    return left, top, right, bottom


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def share_inside(box: Box, other: Box) -> float:
    """How much of `box` lies in `other`."""
    starts, ends = np.maximum(box[:2], other[:2]), np.minimum(box[2:], other[2:])
    return float((ends - starts).clip(0).prod() / max(area(box), 1e-9))


def mostly_overlap(one: Box, other: Box) -> bool:
    return max(share_inside(one, other), share_inside(other, one)) > 0.5


def place_of(box: Box) -> str:
    """Where the box is, as in "at the top left"."""
    x, y = (int(np.digitize((box[n] + box[n + 2]) / 2, (0.4, 0.6))) for n in (0, 1))
    words = f"{('top', '', 'bottom')[y]} {('left', '', 'right')[x]}".strip()
    return f"at the {words}" if words else "in the middle"
