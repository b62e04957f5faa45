"""Comparisons that cannot hold together, such as `a >= 4 * b` and `a < 3 * b` where `b` is above 0.

Bounds cannot see that, since they take each number alone. Here each sum and multiple is an inequality on exact
fractions, with room for its rounding, and the unknowns are eliminated one at a time, as Fourier and Motzkin did.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from ...calculus.program.instructions import Slot
from ..checks.boxes import Budget
from .systems import System

_ROUNDING = Fraction(1, 2**52)
_UNDERFLOW = Fraction(1, 2**200)
_MOST_SLOTS = 60
_MOST_INEQUALITIES = 300


class _Inequality(NamedTuple):
    """The sum of each slot times its factor is at most `limit`, or is below it."""

    factors: dict[Slot, Fraction]
    limit: Fraction = Fraction(0)
    is_strict: bool = False


def _at_most(*terms: tuple[Slot, float | Fraction], limit: float | Fraction = 0, strict: bool = False) -> _Inequality:
    factors: dict[Slot, Fraction] = {}
    for slot, factor in terms:
        factors[slot] = factors.get(slot, Fraction(0)) + Fraction(factor)
    return _Inequality({slot: factor for slot, factor in factors.items() if factor}, Fraction(limit), strict)


def _terms(system: System, slot: Slot) -> list[tuple[Slot, Fraction]]:
    """What a slot is the sum of, before rounding. Nothing, unless it is a sum or a multiple."""
    bounds = system.bounds
    match system.instructions[slot]:
        case ("add" | "sub" as name, a, b):
            return [(a, Fraction(1)), (b, Fraction(1 if name == "add" else -1))]
        case ("mul" | "scale", a, b) if bounds[a].is_single or bounds[b].is_single:
            factor, other = (a, b) if bounds[a].is_single else (b, a)
            return [(other, Fraction(bounds[factor].low))]
        case ("div", a, b) if bounds[b].is_single:
            return [(a, 1 / Fraction(bounds[b].low))]
    return []


def _about(system: System, slot: Slot) -> Iterator[_Inequality]:
    """What follows from the instruction of a slot. It and its operands must be finite numbers."""
    own, name, sources = system.bounds[slot], system.instructions[slot][0], system.operands(slot)
    if terms := _terms(system, slot):
        # Rounding is a share of the result. Where that could have either sign, it is a share of the largest result.
        sign = 1 if own.low >= 0 else -1 if own.high <= 0 else 0
        error = _UNDERFLOW if sign else Fraction(max(-own.low, own.high)) * _ROUNDING + _UNDERFLOW
        for side in (1, -1):
            yield _at_most((slot, side - sign * _ROUNDING), *((x, -side * f) for x, f in terms), limit=error)
        if name == "add":
            yield from (_at_most((a, 1), (slot, -1)) for a, b in (sources, sources[::-1]) if system.bounds[b].low >= 0)
    elif name in ("min", "least", "fmin"):
        yield from (_at_most((slot, 1), (source, -1)) for source in sources)
    elif name in ("max", "greatest", "fmax"):
        yield from (_at_most((source, 1), (slot, -1)) for source in sources)
    elif name == "floor":
        yield _at_most((slot, 1), (sources[0], -1))
        yield _at_most((sources[0], 1), (slot, -1), limit=1, strict=True)
    elif name == "finite" or (name == "abs" and system.bounds[sources[0]].low >= 0):
        yield from (_at_most((slot, side), (sources[0], -side)) for side in (1, -1))
    elif name == "le" and own.is_single:
        side = 1 if own.low else -1
        yield _at_most((sources[0], side), (sources[1], -side), strict=not own.low)


def _inequalities(system: System) -> list[_Inequality]:
    def is_number(slot: Slot) -> bool:
        return system.bounds[slot].is_finite and not system.bounds[slot].none

    slots = [slot for slot in sorted(system.unmet) if system.instructions[slot][0] == "le"]
    found: list[_Inequality] = []
    for slot in slots:  # which grows, by the operands of each slot that says something
        if all(map(is_number, (slot, *system.operands(slot)))) and (own := list(_about(system, slot))):
            found += own
            slots += [x for x in dict.fromkeys(system.operands(slot)) if x not in slots]
        if len(slots) > _MOST_SLOTS:
            break
    for slot in {slot for inequality in found for slot in inequality.factors}:
        low, high = system.bounds[slot][:2]
        found += [_at_most((slot, 1), limit=high), _at_most((slot, -1), limit=-low)]
    return found


def _strongest(inequalities: list[_Inequality]) -> list[_Inequality]:
    """One of each set that differ only in their limits."""
    kept: dict[object, _Inequality] = {}
    for inequality in sorted(inequalities, key=lambda x: (x.limit, not x.is_strict)):
        kept.setdefault(frozenset(inequality.factors.items()), inequality)
    return list(kept.values())


def _without(slot: Slot, upper: _Inequality, lower: _Inequality) -> _Inequality:
    """What two inequalities say together, where a slot has a positive factor in one and a negative in the other."""
    weights = (upper, 1 / upper.factors[slot]), (lower, -1 / lower.factors[slot])
    terms = [(x, factor * weight) for part, weight in weights for x, factor in part.factors.items()]
    factors, limit, _ = _at_most(*terms, limit=sum((part.limit * weight for part, weight in weights), Fraction(0)))
    scale = abs(factors[min(factors)]) if factors else 1
    return _Inequality({x: f / scale for x, f in factors.items()}, limit / scale, upper.is_strict or lower.is_strict)


def is_inconsistent(system: System, budget: Budget) -> bool:
    """True is a proof that the system has no solution."""
    pending = _inequalities(system)
    while pending and len(pending) <= _MOST_INEQUALITIES:
        if any(not x.factors and (x.limit < 0 or (x.limit == 0 and x.is_strict)) for x in pending):
            return True
        signs = Counter((slot, factor > 0) for x in pending for slot, factor in x.factors.items())
        if not signs:
            break
        slot = min((slot for slot, _ in signs), key=lambda slot: (signs[slot, True] * signs[slot, False], -slot))
        uppers, lowers = ([x for x in pending if x.factors.get(slot, 0) * side > 0] for side in (1, -1))
        budget.spend(len(pending) + 10 * len(uppers) * len(lowers))
        rest = [x for x in pending if x.factors and slot not in x.factors]
        pending = _strongest([*rest, *(_without(slot, upper, lower) for upper in uppers for lower in lowers)])
    return False
