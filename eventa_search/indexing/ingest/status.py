"""An export's status column, some of whose values mean that the article is taken down."""

import re
from collections.abc import Iterable, Mapping, Sequence

from eventa_search.archive.labels import labels_of
from eventa_search.errors import InputError
from eventa_search.text.folding import field_key, value_key
from eventa_search.values import Article

Rules = Mapping[str, Sequence[str]]


def parse_rules(given: Iterable[str] | str | None) -> dict[str, list[str]]:
    """Each column's values. A column with none is no longer read."""
    rules: dict[str, list[str]] = {}
    for rule in [given] if isinstance(given, str) else given or ():
        column, equals, value = (part.strip() for part in str(rule).partition("="))
        if not (column and equals) or column[-1] in "!<>":
            raise InputError(f"write the takedown {rule!r} as COLUMN=VALUE, such as Status=killed.")
        if re.search(r"\w[,;|]\w", value):
            raise InputError(f"the takedown {rule!r} has several values. Give one rule for each.")
        rules.setdefault(column, []).extend([value] if value else [])
    return rules


def remembered_rules(earlier: Rules, named: Rules) -> dict[str, list[str]]:
    """Values are only ever added, so that naming one does not let the others' articles in."""
    rules = {column: list(values) for column, values in earlier.items()}
    for column, values in named.items():
        known = next((c for c in rules if field_key(c) == field_key(column)), column)
        rules[known] = [*dict.fromkeys([*rules.get(known, ()), *values])] if values else []
    return {column: values for column, values in rules.items() if values}


def is_taken_down(article: Article, rules: Rules) -> bool:
    cells = {field_key(str(name)): cell for name, cell in article.metadata.items()} if rules else {}
    return any(
        value_key(label) in map(value_key, values)
        for column, values in rules.items()
        for label in labels_of(cells.get(field_key(column)), field_key(column))
    )
