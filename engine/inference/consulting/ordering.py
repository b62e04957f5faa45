"""Choosing the next question: follow one rule through, then take the input that promises most for its cost.

Each unsettled goal has a stake of 1. A step shares its stake among its open operands, by how much of its doubt each
accounts for, and an input's promise is all that reaches it.
"""

import math
from collections import defaultdict
from collections.abc import Container, Sequence

from ..atoms import GroundAtom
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
            if isinstance(step, st.Input):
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
    if isinstance(step, st.NumberGoal) and not progress.plan.model.symbols[step.atom.name].provisional:
        return any(isinstance(part, st.Firing | st.Bindings) and part not in askable for part in operands)
    return False


def next_path(progress: Evaluation, roots: Sequence[Step], previous: Sequence[Step]) -> tuple[Step, ...]:
    """The steps from a root down to the input to ask next, or none if no answer could move a root."""
    model, answers = progress.plan.model, progress.case.answers
    relevance, unnamed = Relevance(model, progress.values), progress.plan.grounding.unnamed.keys()
    order = list(descend(roots, relevance.operands))
    promise = _Stakes(order, relevance).promise(roots)
    # Once every goal above it is settled, a rule that was begun can wait.
    unsettled = [root for root in roots if not root.is_settled(progress.values)]
    begun = previous and previous[0] in (unsettled or roots)
    current = {step for step in previous if isinstance(step, st.Firing)} if begun else set()
    # For each step with a question below it, the best such question's rank, and the operand on the way to it.
    rank: dict[Step, tuple[bool, float, float]] = {}
    way: dict[Step, Step] = {}
    askable: Container[Step] = rank
    if model.cyclic:  # one pass does not reach a question that lies round a cycle
        unknowns = relevance.unknowns(roots)
        unasked = relevance.unasked(answers)
        askable = {step for step, bits in unknowns.items() if bits & unasked}

    def best(steps: Sequence[Step]) -> Step | None:
        return max((step for step in steps if step in rank), key=rank.__getitem__, default=None)

    for step in order:
        if isinstance(step, st.Input):
            subject = step.atom.subject
            if subject not in answers and unnamed.isdisjoint(subject.arguments) and not step.is_closed(progress.values):
                stake = float(f"{promise[subject]:.9g}")  # rounded, so that equals keep the order of the rules
                rank[step] = False, min(stake, 1.0) / (model.symbols[subject.name].cost + 1e-9), stake
            continue
        operands = relevance.operands(step)
        if _is_hopeless(step, operands, askable, progress):
            continue
        # A decision list is decided from the top, so the rules before come first.
        in_order = isinstance(step, st.Earlier | st.Member) or (
            isinstance(step, st.Firing) and step.earlier is not None
        )
        if chosen := next((o for o in operands if o in rank), None) if in_order else best(operands):
            way[step] = chosen
            rank[step] = rank[chosen][0] or step in current, *rank[chosen][1:]
    path = [first] if (first := best(roots)) else []
    while path and path[-1] in way:
        path.append(way[path[-1]])
    return tuple(path)
