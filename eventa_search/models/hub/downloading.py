"""Download the files of one repository that a loader may read."""

from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

# Which weights are wanted, as a pattern for their files' names.
ANY_WEIGHTS, NO_WEIGHTS, OPEN_CLIP_WEIGHTS = "*", "", "open_clip*"
_WEIGHTS = (".safetensors", ".bin", ".pt", ".pth", ".ckpt")
# Other frameworks' copies of the weights, what training left, and pictures for the model's page.
_NEVER_READ = (
    *("onnx/*", "openvino/*", "coreml/*", "original/*", ".*"),
    *("runs/*", "checkpoint-*", "training_args.bin", "optimizer.pt"),
    *("*.onnx", "*.onnx_data", "*.h5", "*.msgpack", "*.ot", "*.gguf", "*.tflite"),
    *("*.png", "*.jpg", "*.jpeg", "*.gif", "*.webp", "*.mp4", "*.pdf"),
)


def download(repository: str, revision: str | None, weights: str, into: Path | None = None) -> Path:
    """The files' folder: `into`, or else one in the hub's cache."""
    from huggingface_hub import HfApi, snapshot_download

    files = wanted_files(HfApi().list_repo_files(repository, revision=revision), weights)
    return Path(
        snapshot_download(repository, revision=revision, allow_patterns=files, local_dir=into)
    )


def is_whole(repository: str, snapshot: Path, weights: str) -> bool:
    """Does this folder of the hub's cache hold every wanted file? This uses no network."""
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        listed = get_cached_repo_tree(repository, revision=snapshot.name)
    except CachedRepoTreeNotFoundError:
        return False
    return all(
        (snapshot / name).exists() for name in wanted_files([f.path for f in listed], weights)
    )


def wanted_files(names: list[str], weights: str = ANY_WEIGHTS) -> list[str]:
    """Pickled weights are needed only where there is no other."""
    paths = [PurePosixPath(n) for n in names if not any(fnmatch(n, p) for p in _NEVER_READ)]
    paths = [path for path in paths if path.suffix not in _WEIGHTS or _is_asked(path, weights)]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}

    def is_duplicate(path: PurePosixPath) -> bool:
        return "pytorch_model" in path.name and ".bin" in path.suffixes and path.parent in safe

    return [str(path) for path in paths if not is_duplicate(path)]


def has_weights(folder: Path) -> bool:
    return any(file.suffix in _WEIGHTS for file in folder.rglob("*"))


def repository_names(name: str) -> list[str]:
    """sentence-transformers lets a name leave out its own organisations."""
    owners = () if "/" in name else ("sentence-transformers", "cross-encoder")
    return [name, *(f"{owner}/{name}" for owner in owners)]


def repository_on_hub(name: str) -> str:
    from huggingface_hub import HfApi

    return name if "/" in name else next(filter(HfApi().repo_exists, repository_names(name)), name)


def _is_asked(path: PurePosixPath, weights: str) -> bool:
    # Many repositories hold the same weights twice, for open_clip and for transformers.
    is_unread = weights == ANY_WEIGHTS and fnmatch(path.name, OPEN_CLIP_WEIGHTS)
    return fnmatch(path.name, weights) and not is_unread
