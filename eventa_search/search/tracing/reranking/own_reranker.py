"""A user's own source reranker: an object whose `score(query, photo)` is from 0 to 1."""

import threading
from numbers import Real

from eventa_search.errors import ModelError, RecipeError
from eventa_search.imaging.views import View
from eventa_search.models.plugins import load_plugin
from eventa_search.search.tracing.query import Pose
from eventa_search.search.tracing.reranking.protocol import Finding


class OwnReranker:
    def __init__(self, code: str) -> None:
        self._code = code
        score = getattr(load_plugin("source_reranker", code, ()), "score", None)
        if not callable(score):
            raise RecipeError(
                f"{code} is not a source reranker: it needs a method score(query, photo) that "
                "returns a number from 0 to 1."
            )
        self._score = score
        # A batch's queries are examined in threads, which a user's code may not expect.
        self._lock = threading.Lock()

    def compare(self, pose: Pose, original: View) -> Finding:
        try:
            with self._lock:
                score = self._score(pose.shown.image(), original.image())
        # A user's code can fail in any way.
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ModelError(f"source reranker {self._code} failed: {cause}") from error
        if not isinstance(score, Real) or not 0 <= float(score) <= 1:
            raise ModelError(
                f"source reranker {self._code} returned {score!r:.40}. It must return a float "
                "from 0 to 1."
            )
        return Finding(float(score))
