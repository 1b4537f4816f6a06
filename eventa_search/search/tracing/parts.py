"""The parts of a query that are traced on their own: its panels, and what was pasted into it."""

from dataclasses import replace

import numpy as np

from eventa_search.hits import Box
from eventa_search.imaging.boxes import area, mostly_overlap, share_inside
from eventa_search.imaging.panels import find_panels, is_picture_like
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import transform
from eventa_search.matching.keypoints import find_keypoints
from eventa_search.matching.pasting import Cutout, locate_cutout
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.proving import pasted_proof
from eventa_search.search.tracing.trace import Trace

_LEAST_LEFT_OVER = 0.25
_MOST_CUTOUTS, _DONORS_TRIED = 2, 12


def panels_of(trace: Trace) -> list[Trace]:
    """Where no seam shows, a second picture may still be in what the first leaves over."""
    if panels := find_panels(trace.query.page):
        return [Trace(trace.query.part(view), role="panel") for view in panels]
    regions = [candidate.region for candidate in trace.verified()]
    rest = _left_over(trace, max(regions, key=area)) if regions else None
    return [Trace(trace.query.part(rest), role="rest")] if rest else []


def distinct_copies(trace: Trace) -> list[Candidate]:
    """A photo that was verified both in a panel and in the whole query counts once.

    The whole query's proof is kept, since a straight edge can split one photo into two panels,
    unless what it marks as altered is only the next picture of a collage.
    """
    in_parts = [c for part in trace.parts if part.role != "pasted" for c in part.verified()]

    def is_beside_another(copy: Candidate) -> bool:
        return any(
            c.row != copy.row and not mostly_overlap(c.region, copy.region) for c in in_parts
        )

    closer = {copy.row for copy in in_parts if is_beside_another(copy) and not copy.differs}
    whole = [copy for copy in trace.verified() if not (copy.differs and copy.row in closer)]
    return whole + [
        copy
        for copy in in_parts
        if not any(c.row == copy.row and mostly_overlap(c.region, copy.region) for c in whole)
    ]


def unmark_neighbours(trace: Trace) -> None:
    """A cropped picture's original reaches under the next picture, which is no change to it."""
    copies = distinct_copies(trace)
    pictures = [copy.region for copy in copies]
    pictures += [part.query.region for part in trace.parts if part.role == "panel"]
    for copy in copies:
        beside = [box for box in pictures if not mostly_overlap(box, copy.region)]
        if copy.proof and beside:
            marks = zip(copy.proof.altered, copy.cutouts, strict=True)
            kept = [m for m in marks if not any(mostly_overlap(m[0], box) for box in beside)]
            copy.proof = replace(copy.proof, altered=tuple(box for box, _ in kept))
            copy.cutouts = tuple(cutout for _, cutout in kept)


def pasted_parts_of(trace: Trace) -> list[Trace]:
    """What differs from each picture's closest copy, unless its own pixels were cloned there."""
    copies, cutouts = distinct_copies(trace), []
    for picture in (trace, *trace.parts):
        hosts = [copy for copy in picture.verified() if copy in copies]
        if hosts and all(host.differs for host in hosts):
            host = max(hosts, key=lambda candidate: candidate.agreement)
            likely = [cutout for cutout in host.cutouts if cutout.may_be_from_a_photo]
            cutouts += [each for each in likely[:_MOST_CUTOUTS] if not _is_a_clone(each, host)]
    return [Trace(trace.query.part(each.view), role="pasted", cutout=each) for each in cutouts]


def find_donors(trace: Trace, hosts: set[bytes | None]) -> None:
    """Verify the first photo that holds the trace's cutout, and every use of the same file."""
    candidates = [c for c in trace.by_likeness() if c.photo.digest not in hosts]
    for donor in candidates[:_DONORS_TRIED]:
        if not trace.cutout or not donor.original:
            continue
        if found := locate_cutout(trace.cutout, find_keypoints(donor.original, "sift")):
            proof = pasted_proof(trace.query, trace.cutout, donor.original, found[0])
            for twin in (c for c in candidates if c.photo.digest == donor.photo.digest):
                twin.proof, twin.agreement = proof, found[1]
            return


def _is_a_clone(cutout: Cutout, host: Candidate) -> bool:
    return bool(host.original and locate_cutout(cutout, find_keypoints(host.original, "sift")))


def _left_over(trace: Trace, found: Box) -> View | None:
    query = trace.query
    left, top, right, bottom = whole = query.region
    sides = [
        (left, top, found[0], bottom),
        (found[2], top, right, bottom),
        (left, top, right, found[1]),
        (left, found[3], right, bottom),
    ]
    side = max(sides, key=area)
    if share_inside(whole, side) < _LEAST_LEFT_OVER:
        return None
    corners = np.reshape(side, (2, 2)) * query.size - 0.5
    view = query.page.boxed(transform(corners, np.linalg.inv(query.page.to_photo)))
    return view if is_picture_like(view.pixels) else None
