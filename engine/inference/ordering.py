"""Choosing the next question: follow one rule through, then take the input that promises most for its cost.

Each unsettled goal has a stake of 1. A step shares its stake among its open operands, by how much of its doubt each
accounts for, and an input's promise is all that reaches it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from .evaluation import Evaluation
from .relevance import Relevance
from .statements import Statement
from .steps import Step, descend

_SETTLED_STAKE = 1e-6
_SUREST = 0.999


def _doubt(step: Step, values: Sequence[float]) -> float:
    """How far a rule's weight, −ln(1 − strength), could still move."""
    low, high = (min(values[slot], _SUREST) for slot in step.lanes[1:3])
    return math.log1p(-low) - math.log1p(-high) + 1e-9


def _promise(order: Sequence[Step], roots: Sequence[Step], relevance: Relevance) -> dict[Statement, float]:
    values = relevance.values
    stakes: dict[Step, float] = defaultdict(float)
    promise: dict[Statement, float] = defaultdict(float)
    for root in roots:
        stakes[root] += _SETTLED_STAKE if root.is_settled(values) else 1.0

    def doubt(step: Step) -> float:
        return sum(_doubt(rule, values) for rule in relevance.operands(step))

    leaves: dict[Step, float] = {}
    for step in order:
        leaves[step] = min(1e9, sum(leaves.get(operand, 0.0) for operand in relevance.operands(step))) or 1.0
    for step in reversed(order):
        operands = relevance.operands(step)
        if step.kind == "input" and step.statement:
            promise[step.statement.subject] += stakes[step]
        elif len(operands) == 1:
            stakes[operands[0]] += stakes[step]
        elif operands:
            if step.kind == "conclusion":
                parts = [_doubt(rule, values) for rule in operands]
            else:
                parts = [doubt(value) + 1e-9 if step.kind == "choice" else leaves[value] for value in operands]
            unit = stakes[step] / sum(parts)
            for operand, part in zip(operands, parts, strict=True):
                stakes[operand] += unit * part
    return promise


def next_path(progress: Evaluation, roots: Sequence[Step], previous: Sequence[Step]) -> tuple[Step, ...]:
    """The steps from a root down to the input to ask next, or none if no answer could move a root."""
    model, answers = progress.plan.model, progress.case.answers
    relevance = Relevance(model, progress.values)
    order = list(descend(roots, relevance.operands))
    promise = _promise(order, roots, relevance)
    # Once every goal above it is settled, a rule that was begun can wait.
    begun = previous and (
        not previous[0].is_settled(progress.values) or all(r.is_settled(progress.values) for r in roots)
    )
    current = {step for step in previous if step.kind == "rule"} if begun else set()
    # For each step with a question below it, the best such question's rank, and the operand on the way to it.
    rank: dict[Step, tuple[bool, float, float]] = {}
    way: dict[Step, Step] = {}

    def best(steps: Sequence[Step]) -> Step | None:
        return max((step for step in steps if step in rank), key=rank.__getitem__, default=None)

    for step in order:
        if step.kind == "input" and step.statement:
            if (subject := step.statement.subject) not in answers and not step.is_closed(progress.values):
                stake = float(f"{promise[subject]:.9g}")  # rounded, so that equals keep the order of the rules
                rank[step] = False, min(stake, 1.0) / (model.symbols[subject.name].cost + 1e-9), stake
            continue
        operands = relevance.operands(step)
        # A decision list is decided from the top, so the rules before come first.
        in_order = step.kind == "earlier" or (step.kind == "rule" and step.detail.earlier is not None)
        if chosen := next((o for o in operands if o in rank), None) if in_order else best(operands):
            way[step] = chosen
            rank[step] = rank[chosen][0] or step in current, *rank[chosen][1:]
    path = [first] if (first := best(roots)) else []
    while path and path[-1] in way:
        path.append(way[path[-1]])
    return tuple(path)
