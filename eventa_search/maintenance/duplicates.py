"""An archive's groups of near-duplicates.

Each photo is compared, pixel by pixel, only with those whose vectors stand out as its nearest. A
copy that is framed or lies on its side is far from its source, so it is first set right.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from eventa_search.arrays import Floats
from eventa_search.errors import RecipeError
from eventa_search.imaging.views import View
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.inputs import photo_inputs
from eventa_search.matching.geometry import Size
from eventa_search.models.pool import ModelPool
from eventa_search.parallel import in_threads
from eventa_search.progress import progress
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.candidate import read_original
from eventa_search.search.tracing.query import Pose, QueryPhoto
from eventa_search.search.tracing.reranking.rerankers import reranker_makers
from eventa_search.search.tracing.serial_blas import serial_blas
from eventa_search.search.tracing.verification import verify

logger = logging.getLogger(__name__)

_PHOTOS_A_STEP = 64
_NEIGHBOURS, _COMPARED = 12, 3
# A neighbour is lined up if it is this near, or so much nearer than the last of them.
_NEAR, _STANDING_OUT = 0.7, 0.08
# The archive's photos that are turned, to learn how a photo on its side looks.
_TURNED_EXAMPLES, _RIDGE = 150, 0.1
_CLOSE_VOTE = 0.25
# A large index then scans only the fewest rows that it ever does, whatever its size.
_BREADTH = 1e-9


@dataclass
class _Suspect:
    """A photo as a query, with a raw vector for each of its poses."""

    row: int
    query: QueryPhoto
    poses: list[Pose]
    vectors: list[Floats]


def find_duplicates(
    snapshot: Snapshot, moved_to: Path | None, device: str | None
) -> list[tuple[str, ...]]:
    context = SearchContext(snapshot, ModelPool(device), photo_root=moved_to)
    name = context.recipe.source.stage
    if (record := context.stage(name, [])) is None:
        raise RecipeError(context.missing(name))
    photos = {row: photo for row, _, photo in photo_inputs(snapshot.tables, 0)}
    groups, first_with = DisjointSet(photos), dict[bytes | None, int]()
    for row, photo in photos.items():
        groups.merge(row, first_with.setdefault(photo.digest, row))
    finder = _Finder(context, record, {row: photos[row] for row in first_with.values()})
    with serial_blas:
        for pair in finder.pairs():
            groups.merge(*pair)
    named = (sorted(photos[row].id for row in group) for group in groups.subsets())
    return sorted(tuple(ids) for ids in named if len(ids) > 1)


class _Finder:
    def __init__(
        self, context: SearchContext, record: StageRecord, photos: dict[int, StoredPhoto]
    ) -> None:
        assert record.settings.encoded
        self._context, self._index = context, context.snapshot.vectors(record)
        self._photos = {row: photo for row, photo in photos.items() if self._index.present[row]}
        self._allowed = np.isin(np.arange(len(self._index.present)), list(self._photos))
        self._encoder = context.models.photo_encoder(record.settings.encoded)
        self._aligners = reranker_makers(context.recipe.source, context.models, None)
        self._unreadable: list[int] = []

    def pairs(self) -> Iterator[tuple[int, int]]:
        rows = list(self._photos)
        with progress(label="Comparing photos", unit="photos", total=len(rows)) as bar:
            for start in range(0, len(rows), _PHOTOS_A_STEP):
                suspects = self._suspects(step := rows[start : start + _PHOTOS_A_STEP])
                self._add_turns(suspects)
                for suspect, copies in zip(
                    suspects, in_threads(self._copies, suspects), strict=True
                ):
                    yield from ((suspect.row, row) for row in copies)
                bar.update(len(step))
        if self._unreadable:
            logger.warning(
                "Photos not compared, since their files are gone or have changed: %d, such as %s. "
                "If the folder has moved, name it with --images.",
                len(set(self._unreadable)),
                self._photos[self._unreadable[0]].id,
            )

    def _suspects(self, rows: Sequence[int]) -> list[_Suspect]:
        suspects = list(filter(None, in_threads(self._opened, rows)))
        framed = [suspect for suspect in suspects if len(suspect.poses) > 1]
        for suspect, vector in zip(framed, self._encoded(s.poses[-1] for s in framed), strict=True):
            suspect.vectors.append(vector)
        return suspects

    def _opened(self, row: int) -> _Suspect | None:
        if (read := self._read(row)) is None:
            self._unreadable.append(row)
            return None
        query = QueryPhoto(read[0].image())
        return _Suspect(
            row, query, query.new_poses(["whole", "picture"]), [*self._index.raw(np.array([row]))]
        )

    def _add_turns(self, suspects: Sequence[_Suspect]) -> None:
        turned = []
        for suspect in suspects:
            picture, votes = suspect.poses[-1].picture, self._turns(suspect.vectors[-1][None])[0]
            for quarters in (1, 2, 3):
                if votes[quarters] > votes.max() - _CLOSE_VOTE:
                    turned.append((suspect, Pose(picture, picture.turned(quarters))))
        for (suspect, pose), vector in zip(
            turned, self._encoded(p for _, p in turned), strict=True
        ):
            suspect.poses.append(pose)
            suspect.vectors.append(vector)

    def _turns(self, vectors: Floats) -> Floats:
        """For each number of quarter turns, about 1 if that sets the photo upright, and else 0."""
        mean, weights = self._uprightness
        return (vectors - mean) @ weights + 0.25

    @cached_property
    def _uprightness(self) -> tuple[Floats, Floats]:
        """A ridge regression, which takes most of an archive's photos to be upright."""
        rows = np.random.default_rng(0).permutation(list(self._photos))[:_TURNED_EXAMPLES].tolist()
        examples = self._suspects(rows)
        pictures = [example.poses[-1].picture for example in examples]
        turned = [self._encoded(Pose(p, p.turned(4 - n)) for p in pictures) for n in (1, 2, 3)]
        vectors = np.vstack([[example.vectors[-1] for example in examples], *turned])
        centred = vectors - vectors.mean(axis=0)
        products = centred @ centred.T
        products += (_RIDGE * products.diagonal().mean() + 1e-6) * np.eye(len(products))
        answers = np.repeat(np.eye(4), len(examples), axis=0) - 0.25
        return vectors.mean(axis=0), centred.T @ np.linalg.solve(products, answers)

    def _encoded(self, poses: Iterable[Pose]) -> list[Floats]:
        prepared = [self._encoder.prepare(pose.shown.image()) for pose in poses]
        return list(self._encoder.encode(prepared)) if prepared else []

    def _copies(self, suspect: _Suspect) -> list[int]:
        vectors = np.stack(suspect.vectors)
        nearest: dict[int, tuple[float, Pose]] = {}
        found = self._index.search(vectors, _NEIGHBOURS + 1, self._allowed, breadth=_BREADTH)
        for pose, (rows, cosines) in zip(suspect.poses, found, strict=True):
            for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
                if row != suspect.row and cosine > nearest.get(row, (-1,))[0]:
                    nearest[row] = cosine, pose
        ranked = sorted(nearest, key=lambda row: -nearest[row][0])[:_NEIGHBOURS]
        ordinary = nearest[ranked[-1]][0] if len(ranked) == _NEIGHBOURS else -1
        copies = []
        for row in ranked[:_COMPARED]:
            cosine, pose = nearest[row]
            stands_out = cosine >= min(_NEAR, ordinary + _STANDING_OUT)
            if not (stands_out and self._is_copy(suspect, pose, row)):
                break
            copies.append(row)
        return copies

    def _is_copy(self, suspect: _Suspect, pose: Pose, row: int) -> bool:
        if (read := self._read(row)) is None:
            return False
        original, size = read
        findings = (self._aligners[name]().compare(pose, original) for name in ("frame", "sift"))
        return any(
            verify(suspect.query, pose.picture, original, guess, size).proof
            for finding in findings
            for guess in finding.guesses
        )

    def _read(self, row: int) -> tuple[View, Size] | None:
        photo = self._photos[row]
        return read_original(photo, photo.file(self._context.photo_root))
