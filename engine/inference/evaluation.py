"""What a plan gave for one case."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self, TypeVar

from ..calculus.degrees import is_point
from ..errors import InputError, suggestion
from ..language.model import Domain, Model
from ..language.syntax.words import fold
from .advice import Recommendation, named_by, sentence_text
from .atoms import GroundAtom, read_atom
from .cases.case import Case
from .cases.reading import read_case
from .cases.subjects import unrecognised
from .planning import steps as st
from .planning.plan import Plan
from .ranking import keeps

Evaluated = TypeVar("Evaluated", covariant=True)


class Evaluator(Protocol[Evaluated]):
    """What an evaluation needs of the engine that made it, to answer a question about another case or statement."""

    model: Model

    def evaluate(self, case: Case, defaults: bool = True, roots: list[GroundAtom] | None = None) -> Evaluated: ...


class Evaluation:
    """The goals are computed at once. Every other slot is computed, by the same program, when it is first asked for."""

    __slots__ = ("_case", "_outputs", "_values", "defaults", "engine", "inputs", "plan")

    def __init__(
        self,
        engine: Evaluator[Any],
        plan: Plan,
        inputs: Sequence[float],
        outputs: Sequence[float] | None,
        case: Case | Mapping[str, Any],
        defaults: bool = True,
    ) -> None:
        self.engine: Evaluator[Self] = engine
        self.plan = plan
        self.defaults = defaults
        """Whether an input that was left out took its default. Part-way through a consultation, it is unknown."""
        self.inputs = inputs
        self._case = case
        self._values: list[Any] | None = None
        if outputs is None:  # a consultation reads every slot, so it has no use for code that gives the goals alone
            outputs = plan.run(inputs) if defaults else [self.values[slot] for slot in plan.outputs]
        self._outputs = outputs

    @property
    def case(self) -> Case:
        if not isinstance(self._case, Case):
            self._case = read_case(self.engine.model, self._case)
        return self._case

    @property
    def values(self) -> list[Any]:
        """The value of every slot of the plan."""
        if self._values is None:
            self._values = self.plan.interpret(self.inputs)
        return self._values

    @property
    def goals(self) -> list[str]:
        """The goals, with a goal that takes arguments once for each subject."""
        return [str(goal) for goal in self.plan.goals]

    @property
    def unrecognised(self) -> list[str]:
        """The names given to an `open` input that no rule or fact knows."""
        return unrecognised(self.case.subjects)

    def _spellings(self, domain: Domain) -> Mapping[str, str]:
        return self.plan.grounding.spellings[domain]

    def atom(self, text: str) -> GroundAtom:
        """What some text names in this case, or an `InputError` that suggests what it may have meant."""
        atom = read_atom(self.engine.model, text)
        arguments = []
        for index, word in enumerate(atom.arguments):
            domain = self.engine.model.domains[atom.name, index]
            if (spelt := self._spellings(domain).get(fold(word))) is None:
                advice = suggestion(word, self._spellings(domain).values(), "there are")
                raise InputError(f"`{text}`: this case has no {domain.noun} `{word}`", advice, code="unknown-constant")
            arguments.append(spelt)
        return atom._replace(arguments=tuple(arguments))

    def locate(self, text: str) -> tuple[Self, st.AtomStep]:
        """A statement's step, with the evaluation that holds its values: this one, unless no goal needs it."""
        atom = self.atom(text)
        if step := self.plan.steps.get(atom):
            return self, step
        other = self.engine.evaluate(self.case, self.defaults, [atom])
        return other, other.plan.goals[atom]

    def _figures(self, statement: str) -> tuple[Any, st.AtomStep]:
        """The values of some slots, and a statement's step over those."""
        holder, step = self.locate(statement)
        return holder.values, step

    def certainty(self, statement: str) -> float:
        """From −1 to 1. A choice has that of its leading value, and a number goal that of its strongest rule."""
        if (place := self.plan.certainty_at.get(statement)) is not None:
            return self._outputs[place]
        return self._certainty(statement)

    def _certainty(self, statement: str) -> float:
        values, step = self._figures(statement)
        if step.certainty is None:
            raise InputError(
                f"`{statement}` is a number that no rule concludes, so it has a value and no certainty",
                code="wrong-type",
            )
        return float(values[step.certainty])

    def range(self, statement: str) -> tuple[float, float]:
        """What the certainty could be, whatever the unknown inputs are. For a number, its interval."""
        if places := self.plan.range_at.get(statement):
            return self._outputs[places[0]], self._outputs[places[1]]
        return self._range(statement)

    def _range(self, statement: str) -> tuple[float, float]:
        values, step = self._figures(statement)
        if isinstance(step, st.Choice):
            ranges = [[values[slot] for slot in value.degree[1:]] for value in step.operands]
            return max(0.0, *(low for low, _ in ranges)), max(0.0, *(high for _, high in ranges))
        low, high = (values[slot] for slot in step.lanes[1:3])
        return (low, high) if low == low else (-math.inf, math.inf)

    def value(self, name: str) -> float | str | None:
        """A number, a choice's leading value, or None if there is none. That of a yes/no is its certainty."""
        if (place := self.plan.number_at.get(name)) is not None:
            number = self._outputs[place]
            return number if number == number else None
        if choice := self.plan.choice_at.get(name):
            return choice[1][int(self._outputs[choice[0]])]
        if (place := self.plan.certainty_at.get(name)) is not None:
            return self._outputs[place]
        return self._value(name)

    def _value(self, name: str) -> float | str | None:
        values, step = self._figures(name)
        if isinstance(step, st.Choice):
            return (*self.engine.model.symbols[step.atom.name].values, None)[int(values[step.leader.position])]
        number: float = values[step.lanes[0]]
        if number == number and (declared := self.engine.model.symbols[step.atom.name].type).is_date:
            return declared.text(number)
        return number if number == number else None

    def settled(self, statement: str) -> bool:
        """Whether no unknown input can change the answer."""
        if (place := self.plan.settled_at.get(statement)) is not None:
            return bool(self._outputs[place])
        return self._settled(statement)

    def _settled(self, statement: str) -> bool:
        values, step = self._figures(statement)
        return step.is_settled(values)

    def applies(self, name: str) -> bool | None:
        """Whether a goal's `when` holds, or None while that is undetermined. A goal without one always applies."""
        atom = self.atom(name)
        if (when := self.engine.model.symbols[atom.name].when) is None:
            return True
        low, high = self.range(str(GroundAtom(when, atom.arguments)))
        return True if low > 0 else None if high > 0 else False

    def advice(self) -> list[Recommendation]:
        """The advice whose certainty is above 0, urgent first, and otherwise in the order of the rules."""
        given = [self.recommendation(atom) for atom in self._advised() if self.certainty(str(atom)) > 0]
        return sorted(given, key=lambda recommendation: not recommendation.urgent)

    def _advised(self) -> Iterable[GroundAtom]:
        """The advice that could be above 0."""
        return self.plan.advice

    def recommendation(self, atom: GroundAtom) -> Recommendation:
        """One piece of advice as it would read, whatever its certainty is."""
        model, statement = self.engine.model, str(atom)
        values = {x: self.value(str(x)) if self.settled(str(x)) else None for x in named_by(model, atom)}
        is_settled = is_point(*self.range(statement)) and all(self.settled(str(x)) for x in values)
        clause, *others = model.advisers[atom.name]
        if others:
            holder, step = self.locate(statement)
            assert isinstance(step, st.Belief)
            strongest = max(step.operands, key=lambda rule: [holder.values[slot] for slot in rule.degree], default=None)
            clause = strongest.firing.clause if strongest else clause
        text, is_urgent = sentence_text(model, atom, values.get), model.advice[atom.name].urgent
        rule = clause.written.name.text if clause.written.name else clause.label
        return Recommendation(text, is_urgent, self.certainty(statement), is_settled, rule, statement)

    def ranked(self, name: str, sensitivity: float = 0) -> list[tuple[str, float]]:
        """A choice's values with their certainties, best first. Sensitivity 0 lists all with support, 100 the best."""
        if not 0 <= sensitivity <= 100:
            raise InputError(f"a sensitivity is from 0 to 100, not {sensitivity}", code="out-of-range")
        subject = self.atom(name)
        values = self.engine.model.symbols[subject.name].values
        if subject.value is not None or not values:
            raise InputError(f"`{name}` is not a choice, so it has no values to rank", code="wrong-type")
        pairs = [(value, self.certainty(str(subject._replace(value=value)))) for value in values]
        best, leader = max(certainty for _, certainty in pairs), self.value(name)
        kept = [pair for pair in pairs if keeps(pair[1], best, sensitivity)]
        return sorted(kept, key=lambda pair: (pair[0] != leader, -pair[1]))
