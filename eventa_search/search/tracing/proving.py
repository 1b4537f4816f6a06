"""Writing down what an alignment shows, in shares of the two photos' sizes."""

from dataclasses import replace
from math import prod

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.hits import PASTED, Proof
from eventa_search.imaging.boxes import box_around
from eventa_search.imaging.views import View, frame_corners, homography_between
from eventa_search.matching.differences import Differences
from eventa_search.matching.edit_names import geometric_edits, tonal_edits
from eventa_search.matching.extent import shows_more
from eventa_search.matching.geometry import Alignment, Size, polygon_area, transform
from eventa_search.matching.pasting import Cutout
from eventa_search.matching.registration import shared_polygon
from eventa_search.search.tracing.query import QueryPhoto

_MATCHES_SHOWN = 40
_LEAST_OF_A_WHOLE = 0.9


def copy_proof(
    query: QueryPhoto,
    picture: View,
    original: View,
    alignment: Alignment,
    differences: Differences | None,
    file_size: Size,
) -> Proof | None:
    """`differences` is None for the very same pixels. `original` may be smaller than its file."""
    overlap = shared_polygon(picture, original, alignment.matrix)
    if overlap is None:
        return None
    here = transform(overlap, picture.to_photo)
    to_file = homography_between(original.corners, frame_corners(file_size)) @ alignment.matrix
    edits = [*geometric_edits(to_file, here, file_size)]
    edits += tonal_edits(differences) if differences else []
    if polygon_area(here) < _LEAST_OF_A_WHOLE * prod(query.size) and not query.is_a_part:
        edits += ["extended" if shows_more(picture, overlap) else "framed"]
    if differences and not edits and not differences.regions:
        edits = ["recompressed"]
    cutouts = differences.cutouts if differences else ()
    altered = tuple(box_around(cutout.outline, query.size) for cutout in cutouts)
    return replace(_proof(query, original, alignment, here), altered=altered, edits=tuple(edits))


def pasted_proof(query: QueryPhoto, cutout: Cutout, donor: View, alignment: Alignment) -> Proof:
    mirrored = ["mirrored"] if np.linalg.det(alignment.matrix) < 0 else []
    return replace(_proof(query, donor, alignment, cutout.outline), edits=(PASTED, *mirrored))


def _proof(query: QueryPhoto, original: View, alignment: Alignment, here: Floats) -> Proof:
    ours = alignment.points[:: len(alignment.points) // _MATCHES_SHOWN + 1]
    theirs = transform(ours, alignment.matrix)
    unit = frame_corners((1, 1)) + 0.5
    in_shares = (
        homography_between(original.corners, unit)
        @ alignment.matrix
        @ homography_between(unit, frame_corners(query.size))
    )
    return Proof(
        outline=_shares(transform(here, alignment.matrix), original.size),
        matches=tuple(zip(_shares(ours, query.size), _shares(theirs, original.size), strict=True)),
        region=box_around(here, query.size),
        homography=tuple(map(tuple, (in_shares / np.abs(in_shares).max()).round(6).tolist())),
    )


def _shares(points: Floats, size: Size) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in ((points + 0.5) / size).clip(0, 1).round(4).tolist())
