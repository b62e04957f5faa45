"""Checking `fact NAME(…) from "table.csv"`. Each distinct cell is read once, and a row becomes no object of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, TypeVar

from ...errors import InputError, RuleError, Source
from ...phrases import plural
from ..model import FactRows, Symbol
from ..syntax import tree as s
from ..syntax.limits import MAX_INSTANCES
from ..syntax.table_text import TableText, column_key
from ..types.fields import unit_field
from ..types.spellings import TRUTHS, UNKNOWN_WORDS, DecimalMark, parse_number, shown
from .clauses import as_factor
from .scope import Scope

_Read = TypeVar("_Read")
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,])|\b0,\d")
_LIKE_CF = "certainty", "certainty_factor", "confidence", "cf_%", "cf%", "cf_(%)"


class _Columns:
    """The rows of a table that are neither blank nor its header again."""

    def __init__(self, table: TableText) -> None:
        self.table = table
        self.values: dict[str, tuple[Any, ...]] = {}
        self.kept: Sequence[int] = range(table.count)
        if table.header and any(not cell.strip() or cell == table.header[0] for cell in table.distinct[0]):
            rows = enumerate(map(list, zip(*table.columns, strict=True)))
            self.kept = [index for index, row in rows if row != table.header and "".join(row).strip()]

    def read(self, name: str, read: Callable[[str], _Read]) -> list[_Read] | None:
        """A column, if there is one. What its cells are read as is then in `values`, once each."""
        if (place := self.table.place(name)) is None:
            return None
        cells, distinct = self.table.columns[place], self.table.distinct[place]
        if len(self.kept) < len(cells):
            cells = [cells[index] for index in self.kept]
            distinct = dict(zip(cells, cells, strict=True))
        values = {}
        for cell in distinct:
            try:
                values[cell] = read(cell.strip())
            except InputError as error:
                raise self.fault(cells.index(cell), f"`{name}`: {error.message}", error.advice) from None
        self.values[name] = tuple(dict.fromkeys(values.values()))
        return list(map(values.__getitem__, cells))

    def fault(self, index: int, message: str, advice: str) -> RuleError:
        return RuleError([self.table.fault(self.kept[index], message, advice)])


def _constant(scope: Scope, cell: str) -> str:
    if cell.lower() in UNKNOWN_WORDS and cell != "Na":  # which is sodium
        raise InputError(f"{shown(cell) if cell else 'an empty cell'} is not a name", "fill it in, or remove the row")
    if ";" in cell or "\n" in cell:
        raise InputError(f"{shown(cell)} looks like several names", "give each a row of its own")
    return scope.constant(cell, 0)


def _truth(symbol: Symbol, cell: str) -> bool:
    """Facts are closed-world, so a cell that says neither yes nor no would be taken for no."""
    if (truth := (TRUTHS | {"1": True, "0": False}).get(cell.lower())) is None:
        advice = f"if it is a number, declare `infer {symbol.name}(…): number`; a degree goes in a column `cf`"
        raise InputError(f"{shown(cell) if cell else 'an empty cell'} is not yes or no", advice)
    return truth


def _value(symbol: Symbol, cell: str) -> float | str | None:
    answer = symbol.type.read(cell)
    if isinstance(answer, tuple) and symbol.type.as_default(answer) is None:
        raise InputError(f"{shown(cell)} is not one value", "give each a row of its own, with its degree under `cf`")
    return answer[0][0] if isinstance(answer, tuple) else answer


def _numbers(columns: _Columns, symbol: Symbol) -> list[Any]:
    """Each in the unit of its row, if a column gives that. Beside `1,5`, the point of `1.000` is in doubt."""
    cells, header = columns.read(symbol.name, str) or [], columns.table.header
    try:
        field = symbol.unit and (unit_field(header, [symbol.name]) or unit_field(header, [], [symbol.name]))
    except InputError as error:
        raise RuleError([columns.table.fault(-1, error.message, error.advice)]) from None
    if field and (units := columns.read(field, str)):
        cells = [f"{x} {unit}" if unit and x[-1:].isdecimal() else x for x, unit in zip(cells, units, strict=True)]
    values: dict[str, Any] = dict.fromkeys(cells)
    decimal = DecimalMark.LIKELY_COMMA if any(map(_DECIMAL_COMMA.search, values)) else None
    for cell in values:
        try:
            values[cell] = symbol.type.read(cell, decimal=decimal)
        except InputError as error:
            raise columns.fault(cells.index(cell), f"`{symbol.name}`: {error.message}", error.advice) from None
    return list(map(values.__getitem__, cells))


def _factors(columns: _Columns) -> list[float] | None:
    """An empty cell is 1, as a fact with no `cf` is."""
    bare: dict[bool, str] = {}

    def factor(cell: str) -> float:
        number = parse_number(cell.removesuffix("%")) if cell else 1.0
        is_percent = cell.endswith("%")
        if number is None or (cf := as_factor(number, is_percent)) is None:
            raise InputError(f"{shown(cell)} is out of range", "write a fraction from -1 to 1, or a percentage")
        if cell and number and not is_percent:
            bare.setdefault(abs(number) > 1, cell)
        if len(bare) > 1:
            raise InputError(f"{' and '.join(bare.values())} are on different scales", "write % after a percentage")
        return cf

    for name in columns.table.header if columns.table.place("cf") is None else ():
        if column_key(name) in _LIKE_CF:
            message, advice = f"the column `{name}` would not be read", "call it `cf`, or else something unlike that"
            raise RuleError([columns.table.fault(-1, message, advice)])
    return columns.read("cf", factor)


def _rows(scope: Scope, node: s.FactTable, symbol: Symbol, source: Source) -> FactRows:
    names = [word.name for word in node.subject.arguments if isinstance(word, s.Variable)]
    is_argument = column_key(symbol.name) in map(column_key, names)
    if is_argument and not symbol.type.is_condition:
        message = f"the column `{symbol.name}` holds the value, so no argument can have that name"
        raise RuleError([scope.source.diagnose(node.subject.at, "duplicate", message, "rename the variable")])
    columns = _Columns(TableText(source, names if symbol.type.is_condition else [*names, symbol.name]))
    if not 0 < (count := len(columns.kept)) <= MAX_INSTANCES:
        message = f"the table has {plural(count, 'row')}, and may have from 1 to {MAX_INSTANCES:,}"
        raise RuleError([source.diagnose(0, "limit" if count else "bad-table", message)])
    words = [word for word in node.subject.arguments if isinstance(word, s.Word | s.Variable)]
    constant = partial(_constant, scope)
    arguments = [[x.text] * count if isinstance(x, s.Word) else columns.read(x.name, constant) or [] for x in words]
    constants = [(x.text,) if isinstance(x, s.Word) else columns.values[x.name] for x in words]
    read = _truth if symbol.type.is_condition else _value
    values: list[Any] | None = None
    if not is_argument:
        is_number = symbol.type.is_quantity
        values = _numbers(columns, symbol) if is_number else columns.read(symbol.name, lambda cell: read(symbol, cell))
    factors, reasons = _factors(columns), columns.read("because", lambda cell: cell or node.because)
    if factors and symbol.type.is_quantity and min(factors) < 0:
        raise columns.fault(factors.index(min(factors)), "there is no evidence against a number", "remove the row")
    rows = zip(zip(*arguments, strict=True) if arguments else repeat((), count), columns.kept, strict=True)
    groups: dict[Any, dict[tuple[str, ...], int]] = defaultdict(dict)  # so a row that is repeated counts once
    if values or factors or reasons:
        fields: list[Any] = [values or repeat(True), factors or repeat(1.0), reasons or repeat(node.because)]
        for (subject, row), stated in zip(rows, zip(*fields, strict=False), strict=True):
            groups[stated][subject] = row
    else:
        groups[True, 1.0, node.because].update(rows)
    groups = {stated: rows for stated, rows in groups.items() if stated[0] is not None and stated[0] is not False}
    table = FactRows(symbol, groups, constants, columns.table)
    if symbol.type.is_quantity and not symbol.combine:
        _refuse_rivals(table)
    return table


def _refuse_rivals(table: FactRows) -> None:
    first: dict[Sequence[str], float] = {}
    for (arguments, value, _, _), row in table.rows.items():
        if first.setdefault(arguments, value) != value:
            message = f"an earlier row gives `{table.symbol.name}({', '.join(arguments)})` another value"
            raise RuleError([table.text.fault(row, message, "remove one, or declare it with `combine`")])


def check_fact_table(scope: Scope, node: s.FactTable, symbol: Symbol, source: Source) -> FactRows | None:
    """`node.subject` has been resolved."""
    if symbol.role not in ("goal", "infer") or symbol.has_formula:
        message = f"`{symbol.name}` is not concluded by rules, so it has no facts"
        scope.report(node.subject.at, "wrong-type", message, "declare it with `infer`")
        return None
    try:
        return _rows(scope, node, symbol, source)
    except RuleError as error:
        scope.problems += error.diagnostics
        return None
