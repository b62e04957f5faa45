"""Reading CSV and its relatives. Every cell stays text.

The stream is cut into blocks of whole rows, and Arrow parses each. Arrow's own streaming reader would read ahead on
a thread that cannot be stopped, and takes a quote that is never closed for one cell holding the rest of the file.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import bad_table
from ...inference.columns.arrow import text_bytes
from ..batches import MAX_ROW_BYTES, Batch, Contents, filled, fit, text_columns
from .csv_text import without_apostrophes
from .headers import HEADER_ROWS, find_header, header_notes, is_headless, under_one_header
from .quotes import line_breaks, open_quote, unclosed, with_standard_quotes

_SEPARATORS = ",;\t|"
_COLUMNS_PER_BLOCK, _MOST_BLOCKS = 100, 12


def read_delimited(
    blocks: Iterator[bytes],
    wanted: Collection[str],
    names: Sequence[str] | None = None,
    tell: Callable[[str], object] | None = None,
) -> Contents:
    """With `names`, the table has no header."""
    head = b"".join(islice(blocks, 2))
    lines = [line.decode() for line in islice(_lines(head), HEADER_ROWS)]
    candidates = []
    for separator in _SEPARATORS:
        rows, ends = _split(lines, separator, skip_spaces=True)
        if header := find_header(rows, () if names else wanted):
            candidates.append((header, separator, rows, ends))
    if not candidates:
        raise bad_table("it is empty", "a table needs a header row")
    header, separator, rows, ends = max(candidates, key=lambda candidate: candidate[0][:3])
    if is_headless(names, rows):
        notes, above, below = [], 0, rows
    else:
        notes = [] if names else header_notes(rows, header)
        above, below = ends[header.position], rows[header.position + 1 :]
        names = without_apostrophes(pa.array(rows[header.position], pa.string())).to_pylist()
    assert names is not None
    start = len("".join(lines[:above]).encode())
    if (opening := open_quote(head, start, separator)) is not None:
        raise unclosed(line_breaks(head[:opening]) + 1)

    def doubt(lines: Callable[[], str]) -> None:
        nonlocal tell
        if tell:
            tell(f'the quotes (") on lines {lines()} make one cell of lines that may be rows; if they are, remove them')
        tell = None  # a column of addresses would give a note for each row

    standard = partial(with_standard_quotes, doubt=doubt)
    standard(head[:start], separator, len(names), 1)
    # Some programs end every row with a separator, or only the header.
    widths = Counter(len(row) for row in below if filled(row) and not fit(row, names)[1])
    usual = max(widths, key=lambda width: (widths[width], -width), default=len(names))
    blocks = chain([head[start:]], blocks)
    at_once = min(_MOST_BLOCKS, 1 + len(names) // _COLUMNS_PER_BLOCK)  # each column of a batch has a fixed cost
    joined = (b"".join([block, *islice(blocks, at_once - 1)]) for block in blocks)
    pieces = _whole_rows(joined, separator, min(usual, len(names)), above + 1, standard)
    batches = (_batch(piece, names, usual, separator) for piece in pieces)
    return Contents(names, under_one_header(batches, names), separator, notes)


def _lines(text: bytes) -> Iterator[bytes]:
    return (line[0] for line in re.finditer(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text))


def _split(lines: Any, separator: str, skip_spaces: bool = False) -> tuple[list[list[str]], list[int]]:
    """Rows of cells, and how many lines have been used up after each."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces)
    rows = [(row, reader.line_num) for row in reader]
    return [row for row, _ in rows], [end for _, end in rows]


def _whole_rows(
    blocks: Iterator[bytes], separator: str, width: int, line: int, standard: Callable[..., bytes]
) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        text = rest + block
        end: int | None = len(text)
        while end is not None:
            cut = (text.rfind(b"\n", 0, end) + 1) or (text.rfind(b"\r", 0, end) + 1)
            end = open_quote(text, cut, separator)
        if cut:
            yield standard(text[:cut], separator, width, line)
        line += line_breaks(text[:cut])
        if len(rest := text[cut:]) > MAX_ROW_BYTES:
            break
    if (opening := open_quote(rest, len(rest), separator)) is not None:
        raise unclosed(line + line_breaks(rest[:opening]))
    if len(rest) > MAX_ROW_BYTES:
        raise bad_table(f"line {line:,} is longer than the limit for a row, {MAX_ROW_BYTES >> 20} MB")
    if rest:
        yield standard(rest, separator, width, line)


def _batch(text: bytes, names: Sequence[str], usual: int, separator: str) -> Batch:
    batch = _parse(text, names, usual, separator, usual)
    return Batch([*map(without_apostrophes, batch.columns)], batch.faults) if b"'" in text else batch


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
