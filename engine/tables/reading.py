"""Reading a whole table file: `read_columns` as arrays, `read_table` for learners, and `read_cases` for a rulebase.

All take CSV and its relatives (gzip too), xlsx, Parquet and JSON Lines, and `-` for standard input. A ragged row or
an ambiguous number is an `InputError` that names its place. Rows count from 1, without the header and blank rows.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError, bad_table
from ..inference.columns.apart import CaseColumns
from ..inference.columns.arrow import arrow_cells, coded, is_text
from ..inference.columns.cells import Coded, Mixed
from ..inference.columns.headers import loose, sought_names
from ..language.types.spellings import UNKNOWN_WORDS, DecimalMark, parse_number, with_point
from ..rulebase import Rulebase
from ..saving import StrPath
from .batches import Batch
from .files import Dialect, TableFile, open_table
from .names import find_column, read_mapping
from .scoring import Scorer

__all__ = ["Cases", "Dialect", "find_column", "read_cases", "read_columns", "read_mapping", "read_table"]

MAX_CELLS = 200_000_000
"""Of a table that is held in memory whole."""
_MOST_CODES = 5000
_CAST_TO_TEXT = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_timestamp, pa.types.is_time


class _FileColumn(NamedTuple):
    file: str
    name: str
    cells: Any
    decimal: DecimalMark | None

    def fault(self, row: int, error: InputError) -> InputError:
        return error.at(f"{self.file}, row {row + 1:,}, column `{self.name}`")


@dataclass(frozen=True)
class Cases:
    """A table read for a rulebase."""

    inputs: CaseColumns
    """By input, ready for `run_table`."""
    others: dict[str, NDArray[Any]]
    """The remaining columns by name, as text. An unknown cell is None, but a `wanted` column keeps its words."""
    rows: int
    notes: Sequence[str] = ()
    """The inputs that were taken by default, and the names that no rule knows."""


def read_columns(
    path: StrPath, wanted: Collection[str] = (), dialect: Dialect | None = None
) -> dict[str, NDArray[Any]]:
    """Each column by its name in the file: floats with NaN if all its known cells are numbers, else text with None.

    `wanted` are names, in any spelling, that help to find the header row and the separator.
    """
    with open_table(path, wanted, dialect) as table:
        whole = _read_whole(table, table.batches, lambda batch, position: batch.column(position, None))
    columns = _columns(table, whole, table.decimals(range(len(table.names)), whole))
    return {name: _typed(column) for name, column in _named(columns).items()}


class WrittenTable(NamedTuple):
    """A table in which nothing is lost that a learner needs to declare its inputs."""

    columns: dict[str, NDArray[Any]]
    """Floats with NaN for plain numbers. Any other column is text as it was written, with None for an empty cell."""
    nominal: list[str]
    """The columns that the file declares to be categories."""


def read_table(
    path: StrPath, wanted: Collection[str], dialect: Dialect | None, may_hold_codes: Callable[[str], bool]
) -> WrittenTable:
    """Numbers stay text where their spelling matters: where the file, `may_hold_codes` or that spelling says so."""
    with open_table(path, wanted, dialect) as table:
        whole = _read_whole(table, table.batches, lambda batch, position: batch.columns[position])
    nominal = [table.names[position].strip() for position in sorted(table.nominal)]
    numeric = [
        at for at, name in enumerate(table.names) if at not in table.nominal and not may_hold_codes(name.strip())
    ]
    columns = {}
    for name, column in _named(_columns(table, whole, table.decimals(numeric, whole))).items():
        codes = is_text(column.cells) and (name in nominal or may_hold_codes(name))
        cells = _text(column, keep=True) if codes else _typed(column, keep=True)
        columns[name] = _text(column, keep=True) if _loses_spelling(column.cells, cells) else cells
    return WrittenTable(columns, nominal)


def _loses_spelling(text: Any, numbers: NDArray[Any]) -> bool:
    """Whether, as numbers, `250.1` and `250.10` would be one code, or `00123` would lose its zeros."""
    if not is_text(text) or numbers.dtype.kind != "f":
        return False
    known = ~np.isnan(numbers)
    if (numbers[known] % 1 == 0).all():
        return bool(pc.any(pc.match_substring_regex(text[:_MOST_CODES].cast(pa.string()), r"^\s*0\d{4,}\s*$")).as_py())
    distinct = len(np.unique(numbers[known]))
    return distinct <= _MOST_CODES and len(text.cast(pa.large_string()).filter(known).unique()) > distinct


def read_cases(
    book: Rulebase,
    path: StrPath,
    mapping: Mapping[str, str] | None = None,
    wanted: Collection[str] = (),
    dialect: Dialect | None = None,
) -> Cases:
    """A table whose columns are matched loosely to inputs, or by `mapping` (input to column). One missing is an error.

    `wanted` are other columns that the caller expects, such as the labels.
    """
    mapping, notes, expected = mapping or {}, list[str](), {loose(name) for name in wanted}
    with open_table(
        path, [*sought_names(book.model), *mapping.values(), *wanted], dialect or Dialect(tell=notes.append)
    ) as table:
        # The batches come by way of a scorer, so that columns are matched and defaults taken just as in a run.
        scorer = Scorer(book, table, mapping, read=[at for at, x in enumerate(table.names) if loose(x) in expected])
        whole = _read_whole(table, scorer.batches(), scorer.column)
    columns, inputs = _columns(table, whole, scorer.decimals), CaseColumns()
    for key, position in scorer.positions.items():
        inputs[key] = (_typed if scorer.symbols[position].type.bounds else _text)(columns[position], keep=True)
        if scorer.depends_on_column(position):
            inputs[key] = np.fromiter((scorer.standing_alone(position, cell) for cell in inputs[key]), object)
    inputs.absent = {key: whole.absent[at] for key, at in scorer.positions.items() if at in whole.absent}
    others = _named(column for position, column in enumerate(columns) if position not in scorer.symbols)
    texts = {name: _text(column, keep=loose(name) in expected) for name, column in others.items()}
    return Cases(inputs, texts, len(whole), [*notes, *scorer.notes()])


def _read_whole(table: TableFile, batches: Iterable[Batch], column: Callable[[Batch, int], Any]) -> Batch:
    parts: list[Batch] = []
    rows, positions = 0, range(len(table.names))
    for batch in batches:
        if batch.faults:
            index = min(batch.faults)
            raise InputError(f"{table.label}, row {rows + index + 1:,}: {batch.faults[index][:200]}", code="bad-row")
        rows += len(batch)
        if rows * len(table.names) > MAX_CELLS:
            raise bad_table(f"{table.label} has more than {MAX_CELLS:,} cells, the limit for reading it whole")
        parts.append(Batch([column(batch, at) for at in positions], pointed=batch.pointed, absent=batch.absent))
    columns = [pa.concat_arrays([part.columns[at] for part in parts]) for at in positions]
    lacked = {at for part in parts for at in part.absent}
    absent = {at: np.concatenate([part.absent.get(at, np.zeros(len(part), bool)) for part in parts]) for at in lacked}
    return Batch(columns, pointed={at for part in parts for at in part.pointed}, absent=absent)


def _columns(table: TableFile, whole: Batch, marks: Mapping[int, DecimalMark | None]) -> list[_FileColumn]:
    return [_FileColumn(table.label, x.strip(), whole.columns[at], marks.get(at)) for at, x in enumerate(table.names)]


def _named(columns: Iterable[_FileColumn]) -> dict[str, _FileColumn]:
    """A column with no name is left out: it is a trailing separator, or the index of a data frame."""
    named: dict[str, _FileColumn] = {}
    for column in columns:
        if column.name and named.setdefault(column.name, column) is not column:
            raise InputError(f"{column.file} has two columns called `{column.name}`", "rename one", code="duplicate")
    return named


def _known(label: Any) -> str | None:
    text = "" if label is None else str(label).strip()
    return None if text.lower() in UNKNOWN_WORDS else text


def _text(column: _FileColumn, keep: bool = False) -> NDArray[np.object_]:
    """With `keep`, words for unknown stay as they are, since one may be a choice's value."""
    cells = column.cells
    if any(is_kind(cells.type) for is_kind in _CAST_TO_TEXT):
        cells = cells.cast(pa.string())
    few = coded(cells)
    labels = []
    for code, label in enumerate(few.labels):
        text = ((label.strip() or None) if isinstance(label, str) else label) if keep else _known(label)
        try:
            labels.append(with_point(text, column.decimal) if isinstance(text, str) else text)
        except InputError as error:
            if keep:
                raise column.fault(int(np.argmax(few.codes == code)), error) from None
            labels.append(text)
    return Coded(few.codes, labels).decode()


def _typed(column: _FileColumn, keep: bool = False) -> NDArray[Any]:
    if pa.types.is_temporal(column.cells.type):
        return _text(column, keep)
    cells = arrow_cells(column.cells, True, column.decimal)
    if isinstance(cells, np.ndarray):
        return cells.astype(str).astype(float) if cells.dtype == np.float32 else cells.astype(float)
    if isinstance(cells, Coded):
        cells = Mixed(np.empty(len(cells.codes)), np.arange(len(cells.codes)), cells)
    parsed, faults = [], []
    for code, label in enumerate((*cells.odd.labels, None)):
        try:
            number = np.nan if (text := _known(label)) is None else parse_number(with_point(text, column.decimal))
        except InputError as error:
            faults.append((code, error))
            continue
        if number is None:
            return _text(column, keep)
        parsed.append(number)
    for code, fault in faults[:1]:
        raise column.fault(int(cells.rows[np.argmax(cells.odd.codes == code)]), fault)
    numbers = cells.numbers.copy()
    numbers[cells.rows] = np.array(parsed).take(cells.odd.codes)
    return numbers
