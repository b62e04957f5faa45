"""Making the overview of a case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from ...calculus.program.primitives import TOLERANCE
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...phrases import listed
from ..conclusions import GoalResult, conclusions
from ..explainer import Explainer
from ..labels import label
from ..readings import Verdict
from .findings import Answers, Finding, effects, setting_rules, with_unknowns
from .missing import Missing, missing_for
from .overview import Conclusion, Next, Overview, Reason, Rival, Row
from .wording import title, two_digits

_SIDES: dict[str, Literal["for", "against", "veto"]] = {"": "for", "not": "against", "never": "veto"}
_VERDICTS: dict[str, str] = {
    Verdict.CERTAIN: "yes, for certain",
    Verdict.EVIDENCE_FOR: "evidence for it",
    Verdict.EVIDENCE_AGAINST: "evidence against it",
}
_MOST_WEIGHED = 30
"""Later conclusions have the answers behind them, but not their effects."""
_MOST_NAMED = 16


def sentence(text: str) -> str:
    return text if text.rstrip("”\"')").endswith((".", "!", "?")) else f"{text}."


class _Gatherer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.model = evaluation, evaluation.engine.model
        self.explainer, self.answers = Explainer(evaluation), Answers(evaluation)

    @cached_property
    def general(self) -> Evaluation:
        return with_unknowns(self.evaluation)

    def _effects(self, step: st.AtomStep, against: st.AtomStep | None = None) -> tuple[Finding, ...]:
        steps = self.general.plan.steps
        return tuple(effects(self.general, self.answers, steps[step.atom], against and steps[against.atom]))

    def _rules(self, step: st.AtomStep) -> list[st.RuleStep]:
        """Those that fired, vetoes first and then the strongest."""
        explainer = self.explainer
        if isinstance(step, st.NumberGoal):
            rules = setting_rules(explainer, step)
        else:
            rules = list(filter(explainer.fires, step.operands)) if isinstance(step, st.Belief) else []
        return sorted(rules, key=lambda rule: (rule.firing.conclusion.stance != "never", -explainer.value(rule)))

    def _reason(self, rule: st.RuleStep) -> Reason:
        firing, answers = rule.firing, self.answers.behind(self.explainer, [rule])
        side, because = _SIDES[firing.conclusion.stance], firing.clause.written.because or ""
        return Reason(label(rule), side, self.explainer.value(rule), because, tuple(found.text for found in answers))

    def _rival(self, result: GoalResult, leader: st.AtomStep, is_weighed: bool) -> Rival | None:
        """The second value, if it has support or could yet take the lead."""
        if len(result.values) < 2 or result.grade is None:
            return None
        value, grade = list(result.values.items())[1]
        if grade.certainty <= 0 and (len(result.values) == 2 or not grade.certainty):
            return None
        second = self.evaluation.plan.steps[leader.atom._replace(value=value)]
        lead = 0.0 if result.tied else result.grade.certainty - grade.certainty
        return Rival(value, grade.certainty, lead, self._effects(leader, second) if is_weighed else ())

    def conclusion(self, result: GoalResult, goal: st.AtomStep, is_weighed: bool) -> Conclusion:
        step = goal
        if isinstance(goal, st.Choice) and (leader := self.explainer.leader(goal)):
            step = self.evaluation.plan.steps[goal.atom._replace(value=leader)]
        rules = self._rules(step)
        reasons = tuple(map(self._reason, rules))
        if result.verdict is Verdict.VETOED:
            rules = [rule for rule in rules if rule.firing.conclusion.stance == "never"]
        behind = tuple(self.answers.behind(self.explainer, rules or [step]))
        has_effects = is_weighed and isinstance(step, st.Belief) and result.verdict is not Verdict.VETOED
        findings = self._effects(step) if has_effects else ()
        is_unfounded = bool(result.value) and not (behind or findings)
        outcome = _outcome(result, reasons, is_unfounded)
        name, rival = title(self.model, goal.atom), self._rival(result, step, is_weighed)
        return Conclusion(result, name, str(step.atom), outcome, reasons, findings or behind, rival, is_unfounded)

    def next(self, goals: Sequence[st.AtomStep], is_alone: bool) -> Iterator[Next]:
        waiting: dict[str, list[tuple[str, Missing]]] = defaultdict(list)
        for goal, needs in zip(goals, missing_for(self.evaluation, goals), strict=True):
            for need in needs:
                waiting[need.input].append((title(self.model, goal.atom), need))
        groups: dict[tuple[bool, tuple[str, ...]], list[Missing]] = defaultdict(list)
        for pairs in sorted(waiting.values(), key=lambda pairs: min(need.rank for _, need in pairs)):
            decisive = any(need.decisive for _, need in pairs)
            groups[decisive, tuple(name for name, need in pairs if need.decisive == decisive)].append(pairs[0][1])
        for (decisive, names), needs in groups.items():
            what = "the conclusion" if is_alone else listed(names)
            alone = "this alone" if len(needs) == 1 else "any one of these"
            effect = f"{alone} could change {what}" if decisive else f"could help to settle {what}"
            yield Next(tuple(x.input for x in needs), tuple(x.label for x in needs), names, decisive, effect)

    def notes(self) -> Iterator[Row]:
        evaluation, symbols = self.evaluation, self.model.symbols
        if names := evaluation.unrecognised:
            yield Row("Not named in the rules", listed(names, len(names)))
        left_out = (atom for atom in evaluation.plan.offsets if atom not in evaluation.case.answers)
        assumed = [title(self.model, atom) for atom in left_out if symbols[atom.name].default is not None]
        if assumed and evaluation.defaults:
            yield Row("Taken by default", listed(assumed, _MOST_NAMED))


def _outcome(result: GoalResult, reasons: Sequence[Reason], is_unfounded: bool) -> str:
    grade, text = result.shown_grade, _VERDICTS.get(result.verdict, result.verdict)
    if result.verdict is Verdict.VETOED:
        vetoes = (reason.because or str(reason) for reason in reasons if reason.side == "veto")
        return f"ruled out: {' '.join(dict.fromkeys(map(sentence, vetoes)))}"
    if result.values and grade and not result.settled:
        text = f"leans towards {text}"
    if grade and grade.certainty and (abs(grade.certainty) < 1 - TOLERANCE or not result.settled):
        text += f" (certainty {two_digits(grade.certainty)})"
    text = sentence(f"{text}: {result.remark}" if result.remark else text)
    if is_unfounded:
        text += " This rests on no answer."
    return text if result.settled else f"{text} Not settled."


def overview(evaluation: Evaluation, weighed: bool = True) -> Overview:
    """Unless it is `weighed`, it tries no other answers: findings have no effects, and nothing is `next`."""
    gatherer, goals = _Gatherer(evaluation), list(evaluation.plan.goals.values())
    shown: list[Conclusion] = []
    others: dict[Verdict, list[str]] = {Verdict.UNDETERMINED: [], Verdict.NOT_SUPPORTED: []}
    results = conclusions(gatherer.explainer)
    for result, goal in zip(results, goals, strict=True):
        has_evidence = isinstance(goal, st.Belief) and any(map(gatherer.explainer.fires, goal.operands))
        if isinstance(result.verdict, Verdict) and result.verdict in others and not has_evidence:
            others[result.verdict].append(title(gatherer.model, goal.atom))
        else:
            shown.append(gatherer.conclusion(result, goal, weighed and len(shown) < _MOST_WEIGHED))
    rows = tuple(Row(verdict.capitalize(), listed(names, _MOST_NAMED)) for verdict, names in others.items() if names)
    unsettled = [goal for result, goal in zip(results, goals, strict=True) if not result.settled]
    ahead = tuple(gatherer.next(unsettled, len(goals) == 1)) if weighed and unsettled else ()
    return Overview((), (), tuple(shown), rows, ahead, tuple(gatherer.notes()))
