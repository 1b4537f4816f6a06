"""Costly scorers, which run a model over the leading articles or photos. All are called alike.

A scorer has `score(query, items)`, which returns a number for each text or PIL image.
`recipes.scorers` names the built-in ones.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats, Ints
from eventa_search.errors import ModelError, PhotoError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.models.plugins import accepted, guarded, load_plugin, method_of
from eventa_search.ranking.joining import sigmoid
from eventa_search.ranking.signals import Column
from eventa_search.recipes.base import implementation
from eventa_search.recipes.own_steps import identity
from eventa_search.recipes.scorers import ScorerSettings
from eventa_search.search.articles.query import TextQuery
from eventa_search.search.context import SearchContext

ItemT = TypeVar("ItemT", bound=Hashable)


class Scorer:
    """One of the recipe's scorers, loaded, and asked about one query."""

    def __init__(self, context: SearchContext, query: TextQuery, settings: ScorerSettings) -> None:
        self._context, self._query, self._settings = context, query, settings
        self._label = f"{settings.role} {settings.scorer}"
        self._model: Any = self._own() if settings.is_own else self._built_in()
        self._score = method_of(self._model, self._label, "score(query, items)")

    @classmethod
    def load(
        cls, context: SearchContext, query: TextQuery, name: str, settings: ScorerSettings
    ) -> "Scorer | None":
        try:
            return cls(context, query, settings)
        except ModelError as error:
            context.do_without(f"the {settings.role} {name}", error, query.warnings)
            return None

    def of_texts(self, texts: Sequence[str], best: Ints, size: int) -> Column | None:
        """`texts` are those of the `best` among `size` candidates."""
        return self._column(self._once(texts, self._scores), best, size)

    def of_photos(self, photos: Sequence[StoredPhoto], best: Ints, size: int) -> Column | None:
        """It says nothing of a photo that it cannot see."""
        return self._column(self._once(photos, self._photo_scores), best, size)

    def _column(self, scores: Floats, best: Ints, size: int) -> Column | None:
        if not (seen := ~np.isnan(scores)).any():
            return None
        column = Column.for_the_best(best[seen], scores[seen], size)
        if getattr(self._model, "gives_logits", False):
            # Logits add up well, but the formulas of `photos.join` multiply by a probability.
            column.raw[best[seen]] = sigmoid(scores[seen])
        return column

    def _once(self, items: Sequence[ItemT], score: Callable[[list[ItemT]], Floats]) -> Floats:
        """A search's variants mostly share their candidates, and so share the scores too."""
        asking = self._settings.model_dump_json(exclude={"depth"})
        key = id(self._model), asking, self._query.text
        known = self._context.shared(key, dict[ItemT, float])
        if new := [item for item in dict.fromkeys(items) if item not in known]:
            known.update(zip(new, score(new).tolist(), strict=True))
        return np.array([known[item] for item in items])

    def _scores(self, items: Sequence[Any]) -> Floats:
        if not self._settings.is_own:
            options = accepted(self._score, self._settings.model_dump())
            return np.asarray(self._score(self._query.text, items, **options))
        with guarded(self._label):
            scores = np.asarray(self._score(self._query.text, list(items)), np.float64)
        if scores.shape != (len(items),) or not np.isfinite(scores).all():
            raise ModelError(f"{self._label} must return one finite number for each of its items.")
        return scores

    def _photo_scores(self, photos: list[StoredPhoto]) -> Floats:
        images: dict[int, Image.Image] = {}
        for place, photo in enumerate(photos):
            try:
                if (path := self._context.photo_path(photo)) is None:
                    raise PhotoError("it has no file.")
                images[place] = open_photo(path, size=getattr(self._model, "photo_side", None))
            except PhotoError as error:
                self._query.warnings.append(f"Photo {photo.id} was not scored: {error}")
        scores = np.full(len(photos), np.nan)
        if images:
            scores[list(images)] = self._scores(list(images.values()))
        return scores

    def _built_in(self) -> object:
        settings, models = self._settings, self._context.models
        kind = implementation(settings.built_in[settings.scorer])
        key = settings.scorer, settings.model, settings.revision
        return models.get(key, lambda: kind(settings.model, models.runtime, settings.revision))

    def _own(self) -> object:
        settings, models = self._settings, self._context.models
        kind, offered = settings.role.replace(" ", "_"), {"device": models.runtime.device_name}
        offered |= settings.model_dump(
            include={"model", "revision", "instruction"}, exclude_defaults=True
        )
        code, parameters = settings.scorer, settings.parameters
        return models.get(
            (kind, identity(code, parameters), *offered.items()),
            lambda: load_plugin(kind, code, settings.built_in, parameters, **offered),
        )
