"""Which of a query's pictures each verified photo is a copy of."""

from dataclasses import dataclass, field

from eventa_search.hits import Box
from eventa_search.imaging.boxes import area, mostly_overlap, share_inside
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.parts import distinct_copies
from eventa_search.search.tracing.trace import Trace

_MOSTLY = 0.5
# Panels that are meant to be of one size differ by a little.
_AS_LARGE = 0.8


@dataclass(eq=False)
class Group:
    """One picture. A panel that the archive lacks has no `copies`."""

    region: Box
    copies: list[Candidate] = field(default_factory=list)
    pasted: bool = False


def group_copies(trace: Trace) -> list[Group]:
    """The main picture, the others in reading order, and then pasted parts."""
    groups: list[Group] = []
    for copy in sorted(distinct_copies(trace), key=lambda candidate: area(candidate.region)):
        under = [group for group in groups if share_inside(group.region, copy.region) > _MOSTLY]
        # The archive may hold a collage too, which is not a use of any one of its pictures.
        if len(under) > 1:
            under = [
                group for group in under if share_inside(copy.region, group.region) > _AS_LARGE
            ]
        if under:
            under[0].region = copy.region
            under[0].copies.append(copy)
        else:
            groups.append(Group(copy.region, [copy]))
    if not groups:
        return []
    least = _AS_LARGE * max(area(group.region) for group in groups)
    main = min((group for group in groups if area(group.region) >= least), key=_reading_order)
    panels = (part.query.region for part in trace.parts if part.role == "panel")
    missing = [
        Group(box) for box in panels if not any(mostly_overlap(box, g.region) for g in groups)
    ]
    others = sorted((group for group in groups + missing if group is not main), key=_reading_order)
    donors = (part.verified() for part in trace.parts if part.role == "pasted")
    return [main, *others, *(Group(found[0].region, found, True) for found in donors if found)]


def _reading_order(group: Group) -> tuple[float, float]:
    return round(4 * group.region[1] + 0.2), group.region[0]
