"""From what a chat model said to prose that may be published."""

import re

from eventa_search.captioning.language import LANGUAGES, Language
from eventa_search.models.chat.protocol import Reply
from eventa_search.recipes.caption import LanguageName

_THINKING = re.compile(r"<think>.*?(?:</think>|$)|^.*</think>", re.DOTALL)
# Stars inside a word, as in M*A*S*H or f***, are the word's own.
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^\n]{1,2000}?)(?:\1(?![\w*])|$)", re.M)
_MARKUP = re.compile(r"^ *(?:#+|[-•*]|\d\.) |</?(?:b|i|em|strong)>", re.MULTILINE)
_BREAK = re.compile(r"</?p>|<br ?/?>")
_LABEL = re.compile(
    r"^(?:[^.\n]{0,20}\bhere(?: is|['’]s)\b[^.\n]{0,30}\b(?:caption|alt text)\b[^.\n:]{0,40}"
    r"|(?:[\w-]+ ){0,2}(?:caption|alt text)(?: \([^)]{0,20}\))?):",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')
# A caption has no first person outside a quotation, and does not speak of its own task.
_SELF_TALK = re.compile(
    r"\b(?:I|[Mm]e|[Ww]e|[Ll]et['’]s|Okay|OK|Alright|Hmm+|Wait|Thinking|Step \d"
    r"|[Uu]ser|[Cc]aption|[Pp]rompt|[Tt]he (?:task|request|source|instructions?)|\d+ words)\b"
)


def is_cut_in_thought(reply: Reply, language: LanguageName, *, by_sound: bool = True) -> bool:
    """Was the model stopped while it reasoned?

    Without tags, only the sound of the text tells. That is judged in English alone, so in another
    language a doubtful reply counts as thought.
    """
    said = _THINKING.sub("", reply.text).strip()
    if not reply.is_cut or not said:
        return reply.is_cut
    if not (by_sound and reply.may_be_reasoning) or "</think>" in reply.text:
        return False
    return language != "english" or bool(_SELF_TALK.search(_QUOTATION.sub("", said)))


def plain_prose(
    answer: str, language: Language = LANGUAGES["english"], *, is_cut: bool = False
) -> str:
    """A model's answer without its reasoning, markup, repeats or unfinished sentences."""
    said = _BREAK.sub("\n", _THINKING.sub("", answer))
    text = _LABEL.sub("", _EMPHASIS.sub(r"\2", _MARKUP.sub("", said)).strip()).strip()
    if _QUOTATION.fullmatch(text):
        text = text[1:-1]
    sentences = language.split(text)
    if is_cut and sentences and not _is_surely_whole(sentences[-1], language):
        del sentences[-1]
    sentences = list(dict.fromkeys(sentences))
    finished = language.join(filter(language.is_finished, sentences))
    return finished if finished or is_cut else language.as_sentence(language.join(sentences))


def _is_surely_whole(sentence: str, language: Language) -> bool:
    """The stop that ends "rose by 1." or "met Dr." may have been about to go on."""
    return not re.search(r"\d\.$", sentence) and len(language.split(f"{sentence} Voss won.")) == 2
