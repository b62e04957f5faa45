"""A result as events: its conclusions, its answers, and how it differs from another."""

from collections.abc import Iterable, Iterator, Sequence

from ..explain.conclusions import GoalResult, WhatIf
from ..explain.figures import degree, span
from ..explain.lines import Line
from ..explain.readings import Verdict
from ..phrases import listed
from ..result import Result
from .events import Changes, Conclusions, Event, LineTree, Listing, Notice, Standing

_MOST_NAMED = 16


def conclusion_events(result: Result, sensitivity: float = 0) -> Iterator[Event]:
    found = result.conclusions()
    if not found:
        yield Notice("This case has no goals." if result.plan.model.with_role("goal") else "No goal is declared.")
        return
    idle = [c.goal for c in found if c.verdict is Verdict.NOT_SUPPORTED]
    shown = [c for c in found if c.verdict is not Verdict.NOT_SUPPORTED or len(idle) <= _MOST_NAMED]
    if rows := [row for conclusion in shown for row in _standings(result, conclusion, sensitivity)]:
        yield Conclusions(rows)
    if len(shown) < len(found):
        yield Notice(f"Not supported: {listed(idle, _MOST_NAMED)}.")
    for title, notes in _notes(result, found).items():
        if notes:
            yield from (Notice(title, "heading"), LineTree(notes))


def _standings(result: Result, conclusion: GoalResult, sensitivity: float) -> Iterator[Standing]:
    grades = [(conclusion.verdict, conclusion.shown_grade)]
    if conclusion.values and conclusion.grade:
        grades = [(value, conclusion.values[value]) for value, _ in result.ranked(conclusion.goal, sensitivity)]
    for verdict, grade in grades:
        certainty = degree(grade.certainty) if grade and (grade.certainty or not grade.is_open) else ""
        could_be = span(grade.low, grade.high) if grade and grade.is_open else ""
        yield Standing(conclusion.goal, verdict, conclusion.settled, grade, certainty, could_be)


def _notes(result: Result, found: Sequence[GoalResult]) -> dict[str, list[Line]]:
    """What stands under the table. Goals that have the same thing to say share a line."""

    def grouped(texts: Iterable[str]) -> list[Line]:
        goals: dict[str, list[str]] = {}
        for conclusion, text in zip(found, texts, strict=True):
            if text:
                goals.setdefault(text, []).append(conclusion.goal)
        return [Line(listed(names), reason=f": {text}") for text, names in goals.items()]

    symbols, given = result.plan.model.symbols, result.case.answers
    assumed = [s for s in result.plan.offsets if s not in given and symbols[s.name].default is not None]
    return {
        "Reasons": grouped(c.remark for c in found) + grouped(f"“{c.because}”" if c.because else "" for c in found),
        "Not settled": grouped(
            "" if c.settled else f"needs {listed(c.needs, 12)}" if c.needs else "no answer would settle it"
            for c in found
        ),
        "Not named in the rules": [Line(listed(result.unrecognised, 12))] if result.unrecognised else [],
        "Taken by default": [Line(listed(assumed, 12))] if assumed and result.defaults else [],
    }


def answers_event(result: Result) -> Event:
    from ..explain.reports.answers import answers_table

    rows = answers_table(result).rows
    return Listing(("Input", "Answer"), rows) if rows else Notice("No answers were given.")


def comparison_events(comparison: WhatIf) -> Iterator[Event]:
    if changed := [change for change in comparison.changes if change.changed]:
        yield Changes(changed)
    if same := [change.goal for change in comparison.changes if not change.changed]:
        yield Notice(f"Unchanged: {listed(same, _MOST_NAMED)}." if changed else "No conclusion changes.")
