"""Find the files of an index that are missing, cut short or altered."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from eventa_search.errors import StorageError
from eventa_search.index.catalogue.connection import CATALOGUE, Catalogue
from eventa_search.index.catalogue.packing import unpacked_given
from eventa_search.index.catalogue.records import (
    CARD_MARK,
    article_from_json,
    article_summary,
    is_card,
    link_rows,
    text_checksum,
)
from eventa_search.index.draft import describe_file
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.raw import damaged_records, map_records
from eventa_search.progress import progress


@dataclass(frozen=True)
class Damage:
    """`entry` is the file or folder as the manifest lists it."""

    kind: Literal["catalogue", "vectors", "fitted", "derived"]
    entry: str
    description: str


def find_damage(snapshot: Snapshot) -> list[Damage]:
    return [*_in_catalogue(snapshot), *_in_vectors(snapshot), *_in_files(snapshot)]


def _in_catalogue(snapshot: Snapshot) -> Iterator[Damage]:
    catalogue = snapshot.catalogue
    try:
        structure = catalogue.query("PRAGMA integrity_check(3)")
        faults = [fault for (fault,) in structure if fault != "ok"]
        rows = catalogue.query(
            "SELECT row, id, digest, earliest, latest, passage_count FROM articles "
            "WHERE added <= ?",
            [snapshot.generation],
        )
        for row, id, *summary in progress(rows, label="Checking", unit="articles"):
            if not _is_intact(catalogue, row, id, summary):
                name = f"the card of photo {id[1:]}" if is_card(id) else f"article {id}"
                faults.append(f"{name} is altered")
    except StorageError as error:
        faults = [str(error.__cause__).partition("\n")[0][:200]]
    yield from (Damage("catalogue", CATALOGUE, f"{CATALOGUE}: {fault}") for fault in faults)


def _is_intact(catalogue: Catalogue, row: int, id: str, summary: list[Any]) -> bool:
    """The text has a checksum, and the article's other rows follow from the text."""
    texts = catalogue.query("SELECT * FROM texts WHERE article = ?", [row])
    if not texts:
        return False
    *values, checksum = texts[0]
    if text_checksum(values) != checksum:
        return False
    *_, passages, text, packed = values
    given = unpacked_given(packed, text)
    article = article_from_json(given)
    links = catalogue.query("SELECT * FROM links WHERE article = ? ORDER BY ordinal", [row])
    is_summarised = tuple(summary) == article_summary(article, given, len(json.loads(passages)))
    is_named = id.removeprefix(CARD_MARK) == article.id
    return is_named and is_summarised and [link[1:] for link in links] == link_rows(article)


def _in_vectors(snapshot: Snapshot) -> Iterator[Damage]:
    counts = {s.vectors: s.vector_count for s in snapshot.manifest.stages if s.vectors}
    for name, count in counts.items():
        try:
            damaged = len(damaged_records(map_records(snapshot.store / name, count)))
        except StorageError:
            yield Damage("vectors", name, f"{name} is missing, cut short or altered")
        else:
            if damaged:
                yield Damage("vectors", name, f"{name} has {damaged} altered vectors")


def _in_files(snapshot: Snapshot) -> Iterator[Damage]:
    manifest = snapshot.manifest
    for entry in progress(manifest.fitted() + manifest.derived(), label="Checking", unit="parts"):
        for name, listed in manifest.files_under(entry).items():
            path = snapshot.store / name
            found = describe_file(path) if path.is_file() else None
            if found != listed:
                shorter = found and found.size < listed.size
                fault = "missing" if found is None else "cut short" if shorter else "altered"
                kind: Literal["fitted", "derived"] = "fitted" if entry == name else "derived"
                yield Damage(kind, entry, f"{name} is {fault}")
