"""The forms in which a column is held, on its way in and out."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...calculus.program.vector import Column
from ...language.types.date import DateOrder
from ...language.types.spellings import DecimalMark


class Coded(NamedTuple):
    """A column of few distinct cells: each row's index into `labels`, or −1 for an empty cell."""

    codes: NDArray[Any]
    labels: Sequence[Any]
    decimal: DecimalMark | None = None
    """The decimal mark of the labels that spell numbers, if it is known."""

    def decode(self) -> NDArray[np.object_]:
        if not self.labels:
            return np.empty(len(self.codes), object)
        labels = np.empty(len(self.labels) + 1, object)
        labels[:-1] = self.labels
        return labels.take(self.codes)


class Faults(Coded):
    """The `error` column. `kinds` holds the `InputError.code` of each fault that a cell has."""

    kinds: set[str]


class Truths(Coded):
    """A result column of False and True, which is empty where neither is known."""


class Mixed(NamedTuple):
    """A column of numbers, but for some rows: those are NaN in `numbers`, and their cells are in `odd`."""

    numbers: Column
    rows: NDArray[np.intp]
    odd: Coded


class Dates(NamedTuple):
    """A column of dates: `Coded`, numpy's, or Arrow's text, dates or timestamps."""

    column: Any
    order: DateOrder | None = None
    """What its table proves about dates such as 03/04/2017."""


Cells: TypeAlias = NDArray[Any] | Coded | Mixed | Dates


def encode(cells: NDArray[Any]) -> Coded:
    if cells.dtype.kind in "biuf":
        distinct = np.unique(cells)
        return Coded(distinct.searchsorted(cells), list(distinct))
    if cells.dtype.kind in "mM":  # as Python objects, dates and durations in nanoseconds would be plain numbers
        cells = cells.astype(str)
        cells[cells == "NaT"] = ""
    listed = cells.tolist()
    try:
        codes, labels = _numbered(listed)
        if not any(isinstance(label, int | float | np.number | np.bool_) and label in (0, 1) for label in labels):
            return Coded(codes, labels)
        codes, labels = _numbered(list(zip(map(type, listed), listed, strict=True)))  # True == 1, but is no number
    except TypeError:
        return Coded(np.arange(len(listed)), listed)
    return Coded(codes, [label for _, label in labels])


def _numbered(keys: Sequence[Any]) -> tuple[NDArray[np.intp], list[Any]]:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys)), list(numbers)


def widen(cells: NDArray[Any]) -> Column:
    """Narrow floats become the decimals they were meant as, so that 1.7 is not above 1.7."""
    wide = cells.astype(np.float64, copy=False)
    if cells.dtype.kind != "f" or cells.dtype.itemsize >= 8:
        return wide
    if cells.dtype.itemsize == 2:
        distinct, codes = np.unique(cells, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[codes]
    with np.errstate(all="ignore"):
        unit = 10.0 ** (np.finfo(cells.dtype).precision - np.floor(np.log10(np.abs(wide))))
        short = np.round(wide * unit) / unit
        return np.where(short.astype(cells.dtype) == cells, short, wide)


def constant(cell: Any, rows: int) -> Coded:
    return Coded(np.zeros(rows, np.intp), [cell])


def text_column(texts: Sequence[str | None]) -> Coded:
    """A result column, in which an empty text is no value."""
    codes, labels = _numbered([None, *(text or None for text in texts)])
    return Coded(codes[1:].astype(np.int32) - 1, labels[1:])


def taken(cells: Cells, rows: Any) -> Cells:
    """Some rows of a column, in rising order."""
    if isinstance(cells, Mixed):
        _, own, odd = np.intersect1d(rows, cells.rows, assume_unique=True, return_indices=True)
        return Mixed(cells.numbers[rows], own, cells.odd._replace(codes=cells.odd.codes[odd]))
    if isinstance(cells, Dates):
        return cells._replace(column=taken(cells.column, rows))
    return cells._replace(codes=cells.codes[rows]) if isinstance(cells, Coded) else cells.take(rows)
