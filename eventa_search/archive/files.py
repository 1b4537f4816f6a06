"""Naming and writing a user's file, and saying why that cannot be done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from eventa_search.errors import InputError

PathLike = str | os.PathLike[str]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")


def format_suffix(path: Path) -> str:
    """`.jsonl` for both `corpus.jsonl` and `Corpus.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_writable(path: Path) -> None:
    """Refuse an output path now, rather than after the work that fills it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    with _draft_of(path) as draft:
        draft.touch()


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Leave either the whole new file or the old one, whatever interrupts."""
    with _draft_of(path) as draft:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
