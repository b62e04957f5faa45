"""Which expressions are aggregates, and which variables are their own."""

from collections.abc import Container, Iterable
from itertools import chain, count
from typing import TYPE_CHECKING

from ...calculus.aggregates import AGGREGATES
from ...errors import suggestion
from ..model import Position, Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.words import fold
from .scope import Scope

if TYPE_CHECKING:
    from .expressions import Resolver

_LONGEST_NAME = 80


def as_aggregate(scope: Scope, node: s.Expression) -> s.Aggregate | None:
    if isinstance(node, s.Aggregate):
        return node
    if not (isinstance(node, s.Ref) and len(node.arguments) == 1 and scope.is_builtin(node, AGGREGATES)):
        return None
    function, (part,) = fold(node.name), node.arguments
    return s.Aggregate(function, *((None, part) if function == "count" else (part, None)), at=node.at)


def variables_outside(scope: Scope, nodes: Iterable[s.Node | None]) -> set[str]:
    """Those that some expressions or conclusions use outside every aggregate."""
    found, pending = set(), list(nodes)
    while pending:
        if isinstance(node := pending.pop(), s.Variable):
            found.add(fold(node.name))
        elif isinstance(node, s.Conclusion):
            pending += node.subject, node.value, node.formula
        elif isinstance(node, s.Expression) and not as_aggregate(scope, node):
            pending += s.parts(node)
    return found


def own_variables(scope: Scope, node: s.Aggregate, inner: "Resolver", outside: Container[str]) -> dict[str, Position]:
    """Each with a position in which it stands, once the aggregate's parts have been resolved by `inner`."""
    positions = {word.name: position for word, position in inner.uses if isinstance(word, s.Variable)}
    own = [name for name in inner.variables if name not in outside]
    if node.function not in AGGREGATES:
        advice: str = suggestion(node.function, AGGREGATES, "the aggregates are")
        scope.report(node.at, "unknown-name", f"`{node.function}` is not an aggregate, so it takes no `if`", advice)
    elif node.function == "count" and node.formula:
        scope.report(node.at, "wrong-type", "`count` takes one condition", "write `and` in place of `if`")
    elif not own:
        advice = f"write, say, `{node.function}(dose(?d){' > 0' if node.function == 'count' else ''})`"
        if shared := next(iter(inner.variables), None):
            advice = f"`?{shared}` is used outside it too; give it another name inside"
        scope.report(node.at, "unsafe-variable", f"this `{node.function}` has no variable of its own", advice)
    for name in own:
        if name not in positions:
            message = f"`?{name}` is no argument of anything in this `{node.function}`"
            scope.report(inner.variables[name].at, "unsafe-variable", message, f"use it as in `dose(?{name})`")
    return {name: positions[name] for name in own if name in positions}


def imply_let(scope: Scope, node: s.Aggregate, shared: tuple[s.Variable, ...], of_dates: bool) -> Symbol:
    """An aggregate's `let` is named by its text."""
    text = format_expression(node)
    text = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…)"
    names = chain([text], (f"{text} {number}" for number in count(len(scope.symbols))))
    return scope.imply(names, Symbol(text, "let", "date" if of_dates else "number", scope.source, node.at, (shared,)))
