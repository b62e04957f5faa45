"""A number goal's value, from the terms or the formulas that its rules conclude."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .degrees import Degree, above_zero, closed
from .primitives import TOLERANCE, Routine
from .program import NONE, ONE, ZERO, Program, Slot
from .quantities import Quantity, at_most, is_closed, point
from .shapes import Shape

COMBINATIONS = ("mean", "sum", "min", "max")
DEFUZZIFIERS = ("centroid", "mom", "som", "lom")


@dataclass(frozen=True)
class Defuzzifier:
    """From the level of each term to a number. Its tables are prepared on first use."""

    shapes: tuple[Shape, ...]
    bounds: tuple[float, float]
    scaled: bool
    method: str

    @cached_property
    def prepared(self) -> Routine:
        return _prepare(self)

    def scalar(self, *levels: float) -> Any:
        return self.prepared.scalar(*levels) if any(levels) else math.nan

    def column(self, *levels: Any) -> Any:
        return self.prepared.column(*levels)


@lru_cache(32)
def _prepare(spec: Defuzzifier) -> Routine:
    from .centroid import clipped_centroid
    from .maxima import Maxima
    from .scaled import scaled_centroid

    if spec.method != "centroid":
        return Maxima(spec.shapes, spec.bounds, spec.scaled, spec.method)
    return (scaled_centroid if spec.scaled else clipped_centroid)(spec.shapes, spec.bounds)


class Draft(NamedTuple):
    """What the rules give, before a default and the declared range have their say."""

    value: Slot
    fired: Slot
    settled: Slot
    levels: tuple[Slot, ...] = ()
    """For term conclusions, the level of each term."""


def _firing(program: Program, strength: Slot) -> Slot:
    """A strength, or exactly 0 if it is not above 0."""
    tolerance = program.constant(TOLERANCE)
    if program.instructions[strength][0] == "cut":
        return strength
    return program.emit("cut", strength, tolerance)


def _level(program: Program, strengths: Sequence[Degree]) -> Slot:
    """The strongest of some rules. Cutting the largest premise once gives the same as cutting each."""
    uncut: dict[Slot, list[Slot]] = defaultdict(list)
    for strength in strengths:
        op, *rest = program.instructions[strength.value]
        premise, threshold = rest if op == "cut" else (strength.value, program.constant(TOLERANCE))
        uncut[threshold].append(premise)
    return program.fold("max", (program.emit("cut", program.fold("max", x), limit) for limit, x in uncut.items()))


def from_terms(program: Program, defuzzifier: Defuzzifier, strengths: Sequence[Sequence[Degree]]) -> Draft:
    """`strengths` holds, for each term, those of the rules that conclude it."""
    levels = [_level(program, rules) for rules in strengths]
    settled = program.fold("min", (closed(program, rule) for rules in strengths for rule in rules))
    fired = above_zero(program, program.fold("max", levels))
    return Draft(program.call(defuzzifier, *levels), fired, settled, tuple(levels))


def from_formulas(program: Program, combination: str, rules: Sequence[tuple[Degree, Quantity]]) -> Draft:
    settled = ONE
    weights: dict[Quantity, Slot] = {}  # rules with the same formula share one product
    for strength, formula in rules:
        weight = _firing(program, strength.value)
        weights[formula] = program.emit("add", weights.get(formula, ZERO), weight)
        settled = program.emit("min", settled, closed(program, strength))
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
    return Draft(value, program.emit("lt", ZERO, total), settled)


def conclude(
    program: Program, draft: Draft, default: float | None, bounds: tuple[float, float] | None, provisional: bool
) -> Quantity:
    """An unsettled goal has no value unless it is provisional. Either way its interval is unbounded."""
    value = draft.value
    if default is not None:
        value = program.emit("select", draft.fired, value, program.constant(default))
    if bounds and not draft.levels:
        low, high = map(program.constant, bounds)
        inside = program.emit("min", at_most(program, low, value), at_most(program, value, high))
        value = program.emit("select", inside, value, NONE)
    firm = program.emit("select", draft.settled, value, NONE)
    return Quantity(value, firm, firm, provisional=True) if provisional and firm != value else point(firm)
