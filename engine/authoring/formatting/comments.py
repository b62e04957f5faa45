"""Which statement each comment belongs to. The parser drops comments, so they are read from the text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ...language.syntax import tree as s
from ...language.syntax.files import ParsedFile
from ...language.syntax.words import QUOTED

BARE_WORD = r"[^\s\"`#(),:<>=!+*/^%.-]+"
NUMERAL = r"(?:[0-9]*\.)?[0-9]+(?:[eE][+-]?[0-9]+)?"
_QUOTED = re.compile(QUOTED)
_WORD = re.compile(f"{QUOTED}|{NUMERAL}|{BARE_WORD}")


class Comment(NamedTuple):
    text: str
    at: int
    alone: bool
    """Whether it has its line to itself."""


Part: TypeAlias = s.Statement | None
"""A statement. A decision list stands for its heading, its rules are parts too, and None is its `end`."""


class Passage(NamedTuple):
    """A part of a file with its comments. The last passage has only what stands above the end of the file."""

    at: int
    part: Part
    in_list: bool
    above: list[Comment | None]
    """None is a blank line."""
    within: list[Comment]
    """Those among its words, and the one that ends its last line."""


def count_words(text: str) -> int:
    """The number of words, numbers and quoted texts, which no change of layout alters."""
    return sum(word[0][0] != "#" for word in _WORD.finditer(text))


def _parts(statements: Sequence[s.Statement]) -> Iterator[tuple[int, Part, bool]]:
    for statement in statements:
        yield statement.at, statement, False
        if isinstance(statement, s.FirstMatch):
            yield from ((rule.at, rule, True) for rule in statement.rules)
            yield statement.end, None, True


def _split(text: str, start: int, end: int) -> tuple[list[Comment], list[Comment | None]]:
    """From one part to the next: the comments within the first, and the lines above the second."""
    within: list[Comment] = []
    below: list[Comment | None] = []
    lines = text[start:end].split("\n")
    for number, line in enumerate(lines, 1):
        found = next((match for match in _QUOTED.finditer(line) if match[0][0] == "#"), None) if "#" in line else None
        code = (line[: found.start()] if found else line).strip()
        comment = found and Comment(found[0].rstrip(), start + found.start(), alone=not code)
        if code:
            within += filter(None, [*below, comment])
            below = []
        elif comment or (number < len(lines) and below[-1:] != [None]):
            below.append(comment)
        start += len(line) + 1
    return within, below


def passages(file: ParsedFile) -> Iterator[Passage]:
    """The passages of a file that has no syntax error."""
    text = file.source.text
    parts = [*_parts(file.statements), (len(text), None, False)]
    _, above = _split(text, 0, parts[0][0])
    for (at, part, in_list), (end, _, _) in zip(parts, [*parts[1:], parts[-1]], strict=True):
        within, below = _split(text, at, end)
        yield Passage(at, part, in_list, above, within)
        above = below
