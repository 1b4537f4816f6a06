"""The phrases that a picture may be described with, and their vectors, encoded once for a model."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, get_args

import numpy as np
from platformdirs import user_cache_path

from eventa_search.arrays import Floats
from eventa_search.progress import progress

logger = logging.getLogger(__name__)

Encode = Callable[[Sequence[str]], Floats]
Subject = Literal["people", "scenes", "graphics"]
Detail = Literal["media", "clothes", "places", "backdrops"]

_GROUPS: tuple[Subject | Detail, ...] = (*get_args(Subject), *get_args(Detail))
# What stands in a detail's gap while the detail is judged alone.
_STAND_INS = {"media": "a scene", "clothes": "a person", "places": "people", "backdrops": "a scene"}
_AT_ONCE = 32


@cache
def phrases(group: Subject | Detail) -> tuple[str, ...]:
    """No phrase has a name or a number. A detail has a gap, `{}`, for the phrase it adds to."""
    text = (files(__package__ or "") / "phrases" / f"{group}.txt").read_text(encoding="utf-8")
    return tuple(line for line in text.splitlines() if line and not line.startswith("#"))


@dataclass(frozen=True)
class Vocabulary:
    vectors: dict[str, Floats]

    @classmethod
    def encoded(cls, encode: Encode, probe: Floats, prompt: str) -> "Vocabulary":
        """From the user's cache, or else encoded and put there. `probe` tells the model."""
        texts = [text.format(_STAND_INS.get(g)) for g in _GROUPS for text in phrases(g)]
        identity = probe.tobytes() + "\n".join([prompt, *texts]).encode()
        name = hashlib.sha256(identity).hexdigest()[:32]
        file = user_cache_path("eventa-search") / "phrases" / f"{name}.npy"
        vectors = _read(file, len(texts))
        if vectors is None:
            vectors = _encoded(texts, encode)
            _write(file, vectors)
        ends = np.cumsum([len(phrases(group)) for group in _GROUPS])
        return cls(dict(zip(_GROUPS, np.split(vectors, ends[:-1]), strict=True)))

    def cosines(self, group: Subject | Detail, photo: Floats) -> dict[str, float]:
        return dict(zip(phrases(group), (self.vectors[group] @ photo).tolist(), strict=True))


def _encoded(texts: list[str], encode: Encode) -> Floats:
    blocks = []
    with progress(
        label="Encoding phrases for captions, once", unit="phrases", total=len(texts)
    ) as bar:
        for start in range(0, len(texts), _AT_ONCE):
            blocks.append(encode(texts[start : start + _AT_ONCE]))
            bar.update(len(blocks[-1]))
    return np.concatenate(blocks)


def _read(file: Path, count: int) -> Floats | None:
    """None if the file is missing or damaged."""
    with suppress(OSError, ValueError, EOFError):
        vectors = np.load(file)
        if len(vectors) == count and np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01):
            return vectors
    return None


def _write(file: Path, vectors: Floats) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=file.parent, delete=False) as unfinished:
            np.save(unfinished, vectors)
        Path(unfinished.name).replace(file)
    except OSError as error:
        logger.warning("The phrases for captions will be encoded again next time: %s", error)
