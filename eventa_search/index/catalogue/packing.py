"""How an article's two texts, the cleaned one and the one that was given, take the room of half.

The cleaned text is compressed, and is then the dictionary for the given content, which it nearly
repeats. A row from format 1 holds both as plain strings, until `compact` writes it again.
"""

import json

import zstandard

from eventa_search.errors import StorageError
from eventa_search.index.folder import RESTORE

Packed = bytes | str

_CONTENT = ',"content":'
_NO_CONTENT = f'{_CONTENT}""'
_LEVEL = 1


def pack(text: str, given_json: str, content: str) -> tuple[bytes, bytes]:
    """The columns `text` and `given`. The latter is a line of JSON, and then the content."""
    cleaned = text.encode()
    outline = given_json.replace(_CONTENT + json.dumps(content), _NO_CONTENT, 1)
    differences = zstandard.ZstdCompressor(_LEVEL, _dictionary(cleaned)).compress(
        content.encode(errors="surrogatepass")
    )
    return zstandard.compress(cleaned, _LEVEL), outline.encode() + b"\n" + differences


def unpacked_text(text: Packed) -> str:
    return text if isinstance(text, str) else _decompressed(text)


def given_outline(given: Packed) -> str:
    """The article as given, in JSON, but perhaps without its content. This is quick."""
    return given if isinstance(given, str) else given.partition(b"\n")[0].decode(errors="replace")


def unpacked_given(given: Packed, text: Packed) -> str:
    """The article as given, in JSON."""
    if isinstance(given, str):
        return given
    content = _decompressed(given.partition(b"\n")[2], unpacked_text(text).encode())
    return given_outline(given).replace(_NO_CONTENT, _CONTENT + json.dumps(content), 1)


def _dictionary(cleaned: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(cleaned, zstandard.DICT_TYPE_RAWCONTENT)


def _decompressed(frame: bytes, dictionary: bytes = b"") -> str:
    try:
        reader = zstandard.ZstdDecompressor(_dictionary(dictionary) if dictionary else None)
        return reader.decompress(frame).decode(errors="surrogatepass")
    # A frame states its own length, so a damaged one may ask for any amount of memory.
    except (zstandard.ZstdError, UnicodeDecodeError, MemoryError) as error:
        raise StorageError(f"an article's text in the index is damaged. {RESTORE}") from error
