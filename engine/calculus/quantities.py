"""Formulas and comparisons, on a number and its interval together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .dates import SPANS, span
from .degrees import Degree, closed
from .program.instructions import NONE, ONE, ZERO, Program, Slot
from .program.primitives import TOLERANCE

FUNCTIONS = dict.fromkeys(("abs", "sqrt", "log", "exp", "floor", "ceil", "sin", "cos"), (1, 1)) | {"round": (1, 2)}
FUNCTIONS |= dict.fromkeys(("mod", *SPANS), (2, 2)) | dict.fromkeys(("min", "max"), (2, 1_000_000))
"""The fewest and most arguments of each function."""

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}
_SUM_ERROR = 2e-15
_SLACK = 1e-9
"""What rounding may have moved a number by, where a half or a whole number decides."""


class Quantity(NamedTuple):
    """The slots of a number's value (NaN for none) and of its interval (NaN at both ends if unbounded)."""

    value: Slot
    low: Slot
    high: Slot
    size: float = math.inf
    """A bound on the magnitude. Where it is finite, the interval is sure to be bounded and needs no guard."""
    provisional: bool = False
    """Whether there can be a value while the interval is open."""
    addend: Slot = ZERO
    """The magnitude of the largest number that was added to make it, which its rounding error is a part of."""

    @property
    def is_point(self) -> bool:
        return self.value == self.low == self.high

    @property
    def is_sure(self) -> bool:
        """Whether it has a value in every case."""
        return self.is_point and self.size < math.inf


def point(slot: Slot, size: float = math.inf) -> Quantity:
    return Quantity(slot, slot, slot, size)


def constant(program: Program, number: float) -> Quantity:
    return point(program.constant(number), abs(number))


def supplied(program: Program, slot: Slot, bounds: tuple[float, float] | None, known: bool) -> Quantity:
    """An input. While it is unknown, its interval is its declared range."""
    size = max(map(abs, bounds)) + 1 if bounds else 1e308 if known else math.inf
    if known or not bounds:
        return point(slot, size)
    low, high = map(program.constant, bounds)
    return Quantity(slot, program.emit("fmax", slot, low), program.emit("fmin", slot, high), size)


def from_degree(program: Program, degree: Degree) -> Quantity:
    """A condition in a formula."""
    value = program.emit("select", closed(program, degree), degree.low, NONE)
    return Quantity(value, degree.low, degree.high, 1.0)


def _margin(program: Program, a: Slot, b: Slot) -> tuple[Slot, Slot]:
    """`a` and `b`, moved apart so that comparing them exactly with <= is comparing the originals with tolerance."""
    if b in program.constants:
        return a, program.constant(program.constants[b] + TOLERANCE * max(1.0, abs(program.constants[b])))
    if a in program.constants:
        return program.constant(program.constants[a] - TOLERANCE * max(1.0, abs(program.constants[a]))), b
    scale = program.emit("greatest", program.emit("abs", b), ONE)
    return a, program.emit("add", b, program.emit("mul", scale, program.constant(TOLERANCE)))


def at_most(program: Program, a: Slot, b: Slot) -> Slot:
    return program.emit("le", *_margin(program, a, b))


def _above(program: Program, a: Slot, b: Slot) -> Slot:
    return program.emit("lt", *reversed(_margin(program, a, b)))


def is_closed(program: Program, number: Quantity) -> Slot:
    if number.is_point:
        return ONE if number.is_sure else program.emit("sub", ONE, program.emit("missing", number.value))
    return at_most(program, number.high, number.low)


def _finish(program: Program, value: Slot, low: Slot, high: Slot, size: float, provisional: bool) -> Quantity:
    if not size < 1e300:
        value, low, high = (program.emit("finite", slot) for slot in (value, low, high))
        size = math.inf
        if low != high:  # if one end overflowed, the whole interval is unbounded
            spoiled = program.emit("mul", program.emit("sub", high, low), ZERO)
            low, high = program.emit("add", low, spoiled), program.emit("add", high, spoiled)
    if value in program.constants and value == low == high and value != NONE:
        return point(value, abs(program.constants[value]))
    return Quantity(value, low, high, size, provisional)


def _pointwise(program: Program, value: Slot, operands: Sequence[Quantity]) -> Quantity:
    """A result that is unbounded unless every operand is closed. A value is on hand only then, or if provisional."""
    provisional = any(operand.provisional for operand in operands)
    end = value
    if provisional:
        end = program.emit("select", program.fold("min", (is_closed(program, x) for x in operands)), value, NONE)
    return _finish(program, value, end, end, math.inf, provisional)


def arithmetic(program: Program, operator: str, a: Quantity, b: Quantity) -> Quantity:
    """Bounded intervals carry through + and -, and through * or / by a known number."""
    primitive = _OPERATORS[operator]
    value = program.emit(primitive, a.value, b.value)
    provisional = a.provisional or b.provisional
    if operator in "+-":
        near, far = (b.low, b.high) if operator == "+" else (b.high, b.low)
        low, high = program.emit(primitive, a.low, near), program.emit(primitive, a.high, far)
        total = _finish(program, value, low, high, a.size + b.size, provisional)
        if a.size + b.size < TOLERANCE / _SUM_ERROR:
            return total
        sizes = (a.addend, b.addend, program.emit("abs", a.value), program.emit("abs", b.value))
        return total._replace(addend=program.fold("fmax", sizes))
    if operator == "^":
        return _pointwise(program, value, (a, b))
    divisor = abs(program.constants.get(b.value, 0.0)) if b.is_point else 0.0
    size = a.size * b.size if operator == "*" else a.size / divisor if divisor else math.inf
    if a.is_point and b.is_point:
        return _finish(program, value, value, value, size, provisional)
    if operator == "*" and a.is_sure:
        a, b = b, a
    ends = [program.emit(primitive, a.low, b.low), program.emit(primitive, a.high, b.high)]
    low, high = program.emit("least", *ends), program.emit("greatest", *ends)
    carries = is_closed(program, b)
    if operator == "*":
        carries = program.emit("max", carries, is_closed(program, a))
    low, high = (program.emit("select", carries, end, NONE) for end in (low, high))
    if program.constants.get(b.value, 0.0) == 0.0:  # a factor that is 0 closes the interval
        collapsed = program.emit("select", at_most(program, high, low), low, NONE)
        value = program.emit("select", program.emit("missing", value), collapsed, value)
    return _finish(program, value, low, high, size if carries == ONE else math.inf, provisional)


def _round(program: Program, value: Slot, digits: Slot) -> Slot:
    """Halves go away from zero, as in a spreadsheet or by hand."""
    unit = program.emit("pow", program.constant(10), digits)
    size = program.emit("mul", program.emit("abs", value), unit)
    whole = program.emit("floor", program.emit("add", size, program.constant(0.5 + _SLACK)))
    rounded = program.emit("div", whole, unit)
    return program.emit("select", program.emit("lt", value, ZERO), program.emit("sub", ZERO, rounded), rounded)


def _floor(program: Program, value: Slot) -> Slot:
    return program.emit("floor", program.emit("add", value, program.constant(_SLACK)))


def _mod(program: Program, value: Slot, divisor: Slot) -> Slot:
    """With the sign of the divisor. What rounding leaves of a multiple is 0, and never nearly a whole divisor."""
    nearest = program.emit("floor", program.emit("add", program.emit("div", value, divisor), program.constant(0.5)))
    rest = program.emit("sub", value, program.emit("mul", nearest, divisor))
    share = program.emit("mul", program.emit("abs", value), program.constant(TOLERANCE))
    is_multiple = program.emit("le", program.emit("abs", rest), program.emit("least", share, program.constant(1e-6)))
    is_opposed = program.emit("lt", program.emit("div", rest, divisor), ZERO)
    rest = program.emit("select", is_opposed, program.emit("add", rest, divisor), rest)
    return program.emit("select", is_multiple, ZERO, rest)


def is_whole(program: Program, value: Slot) -> Slot:
    return program.emit("le", program.emit("sub", value, _floor(program, value)), program.constant(_SLACK))


def only_if(program: Program, truth: Slot, number: Quantity) -> Quantity:
    """A number where something holds. Elsewhere it has no value, and is unbounded."""
    if truth == ONE:
        return number
    value, low, high = (program.emit("select", truth, slot, NONE) for slot in number[:3])
    return number._replace(value=value, low=low, high=high, size=math.inf)


def function(program: Program, name: str, arguments: Sequence[Quantity]) -> Quantity:
    value, *others = (argument.value for argument in arguments)
    if name == "round":
        value = _round(program, value, others[0] if others else ZERO)
    elif name == "floor":
        value = _floor(program, value)
    elif name == "ceil":
        value = program.emit("sub", ZERO, _floor(program, program.emit("sub", ZERO, value)))
    elif name == "mod":
        value = _mod(program, value, *others)
    elif name in SPANS:
        value = span(program, name, value, *others)
    elif others:
        for other in others:
            value = program.emit("least" if name == "min" else "greatest", value, other)
    else:
        value = program.emit(name, value)
    return _pointwise(program, value, arguments)


_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def _throughout(program: Program, operator: str, a: tuple[Slot, Slot], b: tuple[Slot, Slot], error: Slot) -> Slot:
    """Whether a comparison holds for every pair of numbers from two intervals. It never does with NaN."""
    match operator:
        case "<=":
            return at_most(program, a[1], program.emit("add", b[0], error))
        case ">":
            return _above(program, a[0], program.emit("add", b[1], error))
        case ">=" | "<":
            return _throughout(program, "<=" if operator == ">=" else ">", b, a, error)
        case "=":
            return program.fold("min", (_throughout(program, part, a, b, error) for part in ("<=", ">=")))
    return program.fold("max", (_throughout(program, part, a, b, error) for part in ("<", ">")))


def compare(program: Program, operator: str, a: Quantity, b: Quantity) -> Degree:
    intervals = (a.low, a.high), (b.low, b.high)
    error = program.emit("scale", program.emit("fmax", a.addend, b.addend), program.constant(_SUM_ERROR))
    value = low = high = _throughout(program, operator, *intervals, error)
    if not (a.is_sure and b.is_sure):
        high = program.emit("sub", ONE, _throughout(program, _OPPOSITE[operator], *intervals, error))
    if a.provisional or b.provisional:
        value = program.emit("max", low, _throughout(program, operator, (a.value,) * 2, (b.value,) * 2, error))
    return Degree(value, low, high)
