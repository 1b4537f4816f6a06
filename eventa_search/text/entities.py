"""Names in English news text, found by their capitals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from eventa_search.text.ngrams import FUNCTION_WORDS, word_set

# Not from `calendar`, whose names follow the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_CALENDAR = frozenset(MONTHS + WEEKDAYS)
_WORD = re.compile(
    r"(?:[A-Z]\.){2,}|(?:[A-Z]|St|Dr|Mrs?|Ms)\.(?= )|\w+(?:(?:[-&]|['’](?!s\b))\w+)*"
)
_JOINT = re.compile(r" (?:(?:de|del|della|der|den|di|da|dos|du|la|le|van|von|bin|al|el) ){0,2}")
_TAKES_OF = word_set(
    """Academy Association Bank Bay Board Bureau Church Circuit College Council Court Cup Department
    Duchess Duke Federation Gulf Hall House Institute Isle League Medal Ministry Museum Office
    Prince Princess Republic School Secretary States Union University"""
)
_TAKES_S = word_set("Children Men People Women")
_ARABIC_ARTICLE = re.compile(r"(?:al|el)-")
_OPENS_CLAUSE = re.compile(r"""(?:^|[:.!?] |["“‘(]|(?:^| )')$""")


@dataclass(frozen=True)
class Name:
    text: str
    start: int
    end: int


class NameFinder:
    """Learns from one article which of the words that open its sentences are names."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._found: dict[str, list[Name]] = {}
        self._inside: Counter[str] = Counter(
            word[0] for text in sentences for word in _WORD.finditer(text) if not _opens(word)
        )

    def names(self, sentence: str) -> list[Name]:
        """Runs of capitalised words, such as "US President Barack Obama". Dates are not names."""
        if sentence not in self._found:
            self._found[sentence] = [
                Name(sentence[run[0].start() : run[-1].end()], run[0].start(), run[-1].end())
                for run in map(self._without_opener, _capitalised_runs(sentence))
                if run
            ]
        return self._found[sentence]

    def is_common(self, word: str) -> bool:
        """Whether a capital on this word can only mean that it opens a sentence."""
        if word[1:].isupper():
            return False
        return word.lower() in FUNCTION_WORDS or self._inside[word.lower()] > self._inside[word]

    def is_known(self, name: str) -> bool:
        """Whether the article gives the name's last word a capital within a sentence."""
        return bool(self._inside[name.split()[-1]])

    def _without_opener(self, run: list[re.Match[str]]) -> list[re.Match[str]]:
        first = run[0][0]
        if not _opens(run[0]) or (not first[1:].islower() and len(first) > 1):
            return run
        # As in "Watching Reed" and "Striker Ryan Babel".
        is_a_role = (first.endswith("ing") and len(first) > 6) or (
            first.endswith("er") and len(run) > 2
        )
        is_a_role = is_a_role or bool(re.search(r"-[a-z]+$", first) and len(run) > 1)
        unproved = not self._inside[first] and (len(run) == 1 or is_a_role)
        return run[1:] if unproved or self.is_common(first) else run


def with_names(sentence: str, changes: Mapping[Name, str]) -> str:
    """The sentence with other words in the place of some of its names."""
    for name in sorted(changes, key=lambda name: -name.start):
        sentence = sentence[: name.start] + changes[name] + sentence[name.end :]
    return sentence


def main_names(sentences: list[str], finder: NameFinder, limit: int) -> list[str]:
    """The names most mentioned, each in its usual full form, to which a bare surname counts."""
    counts = Counter(name.text for sentence in sentences for name in finder.names(sentence))
    families: dict[str, list[str]] = {}
    for name in counts:
        families.setdefault(name.split()[-1], []).append(name)
    merged: Counter[str] = Counter()
    for last, family in families.items():
        full = sorted((name for name in family if name != last), key=len)
        if full and all(name.endswith(full[0]) for name in full):
            merged[full[0]] = sum(counts[name] for name in family)
        else:
            merged.update({name: counts[name] for name in family})
    return [name for name, _ in merged.most_common(limit)]


def _opens(word: re.Match[str]) -> bool:
    start = word.start()
    return start == 0 or bool(_OPENS_CLAUSE.search(word.string[max(0, start - 2) : start]))


def _capitalised_runs(sentence: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in filter(_is_capitalised, _WORD.finditer(sentence)):
        if run and not _joins(run[-1][0], sentence[run[-1].end() : word.start()]):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _joins(word: str, gap: str) -> bool:
    if gap in (" of ", " of the "):
        return word in _TAKES_OF
    return word in _TAKES_S if gap in ("'s ", "’s ") else bool(_JOINT.fullmatch(gap))


def _is_capitalised(word: re.Match[str]) -> bool:
    text = word[0][3:] if _ARABIC_ARTICLE.match(word[0]) else word[0]
    return text[0].isupper() and text not in _CALENDAR and not re.fullmatch(r"I(?:['’]\w+)?", text)
