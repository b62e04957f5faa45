"""Comparing a stored trace with what the engine computes now."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...inference.atoms import GroundAtom
from ...language.syntax.words import fold
from ..figures import number
from ..lines import Explanation, Line
from .document import Trace, checksum, rules_hash

_RESULTS = ("value", "low", "high")
_ABSENT = dict.fromkeys(_RESULTS, 0.0)
_MEANING = ("kind", "label", "concludes", "cf", "binding", "operands", "file", "line", "column")


def _same(a: Any, b: Any, slack: float) -> bool:
    """Numbers may differ in their last digits between machines."""
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=slack)
    return fold(a) == fold(b) if isinstance(a, str) and isinstance(b, str) else bool(a == b)


def agree(old: dict[str, Any], new: dict[str, Any], fields: tuple[str, ...] = _RESULTS) -> bool:
    slack = 0.0 if old.get("kind") in ("rule", "conclusion", "choice") else TOLERANCE  # the faintest rule still fires
    return all(_same(old.get(field), new.get(field), slack) for field in fields)


def step_result(step: dict[str, Any], unit: str | None = None) -> str:
    if step.get("date"):
        return str(step["date"])
    value, low, high = (
        "no value" if step[field] is None else f"{number(step[field], digits=10)} {unit or ''}".rstrip()
        for field in _RESULTS
    )
    return value if low == high == value or step["low"] is None else f"{value} (could be {low} to {high})"


def goal_result(trace: Trace, goal: dict[str, Any], unit: str | None = None) -> str:
    if goal.get("applies") is False:
        return "not applicable"
    text = step_result(trace["steps"][goal["step"]], unit)
    text = f"{goal['value']} at {text}" if isinstance(goal["value"], str) else text
    text += ", if it applies" if goal.get("applies", True) is None else ""
    return text if goal["settled"] else f"{text}, unsettled"


def step_key(step: dict[str, Any]) -> tuple[str, ...]:
    """What a step is known by in another run."""
    return step["kind"], fold(step["label"]), fold(step.get("concludes", "")), fold(str(step.get("binding")))


def answer_rows(trace: Trace) -> list[tuple[str, ...]]:
    def text(answer: Any) -> str:
        if isinstance(answer, dict):
            return ", ".join(f"{value} {number(degree, whole=True)}" for value, degree in answer.items())
        return "unknown" if answer is None else answer if isinstance(answer, str) else number(answer, whole=True)

    rows = [(str(GroundAtom(a["input"], tuple(a["arguments"]))), text(a["answer"])) for a in trace["answers"]]
    return [*rows, *((f"{each['input']}, for any other", text(each["others"])) for each in trace.get("lists", ()))]


def step_name(trace: Trace, step: dict[str, Any]) -> str:
    what = step["label"] + (f", for {step['concludes']}" if "concludes" in step else "")
    return f"step {step['id']}, {what} ({trace['rules']['files'][step['file']]['name']}:{step['line']})"


def _says_something(trace: Trace, goal: dict[str, Any]) -> bool:
    return bool(goal["value"] or (goal["value"] is not None and trace["steps"][goal["step"]]["kind"] == "number"))


def advice_result(advice: dict[str, Any]) -> str:
    text = f"{'urgent' if advice['urgent'] else 'given'} at {number(advice['certainty'], digits=10)}"
    return text if advice["settled"] else f"{text}, unsettled"


def changed_conclusions(stored: Trace, fresh: Trace) -> list[str]:
    return [*_changed_advice(stored, fresh), *_changed_goals(stored, fresh)]


def _changed_advice(stored: Trace, fresh: Trace) -> Iterator[str]:
    """A piece of advice is known by its words, since its number depends on the order of the rules."""
    before, now = (
        {advice["text"]: advice for advice in reversed(trace.get("advice", []))} for trace in (stored, fresh)
    )
    for text in reversed(now | before):
        if text not in now:
            yield f"the advice “{text}” is no longer given"
        elif text not in before:
            yield f"the advice “{text}” is new"
        elif not agree(before[text], now[text], ("urgent", "certainty", "settled")):
            yield f"the advice “{text}” was {advice_result(before[text])}, and is now {advice_result(now[text])}"


def _changed_goals(stored: Trace, fresh: Trace) -> Iterator[str]:
    now = {fold(goal["goal"]): goal for goal in fresh["goals"]}
    for old in stored["goals"]:
        if (new := now.pop(fold(old["goal"]), None)) is None:
            # Of a goal about many subjects, those that are 0 need not be listed.
            if _says_something(stored, old) or not old["settled"] or "(" not in old["goal"]:
                yield f"`{old['goal']}` is no longer a goal"
            continue
        steps = stored["steps"][old["step"]], fresh["steps"][new["step"]]
        parts = [
            {fold(trace["steps"][i]["label"]): trace["steps"][i] for i in step["operands"] if step["kind"] == "choice"}
            for trace, step in zip((stored, fresh), steps, strict=True)
        ]
        pairs = ((parts[0].get(name, _ABSENT), parts[1].get(name, _ABSENT)) for name in parts[0] | parts[1])
        moved = [pair for pair in pairs if not agree(*pair)]
        is_alike = agree(old, new, ("value", "settled")) and old.get("applies", True) == new.get("applies", True)
        if not is_alike or not agree(*steps):
            yield f"`{old['goal']}` was {goal_result(stored, old)}, and is now {goal_result(fresh, new)}"
        elif not agree(old, new, ("certainty",)) and "certainty" in old:
            was, became = (number(goal.get("certainty", 0.0)) for goal in (old, new))
            yield f"`{old['goal']}` had certainty {was}, and now has {became}"
        elif moved:
            before, after = moved[0]
            yield f"`{(before | after)['label']}` was {step_result(before)}, and is now {step_result(after)}"
    for new in now.values():
        if _says_something(fresh, new):
            yield f"`{new['goal']}` is a new goal, and is {new['value']}"
        elif not new["settled"]:
            yield f"`{new['goal']}` is a new goal, and is undetermined"


def edits(stored: Trace, fresh: Trace) -> list[str]:
    """How a trace differs from a fresh run of its own rules on its own answers. The first step that differs leads."""
    found = []
    for old, new in zip_longest(stored["steps"], fresh["steps"]):
        if old is None or new is None:
            found.append(
                f"{step_name(stored, old)} is not in a fresh run" if old else f"{step_name(fresh, new)} is missing"
            )
        elif field := next((field for field in _MEANING if not agree(old, new, (field,))), None):
            found.append(
                f"{step_name(stored, old)} has the {field} {old.get(field)}, and a fresh run has {new.get(field)}"
            )
        elif not agree(old, new):
            found.append(
                f"{step_name(stored, old)} is recorded as {step_result(old)}, and recomputes to {step_result(new)}"
            )
        if found:
            break
    found += changed_conclusions(stored, fresh)
    if stored["rules"]["sha256"] != rules_hash(file["text"] for file in stored["rules"]["files"]):
        found.append("the rule text does not match its hash")
    if not found and stored["checksum"] != checksum(stored):
        found.append("every step recomputes, but the checksum shows that something else was edited")
    return found


def differences(stored: Trace, fresh: Trace) -> tuple[str | None, list[str]]:
    """Under other rules: the first step that differs, and the goals that do. Layout and rule order do not count."""
    now = defaultdict(list)
    for step in fresh["steps"]:
        now[step_key(step)].append(step)
    kept = set(map(step_key, stored["steps"]))
    renamed = defaultdict(list)
    for step in fresh["steps"]:
        if step_key(step) not in kept:
            renamed[step["kind"], *step_key(step)[2:]].append(step)
    first = gone = None
    for old in stored["steps"]:
        if (twins := now.get(step_key(old))) and not any(agree(old, new) for new in twins):
            first = f"{step_name(stored, old)} was {step_result(old)}, and is now {step_result(twins[0])}"
            break
        lost = not twins and gone is None and old["kind"] == "rule" and old["value"]
        if lost and not any(agree(old, new) for new in renamed["rule", *step_key(old)[2:]]):
            gone = f"{step_name(stored, old)} was {step_result(old)}, and is no longer there"
    return gone or first, changed_conclusions(stored, fresh)


def as_recorded(trace: Trace) -> Explanation:
    """The goals, answers and steps just as they are stored, for a trace that was edited."""
    goals = [Line(f"“{x['text']}”", advice_result(x), f", from step {x['step']}") for x in trace.get("advice", ())]
    goals += [Line(goal["goal"], str(goal["value"]), f", from step {goal['step']}") for goal in trace["goals"]]
    answers = [Line(name, answer) for name, answer in answer_rows(trace)]
    steps = [
        Line(
            step_name(trace, step),
            step_result(step),
            f", from {', '.join(map(str, step['operands']))}" if step["operands"] else "",
        )
        for step in trace["steps"]
    ]
    return Explanation(
        [
            Line(f"{name}, as recorded", children=part)
            for name, part in (("Goals", goals), ("Answers", answers), ("Steps", steps))
        ]
    )
