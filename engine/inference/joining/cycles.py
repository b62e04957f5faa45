"""The least fixed point of the names on a cycle.

As in Dijkstra's algorithm, the strongest row is taken first, and so passed on once.
Each is joined with those that were taken before it.
"""

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..grounding.tabling import Places
from .joins import Join
from .relations import Pattern, Rule, Table, key_of, row_of
from .writing import Function, key_text

if TYPE_CHECKING:
    from .queries import Queries


def _file(wanted: Sequence[tuple[int, Places]], indexes: Sequence[dict[Any, Table]], member: int, key: Any) -> None:
    row = row_of(key)
    for (owner, columns), index in zip(wanted, indexes, strict=True):
        if owner == member:
            index.setdefault(key_of([row[column] for column in columns]), {})[key] = None


class Cycle:
    """It writes into a function whose constants are the `kept` arguments. The tables hold the others."""

    def __init__(self, queries: "Queries", function: Function, names: Sequence[str], kept: Places) -> None:
        self._queries, self._function, self.names, self._kept = queries, function, names, kept
        self._is_open = queries.is_open(names[0])
        self.tables = {name: function.let(f"dict({queries.concluded(function, name, kept)})") for name in names}
        self._wanted: list[tuple[int, Places]] = []
        """The name and columns of each index of the rows that have been taken."""
        self._indexes = function.let(f"[{{}} for _ in {function.held(self._wanted)}]")
        self._pending = function.let("[]")

    def columns(self, terms: Sequence[str]) -> list[str]:
        return [term for place, term in enumerate(terms) if place not in self._kept]

    def taken(self, name: str, columns: Places, key: Sequence[str]) -> str:
        """An expression for the rows taken so far that have some constants."""
        if (index := (self.names.index(name), columns)) not in self._wanted:
            self._wanted.append(index)
        return f"{self._indexes}[{self._wanted.index(index)}].get({key_text(key)}, NOTHING)"

    def _weakness(self, value: str) -> str:
        return f"-sum({value})" if self._is_open else f"-{value}"

    def _push(self, name: str, key: str) -> None:
        entry = f"({self._weakness(f'{self.tables[name]}[{key}]')}, {self.names.index(name)}, {key})"
        self._function.add(f"{self._function.held(heapq.heappush)}({self._pending}, {entry})")

    def _conclude(self, rule: Rule, patterns: Sequence[Pattern], changed: Pattern | None = None) -> None:
        function, name = self._function, rule.conclusion.subject.name
        join = Join(self._queries, function, self)
        with function.scope():
            if changed:
                function.add(f"if member == {self.names.index(changed.name)}:")
                join.meet(changed, value := function.let(f"{self.tables[changed.name]}[key]"))
                function.add(f"if {self._weakness(value)} == weakness:")  # else it has risen since
                names = [function.fresh() for _ in self.columns(changed.terms)]
                function.add(f"{key_text(names)} = key")
                join.match(self.columns(changed.terms), names)
            join.match([rule.head[place] for place in self._kept], function.parameters)
            join.bind(rule.body, patterns)
            key = function.let(key_text(map(join.text, self.columns(rule.head))))
            join.strengthen(self._queries.strength(rule), self.tables[name], key, self._is_open)
            self._push(name, key)

    def solve(self) -> str:
        """Returns an expression for the list of the tables."""
        function, relations = self._function, self._queries.relations
        ways = [(rule, x) for name in self.names for rule in relations.of[name].cyclic for x in rule.body.alternatives]
        for name, table in self.tables.items():
            with function.scope():
                function.add(f"for key in {table}:")
                self._push(name, "key")
        for rule, patterns in ways:
            if not any(pattern.name in self.names for pattern in patterns):
                self._conclude(rule, patterns)
        with function.scope():
            function.add(f"while {self._pending}:")
            function.add(f"weakness, member, key = {function.held(heapq.heappop)}({self._pending})")
            wanted = function.held(self._wanted)
            function.add(f"if {wanted}: {function.held(_file)}({wanted}, {self._indexes}, member, key)")
            for rule, patterns in ways:
                for changed in relations.mentions(rule, self.names):
                    self._conclude(rule, patterns, changed)
        return f"[{', '.join(self.tables.values())}]"
