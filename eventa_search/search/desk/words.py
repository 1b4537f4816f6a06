"""A query's words: which of them the archive lacks, and which each hit holds."""

import re
from collections.abc import Sequence

import numpy as np

from eventa_search.index.lucene.analysis import analyse_each
from eventa_search.index.lucene.writing import CONTENTS
from eventa_search.search.context import SearchContext
from eventa_search.search.desk.spelling import WORD, is_never_written, respelling
from eventa_search.search.matches import Match

# Each takes a few milliseconds, and a query with more is in another language or on another subject.
_MOST_RESPELT = 4
_MOST_WORDS = 2000
# A longer query was pasted, and its rare words in lower case are more likely right than mistyped.
_MOST_TYPED = 20


class QueryWords:
    """An index with no BM25 stage knows no words, and so says nothing of any."""

    def __init__(self, context: SearchContext, text: str) -> None:
        self._context, self._text, self._index = context, text, context.lexical()
        typed = WORD.findall(text)
        spellings = {word.lower(): word for word in reversed(typed)}
        words = [spellings[low] for low in dict.fromkeys(map(str.lower, typed))]
        words = words[:_MOST_WORDS] if self._index else []
        terms = analyse_each(words, self._index.analyser) if self._index else []
        self._terms = {word: found for word, found in zip(words, terms, strict=True) if found}

    def absent(self) -> list[str]:
        """Those that nothing live holds, whatever the filters."""
        if self._index is None:
            return []
        contents, live = self._index.field(CONTENTS), self._context.tables.articles.live
        return [
            word
            for word, terms in self._terms.items()
            if not any(contents.is_held(term, live) for term in terms)
        ]

    def suggestion(self, absent: Sequence[str]) -> str | None:
        """The query with absent words respelt, names first, or None if none of them can be."""
        if self._index is None:
            return None
        is_typed = len(self._terms) <= _MOST_TYPED
        absent = [*absent, *(self._held_only_by_stem(absent) if is_typed else ())]
        others = [
            term for word, terms in self._terms.items() if word not in absent for term in terms
        ]
        doubtful = (w for w in map(_bare, absent) if w.isalpha() and (is_typed or not w.islower()))
        chosen = sorted(doubtful, key=str.islower)[:_MOST_RESPELT]
        mended = {
            word.lower(): better
            for word in chosen
            if (better := respelling(self._context.tables, self._index, word, others))
        }

        def respelt(match: re.Match[str]) -> str:
            bare = _bare(match[0])
            return mended.get(bare.lower(), bare) + match[0][len(bare) :]

        return WORD.sub(respelt, self._text) if mended else None

    def _held_only_by_stem(self, absent: Sequence[str]) -> list[str]:
        assert self._index
        names = [
            (word, terms[0])
            for word, terms in self._terms.items()
            if len(word) > 3
            and word.isalpha()
            and word.istitle()
            and len(terms) == 1
            and word not in absent
        ]
        tables, index = self._context.tables, self._index
        return [w for w, stem in names[:_MOST_RESPELT] if is_never_written(tables, index, w, stem)]

    def held_by(self, matches: Sequence[Match]) -> list[tuple[str, ...]]:
        """For each match, the words that its article, or its photo's own text, holds."""
        if not (self._index and self._terms and matches):
            return [()] * len(matches)
        cards = [self._context.tables.card_row(m.photo.id) if m.photo else None for m in matches]
        rows = [
            [m.row, m.row if card is None else card] for m, card in zip(matches, cards, strict=True)
        ]
        distinct, places = np.unique(rows, return_inverse=True)
        terms = [term for terms in self._terms.values() for term in terms]
        has_term = (self._index.field(CONTENTS).counts(terms, distinct) > 0)[:, places].any(axis=2)
        starts = np.cumsum([0, *map(len, self._terms.values())])[:-1]
        words = np.array(list(self._terms), object)
        return [tuple(words[held]) for held in np.logical_and.reduceat(has_term, starts).T]


def _bare(word: str) -> str:
    return word.removesuffix("'s").removesuffix("’s")
