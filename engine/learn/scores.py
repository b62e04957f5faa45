"""How predicted classes compare with the true ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..inference.atoms import GroundAtom
from ..inference.planning import steps as st
from ..rulebase import Rulebase
from .features import Feature, Floats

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


def _run(book: Rulebase, features: Sequence[Feature], rows: int, leader: bool) -> Floats:
    plan = book.engine.plans(()).general
    inputs = [np.broadcast_to(np.nan, rows)] * len(plan.blank)
    for feature in features:
        if (offset := plan.offsets.get(GroundAtom(feature.name))) is not None:
            blank = feature.cells * 0.0  # NaN where the cell is unknown
            lanes = [blank + (feature.cells == code) for code in range(len(feature.type.values))]
            inputs[offset : offset + feature.type.width] = lanes or [feature.cells]
    goal = next(step for step in plan.goals.values() if isinstance(step, st.Choice))
    slots = [goal.leader.position] if leader else [value.degree.value for value in goal.operands]
    return np.column_stack(plan.vector(slots).run(inputs, rows))


def class_certainties(book: Rulebase, features: Sequence[Feature], rows: int) -> Floats:
    """What the engine makes of each value of a learned rulebase's goal, as rows × classes."""
    return _run(book, features, rows, leader=False)


def goal_values(book: Rulebase, features: Sequence[Feature], rows: int) -> NDArray[np.intp]:
    """The index of the goal's value on each row, or `UNDETERMINED`."""
    return _run(book, features, rows, leader=True)[:, 0].astype(np.intp)
