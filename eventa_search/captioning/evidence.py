"""What is known about a photo and its article, gathered once for any captioner."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from eventa_search.captioning.reading.adverts import after_preamble, without_adverts
from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Story
from eventa_search.dates import DateLike, iso_date
from eventa_search.recipes.caption import LanguageName
from eventa_search.text import neutral_sentences
from eventa_search.text.cleaning import CleanArticle, clean_article, one_line
from eventa_search.text.entities import main_names
from eventa_search.text.ngrams import FUNCTION_WORDS, lower_tokens
from eventa_search.text.passages import passage_spans
from eventa_search.values import Article, Photo

# Whole books turn up in archives, and a caption draws on their first pages.
MOST_CHARACTERS = 100_000
_PASSAGE_WORDS = 60
_MOST_ENTITIES = 12
_SUMMARY_SENTENCES = 3


@dataclass(frozen=True)
class Evidence:
    """Any part may be empty.

    `date` is the day the article was published and `place` is where it was filed from. Neither
    says when or where the photo was taken; only `photo_caption` and `photo_date` can. `verified`
    is False when the photo was not shown to be the article's: that is then only the closest match
    or, if `named`, the caller's choice. `language` is "english", or "source" when the caption is
    to be in the article's own language, whichever that is.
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


def gather_evidence(
    article: Article | None,
    photo: Photo | None = None,
    *,
    verified: bool = True,
    language: LanguageName = "english",
) -> Evidence:
    """Gather all that needs no model. `photo` is the archive's record of the very photo."""
    clean = _cleaned(article) if article else CleanArticle("", "")
    entities, summary = _GISTS[language](clean.body)
    caption = one_line(photo.caption or "") if photo else ""
    return Evidence(
        article_id=article.id if article else None,
        verified=verified,
        title=clean.title,
        date=_day(article.date) if article else None,
        place=clean.place,
        text=clean.body,
        gallery=clean.captions,
        photo_caption=caption or None,
        photo_date=_day(photo.date) if photo else None,
        passages=fitting_passages(clean.body, caption, photo.position) if photo else (),
        entities=tuple(entities),
        summary=summary or None,
        language=language,
    )


def _english_gist(text: str) -> tuple[list[str], str]:
    story = Story(text)
    names = main_names(story.sentences, story.finder, _MOST_ENTITIES)
    return names, " ".join(story.of_kind(Kind.STATEMENT)[:_SUMMARY_SENTENCES])


def _neutral_gist(text: str) -> tuple[list[str], str]:
    """No names: German gives every noun a capital, and Chinese has none."""
    sentences = list(filter(neutral_sentences.is_finished, neutral_sentences.split_sentences(text)))
    return [], neutral_sentences.join_sentences(sentences[:_SUMMARY_SENTENCES])


_GISTS = {"english": _english_gist, "source": _neutral_gist}


def fitting_passages(text: str, about: str, position: float | None) -> tuple[str, ...]:
    """The passage where the photo sits, and those that share most rare words with `about`."""
    spans = passage_spans(text, _PASSAGE_WORDS)
    passages = [text[start:end] for start, end in spans]
    found = []
    if passages and position is not None:
        found += [next(text[start:end] for start, end in spans if end >= position * len(text))]
    wanted = set(lower_tokens(about)) - FUNCTION_WORDS
    shared = {passage: wanted.intersection(lower_tokens(passage)) for passage in passages}
    spread = Counter(word for words in shared.values() for word in words)
    scores = {
        passage: math.fsum(math.log(1 + len(passages) / spread[word]) for word in words)
        for passage, words in shared.items()
        if words
    }
    found += sorted(scores, key=lambda passage: -scores[passage])[:1]
    return tuple(dict.fromkeys(found))


def _cleaned(article: Article) -> CleanArticle:
    """The article from its dateline on, with the place and galleries of the whole page."""
    content = article.content[:MOST_CHARACTERS]
    clean = clean_article(article.title, content)
    story = without_adverts(after_preamble(content))
    return clean if story == content else replace(clean, body=clean_article("", story).body)


def _day(date: DateLike | None) -> str | None:
    return None if date is None else iso_date(date)[:10]
