"""Planning the conditions and formulas of a rule, once everything that they mention has been planned."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import cast

from ...calculus import certainty, degrees, quantities, shapes
from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, FALSE, TRUE, UNKNOWN, Degree, exact
from ...calculus.program.instructions import ZERO, Program
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ..atoms import Statement, arguments_of, constant_of, value_of
from ..grounding.needs import is_listing
from .steps import Context, Step


def input_offsets(model: Model) -> tuple[dict[Statement, int], int]:
    """Where each input without arguments lies among a program's inputs, and how many places they take."""
    offsets, width = {}, 0
    for symbol in model.with_role("input"):
        if not symbol.arity:
            offsets[Statement(symbol.name)] = width
            width += len(symbol.values) or 1
    return offsets, width


class ConditionPlanner:
    """With `known`, the plan holds only for cases in which no input is unknown, and most ranges need no slots."""

    def __init__(self, model: Model, known: bool, unnamed: Mapping[str, Statement]) -> None:
        self.model, self.known, self.unnamed = model, known, unnamed
        self.program = Program()
        self.steps: dict[Statement, Step] = {}
        self.offsets, self.width = input_offsets(model)
        self._primitives = {"and": CONJUNCTIONS[model.conjunction], "or": DISJUNCTIONS[model.disjunction]}
        self._positive: dict[Step, Step] = {}

    def _input_slot(self, symbol: Symbol, statement: Statement) -> int:
        if (offset := self.offsets.get(statement.subject)) is None:
            offset = self.offsets[statement.subject] = self.width
            self.width += len(symbol.values) or 1
        if symbol.kind == "choice":
            return self.program.leaf("option", offset + symbol.positions[statement.value or symbol.values[0]])
        return self.program.leaf("option" if is_listing(symbol) else "input", offset)

    def step(self, statement: Statement) -> Step:
        """The step of an input, of a term, of a choice as a whole, or of something already planned."""
        if step := self.steps.get(statement):
            return step
        program, symbol = self.program, self.model.symbols[statement.name]
        if symbol.kind == "number" and statement.value is not None:
            number = self.step(statement.subject)
            step = Step("term", shapes.membership(program, symbol.terms[statement.value], number.quantity), (number,))
        elif symbol.kind == "choice" and statement.value is None:
            values = [self.step(statement._replace(value=value)) for value in symbol.values]
            leader = certainty.leader(program, [value.degree for value in values])
            step = Step("choice", exact(leader.certainty), values, detail=leader)
        else:
            assert symbol.role == "input", statement
            slot = self._input_slot(symbol, statement)
            if symbol.kind == "number":
                step = Step("input", quantities.supplied(program, slot, symbol.range, self.known))
            else:
                degree = exact(slot) if self.known else degrees.if_known(program, slot)
                step = Step("input", degrees.without_noise(program, degree))
        step.statement = statement
        self.steps[statement] = step
        return step

    def _premise_use(self, ref: s.Ref, value: str | None, context: Context) -> Step:
        step = self.step(Statement(ref.name, arguments_of(ref, context.binding), value))
        if step.kind != "conclusion" or step.detail is None or step.detail.weights is None:
            return step
        if step not in self._positive:
            self._positive[step] = Step(
                "positive", certainty.in_premise(self.program, step.degree), (step,), step.statement
            )
        return self._positive[step]

    def _join(self, primitive: str, operands: Sequence[Step]) -> Degree:
        return degrees.join(self.program, primitive, cast("list[Degree]", [operand.lanes for operand in operands]))

    def _not(self, operand: Step, node: s.Expression, context: Context) -> Step:
        lanes = degrees.negate(self.program, operand.degree)
        if operand.kind == "term" and operand.statement and operand.statement.value:
            shape = self.model.symbols[operand.statement.name].terms[operand.statement.value]
            if mirrored := shapes.complement(shape):
                _, low, high = shapes.membership(self.program, mirrored, operand.operands[0].quantity)
                lanes = Degree(low, low, high)
        return Step("not", lanes, (operand,), None, node, context)

    def _hedge(self, hedge: str, operand: Step, node: s.Expression, context: Context) -> Step:
        lanes = degrees.apply(self.program, "hedge", operand.degree, self.model.hedges[hedge])
        return Step("hedge", lanes, (operand,), None, node, context, hedge)

    def condition(self, node: s.Expression, context: Context) -> Step:
        program = self.program
        match node:
            case s.Ref():
                return self._premise_use(node, None, context)
            case s.Is():
                return self._is(node, context)
            case s.Connective():
                operands = [self.condition(operand, context) for operand in node.operands]
                if node.operator != "xor":
                    lanes = self._join(self._primitives[node.operator], operands)
                else:
                    lanes = operands[0].degree
                    for operand in operands[1:]:
                        lanes = degrees.exclusive(program, lanes, operand.degree, *self._primitives.values())
                return Step(node.operator, lanes, operands, None, node, context)
            case s.Compare():
                return self._compare(node, context)
            case s.Not():
                return self._not(self.condition(node.operand, context), node, context)
            case s.Hedged():
                return self._hedge(node.hedge, self.condition(node.operand, context), node, context)
            case s.In():
                operands = [self._is(s.Is(node.subject, value, at=node.at), context) for value in node.values]
                return Step("in", self._join("max", operands), operands, None, node, context)
            case s.AtLeast():
                operands = [self.condition(operand, context) for operand in node.operands]
                lanes = degrees.at_least(program, int(node.count), [operand.degree for operand in operands])
                return Step("at least", lanes, operands, None, node, context)
        assert isinstance(node, s.IsUnknown)
        symbol = self.model.symbols[node.subject.name]
        subject = Statement(symbol.name, arguments_of(node.subject, context.binding), next(iter(symbol.values), None))
        missing = ZERO if self.known else program.emit("missing", self._input_slot(symbol, subject))
        plain = s.IsUnknown(node.subject, at=node.at)
        step = Step("unknown", Degree(missing, ZERO, missing), (self.step(subject),), None, plain, context)
        return self._not(step, node, context) if node.negated else step

    def _is(self, node: s.Is, context: Context) -> Step:
        symbol = self.model.symbols[node.subject.name]
        value, negated = value_of(symbol, node.value, context.binding), node.negated
        if value is None:
            step = Step("same", FALSE, (), None, s.Is(node.subject, node.value, at=node.at), context)
        elif symbol.kind == "yes/no":
            step = self._premise_use(node.subject, None, context)
            if value == "no":
                step = self._not(step, s.Is(node.subject, node.value, at=node.at), context)
        else:
            step = self._premise_use(node.subject, value, context)
        for first in reversed(range(len(node.hedges))):
            hedged = s.Is(node.subject, node.value, node.hedges[first:], at=node.at)
            step = self._hedge(node.hedges[first].text, step, hedged, context)
        return self._not(step, node, context) if negated else step

    def _compare(self, node: s.Compare, context: Context) -> Step:
        if isinstance(node.operands[0], s.Word | s.Variable):
            truths = []
            for words, operator in zip(pairwise(node.operands), node.operators, strict=True):
                first, second = (constant_of(operand, context.binding) for operand in words)
                # An unnamed constant stands for any number of subjects.
                if first == second and first in self.unnamed and words[0] != words[1]:
                    truths.append(UNKNOWN)
                else:
                    truths.append(TRUE if (first.casefold() == second.casefold()) == (operator == "=") else FALSE)
            return Step("same", degrees.join(self.program, "min", truths), (), None, node, context)
        sides = [self.formula(operand, context) for operand in node.operands]
        links = []
        for index, operator in enumerate(node.operators):
            a, b = sides[index : index + 2]
            link = node if len(sides) == 2 else s.Compare(node.operands[index : index + 2], (operator,), at=node.at)
            lanes = quantities.compare(self.program, operator, a.quantity, b.quantity)
            links.append(Step("comparison", lanes, (a, b), None, link, context))
        return links[0] if len(links) == 1 else Step("chain", self._join("min", links), links, None, node, context)

    def formula(self, node: s.Expression, context: Context) -> Step:
        program = self.program
        match node:
            case s.Number():
                return Step("constant", quantities.constant(program, node.value), (), None, node, context)
            case s.Ref() if self.model.symbols[node.name].kind == "number":
                return self.step(Statement(node.name, arguments_of(node, context.binding)))
            case s.Arithmetic() | s.Call() | s.Negative():
                operands = [self.formula(part, context) for part in s.parts(node)]
                lanes = operands[0].quantity
                if isinstance(node, s.Call):
                    lanes = quantities.function(program, node.function, [operand.quantity for operand in operands])
                elif isinstance(node, s.Negative):
                    lanes = quantities.arithmetic(program, "-", quantities.constant(program, 0.0), lanes)
                else:
                    for operator, operand in zip(node.operators, operands[1:], strict=True):
                        lanes = quantities.arithmetic(program, operator, lanes, operand.quantity)
                return Step("formula", lanes, operands, None, node, context)
        condition = self.condition(node, context)
        return Step("count", quantities.from_degree(program, condition.degree), (condition,), None, node, context)
