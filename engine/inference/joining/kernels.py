"""The arithmetic of one rule for any binding: the planner's own, with a leaf for each statement that it reads."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ...calculus import aggregates, certainty, degrees, quantities
from ...calculus.degrees import TRUE, Degree, exact
from ...calculus.program.instructions import ZERO, Slot
from ...calculus.quantities import Quantity
from ...language.model import Clause, Definition, Symbol
from ...language.syntax import tree as s
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ..atoms import GroundAtom, arguments_of
from ..planning import steps as st
from ..planning.concluding import believe, reckon, strength_of
from ..planning.conditions import ConditionPlanner
from ..planning.plan import reported_slots
from ..planning.steps import Context, Step
from .relations import NotJoinable, Pattern, Relations, Rule, Terms, is_variable, variable


class Same(NamedTuple):
    """That two constants are the same or, if that is not `wanted`, different."""

    first: str
    second: str
    wanted: bool


class Passed(NamedTuple):
    """The strongest premise of a rule in a decision list, for the list's subjects."""

    clause: Clause
    subjects: Terms


class Seconds(NamedTuple):
    """The moment that a date of a series stands for."""

    date: str


Read: TypeAlias = Pattern | Same | Passed | Seconds | int
"""Where a leaf's value comes from. A number is the index of a group of rules, or of a part of a tally."""
_LAST_DATE = 3e11  # seconds


def tallied(function: str, is_open: bool) -> list[int]:
    """The parts of a `Tally` that an aggregate changes. Unless it `is_open`, its low end serves as its high one."""
    parts = ["low", *(["high"] if is_open else []), *{"sum": ["addend"], "mean": ["fewest", "most"]}.get(function, [])]
    return list(map(aggregates.Tally._fields.index, parts))


class Kernel(ConditionPlanner):
    """With `known`, every input has an answer, unless it has arguments and no default.

    `is_open` says whether a concluded name, or a clause's premise, can have an open range. `like` gives a quantity
    that is like an aggregate.
    """

    def __init__(
        self,
        relations: Relations,
        known: bool,
        is_open: Callable[[str | Clause], bool],
        like: Callable[[str], Quantity],
    ) -> None:
        super().__init__(relations.model)
        self._relations, self._known, self._is_open, self._like = relations, known, is_open, like
        self.reads: dict[Read, tuple[Slot, ...]] = {}
        """The leaves of each. A leaf's number as an input is its slot."""
        self.lanes: tuple[Slot, ...] = ()
        """The result."""

    @property
    def is_open(self) -> bool:
        return len(set(self.lanes)) > 1

    def required(self) -> list[Same]:
        """The comparisons of constants without which the result is 0."""
        leaves = {read: slots[0] for read, slots in self.reads.items() if isinstance(read, Same)}
        return [same for same, slot in leaves.items() if {*self.program.extract(self.lanes, {slot: 0.0})[1]} == {ZERO}]

    def _leaves(self, read: Read, count: int) -> tuple[Slot, ...]:
        if read not in self.reads:
            first = len(self.program.instructions)
            self.reads[read] = tuple(self.program.leaf("input", first + lane) for lane in range(count))
        return self.reads[read]

    def _read(self, read: Read, is_open: bool = False) -> Degree:
        return Degree(*self._leaves(read, 3)) if is_open else exact(*self._leaves(read, 1))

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

    def _date(self, constant: str) -> Quantity:
        return quantities.point(self._read(Seconds(constant)).value, _LAST_DATE)

    def _value(self, symbol: Symbol, value: s.Argument, context: Context) -> str | None:
        return value.text if isinstance(value, s.Word) else context.binding[value.name]

    def step(self, atom: GroundAtom) -> st.AtomStep:
        symbol = self.model.symbols[atom.name]
        if atom in self.steps or symbol.role == "input" or (symbol.type.is_quantity and atom.value is not None):
            return super().step(atom)
        if symbol.values and atom.value is None:
            return super().step(atom)
        if symbol.has_formula:
            return self.steps.setdefault(atom, self._declared(symbol, atom))
        if atom.name in self._relations.aggregates:
            total = st.Input(self._total(atom), (), atom)
            return self.steps.setdefault(atom, st.Let(total.lanes, (total,), atom))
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

    def _total(self, atom: GroundAtom) -> Quantity:
        like, (value, low, high, addend) = self._like(atom.name), self._leaves(self._pattern(atom), 4)
        total = quantities.point(value, like.size) if like.is_point else Quantity(value, low, high, like.size)
        return total if like.addend == ZERO else total._replace(addend=addend)

    def _declared(self, symbol: Symbol, atom: GroundAtom) -> st.NumberGoal:
        """A goal with a formula is worked out where it is read, as a `let` is, and so keeps its interval."""
        rule, *others = self._relations.of[atom.name].rules
        terms = dict(zip(rule.head, atom.arguments, strict=True))
        if others or len(rule.clause.variables) < symbol.arity:
            raise NotJoinable
        assert rule.conclusion.formula
        context = Context(symbol.source, {name: terms[variable(name)] for name in rule.clause.variables})
        applies = self._applies(symbol, atom.arguments)
        formula = self.formula(rule.conclusion.formula, context).quantity
        strengths = [(self._passed(rule.clause, applies), formula)]
        lanes, aggregate = reckon(self.program, symbol, strengths, applies.degree if applies else TRUE)
        return st.NumberGoal(lanes, (), atom, aggregate)

    def _applies(self, symbol: Symbol, arguments: Terms) -> Step | None:
        return self.step(GroundAtom(symbol.when, arguments)) if symbol.when else None

    def _premise_use(self, ref: s.Ref, value: str | None, context: Context) -> Step:
        step = self.step(GroundAtom(ref.name, arguments_of(ref, context.binding), value))
        if ref.name in self._relations.opposed:
            return st.Positive(certainty.in_premise(self.program, step.degree), (step,), step.atom)
        return step

    def _context(self, clause: Clause) -> Context:
        return Context(clause.source, {name: variable(name) for name in clause.variables})

    def _passed(self, clause: Clause, applies: Step | None = None) -> Degree:
        premise = self.condition(clause.premise, self._context(clause)) if clause.premise else None
        if not (parts := [step for step in (applies, premise) if step]):
            return TRUE
        return certainty.cut(self.program, self._join(self._primitives["and"], parts), self.model.threshold)

    def of_premise(self, clause: Clause) -> "Kernel":
        self.lanes = self._passed(clause)
        return self

    def of_rule(self, rule: Rule) -> "Kernel":
        clause, conclusion, symbol = rule.clause, rule.conclusion, self.model.symbols[rule.conclusion.subject.name]
        parts = [self._passed(clause, self._applies(symbol, rule.head[: symbol.arity]))]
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

    def of_statement(self, atom: GroundAtom) -> "Kernel":
        """All the figures of any statement, except a number that rules conclude."""
        self.statement = self.step(atom)
        self.lanes = tuple(reported_slots(self.statement))
        return self

    def _tally(self, function: str, is_open: bool) -> aggregates.Tally:
        parts = list(aggregates.start(self.program, function))
        for place in tallied(function, is_open):
            parts[place] = self._read(place).value
        tally = aggregates.Tally(*parts)
        return tally if is_open else tally._replace(high=tally.low)

    def of_member(self, definition: Definition, is_open: bool) -> "Kernel":
        """From an aggregate's tally, the tally with one more member."""
        node, names = definition.aggregate, (*definition.parameters, *definition.variables)
        assert node
        context, program = Context(self.model.sources[-1], {name: variable(name) for name in names}), self.program
        degree = self.condition(node.condition, context).degree if node.condition else TRUE
        number = self.formula(node.formula, context).quantity if node.formula else quantities.constant(program, 1.0)
        before = self._tally(node.function, is_open)
        self.tally = aggregates.add(program, node.function, before, aggregates.Entry(degree, number))
        self.lanes = tuple(self.tally[place] for place in tallied(node.function, is_open))
        return self

    def of_tally(self, function: str, is_open: bool) -> "Kernel":
        self.quantity = aggregates.finish(self.program, function, self._tally(function, is_open), MAX_INSTANCES)
        self.lanes = (*self.quantity[:3], self.quantity.addend)
        return self
