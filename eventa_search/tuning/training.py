"""`train`: an adapter fitted on caption–photo pairs."""

import logging
import os

import numpy as np

from eventa_search.archive.queries import read_labelled_queries
from eventa_search.errors import InputError, RecipeError
from eventa_search.index.manifest import Adapter
from eventa_search.indexing.amending import amending
from eventa_search.indexing.fitting.adapters import FEWEST_EXAMPLES, save_adapter, stage_pair
from eventa_search.indexing.session import WriteSession
from eventa_search.models.pool import ModelPool
from eventa_search.progress import progress
from eventa_search.recipes.stages import TextStage
from eventa_search.text.cleaning import plain

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]

# The held-out separation at which the recipe's whole weight applies.
_FULL_SEPARATION = 2.0
_CAPTIONS_A_CHUNK = 128


def train(
    index: PathLike, pairs: PathLike, *, encoding: str | None = None, device: str | None = None
) -> Adapter:
    """Fit the trained adapter, in place of any earlier one, and publish it."""
    queries = read_labelled_queries(pairs, encoding=encoding)
    with amending(index) as session:
        snapshot, models = session.draft.snapshot(), ModelPool(device)
        pair, links = stage_pair(snapshot.manifest.stages), snapshot.tables.links
        if pair is None:
            raise RecipeError(
                "training needs passage and photo vectors. Add them with: "
                f"eventa-search index add {index} --stages passages,photos --images DIR"
            )
        photo_index = snapshot.vectors(pair.photos)
        found = ((query, snapshot.tables.photo_row(query.image_id or "")) for query in queries)
        usable = [(q, row) for q, row in found if row is not None and photo_index.present[row]]
        _check_enough(len(usable), len(queries), pairs)

        stage = pair.texts.settings_of(TextStage)
        models.use_commits(snapshot.manifest.commits())
        models.confirm(stage, snapshot.vectors(pair.texts).probe)
        captions = [plain(query.text) for query, _ in usable]
        starts = progress(
            range(0, len(captions), _CAPTIONS_A_CHUNK), label="Encoding captions", unit="batches"
        )
        encode = models.encoder(stage).encode_by_sentence
        texts = np.vstack([encode(captions[start : start + _CAPTIONS_A_CHUNK]) for start in starts])

        rows = np.array([row for _, row in usable])
        # A photo's card stands in for an article only if it has none.
        uses = np.argsort(~links.by_card, kind="stable")
        article_of = dict(np.column_stack([links.photo, links.article])[uses].tolist())
        articles = [snapshot.tables.articles.ids[article_of[row]] for row in rows]
        photos = photo_index.raw(rows)
        # `tune` fits the adapter again without each fold's articles, so the pairs are kept.
        kept = {"pair_photos": np.array([q.image_id for q, _ in usable]), "pair_texts": texts}
        adapter = save_adapter(
            session.draft, pair, photos, texts, articles, _FULL_SEPARATION, **kept
        )
        _publish(session, adapter)
        return adapter


def forget_training(index: PathLike) -> None:
    with amending(index) as session:
        _publish(session, None)


def _publish(session: WriteSession, adapter: Adapter | None) -> None:
    tuned = dict(session.draft.manifest.tuned)
    if adapter != session.draft.manifest.trained_adapter and tuned.pop("photos", None):
        logger.warning("The tuned photo weights suited another adapter. Run `tune` again.")
    session.draft.update(trained_adapter=adapter, tuned=tuned)
    session.publish()


def _check_enough(usable: int, given: int, pairs: PathLike) -> None:
    if usable < FEWEST_EXAMPLES:
        raise InputError(
            f"{pairs} has {usable} captions whose photo (retrieved_image_id) is in the index, "
            f"and training needs at least {FEWEST_EXAMPLES}."
        )
    if usable < given:
        logger.warning(
            "Pairs left out, as the index lacks their photo: %d of %d", given - usable, given
        )
