"""What a case came to, goal by goal: the data behind the closing table, the JSON and a report's first lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..calculus.degrees import is_point
from ..calculus.program.primitives import TOLERANCE
from ..inference.consulting.relevance import Relevance
from ..inference.planning.steps import Step, firing_of
from .figures import degree, graded, listed, listed_rules, span
from .labels import label
from .lines import Explanation, Line
from .wording import Wording


class Grade(NamedTuple):
    certainty: float
    low: float
    high: float

    @property
    def is_open(self) -> bool:
        return not is_point(self.low, self.high)


@dataclass(frozen=True)
class Conclusion:
    goal: str
    kind: str
    value: float | str | None
    verdict: str
    """The value in words: `acute`, `19.9 %`, `evidence for`, `undetermined`."""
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
        if self.kind == "number" and self.grade and (self.value is None or self.grade.low >= 1 - TOLERANCE):
            return None
        return self.grade

    def __str__(self) -> str:
        grade = self.shown_grade
        parts = [self.verdict]
        if grade and grade.certainty:
            parts.append(f"with certainty {graded(*grade)}" if self.kind == "number" else graded(*grade))
        if self.tied:
            parts.append("in a tie")
        if self.kind == "choice" and not self.settled and self.value is not None:
            parts.append("not settled")
        return ", ".join(parts)

    def _rivals(self) -> list[str]:
        return [f"{name} ({degree(g.certainty)})" for name, g in self.values.items() if g.certainty > 0][1:]

    def in_full(self) -> str:
        """With the other supported values of a choice, and the range of what is undetermined."""
        if self.kind == "yes/no" and self.grade and self.verdict == "undetermined":
            return graded(*self.grade)
        rivals = self._rivals()
        return str(self) + f"; then {listed(rivals, len(rivals))}" * bool(rivals)

    def sentence(self) -> str:
        return "".join(self.sentence_parts())

    def sentence_parts(self) -> tuple[str, str, str]:
        """What comes before the goal's name, the name, and the rest."""
        grade, lead = self.shown_grade, ""
        if self.kind == "yes/no" and self.verdict.startswith("evidence "):
            lead, text = f"There is {self.verdict} ", ""
        elif self.values and grade and not self.settled:
            text = f" leans towards {self.verdict}"
        else:
            text = " has no value" if self.verdict == "no value" else f" is {self.verdict}"
        if grade and grade.certainty and (self.values or self.verdict != "vetoed"):
            text += f", with certainty {degree(grade.certainty)}"
        text += f": {self.remark}." if self.remark else "."
        text += f" “{self.because}”" * bool(self.because)
        rivals = self._rivals()
        text += f" There is also support for {listed(rivals, 4)}." * bool(rivals)
        if not self.settled:
            reach = "It is not settled"
            if grade and grade.is_open:
                reach = f"Its certainty could be {span(grade.low, grade.high)}"
            reach += ", and another value could take the lead" * (self.kind == "choice" and grade is not None)
            text += f" {reach}" + (f"; that depends on {listed(self.needs)}." if self.needs else ".")
        return lead, self.goal, text

    def as_json(self) -> dict[str, Any]:
        def fields(grade: Grade) -> dict[str, Any]:
            return {"certainty": grade.certainty, "range": [grade.low, grade.high]}

        data: dict[str, Any] = {"type": self.kind, "value": self.value}
        if self.kind == "number":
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


def verdict_on(wording: Wording, step: Step) -> str:
    certainty, veto = wording.value(step), wording.veto(step)
    if veto and wording.value(veto) >= 1 - TOLERANCE:
        return "vetoed"
    if wording.is_contradiction(step):
        return "contradictory"
    if not certainty:
        return "not supported" if wording.is_closed(step) else "undetermined"
    if abs(certainty) >= 1 - TOLERANCE and wording.is_closed(step):
        return "certain" if certainty > 0 else "ruled out"
    return "evidence for" if certainty > 0 else "evidence against"


def _number_remark(wording: Wording, step: Step) -> str:
    if wording.value(step) != wording.value(step):
        return wording.why_none(step)
    if not any(map(wording.fires, step.operands)):
        return "" if wording.symbol(step).default is None else "no rule fires, so this is its default"
    rivals = wording.rivals(step)
    return f"a tie with {listed_rules([label(rule) for rule in rivals])}, and the earlier rule counts" if rivals else ""


def _remark(wording: Wording, step: Step) -> str:
    if step.kind == "number":
        return _number_remark(wording, step)
    parts = step.operands if step.kind == "choice" else [step]
    remarks = []
    for part in parts:
        cancels = part is step and not wording.value(part) and wording.sides(part)["not"]
        if wording.veto(part) or wording.is_contradiction(part) or cancels:
            remarks.append(f"{part.statement}: " * (part is not step) + wording.line(part).reason[2:])
    if step.kind == "choice" and (tied := wording.tied(step)):
        remarks.append(f"a tie with {listed(tied)}")
    if step.kind == "choice" and wording.leader(step) is None:
        remarks.append(wording.line(step).reason[2:])
    return "; ".join(remarks)


def _because(wording: Wording, step: Step) -> str:
    if step.kind == "choice":
        return ""
    stance = "not" if step.kind == "conclusion" and wording.value(step) < 0 else ""
    if wording.veto(step):
        stance = "never"
    elif step.kind == "conclusion" and not wording.value(step):
        return ""
    rules = [rule for rule in step.operands if firing_of(rule).conclusion.stance == stance and wording.fires(rule)]
    return (firing_of(wording.strongest(rules)).clause.written.because or "") if rules else ""


def conclusions(wording: Wording) -> list[Conclusion]:
    values, goals = wording.values, wording.evaluation.plan.goals
    relevance = Relevance(wording.model, values)
    unknowns = relevance.unknowns(goals.values())
    order = {name: index for index, name in enumerate(wording.model.symbols)}
    found = []
    for goal, step in goals.items():
        symbol, settled = wording.symbol(step), step.is_settled(values)
        value = wording.evaluation.value(str(goal))
        grade, grades, verdict = None, {}, wording.figure(step)
        if step.kind == "conclusion":
            grade = Grade(*(values[slot] for slot in step.degree))
            verdict = verdict_on(wording, step)
        elif step.kind == "choice":
            pairs = zip(
                symbol.values, (Grade(*(values[slot] for slot in v.degree)) for v in step.operands), strict=True
            )
            grades = dict(sorted(pairs, key=lambda pair: (pair[0] != value, -pair[1].certainty)))
            grade = grades.get(str(value)) if value is not None else None
        elif values[step.detail.certainty]:
            grade = Grade(*(max(values[rule.degree[lane]] for rule in step.operands) for lane in range(3)))
        inputs = [] if settled else sorted(relevance.named(unknowns[step]), key=lambda s: order.get(s.name, len(order)))
        needs, remark = tuple(map(str, inputs)), _remark(wording, step)
        because = _because(wording, step.operands[symbol.values.index(str(value))] if grades and grade else step)
        tied = step.kind == "choice" and bool(values[step.detail.tied])
        found.append(
            Conclusion(str(goal), symbol.kind, value, verdict, settled, grade, grades, remark, because, needs, tied)
        )
    return found


class Change(NamedTuple):
    goal: str
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after


@dataclass(repr=False)
class Comparison(Explanation):
    changes: tuple[Change, ...]
    result: Any
    """The result of the other case."""


def compare(before: Sequence[Conclusion], after: Sequence[Conclusion], result: Any) -> Comparison:
    earlier = {conclusion.goal: conclusion.in_full() for conclusion in before}
    changes = tuple(Change(new.goal, earlier.get(new.goal, "not in the case"), new.in_full()) for new in after)
    lines = [
        Line(change.goal, change.before, f" → {change.after}" if change.changed else ", unchanged")
        for change in changes
    ]
    return Comparison(lines, changes, result)
