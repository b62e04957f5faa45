"""Which argument positions share their constants: those that share a variable in some statement."""

from collections import defaultdict
from collections.abc import Collection, Iterable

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

    def finish(
        self, symbols: Collection[Symbol], spellings: dict[str, str], compared: Iterable[tuple[Position, str]]
    ) -> dict[Position, Domain]:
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

        def by_group(pairs: Iterable[tuple[Position, str]]) -> list[tuple[str, ...]]:
            words: list[dict[str, None]] = [{} for _ in groups]
            for position, word in pairs:
                words[group_of[position]][word] = None
            return list(map(tuple, words))

        noun_of = {group_of[position]: noun for position, noun in reversed(nouns.items())}
        opened = {group_of[symbol.name, index] for symbol in symbols if symbol.open for index in range(symbol.arity)}
        patterns = ((x.name, index, word) for x in symbols for index, word in enumerate(x.patterns[0]))
        dated = {group_of[name, index] for name, index, word in patterns if isinstance(word, s.Variable) and word.type}
        domains = [
            Domain(named, noun_of.get(index, "subject"), index in opened and index not in dated, others, index in dated)
            for index, (named, others) in enumerate(zip(by_group(self._constants), by_group(compared), strict=True))
        ]
        return {position: domains[index] for position, index in group_of.items()}
