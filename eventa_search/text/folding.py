"""One spelling for a word, however its case and accents were typed."""

import re
import unicodedata
from functools import lru_cache

# In other scripts a mark can make another letter (й) or be a vowel (Devanagari), so it stays.
_ACCENTS = re.compile(r"(?<=[a-zøæα-ω])[\u0300-\u036f]+|(?<=е)\u0308")
# Letters that Unicode does not take apart.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def folded(text: str) -> str:
    """Lower case, with no accents on Latin or Greek letters."""
    apart = unicodedata.normalize("NFD", unicodedata.normalize("NFC", text).casefold())
    return unicodedata.normalize("NFC", _ACCENTS.sub("", apart).translate(_LETTERS))


def value_key(text: str) -> str:
    """A field's value, whatever its case, accents and spacing."""
    return " ".join((text.lower() if text.isascii() else folded(text)).split())


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A field's name, so that `Usage terms`, `usage_terms` and `usageTerms` are one."""
    return "".join(filter(str.isalnum, folded(name))) or name
