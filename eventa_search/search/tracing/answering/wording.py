"""What is said of a query's pictures. Every output takes its words from here."""

from collections.abc import Sequence

from eventa_search.hits import Picture, Proof, SourceHit
from eventa_search.imaging.boxes import area, place_of
from eventa_search.search.tracing.answering.earliest import earliest_use
from eventa_search.search.tracing.answering.grouping import Group

_MOST_OF_A_PART = 0.6


def described(
    group: Group, copies: Sequence[SourceHit], unchecked: Sequence[SourceHit], *, is_alone: bool
) -> Picture:
    label = "Your photo" if is_alone else f"The picture {place_of(group.region)}"
    earliest = earliest_use(copies, unchecked)
    differs = bool(earliest and earliest.hit.differs)
    notes = changes_in(earliest.hit.proof) if earliest else ("It was not found in the archive.",)
    if group.pasted:
        label = f"The part {place_of(group.region)}"
        notes = ("It was taken from this other photo.",)
    return Picture(group.region, label, group.pasted, tuple(copies), earliest, differs, notes)


def changes_in(proof: Proof | None) -> tuple[str, ...]:
    """How the query differs from a verified hit, in sentences."""
    if proof is None:
        return ()
    notes = []
    if places := [*dict.fromkeys(map(place_of, proof.altered))]:
        notes.append(
            f"It differs from the archive's photo {_listed(places)}. It may be an edit of that "
            "photo, or another frame of the same scene."
        )
    if edits := [edit for edit in proof.edits if edit != "extended"]:
        notes.append(f"It was {_listed(edits)}.")
    if "extended" in proof.edits:
        notes.append("It shows more than the archive's photo, and the rest could not be compared.")
    return tuple(notes)


def cautions(proof: Proof | None) -> tuple[str, ...]:
    """What must be said with any words that are taken from a hit's article."""
    if proof is None:
        return ()
    said = (
        [f"This photo is not the same as the archive's. {changes_in(proof)[0]}"]
        if proof.altered
        else []
    )
    if area(proof.region) < _MOST_OF_A_PART and "framed" not in proof.edits:
        said.append(f"The source accounts only for the part {place_of(proof.region)}.")
    return tuple(said)


def summary(found: bool | None, pictures: Sequence[Picture]) -> str:
    if not found:
        return (
            "Could not verify whether the archive has this photo."
            if found is None
            else "No copy of this photo was found in the archive."
        )
    whole = [picture for picture in pictures if not picture.pasted]
    if len(whole) > 1:
        held = sum(bool(picture.copies) for picture in whole)
        changed = sum(picture.differs for picture in whole)
        but = (
            f", but {changed} of those {'differ' if changed > 1 else 'differs'}" if changed else ""
        )
        return f"This holds {len(whole)} pictures. The archive has {held} of them{but}."
    count = len(whole[0].copies)
    places = f"in {count} {'place' if count == 1 else 'places'}"
    if whole[0].differs:
        return f"Differs: the archive has another version of this photo, {places}."
    return f"Verified: the archive has this photo, {places}."


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
