"""Compaction and repair: making an index's files again from what it holds."""

import shutil
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from eventa_search.index.catalogue.records import article_to_json
from eventa_search.index.catalogue.sizes import put_sizes, stored_sizes
from eventa_search.index.draft import Draft, NewArticle
from eventa_search.index.manifest import Adapter
from eventa_search.indexing.ingest.cataloguing import insert_in_batches
from eventa_search.progress import progress


def copy_live_rows(source: Draft, target: Draft, *, without: Collection[str] = ()) -> None:
    """Fill a new store's draft with what is live in another, except the fitted files `without`."""
    source.drop_unused_photos()
    snapshot = source.snapshot()
    tables, manifest = snapshot.tables, snapshot.manifest
    rows = np.flatnonzero(tables.articles.live).tolist()
    pairs = zip(tables.given_articles(rows), tables.stored_articles(rows), strict=True)
    counted = progress(pairs, label="Copying", unit="articles", total=len(rows))
    insert_in_batches(target, (NewArticle(a, article_to_json(a), stored) for a, stored in counted))
    photos, sizes = source.photos().values(), stored_sizes(source.catalogue)
    target.put_photos(photos)
    put_sizes(target.catalogue, {p.digest: sizes[p.digest] for p in photos if p.digest in sizes})
    copy_ledgers(source, target)

    def carried(file: str | None) -> str | None:
        return copied(file, snapshot.store, target) if file and file not in without else None

    stages = []
    for stage in manifest.stages:
        emptied = {"parts": (), "vector_count": 0, "projection": carried(stage.projection)}
        refit = {"photos_at_last_fit": 0} if stage.projection in without else {}
        stages.append(stage.model_copy(update=emptied | refit))
    trained: Adapter | None = manifest.trained_adapter
    if trained:
        file = carried(trained.file)
        trained = trained.model_copy(update={"file": file}) if file else None
    target.update(
        stages=tuple(stages),
        trained_adapter=trained,
        adapter=None,
        articles_at_last_fit=0,
        files={},
    )


def copy_ledgers(source: Draft, target: Draft) -> None:
    target.withdrawn_photos.put(source.withdrawn_photos.entries())
    target.withdrawn_articles.put(source.withdrawn_articles.entries())
    target.photo_rights.put(source.photo_rights.entries())


def forget_parts(draft: Draft, damaged: Sequence[str]) -> None:
    """Drop each stage's parts from its first damaged one on, so that they are derived again."""
    for stage in draft.manifest.stages:
        sound = tuple(takewhile(lambda part: part.folder not in damaged, stage.parts))
        draft.put_stage(stage.model_copy(update={"parts": sound}))


def copied(file: str, store: Path, target: Draft) -> str:
    copy = target.new_path(file.rpartition("/")[2].partition("-")[2])
    shutil.copyfile(store / file, target.store / copy)
    return copy
