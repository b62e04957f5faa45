"""What a rulebase declares, gathered while it is checked, with the problems found so far."""

from collections.abc import Iterable

from ...calculus.degrees import HEDGES
from ...errors import Diagnostic, Source, suggestion
from ..model import Symbol
from ..syntax.words import fold

_MOST_COMPARED = 300_000  # a suggestion searches every name, so thousands of slips in a large file would take minutes


class Scope:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems: list[Diagnostic] = []
        self.symbols: dict[str, Symbol] = {}
        self.hedges = dict(HEDGES)
        self.settings = {"threshold": "0", "and": "min", "or": "max"}
        self.spellings: dict[str, str] = {}
        self.doubtful: set[str] = set()
        """Words of statements that could not be read. They may have been declared there."""
        self.incomplete = False
        """Whether a whole file could not be read, so that any word may have been."""
        self._compared = 0

    def report(self, at: int, code: str, message: str, advice: str = "") -> None:
        self.problems.append(self.source.diagnose(at, code, message, advice))

    def report_unknown(
        self, at: int, code: str, message: str, word: str, known: Iterable[str], listing: str = "", advice: str = ""
    ) -> None:
        """Report an undeclared word. Failing a near miss, those known follow `listing`, or else comes `advice`."""
        if fold(word) in self.doubtful or self.incomplete:
            return
        if self._compared < _MOST_COMPARED:
            self._compared += len(known := list(known))
            advice = suggestion(word, known, listing) or advice
        self.report(at, code, message, advice)

    def where(self, source: Source, at: int) -> str:
        """Another place, as a message refers to it."""
        line = source.place(at)[0]
        return f"line {line}" if source is self.source else f"{source.file}:{line}"

    def constant(self, word: str, at: int) -> str:
        """A constant or value, as it was first spelt."""
        if not word or word != word.strip():
            self.report(at, "bad-value", "a value cannot be empty, or begin or end with a space", "remove the spaces")
        return self.spellings.setdefault(fold(word), word)
