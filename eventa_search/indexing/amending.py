"""Holding an existing index for a write that changes no article."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from eventa_search.archive.files import PathLike
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.indexing.build import Build
from eventa_search.indexing.session import WriteSession
from eventa_search.models.pool import ModelPool


@contextmanager
def amending(path: PathLike) -> Iterator[WriteSession]:
    """Hold an existing index's lock, with a draft that is ready to be searched or published."""
    with holding(path) as session:
        if session.is_migrating:
            Build(session.draft, ModelPool(), None).derive_only()
        yield session


@contextmanager
def holding(path: PathLike, *, briefly: bool = False) -> Iterator[WriteSession]:
    """Hold an existing index's lock, and read none of its files, which may be damaged."""
    folder = IndexFolder(path)
    with storage_errors(folder.path):
        folder.current_store()
        with closing(WriteSession(path, briefly=briefly)) as session:
            session.continue_store()
            yield session
