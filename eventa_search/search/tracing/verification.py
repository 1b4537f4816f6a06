"""From a rough alignment to proof that two pictures are one photograph."""

from dataclasses import dataclass
from math import prod

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.hits import Proof
from eventa_search.imaging.views import View
from eventa_search.matching.agreement import Agreement, agreement_outside, measure_agreement
from eventa_search.matching.differences import DIFFERENCES_SIDE, Differences, find_differences
from eventa_search.matching.extent import widened
from eventa_search.matching.geometry import Alignment, Size, polygon_area, transform
from eventa_search.matching.marks import MARKS_SIDE, have_the_same_marks
from eventa_search.matching.pasting import Cutout
from eventa_search.matching.plainness import (
    TEXTURE_SIDE,
    has_broad_shapes,
    is_blank,
    shares_a_photograph,
)
from eventa_search.matching.registration import lay_over, shared_polygon, tighten
from eventa_search.matching.repainting import grown
from eventa_search.search.tracing.proving import copy_proof
from eventa_search.search.tracing.query import QueryPhoto

# With more of it changed, what is left may be only a template that two pictures share.
_MOST_CHANGED = 0.48
_LEAST_OF_A_RECTANGLE, _DETAIL_EVERYWHERE = 0.9, 0.97
# Detail is compared in windows, so none agrees this near to a change.
_REACH = 14


@dataclass(frozen=True)
class Verdict:
    """`agreement` is the share of the two pictures' detail that coincides.

    `cutouts` are the parts of the query that the proof marks as altered.
    """

    agreement: float = 0.0
    proof: Proof | None = None
    cutouts: tuple[Cutout, ...] = ()


def verify(
    query: QueryPhoto, picture: View, original: View, guess: Floats, file_size: Size | None = None
) -> Verdict:
    """`file_size` is the size of the archive's photo, if `original` is a smaller version."""
    file_size = file_size or original.size
    if np.array_equal(query.whole.pixels, original.pixels):
        if is_blank(original.pixels):
            return Verdict()
        # The very same pixels need no detail to track.
        identity = Alignment(np.linalg.inv(query.whole.to_photo), np.empty((0, 2)))
        return Verdict(1.0, copy_proof(query, query.whole, original, identity, None, file_size))
    alignment = tighten(picture, original, guess)
    if not alignment:
        return Verdict()
    matrix, frames = alignment.matrix, query.around(picture)
    picture = next(
        (f for f in frames if _is_a_shared_fixture(f, picture, original, matrix)), picture
    )
    agreement = measure_agreement(picture, original, matrix)
    if not agreement:
        return Verdict()
    is_proved = agreement.is_same_photograph and (
        _is_a_photograph(picture, original, matrix, agreement)
        or _is_the_same_plain_picture([*query.around(picture), picture], original, matrix)
    )
    if not is_proved and not agreement.may_be_doctored:
        return Verdict(agreement.of_all)
    if (wider := widened(picture, query.page, original, matrix)) is not picture:
        picture, alignment = wider, tighten(wider, original, matrix) or alignment
    overlay = lay_over(picture, original, alignment.matrix, DIFFERENCES_SIDE)
    differences = overlay and find_differences(overlay)
    if not differences or not (is_proved or _is_the_same_but_for_parts(differences)):
        return Verdict(agreement.of_all)
    proof = copy_proof(query, picture, original, alignment, differences, file_size)
    return Verdict(agreement.of_all, proof, differences.cutouts)


def _is_a_photograph(picture: View, original: View, matrix: Floats, agreement: Agreement) -> bool:
    """Only a photograph is still itself under other text, stickers and colours."""
    overlay = lay_over(picture, original, matrix, TEXTURE_SIDE)
    return overlay is not None and shares_a_photograph(overlay.original, agreement.agreeing)


def _is_the_same_but_for_parts(differences: Differences) -> bool:
    overlay, changed = differences.overlay, differences.changed
    if not 0 < changed.sum() <= _MOST_CHANGED * overlay.shared.sum():
        return False
    rest = agreement_outside(overlay, changed)
    if not rest.is_exact:
        return False
    # A rectangle in the middle is a picture in a frame. Any other shape was cut out and pasted.
    is_window = differences.cutouts[0].mask.mean() > _LEAST_OF_A_RECTANGLE
    # A dense pattern passes for fine print, but print has margins.
    if not is_window and rest.of_area >= _DETAIL_EVERYWHERE:
        return True
    pixels = View(overlay.original, np.eye(3)).scaled(TEXTURE_SIDE / DIFFERENCES_SIDE).pixels
    return shares_a_photograph(pixels, rest.agreeing, None if is_window else grown(changed, _REACH))


def _is_the_same_plain_picture(views: list[View], original: View, matrix: Floats) -> bool:
    """The outermost view is compared, since a block of a page can be taken for a picture on it."""
    view = next((v for v in views if shared_polygon(v, original, matrix) is not None), views[-1])
    if view is not views[-1] and (wider := tighten(view, original, matrix)):
        matrix = wider.matrix
    overlay = lay_over(view, original, matrix, MARKS_SIDE)
    if overlay is None or is_blank(overlay.original):
        return False
    # A heading or a row of buttons, cut from one post, is part of every other too.
    return (
        _holds_centre(original, views[-1], matrix)
        and _holds_centre(view, original, np.linalg.inv(matrix))
        and have_the_same_marks(overlay, has_shapes=has_broad_shapes(original.pixels))
    )


def _holds_centre(view: View, other: View, from_other: Floats) -> bool:
    step = np.linalg.inv(view.to_photo) @ from_other @ other.to_photo
    centre = transform(other.corners.mean(axis=0, keepdims=True), step)[0]
    return bool((centre >= 0).all() and (centre <= view.size).all())


def _is_a_shared_fixture(whole: View, picture: View, original: View, matrix: Floats) -> bool:
    """On a plain photo, a banner or logo can be taken for the picture in a screenshot.

    Unlike a crop on a page, it lines up the two whole frames as well, so those must agree.
    """
    part, frame = (_covered(view, original, matrix) for view in (picture, whole))
    return part[1] < 0.5 and min(frame) > 0.85


def _covered(view: View, original: View, matrix: Floats) -> tuple[float, float]:
    """The overlap as a share of the view, and of the original."""
    here = shared_polygon(view, original, matrix)
    if here is None:
        return 0.0, 0.0
    there = transform(here, matrix @ view.to_photo)
    return polygon_area(here) / prod(view.size), polygon_area(there) / prod(original.size)
