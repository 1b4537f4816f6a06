"""Where open_clip finds a model's files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import open_clip

from eventa_search.errors import ModelError
from eventa_search.models.hub.sources import folder_on_disk

_HUB, _FOLDER = "hf-hub:", "local-dir:"
_CONFIG = "open_clip_config.json"


def weights_repository(model: str, tag: str | None) -> str | None:
    """The hub's repository that holds the weights, or None if they are the user's own files."""
    if model.startswith(_HUB):
        return model.removeprefix(_HUB)
    if model.startswith(_FOLDER) or (tag and Path(tag).is_file()):
        return None
    entry = open_clip.get_pretrained_cfg(model.replace("/", "-"), tag or "")
    if not entry.get("hf_hub"):
        raise ModelError(f"open_clip knows no weights on the hub for {model} ({tag}).")
    return entry["hf_hub"].rpartition("/")[0]


def is_fetched(model: str, tag: str | None) -> bool:
    repository = weights_repository(model, tag)
    return repository is None or folder_on_disk(repository, None) is not None


def text_repositories(model: str) -> Iterator[str]:
    """The repositories from which a model borrows its tokenizer, or its text tower's settings."""
    text = _settings(model).get("text_cfg", {})
    is_folder = model.startswith(_FOLDER)
    for key in ("hf_model_name",) if is_folder else ("hf_model_name", "hf_tokenizer_name"):
        if text.get(key):
            yield text[key]


def _settings(model: str) -> dict[str, Any]:
    if ":" not in model:
        return open_clip.get_model_config(model.replace("/", "-")) or {}
    folder = folder_on_disk(model.partition(":")[2], None)
    return json.loads((folder / _CONFIG).read_bytes())["model_cfg"] if folder else {}
