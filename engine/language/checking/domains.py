"""Which argument positions share their constants: those that share a variable in some statement."""

from collections import defaultdict
from collections.abc import Iterable

from ..graph import components
from ..model import Domain, Position, Symbol
from ..syntax import tree as s
from ..syntax.words import fold


class DomainBuilder:
    def __init__(self) -> None:
        self._links: dict[Position, set[Position]] = defaultdict(set)
        self._constants: list[tuple[Position, str]] = []

    def add_statement(self, uses: Iterable[tuple[s.Argument, Position]]) -> None:
        first: dict[str, Position] = {}
        for argument, position in uses:
            if isinstance(argument, s.Word):
                self._constants.append((position, argument.text))
                self._links.setdefault(position, set())
            else:
                other = first.setdefault(fold(argument.name), position)
                self._links[position].add(other)
                self._links[other].add(position)

    def finish(self, symbols: Iterable[Symbol], spellings: dict[str, str]) -> dict[Position, Domain]:
        nouns: dict[Position, str] = {}
        for symbol in sorted(symbols, key=lambda symbol: symbol.role != "input"):
            for pattern in symbol.patterns:
                uses = [(argument, (symbol.name, index)) for index, argument in enumerate(pattern)]
                self.add_statement(uses)
                nouns.update((position, word.name) for word, position in uses if isinstance(word, s.Variable))
            if (symbol.name, -1) in self._links:
                self._constants += [((symbol.name, -1), spellings[fold(value)]) for value in symbol.values]
        groups = list(components(list(self._links), self._links.__getitem__))
        group_of = {position: index for index, group in enumerate(groups) for position in group}
        constants: list[dict[str, None]] = [{} for _ in groups]
        for position, constant in self._constants:
            constants[group_of[position]][constant] = None
        noun_of = {group_of[position]: noun for position, noun in reversed(nouns.items())}
        domains = [Domain(tuple(named), noun_of.get(index, "subject")) for index, named in enumerate(constants)]
        return {position: domains[index] for position, index in group_of.items()}
