"""Cut a text into pieces that a model can read whole."""

from collections.abc import Callable, Iterator

from eventa_search.text.sentences import split_sentences

_MOST_CHARACTERS_A_TOKEN = 16


def fitting_windows(text: str, length: Callable[[str], int], room: int, most: int) -> list[str]:
    """Pack whole sentences into windows of at most `room`. Only an overlong sentence is cut.

    There are at most `most`, and the text after them is never measured.
    """
    windows, used = [""], 0
    text = text[: most * room * _MOST_CHARACTERS_A_TOKEN]
    for piece, size in _pieces(split_sentences(text), length, room):
        if used + size > room:
            if len(windows) == most:
                break
            windows.append("")
            used = 0
        windows[-1] = f"{windows[-1]} {piece}".lstrip()
        used += size
    return windows


def _pieces(parts: list[str], length: Callable[[str], int], room: int) -> Iterator[tuple[str, int]]:
    for part in parts:
        size, words = length(part), part.split()
        if size <= room or len(part) == 1:
            yield part, min(size, room)
        else:
            middle = len(part) // 2
            smaller = words if len(words) > 1 else [part[:middle], part[middle:]]
            yield from _pieces(smaller, length, room)
