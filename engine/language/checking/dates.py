"""Which expressions, `let`s and variables are dates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...errors import InputError, Source
from ..model import Definition, Domain, Position
from ..syntax import tree as s
from ..syntax.words import fold
from ..types.date import DateType, date_text, read_date
from .scope import Scope

_PICKING = "min", "max", "latest"
"""These give one of their operands, and so a date if those are dates."""


def is_date(scope: Scope, node: s.Expression | None) -> bool:
    """A variable counts as one here. Whether it is, is checked once the domains are known."""
    while True:
        if isinstance(node, s.Aggregate) and node.function in _PICKING:
            node = node.formula
        elif isinstance(node, s.Ref) and node.arguments and scope.is_builtin(node, _PICKING):
            node = node.arguments[0]
        elif isinstance(node, s.Ref):
            symbol = scope.symbols.get(fold(node.name))
            return symbol is not None and symbol.type.is_date
        else:
            return isinstance(node, s.Date | s.Variable)


def type_lets(scope: Scope, lets: Iterable[s.Let]) -> None:
    """A `let` is a date if its formula is."""
    pending = [node for node in lets if scope.symbols[fold(node.subject.name)].role == "let"]
    while found := {fold(node.subject.name) for node in pending if is_date(scope, node.formula)}:
        scope.symbols |= {name: replace(scope.symbols[name], kind=DateType.kind) for name in found}
        pending = [node for node in pending if fold(node.subject.name) not in found]


def is_canonical(constant: str) -> bool:
    try:
        return date_text(read_date(constant)) == constant
    except InputError:
        return False


def check_date_domains(
    scope: Scope, domains: Mapping[Position, Domain], read: Iterable[tuple[Source, s.Variable, Position]]
) -> None:
    """`read` holds the variables that stand where a date must."""
    for source, variable, position in read:
        if not domains[position].dates:
            scope.source = source
            message = f"`?{variable.name}` stands for a name, and only a date can stand here"
            advice = "names compare by `=` and `!=`; a series is declared as `input level(?date: date): number`"
            scope.report(variable.at, "wrong-type", message, advice)
    for symbol in (symbol for symbol in scope.symbols.values() if symbol.role == "input"):
        for index, word in enumerate(symbol.patterns[0]):
            if domains[symbol.name, index].dates and not (isinstance(word, s.Variable) and word.type):
                scope.source = symbol.source
                message = f"this argument of `{symbol.name}` shares a variable with the dates of a series"
                scope.report(word.at, "wrong-type", message, "declare it as `?date: date`, or use another variable")


def check_date_constants(
    scope: Scope, domains: Mapping[Position, Domain], uses: Iterable[tuple[Source, s.Word, Position]]
) -> None:
    for source, word, position in uses:
        if domains[position].dates and not is_canonical(word.text):
            scope.source, name = source, word.text
            advice = "write a variable, or a date such as 2017-04-06 or 2017-04-06 08:30"
            if (symbol := scope.symbols.get(fold(name))) and symbol.type.is_date:
                advice = f"write, say, `latest({position[0]}(?t) if ?t <= {name})`"
            scope.report(word.at, "wrong-type", f"`{position[0]}` takes a date here, not `{name}`", advice)


def check_latest(scope: Scope, domains: Mapping[Position, Domain], name: str, definition: Definition) -> None:
    if (node := definition.aggregate) and node.function == "latest":
        count = sum(domains[position].dates for position in definition.variables.values())
        if count != 1:
            scope.source = scope.symbols[fold(name)].source
            message = f"`latest` needs one variable of its own that is a date, and has {count or 'none'}"
            scope.report(node.at, "wrong-type", message, "a series is declared as `input level(?date: date): number`")
