"""The centroid of terms joined by max, each clipped at or scaled by its level. There is no sampling grid."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from .outlines import Outline, meet, outline, slopes, spans_above
from .shapes import Shape
from .ufuncs import Column

_MOST_TABLES = 1024


class _Gain:
    """The area and moment that a clipped term adds to terms clipped higher, as polynomials of its level.

    Slice the term horizontally. Between the heights of its corners, the ends of a slice move in straight lines, so
    the slice's width is linear in the height and its moment quadratic. Their integrals are kept piece by piece.
    """

    def __init__(self, term: Outline, covered: Outline | None, origin: float) -> None:
        lines = [(1.0, term), *([(-1.0, covered)] if covered else [])]
        self.starts = np.unique(np.concatenate([[0.0], *(line.ys for _, line in lines)]))
        heights = np.diff(self.starts, append=self.starts[-1] + 1)
        w0, w1, m0, m1, m2 = np.zeros((5, len(heights)))
        for sign, line in lines:
            stretches = list(slopes(line))
            lower, upper = (spans_above(stretches, self.starts + heights * share) for share in (0.25, 0.75))
            for low_span, high_span in zip(lower, upper, strict=True):
                for side, low, high in zip((-sign, sign), low_span, high_span, strict=True):
                    move = 2 * (high - low)
                    start, rate = low - move / 4 - origin, move / np.maximum(heights, 1e-100)
                    w0 += side * start
                    w1 += side * rate / 2
                    m0 += side * start * start / 2
                    m1 += side * start * rate / 2
                    m2 += side * rate * rate / 6
        gained = heights * (w0 + heights * w1), heights * (m0 + heights * (m1 + heights * m2))
        area, moment = (np.concatenate([[0.0], np.cumsum(piece[:-1])]) for piece in gained)
        self.pieces = np.array([self.starts, area, w0, w1, moment, m0, m1, m2])
        self.pieces[[2, 3, 5, 6, 7], -1] = 0.0  # nothing lies above the peak

    @cached_property
    def rows(self) -> tuple[list[float], Any]:
        """The pieces as Python floats, which are quicker for one case. A curve has too many to keep twice."""
        if len(self.starts) < 100:
            return self.starts.tolist(), self.pieces.T.tolist()
        return self.starts.tolist(), _Rows(self.pieces.T)


class _Rows:
    def __init__(self, rows: Column) -> None:
        self._rows = rows

    def __getitem__(self, index: int) -> Any:
        return self._rows[index].tolist()


class ClippedCentroid:
    """Take the terms from the highest level down. Each adds what those before it leave uncovered: see `_Gain`."""

    def __init__(self, shapes: Sequence[Shape], bounds: tuple[float, float]) -> None:
        self._lines = [outline(shape, bounds) for shape in shapes]
        self._origin = sum(bounds) / 2
        self._bounds = bounds
        extents = [_extent(line) for line in self._lines]
        self._neighbours = [
            sum(1 << u for u, (start, end) in enumerate(extents) if u != t and start < stop and begin < end)
            for t, (begin, stop) in enumerate(extents)
        ]
        self._terms = range(len(shapes))
        self._gain = lru_cache(_MOST_TABLES)(self._make_gain)
        self._hides = lru_cache(None)(self._find_hides)
        self._rows: list[dict[int, Any]] = [{} for _ in shapes]

    def _find_hides(self, term: int, near: int, far: int) -> bool:
        """Whether all that `far` covers of a term is covered by `near` too."""
        shared = meet(self._lines[term], self._lines[far], np.minimum)
        xs = np.union1d(shared.xs, self._lines[near].xs)
        return bool((shared.at(xs) <= self._lines[near].at(xs) * (1 + 1e-9) + 1e-18).all())

    def _lookup(self, term: int, higher: int) -> _Gain:
        covers = [u for u in self._terms if higher >> u & 1]
        for far in list(covers):
            if any(near != far and self._hides(term, near, far) for near in covers):
                covers.remove(far)
        return self._gain(term, tuple(covers))

    def _make_gain(self, term: int, covers: tuple[int, ...]) -> _Gain:
        line, covered = self._lines[term], None
        if covers:
            envelope = reduce(lambda a, b: meet(a, b, np.maximum), (self._lines[u] for u in covers))
            covered = meet(line, envelope, np.minimum)
        return _Gain(line, covered, self._origin)

    def scalar(self, *levels: float) -> float:
        area = moment = 0.0
        higher = 0
        for term in sorted(self._terms, key=levels.__getitem__, reverse=True):
            if not (level := levels[term]):
                break
            known, covers = self._rows[term], higher & self._neighbours[term]
            if (table := known.get(covers)) is None:
                if len(known) * len(levels) > _MOST_TABLES:
                    known.clear()
                table = known[covers] = self._lookup(term, covers).rows
            start, a, w0, w1, m, m0, m1, m2 = table[1][bisect_right(table[0], level) - 1]
            d = level - start
            area += a + d * (w0 + d * w1)
            moment += m + d * (m0 + d * (m1 + d * m2))
            higher |= 1 << term
        return self._origin + moment / area if area > 0.0 else math.nan

    def column(self, *operands: Any) -> Column:
        levels = np.broadcast_arrays(*operands)
        area, moment = np.zeros((2, len(levels[0])))
        for term, column in enumerate(levels):
            active = np.flatnonzero(column > 0.0)
            groups = [(0, active, column[active])]
            for u in (u for u in self._terms if self._neighbours[term] >> u & 1):
                groups = [part for group in groups for part in _split(*group, levels[u], u, u < term)]
            for higher, rows, level in groups:
                gain = self._lookup(term, higher)
                start, a, w0, w1, m, m0, m1, m2 = gain.pieces.take(gain.starts.searchsorted(level, "right") - 1, axis=1)
                d = level - start
                area[rows] += a + d * (w0 + d * w1)
                moment[rows] += m + d * (m0 + d * (m1 + d * m2))
        return np.where(area > 0.0, self._origin + moment / area, np.nan)


def _split(higher: int, rows: Any, level: Column, other: Column, term: int, wins_ties: bool) -> list[Any]:
    """Part some rows by whether another term is taken first in them."""
    first = other.take(rows) >= level if wins_ties else other.take(rows) > level
    parts = (higher | 1 << term, np.flatnonzero(first)), (higher, np.flatnonzero(~first))
    return [(mask, rows.take(chosen), level.take(chosen)) for mask, chosen in parts if len(chosen)]


def _extent(line: Outline) -> tuple[float, float]:
    """The interval outside which an outline is 0."""
    above = np.flatnonzero(line.ys > 0.0)
    if not len(above):
        return math.inf, -math.inf
    return line.xs[max(0, above[0] - 1)], line.xs[min(len(line.xs) - 1, above[-1] + 1)]


class ScaledCentroid:
    """Between corners every scaled term is a straight line. Split each interval until one line is on top of it."""

    def __init__(self, shapes: Sequence[Shape], bounds: tuple[float, float]) -> None:
        lines = [outline(shape, bounds, floor=0.02) for shape in shapes]
        xs = reduce(np.union1d, (line.xs for line in lines))
        self._heights = np.array([line.at(xs) for line in lines])
        self._origin = sum(bounds) / 2
        self._xs = xs - self._origin

    def scalar(self, *levels: float) -> float:
        with np.errstate(all="ignore"):
            return float(self._centroids(np.array(levels)[:, None])[0])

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
