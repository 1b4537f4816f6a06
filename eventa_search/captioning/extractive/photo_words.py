"""What may be said of the photo itself: its own caption, or what is seen in it, and its date."""

import re

from eventa_search.captioning import frames
from eventa_search.captioning.evidence import Evidence, without_credit
from eventa_search.captioning.extractive.dating import has_year, spoken_date, with_absolute_dates
from eventa_search.captioning.extractive.statements import PAST_VERB, as_sentence
from eventa_search.text.sentences import split_sentences

_ELSEWHEN = re.compile(rf"{PAST_VERB.pattern}|\bwill\b")
_CLOSING_DATE = re.compile(r" (?:on|in) (?:[A-Z]\w+ (?:\d\d?, )?)?\d{4}$")


def caption_day(evidence: Evidence) -> str | None:
    """When the photo's caption was written. For an old photo, that is not known."""
    known = filter(None, [evidence.photo_date, evidence.date])
    return None if frames.is_file_photo(evidence) else max(known, default=None)


def caption_sentences(evidence: Evidence) -> list[str]:
    """The publisher's caption, less its credit, with its "on Tuesday" turned into a date."""
    sentences = split_sentences(as_sentence(without_credit(evidence.photo_caption or "")[0]))
    return [with_absolute_dates(text, caption_day(evidence), is_past=True) for text in sentences]


def description_sentences(evidence: Evidence) -> list[str]:
    return split_sentences(as_sentence(evidence.description or ""))


def with_place_and_date(sentence: str, evidence: Evidence) -> str:
    """The first sentence of a cutline, with the photo's own place and date where it lacks them."""
    # A caption in the past tense may tell of something that happened elsewhere, at another time.
    is_of_an_event = evidence.photo_caption and _ELSEWHEN.search(sentence)
    if is_of_an_event or not re.search(r"[\w)]\.$", sentence):
        return sentence
    # The stop of "in the U.S." is part of the word.
    text = sentence if re.search(r"\b[A-Z]\.$", sentence) else sentence[:-1]
    place, date = evidence.photo_place, evidence.photo_date
    if place and place.split(",")[0].casefold() not in text.casefold():
        when = _CLOSING_DATE.search(text)
        text, ending = (text[: when.start()], when[0]) if when else (text, "")
        text += f" in {place}" + "," * ("," in place and bool(ending or date)) + ending
    if date and not has_year(text):
        if frames.is_file_photo(evidence):
            text = f"{text.rstrip(',')}, in a file photo from {spoken_date(date)}"
        else:
            text += f" {'on' if len(date) > len('2000-01') else 'in'} {spoken_date(date)}"
    return as_sentence(text)
