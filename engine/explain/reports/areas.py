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


def weights(plot: Plot) -> Table:
    rows: list[tuple[str, ...]] = [
        (x.name, shape_text(x.shape), degree(x.level), _figure(x.place, 6), _figure(x.level * x.place, 7))
        for x in plot.weights
    ]
    weight, moment = sum(x.level for x in plot.weights), sum(x.level * x.place for x in plot.weights)
    rows.append(("together", "", degree(weight), _figure(moment / weight, 6), _figure(moment, 7)))
    if plot.joining.method == "bisector":  # a median has no use for moments
        rows = [(*row[:4], "") for row in rows[:-1]]
    return Table(("Term", "Shape", "Level", "Place", "Level × place"), rows, f"The terms of {plot.name}")


def areas(plot: Plot) -> Table:
    """The areas add up to that of the joined shape, and so do their moments, which only a centroid needs."""
    implication, accumulation, method = plot.joining
    lines = outlines(list(plot.terms.values()), plot.bounds)
    shares = np.linspace(0, 1, max(2, _POINTS // len(lines.xs)), endpoint=False)
    xs = np.append((lines.xs[:-1, None] + np.diff(lines.xs)[:, None] * shares).ravel(), lines.xs[-1])
    middle = (plot.bounds[0] if plot.value is None else plot.value) - lines.origin
    xs = np.union1d(xs, [middle])
    heights = dict(zip(plot.terms, lines.heights, strict=True))

    def row(names: tuple[str, str, str], ys: Any, part: Any = slice(None)) -> tuple[str, ...]:
        area, moment = _area_and_moment(xs[part], ys[part])
        if method != "centroid":
            return *names, _figure(area, 6), "", ""
        moment += lines.origin * area
        centre = moment / area if area else np.nan
        return *names, _figure(area, 7), _figure(centre, 6), _figure(moment, 7)

    rows, joined, total = [], np.zeros(len(xs)), np.zeros(len(xs))
    for term, level in plot.cuts:
        ys = np.interp(xs, lines.xs, heights[term])
        with np.errstate(all="ignore"):
            ys = column_function(CONJUNCTIONS[implication])(np.full_like(ys, level), ys)
            joined, total = column_function(ACCUMULATIONS[accumulation or "max"])(joined, ys), total + ys
        rows.append(row((term, shape_text(plot.terms[term].shape), degree(level)), ys))
    if np.abs(total - joined).max() > 1e-9 * total.max():
        name = "less their overlap" if total.sum() > joined.sum() else "more where they overlap"
        rows.append(row((name, "", ""), joined - total))
    rows.append(row(("joined", "", ""), joined))
    if method == "bisector" and plot.value is not None:
        sides = {"below": xs <= middle, "above": xs >= middle}
        rows += [row((f"joined, {side} {number(plot.value)}", "", ""), joined, part) for side, part in sides.items()]
    headings = "Term", "Shape", _LEVELS.get(implication, "Level"), "Area", "Centre", "Area × centre"
    low, high = (number(end, whole=True) for end in plot.bounds)
    return Table(headings, rows, f"The shapes of {plot.name}, from {low} to {high}")
