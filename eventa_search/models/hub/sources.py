"""Which folder a model is read from, and whether its own code may run. Only the caller decides."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventa_search.errors import ModelLoadError
from eventa_search.models.hub.downloading import (
    ANY_WEIGHTS,
    NO_WEIGHTS,
    download,
    has_weights,
    is_whole,
    repository_names,
    repository_on_hub,
)

MODELS_VARIABLE = "EVENTA_MODELS"
TRUST_VARIABLE = "EVENTA_TRUST_REMOTE_CODE"
# It marks the model of a clip stage as one in transformers' format, not in open_clip's.
TRANSFORMERS_PREFIX = "transformers:"
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class ModelSource:
    """`path` is a folder, unless the model is still to be downloaded."""

    path: str
    trusted: bool

    @property
    def options(self) -> dict[str, Any]:
        """Keyword arguments for `from_pretrained`, which may look up a base model or code."""
        return self._options("cache_dir")

    @property
    def sentence_options(self) -> dict[str, Any]:
        """The same, for sentence-transformers' classes."""
        return self._options("cache_folder")

    def _options(self, cache_keyword: str) -> dict[str, Any]:
        folder = offline_folder()
        offline = {cache_keyword: str(folder), "local_files_only": True} if folder else {}
        return {"trust_remote_code": self.trusted, **offline}


def find_source(name: str, revision: str | None = None) -> ModelSource:
    """The model as it is on disk now. `loading` also downloads what is missing."""
    folder = folder_on_disk(name, revision)
    if folder is None and offline_folder():
        raise not_fetched(with_revision(name, revision))
    return ModelSource(str(folder or name), _is_trusted(name, revision))


def model_folder(name: str, revision: str | None = None, weights: str = ANY_WEIGHTS) -> Path:
    """A folder with the model's files. A copy on disk is completed, and never updated."""
    folder = folder_on_disk(name, revision)
    if folder and (offline_folder() or is_folder(name)):
        return folder
    if offline_folder():
        raise not_fetched(with_revision(name, revision))
    if folder is None:
        return _downloaded(repository_on_hub(name), revision, weights)
    repository = next(n for n in repository_names(name) if folder.is_relative_to(storage(n)))
    try:
        if not is_whole(repository, folder, weights):
            _downloaded(repository, folder.name, weights)
    # Another program's download has only the files that it read, which may well be enough.
    except Exception:
        if weights != NO_WEIGHTS and not has_weights(folder):
            raise
    return folder


def folder_on_disk(name: str, revision: str | None) -> Path | None:
    """The model's own folder, or its downloaded copy, which is named by its commit.

    This reads the cache's documented layout, since the hub's client is slow to import.
    """
    if is_folder(name):
        return Path(name)
    for repository in map(storage, repository_names(name)):
        with suppress(OSError, ValueError):
            commit = revision or "main"
            if not is_commit(commit):
                commit = (repository / "refs" / commit).read_text(encoding="ascii").strip()
            if is_commit(commit) and (repository / "snapshots" / commit).is_dir():
                return repository / "snapshots" / commit
    return None


def storage(repository: str, cache: Path | None = None) -> Path:
    """Where a cache keeps a repository. The cache is by default the one in use."""
    return (cache or cache_in_use()) / "--".join(["models", *repository.split("/")])


def cache_in_use() -> Path:
    from huggingface_hub import constants

    return offline_folder() or Path(constants.HF_HUB_CACHE).expanduser()


def offline_folder() -> Path | None:
    named = os.environ.get(MODELS_VARIABLE)
    return Path(named).expanduser().absolute() if named else None


def is_folder(name: str) -> bool:
    return os.path.isdir(name)  # noqa: PTH112, since Path raises on a name that is too long.


def is_commit(revision: str | None) -> bool:
    return bool(_COMMIT.fullmatch(revision or ""))


def with_revision(name: str, revision: str | None) -> str:
    return name if revision in (None, "main") else f"{name}@{revision}"


def not_fetched(name: str) -> ModelLoadError:
    return ModelLoadError(
        f"model {name} is not in {offline_folder()}, which {MODELS_VARIABLE} names. On a machine "
        "with a network, add it with `eventa-search fetch FOLDER --recipe RECIPE`."
    )


def _downloaded(repository: str, revision: str | None, weights: str) -> Path:
    from huggingface_hub.utils import disable_progress_bars

    from eventa_search.progress import waiting

    disable_progress_bars()
    with waiting(f"Downloading {repository}", unit="models", total=1) as bar:
        folder = download(repository, revision, weights)
        bar.update()
    return folder


def _is_trusted(name: str, revision: str | None) -> bool:
    """An index may name a revision, and anyone's pull request is one, so it needs its own leave.

    A commit also has the leave of a revision that stands for it.
    """
    allowed = [entry.strip() for entry in os.environ.get(TRUST_VARIABLE, "").split(",")]
    if with_revision(name, revision) in allowed:
        return True
    for entry in allowed if is_commit(revision) else ():
        allowed_name, _, allowed_revision = entry.partition("@")
        # A revision that cannot be looked up, for whatever reason, gives no leave.
        with suppress(Exception):
            if allowed_name == name:
                folder = folder_on_disk(name, allowed_revision or None)
                folder = folder or model_folder(name, allowed_revision or None, NO_WEIGHTS)
                if folder.name == revision:
                    return True
    return False
