"""Matches that no ranker makes: the item that a query names, and the newest that are allowed."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import numpy as np

from eventa_search.arrays import Floats, Ints, Mask
from eventa_search.hits import Signal
from eventa_search.index.catalogue.tables import Tables
from eventa_search.recipes.ranking import LOOK_UP
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Match, article_matches, earliest_first, photo_matches

_LONGEST_NAME = 255
_ONE_NAME = re.compile(r"\S+|.+\.\w{3,4}")


def named_articles(tables: Tables, text: str, allowed: Mask, k: int) -> list[Match]:
    """The article that has the text for its id, and those that show a photo of that name."""
    articles, photos = _named(tables, text)
    if len(photos):
        articles = np.append(articles, tables.links.article[earliest_first(tables, photos)])
    rows = [row for row in dict.fromkeys(articles.tolist()) if allowed[row]][:k]
    return article_matches(tables, rows, signals={LOOK_UP: Signal(1, 1.0)})


def named_photos(tables: Tables, text: str, allowed: Mask, k: int) -> list[Match]:
    """The photos with the text for an id or a file name, and those of an article of that id."""
    articles, photos = _named(tables, text)
    if not len(articles) and not len(photos):
        return []
    links = np.append(earliest_first(tables, photos), tables.links.of_articles(articles))
    chosen = _each_photo_once(tables, links[allowed[links]], k)
    return photo_matches(tables, chosen, signals={LOOK_UP: Signal(1, 1.0)})


def newest_articles(context: SearchContext, allowed: Mask, k: int) -> list[Match]:
    tables = context.tables
    order = context.remembered("newest articles", lambda: _newest_first(tables.articles.earliest))
    return article_matches(tables, order[allowed[order]][:k].tolist())


def newest_photos(context: SearchContext, allowed: Mask, k: int) -> list[Match]:
    tables = context.tables
    order = context.remembered("newest photos", lambda: _newest_first(tables.links.earliest))
    links = order[(allowed & context.fields.shown_links)[order]]
    return photo_matches(tables, _each_photo_once(tables, links, k))


def _newest_first(times: Floats) -> Ints:
    """Undated items come last."""
    return np.argsort(-times, kind="stable")


def _named(tables: Tables, text: str) -> tuple[Ints, Ints]:
    """Article rows and photo rows. Macs store a name's accents apart from its letters."""
    name = text.strip("\"' ").replace("\\", "/")
    if not name or len(name) > _LONGEST_NAME:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    articles, photos = [tables.article_row(text)], [tables.photo_row(text)]
    if _ONE_NAME.fullmatch(name):
        articles += tables.articles_called(name)
        for form in ("NFC", "NFD"):
            photos += tables.photos_called(unicodedata.normalize(form, name))
    first, second = ([row for row in rows if row is not None] for rows in (articles, photos))
    return np.array(first, np.int64), np.array(second, np.int64)


def _each_photo_once(tables: Tables, links: Ints, k: int) -> list[int]:
    def distinct() -> Iterator[int]:
        seen = set()
        for link in links:
            if (photo := tables.links.photo.item(link)) not in seen:
                seen.add(photo)
                yield int(link)

    return list(islice(distinct(), k))
