"""What may be said about a photo's earliest use. Every output takes it from here."""

from collections.abc import Sequence

from eventa_search.dates import is_before
from eventa_search.hits import EarliestUse, SourceHit

_DAY = len("2024-03-31")


def earliest_use(copies: Sequence[SourceHit], unchecked: Sequence[SourceHit]) -> EarliestUse | None:
    """`copies` are verified, the earliest first. `unchecked` may be copies, but have no file.

    A version that differs may be another frame, so it counts only if every copy differs.
    """
    if not copies:
        return None
    versions = [hit for hit in copies if hit.differs]
    copies, versions = closest_copies(copies), versions if len(versions) < len(copies) else []
    uses = [hit for hit in copies if hit.article_id] or copies
    first = uses[0]
    for hit in uses:
        if hit.date and (not first.date or is_before(hit.date, first.date)):
            first = hit
    rivals = [hit for hit in uses if hit is not first and _may_precede(hit, first)]
    kinds = {
        "Used on the same day, so perhaps first": [hit for hit in rivals if hit.date],
        "Used with no date, so perhaps earlier": [hit for hit in rivals if not hit.date],
        "Perhaps used earlier, in a version that differs": [
            hit for hit in versions if _may_precede(hit, first)
        ],
        "Perhaps used earlier, in a photo whose file is missing or has changed": [
            hit for hit in unchecked if _may_precede(hit, first)
        ],
    }
    doubts = [f"{kind}: {_named(hits)}." for kind, hits in kinds.items() if hits]
    if not first.date:
        doubts.insert(0, "No use of it is dated." if first.article_id else "It is in no article.")
    taken = min((hit.photo_date for hit in copies if hit.photo_date), default=None)
    if taken and first.date and not is_before(taken[:_DAY], first.date[:_DAY]):
        taken = None
    age = [f"The photo itself is dated {taken[:_DAY]}."] if taken else []
    return EarliestUse(first, sure=not doubts, photo_date=taken, notes=(*doubts, *age))


def closest_copies(copies: Sequence[SourceHit]) -> Sequence[SourceHit]:
    """Those that do not differ or, if all do, all."""
    return [hit for hit in copies if not hit.differs] or copies


def is_older_than(
    claim: str, copies: Sequence[SourceHit], unchecked: Sequence[SourceHit]
) -> bool | None:
    """Whether a photo was used or dated before a claimed date. None if the archive cannot tell."""

    def is_older(hit: SourceHit) -> bool:
        return any(date and is_before(date, claim) for date in (hit.date, hit.photo_date))

    closest = closest_copies(copies)
    copies, unchecked = closest, [*unchecked, *(hit for hit in copies if hit not in closest)]
    if any(map(is_older, copies)):
        return True
    uses = [hit for hit in [*copies, *unchecked] if hit.article_id]
    is_dated = any(hit.date or hit.photo_date for hit in copies) and all(hit.date for hit in uses)
    return False if is_dated and not any(map(is_older, unchecked)) else None


def _may_precede(hit: SourceHit, first: SourceHit) -> bool:
    if not first.date:
        return hit.date is not None
    return hit.article_id is not None and not (hit.date and is_before(first.date, hit.date))


def _named(hits: Sequence[SourceHit]) -> str:
    hit, others = hits[0], len(hits) - 1
    day = f" ({hit.date[:_DAY]})" if hit.date else ""
    return f"{hit.title or hit.article_id}{day}" + (f", and {others} more" if others else "")
