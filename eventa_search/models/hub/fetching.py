"""Download models into a folder that EVENTA_MODELS can name.

The folder is laid out as the hub's cache is, but holds plain files, so any way of copying it works.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eventa_search.errors import ModelError
from eventa_search.models.hub.clip_files import are_own_files, hub_weights, text_repositories
from eventa_search.models.hub.downloading import (
    ANY_WEIGHTS,
    NO_WEIGHTS,
    download,
    repository_on_hub,
)
from eventa_search.models.hub.loading import first_sentence
from eventa_search.models.hub.recipe_models import NamedModel
from eventa_search.models.hub.sources import is_commit, is_folder, storage


def fetch_model(model: NamedModel, folder: Path) -> bool:
    """Fetch a model and the repositories that it refers to. False if it is the user's own files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if model.is_open_clip:
            return _fetch_open_clip(model, folder)
        _fetch(model.name, model.revision, ANY_WEIGHTS, folder, set())
        return not is_folder(model.name)
    # The hub's client passes on the errors of whichever HTTP library it uses.
    except Exception as error:
        raise ModelError(f"model {model} cannot be fetched: {first_sentence(error)}") from error


def _fetch_open_clip(model: NamedModel, folder: Path) -> bool:
    weights = hub_weights(model.name, model.pretrained)
    if not weights and not are_own_files(model.name, model.pretrained):
        raise ValueError("open_clip knows no weights on the hub for it.")
    files = weights and _copy(weights.repository, model.revision, weights.files, folder)
    for name in text_repositories(model.name, files or None):
        _fetch(name, None, NO_WEIGHTS, folder, set())
    return weights is not None


def _fetch(
    name: str, revision: str | None, weights: str, folder: Path, seen: set[tuple[str, str]]
) -> None:
    if (name, weights) in seen:
        return
    seen.add((name, weights))
    files = Path(name) if is_folder(name) else _copy(name, revision, weights, folder)
    adapter = _settings(files / "adapter_config.json")
    if base := adapter.get("base_model_name_or_path"):
        _fetch(base, adapter.get("revision"), ANY_WEIGHTS, folder, seen)
    for other in _code_repositories(files):
        _fetch(other, None, NO_WEIGHTS, folder, seen)


def _copy(name: str, revision: str | None, weights: str, folder: Path) -> Path:
    from huggingface_hub import HfApi

    repository = repository_on_hub(name)
    commit = HfApi().model_info(repository, revision=revision).sha
    kept = storage(repository, folder)
    if not is_commit(commit):
        raise ValueError("the hub names no commit for it.")
    files = download(repository, commit, weights, into=kept / "snapshots" / commit)
    # Last, so that an interrupted download is not taken for the model.
    if not is_commit(revision):
        reference = kept / "refs" / (revision or "main")
        reference.parent.mkdir(parents=True, exist_ok=True)
        reference.write_text(commit, encoding="ascii")
    return files


def _code_repositories(files: Path) -> Iterator[str]:
    """A model's settings may name code in another repository, as `owner/name--module.Class`."""
    for file in files.glob("*config.json"):
        for classes in _settings(file).get("auto_map", {}).values():
            for reference in classes if isinstance(classes, list) else [classes]:
                if reference and "--" in reference:
                    yield reference.partition("--")[0]


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
