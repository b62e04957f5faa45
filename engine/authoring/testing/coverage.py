"""What some cases left untried: rules that never fired, and conditions that never decided anything.

A condition decides if its premise, or the formula that counts it, would have come out otherwise without it. So one that
never does could be deleted, and no test would notice.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import TypeAlias, assert_never

from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS
from ...calculus.program.primitives import TOLERANCE, scalar_function
from ...errors import Source
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.plan import Plan
from ...inference.planning.steps import Step, descend
from ...language.checking.clauses import WHEN
from ...language.model import Clause, Model
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from .expectations import key_of
from .running import JudgedCase

_Tried: TypeAlias = st.Firing | st.Count | st.Member


def _placed(source: Source, at: int, text: str) -> str:
    line, column = source.place(at)
    return f"{source.file}:{line}:{column}: {text}"


def _connective(node: s.Expression) -> s.Connective | s.AtLeast | None:
    """What joins the parts of a condition, below any `not` and hedges. None if it has no parts."""
    match node:
        case s.Not() | s.Hedged():
            return _connective(node.operand)
        case s.Connective() | s.AtLeast():
            return node
        case _ if isinstance(node, s.Formula | s.Ref | s.Is | s.In | s.IsUnknown | s.Compare):
            return None
        case _:
            assert_never(node)


def _conditions(node: s.Expression) -> list[s.Expression]:
    """The smallest parts of a premise that could be left out."""
    joined = _connective(node)
    return [found for operand in joined.operands for found in _conditions(operand)] if joined else [node]


def _change_without(operator: str, setting: str, degrees: list[float], index: int) -> float:
    join = scalar_function((CONJUNCTIONS if operator == "and" else DISJUNCTIONS)[setting])
    return abs(reduce(join, degrees) - reduce(join, degrees[:index] + degrees[index + 1 :]))


class RuleCoverage:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.rules = [clause for clause in model.written if not clause.is_fact]
        self._fired: set[Clause] = set()
        self._decided: set[int] = set()
        """Conditions go by their identity, since equal ones stand in different rules."""
        self._counted: dict[int, tuple[Source, s.Expression]] = {}
        self._pending: dict[Plan, list[_Tried]] = {}

    def add(self, outcome: JudgedCase) -> None:
        """A `whenever` test adds nothing: that no case breaks it does not show that any rule fires."""
        if outcome.result is not None and outcome.verdict is None:
            subjects = (key_of(node.subject) for node in outcome.expectations if not node.advice)
            holders = [outcome.result.locate(subject)[0] for subject in subjects]
            for holder in dict.fromkeys([outcome.result, *holders]):
                self._note(holder)

    def _note(self, result: Evaluation) -> None:
        steps = self._pending.get(result.plan)
        if steps is None:
            steps = [step for step in descend(result.plan.roots()) if isinstance(step, _Tried)]
        self._pending[result.plan] = [step for step in steps if not self._is_done(step, result.values)]

    def _is_done(self, step: _Tried, values: Sequence[float]) -> bool:
        """Note what a rule or a counted condition did in one case, and say whether anything is left to see."""
        match step:
            case st.Count(node=node):
                self._counted[id(node)] = step.context.source, node
                self._decide(node, step.operands[0], values, values[step.lanes[0]] > 0)
            case st.Member(condition=condition):
                if condition is None or step.node.condition is None:
                    return True
                node = step.node.condition
                self._counted[id(node)] = step.context.source, node
                self._decide(node, condition, values, values[step.lanes[0]] > 0)
            case st.Firing(clause=clause):
                if values[step.matched.value] > 0:
                    self._fired.add(clause)
                if step.premise is None or clause.premise is None:
                    return clause in self._fired
                node = clause.premise
                if step.earlier is None or values[step.earlier.lanes[0]] > 0:
                    # The goal's `when` is joined to the front of the premise.
                    *applies, premise = (
                        step.premise.operands if self.model.symbols[step.atom.name].when else [step.premise]
                    )
                    if all(values[x.lanes[0]] > 0 for x in applies):
                        self._decide(node, premise, values, True)
                if clause not in self._fired:
                    return False
            case _:
                assert_never(step)
        return all(id(condition) in self._decided for condition in _conditions(node))

    def _decide(self, node: s.Expression, step: Step, values: Sequence[float], counts: bool) -> None:
        if counts:
            self._decided.add(id(node))
        while isinstance(step, st.And) and isinstance(step.operands[-1], st.Unnamed):
            step = step.operands[0]
        if joined := _connective(node):
            while node is not joined:
                node, step = s.parts(node)[0], step.operands[0]
            for index in self._needed(joined, [values[operand.lanes[0]] for operand in step.operands]):
                self._decide(joined.operands[index], step.operands[index], values, True)

    def _needed(self, node: s.Connective | s.AtLeast, degrees: list[float]) -> Iterator[int]:
        """The operands without which a connective would have another degree."""
        operator = node.operator if isinstance(node, s.Connective) else ""
        count = int(node.count) if isinstance(node, s.AtLeast) else 1
        given = degrees
        if operator == "and" or count == len(degrees) > 1:
            degrees, count = [1 - degree for degree in degrees], 1
        setting = {"and": self.model.conjunction, "or": self.model.disjunction}.get(operator, operator)
        ranked = [*sorted(degrees, reverse=True), 0.0]
        for index, degree in enumerate(degrees):
            if setting == "xor":
                change = degree
            elif setting in ("product", "probsum"):
                change = degree * math.prod(1 - other for place, other in enumerate(degrees) if place != index)
            elif setting not in ("min", "max", ""):
                change = _change_without(operator, setting, given, index)
            else:
                change = ranked[count - 1] - ranked[count] if degree >= ranked[count - 1] else 0.0
            if change > TOLERANCE:
                yield index

    def unfired(self) -> list[str]:
        idle = (clause for clause in self.rules if clause not in self._fired)
        return [
            _placed(x.source, x.written.at, f"{self._home(x)} never {'applied' if x.label == WHEN else 'fired'}")
            for x in idle
        ]

    def _home(self, clause: Clause) -> str:
        """A `when` goes by the name of its goal."""
        if clause.label != WHEN:
            return clause.label
        return next(f"`{x.name}`" for x in self.model.symbols.values() if x.when == clause.conclusions[0].subject.name)

    def conditions(self) -> list[tuple[Source, s.Expression, str]]:
        """Those of the rules that fired, and those that formulas count, each with its home."""
        premises = [(rule.source, rule.premise, self._home(rule)) for rule in self.rules if rule in self._fired]
        premises += [(source, node, "a formula") for source, node in self._counted.values()]
        return [(source, found, home) for source, node, home in premises if node for found in _conditions(node)]

    def undecided(self) -> list[str]:
        return [
            _placed(source, node.at, f"`{format_expression(node)}` in {home} never decided anything")
            for source, node, home in self.conditions()
            if id(node) not in self._decided
        ]
