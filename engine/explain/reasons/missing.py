"""What to find out next: each unknown input is given its possible answers in turn, with the rest left as they are."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise, product
from operator import or_
from typing import Any, NamedTuple

from ...calculus.program.instructions import INPUTS, ZERO, Slot
from ...calculus.program.primitives import TOLERANCE
from ...calculus.shapes import corners
from ...errors import InputError, RuleError
from ...inference.atoms import GroundAtom
from ...inference.cases.reading import read_case
from ...inference.consulting.relevance import Relevance
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step
from ...language.model import Symbol
from ...language.types.date import Moment, date_text
from ...language.types.value_type import Answer
from .columns import run_columns
from .findings import with_unknowns
from .questions import as_asked
from .wording import title

_GRID = 8
_MOST_LIMITS = 40
_MOST_ITEMS = 200
"""The items of a longer list that is unknown are not tried one by one."""
_DAY = 86_400
_MOST_CELLS = 1_000_000
_ANYWHERE = sorted({0.0, *(sign * 10.0**power for sign in (-1, 1) for power in range(-2, 10))})
_CENTURIES = [_DAY * 7305.0 * step for step in range(-5, 8)]
"""Every twenty years from 1870 to 2110."""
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
    if symbol.type.is_date:
        return _CENTURIES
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
    unit = _DAY if symbol.type.is_date else 1 if symbol.type.is_whole else None
    near = [mark + side * (unit or 1e-6 * max(1.0, abs(mark))) for mark in marks for side in (-1, 0, 1)]
    numbers = {*_grid(symbol), *near, *((a + b) / 2 for a, b in pairwise(marks))}
    for number in sorted({float(round(x / unit) * unit) for x in numbers} if unit else numbers):
        with suppress(InputError):
            yield number if symbol.type.is_date else symbol.read(number)


def _with_list(evaluation: Evaluation, question: GroundAtom) -> list[Evaluation]:
    """The case with a list or series given whole: as empty, as every known name, or as a value that rises or falls."""
    model, case = evaluation.engine.model, evaluation.case
    if (symbol := model.symbols.get(question.name)) is None:
        return []
    domain, answers = model.domains[symbol.name, 0], list[Any]([[]])
    if symbol.can_be_listed and 0 < len(domain.constants) <= _MOST_ITEMS:
        answers.append(list(domain.constants))
    elif domain.dates and symbol.arity == 1 and symbol.type.is_quantity:
        last = max((x for x in case.answers.values() if isinstance(x, Moment)), default=0.0)
        days, grid = [date_text(last - _DAY), date_text(last - 0.0)], _grid(symbol)
        answers += [dict(zip(days, ends, strict=True)) for ends in product((grid[0], grid[-1]), repeat=2)]
    others = []
    for answer in answers:
        with suppress(InputError, RuleError):
            others.append(
                evaluation.engine.evaluate(read_case(model, {symbol.name: answer}, case), evaluation.defaults)
            )
    return others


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
    asked = {atom: as_asked(evaluation, atom) for atom in relevance.named(reduce(or_, unknowns.values(), 0))}
    sizes = Counter(asked.values())
    unnamed = plan.grounding.unnamed.keys()
    atoms = [
        x for x in asked if x in plan.offsets and sizes[asked[x]] <= _MOST_ITEMS and unnamed.isdisjoint(x.arguments)
    ]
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

    wholes = {question: _with_list(evaluation, question) for atom, question in asked.items() if question != atom}

    def judged(step: st.AtomStep, question: GroundAtom, items: list[GroundAtom]) -> Missing:
        deciding, moving = _watched(step)
        slots = [*deciding, *moving]
        outcomes = {figures for atom in items for figures in zip(*(rows[x][spans[atom]] for x in slots), strict=True)}
        for other in wholes.get(question, ()):
            if same := other.plan.steps.get(step.atom):
                outcomes.add(tuple(other.values[slot] for group in _watched(same) for slot in group))
        now = _leading(step, [values[slot] for slot in deciding])
        decisive = any(_leading(step, figures[: len(deciding)]) != now for figures in outcomes)
        columns = list(zip([values[slot] for slot in slots], *outcomes, strict=True))
        cost = model.symbols[question.name].cost if question.name in model.symbols else 1.0
        return Missing(
            str(question), decisive, max(map(_spread, columns[len(deciding) :])), title(model, question), cost
        )

    def needs(step: st.AtomStep) -> list[Missing]:
        items: dict[GroundAtom, list[GroundAtom]] = defaultdict(list)
        for atom in sorted(relevance.named(unknowns[step]), key=lambda x: order.get(asked[x].name, -1)):
            items[asked[atom]].append(atom)
        return sorted((judged(step, *pair) for pair in items.items()), key=lambda found: found.rank)

    return [needs(step) for step in steps]


def missing(evaluation: Evaluation, goal: str) -> list[Missing]:
    general = with_unknowns(evaluation, [atom := evaluation.atom(goal)])
    return missing_for(general, [general.plan.steps[atom]])[0]
