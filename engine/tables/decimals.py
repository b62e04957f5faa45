"""Telling from a table's other numbers whether `1,583` has a decimal comma."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..inference.arrow import text_bytes

# Numbers in which the mark cannot be grouping thousands.
_DECIMAL = r"^\s*[+\-−]?((\d*M(\d\d?|\d{4,})|(0|\d{4,})M\d{3})|\d{1,3}(G\d{3})+M\d+)\s*[%a-zA-Z]*\s*$"


def _shows(column: Any, mark: str, other: str) -> bool:
    if column.type != pa.string() or mark.encode() not in text_bytes(column)[1].tobytes():
        return False
    pattern = _DECIMAL.replace("M", f"[{mark}]").replace("G", f"[{other} ]")
    return any(pc.any(pc.match_substring_regex(cells, pattern)).as_py() for cells in (column[:100], column))


def decimal_marks(columns: Sequence[Any], separator: str, given: str | None) -> list[str | None]:
    """A comma for each column that shows decimal commas and no decimal points.

    Unless commas separate the cells, a column that shows neither follows the others.
    """
    if given:
        return [given] * len(columns)
    commas = [_shows(column, ",", ".") for column in columns]
    shared = any(commas) and separator not in ("", ",")
    return [
        "," if (comma or shared) and not _shows(column, ".", ",") else None
        for column, comma in zip(columns, commas, strict=True)
    ]
