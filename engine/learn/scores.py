"""How predicted classes compare with the true ones."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNDETERMINED = -1
"""The prediction for a row that gets no class. It is never right."""


@dataclass(frozen=True, eq=False)
class Confusion:
    """A rate with no rows to count is NaN."""

    counts: NDArray[np.intp]
    """True class × predicted class, with a last column for the undetermined."""

    @classmethod
    def of(cls, truth: NDArray[np.intp], predicted: NDArray[np.intp], classes: int) -> "Confusion":
        cells = truth * (classes + 1) + predicted % (classes + 1)
        return cls(np.bincount(cells, minlength=classes * (classes + 1)).reshape(classes, -1))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def undetermined(self) -> int:
        return int(self.counts[:, -1].sum())

    @property
    def accuracy(self) -> float:
        return _rate(self.right, self.rows)

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity of the classes that have rows."""
        rates = [self.sensitivity(label) for label in np.flatnonzero(self.counts.any(axis=1)).tolist()]
        return _rate(sum(rates), len(rates))

    def sensitivity(self, label: int) -> float:
        return _rate(self.counts[label, label], self.counts[label].sum())

    def specificity(self, label: int) -> float:
        """Of the other classes' rows, the share given some other class. An undetermined row rules nothing out."""
        others = np.delete(self.counts, label, axis=0)
        return _rate(others.sum() - others[:, label].sum() - others[:, -1].sum(), others.sum())

    def precision(self, label: int) -> float:
        return _rate(self.counts[label, label], self.counts[:, label].sum())


def _rate(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
