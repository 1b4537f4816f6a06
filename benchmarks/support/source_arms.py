"""The measurements behind benchmarks/source.py. Each turns one query into one plain record."""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from PIL import Image

from eventa_search.arrays import unit_length
from eventa_search.imaging.decode import open_photo
from eventa_search.imaging.edits import choose_edits, edited
from eventa_search.imaging.proof import draw_proof
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.progress import progress
from eventa_search.recipes.stages import VisionStage
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.pipeline import SourcePipeline
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.trace import Trace

Record = dict[str, Any]
DEPTH = 10


@dataclass(frozen=True)
class Case:
    """A query. One from outside the archive has no source, and is edited when it is opened."""

    file: Path
    article_id: str | None = None
    image_id: str | None = None
    edits: tuple[str, ...] = ()

    def image(self) -> Image.Image:
        image = open_photo(self.file)
        if self.image_id:
            return image
        rng = np.random.default_rng(list(self.file.name.encode()))
        return edited(image, choose_edits(rng), rng)


def measured(file: Path, cases: Iterable[Case], arm: Callable[[Case], Record]) -> list[Record]:
    """Each case's record. They are kept in `file`, so that an interrupted run can go on."""
    lines = file.read_text().splitlines() if file.exists() else []
    known = {record["query"]: record for record in map(json.loads, lines)}
    records = []
    for case in progress(list(cases), label=file.stem, unit="queries"):
        if case.file.name not in known:
            known[case.file.name] = {"query": case.file.name, **arm(case)}
            with file.open("a") as log:
                log.write(json.dumps(known[case.file.name]) + "\n")
        records.append(known[case.file.name])
    return records


class Arms:
    def __init__(self, index: Path, models: ModelPool, false_hits: Path) -> None:
        snapshot = Snapshot.newest(IndexFolder(index))
        context = partial(SearchContext, snapshot, models, recipe="default")
        self._gated, self._deepest = context(), context(settings={"source.gate.enabled": False})
        self._false_hits = false_hits
        record = self._gated.stage("photos", [])
        if record is None or not isinstance(record.settings, VisionStage):
            raise SystemExit(f"{index} has no usable stage called photos.")
        self._encoder, self._vectors = models.encoder(record.settings), snapshot.vectors(record)
        self._rows = np.flatnonzero(snapshot.tables.usable_photos & self._vectors.present)
        self.size = len(self._rows)
        raw = self._vectors.raw(self._rows)
        self._class_width = raw.shape[1] // len(record.settings.pooling)
        self._plain = [_flat_index(raw[:, : self._class_width]), _flat_index(raw)]

    def baseline(self, case: Case) -> Record:
        """One vector of the whole query: its class token, all its parts, and those projected."""
        image, start = case.image(), time.perf_counter()
        vector = self._encoder.encode([self._encoder.prepare(image)])
        found = [self._plain[0].search(unit_length(vector[:, : self._class_width]), DEPTH)[1][0]]
        seconds = time.perf_counter() - start
        found.append(self._plain[1].search(unit_length(vector), DEPTH)[1][0])
        projected = self._vectors.search(vector, DEPTH, self._gated.tables.usable_photos)[0][0]
        rankings = [*(self._rows[places] for places in found), projected]
        source = self._gated.tables.photo_row(case.image_id or "")
        return {"ranks": [_rank(source, rows.tolist()) for rows in rankings], "seconds": seconds}

    def default(self, case: Case) -> Record:
        return self._traced(SourcePipeline(self._gated), case)

    def deepest(self, case: Case) -> Record:
        """The gated search is timed again beside it, under the same load."""
        record = self._traced(SourcePipeline(self._deepest), case)
        return record | {"gated_seconds": self.default(case)["seconds"]}

    def left_out(self, case: Case) -> Record:
        tables = self._gated.tables
        others = np.arange(len(tables.usable_photos)) != tables.photo_row(case.image_id or "")
        return self._traced(SourcePipeline(self._gated, others), case)

    def _traced(self, pipeline: SourcePipeline, case: Case) -> Record:
        image, steps = case.image(), list[Record]()
        start = time.perf_counter()
        trace = Trace(QueryPhoto(image))
        for name in pipeline.steps([trace]):
            seconds = time.perf_counter() - start
            hits = pipeline.answers.hits(trace, DEPTH)
            listing = time.perf_counter() - start - seconds
            rank = _rank(case.article_id, [hit.article_id for hit in hits])
            steps.append({"name": name, "seconds": seconds, "rank": rank, "settled": trace.settled})
            start = time.perf_counter()
        false = [hit for hit in hits if hit.verified and hit.image_id != case.image_id]
        for hit in false:
            if hit.path and hit.proof:
                drawn = draw_proof(image, open_photo(hit.path), hit.proof)
                drawn.save(self._false_hits / f"{case.file.stem}-{hit.image_id}.png")
        return {
            "steps": steps,
            "rank": rank,
            "seconds": sum(step["seconds"] for step in steps) + listing,
            "verified": any(hit.verified and hit.image_id == case.image_id for hit in hits),
            "false": [hit.image_id for hit in false],
        }


def _flat_index(vectors: Any) -> Any:
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(unit_length(vectors))
    return index


def _rank(wanted: object, ranking: list[Any]) -> int:
    return ranking.index(wanted) + 1 if wanted in ranking else DEPTH + 1
