"""How far apart a premise lets two dates be. A rule over pairs then need not try every pair of a long series."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...calculus.dates import SECONDS
from ...language.syntax import tree as s
from ...language.types.date import read_date

_SLACK = 1.0
"""In seconds, and far more than the tolerance of a comparison."""


class Window(NamedTuple):
    """The least and the most seconds from one date to another."""

    low: float = -math.inf
    high: float = math.inf


class Timeline:
    """Some dates in order."""

    def __init__(self, dates: Iterable[str], seconds: Callable[[str], float] = read_date) -> None:
        pairs = sorted((seconds(date), date) for date in dates)
        self._seconds, self._dates = [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    def within(self, start: float, low: float, high: float) -> list[str]:
        """Those in a `Window` from one moment."""
        first = bisect_left(self._seconds, start + low - _SLACK)
        return self._dates[first : bisect_right(self._seconds, start + high + _SLACK)]


def _amount(node: s.Expression) -> float | None:
    if isinstance(node, s.Negative) and isinstance(node.operand, s.Number):
        return -node.operand.amount
    return node.amount if isinstance(node, s.Number) else None


def _span(node: s.Expression) -> tuple[str, str, float] | None:
    """The variables of `hours(?a, ?b)`, and the seconds in its unit."""
    match node:
        case s.Call(function, (s.Variable(start), s.Variable(end))) if function in SECONDS:
            return start, end, SECONDS[function]
    return None


def _limits(lesser: s.Expression, greater: s.Expression) -> Iterator[tuple[str, str, float]]:
    """What `lesser <= greater` says: two variables, and the most seconds from the first to the second."""
    if isinstance(lesser, s.Variable) and isinstance(greater, s.Variable) and lesser.type:
        yield greater.name, lesser.name, 0.0
    elif (span := _span(greater)) and (least := _amount(lesser)) is not None:
        yield span[1], span[0], -least * span[2]
    elif (most := _amount(greater)) is not None:
        if span := _span(lesser):
            yield span[0], span[1], most * span[2]
        elif isinstance(lesser, s.Call) and lesser.function == "abs" and (span := _span(lesser.arguments[0])):
            yield span[0], span[1], most * span[2]
            yield span[1], span[0], most * span[2]


def _all_limits(node: s.Expression | None) -> Iterator[tuple[str, str, float]]:
    if isinstance(node, s.Connective) and node.operator == "and":
        for operand in node.operands:
            yield from _all_limits(operand)
    elif isinstance(node, s.Compare):
        for (first, second), operator in zip(pairwise(node.operands), node.operators, strict=True):
            if operator in ("<", "<=", "="):
                yield from _limits(first, second)
            if operator in (">", ">=", "="):
                yield from _limits(second, first)


def windows_of(premise: s.Expression | None) -> dict[tuple[str, str], Window]:
    """For two date variables, in either order, the window outside which a premise is 0."""
    most: dict[tuple[str, str], float] = {}
    for start, end, seconds in _all_limits(premise):
        most[start, end] = min(seconds, most.get((start, end), math.inf))
        most.setdefault((end, start), math.inf)
    return {(start, end): Window(-most[end, start], high) for (start, end), high in most.items() if start != end}
