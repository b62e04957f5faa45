"""The smallest, largest or mean place at which the joined terms are highest."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .outlines import outline, slopes, spans_above
from .primitives import TOLERANCE
from .shapes import Shape, corners
from .ufuncs import Column


class Maxima:
    """Works on the intervals themselves. A sampling grid would miss narrow peaks and misplace a plateau's ends."""

    def __init__(self, shapes: Sequence[Shape], bounds: tuple[float, float], scaled: bool, method: str) -> None:
        lines = [outline(shape, bounds) for shape in shapes]
        self._peaks = [float(line.ys.max()) for line in lines]
        self._stretches = [list(slopes(line)) for line in lines]
        self._scaled, self._method = scaled, method
        self._thin = 1e-6 * (bounds[1] - bounds[0])
        self._corners = np.unique(np.clip([x for shape in shapes for x in (*corners(shape), *bounds)], *bounds))

    def _spans(self, levels: Sequence[float]) -> list[list[float]]:
        heights = [a * peak if self._scaled else min(a, peak) for a, peak in zip(levels, self._peaks, strict=True)]
        top = max(heights)
        spans = []
        for height, peak, stretches in zip(heights, self._peaks, self._stretches, strict=True):
            if top > 0.0 and height >= top - TOLERANCE * min(1.0, top * 1e3):
                level = (peak if self._scaled else height) * (1 - 1e-14)
                found = spans_above(stretches, np.array([level]))
                spans += [
                    (float(start[0]), float(end[0]))
                    for (start, end), (_, stretch) in zip(found, stretches, strict=True)
                    if max(stretch.ys[0], stretch.ys[-1]) >= level
                ]
        merged: list[list[float]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1] + self._thin:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        return merged

    def scalar(self, *levels: float) -> float:
        if not (spans := self._spans(levels)):
            return math.nan
        if self._method == "mom":
            # Plateaus count by their length. Peaks count only where there is no plateau, and then equally.
            lengths = [(end - start) * (end - start > self._thin) for start, end in spans]
            place = float(np.average([sum(span) / 2 for span in spans], weights=lengths if any(lengths) else None))
        else:
            place = spans[0][0] if self._method == "som" else spans[-1][1]
        corner = float(self._corners[np.abs(self._corners - place).argmin()])
        return corner if abs(corner - place) < self._thin * 1e-5 else place

    def column(self, *operands: Any) -> Column:
        distinct, rows = np.unique(np.array(np.broadcast_arrays(*operands)).T, axis=0, return_inverse=True)
        return np.array([self.scalar(*levels) for levels in distinct.tolist()])[rows.ravel()]
