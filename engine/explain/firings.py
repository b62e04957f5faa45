"""One line for each rule that fired: the answers that it rests on, what it concludes, and how strongly."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence

from ..calculus.program.primitives import TOLERANCE
from ..inference.atoms import GroundAtom
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.model import Clause
from ..language.syntax import tree as s
from ..phrases import listed
from .explainer import Explainer
from .figures import two_digits
from .labels import described, label
from .lines import Line
from .reasons.wording import title

_MOST_LINES = 14
_MOST_ANSWERS = 3


def _conclusion(explainer: Explainer, rule: st.Firing) -> str:
    name, conclusion = title(explainer.model, rule.atom), rule.conclusion
    if rule.atom.name in explainer.model.advice:
        return explainer.concluded(rule)
    if rule.formula:
        if math.isnan(explainer.value(rule.formula)):
            return f"{name} = {label(rule.formula)}"
        return f"{name} = {explainer.amount(rule.formula, unit=explainer.symbol(rule).unit)}"
    if isinstance(conclusion.value, s.Word) and rule.atom.value is None:
        return f"{name} is {described(conclusion, conclusion.value)}"
    if conclusion.stance == "never":
        because = rule.clause.written.because
        ruling = f"{name} {'ruled out' if explainer.value(rule) >= 1 - TOLERANCE else 'partly ruled out'}"
        return f"{ruling}: {because.removesuffix('.')}" if because else ruling
    return f"against {name}" if conclusion.stance else name


def _rule_line(explainer: Explainer, firings: Sequence[st.Firing]) -> Line:
    """A vote for one value of a choice need not say that it is as much against the others."""
    votes = {(x.atom.subject, explainer.value(x)) for x in firings if x.atom.value and not x.conclusion.stance}
    said = [x for x in firings if x.conclusion.stance != "not" or (x.atom.subject, explainer.value(x)) not in votes]
    outcomes: dict[GroundAtom, list[str]] = defaultdict(list)
    for rule in sorted(said, key=lambda rule: -explainer.value(rule)):
        earlier = outcomes[rule.atom.subject]
        text = rule.atom.value if earlier and not rule.conclusion.stance else None
        earlier.append(f"{text or _conclusion(explainer, rule)} ({two_digits(explainer.value(rule))})")
    clause, premises = firings[0].clause, filter(None, [firings[0].premise])
    answers = [finding.text for finding in explainer.answers.behind(explainer, premises)]
    if len(answers) > _MOST_ANSWERS + 1:
        answers = answers[::-1]  # the latest are the ones to name
    grounds = f"{listed(answers, _MOST_ANSWERS + (len(answers) == _MOST_ANSWERS + 1))} → " if answers else ""
    is_quoted = any(rule.conclusion.stance == "never" for rule in firings)
    because = f" “{clause.written.because}”" if clause.written.because and not is_quoted else ""
    return Line(f"{clause.label}:", reason=f" {grounds}{'; '.join(map(', '.join, outcomes.values()))}{because}")


def _is_written_rule(explainer: Explainer, rule: st.Firing) -> bool:
    """A fact is none, and nor is a declaration's formula or `when`."""
    return not (rule.clause.is_fact or explainer.own_rule(explainer.evaluation.plan.steps[rule.atom]))


def _is_news(explainer: Explainer, step: st.NumberGoal | st.Let, fired: Container[Step]) -> bool:
    """Whether a number has a value that no rule's line gives."""
    if explainer.symbol(step).is_implied:
        return False
    rules = explainer.setting(step) if isinstance(step, st.NumberGoal) else []
    formulas = (rule.firing.formula for rule in rules if rule in fired)
    value = explainer.value(step)
    return not math.isnan(value) and all(formula is None or explainer.value(formula) != value for formula in formulas)


def fired_lines(explainer: Explainer, done: Sequence[Step]) -> list[Line]:
    """For some steps that have just been decided. A number that is now known has a line too."""
    instances: dict[object, list[st.Firing]] = defaultdict(list)
    fired: set[Step] = set()
    shown: list[list[st.Firing] | Line] = []
    strongest: dict[tuple[Clause, GroundAtom], st.Firing] = {}
    for rule in (step for step in done if isinstance(step, st.Firing) and not step.formula):
        key = rule.clause, rule.atom
        strongest[key] = max(strongest.get(key, rule), rule, key=explainer.value)
    for step in done:
        if isinstance(step, st.Firing) and explainer.fires(step) and _is_written_rule(explainer, step):
            if strongest.get((step.clause, step.atom), step).context.binding != step.context.binding:
                continue  # a rule counts once for a conclusion
            firings = instances[step.clause, *step.context.binding.values()]
            shown += [] if firings else [firings]
            firings.append(step)
            fired.add(step)
        elif isinstance(step, st.NumberGoal | st.Let) and _is_news(explainer, step, fired):
            shown.append(Line(f"{title(explainer.model, step.atom)}:", explainer.figure(step)))
    if (hidden := len(shown) - _MOST_LINES) > 1:
        strength = [max(map(explainer.value, x)) if isinstance(x, list) else 1.0 for x in shown]
        kept = sorted(sorted(range(len(shown)), key=lambda place: -strength[place])[:_MOST_LINES])
        shown = [*(shown[place] for place in kept), Line("", reason=f"and {hidden:,} more; `how` shows them")]
    return [_rule_line(explainer, block) if isinstance(block, list) else block for block in shown]
