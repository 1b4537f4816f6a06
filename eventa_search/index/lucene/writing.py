"""Lucene indexes whose document numbers are the catalogue's rows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from eventa_search.index.lucene.analysis import Analyser, lucene_analyser, prepared
from eventa_search.index.lucene.bulk import directory
from eventa_search.index.lucene.jvm import call, lucene, submit

Document = Mapping[str, str]

CONTENTS, TITLE, CAPTIONS = FIELDS = "contents", "title", "captions"
_DOCUMENTS_A_JOB = 256
_BUFFER_MEGABYTES = 128.0
_SEGMENTS_A_MERGE = 100


@cache
def lucene_version() -> tuple[int, int]:
    major, minor, *_ = call(lambda: lucene("util.Version").LATEST.toString()).split(".")
    return int(major), int(minor)


def write_lucene(folder: Path, documents: Iterable[Document], analyser: Analyser) -> None:
    """Index consecutive rows. Python reads the next batch while Java indexes this one."""
    writer = call(partial(_Writer, folder, analyser))
    try:
        pending, remaining = submit(lambda: None), iter(documents)
        while batch := list(islice(remaining, _DOCUMENTS_A_JOB)):
            pending.result()
            pending = submit(partial(writer.add, batch))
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
        # Searches read the derived postings, so few segments would gain them nothing.
        policy.setMergeFactor(_SEGMENTS_A_MERGE)
        config.setMergePolicy(policy)
        config.setMergeScheduler(lucene("index.SerialMergeScheduler")())
        config.setCommitOnClose(False)
        self._writer = lucene("index.IndexWriter")(directory(folder), config)
        # One document is refilled, since making a Java object from Python is slow.
        self._document = lucene("document.Document")()
        self._fields = {name: _text_field(name) for name in FIELDS}
        for field in self._fields.values():
            self._document.add(field)

    def add(self, documents: list[Document]) -> None:
        for texts in documents:
            for name, field in self._fields.items():
                field.setStringValue(prepared(texts.get(name, ""), self._analyser))
            self._writer.addDocument(self._document)

    def take(self, pieces: Sequence[Path]) -> None:
        self._writer.addIndexes(*map(directory, pieces))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.close()
        self._fields.clear()
        del self._writer, self._document


def _text_field(name: str) -> Any:
    kind, options = lucene("document.FieldType")(), lucene("index.IndexOptions")
    kind.setIndexOptions(options.DOCS_AND_FREQS_AND_POSITIONS)
    signature = (
        "(Ljava/lang/String;Ljava/lang/CharSequence;Lorg/apache/lucene/index/IndexableFieldType;)V"
    )
    return lucene("document.Field")(name, "", kind, signature=signature)
