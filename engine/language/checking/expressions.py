"""Checking the conditions and formulas of one statement: resolving each word, and noting what it mentions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias, assert_never

from ...calculus.aggregates import AGGREGATES
from ...calculus.dates import SPANS
from ...calculus.quantities import FUNCTIONS
from ...errors import InputError
from ...phrases import plural
from ..model import NEGATION, Definition, Mention, Position, Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.limits import MAX_NESTING
from ..syntax.words import fold, name_text, number_text, value_text
from ..types.date import date_text, read_date
from ..types.spellings import PLAIN_NUMBER
from . import aggregates
from .dates import is_date
from .scope import Scope

_Resolve: TypeAlias = Callable[[s.Expression], s.Expression]
_CALLABLE = frozenset((*FUNCTIONS, *AGGREGATES))
_WHOLE_PERCENTAGES = 10
"""A number whose range reaches this far is no fraction, so `40%` beside it is unlikely to mean 0.4."""


class TooDeep(Exception):
    """The argument is the position at which an expression passed `MAX_NESTING`."""


class Inner(NamedTuple):
    """An aggregate, as the `let` that it is checked into."""

    name: str
    definition: Definition
    resolver: "Resolver"


class Resolver:
    """Each method returns its node with words spelt as declared. After a reported fault the node is only a stand-in.

    `whole` holds all the expressions of the statement, which say whose each variable in an aggregate is.
    """

    def __init__(self, scope: Scope, whole: Sequence[s.Node | None] = ()) -> None:
        self.scope, self._whole = scope, whole
        self.inner: list[Inner] = []
        self.dated: list[s.Variable] = []
        """The variables that are read as dates."""
        self.mentions: list[Mention] = []
        self.uses: list[tuple[s.Argument, Position]] = []
        """Each variable or constant that stands in an argument position."""
        self.variables: dict[str, s.Variable] = {}
        self.affirmed: set[str] = set()
        """The variables that stand somewhere outside `not`."""
        self.compared: list[tuple[s.Variable, s.Word]] = []
        self._depth = 0
        self._negated = False
        self._obstacle = ""

    def _within(
        self,
        nodes: Sequence[s.Expression],
        obstacle: str,
        resolve: _Resolve | None = None,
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

    def _wrong(self, node: s.Node, message: str, advice: str = "") -> None:
        self.scope.report(node.at, "wrong-type", message, advice)

    def symbol(self, ref: s.Ref) -> Symbol | None:
        symbol = self.scope.symbols.get(fold(ref.name))
        if symbol is None:
            names = (symbol.name for symbol in self.scope.declared)
            advice = "declare it, or conclude it in a rule"
            self.scope.report_unknown(
                ref.at, "unknown-name", f"`{ref.name}` is not declared", ref.name, names, advice=advice
            )
        elif len(ref.arguments) != symbol.arity:
            count = plural(symbol.arity, "argument") if symbol.arity else "no arguments"
            usage = format_expression(s.Ref(symbol.name, symbol.patterns[0]))
            advice = f"it is `{usage}` at {self.scope.where(symbol.source, symbol.at)}"
            self.scope.report(ref.at, "wrong-arity", f"`{symbol.name}` takes {count}, not {len(ref.arguments)}", advice)
        else:
            return symbol
        # The variables here must not be reported too.
        self.affirmed.update(fold(part.name) for part in ref.arguments if isinstance(part, s.Variable))
        self.uses += [(self._variable(part), ("", 0)) for part in ref.arguments if isinstance(part, s.Variable)]
        return None

    def _variable(self, node: s.Variable) -> s.Variable:
        variable = s.Variable(fold(node.name), at=node.at)
        self.variables.setdefault(variable.name, variable)
        return variable

    def _argument(self, node: s.Expression) -> s.Argument:
        if isinstance(node, s.Variable):
            return self._variable(node)
        if isinstance(node, s.Date):
            return s.Word(self.scope.constant(self._moment(node).text, node.at), at=node.at)
        if isinstance(node, s.Word) or (isinstance(node, s.Ref) and not node.arguments):
            return s.Word(
                self.scope.constant(node.text if isinstance(node, s.Word) else node.name, node.at), at=node.at
            )
        if isinstance(node, s.Number) and not node.percent:
            return s.Word(self.scope.constant(node.written or number_text(node.value), node.at), at=node.at)
        advice = 'write a word or ?name; a constant with signs or spaces goes in quotes, as in "co-codamol"'
        self._wrong(node, "an argument is a constant or a variable", advice)
        return s.Word("", at=node.at)

    def _use(self, argument: s.Argument, position: Position, negated: bool) -> None:
        self.uses.append((argument, position))
        if isinstance(argument, s.Variable) and not (negated or self._negated):
            self.affirmed.add(argument.name)

    def subject(self, ref: s.Ref, symbol: Symbol, negated: bool = False) -> s.Ref:
        if not ref.arguments:
            return ref if ref.name == symbol.name else s.Ref(symbol.name, at=ref.at)
        arguments = tuple(map(self._argument, ref.arguments))
        for index, argument in enumerate(arguments):
            self._use(argument, (symbol.name, index), negated)
        return s.Ref(symbol.name, arguments, at=ref.at)

    def _mention(self, ref: s.Ref, symbol: Symbol, value: s.Argument | None = None, obstacle: str = "") -> None:
        if symbol.role != "input":
            self.mentions.append(Mention(ref, value, self._obstacle or obstacle))

    def mention(self, ref: s.Ref) -> s.Ref:
        """A name of any type, whose value a sentence shows."""
        if symbol := self.symbol(ref):
            self._mention(ref := self.subject(ref, symbol), symbol)
        return ref

    def value(self, symbol: Symbol, node: s.Argument, negated: bool = False) -> s.Argument:
        """A value of a choice, a term of a number, or yes or no."""
        if isinstance(node, s.Variable):
            self._use(variable := self._variable(node), (symbol.name, -1), negated)
            if not symbol.values:
                self._wrong(node, f"`{symbol.name}` is a {symbol.kind}; a variable stands only for a choice's value")
            return variable
        if symbol.type.is_condition:
            if fold(node.text) not in symbol.type.words:
                message = f"`{symbol.name}` is a yes/no, so it has no value `{node.text}`"
                self.scope.report(node.at, "unknown-value", message, "write `is yes` or `is no`")
            return s.Word(fold(node.text), at=node.at)
        spelt = symbol.spelt(node.text)
        if spelt is None:
            noun, known = ("value", symbol.values) if symbol.values else ("term", tuple(symbol.terms))
            advice = "" if known else "declare it with `term`, or compare with `=`"
            message = f"`{symbol.name}` has no {noun} `{node.text}`"
            self.scope.report_unknown(node.at, f"unknown-{noun}", message, node.text, known, f"its {noun}s are", advice)
        return node if spelt in (None, node.text) else s.Word(spelt or "", at=node.at)

    def hedge(self, word: str, at: int) -> str:
        if fold(word) not in self.scope.hedges:
            is_name = fold(word) in self.scope.symbols
            listing, advice = ("", "is `and` or `or` missing after it?") if is_name else ("the hedges are", "")
            message = f"`{word}` is not a hedge"
            self.scope.report_unknown(at, "unknown-hedge", message, word, self.scope.hedges, listing, advice)
        return fold(word)

    def condition(self, node: s.Expression) -> s.Expression:
        match node:
            case s.Ref() if len(node.arguments) == 1 and self.scope.is_builtin(node, self.scope.hedges):
                return self.condition(s.Hedged(node.name, node.arguments[0], at=node.at))
            case s.Ref() if not (node.arguments and self.scope.is_builtin(node, _CALLABLE)):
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
        self.refuse_percentage(node.operands)
        return s.Compare(self._within(node.operands, "a comparison", self.formula), node.operators, at=node.at)

    def refuse_percentage(self, peers: Sequence[s.Expression]) -> None:
        """`92%` is 0.92, so `saturation < 92%` would never hold for a saturation from 0 to 100."""
        for number in (peer for peer in peers if isinstance(peer, s.Number) and peer.percent):
            for symbol in (self.scope.symbols.get(fold(peer.name)) for peer in peers if isinstance(peer, s.Ref)):
                if symbol and (symbol.unit or (symbol.range and symbol.range[1] >= _WHOLE_PERCENTAGES)):
                    written, name = format_expression(number), name_text(symbol.name)
                    message = f"`{written}` is {number_text(number.amount)}, and `{symbol.name}` is not a fraction"
                    self._wrong(
                        number, message, f"write {number_text(number.value)}, or for a share `{written} * {name}`"
                    )

    def _moment(self, node: s.Date) -> s.Date:
        try:
            return s.Date(date_text(read_date(node.text)), at=node.at)
        except InputError as error:
            self.scope.report(node.at, "bad-value", error.message, "to subtract, put spaces around each `-`")
            return node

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

    def _quantity(self, node: s.Expression, resolve: _Resolve) -> s.Expression:
        """A name, function or aggregate, of numbers or of dates."""
        if aggregate := aggregates.as_aggregate(self.scope, node):
            return self._aggregate(aggregate, resolve == self.date)
        assert isinstance(node, s.Ref)
        if not self.scope.is_builtin(node, _CALLABLE):
            if symbol := self.symbol(node):
                self._mention(node := self.subject(node, symbol), symbol, obstacle="a number")
            return node
        fewest, most = FUNCTIONS.get(name := fold(node.name), (1, 1))
        if not fewest <= len(node.arguments) <= most:
            count = {1: "one argument", 2: "two arguments" if fewest == 2 else "one or two arguments"}
            advice = "to add up a few things, write `a + b + c`" if name in AGGREGATES else ""
            self.scope.report(node.at, "wrong-arity", f"`{name}` takes {count.get(most, 'two or more')}", advice)
            return node
        self.refuse_percentage(parts := [_as_number(part) for part in node.arguments])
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
                    self.refuse_percentage(node.operands)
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
            case s.Ref() if (symbol and symbol.type.is_quantity) or self.scope.is_builtin(node, _CALLABLE):
                return self._quantity(node, self.formula)
            case s.Ref() if node.arguments and not symbol and not self.scope.is_builtin(node, self.scope.hedges):
                known = [*sorted(_CALLABLE), *(symbol.name for symbol in self.scope.declared if symbol.arity)]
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
