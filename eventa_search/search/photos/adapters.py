"""Comparing texts with photos through the index's fitted adapters."""

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.index.manifest import Adapter
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.ranking.adapter import PhotoTextMap
from eventa_search.recipes.stages import VectorStage
from eventa_search.search.articles.query import TextQuery
from eventa_search.search.articles.readings import DenseReading
from eventa_search.search.context import SearchContext


def adapter_cosines(snapshot: Snapshot, adapter: Adapter, text: Floats, photos: Ints) -> Floats:
    """A text vector's cosine with each photo row."""
    index, fitted = _vectors(snapshot, adapter.photo_stage), _fitted_map(snapshot, adapter)
    cosines = fitted.photos(index.raw(photos)) @ fitted.texts(text)
    return np.where(index.present[photos], cosines, np.nan)


def sentence_mean(context: SearchContext, query: TextQuery) -> Floats | None:
    """The query as the trained adapter reads it, if this search has that adapter."""
    adapter = context.snapshot.manifest.trained_adapter
    if adapter is None or reading_for(query, adapter) is None:
        return None
    return context.models.encoder(adapter.text_stage).encode_by_sentence([query.text])[0]


def fitting_position(context: SearchContext, article_id: str, image_id: str) -> float | None:
    """Where in the article's body, from 0 to 1, is the passage that the photo fits best?"""
    snapshot, tables, adapter = context.snapshot, context.tables, context.snapshot.manifest.adapter
    row, photo = np.array([context.article_row(article_id)]), tables.photo_row(image_id)
    if adapter is None or not adapter.trust or photo is None:
        return None
    photos, fitted = _vectors(snapshot, adapter.photo_stage), _fitted_map(snapshot, adapter)
    [article] = tables.stored_articles(row)
    body = [span for span in article.spans if 0 < span[1] <= article.body_length]
    if not body or not photos.present[photo]:
        return None
    rows = tables.articles.passage_rows(row)[: len(body)]
    passages = fitted.texts(_vectors(snapshot, adapter.text_stage).vectors(rows))
    start, end = body[int(np.argmax(passages @ fitted.photos(photos.raw(np.array([photo])))[0]))]
    return (start + end) / 2 / article.body_length


def reading_for(query: TextQuery, adapter: Adapter) -> DenseReading | None:
    """The query's vector in the space that the adapter reads, if this search has it."""
    for reading in query.readings.values():
        if isinstance(reading, DenseReading) and reading.stage == adapter.text_stage:
            return reading
    if query.reading(DenseReading):
        query.warnings.append(
            f"Searched without the adapter, which was fitted for {adapter.text_stage.model}."
        )
    return None


def _vectors(snapshot: Snapshot, stage: VectorStage) -> VectorIndex:
    record = snapshot.manifest.find(stage)
    assert record is not None
    return snapshot.vectors(record)


def _fitted_map(snapshot: Snapshot, adapter: Adapter) -> PhotoTextMap:
    arrays = snapshot.arrays(adapter.file)
    return PhotoTextMap(**{name: arrays[name] for name in PhotoTextMap.__dataclass_fields__})
