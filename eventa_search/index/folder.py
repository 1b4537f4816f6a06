"""An index folder: a pointer to its current store, and the writer's lock.

A store is a catalogue with its vectors and derived files. Adds grow the current store. `compact`
and `--overwrite` fill the next one and then move the pointer, so the old one is never harmed.
"""

import errno
import json
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from eventa_search.errors import StorageError

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
_POINTER = "index.json"
_RETIRED = ".retired"
_SECONDS_BETWEEN_TRIES = 0.2

_NO_ROOM = "Free some space and run the command again; what was published is unharmed."
_READ_ONLY = "It can be searched without write access, but not changed."
RESTORE = "Restore it from a backup, or build again with --overwrite, which reuses the vectors."
_ADVICE: dict[int | str | None, str] = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EROFS: _READ_ONLY,
    "SQLITE_FULL": _NO_ROOM,
    "SQLITE_IOERR_WRITE": _NO_ROOM,
    "SQLITE_READONLY": _READ_ONLY,
    "SQLITE_READONLY_ROLLBACK": "A writer was killed. Open the index once with write access.",
    "SQLITE_CORRUPT": RESTORE,
    "SQLITE_NOTADB": RESTORE,
}


class IndexFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        try:
            # FAISS takes no other name.
            str(self.path).encode()
        except UnicodeEncodeError as error:
            raise StorageError(f"the name {str(path)!a} is not UTF-8. Rename it.") from error

    def holds_index(self) -> bool:
        with storage_errors(self.path):
            return (self.path / _POINTER).is_file()

    def current_store(self) -> Path:
        if not self.holds_index():
            unfinished = self._store(1).exists()
            raise StorageError(
                f"{self.path} holds a build that has not finished. Run its command again to resume."
                if unfinished
                else f"{self.path} is not an index. Make one with: eventa-search index build"
            )
        version, number = self._read_pointer()
        check_format(version, self.path)
        return self._store(number)

    def published_store(self) -> Path | None:
        return self.current_store() if self.holds_index() else None

    def next_store(self) -> Path:
        """Where the next store goes. The name is repeatable, so an interrupted one is resumed."""
        return self._store(_number(self.current_store()) + 1 if self.holds_index() else 1)

    def point_to(self, store: Path) -> None:
        """Name the current store, which has today's format."""
        if self.holds_index() and self._read_pointer() == (FORMAT_VERSION, _number(store)):
            return
        pointer = {"format": FORMAT_VERSION, "store": _number(store)}
        draft = self.path / f"{_POINTER}.new"
        draft.write_text(json.dumps(pointer) + "\n", encoding="utf-8")
        sync(draft)
        draft.replace(self.path / _POINTER)
        sync(self.path)

    def old_stores(self) -> list[Path]:
        current = self.current_store()
        stores = self.path.glob("store-" + "[0-9]" * 6)
        retired = self.path.glob("store-" + "[0-9]" * 6 + _RETIRED)
        return [*retired, *(store for store in stores if store.name < current.name)]

    def lock(self, *, briefly: bool = False) -> ExitStack:
        """Take the writer's lock, which the system releases if the process dies.

        Whoever wants it `briefly` waits for it, and others then wait in their turn and do not fail.
        """
        if self.path.is_file():
            raise StorageError(f"{self.path} is a file, and an index is a folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        lock, brief = self._lock("write", blocking=False), self._lock("brief")
        while True:
            with ExitStack() as held, suppress(Timeout):
                if briefly:
                    held.enter_context(brief)
                held.enter_context(lock)
                return held.pop_all()
            if not briefly:
                return self._after_a_brief_holder(lock, brief)
            time.sleep(_SECONDS_BETWEEN_TRIES)

    @contextmanager
    def finishing_lock(self) -> Iterator[None]:
        """The right to add to unfinished stages' vector files. A second taker waits."""
        lock = self._lock("finish")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.warning("Waiting for the `index finish` that is running on %s.", self.path)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _after_a_brief_holder(self, lock: FileLock, brief: FileLock) -> ExitStack:
        held = ExitStack()
        try:
            with brief:
                held.enter_context(lock)
        except Timeout as error:
            raise StorageError(
                f"another writer is using {self.path}. Try again when it has finished."
            ) from error
        return held

    def _lock(self, name: str, *, blocking: bool = True) -> FileLock:
        return FileLock(self.path / f"{name}.lock", thread_local=False, blocking=blocking)

    def _store(self, number: int) -> Path:
        return self.path / f"store-{number:06d}"

    def _read_pointer(self) -> tuple[int, int]:
        try:
            with storage_errors(self.path):
                pointer = json.loads((self.path / _POINTER).read_bytes())
            return int(pointer["format"]), int(pointer.get("store", 0))
        except (ValueError, KeyError, TypeError) as error:
            raise StorageError(
                f"{self.path / _POINTER} is damaged, or belongs to another program. "
                "Restore it from a backup, or use another folder."
            ) from error


def check_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} has index format {version}, and this eventa-search reads up to format "
            f"{FORMAT_VERSION}. Upgrade eventa-search to open it."
        )


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_store(store: Path) -> None:
    """It is renamed first, since a search or a `finish` may still be adding files to it."""
    remove(store.rename(store.with_suffix(_RETIRED)))


def size_on_disk(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            # A writer's files come and go.
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Report a full disk, a denied permission or a damaged catalogue as a `StorageError`."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        code = _code(error)
        raise StorageError(
            f"the index at {path} cannot be used: {error}. {_ADVICE.get(code, '')}".strip()
        ) from error


def is_passing(error: StorageError) -> bool:
    """Is it a full disk or a long wait, rather than damage?"""
    code = _code(error.__cause__)
    return code == "SQLITE_BUSY" or _ADVICE.get(code) == _NO_ROOM


def _code(error: BaseException | None) -> int | str | None:
    return getattr(error, "sqlite_errorname", None) or getattr(error, "errno", None)


def damaged(path: Path) -> StorageError:
    return StorageError(
        f"{path} is missing or damaged. Run `eventa-search index check --repair` on the index."
    )


def _number(store: Path) -> int:
    return int(store.name.removeprefix("store-"))
