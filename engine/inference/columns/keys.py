"""The keys that join two tables, as Arrow text."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import bad_table
from .arrow import readable

_NO_KEYS = "", "?", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "unknown"


def key_text(column: Any) -> Any:
    """Keys are compared as text, so `007` is not `7`. A missing one is null."""
    column = readable(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
    try:
        if pa.types.is_floating(column.type):  # pandas holds whole numbers so, once one is missing
            column = pc.if_else(pc.is_nan(column), None, column).cast(pa.int64())
        text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    except pa.ArrowException:
        raise bad_table(f"its keys are of the type {column.type}", "give them as text or whole numbers") from None
    return pc.if_else(pc.is_in(text, pa.array(_NO_KEYS, text.type)), None, text)


def loosely(keys: Any) -> Any:
    """Without what a spreadsheet or a typist changes: leading zeros, a `.0`, letter case, spaces and hyphens."""
    return pc.replace_substring_regex(pc.utf8_lower(keys), r"^[0\s]+|\.0+$|[\s-]", "")


def positions_among(sought: Any, among: Any) -> NDArray[np.int64]:
    """Where each of a few texts is among many, or −1. Only the few are put in a hash table."""
    few = sought.dictionary_encode()
    found = pc.index_in(among, few.dictionary)
    positions = np.full(len(few.dictionary) + 1, -1, np.int64)
    positions[found.drop_null().to_numpy()] = pc.indices_nonzero(found.is_valid()).to_numpy()
    return np.asarray(positions[few.indices.fill_null(-1).to_numpy()])
