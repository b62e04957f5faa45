"""What can go wrong: `RuleError` holds a file's `Diagnostic`s, and `InputError` names a fault of a case."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial
from typing import Self

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EXCERPT = 100
_NEIGHBOURS = 12


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub("\ufffd", text)


def nearest(word: str, candidates: Iterable[str], likeness: float = 0.6) -> str | None:
    """The candidate that `word` is most likely a slip for, if any is close."""
    folded = {candidate.casefold(): candidate for candidate in shortlist(word, tuple(candidates))}
    close = get_close_matches(word.casefold()[:_EXCERPT], folded, n=1, cutoff=likeness)
    return folded[close[0]] if close else None


@lru_cache(maxsize=32)
def _alphabetical(names: tuple[str, ...], step: int) -> list[str]:
    """In order of their first letters or, with a `step` of −1, of their last."""
    return sorted(names, key=lambda name: name.casefold()[::step])


def shortlist(word: str, names: tuple[str, ...]) -> Sequence[str]:
    """Of many names, those that begin or end most like a word, since a slip leaves one end of it whole."""
    if len(names) <= 4 * _NEIGHBOURS:
        return names

    def neighbours(step: int) -> list[str]:
        ordered = _alphabetical(names, step)
        place = bisect_right(ordered, word.casefold()[::step], key=lambda name: name.casefold()[::step])
        return ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]

    return neighbours(1) + neighbours(-1)


class Advice(str):
    """What to do about a fault. `meant` is the name that it suggests in place of a slip, if it does."""

    meant: str | None

    def __new__(cls, text: str = "", meant: str | None = None) -> "Advice":
        advice = super().__new__(cls, text)
        advice.meant = meant
        return advice


def suggestion(word: str, candidates: Iterable[str], listing: str = "") -> Advice:
    """Ask "did you mean …?"; failing that, list the first few candidates after `listing`."""
    names = tuple(candidates)
    if match := nearest(word, names):
        return Advice(f"did you mean `{match}`?", match)
    shown = [*names[:8], "…"] if len(names) > 8 else names
    return Advice(f"{listing} {', '.join(shown)}" if listing and names else "")


@dataclass(frozen=True)
class Diagnostic:
    """One problem of a rule file. Lines and columns count from 1."""

    code: str
    message: str
    file: str
    line: int
    column: int
    length: int = 1
    excerpt: str = ""
    suggestion: str = ""
    severity: str = "error"

    @property
    def advised(self) -> str:
        """The message with its suggestion, for where there is no excerpt to point at."""
        return f"{self.message}; {self.suggestion}" if self.suggestion else self.message

    def __str__(self) -> str:
        heading = f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"
        skipped = max(0, self.column - 1 - _EXCERPT // 2) if len(self.excerpt) > _EXCERPT else 0
        excerpt = self.excerpt[skipped : skipped + _EXCERPT].replace("\t", " ")
        indent = self.column - 1 - skipped
        carets = "^" * max(1, min(self.length, len(excerpt) - indent))
        gutter = " " * len(str(self.line))
        pointer = f"  {gutter} | {' ' * indent}{carets} {self.suggestion}".rstrip()
        return printable(f"{heading}\n  {self.line} | {excerpt}\n{pointer}")


@dataclass(frozen=True)
class Source:
    """The text of one rule file. A position is an offset into it."""

    file: str
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")  # kept, so that many faults on one long line share their excerpt

    def place(self, at: int) -> tuple[int, int]:
        """The line and column of a position."""
        line = bisect_right(self._line_starts, at)
        return line, at - self._line_starts[line - 1] + 1

    def start_of(self, line: int) -> int:
        """The position at which a line begins."""
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def diagnose(self, at: int, code: str, message: str, suggestion: str = "", severity: str = "error") -> Diagnostic:
        """A diagnostic that underlines the word at a position."""
        line, column = self.place(at)
        excerpt = self._lines[line - 1]
        word = re.compile(r'`[^`]*`|"[^"]*"|[?-]?[\w.]+%?').match(excerpt, column - 1)
        length = len(word[0]) if word else 1
        return Diagnostic(code, message, self.file, line, column, length, excerpt, suggestion, severity)


class HedgerowError(Exception):
    """The root of every error that Hedgerow raises on purpose. Its text is written for the user."""


class RuleError(HedgerowError):
    """A rulebase cannot be used. `diagnostics` holds every problem found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(HedgerowError, ValueError):
    """A case, a table or a question about a result does not fit the rulebase. Its text is `message; advice`."""

    def __init__(self, message: str, advice: str = "", *, code: str = "bad-input", input: str | None = None) -> None:
        super().__init__(message, advice)
        self.message = message
        self.advice = advice if isinstance(advice, Advice) else Advice(advice)
        self.code = code
        """The kind of fault, which does not change when the message is reworded."""
        self.input = input
        """The input at fault, as a key of a case, if the fault is in one."""

    def __str__(self) -> str:
        return f"{self.message}; {self.advice}" if self.advice else self.message

    def at(self, place: str, input: str | None = None) -> Self:
        """The same fault, with its place at the start of its message."""
        return type(self)(f"{place}: {self.message}", self.advice, code=self.code, input=input or self.input)


bad_table = partial(InputError, code="bad-table")
bad_option = partial(InputError, code="bad-option")
