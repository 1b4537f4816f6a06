"""All that decides a run's answers: for its record, and for resuming it."""

import hashlib
import json
import os
import platform
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Any

from eventa_search.archive.files import PathLike, write_atomically
from eventa_search.evaluation.runs.own_code import our_code, own_code
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.hub.commits import commit_of
from eventa_search.models.hub.recipe_models import recipe_models
from eventa_search.models.runtime.device import PRECISION_VARIABLE, choose_runtime
from eventa_search.recipes.loading import (
    RecipeName,
    load_recipe,
    overridden,
    recipe_label,
    stored_recipe,
)

# Those whose version can change a score.
_LIBRARIES = """faiss-cpu faiss-gpu numpy onnxruntime open_clip_torch opencv-python-headless pillow
pyserini sentence-transformers timm tokenizers torch transformers""".split()
# A record is passed round with its run, so it holds no address and nothing of a key.
_PRIVATE = {"caption": {"endpoint", "api_key_env"}}
_MAY_NAME_FILES = ("model", "encoder", "pretrained", "prompts")


class Provenance:
    """`shown` goes in the record. `unshown` must be unchanged too for a run to resume."""

    def __init__(
        self,
        index: PathLike,
        recipe: RecipeName | None,
        settings: Mapping[str, Any] | None,
        device: str | None,
        captioner: str | None = None,
    ) -> None:
        with storage_errors(Path(index)), closing(Snapshot.newest(IndexFolder(index))) as snapshot:
            state, self._manifest = snapshot.state, snapshot.manifest
        stored = self._manifest.recipe, self._manifest.tuned
        self.recipe = overridden(
            load_recipe(recipe) if recipe else stored_recipe(*stored), settings
        )
        self._captioner, self._runtime = captioner, choose_runtime(device)
        self.shown = software() | {
            "index": state,
            "recipe": recipe and recipe_label(recipe),
            "settings": self.recipe.model_dump(mode="json", exclude=_PRIVATE),
            "code": dict(own_code(self.recipe, captioner)),
            "device": self._runtime.device_name,
            "precision": os.environ.get(PRECISION_VARIABLE) or None,
        }
        whole = self.recipe.model_dump(mode="json")
        self.unshown = [whole, our_code(), list(_named_files(whole))]

    def as_run(self) -> dict[str, Any]:
        """`shown`, with what is known only once the models have been downloaded and loaded."""
        recipe = self.recipe
        if self._captioner:
            recipe = overridden(recipe, {"caption.captioner": self._captioner})
        built = {
            f"stages.{name}.model": record.commit
            for name, stage in recipe.stages.items()
            if (record := self._manifest.find(stage))
        }
        models = {
            setting: {"name": model.name, "commit": commit_of(model, built.get(setting))}
            for model in recipe_models(recipe)
            for setting in model.used_by
        }
        return self.shown | {"models": models, "arithmetic": self._runtime.arithmetic()}


def software() -> dict[str, Any]:
    found = {name: each.version for name in _LIBRARIES for each in distributions(name=name)}
    return {
        "version": version("eventa-search"),
        "python": platform.python_version(),
        "libraries": found,
    }


def fingerprint(path: PathLike) -> dict[str, str | None]:
    """A name and a SHA-256. A folder's is of its files' names and hashes, and a pipe has none."""
    path = Path(path)
    if not path.is_dir():
        return {"name": path.name, "sha256": _sha256(path)}
    listing = [(str(file.relative_to(path)), _sha256(file)) for file in sorted(path.rglob("*"))]
    return {"name": path.name, "sha256": hashlib.sha256(json.dumps(listing).encode()).hexdigest()}


def record_path(run: PathLike) -> Path:
    return Path(f"{run}.json")


def write_record(run: PathLike, record: Mapping[str, Any]) -> None:
    text = json.dumps({**record, "output": fingerprint(run)}, indent=2, default=str)
    write_atomically(record_path(run), f"{text}\n".encode())


def with_its_record(run: PathLike) -> dict[str, Any]:
    """A run's fingerprint and, if it was made here and has not changed since, its record."""
    described: dict[str, Any] = fingerprint(run)
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(record_path(run).read_bytes())
        if record["output"]["sha256"] == described["sha256"]:
            return described | {"record": record}
    return described | {"record": None}


def stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return None


def _sha256(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _named_files(settings: Mapping[str, Any]) -> Iterator[tuple[Path, object]]:
    """The size and time of each file of a model or of prompts that a setting names by its path."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _named_files(value)
        elif value and isinstance(value, str) and key.endswith(_MAY_NAME_FILES):
            path = Path(value.removeprefix("local-dir:").removeprefix("transformers:"))
            # A parameter of such a name may hold text that no path could.
            with suppress(OSError, ValueError):
                for file in sorted([path, *path.glob("*"), *path.glob("*/*")]):
                    if file.is_file():
                        yield file, stamp(file)
