"""Arrow arrays as the cells that `run_columns` reads, with no Python object for each row."""

from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...language.model import Symbol
from ...language.types.spellings import UNKNOWN_WORDS, DecimalMark
from .cells import Cells, Coded, Dates, Mixed, Truths

_PEEK = 32


def text_bytes(text: Any) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Of a `string` or `large_string` array: where each cell starts and the last ends, and all the cells' bytes."""
    if not len(text):
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    _, offsets, data = text.buffers()
    size = 4 if text.type == pa.string() else 8
    ends = np.frombuffer(offsets, f"i{size}", len(text) + 1, size * text.offset)
    return ends - ends[0] if ends[0] else ends, np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]


def is_text(array: Any) -> bool:
    return array.type in (pa.string(), pa.large_string(), pa.string_view())


def readable(array: Any) -> Any:
    """An array in a type that Arrow can compute with, and whose values Python can hold without pandas."""
    if getattr(array.type, "extension_name", None) == "arrow.uuid":
        return uuid_text(array)
    kind = _readable_type(array.type)
    return array if kind == array.type else array.cast(kind, safe=False)


def uuid_text(array: Any) -> Any:
    values = getattr(array, "storage", array).to_pylist()
    return pa.array([None if value is None else str(UUID(bytes=value)) for value in values], pa.string())


def _readable_type(kind: Any) -> Any:
    if kind == pa.string_view():
        return pa.large_string()
    if getattr(kind, "unit", None) == "ns":  # as text, a duration would be a plain number
        return pa.duration("us") if pa.types.is_duration(kind) else pa.string()
    if pa.types.is_dictionary(kind) and pa.types.is_floating(kind.value_type):
        return kind.value_type
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _readable_type(kind.value_type), kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_readable_type(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_readable_type(kind.key_type), _readable_type(kind.item_type))
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    if is_list and (item := _readable_type(kind.value_type)) != kind.value_type:
        return pa.large_list(item)
    return kind


def arrow_array(cells: Cells) -> Any:
    """A result column. Having no value is null, and a choice is a dictionary array."""
    if isinstance(cells, Truths):
        return pa.array(cells.codes > 0, mask=cells.codes < 0)
    if isinstance(cells, Coded):
        codes = pa.array(cells.codes, mask=cells.codes < 0)
        return pa.DictionaryArray.from_arrays(codes, pa.array(cells.labels, pa.string()), safe=False)
    return pa.array(cells, from_pandas=True)


def plain_array(cells: Cells) -> Any:
    """A result column as `run_table` gives it. A number with no value is NaN, and a choice is text."""
    if isinstance(cells, Truths):
        return arrow_array(cells)
    return arrow_array(cells).dictionary_decode() if isinstance(cells, Coded) else pa.array(cells)


def input_cells(symbol: Symbol, array: Any, decimal: DecimalMark | None = None) -> Cells:
    if not symbol.type.is_date:
        return arrow_cells(array, symbol.type.bounds is not None, decimal)
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
        return Dates(array)
    return Dates(readable(array) if is_text(array) else coded(readable(array)))


def arrow_cells(array: Any, numeric: bool, decimal: DecimalMark | None = None) -> NDArray[Any] | Coded | Mixed:
    """`numeric` says that text is expected to spell numbers, with `decimal` as their mark if that is known."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.null_count == len(array):
        return Coded(np.full(len(array), -1), [])
    array = readable(array)
    if pa.types.is_floating(array.type) or (pa.types.is_integer(array.type) and numeric):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    if pa.types.is_boolean(array.type):
        return Coded(array.cast(pa.int8()).fill_null(-1).to_numpy(), [False, True])
    if numeric and pa.types.is_decimal(array.type):
        array, decimal = array.cast(pa.string()), None
    if numeric and is_text(array):
        return _spelt_numbers(array, decimal)
    return coded(array, decimal)


def coded(array: Any, decimal: DecimalMark | None = None) -> Coded:
    if not (is_text(array) or pa.types.is_integer(array.type) or pa.types.is_dictionary(array.type)):
        return Coded(np.arange(len(array)), array.to_pylist())
    array = readable(array).dictionary_encode()
    codes = array.indices.cast(pa.int32()).fill_null(-1) if array.null_count else array.indices
    return Coded(codes.to_numpy(), array.dictionary.to_pylist(), decimal)


def _spelt_numbers(text: Any, decimal: DecimalMark | None) -> NDArray[Any] | Coded | Mixed:
    """Arrow reads the plain numbers. The other cells are left to the input's type, once for each distinct one."""
    comma = decimal in (DecimalMark.COMMA, DecimalMark.LIKELY_COMMA)
    fraction = "" if decimal is DecimalMark.EITHER else rf"([{',' if comma else '.'}]\d+)?"
    pattern = rf"^[+-]?\d+{fraction}([eE][+-]?\d+)?$"
    ends, data = text_bytes(text)
    # A failed cast is slow, so the cells that plainly are not numbers are set aside first.
    if data.min(initial=ord("+")) >= ord("+") and data.max(initial=0) <= ord("9"):
        plain = pa.array(ends[1:] != ends[:-1])
    else:
        text = pc.ascii_trim_whitespace(text) if (data <= ord(" ")).any() else text
        if not pc.any(pc.match_substring_regex(text[:_PEEK], pattern)).as_py():
            few = coded(text, decimal)
            if len(few.labels) <= _PEEK:
                return few
        plain = pc.invert(pc.is_in(text, pa.array([*UNKNOWN_WORDS, "NA", "N/A", None], text.type)))
    pointed = text if decimal in (None, DecimalMark.POINT) else pc.replace_substring(text, ".", "_")
    pointed = pc.replace_substring(pointed, ",", ".") if comma else pointed
    try:
        numbers = _cast(pointed, plain)
    except pa.ArrowInvalid:
        numbers = _cast(pointed, pc.match_substring_regex(text, pattern).fill_null(False))
    odd = np.flatnonzero(~np.isfinite(numbers))
    return Mixed(numbers, odd, coded(text.take(odd), decimal)) if len(odd) else numbers


def _cast(text: Any, plain: Any) -> NDArray[np.float64]:
    kept = text if plain.true_count == len(text) else pc.if_else(plain, text, None)
    return np.asarray(kept.cast(pa.float64()).to_numpy(zero_copy_only=False))
