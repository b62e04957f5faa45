"""Running a rulebase on a table file, one batch at a time."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..inference.answers import with_point
from ..inference.arrow import input_cells
from ..inference.cases import input_named, read_case
from ..inference.columns import Cells, Coded, run_columns
from ..inference.headers import column_advice, unread_columns
from ..inference.matching import MissingColumns, column_notes, match_columns, read_fixed
from ..language.words import fold
from ..rulebase import Rulebase
from .batches import Batch, TableError
from .files import TableFile
from .names import input_columns, input_symbols, numeric_columns

_CELLS_AT_ONCE = 4_000_000
_MOST_ADVICE = 20


class Scored(NamedTuple):
    batch: Batch
    results: Mapping[str, Cells]
    """As `run_columns` names them."""
    commas: bool
    """Whether the table has decimal commas, so that the point in `1.234` may group digits."""


def remedies(error: MissingColumns, can_set: bool = False) -> str:
    """What a command's user can do about missing columns, as a sentence."""
    ways = ["Name a column with --column INPUT=COLUMN"]
    if can_set:
        example = shlex.quote("=".join(error.default or ("INPUT", "ANSWER")))
        ways.append(f"give every row an answer with --set {example}")
    if error.default:
        ways.append("declare the input `optional`")
    return ", or ".join(ways)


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
        self._positions = input_columns(book.model, table.names, mapping)
        self._symbols = input_symbols(book.model, self._positions)
        fixed = read_fixed(book.model, given or {})
        self._given = dict(fixed.answers)
        answered = {fold(str(input_named(book.model, key))) for key in self._given}
        for key, position in self._positions.items():
            if answered and fold(str(input_named(book.model, key))) in answered:
                raise InputError(f"`{key}` is given by both --set and the column `{table.names[position]}`; drop one")
        self._decimals = table.decimals(numeric_columns(book.model, self._positions))
        self._others = unread_columns(table.names, {*self._positions.values(), *read})
        try:
            self._keys, self._brought = match_columns(book.engine, self._positions, self._others, fixed)
        except MissingColumns as error:
            raise InputError(f"{table.label}: {error}. {remedies(error, given is not None)}") from None
        except InputError as error:
            raise InputError(f"{table.label}: {error}") from None
        self.plans = book.engine.plans(self._brought)
        self.plan = self.plans.complete

    def notes(self) -> list[str]:
        """For a summary: the inputs taken by default, and the names that no rule knows."""
        return column_notes(self.book.engine, self._keys, self._brought)

    def near_misses(self) -> Iterator[str]:
        """Inputs that may do without a column and have none, although one has much the same name."""
        absent = [str(statement) for statement in self.plan.offsets if statement not in self._keys]
        for name in absent[:_MOST_ADVICE]:
            if advice := column_advice(name, self._others):
                yield f"the input `{name}` has no column; {advice} Name it with --column"

    def score(self, ranges: bool, sensitivity: float | None) -> Iterator[Scored]:
        most = max(256, _CELLS_AT_ONCE // (len(self.plan.outputs) + len(self.plan.blank) + 1))
        commas = any(mark and "," in mark for mark in self._decimals)
        for whole in self.table.batches:
            for batch in whole.split(most):
                columns = {statement: self._cells(batch, key) for statement, key in self._keys.items()}
                arguments = self._brought, len(batch), ranges, sensitivity, batch.faults
                yield Scored(batch, run_columns(self.book.engine, columns, *arguments), commas)

    def _cells(self, batch: Batch, key: str) -> Cells:
        if key in self._given:
            return Coded(np.zeros(len(batch), np.intp), [self._given[key]])
        position, symbol = self._positions[key], self._symbols[key]
        return input_cells(symbol, batch.column(position, symbol), self._decimals[position])

    def case(self, batch: Batch, index: int) -> dict[str, Any]:
        """One row, ready for `run`."""
        if index in batch.faults:
            raise InputError(batch.faults[index][:200])
        case = {}
        for key, position in self._positions.items():
            cell = batch.column(position, self._symbols[key])[index]
            value = np.float32(cell.as_py()) if cell.is_valid and cell.type == "float" else cell.as_py()
            case[key] = with_point(value.strip(), self._decimals[position]) if isinstance(value, str) else value
        return case | self._given

    def case_in_row(self, number: int) -> dict[str, Any]:
        """Rows count from 1, without the header and blank rows."""
        rows = 0
        for batch in self.table.batches:
            if rows < number <= rows + len(batch):
                try:
                    case = self.case(batch, number - rows - 1)
                    read_case(self.book.model, case)
                except InputError as error:
                    raise TableError(f"{self.table.label}, row {number:,}: {error}") from None
                return case
            rows += len(batch)
        raise TableError(f"{self.table.label} has no row {number:,}; it has {rows:,}, counting from 1")
