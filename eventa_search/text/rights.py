"""Which fields of a photo or an article speak of rights. Only names are judged, never values."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TERMS = re.compile(
    r"\b(usage|reuse|restrict\w*|embargo\w*|instructions?|licen[cs](e|ing)|rights|permissions?)\b"
    r"|^terms\b|\b(use|photo|image) terms\b|usageterms|specialinstructions"
)
_OWNER = re.compile(r"\b(copyright|licensor|rights ?(holder|owner))\b")


def rights_in(metadata: Mapping[str, Any]) -> dict[str, str]:
    """Whose it is, and on what terms it may be used."""
    return {name: _text(value) for name, value in metadata.items() if _kind(name) and _text(value)}


def restrictions_in(metadata: Mapping[str, Any]) -> list[str]:
    """Any terms of use or instructions, word for word. A copyright notice alone is none."""
    return [text for name, text in rights_in(metadata).items() if _kind(name) == "terms"]


@lru_cache(maxsize=4096)
def _kind(name: str) -> str | None:
    words = " ".join(_WORD.findall(name)).lower()
    return "owner" if _OWNER.search(words) else "terms" if _TERMS.search(words) else None


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(filter(None, map(_text, value)))
    return "" if value is None else str(value).strip()
