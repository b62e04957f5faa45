"""The rows that a premise covers, as the bits of one integer, so that `and` and counting take a step per word."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..features import Feature, Floats, categories_of
from ..intake import Examples
from ..rounding import shortest_between, significant
from .premises import Among, Bound, Premise, Quorum

Bits: TypeAlias = int
_VALUES_PER_SLACK = 150
_KEPT_BITS = 500_000_000


def bits_of(mask: NDArray[Any]) -> Bits:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def mask_of(bits: Bits, length: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(bits.to_bytes(length // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=length, bitorder="little").view(bool)


class Scales:
    """What the genes of a table can say: each number's distinct values, and how many values each category has."""

    def __init__(self, features: tuple[Feature, ...]) -> None:
        self.features = features
        self.levels = [np.unique(feature.known) for feature in features]
        self.numeric = [feature.type.is_quantity for feature in features]
        self.all_values = [(1 << len(categories_of(feature.type))) - 1 for feature in features]
        self._thresholds: dict[tuple[int, int], float] = {}

    def threshold(self, bound: Bound) -> float:
        """The shortest number in the bound's gap or, among hundreds of values, in a gap close by."""
        feature, cut, _ = bound
        if (feature, cut) not in self._thresholds:
            levels = self.levels[feature]
            slack = min(len(levels) // _VALUES_PER_SLACK, cut // 10, (len(levels) - 2 - cut) // 10)
            low, high = float(levels[cut - slack]), float(levels[cut + 1 + slack])
            self._thresholds[feature, cut] = self.off_the_record(
                feature, shortest_between(low, high - (high - low) / 10), 1
            )
        return self._thresholds[feature, cut]

    def off_the_record(self, feature: int, number: float, way: int) -> float:
        """A long number that is the exact value of a row is moved into the gap above (1) or below (−1)."""
        if number == significant(number, 3):
            return number
        levels = self.levels[feature]
        place = int(levels.searchsorted(number))
        if not (place < len(levels) and levels[place] == number and 0 <= place + way < len(levels)):
            return number
        gap = float(levels[place + way]) - number
        return shortest_between(*sorted((number + 0.1 * gap, number + 0.45 * gap)))

    def negated(self, premise: Premise) -> Premise:
        """`not`, carried down to the conditions. As in the engine, it is false too where a value is missing."""
        if isinstance(premise, Quorum):
            return Quorum(len(premise.parts) - premise.needed + 1, tuple(map(self.negated, premise.parts)))
        if isinstance(premise, Bound):
            return Bound(premise.feature, premise.cut, not premise.above)
        return Among(premise.feature, premise.values ^ self.all_values[premise.feature])

    def holds(self, condition: Bound | Among, cells: Floats) -> NDArray[np.bool_]:
        if isinstance(condition, Bound):
            return cells > self.threshold(condition) if condition.above else cells <= self.threshold(condition)
        count = self.all_values[condition.feature].bit_length()
        return mask_of(condition.values, count + 1).take(np.fmin(cells, count).astype(np.intp))

    def named(self, condition: Among) -> int:
        """How many values it takes to write a set: those inside it, or else those outside."""
        return min(condition.values.bit_count(), (self.all_values[condition.feature] ^ condition.values).bit_count())


class Covers(dict[Premise, Bits]):
    """`covers[premise]` is worked out on first use. A missing value satisfies no condition."""

    def __init__(self, scales: Scales, examples: Examples) -> None:
        self.scales, self.examples, self.rows = scales, examples, len(examples.labels)
        self.everything = (1 << self.rows) - 1
        self.classes = [bits_of(examples.labels == label) for label in range(len(examples.classes))]
        self.class_weights: list[float] = examples.class_weights.tolist()
        self._alike = [(w, bits_of(examples.weights == w)) for w in sorted(set(self.class_weights))]

    def __missing__(self, premise: Premise) -> Bits:
        if not isinstance(premise, Quorum):
            cover = bits_of(self.scales.holds(premise, self.examples.features[premise.feature].cells))
        elif premise.needed == len(premise.parts):
            cover = self.everything
            for part in premise.parts:
                cover &= self[part]
        else:
            reached = [self.everything] + [0] * premise.needed  # reached[k]: the rows where k parts hold so far
            for part in premise.parts:
                holds = self[part]
                for count in range(premise.needed, 0, -1):
                    reached[count] |= reached[count - 1] & holds
            cover = reached[-1]
        if len(self) * (self.rows + 2000) > _KEPT_BITS:
            self.clear()
        self[premise] = cover
        return cover

    def weigh(self, rows: Bits) -> float:
        if len(self._alike) == 1:
            return rows.bit_count()
        return sum([weight * (rows & members).bit_count() for weight, members in self._alike])
