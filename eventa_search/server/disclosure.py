"""What a client is told of a fault. The server's files and addresses go only to its log."""

import logging
import re
import shlex
import time
from functools import lru_cache
from pathlib import Path

from eventa_search.errors import (
    EventaError,
    ModelError,
    NotIndexedError,
    RefreshError,
    StorageError,
)

_log = logging.getLogger(__name__)

_SEE_THE_LOG = "The server's log has the details."
_SUMMARIES = {
    RefreshError: "the index has changed and cannot be opened, so nothing is served until it can.",
    StorageError: "the index cannot be read.",
    ModelError: "a model, or the server that runs it, failed.",
}
# A path may hold spaces and stops, so only its start can be found, and all that follows is cut.
_PLACE_ONWARDS = re.compile(
    r"""['"`(]?(?<![\w.])(?:~?/(?!\s)|\\\\|[A-Za-z]:[\\/]|\w+://).*""", re.DOTALL
)


def told_error(error: EventaError, index: Path) -> str:
    if isinstance(error, NotIndexedError):
        # It quotes only the client's own id, which may be a URL.
        return str(error)
    for kind, summary in _SUMMARIES.items():
        if isinstance(error, kind):
            _record(str(error))
            return f"{summary} {_SEE_THE_LOG}"
    return told(str(error), index)


def told(message: str, index: Path) -> str:
    """The message up to its first absolute path or URL. A command calls the index INDEX."""
    short = message.replace(f" {shlex.quote(str(index))} --", " INDEX --")
    short = _PLACE_ONWARDS.sub(f"… {_SEE_THE_LOG}", short)
    if short != message:
        _record(message)
    return short


def _record(message: str) -> None:
    """Every request may meet the same fault, so each is logged once a minute."""
    _record_once(message, int(time.monotonic() // 60))


@lru_cache(256)
def _record_once(message: str, _minute: int) -> None:
    _log.warning(message)
