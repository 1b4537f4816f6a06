"""An attention stage's inverted lists, derived from the weight that it stores for each word."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.folder import damaged
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.index.manifest import Part
from eventa_search.index.vectors.inputs import passage_inputs
from eventa_search.index.vectors.raw import Records
from eventa_search.recipes.stages import AttentionStage
from eventa_search.text.chunks import whole_words, word_spans

# Passage rows, and a term's weight in each.
Postings = tuple[Ints, Floats]

_ARRAYS = ("terms", "bounds", "rows", "weights")
_PASSAGES_A_BLOCK = 1024


class SparseIndex:
    """BM42: a passage scores the sum, over the query's terms, of IDF × √ln(1 + attention)."""

    def __init__(self, store: Path, parts: Sequence[Part], live: Mask) -> None:
        self._live = live
        self._passages = int(live.sum())
        self._analyser = Analyser(respells=all(part.respelled for part in parts))
        self._parts = [_Lists(store / part.folder, part) for part in parts]

    def postings(self, text: str) -> list[Postings]:
        """What each of the text's terms adds to the score of each live passage that has it."""
        if self._analyser.respells:
            words = set(whole_words(text))
        else:
            words = {text[start:end].lower() for start, end in word_spans(text)}
        terms = sorted({t for terms in _terms_of(list(words), self._analyser) for t in terms})
        found = (self._scored(term) for term in terms) if self._parts else ()
        return [postings for postings in found if len(postings[0])]

    def _scored(self, term: int) -> Postings:
        rows, weights = map(np.concatenate, zip(*(p.of(term) for p in self._parts), strict=True))
        live = self._live[rows]
        holders = int(live.sum())
        rarity = np.log1p((self._passages - holders + 0.5) / (holders + 0.5))
        return rows[live], rarity * weights[live]


class _Lists:
    def __init__(self, folder: Path, part: Part) -> None:
        self._folder, self._part = folder, part
        try:
            arrays = [np.asarray(np.load(folder / f"{n}.npy", mmap_mode="r")) for n in _ARRAYS]
        except (OSError, ValueError) as error:
            raise damaged(folder) from error
        self._terms, self._bounds, self._rows, self._weights = arrays

    def of(self, term: int) -> Postings:
        first, last = (np.searchsorted(self._terms, term, side) for side in ("left", "right"))
        span = slice(self._bounds[first], self._bounds[last])
        rows = self._rows[span]
        if len(rows) and not self._part.start <= rows.min() <= rows.max() < self._part.end:
            raise damaged(self._folder)
        return rows, self._weights[span]


def write_sparse_part(
    folder: Path, slots: Ints, records: Records, tables: Tables, stage: AttentionStage, start: int
) -> None:
    """Invert the passage rows from `start` on. `slots` says where each one's weights are."""
    blocks = [(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))]
    blocks += _blocks(slots, records, tables, stage, start)
    terms, rows, attention = map(np.concatenate, zip(*blocks, strict=True))
    order = np.argsort(terms, kind="stable")
    distinct, firsts = np.unique(terms[order], return_index=True)
    arrays = distinct, np.append(firsts, len(order)), rows[order], np.log1p(attention[order]) ** 0.5
    folder.mkdir()
    for name, values in zip(("slots", *_ARRAYS), (slots, *arrays), strict=True):
        np.save(folder / f"{name}.npy", values)


def _blocks(
    slots: Ints, records: Records, tables: Tables, stage: AttentionStage, start: int
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Terms, their rows, and the most attention that any of a term's words got in the row."""
    vectors = records["vector"]
    known: dict[str, list[int]] = {}
    inputs = (
        entry for entry in passage_inputs(tables, start, stage) if slots[entry[0] - start] >= 0
    )
    while block := list(islice(inputs, _PASSAGES_A_BLOCK)):
        passages = {row: whole_words(text, vectors.shape[1]) for row, _, text in block}
        new = list({word for words in passages.values() for word in words} - known.keys())
        known.update(zip(new, _terms_of(new, Analyser.of(stage)), strict=True))
        most: dict[tuple[int, int], float] = {}
        for row, words in passages.items():
            for word, weight in zip(words, vectors[slots[row - start]].tolist(), strict=False):
                for term in known[word]:
                    if weight > most.get((term, row), 0):
                        most[term, row] = weight
        terms, rows = np.array(list(most), np.int64).reshape(-1, 2).T
        yield terms, rows.astype(np.int32), np.array(list(most.values()), np.float32)


def _terms_of(words: list[str], analyser: Analyser) -> list[list[int]]:
    """Terms are kept as hashes, so that the files can be mapped and need no dictionary."""
    return [[_hashed(term) for term in terms] for terms in analyse(words, analyser)]


def _hashed(term: str) -> int:
    return int.from_bytes(hashlib.sha256(term.encode()).digest()[:8], "little", signed=True)
