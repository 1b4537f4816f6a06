"""Laying an original over a query, and tightening a rough alignment until the pixels coincide."""

from dataclasses import dataclass

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.framing import Pixels
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import (
    Alignment,
    fit_alignment,
    plausible_overlap,
    polygon_area,
    transform,
)
from eventa_search.matching.repainting import grown

# The overlap's side in pixels, RANSAC's tolerance, and whether the map is held to be affine.
_PASSES = ((56, 1.5, True), (72, 1.0, False), (112, 1.0, False), (160, 1.0, False))
_FINE_SIDE = 100
_POINTS_A_SIDE = 14
_LEAST_INLIERS = 0.25


@dataclass(frozen=True, eq=False)
class Overlay:
    """The shared part of two photos on one pixel grid. `shared` marks where both have pixels."""

    query: View
    original: Pixels
    shared: Mask

    def inside(self, rim: int) -> Mask:
        """`shared` without its outermost pixels, into which a border or a page bleeds."""
        return ~grown(np.pad(~self.shared, 1, constant_values=True), rim)[1:-1, 1:-1]


def shared_polygon(query: View, original: View, matrix: Floats) -> Floats | None:
    """The part of `query` that shows the original. `matrix` is between the two whole photos."""
    return plausible_overlap(_between(query, original, matrix), query.size, original.size)


def lay_over(query: View, original: View, matrix: Floats, side: int) -> Overlay | None:
    """Resample both so that their overlap has `side` squared pixels. None if it is implausible."""
    overlap = shared_polygon(query, original, matrix)
    if overlap is None:
        return None
    there = transform(overlap, _between(query, original, matrix))
    scale = side / np.sqrt(polygon_area(overlap))
    query = query.boxed(overlap).scaled(scale)
    if min(query.size) < 12:
        return None
    # Warping alone would alias a large original.
    shrink = side / np.sqrt(polygon_area(there))
    original = original.scaled(1.3 * shrink) if shrink < 0.7 else original
    warp = _between(query, original, matrix)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpPerspective(
        original.pixels, warp, query.size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    inside = cv2.warpPerspective(
        np.full(original.pixels.shape[:2], 255, np.uint8), warp, query.size, flags=flags
    )
    return Overlay(query, pixels, inside == 255)


def tighten(query: View, original: View, matrix: Floats) -> Alignment | None:
    """Track a grid of points from coarse to fine. None if they do not move as one."""
    alignment = None
    for side, tolerance, affine in _PASSES:
        overlay = lay_over(query, original, matrix, side)
        if overlay is None:
            return None
        start, end, tried = _track(overlay, side, levels=int(side < _FINE_SIDE))
        step = fit_alignment(start, end, tolerance, affine=affine)
        if step is None or len(step.points) < _LEAST_INLIERS * tried:
            return alignment if side > _FINE_SIDE else None
        alignment = step.moved(overlay.query.to_photo, matrix @ overlay.query.to_photo)
        matrix = alignment.matrix
    return alignment


def bent(overlay: Overlay, side: int) -> Overlay:
    """Bend the original onto the query by one quadratic warp.

    Many editors' corner pinning is bilinear, which no homography undoes. The warp is far too
    stiff to follow a subject who moved, or the parallax between two viewpoints.
    """
    grid = np.dstack(np.meshgrid(*map(np.arange, overlay.query.size))).astype(np.float32)
    shift, result, terms = np.zeros_like(grid), overlay, _quadratic(grid / side)
    # The more pixels a side, the more of them a corner may be out by.
    for levels in range(2 + (side > 2 * _FINE_SIDE), -1, -1):
        start, end, _ = _track(result, side, levels)
        if len(start) < 20:
            break
        step = max(1, levels - 1)
        shift += terms @ (step * _robust_fit(_quadratic(start / side), (end - start) / step))
        pixels = cv2.remap(
            overlay.original, grid + shift, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        shared = cv2.remap(overlay.shared.astype(np.uint8), grid + shift, None, cv2.INTER_NEAREST)
        result = Overlay(overlay.query, pixels, shared > 0)
    return result


def _quadratic(points: Floats) -> Floats:
    x, y = points[..., 0], points[..., 1]
    return np.stack([np.ones_like(x), x, y, x * y, x * x, y * y], axis=-1)


def _robust_fit(terms: Floats, targets: Floats) -> Floats:
    """Least squares that heeds ever closer points only, starting from no movement."""
    mix = np.zeros((terms.shape[1], targets.shape[1]))
    for reach in (4, 3, 2, 1.5, 1, 1):
        error = np.linalg.norm(terms @ mix - targets, axis=1, keepdims=True)
        weighted = terms / (1 + (error / reach) ** 2) ** 2
        mix = np.linalg.solve(weighted.T @ terms + 1e-3 * np.eye(len(mix)), weighted.T @ targets)
    return mix.astype(np.float32)


def _between(query: View, original: View, matrix: Floats) -> Floats:
    return np.linalg.inv(original.to_photo) @ matrix @ query.to_photo


def _track(overlay: Overlay, side: int, levels: int) -> tuple[Floats, Floats, int]:
    query, original = (
        _contrast(pixels, side) for pixels in (overlay.query.pixels, overlay.original)
    )
    step = side / _POINTS_A_SIDE
    y, x = np.mgrid[step / 2 : query.shape[0] - 1 : step, step / 2 : query.shape[1] - 1 : step]
    grid = np.stack([x, y], axis=-1)[overlay.shared[y.astype(int), x.astype(int)]].astype(
        np.float32
    )
    if not len(grid):
        return grid, grid, 0
    window = (15, 15)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        original,
        query,
        grid,
        None,
        winSize=window,
        maxLevel=levels,
        criteria=(3, 12, 0.03),
        minEigThreshold=1e-3,
    )
    found = found.ravel() > 0
    return ends.reshape(-1, 2)[found], grid[found], int(found.sum())


def _contrast(pixels: Pixels, side: int) -> Pixels:
    """Local detail at one strength everywhere, which no change of tone or colour alters much."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), max(0.8, side / 110)) - cv2.blur(grey, (11, 11))
    strength = np.sqrt(np.abs(cv2.blur(detail**2, (13, 13))) + 6)
    return (128 + 50 * detail / strength).clip(0, 255).astype(np.uint8)
