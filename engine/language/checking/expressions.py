"""Checking the formulas, dates and aggregates of one statement, and with them all its expressions."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from ...calculus.aggregates import AGGREGATES
from ...calculus.dates import SPANS
from ...calculus.quantities import FUNCTIONS
from ..model import Definition
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.limits import MAX_NESTING
from ..syntax.words import fold
from ..types.spellings import PLAIN_NUMBER
from . import aggregates
from .conditions import CALLABLE, ConditionResolver, Resolve, TooDeep
from .dates import is_date
from .percentages import refuse_percentage
from .scope import Scope


class Inner(NamedTuple):
    """An aggregate, as the `let` that it is checked into."""

    name: str
    definition: Definition
    resolver: "Resolver"


class Resolver(ConditionResolver):
    """`whole` holds all the expressions of the statement, which say whose each variable in an aggregate is."""

    def __init__(self, scope: Scope, whole: Sequence[s.Node | None] = ()) -> None:
        super().__init__(scope)
        self._whole = whole
        self.inner: list[Inner] = []

    def date(self, node: s.Expression) -> s.Expression:
        if isinstance(node, s.Date):
            return self._moment(node)
        if isinstance(node, s.Variable):
            self.dated.append(variable := self._variable(node))
            return s.Variable(variable.name, "date", at=node.at)
        if is_date(self.scope, node):
            return self._quantity(node, self.date)
        faults = len(self.scope.problems)
        if not isinstance(node, s.Word):
            self.formula(node)  # a name that is not declared has a better message
        if len(self.scope.problems) == faults:
            advice = "write a date as 2017-04-06, with no quotes; for the time between two dates, `days(a, b)`"
            self._wrong(node, f"a date is needed here, not `{format_expression(node)}`", advice)
        return node

    def _quantity(self, node: s.Expression, resolve: Resolve) -> s.Expression:
        """A name, function or aggregate, of numbers or of dates."""
        if aggregate := aggregates.as_aggregate(self.scope, node):
            return self._aggregate(aggregate, resolve == self.date)
        assert isinstance(node, s.Ref)
        if not self.scope.is_builtin(node, CALLABLE):
            if symbol := self.symbol(node):
                self._mention(node := self.subject(node, symbol), symbol, obstacle="a number")
            return node
        fewest, most = FUNCTIONS.get(name := fold(node.name), (1, 1))
        if not fewest <= len(node.arguments) <= most:
            count = {1: "one argument", 2: "two arguments" if fewest == 2 else "one or two arguments"}
            advice = "to add up a few things, write `a + b + c`" if name in AGGREGATES else ""
            self.scope.report(node.at, "wrong-arity", f"`{name}` takes {count.get(most, 'two or more')}", advice)
            return node
        refuse_percentage(self.scope, parts := [_as_number(part) for part in node.arguments])
        return s.Call(name, self._within(parts, "a formula", self.date if name in SPANS else resolve), at=node.at)

    def _aggregate(self, node: s.Aggregate, of_dates: bool) -> s.Expression:
        if self._depth == MAX_NESTING:
            raise TooDeep(node.at)
        outside = aggregates.variables_outside(self.scope, self._whole)
        inner = Resolver(self.scope, [*self._whole, *s.parts(node)])
        inner._depth, faults = self._depth + 1, len(self.scope.problems)
        formula = node.formula and (inner.date if of_dates else inner.formula)(node.formula)
        checked = s.Aggregate(node.function, formula, node.condition and inner.condition(node.condition), at=node.at)
        shared = tuple(self._variable(variable) for name, variable in inner.variables.items() if name in outside)
        own = (
            aggregates.own_variables(self.scope, checked, inner, outside) if len(self.scope.problems) == faults else {}
        )
        symbol = aggregates.imply_let(self.scope, checked, shared, of_dates)
        for index, variable in enumerate(shared):
            self.uses.append((variable, (symbol.name, index)))
            inner.uses.append((variable, (symbol.name, index)))
        self._mention(ref := s.Ref(symbol.name, shared, at=node.at), symbol, obstacle="an aggregate")
        definition = Definition(tuple(x.name for x in shared), checked, tuple(inner.mentions), own)
        self.inner.append(Inner(symbol.name, definition, inner))
        return s.Aggregate(checked.function, checked.formula, checked.condition, ref, at=node.at)

    def formula(self, node: s.Expression) -> s.Expression:
        symbol = self.scope.symbols.get(fold(node.name)) if isinstance(node, s.Ref) else None
        match node:
            case s.Number():
                return node
            case s.Arithmetic():
                if node.operators[0] in "+-":
                    refuse_percentage(self.scope, node.operands)
                return s.Arithmetic(self._within(node.operands, "a formula", self.formula), node.operators, at=node.at)
            case s.Negative():
                return s.Negative(*self._within([node.operand], "a formula", self.formula), at=node.at)
            case s.Date():
                advice = "compare it with a date; to subtract, put spaces around each `-`"
                self._wrong(node, f"a number is needed here, and `{node.text}` is a date", advice)
                return node
            case s.Ref() | s.Aggregate() if is_date(self.scope, node):
                advice = "for the time between two dates, write `days(a, b)`, `hours`, `months` or `years`"
                self._wrong(node, f"`{format_expression(node)}` is a date, and dates have no arithmetic", advice)
                return node
            case s.Aggregate():
                return self._quantity(node, self.formula)
            case s.Ref() if (symbol and symbol.type.is_quantity) or self.scope.is_builtin(node, CALLABLE):
                return self._quantity(node, self.formula)
            case s.Ref() if node.arguments and not symbol and not self.scope.is_builtin(node, self.scope.hedges):
                known = [*sorted(CALLABLE), *(symbol.name for symbol in self.scope.declared if symbol.arity)]
                message = f"`{node.name}` is neither declared nor a function"
                self.scope.report_unknown(node.at, "unknown-name", message, node.name, known, "there are")
                return node
            case s.Word() | s.Variable():
                self._wrong(node, f"a number is needed here, not `{format_expression(node)}`")
                return node
            case s.Call():
                raise AssertionError("only checking makes a call")
            case _ if isinstance(node, s.Ref | s.Condition):
                return self._within([node], "a formula")[0]
            case _:
                assert_never(node)


def _as_number(node: s.Expression) -> s.Expression:
    """The parser keeps `2.0` as a word in `mod(x, 2.0)`, since a declared `mod` would take constants."""
    if isinstance(node, s.Word) and PLAIN_NUMBER.fullmatch(node.text) and abs(number := float(node.text)) < 1e308:
        return s.Number(number, at=node.at, written=node.text)
    return node
