"""Changing records as anonymising does, to measure what that costs in accuracy. It gives no guarantee of privacy."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inference.columns.cells import encode
from ..language.syntax.words import number_text


class Perturbation(NamedTuple):
    """`noise` in standard deviations, or `coarsen` to a number of groups. What is missing stays missing."""

    kind: Literal["noise", "coarsen"]
    level: float

    def __str__(self) -> str:
        return f"{self.kind}={number_text(self.level)}"

    def apply(self, cells: NDArray[Any], numeric: bool, generator: np.random.Generator) -> NDArray[Any]:
        """A column of floats with NaN for missing, or of text with None. Whole numbers stay whole."""
        blank = np.nan if cells.dtype.kind == "f" else None
        present = ~np.isnan(cells) if blank else np.not_equal(cells, np.array(None))
        changed, known = cells.copy(), cells[present]
        if not len(known):
            return changed
        if self.kind == "noise":
            changed[present] = (_jittered if numeric else _redrawn)(known, self.level, generator)
        else:
            changed[present] = (
                _banded(known, int(self.level)) if numeric else _suppressed(known, int(self.level), blank)
            )
        return changed.round() if numeric and (known == known.round()).all() else changed


STANDARD = (
    *(Perturbation("noise", level) for level in (0.1, 0.25, 0.5, 1.0)),
    *(Perturbation("coarsen", level) for level in (10, 5, 3, 2)),
)


def _jittered(numbers: NDArray[Any], level: float, generator: np.random.Generator) -> NDArray[Any]:
    """Kept within the column's own extremes, and so within any declared range."""
    noisy: NDArray[Any] = np.clip(generator.normal(numbers, level * numbers.std()), numbers.min(), numbers.max())
    return noisy


def _redrawn(values: NDArray[Any], level: float, generator: np.random.Generator) -> NDArray[Any]:
    """Randomised response, as often as noise at this level would make up a number's variance."""
    return np.where(generator.random(len(values)) < level**2 / (1 + level**2), generator.permutation(values), values)


def _banded(numbers: NDArray[Any], groups: int) -> NDArray[Any]:
    """Each becomes the mean of its band. Bands hold equally many rows, as far as ties allow."""
    _, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    if len(counts) <= groups:
        return numbers
    bands = ((np.cumsum(counts) - counts / 2) * groups // len(numbers)).astype(np.intp)[codes]
    means: NDArray[Any] = np.bincount(bands, numbers)[bands] / np.bincount(bands)[bands]
    return means.clip(numbers.min(), numbers.max())


def _suppressed(values: NDArray[Any], groups: int, blank: Any) -> NDArray[Any]:
    """All but the commonest become unknown."""
    codes = encode(values).codes
    return np.where(np.isin(codes, np.argsort(-np.bincount(codes), kind="stable")[:groups]), values, blank)
