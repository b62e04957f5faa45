"""The genome of a voting rule: conditions that hold to a degree, joined by `and`."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ..features import Floats
from ..intake import Examples
from ..rounding import rounded
from .covers import Scales
from .premises import Among, Bound, Premise, Quorum, conditions
from .variation import Breeder

HEDGES = {0.5: "somewhat", 2.0: "very"}
MOST_CONDITIONS = 3
_TAIL = 0.03  # a plain ramp ends short of the extremes, which are outliers and single people's values
_MOST_VALUES = 30


class Ramp(NamedTuple):
    """A number's degree rises from 0 at `zero` to 1 at `one`, and is then raised to a hedge's `power`."""

    feature: int
    zero: float
    one: float
    power: float = 1.0


Soft: TypeAlias = tuple[Ramp | Among, ...]


def joined(parts: Iterable[Ramp | Among]) -> Soft:
    """In one order, with a later part replacing an earlier one that tests the same thing."""
    placed = {(part.feature, isinstance(part, Ramp) and part.zero > part.one): part for part in parts}
    return tuple(placed[place] for place in sorted(placed))


class Softener:
    """Makes ramps from places, which run from 0 to 1 through a number's values, and grades rows on them."""

    def __init__(self, scales: Scales) -> None:
        self.scales = scales
        self._places = [_places(feature.known) for feature in scales.features]
        self._spans: dict[Ramp, tuple[float, float]] = {}

    def ramp(self, feature: int, zero: float, one: float, power: float = 1.0) -> Ramp:
        levels, places = self.scales.levels[feature], self._places[feature]
        low, high = sorted(bisect_right(places, end, 1, len(levels)) - 1 for end in (zero, one))
        if low == high:
            low, high = (low, low + 1) if low + 1 < len(levels) else (low - 1, low)
        tolerance = float(levels[high] - levels[low]) / 20
        ends = [
            self.scales.off_the_record(feature, rounded(float(levels[end]), tolerance), inwards)
            for end, inwards in ((low, 1), (high, -1))
        ]
        span = float(places[low] + places[low + 1]) / 2, float(places[high] + places[high + 1]) / 2
        way = 1 if zero < one else -1
        ramp = Ramp(feature, ends[::way][0], ends[::way][1], power if high - low > 1 else 1.0)
        self._spans.setdefault(ramp, (span[::way][0], span[::way][1]))
        return ramp

    def span(self, ramp: Ramp) -> tuple[float, float]:
        """The places of its ends."""
        return self._spans[ramp]

    def grade(self, premise: Soft, examples: Examples) -> Floats:
        """Each row's degree, as the engine gives it: 0 where a value is missing."""
        degree = np.ones(len(examples.labels))
        for part in premise:
            cells = examples.features[part.feature].cells
            if isinstance(part, Among):
                degree *= self.scales.holds(part, cells)
            else:
                np.minimum(degree, np.fmax((cells - part.zero) / (part.one - part.zero), 0.0) ** part.power, out=degree)
        return degree

    def stock(self, feature: int) -> Iterator[Ramp | Among]:
        """The plainest conditions on a feature: ramps over all, half or a quarter of its values, or one category."""
        if self.scales.numeric[feature]:
            for width, count in ((1.0, 1), (0.5, 3), (0.25, 4)):
                for start in np.linspace(0, 1 - width, count).tolist():
                    low, high = max(start, _TAIL), min(start + width, 1 - _TAIL)
                    yield from (self.ramp(feature, low, high), self.ramp(feature, high, low))
            return
        counts = np.bincount(self.scales.features[feature].known.astype(np.intp))
        for code in np.argsort(-counts, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(counts))].tolist():
            yield Among(feature, 1 << code)
            yield Among(feature, 1 << code ^ self.scales.all_values[feature])

    def softened(self, premise: Premise) -> Iterator[Soft]:
        """A rule of the pool with ramps in place of its bounds: upright, narrow and wide."""
        parts = list(conditions(premise))
        whole = isinstance(premise, Quorum) and premise.needed == len(parts) <= MOST_CONDITIONS
        for reach in (1e-9, 0.08, 0.25):
            soft = [self._around(part, reach) if isinstance(part, Bound) else part for part in parts]
            yield from [joined(soft)] if whole else ((part,) for part in soft)

    def _around(self, bound: Bound, reach: float) -> Ramp:
        place = float(self._places[bound.feature][bound.cut + 1])
        step = min(reach, 0.9 * place, 0.9 * (1 - place)) * (1 if bound.above else -1)
        return self.ramp(bound.feature, place - step, place + step)

    def mutated(self, premise: Soft, breeder: Breeder) -> Soft:
        """One part is dropped, hedged, moved or stretched."""
        part, chance = breeder.pick(premise), breeder.random()
        rest = [other for other in premise if other is not part]
        if rest and chance < 0.25:
            return joined(rest)
        if isinstance(part, Among):
            changed = breeder.nudged(part)
            assert isinstance(changed, Among)
            return joined([*rest, changed])
        zero, one = self.span(part)
        if chance > 0.85:
            return joined([*rest, self.ramp(part.feature, one, zero)])
        if chance > 0.7:
            return joined([*rest, self.ramp(part.feature, zero, one, breeder.pick([1.0, *HEDGES]))])
        zero, one = (end + (breeder.random() - 0.5) * (one - zero) for end in (zero, one))
        return joined([*rest, self.ramp(part.feature, zero, one, part.power)])


def _places(known: Floats) -> Floats:
    """Where each distinct value begins. Half goes by rows and half by values, so no common value hides the rest."""
    counts = np.unique(known, return_counts=True)[1]
    return np.concatenate([[0.0], np.cumsum(counts / max(1, len(known)) + 1 / max(1, len(counts))) / 2])
