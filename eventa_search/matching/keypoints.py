"""Keypoints (RootSIFT or ORB), and the alignment that their matches agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from eventa_search.arrays import Floats
from eventa_search.imaging.framing import Pixels
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import Alignment, fit_alignment, plausible_overlap
from eventa_search.recipes.source import KeypointSettings

_Found = tuple[Sequence[cv2.KeyPoint], Floats]

_WORKING_SIDE = 320
_MOST_KEYPOINTS = 800


@dataclass(frozen=True, eq=False)
class Keypoints:
    """Points in the coordinates of `view`, each with a descriptor of unit length."""

    view: View
    points: Floats
    descriptors: Floats


def find_keypoints(view: View, detector: str) -> Keypoints:
    """Every photo is brought to one area, so that a tolerance in pixels means one thing."""
    view = view.scaled(_WORKING_SIDE / np.sqrt(np.prod(view.size))).within(4 * _WORKING_SIDE)
    return keypoints_in(view, detector)


def keypoints_in(view: View, detector: str, mask: Pixels | None = None) -> Keypoints:
    """At the view's own size, and only where the mask is not zero."""
    grey, detect = cv2.cvtColor(view.pixels, cv2.COLOR_RGB2GRAY), _DETECTORS[detector]
    found, descriptors = detect(grey, mask) if min(view.size) > 16 else ((), np.empty(0))
    if not found:
        return Keypoints(view, np.empty((0, 2)), np.empty((0, 0)))
    return Keypoints(view, cv2.KeyPoint_convert(found), descriptors)


def align_keypoints(
    query: Keypoints, original: Keypoints, settings: KeypointSettings
) -> Alignment | None:
    """The plausible alignment with most inliers, between the two whole photos."""
    if len(query.points) < 2 or len(original.points) < 2:
        return None
    here, there = distinct_matches(query, original, settings.ratio)
    fits = (
        fit_alignment(here, there, settings.tolerance, affine=affine) for affine in (True, False)
    )
    plausible = [
        fit
        for fit in fits
        if fit
        and len(fit.points) >= settings.inliers
        and plausible_overlap(fit.matrix, query.view.size, original.view.size) is not None
    ]
    best = max(plausible, key=lambda fit: len(fit.points), default=None)
    return best and best.moved(query.view.to_photo, original.view.to_photo)


def distinct_matches(query: Keypoints, original: Keypoints, ratio: float) -> tuple[Floats, Floats]:
    """Pairs that pass Lowe's ratio test, with each place in the original used once."""
    similarity = query.descriptors @ original.descriptors.T
    rows, nearest = np.arange(len(similarity)), similarity.argmax(axis=1)
    first = similarity[rows, nearest]
    similarity[rows, nearest] = -1
    # Between unit vectors, the squared distance is 2 - 2 * similarity.
    passed = rows[1 - first < ratio**2 * (1 - similarity.max(axis=1))]
    passed = passed[np.argsort(-first[passed], kind="stable")]
    kept = passed[np.unique(original.points[nearest[passed]].round(), axis=0, return_index=True)[1]]
    return query.points[kept], original.points[nearest[kept]]


def _root_sift(grey: Pixels, mask: Pixels | None) -> _Found:
    found, histograms = cv2.SIFT_create(_MOST_KEYPOINTS, contrastThreshold=0.02).detectAndCompute(
        grey, mask
    )
    if not found:
        return (), np.empty(0)
    return found, np.sqrt(histograms / (histograms.sum(axis=1, keepdims=True) + 1e-6))


def _orb(grey: Pixels, mask: Pixels | None) -> _Found:
    found, packed = cv2.ORB_create(_MOST_KEYPOINTS).detectAndCompute(grey, mask)
    if not found:
        return (), np.empty(0)
    bits = np.unpackbits(packed, axis=1).astype(np.float32)
    return found, (2 * bits - 1) / np.float32(np.sqrt(bits.shape[1]))


_DETECTORS = {"sift": _root_sift, "orb": _orb}
