"""Bars and plots as inline SVG. Their colours come from classes, so a page needs no inline style."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...calculus.shapes import height
from ..figures import degree, number
from ..plots import Plot
from .markup import attribute, name, text

_WIDTH, _HEIGHT, _LEFT, _TOP = 360, 110, 36, 20
_BASE, _RIGHT = _TOP + _HEIGHT, _LEFT + _WIDTH
_STYLES = 6
_LETTER_WIDTH, _LETTER_HEIGHT = 7.5, 12


@dataclass(frozen=True)
class Ruler:
    """The scale that all the bars of a page share. It runs from `least` to 1, and marks its zero."""

    least: float = -1.0

    @classmethod
    def holding(cls, figures: Iterable[float]) -> "Ruler":
        return cls(max(-1.0, math.floor(4 * round(min([0.0, *figures]), 2)) / 4))

    def _place(self, figure: float) -> float:
        return round(100 * (min(1.0, max(self.least, figure)) - self.least) / (1 - self.least), 2)

    def _rect(self, start: float, end: float, kind: str) -> str:
        left, right = sorted((self._place(start), self._place(end)))
        return f'<rect class="{kind}" x="{left}%" y="20%" width="{right - left:.2f}%" height="60%"/>'

    def bar(self, figure: float, reach: tuple[float, float] | None = None) -> str:
        """A solid bar from zero, on a pale one for the `reach` that unknown answers leave. Its figure is beside it."""
        parts = [self._rect(self.least, 1, "track"), self._rect(*reach, "range")] if reach else []
        parts.append(self._rect(0, figure, "for" if figure >= 0 else "against"))
        parts.append(f'<line class="zero" x1="{self._place(0)}%" x2="{self._place(0)}%" y2="100%"/>')
        return f'<svg class="bar" aria-hidden="true">{"".join(parts)}</svg>'

    def axis(self) -> str:
        ends = {0.0: "middle" if self.least else "start", 1.0: "end"} | ({-1.0: "start"} if self.least == -1 else {})
        labels = (
            f'<text x="{self._place(x)}%" y="80%" text-anchor="{at}">{number(x)}</text>' for x, at in ends.items()
        )
        return f'<svg class="bar" aria-hidden="true">{"".join(labels)}</svg>'


def _words(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{attribute(words)}</text>'


def _uncrowded(labels: Iterable[tuple[float, float, str]]) -> Iterator[tuple[float, str]]:
    """Of some labels, each with its place and its size, those that no earlier one is in the way of."""
    kept: list[tuple[float, float]] = []
    for place, size, words in labels:
        if all(abs(place - other) >= (size + taken) / 2 for other, taken in kept):
            kept.append((place, size))
            yield place, words


def _x(plot: Plot, value: float) -> float:
    low, high = plot.bounds
    return round(_LEFT + _WIDTH * (value - low) / (high - low), 1)


def _axes(plot: Plot, top: float) -> Iterator[str]:
    """Ticks stand at the corners of the terms, and at the levels at which they were cut."""
    yield f'<path class="axis" d="M{_LEFT} {_TOP}V{_BASE}H{_RIGHT}"/>'
    ticks = [(_x(plot, x), number(x, digits=4)) for x in plot.ticks()]
    yield f'<path class="axis" d="{"".join(f"M{x} {_BASE}v4" for x, _ in ticks)}"/>'
    for x, words in _uncrowded((x, _LETTER_WIDTH * (len(words) + 0.6), words) for x, words in ticks):
        yield _words(x, _BASE + 17, "middle", words)
    reached = [*(level for _, level in plot.cuts), *(weight.level for weight in plot.weights)]
    levels = [(0.0, "0"), (1.0, "1"), *((level, f"{level:.2f}") for level in (*reached, top))]
    for y, words in _uncrowded((_BASE - _HEIGHT * level / top, _LETTER_HEIGHT, words) for level, words in levels):
        yield f'<path class="axis" d="M{_LEFT} {y:.1f}h-3"/>' + _words(_LEFT - 5, y + 4, "end", words)


def figure(plot: Plot) -> str:
    places = plot.fine_places()
    outline = [plot.joined_height(x) for x in places] if plot.cuts else []
    top = max([1.0, *outline, *(weight.level for weight in plot.weights)])

    def points(heights: Iterable[float]) -> str:
        return " ".join(f"{_x(plot, x)},{_BASE - _HEIGHT * y / top:.1f}" for x, y in zip(places, heights, strict=True))

    parts, legend = list(_axes(plot, top)), []
    if outline:
        parts.append(f'<polygon class="joined" points="{_LEFT},{_BASE} {points(outline)} {_RIGHT},{_BASE}"/>')
    for index, (term, shape) in enumerate(plot.terms.items()):
        style = f"term t{index % _STYLES}"
        parts.append(f'<polyline class="{style}" points="{points(height(shape, x) for x in places)}"/>')
        sample = f'<svg viewBox="0 0 24 8" aria-hidden="true"><path class="{style}" d="M0 4H24"/></svg>'
        legend.append(f"<li>{sample} {name(term)} <b>{degree(plot.degrees[term]) if plot.degrees else ''}</b></li>")
    stems = (f"M{_x(plot, x.place)} {_BASE}V{_BASE - _HEIGHT * x.level / top:.1f}" for x in plot.weights)
    parts += [f'<path class="weight" d="{stem}"/>' for stem in stems]
    if plot.value is not None:
        x = _x(plot, plot.value)
        anchor = "start" if x < _LEFT + 30 else "end" if x > _RIGHT - 30 else "middle"
        parts += f'<path class="value" d="M{x} {_TOP - 4}V{_BASE}"/>', _words(x, _TOP - 8, anchor, number(plot.value))
    opening = (
        f'<svg class="plot" viewBox="0 0 {_RIGHT + 24} {_BASE + 24}" role="img" aria-label="{attribute(plot.caption)}">'
    )
    caption = f'<ul class="legend">{"".join(legend)}</ul><figcaption>{text(plot.caption)}</figcaption>'
    return f"<figure>{opening}{''.join(parts)}</svg>{caption}</figure>"
