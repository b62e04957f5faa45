"""The column forms of the primitives. Each writes into `out`; only numpy's own may be given an operand as `out`."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy import minimum, multiply, subtract
from numpy.typing import NDArray

from .primitives import PRIMITIVES, SMALL_TOLERANCE, TOLERANCE

Column: TypeAlias = NDArray[np.float64]
Operand: TypeAlias = Any  # a column or a float


def column_function(primitive: str) -> Callable[..., Any]:
    name = PRIMITIVES[primitive].column
    function: Callable[..., Any] = globals().get(name) or getattr(np, name)
    return function


def probsum(a: Operand, b: Operand, out: Column) -> None:
    subtract(1.0, a, out=out)
    out *= b
    out += a


def cut(x: Column, threshold: float, out: Column) -> None:
    multiply(x, x > threshold, out=out)


def hedge(x: Column, exponent: float, out: Column) -> None:
    if exponent == 0.5:
        np.sqrt(x, out=out)
    elif exponent in (2.0, 3.0):
        multiply(x * x if exponent == 3.0 else x, x, out=out)
    else:
        np.power(x, exponent, out=out)


def weight(strength: Column, out: Column) -> None:
    np.log1p(np.negative(strength, out=out), out=out)
    np.negative(out, out=out)
    np.copyto(out, np.inf, where=strength >= 1 - TOLERANCE)


def balance(favour: Operand, against: Operand, out: Column) -> None:
    net = subtract(favour, against)
    apart = np.abs(net) > minimum(np.maximum(favour, against) * SMALL_TOLERANCE, TOLERANCE)
    np.copyto(net, 0.0, where=~apart)
    np.expm1(np.copysign(net, -1.0, out=out), out=out)
    np.copysign(out, net, out=out)


def power(base: Operand, exponent: Operand, out: Column) -> None:
    np.power(base, exponent, out=out)
    out += base * 0.0 + exponent * 0.0


def exp(x: Column, out: Column) -> None:
    np.exp(x, out=out)
    np.copyto(out, np.nan, where=x >= 709.78)


def finite(x: Column, out: Column) -> None:
    multiply(x, 0.0, out=out)
    out += x


def select(condition: Column, chosen: Operand, other: Operand, out: Column) -> None:
    choose(condition != 0.0, chosen, other, out)


def choose(truths: NDArray[np.bool_], chosen: Operand, other: Operand, out: Column) -> None:
    """`np.where` by arithmetic on the floats' bits, since a branch on each row is mostly mispredicted."""
    bits, others = out.view(np.int64), np.asarray(other).view(np.int64)
    multiply(np.asarray(chosen).view(np.int64) ^ others, truths, out=bits)
    bits ^= others


def ramp(x: Column, zero_at: float, one_at: float, out: Column) -> None:
    subtract(x, zero_at, out=out)
    out /= one_at - zero_at
    out.clip(0.0, 1.0, out=out)


def trapezoid(x: Column, a: float, b: float, c: float, d: float, out: Column) -> None:
    subtract(x, a, out=out)
    out /= b - a
    falling = x - d
    falling /= c - d
    minimum(out, falling, out=out)
    out.clip(0.0, 1.0, out=out)


def _skfuzzy() -> Any:
    import skfuzzy  # takes 0.4 s, which only curved shapes should cost

    return skfuzzy


def gaussian(x: Column, centre: float, sd: float, out: Column) -> None:
    out[:] = _skfuzzy().gaussmf(x, centre, sd)


def sigmoid(x: Column, centre: float, slope: float, out: Column) -> None:
    out[:] = _skfuzzy().sigmf(x, centre, slope)


def bell(x: Column, centre: float, width: float, slope: float, out: Column) -> None:
    out[:] = _skfuzzy().gbellmf(x, width, slope, centre)


def spline(x: Column, out: Column) -> None:
    """2x² up to a half, and its mirror image beyond. scikit-fuzzy's is ten times slower, and gives NaN a grade of 1."""
    near = minimum(x, 1.0 - x)
    near *= 2.0 * near
    choose(x <= 0.5, near, 1.0 - near, out)
