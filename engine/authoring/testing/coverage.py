"""What some cases left untried: rules that never fired, and conditions that never decided anything.

A condition decides if its premise, or the formula that counts it, would have come out otherwise without it. So one that
never does could be deleted, and no test would notice.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...calculus.program.primitives import TOLERANCE
from ...errors import Source
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.plan import Plan
from ...inference.planning.steps import Step, descend
from ...language.model import Clause, Model
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from .expectations import key_of
from .running import TestResult


class Untried(NamedTuple):
    source: Source
    at: int
    text: str

    def __str__(self) -> str:
        line, column = self.source.place(self.at)
        return f"{self.source.file}:{line}:{column}: {self.text}"


def _conditions(node: s.Expression) -> Iterator[s.Expression]:
    """The smallest parts of a premise that could be left out."""
    inner = node
    while isinstance(inner, s.Not | s.Hedged):
        inner = inner.operand
    if isinstance(inner, s.Connective | s.AtLeast):
        yield from (found for operand in inner.operands for found in _conditions(operand))
    else:
        yield node


class Coverage:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.rules = [clause for clause in model.clauses if not clause.is_fact]
        self._fired: set[Clause] = set()
        self._decided: set[int] = set()
        """Conditions go by their identity, since equal ones stand in different rules."""
        self._counted: dict[int, tuple[Source, s.Expression]] = {}
        self._pending: dict[Plan, list[st.Firing | st.Count]] = {}

    def add(self, outcome: TestResult) -> None:
        if outcome.result is not None:
            holders = [outcome.result.locate(key_of(node.subject))[0] for node in outcome.expectations]
            for holder in dict.fromkeys([outcome.result, *holders]):
                self._note(holder)

    def _note(self, result: Evaluation) -> None:
        steps = self._pending.get(result.plan)
        if steps is None:
            steps = [step for step in descend(result.plan.goals.values()) if isinstance(step, st.Firing | st.Count)]
        self._pending[result.plan] = [step for step in steps if not self._is_done(step, result.values)]

    def _is_done(self, step: st.Firing | st.Count, values: Sequence[float]) -> bool:
        """Note what a rule or a counted condition did in one case, and say whether anything is left to see."""
        if isinstance(step, st.Count):
            node, below, active = step.node, step.operands[0], values[step.lanes[0]] > 0
            self._counted[id(node)] = step.context.source, node
            self._decide(node, below, values, active)
        else:
            firing = step
            if values[firing.matched.value] > 0:
                self._fired.add(firing.clause)
            if firing.premise is None or firing.clause.premise is None:
                return firing.clause in self._fired
            node = firing.clause.premise
            if firing.earlier is None or values[firing.earlier.lanes[0]] > 0:
                self._decide(node, firing.premise, values, True)
            if firing.clause not in self._fired:
                return False
        return all(id(condition) in self._decided for condition in _conditions(node))

    def _decide(self, node: s.Expression, step: Step, values: Sequence[float], counts: bool) -> None:
        if counts:
            self._decided.add(id(node))
        while isinstance(node, s.Not | s.Hedged):
            node, step = node.operand, step.operands[0]
        if isinstance(node, s.Connective | s.AtLeast):
            degrees = [values[operand.lanes[0]] for operand in step.operands]
            for index in self._needed(node, degrees):
                self._decide(node.operands[index], step.operands[index], values, True)

    def _needed(self, node: s.Connective | s.AtLeast, degrees: list[float]) -> Iterator[int]:
        """The operands without which a connective would have another degree."""
        operator = node.operator if isinstance(node, s.Connective) else ""
        count = int(node.count) if isinstance(node, s.AtLeast) else 1
        if operator == "and" or count == len(degrees) > 1:
            degrees, count = [1 - degree for degree in degrees], 1
        setting = {"and": self.model.conjunction, "or": self.model.disjunction}.get(operator, operator)
        ranked = [*sorted(degrees, reverse=True), 0.0]
        for index, degree in enumerate(degrees):
            if setting == "xor":
                change = degree
            elif setting in ("product", "probsum"):
                change = degree * math.prod(1 - other for place, other in enumerate(degrees) if place != index)
            else:
                change = ranked[count - 1] - ranked[count] if degree >= ranked[count - 1] else 0.0
            if change > TOLERANCE:
                yield index

    def unfired(self) -> list[Untried]:
        idle = (clause for clause in self.rules if clause not in self._fired)
        return [Untried(clause.source, clause.written.at, f"{clause.label} never fired") for clause in idle]

    def conditions(self) -> list[tuple[Source, s.Expression, str]]:
        """Those of the rules that fired, and those that formulas count, each with its home."""
        premises = [(rule.source, rule.premise, rule.label) for rule in self.rules if rule in self._fired]
        premises += [(source, node, "a formula") for source, node in self._counted.values()]
        return [(source, found, home) for source, node, home in premises if node for found in _conditions(node)]

    def undecided(self) -> list[Untried]:
        return [
            Untried(source, node.at, f"`{format_expression(node)}` in {home} never decided anything")
            for source, node, home in self.conditions()
            if id(node) not in self._decided
        ]
