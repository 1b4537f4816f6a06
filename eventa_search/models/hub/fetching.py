"""Download models into a folder that EVENTA_MODELS can name.

The folder is laid out as the hub's cache is, but holds plain files, so any way of copying it works.
"""

import json
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from eventa_search.errors import ModelError
from eventa_search.models.hub.loading import first_sentence
from eventa_search.models.hub.recipe_models import NamedModel
from eventa_search.models.hub.sources import hub_settings, repository_names

# Other frameworks' copies of the weights, and pictures for the model's page.
_NEVER_READ = (
    *("onnx/*", "openvino/*", "coreml/*", "original/*", "runs/*", ".*", "training_args.bin"),
    *("*.onnx", "*.onnx_data", "*.h5", "*.msgpack", "*.ot", "*.gguf", "*.tflite"),
    *("*.png", "*.jpg", "*.jpeg", "*.gif", "*.webp", "*.mp4", "*.pdf"),
)
_PICKLES = (".bin", ".pt", ".pth", ".ckpt")
_WEIGHTS = (".safetensors", *_PICKLES)


def fetch_model(need: NamedModel, folder: Path) -> bool:
    """Fetch a model and the repositories that it refers to. False if it is the user's own files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with hub_settings(HF_HUB_CACHE=str(folder), HF_HUB_DISABLE_SYMLINKS=True):
            fetcher = _Fetcher(folder)
            if need.is_open_clip:
                return fetcher.open_clip(need.name, need.pretrained)
            return fetcher.repository(need.name, need.revision)
    # The hub's client passes on the errors of whichever HTTP library it uses.
    except Exception as error:
        raise ModelError(f"model {need} cannot be fetched: {first_sentence(error)}") from error
    finally:
        shutil.rmtree(folder / ".locks", ignore_errors=True)


def wanted_files(names: list[str], *, weights: bool = True) -> list[str]:
    """The files that a loader may read. Pickled weights are needed only where there is no other."""
    paths = [PurePosixPath(n) for n in names if not any(fnmatch(n, p) for p in _NEVER_READ)]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}

    def is_wanted(path: PurePosixPath) -> bool:
        if not weights:
            return path.suffix not in _WEIGHTS
        is_duplicate = "pytorch_model" in path.name and ".bin" in path.suffixes
        return not (is_duplicate and path.parent in safe)

    return [str(path) for path in paths if is_wanted(path)]


class _Fetcher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen: set[tuple[str, bool]] = set()

    def open_clip(self, model: str, tag: str | None) -> bool:
        from eventa_search.models.hub.clip_files import text_repositories, weights_repository

        if repository := weights_repository(model, tag):
            self._download(repository, None, weights=True, only_open_clip=True)
        for name in text_repositories(model):
            self.repository(name, None, weights=False)
        return repository is not None

    def repository(self, name: str, revision: str | None, *, weights: bool = True) -> bool:
        is_local = Path(name).is_dir()
        if (name, weights) not in self._seen:
            self._seen.add((name, weights))
            files = Path(name) if is_local else self._download(name, revision, weights=weights)
            adapter = _settings(files / "adapter_config.json")
            if base := adapter.get("base_model_name_or_path"):
                self.repository(base, adapter.get("revision"))
            for other in _code_repositories(files):
                self.repository(other, None, weights=False)
        return not is_local

    def _download(
        self, name: str, revision: str | None, *, weights: bool, only_open_clip: bool = False
    ) -> Path:
        from huggingface_hub import HfApi, snapshot_download

        hub = HfApi()
        choices = repository_names(name)
        repository = next(filter(hub.repo_exists, choices), name) if choices[1:] else name
        names = hub.list_repo_files(repository, revision=revision)
        if only_open_clip:
            # Many repositories hold the same weights for transformers too.
            names = [n for n in names if "open_clip" in n or not n.endswith(_WEIGHTS)]
        files = wanted_files(names, weights=weights)
        return Path(
            snapshot_download(
                repository, revision=revision, cache_dir=self._folder, allow_patterns=files
            )
        )


def _code_repositories(files: Path) -> Iterator[str]:
    """A model's settings may name code in another repository, as `owner/name--module.Class`."""
    for file in files.glob("*config.json"):
        for classes in _settings(file).get("auto_map", {}).values():
            for reference in classes if isinstance(classes, list) else [classes]:
                if reference and "--" in reference:
                    yield reference.partition("--")[0]


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
