"""What every format is read into: column names, and batches of rows."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from ..language.model import Symbol
from ..phrases import plural

MAX_COLUMNS = 20_000
MAX_ROW_BYTES = 16 << 20
BATCH_CELLS = 400_000


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. Blank rows are left out; a row that could not be split into cells keeps its place."""

    columns: Sequence[Any]
    """Arrow arrays, in the order of the header."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """What is wrong with a row as a whole, by its index in this batch."""
    pointed: Collection[int] = ()
    """The columns in which some text stands for a stored fraction, and so has a decimal point in any language."""
    objects: Sequence[str] = ()
    """The lines of JSON Lines, whose values may differ in type within a column."""
    cells: Sequence[Sequence[Any]] = ()
    """The rows of a workbook, with each cell's own type and format."""
    stored: Mapping[int, Any] = field(default_factory=dict)
    """The columns in which a workbook shows percentages, with the fractions that it stores in their place."""
    with_units: Mapping[int, Any] = field(default_factory=dict)
    """The columns in which a workbook's number format adds a unit, as they are shown."""
    typed: Sequence[Any] = ()
    """The columns of Parquet in their own types, some of which `columns` holds as text."""
    absent: Mapping[int, Any] = field(default_factory=dict)
    """For each key that some of JSON Lines lack, which lines do. That differs from null."""

    def __len__(self) -> int:
        return len(self.columns[0])

    def column(self, position: int, symbol: Symbol | None) -> Any:
        """A column as an input reads it. A workbook's 95% is 0.95, unless the input's unit or range says otherwise."""
        if symbol and symbol.default_answer is not None and position in self.absent:
            # With all its digits, a number is the same whatever the table's decimal mark.
            text = symbol.default if isinstance(symbol.default, str) else f"{symbol.default:.17e}"
            return pc.if_else(pa.array(self.absent[position]), text, self.columns[position])
        if symbol and symbol.unit and position in self.with_units:
            return self.with_units[position]
        shown = symbol and (symbol.values or symbol.unit or (symbol.range and symbol.range[1] > 1))
        return self.columns[position] if shown else self.stored.get(position, self.columns[position])

    def split(self, most: int) -> Iterator[Self]:
        """Into batches of about the same length, none with more than `most` rows."""
        if len(self) <= most:
            yield self
            return
        size = math.ceil(len(self) / math.ceil(len(self) / most))
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            faults = {index - start: fault for index, fault in self.faults.items() if start <= index < rows.stop}
            parts: dict[str, Any] = {"objects": self.objects[rows], "cells": self.cells[rows], "faults": faults}
            parts |= {name: [column[rows] for column in getattr(self, name)] for name in ("columns", "typed")}
            for name in "stored", "with_units", "absent":
                parts[name] = {position: column[rows] for position, column in getattr(self, name).items()}
            yield replace(self, **parts)


class Contents(NamedTuple):
    names: Sequence[str]
    batches: Iterator[Batch]
    separator: str | None = None
    """Of CSV and its relatives."""
    notes: Sequence[str] = ()
    """What was passed over on the way to the header."""
    nominal: frozenset[int] = frozenset()
    keyed: bool = False


def filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def fit(cells: Sequence[str], names: Sequence[str], usual: int | None = None) -> tuple[list[str], str | None]:
    """A row cut or padded to the header's width, and its fault if it has one.

    Blanks may make it as wide as `usual`. Any more could be the row's empty last cell, pushed on by a stray separator.
    """
    width, fault = len(names), None
    if filled(cells[width:]) or filled(names[len(cells) :]) or len(cells) > max(width, usual or len(cells)):
        fault = f"the row has {plural(len(cells), 'cell')}, and the header has {width}"
        if filled(cells[width:]):
            fault += f"; left over: {', '.join(cells[width:])}"
    return [*cells[:width], *[""] * (width - len(cells))], fault


def text_columns(rows: Sequence[Sequence[str | None]], width: int) -> list[Any]:
    return [pa.array(cells, pa.string()) for cells in (zip(*rows, strict=True) if rows else [()] * width)]
