"""All that editing a caption assumes about its language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from eventa_search.captioning.extractive import statements
from eventa_search.recipes.caption import LanguageName
from eventa_search.text import neutral_sentences, sentences


@dataclass(frozen=True)
class Language:
    """`unverified` opens a caption whose source is only the closest match."""

    split: Callable[[str], list[str]]
    join: Callable[[Iterable[str]], str]
    is_finished: Callable[[str], bool]
    as_sentence: Callable[[str], str]
    unverified: str


LANGUAGES: dict[LanguageName, Language] = {
    "english": Language(
        sentences.split_sentences,
        " ".join,
        statements.is_finished,
        statements.as_sentence,
        "The source of this image is not verified.",
    ),
    "source": Language(
        neutral_sentences.split_sentences,
        neutral_sentences.join_sentences,
        neutral_sentences.is_finished,
        neutral_sentences.as_sentence,
        "(?)",
    ),
}
