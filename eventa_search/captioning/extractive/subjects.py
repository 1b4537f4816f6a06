"""Who and what a story is about, as phrases that can follow the word "about"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from eventa_search.captioning.extractive.people import NATIONALITY
from eventa_search.captioning.extractive.statements import Kind, has_verb
from eventa_search.captioning.extractive.story import Story
from eventa_search.text.entities import Name
from eventa_search.text.ngrams import FUNCTION_WORDS, lower_tokens

_NOT_A_SUBJECT = re.compile(
    rf"^(?:CNN|(?:The|Our|Princes|Sens|Reps|{NATIONALITY}(?= \w+ \w+$))\b)"
    r"|\b(?:Guardian|BBC|Reuters|AFP|Twitter|Instagram|TV|CEO|President|Minister|No|Mrs?|Ms|Gov"
    r"|Governor|Sen|Rep|Gen|In|PA|AP|Press Association|Tory"
    rf"|{NATIONALITY}s?|\w+(?:ish|ese|ian|ean|ican)s?|French|Dutch|Welsh|Greek|Catalan|Iraqi"
    r"|Israeli|Saudi|Ugandan|Afghan|Cuban|Libyan|Moroccan)$|-[a-z]+ed$"
)
_ALWAYS_WITH_THE = re.compile(r"\b(?:Cup|(?<!Major )League|Prix|Championships?|Games|Olympics)\b")
_THE = re.compile(r"\b[Tt]he (?:\d{4} )?$")
_OTHER_DETERMINER = re.compile(r"(?:\b(?:an?|his|her|its|their|first|last|next|\d{4})|['’]s) $")
_GOES_ON = re.compile(r"(?: &| for|(?<=s)’) [A-Z]| \d+\b(?!-)")
# Whoever is only quoted is not what a story is about.
_SPEAKER = re.compile(
    r"\baccording to [^,]*|, [^,]* (?:said|says|told)\b.*|^[^,]*\b(?:said|told)\b"
)
_TITLE_BONUS = 2.5
_SURE_COUNT = 4
# Below this share of the main subject's weight, a name is only mentioned.
_LEAST_SHARE = 0.05


def subjects(story: Story, title: str, limit: int) -> list[str]:
    """Names that the story keeps returning to, and that its title or its lead has too."""
    phrases, counts = _phrases(story)
    in_title = set(lower_tokens(title))
    in_lead = set(lower_tokens(_SPEAKER.sub("", "".join(story.of_kind(Kind.STATEMENT)[:1]))))
    weights: defaultdict[str, float] = defaultdict(float)
    for key, phrase in phrases.items():
        words = lower_tokens(key)
        # A lone word is more easily a passing acronym, or half of a name.
        is_sure = " " in phrase.removeprefix("the ") or counts[key] >= _SURE_COUNT
        if (in_title | in_lead if is_sure else in_title).issuperset(words):
            weights[phrase] += counts[key] * (_TITLE_BONUS if in_title.issuperset(words) else 1)
    chosen: list[str] = []
    for phrase, weight in sorted(weights.items(), key=lambda item: -item[1]):
        is_new = (set(lower_tokens(phrase)) - FUNCTION_WORDS).isdisjoint(
            lower_tokens(" ".join(chosen))
        )
        if is_new and weight >= max(2, _LEAST_SHARE * max(weights.values())):
            chosen.append(phrase)
    return chosen[:limit]


def _phrases(story: Story) -> tuple[dict[str, str], Counter[str]]:
    """Each name's phrase, and its count. A person goes by surname."""
    people = story.people
    counts: Counter[str] = Counter()
    contexts = defaultdict(list)
    for name, sentence in _mentions(story):
        last = name.text.split()[-1]
        counts[last if last in people.full_names else name.text] += 1
        if _stands_alone(name, sentence) and last not in people.full_names:
            contexts[name.text].append(sentence[: name.start])
    phrases = {
        name: f"the {name}" if _takes_the(name, befores) else name
        for name, befores in contexts.items()
        if 5 * len(befores) >= counts[name]
        and not (_NOT_A_SUBJECT.search(name) or story.finder.is_common(name))
    }
    phrases |= {key: name for key, name in people.short_forms.items() if key in people.shared}
    phrases |= people.full_names
    return {key: phrases[_full_form(key, phrases, counts)] for key in phrases}, counts


def _mentions(story: Story) -> Iterator[tuple[Name, str]]:
    for sentence in story.of_kind(*set(Kind) - {Kind.DEBRIS}):
        yield from ((name, sentence) for name in story.finder.names(sentence))


def _full_form(key: str, phrases: dict[str, str], counts: Counter[str]) -> str:
    """ "City" is "Manchester City" in a story that gave that name first."""
    if " " in key or " " in phrases[key]:
        return key
    return next(name for name in counts if name in phrases and key in name.split())


def _takes_the(name: str, befores: list[str]) -> bool:
    telling = [bool(_THE.search(b)) for b in befores if not _OTHER_DETERMINER.search(b)]
    return bool(_ALWAYS_WITH_THE.search(name)) or 2 * sum(telling) > len(telling)


def _stands_alone(name: Name, sentence: str) -> bool:
    """Whether the name is a noun phrase here: not "Spanish law", nor half of "Ligue 1"."""
    after = sentence[name.end :]
    if re.search(r"\d,\d{3} $", sentence[: name.start]):
        return False
    if following := re.match(r" (?!for [A-Z])([a-z][\w-]*)", after):
        return following[1] in FUNCTION_WORDS or has_verb(following[1])
    return not _GOES_ON.match(sentence, name.end)
