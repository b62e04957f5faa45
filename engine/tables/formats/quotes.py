"""Double quotes in CSV: those that enclose a cell, and those that people type, such as inch and ditto marks.

A quote opens a cell only at the cell's start, after any spaces. One that was typed there would take the rows up to
the next quote for a single cell. That is refused where it is plain, and noted where the cell may be meant.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, bad_table

_LOOK_BACK = 4096
_BREAKS, _REST_OF_LINE = re.compile(rb"[\r\n]+"), re.compile(rb"[^\r\n]*")
_INSIDE = rb'(?:[^"]++|"")*+'


def unclosed(line: int) -> InputError:
    return bad_table(f'line {line:,} opens a quote (") that is never closed', "close it or remove it")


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


def with_standard_quotes(
    text: bytes, separator: str, width: int, line: int, doubt: Callable[[Callable[[], str]], object]
) -> bytes:
    """Whole rows of `width` cells, from `line` on, as Arrow can parse them.

    Spaces round a quoted cell are dropped. A cell such as `"Bob" Smith`, which goes on past its quotes, keeps them.
    `doubt` is called for each quoted cell that may be rows of the table, with a way to name its lines.
    """
    if b'"' not in text:
        return text

    def check(opening: int, closing: int) -> None:
        if (plainly := _holds_rows(text, opening, closing, separator.encode(), width)) is False:
            doubt(lambda: lines_of(opening, closing))
        elif plainly:
            message = f'the quotes (") on lines {lines_of(opening, closing)} would join those rows into one cell'
            raise bad_table(message, 'remove them, or write a quote that is part of a cell as in """" or "6"" tall"')

    def lines_of(*places: int) -> str:
        return " and ".join(f"{line + line_breaks(text[:place]):,}" for place in places)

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
    first, last = breaks.searchsorted(openings), breaks.searchsorted(closings)
    found = (first < last) & ((wide[first] & wide[last]) | (data[openings + 1] == ord(separator)))
    yield from zip(openings[found].tolist(), closings[found].tolist(), strict=True)


def _holds_rows(text: bytes, opening: int, closing: int, separator: bytes, width: int) -> bool | None:
    """True if a quoted cell's lines plainly are rows, False if they only may be, and None if they are too narrow."""
    start = text.rfind(b"\n", 0, opening) + 1
    before = text[max(start, text.rfind(b"\r", start, opening) + 1) : opening]
    after = found[0] if (found := _REST_OF_LINE.match(text, closing + 1)) else b""
    first, *between, last = _BREAKS.split(text[opening + 1 : closing])
    ditto = first.lstrip(b" ").startswith(separator)
    closes_alone = not last.strip(b" ") or last.rstrip(b" ").endswith(separator)
    if ditto and closes_alone:
        return True
    if width < 2 or min(line.count(separator) for line in (before + first, *between, last + after)) < width - 1:
        return None
    if ditto or (closes_alone and not first.strip()):
        return True
    # Rows have no space after each comma, as prose has, and more than the one comma that may end an address's line.
    below = [line for line in (*between, last) if separator + b" " not in line]
    whole = sum(line.count(separator) == width - 1 > 1 for line in below[: len(between)])
    upper, lower = (line.partition(separator)[0] for line in (before, *(below[:1] or [b""])))
    counts_on = upper.isdigit() and len(upper) < 20 and lower == b"%d" % (int(upper) + 1)
    return (first + last).count(separator) == width - 1 and (counts_on or 2 * whole > len(between))
