"""A manifest that is being changed, with a folder for the files that it gains."""

from pathlib import Path
from typing import Any

from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.manifest import Manifest, StageRecord
from eventa_search.index.snapshot import Snapshot

BUILT = "built"


class Workbench:
    """It reads the catalogue as of `generation`, and never writes to it, so it needs no lock."""

    def __init__(
        self, catalogue: Catalogue, generation: int, manifest: Manifest, folder: str
    ) -> None:
        self.catalogue = catalogue
        self.store = catalogue.store
        self.generation = generation
        self.manifest = manifest
        self.folder: Path = self.store / BUILT / folder

    def snapshot(self) -> Snapshot:
        """The index as it would be if published now."""
        return Snapshot(self.catalogue, self.generation, self.manifest)

    def update(self, **fields: Any) -> None:
        self.manifest = self.manifest.model_copy(update=fields)

    def put_stage(self, record: StageRecord) -> None:
        stages = {stage.settings: stage for stage in (*self.manifest.stages, record)}
        self.update(stages=tuple(stages.values()))

    def new_path(self, kind: str) -> str:
        """An unused place in the store for a file or folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        number = len(list(self.folder.iterdir()))
        return (self.folder / f"{number}-{kind}").relative_to(self.store).as_posix()

    def adopt(self, entry: str, other: "Workbench") -> str:
        """Move a file or folder here if the other bench made it. Returns its place."""
        if not (self.store / entry).is_relative_to(other.folder):
            return entry
        place = self.new_path(entry.rpartition("/")[2].partition("-")[2])
        (self.store / entry).rename(self.store / place)
        return place
