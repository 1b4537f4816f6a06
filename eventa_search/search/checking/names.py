"""A claim's places and names, against those that the archive gives."""

import re
from collections.abc import Iterator, Sequence

from eventa_search.search.checking.places import Location, Place, locations, may_meet, places_called
from eventa_search.search.checking.testimony import (
    Statement,
    Testimony,
    is_negated,
    stems_of,
    words_of,
)
from eventa_search.search.checking.verdicts import Finding
from eventa_search.text.entities import Name, NameFinder
from eventa_search.text.ngrams import FUNCTION_WORDS

# Where most words have a capital, as in a headline, a capital marks no name.
_MOST_CAPITALS = 0.75
_LEAST_SHARED = 0.5
# A smaller town's name, said alone, as often means a county or a district, as Kent does.
_WELL_KNOWN_PEOPLE = 250_000


def where_findings(sentence: str, testimony: Testimony) -> Iterator[Finding]:
    """Of several places, any may be the photo's, so they are contradicted only together."""
    claimed = _asserted(sentence, testimony.names)
    found = [_placed(location, sentence, testimony) for location in claimed]
    if any(finding.verdict != "contradicted" for finding in found):
        found = [_silent(f.claim) if f.verdict == "contradicted" else f for f in found]
    yield from found


def who_findings(
    sentence: str, testimony: Testimony, denial: Statement | None
) -> Iterator[Finding]:
    """`denial` is the statement that the model finds to contradict the sentence, if any."""
    if _is_in_title_case(sentence):
        return
    names = testimony.names.names(sentence)
    located = {name for location in locations(sentence, names) for name in location.names}
    for name in (name for name in names if name not in located):
        if said := _naming(name.text, testimony.closest(sentence)):
            yield said.finding("who", "consistent", name.text, "The archive gives that name.")
        elif denial and (other := _in_its_stead(name, sentence, denial, testimony.names)):
            yield denial.finding("who", "contradicted", name.text, f"The archive names {other}.")
        elif not places_called(name.text) or " " in name.text:
            yield Finding("who", "unknown", name.text, "The archive does not give that name.")


def _placed(claimed: Location, sentence: str, testimony: Testimony) -> Finding:
    closest = testimony.closest(sentence)
    namesakes = [s for s in closest if _has_only_a_namesake(s, claimed, testimony.names)]
    fitting = [s for s in closest if s not in namesakes and not _denies(s, claimed.names[0].text)]
    if namesakes and len(claimed.names) > 1:
        # Once the archive has said which Valencia it means, its bare "Valencia" is that one.
        fitting = [s for s in fitting if _naming(claimed.names[-1].text, [s])]
    if said := _naming(claimed.names[0].text, fitting):
        return said.finding("where", "consistent", claimed.text, "The archive names that place.")
    given = [(s, at) for s in closest for at in _asserted(s.text, testimony.names)]
    # A story ranges widely, so its place counts only in a sentence that is much like the claim.
    stems = stems_of(sentence) - stems_of(claimed.text)
    described = [
        (statement, at)
        for statement, at in given
        if statement.describes or len(statement.stems & stems) >= _LEAST_SHARED * len(stems) > 0
    ]
    for statement, at in described or given:
        if all(place.position is None for place in claimed.places) and _lies_in(at, claimed):
            reason = f"The archive names {at.text}, which is there."
            return statement.finding("where", "consistent", claimed.text, reason)
    is_obscure = len(claimed.names) == 1 and all(
        0 < place.people < _WELL_KNOWN_PEOPLE for place in claimed.places
    )
    if described and not is_obscure and not may_meet(claimed.places, _every_place(testimony)):
        statement, at = described[0]
        reason = f"The archive places it in {at.text}."
        return statement.finding("where", "contradicted", claimed.text, reason)
    return _silent(claimed.text)


def _asserted(text: str, finder: NameFinder) -> list[Location]:
    every = locations(text, finder.names(text))
    return [at for at in every if not is_negated(text, at.names[0].start)]


def _denies(statement: Statement, name: str) -> bool:
    starts = [found.start() for found in re.finditer(re.escape(name), statement.text)]
    return bool(starts) and all(is_negated(statement.text, start) for start in starts)


def _has_only_a_namesake(statement: Statement, claimed: Location, finder: NameFinder) -> bool:
    """As "Paris, France" is of "Paris, Texas", and South Sudan of Sudan."""
    words = set(words_of(claimed.names[0].text))
    names = finder.names(statement.text) if words <= statement.words else []
    located = {at.names[0]: at.places for at in locations(statement.text, names)}
    meant = [located.get(n) or places_called(n.text) for n in names if words <= {*words_of(n.text)}]
    return bool(meant) and all(places and not may_meet(places, claimed.places) for places in meant)


def _every_place(testimony: Testimony) -> Iterator[Place]:
    """All that any name may mean, except a region that only says where its town is."""
    for statement in testimony.statements:
        names = testimony.names.names(statement.text)
        located = [*locations(statement.text, names)]
        yield from (place for location in located for place in location.places)
        for name in set(names).difference(*(location.names for location in located)):
            yield from places_called(name.text)


def _lies_in(part: Location, whole: Location) -> bool:
    """Many towns share a name, so only the largest of them is taken to be meant."""
    place = part.places[0]
    return any(
        place.may_be_in_or_around(around) and (place.position or not around.country)
        for around in whole.places
        if not around.is_a_region
    )


def _silent(place: str) -> Finding:
    return Finding("where", "unknown", place, "The archive does not name that place.")


def _naming(name: str, statements: Sequence[Statement]) -> Statement | None:
    """A title may be left out, as in "Barack Obama" for "President Barack Obama"."""
    words = [word for word in words_of(name) if word not in FUNCTION_WORDS]
    wanted = words[-2:]
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    # A middle name or a particle may stand between them.
    in_order = re.compile(rf"\b{' (?:[^ ]+ )?'.join(wanted)}\b")

    def names_it(statement: Statement) -> bool:
        has_words = wanted and statement.words.issuperset(wanted)
        is_in_order = has_words and in_order.search(" ".join(words_of(statement.text)))
        return bool(is_in_order or whole.search(statement.text))

    return next(filter(names_it, statements), None)


def _in_its_stead(name: Name, sentence: str, denial: Statement, finder: NameFinder) -> str | None:
    """The archive's name that stands between the same words as the claim's."""
    ours, said = _beside(name, sentence), set(words_of(sentence))
    for other in finder.names(denial.text):
        is_new = not set(words_of(other.text)) <= said
        theirs = _beside(other, denial.text)
        if is_new and any(a == b for a, b in zip(ours, theirs, strict=True)):
            return other.text
    return None


def _beside(name: Name, text: str) -> tuple[list[str], list[str]]:
    return words_of(text[: name.start])[-2:], words_of(text[name.end :])[:2]


def _is_in_title_case(sentence: str) -> bool:
    words = [word for word in sentence.split() if len(word) > 3 and word[0].isalpha()]
    return len(words) > 3 and sum(w[0].isupper() for w in words) > _MOST_CAPITALS * len(words)
