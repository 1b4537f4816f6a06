"""A condition such as `width>=2000`, and the rows of a column that meet it."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from eventa_search.arrays import Mask
from eventa_search.dates import is_before, iso_date
from eventa_search.errors import InputError
from eventa_search.search.filters.columns import Column
from eventa_search.text.folding import field_key, value_key

_CONDITION = re.compile(r"([^=!<>]*?)\s*(!=|<=|>=|==?|<|>)(?![=<>])\s*(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?")
_LIKE_A_DATE = re.compile(r"\d{4}(-\d\d.*)?")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CHOICES = {"orientation": ("landscape", "portrait", "square"), "restricted": ("yes", "no")}
_COUNTS = ("width", "height", "uses")


@dataclass(frozen=True)
class Condition:
    field: str
    operator: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(text.strip()) if isinstance(text, str) else None
        if not match or not match[1]:
            raise InputError(
                f"{text!r:.80} is not a condition. Write a field, one of = != < <= > >=, and a "
                "value, such as credit=Reuters or width>=2000."
            )
        return cls(match[1], "=" if match[2] == "==" else match[2], match[3])._checked()

    @property
    def key(self) -> str:
        return field_key(self.field)

    def met_in(self, column: Column) -> Mask:
        """A row with no value meets only `!=`, and an `=` with nothing after it."""
        if self.operator in _ORDERS:
            meets, labels = self._comparison(), [*column.values.labels]
            return column.having(code for code, label in enumerate(labels) if meets(label))
        codes = (column.values.codes.get(value_key(text)) for text in self._spellings())
        has = column.having(code for code in codes if code is not None)
        is_equal = has if self.value else ~column.filled
        return is_equal if self.operator == "=" else ~is_equal

    def _spellings(self) -> list[str]:
        """Quotes around a value, or a slash after a folder, may be no part of it."""
        is_quoted = len(self.value) > 1 and self.value[0] == self.value[-1] in "'\""
        bare = self.value[1:-1] if is_quoted else self.value
        if self.key == "folder":
            bare = bare.replace("\\", "/").removeprefix("./").strip("/")
        return [self.value, bare.replace(",", "") if self.key in _COUNTS else bare]

    def _comparison(self) -> Callable[[str], bool]:
        order, number, day = _ORDERS[self.operator], _number(self.value), _date(self.value)

        def meets(label: str) -> bool:
            if number is not None and (theirs := _number(label)) is not None:
                return bool(order(theirs, number))
            if day and (when := _date(label)):
                return bool(order(is_before(day, when) - is_before(when, day), 0))
            return False

        return meets

    def _checked(self) -> "Condition":
        choices, written = _CHOICES.get(self.key), f"{self.field}{self.operator}{self.value}"
        if choices and (self.operator in _ORDERS or self.value.lower() not in ("", *choices)):
            raise InputError(f"{written:.80}: {self.field} is one of {', '.join(choices)}.")
        if self.key in _COUNTS and self.value and _number(self.value) is None:
            raise InputError(f"{written:.80}: {self.field} is a plain number, such as 2000.")
        if self.operator in _ORDERS and _number(self.value) is None and not _date(self.value):
            raise InputError(
                f"{written:.80}: {self.operator} compares numbers, and dates such as 2024-03-31."
            )
        return self


def _number(text: str) -> float | None:
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def _date(text: str) -> str | None:
    with suppress(InputError):
        return iso_date(text) if _LIKE_A_DATE.fullmatch(text) else None
    return None
