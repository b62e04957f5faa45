"""`run_table` for what users hold: a dict of arrays, or a pandas, polars, Arrow or Dask table.

No such library is imported here before the user has imported it.
"""

import warnings
from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .errors import InputError, bad_option, bad_table
from .inference.atoms import GroundAtom
from .inference.cases.subjects import Subjects, unrecognised
from .inference.columns.apart import CaseColumns, run_apart
from .inference.columns.cells import Cells, Coded, Mixed, Truths, constant
from .inference.columns.companions import unit_columns_of, with_units
from .inference.columns.dates import DateOrders, dates_in
from .inference.columns.headers import find_column, input_positions, is_whole
from .inference.columns.held import as_arrow, as_dates, held_cells, is_from, other_columns, row_count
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
    if any(is_from(x, "dask.dataframe", "DataFrame") for x in (table, *items.values())):
        raise bad_option("`items` is for tables in memory", "with Dask, group the items into a column of lists")
    tables = [_items(engine.model, name, rows, key, decimal) for name, rows in items.items()]
    results = _run(engine, _Options(ranges, fixed, decimal, False, tables, key), table)
    for line in (line for x in tables for line in x.notes(f"give answers={{{x.symbol.name!r}: []}}")):
        warnings.warn(line, stacklevel=3)
    return results


def _items(model: Model, name: str, table: Any, key: str, decimal: str | None) -> "Items":
    from .inference.columns.decimals import DecimalMarks
    from .inference.columns.item_columns import item_columns, list_input
    from .inference.columns.items import Items

    symbol, label = list_input(model, name), f"the items of `{name}`"
    if not (isinstance(table, Mapping) or hasattr(table, "columns")):
        raise bad_table(f"{label} must be a table, not {type(table).__name__}")
    pairs = list(other_columns(table, getattr(table, "column_names", []), ()))
    names = [str(name) for name, _ in pairs]
    try:
        columns = item_columns(model, symbol, names, key, {})
        row_count({names[at]: pairs[at][1] for at in columns.positions if isinstance(table, Mapping)})
    except InputError as error:
        raise error.at(label) from None
    batch = {at: as_arrow(pairs[at][1]) for at in columns.positions}
    return Items(model, label, names, columns, [batch], DecimalMarks(decimal, False))


def _run(engine: Engine[Any], options: _Options, table: Any) -> Any:
    results = partial(_results, engine, options)
    if isinstance(table, Mapping):
        return {name: _decoded(cells) for name, cells in results(table, list(table), None).items()}
    if is_from(table, "pandas", "DataFrame"):
        whole = _with_index(engine, table)
        return _pandas_frame(results(whole, list(whole.columns), len(table)), table.index)
    if is_from(table, "polars", "DataFrame"):
        return _polars_frame(results(table, table.columns, len(table)))
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        from .inference.columns.arrow import plain_array

        columns = results(table, table.column_names, len(table))
        return table.from_arrays([*map(plain_array, columns.values())], list(columns))
    if is_from(table, "dask.dataframe", "DataFrame"):
        return _dask_frame(engine, options, table)
    advice = "call its collect() first" if is_from(table, "polars", "LazyFrame") else ""
    kinds = "a dict of columns, or a pandas, polars, Arrow or Dask table"
    raise InputError(f"a table is {kinds}, not {type(table).__name__}", advice, code="bad-table")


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
    unit_columns: dict[Any, Any]
    """From the name of a column of numbers to that of its units."""


def _match(engine: Engine[Any], names: list[Any], fixed: Fixed) -> _Match:
    asked, model = (names, list(fixed.answers), fixed.whole, fixed.empty), engine.model
    if (last := _LAST_MATCH.get(engine)) is None or last[0] != asked:
        texts = [str(name) for name in names]
        beside = unit_columns_of(model, input_positions(model, texts, {}), texts)
        read = [name for at, name in enumerate(names) if at not in beside.values()]
        found, subjects = match_columns(engine, read, (), fixed)
        defaulted = unconfirmed_defaults(engine, found, subjects, fixed)
        units = {x: unit for x, name in found.items() if (unit := column_unit(model.symbols[x.name], str(name)))}
        whole = {atom for atom in found if is_whole(model, atom)}
        named = {names[at]: names[other] for at, other in beside.items()}
        match = _Match(found, subjects, defaulted, units, whole, has_lists(model, found), named)
        last = _LAST_MATCH[engine] = asked, match
    return last[1]


class Columns(NamedTuple):
    """A table, read and ready to run."""

    cells: dict[GroundAtom, Any]
    absent: Mapping[GroundAtom, Any]
    rows: int
    subjects: Subjects
    faults: Mapping[int, str]
    shared: Mapping[str, Any] | None
    """If the table holds lists, so that each row is a case of its own, the answers that every row has."""


def read_columns(engine: Engine[Any], table: Mapping[Any, Any], answers: Mapping[str, Any]) -> Columns:
    """A dict of columns, as `run_table` reads it."""
    return _read(engine, _Options(False, read_fixed(engine.model, answers), None), table, list(table), None)


def _read(engine: Engine[Any], options: _Options, table: Any, names: list[Any], rows: int | None) -> Columns:
    answers, symbols, key, keys, joined = options.fixed.answers, engine.model.symbols, None, None, []
    if options.items:
        key, keys = _key_column(table, names, options.key)
        joined = [symbol.name for items in options.items for symbol in items.inputs]
    try:
        match = _match(engine, [name for name in names if name != key] + joined if joined else names, options.fixed)
        own = {atom: name for atom, name in match.found.items() if name not in answers and name not in joined}
        columns = {name: table[name] for name in own.values()}
        columns |= {name: table[name] for name in match.unit_columns.values()}
        for name, column in other_columns(table, names, {*columns, key}) if match.defaulted else ():
            from .inference.columns.unread import refuse_unread

            refuse_unread(engine.model, match.defaulted, str(name), as_arrow(column))
    except MissingColumns as error:
        name, answer = error.default or ("INPUT", "ANSWER")
        ways = ["rename a column", f"give every row an answer with answers={{{name!r}: {answer!r}}}"]
        raise error.advised([*ways, "pass only the inputs' columns"] if error.default else ways) from None
    if rows is None:
        rows = row_count((columns | {key: table[key]} if joined else columns) or table)
    for name, other in match.unit_columns.items():
        columns[name] = with_units(as_arrow(columns[name]), as_arrow(columns[other]))
    cells = {
        atom: held_cells(symbols[atom.name], columns[name]) for atom, name in own.items() if atom not in match.whole
    }
    cells = _with_decimal_marks(symbols, cells, options, isinstance(table, CaseColumns), match.units)
    cells |= {atom: unit.converted(cells[atom]) for atom, unit in match.units.items() if atom in cells}
    orders = DateOrders()
    if engine.model.has_dates:
        for atom in match.whole & own.keys():
            orders.see(atom, dates_in(engine.model, symbols[atom.name], columns[own[atom]]))
        cells |= as_dates({atom: column for atom, column in cells.items() if symbols[atom.name].type.is_date}, orders)
    for atom, name in match.found.items() if answers else ():
        if name in answers:
            cells[atom] = [answers[name]] * rows if atom in match.whole else constant(answers[name], rows)
    absent = {}
    if isinstance(table, CaseColumns):
        absent = {atom: table.absent[name] for atom, name in match.found.items() if name in table.absent}
    if not match.has_lists:
        return Columns(cells | from_clock(options.fixed, cells, rows), absent, rows, match.subjects, {}, None)
    lists = {atom: columns[name] for atom, name in own.items() if atom in match.whole}
    more, faults = _lists(engine.model, options, lists, match.units, keys, orders)
    return Columns(cells | more, absent, rows, match.subjects, faults, without_column(options.fixed, match.found))


def _results(
    engine: Engine[Any], options: _Options, table: Any, names: list[Any], rows: int | None
) -> dict[str, Cells]:
    cells, absent, rows, subjects, faults, shared = _read(engine, options, table, names, rows)
    if shared is not None:
        from .inference.columns.rows import RowRunner

        runner = RowRunner(engine, options.ranges, shared=shared)
        results, new = runner.run(cells, absent, rows, faults), list(runner.new_names)
    else:
        results = run_apart(engine, cells, subjects, absent, rows, ranges=options.ranges)
        new = unrecognised(subjects) if subjects else []
    if new and not options.partition and not isinstance(table, CaseColumns):  # `Cases` has notes in place of a warning
        warnings.warn(f"names that no rule knows: {listed(new)}", stacklevel=5)
    return results


def _lists(
    model: Model,
    options: _Options,
    columns: Mapping[GroundAtom, Any],
    units: Mapping[GroundAtom, ColumnUnit],
    keys: Any,
    orders: DateOrders,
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
            column.to_list() if is_from(column, "polars", "Series") else column, options.decimal, orders.of(atom)
        )
        faults = more | faults
    return cells, faults


def _key_column(table: Any, names: list[Any], key: str) -> tuple[Any, Any]:
    """Its name as the table has it, and its cells. It may be a level of a pandas index."""
    columns = {str(name): (name, column) for name, column in other_columns(table, names, ())}
    name, column = columns[find_column(columns, key)]
    return name, as_arrow(column)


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
    match = _match(engine, list(_with_index(engine, table._meta).columns), options.fixed)
    read = {*match.found.values(), *match.unit_columns.values()}
    inputs = table if match.defaulted else table[[name for name in table.columns if name in read]]
    run = partial(_run_partition, engine.model.texts, options._replace(partition=True))
    return inputs.map_partitions(run, meta=meta, enforce_metadata=False)


def _run_partition(sources: tuple[tuple[str, str], ...], options: _Options, partition: Any) -> Any:
    return _with_strings(_run(engine_of(sources), options, partition))


def _with_strings(frame: Any) -> Any:
    """Dask can neither send nor save a column of objects well."""
    return frame.astype({name: "string[pyarrow]" for name, kind in frame.dtypes.items() if kind.kind == "O"})
