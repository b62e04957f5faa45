"""The centroid of terms joined by max, each scaled by its level."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ..program.instructions import ONE, ZERO, Slot
from ..program.primitives import Routine
from ..program.ufuncs import Column
from ..shapes import STRAIGHT, Shape, corners
from .outlines import outline
from .sums import Sums

_MOST_INTERVALS = 200
_CORNER_ERROR = 2e-4
_CURVE_ERROR = 2e-7
_TAIL = 1e-7


def scaled_centroid(shapes: Sequence[Shape], bounds: tuple[float, float]) -> Routine:
    lines, origin = [outline(shape, bounds, clipped=False) for shape in shapes], sum(bounds) / 2
    xs = reduce(np.union1d, (line.xs for line in lines))
    heights = np.array([line.at(xs) for line in lines])
    if any(shape.kind not in STRAIGHT for shape in shapes):
        edges = np.unique(np.clip([*bounds, *(x for shape in shapes for x in corners(shape))], *bounds))
        return _Quadrature(xs - origin, heights, edges - origin, origin)
    if len(xs) <= _MOST_INTERVALS and (heights[:, :-1] + heights[:, 1:] > 0.0).sum(axis=0).max() <= 2:
        return _in_pairs(xs - origin, heights, origin)
    return _Envelope(xs - origin, heights, origin)


def _in_pairs(xs: Column, heights: Column, origin: float) -> Routine:
    """With at most two terms at any place: every term whole, less the lower of the two wherever there are two."""
    sums = Sums(len(heights), origin)
    emit, constant = sums.program.emit, sums.program.constant
    x0, x1, y0, y1 = xs[:-1], xs[1:], heights[:, :-1], heights[:, 1:]
    areas, moments = (y0 + y1) @ (x1 - x0) / 2, (y0 * (2 * x0 + x1) + y1 * (x0 + 2 * x1)) @ (x1 - x0) / 6
    for level, area, moment in zip(sums.levels, areas.tolist(), moments.tolist(), strict=True):
        sums.add(sums.polynomial(level, [area]), sums.polynomial(level, [moment]))
    for index, (left, right) in enumerate(pairwise(xs.tolist())):
        if len(pair := np.flatnonzero(y0[:, index] + y1[:, index])) < 2:
            continue
        (a0, b0), (a1, b1) = ([sums.polynomial(sums.levels[t], [float(y[t, index])]) for t in pair] for y in (y0, y1))
        # The lower line has heights `start` and `end`, and a corner of height `middle` at `share` of the way.
        # Where the lines do not cross, that corner is at one of the ends.
        start, end, lead = emit("min", a0, b0), emit("min", a1, b1), emit("sub", a0, b0)
        crossing = emit("div", lead, emit("add", lead, emit("sub", b1, a1)))
        share = emit("fmin", emit("fmax", crossing, ZERO), ONE)
        rest = emit("sub", ONE, share)

        def between(first: Slot, last: Slot, share: Slot = share, rest: Slot = rest) -> Slot:
            return emit("add", emit("scale", first, rest), emit("scale", last, share))

        middle = emit("min", between(a0, a1), between(b0, b1))
        before, after = emit("scale", start, share), emit("scale", end, rest)
        area = emit("add", middle, emit("add", before, after))  # twice that over an interval from 0 to 1
        thirds = [(middle, emit("add", share, ONE)), (before, share), (after, emit("add", share, constant(2)))]
        moment = sums.program.fold("add", (emit("scale", *third) for third in thirds))  # and six times this
        width = right - left
        moment = emit("add", sums.polynomial(area, [-width * left / 2]), sums.polynomial(moment, [-width * width / 6]))
        both = emit("scale", *(emit("lt", ZERO, sums.levels[term]) for term in pair))  # so that one case skips it
        sums.add(emit("scale", both, sums.polynomial(area, [-width / 2])), emit("scale", both, moment))
    return sums.centroid()


class _Quadrature:
    """Two-point Gauss quadrature, for curves.

    A panel is halved until each term is integrated well over it, and is so narrow that a corner where one term
    overtakes another costs little: that error is about the term's rise over the panel times its width, over 45.
    """

    def __init__(self, xs: Column, heights: Column, edges: Column, origin: float) -> None:
        def each(rows: Column, at: Column) -> Column:
            return np.array([np.interp(at, xs, row) for row in rows])

        def running(parts: Column) -> Column:
            return np.pad(parts.cumsum(axis=1), ((0, 0), (1, 0)))

        areas = running((heights[:, :-1] + heights[:, 1:]) * np.diff(xs) / 2)
        rises, whole = running(np.abs(np.diff(heights))), areas[:, -1:]
        for _ in range(60):
            widths, middles = np.diff(edges), (edges[:-1] + edges[1:]) / 2
            nodes = (middles[:, None] + widths[:, None] * [-1, 1] / math.sqrt(12)).ravel()
            self._parts = each(heights, nodes) * np.repeat(widths / 2, 2)
            # The area up to an edge is that up to the corner before it, and one trapezoid.
            corner = xs.searchsorted(edges, "right") - 1
            exact = np.diff(areas[:, corner] + (heights[:, corner] + each(heights, edges)) * (edges - xs[corner]) / 2)
            rough = np.abs(self._parts.reshape(len(heights), -1, 2).sum(axis=2) - exact) > _CURVE_ERROR * whole
            rough |= np.diff(each(rises, edges)) * widths > _CORNER_ERROR * whole
            if not rough.any():
                break
            edges = np.union1d(edges, middles[rough.any(axis=0)])
        self._weights, self._origin = np.array([np.ones(len(nodes)), nodes]), origin
        # Each term's far tails are dropped, so that a column need not visit them.
        shares = self._parts.cumsum(axis=1) / np.maximum(self._parts.sum(axis=1, keepdims=True), 1e-300)
        self._spans = [slice(row.searchsorted(_TAIL), row.searchsorted(1 - _TAIL) + 1) for row in shares]
        for parts, span in zip(self._parts, self._spans, strict=True):
            parts[: span.start] = parts[span.stop :] = 0.0

    def scalar(self, *levels: float) -> float:
        area, moment = self._weights.dot(np.maximum.reduce(self._parts * np.array(levels)[:, None])).tolist()
        return float(self._origin + moment / area) if area > 0.0 else math.nan

    def column(self, *operands: Any) -> Column:
        levels = np.array(np.broadcast_arrays(*operands))
        step = max(64, 60_000 // self._parts.shape[1])
        sums = np.empty((levels.shape[1], 2))
        for start in range(0, len(sums), step):
            chunk = levels[:, start : start + step]
            joined = np.zeros((self._parts.shape[1], chunk.shape[1]))
            for level, parts, span in zip(chunk, self._parts, self._spans, strict=True):
                np.maximum(joined[span], np.dot(parts[span, None], level[None]), out=joined[span])
            sums[start : start + step] = (self._weights @ joined).T
        return np.where(sums[:, 0] > 0.0, self._origin + sums[:, 1] / sums[:, 0], np.nan)


class _Envelope:
    """Between corners every scaled term is a straight line. A column splits each interval until one is on top."""

    def __init__(self, xs: Column, heights: Column, origin: float) -> None:
        self._xs, self._heights, self._origin = xs, heights, origin
        ends = zip(heights.T[:-1].tolist(), np.diff(heights).T.tolist(), strict=True)
        self._intervals = [
            (
                left,
                right - left,
                [(term, y, rise) for term, (y, rise) in enumerate(zip(*lines, strict=True)) if y or rise],
            )
            for (left, right), lines in zip(pairwise(xs.tolist()), ends, strict=True)
        ]

    def scalar(self, *levels: float) -> float:
        """Follow the top line across each interval, until a steeper one overtakes it."""
        area = moment = 0.0
        for left, width, terms in self._intervals:
            if not (lines := [(level * y, level * rise) for term, y, rise in terms if (level := levels[term])]):
                continue
            top, start = max(lines), 0.0
            while start < 1.0:
                (y, rise), end = top, 1.0
                for line in lines:
                    if line[1] > rise and (crossing := (y - line[0]) / (line[1] - rise)) < end:
                        top, end = line, crossing
                middle, length = (start + end) / 2, end - start
                part = (y + rise * middle) * length * width
                area += part
                moment += part * (left + middle * width) + rise * length * length * length * width * width / 12
                start = end
        return self._origin + moment / area if area > 0.0 else math.nan

    def column(self, *operands: Any) -> Column:
        levels = np.array(np.broadcast_arrays(*operands))
        step = max(1, 200_000 // self._heights.size)
        return np.concatenate([self._centroids(levels[:, i : i + step]) for i in range(0, levels.shape[1], step)])

    def _centroids(self, levels: Column) -> Column:
        terms, count = levels.shape
        heights = levels[:, :, None] * self._heights[:, None, :]
        left, right = heights[:, :, :-1].reshape(terms, -1), heights[:, :, 1:].reshape(terms, -1)
        rows = np.repeat(np.arange(count), len(self._xs) - 1)
        x0, x1 = np.tile(self._xs[:-1], count), np.tile(self._xs[1:], count)
        area, moment = np.zeros((2, count))
        while len(rows):
            y0, y1 = left.max(axis=0), right.max(axis=0)
            split = np.flatnonzero((left + right).max(axis=0) < (y0 + y1) * (1 - 1e-12))
            width = x1 - x0
            width[split] = 0.0
            area += np.bincount(rows, width * (y0 + y1), count) / 2
            moment += np.bincount(rows, width * (y0 * (2 * x0 + x1) + y1 * (x0 + 2 * x1)), count) / 6
            left, right, x0, x1, each = left[:, split], right[:, split], x0[split], x1[split], np.arange(len(split))
            # Where the line on top at the left end meets the one on top at the right end.
            lead, lag = y0[split] - left[right.argmax(axis=0), each], y1[split] - right[left.argmax(axis=0), each]
            share = lead / (lead + lag)
            middle, xm = left + (right - left) * share, x0 + (x1 - x0) * share
            left, right = np.hstack([left, middle]), np.hstack([middle, right])
            rows, x0, x1 = np.tile(rows[split], 2), np.concatenate([x0, xm]), np.concatenate([xm, x1])
        return np.where(area > 0.0, self._origin + moment / area, np.nan)
