"""One column of a training table: what kind of input it is, and its cells as numbers."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..calculus.primitives import TOLERANCE
from ..errors import InputError, Source
from ..inference.answers import UNKNOWN_WORDS, read_answer
from ..inference.columns import Coded, encode
from ..language.model import Symbol
from ..language.words import fold, number_text

Floats: TypeAlias = NDArray[np.float64]
Kind: TypeAlias = Literal["number", "choice", "yes/no"]

TOO_FINE = "varies too little for rules to tell its values apart; give it another unit or origin"
_YES_NO = frozenset(("yes", "no", "true", "false", "y", "n"))
_MISSING_TYPES = ("NoneType", "NAType", "NaTType")
_LARGEST = 1e150  # beyond this, a variance overflows
_ID_WORDS = re.compile(r"(^|[\W_])(id|uuid|mrn|identifier|index|key|code|no|nr|number)($|[\W_])|^unnamed", re.I)


@dataclass(frozen=True, eq=False)
class Feature:
    """`cells` holds a number, 0 or 1 for no or yes, or an index into a choice's `values`. NaN is missing."""

    name: str
    kind: Kind
    cells: Floats
    values: tuple[str, ...] = ()

    @property
    def known(self) -> Floats:
        """The cells that are not missing."""
        return self.cells[~np.isnan(self.cells)]

    def take(self, rows: NDArray[Any]) -> "Feature":
        return replace(self, cells=self.cells[rows])

    def read(self, cells: NDArray[Any]) -> Floats:
        """Other cells of the same column, read as the engine reads answers. One that does not fit is missing."""
        if self.kind == "number" and cells.dtype.kind in "iuf":
            numbers = cells.astype(str if cells.dtype.kind == "f" and cells.itemsize < 8 else float).astype(float)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        return self._read_coded(encode(cells))

    def _read_coded(self, coded: Coded) -> Floats:
        symbol = Symbol(self.name, "input", self.kind, Source("", ""), 0, values=self.values)
        codes = {value: float(code) for code, value in enumerate(self.values)}

        def number(cell: Any) -> float:
            try:
                answer = read_answer(symbol, cell_text(cell) if self.kind == "choice" else cell)
            except InputError:
                return math.nan
            if isinstance(answer, tuple):
                return codes[answer[0][0]] if len(answer) == 1 else math.nan
            return math.nan if answer is None else answer

        return np.array([*map(number, coded.labels), math.nan]).take(coded.codes)


def cell_text(cell: Any) -> str | None:
    """A category or class as a rule file spells it, or None if the cell is empty."""
    if isinstance(cell, float | np.floating):
        return None if cell != cell else number_text(float(str(cell)))
    return None if type(cell).__name__ in _MISSING_TYPES else str(cell).strip() or None


def read_feature(name: str, cells: NDArray[Any], nominal: bool = False) -> tuple[Feature, str]:
    """A column as a feature, and a note for the user if some cells could not be read."""
    number = Feature(name, "number", np.empty(0))
    if cells.dtype.kind in "iuf" and not nominal:
        return _finite(replace(number, cells=number.read(cells))), ""
    coded = encode(cells)
    texts = [cell_text(label) for label in coded.labels]
    spellings: dict[str, str] = {}
    for text in texts:
        if text is not None and text.lower() not in UNKNOWN_WORDS:
            spellings.setdefault(fold(text), text)
    # Left alone, 0 and 1 stay numbers: they may be counts, and a later 2 must not be refused.
    if spellings.keys() <= _YES_NO or spellings.keys() == {"t", "f"} or (nominal and spellings.keys() == {"0", "1"}):
        feature = Feature(name, "yes/no", np.empty(0))
        return replace(feature, cells=feature._read_coded(coded)), ""
    if not nominal:
        numbers = number._read_coded(Coded(np.arange(len(texts)), coded.labels))
        odd = [text for text, x in zip(texts, numbers, strict=True) if x != x and text and fold(text) in spellings]
        if len(odd) <= len(spellings) // 10:
            note = f'`{name}` is read as numbers; cells such as "{odd[0][:40]}" count as missing' if odd else ""
            return _finite(replace(number, cells=numbers[coded.codes])), note
    feature = Feature(name, "choice", np.empty(0), tuple(sorted(spellings.values(), key=fold)))
    return replace(feature, cells=feature._read_coded(coded)), ""


def _finite(feature: Feature) -> Feature:
    if len(huge := np.flatnonzero(np.abs(feature.cells) > _LARGEST)):
        raise InputError(f"`{feature.name}` holds {feature.cells[huge[0]]:g} in row {huge[0] + 1}, which is too large")
    return feature


def too_fine(known: Floats) -> bool:
    """Whether some numbers differ, but by so little that the engine, which forgives rounding, would confuse them."""
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    return bool(0 < high - low < 100 * TOLERANCE * max(1.0, abs(high)))


def is_identifier(feature: Feature) -> bool:
    """Whether a column names its rows instead of describing them."""
    known = feature.known
    if (known != known.round()).any():
        return False
    rows, distinct = len(known), len(np.unique(known))
    if rows < 10 or distinct <= 0.8 * rows:
        return False
    if feature.kind == "choice":
        return True
    # Measurements packed this densely would repeat: n draws from a span collide about n² / (2 span) times.
    dense = distinct == rows and rows * rows > 20 * (float(np.ptp(known)) + 1)
    return dense or bool(_ID_WORDS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", feature.name)))
