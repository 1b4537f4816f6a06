"""How far an unfinished stage has come, and how long `finish` needs for the rest."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.growing import LATE

_RATES = "rates.json"


@dataclass(frozen=True)
class Progress:
    """`done` of `total` passages or photos are encoded.

    `seconds_left` is at the pace of the last `finish`, and is None before the first.
    """

    name: str
    unit: str
    done: int
    total: int
    seconds_left: int | None

    @property
    def percent(self) -> int:
        """Never 100, since the stage is still to be fitted and published."""
        return min(100 * self.done // max(self.total, 1), 99)


def progress_of(snapshot: Snapshot, record: StageRecord) -> Progress:
    tables, unit, index = snapshot.tables, record.settings.unit, snapshot.late(record)
    index.catch_up()
    if unit == "photo":
        wanted = tables.usable_photos
        done = int((index.present & wanted).sum())
    else:
        # Most passages' keys are not known without reading their text.
        wanted = tables.articles.live[tables.articles.passage_article]
        done = min(int(wanted[: record.rows].sum()) + index.encoded_since, int(wanted.sum()))
    total, rate = int(wanted.sum()), _rates(snapshot.store).get(record.name)
    return Progress(record.name, unit, done, total, round((total - done) / rate) if rate else None)


def note_rates(store: Path, rates: Mapping[str, float]) -> None:
    """Record how many items a second each named stage is encoded at."""
    (store / LATE).mkdir(exist_ok=True)
    draft = store / LATE / f"{_RATES}.new"
    draft.write_text(json.dumps({**_rates(store), **rates}), encoding="utf-8")
    draft.replace(store / LATE / _RATES)


def _rates(store: Path) -> dict[str, float]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads((store / LATE / _RATES).read_bytes())
        return {name: float(rate) for name, rate in stored.items()}
    return {}
