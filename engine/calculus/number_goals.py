"""A number goal's value, from the terms or the formulas that its rules conclude."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .defuzzify.centroid import clipped_centroid, scaled_centroid
from .defuzzify.maxima import maxima
from .degrees import Degree, closed, first_to_reach
from .program.instructions import NONE, ONE, ZERO, Program, Slot
from .program.primitives import Routine
from .quantities import Quantity, at_most, is_closed, point
from .shapes import Shape, corners

COMBINATIONS = ("mean", "sum", "min", "max")
DEFUZZIFIERS = ("centroid", "mom", "som", "lom")


@dataclass(frozen=True)
class Defuzzifier(Routine):
    """From the level of each term to a number. Its tables are prepared on first use."""

    shapes: tuple[Shape, ...]
    bounds: tuple[float, float]
    scaled: bool
    method: str
    spare = 2

    @cached_property
    def function(self) -> Callable[..., float]:
        return maxima if self.method != "centroid" else scaled_centroid if self.scaled else clipped_centroid

    @cached_property
    def tables(self) -> tuple[Any, ...]:
        return _tables(self)

    @property
    def turns(self) -> int:
        return len(self.tables[3])  # the pieces

    def scalar(self, *levels: float) -> Any:
        return super().scalar(*levels) if any(levels) else math.nan


@lru_cache(32)
def _tables(goal: Defuzzifier) -> tuple[Any, ...]:
    from .defuzzify.outlines import outlines, overtaking_cells, ranked_cells

    (low, high), lines = goal.bounds, outlines(goal.shapes, goal.bounds)
    cells = overtaking_cells(lines) if goal.function is scaled_centroid else ranked_cells(lines)
    if goal.function is not maxima:
        return cells
    places = sorted({low, high, *(x for shape in goal.shapes for x in corners(shape) if low < x < high)})
    peaks, share = lines.heights.max(axis=1).tolist(), {"som": 0.0, "mom": 0.5, "lom": 1.0}[goal.method]
    return *cells[:-2], peaks, int(goal.scaled), share, 1e-6 * (high - low), places, len(places) - 1


class Aggregate(NamedTuple):
    """What the rules give, before a default and the declared range have their say."""

    value: Slot
    strongest: Slot
    """The strength of the strongest rule, so 0 if none fires."""
    certainty: Slot
    """The same, among the rules that have a say in the value."""
    settled: Slot
    levels: tuple[Slot, ...] = ()
    """For term conclusions, the level of each term."""


def from_terms(program: Program, defuzzifier: Defuzzifier, strengths: Sequence[Sequence[Degree]]) -> Aggregate:
    """`strengths` holds, for each term, those of the rules that conclude it."""
    levels = [program.fold("max", (rule.value for rule in rules)) for rules in strengths]
    settled = program.fold("min", (closed(program, rule) for rules in strengths for rule in rules))
    strongest = program.fold("max", levels)
    return Aggregate(program.call(defuzzifier, *levels), strongest, strongest, settled, tuple(levels))


def from_formulas(program: Program, combination: str | None, rules: Sequence[tuple[Degree, Quantity]]) -> Aggregate:
    """With no `combination`, the value is that of the strongest rule, and the earliest of equals."""
    certainty = strongest = program.fold("max", (strength.value for strength, _ in rules))
    settled = program.fold("min", (closed(program, strength) for strength, _ in rules))
    if combination is None:
        values = [(strength.value, formula.value) for strength, formula in rules]
        closures = [(strength.value, is_closed(program, formula)) for strength, formula in rules]
        settled = program.emit("min", settled, first_to_reach(program, certainty, closures, ONE))
        return Aggregate(first_to_reach(program, certainty, values, NONE), strongest, certainty, settled)

    weights: dict[Quantity, Slot] = {}  # rules with the same formula share one product
    for strength, formula in rules:
        weights[formula] = program.emit("add", weights.get(formula, ZERO), strength.value)
    for formula, weight in weights.items():
        if not formula.is_sure:
            settled = program.emit("min", settled, program.emit("select", weight, is_closed(program, formula), ONE))

    def where_fired(formula: Quantity, value: Slot, otherwise: Slot) -> Slot:
        return program.emit("select", weights[formula], value, otherwise)

    total = program.fold("add", weights.values())
    if combination in ("min", "max") or (combination == "mean" and len(weights) == 1):
        value = program.fold(
            "fmin" if combination == "min" else "fmax", (where_fired(f, f.value, NONE) for f in weights)
        )
        lacking = (where_fired(f, program.emit("missing", f.value), ZERO) for f in weights if not f.is_sure)
        value = program.emit("select", program.fold("max", lacking), NONE, value)
    else:
        products = (
            program.emit("scale", weight, formula.value)
            if formula.is_sure
            else where_fired(formula, program.emit("mul", weight, formula.value), ZERO)
            for formula, weight in weights.items()
        )
        value = program.fold("add", products)
        value = program.emit("finite", program.emit("div", value, total) if combination == "mean" else value)
    if combination in ("min", "max"):  # a weak rule may give the value, and must not borrow a stronger one's certainty
        gaps = ((strength.value, program.emit("abs", program.emit("sub", f.value, value))) for strength, f in rules)
        certainty = program.fold("max", (program.emit("scale", s, at_most(program, gap, ZERO)) for s, gap in gaps))
    return Aggregate(value, strongest, certainty, settled)


def conclude(
    program: Program, aggregate: Aggregate, default: float | None, bounds: tuple[float, float] | None, provisional: bool
) -> Quantity:
    """An unsettled goal has no value unless it is provisional. Either way its interval is unbounded."""
    value = aggregate.value
    if default is not None:
        value = program.emit("select", aggregate.strongest, value, program.constant(default))
    if bounds and not aggregate.levels:
        low, high = map(program.constant, bounds)
        inside = program.emit("min", at_most(program, low, value), at_most(program, value, high))
        value = program.emit("select", inside, value, NONE)
    firm = program.emit("select", aggregate.settled, value, NONE)
    return Quantity(value, firm, firm, provisional=True) if provisional and firm != value else point(firm)
