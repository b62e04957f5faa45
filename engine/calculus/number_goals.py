"""A number goal's value, from the formulas that its rules conclude; and what its default and range make of a value."""

from collections.abc import Sequence
from typing import NamedTuple

from .degrees import Degree, closed, first_to_reach
from .program.instructions import NONE, ONE, ZERO, Program, Slot
from .quantities import Quantity, at_most, is_closed, point
from .shapes import HedgedShape

COMBINATIONS = ("mean", "sum", "min", "max")


class Part(NamedTuple):
    """A term of a goal at one level: that of all its rules or, where they cannot be merged first, that of one."""

    name: str
    """As it is concluded, such as `not very low`."""
    term: HedgedShape
    level: Slot
    place: Slot | None = None
    """If it counts as one number, that number."""


class Combined(NamedTuple):
    """What the rules give, before a default and the declared range have their say."""

    value: Slot
    strongest: Slot
    """The strength of the strongest rule, so 0 if none fires."""
    certainty: Slot
    """The same, among the rules that have a say in the value."""
    settled: Slot
    terms: tuple[Part, ...] = ()
    """For term conclusions, each declared term and then each hedged one, at the strength of its strongest rule."""
    parts: tuple[Part, ...] = ()
    """What was joined to give the value."""
    of_outline: Slot = NONE
    """The value, if it comes from the outline of the parts that have no `place`."""

    @property
    def levels(self) -> tuple[Slot, ...]:
        return tuple(part.level for part in self.terms)


def from_formulas(program: Program, combination: str | None, rules: Sequence[tuple[Degree, Quantity]]) -> Combined:
    """With no `combination`, the value is that of the strongest rule, and the earliest of equals."""
    certainty = strongest = program.fold("max", (strength.value for strength, _ in rules))
    settled = program.fold("min", (closed(program, strength) for strength, _ in rules))
    if combination is None:
        values = [(strength.value, formula.value) for strength, formula in rules]
        closures = [(strength.value, is_closed(program, formula)) for strength, formula in rules]
        settled = program.emit("min", settled, first_to_reach(program, certainty, closures, ONE))
        return Combined(first_to_reach(program, certainty, values, NONE), strongest, certainty, settled)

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
    return Combined(value, strongest, certainty, settled)


def conclude(
    program: Program, combined: Combined, default: float | None, bounds: tuple[float, float] | None, provisional: bool
) -> Quantity:
    """An unsettled goal has no value unless it is provisional. Either way its interval is unbounded."""
    value = combined.value
    if bounds and all(part.place is not None for part in combined.parts):  # an area lies within the range already
        low, high = map(program.constant, bounds)
        inside = program.emit("min", at_most(program, low, value), at_most(program, value, high))
        value = program.emit("select", inside, value, NONE)
    if default is not None:
        value = program.emit("select", combined.strongest, value, program.constant(default))
    firm = program.emit("select", combined.settled, value, NONE)
    return Quantity(value, firm, firm, provisional=True) if provisional and firm != value else point(firm)
