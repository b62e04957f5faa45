"""The shapes of fuzzy terms: what parameters each takes, and a number's membership in one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..phrases import plural
from .degrees import NOT, Degree, Hedge, exact, hedged, if_known, without_noise
from .program.instructions import ONE, ZERO, Program, Slot
from .program.primitives import TOLERANCE, Numbers, Routine, Work, last_not_above
from .quantities import Quantity, is_closed
from .searching import last_where


class Shape(NamedTuple):
    kind: str
    parameters: tuple[float, ...]


class HedgedShape(NamedTuple):
    """A term as a rule concludes it. The hedges are in reading order, so the last acts first."""

    shape: Shape
    hedges: tuple[Hedge, ...] = ()

    @property
    def is_straight(self) -> bool:
        return self.shape.kind in STRAIGHT and all(hedge == NOT for hedge in self.hedges)

    @property
    def only_place(self) -> float | None:
        """Where it is, if it is a singleton."""
        return None if self.hedges.count(NOT) % 2 else only_place(self.shape)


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


_HUMP = _Signature(("a", "b", "c", "d"), lambda a, b, c, d: a <= b <= c <= d, "a <= b <= c <= d")
_SLOPE = _Signature(("a", "b"), lambda a, b: a < b, "a < b")
_RAMP = _Signature(("zero_at", "one_at"), lambda a, b: a != b, "two different ends")
_PEAK = _Signature(("centre", "width"), lambda _, width: width > 0, "a width above 0")
_TWO_SIGMOIDS = _Signature(
    ("centre1", "slope1", "centre2", "slope2"), lambda *p: p[1] != 0 and p[3] != 0, "slopes other than 0"
)
SHAPES = {
    "triangle": _Signature(("a", "b", "c"), lambda a, b, c: a <= b <= c, "a <= b <= c"),
    "trapezoid": _HUMP,
    "ramp": _RAMP,
    "points": _Signature(("x1, y1, x2, y2, …",), _valid_points, "two or more pairs, x rising and each y from 0 to 1"),
    "singleton": _Signature(("a",), lambda _: True, ""),
    "gaussian": _Signature(("centre", "sd"), lambda _, sd: sd > 0, "sd above 0"),
    "gaussian2": _Signature(("centre1", "sd1", "centre2", "sd2"), lambda *p: min(p[1::2]) > 0, "each sd above 0"),
    "sigmoid": _Signature(("centre", "slope"), lambda _, slope: slope != 0, "a slope other than 0"),
    "sigmoid_product": _TWO_SIGMOIDS,
    "sigmoid_difference": _TWO_SIGMOIDS,
    "sigmoid_excess": _TWO_SIGMOIDS,
    "bell": _Signature(("centre", "width", "slope"), lambda _, w, k: w > 0 and k > 0, "width and slope above 0"),
    "spike": _PEAK,
    "concave": _Signature(("half_at", "one_at"), lambda a, b: a != b, "two different places"),
    "s": _SLOPE,
    "z": _SLOPE,
    "pi": _HUMP,
    "cosine": _PEAK,
    "arc": _RAMP,
    "semiellipse": _SLOPE,
}
STRAIGHT = ("triangle", "trapezoid", "ramp", "points", "singleton")
EASINGS = {"s": "spline", "z": "spline", "pi": "spline", "cosine": "wave", "arc": "arc", "semiellipse": "arc"}
"""These shapes are a straight one, their `frame`, with its degrees bent by a curve from (0, 0) to (1, 1)."""
_EASED_NOISE = {"spline": 2 * TOLERANCE**2, "wave": (math.pi / 2 * TOLERANCE) ** 2, "arc": math.sqrt(2 * TOLERANCE)}
_NOISE = dict.fromkeys(STRAIGHT, TOLERANCE) | {kind: _EASED_NOISE[easing] for kind, easing in EASINGS.items()}
"""What a shape that comes down to 0 gives within rounding of its foot. The others have tails, which always count."""


def fault(shape: Shape) -> str | None:
    """What is wrong with a shape's parameters, if anything."""
    names, holds, demand = signature = SHAPES[shape.kind]
    if shape.kind != "points" and len(shape.parameters) != len(names):
        return f"{shape.kind}({signature.usage}) takes {plural(len(names), 'number')}, not {len(shape.parameters)}"
    if max(map(abs, shape.parameters)) > 1e150:
        return "a shape's numbers must lie between -1e150 and 1e150"
    return None if holds(*shape.parameters) else f"{shape.kind}({signature.usage}) needs {demand}"


def has_tails(shape: Shape) -> bool:
    """Whether it comes near 0 and never reaches it."""
    return shape.kind not in _NOISE


def _sliver(x: float) -> float:
    """The width given to an upright edge, so that every shape is a function and holds its upper corner."""
    return max(1.0, abs(x)) * TOLERANCE / 10


def only_place(shape: Shape) -> float | None:
    """Where a singleton is. A triangle or trapezoid of no width is one too."""
    p = shape.parameters
    return p[0] if shape.kind in ("singleton", "triangle", "trapezoid", "pi") and p[0] == p[-1] else None


def frame(shape: Shape) -> Shape:
    """The straight shape under one of the `EASINGS`. Any other shape is its own."""
    p = shape.parameters
    match shape.kind:
        case "s" | "arc":
            return Shape("ramp", p)
        case "z":
            return Shape("ramp", p[::-1])
        case "pi":
            return Shape("trapezoid", p)
        case "cosine":
            return Shape("triangle", (p[0] - p[1] / 2, p[0], p[0] + p[1] / 2))
        case "semiellipse":
            return Shape("triangle", (p[0], (p[0] + p[1]) / 2, p[1]))
    return shape


def corners(shape: Shape) -> tuple[float, ...]:
    """The places where a shape bends or turns, in rising order. Between two of them it only rises or only falls."""
    kind, p = shape = frame(shape)
    if (place := only_place(shape)) is not None:  # its top is as wide as the numbers that are equal to it
        return tuple(place + slivers * _sliver(place) for slivers in (-11, -10, 10, 11))
    match kind:
        case "triangle" | "trapezoid":
            return min(p[0], p[1] - _sliver(p[1])), p[1], p[-2], max(p[-1], p[-2] + _sliver(p[-2]))
        case "points":
            xs = list(p[::2])
            for i, (before, after) in enumerate(pairwise(p[1::2])):
                if xs[i] >= xs[i + 1] and after > before and (i == 0 or xs[i - 1] < xs[i] - _sliver(xs[i])):
                    xs[i] = xs[i + 1] - _sliver(xs[i])
                elif xs[i] >= xs[i + 1]:
                    xs[i + 1] = xs[i] + _sliver(xs[i])
            return tuple(xs)
        case "ramp":
            return min(p), max(p)
        case "concave":
            return (p[1],)
        case "gaussian2" if p[0] > p[2]:  # the two sides overlap, and the peak is nearer the narrower one's centre
            return p[2], p[2] + (p[0] - p[2]) * (p[3] / math.hypot(p[1], p[3])) ** 2, p[0]
        case "gaussian2":
            return p[0], p[2]
        case "sigmoid_product" | "sigmoid_difference" | "sigmoid_excess":
            return tuple(sorted({p[0], p[2], *_turns_of_sigmoids(shape)}))
    return (p[0],)


@lru_cache(1024)
def _turns_of_sigmoids(shape: Shape) -> tuple[float, ...]:
    """Slopes are compared by their logarithms, which do not vanish in the tails."""
    centre1, slope1, centre2, slope2 = shape.parameters
    margin = min(800 / min(abs(slope1), abs(slope2)), 1e300)  # halving needs finite ends
    ends = min(centre1, centre2) - margin, max(centre1, centre2) + margin

    def log_slope(centre: float, slope: float, x: float) -> float:
        """Of a sigmoid; for a product, of the sigmoid's logarithm."""
        z = slope * (x - centre)
        rest = math.log1p(math.exp(-abs(z)))
        return math.log(abs(slope)) - (max(z, 0) + rest if shape.kind == "sigmoid_product" else abs(z) + 2 * rest)

    def first_is_steeper(x: float) -> bool:
        return log_slope(centre1, slope1, x) > log_slope(centre2, slope2, x)

    def turn(start: float, end: float) -> float:
        return last_where(lambda x: first_is_steeper(x) == first_is_steeper(start), start, end)

    if shape.kind == "sigmoid_product":
        return (turn(*ends),) if (slope1 > 0) != (slope2 > 0) else ()
    if slope1 == slope2:
        return ((centre1 + centre2) / 2,)
    crossing = min(max((slope1 * centre1 - slope2 * centre2) / (slope1 - slope2), ends[0]), ends[1])
    return (crossing, *(turn(crossing, end) for end in ends if (slope1 > 0) == (slope2 > 0)))


def reach(shape: Shape) -> tuple[float, ...]:
    """The places between which a shape does its changing, in rising order."""
    kind, p = shape
    if not has_tails(shape):
        return corners(shape)
    if kind == "concave":
        return tuple(sorted((p[1], p[1] + 5 * (p[0] - p[1]))))
    sides = zip(p[::2], p[1::2], strict=False)
    spans = [(centre, 2 / abs(w) if "sigmoid" in kind else w / 5 if kind == "spike" else w) for centre, w in sides]
    return min(centre - 2.5 * w for centre, w in spans), max(centre + 2.5 * w for centre, w in spans)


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
    if easing := EASINGS.get(shape.kind):
        straight = grade(program, frame(shape), x)
        if easing != "wave":
            return program.emit(easing, straight)
        sine = program.emit("sin", program.emit("mul", straight, program.constant(math.pi / 2)))
        return program.emit("mul", sine, sine)
    match shape.kind:
        case "triangle" | "trapezoid" | "singleton":
            return emit("trapezoid", corners(shape))
        case "ramp":
            return emit("rise" if p[0] < p[1] else "fall", p)
        case "points":
            return program.call(Polyline(corners(shape), p[1::2]), x)
        case "bell" if p[2] in (1, 2, 3, 4):
            return emit("whole_bell", p)
        case "gaussian2":
            left = grade(program, Shape("gaussian", p[:2]), emit("least", p[:1]))
            return program.emit("mul", left, grade(program, Shape("gaussian", p[2:]), emit("greatest", p[2:3])))
        case "sigmoid_product":
            return program.emit("mul", emit("sigmoid", p[:2]), emit("sigmoid", p[2:]))
        case "sigmoid_difference" | "sigmoid_excess":  # a − b as a(1 − b) − b(1 − a), which keeps both tails
            ahead = grade(program, Shape("sigmoid_product", (p[0], p[1], p[2], -p[3])), x)
            behind = grade(program, Shape("sigmoid_product", (p[0], -p[1], p[2], p[3])), x)
            lead = program.emit("sub", ahead, behind)
            return program.emit("greatest", lead, ZERO) if shape.kind == "sigmoid_excess" else program.emit("abs", lead)
    return emit(shape.kind, p)


def hedged_grade(program: Program, term: HedgedShape, x: Slot) -> Slot:
    shape, hedges = term
    if hedges[-1:] == (NOT,) and (mirrored := complement(shape)):
        shape, hedges = mirrored, hedges[:-1]
    degree = exact(grade(program, shape, x))
    for hedge in reversed(hedges):
        degree = hedged(program, hedge, degree)
    return degree.value


def height(term: Shape | HedgedShape, x: float) -> float:
    """The membership of one number, worked out at once."""
    program, term = Program(), HedgedShape(term) if isinstance(term, Shape) else term
    return float(program.constants[hedged_grade(program, term, program.constant(x))])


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
