"""`run_table` for what users hold: a dict of arrays, or a pandas, polars, Arrow or Dask table.

No such library is imported here before the user has imported it.
"""

import sys
import warnings
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, bad_option, bad_table, printable
from .inference.atoms import GroundAtom
from .inference.cases.subjects import Subjects, unrecognised
from .inference.columns.apart import CaseColumns, run_apart
from .inference.columns.cells import Cells, Coded, Dates, Mixed, Truths, constant, encode
from .inference.columns.dates import DateOrders
from .inference.columns.headers import find_column, input_positions, is_whole
from .inference.columns.matching import (
    NOTHING_FIXED,
    Fixed,
    MissingColumns,
    from_clock,
    has_lists,
    match_columns,
    read_fixed,
    unconfirmed_defaults,
    without_column,
)
from .inference.columns.units import ColumnUnit, column_unit
from .inference.engine import Engine
from .language.model import Model, Symbol
from .language.types.spellings import DecimalMark, may_be_grouped
from .phrases import listed
from .result import engine_of

if TYPE_CHECKING:
    from .inference.columns.items import Items

_PEEK = 1000
_NO_COLUMN = (str, bytes, dict, set)
_LAST_MATCH: WeakKeyDictionary[Engine[Any], tuple[Any, "_Match"]] = WeakKeyDictionary()
"""Each rulebase's latest column names and what they matched, since small tables tend to come in streams."""


class _Options(NamedTuple):
    ranges: bool
    fixed: Fixed
    decimal: str | None
    partition: bool = False
    """Whether these rows are only a part of their table."""
    items: Sequence["Items"] = ()
    key: Any = None


def run_table(
    engine: Engine[Any],
    table: Any,
    ranges: bool,
    answers: Mapping[str, Any] | None,
    decimal: str | None,
    items: Mapping[str, Any] | None = None,
    key: str | None = None,
) -> Any:
    if decimal not in (None, DecimalMark.POINT, DecimalMark.COMMA):
        raise InputError(f"{decimal!r} is not a decimal mark", 'give "." or ","')
    fixed = read_fixed(engine.model, answers or {}) if answers is not None or engine.model.clocked else NOTHING_FIXED
    if not items and key is None:
        return _run(engine, _Options(ranges, fixed, decimal), table)
    if not isinstance(items, Mapping) or key is None:
        raise bad_option("`items` and `key` go together", 'as in items={"takes": drugs}, key="mrn"')
    if any(_is(x, "dask.dataframe", "DataFrame") for x in (table, *items.values())):
        raise bad_option("`items` is for tables in memory", "with Dask, group the items into a column of lists")
    tables = [_items(engine.model, name, rows, key, decimal) for name, rows in items.items()]
    results = _run(engine, _Options(ranges, fixed, decimal, False, tables, key), table)
    for line in (line for x in tables for line in x.notes(f"give answers={{{x.symbol.name!r}: []}}")):
        warnings.warn(line, stacklevel=3)
    return results


def _items(model: Model, name: str, table: Any, key: str, decimal: str | None) -> "Items":
    from .inference.columns.decimals import DecimalMarks
    from .inference.columns.items import Items, item_columns, list_input

    symbol, label = list_input(model, name), f"the items of `{name}`"
    if not (isinstance(table, Mapping) or hasattr(table, "columns")):
        raise bad_table(f"{label} must be a table, not {type(table).__name__}")
    pairs = list(_unread(table, getattr(table, "column_names", []), ()))
    names = [str(name) for name, _ in pairs]
    try:
        columns = item_columns(model, symbol, names, key, {})
        _length({names[at]: pairs[at][1] for at in columns.positions if isinstance(table, Mapping)})
    except InputError as error:
        raise error.at(label) from None
    batch = {at: _as_arrow(pairs[at][1]) for at in columns.positions}
    return Items(model, label, names, columns, [batch], DecimalMarks(decimal, False))


def _run(engine: Engine[Any], options: _Options, table: Any) -> Any:
    results = partial(_results, engine, options)
    if isinstance(table, Mapping):
        return {name: _decoded(cells) for name, cells in results(table, list(table), None).items()}
    if _is(table, "pandas", "DataFrame"):
        whole = _with_index(engine, table)
        return _pandas_frame(results(whole, list(whole.columns), len(table)), table.index)
    if _is(table, "polars", "DataFrame"):
        return _polars_frame(results(table, table.columns, len(table)))
    if _is(table, "pyarrow", "Table", "RecordBatch"):
        from .inference.columns.arrow import plain_array

        columns = results(table, table.column_names, len(table))
        return table.from_arrays([*map(plain_array, columns.values())], list(columns))
    if _is(table, "dask.dataframe", "DataFrame"):
        return _dask_frame(engine, options, table)
    advice = "call its collect() first" if _is(table, "polars", "LazyFrame") else ""
    kinds = "a dict of columns, or a pandas, polars, Arrow or Dask table"
    raise InputError(f"a table is {kinds}, not {type(table).__name__}", advice, code="bad-table")


def _is(thing: object, module: str, *classes: str) -> bool:
    return any(isinstance(thing, getattr(sys.modules.get(module), name, ())) for name in classes)


def _with_index(engine: Engine[Any], frame: Any) -> Any:
    """A pandas frame in which each level of the index that is named after an input is a column too."""
    if not (named := [name for name in frame.index.names if isinstance(name, str)]):
        return frame
    inputs = input_positions(engine.model, named, {})
    columns = input_positions(engine.model, [*map(str, frame.columns)], {}) if inputs else {}
    wanted = [named[position] for key, position in inputs.items() if key not in columns]
    return frame.reset_index(wanted) if wanted else frame


class _Match(NamedTuple):
    """What follows from a table's column names."""

    found: dict[GroundAtom, Any]
    subjects: Subjects
    defaulted: list[Symbol]
    units: dict[GroundAtom, ColumnUnit]
    whole: set[GroundAtom]
    has_lists: bool


def _match(engine: Engine[Any], names: list[Any], fixed: Fixed) -> _Match:
    asked, model = (names, list(fixed.answers), fixed.whole, fixed.empty), engine.model
    if (last := _LAST_MATCH.get(engine)) is None or last[0] != asked:
        found, subjects = match_columns(engine, names, (), fixed)
        defaulted = unconfirmed_defaults(engine, found, subjects, fixed)
        units = {x: unit for x, name in found.items() if (unit := column_unit(model.symbols[x.name], str(name)))}
        whole = {atom for atom in found if is_whole(model, atom)}
        last = _LAST_MATCH[engine] = asked, _Match(found, subjects, defaulted, units, whole, has_lists(model, found))
    return last[1]


def _results(
    engine: Engine[Any], options: _Options, table: Any, names: list[Any], rows: int | None
) -> dict[str, Cells]:
    answers, symbols, key, keys, joined = options.fixed.answers, engine.model.symbols, None, None, []
    if options.items:
        key, keys = _key_column(table, names, options.key)
        joined = [symbol.name for items in options.items for symbol in items.inputs]
    try:
        match = _match(engine, [name for name in names if name != key] + joined if joined else names, options.fixed)
        own = {atom: name for atom, name in match.found.items() if name not in answers and name not in joined}
        columns = {name: table[name] for name in own.values()}
        for name, column in _unread(table, names, {*columns, key}) if match.defaulted else ():
            from .inference.columns.unread import refuse_unread

            refuse_unread(engine.model, match.defaulted, str(name), _as_arrow(column))
    except MissingColumns as error:
        name, answer = error.default or ("INPUT", "ANSWER")
        ways = ["rename a column", f"give every row an answer with answers={{{name!r}: {answer!r}}}"]
        raise error.advised([*ways, "pass only the inputs' columns"] if error.default else ways) from None
    if rows is None:
        rows = _length((columns | {key: table[key]} if joined else columns) or table)
    cells = {atom: _cells(symbols[atom.name], columns[name]) for atom, name in own.items() if atom not in match.whole}
    cells = _with_decimal_marks(symbols, cells, options, isinstance(table, CaseColumns), match.units)
    cells |= {atom: unit.converted(cells[atom]) for atom, unit in match.units.items() if atom in cells}
    if engine.model.has_dates:
        cells |= _as_dates({atom: column for atom, column in cells.items() if symbols[atom.name].type.is_date})
    for atom, name in match.found.items() if answers else ():
        if name in answers:
            cells[atom] = [answers[name]] * rows if atom in match.whole else constant(answers[name], rows)
    absent = {}
    if isinstance(table, CaseColumns):
        absent = {atom: table.absent[name] for atom, name in match.found.items() if name in table.absent}
    if match.has_lists:
        from .inference.columns.rows import RowRunner

        lists = {atom: columns[name] for atom, name in own.items() if atom in match.whole}
        more, faults = _lists(engine.model, options, lists, match.units, keys)
        runner = RowRunner(engine, options.ranges, shared=without_column(options.fixed, match.found))
        results, new = runner.run(cells | more, absent, rows, faults), list(runner.new_names)
    else:
        cells |= from_clock(options.fixed, cells, rows)
        results = run_apart(engine, cells, match.subjects, absent, rows, ranges=options.ranges)
        new = unrecognised(match.subjects) if match.subjects else []
    if new and not options.partition and not isinstance(table, CaseColumns):  # `Cases` has notes in place of a warning
        warnings.warn(f"names that no rule knows: {listed(new)}", stacklevel=5)
    return results


def _lists(
    model: Model,
    options: _Options,
    columns: Mapping[GroundAtom, Any],
    units: Mapping[GroundAtom, ColumnUnit],
    keys: Any,
) -> tuple[dict[GroundAtom, Any], dict[int, str]]:
    """The whole lists in some columns and in the tables of items, and their faults."""
    from .inference.columns.lists import ListReader

    cells, faults = dict[GroundAtom, Any](), dict[int, str]()
    if options.items:
        from .inference.columns.items import joined_lists

        cells, faults = joined_lists(options.items, keys, options.fixed.whole)
    for atom, column in columns.items():
        reader = ListReader(model, model.symbols[atom.name], units.get(atom))
        cells[atom], more = reader.read(
            column.to_list() if _is(column, "polars", "Series") else column, options.decimal
        )
        faults = more | faults
    return cells, faults


def _key_column(table: Any, names: list[Any], key: str) -> tuple[Any, Any]:
    """Its name as the table has it, and its cells. It may be a level of a pandas index."""
    columns = {str(name): (name, column) for name, column in _unread(table, names, ())}
    name, column = columns[find_column(columns, key)]
    return name, _as_arrow(column)


def _as_dates(cells: Mapping[GroundAtom, Any]) -> dict[GroundAtom, Dates]:
    columns, orders = {atom: x.column if isinstance(x, Dates) else x for atom, x in cells.items()}, DateOrders()
    for atom, column in columns.items():
        orders.see(atom, column)
    return {atom: Dates(column, orders.of(atom)) for atom, column in columns.items()}


def _unread(table: Any, names: list[Any], read: Collection[Any]) -> Iterator[tuple[Any, Any]]:
    """The other columns, two of which may have one name, and the named levels of a pandas index."""
    if _is(table, "pandas", "DataFrame"):
        yield from ((name, table.index.get_level_values(at)) for at, name in enumerate(table.index.names) if name)
    if _is(table, "polars", "DataFrame"):
        table = table.to_dict()
    columns = table.items() if hasattr(table, "items") else zip(names, table.columns, strict=True)
    yield from ((name, column) for name, column in columns if name not in read)


def _as_arrow(column: Any) -> Any:
    """A column that no input reads, which may hold anything."""
    import pyarrow as pa

    if _is(column, "pyarrow", "Array", "ChunkedArray"):
        return column
    if _is(column, "polars", "Series") and not column.dtype.is_object() and "Int128" not in str(column.dtype):
        return column.to_arrow()
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return pa.array([printable(str(cell)) for cell in np.asarray(column, object).ravel()], pa.string())


def _with_decimal_marks(
    symbols: Mapping[str, Symbol],
    cells: dict[GroundAtom, Any],
    options: _Options,
    settled: bool,
    converted: Container[GroundAtom],
) -> dict[GroundAtom, Any]:
    """Numbers that are held as text follow the same rule as in a file, unless a file has `settled` them already."""
    numeric = np.ndarray, Mixed
    texts = {x: own for x, own in cells.items() if not isinstance(own, numeric) and symbols[x.name].type.bounds}
    words = {x: [w for w in own.labels if isinstance(w, str)] for x, own in texts.items() if isinstance(own, Coded)}
    if len(words) == len(texts) and not any(may_be_grouped(word) for own in words.values() for word in own):
        return cells
    import pyarrow as pa

    from .inference.columns.arrow import input_cells
    from .inference.columns.decimals import DecimalMarks

    marks = DecimalMarks(options.decimal, options.partition)
    for atom, own in texts.items():
        marks.see(atom, pa.array(words[atom], pa.string()) if atom in words else own)
    for atom, mark in marks.of({atom: None if atom in converted else symbols[atom.name] for atom in texts}).items():
        own, mark = texts[atom], None if settled else mark
        cells[atom] = own._replace(decimal=mark) if atom in words else input_cells(symbols[atom.name], own, mark)
    return cells


def _length(columns: Mapping[Any, Any]) -> int:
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


def _cells(symbol: Symbol, column: Any) -> Any:
    """Text that is held as Arrow or as categories is read without making a Python object for each row.

    Arrow text that should spell numbers is returned as it is, until its decimal mark is known.
    """
    if type(column) is np.ndarray:
        return _array_cells(symbol, column)
    if _is(column, "pandas", "Series"):
        if isinstance(column.dtype, np.dtype):
            return _array_cells(symbol, column.to_numpy())
        if column.dtype == "category":
            return Coded(column.array.codes, list(column.array.categories.to_numpy()))
        if hasattr(column.array, "__arrow_array__"):
            column = column.array.__arrow_array__()
        elif column.dtype.kind == "M":  # with a time zone
            column = _as_arrow(column)
    elif _is(column, "polars", "Series") and not column.dtype.is_object():
        column = (column.cast(str) if str(column.dtype).endswith("Int128") else column).to_arrow()  # Arrow has none
    if _is(column, "pyarrow", "Array", "ChunkedArray"):
        from .inference.columns.arrow import input_cells, is_text

        if symbol.type.bounds and is_text(column):
            return column.combine_chunks() if _is(column, "pyarrow", "ChunkedArray") else column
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

            return _cells(symbol, pa.array(listed, pa.large_string(), from_pandas=True))
    return encode(cells)


def _decoded(cells: Cells) -> Any:
    return cells.decode() if isinstance(cells, Coded) else cells


def _pandas_frame(results: Mapping[str, Cells], index: Any) -> Any:
    import pandas as pd

    # Left to itself, pandas would scan each column of objects, and turn a choice's None into NaN.
    def column(cells: Cells) -> Any:
        if isinstance(cells, Truths):
            return pd.arrays.BooleanArray(cells.codes > 0, cells.codes < 0)
        return pd.Series(cells.decode(), index, object, copy=False) if isinstance(cells, Coded) else cells

    return pd.DataFrame({name: column(cells) for name, cells in results.items()}, index, copy=False)


def _polars_frame(results: Mapping[str, Cells]) -> Any:
    import polars as pl

    return pl.DataFrame(
        [
            pl.Series(name, [*cells.labels, None], pl.Boolean if isinstance(cells, Truths) else pl.String).gather(
                cells.codes
            )
            if isinstance(cells, Coded)
            else pl.Series(name, cells)
            for name, cells in results.items()
        ]
    )


def _dask_frame(engine: Engine[Any], options: _Options, table: Any) -> Any:
    """Nothing is computed yet, but a missing column is an error at once. Only the columns that matter are ever read."""
    meta = _with_strings(_run(engine, options, table._meta))
    found, _, defaulted, *_ = _match(engine, list(_with_index(engine, table._meta).columns), options.fixed)
    inputs = table if defaulted else table[[name for name in table.columns if name in found.values()]]
    run = partial(_run_partition, engine.model.texts, options._replace(partition=True))
    return inputs.map_partitions(run, meta=meta, enforce_metadata=False)


def _run_partition(sources: tuple[tuple[str, str], ...], options: _Options, partition: Any) -> Any:
    return _with_strings(_run(engine_of(sources), options, partition))


def _with_strings(frame: Any) -> Any:
    """Dask can neither send nor save a column of objects well."""
    return frame.astype({name: "string[pyarrow]" for name, kind in frame.dtypes.items() if kind.kind == "O"})
