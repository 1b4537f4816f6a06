"""Encoding on a Ray cluster. Only this process writes, so a lost worker costs one batch's time."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from eventa_search.arrays import Floats
from eventa_search.encoding.encoders import (
    MOST_PASSAGES_A_BATCH,
    MOST_PHOTOS_A_BATCH,
    BatchEncoder,
    Encoded,
    EncodedPhotos,
    Lacking,
    Pace,
)
from eventa_search.encoding.photo_reading import with_problem
from eventa_search.encoding.ray_connection import Place, connected, places
from eventa_search.encoding.ray_worker import Worker
from eventa_search.errors import EventaError, ModelError, PhotoError
from eventa_search.index.catalogue.records import StoredPhoto, digest
from eventa_search.models.hub.loading import first_sentence
from eventa_search.models.hub.sources import MODELS_VARIABLE, TRUST_VARIABLE, offline_folder
from eventa_search.models.pool import Commits
from eventa_search.models.runtime.device import PRECISION_VARIABLE
from eventa_search.recipes.stages import VectorStage

logger = logging.getLogger(__name__)

_MOST_DEATHS = 3
_MOST_BYTES_A_BATCH = 64 * 2**20
_SECONDS_BEFORE_A_WARNING = 120
_RESUME = "The vectors made so far are kept, so run the same command again to go on."


@dataclass
class _Job:
    """A call to one of `Worker`'s methods, and how many workers have died of it."""

    method: str
    arguments: tuple[Any, ...]
    size: int = 0
    deaths: int = 0


@dataclass
class _RemoteWorker:
    """A worker, and the job that it was last given."""

    actor: Any
    place: Place
    job: _Job
    started: float = field(default_factory=time.monotonic)


@contextmanager
def cluster_encoder(
    address: str, probes: Mapping[VectorStage, Floats], commits: Commits, device: str | None
) -> Iterator[BatchEncoder]:
    """Workers with these stages' models, each checked against the stage's probe vector."""
    with connected(address), closing(ClusterEncoder(probes, commits, device)) as encoder:
        encoder.start()
        yield encoder


class ClusterEncoder:
    def __init__(
        self, probes: Mapping[VectorStage, Floats], commits: Commits, device: str | None
    ) -> None:
        self._models = dict(probes), dict(commits)
        self._use_gpus = device != "cpu"
        self._idle: list[_RemoteWorker] = []
        self._busy: dict[Any, _RemoteWorker] = {}

    def start(self) -> None:
        import ray

        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        # Asking an empty cluster for one worker is what makes its autoscaler start a machine.
        for place in places(nodes, use_gpus=self._use_gpus) or [Place(1, 0)]:
            self._hire(place, _Job("load", self._models))

    def close(self) -> None:
        import ray

        for worker in [*self._idle, *self._busy.values()]:
            ray.kill(worker.actor)

    def passages(self, stage: VectorStage, texts: Iterator[tuple[bytes, str]]) -> Iterator[Encoded]:
        def next_job(size: int) -> _Job | None:
            batch = list(islice(texts, size))
            return _Job("passages", (stage, batch), len(batch)) if batch else None

        return self._run(next_job, Pace(MOST_PASSAGES_A_BATCH))

    def photos(self, lacking: Lacking, photos: Sequence[StoredPhoto]) -> Iterator[EncodedPhotos]:
        """The files' bytes travel with the job, so the machines need no shared folder."""
        remaining, unreadable = iter(photos), list[StoredPhoto]()

        def next_job(size: int) -> _Job | None:
            batch, files = _read_files(remaining, size, unreadable)
            keys = {stage: wanted & set(files) for stage, wanted in lacking.items()}
            return _Job("photos", (keys, batch, files), len(batch)) if batch else None

        yield from self._run(next_job, Pace(MOST_PHOTOS_A_BATCH))
        yield EncodedPhotos(unreadable, {})

    def _run(self, next_job: Callable[[int], _Job | None], pace: Pace) -> Iterator[Any]:
        """Give a job only to a worker that is ready, so that none waits on one that never is."""
        waiting: deque[_Job] = deque()
        while True:
            if not waiting and (job := next_job(pace.size)):
                waiting.append(job)
            if waiting and self._idle:
                self._give(self._idle.pop(), waiting.popleft())
            elif waiting or any(worker.job.method != "load" for worker in self._busy.values()):
                yield from self._collect(waiting, pace)
            else:
                return

    def _collect(self, waiting: deque[_Job], pace: Pace) -> list[Any]:
        """Wait for one worker. If it has died, another is hired, and its job waits again."""
        import ray

        answer = self._next_answer()
        worker = self._busy[answer]
        try:
            results = ray.get(answer)
        except ray.exceptions.RayTaskError as error:
            known = isinstance(error.cause, EventaError)
            cause = error.cause if known else f"{type(error.cause).__name__}: {error.cause}"
            raise ModelError(f"a Ray worker failed: {cause}") from error
        except ray.exceptions.RayError as error:
            self._replace(self._busy.pop(answer), waiting, error)
            return []
        self._idle.append(self._busy.pop(answer))
        if worker.job.size:
            pace.note(worker.job.size, time.monotonic() - worker.started)
        return results or []

    def _next_answer(self) -> Any:
        import ray

        ready, _ = ray.wait(list(self._busy), timeout=_SECONDS_BEFORE_A_WARNING)
        if not ready:
            logger.warning("Still waiting for Ray's workers. `ray status` shows if it has room.")
            ready, _ = ray.wait(list(self._busy))
        return ready[0]

    def _replace(self, worker: _RemoteWorker, waiting: deque[_Job], error: Exception) -> None:
        import ray

        ray.kill(worker.actor)
        job = worker.job
        job.deaths += 1
        if job.deaths >= _MOST_DEATHS:
            doing = "while loading the models" if job.method == "load" else "on one batch"
            raise ModelError(
                f"{job.deaths} Ray workers in a row died {doing}: {first_sentence(error)} Each "
                f"machine needs eventa-search, and memory for the models. {_RESUME}"
            ) from error
        logger.warning("A Ray worker died. Another takes its place, and its work.")
        if job.method != "load":
            waiting.appendleft(job)
            job = _Job("load", self._models)
        self._hire(worker.place, job)

    def _hire(self, place: Place, load: _Job) -> None:
        import ray

        kind = ray.remote(num_cpus=place.cpus, num_gpus=place.gpus)(Worker)
        actor = kind.remote(None if place.gpus else "cpu", max(place.cpus, 1), _variables())
        self._give(_RemoteWorker(actor, place, load), load)

    def _give(self, worker: _RemoteWorker, job: _Job) -> None:
        worker.job, worker.started = job, time.monotonic()
        self._busy[getattr(worker.actor, job.method).remote(*job.arguments)] = worker


def _variables() -> dict[str, str]:
    """A worker has another working folder, so it is given the models' whole path."""
    values = {name: os.environ.get(name) for name in (PRECISION_VARIABLE, TRUST_VARIABLE)}
    given = {**values, MODELS_VARIABLE: offline_folder()}
    return {name: str(value) for name, value in given.items() if value}


def _read_files(
    photos: Iterator[StoredPhoto], most: int, unreadable: list[StoredPhoto]
) -> tuple[list[StoredPhoto], dict[bytes, bytes]]:
    batch, files, weight = [], {}, 0
    for photo in photos:
        try:
            content = _content(photo)
        except PhotoError as error:
            unreadable.append(with_problem(photo, error))
            continue
        batch.append(photo)
        files[photo.digest or b""] = content
        weight += len(content)
        if len(batch) == most or weight >= _MOST_BYTES_A_BATCH:
            break
    return batch, files


def _content(photo: StoredPhoto) -> bytes:
    file = photo.file()
    assert file is not None
    try:
        content = file.read_bytes()
    except OSError as error:
        raise PhotoError(f"{file.name} cannot be read: {error.strerror}") from error
    if digest(content) != photo.digest:
        raise PhotoError("the file has changed since it was added")
    return content
