"""Columns as the bytes of CSV rows, with quotes only where they are needed and no cell that is a formula.

Arrow's own writer puts every text cell in quotes, and spells a repeated number again for each row.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inference.columns.arrow import text_bytes

_OPENS_FORMULA = np.zeros(256, bool)
_OPENS_FORMULA[list(b"=+-@\t\r\n '")] = True
_FORMULA = r"^'*(\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^'*\s*[+-]?[\d.,' ]*([eE][+-]?\d+)?%?$"
"""A signed number, or a dash alone."""
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"|NaN|-?Infinity')
_CONSTANTS = {"NaN": "null", "Infinity": '"inf"', "-Infinity": '"-inf"'}
_PEEK = 512
_LEAST_REPEATS = 32


def as_text(column: Any) -> Any:
    """Any Arrow array as `string`. Lists and structures become JSON, and bytes that are not text hexadecimal."""
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        spelt = _json if pa.types.is_nested(column.type) else _plain
        return pa.array([None if value is None else spelt(value) for value in column.to_pylist()], pa.string())


def _plain(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def _json(value: object) -> str:
    return strict_json(json.dumps(value, ensure_ascii=False, default=_plain))


def strict_json(text: str) -> str:
    """JSON as Python writes it, without the NaN and Infinity that other readers refuse."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_CONSTANT.sub(lambda found: _CONSTANTS.get(found[0], found[0]), text)


class _Piece(NamedTuple):
    """Part of each row: `text`, or `text[codes]` where few distinct ones are repeated."""

    text: Any
    codes: Any = None


def csv_rows(columns: Sequence[Any], separator: str) -> memoryview:
    pieces = [_piece(columns[0], separator)]
    for column in columns[1:]:
        left, right = pieces[-1], _piece(column, separator)
        repeated = left.codes is not None and right.codes is not None
        if repeated and len(left.text) * len(right.text) * _LEAST_REPEATS <= len(column):
            pieces[-1] = _paired(left, right, separator)
        else:
            pieces.append(right)
    pieces[-1] = pieces[-1]._replace(text=joined([pieces[-1].text, "\n"], ""))
    parts = [text if codes is None else text.take(codes) for text, codes in pieces]
    return text_bytes(joined(parts, separator))[1].data


def _paired(left: _Piece, right: _Piece, separator: str) -> _Piece:
    """Two neighbours as one, by spelling each pair of their texts once."""
    firsts, seconds = np.divmod(np.arange(len(left.text) * len(right.text)), len(right.text))
    text = joined([left.text.take(firsts), right.text.take(seconds)], separator)
    return _Piece(text, left.codes * np.int32(len(right.text)) + right.codes)


def joined(parts: Sequence[Any], separator: str) -> Any:
    return pc.binary_join_element_wise(*parts, separator, null_handling="replace")


def _piece(column: Any, separator: str) -> _Piece:
    kind = column.type
    if pa.types.is_boolean(kind) and not column.null_count:
        return _Piece(pa.array(["false", "true"]), column.to_numpy(zero_copy_only=False).view(np.int8))
    if pa.types.is_float64(kind) and len(column) > _PEEK and len(column[:_PEEK].unique()) < 0.9 * _PEEK:
        column = column.dictionary_encode()
    if not pa.types.is_dictionary(column.type):
        return _Piece(_spelt(column, separator))
    text, codes = _spelt(column.dictionary, separator), column.indices.cast(pa.int32())
    if codes.null_count:
        text, codes = pa.concat_arrays([text, pa.array([""])]), codes.fill_null(len(text))
    return _Piece(text, codes.to_numpy())


def _spelt(column: Any, separator: str) -> Any:
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return as_text(column)
    return _quoted(_defused(as_text(column)), separator)


def _formulas(text: Any) -> Any:
    """Which cells a spreadsheet would run, once any apostrophes before them are gone. None if there are none."""
    ends, data = text_bytes(text)
    if not len(data) or not _OPENS_FORMULA.take(data.take(ends[:-1], mode="clip")).any():
        return None
    found = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return found if found.true_count else None


def _defused(text: Any) -> Any:
    """An apostrophe goes before whatever a spreadsheet would run as a formula."""
    formulas = _formulas(text)
    return text if formulas is None else pc.if_else(formulas, joined(["'", text], ""), text)


def without_apostrophes(text: Any) -> Any:
    """Cells as they were before they were written, so that `'+ve` is `+ve` again."""
    marked = pc.starts_with(text, "'")
    if not marked.true_count or (formulas := _formulas(text)) is None:
        return text
    return pc.if_else(pc.and_(marked, formulas), pc.utf8_slice_codeunits(text, 1), text)


def _quoted(text: Any, separator: str) -> Any:
    # A spreadsheet may split at a semicolon or tab too, and what follows could be a formula.
    special = separator + '";\t\r\n'
    data = text_bytes(text)[1].tobytes()
    if not any(mark in data for mark in special.encode()):
        return text
    quoted = joined(['"', pc.replace_substring(text, '"', '""'), '"'], "")
    return pc.if_else(pc.match_substring_regex(text, f"[{special}]"), quoted, text)
