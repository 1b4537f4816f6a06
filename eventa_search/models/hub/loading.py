"""Load a model quietly, and name it when it fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from eventa_search.errors import EventaError, ModelError
from eventa_search.models.hub.sources import (
    ModelSource,
    find_source,
    hub_replaced,
    remote_code_advice,
)


@contextmanager
def loading(name: str, revision: str | None = None) -> Iterator[ModelSource]:
    """Load a model quietly, and report any failure as a `ModelError` that names it.

    Every loader passes on the source that this yields, as in
    `AutoModel.from_pretrained(source.path, **source.options)`. That is how it comes to use
    EVENTA_MODELS and EVENTA_TRUST_REMOTE_CODE.
    """
    source = find_source(name, revision)
    with quietly(name, revision):
        yield source


@contextmanager
def quietly(name: str, revision: str | None = None) -> Iterator[None]:
    """As `loading`, for a library that finds its own files."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()
    # The libraries log the failure that they then raise, and open_clip logs to the root logger.
    previous = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with hub_replaced():
            yield
    except EventaError:
        raise
    except Exception as error:
        needs_leave = "trust_remote_code" in str(error)
        cause = remote_code_advice(name, revision) if needs_leave else first_sentence(error)
        raise ModelError(f"model {name} cannot be loaded: {cause}") from error
    finally:
        logging.disable(previous)


def first_sentence(error: Exception) -> str:
    line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return line.partition(". ")[0].rstrip(".") + "."
