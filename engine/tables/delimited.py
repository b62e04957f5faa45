"""Reading CSV and its relatives. Every cell stays text.

The stream is cut into blocks of whole rows, and Arrow parses each. Arrow's own streaming reader would read ahead on
a thread that cannot be stopped, and takes a quote that is never closed for one cell holding the rest of the file.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..inference.arrow import text_bytes
from .batches import (
    HEADER_ROWS,
    MAX_ROW_BYTES,
    Batch,
    Contents,
    TableError,
    filled,
    find_header,
    fit,
    skipped_note,
    text_columns,
)

_SEPARATORS = ",;\t|"
_LOOK_BACK = 4096
_COLUMNS_PER_BLOCK, _MOST_BLOCKS = 100, 12


def read_delimited(blocks: Iterator[bytes], wanted: Collection[str]) -> Contents:
    head = b"".join(islice(blocks, 2))
    lines = [line.decode() for line in islice(_lines(head), HEADER_ROWS)]
    candidates = []
    for separator in _SEPARATORS:
        rows, ends = _split(lines, separator)
        if header := find_header(rows, wanted):
            candidates.append((header, separator, rows, ends))
    if not candidates:
        raise TableError("it is empty; a table needs a header row")
    header, separator, rows, ends = max(candidates, key=lambda candidate: candidate[0][:3])
    names, above = rows[header.position], ends[header.position]
    start = len("".join(lines[:above]).encode())
    if (opening := _open_quote(head, start, separator)) is not None:
        raise _unclosed(head[:opening].count(b"\n") + 1)
    _with_plain_quotes(head[:start], separator, 1)
    # Some programs end every row with a separator, or only the header.
    widths = Counter(len(row) for row in rows[header.position + 1 :] if filled(row) and not fit(row, names)[1])
    usual = max(widths, key=lambda width: (widths[width], -width), default=len(names))
    blocks = chain([head[start:]], blocks)
    at_once = min(_MOST_BLOCKS, 1 + len(names) // _COLUMNS_PER_BLOCK)  # each column of a batch has a fixed cost
    pieces = _whole_rows((b"".join([block, *islice(blocks, at_once - 1)]) for block in blocks), separator, above + 1)
    batches = (_parse(piece, names, usual, separator, usual) for piece in pieces)
    return Contents(names, batches, True, skipped_note(rows[: header.position]))


def _lines(text: bytes) -> Iterator[bytes]:
    return (line[0] for line in re.finditer(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text))


def _split(lines: Any, separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows of cells, and how many lines have been used up after each."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    reader = csv.reader(lines, delimiter=separator)
    rows = [(row, reader.line_num) for row in reader]
    return [row for row, _ in rows], [end for _, end in rows]


def _unclosed(line: int) -> TableError:
    return TableError(f'line {line:,} opens a quote (") that is never closed; close it or remove it')


def _open_quote(text: bytes, end: int, separator: str) -> int | None:
    """Where the quoted cell that is still open at `end` begins, if there is one."""
    if (last := text.rfind(b'"', 0, end)) < 0:
        return None
    edge = re.escape(separator.encode()) + rb"\r\n"
    # A lone quote that does not begin a cell either closes one or is plain text, so no quote is open after it.
    outside = re.compile(rb'[^"%b]"(?!")' % edge).search(text, max(0, last - _LOOK_BACK), end)
    closed = re.compile(rb'(?:[^"]++|(?<=[^%b])"|"(?:[^"]++|"")*+")*+' % edge)
    reached = closed.match(text, outside.end() if outside else 0, end)
    return reached.end() if reached and reached.end() < end else None


def _quotes_pair(text: bytes, separator: str) -> bool:
    """Whether every second quote can end a cell, and the others begin one, as in a file that a program wrote."""
    data, allowed = np.frombuffer(text, np.uint8), np.zeros(256, bool)
    allowed[list(b'"\r\n' + separator.encode())] = True
    quotes = np.flatnonzero(data == ord('"'))
    return all(allowed.take(data.take(beside, mode="clip")).all() for beside in (quotes[::2] - 1, quotes[1::2] + 1))


def _with_plain_quotes(text: bytes, separator: str, line: int) -> bytes:
    """Whole rows in which a cell such as `"Bob" Smith`, which goes on past its quotes, is spelt so as to keep them.

    If such a cell spans lines, its first quote was left open and has swallowed the rows up to the next one.
    """
    if b'"' not in text or _quotes_pair(text, separator):
        return text

    def respelt(cell: re.Match[bytes]) -> bytes:
        if not cell[2].strip():
            return cell[0]
        if b"\n" in cell[1] or b"\r" in cell[1]:
            raise _unclosed(line + text.count(b"\n", 0, cell.start()))
        return b'"%b"' % cell[0].replace(b'"', b'""')

    edge = re.escape(separator.encode()) + rb"\r\n"
    return re.sub(rb'"(?<![^%b]")((?:[^"]++|"")*+)"([^%b]*+)' % (edge, edge), respelt, text)


def _whole_rows(blocks: Iterator[bytes], separator: str, line: int) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        text = rest + block
        end: int | None = len(text)
        while end is not None:
            cut = (text.rfind(b"\n", 0, end) + 1) or (text.rfind(b"\r", 0, end) + 1)
            end = _open_quote(text, cut, separator)
        if cut:
            yield _with_plain_quotes(text[:cut], separator, line)
        line += int(np.count_nonzero(np.frombuffer(text, np.uint8, cut) == ord("\n")))
        if len(rest := text[cut:]) > MAX_ROW_BYTES:
            break
    if (opening := _open_quote(rest, len(rest), separator)) is not None:
        raise _unclosed(line + rest[:opening].count(b"\n"))
    if len(rest) > MAX_ROW_BYTES:
        raise TableError(f"line {line:,} is longer than the limit for a row, {MAX_ROW_BYTES >> 20} MB")
    if rest:
        yield _with_plain_quotes(rest, separator, line)


def _parse(text: bytes, names: Sequence[str], width: int, separator: str, usual: int) -> Batch:
    """Arrow splits the rows of one `width`, and the others are split one by one."""
    ragged: list[tuple[int, str]] = []

    def set_aside(row: Any) -> str:
        ragged.append((row.number - 1, row.text))
        return "skip"

    keys = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=keys),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(keys, pa.string())),
    )
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    blank, beyond = _blank_rows(columns), columns[len(names) :]
    if any(len(text_bytes(column)[1]) for column in beyond):
        return _parse(text, names, len(names), separator, usual)
    columns = [*columns[: len(names)], *[pa.repeat("", len(table))] * (len(names) - width)]
    if not ragged and not len(blank):
        return Batch(columns)
    # `order` lists the rows to keep, where those set aside are numbered after those that Arrow kept.
    rows = [_split(io.StringIO(line, newline=""), separator)[0][0] for _, line in ragged]
    fitted = [fit(row, names, usual) for row in rows]
    places = np.array([place for place, _ in ragged], np.intp)
    order = np.insert(np.arange(len(table)), places - np.arange(len(rows)), len(table) + np.arange(len(rows)))
    empty = [len(table) + index for index, row in enumerate(rows) if not filled(row)]
    order = order[~np.isin(order, [*blank, *empty])]
    added = text_columns([cells for cells, _ in fitted], len(names))
    faults = {
        int(row): fault for row in np.flatnonzero(order >= len(table)) if (fault := fitted[order[row] - len(table)][1])
    }
    return Batch([pa.concat_arrays(parts).take(order) for parts in zip(columns, added, strict=True)], faults)


def _blank_rows(columns: Sequence[Any]) -> Any:
    rows = np.arange(len(columns[0]))
    for column in columns:
        ends, data = text_bytes(column)
        if len(data):
            starts, stops = (ends[:-1], ends[1:]) if len(rows) == len(column) else (ends[rows], ends[rows + 1])
            rows = rows[(starts == stops) | (data.take(starts, mode="clip") <= ord(" "))]
        if not len(rows):
            return rows
    for column in columns:
        rows = rows[pc.binary_length(pc.ascii_trim_whitespace(column.take(rows))).to_numpy() == 0]
    return rows
