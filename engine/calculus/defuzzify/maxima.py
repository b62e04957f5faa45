"""The smallest, largest or mean place at which the joined terms are highest."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from operator import mul
from typing import Any

import numpy as np

from ..program.primitives import TOLERANCE
from ..program.ufuncs import Column
from ..shapes import Shape, corners
from .outlines import Outline, outline, slopes

_BELOW = 1 - 1e-14  # a level is lowered so much, for a peak to reach it whatever the rounding


class _Flank:
    """One side of a hill, from its foot to its top."""

    def __init__(self, xs: Column, ys: Column) -> None:
        self.xs, self.ys = xs, ys
        self.rates = np.concatenate([[0.0], np.diff(xs) / np.maximum(np.diff(ys), 1e-100)])
        self.heights: list[float] = ys.tolist()
        self.rows: list[tuple[float, float, float]] = list(
            zip(xs.tolist(), self.heights, self.rates.tolist(), strict=True)
        )

    def column(self, levels: Column) -> Column:
        """The place nearest the foot at which it reaches each level."""
        at = self.ys.searchsorted(levels)
        places: Column = self.xs[at] - (self.ys[at] - levels) * self.rates[at]
        return places


def _hills(line: Outline) -> list[tuple[_Flank, _Flank]]:
    """An outline, parted at its valleys. A hill at either end of the range may have a flank of one point."""
    stretches = list(slopes(line))
    if not stretches[0][0]:
        stretches.insert(0, (True, Outline(line.xs[:1], line.ys[:1])))
    if stretches[-1][0]:
        stretches.append((False, Outline(line.xs[-1:], line.ys[-1:])))
    pairs = zip(stretches[::2], stretches[1::2], strict=True)
    return [(_Flank(*rise), _Flank(fall.xs[::-1], fall.ys[::-1])) for (_, rise), (_, fall) in pairs]


class Maxima:
    """Works on the intervals themselves. A sampling grid would miss narrow peaks and misplace a plateau's ends."""

    def __init__(self, shapes: Sequence[Shape], bounds: tuple[float, float], scaled: bool, method: str) -> None:
        lines = [outline(shape, bounds) for shape in shapes]
        self._peaks = [float(line.ys.max()) for line in lines]
        self._whole = all(peak == 1.0 for peak in self._peaks)
        self._hills = [_hills(line) for line in lines]
        self._scaled, self._method = scaled, method
        self._share = {"som": 0.0, "mom": 0.5, "lom": 1.0}[method]
        self._thin = 1e-6 * (bounds[1] - bounds[0])
        self._snap = self._thin * 1e-5
        """A place this near a corner is the corner."""
        places = np.unique(np.clip([x for shape in shapes for x in (*corners(shape), *bounds)], *bounds))
        self._corners: list[float] = [*places.tolist(), math.inf]

    def scalar(self, *levels: float) -> float:
        heights = levels if self._whole else list(map(mul if self._scaled else min, levels, self._peaks))
        if not (top := max(heights)):
            return math.nan
        spans, least = [], top - TOLERANCE * (1.0 if top > 1e-3 else top * 1e3)
        for term, height in enumerate(heights):
            if height >= least:
                level = (self._peaks[term] if self._scaled else height) * _BELOW
                for rise, fall in self._hills[term]:
                    if rise.heights[-1] >= level:
                        x0, y0, rate0 = rise.rows[bisect_left(rise.heights, level)]
                        x1, y1, rate1 = fall.rows[bisect_left(fall.heights, level)]
                        spans.append((x0 - (y0 - level) * rate0, x1 - (y1 - level) * rate1))
        start, end = spans[0]
        place = start + (end - start) * self._share if len(spans) == 1 else self._among(spans)
        corner = self._corners[bisect_left(self._corners, place - self._snap)]
        return corner if corner < place + self._snap else place

    def _among(self, spans: list[tuple[float, float]]) -> float:
        merged: list[list[float]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1] + self._thin:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        if self._method != "mom":
            return merged[0][0] if self._method == "som" else merged[-1][1]
        # Plateaus count by their length. Peaks count only where there is no plateau, and then equally.
        lengths = [(end - start) * (end - start > self._thin) for start, end in merged]
        weights = lengths if any(lengths) else [1.0] * len(merged)
        return sum(map(mul, map(sum, merged), weights)) / 2 / sum(weights)

    def column(self, *operands: Any) -> Column:
        """Rows in which one term of one hill is the highest are done together, and the others as cases."""
        levels, peaks = np.array(np.broadcast_arrays(*operands)), np.array(self._peaks)[:, None]
        heights = levels * peaks if self._scaled else np.minimum(levels, peaks)
        top = heights.max(axis=0)
        highest = heights >= top - TOLERANCE
        alone, places = (highest.sum(axis=0) == 1) & (top > 0.0), np.full(len(top), np.nan)
        for term, hills in enumerate(self._hills):
            if len(hills) == 1:
                rows = np.flatnonzero(highest[term] & alone)
                level = (peaks[term] if self._scaled else top[rows]) * _BELOW
                start, end = (flank.column(level) for flank in hills[0])
                places[rows] = start + (end - start) * self._share
        corner = np.take(self._corners, np.searchsorted(self._corners[:-1], places - self._snap))
        places = np.where(corner < places + self._snap, corner, places)
        if len(rest := np.flatnonzero(np.isnan(places) & (top > 0.0))):
            distinct, which = np.unique(levels[:, rest].T, axis=0, return_inverse=True)
            places[rest] = np.array([self.scalar(*row) for row in distinct.tolist()])[which.ravel()]
        return places
