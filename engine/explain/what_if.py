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


def _advice(evaluation: Evaluation) -> dict[str, _State]:
    states = {}
    for given in evaluation.advice():
        name, word = f"“{given.text}”", "urgent" if given.urgent else "advised"
        texts = [word if given.certainty == 1 else f"{word}, {x(given.certainty)}" for x in (two_digits, degree)]
        states[name] = _State(name, *texts)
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
    for states, absent in (_advice, "not advised"), (_goals, "not in the case"):
        earlier, later = states(before), states(after)
        for name, state in (later | earlier).items():
            old, new = (side.get(name, _State("", absent, absent)) for side in (earlier, later))
            is_hidden = old.text == new.text and old.finely != new.finely
            if not {old.text, new.text} <= {"does not apply", absent}:
                texts = (old.finely, new.finely) if is_hidden else (old.text, new.text)
                changes.append(Change(name, *texts, state.label))
    lines = [Line(x.label, x.before, f" → {x.after}" if x.changed else ", unchanged") for x in changes]
    return WhatIf(lines, tuple(changes), after)
