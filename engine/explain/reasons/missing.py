"""What to find out next: each unknown input is given its possible answers in turn, with the rest left as they are."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from ...calculus.program.instructions import INPUTS, ZERO, Slot
from ...calculus.program.primitives import TOLERANCE
from ...calculus.shapes import corners
from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.consulting.relevance import Relevance
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step
from ...language.model import Symbol
from ...language.types.value_type import Answer
from .columns import run_columns
from .findings import with_unknowns
from .wording import title

_GRID = 8
_MOST_LIMITS = 40
_MOST_CELLS = 1_000_000
_ANYWHERE = sorted({0.0, *(sign * 10.0**power for sign in (-1, 1) for power in range(-2, 10))})
_Trial = tuple[GroundAtom, Answer]


class Missing(NamedTuple):
    input: str
    """As a case names it."""
    decisive: bool
    """Whether some answer to it alone changes the leading conclusion."""
    swing: float
    """How far apart the certainties are that it could leave; for a number, the values."""
    label: str
    cost: float

    @property
    def rank(self) -> tuple[bool, float, float]:
        return not self.decisive, -float(f"{self.swing / (self.cost + 1e-9):.9g}"), self.cost


class _Trials:
    """Variations of a case, in each of which one unknown input has an answer."""

    def __init__(self, evaluation: Evaluation, unknown: Sequence[GroundAtom]) -> None:
        self.plan, self._symbols = evaluation.plan, evaluation.plan.model.symbols
        self._inputs = evaluation.inputs
        self._fixed = dict(enumerate(map(float, evaluation.inputs)))
        for atom in unknown:
            for place in range(self._symbols[atom.name].type.width):
                del self._fixed[self.plan.offsets[atom] + place]

    def run(self, trials: Sequence[_Trial], slots: Sequence[Slot]) -> list[list[float]]:
        """A row for each slot, with a column for each trial."""
        program, outputs = self.plan.program.extract(slots, self._fixed)
        read = [instruction[1] for instruction in program.instructions if instruction[0] in INPUTS]
        rows: list[list[float]] = [[] for _ in slots]
        for start in range(0, len(trials), size := max(256, _MOST_CELLS // (len(read) + 1))):
            batch = trials[start : start + size]
            columns = {index: [float(self._inputs[index])] * len(batch) for index in read}
            for place, (atom, answer) in enumerate(batch):
                for index, number in enumerate(self._symbols[atom.name].type.spread(answer), self.plan.offsets[atom]):
                    if index in columns:
                        columns[index][place] = number
            for row, more in zip(rows, run_columns(program, outputs, columns, len(batch)), strict=True):
                row += more
        return rows


def _grid(symbol: Symbol, pieces: int = _GRID) -> list[float]:
    if symbol.type.range is None:
        return _ANYWHERE
    low, high = symbol.type.range
    return [low + (high - low) * place / pieces for place in range(pieces + 1)]


def _limits(
    evaluation: Evaluation, trials: _Trials, relevance: Relevance, unknowns: Mapping[Step, int]
) -> dict[GroundAtom, set[float]]:
    """For each unknown number, the values at which a comparison or term changes, through formulas too."""
    values, symbols = evaluation.values, evaluation.plan.model.symbols
    limits: dict[GroundAtom, set[float]] = defaultdict(set)
    gaps: dict[tuple[Slot, Slot, float], None] = {}
    indirect = 0
    for step, bits in unknowns.items():
        if not (bits and isinstance(step, st.Comparison | st.Membership)):
            continue
        sides = [side for side in step.operands if not side.is_closed(values)]
        if len(sides) == 1 and isinstance(sides[0], st.Input):
            others = [values[other.lanes[0]] for other in step.operands if other is not sides[0]]
            limits[sides[0].atom].update(corners(step.shape) if isinstance(step, st.Membership) else others)
            continue
        indirect |= bits
        first, last = step.operands[0].lanes[:3], step.operands[-1].lanes[:3]
        # With other unknowns a formula has no value, and it is an end of its interval that must cross.
        for lane, opposite in ((1, 2), (2, 1)) if bits.bit_count() > 1 else ((0, 0),):
            if isinstance(step, st.Membership):
                gaps |= {(first[lane], ZERO, corner): None for corner in corners(step.shape)}
            else:
                gaps[first[lane], last[opposite], 0.0] = None
    numbers = [x for x in relevance.named(indirect) if x in trials.plan.offsets and symbols[x.name].type.is_quantity]
    if numbers:
        import numpy as np

        from ..flips.crossings import Gap, crossings

        grids = {atom: sorted({*_grid(symbols[atom.name]), *limits[atom]}) for atom in numbers}
        for atom, limit in crossings(lambda *job: np.array(trials.run(*job)), [Gap(*gap) for gap in gaps], grids):
            limits[atom].add(limit)
    return limits


def _candidates(symbol: Symbol, limits: set[float]) -> Iterator[Answer]:
    """Every plain answer; for a number, a grid, each limit, a value just past it each way, and one between two."""
    if not symbol.type.is_quantity:
        yield from map(symbol.read, symbol.type.words)
        return
    marks = sorted(filter(math.isfinite, limits))
    marks = marks[:: 1 + len(marks) // _MOST_LIMITS]
    near = [mark + side * 1e-6 * max(1.0, abs(mark)) for mark in marks for side in (-1, 0, 1)]
    for number in sorted({*_grid(symbol), *near, *((a + b) / 2 for a, b in pairwise(marks))}):
        with suppress(InputError):
            yield symbol.read(number)


def _watched(step: st.AtomStep) -> tuple[list[Slot], list[Slot]]:
    """The slots that say which conclusion leads, and those whose movement is the swing."""
    if isinstance(step, st.Choice):
        return [step.leader.position], [value.lanes[0] for value in step.operands]
    levels = step.aggregate.levels if isinstance(step, st.NumberGoal) else ()
    return [step.lanes[0], *levels], [step.lanes[0]]


def _leading(step: st.AtomStep, figures: Sequence[float]) -> Any:
    """A choice's value, a yes/no's sign, the term that a number's rules favour most, or else the number."""
    first, *levels = figures
    if first != first:
        return None
    if levels:
        return levels.index(max(levels))
    if isinstance(step, st.Choice) or step.lanes[0] != step.certainty:
        return float(f"{first:.11g}")
    return (first > 0) - (first < 0)


def _spread(figures: Sequence[float]) -> float:
    known = [figure for figure in figures if figure == figure]
    return width if known and (width := max(known) - min(known)) > TOLERANCE else 0.0


def missing_for(evaluation: Evaluation, steps: Sequence[st.AtomStep]) -> list[list[Missing]]:
    """For each of some steps, its unknown inputs: the decisive ones first, then by swing for their cost."""
    plan, values, model = evaluation.plan, evaluation.values, evaluation.plan.model
    relevance = Relevance(model, values)
    unknowns = relevance.unknowns(steps)
    order = {name: place for place, name in enumerate(model.symbols)}
    needs = [sorted(relevance.named(unknowns[step]), key=lambda x: order.get(x.name, len(order))) for step in steps]
    atoms = [atom for atom in dict.fromkeys(atom for each in needs for atom in each) if atom in plan.offsets]
    runner = _Trials(evaluation, atoms)
    limits = _limits(evaluation, runner, relevance, unknowns)
    trials: list[_Trial] = []
    spans: dict[GroundAtom, slice] = defaultdict(lambda: slice(0))
    for atom in atoms:
        start = len(trials)
        trials += [(atom, answer) for answer in _candidates(model.symbols[atom.name], limits[atom])]
        spans[atom] = slice(start, len(trials))
    slots = list({slot: None for step in steps for group in _watched(step) for slot in group})
    rows = dict(zip(slots, runner.run(trials, slots), strict=True))

    def judged(step: st.AtomStep, atom: GroundAtom) -> Missing:
        (deciding, moving), span = _watched(step), spans[atom]
        now = _leading(step, [values[slot] for slot in deciding])
        outcomes = set(zip(*(rows[slot][span] for slot in deciding), strict=True))
        decisive = any(_leading(step, figures) != now for figures in outcomes)
        swing = max(_spread([values[slot], *rows[slot][span]]) for slot in moving)
        cost = model.symbols[atom.name].cost if atom.name in model.symbols else 1.0
        return Missing(str(atom), decisive, swing, title(model, atom), cost)

    pairs = zip(steps, needs, strict=True)
    return [sorted((judged(step, atom) for atom in each), key=lambda found: found.rank) for step, each in pairs]


def missing(evaluation: Evaluation, goal: str) -> list[Missing]:
    general = with_unknowns(evaluation, [atom := evaluation.atom(goal)])
    return missing_for(general, [general.plan.steps[atom]])[0]
