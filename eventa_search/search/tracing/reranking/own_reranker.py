"""A user's own source reranker: an object whose `score(query, photo)` is from 0 to 1."""

import threading
from numbers import Real

from eventa_search.errors import ModelError
from eventa_search.imaging.views import View
from eventa_search.models.plugins import guarded, load_plugin, method_of
from eventa_search.recipes.source import PluginSettings
from eventa_search.search.tracing.query import Pose
from eventa_search.search.tracing.reranking.protocol import Finding


class OwnReranker:
    def __init__(self, settings: PluginSettings) -> None:
        self._label = f"source reranker {settings.scorer}"
        plugin = load_plugin("source_reranker", settings.scorer, (), settings.parameters)
        self._score = method_of(plugin, self._label, "score(query, photo)")
        # A batch's queries are examined in threads, which a user's code may not expect.
        self._lock = threading.Lock()

    def compare(self, pose: Pose, original: View) -> Finding:
        with self._lock, guarded(self._label):
            score = self._score(pose.shown.image(), original.image())
        if not isinstance(score, Real) or not 0 <= float(score) <= 1:
            raise ModelError(
                f"{self._label} returned {score!r:.40}. It must return a float from 0 to 1."
            )
        return Finding(float(score))
