"""An explanation as data: a tree of lines, which the terminal, Markdown and HTML views all draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import printable


@dataclass(slots=True)
class Line:
    """Read as `label  figure reason   ← mark`, with `note` below it."""

    label: str
    figure: str = ""
    reason: str = ""
    """It follows the figure directly, so it begins with its own comma, colon or space."""
    mark: str = ""
    note: str = ""
    children: list[Line] = field(default_factory=list)

    def parts(self) -> list[tuple[str, str]]:
        """Each piece of text, with the name of its field."""
        gap = "" if not (self.label and self.figure) else " " if self.label.endswith(":") else "  "
        pieces = [(self.label, "label"), (gap + self.figure, "figure"), (self.reason, "reason")]
        pieces.append((f"   ← {self.mark}" if self.mark else "", "mark"))
        return [(one_line(text), role) for text, role in pieces if text]

    def __str__(self) -> str:
        return "".join(text for text, _ in self.parts())

    def inline(self) -> str:
        """For running text, where spaces alone would not part the label from the figure."""
        text = one_line(" → ".join(filter(None, [self.label.removesuffix(":"), self.figure])) + self.reason)
        return f"{text} ({'; '.join(child.inline() for child in self.children)})" if self.children else text


def one_line(text: str) -> str:
    """Users' text cannot start a line of its own, where it could pass for a step."""
    return printable(text).replace("\n", " ").replace("\t", " ")


def rows(lines: Iterable[Line]) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each row of a drawn tree: the guide before it, the guide for its overflow, and its pieces."""
    pending = [("", "", line) for line in reversed(list(lines))]
    while pending:
        guide, below, line = pending.pop()
        inner = below + ("│  " if line.children else "   ")
        yield guide, inner, line.parts()
        if line.note:
            yield inner, inner, [(one_line(line.note), "note")]
        for place, child in enumerate(reversed(line.children)):
            pending.append((below + ("├─ " if place else "└─ "), below + ("│  " if place else "   "), child))


@dataclass(repr=False)
class Explanation:
    """Print it, or walk its `lines`."""

    lines: Sequence[Line]

    def __str__(self) -> str:
        return "\n".join(guide + "".join(text for text, _ in pieces) for guide, _, pieces in rows(self.lines))

    def __repr__(self) -> str:
        return str(self)
