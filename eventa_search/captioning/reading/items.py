"""Tell a round-up, a live blog or a timeline from a single story, and cut it into its items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from eventa_search.captioning.extractive import references
from eventa_search.captioning.extractive.statements import is_finished
from eventa_search.captioning.reading.stems import stems
from eventa_search.text.entities import MONTHS, WEEKDAYS, NameFinder
from eventa_search.text.ngrams import count_words
from eventa_search.text.sentences import sentence_spans, split_sentences

_MONTH = rf"(?:{'|'.join(MONTHS)})"
_DAY = rf"(?:{_MONTH} \d\d?(?:-\d\d?)?,?|\d\d? {_MONTH}|{_MONTH})"
_DATE = rf"(?:(?:{_DAY} )?[12]\d{{3}}|{_MONTH} \d\d?|\d\d? {_MONTH})"
_TIME = r"\d\d?(?:[.:]\d\d ?(?:[ap]\.?m\.?)?|(?: ?[ap]\.?m\.?))(?: (?:[A-Z]{1,3}T|UTC))?"
_MARK = re.compile(
    rf"(?:^|(?<=[.!?\"”)] )|(?<=[a-z.\"”)]))(?P<date>{_DATE})(?:-(?P<end>{_DATE}))?(?: [-–—]+|:)\s"
    rf"|^(?P<heading>{_DATE})$"
    rf"|^(?P<time>{_TIME})(?: ?[-–—:]+\s|$| (?=[A-Z]))|[•▪] ?|^(?:\d\d?[.)]|[-*]) "
    rf"|\b(?:{'|'.join(WEEKDAYS)})(?=[A-Z][a-z])",
    re.MULTILINE,
)
_TITLE_CUE = re.compile(
    r"\b(?:round-?up|in brief|news briefs?|digest|as it happened|live (?:updates|blog|news)"
    r"|(?:week|day|year|month) in (?:pictures|photos|review)"
    r"|(?:pictures|photos) of the (?:day|week)"
    r"|things to know (?:for|on) \w+ \d)|[-–—:] live$|^live:"
    r"|^(?:\S+ ){0,2}(?:briefing|mail|first thing):",
    re.IGNORECASE,
)
_NO_SUBJECT = re.compile(
    r"(?:Is|Was|Has) |[A-Z][a-z]+s (?:(?:the|an?|with|to|in|as|that|for|on|his|her) |[A-Z])"
)
_FEWEST_STAMPS, _FEWEST_TOPICS = 3, 3
_LONGEST_HEADING, _SHORTEST_TOPIC = 14, 12
_STEMS_THAT_LINK = 2
_MOST_BLOCKS = 600


@dataclass(frozen=True)
class Item:
    """`start` is its offset in the article. A timeline's item opens with its own date."""

    text: str
    start: int
    heading: str = ""


@dataclass(frozen=True)
class _Block:
    """A paragraph. `mark` is what set it off: a date, a time, a bullet or a heading."""

    item: Item
    mark: str | None
    stems: frozenset[str]
    names: frozenset[str]
    follows_on: bool


def items(title: str, text: str) -> list[Item]:
    """Empty for an article that tells one story."""
    finder = NameFinder(split_sentences(_MARK.sub("\n", text)))
    blocks = list(islice(_blocks(title, text, finder), _MOST_BLOCKS))
    stamps = sum(block.mark in ("date", "time") for block in blocks)
    is_stamped = stamps >= max(_FEWEST_STAMPS, len(blocks) / 4)
    if not (is_stamped or _TITLE_CUE.search(title) or _has_separate_topics(blocks)):
        return []
    groups: list[list[_Block]] = []
    for block in blocks:
        is_same = bool(groups) and block.mark is None
        if is_same and not (is_stamped and groups[-1][0].mark):
            is_same = block.follows_on or any(_share_much(block, other) for other in groups[-1])
        groups[-1:] = [[*groups[-1], block]] if is_same else [*groups[-1:], [block]]
    return [replace(g[0].item, text="\n".join(block.item.text for block in g)) for g in groups]


def _blocks(title: str, text: str, finder: NameFinder) -> Iterator[_Block]:
    """A text with next to no paragraphs has a block for each sentence."""
    marks = list(_MARK.finditer(text))
    is_run_together = not marks and text.count("\n") + 1 < _FEWEST_TOPICS
    spans = sentence_spans if is_run_together else _line_spans
    for found, end in zip([None, *marks], [*(m.start() for m in marks), len(text)], strict=True):
        mark, date, heading = _kind(found), _opening(found), ""
        first_at = found.end() if found else 0
        for start, stop in spans(text[first_at:end]):
            words = text[first_at + start : first_at + stop].strip()
            if not is_finished(words) and count_words(words) <= _LONGEST_HEADING:
                mark, heading = mark or "heading", words
                continue
            said = f"{date}, {_as_clause(words, title, finder)}" if date else words
            item = Item(said, first_at + start, heading)
            names = (n.text for s in split_sentences(words) for n in finder.names(s))
            follows = _follows_on(split_sentences(words)[0], finder, is_run_together)
            yield _Block(item, mark, stems(f"{heading} {words}"), stems(" ".join(names)), follows)
            mark, date, heading = None, "", ""


def _follows_on(sentence: str, finder: NameFinder, in_a_paragraph: bool) -> bool:
    """Within a paragraph, only a name or "a" can bring in something new."""
    names = finder.names(sentence)
    if in_a_paragraph and not names and not sentence.startswith(("A ", "An ")):
        return True
    return sentence[0] in '"“' or references.leans_on_previous(sentence, names, names)


def _line_spans(text: str) -> Iterator[tuple[int, int]]:
    return (line.span() for line in re.finditer(r"\S[^\n]*", text))


def _kind(mark: re.Match[str] | None) -> str | None:
    if mark is None:
        return None
    return "date" if mark["date"] or mark["heading"] else "time" if mark["time"] else "bullet"


def _opening(mark: re.Match[str] | None) -> str:
    date = mark and (mark["date"] or mark["heading"])
    if not mark or not date:
        return ""
    if mark["end"]:
        return f"From {date} to {mark['end']}"
    return f"{'On' if re.search(r'(?<![0-9])[0-9]{1,2}(?![0-9])', date) else 'In'} {date}"


def _as_clause(text: str, title: str, finder: NameFinder) -> str:
    """A life's timeline leaves out its subject: "Visits Kabul." That is whom the headline names."""
    lowered, subject = (
        text[0].lower() + text[1:],
        re.match(r"[A-Z]\w+(?: [A-Z]\w+|(?=[,:]))", title),
    )
    first = re.split(r"\W", text)[0]
    if not first[1:].islower() and first != "A":
        return text
    if _NO_SUBJECT.match(text) and subject and finder.is_known(subject[0]):
        return text if finder.is_known(first) else f"{subject[0]} {lowered}"
    is_plain = finder.is_common(first) or re.match(r"\w+(?:ing|ed|ers|ors|ts|ds) [a-z]", text)
    return lowered if is_plain and not finder.is_known(first) else text


def _share_much(one: _Block, other: _Block) -> bool:
    return len(one.stems & other.stems) >= _STEMS_THAT_LINK + 1 or (
        bool(one.names & other.names) and len(one.stems & other.stems) >= _STEMS_THAT_LINK
    )


def _has_separate_topics(blocks: list[_Block]) -> bool:
    """Whether it falls into parts with their own names, none of which is half of the text."""
    topics: list[list[_Block]] = []
    for block in blocks:
        linked = [topic for topic in topics if _is_linked(block, topic, topic is topics[-1])]
        topics = [topic for topic in topics if topic not in linked]
        topics.append([*(earlier for topic in linked for earlier in topic), block])
    sizes = [sum(count_words(block.item.text) for block in topic) for topic in topics]
    named = sum(
        size >= _SHORTEST_TOPIC and any(block.names for block in topic)
        for topic, size in zip(topics, sizes, strict=True)
    )
    return named >= _FEWEST_TOPICS and 2 * max(sizes) < sum(sizes)


def _is_linked(block: _Block, topic: list[_Block], is_last: bool) -> bool:
    return (is_last and block.follows_on and block.mark is None) or any(
        block.names & other.names or len(block.stems & other.stems) >= _STEMS_THAT_LINK
        for other in topic
    )
