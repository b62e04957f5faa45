"""One line for each rule that fired: the answers that it rests on, what it concludes, and how strongly."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.syntax import tree as s
from ..phrases import listed
from .explainer import Explainer
from .figures import two_digits
from .labels import label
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
        return f"{name} is {conclusion.value.text}"
    if conclusion.stance == "never":
        because = rule.clause.written.because
        return f"{name} ruled out: {because.removesuffix('.')}" if because else f"{name} ruled out"
    return f"against {name}" if conclusion.stance else name


def _rule_line(explainer: Explainer, firings: Sequence[st.Firing]) -> Line:
    """A vote for one value of a choice need not say that it is as much against the others."""
    votes = {(x.atom.subject, explainer.value(x)) for x in firings if x.atom.value and not x.conclusion.stance}
    said = [x for x in firings if x.conclusion.stance != "not" or (x.atom.subject, explainer.value(x)) not in votes]
    texts: dict[str, list[str]] = defaultdict(list)
    for rule in sorted(said, key=lambda rule: -explainer.value(rule)):
        texts[two_digits(explainer.value(rule))].append(_conclusion(explainer, rule))
    outcomes = [f"{listed(list(dict.fromkeys(each)))} ({strength})" for strength, each in texts.items()]
    answers = [x.text for x in explainer.answers.behind(explainer, filter(None, [firings[0].premise]))]
    grounds = f"{listed(answers[::-1], _MOST_ANSWERS)} → " if answers else ""
    return Line(f"{firings[0].clause.label}:", reason=f" {grounds}{'; '.join(outcomes)}")


def fired_lines(explainer: Explainer, done: Sequence[Step]) -> list[Line]:
    """For some steps that have just been decided. A number that is now known has a line too."""
    blocks: dict[object, list[st.Firing] | Line] = {}
    for step in done:
        if not isinstance(step, st.About) or (
            (symbol := explainer.symbol(step)).is_implied and symbol.role != "advice"
        ):
            continue
        if isinstance(step, st.Firing) and explainer.fires(step) and not symbol.has_formula and not step.clause.is_fact:
            firings = blocks.setdefault((step.clause, *step.context.binding.values()), [])
            assert isinstance(firings, list)
            firings.append(step)
        elif isinstance(step, st.NumberGoal | st.Let) and not math.isnan(explainer.value(step)):
            is_said = isinstance(step, st.NumberGoal) and any(
                rule in done
                and not (symbol.has_formula or rule.firing.clause.is_fact)
                and (x := rule.firing.formula)
                and explainer.value(x) == explainer.value(step)
                for rule in explainer.setting(step)
            )
            if not is_said:
                blocks[step] = Line(f"{title(explainer.model, step.atom)}:", explainer.figure(step))
    shown = list(blocks.values())
    if (hidden := len(shown) - _MOST_LINES) > 1:
        strength = [max(map(explainer.value, x)) if isinstance(x, list) else 1.0 for x in shown]
        kept = sorted(sorted(range(len(shown)), key=lambda place: -strength[place])[:_MOST_LINES])
        shown = [*(shown[place] for place in kept), Line("", reason=f"and {hidden:,} more; `how` shows them")]
    return [_rule_line(explainer, block) if isinstance(block, list) else block for block in shown]
