"""From one answer that changes a conclusion to the whole stretch of answers that change it in the same way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .scales import Scale

_GRID, _LANDMARKS = 96, 60
_PIECES, _ROUNDS = 100, 6


class Probe(NamedTuple):
    """One answer of a trial, to be moved while the others are held."""

    scale: Scale
    answer: float
    code: float | None
    """The outcome to follow; or None for the first change on the way to `answer`."""


class End(NamedTuple):
    limit: float
    is_included: bool
    answer: float
    """The answer nearest to it, within the stretch, that a person would give."""
    innermost: float
    """The number nearest to it that was found to be within the stretch."""


class Stretch(NamedTuple):
    code: float
    low: End | None
    """None where it runs to the end of the input's range."""
    high: End | None
    answer: float

    def text(self, scale: Scale) -> str:
        low, high = (end.answer if end else bound for end, bound in zip(self[1:3], scale.bounds, strict=True))
        ends = [(end, way) for end, way in ((self.low, 1), (self.high, -1)) if end]
        if low == high and all(end.is_included for end, _ in ends) and (scale.is_discrete or len(ends) > 1):
            return f"= {scale.text(low)}"
        return " and ".join(scale.limit_text(end.limit, way, end.is_included) for end, way in ends) or "of any value"


@dataclass
class _Edge:
    probe: int
    code: float
    inside: float
    outside: float

    @property
    def way(self) -> int:
        """From the edge into its stretch."""
        return 1 if self.inside > self.outside else -1


Run = Callable[[Sequence[tuple[int, Sequence[float]]]], list[list[float]]]
"""Gives the outcome of each of some answers, for each of some probes."""


def stretches(probes: Sequence[Probe], run: Run, is_change: Callable[[float], bool]) -> list[Stretch]:
    """A scan finds each stretch, and its ends are then narrowed. All the probes share each run."""
    scans = [sorted({*probe.scale.points(_GRID, _LANDMARKS), probe.answer}) for probe in probes]
    found, edges = [], []
    for index, codes in enumerate(run(list(enumerate(scans)))):
        points, seed = scans[index], _seed(probes[index], scans[index], codes, is_change)
        found.append(Stretch(codes[seed], None, None, points[seed]))
        for step, stop in (-1, -1), (1, len(points)):
            if (past := next((at for at in range(seed, stop, step) if codes[at] != codes[seed]), None)) is not None:
                edges.append(_Edge(index, codes[seed], points[past - step], points[past]))
    _narrow(probes, edges, run)
    for edge, end in zip(edges, _ends(probes, edges, run), strict=True):
        own = found[edge.probe]
        found[edge.probe] = own._replace(low=end) if edge.way > 0 else own._replace(high=end)
    return [_from_nearest_end(stretch, probe) for stretch, probe in zip(found, probes, strict=True)]


def _seed(probe: Probe, points: list[float], codes: list[float], is_change: Callable[[float], bool]) -> int:
    given, old = points.index(probe.answer), probe.scale.answer
    if probe.code is not None or old is None:
        return given
    low, high = sorted((old, probe.answer))
    changes = (at for at, point in enumerate(points) if low <= point <= high and is_change(codes[at]))
    return min(changes, key=lambda at: abs(points[at] - old), default=given)


def _narrow(probes: Sequence[Probe], edges: Sequence[_Edge], run: Run) -> None:
    for _ in range(_ROUNDS if edges else 0):
        rows = [
            list(map(probes[edge.probe].scale.snapped, np.linspace(edge.inside, edge.outside, _PIECES + 1).tolist()))
            for edge in edges
        ]
        results = run([(edge.probe, row) for edge, row in zip(edges, rows, strict=True)])
        for edge, row, codes in zip(edges, rows, results, strict=True):
            past = next((at for at in range(1, _PIECES) if codes[at] != edge.code), _PIECES)
            edge.inside, edge.outside = row[past - 1], row[past]


def _ends(probes: Sequence[Probe], edges: Sequence[_Edge], run: Run) -> list[End]:
    limits = [probes[edge.probe].scale.limit_near(edge.inside) for edge in edges]
    rows = [
        [*([] if limit is None else [limit]), *probes[edge.probe].scale.rounded_past(edge.inside, edge.way)]
        for edge, limit in zip(edges, limits, strict=True)
    ]
    results, ends = run([(edge.probe, row) for edge, row in zip(edges, rows, strict=True)]), []
    for edge, limit, row, codes in zip(edges, limits, rows, results, strict=True):
        answer = next((x for x, code in zip(row, codes, strict=True) if code == edge.code), edge.inside)
        if limit is None or limit == answer:
            ends.append(End(answer, True, answer, answer))
        else:
            ends.append(End(limit, False, answer, edge.inside))
    return ends


def _from_nearest_end(stretch: Stretch, probe: Probe) -> Stretch:
    old = probe.answer if probe.scale.answer is None else probe.scale.answer
    answers = [end.answer for end in (stretch.low, stretch.high) if end]
    return stretch._replace(answer=min(answers, key=lambda answer: abs(answer - old), default=stretch.answer))
