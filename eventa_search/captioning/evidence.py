"""What is known about a photo and its article, gathered once for any captioner."""

import re
from dataclasses import dataclass, field, replace

from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.reading.adverts import after_preamble, without_adverts
from eventa_search.captioning.reading.items import items
from eventa_search.captioning.reading.placing import (
    Clues,
    fitting_item,
    fitting_passages,
    section_around,
)
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.dates import DateLike, iso_date
from eventa_search.recipes.caption import LanguageName
from eventa_search.text import neutral_sentences
from eventa_search.text.cleaning import CleanArticle, clean_article, one_line
from eventa_search.text.entities import main_names
from eventa_search.values import Article, Description, Photo

# Whole books turn up in archives, and a caption draws on their first pages.
MOST_CHARACTERS = 100_000
_MOST_ENTITIES = 12
_SUMMARY_SENTENCES = 3
_CLOSING_CREDIT = re.compile(r"(?<=[.!?\"”]) \(((?=[^()]*(?:/|Photo|Getty))[^()]{2,100})\)\.?$")


@dataclass(frozen=True)
class Evidence:
    """Any part may be empty.

    `date` is the day the article was published and `place` is where it was filed from. Neither
    says when or where the photo was taken; only `photo_caption` and `photo_date` can. `verified`
    is False when the photo was not shown to be the article's: that is then only the closest match
    or, if `named`, the caller's choice. `language` is "english", or "source" when the caption is
    to be in the article's own language, whichever that is. `item` is the photo's own part of a
    very long `text`, or of one that `is_round_up`: a round-up, a live blog or a timeline. It is
    empty if the photo fits none of such a text's items.
    """

    article_id: str | None = None
    verified: bool = True
    title: str = ""
    date: str | None = None
    place: str | None = None
    text: str = field(default="", repr=False)
    gallery: tuple[str, ...] = field(default=(), repr=False)
    photo_caption: str | None = None
    photo_date: str | None = None
    passages: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    summary: str | None = None
    questions: tuple[tuple[str, str], ...] = ()
    description: str | None = None
    language: LanguageName = "english"
    named: bool = False
    item: str | None = field(default=None, repr=False)
    is_round_up: bool = False
    credit: str | None = None
    photo_place: str | None = None
    alt_text: str | None = None

    @property
    def story(self) -> str:
        """The text that the photo belongs to."""
        return self.text if self.item is None else self.item


def gather_evidence(
    article: Article | None,
    photo: Photo | None = None,
    *,
    verified: bool = True,
    language: LanguageName = "english",
    sight: Sight | None = None,
) -> Evidence:
    """`photo` is the archive's record of the very photo, and `sight` what can be seen in it."""
    clean = _cleaned(article) if article else CleanArticle("", "")
    said = Description.of(photo) if photo else Description()
    clues = Clues(one_line(said.caption or ""), photo.position if photo else None, sight)
    parts = items(clean.title, clean.body) if language == "english" else []
    passages = () if parts else fitting_passages(clean.body, clean.captions, clues)
    if parts:
        item: str | None = fitting_item(parts, len(clean.body), clues)
    else:
        item = section_around(clean.body, passages) if language == "english" else None
    entities, summary = _GISTS[language](clean.body if item is None else item)
    return Evidence(
        article_id=article.id if article else None,
        verified=verified,
        title=clean.title,
        date=_day(article.date) if article else None,
        place=clean.place,
        text=clean.body,
        gallery=clean.captions,
        photo_caption=clues.caption or None,
        photo_date=_day(photo.date) if photo else None,
        passages=passages,
        entities=tuple(entities),
        summary=summary or None,
        language=language,
        item=item,
        is_round_up=bool(parts),
        credit=_credit(said) or without_credit(clues.caption)[1],
        photo_place=_field(said, "place", "location"),
        alt_text=_field(said, "alt_text"),
    )


def without_credit(caption: str) -> tuple[str, str | None]:
    """A wire's caption, and the credit in brackets that it ends with."""
    credit = _CLOSING_CREDIT.search(caption)
    return (caption[: credit.start()], credit[1]) if credit else (caption, None)


def _field(said: Description, *names: str) -> str | None:
    """The first of these keys of the photo's metadata that holds text, or a list of texts."""
    for value in map(said.metadata.get, names):
        values = value if isinstance(value, list | tuple) else [value]
        if text := one_line(", ".join(part for part in values if isinstance(part, str))):
            return text
    return None


def _credit(said: Description) -> str | None:
    """As the wires give it: the photographer, a stroke, and the agency."""
    maker, agency = _field(said, "creator", "photographer"), one_line(said.credit or "")
    if maker and agency and maker.casefold() not in agency.casefold():
        return f"{maker}/{agency}"
    return agency or maker


def _english_gist(text: str) -> tuple[list[str], str]:
    story = Story(text)
    names = main_names(story.sentences, story.finder, _MOST_ENTITIES)
    return names, " ".join(story.of_kind(Kind.STATEMENT)[:_SUMMARY_SENTENCES])


def _neutral_gist(text: str) -> tuple[list[str], str]:
    """No names: German gives every noun a capital, and Chinese has none."""
    sentences = list(filter(neutral_sentences.is_finished, neutral_sentences.split_sentences(text)))
    return [], neutral_sentences.join_sentences(sentences[:_SUMMARY_SENTENCES])


_GISTS = {"english": _english_gist, "source": _neutral_gist}


def _cleaned(article: Article) -> CleanArticle:
    """The article from its dateline on, with the place and galleries of the whole page."""
    content = article.content[:MOST_CHARACTERS]
    clean = clean_article(article.title, content)
    story = without_adverts(after_preamble(content))
    return clean if story == content else replace(clean, body=clean_article("", story).body)


def _day(date: DateLike | None) -> str | None:
    return None if date is None else iso_date(date)[:10]
