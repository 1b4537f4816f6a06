"""Rerankers and photo scorers as a user would write them."""

import numpy as np


class Mentions:
    """Counts the query's last word."""

    def score(self, query, texts):
        return [text.count(query.split()[-1]) for text in texts]


class Redness:
    def score(self, query, photos):
        return [np.asarray(photo)[..., 0].mean() / 255 for photo in photos]


class Recording(Mentions):
    seen = []  # noqa: RUF012

    def score(self, query, texts):
        self.seen.extend(texts)
        return super().score(query, texts)


class Failing:
    def score(self, query, items):
        raise KeyError("lost")


class Short:
    def score(self, query, items):
        return [1.0]


class Favours:
    def __init__(self, word):
        self._word = word

    def __call__(self):
        raise AssertionError("An object that can be called, as a torch module can, is not a class.")

    def score(self, query, texts):
        return [self._word in text for text in texts]
