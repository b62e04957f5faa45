"""The conclusions of a case as JSON, in the order of the overview. A service writes one for every request."""

from typing import Any

from ...errors import InputError
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.ranking import keeps
from ...language.types import TYPES
from ..conclusions import GoalResult, Grade, conclusions, reasons_of
from ..explainer import Explainer
from ..readout import readout_of
from .alerts import alerts


def _goal(result: GoalResult, sensitivity: float) -> dict[str, Any]:
    goal = result.as_json()
    if result.values:
        best = max(grade.certainty for grade in result.values.values())
        goal["ranked"] = [value for value, grade in result.values.items() if keeps(grade.certainty, best, sensitivity)]
        goal["runner_up"] = None
        if rival := result.runner_up:
            goal["runner_up"] = {"value": rival[0], "certainty": result.values[rival[0]].certainty, "lead": rival[1]}
    return goal


_PLAIN_ENTRY = GoalResult("", TYPES["yes/no"](), 0.0, "", True, Grade(0.0, 0.0, 0.0), {}, "", "", ()).as_json()


def _plain_goals(explainer: Explainer) -> tuple[dict[str, Any], list[st.AtomStep]]:
    """The entries of the goals with only a settled certainty and its reasons to tell, and the steps of the others.

    Filling in a copy is twenty times faster than making a `GoalResult`, and a rulebase can have thousands of these.
    """
    values, goals, others, blank = explainer.values, {}, [], _PLAIN_ENTRY.copy
    for name, step, plain in explainer.readout.goals:
        if plain:
            label, is_worded, certainty_at, low_at, high_at, against_at = plain
            certainty, low = values[certainty_at], values[low_at]
            # Evidence that cancels out, or is certain both ways, leaves a certainty of 0 and gets a remark.
            if low == values[high_at] and (certainty or not values[against_at]):
                goals[name] = entry = blank()
                entry["label"] = label
                entry["value"] = entry["certainty"] = certainty
                entry["range"], entry["reasons"], entry["needs"] = [low, low], [], []
                if is_worded:
                    reasons, because = reasons_of(explainer, step)
                    entry["reasons"], entry["because"] = [reason.as_json() for reason in reasons], because or None
                continue
        others.append(step)
    return goals, others


def _add_findings(evaluation: Evaluation, goals: dict[str, Any]) -> list[dict[str, Any]]:
    """It gives what to find out next."""
    from .gathering import overview

    whole = overview(evaluation)
    for goal in goals.values():
        goal["findings"] = []
    for conclusion in whole.conclusions:
        goal = goals[conclusion.result.goal]
        goal["findings"] = [finding.as_json() for finding in conclusion.findings]
        if conclusion.rival:
            goal["runner_up"]["findings"] = [finding.as_json() for finding in conclusion.rival.findings]
    return [
        {"inputs": list(step.inputs), "decisive": step.decisive, "goals": list(step.goals), "text": str(step)}
        for step in whole.next
    ]


def document(evaluation: Evaluation, sensitivity: float, findings: bool) -> dict[str, Any]:
    if not 0 <= sensitivity <= 100:
        raise InputError(f"a sensitivity is from 0 to 100, not {sensitivity}", code="out-of-range")
    plan, readout = evaluation.plan, readout_of(evaluation.plan)
    explainer = Explainer(evaluation, readout.values(evaluation))
    goals, others = _plain_goals(explainer)
    results, advice = conclusions(explainer, others), evaluation.advice() if plan.advice else []
    if others:
        goals |= {result.goal: _goal(result, sensitivity) for result in results}
        goals = {name: goals[name] for name, *_ in readout.goals if name in goals}
    return {
        "alerts": [alert._asdict() for alert in alerts(explainer, results, advice)],
        "advice": [dict(vars(given)) for given in advice],
        "goals": goals,
        **({"next": _add_findings(evaluation, goals)} if findings else {}),
        "not_applicable": [name for atom in plan.applies if (name := str(atom)) not in goals],
        "unrecognised": evaluation.unrecognised if plan.model.domains else [],
    }
