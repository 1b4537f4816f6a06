"""The values that a cell holds, as a user would type each of them."""

import math
import re
from typing import Any

_BETWEEN_ITEMS = re.compile(r"[,;|\n]")
# A cell of one of these fields is a list, even if it came as one string.
_LISTS = frozenset({"keywords", "tags", "categories", "people", "organisations"})


def labels_of(cell: Any, field: str) -> list[str]:
    if isinstance(cell, list | tuple):
        return [label for item in cell for label in labels_of(item, "")]
    if isinstance(cell, float):
        cell = None if math.isnan(cell) else int(cell) if cell.is_integer() else cell
    text = "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
    parts = _BETWEEN_ITEMS.split(text) if field in _LISTS else [text]
    return [part.strip() for part in parts if part.strip()]
