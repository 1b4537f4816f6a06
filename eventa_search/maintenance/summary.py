"""What an index holds, as plain values."""

from typing import Any

import numpy as np

from eventa_search.arrays import Mask
from eventa_search.index.catalogue.records import CARD_MARK
from eventa_search.index.completion import progress_of
from eventa_search.index.folder import size_on_disk
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot


def summarise(snapshot: Snapshot) -> dict[str, Any]:
    manifest, tables = snapshot.manifest, snapshot.tables
    articles = tables.articles
    adapter = manifest.trained_adapter or manifest.adapter
    return {
        "format": manifest.format,
        "generation": snapshot.generation,
        "recipe": manifest.recipe_name,
        "articles": int(articles.searchable.sum()),
        "removed_articles": int((~articles.live & ~articles.cards).sum()),
        "undated_articles": int(np.isnan(articles.earliest[articles.searchable]).sum()),
        "passages": int(articles.searchable[articles.passage_article].sum()),
        "photos": int(tables.usable_photos.sum()),
        "loose_photos": tables.loose_photo_count(),
        "deleted_articles": tables.withdrawn_article_count(),
        "deleted_photos": tables.withdrawn_count(),
        "photo_folder": manifest.photo_folder,
        "skipped_photos": {photo.id: photo.problem for photo in tables.skipped_photos()},
        "stages": [_stage(snapshot, stage) for stage in manifest.stages],
        "left_out": {stage.name: stage.reason for stage in manifest.left_out},
        "adapter": adapter
        and {"trained": adapter is manifest.trained_adapter, "examples": adapter.examples},
        "position_trust": manifest.position_trust,
        "tuned": manifest.tuned,
        "bytes": size_on_disk(snapshot.store),
    }


def _stage(snapshot: Snapshot, record: StageRecord) -> dict[str, Any]:
    stage, articles = record.settings, snapshot.tables.articles
    lacking: list[str] = []
    cards = 0
    if record.unfinished:
        progress = progress_of(snapshot, record)
        left = {
            "total": progress.total,
            "percent": progress.percent,
            "seconds_left": progress.seconds_left,
        }
        return _described(record, progress.done, [], left)
    if stage.unit == "article":
        entries = articles.searchable
    elif stage.unit == "photo":
        entries = snapshot.vectors(record).present & snapshot.tables.usable_photos
    else:
        entries = snapshot.vectors(record).present & articles.live[articles.passage_article]
        lacking = _articles_with_nan(snapshot, entries)
        cards = int((entries & articles.cards[articles.passage_article]).sum())
    return _described(record, int(entries.sum()) - cards, lacking, None)


def _described(
    record: StageRecord, entries: int, with_nan: list[str], unfinished: dict[str, Any] | None
) -> dict[str, Any]:
    counts = {"name": record.name, "unit": record.settings.unit, "entries": entries}
    details = {"articles_with_nan": with_nan, "commit": record.commit, "unfinished": unfinished}
    return counts | details | record.settings.model_dump(mode="json")


def _articles_with_nan(snapshot: Snapshot, encoded: Mask) -> list[str]:
    """A passage has no vector only if it is empty, or the model gave NaN for it."""
    columns = snapshot.tables.articles
    rows = np.unique(columns.passage_article[~encoded])
    articles = snapshot.tables.stored_articles(rows[columns.live[rows]])
    return sorted(a.id.removeprefix(CARD_MARK) for a in articles if any(a.titled_passages()))
