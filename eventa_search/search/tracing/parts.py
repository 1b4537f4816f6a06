"""The parts of a query that are traced on their own: its panels, and what was pasted into it."""

import numpy as np

from eventa_search.hits import Box
from eventa_search.imaging.boxes import area, share_inside
from eventa_search.imaging.panels import find_panels, is_picture_like
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import transform
from eventa_search.matching.keypoints import find_keypoints
from eventa_search.matching.pasting import Cutout, locate_cutout
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.proving import pasted_proof
from eventa_search.search.tracing.trace import Trace

_LEAST_LEFT_OVER = 0.25
_MOST_CUTOUTS, _DONORS_TRIED = 2, 24


def panels_of(trace: Trace) -> list[Trace]:
    """Where no seam shows, a second picture may still be in what the first leaves over."""
    if panels := find_panels(trace.query.page):
        return [Trace(trace.query.part(view), role="panel") for view in panels]
    regions = [candidate.region for candidate in trace.verified()]
    rest = _left_over(trace, max(regions, key=area)) if regions else None
    return [Trace(trace.query.part(rest), role="rest")] if rest else []


def pasted_parts_of(trace: Trace) -> list[Trace]:
    """What differs from the closest copy, unless that copy's own pixels were cloned there."""
    hosts = trace.verified()
    if not hosts or not all(host.differs for host in hosts):
        return []
    host = max(hosts, key=lambda candidate: candidate.agreement)
    cutouts = [cutout for cutout in host.cutouts if cutout.may_be_from_a_photo][:_MOST_CUTOUTS]
    return [
        Trace(trace.query.part(cutout.view), role="pasted", cutout=cutout)
        for cutout in cutouts
        if not _is_a_clone(cutout, host)
    ]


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
