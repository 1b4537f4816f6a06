"""An article's text as the facts that a caption may state."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from eventa_search.captioning.extractive import references
from eventa_search.captioning.extractive.dating import days_in, with_absolute_dates
from eventa_search.captioning.extractive.people import People
from eventa_search.captioning.extractive.retelling import retold
from eventa_search.captioning.extractive.statements import Kind, sort_sentences
from eventa_search.captioning.extractive.trimming import shorter_forms
from eventa_search.text.entities import NameFinder, with_names
from eventa_search.text.ngrams import FUNCTION_WORDS, lower_tokens
from eventa_search.text.sentences import split_sentences

_MOST_STRANGERS = 3
_LONGEST_PRONOUN_CHAIN = 3
# A name in the first characters of a sentence is what the sentence is about.
_OPENING = 60
_ECHO = 0.65
_STATEMENTS_A_CAPTION = 2


@dataclass(frozen=True)
class Fact:
    """One wording of the story's sentence `number`, and what must have come before it."""

    text: str
    number: int
    is_lead: bool = False
    is_whole: bool = True
    leans_on_previous: bool = False
    assumed_nouns: frozenset[str] = frozenset()
    # Words of the names that it opens with. After a jump, one must be familiar, unless None.
    topics: frozenset[str] | None = frozenset()
    # Surnames: those that must be known already, those that must not be, and all that it has.
    bare: frozenset[str] = frozenset()
    spelled_out: frozenset[str] = frozenset()
    introduces: frozenset[str] = frozenset()
    # Days that it spells out, and that must not have been given yet.
    new_days: frozenset[str] = frozenset()
    # It was a caption of the page, which needs nothing before it.
    is_retold: bool = False


class Story:
    """With `lenient`, sentences that may be photo captions count as statements too.

    `today` is the day of publication, and `gallery` holds captions that follow the text. If the
    text is a part of `whole`, that gives the full names of its people.
    """

    def __init__(
        self,
        text: str,
        *,
        today: str | None = None,
        gallery: Sequence[str] = (),
        whole: str | None = None,
        lenient: bool = False,
    ) -> None:
        self._today, self._whole = today, whole
        self.sentences = [*split_sentences(text), *gallery]
        self.finder = NameFinder(self.sentences)
        self.kinds = [
            Kind.STATEMENT if lenient and kind is Kind.UNSURE else kind
            for kind in sort_sentences(self.sentences, self.finder)
        ]

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [self.sentences[number] for number in self.numbers(*kinds)]

    @cached_property
    def people(self) -> People:
        if self._whole:
            return Story(self._whole).people
        return People(
            self.of_kind(Kind.STATEMENT, Kind.ASIDE, Kind.SPEECH, Kind.UNSURE), self.finder
        )

    def facts(self, limit: int = 25, also: Collection[int] = ()) -> list[Fact]:
        """Every wording of the first `limit` statements, and of those in `also`, in order."""
        numbers = self.numbers(Kind.STATEMENT)
        wanted = numbers[:limit] + [number for number in numbers[limit:] if number in also]
        # An aside can be reached only by reading on from the lead.
        wanted = sorted(
            wanted + [n for n in self.numbers(Kind.ASIDE) if n < self._lead + limit / 4]
        )
        fresh = (number for number in wanted if not self._echoes(number))
        facts = [fact for number in fresh for fact in self._wordings(number)]
        captions = self.numbers(Kind.PHOTO_CAPTION, Kind.UNSURE)
        for number in captions:
            if number in also or number in captions[: limit // _STATEMENTS_A_CAPTION]:
                facts += self._retold(number)
        return sorted((new for fact in facts for new in self._dated(fact)), key=lambda f: f.number)

    def _retold(self, number: int) -> Iterator[Fact]:
        """Every person in it must be known or named in full, as in any other fact."""
        if text := retold(self.sentences[number]):
            fact = self._fact(text, number, is_whole=True)
            names = (word for name in self.finder.names(text) for word in name.text.split())
            topics = frozenset(names) - FUNCTION_WORDS
            if not fact.leans_on_previous:
                yield from self._with_names(replace(fact, is_retold=True, topics=topics))

    def _dated(self, fact: Fact) -> Iterator[Fact]:
        """A day is given once, as a full name is, and then left out."""
        text = with_absolute_dates(fact.text, self._today) if self._today else fact.text
        days = days_in(text) - days_in(fact.text)
        bare = with_absolute_dates(fact.text, None) if days else text
        dated = replace(fact, text=text, introduces=fact.introduces | days)
        if len(days) != 1 or bare == fact.text:
            yield dated
        else:
            yield replace(dated, new_days=days)
            yield replace(fact, text=bare, bare=fact.bare | days)

    def _echoes(self, number: int) -> bool:
        """Whether the sentence only says again what one just before it said."""
        *earlier, own = (
            set(lower_tokens(sentence)) - FUNCTION_WORDS
            for sentence in self.sentences[max(0, number - 2) : number + 1]
        )
        return any(len(own & words) > _ECHO * len(own) for words in earlier)

    def numbers(self, *kinds: Kind) -> list[int]:
        return [number for number, kind in enumerate(self.kinds) if kind in kinds]

    @cached_property
    def _lead(self) -> int:
        return next(iter(self.numbers(Kind.STATEMENT, Kind.ASIDE, Kind.SPEECH)), 0)

    def _wordings(self, number: int) -> Iterator[Fact]:
        whole = references.without_connective(self.sentences[number])
        if self.kinds[number] is Kind.ASIDE:
            is_lead = number == self._lead and whole[0] not in '"“'
            yield from self._with_names(Fact(whole, number, is_lead, leans_on_previous=not is_lead))
            return
        for full in dict.fromkeys([whole, self._with_subject_named(number)]):
            for text in [full, *shorter_forms(full)]:
                yield from self._with_names(self._fact(text, number, is_whole=text == full))

    def _with_subject_named(self, number: int, reach: int = _LONGEST_PRONOUN_CHAIN) -> str:
        """Turn "He won" into "Reed won", where the sentence next to it is about Reed alone."""
        sentence = references.without_connective(self.sentences[number])
        stand_in = references.opening_stand_in(sentence)
        if stand_in is None:
            return sentence
        if number == self._lead:
            neighbour = " ".join(self.sentences[number + 1 : number + 2])
            may_be_meant = references.goes_on_about(stand_in[0], neighbour)
        elif reach and self.kinds[number - 1] is Kind.STATEMENT:
            neighbour = self._with_subject_named(number - 1, reach - 1)
            may_be_meant = not references.has_other_gender(stand_in[0], neighbour)
        else:
            return sentence
        surname = self.people.only_subject(neighbour) if may_be_meant else None
        if surname is None or surname in sentence:
            return sentence
        ending = "'s" if stand_in[0] in ("His", "Her") else ""
        return surname + ending + sentence[stand_in.end() :]

    def _fact(self, text: str, number: int, *, is_whole: bool) -> Fact:
        names = self.finder.names(text)
        if number == self._lead and is_whole and not references.opens_blind(text, names):
            return Fact(text, number, is_lead=True)
        people = list(self.people.mentions(text).values())
        leans = references.leans_on_previous(text, people, names)
        topics = (word for name in names if name.start < _OPENING for word in name.text.split())
        nouns = frozenset(references.assumed_nouns(text) | self.people.unexplained(text))
        assumed = nouns if number != self._lead else frozenset()
        is_lead = number == self._lead
        return Fact(
            text, number, is_lead, is_whole, leans, assumed, frozenset(topics) - FUNCTION_WORDS
        )

    def _with_names(self, fact: Fact) -> Iterator[Fact]:
        """Any bare surname may be the caption's first mention, and is then given in full."""
        mentions = self.people.mentions(fact.text)
        bare = {surname: name for surname, name in mentions.items() if name.text == surname}
        known = [surname for surname in bare if surname in self.people.full_names]
        for count in range(min(len(known), _MOST_STRANGERS) + 1):
            for strangers in map(frozenset, itertools.combinations(known, count)):
                yield replace(
                    fact,
                    text=with_names(
                        fact.text, {bare[s]: self.people.full_names[s] for s in strangers}
                    ),
                    bare=frozenset(bare if fact.number != self._lead else known) - strangers,
                    spelled_out=strangers,
                    introduces=frozenset(mentions),
                )
