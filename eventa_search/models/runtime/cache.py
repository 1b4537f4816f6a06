"""Converted models in the user's cache, each made once from the named model's own weights."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from eventa_search.progress import waiting

ModelT = TypeVar("ModelT")

logger = logging.getLogger(__name__)

GRAPH, WEIGHTS, REFUSAL = "model.onnx", "weights.bin", "refused.txt"
_CHECKSUM = "checksum.txt"
_CONVERTER = "eventa_search.models.encoders.conversion"
# Raise it with any change to how a model is converted or checked.
_CONVERSION = 2


class Entry:
    """The place of one converted network, which holds its graph or the reason why it has none.

    `job` is what the converter is told. The entry is named by the model's files and by
    `settings`, so that other weights under the same name are not missed.
    """

    def __init__(self, job: Mapping[str, Any], model: Path, settings: Mapping[str, Any]) -> None:
        files = {
            str(file.relative_to(model)): (file.stat().st_size, file.stat().st_mtime_ns)
            for file in model.rglob("*")
            if file.is_file() and file.suffix != ".md"
        }
        identity = [_CONVERSION, version("onnxruntime"), settings, str(model.resolve()), files]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]
        self.job = job
        self.folder = user_cache_path("eventa-search") / "int8" / digest

    @property
    def is_usable(self) -> bool:
        return os.access(self.folder, os.R_OK) and not (self.folder / REFUSAL).exists()

    def open(self, load: Callable[[Path], ModelT]) -> ModelT | None:
        """Convert the network if need be. None if it must stay with torch."""
        for _ in ("as it is", "made again"):
            convert([self])
            if not self.is_usable:
                break
            try:
                # A graph with damaged weights would load, and fill an index with wrong vectors.
                if (self.folder / _CHECKSUM).read_text(encoding="ascii") != _checksum(self.folder):
                    raise ValueError("its checksum is wrong.")
                return load(self.folder)
            # Neither ONNX Runtime nor tokenizers has a narrower class for a damaged file.
            except Exception as error:
                logger.info("%s is damaged: %s", self.folder, error)
                shutil.rmtree(self.folder, ignore_errors=True)
        return None


# A conversion that failed for a passing reason is tried again, but only by the next process.
_failed: set[Path] = set()


def convert(entries: Iterable[Entry]) -> None:
    """Fill the entries that are empty, all in one child process."""
    wanted = {e.folder: e for e in entries if not (os.path.exists(e.folder) or e.folder in _failed)}  # noqa: PTH110, since Path raises where it may not look.
    if not wanted:
        return
    from filelock import FileLock

    try:
        with ExitStack() as locks:
            for folder in sorted(wanted):
                folder.parent.mkdir(parents=True, exist_ok=True)
                locks.enter_context(FileLock(folder.with_suffix(".lock")))
            if empty := [entry for folder, entry in wanted.items() if not folder.exists()]:
                _run_converter(empty)
    except OSError as error:
        logger.warning("Models run more slowly, since they could not be converted: %s", error)
    _failed.update(folder for folder in wanted if not os.path.exists(folder))  # noqa: PTH110


def fill(folder: Path, write: Callable[[Path], None]) -> None:
    """The converter's side: an entry appears whole, or not at all."""
    unfinished = folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    try:
        write(unfinished)
        (unfinished / _CHECKSUM).write_text(_checksum(unfinished), encoding="ascii")
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _run_converter(entries: list[Entry]) -> None:
    # torch's exporter patches torch for the whole process, where other threads may be using it.
    jobs = json.dumps([{"folder": str(entry.folder), **entry.job} for entry in entries])
    last_words = ""
    with (
        waiting("Converting models to int8, once", unit="networks", total=len(entries)) as bar,
        subprocess.Popen(
            [sys.executable, "-P", "-m", _CONVERTER, jobs],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as child,
    ):
        for line in child.stdout or ():
            last_words = line.strip() or last_words
            bar.update(sum(entry.folder.exists() for entry in entries) - bar.n)
    if child.returncode:
        raise ChildProcessError(f"the converter ended with status {child.returncode}. {last_words}")


def _checksum(folder: Path) -> str:
    value = 0
    for path in sorted(file for file in folder.iterdir() if file.name != _CHECKSUM):
        with path.open("rb") as file:
            while block := file.read(2**20):
                value = zlib.crc32(block, value)
    return str(value)
