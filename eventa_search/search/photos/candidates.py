"""One query's candidate photos."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.index.catalogue.records import StoredPhoto, is_card
from eventa_search.search.articles.pipeline import Rescored
from eventa_search.search.context import SearchContext
from eventa_search.search.photos.pixels import PixelReading
from eventa_search.text.cleaning import plain


class PhotoCandidates:
    """A candidate is a link: one article's use of one photo. `links` is in rising order."""

    def __init__(
        self,
        context: SearchContext,
        articles: Rescored,
        pixels: Mapping[str, PixelReading],
        links: Ints,
    ) -> None:
        self.context, self.articles, self.pixels, self.links = context, articles, pixels, links
        self.query, self.tables = articles.candidates.query, context.tables
        table, rows = self.tables.links, articles.candidates.rows
        self.photo_rows = table.photo[links]
        self.article_rows = table.article[links]
        # Which of the article candidates each link belongs to.
        order = np.argsort(rows)
        self.owner = order[np.searchsorted(rows, self.article_rows, sorter=order)]

    @cached_property
    def photos(self) -> list[StoredPhoto]:
        return list(self.tables.stored_photos(self.photo_rows))

    @cached_property
    def own_words(self) -> list[str]:
        """For each link, what the archive or else the file says of the photo itself."""
        candidates = self.articles.candidates.articles
        articles = [candidates[owner] for owner in self.owner.tolist()]
        # Captions follow the body, so most articles need not be read again as they were given.
        captioned = {a.id for a in articles if len(a.text) > a.body_length and not is_card(a.id)}
        given = self.tables.given_details(captioned) if captioned else {}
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
        """Ties go by place on the page, then by photo id, and then by article id."""
        places = self.links - self.tables.links.article_bounds[self.article_rows]
        ids = self.tables.articles.ids
        articles = np.array([ids[row] for row in self.article_rows])
        return np.lexsort(
            (articles, np.array([photo.id for photo in self.photos]), places, -scores)
        )
