"""Encoders as a user would write them. None needs torch."""

import os
import signal
from pathlib import Path

import numpy as np

from tests.support.shapes import COLOURS
from tests.support.tiny_text import WORDS

FATAL_TITLE = "Report 40 "


class WordCounts:
    def encode_texts(self, texts):
        return [[0.1, *(text.lower().count(word) for word in WORDS)] for text in texts]


class Scaled(WordCounts):
    """`model` is a factor."""

    def __init__(self, model):
        self._factor = float(model)

    def encode_texts(self, texts):
        return self._factor * np.array(super().encode_texts(texts))


class Colours:
    """How red, green and blue a photo is, or which of them a text names."""

    def encode_texts(self, texts):
        return [[0.01 + (colour in text) for colour in COLOURS] for text in texts]

    def encode_photos(self, photos):
        means = np.array([np.asarray(photo).mean(axis=(0, 1)) for photo in photos])
        return 1 + means - means.min(axis=1, keepdims=True)


class Mortal(WordCounts):
    """`model` is a folder. Each file `death-*` in it kills one process that meets `FATAL_TITLE`."""

    def __init__(self, model):
        self._folder = Path(model)

    def encode_texts(self, texts):
        if any(text.startswith(FATAL_TITLE) for text in texts):
            for death in self._folder.glob("death-*"):
                death.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
        with (self._folder / "encoded").open("a") as log:
            log.write("".join(f"{text!r}\n" for text in texts if text.startswith("Report")))
        return super().encode_texts(texts)


class Faulty:
    """`model` names the fault."""

    def __init__(self, model):
        self._fault = model

    def encode_texts(self, texts):
        return {
            "short": np.ones((len(texts) - 1, 4)),
            "flat": np.ones(len(texts)),
            "changing": np.ones((len(texts), len(texts))),
            "nan": np.full((len(texts), 4), np.nan),
        }[self._fault]


class Spotting:
    def __init__(self, words):
        self._words = words

    def encode_texts(self, texts):
        return [[0.1, *(word in text.lower() for word in self._words)] for text in texts]
