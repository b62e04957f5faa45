"""The membership functions of other tools, as shapes. Each table gives a name's parameters in the order of ours."""

import math
from collections.abc import Sequence
from itertools import chain, groupby

from ...calculus.degrees import NOT
from ...calculus.shapes import STRAIGHT, Shape, fault, only_place
from ...errors import suggestion
from ...phrases import plural
from .system import System, Term

Spellings = dict[str, tuple[str, tuple[int, ...]]]
"""For each name in lower case: the kind of shape, and where each of its parameters stands."""

_2, _3, _4 = (0, 1), (0, 1, 2), (0, 1, 2, 3)
FUZZYLITE: Spellings = {
    "triangle": ("triangle", _3),
    "trapezoid": ("trapezoid", _4),
    "rectangle": ("rectangle", _2),
    "binary": ("binary", _2),
    "ramp": ("ramp", _2),
    "discrete": ("points", ()),
    "constant": ("singleton", (0,)),
    "gaussian": ("gaussian", _2),
    "gaussianproduct": ("gaussian2", _4),
    "bell": ("bell", _3),
    "sigmoid": ("sigmoid", _2),
    "sigmoidproduct": ("sigmoid_product", (0, 1, 3, 2)),
    "sigmoiddifference": ("sigmoid_difference", (0, 1, 3, 2)),
    "sshape": ("s", _2),
    "zshape": ("z", _2),
    "pishape": ("pi", _4),
    "cosine": ("cosine", _2),
    "concave": ("concave", _2),
    "spike": ("spike", _2),
    "arc": ("arc", _2),
    "semiellipse": ("semiellipse", _2),
}
MATLAB: Spellings = {
    "trimf": ("triangle", _3),
    "trapmf": ("trapezoid", _4),
    "linsmf": ("rise", _2),
    "linzmf": ("fall", _2),
    "constant": ("singleton", (0,)),
    "gaussmf": ("gaussian", (1, 0)),
    "gauss2mf": ("gaussian2", (1, 0, 3, 2)),
    "gbellmf": ("bell", (2, 0, 1)),
    "sigmf": ("sigmoid", (1, 0)),
    "psigmf": ("sigmoid_product", (1, 0, 3, 2)),
    "dsigmf": ("sigmoid_difference", (1, 0, 3, 2)),
    "smf": ("s", _2),
    "zmf": ("z", _2),
    "pimf": ("pi", _4),
    "rectmf": FUZZYLITE["rectangle"],
    **{f"{name}mf": FUZZYLITE[name] for name in ("binary", "ramp", "discrete", "cosine", "concave", "spike")},
}
OCTAVE = MATLAB | {"dsigmf": ("sigmoid_excess", (1, 0, 3, 2))}
JFUZZYLOGIC: Spellings = {
    "trian": MATLAB["trimf"],
    "trape": MATLAB["trapmf"],
    "discrete": FUZZYLITE["discrete"],
    "constant": FUZZYLITE["constant"],
    "singletons": ("singletons", ()),
    "gauss": ("gaussian", _2),
    "gauss2": ("gaussian2", _4),
    "gbell": MATLAB["gbellmf"],
    "sigm": MATLAB["sigmf"],
    "dsigm": OCTAVE["dsigmf"],
    "cosine": ("half_cosine", (1, 0)),
}


def _points(*pairs: tuple[float, float]) -> Shape:
    return Shape("points", tuple(chain(*pairs)))


def _step(x: float, rises: bool) -> Shape:
    return _points((x, float(not rises)), (x, float(rises)))


def _hump(a: float, b: float, c: float, d: float) -> Shape | None:
    """A trapezoid that has a foot at infinity, or whose sides cross below 1."""
    rise, fall = [(a, 0.0), (b, 1.0)], [(c, 1.0), (d, 0.0)]
    if a == -math.inf and d == math.inf:
        return _points((0, 1), (1, 1))
    if a == -math.inf or d == math.inf:
        (x0, _), (x1, _) = side = fall if a == -math.inf else rise
        return Shape("ramp", (x0, x1) if side is rise else (x1, x0)) if x0 < x1 else _points(*side)
    if c <= d <= a <= b and c < b:
        return _points((c, 0), (b, 0))
    if a <= b and c < b and c <= d and a < d:
        top = (d - a) / (b - a + d - c)
        return _points((a, 0), (a + top * (b - a), top), (d, 0))
    return None


def sides_cross(p: Sequence[float]) -> bool:
    """Whether a hump begins to fall before it has risen, as training can leave it."""
    return len(p) == 4 and all(map(math.isfinite, p)) and p[0] < p[1] > p[2] < p[3]


def _shape(kind: str, p: tuple[float, ...]) -> Shape:
    """Parameters that the tools take and a shape here does not are put in another way, which means the same."""
    match kind:
        case "triangle" if math.isinf(p[0]) or math.isinf(p[2]):
            return _hump(p[0], p[1], p[1], p[2]) or Shape(kind, p)
        case "trapezoid":
            return _hump(*p) or Shape(kind, p)
        case "rectangle":
            return _shape("trapezoid", (min(p), min(p), max(p), max(p)))
        case "binary":
            return _step(p[0], p[1] > p[0])
        case "rise" | "fall" | "s" | "z" if p[0] == p[1] or (p[0] > p[1] and kind in ("s", "z")):
            return _step((p[0] + p[1]) / 2, kind in ("rise", "s"))
        case "rise" | "fall" if p[0] < p[1]:
            return Shape("ramp", p if kind == "rise" else p[::-1])
        case "rise" | "fall":
            return Shape("s", p)  # which is at fault in the same way
        case "points" if len(p) == 2:
            return Shape(kind, p * 2)
        case "singletons":
            pairs = sorted(zip(p[::2], p[1::2], strict=False))
            return (
                Shape("singleton", p[:1]) if p[1:] == (1,) else _points(*((x, h) for x, y in pairs for h in (0, y, 0)))
            )
        case "bell" if p[2] == 0 != p[1]:
            return _points((p[0], 0.5), (p[0] + 1, 0.5))
        case "ramp" if p[0] == p[1]:
            return _points((p[0], 0), (p[0] + 1, 0))
        case "gaussian" | "gaussian2" | "bell" | "spike":  # training can leave a width negative
            centres = (0, 2) if kind == "gaussian2" else (0,)
            return Shape(kind, tuple(x if index in centres else abs(x) for index, x in enumerate(p)))
        case "sigmoid" if p[1] == 0:
            return _points((p[0], 0.5), (p[0] + 1, 0.5))
        case "half_cosine":
            return Shape("cosine", (p[0], 2 * p[1]))
        case "semiellipse":
            return Shape(kind, (min(p), max(p)))
    return Shape(kind, p)


def _lowered(shape: Shape, height: float) -> Shape:
    """A straight shape with another height."""
    kind, p = shape
    if kind == "points":
        return _points(*((x, y * height) for x, y in zip(p[::2], p[1::2], strict=True)))
    heights = (0, height) if kind == "ramp" else (0, *[height] * (len(p) - 2), 0)
    return _points(*sorted(zip(p, heights, strict=True), key=lambda point: point[0]))


def beside(x: float, side: int) -> float:
    """A billionth above a number, or with a side of -1 below it."""
    return float(f"{x + side * 1e-9 * max(1.0, abs(x)):.12g}")


def rises_upright(kind: str, p: Sequence[float]) -> bool:
    """Whether a smooth rise has no width, and has room to lean."""
    if kind.lower() in ("pishape", "pimf"):
        return len(p) >= 4 and p[0] == p[1] < p[2]
    return kind.lower() in ("sshape", "smf") and len(p) >= 2 and p[0] == p[1]


def leaning(shape: Shape, takes_first: bool) -> Shape:
    """On an upright edge, `points` has the highest degree, where a tool takes that of the first point or the last."""
    if shape.kind != "points":
        return shape
    points: list[tuple[float, float]] = []
    for x, run in groupby(zip(shape.parameters[::2], shape.parameters[1::2], strict=True), lambda point: point[0]):
        ys = [y for _, y in run]
        if ys[0 if takes_first else -1] == max(ys):
            points += ((x, y) for y in ys)
        elif takes_first:
            points += (x, ys[0]), (beside(x, 1), ys[-1])
        else:
            points += (beside(x, -1), ys[0]), (x, ys[-1])
    return shape if fault(_points(*points)) else _points(*points)


def read_term(
    system: System, spellings: Spellings, name: str, kind: str, numbers: Sequence[float], at: int, tool: str
) -> Term:
    """In fuzzylite a number after the parameters is the height. A term at fault is given a harmless shape."""
    harmless = Term(name, Shape("singleton", (0.0,)), at)
    if kind.lower() not in spellings:
        advice = suggestion(kind, spellings) or "a function of your own has no counterpart here"
        system.refuse(at, f"the membership function `{kind}` is not known", advice)
        return harmless
    ours, order = spellings[kind.lower()]
    count = len(order) or max(2, len(numbers) - len(numbers) % 2)
    has_height = tool == "fuzzylite" and len(numbers) == count + 1
    height = numbers[count] if has_height else 1.0
    has_spare = any(numbers[count:]) and not has_height  # early releases of MATLAB fill every list up with zeros
    if has_spare and tool == "matlab" and ours != "singleton":
        system.notes.append(f"`{kind}` takes {plural(count, 'number')}. As in MATLAB, any after those are ignored.")
    elif has_spare or len(numbers) < count:
        system.damaged(at, f"`{kind}` takes {plural(count, 'number')}, not {len(numbers)}")
        return harmless
    parameters = tuple(numbers[index] for index in order or range(count))
    shape = _shape(ours, parameters)
    problem = "each number must be finite" if not all(map(math.isfinite, shape.parameters)) else fault(shape)
    if problem or not 0 <= height <= 1:
        system.refuse(at, f"the numbers of this `{kind}` make no shape", problem or "a height is from 0 to 1")
        return harmless
    if height != 1 and shape.kind in STRAIGHT and only_place(shape) is None:
        shape, height = _lowered(shape, height), 1.0
    return Term(name, shape, at, height, (NOT,) if ours == "bell" and parameters[2] < 0 else ())
