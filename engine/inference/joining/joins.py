"""The loops that find the bindings of one rule.

Variables are bound one at a time, first from what the case lists. Each takes only the constants that every table
which needs it can offer, by intersecting their keys, which costs as much as the smallest of them. (This is the
generic join of Ngo, Ré and Rudra, 2013.)
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..atoms import is_same
from .kernels import Kernel, Passed, Read, Same, Seconds
from .relations import Body, Pattern, Terms, is_variable
from .writing import CERTAIN, Function, key_text

if TYPE_CHECKING:
    from .cycles import Cycle
    from .queries import Queries

_FEW_ROWS = 4  # fewer than a case usually lists


@dataclass
class _Cursor:
    """How far the loops have gone down a nested table."""

    pattern: Pattern
    level: str
    terms: list[str]
    """Those of the levels that are left."""


class Join:
    """It writes into a function, which may be solving a `cycle`. With `in_order`, each loop is sorted."""

    def __init__(
        self, queries: "Queries", function: Function, cycle: "Cycle | None" = None, in_order: bool = False
    ) -> None:
        self._view = "sorted({})" if in_order else "{}"
        self.queries, self.function, self.model, self._cycle = queries, function, queries.model, cycle
        self._growing = cycle.names if cycle else ()
        self.bound: dict[str, str] = {}
        """The Python name of each variable that has a constant."""
        self._met: dict[Pattern, str] = {}
        """The Python name of the value of each pattern that has been matched."""

    def text(self, term: str) -> str:
        return self.bound[term] if is_variable(term) else self.function.held(term)

    def _is_bound(self, term: str) -> bool:
        return term in self.bound or not is_variable(term)

    def match(self, terms: Iterable[str], names: Iterable[str]) -> None:
        """Go on only if some terms can stand for these constants."""
        for term, name in zip(terms, names, strict=True):
            if self._is_bound(term):
                self.function.add(f"if {self.text(term)} == {name}:")
            else:
                self.bound[term] = name

    def meet(self, pattern: Pattern, value: str) -> None:
        self._met[pattern] = value

    def bind(self, body: Body, patterns: Sequence[Pattern]) -> None:
        """Open loops over the bindings under which all the patterns are above 0."""
        for name, constant in body.pins.items():
            self.match([name], [self.function.held(constant)])
        patterns = [pattern for pattern in patterns if pattern not in self._met]
        nested = [pattern for pattern in patterns if self.queries.is_whole(pattern.name)]
        if len(patterns) == 1 and nested and self._is_read_through(nested[0]):
            nested = []
        order = self._order(patterns, nested)
        ranks = {name: rank for rank, (_, names) in enumerate(order) for name in names}
        cursors, asked = [], []
        for pattern in (pattern for pattern in patterns if pattern.name not in self._growing):
            if pattern in nested:
                places = sorted(range(len(pattern.terms)), key=lambda place: ranks.get(pattern.terms[place], -1))
                level = self.queries.nested(self.function, pattern.name, tuple(places))
                cursors.append(_Cursor(pattern, level, [pattern.terms[place] for place in places]))
            else:
                asked.append(pattern)
        self._check(cursors, asked)
        for pattern, names in order:
            if pattern.name in self._growing:
                self._loop_over_taken(pattern)
            elif pattern in asked:
                self._loop_over_rows(pattern)
                asked.remove(pattern)
            else:
                self._loop_over_keys(names[0], [cursor for cursor in cursors if cursor.terms[:1] == names])
            self._check(cursors, asked)
        self._range_over(body)

    def _is_read_through(self, pattern: Pattern) -> bool:
        """Whether every row of a concluded table is wanted, so that nesting it would gain nothing."""
        is_loose = len(pattern.terms) > 1 and not any(map(self._is_bound, pattern.terms))
        return is_loose and self.model.symbols[pattern.name].role != "input"

    def _range_over(self, body: Body) -> None:
        """No pattern binds the variables that are left, so they take all their constants, or those in a window."""
        function, owner = self.function, self.function.held(body.owner)
        domains = {name: domain for name, domain in body.domains.items() if name not in self.bound}
        wanted = {name: f"{function.held(x)}, {owner}, {function.held(name.strip())}" for name, x in domains.items()}
        members = {name: function.let(f"case.members({arguments})") for name, arguments in wanted.items()}
        if len(members) > 1 and not body.windows:
            function.add(f"if {' * '.join(f'len({x})' for x in members.values())} > case.turns: raise NotJoinable")
        for name, constants in members.items():
            windows = [(x, start) for (start, end), x in body.windows.items() if end == name and start in self.bound]
            if windows:
                (low, high), start = min(windows, key=lambda pair: pair[0].high - pair[0].low)
                limits = f"case.seconds[{self.bound[start]}], {function.held(low)}, {function.held(high)}"
                constants = f"case.timeline({wanted[name]}).within({limits})"
            self.bound[name], function.reads_case = function.fresh(), True
            function.loop(self.bound[name], constants, self._view)
        if not all(is_alone and name in domains for name, is_alone in body.dated.items()):
            binding = ", ".join(f"{function.held(name.strip())}: {self.bound[name]}" for name in body.domains)
            function.add(f"if case.dating.allows({owner}, {{{binding}}}):")
            function.reads_case = True

    def _order(self, patterns: Sequence[Pattern], nested: Sequence[Pattern]) -> list[tuple[Pattern, list[str]]]:
        """Each pattern in turn that offers constants, with the variables that it binds."""
        bound, order = set(self.bound), list[tuple[Pattern, list[str]]]()

        def free(pattern: Pattern) -> list[str]:
            return [term for term in pattern.terms if is_variable(term) and term not in bound]

        def breadth(pattern: Pattern) -> tuple[bool, bool, bool]:
            is_loose = len(free(pattern)) == len(pattern.terms)
            return not self.queries.relations.is_listed(pattern.name), is_loose, (pattern in nested) == is_loose

        def is_narrow(pattern: Pattern) -> bool:
            places = tuple(place for place, term in enumerate(pattern.terms) if term not in free(pattern))
            return bool(places) and self.queries.fan_out(pattern.name, places).usual <= _FEW_ROWS

        while left := [pattern for pattern in patterns if free(pattern)]:
            pattern = min(left, key=breadth)
            if order and len(free(pattern)) == len(pattern.terms):  # which would pair all its rows with each binding
                pattern = next(filter(is_narrow, left), pattern)
            names = free(pattern)[:1] if pattern in nested else free(pattern)
            order.append((pattern, names))
            bound.update(names)
        return order

    def _loop_over_keys(self, name: str, cursors: Sequence[_Cursor]) -> None:
        function, cursors = self.function, self._offering(cursors)
        first, key = cursors[0], function.fresh()
        if len(cursors) > 1:
            keys = function.let(" & ".join(f"{cursor.level}.keys()" for cursor in cursors))
            function.add(f"if {keys}:")
            function.loop(key, keys, self._view)
        elif self._most_keys(first) <= 1:  # which adds no bindings, and so costs no turn
            function.add(f"for {key} in {first.level}:")
        else:
            function.loop(key, first.level, self._view)
        self.bound[name] = key
        for cursor in cursors:
            self._descend(cursor, CERTAIN if self._is_certain(cursor) else function.let(f"{cursor.level}[{key}]"))

    def _offering(self, cursors: Sequence[_Cursor]) -> Sequence[_Cursor]:
        """Two tables whose keys are to be intersected, or one whose keys are sooner looked up in the others."""
        if not self.bound and all(len(cursor.terms) == len(cursor.pattern.terms) for cursor in cursors):
            few = [cursor for cursor in cursors if self.queries.relations.is_listed(cursor.pattern.name)]
        else:
            few = [cursor for cursor in cursors if self._most_keys(cursor) <= _FEW_ROWS]
        return few[:1] or cursors[:2]

    def _most_keys(self, cursor: _Cursor) -> float:
        places = tuple(place for place, term in enumerate(cursor.pattern.terms) if self._is_bound(term))
        return self.queries.fan_out(cursor.pattern.name, places).most if places else math.inf

    def _is_certain(self, cursor: _Cursor) -> bool:
        """Whether the next level is a degree, in a table that has no doubtful rows."""
        return len(cursor.terms) == 1 and self.queries.is_certain(cursor.pattern.name)

    def _descend(self, cursor: _Cursor, level: str) -> None:
        if len(cursor.terms) == 1:
            self.meet(cursor.pattern, CERTAIN if self._is_certain(cursor) else level)
        cursor.level, cursor.terms = level, cursor.terms[1:]

    def _loop_over_rows(self, pattern: Pattern) -> None:
        places = tuple(place for place, term in enumerate(pattern.terms) if self._is_bound(term))
        table = self.queries.table(self.function, pattern.name, places, [self.text(pattern.terms[x]) for x in places])
        free = [term for term in pattern.terms if not self._is_bound(term)]
        names, value = [self.function.fresh() for _ in free], self.function.fresh()
        self.function.loop(f"{key_text(names)}, {value}", table, self._view.format("{}.items()"))
        self.match(free, names)
        self.meet(pattern, value)

    def _loop_over_taken(self, pattern: Pattern) -> None:
        assert self._cycle
        terms = self._cycle.columns(pattern.terms)
        columns = tuple(column for column, term in enumerate(terms) if self._is_bound(term))
        names = [self.function.fresh() for _ in terms]
        rows = self._cycle.taken(pattern.name, columns, [self.text(terms[column]) for column in columns])
        self.function.loop(key_text(names), rows)
        self.match(terms, names)

    def _check(self, cursors: Sequence[_Cursor], asked: list[Pattern]) -> None:
        """Go on only if each table has the constants that are bound so far."""
        function = self.function
        for cursor in cursors:
            if not cursor.pattern.terms and cursor.pattern not in self._met:
                self.meet(cursor.pattern, function.let(f"{cursor.level}.get(())"))
                function.add(f"if {self._met[cursor.pattern]} is not None:")
            while cursor.terms and self._is_bound(cursor.terms[0]):
                self._descend(cursor, function.let(f"{cursor.level}.get({self.text(cursor.terms[0])})"))
                function.add(f"if {cursor.level} is not None:")
        for pattern in [pattern for pattern in asked if all(map(self._is_bound, pattern.terms))]:
            asked.remove(pattern)
            self.meet(
                pattern, function.let(self.queries.row(function, pattern.name, self._texts(pattern.terms), "None"))
            )
            function.add(f"if {self._met[pattern]} is not None:")

    def _texts(self, terms: Terms) -> list[str]:
        return [self.text(term) for term in terms]

    def read(self, read: Read) -> str:
        """An expression for something that a kernel reads."""
        queries, function = self.queries, self.function
        if isinstance(read, Same):
            return f"1.0 if {self._holds(read)} else 0.0"
        if isinstance(read, Passed):
            return queries.call(function, queries.passed(read.clause), self._texts(read.subjects))
        if isinstance(read, Seconds):
            function.reads_case = True
            return f"case.seconds[{self.text(read.date)}]"
        assert isinstance(read, Pattern)
        symbol = self.model.symbols[read.name]
        if symbol.role == "input":
            return self._answer(read)
        if symbol.role == "let":
            return queries.call(function, queries.aggregate(read.name)[0], self._texts(read.terms))
        if symbol.type.is_quantity:
            return f"{queries.call(function, queries.number(read.name), self._texts(read.terms))}.value"
        if read in self._met:
            return self._met[read]
        if self._cycle and read.name in self._growing:
            key = key_text(map(self.text, self._cycle.columns(read.terms)))
            return f"{self._cycle.tables[read.name]}.get({key}, {queries.zero(read.name)})"
        return queries.row(function, read.name, self._texts(read.terms), queries.zero(read.name))

    def _holds(self, same: Same) -> str:
        first, second = self.text(same.first), self.text(same.second)
        test = f"({first} is {second} or {self.function.held(is_same)}({first}, {second}))"
        return test if same.wanted else f"not {test}"

    def _answer(self, read: Pattern) -> str:
        function, symbol = self.function, self.model.symbols[read.name]
        subject, default = Pattern(read.name, read.terms[: symbol.arity]), symbol.type.spread(symbol.default_answer)
        if (answer := self._met.get(subject)) is None:
            table, key = self.queries.whole(function, read.name), key_text(self._texts(subject.terms))
            answer = f"{table}.get({key}, {function.held(default if symbol.values else default[0])})"
        if not symbol.values:
            return answer
        positions, value = function.held(self.queries.positions(symbol)), self.text(read.terms[-1])
        return f"{answer}[{positions}[{value}]] if {value} in {positions} else 0.0"

    def strengthen(self, kernel: Kernel, table: str, key: str, is_open: bool) -> None:
        """Keep in a table the strongest that a kernel has given for a key. What follows runs only if that rose."""
        function, required = self.function, kernel.required()
        for same in required:
            function.add(f"if {self._holds(same)}:")
        lanes = function.compute(kernel, lambda read: CERTAIN if read in required else self.read(read))
        key = function.let(key)
        if is_open:
            held = function.let(f"{table}.get({key}, (0.0, 0.0, 0.0))")
            value = function.let(f"tuple(map(max, {held}, {key_text(lanes)}))")
            function.add(f"if {value} != {held}:")
        else:
            function.add(f"if {(value := lanes[0])} > {table}.get({key}, 0.0):")
        function.add(f"{table}[{key}] = {value}")
