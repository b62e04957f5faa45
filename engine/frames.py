"""`run_table` for what users hold: a dict of arrays, or a pandas, polars or Arrow frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .errors import InputError
from .inference.columns import Cells, Coded, match_columns, run_columns
from .inference.engine import Engine


def run_table(engine: Engine[Any], table: Any, ranges: bool) -> Any:
    return _run_mapping(engine, table, ranges) if isinstance(table, Mapping) else _run_frame(engine, table, ranges)


def _array(name: str, column: Any) -> Any:
    if isinstance(column, str) or not hasattr(column, "__len__") or getattr(column, "ndim", 1) != 1:
        raise InputError(f"the column `{name}` must be a list or a one-dimensional array")
    if isinstance(column, np.ma.MaskedArray):
        column = column.tolist()
    if isinstance(column, list | tuple) and not {*map(type, column)} <= {int, float}:
        return np.fromiter(column, object, len(column))  # numpy would turn a mixed list into text
    return np.asarray(column)


def _run_mapping(engine: Engine[Any], table: Mapping[Any, Any], ranges: bool) -> dict[str, Any]:
    names, brought = match_columns(engine, table)
    columns = {statement: _array(name, table[name]) for statement, name in names.items()}
    lengths = {len(column): name for name, column in zip(names.values(), columns.values(), strict=True)}
    if len(lengths) > 1:
        raise InputError(
            "the columns differ in length: " + ", ".join(f"`{n}` has {rows}" for rows, n in lengths.items())
        )
    rows = next(iter(lengths)) if lengths else max((len(_array(*item)) for item in table.items()), default=0)
    results = run_columns(engine, columns, brought, rows, ranges)
    return {name: cells.decode() if isinstance(cells, Coded) else cells for name, cells in results.items()}


def _run_frame(engine: Engine[Any], table: Any, ranges: bool) -> Any:
    import narwhals as nw

    try:
        frame = nw.from_native(table, eager_only=True)
    except (TypeError, ValueError) as error:
        wanted = "a dict of columns, or a pandas, polars or Arrow table with distinct column names"
        raise InputError(f"a table is {wanted}: {str(error).splitlines()[0]}") from None
    names, brought = match_columns(engine, frame.columns)
    columns: dict[Any, Cells] = {statement: frame.get_column(name).to_numpy() for statement, name in names.items()}
    results = run_columns(engine, columns, brought, len(frame), ranges)
    series = [
        nw.new_series(name, cells.decode().tolist(), nw.String(), backend=frame.implementation)
        if isinstance(cells, Coded)
        else nw.new_series(name, cells, backend=frame.implementation)
        for name, cells in results.items()
    ]
    return frame.with_columns(series).select(list(results)).to_native()
