"""Planning the conditions and formulas of a rule, once everything that they mention has been planned."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import assert_never, cast

from ...calculus import certainty, degrees, quantities, shapes
from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, FALSE, TRUE, Degree, exact
from ...calculus.program.instructions import ZERO, Program, Slot
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.types.date import read_date
from ..atoms import GroundAtom, arguments_of, constant_of, value_of
from . import steps as st
from .steps import Context, Step

_CONNECTIVES: dict[str, type[st.And | st.Or | st.Xor]] = {"and": st.And, "or": st.Or, "xor": st.Xor}


def input_offsets(model: Model) -> tuple[dict[GroundAtom, int], int]:
    """Where each input without arguments lies among a program's inputs, and how many places they take."""
    offsets, width = {}, 0
    for symbol in model.with_role("input"):
        if not symbol.arity:
            offsets[GroundAtom(symbol.name)] = width
            width += symbol.type.width
    return offsets, width


class ConditionPlanner(ABC):
    """A subclass says where answers come from, and what is known of constants."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.program = Program()
        self.steps: dict[GroundAtom, st.AtomStep] = {}
        self._primitives = {"and": CONJUNCTIONS[self.model.conjunction], "or": DISJUNCTIONS[self.model.disjunction]}
        self._positive: dict[Step, Step] = {}

    @abstractmethod
    def _input_slot(self, symbol: Symbol, atom: GroundAtom) -> Slot: ...

    @abstractmethod
    def _is_known(self, symbol: Symbol) -> bool:
        """Whether an input is sure to have an answer, so that its range needs no slots."""

    @abstractmethod
    def _same(self, first: str, second: str, wanted: bool) -> Degree:
        """The degree to which two constants are the same or, if that is not `wanted`, different."""

    @abstractmethod
    def _date(self, constant: str) -> quantities.Quantity:
        """The moment that a variable of a series stands for."""

    def _value(self, symbol: Symbol, value: s.Argument, context: Context) -> str | None:
        return value_of(symbol, value, context.binding)

    def step(self, atom: GroundAtom) -> st.AtomStep:
        """The step of an input, of a term, of a choice as a whole, or of something already planned."""
        if step := self.steps.get(atom):
            return step
        program, symbol = self.program, self.model.symbols[atom.name]
        if symbol.type.is_quantity and atom.value is not None:
            number, shape = self.step(atom.subject), symbol.terms[atom.value]
            step = st.Membership(shapes.membership(program, shape, number.quantity), (number,), atom, shape)
        elif symbol.values and atom.value is None:
            values = [self.step(atom._replace(value=value)) for value in symbol.values]
            leader = certainty.leader(program, [value.degree for value in values])
            step = st.Choice(exact(leader.certainty), values, atom, leader)
        else:
            assert symbol.role == "input", atom
            slot, known = self._input_slot(symbol, atom), self._is_known(symbol)
            if symbol.type.is_quantity:
                step = st.Input(quantities.supplied(program, slot, symbol.type.range, known), (), atom)
            else:
                degree = exact(slot) if known else degrees.if_known(program, slot)
                step = st.Input(degrees.without_noise(program, degree), (), atom)
        self.steps[atom] = step
        return step

    def _premise_use(self, ref: s.Ref, value: str | None, context: Context) -> Step:
        step = self.step(GroundAtom(ref.name, arguments_of(ref, context.binding), value))
        if not isinstance(step, st.Belief) or step.evidence.weights is None:
            return step
        if step not in self._positive:
            self._positive[step] = st.Positive(certainty.in_premise(self.program, step.degree), (step,), step.atom)
        return self._positive[step]

    def _join(self, primitive: str, operands: Sequence[Step]) -> Degree:
        return degrees.join(self.program, primitive, cast("list[Degree]", [operand.lanes for operand in operands]))

    def _not(self, operand: Step, node: s.Expression, context: Context) -> Step:
        lanes = degrees.negate(self.program, operand.degree)
        if isinstance(operand, st.Membership) and (mirrored := shapes.complement(operand.shape)):
            _, low, high = shapes.membership(self.program, mirrored, operand.operands[0].quantity)
            lanes = Degree(low, low, high)
        return st.Not(lanes, (operand,), node, context)

    def _hedge(self, hedge: str, operand: Step, node: s.Expression, context: Context) -> Step:
        lanes = degrees.hedged(self.program, self.model.hedges[hedge], operand.degree)
        return st.Hedge(lanes, (operand,), node, context, hedge)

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
                return _CONNECTIVES[node.operator](lanes, operands, node, context)
            case s.Compare():
                return self._compare(node, context)
            case s.Not():
                return self._not(self.condition(node.operand, context), node, context)
            case s.Hedged():
                return self._hedge(node.hedge, self.condition(node.operand, context), node, context)
            case s.In():
                operands = [self._is(s.Is(node.subject, value, at=node.at), context) for value in node.values]
                return st.In(self._join("max", operands), operands, node, context)
            case s.AtLeast():
                operands = [self.condition(operand, context) for operand in node.operands]
                lanes = degrees.at_least(program, int(node.count), [operand.degree for operand in operands])
                return st.AtLeast(lanes, operands, node, context)
            case s.IsUnknown():
                return self._is_unknown(node, context)
            case _ if isinstance(node, s.Formula):
                raise AssertionError("the checker lets only a condition stand here")
            case _:
                assert_never(node)

    def _is_unknown(self, node: s.IsUnknown, context: Context) -> Step:
        symbol = self.model.symbols[node.subject.name]
        subject = GroundAtom(symbol.name, arguments_of(node.subject, context.binding), next(iter(symbol.values), None))
        missing = ZERO if self._is_known(symbol) else self.program.emit("missing", self._input_slot(symbol, subject))
        plain = s.IsUnknown(node.subject, at=node.at)
        asked = self.step(subject)
        assert isinstance(asked, st.Input)
        step = st.IsUnknown(Degree(missing, ZERO, missing), (asked,), plain, context)
        return self._not(step, node, context) if node.negated else step

    def _is(self, node: s.Is, context: Context) -> Step:
        symbol = self.model.symbols[node.subject.name]
        value, negated = self._value(symbol, node.value, context), node.negated
        step: Step
        if value is None:
            step = st.Same(FALSE, (), s.Is(node.subject, node.value, at=node.at), context)
        elif symbol.type.is_condition:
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
        if isinstance(word := node.operands[0], s.Word) or (isinstance(word, s.Variable) and not word.type):
            truths = []
            for words, operator in zip(pairwise(node.operands), node.operators, strict=True):
                first, second = (constant_of(operand, context.binding) for operand in words)
                if words[0] == words[1]:
                    truths.append(TRUE if operator == "=" else FALSE)
                else:
                    truths.append(self._same(first, second, operator == "="))
            return st.Same(degrees.join(self.program, "min", truths), (), node, context)
        sides = [self.formula(operand, context) for operand in node.operands]
        links = []
        for index, operator in enumerate(node.operators):
            a, b = sides[index : index + 2]
            link = node if len(sides) == 2 else s.Compare(node.operands[index : index + 2], (operator,), at=node.at)
            lanes = quantities.compare(self.program, operator, a.quantity, b.quantity)
            links.append(st.Comparison(lanes, (a, b), link, context))
        return links[0] if len(links) == 1 else st.Chain(self._join("min", links), links, node, context)

    def formula(self, node: s.Expression, context: Context) -> Step:
        program = self.program
        match node:
            case s.Number():
                return st.Constant(quantities.constant(program, node.amount), (), node, context)
            case s.Date():
                return st.Constant(quantities.constant(program, read_date(node.text)), (), node, context)
            case s.Variable():
                return st.Constant(self._date(context.binding[node.name]), (), node, context)
            case s.Aggregate():
                assert node.ref
                return self.step(GroundAtom(node.ref.name, arguments_of(node.ref, context.binding))).operands[0]
            case s.Ref() if self.model.symbols[node.name].type.is_quantity:
                return self.step(GroundAtom(node.name, arguments_of(node, context.binding)))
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
                return st.Formula(lanes, operands, node, context)
            case _ if isinstance(node, s.Ref | s.Condition):
                condition = self.condition(node, context)
                return st.Count(quantities.from_degree(program, condition.degree), (condition,), node, context)
            case s.Word():
                raise AssertionError("the checker lets no constant stand in a formula")
            case _:
                assert_never(node)
