"""Whether the archive's sentences support a claim's sentence or deny it, by an entailment model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.models.scorers.entailment import CONTRADICTION, ENTAILMENT
from eventa_search.search.checking.testimony import Statement, Testimony, stems_of, words_of
from eventa_search.search.checking.verdicts import Finding, Verdict

Entailment = Callable[[Sequence[tuple[str, str]]], Floats]

_MOST_DESCRIPTIONS, _MOST_OF_THE_STORY = 4, 2
_SUPPORTS, _DESCRIPTION_DENIES, _STORY_DENIES = 0.8, 0.5, 0.98
# A sentence with few of the claim's words is about something else, and so is silent on it.
_LEAST_SHARED = 0.5
_FRAME = re.compile(
    r"^(?:(?:an?|the|this) )?(?:image|photo|photograph|picture)s? "
    r"(?:of|show(?:s|ing|ed)?|depict(?:s|ing)|captures|documents|illustrating) (?:that )?",
    re.IGNORECASE,
)
# An article that debunks a claim also repeats it.
_HEARSAY = re.compile(
    r"\b(?:false(?:ly)?|fake|hoax|wrongly|mislead\w+|rumou?r\w*|purport\w+|debunk\w*|claim\w*)\b",
    re.IGNORECASE,
)
_DEBUNKING = re.compile(r"\b(?:false(?:ly)?|fake|hoax|untrue|not true|debunk\w*)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """`statement` is what the verdict rests on or, if it is unknown, the nearest there is."""

    verdict: Verdict
    statement: Statement | None

    def finding(self, sentence: str) -> Finding:
        if self.statement is None:
            return Finding("what", "unknown", sentence, "The archive says nothing of this.")
        return self.statement.finding("what", self.verdict, sentence, _REASONS[self.verdict])


_REASONS = {
    "consistent": "The archive says as much.",
    "contradicted": "The archive says otherwise.",
    "unknown": "The archive's nearest words neither confirm nor deny this.",
}


def read(sentence: str, testimony: Testimony, entailment: Entailment) -> Reading:
    words, stems, closest = words_of(sentence), stems_of(sentence), testimony.closest(sentence)
    for statement in closest:
        if words_of(statement.text) == words:
            is_doubted = _is_unasserted(statement, testimony) and not sentence.endswith("?")
            return Reading("unknown" if is_doubted else "consistent", statement)
    related = [s for s in closest if s.stems & stems or s.field == "photo_caption"]
    asked = [s for s in related if s.describes][:_MOST_DESCRIPTIONS]
    asked += [s for s in related if not s.describes][:_MOST_OF_THE_STORY]
    if not asked:
        return Reading("unknown", None)
    pairs = [(_unframed(s.text), _unframed(sentence)) for s in asked]
    # Contradiction runs both ways, and the model often sees it in only one.
    reverse = [pair[::-1] for s, pair in zip(asked, pairs, strict=True) if s.describes]
    rows, reversed_rows = np.split(entailment(pairs + reverse), [len(pairs)])
    denials = rows[:, CONTRADICTION].copy()
    denials[: len(reverse)] = np.maximum(denials[: len(reverse)], reversed_rows[:, CONTRADICTION])
    supporting, denying = [], []
    for statement, support, denial in zip(asked, rows[:, ENTAILMENT], denials, strict=True):
        is_hearsay = _HEARSAY.search(statement.text) and not _HEARSAY.search(sentence)
        if support >= _SUPPORTS and not (is_hearsay or _is_unasserted(statement, testimony)):
            supporting.append(statement)
        elif denial >= _least_denial(statement, stems):
            denying.append(statement)
    # Where the archive says both, it is for a person to read.
    if bool(supporting) == bool(denying):
        return Reading("unknown", (supporting or asked)[0])
    return (
        Reading("consistent", supporting[0]) if supporting else Reading("contradicted", denying[0])
    )


def _is_unasserted(statement: Statement, testimony: Testimony) -> bool:
    """Is it a question, or does the sentence before or after it speak of falsehood?"""
    story = [s for s in testimony.statements if s.use is statement.use and s.field == "content"]
    place = story.index(statement) if statement in story else None
    beside = [] if place is None else story[max(0, place - 1) : place] + story[place + 1 :][:1]
    return statement.text.endswith("?") or any(_DEBUNKING.search(s.text) for s in beside)


def _least_denial(statement: Statement, stems: frozenset[str]) -> float:
    if statement.describes:
        return _DESCRIPTION_DENIES
    return _STORY_DENIES if len(statement.stems & stems) >= _LEAST_SHARED * len(stems) else 2


def _unframed(text: str) -> str:
    bare = _FRAME.sub("", text)
    return bare[:1].upper() + bare[1:]
