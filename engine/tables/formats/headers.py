"""Finding the header among a table's first rows, or finding that there is none."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...language.types.spellings import UNKNOWN_WORDS
from ..batches import TableError, filled
from ..names import loose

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
    width = len(rows[position])
    widths = [len(row) for row, count in zip(rows[position:], counts[position:], strict=True) if count]
    return Header(merit(position)[0], (width > 1) * widths.count(width) / len(widths), width, position)


def skipped_note(rows: Iterable[Sequence[str]]) -> list[str]:
    count = sum(bool(filled(row)) for row in rows)
    if not count:
        return []
    return [f"skipped {count} {'line' if count == 1 else 'lines'} above the header"]


def require_header(rows: Sequence[Sequence[str]], header: Header) -> None:
    """Refuse a best candidate that holds no wanted name and is plainly a row of data."""
    if not header.matches and _is_data(rows[header.position], rows[header.position + 1 :]):
        raise TableError(
            "it has no header, since its first row holds data; add one, or name the columns in order with --names A,B,…"
        )


def check_names(names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Refuse names that do not fit the first rows of a table that is said to have no header."""
    rows = [row for row in rows if filled(row)]
    if not any(len(row) >= len(names) and not filled(row[len(names) :]) for row in rows):
        raise TableError(f"--names gives {len(names):,} names, and its rows have {max(map(len, rows)):,} cells")
    if 2 * sum(loose(cell) == loose(name) for cell, name in zip(rows[0], names, strict=False) if name) > len(names):
        raise TableError("its first row is a header; leave out --names")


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
    return steps == {1} or (len(steps) == 1 and len(numbers) > 2) or len(numbers) >= _LONG_SERIES
