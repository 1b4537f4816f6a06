"""Where a model's files come from, and whether its own code may run. Only the caller decides."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventa_search.errors import ModelError

MODELS_VARIABLE = "EVENTA_MODELS"
TRUST_VARIABLE = "EVENTA_TRUST_REMOTE_CODE"
# It marks the model of a clip stage as one in transformers' format, not in open_clip's.
TRANSFORMERS_PREFIX = "transformers:"
# Each kind of repository that we load has at least one of these.
_MARKER_FILES = ("config.json", "modules.json", "open_clip_config.json", "adapter_config.json")
_hub_lock = threading.RLock()


@dataclass(frozen=True)
class ModelSource:
    """`path` is a folder or a name on the hub."""

    path: str
    revision: str | None
    trusted: bool

    @property
    def options(self) -> dict[str, Any]:
        """Keyword arguments for `from_pretrained`, and for sentence-transformers' classes."""
        return {"revision": self.revision, "trust_remote_code": self.trusted}


def find_source(name: str, revision: str | None = None) -> ModelSource:
    allowed = [entry.strip() for entry in os.environ.get(TRUST_VARIABLE, "").split(",")]
    # An index may name a revision, and anyone's pull request is one, so it needs its own leave.
    trusted = _with_revision(name, revision) in allowed
    if offline_folder() is None:
        return ModelSource(name, revision, trusted)
    folder = folder_on_disk(name, revision)
    if folder is None:
        raise not_fetched(_with_revision(name, revision))
    return ModelSource(str(folder), None, trusted)


def offline_folder() -> Path | None:
    named = os.environ.get(MODELS_VARIABLE)
    return Path(named).expanduser().absolute() if named else None


@contextmanager
def hub_replaced() -> Iterator[None]:
    """With EVENTA_MODELS, the hub's client reads that folder, and refuses to use the network.

    open_clip, peft and remote code look up further repositories, and take no argument for this.
    """
    folder = offline_folder()
    if folder is None:
        yield
        return
    with hub_settings(HF_HUB_CACHE=str(folder), HF_HUB_OFFLINE=True):
        yield


@contextmanager
def hub_settings(**values: object) -> Iterator[None]:
    """The client reads its environment variables once, on import, so this sets their copies."""
    from huggingface_hub import constants

    with _hub_lock:
        previous = {name: getattr(constants, name) for name in values}
        vars(constants).update(values)
        try:
            yield
        finally:
            vars(constants).update(previous)


def folder_on_disk(name: str, revision: str | None) -> Path | None:
    """The model's own folder, or its downloaded copy if there is one. This uses no network."""
    if os.path.isdir(name):  # noqa: PTH112, since Path raises on a name that is too long.
        return Path(name)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    for repository in repository_names(name):
        for marker in _MARKER_FILES:
            try:
                file = try_to_load_from_cache(repository, marker, offline_folder(), revision)
            except HFValidationError:
                return None
            if isinstance(file, str):
                return Path(file).parent
    return None


def repository_names(name: str) -> list[str]:
    """sentence-transformers lets a name leave out its own organisations."""
    owners = () if "/" in name else ("sentence-transformers", "cross-encoder")
    return [name, *(f"{owner}/{name}" for owner in owners)]


def not_fetched(name: str) -> ModelError:
    return ModelError(
        f"model {name} is not in {offline_folder()}, which {MODELS_VARIABLE} names. On a machine "
        "with a network, add it with `eventa-search fetch FOLDER --recipe RECIPE`."
    )


def remote_code_advice(name: str, revision: str | None) -> str:
    entry = _with_revision(name, revision)
    return (
        "it comes with Python code of its own, which is run only if you allow it. If you trust "
        f"that code, set {TRUST_VARIABLE}={entry} (commas separate names)."
    )


def _with_revision(name: str, revision: str | None) -> str:
    return name if revision in (None, "main") else f"{name}@{revision}"
