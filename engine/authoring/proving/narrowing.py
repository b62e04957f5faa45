"""Working backwards: what an instruction's operands can be, if its result is to lie within some bounds."""

import math
import struct
from collections.abc import Callable, Sequence

from ...calculus.program.primitives import TOLERANCE
from ..checks.boxes import Budget
from ..spans import after, before
from .bounds import ANYTHING, INF, NO_VALUE, NOTHING, Bounds, Operation, bounds_of, join, meet

_MOST_OPERANDS = 12


def _rank(number: float) -> int:
    """Floats, numbered in order. Halving a span of ranks reaches any float in 64 steps."""
    size: int = struct.unpack("q", struct.pack("d", abs(number)))[0]
    return size if number >= 0 else -size


def _ranked(rank: int) -> float:
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)


def _first_possible(start: float, end: float, whole: bool, is_possible: Callable[[float, float], bool]) -> float:
    """Going from `start` to `end`, the first number that is not ruled out together with all before it."""
    if is_possible(start, start):
        return start
    whole = whole and max(abs(start), abs(end)) < 2**53
    to_rank, from_rank = (int, float) if whole else (_rank, _ranked)
    ruled_out, possible = to_rank(start), to_rank(end)
    while abs(possible - ruled_out) > 1:
        middle = (ruled_out + possible) // 2
        if is_possible(*sorted((start, from_rank(middle)))):
            possible = middle
        else:
            ruled_out = middle
    return from_rank(possible)


def _shaved(operation: Operation, operands: Sequence[Bounds], index: int, result: Bounds, budget: Budget) -> Bounds:
    """One operand, less those ends of it that cannot give the result. This needs no inverse of any primitive."""
    own, trial = operands[index], list(operands)

    def can_give(part: Bounds) -> bool:
        budget.spend(1)
        trial[index] = part
        return not meet(bounds_of(operation, trial), result).is_empty

    def is_possible(low: float, high: float) -> bool:
        return can_give(Bounds(low, high, False, own.whole))

    kept = NO_VALUE if own.none and can_give(NO_VALUE) else NOTHING
    if not own.has_numbers or not can_give(own.numbers):
        return kept
    low = _first_possible(own.low, own.high, own.whole, is_possible)
    return join(kept, Bounds(low, _first_possible(own.high, low, own.whole, is_possible), False, own.whole))


def as_written(limit: float) -> float:
    """The number that a comparison's limit allows for rounding around.

    An answer so near to it is taken to be it. Otherwise `age <= 60` would hold at 60.00000000005, where a ramp that
    starts at 60 has begun to rise.
    """
    written = float(f"{limit:.11g}") if abs(limit) >= 1 else round(limit, 11)
    is_near = abs(written - limit) <= 1.01 * TOLERANCE * max(1.0, abs(limit))
    return written if is_near else limit


def _ordered(a: Bounds, b: Bounds, holds: bool) -> list[Bounds]:
    if holds:
        return [Bounds(-INF, b.high), Bounds(a.low, INF)]
    return [
        ANYTHING if b.none else Bounds(after(b.low), INF, True),
        ANYTHING if a.none else Bounds(-INF, before(a.high), True),
    ]


def operands_for(operation: Operation, operands: Sequence[Bounds], result: Bounds, budget: Budget) -> list[Bounds]:
    """Bounds that each operand must meet."""
    if operation == "le":
        return _ordered(operands[0], operands[1], holds=result.low > 0)
    if operation in ("min", "max", "least", "greatest") and not any(x.none for x in operands):
        if operation in ("min", "least"):
            return [Bounds(result.low, result.high if x.low > result.high else INF) for x in reversed(operands)]
        return [Bounds(result.low if x.high < result.low else -INF, result.high) for x in reversed(operands)]
    if len(operands) > _MOST_OPERANDS:
        return [ANYTHING] * len(operands)
    return [x if x.is_single else _shaved(operation, operands, i, result, budget) for i, x in enumerate(operands)]
