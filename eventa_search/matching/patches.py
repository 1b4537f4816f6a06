"""Matching two photos patch by patch. Each photo is a square grid of unit vectors."""

import math

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.imaging.views import View, frame_corners, homography_between
from eventa_search.matching.geometry import Alignment, fit_alignment

_TOLERANCE_IN_PATCHES = 1.0


def patch_score(similarity: Floats) -> float:
    """How well each patch finds a partner, averaged over both photos."""
    return float(similarity.max(axis=1).mean() + similarity.max(axis=0).mean()) / 2


def align_patches(similarity: Floats, query: View, original: View) -> Alignment | None:
    """The affine map between the whole photos that most mutually nearest patches agree on.

    It is good to about a patch, but survives blur and pixelation that leave no keypoints.
    """
    side = math.isqrt(len(similarity))
    nearest = similarity.argmax(axis=1)
    mutual = np.flatnonzero(similarity.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    here, there = (np.stack([n % side, n // side], axis=1) * 1.0 for n in (mutual, nearest[mutual]))
    fit = fit_alignment(here, there, _TOLERANCE_IN_PATCHES, affine=True)
    grid = frame_corners((side, side))
    return fit and fit.moved(
        *(view.to_photo @ homography_between(grid, view.corners) for view in (query, original))
    )
