"""A Lucene stage, opened for searching."""

import os
import tempfile
from functools import cache, cached_property
from pathlib import Path

from platformdirs import user_cache_path

from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.records import digest
from eventa_search.index.folder import storage_errors, sync
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.documents import ARTICLES, write_lexical_part
from eventa_search.index.lucene.postings import Postings, derive_postings
from eventa_search.index.lucene.searching import FieldReader
from eventa_search.index.lucene.writing import lucene_version
from eventa_search.index.manifest import Manifest, Part
from eventa_search.recipes.stages import LuceneStage


class LexicalIndex:
    def __init__(
        self, catalogue: Catalogue, manifest: Manifest, stage: LuceneStage, parts: tuple[Part, ...]
    ) -> None:
        self._catalogue = catalogue
        self._manifest = manifest
        self._parts = parts
        self._fields: dict[str, FieldReader] = {}
        self.stage = stage
        self.analyser = Analyser(stage.analyser, all(part.respelled for part in parts))

    def field(self, name: str) -> FieldReader:
        if name not in self._fields:
            self._fields[name] = FieldReader([Postings(folder / name) for folder in self._folders])
        return self._fields[name]

    def lucene_folders(self) -> list[Path]:
        """Each part's own Lucene index, or a copy if a newer Lucene wrote it."""
        store = self._catalogue.store
        return [
            (store / part.folder if is_readable(part) else self._cached(part)) / ARTICLES
            for part in self._parts
        ]

    @cached_property
    def _folders(self) -> list[Path]:
        return [
            self._catalogue.store / part.folder if part.has_postings else self._cached(part)
            for part in self._parts
        ]

    def _cached(self, part: Part) -> Path:
        """What a reader derives outside the index: format 1's postings, or a part again."""
        # Named by its content, since copies of an index give one name to different parts.
        hashes = sorted(file.sha256 for file in self._manifest.files_under(part.folder).values())
        folder = (
            lucene_cache(self._manifest.identity)
            / digest(f"{lucene_version()} {hashes} postings".encode()).hex()
        )
        if not os.access(next(filter(os.path.exists, (folder, *folder.parents))), os.W_OK):
            folder = Path(_scratch().name, folder.name)
        with storage_errors(self._catalogue.store.parent):
            if not folder.exists():
                self._derive(part, folder)
        return folder

    def _derive(self, part: Part, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "part")
            if is_readable(part):
                derive_postings(self._catalogue.store / part.folder / ARTICLES, draft)
            else:
                # As the part's own generation saw the rows, so that it serves every later one.
                rows = range(part.start, part.end)
                write_lexical_part(
                    draft, self.stage, self.analyser, self._catalogue, part.generation, rows
                )
            for path in (*draft.rglob("*"), draft):
                sync(path)
            try:
                draft.rename(folder)
            except OSError:
                # Another reader may have finished first.
                if not folder.exists():
                    raise


def is_readable(part: Part) -> bool:
    """Lucene reads the files of every release from the major version before it up to its own."""
    major, minor = lucene_version()
    return (major - 1, 0) <= (part.lucene_version or 0, part.lucene_minor) <= (major, minor)


def lucene_cache(identity: str) -> Path:
    return user_cache_path("eventa-search") / identity


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """For a user whose cache folder is read-only too. It goes when the process ends."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
