"""Hashes of the source of a user's own steps, found without importing any of it."""

import ast
import hashlib
import site
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from eventa_search.recipes.recipe import Recipe

_OURS = "eventa_search"


def our_code() -> str:
    return _hashed(_files_of(_OURS))


def own_code(recipe: Recipe, captioner: str | None) -> Iterator[tuple[str, str]]:
    """Each of the user's own steps, with a hash of its source."""
    named = {
        "encoder": [stage.encoder or "" for stage in recipe.own_encoders()],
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
