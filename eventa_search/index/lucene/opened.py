"""A Lucene stage, opened for searching."""

import tempfile
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.catalogue.records import digest
from eventa_search.index.folder import storage_errors, sync
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.documents import ARTICLES, PASSAGES, write_lexical_part
from eventa_search.index.lucene.searching import LuceneReader
from eventa_search.index.lucene.writing import CONTENTS as CONTENTS
from eventa_search.index.lucene.writing import lucene_version
from eventa_search.index.manifest import Manifest, Part
from eventa_search.recipes.stages import LuceneStage


class LexicalIndex:
    """BM25 over articles and, where the text was cleaned, over their passages."""

    def __init__(
        self, catalogue: Catalogue, manifest: Manifest, stage: LuceneStage, parts: tuple[Part, ...]
    ) -> None:
        self._catalogue = catalogue
        self._manifest = manifest
        self._stage = stage
        self._parts = parts
        self.analyser = Analyser(stage.analyser, all(part.respelled for part in parts))

    @cached_property
    def articles(self) -> LuceneReader:
        return LuceneReader([folder / ARTICLES for folder in self._folders])

    @cached_property
    def passages(self) -> LuceneReader | None:
        if self._stage.text == "raw":
            return None
        return LuceneReader([folder / PASSAGES for folder in self._folders])

    @cached_property
    def _folders(self) -> list[Path]:
        return [
            self._catalogue.store / part.folder if is_readable(part) else self._rebuilt(part)
            for part in self._parts
        ]

    def _rebuilt(self, part: Part) -> Path:
        """A copy in the user's cache, for a part that another Lucene wrote."""
        # Named by its content, since copies of an index give one name to different parts.
        hashes = sorted(file.sha256 for file in self._manifest.files_under(part.folder).values())
        name = digest(f"{lucene_version()} {hashes}".encode()).hex()
        folder = lucene_cache(self._manifest.identity) / name
        with storage_errors(self._catalogue.store.parent):
            if not folder.exists():
                self._rebuild(part, folder)
        return folder

    def _rebuild(self, part: Part, folder: Path) -> None:
        rows = range(part.start, part.end)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "part")
            # As the part's own generation saw the rows, so that it serves every later one.
            write_lexical_part(
                draft, self._stage, self.analyser, self._catalogue, part.generation, rows
            )
            sync(draft)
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
