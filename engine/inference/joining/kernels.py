"""The arithmetic of one rule for any binding: the planner's own, with a leaf for each statement that it reads."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ...calculus import certainty, degrees, quantities
from ...calculus.degrees import TRUE, Degree, exact
from ...calculus.program.instructions import Slot
from ...language.model import Clause, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom, arguments_of
from ..planning import steps as st
from ..planning.conditions import ConditionPlanner
from ..planning.planner import believe, strength_of
from ..planning.steps import Context, Step
from .relations import NotJoinable, Pattern, Relations, Terms, is_variable, variable


class Same(NamedTuple):
    """That two constants are the same or, if that is not `wanted`, different."""

    first: str
    second: str
    wanted: bool


class Passed(NamedTuple):
    """The strongest premise of a rule in a decision list, for the list's subjects."""

    clause: Clause
    subjects: Terms


Read: TypeAlias = Pattern | Same | Passed | int
"""Where a leaf's value comes from. A number is the index of a group of rules."""


class Kernel(ConditionPlanner):
    """With `known`, every input has an answer, unless it has arguments and no default.

    `is_open` says whether a concluded name, or a clause's premise, can have an open range.
    """

    def __init__(self, relations: Relations, known: bool, is_open: Callable[[str | Clause], bool]) -> None:
        super().__init__(relations.model)
        self._opposed, self._known, self._is_open = relations.opposed, known, is_open
        self.reads: dict[Read, tuple[Slot, ...]] = {}
        """The one or three leaves of each."""
        self.lanes: tuple[Slot, ...] = ()
        """The result."""

    @property
    def is_open(self) -> bool:
        return len(set(self.lanes)) > 1

    def _read(self, read: Read, is_open: bool = False) -> Degree:
        if read not in self.reads:
            first = len(self.program.instructions)
            self.reads[read] = tuple(self.program.leaf("input", first + lane) for lane in range(3 if is_open else 1))
        return Degree(*self.reads[read]) if is_open else exact(self.reads[read][0])

    def _pattern(self, atom: GroundAtom) -> Pattern:
        if atom.value is None:
            return Pattern(atom.name, atom.arguments)
        value = atom.value if is_variable(atom.value) else self.model.spellings[fold(atom.value)]
        return Pattern(atom.name, (*atom.arguments, value))

    def _input_slot(self, symbol: Symbol, atom: GroundAtom) -> Slot:
        return self._read(self._pattern(atom)).value

    def _is_known(self, symbol: Symbol) -> bool:
        return self._known and not (symbol.arity and symbol.default is None)

    def _same(self, first: str, second: str, wanted: bool) -> Degree:
        return self._read(Same(first, second, wanted))

    def _date(self, constant: str) -> quantities.Quantity:
        raise NotJoinable

    def _value(self, symbol: Symbol, value: s.Argument, context: Context) -> str | None:
        return value.text if isinstance(value, s.Word) else context.binding[value.name]

    def step(self, atom: GroundAtom) -> st.AtomStep:
        symbol = self.model.symbols[atom.name]
        if atom in self.steps or symbol.role == "input" or (symbol.type.is_quantity and atom.value is not None):
            return super().step(atom)
        if formula := self.model.formulas.get(atom.name):
            binding = dict(zip(formula.parameters, atom.arguments, strict=True))
            lanes = self.formula(formula.expression, Context(symbol.source, binding)).lanes
        elif symbol.provisional:
            raise NotJoinable
        elif symbol.type.is_quantity:
            lanes = quantities.point(self._read(self._pattern(atom)).value)
        else:
            lanes = self._read(self._pattern(atom), self._is_open(atom.name))
        return self.steps.setdefault(atom, st.Input(lanes, (), atom))

    def _premise_use(self, ref: s.Ref, value: str | None, context: Context) -> Step:
        step = self.step(GroundAtom(ref.name, arguments_of(ref, context.binding), value))
        if ref.name in self._opposed:
            return st.Positive(certainty.in_premise(self.program, step.degree), (step,), step.atom)
        return step

    def _context(self, clause: Clause) -> Context:
        return Context(clause.source, {name: variable(name) for name in clause.variables})

    def _passed(self, clause: Clause) -> Degree:
        if clause.premise is None:
            return TRUE
        premise = self.condition(clause.premise, self._context(clause))
        return certainty.cut(self.program, premise.degree, self.model.threshold)

    def of_premise(self, clause: Clause) -> "Kernel":
        self.lanes = self._passed(clause)
        return self

    def of_rule(self, clause: Clause, conclusion: s.Conclusion) -> "Kernel":
        parts = [self._passed(clause)]
        if place := self.model.places.get(clause):
            rules, index = place
            for earlier in rules.clauses[:index]:
                passed = self._read(Passed(earlier, tuple(map(variable, rules.subjects))), self._is_open(earlier))
                parts.append(degrees.negate(self.program, passed, rules.skipping_unknown))
        self.lanes = strength_of(self.program, conclusion, degrees.join(self.program, "min", parts))
        return self

    def of_formula(self, clause: Clause, formula: s.Expression) -> "Kernel":
        self.quantity = self.formula(formula, self._context(clause)).quantity
        self.lanes = self.quantity[:3]
        return self

    def of_belief(self, symbol: Symbol, stances: Iterable[str], are_open: Sequence[bool]) -> "Kernel":
        strengths = [(stance, self._read(index, are_open[index])) for index, stance in enumerate(stances)]
        self.lanes = believe(self.program, symbol, strengths)[0]
        return self
