"""One generation of an index, pinned: later writes change nothing that it sees."""

from pathlib import Path
from typing import Any

import numpy as np

from eventa_search.errors import StorageError
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.folder import IndexFolder, damaged, storage_errors
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.manifest import Manifest, StageRecord
from eventa_search.index.vectors.inputs import row_count
from eventa_search.index.vectors.late import LateVectors
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.index.vectors.projection import Projection
from eventa_search.index.vectors.raw import Records, map_records
from eventa_search.recipes.stages import LuceneStage


class Snapshot:
    """Each stage's files are opened when they are first needed, and kept open."""

    def __init__(self, catalogue: Catalogue, generation: int, manifest: Manifest) -> None:
        self.catalogue = catalogue
        self.store: Path = catalogue.store
        self.generation = generation
        self.manifest = manifest
        self.tables = Tables(catalogue, generation)
        self._lexical: dict[LuceneStage, LexicalIndex] = {}
        self._vectors: dict[object, VectorIndex] = {}
        self._arrays: dict[str, dict[str, Any]] = {}

    @classmethod
    def newest(cls, folder: IndexFolder) -> "Snapshot":
        while True:
            store = folder.current_store()
            try:
                catalogue = Catalogue(store)
                return cls(catalogue, *catalogue.newest_generation())
            except StorageError:
                # A compaction may have removed the store between the two steps.
                if folder.current_store() == store:
                    raise

    @property
    def state(self) -> str:
        """A name for this generation that no other generation, of any index, has."""
        return f"{self.manifest.stamp or self.manifest.identity}/{self.generation}"

    def is_newest(self) -> bool:
        """Has nothing been published in its store since? It costs one small read."""
        sql = "SELECT number, instr(manifest, ?) FROM generations ORDER BY number DESC LIMIT 1"
        rows = self.catalogue.query(sql, [self.manifest.stamp])
        return any(number == self.generation and stamped for number, stamped in rows)

    def carry_over(self, earlier: "Snapshot") -> None:
        """Spare reading the tables whole, if this generation grew out of that one."""
        # A backup that was put back may have other rows under the same numbers.
        sql = "SELECT 1 FROM generations WHERE number = ? AND instr(manifest, ?)"
        stamp = earlier.manifest.stamp
        if stamp and self.catalogue.query(sql, [earlier.generation, stamp]):
            self.tables.carry_over(earlier.tables)

    def lexical(self, record: StageRecord) -> LexicalIndex:
        stage = record.settings_of(LuceneStage)
        if stage not in self._lexical:
            self._check_sizes(*(part.folder for part in record.parts))
            self._lexical[stage] = LexicalIndex(self.catalogue, self.manifest, stage, record.parts)
        return self._lexical[stage]

    def vectors(self, record: StageRecord) -> VectorIndex:
        if record.settings not in self._vectors:
            self._vectors.setdefault(record.settings, self._opened(record))
        return self._vectors[record.settings]

    def late(self, record: StageRecord) -> LateVectors:
        """The vectors of a stage that is unfinished."""
        index = self.vectors(record)
        assert isinstance(index, LateVectors)
        return index

    def records(self, record: StageRecord) -> Records:
        assert record.vectors is not None
        with storage_errors(self.store.parent):
            return map_records(self.store / record.vectors, record.vector_count)

    def projection(self, file: str) -> Projection:
        return Projection(**self.arrays(file))

    def arrays(self, file: str) -> dict[str, Any]:
        """The named arrays of a fitted file."""
        if file not in self._arrays:
            self._check_sizes(file)
            try:
                with np.load(self.store / file, allow_pickle=False) as arrays:
                    self._arrays[file] = dict(arrays)
            except Exception as error:
                raise damaged(self.store / file) from error
        return self._arrays[file]

    def close(self) -> None:
        self._lexical.clear()
        self._vectors.clear()
        self.catalogue.close()

    def _opened(self, record: StageRecord) -> VectorIndex:
        self._check_sizes(*(part.folder for part in record.parts))
        projection = self.projection(record.projection) if record.projection else None
        if not record.unfinished:
            return VectorIndex(self.store, record.parts, self.records(record), projection)
        rows = row_count(self.tables, record.settings.unit)
        index = LateVectors(self.store, record, self.records(record), projection, rows)
        if record.settings.unit == "photo":
            digests = self.tables.photo_digests(record.rows)
            index.expect(list(digests), list(digests.values()))
        return index

    def _check_sizes(self, *entries: str) -> None:
        """Refuse a file of the wrong length, since mapping one could crash the process."""
        for entry in entries:
            for name, listed in self.manifest.files_under(entry).items():
                path = self.store / name
                with storage_errors(self.store.parent):
                    if not path.is_file() or path.stat().st_size != listed.size:
                        raise damaged(path)
