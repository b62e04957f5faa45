"""What each instruction of a program can give, from what its operands can be.

Rounding keeps the order of numbers. So where a primitive only rises or falls, running it at the ends of its operands
bounds what the program computes, and not merely what exact arithmetic would. (One that reads an operand twice, such
as `probsum`, may stray by its last digit.) What is not listed here can give anything.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import product
from typing import NamedTuple, TypeAlias

from ...calculus import dates, inverses, shapes
from ...calculus.degrees import Largest
from ...calculus.fixpoint import Circuit
from ...calculus.program.instructions import Program
from ...calculus.program.primitives import Routine, scalar_function
from ...calculus.term_goals import Defuzzifier
from ..spans import FAINT

INF = math.inf


class Bounds(NamedTuple):
    """The numbers from `low` to `high`, of which there may be none."""

    low: float
    high: float
    none: bool = False
    """Whether it may also have no value, which a program writes as NaN."""
    whole: bool = False

    @property
    def has_numbers(self) -> bool:
        return self.low <= self.high

    @property
    def is_empty(self) -> bool:
        return self.low > self.high and not self.none

    @property
    def is_single(self) -> bool:
        return self.low > self.high if self.none else self.low == self.high

    @property
    def single(self) -> float:
        return math.nan if self.none else self.low

    @property
    def is_finite(self) -> bool:
        return self.low > -INF and self.high < INF

    @property
    def numbers(self) -> "Bounds":
        return Bounds(self.low, self.high, False, self.whole) if self.none else self

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high or (self.none and number != number)


ANYTHING, NUMBER = Bounds(-INF, INF, True), Bounds(-INF, INF)
NOTHING, NO_VALUE = Bounds(INF, -INF, False, True), Bounds(INF, -INF, True, True)
DEGREE, FLAG = Bounds(0.0, 1.0), Bounds(0.0, 1.0, False, True)
NO, YES = Bounds(0.0, 0.0, False, True), Bounds(1.0, 1.0, False, True)


def exactly(number: float) -> Bounds:
    return Bounds(number, number, False, number % 1 == 0) if number == number else NO_VALUE


def meet(a: Bounds, b: Bounds) -> Bounds:
    low, high, whole = a.low if a.low > b.low else b.low, a.high if a.high < b.high else b.high, a.whole or b.whole
    if whole and low > -INF and high < INF and low <= high:
        low, high = -(-low // 1.0) + 0.0, high // 1.0
    if low > high:
        return NO_VALUE if a.none and b.none else NOTHING
    return Bounds(low, high, a.none and b.none, whole)


def join(a: Bounds, b: Bounds) -> Bounds:
    return Bounds(min(a.low, b.low), max(a.high, b.high), a.none or b.none, a.whole and b.whole)


def _around(numbers: Iterable[float], whole: bool = False) -> Bounds:
    found = list(numbers)
    return ANYTHING if any(map(math.isnan, found)) else Bounds(min(found), max(found), False, whole)


def _at_corners(name: str, *operands: Bounds) -> Bounds:
    """For a primitive that only rises or only falls along each operand."""
    function, ends = scalar_function(name), [{x.low, x.high} for x in operands]
    whole = name == "floor" or (name in _KEEP_WHOLE and all(x.whole for x in operands))
    return _around((function(*corner) for corner in product(*ends)), whole)


def _product(name: str, a: Bounds, b: Bounds) -> Bounds:
    """Infinity times 0 has no value, and that 0 need not be at a corner."""
    if a.is_finite and b.is_finite:
        return _at_corners(name, a, b)
    ends = [x * y if x and y else 0.0 for x in a[:2] for y in b[:2]]
    return Bounds(min(ends), max(ends), (a.holds(0) and not b.is_finite) or (b.holds(0) and not a.is_finite))


def _quotient(a: Bounds, b: Bounds) -> Bounds:
    found, tiny = NO_VALUE if b.holds(0) else NOTHING, math.ulp(0.0)
    for side in (meet(b, Bounds(-INF, -tiny)), meet(b, Bounds(tiny, INF))):
        if side.has_numbers:
            found = join(found, _at_corners("div", a, side))
    return found


def _size(a: Bounds) -> Bounds:
    return Bounds(max(0.0, a.low, -a.high), max(-a.low, a.high), False, a.whole)


def _power(a: Bounds, b: Bounds) -> Bounds:
    if b.is_single and b.low > 0 and b.low % 1 == 0:
        return _at_corners("pow", _size(a) if b.low % 2 == 0 else a, b)
    return _at_corners("pow", a, b) if a.low > 0 or (a.low == 0 and b.low > 0) else ANYTHING


def _within(name: str, domain: Bounds, a: Bounds) -> Bounds:
    """For a rising function that has no value outside a domain."""
    inside = meet(a, domain)
    found = _at_corners(name, inside) if inside.has_numbers else NOTHING
    return found if inside[:2] == a[:2] else join(found, NO_VALUE)


def _hump(name: str, peak: int, x: Bounds, *parameters: Bounds) -> Bounds:
    """For a shape that rises to one of its parameters, and falls after it."""
    numbers = [parameter.low for parameter in parameters]
    places = x.low, x.high, min(max(numbers[peak], x.low), x.high)
    return _around(scalar_function(name)(place, *numbers) for place in places)


def _joint_weight(strength: Bounds, doubt: Bounds) -> Bounds:
    small, large = meet(doubt, Bounds(-INF, math.nextafter(0.5, 0))), meet(doubt, Bounds(0.5, INF))
    found = _at_corners("joint_weight", NO, small) if small.has_numbers else NOTHING
    if large.has_numbers:
        low, high = (-math.log1p(-end) if end < 1 else INF for end in strength[:2])
        found = join(found, Bounds(low, high))
    return found


_KEEP_WHOLE = {"add", "sub", "mul", "scale", "min", "max", "least", "greatest", "fmin", "fmax", "probsum", "cut"}
_ONE_WAY = "add", "sub", "min", "max", "least", "greatest", "fmin", "fmax", "rise", "fall", "sigmoid"
_CONNECTIVES = "probsum", "bounded_and", "bounded_or", "drastic_and", "drastic_or", "einstein_and"
_ON_DEGREES = "weight", "doubt", "spline", *_CONNECTIVES
_FINITE = Bounds(-math.nextafter(INF, 0), math.nextafter(INF, 0))


def _on_degrees(name: str, *operands: Bounds) -> Bounds:
    return _at_corners(name, *operands) if all(x.low >= 0 and x.high <= 1 for x in operands) else ANYTHING


_ON_NUMBERS: dict[str, Callable[..., Bounds]] = {
    **{name: partial(_at_corners, name) for name in (*_ONE_WAY, "balance")},
    **{name: partial(_on_degrees, name) for name in _ON_DEGREES},
    "cut": lambda a, level: _at_corners("cut", a, level) if level.low >= 0 else ANYTHING,
    "hedge": lambda a, power: _at_corners("hedge", a, power) if a.low >= 0 else ANYTHING,
    "mul": partial(_product, "mul"),
    "scale": partial(_product, "scale"),
    "div": _quotient,
    "pow": _power,
    "abs": _size,
    "sqrt": partial(_within, "sqrt", Bounds(0.0, INF)),
    "log": partial(_within, "log", Bounds(math.ulp(0.0), INF)),
    "exp": partial(_within, "exp", Bounds(-INF, math.nextafter(709.78, 0))),
    "floor": partial(_within, "floor", _FINITE),
    "finite": lambda a: a if a.is_finite else join(meet(a, _FINITE), NO_VALUE),
    "sin": lambda a: Bounds(-1.0, 1.0, not a.is_finite),
    "cos": lambda a: Bounds(-1.0, 1.0, not a.is_finite),
    "le": lambda a, b: YES if a.high <= b.low else NO if a.low > b.high else FLAG,
    "missing": lambda a: NO,
    "joint_weight": _joint_weight,
    "trapezoid": partial(_hump, "trapezoid", 1),
    "gaussian": partial(_hump, "gaussian", 0),
    "bell": partial(_hump, "bell", 0),
    "whole_bell": partial(_hump, "whole_bell", 0),
}
_WITHOUT_VALUE: dict[str, Callable[..., Bounds]] = {
    "le": lambda a, b: NO,
    "cut": lambda a, level: NO if level.is_single else ANYTHING,
    "missing": lambda a: YES,
    **dict.fromkeys(("min", "max"), lambda a, b: b if a.none else NO_VALUE),
    **dict.fromkeys(("fmin", "fmax"), lambda a, b: join(b if a.none else NOTHING, a if b.none else NOTHING)),
    **dict.fromkeys(("add", "sub", "mul", "scale", "div", "pow", "least", "greatest", "probsum"), lambda *_: NO_VALUE),
    **dict.fromkeys(("abs", "sqrt", "log", "exp", "floor", "finite", "sin", "cos", "spline"), lambda _: NO_VALUE),
    **dict.fromkeys(("rise", "fall", "trapezoid", "gaussian", "sigmoid", "bell", "whole_bell"), lambda *_: NO_VALUE),
}
"""What a primitive gives in the cases where one of its operands has no value."""


@dataclass(frozen=True)
class Picked:
    """One of the results of a routine that has several."""

    routine: Routine
    position: int

    def scalar(self, *operands: float) -> float:
        return float(_results(self.routine, operands)[self.position])


@lru_cache(16)
def _results(routine: Routine, operands: tuple[float, ...]) -> Sequence[float]:
    results: Sequence[float] = routine.scalar(*operands)
    return results


@dataclass(frozen=True)
class Elapsed:
    """`years` or `months` between two dates. It rises with the second, and falls with the first."""

    unit: str
    several = False

    def scalar(self, start: float, end: float) -> float:
        return _calendar(self.unit)(start, end)


@cache
def _calendar(unit: str) -> Callable[[float, float], float]:
    program = Program()
    slot = dates.span(program, unit, program.leaf("input", 0), program.leaf("input", 1))
    interpret = program.interpreter()
    return lru_cache(1024)(lambda start, end: interpret([start, end])[slot])


Operation: TypeAlias = str | Routine | Picked | Elapsed


def _defuzzified(routine: Defuzzifier, levels: Sequence[Bounds]) -> Bounds:
    """It lies among the terms that may be above 0, to within the error of a centroid."""
    (start, end), found = routine.bounds, NOTHING
    error = (end - start) * 1e-4
    for (shape, hedges), level in zip(routine.terms, levels, strict=True):
        if level.high > 0 and (hedges or shapes.has_tails(shape)):
            found = NUMBER
        for low, high in inverses.above(shape, FAINT) if level.high > 0 else ():
            found = join(found, Bounds(low - error, high + error))
    found = meet(found, Bounds(start, end))
    return join(found, NO_VALUE) if math.isnan(routine.scalar(*(level.low for level in levels))) else found


def _of_routine(routine: Routine | Picked | Elapsed, operands: Sequence[Bounds]) -> Bounds:
    if isinstance(routine, Elapsed):
        start, end = operands
        found = NO_VALUE if start.none or end.none else NOTHING
        if start.has_numbers and end.has_numbers:
            ends = routine.scalar(start.high, end.low), routine.scalar(start.low, end.high)
            found = join(found, _around(ends, whole=True))
        return found
    if isinstance(routine, shapes.Polyline):
        (x,) = operands
        places = x.low, x.high, *filter(x.holds, routine.xs)
        return join(_around(map(routine.scalar, places)), NO_VALUE if x.none else NOTHING)
    if any(x.none for x in operands):
        return ANYTHING
    if isinstance(routine, Defuzzifier):
        return _defuzzified(routine, operands)
    if isinstance(routine.routine if isinstance(routine, Picked) else routine, Largest | Circuit):
        return _around((routine.scalar(*(x.low for x in operands)), routine.scalar(*(x.high for x in operands))))
    return ANYTHING


def bounds_of(operation: Operation, operands: Sequence[Bounds]) -> Bounds:
    """No operand may be empty."""
    if all(x.is_single for x in operands):
        function = scalar_function(operation) if isinstance(operation, str) else operation.scalar
        try:
            return exactly(function(*[x.single for x in operands]))
        except (ValueError, OverflowError):  # the operands were bounded apart, and never come together
            return ANYTHING
    if not isinstance(operation, str):
        return _of_routine(operation, operands)
    if operation == "select":
        test, chosen, other = operands
        return join(NOTHING if test[:3] == NO[:3] else chosen, other if test.holds(0) else NOTHING)
    if (on_numbers := _ON_NUMBERS.get(operation)) is None:
        return ANYTHING
    if not any(x.none for x in operands):
        return on_numbers(*operands)
    found = _WITHOUT_VALUE[operation](*operands) if operation in _WITHOUT_VALUE else ANYTHING
    return join(found, on_numbers(*[x.numbers for x in operands])) if all(x.has_numbers for x in operands) else found
