"""Sentences that place a photo in its story. They are true whatever the photo shows."""

from collections.abc import Sequence

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.statements import as_sentence
from eventa_search.text.entities import MONTHS
from eventa_search.text.sentences import split_sentences

NO_ARTICLE = "No article was found for this image."

_LONGEST_HEADLINE = 160


def story_frame(evidence: Evidence, subjects: Sequence[str], *, headline: bool) -> str:
    if not evidence.verified:
        opening = _doubtful_opening(evidence)
    elif evidence.photo_caption or evidence.description:
        opening = "The image is from"
    else:
        opening = "The image serves as a visual representation of"
    return f"{opening} {_story(evidence, subjects, headline=headline)}"


def alt_frame(evidence: Evidence, subjects: Sequence[str], *, headline: bool) -> str:
    opening = "Image from" if evidence.verified else _doubtful_opening(evidence)
    return f"{opening} {_story(evidence, subjects, headline=headline)}"


def photo_date_sentence(evidence: Evidence) -> str:
    return f"The photo is dated {spoken_date(evidence.photo_date)}." if evidence.photo_date else ""


def spoken_date(iso: str) -> str:
    """As exact as the date is: "1968", "May 1968" or "May 4, 1968"."""
    year, month, day = iso[:4], iso[5:7], iso[8:10]
    words = (month and MONTHS[int(month) - 1], day and f"{int(day)},", year)
    return " ".join(filter(None, words))


def _doubtful_opening(evidence: Evidence) -> str:
    return "It is said to be from" if evidence.named else "The closest match is from"


def _story(evidence: Evidence, subjects: Sequence[str], *, headline: bool) -> str:
    year = f" {evidence.date[:4]}" if evidence.date else ""
    text = f"{'an' if year.startswith(' 18') else 'a'}{year} news story"
    if subjects:
        text += " about " + " and ".join(filter(None, [", ".join(subjects[:-1]), subjects[-1]]))
    # What follows a bar is a columnist's name or the section's.
    title = max(evidence.title.split(" | "), key=len).translate(str.maketrans('"“”', "'‘’"))
    if headline and len(split_sentences(title)) == 1 and len(title) <= _LONGEST_HEADLINE:
        return f'{text}{"," if subjects else ""} headlined "{as_sentence(title)}"'
    return text if text.endswith(".") else f"{text}."
