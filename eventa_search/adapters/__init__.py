"""Thin bridges to other libraries. Each module needs the extra that `docs/research.md` names."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Say which extra brings a library that cannot be imported."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"{error}. Install it with: pip install 'eventa-search[{extra}]'"
        raise ModuleNotFoundError(advice, name=error.name) from error
