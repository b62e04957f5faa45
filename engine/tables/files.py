"""Opening a table file of any format, as a stream of batches. The format is told from the first bytes."""

import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any, NamedTuple

import pyarrow as pa

from ..errors import InputError, bad_table
from ..inference.columns.decimals import DecimalMarks
from ..language.types.spellings import DecimalMark
from ..saving import StrPath
from .batches import MAX_COLUMNS, Batch, Contents, text_columns
from .formats.arff import is_arff, read_arff
from .formats.decoding import utf8_blocks
from .formats.delimited import read_delimited
from .formats.json_lines import read_json_lines

STANDARD_INPUT = "-"
# zipfile raises a RuntimeError for a member that is encrypted, or packed in a way it does not know.
_DAMAGE = (OSError, EOFError, RuntimeError, UnicodeError, zlib.error, zipfile.BadZipFile, pa.ArrowException)


class Dialect(NamedTuple):
    """What the user says about a file. Whatever is None is worked out from the file."""

    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    tell: Callable[[str], object] = lambda note: None
    """It is given a note of each thing that was guessed or skipped."""
    names: Sequence[str] | None = None
    """The columns' names, for a table with no header."""


@dataclass(frozen=True)
class TableFile:
    label: str
    """What messages call it."""
    names: Sequence[str]
    marks: DecimalMarks
    first: Batch
    batches: Iterator[Batch]
    """At least one, which may have no rows."""
    progress: Callable[[], float | None]
    """The share of the file read so far, if its size is known."""
    nominal: frozenset[int] = frozenset()
    """The positions of the columns that the file declares to be categories, even if they look like numbers."""
    keyed: bool = False
    """Whether each row has keys of its own, as in JSON Lines."""

    def decimals(self, numeric: Collection[int], batch: Batch | None = None) -> dict[int, DecimalMark | None]:
        """The decimal mark of each column that is read as numbers, once a batch, or else the first, has been seen.

        `numeric` holds their positions, and may map each to its input.
        """
        batch = self.first if batch is None else batch
        self.marks.stored.update(batch.pointed)
        for position in numeric:
            self.marks.see(position, batch.columns[position])
        with _naming(self.label):
            return self.marks.of(numeric if isinstance(numeric, Mapping) else dict.fromkeys(numeric))


@contextmanager
def open_table(path: StrPath, wanted: Collection[str] = (), dialect: Dialect | None = None) -> Iterator[TableFile]:
    """`wanted` are names that help to find the header row, the separator and the sheet. `-` is standard input."""
    piped, dialect = os.fspath(path) == STANDARD_INPUT, dialect or Dialect()
    label = "standard input" if piped else os.fspath(path)
    with ExitStack() as stack:
        with _naming(label):
            stream = sys.stdin.buffer if piped else stack.enter_context(open(path, "rb"))
            size = 0 if piped else os.fstat(stream.fileno()).st_size
            contents = _read(stream, wanted, dialect)
            for note in contents.notes:
                dialect.tell(note)
            if len(contents.names) > MAX_COLUMNS:
                raise bad_table(f"it has {len(contents.names):,} columns, and the limit is {MAX_COLUMNS:,}")
            first = next(filter(len, contents.batches), None) or Batch(text_columns([], len(contents.names)))

        def batches() -> Iterator[Batch]:
            with _naming(label):
                yield from chain([first], filter(len, contents.batches))

        # A file has another separator than the comma where commas may be decimal marks.
        marks, names = DecimalMarks(dialect.decimal, contents.separator not in (None, ",")), set(contents.names)
        marks.stored.update(at for at, name in enumerate(contents.names) if f"{name}_settled" in names)  # our results

        def progress() -> float | None:
            return stream.tell() / size if size else None

        yield TableFile(label, contents.names, marks, first, batches(), progress, contents.nominal, contents.keyed)


@contextmanager
def _naming(label: str) -> Iterator[None]:
    """Whatever goes wrong in reading becomes an `InputError` that names the file."""
    try:
        yield
    except InputError as error:
        raise error.at(f"cannot read {label}") from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({str(error).strip()})"
        raise bad_table(f"cannot read {label}: {reason}") from None


class _Replayed(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, stream: IO[bytes]) -> None:
        self._start, self._stream = start, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start[: len(buffer)] or self._stream.read(len(buffer)), self._start[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _read(stream: Any, wanted: Collection[str], dialect: Dialect) -> Contents:
    whole = stream if stream.seekable() and stream.tell() == 0 else None
    start = stream.read(4)
    if start in (b"PK\x03\x04", b"PAR1"):  # both keep their index at the end
        whole = whole or io.BytesIO(start + stream.read())
        if start == b"PAR1":
            from .formats.parquet import read_parquet

            return _self_named(read_parquet(whole), "Parquet", dialect)
        from .formats.workbooks import read_workbook

        return read_workbook(whole, wanted, dialect.sheet, dialect.names)
    if start == b"\xd0\xcf\x11\xe0":
        raise bad_table("it is an old xls workbook, or has a password", "save it as xlsx or CSV")
    stream = io.BufferedReader(_Replayed(start, stream))
    if start.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream, mode="rb")
    blocks = utf8_blocks(stream, dialect.encoding, dialect.tell)
    head = next(blocks, b"")
    if re.match(rb"\s*\{\s*[\"'}]", head):
        return _self_named(read_json_lines(chain([head], blocks)), "JSON Lines", dialect)
    if is_arff(head):
        return _self_named(read_arff(chain([head], blocks)), "ARFF", dialect)
    if re.match(rb"\s*\[\s*\{", head):
        raise bad_table("it is one JSON list, not JSON Lines", "put each object on its own line, with no brackets")
    return read_delimited(chain([head], blocks), wanted, dialect.names, dialect.tell)


def _self_named(contents: Contents, kind: str, dialect: Dialect) -> Contents:
    if dialect.names:
        raise bad_table(f"it is {kind}, which names its own columns", "leave out --names")
    return contents
