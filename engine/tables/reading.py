"""Reading a whole table file: `read_columns` as arrays, `read_table` for learners, and `read_cases` for a rulebase.

All take CSV and its relatives (gzip too), xlsx, Parquet and JSON Lines, and `-` for standard input. A ragged row or
an ambiguous number is an `InputError` that names its place. Rows count from 1, without the header and blank rows.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..inference.columns.arrow import arrow_cells, coded, is_text
from ..inference.columns.headers import loose
from ..inference.columns.running import Coded, Mixed
from ..language.types.spellings import UNKNOWN_WORDS, parse_number, with_point
from ..rulebase import Rulebase
from ..saving import StrPath
from .batches import Batch, TableError
from .files import Dialect, TableFile, open_table
from .names import find_column, input_columns, input_symbols, numeric_columns, read_mapping
from .scoring import Scorer

__all__ = ["Cases", "Dialect", "find_column", "read_cases", "read_columns", "read_mapping", "read_table"]

MAX_CELLS = 200_000_000
"""Of a table that is held in memory whole."""
_MOST_CODES = 5000
_CAST_TO_TEXT = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_timestamp, pa.types.is_time


class _Column(NamedTuple):
    file: str
    name: str
    cells: Any
    decimal: str | None

    def fault(self, row: int, error: InputError) -> TableError:
        return TableError(f"{self.file}, row {row + 1:,}, column `{self.name}`: {error}")


@dataclass(frozen=True)
class Cases:
    """A table read for a rulebase."""

    inputs: dict[str, NDArray[Any]]
    """By input, ready for `run_table`."""
    others: dict[str, NDArray[Any]]
    """The remaining columns by name, as text. An unknown cell is None, but a `wanted` column keeps its words."""
    rows: int
    notes: Sequence[str] = ()
    """The inputs that were taken by default, and the names that no rule knows."""

    def case(self, index: int) -> dict[str, Any]:
        """A row, counting from 0, ready for `run`."""
        cells = {name: column.item(index) for name, column in self.inputs.items()}
        return {name: cell if cell == cell else None for name, cell in cells.items()}


def read_columns(
    path: StrPath, wanted: Collection[str] = (), dialect: Dialect | None = None
) -> dict[str, NDArray[Any]]:
    """Each column by its name in the file: floats with NaN if all its known cells are numbers, else text with None.

    `wanted` are names, in any spelling, that help to find the header row and the separator.
    """
    with open_table(path, wanted, dialect) as table:
        arrays = _read_whole(table, lambda batch, position: batch.column(position, None))
    return {name: _typed(column) for name, column in _named(_columns(table, arrays, range(len(arrays)))).items()}


class Written(NamedTuple):
    """A table in which nothing is lost that a learner needs to declare its inputs."""

    columns: dict[str, NDArray[Any]]
    """Floats with NaN for plain numbers. Any other column is text as it was written, with None for an empty cell."""
    nominal: list[str]
    """The columns that the file declares to be categories."""


def read_table(
    path: StrPath, wanted: Collection[str], dialect: Dialect | None, may_hold_codes: Callable[[str], bool]
) -> Written:
    """Numbers stay text where their spelling matters: where the file, `may_hold_codes` or that spelling says so."""
    with open_table(path, wanted, dialect) as table:
        arrays = _read_whole(table, lambda batch, position: batch.columns[position])
    nominal = [table.names[position].strip() for position in sorted(table.nominal)]
    columns = {}
    for name, column in _named(_columns(table, arrays, range(len(arrays)))).items():
        codes = is_text(column.cells) and (name in nominal or may_hold_codes(name))
        cells = _text(column._replace(decimal=None), keep=True) if codes else _typed(column, keep=True)
        columns[name] = _text(column, keep=True) if _loses_spelling(column.cells, cells) else cells
    return Written(columns, nominal)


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
    mapping = mapping or {}
    with open_table(path, [*book.inputs, *mapping.values(), *wanted], dialect) as table:
        positions = input_columns(book.model, table.names, mapping)
        symbols = input_symbols(book.model, positions)
        readers = {position: symbols[key] for key, position in positions.items()}
        expected = {loose(name) for name in wanted}
        read = [position for position, name in enumerate(table.names) if loose(name) in expected]
        # The batches come by way of a scorer, so that columns are matched and defaults taken just as in a run.
        scorer = Scorer(book, table, mapping, read=read)
        completed = replace(table, batches=scorer.batches())
        arrays = _read_whole(completed, lambda batch, position: batch.column(position, readers.get(position)))
    columns = _columns(table, arrays, numeric_columns(book.model, positions))
    others = _named(column for position, column in enumerate(columns) if position not in positions.values())
    inputs = {
        key: (_text if symbols[key].values else _typed)(columns[position], keep=True)
        for key, position in positions.items()
    }
    texts = {
        name: _text(column._replace(decimal=None), keep=True) if loose(name) in expected else _text(column)
        for name, column in others.items()
    }
    return Cases(inputs, texts, len(columns[0].cells), scorer.notes())


def _read_whole(table: TableFile, column: Callable[[Batch, int], Any]) -> list[Any]:
    parts: list[Sequence[Any]] = []
    rows = 0
    for batch in table.batches:
        if batch.faults:
            index = min(batch.faults)
            raise TableError(f"{table.label}, row {rows + index + 1:,}: {batch.faults[index][:200]}")
        rows += len(batch)
        if rows * len(table.names) > MAX_CELLS:
            raise TableError(f"{table.label} has more than {MAX_CELLS:,} cells, the limit for reading it whole")
        parts.append([column(batch, position) for position in range(len(table.names))])
    return [pa.concat_arrays(chunks) for chunks in zip(*parts, strict=True)]


def _columns(table: TableFile, arrays: Sequence[Any], numeric: Collection[int]) -> list[_Column]:
    return [
        _Column(table.label, name.strip(), cells, decimal)
        for name, cells, decimal in zip(table.names, arrays, table.decimals(numeric), strict=True)
    ]


def _named(columns: Iterable[_Column]) -> dict[str, _Column]:
    """A column with no name is left out: it is a trailing separator, or the index of a data frame."""
    named: dict[str, _Column] = {}
    for column in columns:
        if column.name and named.setdefault(column.name, column) is not column:
            raise TableError(f"{column.file} has two columns called `{column.name}`; rename one")
    return named


def _known(label: Any) -> str | None:
    text = "" if label is None else str(label).strip()
    return None if text.lower() in UNKNOWN_WORDS else text


def _text(column: _Column, keep: bool = False) -> NDArray[np.object_]:
    """With `keep`, words for unknown stay as they are, since one may be a choice's value."""
    cells = column.cells
    if any(is_kind(cells.type) for is_kind in _CAST_TO_TEXT):
        cells = cells.cast(pa.string())
    few = coded(cells) if is_text(cells) else Coded(np.arange(len(cells)), cells.to_pylist())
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


def _typed(column: _Column, keep: bool = False) -> NDArray[Any]:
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
