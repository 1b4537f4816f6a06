"""How a cutline ends in wire style, whoever wrote it: with an absolute date and the credit."""

import re

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.dating import spoken_date
from eventa_search.captioning.frames import is_file_photo


def date_note(text: str, evidence: Evidence) -> str:
    """Empty if the text is dated already. The day of publication is given as no more than that."""
    if evidence.language != "english":
        return ""
    if photo_date := evidence.photo_date:
        label = "File photo from" if is_file_photo(evidence) else "Photo dated"
        # A year that only the news has does not date the photo.
        has_own_year = all(
            photo_date[:4] in words for words in (text, evidence.photo_caption or "")
        )
        is_dated = (has_own_year and not is_file_photo(evidence)) or spoken_date(photo_date) in text
        return "" if is_dated else f"{label} {spoken_date(photo_date)}."
    has_a_day = re.search(r"(?:[A-Z]\w+ \d\d?,|\d [A-Z]\w+) [12]\d{3}\b", text)
    if not evidence.date or has_a_day:
        return ""
    return f"Published {spoken_date(evidence.date)}."


def credit_note(text: str, evidence: Evidence) -> str:
    """Empty if there is no credit, or the text ends with it, as many a publisher's caption does."""
    credit = re.sub(r"^\((.*)\)$", r"\1", evidence.credit or "")
    last = credit.rpartition("/")[2].casefold()
    is_given = re.search(
        rf"(?:[(/:]|\bby |\bvia )[^()]{{0,40}}(?<!\w){re.escape(last)}\W*$", text.casefold()
    )
    return f"({credit})" if credit and not is_given else ""
