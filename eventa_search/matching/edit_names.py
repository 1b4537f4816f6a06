"""Words for the edits that change how a copy looks, and not what it shows."""

from collections.abc import Iterator
from math import prod

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.matching.differences import Differences
from eventa_search.matching.geometry import Size, polygon_area, transform

_LEAST_TILT_DEGREES = 1.5
_LEAST_RATIO, _LEAST_SKEW = 1.05, 0.07
# In pixels of the coarser of the copy and the overlay.
_LEAST_BLUR = 1.4


def geometric_edits(matrix: Floats, overlap: Floats, original: Size) -> Iterator[str]:
    """`matrix` takes the query's pixels, in which `overlap` is, to those of the archive's file."""
    if _LEAST_RATIO * polygon_area(transform(overlap, matrix)) < prod(original):
        yield "cropped"
    origin, *steps = transform(overlap.mean(axis=0) + np.array([(0, 0), (1, 0), (0, 1)]), matrix)
    axes = (np.array(steps) - origin).T
    scales = np.linalg.svd(axes, compute_uv=False)
    if is_mirrored := np.linalg.det(axes) < 0:
        yield "mirrored"
    x, y = axes[:, 0] * (-1 if is_mirrored else 1), axes[:, 1]
    quarters, tilt = divmod(np.degrees(np.arctan2(x[1] - y[0], x[0] + y[1])) + 45, 90)
    if quarters:
        yield "turned"
    if abs(tilt - 45) > _LEAST_TILT_DEGREES:
        yield "tilted"
    depths = np.abs(overlap @ matrix[2, :2] + matrix[2, 2])
    if np.ptp(depths) > _LEAST_SKEW * depths.mean():
        yield "skewed"
    elif scales[0] > _LEAST_RATIO * scales[1]:
        yield "stretched"
    if abs(np.log(scales.prod())) > 2 * np.log(_LEAST_RATIO):
        yield "resized"


def tonal_edits(differences: Differences) -> Iterator[str]:
    overlay = differences.overlay
    if differences.is_recoloured:
        yield "recoloured"
    pixels_each = np.sqrt(abs(np.linalg.det(overlay.query.to_photo[:2, :2])))
    if differences.blur * min(1, pixels_each) > _LEAST_BLUR:
        yield "blurred"
