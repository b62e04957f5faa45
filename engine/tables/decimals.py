"""Telling from a table's other numbers whether the mark in `1,583` or `250.000` is a decimal mark."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..inference.columns.arrow import is_text, text_bytes
from .batches import Batch, Contents

# Numbers in which M must be the decimal mark, or G cannot be.
_FORMS = r"\d*M(\d\d?|\d{4,})", r"(0|\d{4,})M\d{3}", r"\d{1,3}([G ]\d{3})+M\d+", r"\d{1,3}([G]\d{3}){2,}"
_TELLING = rf"^\s*[+\-−]?({'|'.join(_FORMS)})\s*[%a-zA-Z]*\s*$"


def _shows(column: Any, mark: str, other: str) -> bool:
    if not is_text(column):
        return False
    data = text_bytes(column := column.cast(pa.string()))[1].tobytes()
    if mark.encode() not in data and not re.search(rb"\%b\d\d\d\%b" % (other.encode(), other.encode()), data):
        return False
    pattern = _TELLING.replace("M", f"[{mark}]").replace("G", other)
    return any(pc.any(pc.match_substring_regex(cells, pattern)).as_py() for cells in (column[:100], column))


def decimal_marks(contents: Contents, first: Batch, given: str | None, numeric: Collection[int]) -> list[str | None]:
    """Each column's decimal mark, as `with_point` takes it, from the `numeric` columns of the first rows.

    A column has a comma if it shows commas and no points. One that shows neither follows the others, if they agree.
    """
    positions, names = range(len(first.columns)), set(contents.names)
    results = {position for position, name in enumerate(contents.names) if f"{name}_settled" in names}
    pointed = {*first.pointed, *results}  # our own results have points, whatever the columns beside them have
    if given == ".":
        return ["."] * len(positions)
    if given and contents.separator:  # elsewhere 1.234 may be a stored number, whose point groups nothing
        return [None if position in pointed else ",." for position in positions]

    @cache
    def has_commas(position: int) -> bool:
        return _shows(first.columns[position], ",", ".")

    @cache
    def has_points(position: int) -> bool:
        return _shows(first.columns[position], ".", ",")

    def expects_commas() -> bool:
        """Semicolons separate cells where commas are decimal marks. Other columns may show them too."""
        if contents.separator == ";":
            return any(map(has_commas, positions)) or not any(map(has_points, positions))
        return any(map(has_commas, positions)) and not any(map(has_points, set(positions) - pointed))

    written = set(numeric) - pointed
    marks: dict[int, str] = {}
    if given or (any(map(has_commas, numeric)) and not any(map(has_points, written))):
        marks = dict.fromkeys(written, ",")
    else:
        for position in (position for position in written if not has_points(position)):
            if has_commas(position):
                marks[position] = ","
            elif expects_commas():  # enough to put `250.000` in doubt, but not to settle `1,583`
                marks[position] = "?"
    return [marks.get(position) for position in positions]
