"""What a rulebase declares, gathered while it is checked, with the problems found so far."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from ...calculus.degrees import HEDGES
from ...errors import Diagnostic, Source, suggestion
from ..model import Symbol
from ..syntax import tree as s
from ..syntax.words import fold

_MOST_COMPARED = 300_000  # a suggestion searches every name, so thousands of slips in a large file would take minutes


class Scope:
    def __init__(self, source: Source) -> None:
        self.source = self.main = source
        self.problems: list[Diagnostic] = []
        self.symbols: dict[str, Symbol] = {}
        self.lets: dict[str, s.Expression] = {}
        """The formula of each `let`, by its folded name."""
        self.hedges = dict(HEDGES)
        self.terms: set[tuple[str, str]] = set()
        """The name of each number with each of its terms, folded."""
        self.settings = {"threshold": "0", "and": "min", "or": "max", "order": "best", "version": "", "source": ""}
        self.spellings: dict[str, str] = {}
        self.advice: dict[tuple[object, ...], tuple[Symbol, s.Sentence]] = {}
        """Rules that give the same sentence are evidence for one piece of advice."""
        self.doubtful: set[str] = set()
        """Words of statements that could not be read. They may have been declared there."""
        self.incomplete = False
        """Whether a whole file could not be read, so that any word may have been."""
        self._compared = 0

    @property
    def declared(self) -> Iterator[Symbol]:
        return (symbol for symbol in self.symbols.values() if not symbol.is_implied)

    def is_builtin(self, ref: s.Ref, words: Container[str]) -> bool:
        """Whether `name(…)` applies a hedge or function. A declared name that takes arguments comes first."""
        if not ref.arguments or fold(ref.name) not in words:
            return False
        symbol = self.symbols.get(fold(ref.name))
        return symbol is None or not symbol.arity

    def imply(self, names: Iterable[str], symbol: Symbol) -> Symbol:
        """Enter a symbol that checking makes up, under the first of some names that is free."""
        name = next(name for name in names if fold(name) not in self.symbols)
        return self.symbols.setdefault(fold(name), replace(symbol, name=name, is_implied=True))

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
