"""Running a rulebase on a table file, one batch at a time."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..inference.atoms import GroundAtom
from ..inference.cases.case import input_named, read_case
from ..inference.cases.subjects import NO_OTHERS, Subjects
from ..inference.columns.arrow import input_cells
from ..inference.columns.headers import column_advice, folded, unread_columns
from ..inference.columns.matching import MissingColumns, column_notes, is_default, match_columns, read_fixed
from ..inference.columns.running import Cells, Coded, run_columns
from ..language.types.spellings import with_point
from ..rulebase import Rulebase
from .batches import Batch, TableError
from .files import TableFile
from .formats.json_lines import Keys, Lines
from .line_cases import LineCases, casts, silent_unless_listed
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
        self._can_set, self._fixed = given is not None, read_fixed(book.model, given or {})
        waived = [*map(GroundAtom, self._fixed.whole), *self._confirmed_defaults()]
        self._decimals = table.decimals(numeric_columns(book.model, self._positions))
        taken = {*self._positions.values(), *read}
        self._others = unread_columns(table.names, taken)
        self._nameless = [at for at, name in enumerate(table.names) if at and at not in taken and not name.strip()]
        self._keys, self._subjects = self._match(self._others)
        self.plans = book.engine.plans(self._subjects)
        self.plan = self.plans.complete
        self._lines = None
        if isinstance(table.names, Keys):
            self._lines = LineCases(book.model, table.names, self._positions, read, waived, self._can_set)

    def _confirmed_defaults(self) -> list[GroundAtom]:
        """An input with a column can have no other answer, except its default for the JSON lines that lack its key."""
        model, answers, confirmed = self.book.model, dict(self._fixed.answers), []
        keys = {folded(input_named(model, key)): key for key in self._positions} if answers else {}
        for name, answer in self._fixed.answers.items():
            if key := keys.get(folded(input_named(model, name))):
                symbol = self._symbols[key]
                if not isinstance(self.table.names, Keys) or symbol.default is None or not is_default(symbol, answer):
                    column = self.table.names[self._positions[key]]
                    raise InputError(f"`{key}` is given by both --set and the column `{column}`; drop one")
                confirmed.append(input_named(model, key))
                del answers[name]
        self._fixed = self._fixed._replace(answers=answers)
        return confirmed

    def _match(self, unread: Sequence[str]) -> tuple[dict[GroundAtom, str], Subjects]:
        try:
            return match_columns(self.book.engine, self._positions, unread, self._fixed)
        except MissingColumns as error:
            raise InputError(f"{self.table.label}: {error}. {remedies(error, self._can_set)}") from None
        except InputError as error:
            raise InputError(f"{self.table.label}: {error}") from None

    def batches(self) -> Iterator[Batch]:
        """A column with no name is unread once it holds something. The first is passed over, as a frame's index."""
        for batch in self.table.batches:
            for position in self._nameless:
                if any(str(cell).strip() for cell in batch.columns[position].drop_null().unique().to_pylist()):
                    self._match([*self._others, f"column {position + 1}"])
                    self._nameless = []
                    break
            yield self._lines.completed(batch) if self._lines and isinstance(batch, Lines) else batch

    def notes(self) -> list[str]:
        """For a summary: the inputs taken by default in the rows scored so far, and the names that no rule knows."""
        taken = self._lines.taken if self._lines else ()
        sometimes = [atom for atom, key in self._keys.items() if self._positions.get(key) in taken]
        return column_notes(self.book.engine, self._keys, self._subjects, sometimes)

    def near_misses(self) -> Iterator[str]:
        """Inputs that may do without a column and have none, although one has much the same name."""
        absent = [str(atom) for atom in self.plan.offsets if atom not in self._keys]
        for name in absent[:_MOST_ADVICE]:
            if advice := column_advice(name, self._others):
                yield f"the input `{name}` has no column; {advice} Name it with --column"

    def score(self, ranges: bool, sensitivity: float | None) -> Iterator[Scored]:
        most = max(256, _CELLS_AT_ONCE // (len(self.plan.outputs) + len(self.plan.blank) + 1))
        commas = any(mark and "," in mark for mark in self._decimals)
        for whole in self.batches():
            for batch in whole.split(most):
                columns = {atom: self._cells(batch, key) for atom, key in self._keys.items()}
                arguments = self._subjects, len(batch), ranges, sensitivity, batch.faults
                results = run_columns(self.book.engine, columns, *arguments)
                if isinstance(batch, Lines) and self._line_constants:
                    self._score_apart(batch, results, ranges, sensitivity)
                yield Scored(batch, results, commas)

    @cached_property
    def _line_constants(self) -> dict[int, set[str]]:
        """The constants that each column brings, if they could move the conclusions of a line that lacks them."""
        if silent_unless_listed(self.book.model, {domain for domain, _ in self._subjects}):
            return {}
        subjects = {constant for _, constant in self._subjects}
        own = {self._positions[key]: x.arguments for x, key in self._keys.items() if key in self._positions}
        return {position: constants for position, words in own.items() if (constants := subjects.intersection(words))}

    def _score_apart(self, lines: Lines, results: dict[str, Cells], ranges: bool, sensitivity: float | None) -> None:
        """Score each line again with only its own constants, so that one line's subjects are not another's."""
        errors = results["error"]
        assert isinstance(errors, Coded)
        for rows, named in casts(lines, self._line_constants):
            rows = rows[errors.codes[rows] < 0]
            own = {
                atom: key
                for atom, key in self._keys.items()
                if named.issuperset(self._line_constants.get(self._positions.get(key, -1), ()))
            }
            constants = {word for atom in own for word in atom.arguments}
            subjects = tuple(pair for pair in self._subjects if pair[1] in constants or pair[1] == NO_OTHERS)
            columns = {atom: self._cells(lines, key, rows) for atom, key in own.items()}
            for name, cells in run_columns(self.book.engine, columns, subjects, len(rows), ranges, sensitivity).items():
                if name != "error" and name in results:
                    results[name] = _overwritten(results[name], rows, cells)

    def _cells(self, batch: Batch, key: str, rows: NDArray[Any] | None = None) -> Cells:
        if key in self._fixed.answers:
            return Coded(np.zeros(len(batch if rows is None else rows), np.intp), [self._fixed.answers[key]])
        position, symbol = self._positions[key], self._symbols[key]
        column = batch.column(position, symbol)
        return input_cells(symbol, column if rows is None else column.take(rows), self._decimals[position])

    def case(self, batch: Batch, index: int) -> dict[str, Any]:
        """One row, ready for `run`."""
        if index in batch.faults:
            raise InputError(batch.faults[index][:200])
        absent = batch.absent if isinstance(batch, Lines) else {}
        case = {}
        for key, position in self._positions.items():
            if position in absent and absent[position][index]:
                continue
            cell = batch.column(position, self._symbols[key])[index]
            value = np.float32(cell.as_py()) if cell.is_valid and cell.type == "float" else cell.as_py()
            case[key] = with_point(value.strip(), self._decimals[position]) if isinstance(value, str) else value
        named = {self._symbols[key].name for key in case}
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
                    raise TableError(f"{self.table.label}, row {number:,}: {error}") from None
                return case
            rows += len(batch)
        raise TableError(f"{self.table.label} has no row {number:,}; it has {rows:,}, counting from 1")


def _overwritten(column: Any, rows: NDArray[Any], cells: Any) -> Cells:
    """A result column with other results in some rows."""
    if not isinstance(column, Coded):
        column[rows] = cells
        return np.asarray(column)
    labels = {label: code for code, label in enumerate(column.labels)}
    codes = np.array([*(labels.setdefault(label, len(labels)) for label in cells.labels), -1])
    column.codes[rows] = codes.take(cells.codes)
    return Coded(column.codes, list(labels))
