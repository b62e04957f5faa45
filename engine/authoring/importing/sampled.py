"""From a membership function that is known at some points, to the plainest shape that passes through them."""

from collections.abc import Iterable

import numpy as np

from ...calculus.program.instructions import Program
from ...calculus.program.vector import Column, VectorProgram
from ...calculus.shapes import Shape, fault, grade

_FEW = 12
_EXACT = 1e-9
_SMOOTH = 1e-3
"""A curve stands in for its samples only if it stays this near the straight lines between them."""


def _short(number: float) -> float:
    """Without the rounding error of a grid such as `arange(0, 1, 0.1)`."""
    return float(f"{number:.12g}") if abs(number) > 1e-13 else 0.0


def _bends(xs: Column, ys: Column) -> list[int]:
    """The samples at which the line through them turns, and both ends."""
    kept = [0]
    for index in range(1, len(xs) - 1):
        start = kept[-1]
        slope = (ys[index + 1] - ys[start]) / (xs[index + 1] - xs[start])
        miss = abs(ys[start] + slope * (xs[index] - xs[start]) - ys[index])
        if miss > _EXACT * max(ys[index - 1 : index + 2].max(), 1e-6):
            kept.append(index)
    return [*kept, len(xs) - 1]


def _grades(shape: Shape, xs: Column) -> Column:
    program = Program()
    return VectorProgram(program, [grade(program, shape, program.leaf("input", 0))]).run([xs], len(xs))[0]


def _guesses(xs: Column, ys: Column) -> dict[str, tuple[float, ...]]:
    """Where to start fitting each curve."""
    top, foot = xs[ys >= ys.max() * (1 - 1e-9)], xs[ys > 0]
    middle, peak = xs[np.abs(ys - 0.5).argmin()], top.mean()
    width = max(abs(middle - peak), xs[1] - xs[0])
    return {
        "gaussian": (peak, width),
        "sigmoid": (middle, np.sign(ys[-1] - ys[0]) * 8 / width),
        "s": (foot[0], top[0]),
        "z": (top[-1], foot[-1]),
        "bell": (peak, width, 2.0),
        "pi": (foot[0], top[0], top[-1], foot[-1]),
    }


def _curve_through(xs: Column, ys: Column) -> Shape | None:
    from scipy.optimize import least_squares

    def misses(parameters: Iterable[float], kind: str) -> Column:
        return np.nan_to_num(_grades(Shape(kind, tuple(parameters)), xs) - ys, nan=1.0)

    for kind, guess in _guesses(xs, ys).items():
        fit = least_squares(misses, guess, args=(kind,), x_scale="jac", max_nfev=60, xtol=1e-14, gtol=1e-14)
        for digits in (6, 12):
            size = 10.0 ** np.ceil(np.log10(np.abs(fit.x).max()))
            shape = Shape(kind, tuple(_short(round(x / size, digits) * size) for x in fit.x))
            between = _grades(shape, (xs[1:] + xs[:-1]) / 2) - (ys[1:] + ys[:-1]) / 2
            if np.abs(misses(shape.parameters, kind)).max() < _EXACT and np.abs(between).max() < _SMOOTH:
                return None if fault(shape) else shape
    return None


def shape_through(xs: Column, ys: Column) -> Shape:
    """`xs` must rise. Between samples, the function is taken to be straight."""
    points = [(_short(xs[index]), _short(ys[index])) for index in _bends(xs, ys)]
    while len(points) > 2 and points[0][1] == points[1][1]:  # a shape is level beyond its ends
        del points[0]
    while len(points) > 2 and points[-1][1] == points[-2][1]:
        del points[-1]
    places, heights = zip(*points, strict=True)
    match heights:
        case (0, 1):
            return Shape("ramp", places)
        case (1, 0):
            return Shape("ramp", places[::-1])
        case (0, 1, 0):
            return Shape("triangle", places)
        case (0, 1, 1, 0):
            return Shape("trapezoid", places)
    with np.errstate(all="ignore"):
        curve = _curve_through(xs, ys) if len(points) > _FEW else None
    return curve or Shape("points", tuple(number for point in points for number in point))
