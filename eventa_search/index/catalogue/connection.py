"""The SQLite catalogue's connection."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from eventa_search.errors import StorageError
from eventa_search.index.folder import RESTORE, check_format, storage_errors
from eventa_search.index.manifest import Manifest

CATALOGUE = "catalogue.sqlite"
_BUSY_SECONDS = 60
_PAGE_BYTES = 16384


class Catalogue:
    """One connection, safe to share between threads.

    It uses a rollback journal, since a WAL cannot be read on a read-only mount. Writers therefore
    keep their transactions short: readers wait for each one.
    """

    def __init__(self, store: Path) -> None:
        self.store = store
        self._lock = threading.RLock()
        # "rw" falls back to reading, and lets a reader undo the transaction of a killed writer.
        address = f"{(store / CATALOGUE).as_uri()}?mode=rw"
        with storage_errors(store.parent):
            if not (store / CATALOGUE).exists():
                raise StorageError(f"{store / CATALOGUE} is missing. {RESTORE}")
            self._inode = (store / CATALOGUE).stat().st_ino
            self._connection = sqlite3.connect(
                address, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False
            )
        self.query("PRAGMA foreign_keys = ON")
        # With less, a power cut can undo a commit after the store before it has been removed.
        self.query("PRAGMA synchronous = EXTRA")
        check_format(self.query("PRAGMA user_version")[0][0], store.parent)

    @classmethod
    def create(cls, store: Path) -> "Catalogue":
        """Start an empty catalogue, in place of any that an unfinished build left."""
        store.mkdir(exist_ok=True)
        (store / f"{CATALOGUE}-journal").unlink(missing_ok=True)
        (store / CATALOGUE).write_bytes(b"")
        catalogue = cls(store)
        # A usual page holds one compressed article, and would leave a third of its room empty.
        catalogue.query(f"PRAGMA page_size = {_PAGE_BYTES}")
        catalogue.add_missing_tables()
        return catalogue

    def add_missing_tables(self) -> None:
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        with self.transaction() as connection:
            connection.executescript(f"BEGIN; {schema}")

    def query(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with self._lock, storage_errors(self.store.parent):
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, storage_errors(self.store.parent), self._connection:
            yield self._connection

    def newest_generation(self) -> tuple[int, Manifest]:
        newest = "SELECT number, manifest FROM generations ORDER BY number DESC LIMIT 1"
        rows = self.query(newest) if self.query("SELECT 1 FROM sqlite_master") else []
        try:
            return rows[0][0], Manifest.stored(json.loads(rows[0][1]))
        except (IndexError, ValueError) as error:
            raise StorageError(
                f"{self.store / CATALOGUE} is damaged: its list of files cannot be read. {RESTORE}"
            ) from error

    def is_in(self, store: Path) -> bool:
        """Is this the very file that `store` holds now, rather than one of the same name?"""
        return store == self.store and (store / CATALOGUE).stat().st_ino == self._inode

    def close(self) -> None:
        with self._lock:
            self._connection.close()
