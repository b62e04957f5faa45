"""One column of a training table as an input of the rules, with its cells as numbers."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..calculus.program.primitives import TOLERANCE
from ..calculus.program.vector import Column
from ..errors import InputError
from ..inference.columns.cells import Coded, encode
from ..language.syntax.words import fold, number_text
from ..language.types.value_type import ValueType

Floats: TypeAlias = Column

LARGEST = 1e150  # beyond this, a variance overflows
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
    """`cells` holds a quantity, a degree from 0 for no to 1 for yes, or an index into the values. NaN is missing."""

    name: str
    type: ValueType
    cells: Floats = field(default_factory=lambda: np.empty(0))
    label: str = ""

    @property
    def words(self) -> str:
        """What a sentence calls it."""
        return self.label or self.name.replace("_", " ")

    @property
    def known(self) -> Floats:
        """The cells that are not missing."""
        return self.cells[~np.isnan(self.cells)]

    def take(self, rows: NDArray[Any]) -> "Feature":
        return replace(self, cells=self.cells[rows])

    def filled(self, cells: NDArray[Any] | Coded) -> tuple["Feature", Misfits | None]:
        """With other cells, read as the engine reads answers. Those that do not fit are missing, and are listed."""
        if not isinstance(cells, Coded) and self.type.is_quantity and cells.dtype.kind in self.type.plain_dtypes:
            numbers = cells.astype(str if cells.dtype.kind == "f" and cells.itemsize < 8 else float).astype(float)
            if not np.isinf(numbers).any():
                return replace(self, cells=numbers), None
        coded = cells if isinstance(cells, Coded) else encode(cells)
        codes = {fold(value): float(code) for code, value in enumerate(self.type.values)}
        read, faults = np.full(len(coded.labels) + 1, np.nan), dict[int, str]()
        for code, cell in enumerate(coded.labels):
            try:
                answer = self.type.read(text if codes and fold(text := cell_text(cell) or "") in codes else cell)
            except InputError as error:
                faults[code] = str(error.at(f"`{self.name}`"))
                continue
            if isinstance(answer, tuple):
                answer = codes[fold(answer[0][0])] if len(answer) == 1 else None
            read[code] = np.nan if answer is None else answer
        feature = replace(self, cells=read.take(coded.codes))
        if not faults:
            return feature, None
        rows = np.flatnonzero(np.isin(coded.codes, list(faults)))
        return feature, Misfits(rows, len(faults), faults[int(coded.codes[rows[0]])])


def categories_of(type_: ValueType) -> tuple[str, ...]:
    """The words that whole cells stand for, from 0 up. A quantity has none."""
    return (type_.text(0.0), type_.text(1.0)) if type_.is_condition else type_.values


def cell_text(cell: Any) -> str | None:
    """A category or class as a rule file spells it, or None if the cell is empty."""
    if isinstance(cell, float | np.floating):
        return None if cell != cell else number_text(float(str(cell)))
    return None if type(cell).__name__ in _MISSING_TYPES else str(cell).strip() or None


def too_fine(known: Floats) -> bool:
    """Whether some numbers differ, but by so little that the engine, which forgives rounding, would confuse them."""
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    return bool(0 < high - low < 100 * TOLERANCE * max(1.0, abs(high)))
