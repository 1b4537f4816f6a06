"""A user's file as bytes or as text, unpacked, and within the limits."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from eventa_search.archive import limits
from eventa_search.archive.files import PathLike, format_suffix
from eventa_search.errors import InputError

SUBMISSION_MEMBER = "submission.csv"

_GZIP_MARK, _ZIP_MARK = b"\x1f\x8b", b"PK\x03\x04"
# UTF-32's mark begins as UTF-16's does, so it comes first.
_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


class InputFile:
    """Each reading starts from the top. A file past a limit is refused before any is made.

    `is_held` says that the caller keeps all of it in memory. Only then may it be a pipe.
    A byte order mark overrules `encoding`, and `option` is how the user gives that.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        *,
        is_held: bool = False,
        option: str = "--encoding",
    ) -> None:
        self.path, self.suffix = Path(path), format_suffix(Path(path))
        self._is_held, self._piped = is_held, None
        with self._explained():
            if not is_held and self.path.exists() and not self.path.is_file():
                raise InputError(f"{path} is not an ordinary file. Save the export, and name it.")
            with self.path.open("rb") as file:
                if not file.seekable():
                    self._piped = file.read(limits.MOST_TABLE_BYTES + 1)
            with self._packed() as file:
                self._mark = file.read(4)
                self._size = file.seek(0, os.SEEK_END)
            self.check_size(self._size)
            unpacked = 0
            for stream in self._unpacked_streams():
                while chunk := stream.read(limits.MB):
                    self.check_size(unpacked := unpacked + len(chunk))
        with self.opened() as stream:
            self.start = stream.read(4096)
        marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if self.start.startswith(marks))
        self.encoding, self.option = next(marked, encoding), option
        try:
            self.first_character = self.start.decode(self.encoding or "utf-8", "ignore").lstrip()[
                :1
            ]
        except (LookupError, ValueError, TypeError) as error:
            raise InputError(
                f"{option} {encoding!r} is not a text encoding. Name one, such as cp1252."
            ) from error

    def check_size(self, unpacked: int) -> None:
        if self._is_held:
            limits.check_table_size(unpacked, self.path)
        limits.check_unpacked_size(unpacked, self._size, self.path)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        with self._explained(), self._packed() as file, ExitStack() as stack:
            if self._mark.startswith(_GZIP_MARK):
                yield stack.enter_context(gzip.open(file))  # type: ignore[arg-type, misc]
            elif self.suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                yield stack.enter_context(archive.open(self._member(archive)))
            else:
                yield file

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For a format that is read from its end, which a packed stream reaches only slowly."""
        with self.opened() as stream:
            if isinstance(stream, io.BufferedReader | io.BytesIO):
                yield stream
                return
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                yield copy

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text after any byte order mark, each line ending in a plain newline."""
        with self.opened() as stream, io.TextIOWrapper(stream, self.encoding or "utf-8") as text:
            try:
                yield text
            except UnicodeError as error:
                raise self._undecodable(error, stream.tell()) from error

    def lines(self) -> Iterator[str]:
        """A line over the limit for a record comes in parts."""
        with self.text() as text:
            yield from iter(lambda: text.readline(limits.MOST_RECORD_BYTES + 1), "")

    def _packed(self) -> IO[bytes]:
        return self.path.open("rb") if self._piped is None else io.BytesIO(self._piped)

    def _unpacked_streams(self) -> Iterator[IO[bytes]]:
        if self._mark.startswith(_GZIP_MARK):
            with self.opened() as stream:
                yield stream
        elif self._mark == _ZIP_MARK:
            with self._packed() as file, zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    # zipfile unpacks bzip2 and LZMA with no bound on their size.
                    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise InputError(f"{self.path} is not packed with Deflate. Zip it again.")
                    member.file_size = sys.maxsize  # The size that a zip states may be untrue.
                    with archive.open(member) as stream:
                        yield stream

    def _member(self, archive: zipfile.ZipFile) -> str:
        files = (member.filename for member in archive.infolist() if not member.is_dir())
        names = [name for name in files if not PurePosixPath(name).name.startswith(".")]
        tables = [name for name in names if name.lower().endswith(".csv")]
        for found in ({SUBMISSION_MEMBER} & {*names}, tables, names):
            if len(found) == 1:
                return next(iter(found))
        raise InputError(
            f"{self.path} holds no {SUBMISSION_MEMBER}, and not just one other file. Unzip it, or "
            "put that file at the root of the zip."
        )

    def _undecodable(self, error: UnicodeError, bytes_read: int) -> InputError:
        name = (self.encoding or "utf-8").removesuffix("-sig").upper()
        fix = (
            f"Name the file's encoding, as in {self.option} cp1252 for the plain CSV that Excel "
            "saves in western Europe and the Americas, or save it as UTF-8."
        )
        if not isinstance(error, UnicodeDecodeError):
            return InputError(f"{self.path} is not {name} ({error}). {fix}")
        offset = bytes_read - len(error.object) + error.start
        line, before = 1, b""
        with self.opened() as stream:
            for start in range(0, offset, limits.MB):
                before = stream.read(min(limits.MB, offset - start))
                line += before.count(b"\n")
        words = before[-32:].decode(name, "ignore").rpartition("\n")[2]
        return InputError(
            f"{self.path}, line {line}: byte {error.object[error.start]:#04x} is not {name}"
            + f" (after {words!r})" * bool(words)
            + f". {fix}"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(
                f"{self.path} cannot be unpacked: it is cut short, damaged or locked ({error}). "
                "Copy or pack it again."
            ) from error
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror or error}.") from error
