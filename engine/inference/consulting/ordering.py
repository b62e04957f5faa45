"""Choosing the next question: finish the rules that are begun, then take the input that promises most for its cost.

Each unsettled goal has a stake of 1. A step shares its stake among its open operands, by how much of its doubt each
accounts for, and an input's promise is all that reaches it. The choice rests on the answers alone, and never on
the order in which they came.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from typing import TypeAlias

from ...language.model import Symbol
from ..atoms import GroundAtom
from ..cases.lists import is_list
from ..cases.series import series_of
from ..cases.subjects import NO_OTHERS
from ..evaluation import Evaluation
from ..planning import steps as st
from ..planning.steps import Step, descend
from .relevance import Relevance

_SETTLED_STAKE = 1e-6
_SUREST = 0.999
_THREAT = 1.5


def _doubt(step: Step, values: Sequence[float]) -> float:
    """How far a rule's weight, −ln(1 − strength), could still move."""
    low, high = (min(values[slot], _SUREST) for slot in step.lanes[1:3])
    return math.log1p(-low) - math.log1p(-high) + 1e-9


class _Stakes:
    def __init__(self, order: Sequence[Step], relevance: Relevance) -> None:
        self.order, self.relevance, self.values = order, relevance, relevance.values
        self._leads: dict[Step, bool] = {}
        """For each value of a choice, whether it is the leader."""
        self._leaves: dict[Step, float] = {}
        """How many open inputs lie below each step, counting repeats."""
        for step in order:
            below = sum(self._leaves.get(operand, 0.0) for operand in relevance.operands(step))
            self._leaves[step] = min(below, 1e9) or 1.0

    def promise(self, roots: Sequence[Step]) -> dict[GroundAtom, float]:
        stakes: dict[Step, float] = defaultdict(float)
        promise: dict[GroundAtom, float] = defaultdict(float)
        for root in roots:
            stakes[root] += _SETTLED_STAKE if root.is_settled(self.values) else 1.0
        for step in reversed(self.order):
            if isinstance(step, st.Input | st.Unnamed):
                promise[step.atom.subject] += stakes[step]
            elif operands := self.relevance.operands(step):
                parts = self._parts(step, operands)
                unit = stakes[step] / sum(parts)
                for operand, part in zip(operands, parts, strict=True):
                    stakes[operand] += unit * part
        return promise

    def _parts(self, step: Step, operands: Sequence[Step]) -> list[float]:
        values = self.values
        if isinstance(step, st.Belief):
            # Premises fail more often than they hold, so a rule that threatens the leader is the likelier to help.
            threat = self._leads.get(step)
            return [
                _doubt(r, values) * (_THREAT if threat == bool(r.firing.conclusion.stance) else 1)
                for r in operands
                if isinstance(r, st.RuleStep)
            ]
        if isinstance(step, st.Choice):
            leader = max(step.operands, key=lambda value: values[value.degree.value])
            self._leads |= {value: value is leader for value in operands}
            doubts = [sum(self._parts(value, self.relevance.operands(value))) + 1e-9 for value in operands]
            beaten = [values[value.degree.high] < values[leader.degree.low] for value in operands]
            return [doubt * (_SETTLED_STAKE if out else 1) for doubt, out in zip(doubts, beaten, strict=True)]
        return [self._leaves[operand] for operand in operands]


def _is_hopeless(step: Step, operands: Sequence[Step], askable: Container[Step], progress: Evaluation) -> bool:
    """Whether an answer of "unknown" has left a number open whatever else is asked."""
    values = progress.values
    if isinstance(step, st.Formula | st.Comparison):
        lost = (part for part in step.operands if part not in askable)
        return any(math.isnan(values[part.lanes[0]]) and math.isnan(values[part.lanes[1]]) for part in lost)
    if isinstance(step, st.Member) and step.condition:  # a dose is not asked for a drug that may not count
        return step.condition not in askable and not values[step.degree.low]
    if isinstance(step, st.NumberGoal) and not progress.plan.model.symbols[step.atom.name].provisional:
        return any(isinstance(part, st.Firing | st.Bindings) and part not in askable for part in operands)
    return False


def asked_by(step: Step, progress: Evaluation) -> Symbol | None:
    """The input that a step stands for or, where it stands for the values of a series that are not given, that."""
    if isinstance(step, st.Unnamed):
        return next((x.symbol for x, need in progress.plan.grounding.dating.unknown.items() if need == step.atom), None)
    return progress.plan.model.symbols[step.atom.name] if isinstance(step, st.Input) else None


def _unasked(order: Sequence[Step], progress: Evaluation) -> dict[st.About | st.Unnamed, Symbol]:
    """The steps that a question could answer. A series is asked for whole, and an unnamed subject not at all."""
    case, series, unnamed = progress.case, series_of(progress.plan.model), progress.plan.grounding.unnamed.keys()
    ended = {name for name, own in series.items() if (own, NO_OTHERS) in case.subjects}
    found: dict[st.About | st.Unnamed, Symbol] = {}
    for step in order:
        if isinstance(step, st.Input | st.Unnamed) and (symbol := asked_by(step, progress)):
            is_new = step.atom.subject not in case.answers and unnamed.isdisjoint(step.atom.arguments)
            if (symbol.name not in ended if symbol.name in series else is_new) and not step.is_closed(progress.values):
                found[step] = symbol
    return found


def _begun(order: Sequence[Step], relevance: Relevance) -> set[Step]:
    """The open steps of which some part is already known, or has no say any more."""
    begun: set[Step] = set()
    for step in order:
        left = relevance.operands(step)
        parts = len(step.operands)
        if len(left) < parts and isinstance(step, st.Comparison | st.Formula):
            parts -= sum(isinstance(part, st.Constant) for part in step.operands)
        if len(left) < parts or not begun.isdisjoint(left):
            begun.add(step)
    return begun


def _condition_of(step: Step, progress: Evaluation) -> Step | None:
    """The step of the `when` of a goal."""
    if isinstance(step, st.NumberGoal | st.Belief) and (when := progress.plan.model.symbols[step.atom.name].when):
        return progress.plan.steps.get(GroundAtom(when, step.atom.arguments))
    return None


def next_path(progress: Evaluation, roots: Sequence[Step], awaits_names: bool = False) -> tuple[Step, ...]:
    """The steps from a root down to the input to ask next, or none if no answer could move a root.

    While it `awaits_names`, what is unknown of an unnamed subject is no reason to give up a formula.
    """
    model, values = progress.plan.model, progress.values
    relevance = Relevance(model, values)
    order = list(descend(roots, relevance.operands))
    unasked = _unasked(order, progress)
    # For each step with a question below it, the best such question's rank, and the operand on the way to it.
    rank: dict[Step, tuple[bool, bool, float, float]] = {}
    way: dict[Step, Step] = {}
    askable: Container[Step] = rank
    if model.cyclic:  # one pass does not reach a question that lies round a cycle
        unknowns, bits_left = relevance.unknowns(roots), relevance.unasked(progress.case.answers)
        askable = {step for step, bits in unknowns.items() if bits & bits_left}
    worth = _places(progress) if model.asks_in_order else _promises(order, relevance, roots)
    begun = set() if model.asks_in_order else _begun(order, relevance)
    awaits_names |= model.asks_in_order and any(symbol.name in series_of(model) for symbol in unasked.values())
    # Whether a drug is taken is asked before its dose.
    unlisted = {name for step, symbol in unasked.items() if is_list(symbol) for name in step.atom.arguments}

    def best(steps: Sequence[Step]) -> Step | None:
        return max((step for step in steps if step in rank), key=rank.__getitem__, default=None)

    for step in order:
        if isinstance(step, st.Input | st.Unnamed):
            if symbol := unasked.get(step):
                is_ready = is_list(symbol) or unlisted.isdisjoint(step.atom.arguments)
                rank[step] = is_ready, False, *worth(symbol, step.atom.subject)
            continue
        operands = relevance.operands(step)
        if not awaits_names and _is_hopeless(step, operands, askable, progress):
            continue
        # A decision list is decided from the top, so the rules before come first.
        is_listed = isinstance(step, st.Earlier) or (isinstance(step, st.Firing) and step.earlier is not None)
        chosen: Step | None
        if (condition := _condition_of(step, progress)) in rank:
            chosen = condition
        elif isinstance(step, st.Member) or (is_listed and not model.asks_in_order):
            chosen = next((operand for operand in operands if operand in rank), None)
        else:
            chosen = best(operands)
        if chosen:
            is_ready, is_begun, *rest = rank[chosen]
            way[step] = chosen
            rank[step] = is_ready, is_begun or (isinstance(step, st.Firing) and step in begun), rest[0], rest[1]
    # Once every goal above it is settled, a rule that was begun can wait.
    unsettled = [] if model.asks_in_order else [root for root in roots if not root.is_settled(values)]
    path = [first] if (first := best(unsettled) or best(roots)) else []
    while path and path[-1] in way:
        path.append(way[path[-1]])
    return tuple(path)


_Worth: TypeAlias = Callable[[Symbol, GroundAtom], tuple[float, float]]
"""How much a question is worth, and what breaks a tie."""


def _promises(order: Sequence[Step], relevance: Relevance, roots: Sequence[Step]) -> _Worth:
    promise = _Stakes(order, relevance).promise(roots)

    def worth(symbol: Symbol, atom: GroundAtom) -> tuple[float, float]:
        stake = float(f"{promise[atom]:.9g}")  # rounded, so that equals keep the order of the rules
        return min(stake, 1.0) / (symbol.cost + 1e-9), stake

    return worth


def _places(progress: Evaluation) -> _Worth:
    """The order of the declarations, and then that in which the case names its subjects."""
    inputs = {symbol: place for place, symbol in enumerate(progress.plan.model.with_role("input"))}
    subjects = {name: place for place, (_, name) in enumerate(progress.case.subjects)}
    return lambda symbol, atom: (-inputs[symbol], -subjects.get(atom.arguments[0], -1) if atom.arguments else 0)


def path_to(progress: Evaluation, roots: Sequence[Step], is_wanted: Callable[[Step], bool]) -> tuple[Step, ...]:
    """The open steps from a root down to one that is wanted, if there is such a way."""
    relevance, way = Relevance(progress.plan.model, progress.values), dict[Step, Step | None]()
    for step in descend(roots, relevance.operands):
        below = next((operand for operand in relevance.operands(step) if operand in way), None)
        if below or (is_wanted(step) and not step.is_closed(progress.values)):
            way[step] = below
    path = [root for root in roots if root in way][:1]
    while path and (below := way[path[-1]]):
        path.append(below)
    return tuple(path)
