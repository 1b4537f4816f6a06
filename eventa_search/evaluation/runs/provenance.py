"""All that decides a run's answers besides its queries: for its record, and for resuming it."""

import ast
import hashlib
import os
import site
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eventa_search.archive.files import PathLike
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.runtime.device import PRECISION_VARIABLE, choose_runtime
from eventa_search.recipes.loading import RecipeName, load_recipe, overridden, stored_recipe
from eventa_search.recipes.recipe import Recipe

_OURS = "eventa_search"
_LIBRARIES = ("onnxruntime", "open_clip_torch", "sentence-transformers", "torch", "transformers")
# A record is passed round with its run, so it holds no address and nothing of a key.
_PRIVATE = {"caption": {"endpoint", "api_key_env"}}
_MAY_NAME_FILES = ("model", "encoder", "pretrained", "prompts")


def provenance(
    index: PathLike,
    recipe: RecipeName | None,
    settings: Mapping[str, Any] | None,
    device: str | None,
    captioner: str | None,
) -> tuple[dict[str, Any], list[Any]]:
    """What the run's record shows, and what else must be unchanged for it to resume."""
    with storage_errors(Path(index)), closing(Snapshot.newest(IndexFolder(index))) as snapshot:
        state, manifest = snapshot.state, snapshot.manifest
    base = load_recipe(recipe) if recipe else stored_recipe(manifest.recipe, manifest.tuned)
    resolved = overridden(base, settings)
    shown = {
        "version": version("eventa-search"),
        "index": state,
        "recipe": recipe,
        "settings": resolved.model_dump(mode="json", exclude=_PRIVATE),
        "code": dict(_own_code(resolved, captioner)),
        "device": choose_runtime(device).device_name,
        "precision": os.environ.get(PRECISION_VARIABLE) or None,
        "libraries": {name: version(name) for name in _LIBRARIES},
    }
    whole = resolved.model_dump(mode="json")
    return shown, [whole, _hashed(_files_of(_OURS)), list(_named_files(whole))]


def stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return None


def _own_code(recipe: Recipe, captioner: str | None) -> Iterator[tuple[str, str]]:
    """Each of the user's own steps, with a hash of its source."""
    named = {
        "encoder": recipe.own_encoders(),
        "reranker": [step.scorer for step in recipe.rerankers.values()],
        "photo_scorer": [step.scorer for step in recipe.photo_scorers.values()],
        "source_reranker": [step.scorer for step in recipe.source.plugins.values()],
        "captioner": [captioner or recipe.caption.captioner],
    }
    for kind, names in named.items():
        for name in sorted(names):
            installed = entry_points(group=f"{_OURS}.{kind}s", name=name)
            target = next((entry.value for entry in installed), name)
            # Nothing is imported here, so a name that only the index gave runs no code.
            if ":" in target:
                yield name, _hashed(_sources(target.partition(":")[0].partition(".")[0]))


def _sources(package: str) -> list[Path]:
    """A package's Python files, and those of what it imports from outside the installed ones."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    files, seen = _files_of(package), {package, _OURS}
    for file in files:
        for name in sorted(_imports(file) - seen):
            seen.add(name)
            if not any(path.is_relative_to(top) for path in _places(name) for top in installed):
                files += _files_of(name)
    return files


def _places(package: str) -> list[Path]:
    with suppress(ImportError, ValueError):
        if spec := find_spec(package):
            own_file = [spec.origin] if spec.has_location and spec.origin else []
            return [Path(place) for place in spec.submodule_search_locations or own_file]
    return []


def _files_of(package: str) -> list[Path]:
    found = (
        sorted(place.rglob("*.py")) if place.is_dir() else [place] for place in _places(package)
    )
    return [file for files in found for file in files if file.is_file()]


def _imports(file: Path) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError, OSError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _hashed(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for file in files:
        with suppress(OSError):
            total.update(hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()


def _named_files(settings: Mapping[str, Any]) -> Iterator[tuple[Path, object]]:
    """The size and time of each file of a model or of prompts that a setting names by its path."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _named_files(value)
        elif value and isinstance(value, str) and key.endswith(_MAY_NAME_FILES):
            path = Path(value.removeprefix("local-dir:").removeprefix("transformers:"))
            for file in sorted([path, *path.glob("*"), *path.glob("*/*")]):
                if file.is_file():
                    yield file, stamp(file)
