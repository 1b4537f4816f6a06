"""What a word that the archive lacks may have meant: one of the archive's own, a letter away.

The index holds stems. So each near spelling is stemmed and looked up, and then a few articles with
that stem show whether, and how, the word itself is written.
"""

import math
import re
import string
from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np

from eventa_search.arrays import Ints
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import analyse_each
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.lucene.writing import CONTENTS
from eventa_search.text.folding import folded, value_key

# Initials, numbers and names such as O'Dwyer stay whole, as they do for BM25.
WORD = re.compile(r"[^\W_]+(?:(?:['’]|(?<=\b\w)\.(?=\w\b)|(?<=\d)[.,](?=\d))[^\W_]+)*")

_ALPHABETS = (
    string.ascii_lowercase,
    "абвгдежзийклмнопрстуфхцчшщъыьэюяіїє",
    "αβγδεζηθικλμνξοπρστυφχψω",
)
_ACCENTED = re.compile("[À-ɏḀ-ỿΆ-ΐά-ΰϊ-ώёЁ]")
_SHORTEST, _LONGEST, _FORMS_WANTED = 4, 30, 5
_STEMS_READ, _ARTICLES_READ, _CONTEXT_TERMS, _CONTEXT_ROWS = 6, 40, 30, 500
# To show that a word is never written, every article with its stem must be read.
_MOST_RULED_OUT = 3000
# What it counts against a spelling that it is no name, when the query's word is one, and what
# it counts for one that it stands with the query's other words. Both add to a log of its frequency.
_NOT_A_NAME, _IN_CONTEXT = 5.0, 8.0
# A letter can be left out in far fewer ways than it can be wrong, and the first is seldom either.
_OMITTED, _FIRST_LETTER = 3.0, 3.0


def respelling(tables: Tables, index: LexicalIndex, word: str, others: Sequence[str]) -> str | None:
    """`others` are the terms of the rest of the query."""
    if not _SHORTEST <= len(word) <= _LONGEST:
        return None
    near, contents = _one_letter_away(folded(word)), index.field(CONTENTS)
    spellings: dict[str, set[str]] = {}
    for spelling, terms in zip(near, analyse_each(near, index.analyser), strict=True):
        if len(terms) == 1:
            spellings.setdefault(terms[0], set()).add(spelling)
    stems = sorted(
        contents.known(list(spellings)), key=lambda stem: (-contents.frequency(stem), stem)
    )
    telling = sorted(set(others), key=lambda t: (contents.frequency(t), t))[:_CONTEXT_TERMS]
    best, chosen = -math.inf, None
    for stem in stems[:_STEMS_READ]:
        rows = np.flatnonzero(contents.rows_with(stem) & tables.articles.live)
        if not len(rows):
            continue
        score, sample = math.log(len(rows)), rows[:: len(rows) // _CONTEXT_ROWS + 1]
        if telling:
            rarities = contents.rarities(telling)
            shared = rarities @ (contents.counts(telling, sample) > 0) / rarities.sum()
            score, sample = score + _IN_CONTEXT * shared.max(), sample[np.argsort(-shared)]
        if score + _OMITTED <= best or not (forms := _as_written(tables, sample, spellings[stem])):
            continue
        score -= _NOT_A_NAME * word[0].isupper() * sum(map(str.islower, forms)) / len(forms)
        form = max(forms, key=forms.count)
        score += _OMITTED * (len(form) > len(word)) - _FIRST_LETTER * (
            folded(form)[0] != folded(word)[0]
        )
        if score > best:
            best, chosen = score, form
    return chosen


def is_never_written(tables: Tables, index: LexicalIndex, word: str, stem: str) -> bool:
    """Is it certain that only other words with this stem are there, as Paris is for "Pary"?"""
    rows = np.flatnonzero(index.field(CONTENTS).rows_with(stem) & tables.articles.live)
    low = word.lower()
    # Another form of a word that is there is no slip.
    if len(rows) > _MOST_RULED_OUT or not low.isascii() or low.endswith(("es", "ed", "ing")):
        return False
    base = low.removesuffix("s")
    forms = re.compile(rf"{base[:-1]}(?<!\w{base[:-1]})(?:{base[-1]}(?:s|e?d|ing)?|ie[sd]|ing)\b")
    # Nearly always, the first article has it.
    for article in chain(tables.stored_articles(rows[:1]), tables.stored_articles(rows[1:])):
        text = f"{article.title}\n{article.text}"
        text = folded(text) if _ACCENTED.search(text) else text.lower()
        if forms.search(text):
            return False
    return True


def _one_letter_away(word: str) -> list[str]:
    """With a letter dropped, added, changed, or swapped with the next."""
    letters = {*word, *next((each for each in _ALPHABETS if word[0] in each), "")}
    near = set()
    for head, tail in ((word[:cut], word[cut:]) for cut in range(len(word) + 1)):
        near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        near.update(head + letter + tail[skip:] for letter in letters for skip in (0, 1))
    return sorted(near - {word})


def _as_written(tables: Tables, rows: Ints, spellings: set[str]) -> list[str]:
    """Plain words are found far sooner than by a pattern, which is left the accented ones."""
    forms: list[str] = []
    for article in tables.stored_articles(rows[:_ARTICLES_READ]):
        text = f" {article.title}\n{article.text}"
        lowered = text.replace("İ", "I").lower()
        places = [lowered.find(spelling) for spelling in spellings]
        places += [lowered.rfind(spelling) for spelling in spellings]
        places += [] if text.isascii() else [found.start() for found in _ACCENTED.finditer(text)]
        words = (_word_at(text, place) for place in places if place > 0)
        forms += (word for word in words if value_key(word) in spellings)
        if len(forms) >= _FORMS_WANTED:
            break
    return forms


def _word_at(text: str, place: int) -> str:
    start = place
    while text[start - 1].isalpha() and place - start < _LONGEST:
        start -= 1
    return "".join(takewhile(str.isalpha, text[start : start + _LONGEST + 1]))
