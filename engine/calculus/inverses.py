"""From a degree back to numbers: where a shape is above a level, and where a rising or falling one is at it."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .degrees import Hedge, exact, hedged
from .program.instructions import ONE, Program, Slot
from .program.primitives import TOLERANCE
from .searching import last_where
from .shapes import EASINGS, Shape, corners, frame, has_tails, height, reach

MONOTONE = ("ramp", "sigmoid", "s", "z", "concave", "arc")
"""The shapes that have each degree at one place."""
_UNEASED = {
    "spline": lambda level: math.sqrt(level / 2) if level <= 0.5 else 1 - math.sqrt((1 - level) / 2),
    "wave": lambda level: math.asin(math.sqrt(level)) * 2 / math.pi,
    "arc": lambda level: 1 - math.sqrt(1 - level * level),
}


def above(shape: Shape, level: float) -> list[tuple[float, float]]:
    """The closed intervals in which a shape is above a level, strictly between 0 and 1."""
    p = shape.parameters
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
    if has_tails(shape):
        return [*_curve_above(shape, level)]
    level = _UNEASED[EASINGS[shape.kind]](level) if shape.kind in EASINGS else level
    kind, p = frame(shape)
    heights = p[1::2] if kind == "points" else (0, 1, 1, 0) if kind != "ramp" else (0, 1) if p[0] < p[1] else (1, 0)
    return list(_line_above(list(zip(corners(shape), heights, strict=True)), max(level, TOLERANCE)))


def _line_above(line: list[tuple[float, float]], level: float) -> Iterator[tuple[float, float]]:
    """Where a line through some points, level beyond its ends, is above a level."""
    for (x0, y0), (x1, y1) in pairwise([(-math.inf, line[0][1]), *line, (math.inf, line[-1][1])]):
        if y0 > level and y1 > level:
            yield x0, x1
        elif y0 > level or y1 > level:
            crossing = x0 + (x1 - x0) * (level - y0) / (y1 - y0)
            inside = math.nextafter(crossing, -math.inf if y0 > level else math.inf)
            yield (x0, max(x0, inside)) if y0 > level else (min(x1, inside), x1)


@lru_cache(4096)
def _curve_above(shape: Shape, level: float) -> tuple[tuple[float, float], ...]:
    """By halving, between each corner and the next. A tail is followed until it is too faint for a float."""
    low, high = reach(shape)
    far = 1e300 if shape.kind == "concave" else 200 * (high - low) + max(map(abs, corners(shape)))

    def is_above(x: float) -> bool:
        return height(shape, x) > level

    spans = []
    for left, right in pairwise([-far, *corners(shape), far]):
        if is_above(left):
            spans.append((left, last_where(is_above, left, right)))
        elif is_above(right):
            spans.append((last_where(is_above, right, left), right))
    return tuple((-math.inf if left == -far else left, math.inf if right == far else right) for left, right in spans)


def place_at(program: Program, shape: Shape, level: Slot) -> Slot:
    """Where one of the `MONOTONE` shapes has a degree, or NaN if it never has."""
    first, second = frame(shape).parameters

    def along(start: float, share: Slot, length: float) -> Slot:
        return program.emit("add", program.constant(start), program.emit("mul", share, program.constant(length)))

    if shape.kind in ("sigmoid", "concave"):
        odds = program.emit("div", program.emit("sub", ONE, level), level)
        if shape.kind == "concave":
            return along(second, odds, first - second)
        return along(first, program.emit("log", odds), -1 / second)
    if shape.kind == "arc":
        rest = program.emit("sqrt", program.emit("sub", ONE, program.emit("mul", level, level)))
        return along(first, program.emit("sub", ONE, rest), second - first)
    if shape.kind == "ramp":
        return along(first, level, second - first)
    held = program.emit("least", level, ONE)  # a sum may pass 1, which `min` takes for the most
    place = along(first, hedged(program, Hedge("contrast", 0.5), exact(held)).value, second - first)
    return program.emit("select", program.emit("le", level, ONE), place, program.constant(math.nan))
