"""`run_table` for what users hold: a dict of arrays, or a pandas, polars, Arrow or Dask table.

No such library is imported here before the user has imported it.
"""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .inference.atoms import GroundAtom
from .inference.cases.subjects import Subjects
from .inference.columns.headers import input_positions
from .inference.columns.matching import NOTHING_FIXED, Fixed, MissingColumns, match_columns, read_fixed
from .inference.columns.running import Cells, Coded, run_columns
from .inference.engine import Engine
from .language.model import Symbol
from .result import engine_of

_PEEK = 1000
_NO_COLUMN = (str, bytes, dict, set)
_LAST_MATCH: WeakKeyDictionary[Engine[Any], tuple[Any, ...]] = WeakKeyDictionary()
"""Each rulebase's latest column names and what they matched, since small tables tend to come in streams."""


def run_table(engine: Engine[Any], table: Any, ranges: bool, answers: Mapping[str, Any] | None = None) -> Any:
    fixed = NOTHING_FIXED if answers is None else read_fixed(engine.model, answers)
    return _run(engine, ranges, fixed, table)


def _run(engine: Engine[Any], ranges: bool, fixed: Fixed, table: Any) -> Any:
    results = partial(_results, engine, ranges, fixed)
    if isinstance(table, Mapping):
        return {name: _decoded(cells) for name, cells in results(table, list(table), None).items()}
    if _is(table, "pandas", "DataFrame"):
        whole = _with_index(engine, table, table.index.names)
        return _pandas_frame(results(whole, list(whole.columns), len(table)), table.index)
    if _is(table, "polars", "DataFrame"):
        return _polars_frame(results(table, table.columns, len(table)))
    if _is(table, "pyarrow", "Table", "RecordBatch"):
        from .inference.columns.arrow import plain_array

        columns = results(table, table.column_names, len(table))
        return table.from_arrays([*map(plain_array, columns.values())], list(columns))
    if _is(table, "dask.dataframe", "DataFrame"):
        return _dask_frame(engine, ranges, fixed, table)
    advice = "; call its collect() first" if _is(table, "polars", "LazyFrame") else ""
    kinds = "a dict of columns, or a pandas, polars, Arrow or Dask table"
    raise InputError(f"a table is {kinds}, not {type(table).__name__}{advice}")


def _is(thing: object, module: str, *classes: str) -> bool:
    return any(isinstance(thing, getattr(sys.modules.get(module), name, ())) for name in classes)


def _with_index(engine: Engine[Any], frame: Any, levels: Sequence[Any]) -> Any:
    """A pandas frame in which each level of the index that is named after an input is a column too."""
    if not (named := [name for name in levels if isinstance(name, str)]):
        return frame
    inputs = input_positions(engine.model, named, {})
    columns = input_positions(engine.model, [*map(str, frame.columns)], {}) if inputs else {}
    wanted = [named[position] for key, position in inputs.items() if key not in columns]
    return frame.reset_index(wanted) if wanted else frame


def _match(engine: Engine[Any], names: list[Any], fixed: Fixed) -> tuple[dict[GroundAtom, Any], Subjects]:
    asked = names, list(fixed.answers), fixed.whole, fixed.empty
    if (last := _LAST_MATCH.get(engine)) is None or last[0] != asked:
        try:
            last = _LAST_MATCH[engine] = asked, *match_columns(engine, names, (), fixed)
        except MissingColumns as error:
            name, answer = error.default or ("INPUT", "ANSWER")
            ways = f"Rename a column, or give every row an answer with answers={{{name!r}: {answer!r}}}"
            more = ", or pass only the inputs' columns" if error.default else ""
            raise InputError(f"{error}. {ways}{more}") from None
    return last[1], last[2]


def _results(
    engine: Engine[Any], ranges: bool, fixed: Fixed, table: Any, names: list[Any], rows: int | None
) -> dict[str, Cells]:
    found, subjects = _match(engine, names, fixed)
    columns = {name: table[name] for name in found.values() if name not in fixed.answers}
    if rows is None:
        rows = _length(columns or table)
    cells = {
        key: _cells(engine.model.symbols[key.name], columns[name])
        if name in columns
        else Coded(np.zeros(rows, np.intp), [fixed.answers[name]])
        for key, name in found.items()
    }
    return run_columns(engine, cells, subjects, rows, ranges)


def _length(columns: Mapping[Any, Any]) -> int:
    lengths = {}
    for name, column in columns.items():
        if len(getattr(column, "shape", [0])) != 1 or not hasattr(column, "__len__") or isinstance(column, _NO_COLUMN):
            raise InputError(f"the column `{name}` must be a list or a one-dimensional array")
        lengths[len(column)] = name
    if len(lengths) > 1:
        sizes = ", ".join(f"`{name}` has {rows:,}" for rows, name in lengths.items())
        raise InputError(f"the columns differ in length: {sizes}")
    return next(iter(lengths), 0)


def _cells(symbol: Symbol, column: Any) -> Cells:
    """Text that is held as Arrow or as categories is read without making a Python object for each row."""
    if type(column) is np.ndarray:
        return _array_cells(symbol, column)
    if _is(column, "pandas", "Series"):
        if isinstance(column.dtype, np.dtype):
            return _array_cells(symbol, column.to_numpy())
        if column.dtype == "category":
            return Coded(column.array.codes, list(column.array.categories.to_numpy()))
        if hasattr(column.array, "__arrow_array__"):
            column = column.array.__arrow_array__()
    elif _is(column, "polars", "Series") and not column.dtype.is_object():
        column = (column.cast(str) if str(column.dtype).endswith("Int128") else column).to_arrow()  # Arrow has none
    if _is(column, "pyarrow", "Array", "ChunkedArray"):
        from .inference.columns.arrow import input_cells

        return input_cells(symbol, column)
    if isinstance(column, np.ma.MaskedArray):
        column = column.filled(np.nan) if column.dtype.kind == "f" else column.tolist()
    if isinstance(column, np.ndarray):
        return _array_cells(symbol, np.asarray(column))
    return _array_cells(symbol, np.fromiter(column, object, len(column)))  # numpy would turn a mixed list into text


def _array_cells(symbol: Symbol, cells: NDArray[Any]) -> Cells:
    """Numbers held as objects or as text are converted at once, if they would otherwise be read one by one."""
    if cells.dtype.kind not in "OUT" or symbol.values:
        return cells
    with suppress(OverflowError, TypeError, ValueError):  # some cell is odd, so all are read one by one
        if len({*cells[:_PEEK].tolist()}) < _PEEK // 20:
            return cells
        listed = cells.tolist()
        kinds = {*map(type, listed)}
        if kinds <= {int, float, np.float64, type(None)}:
            return np.array(listed, float)
        if str in kinds and bytes not in kinds and len(listed) > _PEEK:
            import pyarrow as pa

            return _cells(symbol, pa.array(listed, pa.large_string(), from_pandas=True))
    return cells


def _decoded(cells: Cells) -> Any:
    return cells.decode() if isinstance(cells, Coded) else cells


def _pandas_frame(results: Mapping[str, Cells], index: Any) -> Any:
    import pandas as pd

    # Left to itself, pandas would scan each column of objects, and turn a choice's None into NaN.
    columns = {
        name: pd.Series(cells.decode(), index, object, copy=False) if isinstance(cells, Coded) else cells
        for name, cells in results.items()
    }
    return pd.DataFrame(columns, index, copy=False)


def _polars_frame(results: Mapping[str, Cells]) -> Any:
    import polars as pl

    return pl.DataFrame(
        [
            pl.Series(name, [*cells.labels, None], pl.String).gather(cells.codes)
            if isinstance(cells, Coded)
            else pl.Series(name, cells)
            for name, cells in results.items()
        ]
    )


def _dask_frame(engine: Engine[Any], ranges: bool, fixed: Fixed, table: Any) -> Any:
    """Nothing is computed yet, but a missing column is an error at once. Only the inputs' columns are ever read."""
    meta = _with_strings(_run(engine, ranges, fixed, table._meta))
    positions = input_positions(engine.model, [*map(str, table.columns)], {})
    inputs = table[[table.columns[position] for position in positions.values()]]
    sources = engine.model.texts
    return inputs.map_partitions(partial(_run_partition, sources, ranges, fixed), meta=meta, enforce_metadata=False)


def _run_partition(sources: tuple[tuple[str, str], ...], ranges: bool, fixed: Fixed, partition: Any) -> Any:
    return _with_strings(_run(engine_of(sources), ranges, fixed, partition))


def _with_strings(frame: Any) -> Any:
    """Dask can neither send nor save a column of objects well."""
    return frame.astype({name: "string[pyarrow]" for name, kind in frame.dtypes.items() if kind.kind == "O"})
