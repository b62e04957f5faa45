"""Double quotes in CSV: those that enclose a cell, and those that people type, such as inch and ditto marks.

A quote opens a cell only at the cell's start, after any spaces. One that was typed there would take the rows up to
the next quote for a single cell, so a cell that spans lines is refused if its lines look like rows of the table.
"""

import csv
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..batches import TableError
from .headers import is_number, is_unknown

_LOOK_BACK = 4096
_INSIDE = rb'(?:[^"]++|"")*+'
_TYPED = "\ufffc"
"""It stands for a quote that is tried as plain text."""
_YES_OR_NO = re.compile("yes|no|y|n|true|false")


def unclosed(line: int) -> TableError:
    return TableError(f'line {line:,} opens a quote (") that is never closed; close it or remove it')


def line_breaks(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))) or text.count(b"\r")


def _edges(separator: str) -> bytes:
    """What ends a cell, for a pattern's character class."""
    return re.escape(separator.encode()) + rb"\r\n"


def open_quote(text: bytes, end: int, separator: str) -> int | None:
    """Where the quoted cell that is still open at `end` begins, if there is one."""
    if (last := text.rfind(b'"', 0, end)) < 0:
        return None
    edges = _edges(separator)
    # A lone quote that does not begin a cell either closes one or is plain text, so no quote is open after it.
    outside = re.compile(rb'[^" %b]"(?!")' % edges).search(text, max(0, last - _LOOK_BACK), end)
    closed = re.compile(rb'(?:[^" ]++|(?<=[^%b])[ "]++| *+"%b"| ++(?!"))*+' % (edges, _INSIDE))
    reached = closed.match(text, outside.end() if outside else 0, last + 1)
    return reached.end() if reached and reached.end() <= last else None


def with_standard_quotes(text: bytes, separator: str, width: int, line: int) -> bytes:
    """Whole rows of `width` cells, from `line` on, as Arrow can parse them.

    Spaces round a quoted cell are dropped. A cell such as `"Bob" Smith`, which goes on past its quotes, keeps them.
    """
    if b'"' not in text:
        return text

    def check(opening: int, closing: int) -> None:
        if _holds_rows(text, opening, closing, separator, width):
            first, last = (line + line_breaks(text[:place]) for place in (opening, closing))
            raise TableError(
                f'the quotes (") on lines {first:,} and {last:,} would join those rows into one cell;'
                ' remove them, or write a quote that is part of a cell as in """" or "6"" tall"'
            )

    def respelt(cell: re.Match[bytes]) -> bytes:
        goes_on = cell["after"].strip()
        if b"\n" in cell["quoted"] or b"\r" in cell["quoted"]:
            if goes_on:
                raise unclosed(line + line_breaks(text[: cell.start()]))
            check(cell.start("quoted"), cell.end("quoted") - 1)
        return b'"%b"' % cell[0].replace(b'"', b'""') if goes_on else cell["quoted"]

    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    if not _are_paired(data, quotes, separator):
        edges = _edges(separator)
        return re.sub(rb'(?<![^%b]) *+(?P<quoted>"%b")(?P<after>[^%b]*+)' % (edges, _INSIDE, edges), respelt, text)
    for opening, closing in _suspect_cells(data, quotes, separator, width):
        check(opening, closing)
    return text


def _are_paired(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: str) -> bool:
    """Whether every second quote can end a cell, and the others begin one, as in a file that a program wrote."""
    allowed = np.zeros(256, bool)
    allowed[list(b'"\r\n' + separator.encode())] = True
    return all(allowed.take(data.take(beside, mode="clip")).all() for beside in (quotes[::2] - 1, quotes[1::2] + 1))


def _suspect_cells(
    data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: str, width: int
) -> Iterator[tuple[int, int]]:
    """The quotes of the few cells that `_holds_rows` need look at, among those that span lines."""
    breaks = np.flatnonzero((data == ord("\n")) | (data == ord("\r")))
    if not (quotes.searchsorted(breaks) & 1).any():
        return
    pairs = quotes[: len(quotes) // 2 * 2].reshape(-1, 2)
    doubled = pairs[1:, 0] == pairs[:-1, 1] + 1
    openings, closings = pairs[np.append(True, ~doubled), 0], pairs[np.append(~doubled, True), 1]
    separators = np.flatnonzero(data == ord(separator))
    firsts = np.append(0, separators.searchsorted(breaks))  # of each line, the index of its first separator
    wide = np.diff(firsts, append=len(separators)) >= width - 1
    spaced = data.take(np.append(separators, 0)[firsts] + 1, mode="clip") == ord(" ")
    first, last = breaks.searchsorted(openings), breaks.searchsorted(closings)
    prose = spaced[last] & ~spaced[first] & (data[closings - 1] != ord(separator))
    found = (first < last) & ((wide[first] & wide[last] & ~prose) | (data[openings + 1] == ord(separator)))
    yield from zip(openings[found].tolist(), closings[found].tolist(), strict=True)


def _holds_rows(text: bytes, opening: int, closing: int, separator: str, width: int) -> bool:
    """Whether the lines of a quoted cell, with its two quotes taken as text, are more like rows than like prose."""
    start = text.rfind(b"\n", 0, opening) + 1
    start = max(start, text.rfind(b"\r", start, opening) + 1)
    after = re.compile(rb"[^\r\n]*").match(text, closing + 1)
    parts = text[start:opening], text[opening + 1 : closing], after[0] if after else b""
    plain = _TYPED.join(part.decode() for part in parts)
    plain = re.sub(f'(?<![^{separator}])( *)"(?= *(?![^{separator}]))', rf"\1{_TYPED}", plain)  # other ditto marks
    plain = re.sub(f'(?<=[{separator}]) +"', '"', plain)
    first, *between, last = (next(csv.reader([line], delimiter=separator)) for line in re.split("[\r\n]+", plain))
    opens_alone, closes_alone = (_TYPED in map(str.strip, row) for row in (first, last))
    if opens_alone and closes_alone and (len(first) == len(last) >= width or parts[1].startswith(separator.encode())):
        return True  # ditto marks, though one of their rows may be cut short
    if len(first) != len(last) or len(first) < width:
        return False
    rows_between = sum(1 if len(row) == len(first) else -1 for row in between)
    return opens_alone + max(-1, min(rows_between, 1)) + sum(map(_likeness, first, last)) > 0


def _likeness(upper: str, lower: str) -> int:
    """1 if two cells seem to be of one column, −1 if they seem not to be, else 0."""
    if upper.startswith(" ") != lower.startswith(" ") and not (is_number(upper) and is_number(lower)):
        return -1  # prose has a space after each comma
    if _TYPED in upper + lower or is_unknown(upper) or is_unknown(lower):
        return 0
    if is_number(upper) or is_number(lower):
        return 1 if is_number(upper) and is_number(lower) else -1
    shapes = [re.sub(r"\d+", "0", cell.strip().lower()) for cell in (upper, lower)]
    return int(shapes[0] == shapes[1] or all(map(_YES_OR_NO.fullmatch, shapes)))
