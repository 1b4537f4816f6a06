"""When the label-free parts are fitted, and where they are kept."""

import logging
from collections.abc import Iterable

import numpy as np

from eventa_search.errors import ModelError
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.inputs import photo_inputs
from eventa_search.index.vectors.projection import Projection
from eventa_search.index.workbench import Workbench
from eventa_search.indexing.fitting.edit_projection import FEWEST_PHOTOS, fit_edit_projection
from eventa_search.indexing.vector_files import VectorFiles
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import VisionStage

logger = logging.getLogger(__name__)


def is_due_for_fitting(snapshot: Snapshot) -> bool:
    """True for a new store, and whenever the archive has doubled since the last fit."""
    return int(snapshot.tables.articles.live.sum()) >= 2 * snapshot.manifest.articles_at_last_fit


def fit_projections(
    draft: Workbench, records: Iterable[StageRecord], models: ModelPool, files: VectorFiles
) -> None:
    """A fit encodes edited copies, so it is made again only when the photos have doubled."""
    photos = int(draft.snapshot().tables.usable_photos.sum())
    for record in records:
        stage = record.settings
        if not isinstance(stage, VisionStage) or not stage.edited_copies:
            continue
        if photos >= 2 * record.photos_at_last_fit:
            record = record.model_copy(update={"photos_at_last_fit": photos})
            draft.put_stage(record)
            projection = _fitted(draft, stage, models, files)
            if projection is not None:
                file = draft.new_path("projection.npz")
                projection.save(draft.store / file)
                # The FAISS files hold projected vectors, so they are all derived again.
                draft.put_stage(record.model_copy(update={"projection": file, "parts": ()}))


def _fitted(
    draft: Workbench, stage: VisionStage, models: ModelPool, files: VectorFiles
) -> Projection | None:
    file = files.file(stage)
    photos = {key: photo for _, key, photo in photo_inputs(draft.snapshot().tables, 0)}
    # Ordered by content, so that the fit does not depend on the order of adding.
    keys = sorted(key for key in photos if key in file)
    if len(keys) < FEWEST_PHOTOS:
        return None
    try:
        files.load_model(stage)
    except ModelError as error:
        logger.warning("The edit projection was not fitted again: %s", error)
        return None
    return fit_edit_projection(
        [photos[key] for key in keys],
        lambda chosen: file.read([keys[number] for number in np.asarray(chosen)]),
        models.encoder(stage),
        stage,
    )
