"""A report as Markdown, for a code review. Users' text is escaped, or is inside a code fence."""

import re
from collections.abc import Iterator, Sequence
from typing import assert_never

from ..lines import Explanation, Line, one_line
from ..plots import Plot, plot_text
from ..reasons.overview import Overview
from .blocks import Block, Chart, Report, Table
from .direction import left_to_right

_BAR_LENGTH = 20
# An underscore inside a word is plain already, as is the colon of a time.
# The others start markup, a link, a mention or an emoji.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|#&~$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)(?![0-5]\d\b)|(?<=www)\.|^[-+=]|^\d+[.)](?= )", re.IGNORECASE
)


def _text(text: str) -> str:
    return left_to_right(_MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", one_line(text).strip()))


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{left_to_right(text)}\n{fence}"


def _table(table: Table, rules: Sequence[str] = ()) -> str:
    """An empty column is left out, unless the `rules` under the headings are given."""
    used = [index for index in range(len(table.headings)) if rules or any(row[index] for row in table.rows)]
    head, *body = ([_text(row[index]) for index in used] for row in (table.headings, *table.rows))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (head, rules or ["---"] * len(used), *body))
    return f"{_text(table.caption)}:\n\n{lines}" if table.caption else lines


def _chart(chart: Chart) -> str:
    """Zero is the line between the two columns of bars."""
    rows: list[tuple[str, ...]] = []
    for bar in chart.bars:
        drawn = "█" * round(_BAR_LENGTH * abs(bar.size)) or ("▏" if bar.size else "")
        rows.append((bar.label, bar.figure, drawn if bar.size < 0 else "", drawn if bar.size > 0 else ""))
    return _table(Table((chart.title, "", "Against", "For"), rows), ("---", "--:", "--:", ":--"))


def _item(heading: str, text: str) -> str:
    return f"- **{_text(heading)}:** {_text(text)}"


def _summary(overview: Overview) -> Iterator[str]:
    yield from (_item(alert.heading, alert.text) for alert in overview.alerts)
    yield from (_item("Advice", advice) for advice in overview.advice)
    for conclusion in overview.conclusions:
        yield _item(conclusion.label, conclusion.outcome)
        yield from (f"  - {heading}: {_text(text)}" for heading, text in conclusion.rows())
    yield from (_item(*row) for row in overview.others)
    yield from (_item("Next", str(step)) for step in overview.next)
    yield from (_item(*row) for row in overview.notes)


def _block(block: Block) -> str:
    match block:
        case str():
            return _text(block)
        case Overview():
            return "\n".join(_summary(block))
        case Chart():
            return _chart(block)
        case Table():
            return _table(block)
        case Explanation():
            return _fenced(str(block))
        case Line():
            return _fenced(str(Explanation([block])))
        case Plot():
            return _fenced(plot_text(block))
        case _:
            assert_never(block)


def document(report: Report) -> str:
    parts = [f"# {_text(report.title)}", "\n".join(_item(*note) for note in report.case)]
    for heading, blocks in filter(None, [*report.opening, report.answers, *report.details]):
        parts += f"## {heading}", *map(_block, blocks)
    return "\n\n".join(filter(None, [*parts, _text(report.provenance)])) + "\n"
