"""Text, tables and proofs as HTML fragments, with no script and no style of their own.

Users' text reaches a page only through `text` and `name`.
"""

import math
from collections.abc import Iterable
from html import escape
from itertools import islice

from ..lines import Line, one_line, rows
from .blocks import Table
from .direction import runs

_OPEN_LEVELS = 3
_MOST_OPEN_ROWS = 30


def attribute(words: str) -> str:
    return escape(one_line(words))


def text(words: str) -> str:
    """Our words and arithmetic, which may have users' names among them."""
    return "".join(f"<bdi>{escape(x)}</bdi>" if is_reversed else escape(x) for x, is_reversed in runs(one_line(words)))


def name(words: str) -> str:
    """What a user wrote from end to end, and so is read in its own direction."""
    return attribute(words) if words.isascii() else f"<bdi>{attribute(words)}</bdi>"


def table(data: Table) -> str:
    """An empty column is left out. Each cell carries its heading, for a screen too narrow for columns."""
    used = [(index, heading) for index, heading in enumerate(data.headings) if any(row[index] for row in data.rows)]
    head = "".join(f'<th scope="col">{text(heading)}</th>' for _, heading in used)
    openings = [(index, f'<td data-heading="{attribute(heading)}">') for index, heading in used]
    cells = ("".join(f"{opening}{text(row[index])}</td>" for index, opening in openings) for row in data.rows)
    body = "\n".join(f"<tr>{row}</tr>" for row in cells)
    caption = f"<caption>{text(data.caption)}</caption>" if data.caption else ""
    kind = ' class="wide"' if len(used) > 2 else ""
    return f"<table{kind}>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _branch(line: Line, open_levels: float) -> str:
    row = "".join(f'<span class="{role}">{text(piece)}</span>' for piece, role in line.parts())
    row += f'<span class="note">{text(line.note)}</span>' if line.note else ""
    if not line.children:
        return f'<div class="leaf">{row}</div>'
    children = "".join([_branch(child, open_levels - 1) for child in line.children])
    state = " open" if open_levels > 0 else ""
    return f'<details{state}><summary>{row}</summary><div class="below">{children}</div></details>'


def tree(line: Line) -> str:
    """A short one is open throughout."""
    is_long = any(islice(rows([line]), _MOST_OPEN_ROWS, None))
    return f'<div class="tree">{_branch(line, _OPEN_LEVELS if is_long else math.inf)}</div>'


def proof(lines: Iterable[Line]) -> str:
    """Trees, under a box that opens every row at once."""
    box = '<label class="open-all"><input type="checkbox"> Open every step</label>'
    return f'<div class="proof">{box}{"".join(map(tree, lines))}</div>'
