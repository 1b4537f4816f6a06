"""Homographies from matched points, and whether an edit could have produced one."""

from dataclasses import dataclass

import cv2
import numpy as np

from eventa_search.arrays import Floats
from eventa_search.imaging.views import frame_corners

Size = tuple[int, int]

_MOST_STRETCH = 3.5
_MOST_FORESHORTENING = 3.0
_LEAST_OF_ORIGINAL, _LEAST_OF_QUERY = 0.07, 0.18


@dataclass(frozen=True, eq=False)
class Alignment:
    """`matrix` takes the query's pixels to the original's. The query's `points` support it."""

    matrix: Floats
    points: Floats

    def moved(self, query: Floats, original: Floats) -> "Alignment":
        """The same alignment after each side's coordinates go through a homography."""
        matrix = original @ self.matrix @ np.linalg.inv(query)
        return Alignment(matrix, transform(self.points, query))


def transform(points: Floats, matrix: Floats) -> Floats:
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def fit_alignment(
    query: Floats, original: Floats, tolerance: float, *, affine: bool = False
) -> Alignment | None:
    """RANSAC over pairs of points. An affine map can be had from fewer and rougher pairs."""
    if len(query) < 5:
        return None
    pairs = query.astype(np.float32), original.astype(np.float32)
    if affine:
        matrix, inliers = cv2.estimateAffine2D(
            *pairs, ransacReprojThreshold=tolerance, maxIters=1000
        )
        matrix = None if matrix is None else np.vstack([matrix, (0, 0, 1)])
    else:
        matrix, inliers = cv2.findHomography(*pairs, cv2.RANSAC, tolerance, maxIters=300)
    if matrix is None or not np.isfinite(matrix).all() or abs(np.linalg.det(matrix)) < 1e-9:
        return None
    return Alignment(matrix, query[inliers.ravel() > 0])


def plausible_overlap(matrix: Floats, query: Size, original: Size) -> Floats | None:
    """The polygon of the query that shows the original, unless no ordinary edit gives `matrix`.

    An edit does not fold a picture, crush it or leave only a sliver of either side.
    """
    corners = frame_corners(query)
    depth = corners @ matrix[2, :2] + matrix[2, 2]
    if (
        depth.min() * depth.max() <= 0
        or np.abs(depth).max() > _MOST_FORESHORTENING * np.abs(depth).min()
    ):
        return None
    outline = transform(corners, matrix).astype(np.float32)
    if _stretch(matrix, corners.mean(axis=0)) > _MOST_STRETCH:
        return None
    area, shared = cv2.intersectConvexConvex(outline, frame_corners(original).astype(np.float32))
    if area < _LEAST_OF_ORIGINAL * np.prod(original):
        return None
    overlap = transform(shared.reshape(-1, 2), np.linalg.inv(matrix))
    return overlap if polygon_area(overlap) >= _LEAST_OF_QUERY * np.prod(query) else None


def polygon_area(corners: Floats) -> float:
    return float(cv2.contourArea(corners.astype(np.float32)))


def _stretch(matrix: Floats, point: Floats) -> float:
    """How many times more one direction is scaled than another, at a point."""
    origin, *steps = transform(point + np.array([(0, 0), (1, 0), (0, 1)]), matrix)
    return float(np.linalg.cond(np.array(steps) - origin))
