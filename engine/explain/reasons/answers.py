"""A case's answers as findings, and which of them a step rests on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...inference.atoms import GroundAtom
from ...inference.cases.clock import Today
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...phrases import plural
from ..readings import Readings
from .wording import signed, stated, title

_LONGEST_SERIES = 24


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
    """The known answers of a case, as findings. A default is no answer, and all that a list leaves out is one.

    A long series is one finding too, since none of its values says much alone.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        model, case = evaluation.engine.model, evaluation.case
        self.findings: list[Finding] = []
        """In the order given, each with no effect."""
        self.places: dict[GroundAtom, int] = {}
        """Which finding answers for each input."""
        self.denials: set[int] = set()
        """The findings that are a plain no."""
        wholes: dict[str, int] = {}
        listing = {atom.name for atom, answer in case.answers.items() if answer}
        series = {name for (name, _), domain in model.domains.items() if domain.dates}
        lengths = Counter(atom.name for atom in case.answers if atom.name in series)
        for atom, answer in case.answers.items():
            symbol = model.symbols[atom.name]
            if answer is None or isinstance(answer, Today):
                continue
            if lengths[atom.name] > _LONGEST_SERIES:
                whole = plural(lengths[atom.name], "dated value")
            elif not answer and symbol in case.lists:
                whole = "no others" if atom.name in listing else "none"
            else:
                self.places[atom] = len(self.findings)
                if symbol.type.is_condition and not answer:
                    self.denials.add(len(self.findings))
                self.findings.append(Finding(str(atom), symbol.type.text(answer), 0.0, stated(model, atom, answer)))
                continue
            if atom.name not in wholes:
                wholes[atom.name] = len(self.findings)
                self.findings.append(Finding(atom.name, whole, 0.0, f"{title(model, GroundAtom(atom.name))}: {whole}"))
            self.places[atom] = wholes[atom.name]

    def behind(self, readings: Readings, steps: Iterable[Step]) -> list[Finding]:
        """Those that decide some steps as they stand, in the order given."""
        below = descend(steps, lambda step: _deciding(readings, step))
        places = {self.places.get(step.atom.subject) for step in below if isinstance(step, st.Input)}
        return [self.findings[place] for place in sorted(place for place in places if place is not None)]


def stated_reasons(readings: Readings, rule: st.RuleStep) -> list[str]:
    """A rule's `because`; or else those of the facts that it rests on, as for a row of a table of interactions."""
    if because := rule.firing.clause.written.because:
        return [because]

    def grounds(step: Step) -> Iterable[Step]:
        if isinstance(step, st.Belief):
            return (x for x in step.operands if x.firing.clause.is_fact and not x.firing.conclusion.stance)
        return filter(readings.fires, step.operands) if isinstance(step, st.RuleStep | st.And | st.Or) else ()

    clauses = (step.clause for step in descend([rule], grounds) if isinstance(step, st.Firing))
    return list(dict.fromkeys(filter(None, (clause.written.because for clause in clauses))))


def _deciding(readings: Readings, step: Step) -> Sequence[Step]:
    """The operands that make a step what it is: those that hold, where one is enough, or those that fail."""
    operands = step.operands
    if readings.is_when(step) and readings.value(step):  # why a goal applies is no reason for its value
        return ()
    if isinstance(step, st.NumberGoal):
        return readings.setting(step) or operands
    if isinstance(step, st.Aggregation):
        members = readings.counted(step)
        if step.node.function == "sum":
            members = [x for x in members if x.formula and readings.value(x.formula)] or members
        return members or operands
    if isinstance(step, st.Or | st.In | st.Bindings | st.AtLeast | st.Belief) and readings.value(step):
        return [operand for operand in operands if readings.value(operand) > 0]
    if isinstance(step, st.And | st.Chain | st.AtLeast | st.Earlier | st.Firing) and readings.high(step) == 0:
        return [operand for operand in operands if readings.high(operand) == 0] or operands
    return operands
