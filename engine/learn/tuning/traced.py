"""Numbers that stand in a syntax tree like any other, and become inputs of the program that is planned from it."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import add, mul, sub, truediv
from typing import Any, Self

from ...calculus.degrees import CONJUNCTIONS
from ...calculus.program.instructions import Program, Slot
from ...calculus.program.primitives import Routine
from ...calculus.shapes import Polyline, Shape, grade, hedged_grade, reach
from ...calculus.term_goals import ACCUMULATIONS, Defuzzifier, Joining, Sweep

_SAMPLES, _FEWEST_BETWEEN_CORNERS = 48, 4


def _operator(primitive: str, function: Callable[[float, float], float], reflected: bool = False) -> Any:
    def apply(self: "Traced", other: float) -> "Traced":
        a, b = (other, self) if reflected else (self, other)
        return Traced(function(float(a), float(b)), primitive, a, b)

    return apply


class Traced(float):
    """A float that remembers how it was made: as an `input` with an index, or by a primitive from other floats.

    It compares as the author's number does. So the calculus takes the author's branches, such as whether a ramp rises,
    which hold as long as the numbers keep their signs and their order.
    """

    origin: tuple[Any, ...]

    def __new__(cls, value: float, *origin: Any) -> Self:
        number = super().__new__(cls, value)
        number.origin = origin
        return number

    __add__, __radd__ = _operator("add", add), _operator("add", add, reflected=True)
    __sub__, __rsub__ = _operator("sub", sub), _operator("sub", sub, reflected=True)
    __mul__, __rmul__ = _operator("mul", mul), _operator("mul", mul, reflected=True)
    __truediv__, __rtruediv__ = _operator("div", truediv), _operator("div", truediv, reflected=True)

    def __neg__(self) -> "Traced":
        return Traced(-float(self), "sub", 0.0, self)

    def __abs__(self) -> "Traced":
        return Traced(abs(float(self)), "abs", self)


def _is_traced(*numbers: float) -> bool:
    return any(isinstance(number, Traced) for number in numbers)


class TracingProgram(Program):
    """Parameter k is the input −1 − k, so that it comes after a case's inputs however many those are."""

    def constant(self, value: float) -> Slot:
        if not isinstance(value, Traced):
            return super().constant(value)
        primitive, *operands = value.origin
        if primitive == "input":
            return self.leaf("input", -1 - operands[0])
        return self.emit(primitive, *map(self.constant, operands))

    def call(self, routine: Routine, *slots: Slot) -> Slot:
        """A routine's tables are fixed, so one whose shapes move is spelt out in instructions."""
        if isinstance(routine, Polyline) and _is_traced(*routine.xs):
            return self._polyline(routine, *slots)
        if isinstance(routine, Defuzzifier | Sweep) and (outline := _Outline(routine)).can_move:
            return self._centroid(outline, slots)
        return super().call(routine, *slots)

    def _polyline(self, line: Polyline, x: Slot) -> Slot:
        """A sum of ramps."""
        steps = (
            self.emit("mul", grade(self, Shape("ramp", ends), x), self.constant(after - before))
            for ends, (before, after) in zip(pairwise(line.xs), pairwise(line.ys), strict=True)
        )
        return self.fold("add", (self.constant(line.ys[0]), *steps))

    def _centroid(self, outline: "_Outline", levels: tuple[Slot, ...]) -> Slot:
        """Of a sampled outline. It guides the search alone: every score is the engine's."""
        places, widths = zip(*self._samples(outline), strict=True)
        cut, join = CONJUNCTIONS[outline.joining.implication], ACCUMULATIONS[outline.joining.accumulation or "max"]
        parts = list(zip(levels, outline.terms, strict=True))
        heights = [
            self.fold(join, (self.emit(cut, level, hedged_grade(self, term, place)) for level, term in parts))
            for place in places
        ]
        areas = [self.emit("mul", *pair) for pair in zip(heights, widths, strict=True)]
        moment = self.fold("add", (self.emit("mul", *pair) for pair in zip(areas, places, strict=True)))
        return self.emit("div", moment, self.fold("add", areas))

    def _samples(self, outline: "_Outline") -> Iterator[tuple[Slot, Slot]]:
        """Places, each with the width that it stands for. They move with the terms, so none is too narrow to be met."""
        low, high = map(self.constant, outline.bounds)
        corners = sorted({x for term in outline.terms for x in reach(term.shape)})
        ends = [low, *(self.emit("min", self.emit("max", self.constant(x), low), high) for x in corners), high]
        count = max(_FEWEST_BETWEEN_CORNERS, _SAMPLES // len(corners))
        for start, end in pairwise(ends):
            width = self.emit("div", self.emit("sub", end, start), self.constant(count))
            for step in range(count):
                yield self.emit("add", start, self.emit("mul", width, self.constant(step + 0.5))), width


class _Outline:
    """What the two routines that defuzzify have in common: a term for each level, and how they are joined."""

    def __init__(self, routine: Defuzzifier | Sweep) -> None:
        self.bounds = routine.bounds
        if isinstance(routine, Sweep):
            self.terms, self.joining = tuple(routine.terms[index] for index in routine.parts), routine.joining
        else:
            self.terms, self.joining = (
                routine.terms,
                Joining("product" if routine.scaled else "min", None, routine.method),
            )
        self.can_move = self.joining.method == "centroid" and any(_is_traced(*x.shape.parameters) for x in self.terms)
