"""How large a user's file may be, so that a broken one is refused before it fills the memory."""

from pathlib import Path

from eventa_search.errors import InputError

MB = 1_000_000
MOST_RECORD_BYTES = 32 * MB
MOST_NESTING = 100
MOST_OPEN_TAGS = 2000
MOST_SHEET_ROWS = 2**20
MOST_TABLE_BYTES = 512 * MB
# Text packs to between a third and a tenth of its size, and filler to a thousandth.
MOST_UNPACKING_RATIO = 100
ALWAYS_UNPACKED_BYTES = 64 * MB


def check_record_size(size: int, place: str) -> None:
    if size > MOST_RECORD_BYTES:
        raise InputError(
            f"{place}: the record is larger than the limit of {MOST_RECORD_BYTES // MB} MB. Look "
            "for a quote or bracket that is never closed, or split it into several records."
        )


def too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: its parts are nested deeper than the limit of {MOST_NESTING} levels. "
        "Flatten the record."
    )


def check_table_size(size: int, path: Path) -> None:
    """For a file that is held in memory whole: queries, truth or a run."""
    if size > MOST_TABLE_BYTES:
        raise InputError(
            f"{path} holds more than the limit of {MOST_TABLE_BYTES // MB} MB. Split it by query."
        )


def check_unpacked_size(size: int, packed_size: int, path: Path) -> None:
    if size > max(ALWAYS_UNPACKED_BYTES, MOST_UNPACKING_RATIO * packed_size):
        raise InputError(
            f"{path} unpacks to more than {ALWAYS_UNPACKED_BYTES // MB} MB and more than "
            f"{MOST_UNPACKING_RATIO} times its own size, which is the limit. If it is what you "
            "expect, unpack it yourself, or export it as CSV or JSON Lines."
        )
