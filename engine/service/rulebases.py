"""The rulebases that are served, by name, and reading one again when its files change."""

import hashlib
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import HedgerowError, RuleError, printable
from ..explain.traces.document import rules_hash
from ..rulebase import Rulebase, load
from .actions import ONE_PASS, perform

_QUICK_SECONDS = 0.02
_RESERVED = "-", ".", "..", "openapi.json"
_NO_ANSWERS = b'{"answers": {}}'


def _is_quick(action: str, book: Rulebase) -> bool:
    """A case with no answers leaves the most to work out. The first one makes the plans, so the second is timed."""
    perform(action, book, _NO_ANSWERS)
    start = time.thread_time()
    perform(action, book, _NO_ANSWERS)
    return time.thread_time() - start < _QUICK_SECONDS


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
        takes_lists = any(symbol.arity for symbol in book.inputs.values())
        self.quick_actions = () if takes_lists else tuple(x for x in ONE_PASS if _is_quick(x, book))
        """Those whose cost no case can raise, and that are short enough to need no worker."""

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
            self._take(load(self.origin))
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
