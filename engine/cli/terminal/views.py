"""Explanations and conclusions, drawn on a terminal. Users' text is only ever `Text`, never markup."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment, Segments
from rich.text import Text

from ...calculus.program.primitives import TOLERANCE
from ...errors import HedgerowError, RuleError, printable
from ...explain.figures import degree, span
from ...explain.lines import Explanation, Line, one_line, rows
from ...explain.readings import Verdict
from ...phrases import listed
from .console import console

if TYPE_CHECKING:
    from ...explain.conclusions import Comparison, GoalResult, Grade
    from ...result import Result

_STYLES = {"guide": "dim", "label": "none", "figure": "bold cyan", "reason": "none", "mark": "yellow", "note": "italic"}
_MOST_IDLE = 16
_BAR = 10
_WIDE = 72
_NARROWEST = 24
_UNWRAPPED = 1000


class Screen:
    """Lines are wrapped for a terminal or at `COLUMNS`, and are left whole in a pipe."""

    def __init__(self) -> None:
        self.console = console()
        if not self.console.is_terminal and "COLUMNS" not in os.environ:
            self.console.width = _UNWRAPPED
        self._styles = {role: self.console.get_style(style) for role, style in _STYLES.items()}

    def say(self, text: str | Text = "", style: str = "") -> None:
        whole = Text(one_line(text), style) if isinstance(text, str) else text
        for part in whole.wrap(self.console, self.console.width):
            part.rstrip()
            self.console.print(part)

    def fault(self, error: HedgerowError) -> None:
        """A refused line is part of the dialogue, so it stays with the rest."""
        lines = str(error).split("\n") if isinstance(error, RuleError) else [f"error: {error}"]
        for line in lines:
            self.say(line, "red")

    def rules(self, text: str) -> None:
        from rich.syntax import Syntax

        from ...authoring.editor.lexer import RulesLexer

        coloured = Syntax("", RulesLexer(), theme="ansi_dark").highlight(printable(text))
        for line in coloured.split():
            self.say(line)

    def heading(self, text: str) -> None:
        self.say()
        self.say(text, "bold underline")

    def tree(self, explanation: Explanation, margin: str = "") -> None:
        """A line that is too long goes on under the guides of its tree."""
        width, styles, segments = self.console.width, self._styles, []
        for guide, inner, pieces in rows(explanation.lines):
            guide, inner = (_shortened(margin + lead, width - _NARROWEST) for lead in (guide, inner))
            segments.append(Segment(guide, styles["guide"]))
            if len(guide) + sum(cell_len(text) for text, _ in pieces) <= width:
                segments += [Segment(text, styles[role]) for text, role in pieces]
            else:
                whole = Text.assemble(*((text, styles[role]) for text, role in pieces))
                for place, part in enumerate(whole.wrap(self.console, width - len(inner))):
                    part.rstrip()
                    segments += [Segment.line(), Segment(inner, styles["guide"])] * bool(place)
                    segments += part.render(self.console)
            segments.append(Segment.line())
        self.console.print(Segments(segments), crop=False)

    def table(self, headings: Sequence[str], body: Iterable[Sequence[str | Text]], whole: str = "") -> None:
        """Empty columns are left out. The column headed `whole` is never wrapped."""
        from rich.table import Column, Table

        cells = [[Text(one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in body]
        used = [index for index in range(len(headings)) if any(row[index] for row in cells)]
        columns = (Column(headings[i], overflow="fold", no_wrap=headings[i] == whole != "") for i in used)
        gap = 0, 1 + (self.console.width >= _WIDE), 0, 0
        table = Table(*columns, box=None, padding=gap, pad_edge=False, header_style="dim")
        for row in cells:
            table.add_row(*(row[index] for index in used))
        segments = []
        for line in self.console.render_lines(table, pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            segments += [*line[:-1], *(last._replace(text=last.text.rstrip()) for last in line[-1:]), Segment.line()]
        self.console.print(Segments(segments))

    def conclusions(self, result: Result, sensitivity: float | None = None) -> None:
        found = result.conclusions()
        if not found:
            self.say("This case has no goals." if result.plan.model.with_role("goal") else "No goal is declared.")
            return
        cells = _BAR if self.console.width >= _WIDE else _BAR // 2
        idle = [c.goal for c in found if c.verdict is Verdict.NOT_SUPPORTED]
        shown = [c for c in found if c.verdict is not Verdict.NOT_SUPPORTED or len(idle) <= _MOST_IDLE]
        if body := [row for conclusion in shown for row in _rows(result, conclusion, sensitivity or 0, cells)]:
            self.table(("Goal", "Conclusion", "Certainty", "Could be"), body, whole="Certainty")
        if len(shown) < len(found):
            self.say(f"Not supported: {listed(idle, _MOST_IDLE)}.")
        for title, notes in _notes(result, found).items():
            if notes:
                self.heading(title)
                self.tree(Explanation(notes))

    def answers(self, result: Result) -> None:
        from ...explain.reports.report import answers_table

        if body := [row[:2] for row in answers_table(result).rows]:
            self.table(("Input", "Answer"), body)
        else:
            self.say("No answers were given.")

    def comparison(self, comparison: Comparison) -> None:
        changed = [(c.goal, c.before, Text(one_line(c.after), "bold cyan")) for c in comparison.changes if c.changed]
        if changed:
            self.table(("Goal", "Before", "After"), changed)
        if same := [change.goal for change in comparison.changes if not change.changed]:
            self.say(f"Unchanged: {listed(same, 16)}." if changed else "No conclusion changes.")


def _shortened(guide: str, most: int) -> str:
    return guide if len(guide) <= max(most, 4) else "…" + guide[1 - max(most, 4) :]


def _bar(grade: Grade, cells: int) -> Text:
    """Solid up to the certainty, and shaded as far as unknown inputs could take it."""
    certainty, low, high = grade
    size = abs(certainty)
    solid = max(1, min(cells - 1, round(size * cells))) if 0 < size < 1 - TOLERANCE else round(size * cells)
    reach = high if certainty > 0 else -low if certainty < 0 else max(high, -low)
    shaded = max(0, round(reach * cells) - solid) if grade.is_open else 0
    rest = "░" * shaded + "·" * (cells - solid - shaded)
    figure = "" if grade.is_open and not size else f" {degree(certainty)}"
    return Text.assemble(("█" * solid, "green" if certainty > 0 else "red"), (rest, "dim"), figure)


def _rows(result: Result, conclusion: GoalResult, sensitivity: float, cells: int) -> list[tuple[str | Text, ...]]:
    grades = [(conclusion.verdict, conclusion.shown_grade)]
    if conclusion.values and conclusion.grade:
        grades = [(value, conclusion.values[value]) for value, _ in result.ranked(conclusion.goal, sensitivity)]
    return [
        (
            "" if place else conclusion.goal,
            Text(one_line(verdict), "" if place else "bold" if conclusion.settled else "yellow"),
            _bar(grade, cells) if grade else "",
            span(grade.low, grade.high) if grade and grade.is_open else "",
        )
        for place, (verdict, grade) in enumerate(grades)
    ]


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
        "Reasons": grouped(c.remark for c in found) + grouped(f"“{c.because}”" * bool(c.because) for c in found),
        "Not settled": grouped(
            "" if c.settled else f"needs {listed(c.needs, 12)}" if c.needs else "no answer would settle it"
            for c in found
        ),
        "Not named in the rules": [Line(listed(result.unrecognised, 12))] if result.unrecognised else [],
        "Taken by default": [Line(listed(assumed, 12))] * bool(assumed and result.defaults),
    }
