"""Making the overview of a case."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...calculus.program.primitives import TOLERANCE
from ...inference.atoms import GroundAtom
from ...inference.cases.clock import Today
from ...inference.cases.lists import is_list
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...phrases import listed
from ..conclusions import SIDES, GoalResult, conclusions
from ..explainer import Explainer
from ..labels import label
from ..readings import Verdict
from .alerts import advice_text, alerts, is_lacking
from .answers import Finding, stated_reasons
from .findings import effects, with_unknowns
from .next_steps import next_steps
from .overview import Aside, Conclusion, Overview, Reason, Rival, Row, joined
from .wording import sentence, title, two_digits

_VERDICTS: dict[str, str] = {
    Verdict.CERTAIN: "yes, for certain",
    Verdict.EVIDENCE_FOR: "evidence for it",
    Verdict.EVIDENCE_AGAINST: "evidence against it",
}
_MOST_WEIGHED = 30
"""Later conclusions have the answers behind them, but not their effects."""
_MOST_NAMED = 16
_MOST_SUBJECTS = 6


class _Gatherer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.model = evaluation, evaluation.engine.model
        self.explainer = Explainer(evaluation)
        self.answers = self.explainer.answers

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
            rules = explainer.setting(step)
        else:
            rules = list(filter(explainer.fires, step.operands)) if isinstance(step, st.Belief) else []
        return sorted(rules, key=lambda rule: (rule.firing.conclusion.stance != "never", -explainer.value(rule)))

    def _reason(self, rule: st.RuleStep) -> Reason:
        firing, answers = rule.firing, self.answers.behind(self.explainer, [rule])
        side, because = SIDES[firing.conclusion.stance], " ".join(stated_reasons(self.explainer, rule))
        return Reason(label(rule), side, self.explainer.value(rule), because, tuple(found.text for found in answers))

    def _rival(self, result: GoalResult, leader: st.AtomStep, is_weighed: bool) -> Rival | None:
        if result.runner_up is None:
            return None
        value, lead = result.runner_up
        second = self.evaluation.plan.steps[leader.atom._replace(value=value)]
        return Rival(value, result.values[value].certainty, lead, self._effects(leader, second) if is_weighed else ())

    def conclusion(self, result: GoalResult, goal: st.AtomStep, is_weighed: bool) -> Conclusion:
        step = goal
        if isinstance(goal, st.Choice) and (leader := self.explainer.leader(goal)):
            step = self.evaluation.plan.steps[goal.atom._replace(value=leader)]
        rules = self._rules(step)
        is_stated = self.explainer.own_rule(step) is not None
        reasons = tuple(self._reason(rule) for rule in rules if not is_stated)
        if result.verdict is Verdict.VETOED:
            rules = [rule for rule in rules if rule.firing.conclusion.stance == "never"]
        has_none = isinstance(step, st.Choice) or result.value is None
        behind = tuple(self.answers.behind(self.explainer, [step] if has_none else rules or [step]))
        has_effects = is_weighed and isinstance(step, st.Belief) and result.verdict is not Verdict.VETOED
        findings = self._effects(step) if has_effects else ()
        has_lead = bool(result.value) if isinstance(goal, st.Belief) else result.value is not None
        if isinstance(goal, st.NumberGoal) and self.evaluation.case.subjects:
            has_lead = False  # a count of nothing rests on a list that was given as empty
        is_unfounded = has_lead and not (behind or findings or result.remark) and bool(self.evaluation.plan.offsets)
        outcome = _outcome(result, is_unfounded)
        name, rival = title(self.model, goal.atom), self._rival(result, step, is_weighed)
        asides = tuple(self._asides(goal, step))
        return Conclusion(
            result, name, str(step.atom), outcome, reasons, findings or behind, rival, is_unfounded, asides
        )

    def _asides(self, goal: st.AtomStep, leading: st.AtomStep) -> Iterator[Aside]:
        """The outcome quotes the vetoes that hold something down, so those are left out."""
        for step in goal.operands if isinstance(goal, st.Choice) else [goal]:
            if not isinstance(step, st.Belief):
                continue
            is_quoted = self.explainer.veto(step) is not None
            for rule in filter(self.explainer.fires, self.explainer.readout.worded(step)):
                side = SIDES[rule.firing.conclusion.stance]
                is_said = is_quoted if side == "veto" else step is leading
                if not is_said and (because := rule.firing.clause.written.because):
                    yield Aside(step.atom.value, side, because)

    def named(self, goals: Sequence[st.AtomStep]) -> str:
        """A goal that is here for many subjects is named once."""
        counts, names = Counter(goal.atom.name for goal in goals), {}
        totals = Counter(atom.name for atom in self.evaluation.plan.goals)
        for atom in (goal.atom for goal in goals):
            name = title(self.model, atom)
            if counts[atom.name] > _MOST_SUBJECTS:
                nouns = (self.model.domains[atom.name, place].noun for place in range(len(atom.arguments)))
                which = "every" if counts[atom.name] == totals[atom.name] else "every other"
                name = f"{self.model.symbols[atom.name].caption} ({which} {' and '.join(dict.fromkeys(nouns))})"
            names[name] = name
        return listed(list(names), _MOST_NAMED)

    def notes(self) -> Iterator[Row]:
        evaluation, symbols = self.evaluation, self.model.symbols
        if names := evaluation.unrecognised:
            yield Row("Not named in the rules", listed(names, len(names)))
        left_out = (atom for atom in evaluation.plan.offsets if atom not in evaluation.case.answers)
        assumed: dict[str, list[GroundAtom]] = defaultdict(list)
        for atom in left_out if evaluation.defaults else ():
            if symbols[atom.name].default is not None and symbols[atom.name] not in evaluation.case.lists:
                assumed[atom.name].append(atom)
        answers = evaluation.case.answers
        if converted := [(x, text) for x in answers if (text := symbols[x.name].type.conversion(answers[x]))]:
            yield Row("Converted", joined([f"{title(self.model, x)} {text}" for x, text in converted], _MOST_NAMED))
        days = {atom: answer for atom, answer in answers.items() if isinstance(answer, Today)}
        texts = [f"{title(self.model, atom)}: {symbols[atom.name].type.text(day)}" for atom, day in days.items()]
        for name, atoms in assumed.items():
            default = symbols[name].type.text(symbols[name].default_answer)
            if is_list(symbols[name]):
                is_begun = any(atom.name == name for atom in evaluation.case.answers)
                texts.append(f"{symbols[name].caption}: {'no others' if is_begun else 'none'}")
            elif len(atoms) > _MOST_SUBJECTS:
                texts.append(f"{symbols[name].caption}: {default}, where not given")
            else:
                texts += [f"{title(self.model, atom)}: {default}" for atom in atoms]
        if texts:
            yield Row("Taken by default", joined(texts, _MOST_NAMED))


def _outcome(result: GoalResult, is_unfounded: bool) -> str:
    grade, text = result.shown_grade, _VERDICTS.get(result.verdict, result.verdict)
    if result.verdict is Verdict.VETOED:
        return sentence(result.remark)
    if result.values and grade and not result.settled:
        text = f"leans towards {text}"
    if grade and grade.certainty and (abs(grade.certainty) < 1 - TOLERANCE or not result.settled):
        text += f" (certainty {two_digits(grade.certainty)})"
    text = sentence(f"{text}; {result.remark}" if result.remark else text)
    if is_unfounded:
        text += " This rests on no answer."
    if result.settled or result.verdict is Verdict.NO_VALUE:
        return text
    if not result.needs:
        return f"{text} No further answer would settle it."
    return text if result.verdict is Verdict.UNDETERMINED else f"{text} Not settled."


def overview(evaluation: Evaluation, weighed: bool = True) -> Overview:
    """Unless it is `weighed`, it tries no other answers: findings have no effects, and nothing is `next`."""
    gatherer = _Gatherer(evaluation)
    explainer, goals = gatherer.explainer, {str(atom): step for atom, step in evaluation.plan.goals.items()}
    results, advice = conclusions(explainer), evaluation.advice()
    shown: list[Conclusion] = []
    others: dict[str, list[st.AtomStep]] = {Verdict.UNDETERMINED: [], Verdict.NOT_SUPPORTED: []}
    for result in results:
        goal = goals[result.goal]
        parts = goal.operands if isinstance(goal, st.Choice) else [goal]
        has_evidence = any(any(map(explainer.fires, part.operands)) for part in parts if isinstance(part, st.Belief))
        is_stuck = not (result.settled or result.needs)
        if isinstance(result.verdict, Verdict) and result.verdict in others and not (has_evidence or is_stuck):
            is_nobody = result.settled and not evaluation.plan.grounding.unnamed.keys().isdisjoint(goal.atom.arguments)
            if not (is_nobody or is_lacking(evaluation, result)):
                others[result.verdict].append(goal)
        else:
            shown.append(gatherer.conclusion(result, goal, weighed and len(shown) < _MOST_WEIGHED))
    waiting = [goals[result.goal] for result in results if result.needs]
    ahead = tuple(next_steps(explainer, waiting)) if weighed else ()
    return Overview(
        tuple(alerts(explainer, results, advice, [name for step in ahead for name in step.inputs])),
        tuple(advice_text(explainer, given) for given in advice if not given.urgent),
        tuple(shown),
        tuple(Row(verdict.capitalize(), gatherer.named(steps)) for verdict, steps in others.items() if steps),
        ahead,
        tuple(gatherer.notes()),
    )
