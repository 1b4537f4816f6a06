"""A field's values for many rows, as numbers that stand for them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventa_search.arrays import Ints, Mask, mask_of, ranges
from eventa_search.text.folding import value_key


class Values:
    """A field's distinct values, each spelt as it was first met. It only ever grows."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self.labels: list[str] = []
        self.codes: dict[str, int] = {}
        for label in labels:
            self.code(label)

    def code(self, label: str) -> int:
        key = value_key(label)
        if key not in self.codes:
            self.labels.append(label)
            self.codes[key] = len(self.labels) - 1
        return self.codes[key]


@dataclass(frozen=True)
class Column:
    """Row `owners[n]` has the value `codes[n]`. A row may have several, or none. Owners rise."""

    values: Values
    owners: Ints
    codes: Ints
    rows: int

    @classmethod
    def of_numbers(cls, numbers: Ints, known: Mask) -> "Column":
        distinct, codes = np.unique(numbers[known], return_inverse=True)
        return cls(Values(map(str, distinct.tolist())), np.flatnonzero(known), codes, len(known))

    @property
    def filled(self) -> Mask:
        return mask_of(self.owners, self.rows)

    def having(self, codes: Iterable[int]) -> Mask:
        wanted = np.zeros(len(self.values.labels), bool)
        wanted[list(codes)] = True
        return mask_of(self.owners[wanted[self.codes]], self.rows)

    def taken_by(self, chosen: Ints) -> "Column":
        """A column whose row n has the values of row `chosen[n]`."""
        counts = np.bincount(self.owners, minlength=self.rows)
        places = ranges(np.append(0, np.cumsum(counts)), chosen)
        owners = np.repeat(np.arange(len(chosen)), counts[chosen])
        return Column(self.values, owners, self.codes[places], len(chosen))

    def over(self, other: "Column") -> "Column":
        """With the other's values for the rows that have none."""
        kept = ~self.filled[other.owners]
        return self.joined(Column(self.values, other.owners[kept], other.codes[kept], self.rows))

    def joined(self, other: "Column") -> "Column":
        owners = np.append(self.owners, other.owners)
        order = np.argsort(owners, kind="stable")
        codes = np.append(self.codes, other.codes)[order]
        return Column(self.values, owners[order], codes, self.rows)

    def counts(self, allowed: Mask, items: Ints) -> dict[str, int]:
        """How many distinct items have each value, the largest first. `items` gives each row's."""
        kept, span = allowed[self.owners], len(self.values.labels) or 1
        pairs = np.sort(items[self.owners[kept]] * span + self.codes[kept])
        counts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % span)
        found = [(self.values.labels[n], counts.item(n)) for n in np.flatnonzero(counts).tolist()]
        return dict(sorted(found, key=lambda entry: (-entry[1], entry[0])))


def flattened(metadata: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """An object's parts are fields too, named like `source.name`."""
    for name, value in metadata.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{part}", inner) for part, inner in value.items())
        else:
            yield name, value
