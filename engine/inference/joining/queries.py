"""For each name and each set of its arguments that may be given, a function from those to the table of the others.

A function is written when it is first needed, and serves every case, whatever its constants are called.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

from ...calculus.quantities import Quantity
from ...language.checking.clauses import variables_in
from ...language.model import Clause, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..grounding.tabling import Places
from .aggregating import write_aggregate
from .cycles import Cycle
from .joins import Join
from .kernels import Kernel, Read
from .numbers import Concluded, Reckoner
from .relations import Body, Pattern, Relations, Rule, Table, compacted, grouped, is_variable, nested, variable
from .writing import Function, key_text

_MOST_SHARED = 500_000  # rows
_ROWS_PER_RESULT = 10


class Query(NamedTuple):
    call: Callable[..., Any]
    reads_case: bool


class FanOut(NamedTuple):
    """How many rows a table has for the constants in some of its columns."""

    usual: float
    most: float


class _Shared(dict[Any, Any]):
    """Results that follow from the facts alone, kept for all cases."""

    _rows = 0

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._rows >= _MOST_SHARED:
            self.clear()
            self._rows = 0
        tables = value if isinstance(value, list) else [value]
        self._rows += _ROWS_PER_RESULT + sum(len(table) for table in tables if isinstance(table, dict))
        super().__setitem__(key, value)


class Queries:
    """With `known`, they serve only cases in which every input has an answer, or has arguments and no default.

    With `certain`, they serve only those in which all that is listed is a full yes.
    """

    def __init__(self, relations: Relations, known: bool, certain: bool) -> None:
        self.relations, self.model, self._known, self._certain = relations, relations.model, known, certain
        self._shared = _Shared()
        # Each of these is worked out once. Threads that race make equal things, and either will do.
        self.is_open, self.strength, self._belief = cache(self._is_open), cache(self._rule), cache(self._combination)
        self.query, self.number, self.passed = cache(self._query), cache(self._number), cache(self._passed)
        self.reader, self._solution, self._facts = cache(self._reader), cache(self._cycle), cache(self._stated)
        self._nesting, self.aggregate, self.statement = (
            cache(self._nest),
            cache(self._aggregate),
            cache(self._statement),
        )
        self.candidates, self.advisers = cache(self._candidates), cache(self._advisers)
        self.fan_out, self.is_certain = cache(self._fan_out), cache(self._is_certain)
        self._index, self._together = cache(self._nested_facts), cache(self._fired_together)

    # What the arithmetic is, and whether its ranges can be open.

    def kernel(self, is_open: Callable[[str | Clause], bool] | None = None) -> Kernel:
        return Kernel(self.relations, self._known, is_open or self.is_open, lambda name: self.aggregate(name)[1])

    def _rule(self, rule: Rule) -> Kernel:
        return self.kernel().of_rule(rule)

    def _any_open(self, rules: Iterable[Rule]) -> bool:
        return any(self.strength(rule).is_open for rule in rules)

    def _combination(self, name: str) -> Kernel:
        """Of a name's tables of facts, and then its groups of rules."""
        relation = self.relations.of[name]
        are_open = [*(False for _ in relation.facts), *map(self._any_open, relation.groups.values())]
        return self.kernel().of_belief(self.model.symbols[name], relation.stances, are_open)

    def _is_open(self, subject: str | Clause) -> bool:
        if isinstance(subject, Clause):
            return self.kernel().of_premise(subject).is_open
        if not (cycle := self.relations.of[subject].cycle):
            return self._belief(subject).is_open
        # A cycle is open only if something outside it is.
        kernel = partial(self.kernel, lambda other: other not in cycle and self.is_open(other))
        rules = (rule for name in cycle for rule in self.relations.of[name].cyclic)
        opened = (kernel().of_rule(rule).is_open for rule in rules)
        return any(opened) or any(self._belief(name).is_open for name in cycle)

    def zero(self, name: str) -> str:
        return _zero(self.is_open(name))

    def positions(self, symbol: Symbol) -> dict[str, int]:
        """The index of each of a choice's values, spelt as a constant."""
        return {self.model.spellings[fold(value)]: index for value, index in symbol.positions.items()}

    # Expressions for tables.

    def is_whole(self, name: str) -> bool:
        """Whether all of a name's table is at hand, so that it need not be asked for by its arguments."""
        return self.relations.is_listed(name) or not self.relations.of[name].rules

    def _is_stated(self, name: str) -> bool:
        """Whether only facts conclude a name."""
        return name in self.relations.of and not self.relations.of[name].rules

    def _is_certain(self, name: str) -> bool:
        """Whether each row of a name's table has the degree 1."""
        if name in self.relations.listings:
            return self._certain and self.model.symbols[name].type.is_condition
        return self._is_stated(name) and set(self._facts(name).values()) == {1.0}

    def _fan_out(self, name: str, places: Places) -> FanOut:
        if not self._is_stated(name):
            return FanOut(math.inf, math.inf)
        rows = Counter(map(itemgetter(*places), table := self._facts(name)))
        return FanOut(len(table) / max(1, len(rows)), max(rows.values(), default=0))

    def call(self, function: Function, query: Query, arguments: Iterable[str] = ()) -> str:
        function.reads_case |= query.reads_case
        return f"{function.held(query.call)}({', '.join(['case', *arguments])})"

    def whole(self, function: Function, name: str) -> str:
        if name not in self.relations.of:
            function.reads_case = True
            return f"case.answers[{function.held(name)}]"
        if self.relations.of[name].rules:
            return self.call(function, self.query(name, ()))
        return function.held(self._facts(name))

    def nested(self, function: Function, name: str, order: Places) -> str:
        """A name for a whole table, nested by its columns in some order."""
        if len(order) < 2:
            return function.named(self.whole(function, name))
        if self._is_stated(name):
            return function.held(self._index(name, order))
        return function.let(self.call(function, self._nesting(name, order)))

    def _nested_facts(self, name: str, order: Places) -> Table:
        index = nested(self._facts(name), order)
        return compacted(index) if len(order) == 2 else index

    def _nest(self, name: str, order: Places) -> Query:
        function = Function(0)
        return self._finish(function, f"{function.held(nested)}({self.whole(function, name)}, {order})")

    def table(self, function: Function, name: str, places: Places, key: Sequence[str]) -> str:
        """The rows of a name that have some constants, by their other arguments."""
        return self.call(function, self.query(name, places), key)

    def row(self, function: Function, name: str, row: Sequence[str], otherwise: str) -> str:
        if self.is_whole(name):
            return f"{self.whole(function, name)}.get({key_text(row)}, {otherwise})"
        cycle = self.relations.of[name].cycle
        places = tuple(sorted(self.relations.kept_places(cycle)) if cycle else range(len(row)))
        rest = key_text(word for place, word in enumerate(row) if place not in places)
        return f"{self.table(function, name, places, [row[place] for place in places])}.get({rest}, {otherwise})"

    # Functions.

    def _finish(self, function: Function, result: str) -> Query:
        return Query(function.define(result, self._shared), function.reads_case)

    def _reader(self, name: str) -> Callable[..., Any]:
        """From a case and a row to its degree."""
        symbol = self.model.symbols[name]
        function = Function(symbol.arity + bool(symbol.values))
        row, zero = function.parameters, self.zero(name)
        if name in self.relations.opposed and self.relations.of[name].rules:  # its whole table lacks the negative rows
            return function.define(f"{self.table(function, name, _all(row), row)}.get((), {zero})")
        return function.define(self.row(function, name, row, zero))

    def _stated(self, name: str) -> Table:
        """The table of a name that only facts conclude."""
        function = Function(0)
        return dict(function.define(self.concluded(function, name, ()))(None))

    def _query(self, name: str, places: Places) -> Query:
        function = Function(len(places))
        if not (cycle := self.relations.of[name].cycle):
            return self._finish(function, self.concluded(function, name, places))
        kept = tuple(sorted(self.relations.kept_places(cycle).intersection(places)))
        given = dict(zip(places, function.parameters, strict=True))
        key = [given.pop(place) for place in kept]
        if not given:
            tables = self.call(function, self._solution(cycle, kept), key)
            return Query(function.define(f"{tables}[{cycle.index(name)}]"), function.reads_case)
        columns = [place for place in range(self.model.symbols[name].arity) if place not in kept]
        inner = Function(len(kept))
        table, others = self.table(inner, name, kept, inner.parameters), [columns.index(place) for place in given]
        groups = self.call(function, self._finish(inner, f"{inner.held(grouped)}({table}, {others})"), key)
        return Query(function.define(f"{groups}.get({key_text(given.values())}, NOTHING)"), function.reads_case)

    def joins(self, function: Function, body: Body, given: Sequence[str]) -> Iterable[Join]:
        """Open in turn the loops of each alternative of a premise. The `given` terms are the function's constants."""
        for patterns in body.alternatives:
            with function.scope():
                join = Join(self, function)
                join.match(given, function.parameters)
                join.bind(body, patterns)
                yield join

    def concluded(self, function: Function, name: str, places: Places) -> str:
        """The table that a name's facts and rules give, leaving out the rules on a cycle.

        Evidence against and vetoes are sought only for the rows that are asked for or have support.
        """
        relation, symbol, tables = self.relations.of[name], self.model.symbols[name], []
        width = symbol.arity + bool(symbol.values)
        is_row_by_row = len(places) < width and relation.rules and any(relation.stances)
        for (stance, _), facts in relation.facts.items():
            if not (stance and is_row_by_row):
                groups = function.held(grouped(facts, places) if places else {(): facts})
                tables.append(function.let(f"{groups}.get({key_text(function.parameters)}, NOTHING)"))
        for rules in (x for x in relation.groups.values() if not (x[0].conclusion.stance and is_row_by_row)):
            together = self.relations.together.get(clause := rules[0].clause, [])
            if not places and rules in together:
                tables.append(function.let(f"{self.call(function, self._together(clause))}[{together.index(rules)}]"))
                continue
            tables.append(table := function.let("{}"))
            for rule in rules:
                for join in self.joins(function, rule.body, [rule.head[place] for place in places]):
                    self._conclude(join, rule, table, places, self._any_open(rules))
        if not is_row_by_row:
            return self._combined(function, self._belief(name), tables, self.is_open(name))
        given = dict(zip(places, function.parameters, strict=True))
        row = [given.get(place) or function.fresh() for place in range(width)]
        key = key_text(word for place, word in enumerate(row) if place not in given)
        value = f"{self.table(function, name, _all(row), row)}[()]"
        return f"{{{key}: {value} for {key} in set().union({', '.join(tables)})}}"

    def _conclude(self, join: Join, rule: Rule, table: str, places: Places, is_open: bool) -> None:
        """Add to a table what a rule concludes from one binding, by the arguments that are not in `places`."""
        function, symbol = join.function, self.model.symbols[rule.conclusion.subject.name]
        with function.scope():
            if symbol.values and is_variable(rule.head[-1]):
                function.add(f"if {join.text(rule.head[-1])} in {function.held(self.positions(symbol))}:")
            key = key_text(join.text(term) for place, term in enumerate(rule.head) if place not in places)
            join.strengthen(self.strength(rule), table, key, is_open)

    def _fired_together(self, clause: Clause) -> Query:
        """The table of each group of a clause's conclusions, from one join."""
        function, groups = Function(0), self.relations.together[clause]
        tables = [function.let("{}") for _ in groups]
        for join in self.joins(function, self.relations.bodies[clause], ()):
            for rules, table in zip(groups, tables, strict=True):
                for rule in rules:
                    self._conclude(join, rule, table, (), self._any_open(rules))
        return self._finish(function, f"[{', '.join(tables)}]")

    def _combined(self, function: Function, kernel: Kernel, tables: Sequence[str], is_open: bool) -> str:
        if len(tables) == 1 and kernel.reads[0] == kernel.lanes[: 3 if is_open else 1]:
            return tables[0]
        combined, key = function.let("{}"), function.fresh()
        zeros = {index: _zero(len(slots) > 1) for index, slots in kernel.reads.items()}
        reads = {index: f"{table}.get({key}, {zeros[index]})" for table, index in zip(tables, zeros, strict=True)}
        with function.scope():
            function.add(f"for {key} in set().union({', '.join(tables)}):")
            lanes = function.compute(kernel, reads.__getitem__)
            function.add(f"{combined}[{key}] = {key_text(lanes) if is_open else lanes[0]}")
        return combined

    def _cycle(self, names: tuple[str, ...], kept: Places) -> Query:
        function = Function(len(kept))
        return self._finish(function, Cycle(self, function, names, kept).solve())

    def _passed(self, clause: Clause) -> Query:
        subjects, body = list(map(variable, self.model.places[clause][0].subjects)), self.relations.bodies[clause]
        function, kernel = Function(len(subjects)), self.kernel().of_premise(clause)
        table = function.let("{}")
        for join in self.joins(function, body, subjects):
            join.strengthen(kernel, table, "()", kernel.is_open)
        return self._finish(function, f"{table}.get((), {_zero(kernel.is_open)})")

    def _number(self, name: str) -> Query:
        relation, symbol = self.relations.of[name], self.model.symbols[name]
        function, groups = Function(symbol.arity), []
        applies = "()"
        if symbol.when:
            degree = self.row(function, symbol.when, function.parameters, self.zero(symbol.when))
            applies = _lanes(degree, self.is_open(symbol.when))
        parts = [applies, f"{function.held(relation.numbers)}.get({key_text(function.parameters)}, ())"]
        for rules in relation.groups.values():
            conclusion, is_open = rules[0].conclusion, self._any_open(rules)
            names = list(map(variable, variables_in(conclusion.formula)))
            parts.append(table := function.let("{}"))
            for rule in rules:
                for join in self.joins(function, rule.body, rule.head):
                    join.strengthen(self.strength(rule), table, key_text(map(join.text, names)), is_open)
            if conclusion.formula:
                kernel, inner = (
                    self.kernel().of_formula(rules[0].clause, conclusion.formula),
                    Function(len(names)),
                )
                (join := Join(self, inner)).match(names, inner.parameters)
                formula = inner.define(key_text(inner.compute(kernel, join.read)))
                groups.append(Concluded((is_open, kernel.quantity), formula))
                function.reads_case |= inner.reads_case
            elif isinstance(conclusion.value, s.Word):
                groups.append(Concluded((is_open, self.model.concluded(conclusion)), None))
        return self._finish(function, f"{function.held(Reckoner(symbol, groups))}(case, {', '.join(parts)})")

    def _aggregate(self, name: str) -> tuple[Query, Quantity]:
        function = Function(self.model.symbols[name].arity)
        result, like = write_aggregate(self, function, name)
        return self._finish(function, result), like

    def _statement(self, name: str, value: str | None) -> Query:
        """From a statement's arguments to the values of some slots, and its step over those."""
        symbol = self.model.symbols[name]
        function = Function(symbol.arity)
        if name in self.relations.of and symbol.type.is_quantity and not symbol.has_formula and value is None:
            number = self.call(function, self.number(name), function.parameters)
            return Query(function.define(f"{number}[1:]"), function.reads_case)
        terms, join = tuple(map(variable, function.parameters)), Join(self, function)
        join.match(terms, function.parameters)

        def read(source: Read) -> str:
            if isinstance(source, Pattern) and source.name in self.relations.opposed:  # it may be below 0
                return self.call(function, Query(self.reader(source.name), True), map(join.text, source.terms))
            return join.read(source)

        kernel = self.kernel().of_statement(GroundAtom(name, terms, value))
        values = ", ".join(f"{slot}: {x}" for slot, x in zip(kernel.lanes, function.compute(kernel, read), strict=True))
        return self._finish(function, f"({{{values}}}, {function.held(kernel.statement)})")

    def _candidates(self, name: str) -> Callable[[Any], Any]:
        """From a case to the keys of a name that could have support: for a number a set, and else its table."""
        relation, symbol, function = self.relations.of[name], self.model.symbols[name], Function(0)
        if not symbol.type.is_quantity:
            return self.query(name, ()).call if relation.rules else function.define(self.whole(function, name))
        keys = function.let(f"set({function.held(relation.numbers)})")
        if symbol.when:
            function.add(f"{keys}.update({self.whole(function, symbol.when)})")
        else:
            for rule in relation.rules:
                for join in self.joins(function, rule.body, ()):
                    function.add(f"{keys}.add({key_text(map(join.text, rule.head))})")
        return function.define(keys)

    def _advisers(self, name: str) -> Callable[..., list[tuple[Clause, Sequence[float]]]]:
        """From a case and the arguments of some advice to each of its rules, with the lanes of its strength."""
        function, pairs = Function(self.model.symbols[name].arity), []
        for rule in self.relations.of[name].rules:
            kernel, table = self.strength(rule), function.let("{}")
            for join in self.joins(function, rule.body, rule.head):
                join.strengthen(kernel, table, "()", True)
            pairs.append(f"({function.held(rule.clause)}, {table}.get((), {_zero(True)}))")
        return function.define(f"[{', '.join(pairs)}]")


def _lanes(degree: str, is_open: bool) -> str:
    return degree if is_open else f"({degree},) * 3"


def _zero(is_open: bool) -> str:
    return "(0.0, 0.0, 0.0)" if is_open else "0.0"


def _all(terms: Sequence[str]) -> Places:
    return tuple(range(len(terms)))
