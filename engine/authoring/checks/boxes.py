"""Boxes of cases, and an index that finds the few that matter to a question without trying each.

A set of boxes is an int with one bit for each, so a query is a handful of `&`s.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from ...inference.atoms import GroundAtom
from ..spans import Spans, has, is_within, meet, outside, roundest

Axis: TypeAlias = GroundAtom | str
"""An input, or the text of something worked out from inputs."""
Box: TypeAlias = Mapping[Axis, Spans]
"""The values that each of some axes may take. The others are free."""
Region: TypeAlias = Sequence[Box]
Point: TypeAlias = Mapping[Axis, float]

_Planes: TypeAlias = list[dict[Axis | None, int]]

_MOST_MARKS = 1024
_MOST_TRIED = 32
_PLANES = 4


def overlap(a: Box, b: Box) -> Box | None:
    both = {**a, **b}
    if len(both) < len(a) + len(b):
        for axis in a.keys() & b.keys():
            if not (spans := meet(a[axis], b[axis])):
                return None
            both[axis] = spans
    return both


def is_inside(inner: Box, outer: Box) -> bool:
    return all(axis in inner and is_within(inner[axis], spans) for axis, spans in outer.items())


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (index := mask.bit_length() - 1)
        mask ^= 1 << index


class _Ends:
    """One end of the boxes that bound an axis. Past `_MOST_MARKS` distinct ends, an answer has a few too many."""

    def __init__(self, ends: Iterable[tuple[float, int]]) -> None:
        ordered = sorted(ends)
        stride = len({end for end, _ in ordered}) // _MOST_MARKS + 1
        self._starts: list[float] = []
        self._masks = [0]
        distinct, last = 0, None
        for end, index in ordered:
            if end != last:
                if distinct % stride == 0:
                    self._starts.append(end)
                    self._masks.append(self._masks[-1])
                distinct, last = distinct + 1, end
            self._masks[-1] |= 1 << index
        self.all = self._masks[-1]

    def up_to(self, number: float) -> int:
        return self._masks[bisect_right(self._starts, number)]


class Index:
    """Each query gives candidates, among which are all the true answers."""

    def __init__(self, boxes: Region) -> None:
        self.boxes, self.all = boxes, (1 << len(boxes)) - 1
        self._bounding: dict[Axis, list[int]] = defaultdict(list)
        for index, box in enumerate(boxes):
            for axis in box:
                self._bounding[axis].append(index)
        self._ends: dict[tuple[Axis, int, int], _Ends] = {}

    def _sorted(self, axis: Axis, end: int, sign: int) -> _Ends:
        """The low (0) or high (−1) ends, negated if the sign is −1."""
        if (ends := self._ends.get((axis, end, sign))) is None:
            pairs = ((sign * self.boxes[index][axis][end][end], index) for index in self._bounding[axis])
            ends = self._ends[axis, end, sign] = _Ends(pairs)
        return ends

    def inside(self, box: Box, among: int) -> int:
        for axis, spans in box.items():
            if not among & (among - 1):
                break
            among &= self._sorted(axis, 0, -1).up_to(-spans[0][0]) & self._sorted(axis, -1, 1).up_to(spans[-1][1])
        return among

    def meeting(self, box: Box, among: int) -> int:
        return self._reaching(((axis, spans[0][0], spans[-1][1]) for axis, spans in box.items()), among)

    def _reaching(self, limits: Iterable[tuple[Axis, float, float]], among: int) -> int:
        for axis, low, high in limits:
            lows = self._sorted(axis, 0, 1)
            among &= (self.all ^ lows.all) | (lows.up_to(high) & self._sorted(axis, -1, -1).up_to(-low))
        return among


@dataclass
class Budget:
    """How much more work a search may do. It is counted in steps, so that the outcome is the same everywhere."""

    left: int

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfBudget

    @contextmanager
    def share(self, waiting: int, least: int = 0) -> Iterator["Budget"]:
        """A generous part for one of several searches. What it leaves goes back."""
        given = max(0, min(self.left, max(least, 2 * self.left // (waiting + 1))))
        part = Budget(given)
        try:
            yield part
        finally:
            self.left -= given - max(0, part.left)


class OutOfBudget(Exception):
    """A search stopped before it had been everywhere."""


def _filed(planes: _Planes, axes: Iterable[Axis], among: int) -> Iterator[int]:
    """The boxes that no plane files under another axis."""
    for plane in planes:
        if not among & (among - 1):
            break
        reachable = plane[None]
        for axis in axes:
            reachable |= plane[axis]
        among &= reachable
    return members(among)


class Cover(Index):
    """Boxes that should leave no case out. `usual` gives an axis's value where a point has none; None is unknown."""

    def __init__(self, boxes: Region, domains: Box, usual: Callable[[Axis], float | None]) -> None:
        super().__init__(boxes)
        self._domains = domains
        self._usual = {axis: usual(axis) for axis in self._bounding}

    def _file(self, usual: Mapping[Axis, float | None]) -> _Planes:
        """Plane k files each box under the k-th axis that a point must move from its usual value to reach it."""
        planes: _Planes = [defaultdict(int) for _ in range(_PLANES)]
        for index, box in enumerate(self.boxes):
            moved = (axis for axis in box if (value := usual.get(axis)) is None or not has(box[axis], value))
            for plane in planes:
                plane[next(moved, None)] |= 1 << index
        return planes

    @cached_property
    def _by_moves(self) -> _Planes:
        return self._file(self._usual)

    @cached_property
    def _by_axes(self) -> _Planes:
        return self._file({})

    def holding(self, point: Point, among: int) -> int | None:
        """A box that holds a point."""
        among = self._reaching(((axis, value, value) for axis, value in point.items()), among)
        return next((x for x in _filed(self._by_moves, point, among) if self._holds(self.boxes[x], point)), None)

    def enclosing(self, box: Box, among: int) -> int | None:
        """A box that holds all of another."""
        among = self._reaching(((axis, spans[-1][1], spans[0][0]) for axis, spans in box.items()), among)
        candidates = islice(_filed(self._by_axes, box, among), _MOST_TRIED)
        return next((index for index in candidates if is_inside(box, self.boxes[index])), None)

    def _corner(self, box: Box) -> Point:
        """The point that goes as far as the box's own limits allow. In a ladder of limits, no earlier box has it."""
        ends = ((axis, spans[0][0], spans[-1][1]) for axis, spans in box.items())
        return {axis: low if high == self._domains[axis][-1][1] else high for axis, low, high in ends}

    def escape(self, start: Box, among: int, budget: Budget, used: set[int]) -> Point | None:
        """A point of a box that lies in none of `among`. None is proof that they cover it; `used` says which did."""
        if self.holding(corner := self._corner(start), among) is None:
            return corner
        return next((point for point, _ in self._escapes([start], among, budget, used)), None)

    def holes(self, budget: Budget) -> Iterator[Box]:
        """Large boxes that meet none of the cover, until they fill all that it leaves out."""
        pending: list[Box] = [{}]
        found: list[Box] = []
        for point, box in self._escapes(pending, self.all, budget, set()):
            hole = next((hole for hole in found if self._holds(hole, point)), None)
            if hole is None:
                found.append(hole := self._hole_around(point, budget))
                yield hole
            budget.spend(len(found))
            pending += self._without(box, hole, budget)

    def _escapes(self, pending: list[Box], among: int, budget: Budget, used: set[int]) -> Iterator[tuple[Point, Box]]:
        """Pick a point; if a box holds it, cut that box away and go on with the pieces."""
        while pending:
            budget.spend(len(box := pending.pop()) + 4)
            point = {axis: roundest(spans) for axis, spans in box.items()}
            if (index := self.holding(point, among)) is None:
                yield point, box
            else:
                used.add(index)
                pending += self._without(box, self.boxes[index], budget)

    def _without(self, box: Box, other: Box, budget: Budget) -> Iterator[Box]:
        budget.spend(len(other) * (len(box) + len(other)) // 50)  # each piece is a copy
        rest = dict(box)
        for axis, spans in other.items():
            own = rest.get(axis) or self._domains[axis]
            rest[axis] = meet(own, spans)
            if rest[axis] != own:
                yield {**rest, axis: meet(own, outside(spans))}

    def _misses(self, box: Box, point: Point) -> Iterator[Axis]:
        for axis, spans in box.items():
            if (value := point.get(axis, self._usual[axis])) is None or not has(spans, value):
                yield axis

    def _holds(self, box: Box, point: Point) -> bool:
        return next(self._misses(box, point), None) is None

    def _hole_around(self, point: Point, budget: Budget) -> Box:
        """Start from everything, and shut out each box along an axis on which it misses the point."""
        hole: dict[Axis, Spans] = {}
        among = self.all
        while among:
            box = self.boxes[index := among.bit_length() - 1]
            budget.spend(len(box))
            among ^= 1 << index
            if all(meet(hole[axis], spans) for axis, spans in box.items() if axis in hole):
                axis = max(self._misses(box, point), key=hole.__contains__)
                hole[axis] = meet(hole.get(axis) or self._domains[axis], outside(box[axis]))
                among = self.meeting({axis: hole[axis]}, among)
        return hole
