"""The vector files of the store being written, stocked from the store that it replaces."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from eventa_search.arrays import Floats
from eventa_search.errors import ModelError
from eventa_search.index.manifest import StageRecord
from eventa_search.index.vectors.growing import late_cache
from eventa_search.index.vectors.raw import (
    PROBE_KEY,
    VectorFile,
    map_records,
    stored_probe,
    vector_file_name,
)
from eventa_search.index.workbench import Workbench
from eventa_search.models.pool import ModelPool, same_weights
from eventa_search.recipes.stages import VectorStage


class VectorFiles:
    def __init__(self, draft: Workbench, models: ModelPool, replaced: Path | None) -> None:
        self._draft = draft
        self._models = models
        self._replaced = replaced
        self._files: dict[str, VectorFile] = {}
        self._names: dict[object, str] = {}
        self._confirmed: set[VectorStage] = set()
        models.use_commits(draft.manifest.commits())

    def name_files(self, stages: Iterable[StageRecord]) -> None:
        """A new stage may come with the name of its file in the replaced store."""
        self._names |= {stage.settings: stage.vectors for stage in stages if stage.vectors}

    def name(self, stage: VectorStage) -> str:
        """A stage keeps the file that it has, however a later release would name it."""
        record = self._draft.manifest.find(stage)
        return (record and record.vectors) or self._names.get(stage) or vector_file_name(stage)

    def file(self, stage: VectorStage) -> VectorFile:
        name = self.name(stage)
        if name not in self._files:
            published = _count(self._draft.manifest.stages, name)
            self._files[name] = VectorFile(self._draft.store / name, published)
        return self._files[name]

    def probe(self, stage: VectorStage) -> Floats:
        """What any model that adds to the stage's file must give for the fixed input."""
        return self.file(stage).read([PROBE_KEY])[0]

    def begin(self, stage: VectorStage) -> None:
        """A new stage takes today's weights, and no vector that others made under their name."""
        for record in self._draft.manifest.stages:
            if record.vectors == self.name(stage) and record.vector_count:
                self._models.use_commits({stage: record.commit})
                return
        # If the model is needed after all, `load_model` reports why it cannot be had.
        with suppress(ModelError):
            probe, file = self._models.probe(stage), self.file(stage)
            if PROBE_KEY not in file or not same_weights(file.read([PROBE_KEY])[0], probe):
                file.clear()
                file.append([PROBE_KEY], probe[None])
            self._confirmed.add(stage)

    def lacking(self, stage: VectorStage, keys: Iterable[bytes]) -> set[bytes]:
        """The keys that must be encoded, once searches and the replaced store have given theirs."""
        file, name = self.file(stage), self.name(stage)
        absent = [key for key in dict.fromkeys([PROBE_KEY, *keys]) if key not in file]
        if absent and self._replaced is not None and _is_alike(self._replaced / name, file):
            file.copy_from(self._replaced / name, absent)
            self._take_late(self._replaced, stage, absent)
        self._take_late(self._draft.store, stage, absent)
        return {key for key in absent if key not in file}

    def load_model(self, stage: VectorStage) -> None:
        """Load the stage's model, and make sure that it made the vectors already stored."""
        file = self.file(stage)
        if PROBE_KEY in file:
            self._models.confirm(stage, self.probe(stage))
        else:
            file.append([PROBE_KEY], self._models.probe(stage)[None])
        self._confirmed.add(stage)

    def commit(self, stage: VectorStage) -> str | None:
        """The commit that is known to give the stage's vectors, once its model has been loaded."""
        return self._models.commit(stage) if stage in self._confirmed else None

    def _take_late(self, store: Path, stage: VectorStage, keys: list[bytes]) -> None:
        file, cache = self.file(stage), late_cache(store, self.name(stage))
        if keys and PROBE_KEY in file and map_records(cache).dtype == map_records(file.path).dtype:
            file.copy_from(cache, [key for key in keys if key not in file])


def _is_alike(source: Path, file: VectorFile) -> bool:
    probe = stored_probe(source)
    return probe is not None and (not len(file) or same_weights(file.read([PROBE_KEY])[0], probe))


def _count(stages: Iterable[StageRecord], name: str) -> int:
    return max((stage.vector_count for stage in stages if stage.vectors == name), default=0)
