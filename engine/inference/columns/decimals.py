"""Telling from a table's other numbers whether the mark in `1,583` or `250.000` is a decimal mark."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...language.model import Symbol
from ...language.types.spellings import DecimalMark
from .arrow import is_text, text_bytes

_PEEK = 1000
# Numbers in which M must be the decimal mark, or G cannot be.
_TELLING = r"\d*M(\d\d?|\d{4,})|(0|\d{4,})M\d{3}|\d{1,3}([G ]\d{3})+M\d+|\d{1,3}([G]\d{3}){2,}"
_COMMA, _POINT = (_TELLING.replace("M", f"[{mark}]").replace("G", other) for mark, other in (",.", ".,"))
_DOUBTFUL, _PADDED, _WHOLE = r"[1-9]\d{0,2}[.,]\d{3}", r"[1-9]\d{0,2}\.\d\d0", r"[1-9]\d*"


def _has(cells: Any, form: str) -> bool:
    """Whether some cell is a number of that form, with any unit after it."""
    return bool(pc.any(pc.match_substring_regex(cells, rf"^\s*[+\-−]?({form})\s*([^\d\s.,][^,]*)?$")).as_py())


class DecimalMarks:
    """What the columns of one table have shown so far. With `wary`, a point that nothing vouches for is in doubt."""

    def __init__(self, given: str | None, wary: bool) -> None:
        self._given, self._wary = given and DecimalMark(given), wary
        self.stored: set[Hashable] = set()
        """The columns in which text stands for a stored number, and so has a decimal point in any language."""
        self._forms: dict[Hashable, set[str]] = defaultdict(set)
        self._used: dict[frozenset[Hashable], dict[Hashable, DecimalMark | None]] = defaultdict(dict)

    def see(self, column: Hashable, array: Any) -> None:
        if self._given or not is_text(array):
            return
        forms, array = self._forms[column], array.cast(pa.large_string()) if array.type == pa.string_view() else array
        for cells in array[:_PEEK], array[_PEEK:]:
            ends, data = text_bytes(cells)
            if (data == ord(",")).any() or (_POINT not in forms and (data == ord(".")).any()):
                sought = (
                    {_COMMA, _POINT, _DOUBTFUL}
                    if forms & {_COMMA, _POINT}
                    else {_COMMA, _POINT, _DOUBTFUL, _PADDED, _WHOLE}
                )
                forms |= {form for form in sought - forms if _has(cells, form)}
            elif _POINT in forms and _DOUBTFUL not in forms:  # a pattern is slow, so it sees only the likely cells
                long = np.flatnonzero(np.diff(ends) > 4)
                likely = long[(data[ends[long + 1] - 4] == ord(".")) | (data[ends[long + 1] - 1] > ord("9"))]
                if _has(cells.take(likely), _DOUBTFUL):
                    forms.add(_DOUBTFUL)

    def of(self, numeric: Mapping[Any, Symbol | None]) -> dict[Any, DecimalMark | None]:
        """The mark of each column that is read as numbers, by its input if it has one. No other column has a say."""
        shown = {
            form for column in numeric for form in self._forms[column] if form != _POINT or column not in self.stored
        }
        marks = {column: self._mark(column, symbol, shown) for column, symbol in numeric.items()}
        used = self._used[frozenset(numeric)]
        for column, mark in marks.items():
            if used.get(column, mark) not in (mark, DecimalMark.EITHER):
                message = "its decimal marks change part of the way down, so earlier numbers such as 1.234 are in doubt"
                raise InputError(message, "give --decimal point or --decimal comma", code="ambiguous-number")
            if _DOUBTFUL in self._forms[column]:
                used[column] = mark
        return marks

    def _mark(self, column: Hashable, symbol: Symbol | None, shown: set[str]) -> DecimalMark | None:
        """A column that shows neither mark follows the others."""
        if column in self.stored and self._given != DecimalMark.POINT:
            return None
        if self._given:
            return self._given
        own = self._forms[column]
        evidence = own & {_COMMA, _POINT} or shown & {_COMMA, _POINT}
        if _COMMA in evidence:
            return DecimalMark.EITHER if _POINT in evidence else DecimalMark.LIKELY_COMMA
        bounds = symbol.type.bounds if symbol else None
        if evidence or (bounds and max(map(abs, bounds)) < 1000):
            return None
        # Whatever writes a quarter of a thousand as `250.000` does not write `900` beside it.
        return DecimalMark.EITHER if self._wary or own >= {_PADDED, _WHOLE} else None
