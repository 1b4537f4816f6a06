"""Load an open_clip model from folders, since open_clip itself takes no revision."""

import json
import logging
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from eventa_search.models.hub.downloading import NO_WEIGHTS, OPEN_CLIP_WEIGHTS
from eventa_search.models.hub.sources import model_folder, not_fetched, offline_folder

logger = logging.getLogger(__name__)

_HUB, FOLDER_PREFIX = "hf-hub:", "local-dir:"


class HubWeights(NamedTuple):
    repository: str
    files: str = OPEN_CLIP_WEIGHTS


class OpenClip(NamedTuple):
    network: Any
    transform: Any
    tokenizer: Any


def hub_weights(model: str, tag: str | None) -> HubWeights | None:
    """Where the weights are on the hub, if they are. Only a tag needs open_clip imported."""
    if model.startswith(_HUB):
        return HubWeights(model.removeprefix(_HUB))
    if are_own_files(model, tag):
        return None
    repository, _, file = _tag_settings(model, tag).get("hf_hub", "").rpartition("/")
    files = f"{PurePosixPath(file).stem}.*" if file else OPEN_CLIP_WEIGHTS
    return HubWeights(repository, files) if repository else None


def are_own_files(model: str, tag: str | None) -> bool:
    return model.startswith(FOLDER_PREFIX) or bool(tag and Path(tag).is_file())


def activation_fault(model: str, tag: str | None) -> str | None:
    """open_clip loads weights into a network with another activation, and they then do worse."""
    if ":" in model or not (weights := _tag_settings(model, tag)):
        return None
    import open_clip

    network = open_clip.get_model_config(model.replace("/", "-")) or {}
    if bool(weights.get("quick_gelu")) == bool(network.get("quick_gelu")):
        return None
    right = f"{model}-quickgelu" if weights.get("quick_gelu") else model.removesuffix("-quickgelu")
    return f"the weights {tag} were trained for {right}, and {model} would give worse vectors."


def load_open_clip(model: str, tag: str | None, revision: str | None = None) -> OpenClip:
    """Call this inside `quietly`. A folder or a hub repository needs no tag."""
    import open_clip

    if fault := activation_fault(model, tag):
        logger.warning("Model %s: %s", model, fault)
    weights = hub_weights(model, tag)
    if offline_folder() and not (weights or are_own_files(model, tag)):
        raise not_fetched(f"{model} ({tag})")
    folder = model_folder(weights.repository, revision, weights.files) if weights else None
    text, options = text_settings(model, folder), {}
    if tower := text.get("hf_model_name"):
        settings = {"hf_model_name": str(model_folder(tower, None, NO_WEIGHTS))}
        options["text_cfg"] = text | settings | {"hf_model_pretrained": False}
    name = f"{FOLDER_PREFIX}{folder}" if model.startswith(_HUB) else model
    if weights and folder and ":" not in model:
        # open_clip knows how to prepare photos only for a tag, and not for that tag's file.
        preparing = _tag_settings(model, tag)
        for key in ("mean", "std", "interpolation", "resize_mode"):
            options[f"image_{key}"] = preparing[key]
        tag = str(_weights_file(folder, weights.files))
    # Unlike create_model_and_transforms, this fails where it would make a random model.
    network, transform = open_clip.create_model_from_pretrained(name, tag, **options)
    if borrowed := _borrowed_tokenizer(model, folder):
        tokenizer = open_clip.tokenizer.HFTokenizer(
            str(model_folder(borrowed, None, NO_WEIGHTS)),
            context_length=text.get("context_length", open_clip.tokenizer.DEFAULT_CONTEXT_LENGTH),
            tokenizer_mode=text.get("tokenizer_mode"),
            **text.get("tokenizer_kwargs", {}) | {"trust_remote_code": False},
        )
    else:
        tokenizer = open_clip.get_tokenizer(name)
    return OpenClip(network, transform, tokenizer)


def text_repositories(model: str, folder: Path | None) -> list[str]:
    """The repositories from which a model borrows its tokenizer, or its text tower's settings."""
    names = [text_settings(model, folder).get("hf_model_name"), _borrowed_tokenizer(model, folder)]
    return [name for name in names if name]


def text_settings(model: str, folder: Path | None) -> dict[str, Any]:
    """`folder` holds the model's weights, if they are from the hub."""
    if ":" in model:
        file = (folder or Path(model.removeprefix(FOLDER_PREFIX))) / "open_clip_config.json"
        settings = json.loads(file.read_bytes()).get("model_cfg", {})
    else:
        import open_clip

        settings = open_clip.get_model_config(model.replace("/", "-")) or {}
    return dict(settings.get("text_cfg", {}))


def _borrowed_tokenizer(model: str, folder: Path | None) -> str | None:
    has_own = model.startswith(_HUB) and folder and (folder / "tokenizer_config.json").exists()
    if has_own or model.startswith(FOLDER_PREFIX):
        return None
    return text_settings(model, folder).get("hf_tokenizer_name")


def _tag_settings(model: str, tag: str | None) -> dict[str, Any]:
    import open_clip

    return dict(open_clip.get_pretrained_cfg(model.replace("/", "-"), tag or ""))


def _weights_file(folder: Path, pattern: str) -> Path:
    for suffix in (".safetensors", ".bin", ".pth", ".pt"):
        if files := sorted(file for file in folder.glob(pattern) if file.suffix == suffix):
            return files[0]
    raise FileNotFoundError(f"{folder} holds no weights for open_clip.")
