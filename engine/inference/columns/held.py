"""Columns as users hold them: lists, and those of numpy, pandas, polars and Arrow.

None of the last three is imported here before it is needed.
"""

import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, printable
from ...language.model import Symbol
from ..atoms import GroundAtom
from .cells import Coded, Dates, encode
from .dates import DateOrders

_PEEK = 1000
_NO_COLUMN = (str, bytes, dict, set)


def is_from(thing: object, module: str, *classes: str) -> bool:
    return any(isinstance(thing, getattr(sys.modules.get(module), name, ())) for name in classes)


def other_columns(table: Any, names: list[Any], read: Collection[Any]) -> Iterator[tuple[Any, Any]]:
    """The other columns, two of which may have one name, and the named levels of a pandas index."""
    if is_from(table, "pandas", "DataFrame"):
        yield from ((name, table.index.get_level_values(at)) for at, name in enumerate(table.index.names) if name)
    if is_from(table, "polars", "DataFrame"):
        table = table.to_dict()
    columns = table.items() if hasattr(table, "items") else zip(names, table.columns, strict=True)
    yield from ((name, column) for name, column in columns if name not in read)


def as_arrow(column: Any) -> Any:
    """A column that no input reads, which may hold anything."""
    import pyarrow as pa

    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        return column
    if is_from(column, "polars", "Series") and not column.dtype.is_object() and "Int128" not in str(column.dtype):
        return column.to_arrow()
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return pa.array([printable(str(cell)) for cell in np.asarray(column, object).ravel()], pa.string())


def row_count(columns: Mapping[Any, Any]) -> int:
    lengths = {}
    for name, column in columns.items():
        if len(getattr(column, "shape", [0])) != 1 or not hasattr(column, "__len__") or isinstance(column, _NO_COLUMN):
            raise InputError(f"the column `{name}` must be a list or a one-dimensional array", code="bad-table")
        lengths[len(column)] = name
    if len(lengths) > 1:
        sizes = ", ".join(f"`{name}` has {rows:,}" for rows, name in lengths.items())
        raise InputError(f"the columns differ in length: {sizes}", code="bad-table")
    series = getattr(sys.modules.get("pandas"), "Series", ())
    indexes = [column.index for column in columns.values() if isinstance(column, series)]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise InputError("the columns differ in their indexes", "align them with pandas.DataFrame", code="bad-table")
    return next(iter(lengths), 0)


def held_cells(symbol: Symbol, column: Any) -> Any:
    """Text that is held as Arrow or as categories is read without making a Python object for each row.

    Arrow text that should spell numbers is returned as it is, until its decimal mark is known.
    """
    if type(column) is np.ndarray:
        return _array_cells(symbol, column)
    if is_from(column, "pandas", "Series"):
        if isinstance(column.dtype, np.dtype):
            return _array_cells(symbol, column.to_numpy())
        if column.dtype == "category":
            return Coded(column.array.codes, list(column.array.categories.to_numpy()))
        if hasattr(column.array, "__arrow_array__"):
            column = column.array.__arrow_array__()
        elif column.dtype.kind == "M":  # with a time zone
            column = as_arrow(column)
    elif is_from(column, "polars", "Series") and not column.dtype.is_object():
        column = (column.cast(str) if str(column.dtype).endswith("Int128") else column).to_arrow()  # Arrow has none
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        from .arrow import input_cells, is_text

        if symbol.type.bounds and is_text(column):
            return column.combine_chunks() if is_from(column, "pyarrow", "ChunkedArray") else column
        return input_cells(symbol, column)
    if isinstance(column, np.ma.MaskedArray):
        column = column.filled(np.nan) if column.dtype.kind == "f" else column.tolist()
    if isinstance(column, np.ndarray):
        return _array_cells(symbol, np.asarray(column))
    return _array_cells(symbol, np.fromiter(column, object, len(column)))  # numpy would turn a mixed list into text


def _array_cells(symbol: Symbol, cells: NDArray[Any]) -> Any:
    """Numbers held as objects or as text are converted at once, if they would otherwise be read one by one."""
    if cells.dtype.kind not in "OUT" or symbol.values:
        return cells
    with suppress(OverflowError, TypeError, ValueError):  # some cell is odd, so all are read one by one
        if len({*cells[:_PEEK].tolist()}) < _PEEK // 20:
            return encode(cells)
        listed = cells.tolist()
        kinds = {*map(type, listed)}
        if kinds <= {int, float, np.float64, type(None)} and symbol.type.bounds:
            return np.array(listed, float)
        if str in kinds and bytes not in kinds and len(listed) > _PEEK:
            import pyarrow as pa

            return held_cells(symbol, pa.array(listed, pa.large_string(), from_pandas=True))
    return encode(cells)


def as_dates(cells: Mapping[GroundAtom, Any], orders: DateOrders) -> dict[GroundAtom, Dates]:
    columns = {atom: x.column if isinstance(x, Dates) else x for atom, x in cells.items()}
    for atom, column in columns.items():
        orders.see(atom, column)
    return {atom: Dates(column, orders.of(atom)) for atom, column in columns.items()}
