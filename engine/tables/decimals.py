"""Telling from a table's other numbers whether `1,583` has a decimal comma."""

import re
from collections.abc import Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..inference.arrow import is_text, text_bytes
from .batches import Batch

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


def decimal_marks(first: Batch, numeric: Collection[int], given: str | None, delimited: bool) -> list[str | None]:
    """Each column's decimal mark, as `with_point` takes it, from the `numeric` columns of the first rows.

    A column has a comma if it shows commas and no points. One that shows neither follows the others, if they agree.
    """
    commas = {position for position in numeric if not given and _shows(first.columns[position], ",", ".")}
    points = set(first.pointed)
    if commas:
        points |= {position for position in numeric if _shows(first.columns[position], ".", ",")}
    if given == "." or (given and delimited):  # elsewhere 1.234 may be a stored number, whose point groups nothing
        return [",." if given == "," else "."] * len(first.columns)
    if given or (commas and points <= set(first.pointed)):
        commas = set(numeric)
    return ["," if position in commas and position not in points else None for position in range(len(first.columns))]
