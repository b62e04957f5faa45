"""Running a rulebase on a table file, one batch at a time."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, bad_table
from ..inference.atoms import GroundAtom
from ..inference.cases.reading import read_case
from ..inference.columns.apart import run_apart
from ..inference.columns.arrow import input_cells
from ..inference.columns.cells import Cells, Dates, constant
from ..inference.columns.companions import unit_columns_of, with_units
from ..inference.columns.dates import DateOrders, dates_in, read_cell
from ..inference.columns.headers import column_advice, column_input, find_column, folded, is_whole, unread_columns
from ..inference.columns.items import joined_lists
from ..inference.columns.lists import ListReader
from ..inference.columns.matching import (
    MissingColumns,
    column_notes,
    default_text,
    from_clock,
    has_lists,
    is_default,
    match_columns,
    read_fixed,
    unconfirmed_defaults,
    without_column,
)
from ..inference.columns.rows import RowRunner, reported_goals
from ..inference.columns.units import column_unit, unit_doubt
from ..inference.columns.unread import could_answer, refuse_unread
from ..inference.engine import Plans
from ..inference.planning.plan import Plan
from ..language.model import Symbol
from ..language.syntax.words import number_text
from ..language.types.date import date_text
from ..language.types.spellings import DecimalMark, with_point
from ..rulebase import Rulebase
from .batches import Batch
from .files import TableFile
from .joined import Joined
from .names import input_columns

_CELLS_AT_ONCE = 4_000_000
_CASES_AT_ONCE = 10_000
"""Of those that hold lists, which take far more memory as Python objects than as text."""
_MOST_ADVICE = 20


class Scored(NamedTuple):
    batch: Batch
    results: Mapping[str, Cells]
    """As `run_columns` names them."""
    commas: bool
    """Whether the table has decimal commas, so that the point in `1.234` may group digits."""


def _doubt(symbol: Symbol, number: float) -> str | None:
    try:
        symbol.read(number)
    except InputError as error:
        return str(error) if error.code == "ambiguous-answer" else None
    return None


class Scorer:
    """A table's columns matched to a rulebase's inputs. The `given` answers, if any can be, hold for every row.

    `read` are the positions of the columns that the caller reads itself, such as expectations.
    """

    def __init__(
        self,
        book: Rulebase,
        table: TableFile,
        mapping: Mapping[str, str],
        given: Mapping[str, Any] | None = None,
        *,
        read: Collection[int] = (),
        joined: Joined | None = None,
    ) -> None:
        self.book, self.table = book, table
        self.positions = input_columns(book.model, table.names, mapping)
        self.symbols = {at: book.inputs[column_input(book.model, key).name] for key, at in self.positions.items()}
        self._can_set, self._fixed = given is not None, read_fixed(book.model, given or {})
        self._confirmed = [*map(GroundAtom, self._fixed.whole), *self._confirmed_defaults()]
        self._items = joined.tables if joined else ()
        with self._advising():
            self._key = table.names.index(find_column(table.names, joined.key)) if joined else -1
            self._unit_columns = unit_columns_of(book.model, self.positions, table.names)
            read = {*read, self._key, *self._unit_columns.values()}
            self._unread = {at: x for at, x in enumerate(table.names) if at not in self.symbols and at not in read}
            self._others = unread_columns(table.names, {*self.symbols, *read})
            self._names = [*self.positions, *self._joined_inputs()]
            self._keys, self._subjects = match_columns(book.engine, self._names, self._others, self._fixed)
            self._units = {at: unit for at, x in self.symbols.items() if (unit := column_unit(x, table.names[at]))}
        self._atoms = {self.positions[key]: atom for atom, key in self._keys.items() if key in self.positions}
        self._lists = {
            at: ListReader(book.model, self.symbols[at], self._units.get(at))
            for at, atom in self._atoms.items()
            if is_whole(book.model, atom)
        }
        self.has_lists = has_lists(book.model, self._keys)
        """Whether each row is run as a case of its own, and so a goal with variables is one column."""
        self._defaulted = unconfirmed_defaults(book.engine, self._keys, self._subjects, self._fixed)
        self._sometimes: set[int] = set()
        """The columns in which some good JSON line so far took the default."""
        self.decimals: Mapping[int, DecimalMark | None] = {}
        """As far as the rows so far show them."""
        self._orders = DateOrders()
        self._runner: RowRunner | None = None
        self._item_notes: list[str] = []

    @cached_property
    def plans(self) -> Plans:
        return self.book.engine.plans(self._subjects)

    @cached_property
    def plan(self) -> Plan:
        """A table that `has_lists` is not run by it."""
        return self.plans.complete

    @cached_property
    def goals(self) -> list[str]:
        """What the results call the goals. Each has a column of its own name, and one with `_settled`."""
        return [*map(str, reported_goals(self.book.model) if self.has_lists else self.plan.goals)]

    def _joined_inputs(self) -> list[str]:
        places = {key: f"the column `{self.table.names[at]}`" for key, at in self.positions.items()}
        places |= dict.fromkeys(self._fixed.answers, "--set")
        names = []
        for items in self._items:
            for name in (symbol.name for symbol in items.inputs):
                if name in places:
                    message = f"`{name}` is given by both {places[name]} and {items.label}"
                    raise InputError(message, "drop one", code="duplicate", input=name)
                places[name] = items.label
                names.append(name)
        return names

    def _confirmed_defaults(self) -> list[GroundAtom]:
        """An input with a column can have no other answer, except its default for the JSON lines that lack its key."""
        model, answers, confirmed = self.book.model, dict(self._fixed.answers), []
        keys = {folded(column_input(model, key)): key for key in self.positions} if answers else {}
        for name, answer in self._fixed.answers.items():
            if key := keys.get(folded(column_input(model, name))):
                symbol = self.symbols[self.positions[key]]
                is_clock = symbol.reads_clock and answer is self._fixed.today.get(symbol.name)
                if not self.table.keyed or symbol.default is None or not (is_clock or is_default(symbol, answer)):
                    column = self.table.names[self.positions[key]]
                    raise InputError(
                        f"`{key}` is given by both --set and the column `{column}`",
                        "drop one",
                        code="duplicate",
                        input=key,
                    )
                confirmed.append(column_input(model, key))
                del answers[name]
        if not self.table.keyed and (both := self._fixed.whole & self.positions.keys()):
            message = (
                f"`{min(both)}` is given by both --set and the column `{self.table.names[self.positions[min(both)]]}`"
            )
            raise InputError(message, "drop one, and write none in a cell whose list is empty", code="duplicate")
        self._fixed = self._fixed._replace(answers=answers)
        return confirmed

    @contextmanager
    def _advising(self) -> Iterator[None]:
        try:
            yield
        except MissingColumns as error:
            ways = ["name a column with --column INPUT=COLUMN"]
            if self._can_set:
                example = shlex.quote("=".join(error.default or ("INPUT", "ANSWER")))
                ways.append(f"give every row an answer with --set {example}")
            if error.default:
                ways.append("declare the input `optional`")
            raise error.advised(ways).at(self.table.label) from None
        except InputError as error:
            raise error.at(self.table.label) from None

    def batches(self) -> Iterator[Batch]:
        """The table's batches, each checked for answers that a default would hide, and for its decimal marks."""
        numeric = {at: None if at in self._units else x for at, x in self.symbols.items() if x.type.bounds}
        dated = [at for at, symbol in self.symbols.items() if symbol.type.is_date and at not in self._lists]
        for batch in self.table.batches:
            self.decimals = self.table.decimals(numeric, batch)
            for position in dated:
                self._orders.see(position, batch.columns[position])
            for position in self._lists:
                self._orders.see(position, dates_in(self.book.model, self.symbols[position], batch.columns[position]))
            if self.table.keyed:
                batch = self._checked_lines(batch)
            elif self._defaulted:
                with self._advising():
                    self._refuse_unread(batch)
            yield self._checked_codes(batch) if batch.cells else batch

    def _checked_codes(self, batch: Batch) -> Batch:
        """A workbook stores the codes 250.1 and 250.10 as one number, so that number answers no choice with both."""
        faults = dict(batch.faults)
        for position, symbol in ((at, symbol) for at, symbol in self.symbols.items() if symbol.values):
            doubt = cache(partial(_doubt, symbol))
            for index, (row, text) in enumerate(zip(batch.cells, batch.columns[position].to_pylist(), strict=True)):
                stored: Any = row[position].value if position < len(row) else None
                if type(stored) in (int, float) and text == number_text(stored) and (fault := doubt(stored)):
                    faults.setdefault(index, fault)
        return replace(batch, faults=faults)

    def _checked_lines(self, lines: Batch) -> Batch:
        """A JSON line that takes a default is bad if the value of one of its own unread keys could be the answer."""
        lacking = {symbol: np.ones(len(lines), bool) for symbol in self._defaulted}
        absent = {
            at: lines.absent[at] for at, x in self.symbols.items() if at in lines.absent and x.default is not None
        }
        for position, rows in absent.items():
            symbol = self.symbols[position]
            if not symbol.optional and {self._atoms[position], GroundAtom(symbol.name)}.isdisjoint(self._confirmed):
                lacking[symbol] = rows | lacking.get(symbol, False)
        faults = dict(lines.faults)
        for symbol, lack in lacking.items():
            rows, option = np.flatnonzero(lack), shlex.quote(f"{symbol.name}={default_text(symbol)}")
            remedy = f"confirm the default with --set {option}" if self._can_set else "declare the input `optional`"
            for position, key in self._unread.items():
                fault = f"`{symbol.name}` takes no default beside the unread key `{key}`; rename the key, or {remedy}"
                for index in rows[could_answer(self.book.model, symbol, key, lines.columns[position].take(rows))]:
                    faults.setdefault(int(index), fault)
        self._sometimes |= {position for position, rows in absent.items() if np.delete(rows, [*faults]).any()}
        return replace(lines, faults=faults)

    def _refuse_unread(self, batch: Batch) -> None:
        """A column with no name, other than the first, counts as a named one once it holds something."""
        for position, name in self._unread.items():
            column, name = batch.columns[position], name.strip()
            if position and not name and any(str(cell).strip() for cell in column.drop_null().unique().to_pylist()):
                match_columns(self.book.engine, self._names, [name := f"column {position + 1}"], self._fixed)
            refuse_unread(self.book.model, self._defaulted, name, column)

    def notes(self) -> list[str]:
        """For a summary: the inputs taken by default in the rows scored so far, and the names that no rule knows."""
        sometimes = [self._atoms[position] for position in sorted(self._sometimes)]
        new_names = self._runner.new_names if self._runner else ()
        lines = column_notes(self.book.engine, self._keys, self._subjects, sometimes, new_names)
        lines += filter(None, (unit_doubt(symbol, self.table.names[at]) for at, symbol in self.symbols.items()))
        return lines + [unit.note for unit in self._units.values()] + self._item_notes

    def near_misses(self) -> Iterator[str]:
        """Inputs that may do without a column and have none, although one has much the same name."""
        if self.has_lists:
            absent = [name for name in self.book.inputs if all(atom.name != name for atom in self._keys)]
        else:
            absent = [str(atom) for atom in self.plan.offsets if atom not in self._keys]
        for name in absent[:_MOST_ADVICE]:
            if advice := column_advice(name, self._others):
                yield f"the input `{name}` has no column; {advice} Name it with --column"

    def score(self, ranges: bool, sensitivity: float | None) -> Iterator[Scored]:
        engine, shared = self.book.engine, without_column(self._fixed, self._keys)
        if self.has_lists:
            most, self._runner = _CASES_AT_ONCE, RowRunner(engine, ranges, sensitivity, shared)
        else:
            most = max(256, _CELLS_AT_ONCE // (len(self.plan.outputs) + len(self.plan.blank) + 1))
        for whole in self.batches():
            commas = not {None, DecimalMark.POINT}.issuperset(self.decimals.values())
            for batch in whole.split(most):
                columns, faults = self._columns(batch)
                absent = {self._atoms[at]: rows for at, rows in batch.absent.items() if at in self._atoms}
                if self._runner:
                    results = self._runner.run(columns, absent, len(batch), faults)
                else:
                    columns |= from_clock(self._fixed, columns, len(batch))
                    options = {"ranges": ranges, "sensitivity": sensitivity}
                    results = run_apart(engine, columns, self._subjects, absent, len(batch), faults, **options)
                yield Scored(batch, results, commas)
        self._item_notes = [line for x in self._items for line in x.notes(f"add --set {x.symbol.name}=none")]

    def _columns(self, batch: Batch) -> tuple[dict[GroundAtom, Any], Mapping[int, str]]:
        """The cells of each input, and the faults that are known before those are read."""
        columns, faults = joined_lists(self._items, batch.columns[self._key], self._fixed.whole)
        for atom, key in self._keys.items():
            if key in self._fixed.answers:
                answer, is_listed = self._fixed.answers[key], is_whole(self.book.model, atom)
                columns[atom] = [answer] * len(batch) if is_listed else constant(answer, len(batch))
            elif (at := self.positions.get(key)) in self._lists:
                columns[atom], more = self._read_lists(at, batch.columns[at])
                faults = more | faults
            elif at is not None:
                columns[atom] = self._cells(batch, at)
        return columns, {**faults, **batch.faults}

    def _read_lists(self, position: int, cells: Any) -> tuple[list[Any], dict[int, str]]:
        with self._advising():
            order = self._orders.of(position)
        return self._lists[position].read(cells, self.decimals.get(position), order)

    def column(self, batch: Batch, position: int) -> Any:
        """An Arrow column as its input, if it has one, reads it."""
        symbol = None if position in self._lists else self.symbols.get(position)
        if symbol and symbol.reads_clock and position in batch.absent:
            today = date_text(self._fixed.today[symbol.name])
            return pc.if_else(pa.array(batch.absent[position]), today, batch.columns[position])
        if position in self._unit_columns:
            return with_units(batch.column(position, symbol), batch.columns[self._unit_columns[position]])
        return batch.column(position, symbol)

    def _cells(self, batch: Batch, position: int) -> Cells:
        symbol = self.symbols[position]
        is_stored = symbol.type.is_date and batch.typed and pa.types.is_timestamp(batch.typed[position].type)
        column = batch.typed[position] if is_stored else self.column(batch, position)
        cells = input_cells(symbol, column, self.decimals.get(position))
        if isinstance(cells, Dates):
            with self._advising():
                return cells._replace(order=self._orders.of(position))
        return self._units[position].converted(cells) if position in self._units else cells

    def standing_alone(self, position: int, cell: Any) -> Any:
        """A cell with what its column says of it: its unit, or the order of its day and month."""
        if position in self._lists:
            return self._read_lists(position, [cell])[0][0]
        if self.symbols[position].type.is_date and isinstance(cell, str) and (order := self._orders.of(position)):
            with suppress(InputError):
                return None if (moment := read_cell(cell, order)) is None else date_text(moment)
        return self._units[position].added_to(cell) if position in self._units else cell

    def depends_on_column(self, position: int) -> bool:
        """Whether `standing_alone` may change the cells of a column."""
        return position in self._lists or position in self._units or self.symbols[position].type.is_date

    def cases(self, batch: Batch, indexes: Sequence[int]) -> list[dict[str, Any]]:
        """Some rows, ready for `run`."""
        keys = batch.columns[self._key].take(indexes) if self._items else None
        lists, faults = joined_lists(self._items, keys, self._fixed.whole, counts=False)
        cases = []
        for place, index in enumerate(indexes):
            if fault := batch.faults.get(index) or faults.get(place):
                raise InputError(fault[:200], code="bad-row")
            case = {atom.name: cells[place] for atom, cells in lists.items()} | self._own_cells(batch, index)
            given = [atom for atom, key in self._keys.items() if key in case or key in self._fixed.answers]
            cases.append({**case, **self._fixed.answers, **without_column(self._fixed, given)})
        return cases

    def case(self, batch: Batch, index: int) -> dict[str, Any]:
        return self.cases(batch, [index])[0]

    def _own_cells(self, batch: Batch, index: int) -> dict[str, Any]:
        case = {}
        for key, position in self.positions.items():
            if position in batch.absent and batch.absent[position][index]:
                continue
            cell = self.column(batch, position)[index : index + 1]
            value = cell.to_numpy(False)[0] if cell.type in ("float", "halffloat") else cell[0].as_py()
            value = with_point(value.strip(), self.decimals.get(position)) if isinstance(value, str) else value
            case[key] = self.standing_alone(position, value)
        return case

    def case_in_row(self, number: int) -> dict[str, Any]:
        """Rows count from 1, without the header and blank rows."""
        rows = 0
        for batch in self.batches():
            if rows < number <= rows + len(batch):
                try:
                    case = self.case(batch, number - rows - 1)
                    read_case(self.book.model, case)
                except InputError as error:
                    raise error.at(f"{self.table.label}, row {number:,}") from None
                return case
            rows += len(batch)
        raise bad_table(f"{self.table.label} has no row {number:,}", f"it has {rows:,}, counting from 1")
