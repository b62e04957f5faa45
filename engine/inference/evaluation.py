"""What a plan gave for one case."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self, TypeAlias, TypeVar

from ..errors import InputError, suggestion
from ..language.model import Clause, Domain, Model
from ..language.syntax.words import fold
from .advice import Recommendation, named_by, sentence_text, shown_value
from .atoms import GroundAtom, read_atom
from .cases.case import Case
from .cases.reading import read_case
from .cases.subjects import unrecognised
from .planning import steps as st
from .planning.plan import Plan
from .ranking import keeps

Evaluated = TypeVar("Evaluated", covariant=True)
Figures: TypeAlias = tuple[float | str | None, float | None, float, float, bool, bool]
"""A statement's value, its certainty, the ends of its range, whether it is settled, and whether it leads by a tie."""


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

    def _atom(self, text: str) -> GroundAtom:
        """As `atom`, and sooner for the text of a goal."""
        return self.plan.atoms.get(text) or self.atom(text)

    def locate(self, text: str) -> tuple[Self, st.AtomStep]:
        """A statement's step, with the evaluation that holds its values: this one, unless no goal needs it."""
        return self._locate(self.atom(text))

    def _locate(self, atom: GroundAtom) -> tuple[Self, st.AtomStep]:
        if step := self.plan.steps.get(atom):
            return self, step
        other = self.engine.evaluate(self.case, self.defaults, [atom])
        return other, other.plan.goals[atom]

    def _slots(self, atom: GroundAtom) -> tuple[Any, st.AtomStep]:
        """The values of some slots, and a statement's step over those."""
        if places := self.plan.reported.get(atom):
            outputs = self._outputs
            return {slot: outputs[place] for slot, place in places}, self.plan.steps[atom]
        holder, step = self._locate(atom)
        return holder.values, step

    def figures(self, statement: str) -> Figures:
        """All that `value`, `certainty`, `range` and `settled` give, at once. A `let` has None for its certainty."""
        return self._figures(self._atom(statement))

    def _figures(self, atom: GroundAtom) -> Figures:
        values, step = self._slots(atom)
        lanes, slot, is_settled = step.lanes, step.certainty, step.is_settled(values)
        value, low, high = values[lanes[0]], values[lanes[1]], values[lanes[2]]
        certainty = None if slot is None else values[slot]
        if type(step) is st.Choice:
            low, high = (max(0.0, *(values[option.lanes[end]] for option in step.operands)) for end in (1, 2))
            leader = (*self.engine.model.symbols[atom.name].values, None)[int(values[step.leader.position])]
            return leader, certainty, low, high, is_settled, bool(values[step.leader.tied])
        if value != value:
            value = None
        elif slot is None and (declared := self.engine.model.symbols[atom.name].type).is_date:
            value = declared.text(value)
        if low != low:
            low, high = -math.inf, math.inf
        return value, certainty, low, high, is_settled, False

    def supported(self, name: str) -> dict[tuple[str, ...], Figures]:
        """By their arguments and in order of those, the statements of a goal that have support, or could have."""
        is_number, found = self.engine.model.symbols[name].type.is_quantity, {}
        for atom in sorted(self._candidates(name)):
            _, certainty, _, high, is_settled, _ = figures = self._figures(atom)
            if (certainty or not is_settled) if is_number else high > 0:
                found[atom.arguments] = figures
        return found

    def _candidates(self, name: str) -> Iterable[GroundAtom]:
        """The statements of a goal or a piece of advice, less any that are known to be 0."""
        return self.plan.subjects.get(name, ())

    def certainty(self, statement: str) -> float:
        """From −1 to 1. A choice has that of its leading value, and a number goal that of its strongest rule."""
        if (place := self.plan.certainty_at.get(statement)) is not None:
            return self._outputs[place]
        return self._certainty(statement)

    def _certainty(self, statement: str) -> float:
        if (certainty := self.figures(statement)[1]) is None:
            raise InputError(
                f"`{statement}` is a number that no rule concludes, so it has a value and no certainty",
                code="wrong-type",
            )
        return certainty

    def range(self, statement: str) -> tuple[float, float]:
        """What the certainty could be, whatever the unknown inputs are. For a number, its interval."""
        if places := self.plan.range_at.get(statement):
            return self._outputs[places[0]], self._outputs[places[1]]
        return self.figures(statement)[2:4]

    def value(self, name: str) -> float | str | None:
        """A number, a choice's leading value, or None if there is none. That of a yes/no is its certainty."""
        if (place := self.plan.number_at.get(name)) is not None:
            number = self._outputs[place]
            return number if number == number else None
        if choice := self.plan.choice_at.get(name):
            return choice[1][int(self._outputs[choice[0]])]
        if (place := self.plan.certainty_at.get(name)) is not None:
            return self._outputs[place]
        return self.figures(name)[0]

    def settled(self, statement: str) -> bool:
        """Whether no unknown input can change the answer."""
        if (place := self.plan.settled_at.get(statement)) is not None:
            return bool(self._outputs[place])
        return self.figures(statement)[4]

    def applies(self, name: str) -> bool | None:
        """Whether a goal's `when` holds, or None while that is undetermined. A goal without one always applies."""
        atom = self._atom(name)
        if (when := self.engine.model.symbols[atom.name].when) is None:
            return True
        low, high = self._figures(GroundAtom(when, atom.arguments))[2:4]
        return True if low > 0 else None if high > 0 else False

    def advice(self) -> list[Recommendation]:
        """The advice whose certainty is above 0: urgent first, then in the order of the rules and of the subjects."""
        urgent, others = list[Recommendation](), list[Recommendation]()
        for name, sentence in self.engine.model.advice.items():
            for atom in sorted(self._candidates(name)):
                values, step = self._slots(atom)
                if values[step.lanes[0]] > 0:
                    (urgent if sentence.urgent else others).append(self.recommendation(atom))
        return urgent + others

    def recommendation(self, atom: GroundAtom) -> Recommendation:
        """One piece of advice as it would read, whatever its certainty is."""
        model, values = self.engine.model, {}
        _, certainty, _, _, is_settled, _ = self._figures(atom)
        for named in named_by(model, atom):
            value, _, _, _, is_firm, is_tied = self._figures(named)
            values[named], is_settled = shown_value(value, is_firm, is_tied), is_settled and is_firm
        clause, *others = model.advisers[atom.name]
        if others:
            clause = max(self._advisers(atom), key=lambda pair: tuple(pair[1]), default=(clause, ()))[0]
        text, is_urgent = sentence_text(model, atom, values), model.advice[atom.name].urgent
        rule = clause.written.name.text if clause.written.name else clause.label
        return Recommendation(text, is_urgent, certainty or 0.0, is_settled, rule, str(atom))

    def _advisers(self, atom: GroundAtom) -> Iterable[tuple[Clause, Sequence[float]]]:
        """The rules that could give a piece of advice, each with its strength and the range of that."""
        values, step = self._slots(atom)
        assert isinstance(step, st.Belief)
        return [(rule.firing.clause, [values[slot] for slot in rule.degree]) for rule in step.operands]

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
