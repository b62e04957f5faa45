"""What a case came to, goal by goal: the data behind the overview and the JSON."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, assert_never

from ..calculus.degrees import is_point
from ..calculus.program.primitives import TOLERANCE
from ..inference.atoms import GroundAtom
from ..inference.consulting.relevance import Relevance
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.types.value_type import ValueType
from ..phrases import listed
from .explainer import Explainer
from .figures import graded, two_digits
from .labels import label, listed_rules
from .lines import Explanation
from .readings import Verdict
from .reasons.answers import stated_reasons
from .reasons.questions import series_of
from .reasons.wording import title

Side: TypeAlias = Literal["for", "against", "veto"]
SIDES: dict[str, Side] = {"": "for", "not": "against", "never": "veto"}


class Because(NamedTuple):
    """What a rule that fired gives as its reason."""

    rule: str
    side: Side
    strength: float
    because: str

    def as_json(self) -> dict[str, Any]:
        return {"rule": self.rule, "side": self.side, "strength": self.strength, "because": self.because}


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
    """A `Verdict`, or else the value in words: `acute`, `19.9 %`, `3 to 9`."""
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
    label: str = ""
    applies: bool | None = True
    """None while its `when` is undetermined."""
    reasons: tuple[Because, ...] = ()
    """Every `because` of a rule that fired for it, against it or to veto it, the strongest first."""
    interval: tuple[float, float] | None = None
    """What a formula that is still open could come to."""

    @property
    def shown_grade(self) -> Grade | None:
        """A number's is shown only beside a value, and only if it is below 1."""
        if self.type.is_quantity and self.grade and (self.value is None or self.grade.low >= 1 - TOLERANCE):
            return None
        return self.grade

    @property
    def runner_up(self) -> tuple[str, float] | None:
        """The second value of a choice, if it has support, and how far it is behind."""
        if len(self.values) < 2 or self.grade is None:
            return None
        value, grade = list(self.values.items())[1]
        return (value, 0.0 if self.tied else self.grade.certainty - grade.certainty) if grade.certainty > 0 else None

    def text(self, figure: Callable[[float], str] = two_digits) -> str:
        if self.verdict is Verdict.VETOED:
            return self.remark
        grade, parts = self.shown_grade, [self.verdict]
        if grade and grade.certainty:
            parts.append(f"{'with certainty ' if self.type.is_quantity else ''}{graded(*grade, figure)}")
        if self.tied:
            parts.append("in a tie")
        if self.values and not self.settled and self.value is not None:
            parts.append("not settled")
        return ", ".join(parts)

    def __str__(self) -> str:
        return self.text()

    def in_full(self, figure: Callable[[float], str] = two_digits) -> str:
        """With the other supported values of a choice, and the range of what is undetermined."""
        if self.type.is_condition and self.grade and self.verdict is Verdict.UNDETERMINED:
            return graded(*self.grade, figure)
        rivals = [f"{name} ({figure(g.certainty)})" for name, g in self.values.items() if g.certainty > 0][1:]
        return f"{self.text(figure)}; then {listed(rivals, len(rivals))}" if rivals else self.text(figure)

    def as_json(self) -> dict[str, Any]:
        def fields(grade: Grade) -> dict[str, Any]:
            return {"certainty": grade.certainty, "range": [grade.low, grade.high]}

        data: dict[str, Any] = {"type": self.type.kind, "label": self.label, "value": self.value}
        if self.type.is_quantity:
            data["certainty"] = self.grade.certainty if self.grade else 0.0
            data |= {"unit": self.type.unit, "interval": self.interval and list(self.interval)}
        elif self.grade:
            data |= fields(self.grade)
        if self.values:
            data |= {"values": {name: fields(grade) for name, grade in self.values.items()}, "tie": self.tied}
        return data | {
            "settled": self.settled,
            "applies": self.applies,
            "remark": self.remark or None,
            "because": self.because or None,
            "reasons": [reason.as_json() for reason in self.reasons],
            "needs": list(self.needs),
        }


def _number_remark(explainer: Explainer, step: st.NumberGoal, waits: bool) -> str:
    if explainer.value(step) != explainer.value(step):
        return "" if waits else explainer.why_none(step)
    if not explainer.values[step.combined.strongest]:
        return "" if explainer.symbol(step).default is None else "no rule fires, so this is its default"
    rivals = explainer.rivals(step)
    return f"a tie with {listed_rules(rivals)}, and the earlier rule counts" if rivals else ""


def _overruling(explainer: Explainer, step: Step) -> str:
    if not isinstance(step, st.Belief):
        return ""
    if veto := explainer.veto(step):
        return explainer.ruling(step, veto)
    return "the evidence is certain both for and against" if explainer.is_contradiction(step) else ""


def _remark(explainer: Explainer, step: st.AtomStep, waits: bool) -> str:
    """A goal that `waits` for an answer needs no other excuse for having no value."""
    match step:
        case st.NumberGoal():
            return _number_remark(explainer, step, waits)
        case st.Belief():
            cancels = not explainer.value(step) and explainer.values[step.evidence.against.value]
            return _overruling(explainer, step) or ("the evidence for and against cancels out" if cancels else "")
        case st.Choice():
            remarks = [f"a tie with {listed(explainer.tied(step))}"] if explainer.values[step.leader.tied] else []
            if explainer.leader(step) is None:
                remarks.append(explainer.why_no_leader(step) if waits else "no value has support")
            for name, value in zip(explainer.symbol(step).values, step.operands, strict=True):
                if text := _overruling(explainer, value):
                    remarks.append(f"{name} is {text}" if explainer.veto(value) else f"for {name}, {text}")
            return "; ".join([*(remark.removesuffix(".") for remark in remarks[:-1]), *remarks[-1:]])
        case st.Input() | st.Let() | st.Membership():
            return ""
        case _:
            assert_never(step)


def reasons_of(explainer: Explainer, step: st.AtomStep) -> tuple[tuple[Because, ...], str]:
    """Every `because` that fired, and the strongest of those on the side that prevails."""
    if not isinstance(step, st.Belief | st.NumberGoal):
        return (), ""
    values = explainer.values
    rules = [rule for rule in explainer.readout.worded(step) if values[rule.lanes[0]] > 0]
    if not rules:
        return (), ""
    if isinstance(step, st.NumberGoal):
        setting = set(explainer.setting(step))
        rules, side = [rule for rule in rules if rule in setting], "for"
    else:
        certainty = explainer.value(step)
        side = "veto" if explainer.veto(step) else "for" if certainty > 0 else "against" if certainty else ""
    reasons = [
        Because(label(rule), SIDES[rule.firing.conclusion.stance], values[rule.lanes[0]], because)
        for rule in rules
        for because in stated_reasons(explainer, rule)
    ]
    reasons.sort(key=lambda reason: -reason.strength)
    return tuple(reasons), next((reason.because for reason in reasons if reason.side == side), "")


def needs_of(explainer: Explainer, steps: list[st.AtomStep]) -> dict[Step, list[GroundAtom]]:
    """The unknown inputs that could change each of some steps, in the order declared."""
    if not steps:
        return {}
    relevance = Relevance(explainer.model, explainer.values)
    unknowns = relevance.unknowns(steps)
    order = {name: index for index, name in enumerate(explainer.model.symbols)}
    in_order = {
        bits: sorted(relevance.named(bits), key=lambda x: order.get(x.name, len(order)))
        for bits in {unknowns[step] for step in steps}
    }
    return {step: in_order[unknowns[step]].copy() for step in steps}


def conclusions(explainer: Explainer, among: Iterable[st.AtomStep] | None = None) -> list[GoalResult]:
    """Those of the goals, or of some of them, less any that do not apply."""
    values = explainer.values
    among = explainer.evaluation.plan.goals.values() if among is None else among
    goals = [step for step in among if explainer.applies(step) is not False]
    needs = needs_of(explainer, [step for step in goals if not step.is_settled(values)])
    shown = {x: str(series_of(explainer.evaluation, x) or x) for x in set().union(*needs.values())}

    def grade_of(step: Step) -> Grade:
        certainty, low, high = step.degree
        return Grade(values[certainty], values[low], values[high])

    def result(step: st.AtomStep) -> GoalResult:
        goal, symbol, leading = str(step.atom), explainer.symbol(step), step
        value, waits = explainer.evaluation.value(goal), bool(needs.get(step))
        grade, grades, interval = None, {}, None
        if isinstance(step, st.Belief):
            grade = grade_of(step)
        elif isinstance(step, st.Choice):
            pairs = zip(symbol.values, map(grade_of, step.operands), strict=True)
            grades = dict(sorted(pairs, key=lambda pair: (pair[0] != value, -pair[1].certainty)))
            if value is not None:
                grade, leading = grades[str(value)], step.operands[symbol.positions[str(value)]]
        elif isinstance(step, st.NumberGoal):
            if (certainty := values[step.certainty]) and step in needs:
                grade = Grade(*map(max, zip(*map(grade_of, explainer.behind(step)), strict=True)))
            elif certainty:
                grade = Grade(certainty, certainty, certainty)
            if value is None and (low := values[step.lanes[1]]) == low:
                interval = low, explainer.high(step)
        verdict = explainer.verdict(step) if isinstance(step, st.Belief) else explainer.figure(step)
        reasons, because = reasons_of(explainer, leading)
        return GoalResult(
            goal,
            symbol.type,
            value,
            Verdict.NO_VALUE if verdict is Verdict.UNDETERMINED and symbol.type.is_quantity and not waits else verdict,
            step not in needs,
            grade,
            grades,
            _remark(explainer, step, waits),
            because,
            tuple({shown[x]: None for x in needs[step]}) if waits else (),
            isinstance(step, st.Choice) and bool(values[step.leader.tied]),
            title(explainer.model, step.atom),
            explainer.applies(step),
            reasons,
            interval,
        )

    return [result(step) for step in goals]


class Change(NamedTuple):
    goal: str
    """Its name, or a sentence of advice in quotes."""
    before: str
    after: str
    label: str = ""

    @property
    def changed(self) -> bool:
        return self.before != self.after


@dataclass(repr=False)
class WhatIf(Explanation):
    changes: tuple[Change, ...]
    result: Any
    """The result of the other case."""
