"""The rows that hold a word or a phrase. Only Lucene's own index knows the order of the words."""

import re
from collections.abc import Sequence
from functools import partial
from os.path import commonprefix
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Mask
from eventa_search.errors import InputError
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.lucene.analysis import analyse, analyse_each, lucene_analyser, prepared
from eventa_search.index.lucene.bulk import directory
from eventa_search.index.lucene.jvm import call, lucene
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.lucene.writing import CONTENTS


def rows_with(tables: Tables, index: LexicalIndex, phrase: str) -> Mask:
    """Words are compared as BM25 compares them, whatever their case, accents and endings."""
    [terms] = analyse([phrase], index.analyser)
    if not terms:
        raise InputError(
            f"{phrase!r:.60} cannot be looked for, since the index leaves out signs and words as "
            'common as "the".'
        )
    contents = index.field(CONTENTS)
    rows = np.all([contents.rows_with(term) for term in set(terms)], axis=0)
    text = prepared(phrase, index.analyser)
    if len(terms) > 1 and rows.any():
        rows = call(partial(_matching, index.lucene_folders(), text, index.analyser.name))
    words = re.findall(r"\w+(?:'\w+)*", text)
    stems = analyse_each(words, index.analyser)
    if all(stems):
        return rows
    # Lucene keeps no stop words, and would take "crowd filled the" for "crowd at the".
    parts = (
        re.escape(commonprefix([word, stem[0]])[:-1]) + r"[\w']+" if stem else re.escape(word)  # noqa: RUF071
        for word, stem in zip(words, stems, strict=True)
    )
    pattern = re.compile(r"(?=\b({})\b)".format(r"\W+".join(parts)))
    return _as_written(tables, index, rows & tables.articles.live, pattern, terms)


def _as_written(
    tables: Tables, index: LexicalIndex, rows: Mask, pattern: re.Pattern[str], terms: list[str]
) -> Mask:
    """The rows in which the pattern finds something that has just these terms."""
    found: dict[str, list[int]] = {}
    chosen = np.flatnonzero(rows).tolist()
    for row, article in zip(chosen, tables.stored_articles(chosen), strict=True):
        for text in pattern.findall(prepared(f"{article.title}\n{article.text}", index.analyser)):
            found.setdefault(text, []).append(row)
    confirmed = np.zeros(len(rows), bool)
    for holders, theirs in zip(found.values(), analyse_each([*found], index.analyser), strict=True):
        confirmed[holders] |= theirs == terms
    return confirmed


def _matching(folders: Sequence[Path], text: str, analyser: str) -> Mask:
    query = lucene("util.QueryBuilder")(lucene_analyser(analyser)).createPhraseQuery(CONTENTS, text)
    readers = [lucene("index.DirectoryReader").open(directory(folder)) for folder in folders]
    reader = lucene("index.MultiReader")(readers, True)
    try:
        searcher = lucene("search.IndexSearcher")(
            reader, signature="(Lorg/apache/lucene/index/IndexReader;)V"
        )
        searcher.setQueryCache(None)
        unscored = lucene("search.ScoreMode").COMPLETE_NO_SCORES
        weight = searcher.createWeight(searcher.rewrite(query), unscored, 1.0)
        return np.concatenate([_in_segment(weight, leaf) for leaf in reader.leaves().toArray()])
    finally:
        reader.close()


def _in_segment(weight: Any, leaf: Any) -> Mask:
    rows = leaf.reader().maxDoc()
    bits = lucene("util.FixedBitSet")(rows)
    if (scorer := weight.scorer(leaf)) is not None:
        getattr(bits, "or")(
            scorer.iterator(), signature="(Lorg/apache/lucene/search/DocIdSetIterator;)V"
        )
    words = np.array(bits.getBits(), "<i8")
    return np.unpackbits(words.view(np.uint8), count=rows, bitorder="little").astype(bool)
