"""A shortlist as a ZIP of its originals, with a table of their captions, credits and rights."""

import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path, PurePath
from typing import IO

from eventa_search.errors import InputError
from eventa_search.search.desk.table import photo_table
from eventa_search.search.searcher import Searcher
from eventa_search.server.photos import PhotoCache, download_name, serving, version_of

MOST_BYTES = 2 * 10**9
_TABLE = "captions.csv"
_BYTES_A_CHUNK = 2**20


def packed(searcher: Searcher, photos: PhotoCache, ids: Sequence[str]) -> Iterator[bytes]:
    """The whole ZIP is made first, so that a photo which cannot be had is an error, not a gap."""
    hits = [searcher.photo(id) for id in dict.fromkeys(ids)]
    files = [searcher.photo_file(hit.image_id) for hit in hits]
    if sum(file.stat().st_size for file, _ in files if file.is_file()) > MOST_BYTES:
        raise InputError(f"the shortlist is over {MOST_BYTES // 10**9} GB. Export it in parts.")
    names = _distinct_names([file for file, _ in files])
    with ExitStack() as unless_sent:
        scratch = unless_sent.enter_context(tempfile.TemporaryFile())
        with zipfile.ZipFile(scratch, "w") as archive:
            for hit, name, (file, digest) in zip(hits, names, files, strict=True):
                with serving(hit.image_id):
                    content, _ = photos.read(file, digest, version_of(file, digest), "original")
                archive.writestr(name, content)
            archive.writestr(_TABLE, photo_table(hits, names).encode("utf-8-sig", errors="replace"))
        unless_sent.pop_all()
    return _chunks(scratch)


def _distinct_names(files: Sequence[Path]) -> list[str]:
    """Many file systems do not tell letter case apart."""
    taken, names = {_TABLE}, []
    for own in (PurePath(download_name(file)) for file in files):
        numbered = (f"{own.stem} ({number}){own.suffix}" for number in count(2))
        names.append(next(n for n in chain([own.name], numbered) if n.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(_BYTES_A_CHUNK), b"")
