"""Cross-validation folds, split by article, with the trained adapter kept honest in each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eventa_search.index.snapshot import Snapshot
from eventa_search.ranking.adapter import FOLDS, PhotoTextMap, fold_of
from eventa_search.ranking.signals import Column
from eventa_search.search.photos.signals import TRAINED
from eventa_search.tuning.examples import Example


def fold(example: Example) -> int:
    return fold_of(min(example.query.articles, default=example.query.id))


def with_held_out_adapter(snapshot: Snapshot, examples: Sequence[Example]) -> list[Example]:
    """Score each example by an adapter that was trained on none of its fold's articles.

    The index's own adapter may have seen these very captions, and would look perfect.
    """
    adapter = snapshot.manifest.trained_adapter
    record = snapshot.manifest.find(adapter.photo_stage) if adapter else None
    if adapter is None or record is None:
        return list(examples)
    tables, index, arrays = snapshot.tables, snapshot.vectors(record), snapshot.arrays(adapter.file)
    found = [tables.photo_row(id) for id in arrays["pair_photos"].tolist()]
    rows = np.array([-1 if row is None else row for row in found])
    result = list(examples)
    for number in range(FOLDS):
        members = [place for place, example in enumerate(examples) if fold(example) == number]
        articles = {id for place in members for id in examples[place].query.articles}
        article_rows = [row for id in articles if (row := tables.article_row(id)) is not None]
        theirs = tables.links.photo[tables.links.of_articles(np.array(article_rows, np.int64))]
        keep = (rows >= 0) & ~np.isin(rows, theirs)
        fitted = (
            PhotoTextMap.fit(index.raw(rows[keep]), arrays["pair_texts"][keep])
            if keep.any()
            else None
        )
        for place in members:
            example = examples[place]
            if (
                example.photos is None
                or example.photo_rows is None
                or example.sentence_mean is None
            ):
                continue
            cosines = np.zeros(len(example.photo_rows))
            if fitted is not None:
                cosines = fitted.photos(index.raw(example.photo_rows)) @ fitted.texts(
                    example.sentence_mean
                )
            scaled = adapter.trust * Column.standardised(cosines).scaled
            result[place] = replace(example, photos=example.photos.with_signal(TRAINED, scaled))
    return result
