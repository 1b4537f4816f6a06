"""Photos that look alike: more of one, and near-duplicates folded into one hit."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from eventa_search.arrays import Floats, Mask, mask_of
from eventa_search.errors import NotIndexedError, RecipeError
from eventa_search.hits import Hits, Signal
from eventa_search.index.manifest import StageRecord
from eventa_search.recipes.stages import ClipStage, VisionStage
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Match, earliest_first, photo_matches

if TYPE_CHECKING:
    from eventa_search.imaging.decode import PhotoLike

# The least cosine of two near-duplicates. The edit projection spreads photos much further apart.
_IF_PROJECTED, _IF_RAW = 0.8, 0.96
_DEEPEST_GROUPING = 2000


def similar_photos(context: SearchContext, like: "PhotoLike", allowed: Mask, k: int) -> Hits[Match]:
    """By the `clip` stage, which goes by subject, or else by the stage that traces photos."""
    tables, warnings = context.tables, list[str]()
    found = _first_stage(context, (ClipStage, VisionStage), warnings)
    if found is None:
        raise RecipeError(
            "more like this needs a stage of photos. Add one with `index add --images`."
        )
    name, record = found
    index, links = context.snapshot.vectors(record), tables.links
    row = tables.photo_row(like) if isinstance(like, str) else None
    if row is None and isinstance(like, str) and not os.path.lexists(like):
        raise NotIndexedError(f"{like!r:.200} is neither a photo's id in the index, nor a file.")
    if row is not None and index.present[row]:
        vector = index.raw(np.array([row]))
    else:
        file = like if row is None else next(tables.stored_photos([row])).file(context.photo_root)
        vector = _encoded(context, name, file or like)
    others = mask_of(links.photo[allowed & (links.photo != row)], len(tables.usable_photos))
    [(rows, cosines)] = index.search(vector, k, others)
    uses = [earliest_first(tables, np.array([row])) for row in rows]
    matches = photo_matches(tables, [int(each[allowed[each]][0]) for each in uses])
    scored = (
        replace(match, score=cosine, signals={name: Signal(rank, cosine, cosine)})
        for rank, (match, cosine) in enumerate(zip(matches, cosines.tolist(), strict=True), 1)
    )
    return Hits(scored, warnings)


def grouped(context: SearchContext, find: Callable[[int], Hits[Match]], k: int) -> Hits[Match]:
    """The best k of what `find` gives to some depth, each with the near-duplicates below it."""
    depth = 2 * k + 20
    while True:
        found = find(depth)
        leaders = _folded(context, found)
        if len(leaders) >= k or len(found) < depth or depth >= max(_DEEPEST_GROUPING, 4 * k):
            return Hits(leaders[:k], found.warnings)
        depth *= 4


def _folded(context: SearchContext, matches: Sequence[Match]) -> list[Match]:
    vectors, least = np.zeros((len(matches), 1), np.float32), 1.0
    if matches and (found := _first_stage(context, (VisionStage, ClipStage), [])):
        rows = np.array([context.tables.photo_row(match.id) for match in matches])
        vectors = context.snapshot.vectors(found[1]).vectors(rows)
        least = _IF_PROJECTED if found[1].projection else _IF_RAW
    contents = np.array(
        [(match.photo and match.photo.digest) or match.id for match in matches], object
    )
    leaders, is_free = [], np.ones(len(matches), bool)
    for place, match in enumerate(matches):
        if is_free[place]:
            is_free[place] = False
            is_copy = (vectors @ vectors[place] >= least) | (
                contents == contents[place : place + 1]
            )
            copies = np.flatnonzero(is_free & is_copy).tolist()
            is_free[copies] = False
            leaders.append(replace(match, duplicates=tuple(matches[n].id for n in copies)))
    return leaders


def _first_stage(
    context: SearchContext, kinds: Sequence[type], warnings: list[str]
) -> tuple[str, StageRecord] | None:
    names = (name for kind in kinds for name in context.recipe.stages_of(kind))
    return next(((n, record) for n in names if (record := context.built(n, warnings))), None)


def _encoded(context: SearchContext, name: str, photo: "PhotoLike") -> Floats:
    from eventa_search.imaging.decode import open_query

    image, warnings = open_query(photo), list[str]()
    record = context.stage(name, warnings)
    if record is None or (stage := record.settings.encoded) is None:
        raise RecipeError(" ".join(warnings))
    encoder = context.models.photo_encoder(stage)
    return encoder.encode([encoder.prepare(image)])
