"""Views of an article besides its passages: overlapping chunks, and single words.

Stored vectors are found by these cuts, so changing one orphans them.
"""

import math
import re
from itertools import islice

from eventa_search.text.sentences import Span

# Scripts without spaces, and endless tokens, count as one word for every 20 characters.
_COUNTED = re.compile(r"\S{1,20}")
_WORD = re.compile(r"\w+")
_WHOLE_WORD = re.compile(r"\w+(?:['’.,-]\w+){0,7}")


def chunk_spans(text: str, words: int, overlap: int, *, most: int) -> list[Span]:
    """Runs of `words` words that share `overlap` with the next; longer, if `most` would not do."""
    found = [word.span() for word in _COUNTED.finditer(text)]
    if not found:
        return [(0, 0)]
    unshared = max(len(found) - overlap, 1)
    stride = max(words - overlap, math.ceil(unshared / most))
    runs = (found[start : start + stride + overlap] for start in range(0, unshared, stride))
    return [(run[0][0], run[-1][1]) for run in runs]


def word_spans(text: str, most: int | None = None) -> list[Span]:
    """The first `most` runs of letters and digits."""
    return [word.span() for word in islice(_WORD.finditer(text), most)]


def whole_words(text: str, most: int | None = None) -> list[str]:
    """For each of `word_spans`, the word that it is part of: "U.N" for both "U" and "N"."""
    wholes = (whole[0] for whole in _WHOLE_WORD.finditer(text))
    return list(islice((whole for whole in wholes for _ in _WORD.finditer(whole)), most))
