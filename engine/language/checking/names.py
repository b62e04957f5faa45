"""Resolving the names, arguments, values and hedges of one statement, and noting what it mentions."""

from ...errors import InputError
from ...phrases import plural
from ..model import Mention, Position, Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.words import fold, number_text
from ..types.date import date_text, read_date
from .scope import Scope


class NameResolver:
    """Each method returns its node with words spelt as declared. After a reported fault the node is only a stand-in."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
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

    def _moment(self, node: s.Date) -> s.Date:
        try:
            return s.Date(date_text(read_date(node.text)), at=node.at)
        except InputError as error:
            self.scope.report(node.at, "bad-value", error.message, "to subtract, put spaces around each `-`")
            return node
