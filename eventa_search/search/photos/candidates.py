"""One query's candidate photos."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.index.catalogue.records import StoredPhoto, is_card
from eventa_search.index.vectors.nearest import VectorIndex
from eventa_search.recipes.stages import ClipStage
from eventa_search.search.articles.pipeline import Rescored
from eventa_search.search.context import SearchContext
from eventa_search.text.cleaning import plain


class ClipQueries:
    """A batch of queries, encoded for each CLIP stage that has a weight."""

    def __init__(self, context: SearchContext, texts: Sequence[str], warnings: list[str]) -> None:
        self._count = len(texts)
        self._settings = context.recipe.photos
        self._stages: dict[str, tuple[VectorIndex, Floats]] = {}
        for name in context.recipe.stages_of(ClipStage):
            if self._settings.weights.get(name) and (record := context.stage(name, warnings)):
                assert isinstance(record.settings, ClipStage)
                vectors = context.models.encoder(record.settings).encode_texts(texts)
                self._stages[name] = (context.vectors(record), vectors)

    def nearest(self, allowed: Mask) -> list[Ints]:
        """Each query's nearest photo rows."""
        found: list[Ints] = [np.empty(0, np.int64)] * self._count
        for index, vectors in self._stages.values() if self._settings.nearest else ():
            results = index.search(vectors, self._settings.nearest, allowed)
            found = [np.union1d(old, new) for old, (new, _) in zip(found, results, strict=True)]
        return found

    def cosines(self, name: str, query: int, photos: Ints) -> Floats | None:
        if name not in self._stages:
            return None
        index, vectors = self._stages[name]
        return np.where(index.present[photos], index.vectors(photos) @ vectors[query], np.nan)


class PhotoCandidates:
    """A candidate is a link: one article's use of one photo. `links` is in rising order."""

    def __init__(self, articles: Rescored, links: Ints, clip: ClipQueries) -> None:
        self.articles = articles
        self.links = links
        self.clip = clip
        self.query = articles.candidates.query
        self.context = self.query.context
        table, rows = self.context.tables.links, articles.candidates.rows
        self.photo_rows = table.photo[links]
        self.article_rows = table.article[links]
        # Which of the article candidates each link belongs to.
        order = np.argsort(rows)
        self.owner = order[np.searchsorted(rows, self.article_rows, sorter=order)]

    @cached_property
    def photos(self) -> list[StoredPhoto]:
        return list(self.context.tables.stored_photos(self.photo_rows))

    @cached_property
    def own_words(self) -> list[str]:
        """For each link, what the archive or else the file says of the photo itself."""
        candidates = self.articles.candidates.articles
        articles = [candidates[owner] for owner in self.owner.tolist()]
        # Captions follow the body, so most articles need not be read again as they were given.
        captioned = {a.id for a in articles if len(a.text) > a.body_length and not is_card(a.id)}
        given = self.context.tables.given_details(captioned) if captioned else {}
        words = []
        for article, photo in zip(articles, self.photos, strict=True):
            if is_card(article.id):
                words.append(article.text)
            elif article.id in given:
                said = given[article.id].description(photo.id).over(photo.description)
                words.append(plain("\n".join(said.lines())))
            else:
                words.append("\n".join(photo.description.lines()) if photo.embedded else "")
        return words

    def by_article(self) -> Iterator[tuple[int, Ints]]:
        """Each article candidate that has photos here, and their places in `links`."""
        for owner in np.unique(self.owner).tolist():
            yield owner, np.flatnonzero(self.owner == owner)

    def best_first(self, scores: Floats) -> Ints:
        """Ties go by photo id, and then by article id."""
        ids = self.context.tables.articles.ids
        articles = np.array([ids[row] for row in self.article_rows])
        return np.lexsort((articles, np.array([photo.id for photo in self.photos]), -scores))
