"""Progress and time left, on stderr."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LOG_LINES = 20


def progress(
    items: Iterable[Any] | None = None, *, label: str, unit: str, total: int | None = None
) -> "tqdm[Any]":
    """A bar that appears only once the work has proved slow, and is sparing in a log file."""
    return tqdm(
        items,
        desc=label,
        unit=f" {unit}",
        total=total,
        delay=_QUIET_SECONDS,
        mininterval=0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES,
        maxinterval=2 * _SECONDS_BETWEEN_LOG_LINES,
        smoothing=0.05,
    )


def waiting(label: str, *, unit: str, total: int) -> "tqdm[Any]":
    """A bar for a few slow steps. It shows at once, and in a log as one line."""
    in_log = not sys.stderr.isatty()
    if in_log:
        print(f"{label}.", file=sys.stderr)
    return tqdm(desc=label, unit=f" {unit}", total=total, disable=in_log)
