"""What the readers of XMP, IIM and Exif have in common."""

from collections.abc import Mapping

# Each reader gives the values that it found under our name for the field.
Fields = Mapping[str, list[str]]

MOST_FIELD_CHARACTERS, MOST_KEYWORDS = 10_000, 500


def decoded(value: bytes, encoding: str = "utf-8") -> str:
    """Writers seldom declare an encoding, and some declare it wrongly. Older ones use cp1252."""
    try:
        return value.decode(encoding)
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")
