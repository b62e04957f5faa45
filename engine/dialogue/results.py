"""A result as events: its conclusions, its answers, and how it differs from another."""

from collections.abc import Iterator

from ..explain.conclusions import Grade, WhatIf
from ..explain.reasons.gathering import overview
from ..explain.reasons.overview import Conclusion
from ..explain.reasons.wording import two_digits
from ..phrases import listed
from ..result import Result
from .events import Changes, Conclusions, Event, Listing, Notice, Standing

_MOST_NAMED = 16


def conclusion_events(result: Result, sensitivity: float = 0, weighed: bool = True) -> Iterator[Event]:
    """Unless they are `weighed`, no other answers are tried: findings have no effects, and nothing is next."""
    found, model = overview(result, weighed), result.engine.model
    if not (found.alerts or found.advice or found.conclusions or found.others):
        if model.with_role("goal"):
            yield Notice("No goal applies to this case.")
        else:
            yield Notice("No advice is given." if model.advice else "No goal is declared.")
        if not (found.next or found.notes):
            return
    yield Conclusions(found, {x.result.goal: _standings(result, x, sensitivity) for x in found.conclusions})


def _standings(result: Result, conclusion: Conclusion, sensitivity: float) -> list[Standing]:
    goal = conclusion.result
    if conclusion.grade is None:
        return []
    grades = {"": conclusion.grade}
    if goal.values:
        grades = {value: goal.values[value] for value, _ in result.ranked(goal.goal, sensitivity)}
    if len(grades) == 1 and not conclusion.grade.is_open:
        return []
    return [Standing(value, grade, two_digits(grade.certainty), _reach(grade)) for value, grade in grades.items()]


def _reach(grade: Grade) -> str:
    return f"could be {two_digits(grade.low)} to {two_digits(grade.high)}" if grade.is_open else ""


def answers_event(result: Result) -> Event:
    from ..explain.reports.answers import answers_table

    rows = answers_table(result).rows
    return Listing(("Input", "Answer"), rows) if rows else Notice("No answers were given.")


def comparison_events(comparison: WhatIf) -> Iterator[Event]:
    if changed := [change for change in comparison.changes if change.changed]:
        yield Changes(changed)
    if same := [change.label or change.goal for change in comparison.changes if not change.changed]:
        yield Notice(f"Unchanged: {listed(same, _MOST_NAMED)}." if changed else "No conclusion changes.")
