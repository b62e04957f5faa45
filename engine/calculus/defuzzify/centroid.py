"""The centroid of terms joined by max, each clipped at its level. There is no sampling grid."""

import math
import struct
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ..program.codegen import define
from ..program.instructions import ZERO
from ..program.primitives import NAMESPACE, Routine
from ..program.ufuncs import Column
from ..shapes import STRAIGHT, Shape
from .outlines import Outline, meet, outline, slopes, spans_above
from .sums import Sums

_MOST_TABLES = 1024
_MOST_OVERLAPS = 6  # for each term
_PIECE = struct.Struct("8d")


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
        self.pieces = np.column_stack([self.starts, area, w0, w1, moment, m0, m1, m2])
        self.pieces[-1, [2, 3, 5, 6, 7]] = 0.0  # nothing lies above the peak

    @cached_property
    def rows(self) -> tuple[list[float], memoryview]:
        """The starts and the pieces, in the forms that are quickest for one case."""
        return self.starts.tolist(), self.pieces.data


class ClippedCentroid:
    """Take the terms from the highest level down. Each adds what those before it leave uncovered: see `_Gain`."""

    def __init__(self, shapes: Sequence[Shape], bounds: tuple[float, float]) -> None:
        self._lines = [outline(shape, bounds) for shape in shapes]
        self._origin = sum(bounds) / 2
        self._noise = 1e-18 if all(shape.kind in STRAIGHT for shape in shapes) else 0.0  # a tail is no noise
        extents = [_extent(line) for line in self._lines]
        self._neighbours = [
            sum(1 << u for u, (start, end) in enumerate(extents) if u != t and start < stop and begin < end)
            for t, (begin, stop) in enumerate(extents)
        ]
        self._terms = range(len(shapes))
        self._gain = lru_cache(_MOST_TABLES)(self._make_gain)
        self._covers = lru_cache(16 * _MOST_TABLES)(self._find_covers)
        self._hides = lru_cache(None)(self._find_hides)
        self._rows: list[dict[int, Any]] = [{} for _ in shapes]

    def _find_hides(self, term: int, near: int, far: int) -> bool:
        """Whether all that `far` covers of a term is covered by `near` too."""
        shared = meet(self._lines[term], self._lines[far], np.minimum)
        xs = np.union1d(shared.xs, self._lines[near].xs)
        return bool((shared.at(xs) <= self._lines[near].at(xs) * (1 + 1e-9) + self._noise).all())

    def _lookup(self, term: int, higher: int) -> _Gain:
        return self._gain(term, self._covers(term, higher))

    def _find_covers(self, term: int, higher: int) -> tuple[int, ...]:
        covers = [u for u in self._terms if higher >> u & 1]
        for far in list(covers):
            if any(near != far and self._hides(term, near, far) for near in covers):
                covers.remove(far)
        return tuple(covers)

    def _make_gain(self, term: int, covers: tuple[int, ...]) -> _Gain:
        line, covered = self._lines[term], None
        if covers:
            envelope = reduce(lambda a, b: meet(a, b, np.maximum), (self._lines[u] for u in covers))
            covered = meet(line, envelope, np.minimum)
        return _Gain(line, covered, self._origin)

    def scalar(self, *levels: float) -> float:
        area = moment = 0.0
        higher, unpack = 0, _PIECE.unpack_from
        for term in sorted(self._terms, key=levels.__getitem__, reverse=True):
            if not (level := levels[term]):
                break
            known, covers = self._rows[term], higher & self._neighbours[term]
            if (table := known.get(covers)) is None:
                if len(known) * len(levels) > _MOST_TABLES:
                    known.clear()
                table = known[covers] = self._lookup(term, covers).rows
            start, a, w0, w1, m, m0, m1, m2 = unpack(table[1], 64 * bisect_right(table[0], level) - 64)
            d = level - start
            area += a + d * (w0 + d * w1)
            moment += m + d * (m0 + d * (m1 + d * m2))
            higher |= 1 << term
        return self._origin + moment / area if area > 0.0 else math.nan

    def column(self, *operands: Any) -> Column:
        levels = np.broadcast_arrays(*operands)
        area, moment = np.zeros((2, len(levels[0])))
        for term, column in enumerate(levels):
            others = [u for u in self._terms if self._neighbours[term] >> u & 1]
            rows, groups = _by_pattern(
                [levels[u] >= column if u < term else levels[u] > column for u in others], column
            )
            level, pieces = column.take(rows), np.empty((len(rows), 8))
            for pattern, span in groups:
                gain = self._lookup(term, sum(1 << u for bit, u in enumerate(others) if pattern >> bit & 1))
                gain.pieces.take(gain.starts.searchsorted(level[span], "right") - 1, 0, pieces[span], "clip")
            start, a, w0, w1, m, m0, m1, m2 = pieces.T
            d = level - start
            area[rows] += a + d * (w0 + d * w1)
            moment[rows] += m + d * (m0 + d * (m1 + d * m2))
        return np.where(area > 0.0, self._origin + moment / area, np.nan)


def _by_pattern(flags: Sequence[Any], levels: Column) -> tuple[Any, list[tuple[int, slice]]]:
    """The rows with a level above 0, sorted by their flags; and each pattern of flags, as bits, with its rows."""
    keys = np.zeros((len(flags) // 8 + 1, len(levels)), np.uint8)
    for bit, flag in enumerate(flags):
        keys[bit // 8] += flag.view(np.uint8) * np.uint8(1 << bit % 8)
    rows = np.flatnonzero(levels > 0.0)
    rows = rows.take(np.lexsort(keys.take(rows, axis=1)))
    keys = keys.take(rows, axis=1)
    ends = np.flatnonzero((keys[:, 1:] != keys[:, :-1]).any(axis=0)) + 1
    spans = pairwise([0, *ends.tolist(), len(rows)] if len(rows) else [])
    return rows, [(int.from_bytes(keys[:, start].tobytes(), "little"), slice(start, end)) for start, end in spans]


def _extent(line: Outline) -> tuple[float, float]:
    """The interval outside which an outline is 0."""
    above = np.flatnonzero(line.ys > 0.0)
    if not len(above):
        return math.inf, -math.inf
    return line.xs[max(0, above[0] - 1)], line.xs[min(len(line.xs) - 1, above[-1] + 1)]


def _overlaps(lines: Sequence[Outline]) -> list[tuple[tuple[int, ...], Outline]] | None:
    """Each set of terms that are above 0 together, with the least of them. None if there are many such sets."""
    found: list[tuple[tuple[int, ...], Outline]] = [((term,), line) for term, line in enumerate(lines)]
    extents = [_extent(line) for line in lines]
    for terms, line in found:
        begin, stop = _extent(line)
        for other in range(terms[-1] + 1, len(lines)):
            if extents[other][0] < stop and begin < extents[other][1]:
                found.append(((*terms, other), meet(line, lines[other], np.minimum)))
        if len(found) > _MOST_OVERLAPS * len(lines):
            return None
    return found


def clipped_centroid(shapes: Sequence[Shape], bounds: tuple[float, float]) -> Routine:
    """For straight terms that overlap little, by inclusion and exclusion: an overlap is clipped at its least level."""
    straight = all(shape.kind in STRAIGHT and len(shape.parameters) <= 12 for shape in shapes)
    if not straight or (overlaps := _overlaps([outline(shape, bounds) for shape in shapes])) is None:
        return ClippedCentroid(shapes, bounds)
    origin = sum(bounds) / 2
    tables = {terms: _Gain(line, None, origin).pieces.tolist() for terms, line in overlaps}
    sums = Sums(len(shapes), origin)
    program = sums.program
    for terms, pieces in tables.items():
        level, sign = program.fold("min", (sums.levels[term] for term in terms)), 1 if len(terms) % 2 else -1
        for (start, _, w0, w1, _, m0, m1, m2), (end, *_) in pairwise(pieces):
            depth = program.emit("min", level, program.constant(end))
            if start:
                depth = program.emit("greatest", program.emit("sub", depth, program.constant(start)), ZERO)
            sums.add(*(sums.polynomial(depth, [sign * c for c in row]) for row in ((w0, w1), (m0, m1, m2))))
    return sums.centroid(_with_branches(tables, len(shapes), origin))


def _with_branches(tables: Mapping[tuple[int, ...], Any], count: int, origin: float) -> Callable[..., float]:
    """The same sum for one case, which need visit only the overlaps that fire, and one piece of each."""
    lines = [" area = moment = 0.0"]
    for terms, pieces in sorted(tables.items()):
        depth, sign, own = len(terms), "+" if len(terms) % 2 else "-", f"x{terms[-1]}"
        level, outer = (f"least{n}" if n > 1 else f"x{terms[0]}" for n in (depth, depth - 1))
        block = [f"{level} = {own} if {own} < {outer} else {outer}"] * (depth > 1)
        for index, (start, a, w0, w1, m, m0, m1, m2) in enumerate(pieces):
            last = index + 1 == len(pieces)
            block.append(f"{'el' * bool(index)}if {True if last else f'{level} <= {pieces[index + 1][0]!r}'}:")
            if not last:
                block.append(f" d = {level} - {start!r}" if start else f" d = {level}")
            block.append(f" area {sign}= {a!r}" + f" + d * ({w0!r} + d * {w1!r})" * (not last))
            block.append(f" moment {sign}= {m!r}" + f" + d * ({m0!r} + d * ({m1!r} + d * {m2!r}))" * (not last))
        lines += [f"{' ' * depth}if {own}:", *(" " * (depth + 1) + line for line in block)]
    lines.append(f" return {origin!r} + moment / area if area > 0.0 else nan")
    return define(", ".join(f"x{term}" for term in range(count)), "\n".join(lines), dict(NAMESPACE))
