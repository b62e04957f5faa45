"""A report as Markdown, for a code review. Users' text is escaped, or is inside a code fence."""

import re
from itertools import groupby

from ..conclusions import GoalResult
from ..lines import Explanation, Line, one_line
from ..plots import Plot, plot_text
from .report import Block, Report, Table

# An underscore inside a word is plain already. The others start markup, a link, a mention or an emoji.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|#&~$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|^\d+[.)](?= )", re.IGNORECASE
)


def _text(text: str) -> str:
    return _MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", one_line(text).strip())


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _block(block: Block) -> str:
    match block:
        case GoalResult():
            return f"- {_text(block.sentence())}"
        case Table(headings, rows):
            cells = [[_text(cell) for cell in row] for row in (headings, *rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], ["---"] * len(headings), *cells[1:]))
        case Line():
            return _fenced(str(Explanation([block])))
        case Plot():
            return _fenced(plot_text(block))
    return _text(block)


def document(report: Report) -> str:
    parts = [f"# {_text(report.title)}"]
    for heading, blocks in report.sections:
        parts.append(f"## {heading}")
        for kind, run in groupby(blocks, type):
            parts.append(("\n" if kind is GoalResult else "\n\n").join(map(_block, run)))
    return "\n\n".join([*parts, _text(report.provenance)]) + "\n"
