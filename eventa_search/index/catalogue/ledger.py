"""The tables of what an index remembers about things that have left it."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from eventa_search.index.catalogue.connection import Catalogue

ValueT = TypeVar("ValueT")


class Ledger(Generic[ValueT]):
    """A draft's view of a table whose columns are a key, a value, `added` and `removed`."""

    def __init__(self, catalogue: Catalogue, generation: int, table: str) -> None:
        self._catalogue, self._generation, self._table = catalogue, generation, table

    def entries(self) -> dict[bytes, ValueT]:
        return {key: value for _, key, value, *_ in self._live()}

    def put(self, entries: Mapping[bytes, ValueT]) -> None:
        known = self.entries() if entries else {}
        changed = {key: value for key, value in entries.items() if known.get(key) != value}
        self._change(changed.keys(), changed)

    def drop(self, keys: Iterable[bytes]) -> None:
        self._change(keys, {})

    def _change(self, dropped: Iterable[bytes], added: Mapping[bytes, ValueT]) -> None:
        if not (keys := set(dropped)):
            return
        rows = [(self._generation, row) for row, key, *_ in self._live() if key in keys]
        with self._catalogue.transaction() as sql:
            sql.executemany(f"UPDATE {self._table} SET removed = ? WHERE rowid = ?", rows)
            sql.executemany(
                f"INSERT INTO {self._table} VALUES (?, ?, ?, NULL)",
                [(*entry, self._generation) for entry in added.items()],
            )

    def _live(self) -> list[tuple[int, bytes, ValueT, int, None]]:
        return self._catalogue.query(f"SELECT rowid, * FROM {self._table} WHERE removed IS NULL")
