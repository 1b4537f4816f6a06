"""Late encoding: BM25 shortlists a query's passages and photos, and the best of them get vectors.

The search that follows is the usual one, and finds these vectors among the others.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from eventa_search.arrays import Ints, Mask
from eventa_search.encoding.encoders import Encoded, Lacking, LocalEncoder
from eventa_search.encoding.late import encode_until
from eventa_search.encoding.photo_reading import read_photo
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.inputs import inputs_of_articles, inputs_of_photos
from eventa_search.recipes.loading import overridden
from eventa_search.recipes.ranking import ARTICLE_SIGNALS
from eventa_search.recipes.stages import ClipStage, LuceneStage, TextStage
from eventa_search.search.articles.pipeline import ArticlePipeline
from eventa_search.search.context import SearchContext
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.search.unfinished.awaited import Question, awaited_stages

_NEEDING_NO_VECTORS = ("article", "few_photos", "position", "caption")
# Whether a photo's place means anything is tested only at the end. As a guide it does no harm.
_UNTESTED_POSITION_TRUST = 0.5


def encode_for_articles(context: SearchContext, texts: Sequence[str], allowed: Mask) -> None:
    late = _LateStages(context, "articles")
    if late.by_words:
        pipeline = ArticlePipeline(late.by_words)
        for rescored in map(pipeline.rescore, pipeline.shortlists(texts, 1, allowed)):
            late.encode(rescored.candidates.rows[rescored.order], np.empty(0, np.int64))


def encode_for_photos(context: SearchContext, texts: Sequence[str], allowed: Mask) -> None:
    late = _LateStages(context, "images")
    for each in PhotoPipeline(late.by_words).rerank(texts, allowed) if late.by_words else ():
        photos, articles = each.candidates, each.candidates.articles
        best = photos.photo_rows[np.argsort(-each.scores, kind="stable")]
        late.encode(articles.candidates.rows[articles.order], best)


class _LateStages:
    """`by_words` is the search that needs no model. It is None if there is nothing to encode."""

    def __init__(self, context: SearchContext, question: Question) -> None:
        self._context = context
        self._encoder = LocalEncoder(context.models, partial(_read_where_it_is, context))
        awaited = awaited_stages(context, question)
        self._of_photos, self._of_passages = (
            [
                record
                for name, record in awaited.items()
                if isinstance(record.settings, kind) and context.stage(name, [])
            ]
            for kind in (ClipStage, TextStage)
        )
        self.by_words = _by_words(context) if self._of_photos or self._of_passages else None

    def encode(self, articles: Ints, photos: Ints) -> None:
        """Spend one query's time, on photos first, since their pixels decide most."""
        snapshot, tables = self._context.snapshot, self._context.tables
        deadline = time.monotonic() + self._context.recipe.late_seconds
        for record in self._of_photos:
            inputs = list(inputs_of_photos(tables, photos))
            encode_until(deadline, snapshot.late(record), inputs, partial(self._photos, record))
        for record in self._of_passages:
            index, texts = (
                snapshot.late(record),
                list(inputs_of_articles(tables, articles, record.settings)),
            )
            index.expect([row for row, _, _ in texts], [key for _, key, _ in texts])
            encode_until(deadline, index, texts, partial(self._passages, record))

    def _photos(self, record: StageRecord, photos: dict[bytes, StoredPhoto]) -> Iterator[Encoded]:
        lacking: Lacking = {record.settings_of(ClipStage): photos.keys()}
        for batch in self._encoder.photos(lacking, list(photos.values())):
            yield from batch.vectors.values()

    def _passages(self, record: StageRecord, texts: dict[bytes, str]) -> Iterator[Encoded]:
        return self._encoder.passages(record.settings_of(TextStage), iter(texts.items()))


def _by_words(context: SearchContext) -> SearchContext | None:
    recipe = context.recipe
    lexical = [name for name in recipe.stages_of(LuceneStage) if context.built(name, [])]
    if not any(recipe.articles.rankers.get(name) for name in lexical):
        return None
    weights = {
        "articles.rankers": recipe.articles.rankers,
        "articles.weights": recipe.articles.weights,
        "photos.weights": recipe.photos.weights,
    }
    unused = {
        f"{table}.{name}": 0
        for table, names in weights.items()
        for name in names
        if name not in {*lexical, *ARTICLE_SIGNALS, *_NEEDING_NO_VECTORS}
    }
    wider = {"photos.articles": recipe.articles.depth, "photos.join": "sum"}
    by_words = context.under(overridden(recipe, unused | wider | {"photos.article_signal": ""}))
    if context.snapshot.manifest.adapter is None:
        by_words.position_trust = _UNTESTED_POSITION_TRUST
    return by_words


def _read_where_it_is(context: SearchContext, photo: StoredPhoto, *, size: int) -> Image.Image:
    file = photo.file(context.photo_root)
    moved = replace(photo, root=str(file.parent), path=file.name) if file else photo
    return read_photo(moved, size=size)
