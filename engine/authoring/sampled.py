"""From a membership function that is known at some points, to the plainest shape that passes through them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..calculus.shapes import Shape

Floats = NDArray[np.float64]
_EXACT = 1e-9
_SMOOTH = 1e-3
"""A curve stands in for its samples only if it stays this near the straight lines between them."""


def _short(number: float) -> float:
    """Without the rounding error of a grid such as `arange(0, 1, 0.1)`."""
    return float(f"{number:.12g}") if abs(number) > 1e-13 else 0.0


def _bends(xs: Floats, ys: Floats) -> list[int]:
    """The samples at which the line through them turns, and both ends."""
    kept = [0]
    for index in range(1, len(xs) - 1):
        start = kept[-1]
        slope = (ys[index + 1] - ys[start]) / (xs[index + 1] - xs[start])
        miss = abs(ys[start] + slope * (xs[index] - xs[start]) - ys[index])
        if miss > _EXACT * max(ys[index - 1 : index + 2].max(), 1e-6):
            kept.append(index)
    return [*kept, len(xs) - 1]


def _curves(xs: Floats, ys: Floats) -> Iterator[tuple[Shape, Floats]]:
    """The Gaussian and the sigmoid that fit best, each with its height at every sample and midway between them."""
    usable = (ys > 1e-6) & (ys < 1 - 1e-6)
    if usable.sum() < 4:
        return
    fine = np.interp(np.arange(0, len(xs) - 0.5, 0.5), np.arange(len(xs)), xs)
    origin, y = xs[usable].mean(), ys[usable]
    a, b, _ = np.polyfit(xs[usable] - origin, np.log(y), 2)
    if a < 0:
        centre, sd = (round(float(f"{x:.9g}"), 12) for x in (origin - b / (2 * a), (-2 * a) ** -0.5))
        yield Shape("gaussian", (centre, sd)), np.exp(-0.5 * ((fine - centre) / sd) ** 2)
    a, b = np.polyfit(xs[usable] - origin, np.log(y / (1 - y)), 1)
    if a:
        centre, slope = (round(float(f"{x:.9g}"), 12) for x in (origin - b / a, a))
        yield Shape("sigmoid", (centre, slope)), 0.5 + 0.5 * np.tanh(slope * (fine - centre) / 2)


def shape_through(xs: Floats, ys: Floats) -> Shape:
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
        for shape, curve in _curves(xs, ys):
            if np.abs(curve[::2] - ys).max() < 1e-7 and np.abs(curve[1::2] - (ys[1:] + ys[:-1]) / 2).max() < _SMOOTH:
                return shape
    return Shape("points", tuple(number for point in points for number in point))
