"""Converted models in the user's cache, each made once from the named model's own weights."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from eventa_search.models.hub.sources import find_source, folder_on_disk

ModelT = TypeVar("ModelT")

logger = logging.getLogger(__name__)

GRAPH, TOKENIZER, REFUSAL = "model.onnx", "tokenizer.json", "refused.txt"
_CHECKSUM = "checksum.txt"
# Raise it with any change to how a model is converted or checked.
_CONVERSION = 1
# A graph is one protobuf message, which holds 2 GB.
_MOST_PARAMETERS = 450_000_000


class Int8Cache:
    """The entry for one model: its graph, or the reason why it has none."""

    def __init__(self, kind: str, name: str, revision: str | None, size: int | None = None) -> None:
        self._kind, self._name, self._revision, self._size = kind, name, revision, size

    def open(self, load: Callable[[Path], ModelT]) -> ModelT | None:
        entry = self._entry()
        if entry is None or not os.access(entry, os.R_OK) or (entry / REFUSAL).exists():
            return None
        try:
            # A graph with damaged weights would load, and fill an index with wrong vectors.
            if (entry / _CHECKSUM).read_text(encoding="ascii") != _checksum(entry):
                raise ValueError("its checksum is wrong.")
            return load(entry)
        # Neither ONNX Runtime nor tokenizers has a narrower class for a damaged file.
        except Exception as error:
            logger.info("%s is damaged, and is made again: %s", entry, error)
            shutil.rmtree(entry, ignore_errors=True)
            return None

    def convert(self, transformer: Any) -> bool:
        """Fill the entry, unless it is there. False if the model must stay with torch."""
        from filelock import FileLock

        entry = self._entry()
        if entry is None or transformer is None or transformer.num_parameters() > _MOST_PARAMETERS:
            return False
        try:
            entry.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(entry.with_suffix(".lock")):
                if not entry.exists():
                    self._write(entry)
        except (OSError, subprocess.CalledProcessError) as error:
            cause = error if isinstance(error, OSError) else _last_words(error)
            logger.warning(
                "Model %s runs more slowly, since it could not be converted to int8 in %s: %s",
                self._name,
                entry.parent,
                cause,
            )
            return False
        return not (entry / REFUSAL).exists()

    def _write(self, entry: Path) -> None:
        from eventa_search.progress import progress

        unfinished = entry.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        job = [str(unfinished), self._kind, self._name, self._revision, self._size]
        # torch's exporter patches torch for the whole process, where other threads may be using it.
        with progress(
            label=f"Converting {self._name} to int8, once", unit="models", total=1
        ) as bar:
            subprocess.run(
                [sys.executable, "-P", "-m", f"{__package__}.convert", json.dumps(job)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )
            bar.update()
        (unfinished / _CHECKSUM).write_text(_checksum(unfinished), encoding="ascii")
        unfinished.rename(entry)

    def _entry(self) -> Path | None:
        """Named by the model's files, so that other weights under the same name are not missed."""
        folder = folder_on_disk(self._name, self._revision)
        if folder is None:
            return None
        files = {
            str(file.relative_to(folder)): (file.stat().st_size, file.stat().st_mtime_ns)
            for file in folder.rglob("*")
            if file.is_file() and file.suffix != ".md"
        }
        trusted = find_source(self._name, self._revision).trusted
        identity = [_CONVERSION, version("onnxruntime"), self._kind, self._size, trusted]
        text = json.dumps([*identity, str(folder.resolve()), files], sort_keys=True)
        digest = hashlib.sha256(text.encode()).hexdigest()[:32]
        return user_cache_path("eventa-search") / "int8" / digest


def _checksum(entry: Path) -> str:
    value = 0
    for name in sorted({GRAPH, TOKENIZER} & {file.name for file in entry.iterdir()}):
        with (entry / name).open("rb") as file:
            while block := file.read(2**20):
                value = zlib.crc32(block, value)
    return str(value)


def _last_words(error: subprocess.CalledProcessError) -> str:
    lines = error.stderr.decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else f"the converter ended with status {error.returncode}."
