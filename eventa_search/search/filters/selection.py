"""A search's filters, and the one mask that they come to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from eventa_search.arrays import Mask, mask_of
from eventa_search.dates import DateLike, is_before, iso_date
from eventa_search.errors import InputError, RecipeError
from eventa_search.index.lucene.phrases import rows_with
from eventa_search.search.context import SearchContext
from eventa_search.search.filters.conditions import Condition
from eventa_search.search.filters.dating import Dates, last_used
from eventa_search.search.filters.fields import DATE, LAST_USED
from eventa_search.text.cleaning import plain

Texts = Iterable[str] | str | None

_MOST_FILTERS, _MOST_CHARACTERS = 200, 1000


@dataclass(frozen=True)
class Selection:
    """Each of `choices` must be met, by any one of its conditions. Its masks are shared."""

    choices: tuple[tuple[Condition, ...], ...] = ()
    must: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
    ) -> "Selection":
        if since is not None and until is not None and is_before(until, since):
            raise InputError(f"since ({since}) is later than until ({until}).")
        bounds = ((">=", since), ("<=", until))
        conditions = [
            Condition(DATE, sign, iso_date(day)) for sign, day in bounds if day is not None
        ]
        choices: dict[object, list[Condition]] = {}
        for each in [*conditions, *map(Condition.parse, _listed("where", where))]:
            choices.setdefault(each.key if each.operator == "=" else each, []).append(each)
        grouped = tuple(map(tuple, choices.values()))
        return cls(grouped, _listed("must", must), _listed("without", without))

    def of_articles(self, context: SearchContext) -> Mask:
        """What only photos can meet must be met by one of the article's photos, all at once."""
        return context.remembered((self, "articles"), lambda: self._articles(context))

    def of_links(self, context: SearchContext) -> Mask:
        """A card has no fields of its own: it is allowed if any use of its photo is."""
        return context.remembered((self, "links"), lambda: self._links(context))

    def _articles(self, context: SearchContext) -> Mask:
        tables, fields = context.tables, context.fields
        allowed, of_photos = tables.articles.searchable.copy(), []
        for choice in self.choices:
            if choice[0].key == DATE:
                dates = Dates.of_articles(tables)
                allowed &= np.any([dates.meeting(c.operator, c.value) for c in choice], axis=0)
            elif choice[0].key != LAST_USED and (column := fields.of_articles(choice[0].field)):
                allowed &= np.any([each.met_in(column) for each in choice], axis=0)
            else:
                of_photos.append(choice)
        if of_photos:
            illustrated = tables.links.article[_links_meeting(context, of_photos)]
            allowed &= mask_of(illustrated, len(allowed))
        return self._worded(context, allowed, lambda rows: rows)

    def _links(self, context: SearchContext) -> Mask:
        links, photos = context.tables.links, len(context.tables.usable_photos)

        def by_any(some: Mask) -> Mask:
            return mask_of(links.photo[some], photos)[links.photo]

        def with_cards(rows: Mask) -> Mask:
            return rows[links.article] | by_any(rows[links.article] & links.by_card)

        allowed = self._worded(context, _links_meeting(context, self.choices), with_cards)
        if self == Selection():
            return allowed
        shown = context.fields.shown_links
        return np.where(shown, allowed, by_any(allowed & shown))

    def _worded(
        self, context: SearchContext, allowed: Mask, spread: Callable[[Mask], Mask]
    ) -> Mask:
        for phrases, is_wanted in ((self.must, True), (self.without, False)):
            for phrase in phrases:
                if (index := context.lexical()) is None:
                    raise RecipeError("must and without need the index to have a BM25 stage.")
                find = partial(rows_with, context.tables, index, phrase)
                allowed &= spread(context.remembered(("phrase", phrase), find)) == is_wanted
        return allowed


def _links_meeting(context: SearchContext, choices: Sequence[Sequence[Condition]]) -> Mask:
    tables = context.tables

    def meeting(condition: Condition) -> Mask:
        if condition.key == DATE:
            return Dates.of_links(tables).meeting(condition.operator, condition.value)
        if condition.key == LAST_USED:
            return last_used(tables, condition)[tables.links.photo]
        return condition.met_in(context.fields.of_links(condition.field))

    allowed = np.ones(len(tables.links.photo), bool)
    for choice in choices:
        allowed &= np.any([meeting(each) for each in choice], axis=0)
    return allowed


def _listed(name: str, given: Texts) -> tuple[str, ...]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    texts = () if given is None else (given,) if is_one else tuple(given)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{name} takes a list of strings, not {given!r:.60}.")
    if len(texts) > _MOST_FILTERS or any(len(str(text)) > _MOST_CHARACTERS for text in texts):
        raise InputError(
            f"{name} takes at most {_MOST_FILTERS} entries of {_MOST_CHARACTERS:,} characters."
        )
    return tuple(plain(str(text)) for text in texts)
