"""The shapes of fuzzy terms: what parameters each takes, a number's membership in one, and its inverse."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .degrees import Degree, exact, if_known, without_noise
from .program.instructions import ONE, ZERO, Program, Slot
from .program.primitives import TOLERANCE, Numbers, Routine, Work, last_not_above
from .quantities import Quantity, is_closed


class Shape(NamedTuple):
    kind: str
    parameters: tuple[float, ...]


class _Signature(NamedTuple):
    parameters: tuple[str, ...]
    holds: Callable[..., bool]
    demand: str

    @property
    def usage(self) -> str:
        return ", ".join(self.parameters)


def _valid_points(*numbers: float) -> bool:
    xs, ys = numbers[::2], numbers[1::2]
    return len(xs) == len(ys) > 1 and list(xs) == sorted(xs) and all(0 <= y <= 1 for y in ys)


_HUMP = _Signature(("a", "b", "c", "d"), lambda a, b, c, d: a <= b <= c <= d and a < d, "a <= b <= c <= d and a < d")
_SLOPE = _Signature(("a", "b"), lambda a, b: a < b, "a < b")
SHAPES = {
    "triangle": _Signature(("a", "b", "c"), lambda a, b, c: a <= b <= c and a < c, "a <= b <= c and a < c"),
    "trapezoid": _HUMP,
    "ramp": _Signature(("zero_at", "one_at"), lambda a, b: a != b, "two different ends"),
    "points": _Signature(("x1, y1, x2, y2, …",), _valid_points, "two or more pairs, x rising and each y from 0 to 1"),
    "gaussian": _Signature(("centre", "sd"), lambda _, sd: sd > 0, "sd above 0"),
    "sigmoid": _Signature(("centre", "slope"), lambda _, slope: slope != 0, "a slope other than 0"),
    "bell": _Signature(("centre", "width", "slope"), lambda _, w, k: w > 0 and k > 0, "width and slope above 0"),
    "s": _SLOPE,
    "z": _SLOPE,
    "pi": _HUMP,
}
STRAIGHT = ("triangle", "trapezoid", "ramp", "points")
_NOISE = dict.fromkeys(STRAIGHT, TOLERANCE) | dict.fromkeys(("s", "z", "pi"), 2 * TOLERANCE**2)
"""What a shape that comes down to 0 gives within rounding of its foot. The others have tails, which always count."""


def fault(shape: Shape) -> str | None:
    """What is wrong with a shape's parameters, if anything."""
    names, holds, demand = signature = SHAPES[shape.kind]
    if shape.kind != "points" and len(shape.parameters) != len(names):
        return f"{shape.kind}({signature.usage}) takes {len(names)} numbers, not {len(shape.parameters)}"
    if max(map(abs, shape.parameters)) > 1e150:
        return "a shape's numbers must lie between -1e150 and 1e150"
    return None if holds(*shape.parameters) else f"{shape.kind}({signature.usage}) needs {demand}"


def has_tails(shape: Shape) -> bool:
    """Whether it comes near 0 and never reaches it."""
    return shape.kind not in _NOISE


def _sliver(x: float) -> float:
    """The width given to an upright edge, so that every shape is a function and holds its upper corner."""
    return max(1.0, abs(x)) * TOLERANCE / 10


def corners(shape: Shape) -> tuple[float, ...]:
    """The places where a shape bends or turns, in rising order."""
    p = shape.parameters
    match shape.kind:
        case "triangle" | "trapezoid" | "pi":
            return min(p[0], p[1] - _sliver(p[1])), p[1], p[-2], max(p[-1], p[-2] + _sliver(p[-2]))
        case "points":
            xs = list(p[::2])
            for i, (before, after) in enumerate(pairwise(p[1::2])):
                if xs[i] >= xs[i + 1] and after > before and (i == 0 or xs[i - 1] < xs[i] - _sliver(xs[i])):
                    xs[i] = xs[i + 1] - _sliver(xs[i])
                elif xs[i] >= xs[i + 1]:
                    xs[i + 1] = xs[i] + _sliver(xs[i])
            return tuple(xs)
        case "ramp" | "s" | "z":
            return min(p), max(p)
    return (p[0],)


def reach(shape: Shape) -> tuple[float, ...]:
    """The places between which a shape does its changing, in rising order."""
    if not has_tails(shape):
        return corners(shape)
    centre, width = shape.parameters[:2]
    width = 2 / abs(width) if shape.kind == "sigmoid" else width
    return centre - 2.5 * width, centre + 2.5 * width


def _interpolate(work: Work, count: int, last: int, xs: Numbers, ys: Numbers) -> float:
    x = work[0]
    if x <= xs[0] or x >= xs[last]:
        return ys[0] if x <= xs[0] else ys[last]
    i = last_not_above(xs, 0, last, x)
    return ys[i] + (ys[i + 1] - ys[i]) * ((x - xs[i]) / (xs[i + 1] - xs[i]))


@dataclass(frozen=True)
class Polyline(Routine):
    xs: tuple[float, ...]
    ys: tuple[float, ...]
    function = staticmethod(_interpolate)

    @property
    def tables(self) -> tuple[int, Numbers, Numbers]:
        return len(self.xs) - 1, self.xs, self.ys


def grade(program: Program, shape: Shape, x: Slot) -> Slot:
    """The membership of a value, or NaN if the value is NaN."""

    def emit(primitive: str, parameters: tuple[float, ...]) -> Slot:
        return program.emit(primitive, x, *map(program.constant, parameters))

    p = shape.parameters
    match shape.kind:
        case "triangle" | "trapezoid":
            return emit("trapezoid", corners(shape))
        case "pi":
            return program.emit("spline", emit("trapezoid", corners(shape)))
        case "ramp":
            return emit("rise" if p[0] < p[1] else "fall", p)
        case "s":
            return program.emit("spline", emit("rise", p))
        case "z":
            return program.emit("spline", emit("fall", p[::-1]))
        case "points":
            return program.call(Polyline(corners(shape), p[1::2]), x)
    return emit(shape.kind, p)


def above(shape: Shape, level: float) -> list[tuple[float, float]]:
    """The inverse of `grade`: the closed intervals in which a shape is above a level, strictly between 0 and 1."""
    p, spline_level = shape.parameters, math.sqrt(level / 2) if level <= 0.5 else 1 - math.sqrt((1 - level) / 2)
    match shape.kind:
        case "sigmoid":
            edge = p[0] + math.log(level / (1 - level)) / p[1]
            return [(edge, math.inf) if p[1] > 0 else (-math.inf, edge)]
        case "gaussian":
            radius = p[1] * math.sqrt(-2 * math.log(level))
            return [(p[0] - radius, p[0] + radius)]
        case "bell":
            radius = p[1] * math.exp(min(700.0, math.log(1 / level - 1) / (2 * p[2])))
            return [(p[0] - radius, p[0] + radius)]
    ramp = (0, 1) if p[0] < p[1] else (1, 0)
    hump = (0, 1, 1, 0)
    heights = {
        "triangle": hump,
        "trapezoid": hump,
        "pi": hump,
        "ramp": ramp,
        "s": (0, 1),
        "z": (1, 0),
        "points": p[1::2],
    }
    line = list(zip(corners(shape), heights[shape.kind], strict=True))
    return list(_line_above(line, max(level if shape.kind in STRAIGHT else spline_level, TOLERANCE)))


def _line_above(line: list[tuple[float, float]], level: float) -> Iterator[tuple[float, float]]:
    """Where a line through some points, level beyond its ends, is above a level."""
    for (x0, y0), (x1, y1) in pairwise([(-math.inf, line[0][1]), *line, (math.inf, line[-1][1])]):
        if y0 > level and y1 > level:
            yield x0, x1
        elif y0 > level or y1 > level:
            crossing = x0 + (x1 - x0) * (level - y0) / (y1 - y0)
            inside = math.nextafter(crossing, -math.inf if y0 > level else math.inf)
            yield (x0, max(x0, inside)) if y0 > level else (min(x1, inside), x1)


def membership(program: Program, shape: Shape, number: Quantity) -> Degree:
    """(0, 0, 1) if the number has no value, and (its degree, 0, 1) if the value is provisional."""
    graded = grade(program, shape, number.value)
    degree = exact(graded) if number.is_sure else if_known(program, graded)
    if not has_tails(shape):
        degree = without_noise(program, degree, _NOISE[shape.kind])
    if not number.provisional:
        return degree
    firm = is_closed(program, number)
    low, high = program.emit("select", firm, degree.low, ZERO), program.emit("select", firm, degree.high, ONE)
    return Degree(degree.value, low, high)


def complement(shape: Shape) -> Shape | None:
    """The shape of `not` a term, if that has a tail which a subtraction from 1 would round away."""
    return Shape("sigmoid", (shape.parameters[0], -shape.parameters[1])) if shape.kind == "sigmoid" else None
