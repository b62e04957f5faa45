"""Checking the conditions of one statement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeAlias, assert_never

from ...calculus.aggregates import AGGREGATES
from ...calculus.quantities import FUNCTIONS
from ..model import NEGATION
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.limits import MAX_NESTING
from ..syntax.words import fold, name_text, value_text
from .dates import is_date
from .names import NameResolver
from .percentages import refuse_percentage

Resolve: TypeAlias = Callable[[s.Expression], s.Expression]
CALLABLE = frozenset((*FUNCTIONS, *AGGREGATES))


class TooDeep(Exception):
    """The argument is the position at which an expression passed `MAX_NESTING`."""


class ConditionResolver(NameResolver, ABC):
    """A subclass checks the numbers and dates that a comparison holds."""

    @abstractmethod
    def formula(self, node: s.Expression) -> s.Expression: ...

    @abstractmethod
    def date(self, node: s.Expression) -> s.Expression: ...

    def _within(
        self,
        nodes: Sequence[s.Expression],
        obstacle: str,
        resolve: Resolve | None = None,
    ) -> tuple[s.Expression, ...]:
        """The parts of a node, as conditions by default. `obstacle` names the node, if it may not lie on a cycle."""
        if self._depth == MAX_NESTING:
            raise TooDeep(nodes[0].at)
        before = self._depth, self._negated, self._obstacle
        self._depth, self._obstacle = self._depth + 1, self._obstacle or obstacle
        self._negated |= obstacle == NEGATION
        resolved = tuple(map(resolve or self.condition, nodes))
        self._depth, self._negated, self._obstacle = before
        return resolved

    def condition(self, node: s.Expression) -> s.Expression:
        match node:
            case s.Ref() if len(node.arguments) == 1 and self.scope.is_builtin(node, self.scope.hedges):
                return self.condition(s.Hedged(node.name, node.arguments[0], at=node.at))
            case s.Ref() if not (node.arguments and self.scope.is_builtin(node, CALLABLE)):
                return self._proposition(node)
            case s.Connective():
                setting = self.scope.settings.get(node.operator, "xor")
                name = f"`{node.operator}`" if setting == "xor" else f"`{node.operator}` as {setting}"
                obstacle = "" if setting in ("min", "max") else name
                return s.Connective(node.operator, self._within(node.operands, obstacle), at=node.at)
            case s.Is():
                return self._is(node)
            case s.Not():
                return s.Not(*self._within([node.operand], NEGATION), at=node.at)
            case s.Hedged():
                return s.Hedged(self.hedge(node.hedge, node.at), *self._within([node.operand], "a hedge"), at=node.at)
            case s.Compare():
                return self._compare(node)
            case s.In():
                return self._in(node)
            case s.IsUnknown():
                if (symbol := self.symbol(node.subject)) is None:
                    return node
                if symbol.role != "input":
                    self._wrong(node, f"`{symbol.name}` is not an input, and only an input can be `unknown`")
                return s.IsUnknown(self.subject(node.subject, symbol), node.negated, at=node.at)
            case s.AtLeast():
                if node.count % 1 or not 1 <= node.count <= len(node.operands):
                    message = f"the count must be a whole number from 1 to {len(node.operands)}"
                    self.scope.report(node.at, "bad-count", message)
                return s.AtLeast(node.count, self._within(node.operands, "`at least`"), at=node.at)
            case _ if isinstance(node, s.Ref | s.Formula):
                self._wrong(node, "a condition is needed here, not a number or a value", "compare it, as in `x > 0`")
                return node
            case _:
                assert_never(node)

    def _proposition(self, node: s.Ref) -> s.Ref:
        if (symbol := self.symbol(node)) is None:
            return node
        if not symbol.type.is_condition:
            word = next(iter(symbol.values or symbol.terms), None)
            test = f"is {value_text(word)}" if word else "< 2017-04-06" if symbol.type.is_date else "> 0"
            example = f"{name_text(symbol.name)} {test}"
            self._wrong(node, f"`{symbol.name}` is a {symbol.kind}, not a condition", f"write, say, `{example}`")
        self._mention(ref := self.subject(node, symbol), symbol)
        return ref

    def _is(self, node: s.Is) -> s.Is:
        if (symbol := self.symbol(node.subject)) is None:
            return node
        if node.hedges and not symbol.type.is_quantity:
            spaced = " ".join(format_expression(word) for word in (*node.hedges, node.value))
            is_hedge = fold(node.hedges[0].text) in self.scope.hedges and not symbol.spelt(spaced)
            advice = "put a hedge first: `very (x is a)`" if is_hedge else f'write "{spaced}" in quotes'
            self._wrong(node.hedges[0], f"`{symbol.name}` is not a number, so one word follows `is`", advice)
            return node
        value = self.value(symbol, node.value, node.negated)
        denies = node.negated or (symbol.type.is_condition and value == s.Word("no"))
        subject = self.subject(node.subject, symbol, denies)
        if len(node.hedges) > MAX_NESTING:
            raise TooDeep(node.at)
        hedges = tuple(s.Word(self.hedge(hedge.text, hedge.at), at=hedge.at) for hedge in node.hedges)
        obstacle = "a number" if symbol.type.is_quantity else NEGATION if denies else ""
        self._mention(subject, symbol, value if symbol.values else None, obstacle)
        return s.Is(subject, value, hedges, node.negated, at=node.at)

    def _in(self, node: s.In) -> s.In:
        if (symbol := self.symbol(node.subject)) is None:
            return node
        if symbol.type.is_condition or (symbol.type.is_quantity and not symbol.terms):
            self._wrong(node, f"`in` needs a choice, and `{symbol.name}` is a {symbol.kind}")
            return node
        subject, values = self.subject(node.subject, symbol), tuple(self.value(symbol, word) for word in node.values)
        for value in values:
            self._mention(subject, symbol, *((value,) if symbol.values else (None, "a number")))
        return s.In(subject, values, at=node.at)

    def _compare(self, node: s.Compare) -> s.Compare:
        dates = [operand for operand in node.operands if is_date(self.scope, operand)]
        if any(not isinstance(operand, s.Variable) for operand in dates) or (
            len(dates) == len(node.operands) and not {*node.operators} <= {"=", "!="}
        ):
            return s.Compare(self._within(node.operands, "a comparison", self.date), node.operators, at=node.at)
        if dates:
            if not {*node.operators} <= {"=", "!="}:
                advice = "if it is a date, compare it with another, such as 2017-04-06"
                self._wrong(node, "a variable stands for a name, so only `=` and `!=` compare it", advice)
            sides = tuple(map(self._argument, node.operands))
            variable = next(side for side in sides if isinstance(side, s.Variable))
            self.compared += [(variable, side) for side in sides if isinstance(side, s.Word)]
            return s.Compare(sides, node.operators, at=node.at)
        first = node.operands[0]
        symbol = self.scope.symbols.get(fold(first.name)) if isinstance(first, s.Ref) else None
        other = node.operands[1]
        word = fold(other.name) if isinstance(other, s.Ref) and fold(other.name) not in self.scope.symbols else None
        if symbol and (symbol.values or word in symbol.type.words):
            advice = "write `is not`" if node.operators[0] == "!=" else "write `is`, or `in (a, b)`"
            self._wrong(node, f"`{symbol.name}` is a {symbol.kind}, and `{node.operators[0]}` compares numbers", advice)
            return node
        refuse_percentage(self.scope, node.operands)
        return s.Compare(self._within(node.operands, "a comparison", self.formula), node.operators, at=node.at)
