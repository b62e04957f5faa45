"""The primitives that every operator is built from, each with its scalar form and its column form.

A scalar form is a Python expression over its operands. A column form names a function of `ufuncs` or of numpy. The
two agree on every input, NaN included, which stands for "no value". Truth is 1.0 or 0.0.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol

TOLERANCE = 1e-12
"""Numbers this close (relative; absolute below 1) are equal wherever something is decided."""
SMALL_TOLERANCE = 1e-9
"""Degrees so small that `TOLERANCE` would be more than this part of them are equal only within this part."""


def least_equal(degree: float) -> float:
    """The least degree that ties with this one. The tolerance shrinks with small degrees, so that tails stay apart."""
    return degree - min(TOLERANCE, abs(degree) * SMALL_TOLERANCE)


class Primitive(NamedTuple):
    scalar: str
    column: str


PRIMITIVES = {
    # On degrees, which are never NaN.
    "min": Primitive("{0} if {0} < {1} else {1}", "minimum"),
    "max": Primitive("{0} if {0} > {1} else {1}", "maximum"),
    "probsum": Primitive("{0} + {1} * (1.0 - {0})", "probsum"),
    "scale": Primitive("{0} * {1}", "multiply"),  # both operands finite, so a zero gives zero
    "cut": Primitive("{0} if {0} > {1} else 0.0", "cut"),
    "hedge": Primitive("{0} ** {1}", "hedge"),
    "weight": Primitive(f"inf if {{0}} >= {1 - TOLERANCE!r} else -log1p(-{{0}})", "weight"),
    "balance": Primitive(  # weights that tie cancel exactly
        f"-expm1({{1}} - {{0}}) if {{0}} - {{1}} > {TOLERANCE!r} or {{0}} * {1 - SMALL_TOLERANCE!r} > {{1}} else "
        f"expm1({{0}} - {{1}}) if {{1}} - {{0}} > {TOLERANCE!r} or {{1}} * {1 - SMALL_TOLERANCE!r} > {{0}} else 0.0",
        "balance",
    ),
    # On numbers.
    "add": Primitive("{0} + {1}", "add"),
    "sub": Primitive("{0} - {1}", "subtract"),
    "mul": Primitive("{0} * {1}", "multiply"),
    "div": Primitive("{0} / {1} if {1} else nan", "divide"),
    "pow": Primitive("power({0}, {1})", "power"),
    "abs": Primitive("abs({0})", "absolute"),
    "sqrt": Primitive("sqrt({0}) if {0} >= 0.0 else nan", "sqrt"),
    "log": Primitive("log({0}) if {0} > 0.0 else nan", "log"),
    "exp": Primitive("exp({0}) if {0} < 709.78 else nan", "exp"),
    "floor": Primitive("{0} // 1.0", "floor"),
    "finite": Primitive("{0} + {0} * 0.0", "finite"),
    "least": Primitive("{0} if {0} < {1} or {0} != {0} else {1}", "minimum"),
    "greatest": Primitive("{0} if {0} > {1} or {0} != {0} else {1}", "maximum"),
    "fmin": Primitive("{0} if {0} < {1} or {1} != {1} else {1}", "fmin"),
    "fmax": Primitive("{0} if {0} > {1} or {1} != {1} else {1}", "fmax"),
    "lt": Primitive("1.0 if {0} < {1} else 0.0", "less"),
    "le": Primitive("1.0 if {0} <= {1} else 0.0", "less_equal"),
    "missing": Primitive("0.0 if {0} == {0} else 1.0", "isnan"),
    "select": Primitive("{1} if {0} else {2}", "select"),
    # Shapes. The operands after the first are constants.
    "rise": Primitive("0.0 if {0} <= {1} else 1.0 if {0} >= {2} else ({0} - {1}) / ({2} - {1})", "ramp"),
    "fall": Primitive("0.0 if {0} >= {1} else 1.0 if {0} <= {2} else ({0} - {1}) / ({2} - {1})", "ramp"),
    "trapezoid": Primitive(
        "0.0 if {0} <= {1} or {0} >= {4} else ({0} - {1}) / ({2} - {1}) if {0} < {2} "
        "else 1.0 if {0} <= {3} else ({0} - {4}) / ({3} - {4})",
        "trapezoid",
    ),
    "gaussian": Primitive("exp(({0} - {1}) / {2} * (({0} - {1}) / {2}) * -0.5)", "gaussian"),
    "sigmoid": Primitive("0.0 if ({1} - {0}) * {2} > 709.0 else 1.0 / (1.0 + exp(({1} - {0}) * {2}))", "sigmoid"),
    "bell": Primitive("1.0 / (1.0 + power(abs(({0} - {1}) / {2}), 2.0 * {3}))", "bell"),
    "spline": Primitive("2.0 * {0} * {0} if {0} <= 0.5 else 1.0 - 2.0 * (1.0 - {0}) * (1.0 - {0})", "spline"),
}


class Routine(Protocol):
    """An operation too large for one expression. It must be hashable."""

    def scalar(self, *operands: Any) -> Any: ...

    def column(self, *operands: Any) -> Any: ...


def _power(base: float, exponent: float) -> float:
    if base != base or exponent != exponent:
        return math.nan  # Python makes 1 of nan ** 0
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


NAMESPACE: dict[str, Any] = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "inf", "log", "log1p", "nan", "sqrt")},
    "power": _power,
}
"""The names that scalar forms use."""


@cache
def scalar_function(name: str) -> Callable[..., float]:
    form = PRIMITIVES[name].scalar
    operands = [f"x{index}" for index in range(5) if f"{{{index}}}" in form]
    function: Callable[..., float] = eval(f"lambda {', '.join(operands)}: {form.format(*operands)}", dict(NAMESPACE))
    return function
