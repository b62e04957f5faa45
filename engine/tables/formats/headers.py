"""Finding the header among a table's first rows, or finding that there is none."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import bad_table
from ...inference.columns.arrow import text_bytes
from ...inference.columns.headers import loose
from ...language.types.spellings import TRUTHS, UNKNOWN_WORDS
from ...phrases import plural
from ..batches import Batch, filled

HEADER_ROWS = 100
"""The header is looked for in this many rows."""
_NUMBER = re.compile(r"\s*[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?\s*")
_LONG_SERIES = 6


class Header(NamedTuple):
    """A candidate for the header row. The greatest is the best."""

    matches: int
    regular: float
    """The share of the rows below that are as wide as it, or 0 if it is a single cell."""
    width: int
    position: int


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_unknown(cell: str) -> bool:
    return cell.strip().lower() in UNKNOWN_WORDS


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> Header | None:
    """The row with the most wanted names, else the first that is about as full as most rows are."""
    counts = [filled(row) for row in rows]
    if not any(counts):
        return None
    usual = max(Counter(filter(None, counts)).items(), key=lambda item: (item[1], item[0]))[0]
    names = {loose(name) for name in wanted} - {""}

    def merit(position: int) -> tuple[int, bool, int]:
        matches = sum(bool({cell, cell.partition("(")[0]} & names) for cell in map(loose, rows[position]))
        return matches, 2 * counts[position] > usual, -position

    position = max((position for position, count in enumerate(counts) if count), key=merit)
    width, known = len(rows[position]), names | {*map(loose, rows[position])}
    # A row above it may be the header already, and this one a row of data or the header of a second table.
    for above in range(position):
        if len(rows[above]) == width > 1 and merit(above)[0] and not any(map(is_number, rows[above])):
            pairs = zip(rows[above], rows[above + 1], strict=False)
            if any(name and loose(name) in known and (is_number(x) or x.lower() in TRUTHS) for name, x in pairs):
                position = above
                break
    widths = [len(row) for row, count in zip(rows[position:], counts[position:], strict=True) if count]
    return Header(merit(position)[0], (width > 1) * widths.count(width) / len(widths), width, position)


def header_notes(rows: Sequence[Sequence[str]], header: Header) -> list[str]:
    """What was skipped. A best candidate that holds no wanted name and is plainly a row of data is refused."""
    if not header.matches and _is_data(rows[header.position], rows[header.position + 1 :]):
        advice = "add one, or name the columns in order with --names A,B,…"
        raise bad_table("it has no header, since its first row holds data", advice)
    count = sum(bool(filled(row)) for row in rows[: header.position])
    return [f"skipped {plural(count, 'line')} above the header"] if count else []


def is_headless(names: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> bool:
    """Whether names are given for a first row of data. To give that very row's cells confirms it as the header."""
    if not names:
        return False
    rows = [row for row in rows if filled(row)]
    if not any(len(row) >= len(names) and not filled(row[len(names) :]) for row in rows):
        raise bad_table(f"--names gives {len(names):,} names, and its rows have {max(map(len, rows)):,} cells")
    if [*map(loose, rows[0])] == [*map(loose, names)]:
        return False
    if 2 * sum(loose(cell) == loose(name) for cell, name in zip(rows[0], names, strict=False) if name) > len(names):
        raise bad_table("its first row is a header", "leave out --names")
    return True


def under_one_header(batches: Iterator[Batch], names: Sequence[str]) -> Iterator[Batch]:
    """Stop at a row that holds the header's names in another order, since the rows below it would be misread."""
    plain, row = [*map(loose, names)], 0
    words = {name.strip() for name in names if len(name.strip()) > 1 and not is_number(name)}
    spellings = pa.array([x for w in words for x in (w, f" {w}", w.lower(), w.upper(), w.title())], pa.string())
    for batch in batches:
        rows = np.flatnonzero(_count_among(batch.columns[:2], spellings))
        for index in rows[_count_among([x.take(rows) for x in batch.columns], spellings) > 1] if len(rows) else ():
            cells = [loose(column[index].as_py()) for column in batch.columns]
            shared = set(cells).intersection(plain) - {""}
            if len(shared) > max(1, filled(cells) / 2) and any(cells.index(x) != plain.index(x) for x in shared):
                message = f"row {row + index + 1:,} is a second header, with the columns in another order"
                raise bad_table(message, "give each table a file of its own")
        row += len(batch)
        yield batch


def _count_among(columns: Sequence[Any], words: Any) -> Any:
    lettered = (column for column in columns if text_bytes(column)[1].max(initial=0) > ord("9"))
    return sum((np.asarray(pc.is_in(column, words)) for column in lettered), np.zeros(len(columns[0]), np.int32))


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether no cell is a word above numbers, and at least half are numbers or come again in their column."""
    below = [other for other in below if filled(other) and other != row]
    if _is_series(row) and not (below and _is_series(below[0])):
        return False
    known = [(position, cell) for position, cell in enumerate(row) if not is_unknown(cell)]
    like_data = 0
    for position, cell in known:
        column = [other[position] for other in below if position < len(other) and not is_unknown(other[position])]
        if is_number(cell) or cell in column:
            like_data += 1
        elif 2 * sum(map(is_number, column)) > len(column):
            return False
    return 2 * like_data >= len(known) > 0


def _is_series(row: Sequence[str]) -> bool:
    """Whether a row's numbers rise as columns' names do: positions, years or wavelengths."""
    numbers = [float(cell.replace(",", ".")) for cell in row if is_number(cell)]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if not steps or min(steps) <= 0:
        return False
    years = numbers[0] >= 1900 and numbers[-1] <= 2100 and len(numbers) == len(row)
    return years or steps == {1} or (len(steps) == 1 and len(numbers) > 2) or len(numbers) >= _LONG_SERIES
