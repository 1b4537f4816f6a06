"""Counts of a field's values, among the photos or articles that match."""

import numpy as np

from eventa_search.arrays import mask_of
from eventa_search.errors import InputError
from eventa_search.search.articles.pipeline import ArticlePipeline
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.columns import Column
from eventa_search.search.filters.dating import Dates, years_last_used
from eventa_search.search.filters.fields import DATE, LAST_USED
from eventa_search.search.filters.selection import Selection
from eventa_search.search.photos.pipeline import PhotoPipeline
from eventa_search.text.folding import field_key

# A text matches everything a little, so what counts is each ranker's best so many articles.
_DEPTH = 500


def facets(
    context: SearchContext, field: str, text: str | None, selection: Selection, *, articles: bool
) -> dict[str, int]:
    if not isinstance(field, str):
        raise InputError(f"a facet is a field's name, not {type(field).__name__}.")
    links = context.tables.links
    if not articles:
        column, allowed = _of_links(context, field), selection.of_links(context)
        if text:
            allowed = PhotoPipeline(context).shortlisted(text, _DEPTH, allowed)
        return column.counts(allowed & context.fields.shown_links, links.photo)
    own, allowed = _of_articles(context, field), selection.of_articles(context)
    if text:
        [shortlist] = ArticlePipeline(context).shortlists([text], _DEPTH, allowed)
        allowed = mask_of(np.array(list(shortlist.rows.values()), np.int64), len(allowed))
    if own:
        return own.counts(allowed, np.arange(len(allowed)))
    return _of_links(context, field).counts(allowed[links.article], links.article)


def _of_links(context: SearchContext, field: str) -> Column:
    tables, key = context.tables, field_key(field)
    if key == DATE:
        return context.remembered("photos' years", Dates.of_links(tables).years)
    if key == LAST_USED:
        return context.remembered(key, lambda: years_last_used(tables).taken_by(tables.links.photo))
    return context.fields.of_links(field)


def _of_articles(context: SearchContext, field: str) -> Column | None:
    if field_key(field) == DATE:
        return context.remembered("articles' years", Dates.of_articles(context.tables).years)
    return None if field_key(field) == LAST_USED else context.fields.of_articles(field)
