"""How far the clock of an article's or a photo's date is from UTC, in seconds.

Only dates near a filter's bound need this, so each is read on first use, from the date as given.
"""

import numpy as np

from eventa_search.arrays import Floats, Ints
from eventa_search.dates import DateLike, utc_offset
from eventa_search.index.catalogue.tables import Tables
from eventa_search.values import photos_of


def article_offsets(tables: Tables, rows: Ints) -> Floats:
    known = tables.articles.known_offsets
    unread = rows[np.isnan(known[rows])]
    known[unread] = [_offset(article.date) for article in tables.given_articles(unread)]
    return known[rows]


def link_offsets(tables: Tables, chosen: Ints) -> Floats:
    links = tables.links
    unread = chosen[np.isnan(links.known_offsets[chosen])]
    rows = np.unique(links.article[unread])
    given = {
        row: (article.date, {photo.id: photo.date for photo in photos_of(article)})
        for row, article in zip(rows, tables.given_articles(rows), strict=True)
    }
    for link, photo in zip(unread, tables.stored_photos(links.photo[unread]), strict=True):
        published, taken = given[links.article[link]]
        links.known_offsets[link] = _offset(taken[photo.id] or photo.description.date or published)
    return links.known_offsets[chosen]


def _offset(date: DateLike | None) -> float:
    return 0.0 if date is None else utc_offset(date)
