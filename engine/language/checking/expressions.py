"""Checking the conditions and formulas of one statement: resolving each word, and noting what it mentions."""

from collections.abc import Sequence
from typing import assert_never

from ...calculus.quantities import FUNCTIONS
from ...phrases import plural
from ..model import NEGATION, Mention, Position, Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.limits import MAX_NESTING
from ..syntax.words import fold, name_text, number_text, value_text
from .scope import Scope


class TooDeep(Exception):
    """The argument is the position at which an expression passed `MAX_NESTING`."""


class Resolver:
    """Each method returns its node with words spelt as declared. After a reported fault the node is only a stand-in."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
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

    def _within(self, nodes: Sequence[s.Expression], obstacle: str, formulas: bool = False) -> tuple[s.Expression, ...]:
        """The parts of a node. `obstacle` names the node, if it may not lie on a cycle."""
        if self._depth == MAX_NESTING:
            raise TooDeep(nodes[0].at)
        before = self._depth, self._negated, self._obstacle
        self._depth, self._obstacle = self._depth + 1, self._obstacle or obstacle
        self._negated |= obstacle == NEGATION
        resolved = tuple(map(self.formula if formulas else self.condition, nodes))
        self._depth, self._negated, self._obstacle = before
        return resolved

    def _wrong(self, node: s.Node, message: str, advice: str = "") -> None:
        self.scope.report(node.at, "wrong-type", message, advice)

    def symbol(self, ref: s.Ref) -> Symbol | None:
        symbol = self.scope.symbols.get(fold(ref.name))
        if symbol is None:
            names = (symbol.name for symbol in self.scope.symbols.values())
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
        if isinstance(node, s.Word) or (isinstance(node, s.Ref) and not node.arguments):
            return s.Word(
                self.scope.constant(node.text if isinstance(node, s.Word) else node.name, node.at), at=node.at
            )
        if isinstance(node, s.Number):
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

    def _hedge(self, word: str, at: int) -> str:
        if fold(word) not in self.scope.hedges:
            is_name = fold(word) in self.scope.symbols
            listing, advice = ("", "is `and` or `or` missing after it?") if is_name else ("the hedges are", "")
            message = f"`{word}` is not a hedge"
            self.scope.report_unknown(at, "unknown-hedge", message, word, self.scope.hedges, listing, advice)
        return fold(word)

    def _is_builtin(self, ref: s.Ref, table: dict[str, float] | dict[str, tuple[int, int]]) -> bool:
        """Whether `name(…)` applies a hedge or function. A declared name that takes arguments comes first."""
        if not ref.arguments or fold(ref.name) not in table:
            return False
        symbol = self.scope.symbols.get(fold(ref.name))
        return symbol is None or not symbol.arity

    def condition(self, node: s.Expression) -> s.Expression:
        match node:
            case s.Ref() if node.arguments and self._is_builtin(node, self.scope.hedges) and len(node.arguments) == 1:
                return self.condition(s.Hedged(node.name, node.arguments[0], at=node.at))
            case s.Ref() if not (node.arguments and self._is_builtin(node, FUNCTIONS)):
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
                return s.Hedged(self._hedge(node.hedge, node.at), *self._within([node.operand], "a hedge"), at=node.at)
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
            example = f"{name_text(symbol.name)} {f'is {value_text(word)}' if word else '> 0'}"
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
        hedges = tuple(s.Word(self._hedge(hedge.text, hedge.at), at=hedge.at) for hedge in node.hedges)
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
        if any(isinstance(operand, s.Variable) for operand in node.operands):
            if not {*node.operators} <= {"=", "!="}:
                self._wrong(node, "a variable stands for a name, so only `=` and `!=` compare it")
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
        return s.Compare(self._within(node.operands, "a comparison", formulas=True), node.operators, at=node.at)

    def formula(self, node: s.Expression) -> s.Expression:
        symbol = self.scope.symbols.get(fold(node.name)) if isinstance(node, s.Ref) else None
        match node:
            case s.Number():
                return node
            case s.Arithmetic():
                return s.Arithmetic(self._within(node.operands, "a formula", formulas=True), node.operators, at=node.at)
            case s.Negative():
                return s.Negative(*self._within([node.operand], "a formula", formulas=True), at=node.at)
            case s.Ref() if self._is_builtin(node, FUNCTIONS):
                fewest, most = FUNCTIONS[name := fold(node.name)]
                if not fewest <= len(node.arguments) <= most:
                    count = "one argument" if most == 1 else "one or two arguments" if most == 2 else "two or more"
                    self.scope.report(node.at, "wrong-arity", f"`{name}` takes {count}")
                return s.Call(name, self._within(node.arguments, "a formula", formulas=True), at=node.at)
            case s.Ref() if symbol and symbol.type.is_quantity:
                if self.symbol(node) is not None:
                    self._mention(node := self.subject(node, symbol), symbol, obstacle="a number")
                return node
            case s.Ref() if node.arguments and not symbol and not self._is_builtin(node, self.scope.hedges):
                known = [*FUNCTIONS, *(symbol.name for symbol in self.scope.symbols.values() if symbol.arity)]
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
