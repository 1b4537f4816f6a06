"""Lucene indexes whose document numbers are the catalogue's rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from eventa_search.index.lucene.analysis import Analyser, lucene_analyser, prepared
from eventa_search.index.lucene.jvm import call, java, lucene, submit

Document = tuple[int, Mapping[str, str]]

CONTENTS, TITLE, CAPTIONS, ROW = "contents", "title", "captions", "row"
_DOCUMENTS_A_JOB = 256
_BUFFER_MEGABYTES = 128.0
_SEGMENTS_A_MERGE = 100


@dataclass(frozen=True)
class Bm25Query:
    """Weighted clauses in one field. A clause is a term, or terms that must stand side by side."""

    field: str
    clauses: Mapping[tuple[str, ...], float]
    k1: float
    b: float


@cache
def lucene_version() -> tuple[int, int]:
    major, minor, *_ = call(lambda: lucene("util.Version").LATEST.toString()).split(".")
    return int(major), int(minor)


def write_lucene(
    folder: Path, documents: Iterable[Document], analyser: Analyser, *, positions: bool = True
) -> None:
    """Index consecutive rows. Python reads the next batch while Java indexes this one."""
    writer = call(partial(_Writer, folder, analyser))
    try:
        pending, remaining = submit(lambda: None), iter(documents)
        while batch := list(islice(remaining, _DOCUMENTS_A_JOB)):
            pending.result()
            pending = submit(partial(writer.add, batch, positions))
        pending.result()
        call(writer.commit)
    finally:
        submit(writer.close).exception()


def join_lucene(folder: Path, pieces: Sequence[Path]) -> None:
    """Make one index of several, whose rows follow on from each other."""
    writer = call(partial(_Writer, folder, Analyser()))
    try:
        call(partial(writer.take, pieces))
        call(writer.commit)
    finally:
        submit(writer.close).exception()


class _Writer:
    def __init__(self, folder: Path, analyser: Analyser) -> None:
        self._analyser = analyser
        config = lucene("index.IndexWriterConfig")(lucene_analyser(analyser.name))
        config.setRAMBufferSizeMB(_BUFFER_MEGABYTES)
        # This policy merges only neighbouring segments, so documents keep their order.
        policy = lucene("index.LogByteSizeMergePolicy")()
        # A segment stays packed in one file. Unpacked, even a small add would sync dozens.
        policy.setNoCFSRatio(1.0)
        # Slices are joined in one merge, so that nothing is written more than twice.
        policy.setMergeFactor(_SEGMENTS_A_MERGE)
        config.setMergePolicy(policy)
        config.setMergeScheduler(lucene("index.SerialMergeScheduler")())
        config.setCommitOnClose(False)
        self._writer = lucene("index.IndexWriter")(directory(folder), config)
        self._row = lucene("document.IntPoint")(ROW, 0)
        self._document = lucene("document.Document")()
        self._document.add(self._row)
        self._fields: dict[str, Any] = {}

    def add(self, documents: list[Document], positions: bool) -> None:
        # One document is refilled, since making a Java object from Python is slow.
        for row, texts in documents:
            for name in texts.keys() - self._fields.keys():
                self._fields[name] = _text_field(name, positions)
                self._document.add(self._fields[name])
            for name, field in self._fields.items():
                field.setStringValue(prepared(texts.get(name, ""), self._analyser))
            self._row.setIntValue(row)
            self._writer.addDocument(self._document)

    def take(self, pieces: Sequence[Path]) -> None:
        self._writer.addIndexes(*map(directory, pieces))

    def commit(self) -> None:
        self._writer.forceMerge(1)
        self._writer.commit()

    def close(self) -> None:
        self._writer.close()
        self._fields.clear()
        del self._writer, self._row, self._document


def _text_field(name: str, positions: bool) -> Any:
    kind, options = lucene("document.FieldType")(), lucene("index.IndexOptions")
    kind.setIndexOptions(
        options.DOCS_AND_FREQS_AND_POSITIONS if positions else options.DOCS_AND_FREQS
    )
    signature = (
        "(Ljava/lang/String;Ljava/lang/CharSequence;Lorg/apache/lucene/index/IndexableFieldType;)V"
    )
    return lucene("document.Field")(name, "", kind, signature=signature)


def directory(folder: Path) -> Any:
    # Through a URI, since Java reads a plain path in the locale's encoding.
    address = java("java.net.URI").create(folder.absolute().as_uri())
    return lucene("store.FSDirectory").open(java("java.nio.file.Paths").get(address))
