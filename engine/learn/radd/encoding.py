"""Examples as a matrix in which every unit's squared distance from a row is one dot product.

The matrix has, in order: the square of each standardised number; a 0 or 1 for each value of each other input; the
standardised numbers; and a 1. The first two groups are the *lanes*, in each of which a unit has a sharpness.
An unknown input takes its columns' means, so it adds the distance that it adds on average.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..features import Feature, Floats, categories_of
from ..rounding import significant

Singles: TypeAlias = NDArray[np.float32]

FEWEST = 3
"""Nothing in a unit rests on fewer rows than this."""
_MOST_VALUES = 40
_LONG_TAIL = 2.0
_FARTHEST = 10.0
_WIDE = 30
"""With this many inputs or more, many say the same thing, and training can spare some."""


class Scale(NamedTuple):
    """How a number is standardised. With a `shift`, it is first replaced by ln(number + shift)."""

    feature: Feature
    shift: float | None
    mean: float
    deviation: float
    low: float
    high: float


class Category(NamedTuple):
    """The lane of each value of a choice, or of no and yes. Rare values share one."""

    feature: Feature
    lanes: NDArray[np.intp]


def shifted(cells: Floats, shift: float | None) -> Floats:
    return cells if shift is None else np.log(np.maximum(cells, 0) + shift)


def _scale(feature: Feature) -> Scale:
    """The most extreme rows are pulled in, so that neither a slip of the pen nor one person sets a scale."""
    known, shift = np.sort(feature.known), None
    tail = max(FEWEST - 1, len(known) // 200)
    if known[tail] < known[-1 - tail]:
        known[:tail], known[-tail:] = known[tail], known[-1 - tail]
    levels = 1 + np.count_nonzero(known[1:] != known[:-1])
    # A bell fits a long-tailed measurement badly, and its logarithm well.
    if known[0] >= 0 and levels > 11:
        shares = known / known[-1]
        shares -= shares.mean()
        squares = shares * shares
        if squares @ shares > _LONG_TAIL * squares.sum() ** 1.5 / len(known) ** 0.5:
            positive = known[known > 0]
            shift = significant(positive[len(positive) // 4], 1)
            known = shifted(known, shift)
    low, high = float(known[0]), float(known[-1])
    # A rare symptom has a tiny standard deviation, which would put those who have it absurdly far out.
    deviation = max(float(known.std()), 0.7 * (high - low) / levels**0.5)
    return Scale(feature, shift, float(known.mean()), deviation or 1.0, low, high)


def _category(feature: Feature) -> Category:
    counts = np.bincount(feature.known.astype(np.intp), minlength=len(categories_of(feature.type)))
    ranks = np.argsort(-counts, kind="stable").argsort()
    return Category(feature, np.minimum(ranks, min(_MOST_VALUES, (counts >= FEWEST).sum())))


class Encoding:
    def __init__(self, features: Sequence[Feature], rows: int) -> None:
        features = [feature for feature in features if len(feature.known) >= FEWEST]
        self.scales = [_scale(feature) for feature in features if feature.type.is_quantity]
        self.categories = [_category(feature) for feature in features if not feature.type.is_quantity]
        widths = [1] * len(self.scales) + [int(category.lanes.max()) + 1 for category in self.categories]
        self.numbers, self.inputs, self.lanes = len(self.scales), len(widths), sum(widths)
        self.owners = np.repeat(np.arange(self.inputs), widths)
        """The input of each lane."""
        self.starts = np.cumsum([0, *widths])[:-1]
        """The first lane of each input."""
        matrix = np.ones((self.lanes + self.numbers + 1, rows), np.float32)
        for index, scale in enumerate(self.scales):
            standard = (shifted(scale.feature.cells, scale.shift) - scale.mean) / scale.deviation
            standard = np.minimum(np.maximum(standard, -_FARTHEST), _FARTHEST)
            matrix[index], matrix[self.lanes + index] = standard**2, standard
            if (unknown := np.isnan(standard)).any():
                for column in (matrix[index], matrix[self.lanes + index]):
                    column[unknown] = column[~unknown].mean()
        for start, (feature, lanes) in zip(self.starts[self.numbers :], self.categories, strict=True):
            unknown = np.isnan(feature.cells)
            block = matrix[start : start + lanes.max() + 1]
            block[:] = lanes[np.where(unknown, 0, feature.cells).astype(np.intp)] == np.arange(len(block))[:, None]
            block[:, unknown] = block[:, ~unknown].mean(1, keepdims=True)
        self.matrix: Singles = np.ascontiguousarray(matrix.T)
        self.means: Singles = matrix.mean(1)
        ends = np.array([[(end - s.mean) / s.deviation for s in self.scales for end in (s.low, s.high)]], np.float32)
        self.lows, self.highs = ends[:, ::2], ends[:, 1::2]
        """How far a centre may go."""

    def hiding(self, rows: NDArray[np.intp], dropout: float, rng: np.random.Generator) -> Singles:
        """Some rows of the matrix, with a share of their inputs made unknown. The fewer the inputs, the less.

        Some rows lose most of theirs, as a case does early in a consultation. In a wide table others take theirs from
        another row, or a unit could rest on the absence of every symptom that its class's few rows happen to lack.
        """
        width, matrix = min(1.0, self.inputs / _WIDE), self.matrix[rows]
        donors = np.where(rng.random(len(rows)) < width**2 / 2, rng.permutation(rows), -1)
        scant = (donors < 0) & (rng.random(len(rows)) < 3 * dropout * width**3)
        shares = np.where(scant, 0.65, dropout * width).astype(np.float32)
        hidden = rng.random((len(rows), self.inputs + 1), np.float32) < shares[:, None]
        stand_ins = self.matrix[donors]
        stand_ins[donors < 0] = self.means
        np.copyto(matrix, stand_ins, where=hidden.take(np.r_[self.owners, : self.numbers, self.inputs], axis=1))
        return matrix
