"""The answers behind a conclusion, and how much of its certainty each accounts for."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ..readings import Readings
from .shapley import game_of, shapley_values
from .wording import signed, stated, title


class Finding(NamedTuple):
    input: str
    """As a case names it."""
    answer: str
    """As a person would type it."""
    effect: float
    text: str
    """The input's label with its answer: `ascites`, `fever: no`, `bilirubin 3.1 mg/dL`."""

    def __str__(self) -> str:
        return f"{self.text} {signed(self.effect)}" if self.effect else self.text

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


class Answers:
    """The known answers of a case, as findings. A default is no answer, and all that a list leaves out is one."""

    def __init__(self, evaluation: Evaluation) -> None:
        model, case = evaluation.engine.model, evaluation.case
        self.findings: list[Finding] = []
        """In the order given, each with no effect."""
        self.places: dict[GroundAtom, int] = {}
        """Which finding answers for each input."""
        rests: dict[str, int] = {}
        listing = {atom.name for atom, answer in case.answers.items() if answer}
        for atom, answer in case.answers.items():
            symbol = model.symbols[atom.name]
            if answer is None:
                continue
            if answer or symbol not in case.lists:
                self.places[atom] = len(self.findings)
                self.findings.append(Finding(str(atom), symbol.type.text(answer), 0.0, stated(model, atom, answer)))
                continue
            if atom.name not in rests:
                rests[atom.name], rest = len(self.findings), "no others" if atom.name in listing else "none"
                self.findings.append(Finding(atom.name, rest, 0.0, f"{title(model, GroundAtom(atom.name))}: {rest}"))
            self.places[atom] = rests[atom.name]

    def behind(self, readings: Readings, steps: Iterable[Step]) -> list[Finding]:
        """Those that decide some steps as they stand, in the order given."""
        below = descend(steps, lambda step: _deciding(readings, step))
        places = {self.places.get(step.atom.subject) for step in below if isinstance(step, st.Input)}
        return [self.findings[place] for place in sorted(place for place in places if place is not None)]


def _deciding(readings: Readings, step: Step) -> Sequence[Step]:
    """The operands that make a step what it is: those that hold, where one is enough, or those that fail."""
    operands = step.operands
    if isinstance(step, st.NumberGoal):
        return setting_rules(readings, step) or operands
    if isinstance(step, st.Or | st.In | st.Bindings | st.AtLeast | st.Belief) and readings.value(step):
        return [operand for operand in operands if readings.value(operand) > 0]
    if isinstance(step, st.And | st.Chain | st.AtLeast | st.Earlier | st.Firing) and readings.high(step) == 0:
        return [operand for operand in operands if readings.high(operand) == 0] or operands
    return operands


def setting_rules(readings: Readings, goal: st.NumberGoal) -> list[st.RuleStep]:
    """The rules that give a number its value."""
    rules = list(filter(readings.fires, readings.behind(goal)))
    is_blend = readings.symbol(goal).combine or goal.aggregate.levels
    return rules if is_blend or not rules else [readings.strongest(rules)]


def _leading(evaluation: Evaluation, statement: str) -> GroundAtom:
    """A choice stands for its leading value."""
    atom = evaluation.atom(statement)
    if evaluation.engine.model.symbols[atom.name].values and atom.value is None:
        leader = evaluation.value(statement)
        return atom._replace(value=leader) if isinstance(leader, str) else atom
    return atom


def with_unknowns(evaluation: Evaluation, atoms: Sequence[GroundAtom] = ()) -> Evaluation:
    """The same case, by a plan that holds these atoms and lets any input be unknown."""
    general = evaluation.engine.evaluate(evaluation.case, evaluation.defaults)
    if all(atom in general.plan.steps for atom in atoms):
        return general
    return evaluation.engine.evaluate(evaluation.case, evaluation.defaults, list(dict.fromkeys(atoms)))


def effects(general: Evaluation, answers: Answers, step: Step, against: Step | None = None) -> list[Finding]:
    """The findings that have an effect on a step's certainty, or on its lead over another's, largest first."""
    if step.certainty is None:
        return []
    plan, players = general.plan, dict[int, int]()
    for atom, place in answers.places.items():
        if (offset := plan.offsets.get(atom)) is not None:
            players |= dict.fromkeys(range(offset, offset + plan.model.symbols[atom.name].type.width), place)
    less = None if against is None else against.certainty
    values = shapley_values(game_of(plan.program, general.inputs, players, step.certainty, less))
    order = sorted(values, key=lambda place: (-float(f"{abs(values[place]):.9g}"), place))
    return [answers.findings[place]._replace(effect=values[place]) for place in order]


def findings(evaluation: Evaluation, statement: str, against: str | None = None) -> list[Finding]:
    """A number also has the answers that its rules and formulas read, whatever they do for its certainty."""
    atoms = [_leading(evaluation, text) for text in ([statement] if against is None else [statement, against])]
    general, answers = with_unknowns(evaluation, atoms), Answers(evaluation)
    steps = [general.plan.steps[atom] for atom in atoms]
    if against is not None:
        if bare := [atom for atom, step in zip(atoms, steps, strict=True) if step.certainty is None]:
            raise InputError(f"`{bare[0]}` has a value and no certainty, so it has no lead", code="wrong-type")
        return effects(general, answers, *steps)
    (step,) = steps
    if isinstance(step, st.Choice):  # no value leads
        return []
    found = effects(general, answers, step)
    if general.plan.model.symbols[step.atom.name].type.is_quantity and step.atom.value is None:
        named = {finding.input for finding in found}
        found += [finding for finding in answers.behind(Readings(general), steps) if finding.input not in named]
    return found
