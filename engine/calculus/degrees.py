"""Connectives and hedges, on a certainty and its range together.

Rounding noise is removed where it can arise: in answers, straight edges and subtractions. So a degree above 0 is real,
however small it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NamedTuple

from .program.instructions import ONE, ZERO, Program, Slot
from .program.primitives import SMALL_TOLERANCE, TOLERANCE, Routine, Work, scalar_function
from .searching import last_where


class Hedge(NamedTuple):
    """A `power` raises a degree. A `contrast` raises its distance from the nearer of 0 and 1, and leaves ½ alone."""

    kind: str
    power: float

    def __call__(self, degree: float) -> float:
        program = Program()
        return float(program.constants[hedged(program, self, exact(program.constant(degree))).value])

    @property
    def inverse(self) -> "Hedge":
        return Hedge(self.kind, 1 / self.power)


NOT = Hedge("not", 1.0)
"""Among the hedges of a conclusion."""
HEDGES = {"very": Hedge("power", 2.0), "less": Hedge("power", 2.0), "extremely": Hedge("power", 3.0)}
HEDGES |= dict.fromkeys(("somewhat", "rather", "sort of", "more or less"), Hedge("power", 0.5))
_DUALS = ("bounded", "einstein", "hamacher", "drastic", "nilpotent")
CONJUNCTIONS = {"min": "min", "product": "scale"} | {name: f"{name}_and" for name in _DUALS}
DISJUNCTIONS = {"max": "max", "probsum": "probsum"} | {name: f"{name}_or" for name in _DUALS}
"""The primitive of each. All rise with both operands, so they hold for the ends of ranges too."""
_MOST_COMPARISONS = 100


class Degree(NamedTuple):
    """The slots of a certainty and of its range. Where nothing can be unknown, they are one slot."""

    value: Slot
    low: Slot
    high: Slot


def exact(slot: Slot) -> Degree:
    return Degree(slot, slot, slot)


TRUE, FALSE, UNKNOWN = exact(ONE), exact(ZERO), Degree(ZERO, ZERO, ONE)


def join(program: Program, primitive: str, degrees: Sequence[Degree]) -> Degree:
    """A monotone primitive over several degrees, lane by lane."""
    if len(degrees) < 2:
        return degrees[0] if degrees else exact(program.fold(primitive, ()))
    values, lows, highs = zip(*degrees, strict=True)
    value = program.fold(primitive, values)
    low = value if lows == values else program.fold(primitive, lows)
    return Degree(value, low, value if highs == values else program.fold(primitive, highs))


def apply(program: Program, primitive: str, degree: Degree, parameter: float) -> Degree:
    """A monotone primitive with a constant as its second operand, lane by lane."""
    constant = program.constant(parameter)
    value = program.emit(primitive, degree.value, constant)
    low = value if degree.low == degree.value else program.emit(primitive, degree.low, constant)
    high = value if degree.high == degree.value else program.emit(primitive, degree.high, constant)
    return Degree(value, low, high)


def without_noise(program: Program, degree: Degree, noise: float = TOLERANCE) -> Degree:
    """A degree, or exactly 0 where it is no more than rounding could leave of a 0."""
    return apply(program, "cut", degree, noise)


def if_known(program: Program, slot: Slot) -> Degree:
    """A degree that may be NaN: (0, 0, 1) if it is."""
    low = program.emit("fmax", slot, ZERO)
    return Degree(low, low, program.emit("fmin", slot, ONE))


def negate(program: Program, degree: Degree, skipping_unknown: bool = False) -> Degree:
    """(1 − h, 1 − h, 1 − l), so that `not` of an unknown is never true. Skipping unknown, the certainty is 1 − c."""
    low = program.emit("sub", ONE, degree.high)
    value = program.emit("sub", ONE, degree.value) if skipping_unknown else low
    return without_noise(program, Degree(value, low, program.emit("sub", ONE, degree.low)))


def hedged(program: Program, hedge: Hedge, degree: Degree) -> Degree:
    if hedge == NOT:
        return negate(program, degree)
    if hedge.kind == "power":
        return apply(program, "hedge", degree, hedge.power)
    half, two, power = map(program.constant, (0.5, 2.0, hedge.power))

    def contrast(slot: Slot) -> Slot:
        distance = program.emit("min", slot, program.emit("sub", ONE, slot))
        raised = program.emit("scale", program.emit("hedge", program.emit("scale", distance, two), power), half)
        return program.emit("select", program.emit("le", slot, half), raised, program.emit("sub", ONE, raised))

    return Degree(*map(contrast, degree))


@lru_cache(1024)
def even_share(primitive: str, count: int, level: float) -> float:
    """The greatest degree of which so many, joined by a connective, are at most a level."""
    connective = scalar_function(primitive)
    return last_where(lambda degree: reduce(connective, [degree] * count) <= level, 0.0, 1.0)


def exclusive(program: Program, a: Degree, b: Degree, conjunction: str, disjunction: str) -> Degree:
    """(a and not b) or (not a and b)."""
    sides = [a, negate(program, b)], [negate(program, a), b]
    return join(program, disjunction, [join(program, conjunction, side) for side in sides])


def _select_largest(work: Work, count: int, place: int) -> float:
    """Hoare's selection: part the degrees about one of them, and go on in the part that holds the place."""
    low, high = 0, count
    while high - low > 1:
        pivot, above, at, below = work[(low + high) // 2], low, low, high
        while at < below:
            degree = work[at]
            if degree > pivot:
                work[at], work[above] = work[above], degree
                above, at = above + 1, at + 1
            elif degree < pivot:
                below -= 1
                work[at], work[below] = work[below], degree
            else:
                at += 1
        if place < above:
            high = above
        elif place >= below:
            low = below
        else:
            return pivot
    return work[low]


@dataclass(frozen=True)
class Largest(Routine):
    """The k-th largest operand."""

    k: int
    function = staticmethod(_select_largest)

    @property
    def tables(self) -> tuple[int]:
        return (self.k - 1,)


def _kth_largest(program: Program, k: int, slots: Sequence[Slot]) -> Slot:
    if k * len(slots) > _MOST_COMPARISONS:
        return program.call(Largest(k), *slots)
    best = [ZERO] * k  # the largest so far, kept in order by passing each degree down the list
    for slot in slots:
        for place, held in enumerate(best):
            best[place], slot = program.emit("max", held, slot), program.emit("min", held, slot)
    return best[-1]


def at_least(program: Program, count: int, degrees: Sequence[Degree]) -> Degree:
    return Degree(*(_kth_largest(program, count, lane) for lane in zip(*degrees, strict=True)))


def above_zero(program: Program, slot: Slot) -> Slot:
    return program.emit("lt", ZERO, slot)


def reaches(program: Program, slot: Slot, best: Slot) -> Slot:
    """Whether a degree is above another or ties with it, as `least_equal` has it."""
    share = program.emit("scale", best, program.constant(SMALL_TOLERANCE))
    least = program.emit("sub", best, program.emit("min", share, program.constant(TOLERANCE)))
    return program.emit("le", least, slot)


def first_to_reach(program: Program, best: Slot, pairs: Sequence[tuple[Slot, Slot]], otherwise: Slot) -> Slot:
    """Of some degrees, each with a result: the result of the first that reaches `best`, if that is above 0."""
    if not pairs:
        return otherwise
    result = pairs[-1][1]
    for degree, own in reversed(pairs[:-1]):
        result = result if own == result else program.emit("select", reaches(program, degree, best), own, result)
    return result if result == otherwise else program.emit("select", above_zero(program, best), result, otherwise)


def closed(program: Program, degree: Degree) -> Slot:
    """Whether a range is a single point."""
    if degree.low == degree.high:
        return ONE
    noise = program.emit("scale", program.emit("abs", degree.high), program.constant(TOLERANCE))
    return program.emit("le", program.emit("sub", degree.high, degree.low), noise)


def is_point(low: float, high: float) -> bool:
    """As `closed`, for the ends of a range that have been computed."""
    return high - low <= abs(high) * TOLERANCE
