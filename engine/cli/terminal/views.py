"""A session's events, drawn on a terminal. Users' text is only ever `Text`, never markup."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from rich.cells import cell_len
from rich.segment import Segment, Segments
from rich.text import Text

from ...calculus.program.primitives import TOLERANCE
from ...dialogue import events as ev
from ...errors import printable
from ...explain.conclusions import Grade
from ...explain.lines import Line, one_line, rows
from ...explain.reasons.overview import Alert
from ...explain.reports.direction import runs
from .console import console

_STYLES = {"guide": "dim", "label": "none", "figure": "bold cyan", "reason": "none", "mark": "yellow", "note": "italic"}
_NOTICE_STYLES: dict[ev.Role, str] = {
    "title": "bold",
    "heading": "bold underline",
    "hint": "dim",
    "warning": "yellow",
    "doubt": "yellow",
    "understood": "dim",
    "settled": "green",
    "review": "dim",
}
_BAR = 10
_HEADING = 10
_MOST_ENTERED = 6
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

    def _print(self, drawn: Text | Segments, crop: bool = True) -> None:
        """On a terminal, invisible marks keep a right-to-left name from reordering its line. A pipe gets none."""
        if self.console.is_terminal and self.console.encoding.startswith("utf"):
            drawn = Segments([x._replace(text=_isolated(x.text)) for x in self.console.render(drawn)])
        self.console.print(drawn, crop=crop)

    def say(self, text: str | Text = "", style: str = "") -> None:
        whole = Text(one_line(text), style) if isinstance(text, str) else text
        for part in whole.wrap(self.console, self.console.width):
            part.rstrip()
            self._print(part)

    def draw(self, events: Iterable[ev.Event]) -> None:
        for event in events:
            match event:
                case ev.Notice(text, role):
                    if role in ("heading", "settled", "review"):
                        self.say()
                    self.say(f"  {text}" if role in ("doubt", "understood") else text, _NOTICE_STYLES.get(role, ""))
                case ev.Ask():
                    self._question(event)
                case ev.Alerts(alerts):
                    self._alerts(alerts)
                case ev.Conclusions():
                    self._overview(event)
                case ev.Changes(changes):
                    changed = [(c.label or c.goal, c.before, Text(one_line(c.after), "bold cyan")) for c in changes]
                    self._table(("Goal", "Before", "After"), changed)
                case ev.Listing():
                    self._table(event.headings, event.rows)
                case ev.LineTree(lines, follows_answer):
                    self._tree(lines, "  " if follows_answer else "")
                case ev.Terms(plot):
                    from ...explain.plots import plot_text

                    self._say_lines(plot_text(plot, self.console.width))
                case ev.RuleText(text):
                    self._rules(text)
                case ev.Help(answers, commands):
                    self._say_lines("\n".join([*answers, ""]))
                    self._table(("Command", ""), commands)
                    self.say()
                    self.say("Tab completes. Where a command is also an answer, begin it with /.", "dim")
                case ev.Fault(text):
                    self.say(f"error: {text}", "red")
                case ev.RuleFaults(diagnostics):
                    self._say_lines("\n".join(map(str, diagnostics)), "red")
                case _:
                    assert_never(event)

    def _question(self, ask: ev.Ask) -> None:
        if ask.entered:
            rows = [f"{', '.join(row[:-1])} = {row[-1]}" for row in ask.entered]
            earlier = [f"{len(rows) - _MOST_ENTERED:,} earlier"] if len(rows) > _MOST_ENTERED + 1 else []
            shown = [*earlier, *rows[-_MOST_ENTERED:]] if earlier else rows
            self._beside(Text(f"  {one_line(ask.label)} so far: ", "dim"), " · ".join(shown), "dim")
            if ask.kept is None:
                self.say("  Give another, or press Enter if there are no more.", "dim")
                return
        self.say()
        self.say(ask.text, "bold")
        for text in filter(None, [ask.help, _hint(ask)]):
            self._beside(Text("  "), text, "italic" if text is ask.help else "dim")

    def _beside(self, lead: Text, text: str | Text, style: str = "") -> None:
        """A text that is too long goes on under its own start."""
        whole = Text(one_line(text), style) if isinstance(text, str) else text
        for place, part in enumerate(whole.wrap(self.console, max(self.console.width - lead.cell_len, _NARROWEST))):
            part.rstrip()
            self._print(Text.assemble(" " * lead.cell_len if place else lead, part))

    def _alerts(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            style = "bold red" if alert.kind == "urgent" else "bold yellow"
            self._beside(Text(f"{alert.heading}: ", style), alert.text, style)

    def _overview(self, event: ev.Conclusions) -> None:
        overview = event.overview
        self._alerts(overview.alerts)
        for text in overview.advice:
            self._beside(Text("Advice: ", "bold"), text, "bold")
        for conclusion in overview.conclusions:
            outcome = one_line(conclusion.outcome), "" if conclusion.result.settled else "yellow"
            self.say(Text.assemble((one_line(conclusion.label), "bold"), ": ", outcome))
            bars = _bars(event.standings[conclusion.result.goal], _BAR if self.console.width >= _WIDE else _BAR // 2)
            under: list[tuple[str, str | Text]] = [*conclusion.rows(), *bars]
            for heading, shown in under:
                self._beside(Text(f"  {heading:<{_HEADING}} ", "dim"), shown)
        for heading, text in overview.others:
            self._beside(Text(f"{heading}: ", "bold"), text)
        for step in overview.next:
            self._beside(Text("Next: ", "bold"), str(step))
        for heading, text in overview.notes:
            self._beside(Text(f"{heading}: ", "dim"), text, "dim")

    def _say_lines(self, text: str, style: str = "") -> None:
        for line in text.split("\n"):
            self.say(line, style)

    def _rules(self, text: str) -> None:
        from rich.syntax import Syntax

        from ...authoring.editor.lexer import RulesLexer

        coloured = Syntax("", RulesLexer(), theme="ansi_dark").highlight(printable(text))
        for line in coloured.split():
            self.say(line)

    def _tree(self, lines: Sequence[Line], margin: str) -> None:
        """A line that is too long goes on under the guides of its tree."""
        width, styles, segments = self.console.width, self._styles, []
        for guide, inner, pieces in rows(lines):
            guide, inner = (_shortened(margin + lead, width - _NARROWEST) for lead in (guide, inner))
            segments.append(Segment(guide, styles["guide"]))
            if len(guide) + sum(cell_len(text) for text, _ in pieces) <= width:
                segments += [Segment(text, styles[role]) for text, role in pieces]
            else:
                whole = Text.assemble(*((text, styles[role]) for text, role in pieces))
                for place, part in enumerate(whole.wrap(self.console, width - len(inner))):
                    part.rstrip()
                    if place:
                        segments += [Segment.line(), Segment(inner, styles["guide"])]
                    segments += part.render(self.console)
            segments.append(Segment.line())
        self._print(Segments(segments), crop=False)

    def _table(self, headings: Sequence[str], body: Iterable[Sequence[str | Text]]) -> None:
        """Empty columns are left out."""
        from rich.table import Column, Table

        cells = [[Text(one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in body]
        used = [index for index in range(len(headings)) if any(row[index] for row in cells)]
        columns = (Column(headings[i], overflow="fold") for i in used)
        gap = 0, 1 + (self.console.width >= _WIDE), 0, 0
        table = Table(*columns, box=None, padding=gap, pad_edge=False, header_style="dim")
        for row in cells:
            table.add_row(*(row[index] for index in used))
        segments = []
        for line in self.console.render_lines(table, pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            segments += [*line[:-1], *(last._replace(text=last.text.rstrip()) for last in line[-1:]), Segment.line()]
        self._print(Segments(segments))


def _isolated(text: str) -> str:
    return "".join(f"\u200e{piece}\u200e" if is_reversed else piece for piece, is_reversed in runs(text))


def _hint(ask: ev.Ask) -> str:
    """It gives the label and the name that `change` takes, where the question's text does not."""
    said = "" if ask.control == "names" else ask.name
    called = [word for word in dict.fromkeys([ask.label, said]) if word and ask.text != f"{word}?"]
    is_plain = len(called) > 1 and not said.endswith(")")  # with arguments, the two would say them twice
    text = f"{called[0]} ({called[1]})" if is_plain else "".join(called[-1:])
    text = f"{text}: {ask.prompt}" if text else ask.prompt
    if ask.kept is not None:
        return f"{text}; Enter keeps {ask.kept}"
    return text if ask.default is None else f"{text}; Enter for {ask.default}"


def _shortened(guide: str, most: int) -> str:
    return guide if len(guide) <= max(most, 4) else "…" + guide[1 - max(most, 4) :]


def _bar(grade: Grade, figure: str, cells: int) -> Text:
    """Solid up to the certainty, and shaded as far as unknown inputs could take it."""
    certainty, low, high = grade
    size = abs(certainty)
    solid = max(1, min(cells - 1, round(size * cells))) if 0 < size < 1 - TOLERANCE else round(size * cells)
    reach = high if certainty > 0 else -low if certainty < 0 else max(high, -low)
    shaded = max(0, round(reach * cells) - solid) if grade.is_open else 0
    rest = "░" * shaded + "·" * (cells - solid - shaded)
    colour = "green" if certainty > 0 else "red"
    return Text.assemble(("█" * solid, colour), (rest, "dim"), f" {figure}" if figure else "")


def _bars(standings: Sequence[ev.Standing], cells: int) -> Iterator[tuple[str, Text]]:
    """Only the first row has a heading."""
    for place, (value, grade, certainty, could_be) in enumerate(standings):
        words = ", ".join(filter(None, [f"{certainty} {one_line(value)}".rstrip(), could_be]))
        yield "" if place else "Certainty", _bar(grade, words, cells)
