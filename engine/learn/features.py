"""One column of a training table as an input of the rules, with its cells as numbers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..calculus.program.primitives import TOLERANCE
from ..errors import InputError, Source
from ..inference.columns.running import Coded, encode
from ..language.model import Symbol
from ..language.syntax.words import number_text
from ..language.types.value_type import Answer

Floats: TypeAlias = NDArray[np.float64]
Kind: TypeAlias = str

TOO_FINE = "varies too little for rules to tell its values apart; give it another unit or origin"
_MISSING_TYPES = ("NoneType", "NAType", "NaTType")


@dataclass(frozen=True, eq=False)
class Misfits:
    """The cells of a column that the engine would refuse."""

    rows: NDArray[np.intp]
    distinct: int
    reason: str
    """What is wrong with the first."""

    def __str__(self) -> str:
        return f"row {self.rows[0] + 1:,}, column {self.reason}"


@dataclass(frozen=True, eq=False)
class Feature:
    """`cells` holds a number, a degree from 0 for no to 1 for yes, or an index into `values`. NaN is missing."""

    name: str
    kind: Kind
    cells: Floats
    values: tuple[str, ...] = ()
    unit: str = ""
    open: bool = False
    """Whether a choice has more values than it lists."""

    @classmethod
    def of(cls, symbol: Symbol) -> "Feature":
        """An input of a rulebase, with no cells."""
        return cls(symbol.name, symbol.kind, np.empty(0), symbol.values, symbol.unit or "", symbol.open)

    @property
    def known(self) -> Floats:
        """The cells that are not missing."""
        return self.cells[~np.isnan(self.cells)]

    def take(self, rows: NDArray[Any]) -> "Feature":
        return replace(self, cells=self.cells[rows])

    def read(self, cells: NDArray[Any]) -> Floats:
        """Other cells of the same column. One that does not fit is missing."""
        return self.filled(cells)[0].cells

    def filled(self, cells: NDArray[Any] | Coded) -> tuple["Feature", Misfits | None]:
        """With other cells, read as the engine reads answers. Those that do not fit are missing, and are listed."""
        if not isinstance(cells, Coded) and self.kind == "number" and cells.dtype.kind in "iuf":
            numbers = cells.astype(str if cells.dtype.kind == "f" and cells.itemsize < 8 else float).astype(float)
            if not np.isinf(numbers).any():
                return replace(self, cells=numbers), None
        coded = cells if isinstance(cells, Coded) else encode(cells)
        codes = {value: float(code) for code, value in enumerate(self.values)}
        read, faults = np.full(len(coded.labels) + 1, np.nan), dict[int, str]()
        for code, answer in enumerate(self._answers(coded)):
            if isinstance(answer, InputError):
                faults[code] = str(answer)
            elif isinstance(answer, tuple):
                read[code] = codes[answer[0][0]] if len(answer) == 1 else math.nan
            elif answer is not None:
                read[code] = answer
        feature = replace(self, cells=read.take(coded.codes))
        if not faults:
            return feature, None
        rows = np.flatnonzero(np.isin(coded.codes, list(faults)))
        return feature, Misfits(rows, len(faults), faults[int(coded.codes[rows[0]])])

    def _answers(self, coded: Coded) -> Iterator[Answer | InputError]:
        declared: dict[str, Any] = {"values": self.values, "unit": self.unit or None, "open": self.open}
        symbol = Symbol(self.name, "input", self.kind, Source("", ""), 0, **declared)
        for cell in coded.labels:
            spelt = self.values and symbol.spelt(cell_text(cell) or "")
            try:
                yield symbol.read(spelt or cell)
            except InputError as error:
                yield error


def cell_text(cell: Any) -> str | None:
    """A category or class as a rule file spells it, or None if the cell is empty."""
    if isinstance(cell, float | np.floating):
        return None if cell != cell else number_text(float(str(cell)))
    return None if type(cell).__name__ in _MISSING_TYPES else str(cell).strip() or None


def too_fine(known: Floats) -> bool:
    """Whether some numbers differ, but by so little that the engine, which forgives rounding, would confuse them."""
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    return bool(0 < high - low < 100 * TOLERANCE * max(1.0, abs(high)))
