"""Who runs the encoders: the protocol, and this process. `cluster.py` has the other kind."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

from PIL import Image

from eventa_search.arrays import Floats
from eventa_search.encoding.photo_reading import read_photo, with_problem
from eventa_search.errors import PhotoError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.models.pool import ModelPool
from eventa_search.parallel import ahead_in_threads
from eventa_search.recipes.stages import VectorStage

ItemT = TypeVar("ItemT")

# For each stage, the digests of the photos that it lacks. They dwindle as batches are stored.
Lacking = Mapping[VectorStage, Set[bytes]]

# A batch is saved when it is done, so this bounds the work that a crash can lose.
_SECONDS_A_BATCH = 15
_FIRST_BATCH = 16
MOST_PASSAGES_A_BATCH, MOST_PHOTOS_A_BATCH = 8192, 256


class Encoded(NamedTuple):
    keys: list[bytes]
    vectors: Floats


class EncodedPhotos(NamedTuple):
    """A photo that could not be decoded has its `problem` set."""

    photos: list[StoredPhoto]
    vectors: dict[VectorStage, Encoded]


class BatchEncoder(Protocol):
    """Batches may come back in any order."""

    def passages(
        self, stage: VectorStage, texts: Iterator[tuple[bytes, str]]
    ) -> Iterator[Encoded]: ...

    def photos(
        self, lacking: Lacking, photos: Sequence[StoredPhoto]
    ) -> Iterator[EncodedPhotos]: ...


class Pace:
    """A batch size that doubles while batches are quick, and halves while they are slow."""

    def __init__(self, most: int) -> None:
        self.size, self._most = _FIRST_BATCH, most

    def note(self, size: int, seconds: float) -> None:
        if seconds < _SECONDS_A_BATCH / 2:
            self.size = min(max(self.size, 2 * size), self._most)
        elif seconds > _SECONDS_A_BATCH:
            self.size = max(size // 2, 1)


class LocalEncoder:
    def __init__(self, models: ModelPool, read: Callable[..., Image.Image] = read_photo) -> None:
        self._models = models
        self._read = read

    def passages(self, stage: VectorStage, texts: Iterator[tuple[bytes, str]]) -> Iterator[Encoded]:
        encoder = self._models.passage_encoder(stage)
        for batch in _timed_batches(texts, MOST_PASSAGES_A_BATCH):
            yield Encoded([key for key, _ in batch], encoder.encode_passages([t for _, t in batch]))

    def photos(self, lacking: Lacking, photos: Sequence[StoredPhoto]) -> Iterator[EncodedPhotos]:
        """Threads decode a batch ahead, so that a GPU does not wait for its photos."""
        encoders = {stage: self._models.photo_encoder(stage) for stage in lacking}
        size = max(encoder.input_size for encoder in encoders.values())

        def prepare(photo: StoredPhoto) -> tuple[StoredPhoto, dict[VectorStage, Any]]:
            try:
                image = self._read(photo, size=size)
            except PhotoError as error:
                return with_problem(photo, error), {}
            return photo, {stage: encoder.prepare(image) for stage, encoder in encoders.items()}

        decoded = ahead_in_threads(prepare, photos, MOST_PHOTOS_A_BATCH)
        for batch in _timed_batches(decoded, MOST_PHOTOS_A_BATCH):
            vectors = {}
            for stage, keys in lacking.items():
                ready = {p.digest: inputs[stage] for p, inputs in batch if inputs and p.digest}
                if new := [key for key in ready if key in keys]:
                    vectors[stage] = Encoded(new, encoders[stage].encode([ready[k] for k in new]))
            yield EncodedPhotos([photo for photo, _ in batch], vectors)


def _timed_batches(items: Iterator[ItemT], most: int) -> Iterator[list[ItemT]]:
    pace = Pace(most)
    while batch := list(islice(items, pace.size)):
        started = time.monotonic()
        yield batch
        pace.note(len(batch), time.monotonic() - started)
