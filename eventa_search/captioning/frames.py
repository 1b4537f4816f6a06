"""The few sentences that are ours and not the publisher's. Each must add a fact."""

import re
from collections.abc import Sequence
from datetime import timedelta

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.dating import spoken_date
from eventa_search.captioning.extractive.statements import as_sentence
from eventa_search.dates import time_span
from eventa_search.text.sentences import split_sentences

_LONGEST_HEADLINE = 160
_SHOWS = re.compile(
    r"(?:Th(?:e|is) (?:image|photo(?:graph)?|picture) (?:shows|depicts|features|captures)"
    r"|In th(?:e|is) (?:image|photo|picture),? (?:(?:we|I) can see|there (?:is|are))) (?=\w)"
)
# A story is often filed a few days after its photos were taken.
_FRESH = timedelta(days=3).total_seconds()


def seen_sentence(phrase: str) -> str:
    return f"The image shows {phrase}."


def without_opening(description: str) -> str:
    """A cutline and alt text need no "The image shows" before what it shows."""
    opening = _SHOWS.match(description)
    rest = description[opening.end() :] if opening else description
    return rest[:1].upper() + rest[1:]


def story_frame(evidence: Evidence, subjects: Sequence[str], *, headline: bool) -> str:
    """When the story ran, whom or what it is about, and its headline."""
    if not evidence.verified:
        opening = "It is said to be from" if evidence.named else "The closest match is from"
    else:
        opening = "It is from" if evidence.description else "The image is from"
    when = f" {spoken_date(evidence.date[:7])}" if evidence.date else ""
    story = f"{'an' if re.match(' (?:A|O|18)', when) else 'a'}{when} news story"
    text = f"{opening} {story if when else 'an article'}"
    if subjects:
        text += " about " + " and ".join(filter(None, [", ".join(subjects[:-1]), subjects[-1]]))
    if headline and (title := headline_of(evidence)):
        return f'{text}{"," if subjects else ""} headlined "{title}"'
    return text if text.endswith(".") else f"{text}."


def headline_of(evidence: Evidence) -> str:
    """Empty for a round-up, whose headline is about other items too."""
    # What follows a bar is a columnist's name or the section's.
    title = max(evidence.title.split(" | "), key=len).translate(str.maketrans('"“”', "'‘’"))
    is_fit = len(split_sentences(title)) == 1 and len(title) <= _LONGEST_HEADLINE
    return as_sentence(title) if is_fit and not evidence.is_round_up else ""


def photo_date_sentence(evidence: Evidence) -> str:
    return f"The photo is dated {spoken_date(evidence.photo_date)}." if evidence.photo_date else ""


def is_file_photo(evidence: Evidence) -> bool:
    """Whether the photo is older than its story, and so cannot show that story's event."""
    if not (evidence.photo_date and evidence.date):
        return False
    return time_span(evidence.photo_date)[1] + _FRESH < time_span(evidence.date)[0]
