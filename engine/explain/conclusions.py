"""What a case came to, goal by goal: the data behind the closing table, the JSON and a report's first lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, assert_never

from ..calculus.degrees import is_point
from ..calculus.program.primitives import TOLERANCE
from ..inference.consulting.relevance import Relevance
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.types.value_type import ValueType
from ..phrases import listed
from .explainer import Explainer
from .figures import degree, graded, span
from .labels import listed_rules
from .lines import Explanation, Line
from .readings import Verdict


class Grade(NamedTuple):
    certainty: float
    low: float
    high: float

    @property
    def is_open(self) -> bool:
        return not is_point(self.low, self.high)


@dataclass(frozen=True)
class GoalResult:
    goal: str
    type: ValueType = field(compare=False, repr=False)
    value: float | str | None
    verdict: Verdict | str
    """A `Verdict`, or else the value in words: `acute`, `19.9 %`."""
    settled: bool
    grade: Grade | None
    """That of a yes/no, of a choice's leading value, or of a number's strongest rule if any fires."""
    values: dict[str, Grade]
    """Every value of a choice, best first."""
    remark: str
    """Why there is no value, or that there is a tie, a contradiction or a veto."""
    because: str
    """That of the strongest rule behind it."""
    needs: tuple[str, ...]
    """The unknown inputs that could change it."""
    tied: bool = False
    """Whether a choice's value leads only by being declared first."""

    @property
    def shown_grade(self) -> Grade | None:
        """A number's is shown only beside a value, and only if it is below 1."""
        if self.type.is_quantity and self.grade and (self.value is None or self.grade.low >= 1 - TOLERANCE):
            return None
        return self.grade

    def __str__(self) -> str:
        grade = self.shown_grade
        parts = [self.verdict]
        if grade and grade.certainty:
            parts.append(f"with certainty {graded(*grade)}" if self.type.is_quantity else graded(*grade))
        if self.tied:
            parts.append("in a tie")
        if self.values and not self.settled and self.value is not None:
            parts.append("not settled")
        return ", ".join(parts)

    def _rivals(self) -> list[str]:
        return [f"{name} ({degree(g.certainty)})" for name, g in self.values.items() if g.certainty > 0][1:]

    def in_full(self) -> str:
        """With the other supported values of a choice, and the range of what is undetermined."""
        if self.type.is_condition and self.grade and self.verdict is Verdict.UNDETERMINED:
            return graded(*self.grade)
        rivals = self._rivals()
        return f"{self}; then {listed(rivals, len(rivals))}" if rivals else str(self)

    def sentence(self) -> str:
        return "".join(self.sentence_parts())

    def sentence_parts(self) -> tuple[str, str, str]:
        """What comes before the goal's name, the name, and the rest."""
        grade, lead = self.shown_grade, ""
        if self.verdict is Verdict.EVIDENCE_FOR or self.verdict is Verdict.EVIDENCE_AGAINST:
            lead, text = f"There is {self.verdict} ", ""
        elif self.values and grade and not self.settled:
            text = f" leans towards {self.verdict}"
        else:
            text = " has no value" if self.verdict is Verdict.NO_VALUE else f" is {self.verdict}"
        if grade and grade.certainty and self.verdict is not Verdict.VETOED:
            text += f", with certainty {degree(grade.certainty)}"
        text += f": {self.remark}." if self.remark else "."
        text += f" “{self.because}”" if self.because else ""
        rivals = self._rivals()
        text += f" There is also support for {listed(rivals, 4)}." if rivals else ""
        if not self.settled:
            reach = "It is not settled"
            if grade and grade.is_open:
                reach = f"Its certainty could be {span(grade.low, grade.high)}"
            if self.values and grade:
                reach += ", and another value could take the lead"
            text += f" {reach}" + (f"; that depends on {listed(self.needs)}." if self.needs else ".")
        return lead, self.goal, text

    def as_json(self) -> dict[str, Any]:
        def fields(grade: Grade) -> dict[str, Any]:
            return {"certainty": grade.certainty, "range": [grade.low, grade.high]}

        data: dict[str, Any] = {"type": self.type.kind, "value": self.value}
        if self.type.is_quantity:
            data["certainty"] = self.grade.certainty if self.grade else 0.0
        elif self.grade:
            data |= fields(self.grade)
        if self.values:
            data |= {"values": {name: fields(grade) for name, grade in self.values.items()}, "tie": self.tied}
        return data | {
            "settled": self.settled,
            "remark": self.remark or None,
            "because": self.because or None,
            "needs": list(self.needs),
        }


def _number_remark(explainer: Explainer, step: st.NumberGoal) -> str:
    if explainer.value(step) != explainer.value(step):
        return explainer.why_none(step)
    if not any(map(explainer.fires, step.operands)):
        return "" if explainer.symbol(step).default is None else "no rule fires, so this is its default"
    rivals = explainer.rivals(step)
    return f"a tie with {listed_rules(rivals)}, and the earlier rule counts" if rivals else ""


def _remark(explainer: Explainer, step: st.AtomStep) -> str:
    def is_overruled(belief: st.Belief) -> bool:
        return explainer.veto(belief) is not None or explainer.is_contradiction(belief)

    match step:
        case st.NumberGoal():
            return _number_remark(explainer, step)
        case st.Belief():
            cancels = not explainer.value(step) and explainer.sides(step)["not"]
            return explainer.grounds(step)[1] if cancels or is_overruled(step) else ""
        case st.Choice():
            values = (value for value in step.operands if isinstance(value, st.Belief) and is_overruled(value))
            remarks = [f"{value.atom}: {explainer.grounds(value)[1]}" for value in values]
            if tied := explainer.tied(step):
                remarks.append(f"a tie with {listed(tied)}")
            if explainer.leader(step) is None:
                remarks.append(explainer.why_no_leader(step))
            return "; ".join(remarks)
        case st.Input() | st.Let() | st.Membership():
            return ""
        case _:
            assert_never(step)


def _because(explainer: Explainer, step: st.AtomStep) -> str:
    if isinstance(step, st.Choice) and (leader := explainer.leader(step)):
        step = step.operands[explainer.symbol(step).positions[leader]]
    if not isinstance(step, st.Belief | st.NumberGoal):
        return ""
    stance = "not" if isinstance(step, st.Belief) and explainer.value(step) < 0 else ""
    if explainer.veto(step):
        stance = "never"
    elif isinstance(step, st.Belief) and not explainer.value(step):
        return ""
    rules = explainer.behind(step) if isinstance(step, st.NumberGoal) else step.operands
    rules = [rule for rule in rules if rule.firing.conclusion.stance == stance and explainer.fires(rule)]
    return (explainer.strongest(rules).firing.clause.written.because or "") if rules else ""


def conclusions(explainer: Explainer) -> list[GoalResult]:
    values, goals = explainer.values, explainer.evaluation.plan.goals
    relevance = Relevance(explainer.model, values)
    unknowns = relevance.unknowns(goals.values())
    order = {name: index for index, name in enumerate(explainer.model.symbols)}

    def grade_of(step: Step) -> Grade:
        return Grade(*(values[slot] for slot in step.degree))

    def result(step: st.AtomStep) -> GoalResult:
        goal, symbol, settled = str(step.atom), explainer.symbol(step), step.is_settled(values)
        value = explainer.evaluation.value(goal)
        grade, grades, verdict = None, {}, explainer.figure(step)
        if isinstance(step, st.Belief):
            grade, verdict = grade_of(step), explainer.verdict(step)
        elif isinstance(step, st.Choice):
            pairs = zip(symbol.values, map(grade_of, step.operands), strict=True)
            grades = dict(sorted(pairs, key=lambda pair: (pair[0] != value, -pair[1].certainty)))
            grade = None if value is None else grades[str(value)]
        elif isinstance(step, st.NumberGoal) and values[step.certainty]:
            grade = Grade(*map(max, zip(*map(grade_of, explainer.behind(step)), strict=True)))
        inputs = [] if settled else sorted(relevance.named(unknowns[step]), key=lambda s: order.get(s.name, len(order)))
        reasons = _remark(explainer, step), _because(explainer, step), tuple(map(str, inputs))
        tied = isinstance(step, st.Choice) and bool(values[step.leader.tied])
        return GoalResult(goal, symbol.type, value, verdict, settled, grade, grades, *reasons, tied)

    return [result(step) for step in goals.values()]


class Change(NamedTuple):
    goal: str
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after


@dataclass(repr=False)
class WhatIf(Explanation):
    changes: tuple[Change, ...]
    result: Any
    """The result of the other case."""


def compare(before: Sequence[GoalResult], after: Sequence[GoalResult], result: Any) -> WhatIf:
    earlier = {conclusion.goal: conclusion.in_full() for conclusion in before}
    changes = tuple(Change(new.goal, earlier.get(new.goal, "not in the case"), new.in_full()) for new in after)
    lines = [
        Line(change.goal, change.before, f" → {change.after}" if change.changed else ", unchanged")
        for change in changes
    ]
    return WhatIf(lines, changes, result)
