"""Fit the adapters from photo vectors to text vectors, and measure how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.manifest import Adapter, StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.workbench import Workbench
from eventa_search.ranking.adapter import (
    PhotoTextMap,
    held_out_cosines,
    order_accuracy,
    separation,
    trust,
)
from eventa_search.ranking.position import nearness
from eventa_search.recipes.stages import TextStage, VisionStage

FEWEST_EXAMPLES = 50
_MOST_EXAMPLES = 20_000
# Held-out results at which the recipe's whole weight applies.
_FULL_ORDER_ACCURACY, _FULL_SEPARATION = 0.56, 0.6


@dataclass(frozen=True)
class StagePair:
    photos: StageRecord
    texts: StageRecord


@dataclass(frozen=True)
class _Examples:
    """For each use of a photo: its vector, the text near it, and its whole article's text."""

    articles: list[str]
    stated: Mask
    photos: Floats
    nearby: Floats
    whole: Floats


def stage_pair(stages: Sequence[StageRecord]) -> StagePair | None:
    """The first vision stage and the first text stage, which the adapters join."""
    photos = next((s for s in stages if isinstance(s.settings, VisionStage)), None)
    texts = next((s for s in stages if isinstance(s.settings, TextStage)), None)
    return StagePair(photos, texts) if photos and texts else None


def fit_adapter(draft: Workbench, *, refit: bool) -> None:
    """Fit on the archive's own photos and the text near them, with no labels."""
    pair = stage_pair(draft.manifest.stages)
    if pair is None or (draft.manifest.adapter and not refit):
        return
    snapshot = draft.snapshot()
    rows = _sampled_articles(snapshot, pair)
    if len(snapshot.tables.links.of_articles(rows)) < FEWEST_EXAMPLES:
        return
    examples = _examples(snapshot, pair, rows)
    position_trust = _position_trust(examples)
    share = np.where(examples.stated, 1, position_trust)[:, None]
    texts = share * examples.nearby + (1 - share) * examples.whole
    adapter = save_adapter(draft, pair, examples.photos, texts, examples.articles, _FULL_SEPARATION)
    draft.update(adapter=adapter, position_trust=position_trust)


def save_adapter(
    draft: Workbench,
    pair: StagePair,
    photos: Floats,
    texts: Floats,
    articles: Sequence[str],
    full_separation: float,
    **also: Any,
) -> Adapter:
    """Fit, test on held-out articles, and write the map, with the arrays in `also`."""
    held_out = [separation(cosines) for _, cosines in held_out_cosines(photos, texts, articles)]
    file = draft.new_path("adapter.npz")
    np.savez(draft.store / file, **vars(PhotoTextMap.fit(photos, texts)), **also)
    return Adapter(
        file=file,
        photo_stage=pair.photos.settings_of(VisionStage),
        text_stage=pair.texts.settings_of(TextStage),
        examples=len(photos),
        trust=trust(np.concatenate([[], *held_out]), none=0, full=full_separation),
    )


def _sampled_articles(snapshot: Snapshot, pair: StagePair) -> Ints:
    """Articles with photo vectors, chosen and ordered by id, whatever the order of adding."""
    links, ids = snapshot.tables.links, snapshot.tables.articles.ids
    in_articles = ~links.by_card
    rows = np.unique(
        links.article[snapshot.vectors(pair.photos).present[links.photo] & in_articles]
    )
    rows = np.array(sorted(rows, key=ids.__getitem__), dtype=np.int64)
    return rows[:: int(in_articles.sum()) // _MOST_EXAMPLES + 1]


def _examples(snapshot: Snapshot, pair: StagePair, rows: Ints) -> _Examples:
    tables, links = snapshot.tables, snapshot.tables.links
    photo_index, text_index = snapshot.vectors(pair.photos), snapshot.vectors(pair.texts)
    chosen, nearby, whole = [], [], []
    for row, article in zip(rows[:, None], tables.stored_articles(rows), strict=True):
        uses = links.of_articles(row)
        uses = uses[photo_index.present[links.photo[uses]]]
        passages = text_index.vectors(tables.articles.passage_rows(row))
        weights = nearness(
            article.spans, article.body_length, links.position[uses], links.spread[uses]
        )
        chosen.append(uses)
        nearby.append(weights @ passages)
        whole.append(np.tile(passages.mean(axis=0), (len(uses), 1)))
    uses = np.concatenate(chosen)
    return _Examples(
        articles=[tables.articles.ids[row] for row in links.article[uses]],
        stated=links.stated[uses],
        photos=photo_index.raw(links.photo[uses]),
        nearby=np.vstack(nearby),
        whole=np.vstack(whole),
    )


def _position_trust(examples: _Examples) -> float:
    """Do held-out photos fit the text at their guessed place better than each other's?"""
    articles, accuracies = np.array(examples.articles), []
    for held, cosines in held_out_cosines(examples.photos, examples.nearby, examples.articles):
        guessed = ~examples.stated[held]
        for article in np.unique(articles[held]):
            places = np.flatnonzero(guessed & (articles[held] == article))
            if len(places) > 1:
                accuracies.append(order_accuracy(cosines[np.ix_(places, places)]))
    return trust(accuracies, none=0.5, full=_FULL_ORDER_ACCURACY)
