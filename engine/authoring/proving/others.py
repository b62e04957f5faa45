"""A plan that holds however many subjects a case brings beside those that are named.

One unnamed constant stands for them all. Each time that something is read of it, that is a new input, free of the rest.
So wherever a rule or an aggregate picks out one of the others, some inputs make the plan give just what that one does.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from ...calculus import aggregates, certainty, degrees, number_goals, quantities
from ...calculus.degrees import UNKNOWN, Degree, exact
from ...calculus.program.instructions import NONE
from ...calculus.quantities import Quantity
from ...inference.atoms import Binding, GroundAtom
from ...inference.cases.series import series_of
from ...inference.grounding.instances import Instance
from ...inference.planning import steps as st
from ...inference.planning.steps import Context, Step
from ...language.checking.clauses import variables_in
from ...language.model import Clause, Definition, Domain, Position, Symbol
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from .answers import Asked, BoundedPlanner
from .bounds import ANYTHING, DEGREE, FLAG, NUMBER, Bounds

_Copy = TypeVar("_Copy")
_ANY_NUMBER_OF = Bounds(0.0, 1e30)
_DEEPEST = 4
"""How many conclusions about an unnamed subject are followed back. Beyond that, they could be anything."""
_LARGEST_PROGRAM = 100_000


def _copies(make: Callable[[], _Copy], is_closed: Callable[[_Copy], bool]) -> list[_Copy]:
    """A figure and the two ends of its range may each come from another subject."""
    first = make()
    return [first] if is_closed(first) else [first, make(), make()]


def _is_closed(entry: aggregates.Entry) -> bool:
    return len(set(entry.degree)) == 1 and entry.number.is_sure


class PlannerWithOthers(BoundedPlanner):
    _depth = 0
    has_others = True
    """If not, the unnamed constant stands for nobody."""
    is_partial = False
    """Whether there are cases that the plan does not cover, so that it proves nothing."""

    @cached_property
    def _sparse(self) -> set[Domain]:
        """The domains of dates at which a series need not have a value, since others or the rules name dates too."""
        series = series_of(self.model).values()
        counts = Counter(domain for x in series for domain in x.shared.values())
        return {d for x in series for d in x.shared.values() if counts[d] > 1 or d.constants or x.symbol.arity > 1}

    def _note_dates(self, variables: Mapping[str, Position], bodies: Sequence[s.Expression], binding: Binding) -> None:
        """A date of such a domain is sure to have a value only in the one series that its variable is taken from."""
        for name in (name for name, at in variables.items() if self._sparse and self.model.domains[at] in self._sparse):
            refs = (node for body in bodies for node in s.walk(body) if isinstance(node, s.Ref))
            read = {ref for ref in refs if name in variables_in(ref)}
            is_one_series = len(read) == 1 and read.pop().name in series_of(self.model)
            self.is_partial |= not (is_one_series and self.is_other([binding[name]]))

    @cached_property
    def _aggregations(self) -> dict[object, st.Aggregation]:
        """An aggregate that is written twice must be one number, although each reads the others afresh."""
        return {}

    @cached_property
    def _cyclic(self) -> set[Clause]:
        return {clause for clause, _, _ in self.model.cyclic}

    def is_other(self, constants: Iterable[str]) -> bool:
        return not self.grounding.unnamed.keys().isdisjoint(constants)

    def _answer_to(self, symbol: Symbol, atom: GroundAtom) -> Asked:
        return self._ask(symbol, atom) if self.is_other(atom.arguments) else super()._answer_to(symbol, atom)

    def _date(self, constant: str) -> Quantity:
        if self.is_other([constant]):
            return quantities.point(self._free_date(*self.grain.past), self.grain.past[1])
        return super()._date(constant)

    def _same(self, first: str, second: str, wanted: bool) -> Degree:
        """A stand-in is none of the other constants of its own domain, but may be one of another."""
        is_apart = not any({first, second} <= set(words) for words in self.grounding.constants.values())
        if (same := super()._same(first, second, wanted)) == UNKNOWN or (
            not {first, second}.isdisjoint(self.stand_ins) and is_apart
        ):
            return exact(self.free(FLAG))
        return same

    def _any_degree(self) -> Degree:
        return Degree(self.free(DEGREE), self.free(DEGREE), self.free(DEGREE))

    def _any_number(self) -> Quantity:
        return Quantity(self.free(ANYTHING), self.free(ANYTHING), self.free(ANYTHING), provisional=True)

    def _can_follow(self, atom: GroundAtom) -> bool:
        """Whether planning an atom again shares nothing with the last time, and holds for each subject alike."""
        if self._depth == _DEEPEST or len(self.program.instructions) > _LARGEST_PROGRAM:
            return False
        return not self.model.symbols[atom.name].when and not any(
            instance.clause in self._cyclic
            or instance.clause in self.model.places
            or len({*conclusion.subject.arguments}) < len(atom.arguments)
            for instance, conclusion in self.grounding.supports.get(atom, ())
        )

    def step(self, atom: GroundAtom) -> st.AtomStep:
        if not self.is_other(atom.arguments):
            return super().step(atom)
        symbol = self.model.symbols[atom.name]
        if symbol.role == "input" or (symbol.type.is_quantity and atom.value):
            self.steps.pop(atom, None)
            return super().step(atom)
        if not self._can_follow(atom):
            lanes = self._any_number() if symbol.type.is_quantity else self._any_degree()
            return st.Let(lanes, (st.Input(lanes, (), atom),), atom)
        self._depth += 1
        step = self._concluded(atom)
        self._depth -= 1
        return step

    def _premise(self, instance: Instance) -> tuple[Step | None, Degree]:
        clause, binding = instance.clause, instance.binding
        parts = (clause.premise, *(part for x in clause.conclusions for part in (x.subject, x.formula)))
        self._note_dates(clause.variables, [part for part in parts if part], binding)
        others = {name for name, constant in binding.items() if self.is_other([constant])}
        if others and not self.has_others:
            return None, degrees.FALSE
        if not others or (premise := clause.premise) is None:
            return super()._premise(instance)
        if instance in self._premises:
            return self._premises[instance]
        context, concluded = Context(clause.source, binding), [{*variables_in(x.subject)} for x in clause.conclusions]

        def if_there_is_one() -> Degree:
            return degrees.join(self.program, "min", [self.condition(premise, context).degree, exact(self.free(FLAG))])

        if clause in self._cyclic:
            lanes = self._any_degree()
        elif all(others <= names for names in concluded):
            lanes = self.condition(premise, context).degree
        else:
            lanes = degrees.join(self.program, "max", _copies(if_there_is_one, lambda x: len(set(x)) == 1))
        planned = st.And(lanes, (), premise, context), certainty.cut(self.program, lanes, self.model.threshold)
        if all(others.isdisjoint(names) for names in concluded):
            self._premises[instance] = planned
        return planned

    def _number(self, symbol: Symbol, atom: GroundAtom) -> st.NumberGoal:
        """A formula that counts once for each of the others could come to anything."""
        for instance, conclusion in self.grounding.supports.get(atom, ()):
            counted = {*variables_in(conclusion.formula)}.difference(variables_in(conclusion.subject))
            if self.has_others and self.is_other(instance.binding[name] for name in counted):
                lanes = self._any_number() if symbol.provisional else quantities.point(self.free(ANYTHING))
                strength = self.free(DEGREE)
                return st.NumberGoal(
                    lanes, (), atom, number_goals.Combined(lanes[0], strength, strength, self.free(FLAG))
                )
        return super()._number(symbol, atom)

    def _entry(self, node: s.Aggregate, context: Context, is_other: bool) -> aggregates.Entry:
        program = self.program
        degree = self.condition(node.condition, context).degree if node.condition else degrees.TRUE
        number = self.formula(node.formula, context).quantity if node.formula else quantities.constant(program, 1.0)
        if not is_other:
            return aggregates.Entry(degree, number)
        if node.function in ("count", "sum"):
            times = quantities.point(self.free(_ANY_NUMBER_OF), _ANY_NUMBER_OF.high)
            number = quantities.arithmetic(program, "*", number, times)
        return aggregates.Entry(degrees.join(program, "min", [degree, exact(self.free(FLAG))]), number)

    def _over_all(self, node: s.Aggregate, own: Sequence[str], contexts: Sequence[Context]) -> Quantity:
        program, entries = self.program, list[aggregates.Entry]()
        for context in contexts:
            if self.is_other(context.binding[name] for name in own):
                entries += _copies(lambda context=context: self._entry(node, context, True), _is_closed)  # type: ignore[misc]
            else:
                entries.append(self._entry(node, context, False))
        if node.function not in ("mean", "latest"):
            return aggregates.aggregate(program, node.function, entries)
        if not all(map(_is_closed, entries)) or (node.function == "latest" and len(own) > 1):
            low, high = self.free(ANYTHING), self.free(ANYTHING)
            return Quantity(program.emit("select", quantities.at_most(program, high, low), low, NONE), low, high)
        # The mean and the latest lie between the least and the greatest, and those may be two of the others.
        entries += [self._entry(node, x, True) for x in contexts if self.is_other(x.binding[name] for name in own)]
        least, greatest = (aggregates.aggregate(program, function, entries).value for function in ("min", "max"))
        return quantities.point(program.emit("least", program.emit("greatest", self.free(NUMBER), least), greatest))

    def _aggregation(
        self, node: s.Aggregate, definition: Definition, bindings: Iterable[Binding], context: Context
    ) -> st.Aggregation:
        bindings = [binding for binding in bindings if self.has_others or not self.is_other(binding.values())]
        own = list(definition.variables)
        for binding in bindings:
            self._note_dates(definition.variables, [node], binding)
        if not any(self.is_other(binding[name] for name in own) for binding in bindings):
            return super()._aggregation(node, definition, bindings, context)
        text = format_expression(node, {**context.binding, **{name: f"?{index}" for index, name in enumerate(own)}})
        key = text, *(self.model.domains[position] for position in definition.variables.values())
        if key not in self._aggregations or self.is_other(context.binding.values()):
            lanes = self._over_all(node, own, [Context(context.source, binding) for binding in bindings])
            self._aggregations[key] = st.Aggregation(lanes, (), node, context)
        return self._aggregations[key]
