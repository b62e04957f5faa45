"""Running a rulebase on a table file, one batch at a time."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, bad_table
from ..inference.atoms import GroundAtom
from ..inference.cases.keys import input_named
from ..inference.cases.reading import read_case
from ..inference.columns.apart import run_apart
from ..inference.columns.arrow import input_cells
from ..inference.columns.headers import column_advice, folded, unread_columns
from ..inference.columns.matching import (
    MissingColumns,
    column_notes,
    default_text,
    is_default,
    match_columns,
    read_fixed,
    unconfirmed_defaults,
)
from ..inference.columns.running import Cells, Coded
from ..inference.columns.unread import could_answer, refuse_unread
from ..language.model import Symbol
from ..language.syntax.words import number_text
from ..language.types.spellings import DecimalMark, with_point
from ..rulebase import Rulebase
from .batches import Batch
from .files import TableFile
from .names import input_columns

_CELLS_AT_ONCE = 4_000_000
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
    ) -> None:
        self.book, self.table = book, table
        self.positions = input_columns(book.model, table.names, mapping)
        self.symbols = {at: book.inputs[input_named(book.model, key).name] for key, at in self.positions.items()}
        self._can_set, self._fixed = given is not None, read_fixed(book.model, given or {})
        self._confirmed = [*map(GroundAtom, self._fixed.whole), *self._confirmed_defaults()]
        self._unread = {at: name for at, name in enumerate(table.names) if at not in self.symbols and at not in read}
        self._others = unread_columns(table.names, {*self.symbols, *read})
        with self._advising():
            self._keys, self._subjects = match_columns(book.engine, self.positions, self._others, self._fixed)
        self._atoms = {self.positions[key]: atom for atom, key in self._keys.items() if key in self.positions}
        self._defaulted = unconfirmed_defaults(book.engine, self._keys, self._subjects, self._fixed)
        self._sometimes: set[int] = set()
        """The columns in which some good JSON line so far took the default."""
        self.decimals: Mapping[int, DecimalMark | None] = {}
        """As far as the rows so far show them."""
        self.plans = book.engine.plans(self._subjects)
        self.plan = self.plans.complete

    def _confirmed_defaults(self) -> list[GroundAtom]:
        """An input with a column can have no other answer, except its default for the JSON lines that lack its key."""
        model, answers, confirmed = self.book.model, dict(self._fixed.answers), []
        keys = {folded(input_named(model, key)): key for key in self.positions} if answers else {}
        for name, answer in self._fixed.answers.items():
            if key := keys.get(folded(input_named(model, name))):
                symbol = self.symbols[self.positions[key]]
                if not self.table.keyed or symbol.default is None or not is_default(symbol, answer):
                    column = self.table.names[self.positions[key]]
                    raise InputError(
                        f"`{key}` is given by both --set and the column `{column}`",
                        "drop one",
                        code="duplicate",
                        input=key,
                    )
                confirmed.append(input_named(model, key))
                del answers[name]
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
        numeric = {at: symbol for at, symbol in self.symbols.items() if symbol.type.bounds}
        for batch in self.table.batches:
            self.decimals = self.table.decimals(numeric, batch)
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
                match_columns(self.book.engine, self.positions, [name := f"column {position + 1}"], self._fixed)
            refuse_unread(self.book.model, self._defaulted, name, column)

    def notes(self) -> list[str]:
        """For a summary: the inputs taken by default in the rows scored so far, and the names that no rule knows."""
        sometimes = [self._atoms[position] for position in sorted(self._sometimes)]
        return column_notes(self.book.engine, self._keys, self._subjects, sometimes)

    def near_misses(self) -> Iterator[str]:
        """Inputs that may do without a column and have none, although one has much the same name."""
        absent = [str(atom) for atom in self.plan.offsets if atom not in self._keys]
        for name in absent[:_MOST_ADVICE]:
            if advice := column_advice(name, self._others):
                yield f"the input `{name}` has no column; {advice} Name it with --column"

    def score(self, ranges: bool, sensitivity: float | None) -> Iterator[Scored]:
        most = max(256, _CELLS_AT_ONCE // (len(self.plan.outputs) + len(self.plan.blank) + 1))
        for whole in self.batches():
            commas = not {None, DecimalMark.POINT}.issuperset(self.decimals.values())
            for batch in whole.split(most):
                columns = {atom: self._cells(batch, key) for atom, key in self._keys.items()}
                absent = {self._atoms[at]: rows for at, rows in batch.absent.items() if at in self._atoms}
                options = {"ranges": ranges, "sensitivity": sensitivity}
                results = run_apart(
                    self.book.engine, columns, self._subjects, absent, len(batch), batch.faults, **options
                )
                yield Scored(batch, results, commas)

    def _cells(self, batch: Batch, key: str) -> Cells:
        if key in self._fixed.answers:
            return Coded(np.zeros(len(batch), np.intp), [self._fixed.answers[key]])
        symbol = self.symbols[position := self.positions[key]]
        return input_cells(symbol, batch.column(position, symbol), self.decimals.get(position))

    def case(self, batch: Batch, index: int) -> dict[str, Any]:
        """One row, ready for `run`."""
        if index in batch.faults:
            raise InputError(batch.faults[index][:200], code="bad-row")
        case = {}
        for key, position in self.positions.items():
            if position in batch.absent and batch.absent[position][index]:
                continue
            cell = batch.column(position, self.symbols[position])[index : index + 1]
            value = cell.to_numpy(False)[0] if cell.type in ("float", "halffloat") else cell[0].as_py()
            case[key] = with_point(value.strip(), self.decimals.get(position)) if isinstance(value, str) else value
        named = {self.symbols[self.positions[key]].name for key in case}
        named |= {atom.name for atom, key in self._keys.items() if key in self._fixed.answers}
        return {**case, **self._fixed.answers, **{name: [] for name in self._fixed.empty if name not in named}}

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
