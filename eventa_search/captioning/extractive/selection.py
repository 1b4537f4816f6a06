"""Choose the facts that are worth most together, read on from each other, and fill the length."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eventa_search.captioning.extractive.dating import days_in
from eventa_search.captioning.extractive.people import People
from eventa_search.captioning.extractive.salience import (
    MOST_MENTIONS,
    Floats,
    Salience,
    first_sentences,
)
from eventa_search.captioning.extractive.story import Fact
from eventa_search.captioning.length import Length
from eventa_search.text.ngrams import LONGEST_GRAM, Gram, count_words, lower_tokens, ngrams

LENGTH_BANDS = 25
DRAFTS_A_BAND = 2
# The share of its score that a caption keeps for a jump in the story, for each sentence jumped
# over, for a shortened sentence, and for starting after the lead.
JUMP, EACH_SKIPPED, CUT, NO_LEAD = 0.94, 0.997, 0.995, 0.6
EACH_SKIPPED_FIRST = 0.98
# A full name alone does not say who someone is, as the article did when it brought them in.
STRANGER = 0.95
# What it gains by its first fact from a passage that fits the photo.
NEAR_THE_PHOTO = 2.5
# Words that only a frame has are valued as if the story first used them in this sentence.
_FRAME_RANK = 8


@dataclass(frozen=True)
class _Piece:
    """A text as counts of the article's n-grams."""

    text: str
    grams: NDArray[np.intp]
    counts: NDArray[np.intp]
    sizes: Floats

    @cached_property
    def words(self) -> int:
        return count_words(self.text)


@dataclass
class _Draft:
    """A caption so far. `sums` are the two sides of a cosine, for each length of n-gram."""

    parent: "_Draft | None"
    piece: _Piece
    facts: tuple[Fact, ...]
    words: int
    sums: Floats
    score: float
    flow: float = 1.0
    people: frozenset[str] = frozenset()
    gram_count: int = 0

    @cached_property
    def mentions(self) -> NDArray[np.intp]:
        before = self.parent.mentions if self.parent else np.zeros(self.gram_count, np.intp)
        mentions = before.copy()
        mentions[self.piece.grams] += self.piece.counts
        return mentions

    @property
    def text(self) -> str:
        return f"{self.parent.text} {self.piece.text}".strip() if self.parent else self.piece.text

    @property
    def is_unbroken(self) -> bool:
        return self.facts[-1].number - self.facts[0].number == len(self.facts) - 1

    def has_said(self, noun: str) -> bool:
        return noun in self.piece.text or bool(self.parent and self.parent.has_said(noun))


class Selector:
    """A knapsack search: it walks the story once, keeping the best few drafts of each length.

    A caption starts with one of `openings`. `near` numbers the sentences that fit the photo.
    """

    def __init__(
        self,
        facts: Sequence[Fact],
        salience: Salience,
        people: People,
        openings: Sequence[str],
        near: Collection[int] = (),
    ) -> None:
        self._facts, self._people, self._openings, self._near = facts, people, openings, near
        grams = {gram: _FRAME_RANK for text in openings for gram in ngrams(lower_tokens(text))}
        grams |= first_sentences(facts)
        self._places = {gram: place for place, gram in enumerate(grams)}
        if facts:
            self._worth, self._rarity = salience.worth(grams), salience.rarity(grams)

    def write(
        self, length: Length, most_facts: float = math.inf, start_at: Collection[int] = ()
    ) -> str:
        """The best caption, with its facts in the story's order. Empty if no fact fits.

        If `start_at` numbers any sentences, the first fact must be one of them.
        """
        starts = [self._start(opening) for opening in self._openings] if self._facts else []
        drafts: list[_Draft] = []
        for _, wordings in itertools.groupby(self._facts, key=lambda fact: fact.number):
            unfinished = [draft for draft in starts + drafts if len(draft.facts) < most_facts]
            drafts += [new for fact in wordings for new in self._extended(unfinished, fact, length)]
            drafts = _best_of_each_length(drafts, length)
        drafts = [draft for draft in drafts if not start_at or draft.facts[0].number in start_at]
        best = max(drafts, key=lambda d: math.log(d.score) - length.miss(d.words), default=None)
        return best.text if best else ""

    def _piece(self, text: str) -> _Piece:
        counts: Counter[Gram] = Counter(ngrams(lower_tokens(text)))
        return _Piece(
            text,
            np.array([self._places[gram] for gram in counts], np.intp),
            np.array(list(counts.values()), np.intp),
            np.eye(LONGEST_GRAM)[[len(gram) - 1 for gram in counts]],
        )

    def _start(self, opening: str) -> _Draft:
        piece, people = self._piece(opening), self._people.named_in_full(opening) | days_in(opening)
        sums = self._added(np.zeros((1, len(piece.grams)), np.intp), piece)[0]
        return _Draft(None, piece, (), piece.words, sums, 0.0, 1.0, people, len(self._places))

    def _extended(self, drafts: list[_Draft], fact: Fact, length: Length) -> Iterator[_Draft]:
        piece = self._piece(fact.text)
        with_room = (draft for draft in drafts if draft.words + piece.words <= length.most)
        flows = [(draft, flow) for draft in with_room if (flow := self._flow(draft, fact))]
        if not flows:
            return
        before = np.array([draft.mentions[piece.grams] for draft, _ in flows])
        sums = np.array([draft.sums for draft, _ in flows]) + self._added(before, piece)
        cosines = (sums[:, 0] / np.sqrt(sums[:, 1] + 1)).sum(axis=1).tolist()
        for (draft, flow), own, cosine in zip(flows, sums, cosines, strict=True):
            facts, words = (*draft.facts, fact), draft.words + piece.words
            people = draft.people | fact.introduces
            yield _Draft(draft, piece, facts, words, own, cosine * flow, flow, people)

    def _added(self, before: NDArray[np.intp], piece: _Piece) -> Floats:
        """For drafts that hold the piece's n-grams `before` times: the change in their sums."""
        after = before + piece.counts
        gain = self._worth[piece.grams, np.minimum(after, MOST_MENTIONS)]
        gain -= self._worth[piece.grams, np.minimum(before, MOST_MENTIONS)]
        growth = self._rarity[piece.grams] * (after**2 - before**2)
        return np.stack([gain, growth], axis=1) @ piece.sizes

    def _flow(self, draft: _Draft, fact: Fact) -> float:
        """How well the caption would read with this fact next. 0 if it would not make sense."""
        if not fact.bare <= draft.people or (fact.spelled_out | fact.new_days) & draft.people:
            return 0
        flow = draft.flow * (1 if fact.is_whole else CUT)
        is_near = fact.number in self._near
        if is_near and not any(earlier.number in self._near for earlier in draft.facts):
            flow *= NEAR_THE_PHOTO
        last = draft.facts[-1] if draft.facts else None
        is_next = last is not None and fact.number == last.number + 1
        follows_on = is_next and last is not None and last.is_whole
        if follows_on and draft.facts[0].is_lead and draft.is_unbroken:
            # Nothing has been left out, so the reader knows all that the article's reader does.
            return flow
        if fact.leans_on_previous and not follows_on:
            return 0
        if not fact.leans_on_previous and not all(map(draft.has_said, fact.assumed_nouns)):
            return 0
        flow *= STRANGER ** len(fact.spelled_out)
        if is_next or fact.is_lead:
            return flow
        return flow * _jump(draft, fact, is_near)


def _jump(draft: _Draft, fact: Fact, is_near: bool) -> float:
    """A jump must land on something that the caption has already spoken of."""
    is_free = is_near or fact.topics is None or not draft.words
    if not is_free and not any(map(draft.has_said, fact.topics or ())):
        return 0
    if not draft.facts:
        return NO_LEAD * EACH_SKIPPED_FIRST**fact.number
    if fact.is_retold:
        # It was written to stand alone, wherever the page has it.
        return CUT
    skipped = 0 if is_near else fact.number - draft.facts[-1].number - 1
    return JUMP * EACH_SKIPPED**skipped


def _best_of_each_length(drafts: Iterable[_Draft], length: Length) -> list[_Draft]:
    step = math.ceil(length.most / LENGTH_BANDS)
    bands: dict[int, list[_Draft]] = {}
    for draft in sorted(drafts, key=lambda draft: -draft.score):
        bands.setdefault(draft.words // step, []).append(draft)
    return [draft for band in bands.values() for draft in band[:DRAFTS_A_BAND]]
