"""Load a model quietly, and name it when it fails."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from eventa_search.errors import EventaError, ModelLoadError
from eventa_search.models.hub.sources import (
    TRUST_VARIABLE,
    ModelSource,
    find_source,
    model_folder,
    with_revision,
)

# They log the failure that they then raise, and much that a user cannot act on.
_LIBRARIES = ("huggingface_hub", "open_clip", "sentence_transformers", "timm", "transformers")


class _Silence:
    """Threads load models at once, so the libraries' levels return when the last has finished."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loads = 0
        self._levels: dict[logging.Logger, int] = {}

    def __enter__(self) -> None:
        if transformers_logging := sys.modules.get("transformers.utils.logging"):
            transformers_logging.disable_progress_bar()
        with self._lock:
            self._loads += 1
            for logger in map(logging.getLogger, _LIBRARIES):
                self._levels.setdefault(logger, logger.level)
                logger.setLevel(logging.CRITICAL)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._loads -= 1
            while not self._loads and self._levels:
                logger, level = self._levels.popitem()
                logger.setLevel(level)


_silence = _Silence()


@contextmanager
def loading(name: str, revision: str | None = None) -> Iterator[ModelSource]:
    """Download a model if need be, and report any failure as a `ModelLoadError` that names it.

    Every loader passes on the source that this yields, as in
    `AutoModel.from_pretrained(source.path, **source.options)`. That is how it comes to use
    EVENTA_MODELS and EVENTA_TRUST_REMOTE_CODE.
    """
    with quietly(name, revision):
        model_folder(name, revision)
        yield find_source(name, revision)


@contextmanager
def quietly(name: str, revision: str | None = None) -> Iterator[None]:
    """As `loading`, for a loader that finds its own folder."""
    try:
        with _silence:
            yield
    except EventaError:
        raise
    except Exception as error:
        needs_leave = "trust_remote_code" in str(error)
        cause = _remote_code_advice(name, revision) if needs_leave else first_sentence(error)
        raise ModelLoadError(f"model {name} cannot be loaded: {cause}") from error


def first_sentence(error: Exception) -> str:
    line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return line.partition(". ")[0].rstrip(".") + "."


def _remote_code_advice(name: str, revision: str | None) -> str:
    return (
        "it comes with Python code of its own, which is run only if you allow it. If you trust "
        f"that code, set {TRUST_VARIABLE}={with_revision(name, revision)} (commas separate names)."
    )
