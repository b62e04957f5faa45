"""The rulebases that are served, by name, and reading one again when its files change."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import HedgerowError, RuleError, printable
from ..explain.traces.document import rules_hash
from ..rulebase import Rulebase, load

_MOST_QUICK_INSTANCES = {"run": 2_000, "consult": 200, "step": 200}
_SLOW_SECONDS = 0.1
_MOST_SLOW_SECONDS = 3.0
"""It covers what is slow only once: making plans, compiling them, and reading the table of units."""
_RESERVED = "-", ".", "..", "openapi.json"


def _quick_actions(book: Rulebase) -> tuple[str, ...]:
    """Those that should need no worker, since the rulebase is small and a case cannot add to it."""
    if any(symbol.arity for symbol in book.inputs.values()):
        return ()
    size = book.engine.own.grounding.size
    return tuple(action for action, most in _MOST_QUICK_INSTANCES.items() if size <= most)


def _stamp(file: str) -> tuple[int, ...] | None:
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


class Served:
    """One rulebase. While its file is broken, `book` is the last good one, and `faults` says what is wrong."""

    def __init__(self, origin: str) -> None:
        self.origin, self.name = origin, Path(origin).stem
        self._stamps = {origin: _stamp(origin)}
        self._take(load(origin))

    def _take(self, book: Rulebase) -> None:
        self.book, self.faults = book, ""
        self.digest = rules_hash(source.text for source in book.model.sources)
        self._watch(source.file for source in book.model.sources)
        self.quick_actions, self._slow_seconds = _quick_actions(book), 0.0

    def note_time(self, action: str, seconds: float) -> None:
        """Size is only a guess at cost, so a quick action that proves slow is left to the workers from then on."""
        if seconds > _SLOW_SECONDS:
            self._slow_seconds += seconds
            if self._slow_seconds > _MOST_SLOW_SECONDS:
                self.quick_actions = tuple(other for other in self.quick_actions if other != action)

    def _watch(self, files: Iterable[str]) -> None:
        self._stamps = {file: _stamp(file) for file in files} | self._stamps

    @property
    def title(self) -> str:
        return self.book.title or self.name

    @property
    def edition(self) -> str:
        """It changes whenever a page should be drawn again."""
        return hashlib.sha256(f"{self.digest}{self.faults}".encode()).hexdigest()

    def refresh(self) -> None:
        stamps = {file: _stamp(file) for file in self._stamps}
        if stamps == self._stamps:
            return
        self._stamps, edition = stamps, self.edition
        try:
            book = load(self.origin)
            if not book.text.strip():  # as it is for a moment in many a save; a page would drop every answer
                raise HedgerowError(f"{self.origin} is empty")
            self._take(book)
        except HedgerowError as error:
            self.faults = printable(str(error))
            files = [found.file for found in error.diagnostics] if isinstance(error, RuleError) else []
            self._watch([*files, *(os.path.dirname(file) or "." for file in files)])  # a missing include may appear
        if self.edition != edition:
            print(self.faults or printable(f"Reloaded {self.origin}."), file=sys.stderr)


def by_name(origins: Iterable[str | os.PathLike[str]]) -> dict[str, Served]:
    found: dict[str, Served] = {}
    for served in map(Served, dict.fromkeys(os.fspath(origin) for origin in origins)):
        if served.name in _RESERVED:
            raise HedgerowError(f"{served.origin} cannot be served as /{served.name}; rename it")
        if other := found.get(served.name):
            raise HedgerowError(
                f"{other.origin} and {served.origin} would both be served as /{served.name}; rename one"
            )
        found[served.name] = served
    if not found:
        raise HedgerowError("there is nothing to serve; name a rule file or a shipped rulebase")
    return found
