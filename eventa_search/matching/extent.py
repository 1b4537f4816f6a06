"""How far a copy really reaches, where a page or a blank corner lies next to it."""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.views import View, frame_corners
from eventa_search.matching.geometry import transform
from eventa_search.matching.registration import Overlay, lay_over
from eventa_search.matching.repainting import blurred, grown, recoloured

_SIDE = 200
# In levels of 255.
_SAME_TONE, _SAME_FILL, _OTHER_THAN_FILL = 16, 12, 30
_MOST_STRAY, _MOST_PASTED = 0.03, 0.25
_THINNEST_PASTE = 4
_LEAST_MORE = 0.06


def widened(picture: View, whole: View, original: View, matrix: Floats) -> View:
    """The picture, with each side moved out to the original's edge if the original goes on there.

    A pale sky beside a white margin is cut away with the margin, and would look like a crop.
    """
    if picture is whole:
        return picture
    to_picture = np.linalg.inv(picture.to_photo)
    there = transform(original.corners, to_picture @ np.linalg.inv(matrix) @ original.to_photo)
    page = transform(whole.corners, to_picture @ whole.to_photo)
    inner = _bounds(picture.corners)
    outer = np.clip(_bounds(there), *_bounds(page))
    outer = np.array([np.minimum(outer[0], inner[0]), np.maximum(outer[1], inner[1])])
    if np.abs(outer - inner).max() < 0.02 * max(picture.size):
        return picture

    def cut(bounds: Floats) -> View:
        corners = bounds[0] + (frame_corners((1, 1)) + 0.5) * (bounds[1] - bounds[0])
        return whole.cut(transform(corners, np.linalg.inv(whole.to_photo) @ picture.to_photo))

    overlay = lay_over(cut(outer), original, matrix, _SIDE)
    if overlay is None:
        return picture
    known = np.round((inner - outer[0]) / (outer[1] - outer[0]) * overlay.query.size).astype(int)
    goes_on = _sides_that_go_on(overlay, *known.ravel())
    return cut(np.where(goes_on, outer, inner)) if goes_on.any() else picture


def shows_more(picture: View, overlap: Floats) -> bool:
    """Whether much of the picture lies outside the overlap, and is more than blank corners."""
    inside = cv2.fillConvexPoly(np.zeros(picture.size[::-1], np.uint8), overlap.astype(np.int32), 1)
    rest = picture.pixels[::4, ::4][inside[::4, ::4] == 0]
    if not len(rest):
        return False
    is_marked = np.abs(rest - np.median(rest, axis=0)).max(axis=1) > _OTHER_THAN_FILL
    return bool(is_marked.sum() > _LEAST_MORE * inside[::4, ::4].size)


def without_fill(overlay: Overlay) -> Overlay:
    """The overlay less the flat corners and borders that a tilt or a skew left in the query."""
    copy = cv2.medianBlur(overlay.query.pixels, 3)
    edge = overlay.shared & ~overlay.inside(2)
    shared = overlay.shared
    for colour in (np.zeros(3), np.full(3, 255.0), np.median(copy[edge], axis=0)):
        is_fill = cv2.inRange(copy, colour - _SAME_FILL, colour + _SAME_FILL) > 0
        content = ~grown(~(shared & ~is_fill), 2)
        if not content.any() or not (is_fill & edge).any():
            continue
        outlines = cv2.findContours(
            grown(content, 2).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        hull = cv2.convexHull(np.concatenate(outlines[0]))
        outside = shared & (cv2.fillConvexPoly(np.zeros_like(copy[..., 0]), hull, 1) == 0)
        near = cv2.inRange(overlay.original, colour - _OTHER_THAN_FILL, colour + _OTHER_THAN_FILL)
        # Where the original has that colour too, it is a sky, from which a thing may be erased.
        if outside.any() and (near[outside] > 0).mean() < 0.5:
            shared = shared & ~outside
    return Overlay(overlay.query, overlay.original, shared)


def _bounds(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _sides_that_go_on(overlay: Overlay, left: int, top: int, right: int, bottom: int) -> Mask:
    copy, original = (
        blurred(x.astype(np.float32), 1.0) for x in (overlay.query.pixels, overlay.original)
    )
    seen, known = overlay.inside(2), np.zeros_like(overlay.shared)
    rows, columns = slice(top, bottom), slice(left, right)
    known[rows, columns] = True
    if not (seen & known).any():
        return np.zeros((2, 2), bool)
    # A fit to the picture alone may never have met the sky's colour.
    versions = (original, recoloured(original, copy, seen & known))
    wrong = np.all([np.abs(copy - x).max(axis=2) > _SAME_TONE for x in versions], axis=0)
    strips = [
        np.s_[rows, :left],
        np.s_[:top, columns],
        np.s_[rows, right:],
        np.s_[bottom:, columns],
    ]
    return np.reshape([_goes_on(copy[s], wrong[s], seen[s]) for s in strips], (2, 2))


def _goes_on(copy: Floats, wrong: Mask, seen: Mask) -> bool:
    """A solid thing that was pasted on the sky is allowed. A bare page, or its words, are not."""
    if not seen.any():
        return False
    is_marked = np.abs(copy - np.median(copy[seen], axis=0)).max(axis=2) > _SAME_TONE
    pasted = grown(~grown(~(wrong & is_marked), _THINNEST_PASTE), 2 * _THINNEST_PASTE)
    return bool((wrong & ~pasted)[seen].mean() < _MOST_STRAY and wrong[seen].mean() < _MOST_PASTED)
