"""How the advice and conclusions of two cases differ."""

from typing import NamedTuple

from ..inference.evaluation import Evaluation
from .conclusions import Change, WhatIf, conclusions
from .explainer import Explainer
from .figures import degree, two_digits
from .lines import Line
from .reasons.alerts import is_lacking
from .reasons.wording import title


class _State(NamedTuple):
    label: str
    text: str
    finely: str
    """With more digits, for a change that two would hide."""


def _advice(evaluation: Evaluation, other: Evaluation) -> dict[str, _State]:
    """That which is given; and that of the other case which this one leaves open, which is not to pass for a no."""
    states = {}
    for given in evaluation.advice():
        name, word = f"“{given.text}”", "urgent" if given.urgent else "advised"
        texts = [word if given.certainty == 1 else f"{word}, {x(given.certainty)}" for x in (two_digits, degree)]
        states[name] = _State(name, *texts)
    explainer, unnamed = Explainer(evaluation), evaluation.plan.grounding.unnamed
    undetermined = [
        x for x, step in evaluation.plan.advice.items() if explainer.value(step) <= 0 < explainer.high(step)
    ]
    for given in other.advice():
        name, atom = f"“{given.text}”", other.atom(given.statement)
        alike = (zip(x.arguments, atom.arguments, strict=True) for x in undetermined if x.name == atom.name)
        if any(all(ours == theirs or ours in unnamed for ours, theirs in pairs) for pairs in alike):
            states.setdefault(name, _State(name, "undetermined", "undetermined"))
    return states


def _goals(evaluation: Evaluation) -> dict[str, _State]:
    model, absent = evaluation.engine.model, "does not apply"
    states = {str(atom): _State(title(model, atom), absent, absent) for atom in evaluation.plan.goals}
    for result in conclusions(Explainer(evaluation)):
        lead = "needed, but " if is_lacking(evaluation, result) else ""
        states[result.goal] = _State(result.label, lead + result.in_full(), lead + result.in_full(degree))
    return states


def compare(before: Evaluation, after: Evaluation) -> WhatIf:
    """The advice comes first. A goal that applies to neither case is left out."""
    changes = []
    advice, goals = (_advice(before, after), _advice(after, before)), (_goals(before), _goals(after))
    for (earlier, later), absent in (advice, "not advised"), (goals, "not in the case"):
        for name, state in (later | earlier).items():
            old, new = (side.get(name, _State("", absent, absent)) for side in (earlier, later))
            is_hidden = old.text == new.text and old.finely != new.finely
            if not {old.text, new.text} <= {"does not apply", absent}:
                texts = (old.finely, new.finely) if is_hidden else (old.text, new.text)
                changes.append(Change(name, *texts, state.label))
    lines = [Line(x.label, x.before, f" → {x.after}" if x.changed else ", unchanged") for x in changes]
    return WhatIf(lines, tuple(changes), after)
