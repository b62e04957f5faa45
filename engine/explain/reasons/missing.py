"""What to find out next: each unknown input is given its possible answers in turn, with the rest left as they are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError, RuleError
from ...inference.atoms import GroundAtom
from ...inference.cases.reading import read_case
from ...inference.consulting.relevance import Relevance
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...language.model import Symbol
from ...language.types.date import Moment, date_text
from .findings import with_unknowns
from .questions import as_asked
from .trials import DAY, Trial, Trials, candidates, grid_of, limits_of
from .wording import title

_MOST_ITEMS = 200
"""The items of a longer list that is unknown are not tried one by one."""
_MOST_SINGLED_OUT = 8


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


def _whole_answers(evaluation: Evaluation, symbol: Symbol) -> Iterator[Any]:
    """Some answers to a list or series as a whole.

    Either is tried empty. A list is tried with every known name and, if those are few, with each alone and with all but
    each. A series is tried with two values that are low, high, rising or falling.
    """
    domain = evaluation.engine.model.domains[symbol.name, 0]
    names = list(domain.constants)
    yield []
    if symbol.can_be_listed and 0 < len(names) <= _MOST_ITEMS:
        yield names
        if len(names) <= _MOST_SINGLED_OUT:
            for name in names:
                yield [name]
                yield [other for other in names if other != name]
    elif domain.dates and symbol.arity == 1 and symbol.type.is_quantity:
        last = max((float(x) for x in evaluation.case.answers.values() if isinstance(x, Moment)), default=0.0)
        days, grid = [date_text(last - DAY), date_text(last)], grid_of(symbol)
        for ends in product((grid[0], grid[-1]), repeat=2):
            yield dict(zip(days, ends, strict=True))


def _with_list(evaluation: Evaluation, question: GroundAtom) -> list[Evaluation]:
    """The case with each of those answers to a list or series."""
    model, case = evaluation.engine.model, evaluation.case
    if (symbol := model.symbols.get(question.name)) is None:
        return []
    others = []
    for answer in _whole_answers(evaluation, symbol):
        with suppress(InputError, RuleError):
            others.append(
                evaluation.engine.evaluate(read_case(model, {symbol.name: answer}, case), evaluation.defaults)
            )
    return others


def _watched(step: st.AtomStep) -> tuple[list[Slot], list[Slot]]:
    """The slots that say which conclusion leads, and those whose movement is the swing."""
    if isinstance(step, st.Choice):
        return [step.leader.position], [value.lanes[0] for value in step.operands]
    levels = step.combined.levels if isinstance(step, st.NumberGoal) else ()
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
    return float(f"{width:.12g}") if known and (width := max(known) - min(known)) > TOLERANCE else 0.0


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
    runner = Trials(evaluation, atoms)
    limits = limits_of(evaluation, runner, relevance, unknowns)
    trials: list[Trial] = []
    spans: dict[GroundAtom, slice] = defaultdict(lambda: slice(0))
    for atom in atoms:
        start = len(trials)
        trials += [(atom, answer) for answer in candidates(model.symbols[atom.name], limits[atom])]
        spans[atom] = slice(start, len(trials))
    slots = tuple({slot: None for step in steps for group in _watched(step) for slot in group})
    rows = dict(zip(slots, runner.run(trials, slots), strict=True))

    lists = dict.fromkeys(question for atom, question in asked.items() if question != atom)
    wholes = {question: _with_list(evaluation, question) for question in lists}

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
