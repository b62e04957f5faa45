"""The answers worth trying for an unknown input, and running a case with each."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TypeAlias

from ...calculus.program.instructions import INPUTS, ZERO, Slot
from ...calculus.shapes import corners
from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.consulting.relevance import Relevance
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step
from ...language.model import Symbol
from ...language.types.value_type import Answer
from ..crossings import Gap, crossings, evenly
from .columns import run_columns

Trial: TypeAlias = tuple[GroundAtom, Answer]
DAY = 86_400
_MOST_LIMITS = 40
_MOST_CELLS = 4_000_000
_ANYWHERE = sorted({0.0, *(sign * 10.0**power for sign in (-1, 1) for power in range(-2, 10))})
_CENTURIES = [DAY * 7305.0 * step for step in range(-5, 8)]
"""Every twenty years from 1870 to 2110."""


class Trials:
    """Variations of a case, in each of which one unknown input has an answer."""

    def __init__(self, evaluation: Evaluation, unknown: Sequence[GroundAtom]) -> None:
        self.plan, self._symbols = evaluation.plan, evaluation.plan.model.symbols
        self.unknown, self._inputs = set(unknown), evaluation.inputs
        self._fixed = dict(enumerate(map(float, evaluation.inputs)))
        for atom in unknown:
            for place in range(self._symbols[atom.name].type.width):
                del self._fixed[self.plan.offsets[atom] + place]

    def run(self, trials: Sequence[Trial], slots: Sequence[Slot]) -> Sequence[Sequence[float]]:
        """A row for each slot, with a column for each trial."""
        program, outputs = self.plan.program.extract(slots, self._fixed)
        read = [instruction[1] for instruction in program.instructions if instruction[0] in INPUTS]
        rows = [array("d") for _ in slots]
        size = max(256, _MOST_CELLS // (len(read) + 1))
        for start in range(0, len(trials), size):
            batch = trials[start : start + size]
            columns = {index: array("d", [self._inputs[index]]) * len(batch) for index in read}
            for place, (atom, answer) in enumerate(batch):
                for index, number in enumerate(self._symbols[atom.name].type.spread(answer), self.plan.offsets[atom]):
                    if index in columns:
                        columns[index][place] = number
            for row, more in zip(rows, run_columns(program, outputs, columns, len(batch)), strict=True):
                row += more
        return rows


def grid_of(symbol: Symbol) -> list[float]:
    if symbol.type.is_date:
        return _CENTURIES
    return evenly(*symbol.type.range) if symbol.type.range else _ANYWHERE


def _gaps(step: st.Comparison | st.Membership, is_alone: bool) -> list[Gap]:
    """Beside other unknowns a formula has no value, and it is an end of its interval that must cross."""
    first, last = step.operands[0].lanes[:3], step.operands[-1].lanes[:3]
    lanes = [(0, 0)] if is_alone else [(1, 2), (2, 1)]
    if isinstance(step, st.Membership):
        return [Gap(first[lane], ZERO, corner) for lane, _ in lanes for corner in corners(step.shape)]
    return [Gap(first[lane], last[opposite]) for lane, opposite in lanes]


def limits_of(
    evaluation: Evaluation, trials: Trials, relevance: Relevance, unknowns: Mapping[Step, int]
) -> dict[GroundAtom, set[float]]:
    """For each unknown number, the values at which a comparison or term changes, through formulas too."""
    values, symbols = evaluation.values, evaluation.plan.model.symbols
    limits: dict[GroundAtom, set[float]] = defaultdict(set)
    gaps: dict[GroundAtom, dict[Gap, None]] = defaultdict(dict)
    for step, bits in unknowns.items():
        if not (bits and isinstance(step, st.Comparison | st.Membership)):
            continue
        sides = [side for side in step.operands if not side.is_closed(values)]
        if len(sides) == 1 and isinstance(sides[0], st.Input):
            others = [values[other.lanes[0]] for other in step.operands if other is not sides[0]]
            limits[sides[0].atom].update(corners(step.shape) if isinstance(step, st.Membership) else others)
            continue
        for atom in relevance.named(bits):
            if atom in trials.unknown and symbols[atom.name].type.is_quantity:
                gaps[atom] |= dict.fromkeys(_gaps(step, bits.bit_count() == 1))
    grids = {}
    for atom in gaps:
        grid = grid_of(symbols[atom.name])
        inside = grid[0] + (grid[1] - grid[0]) * 1e-6  # a formula often has no value at 0
        grids[atom] = sorted({*grid, inside, *filter(math.isfinite, limits[atom])})
    for atom, limit in crossings(trials.run, gaps, grids):
        limits[atom].add(limit)
    return limits


def candidates(symbol: Symbol, limits: set[float]) -> Iterator[Answer]:
    """Every plain answer; for a number, a grid, each limit, a value just past it each way, and one between two."""
    if not symbol.type.is_quantity:
        yield from map(symbol.read, symbol.type.words)
        return
    marks = sorted(filter(math.isfinite, limits))
    marks = marks[:: 1 + len(marks) // _MOST_LIMITS]
    unit = DAY if symbol.type.is_date else 1 if symbol.type.is_whole else None
    near = [mark + side * (unit or 1e-6 * max(1.0, abs(mark))) for mark in marks for side in (-1, 0, 1)]
    numbers = {*grid_of(symbol), *near, *((a + b) / 2 for a, b in pairwise(marks))}
    for number in sorted({float(round(x / unit) * unit) for x in numbers} if unit else numbers):
        with suppress(InputError):
            yield number if symbol.type.is_date else symbol.read(number)
