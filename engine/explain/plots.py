"""A number's terms with its value marked, as data; and that plot drawn in text."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from ..calculus.shapes import HedgedShape, Shape, corners, height, reach
from ..calculus.term_goals import Joining
from ..errors import InputError
from ..inference.planning import steps as st
from ..language.model import Symbol
from .explainer import Explainer
from .figures import degree, number
from .lines import one_line

_BLOCKS = " ▁▂▃▄▅▆▇█"


def shape_text(shape: Shape) -> str:
    return f"{shape.kind}({', '.join(number(parameter, whole=True) for parameter in shape.parameters)})"


class Weight(NamedTuple):
    """A term that counts as one number."""

    name: str
    shape: Shape
    level: float
    place: float


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    bounds: tuple[float, float]
    terms: dict[str, HedgedShape]
    value: float | None
    degrees: dict[str, float]
    """For a goal concluded by terms, the level of each; otherwise the value's membership in each."""
    cuts: tuple[tuple[str, float], ...] = ()
    """The terms that were clipped or scaled, each with its level, and joined to give the value."""
    joining: Joining = field(default_factory=Joining)
    weights: tuple[Weight, ...] = ()
    """Where the value comes from singletons or by Tsukamoto's method, and not from an area."""

    def places(self, count: int) -> list[float]:
        low, high = self.bounds
        return [low + (high - low) * index / (count - 1) for index in range(count)]

    def fine_places(self) -> list[float]:
        """Enough places to draw every curve, with each corner among them."""
        bends = (x for shape, _ in self.terms.values() for x in corners(shape) if self.bounds[0] < x < self.bounds[1])
        straight = not self.cuts and all(term.is_straight for term in self.terms.values())
        return sorted({*self.places(2 if straight else 161), *bends})

    def ticks(self) -> list[float]:
        """The corners of the terms, and then the ends of the axis."""
        low, high = self.bounds
        bends = sorted(float(f"{x:.10g}") for shape, _ in self.terms.values() for x in corners(shape))
        return [x for x in dict.fromkeys([*(round(x, 10) for x in bends), low, high]) if low <= x <= high]

    def joined_height(self, x: float) -> float:
        return self.joining.height(((self.terms[term], level) for term, level in self.cuts), x)


def _bounds(symbol: Symbol, value: float | None) -> tuple[float, float]:
    """A little beyond the terms and the value, within the declared range."""
    places = [place for shape in symbol.terms.values() for place in reach(shape)] + ([] if value is None else [value])
    margin = (max(places) - min(places)) / 8 or 1.0
    low, high = min(places) - margin, max(places) + margin
    if symbol.range is None:
        return low, high
    low, high = max(low, symbol.range[0]), min(high, symbol.range[1])
    return (low, high) if low < high else symbol.range


def terms_plot(symbol: Symbol) -> Plot:
    """A number's terms as they are declared, apart from any case."""
    shapes = "; ".join(f"{name} = {shape_text(shape)}" for name, shape in symbol.terms.items())
    caption = f"{symbol.caption}{f' ({symbol.unit})' if symbol.unit else ''}: {shapes}"
    terms = {name: HedgedShape(shape) for name, shape in symbol.terms.items()}
    return Plot(symbol.name, caption, _bounds(symbol, None), terms, None, {})


def plot(explainer: Explainer, step: st.AtomStep) -> Plot:
    """The plot of a number, or of the number that a term describes."""
    step = step.operands[0] if isinstance(step, st.Membership) else step
    symbol, x = explainer.symbol(step), explainer.value(step)
    if not symbol.terms:
        raise InputError(f"`{symbol.name}` has no terms to plot", code="wrong-type")
    value = x if x == x else None
    terms, values = {name: HedgedShape(shape) for name, shape in symbol.terms.items()}, explainer.values
    cuts: tuple[tuple[str, float], ...] = ()
    weights: tuple[Weight, ...] = ()
    if joined := isinstance(step, st.NumberGoal) and bool(step.combined.levels):
        terms = {term.name: term.term for term in step.combined.terms}
        degrees = {term.name: values[term.level] for term in step.combined.terms}
        fired = [part for part in step.combined.parts if values[part.level]]
        if value is None or not math.isnan(values[step.combined.of_outline]):
            cuts = tuple((part.name, values[part.level]) for part in fired if part.place is None)
        else:
            placed = ((part, values[part.place]) for part in fired if part.place is not None)
            weights = tuple(Weight(part.name, part.term.shape, values[part.level], at) for part, at in placed)
    else:
        degrees = {} if value is None else {term: height(shape, value) for term, shape in symbol.terms.items()}
    bounds = symbol.range if joined and symbol.range else _bounds(symbol, value)
    caption = explainer.line(step).inline()
    return Plot(str(step.atom), caption, bounds, terms, value, degrees, cuts, symbol.joining, weights)


def plot_text(drawn: Plot, width: int = 72) -> str:
    names = {term: one_line(term)[:16] for term in drawn.terms}
    margin = max(map(len, [*names.values(), "joined"])) + 1
    places = drawn.places(max(10, min(48, width - margin - 9)))

    def bars(heights: list[float]) -> str:
        top = max(1.0, *heights)  # a sum of terms can pass 1
        return "".join(_BLOCKS[math.ceil(round(value / top * 8, 2))] for value in heights)

    rows = [one_line(drawn.caption)]
    for term, shape in drawn.terms.items():
        figure = degree(drawn.degrees[term]) if drawn.degrees else ""
        rows.append(f"{names[term]:{margin}}{bars([height(shape, x) for x in places])} {figure}".rstrip())
    if drawn.cuts:
        rows.append(f"{'joined':{margin}}{bars([drawn.joined_height(x) for x in places])}".rstrip())
    axis = ["─"] * len(places)
    if (value := drawn.value) is not None:
        axis[min(range(len(places)), key=lambda index: abs(places[index] - value))] = "▲"
    low, high = (number(bound, digits=4) for bound in drawn.bounds)
    return "\n".join([*rows, " " * margin + "".join(axis), " " * margin + low + high.rjust(len(places) - len(low))])
