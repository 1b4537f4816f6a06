"""The rows that hold a word or a phrase. Only Lucene's own index knows the order of the words."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.arrays import Mask
from eventa_search.errors import InputError
from eventa_search.index.lucene.analysis import analyse, lucene_analyser, prepared
from eventa_search.index.lucene.bulk import directory
from eventa_search.index.lucene.jvm import call, lucene
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.lucene.writing import CONTENTS


def rows_with(index: LexicalIndex, phrase: str) -> Mask:
    """Words are compared as BM25 compares them, and a stop word stands for any one word."""
    [terms] = analyse([phrase], index.analyser)
    if not terms:
        raise InputError(
            f"{phrase!r:.60} cannot be looked for, since the index leaves out signs and words as "
            'common as "the".'
        )
    contents = index.field(CONTENTS)
    rows = np.all([contents.rows_with(term) for term in set(terms)], axis=0)
    if len(terms) == 1 or not rows.any():
        return rows
    text, folders = prepared(phrase, index.analyser), index.lucene_folders()
    return call(partial(_matching, folders, text, index.analyser.name))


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
