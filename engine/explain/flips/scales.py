"""The answers that an ordered input can be moved through, and the precision in which a limit on it is given."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import numpy as np

from ...language.model import Symbol
from ...language.types.date import Moment
from ..figures import ending

_DAY = 86400.0
_LIFETIME = 150 * 365 * _DAY
_EARLIEST, _LATEST = -719_161 * _DAY, 2_932_895 * _DAY
_POWERS = sorted({0.0, *(sign * 3.0**power for sign in (-1, 1) for power in range(-6, 26))})
_DAYS = sorted({0.0, *(sign * round(1.5**power) * _DAY for sign in (-1, 1) for power in range(27))})
_FINER = 2
"""A limit that the rules do not state is taken as exact if it has at most this many more decimals than its input."""


def _decimals(value: float) -> int:
    exact = ending(value)
    return 0 if exact is None else max(0, -int(Decimal(repr(exact)).normalize().as_tuple().exponent))


@dataclass
class Scale:
    symbol: Symbol
    answer: float | None
    landmarks: set[float] = field(default_factory=set)
    """Where a comparison or a term changes."""
    stated: set[float] = field(default_factory=set)
    """The landmarks that the rules state for this very input."""

    def grid(self, count: int) -> list[float]:
        """Places between which to look for landmarks."""
        return np.linspace(*self.symbol.range, count + 1).tolist() if self.symbol.range else _POWERS

    @cached_property
    def bounds(self) -> tuple[float, float]:
        if self.symbol.type.is_condition or self.symbol.range:
            return self.symbol.range or (0.0, 1.0)
        known = [*self.landmarks, self.answer or 0.0]
        margin = min(max(max(known) - min(known), *map(abs, known), 1.0), 1e300)
        return min(known) - margin, max(known) + margin

    @property
    def width(self) -> float:
        return self.bounds[1] - self.bounds[0] or 1.0

    @property
    def is_discrete(self) -> bool:
        """Whether only the multiples of its precision are offered."""
        return self.symbol.type.is_condition or self.symbol.type.is_whole

    @property
    def step(self) -> float:
        return 10.0**-self.decimals

    @cached_property
    def decimals(self) -> int:
        """Those of the answer and of the stated limits, and enough to tell a hundred answers apart."""
        if self.is_discrete:
            return 2 if self.symbol.type.is_condition else 0
        size = min(self.width, 10 * abs(self.answer)) if self.answer else self.width
        typed = 0.0 if self.symbol.type.conversion(self.answer) else self.answer or 0.0
        written = max(map(_decimals, [typed, *self.stated]))
        return max(written, math.ceil(round(2 - math.log10(size), 9)))

    def snapped(self, value: float) -> float:
        return round(value, self.decimals) + 0.0 if self.is_discrete else value

    def _spread(self, count: int) -> list[float]:
        points: list[float] = np.linspace(*self.bounds, count + 1).tolist()
        return points

    def points(self, grid: int, most_landmarks: int) -> list[float]:
        """An even grid, and both sides of the nearest landmarks."""
        low, high = self.bounds
        marks = sorted(self.landmarks, key=lambda mark: abs(mark - (self.answer or 0.0)))[:most_landmarks]
        points = self._spread(grid)
        for mark in marks:
            nudge = self.step if self.is_discrete else 1e-6 * max(1.0, abs(mark))
            points += mark - nudge, mark, mark + nudge
        return sorted({point for point in map(self.snapped, points) if low <= point <= high})

    def limit_near(self, edge: float) -> float | None:
        """The stated or round number that a measured edge stands for, if there is one."""
        if self.is_discrete:
            return None
        slack = max(1e-10 * abs(edge), 1e-5 * 10.0 ** -(self.decimals + _FINER))
        options = [*filter(None, map(ending, self.stated)), round(edge, self.decimals + _FINER) + 0.0]
        return next((option for option in options if abs(option - edge) <= slack), None)

    def rounded_past(self, edge: float, way: int) -> Iterator[float]:
        """The first answers at or past an edge, in its own precision, and then in finer ones."""
        if self.is_discrete:
            yield edge
            return
        for decimals in range(self.decimals, self.decimals + 6):
            first = round(edge, decimals)
            for answer in first, round(first + way * 10.0**-decimals, decimals):
                if self.bounds[0] <= answer <= self.bounds[1]:
                    yield answer + 0.0

    def text(self, value: float) -> str:
        return self.symbol.type.text(value)

    def limit_text(self, value: float, way: int, is_included: bool) -> str:
        """The words for the answers that lie upwards (`way` 1) or downwards (−1) of a limit."""
        words = ("at least", "at most") if is_included else ("above", "below")
        return f"{words[way < 0]} {self.text(value)}"


@dataclass
class Calendar(Scale):
    """A date moves by whole days, and keeps its time of day."""

    others: Sequence[float] = ()
    """The case's dates."""

    @cached_property
    def _anchor(self) -> float:
        return self.answer if self.answer is not None else max(self.others, default=0.0) // _DAY * _DAY

    @cached_property
    def bounds(self) -> tuple[float, float]:
        known = [self._anchor, *self.stated]
        return self.snapped(max(_EARLIEST, min(known) - _LIFETIME)), self.snapped(min(_LATEST, max(known) + _LIFETIME))

    @cached_property
    def width(self) -> float:
        return max([30 * _DAY, *(abs(other - self._anchor) for other in self.others)])

    @property
    def is_discrete(self) -> bool:
        return True

    @property
    def step(self) -> float:
        return _DAY

    def snapped(self, value: float) -> float:
        moment = Moment(self._anchor + round((value - self._anchor) / _DAY) * _DAY)
        if isinstance(self.answer, Moment):
            moment.offset, moment.has_time = self.answer.offset, self.answer.has_time
        return moment

    def grid(self, count: int) -> list[float]:
        return [self._anchor + days for days in _DAYS]

    def _spread(self, count: int) -> list[float]:
        return [*self.bounds, *self.grid(count)[:: max(1, len(_DAYS) // (3 * count))]]

    def limit_text(self, value: float, way: int, is_included: bool) -> str:
        return f"on or {'after' if way > 0 else 'before'} {self.text(value)}"
