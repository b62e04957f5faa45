"""A goal's terms as polylines over its range, cut into cells in which a defuzzifier has an easy task.

Straight shapes are exact. A curve is followed to a relative error.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..program.instructions import Program
from ..program.vector import Column, VectorProgram
from ..shapes import HedgedShape, corners, hedged_grade

_CURVE_ERROR = 5e-6
_FAINTEST = 1e-150
"""An outline ends at this height, so that the product of two heights is still a float."""


class Outlines(NamedTuple):
    xs: Column
    heights: Column
    """A row for each term."""
    origin: float
    """The xs count from here. It is the place nearest to 0, so that the two ends of an upright edge stay apart."""


class Cells(NamedTuple):
    """Stretches of the range in which every term only rises or only falls.

    A cell has a piece for each term that is above 0 in it, and a piece has the same number of points as its cell.
    """

    origin: float
    size: int
    firsts: list[int]
    """Each cell's first piece, and then the number of pieces."""
    terms: list[int]
    starts: list[int]
    """Each piece's first point, and then the number of points."""
    xs: list[float]
    ys: list[float]
    areas: list[float]
    """Under a piece, from its first point up to each; and the moment of that area about x = 0."""
    moments: list[float]


class Layers(NamedTuple):
    """Pieces that only rise or only fall and never cross, each from its low end to its high. See `Cells`.

    They are a tree, listed from left to right: each piece is followed by all those that lie under it.
    """

    origin: float
    size: int
    depths: list[int]
    """How many pieces lie over each."""
    terms: list[int]
    starts: list[int]
    xs: list[float]
    ys: list[float]
    areas: list[float]
    moments: list[float]
    skips: list[int]
    """For each piece, the next that does not lie under it."""
    wholes: list[float]
    """Six numbers for each piece, side by side for the cache: its least and greatest height, the area and moment of a
    strip of height 1 along it, and its own area and moment."""


def outlines(terms: Sequence[HedgedShape], bounds: tuple[float, float]) -> Outlines:
    program = Program()
    vector = VectorProgram(
        program, [hedged_grade(program, term, program.leaf("input", 0)) for term in terms], compiles=False
    )

    def heights(xs: Column) -> Column:
        ys = np.array(vector.run([xs], len(xs)))
        return np.where(ys > _FAINTEST, ys, 0.0)

    xs = np.unique(np.clip([*bounds, *(x for term in terms for x in corners(term.shape))], *bounds))
    if not all(term.is_straight for term in terms):
        xs = np.union1d(xs, np.linspace(*bounds, 65))
        for _ in range(45):
            ys, thirds = heights(xs), xs[:-1] + np.diff(xs) / 3  # not halves: an S-curve's middle lies on its chord
            truth = heights(thirds)
            # In a tail, what matters is where a term has each height, so the error is measured sideways.
            sideways = np.abs(np.diff(ys) / np.diff(xs) * (thirds - xs[ys.argmax(axis=1), None]))
            allowed = _CURVE_ERROR * np.maximum(truth, sideways) + 4 * _FAINTEST
            rough = (np.abs(truth - (2 * ys[:, :-1] + ys[:, 1:]) / 3) > allowed).any(axis=0)
            rough &= np.diff(xs) > 1e-12 * np.maximum(1e-3 * (bounds[1] - bounds[0]), np.abs(thirds))
            if not rough.any():
                break
            xs = np.union1d(xs, (xs[:-1][rough] + xs[1:][rough]) / 2)
    origin = min(max(0.0, bounds[0]), bounds[1])
    return Outlines(xs - origin, heights(xs), origin)


def sweeping_tables(terms: Sequence[HedgedShape], bounds: tuple[float, float]) -> tuple[Any, ...]:
    """The tables of `sweeping.swept`, from `origin` on. Its cells end at the terms' corners."""
    xs, heights, origin = outlines(terms, bounds)
    ends = np.clip([*bounds, *(x for term in terms for x in corners(term.shape))], *bounds) - origin
    edges = np.unique(np.searchsorted(xs, ends))
    scale = 4 * len(xs) / max(xs[-1] - xs[0], 1e-290)
    steps = ((xs - xs[0]) * scale).astype(int)
    guide = np.maximum(0, np.searchsorted(steps, np.arange(steps[-1] + 2)) - 1)
    points = xs.tolist(), heights.T.ravel().tolist(), len(terms), guide.tolist(), float(scale)
    return origin, len(edges) - 1, edges.tolist(), *points, np.trapezoid(heights, xs).tolist()


def _beside_later_terms(heights: Column) -> Any:
    """For each term: the first point of the stretch in which it is above 0, its heights there, and the later terms'."""
    for term, row in enumerate(heights):
        if len(above := np.flatnonzero(row)):
            span = slice(max(0, above[0] - 1), above[-1] + 2)
            yield span.start, row[span], heights[term + 1 :, span]


def _changes(rows: Any) -> Any:
    """The points at which some row's number for the segment after is not that for the segment before."""
    return np.flatnonzero((rows[:, 1:] != rows[:, :-1]).any(axis=0)) + 1


def _slopes(heights: Column) -> Any:
    """For each term and segment: 1 if it rises, -1 if it falls, and 0 if it is absent.

    A level stretch goes with the slope before it, since rounding makes a staircase of a flat peak.
    """
    signs = np.sign(np.diff(heights)).astype(np.int8)
    sloping = np.maximum.accumulate(np.where(signs != 0, np.arange(signs.shape[1]), 0), axis=1)
    slopes = np.where(np.take_along_axis(signs, sloping, axis=1) < 0, -1, 1)
    return slopes * (heights[:, :-1] + heights[:, 1:] > 0)


def _with_crossings(lines: Outlines) -> Outlines:
    xs, heights, origin = lines
    crossings = [xs]
    for start, own, others in _beside_later_terms(heights):
        gaps = others - own
        rows, at = np.nonzero(np.sign(gaps[:, :-1]) * np.sign(gaps[:, 1:]) < 0)
        share = gaps[rows, at] / (gaps[rows, at] - gaps[rows, at + 1])
        crossings.append(xs[start + at] + share * np.diff(xs)[start + at])
    finer = np.unique(np.concatenate(crossings))
    return Outlines(finer, np.array([np.interp(finer, xs, row) for row in heights]), origin)


def layers(lines: Outlines) -> Layers:
    lines = _with_crossings(lines)
    order = np.argsort(-(lines.heights[:, :-1] + lines.heights[:, 1:]), axis=0, kind="stable")
    slopes = np.take_along_axis(_slopes(lines.heights), order, axis=0)
    begins = np.ones((len(order), len(lines.xs)), bool)  # for each depth; a piece also ends where one above it does
    begins[:, 1:-1] = np.logical_or.accumulate((np.diff(order) != 0) | (np.diff(slopes) != 0))
    depths, edges = np.nonzero(begins)
    kept = np.flatnonzero(edges < len(lines.xs) - 1)
    kept = kept[slopes[depths[kept], edges[kept]] != 0]
    kept = kept[np.argsort(edges[kept], kind="stable")]
    depths, lefts, rights = depths[kept], edges[kept], edges[kept + 1]
    pieces = _pieces(lines, order[depths, lefts], lefts, rights, upwards=True)
    _, starts, _, ys, areas, moments = pieces
    low, high, x0, x1 = starts[:-1], starts[1:] - 1, lines.xs[lefts], lines.xs[rights]
    wholes = np.column_stack([ys[low], ys[high], x1 - x0, (x1 - x0) * (x0 + x1) / 2, areas[high], moments[high]])
    tables = depths, *pieces, np.searchsorted(lefts, rights), wholes.ravel()
    return Layers(lines.origin, len(kept), *(table.tolist() for table in tables))


def monotone_cells(lines: Outlines) -> Cells:
    """The fewest cells. Each piece goes from its low end to its high."""
    return _cells(lines, [], upwards=True)


def overtaking_cells(lines: Outlines) -> Cells:
    """Cells in which two terms cross at most once, however they are scaled. The pieces go from left to right."""
    edges = [np.empty(0, np.intp)]
    for start, own, others in _beside_later_terms(lines.heights):
        edges.append(start + _changes(np.sign(own[:-1] * others[:, 1:] - own[1:] * others[:, :-1])))
    return _cells(lines, np.concatenate(edges), upwards=False)


def _cells(lines: Outlines, edges: Any, upwards: bool) -> Cells:
    slopes = _slopes(lines.heights)
    edges = np.unique([0, *edges, *_changes(slopes), len(lines.xs) - 1])
    cells, terms = np.nonzero(slopes[:, edges[:-1]].T)
    firsts = [*np.unique(cells, return_index=True)[1].tolist(), len(cells)]
    pieces = _pieces(lines, terms, edges[cells], edges[cells + 1], upwards)
    return Cells(lines.origin, len(firsts) - 1, firsts, *(table.tolist() for table in pieces))


def _pieces(lines: Outlines, terms: Any, lefts: Any, rights: Any, upwards: bool) -> tuple[Any, ...]:
    """The tables from `terms` to `moments`, for some terms, each between two points."""
    sizes = rights - lefts + 1
    starts = np.concatenate([[0], sizes.cumsum()])
    tables = np.empty((4, starts[-1]))
    for size in np.unique(sizes):  # each piece has a running sum of its own, or a tail's would be rounded away
        alike, steps = np.flatnonzero(sizes == size)[:, None], np.arange(size)
        term, left, right = terms[alike], lefts[alike], rights[alike]
        points = np.where(
            upwards & (lines.heights[term, left] > lines.heights[term, right]), right - steps, left + steps
        )
        x, y = lines.xs[points], lines.heights[term, points]
        (x0, x1), (y0, y1), widths = (x[:, :-1], x[:, 1:]), (y[:, :-1], y[:, 1:]), np.abs(np.diff(x))
        sums = widths * (y0 + y1) / 2, widths * (y0 * (2 * x0 + x1) + y1 * (x0 + 2 * x1)) / 6
        running = (np.hstack([np.zeros((len(y), 1)), each.cumsum(axis=1)]) for each in sums)
        tables[:, starts[alike] + steps] = x, y, *running
    return terms, starts, *tables
