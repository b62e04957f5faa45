"""The answers behind a conclusion, and how much of its certainty each accounts for."""

from collections.abc import Sequence

from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step
from ..readings import Readings
from .answers import Answers, Finding
from .shapley import game_of, shapley_values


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
    # Of equal effects, what was found says more than what was not.
    order = sorted(values, key=lambda place: (-float(f"{abs(values[place]):.9g}"), place in answers.denials, place))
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
