"""Choosing the next question: follow one rule through before the next, and take cheaper inputs first."""

from collections.abc import Sequence

from .evaluation import Evaluation
from .relevance import Relevance
from .steps import Step, descend


def next_path(progress: Evaluation, previous: Sequence[Step]) -> tuple[Step, ...]:
    """The steps from a goal down to the input to ask next, or none if no answer could move a goal."""
    model, values, answers = progress.plan.model, progress.values, progress.case.answers
    relevance = Relevance(model, values)
    operands: dict[Step, list[Step]] = {}
    cost: dict[Step, float] = {}
    """For each step with a question below it, the dearest such question."""
    best: dict[Step, Step] = {}
    current = set(previous)

    def open_operands(step: Step) -> list[Step]:
        operands[step] = relevance.operands(step)
        return operands[step]

    def pick(steps: Sequence[Step]) -> Step | None:
        askable = [step for step in steps if step in cost]
        return min(askable, key=lambda step: (step not in current, cost[step]), default=None)

    goals = list(progress.plan.goals.values())
    for step in descend(goals, open_operands):
        if step.kind == "input" and step.statement and step.statement.subject not in answers:
            cost[step] = model.symbols[step.statement.name].cost
        elif chosen := pick(operands[step]):
            best[step] = chosen
            cost[step] = max(cost.get(operand, 0.0) for operand in operands[step])
    path = [first] if (first := pick(goals)) else []
    while path and path[-1] in best:
        path.append(best[path[-1]])
    return tuple(path)
