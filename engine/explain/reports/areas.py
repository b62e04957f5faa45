"""The shapes that were joined to give a number, with the area and the centre of each, to be checked by hand."""

from typing import Any

import numpy as np

from ...calculus.defuzzify.outlines import outlines
from ...calculus.degrees import CONJUNCTIONS
from ...calculus.program.vector import column_function
from ...calculus.term_goals import ACCUMULATIONS
from ..figures import degree, number
from ..plots import Plot, shape_text
from .blocks import Table

_POINTS = 20_000
_LEVELS = {"min": "Clipped at", "product": "Scaled to"}


def _area_and_moment(xs: Any, ys: Any) -> tuple[float, float]:
    """Exact for straight lines between the points."""
    x0, x1, y0, y1 = xs[:-1], xs[1:], ys[:-1], ys[1:]
    moments = (x1 - x0) * (y0 * (2 * x0 + x1) + y1 * (x0 + 2 * x1)) / 6
    return float(((x1 - x0) * (y0 + y1) / 2).sum()), float(moments.sum())


def _figure(value: float, digits: int) -> str:
    return number(float(f"{value:.{digits}g}")) if value == value else ""


def areas(plot: Plot) -> Table:
    """The areas add up to that of the joined shape, and so do their moments."""
    lines = outlines(list(plot.terms.values()), plot.bounds)
    shares = np.linspace(0, 1, max(2, _POINTS // len(lines.xs)), endpoint=False)
    xs = np.append((lines.xs[:-1, None] + np.diff(lines.xs)[:, None] * shares).ravel(), lines.xs[-1])
    heights = dict(zip(plot.terms, lines.heights, strict=True))

    def row(names: tuple[str, str, str], ys: Any) -> tuple[str, ...]:
        area, moment = _area_and_moment(xs, ys)
        moment += lines.origin * area
        centre = moment / area if area else np.nan
        return *names, _figure(area, 7), _figure(centre, 6), _figure(moment, 7)

    implication, accumulation, _ = plot.joining
    rows, joined, total = [], np.zeros(len(xs)), np.zeros(len(xs))
    for term, level in plot.cuts:
        ys = np.interp(xs, lines.xs, heights[term])
        with np.errstate(all="ignore"):
            ys = column_function(CONJUNCTIONS[implication])(np.full_like(ys, level), ys)
            joined, total = column_function(ACCUMULATIONS[accumulation or "max"])(joined, ys), total + ys
        rows.append(row((term, shape_text(plot.terms[term].shape), degree(level)), ys))
    if (total - joined).max() > 1e-9 * total.max():
        rows.append(row(("less their overlap", "", ""), joined - total))
    rows.append(row(("joined", "", ""), joined))
    headings = "Term", "Shape", _LEVELS.get(implication, "Level"), "Area", "Centre", "Area × centre"
    low, high = (number(end, whole=True) for end in plot.bounds)
    return Table(headings, rows, f"The shapes of {plot.name}, from {low} to {high}")
