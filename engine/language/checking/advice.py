"""Checking a sentence of advice. It becomes a yes/no, whose arguments are the variables that it names."""

from collections.abc import Container
from itertools import count

from ..model import Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.sentences import stray_brace
from ..syntax.words import fold
from .expressions import Resolver
from .scope import Scope


def _piece(scope: Scope, piece: s.Ref | s.Variable, resolver: Resolver, bound: Container[str]) -> s.Ref | s.Variable:
    """`{drug}` is the rule's variable `?drug` if it has one, and otherwise a declared name."""
    if isinstance(piece, s.Ref) and not piece.arguments and fold(piece.name) in bound:
        piece = s.Variable(piece.name, at=piece.at)
    for variable in s.walk(piece):
        if isinstance(variable, s.Variable) and fold(variable.name) not in bound:
            message = f"the rule has no variable `?{variable.name}`, outside an aggregate"
            known = tuple(f"?{name}" for name in resolver.variables)
            scope.report_unknown(variable.at, "unsafe-variable", message, f"?{variable.name}", known, "it has")
    if isinstance(piece, s.Variable):
        return s.Variable(fold(piece.name), at=piece.at)
    if fold(piece.name) not in scope.symbols:
        known = (*resolver.variables, *(symbol.name for symbol in scope.declared))
        message = f"`{piece.name}` is neither declared nor a variable of this rule"
        advice = "name a formula with `let`; for a brace itself, write it twice"
        scope.report_unknown(piece.at, "unknown-name", message, piece.name, known, advice=advice)
        return piece
    return resolver.mention(piece)


def check_advice(scope: Scope, node: s.Sentence, resolver: Resolver) -> s.Ref:
    """The statement that a rule concludes by giving this advice."""
    if not node.text.strip():
        scope.report(node.at, "bad-value", "this advice is empty", "write a sentence between the quotes")
    if brace := stray_brace(node.text):
        advice = "write a value as `{dose}`; for a brace itself, write it twice"
        scope.report(node.at, "bad-value", f"a `{brace}` in this advice is not around a name", advice)
    bound = set(resolver.variables)
    pieces = tuple(x if isinstance(x, str) else _piece(scope, x, resolver, bound) for x in node.pieces)
    named = (part for piece in pieces if not isinstance(piece, str) for part in s.walk(piece))
    variables = tuple({x.name: x for x in named if isinstance(x, s.Variable) and x.name in bound}.values())
    key = node.urgent, *(x if isinstance(x, str) else (format_expression(x),) for x in pieces)
    if key not in scope.advice:
        names = (f"advice {number}" for number in count(len(scope.advice) + 1))
        symbol = Symbol("", "advice", "yes/no", scope.source, node.at, (variables,), label=node.text)
        scope.advice[key] = scope.imply(names, symbol), s.Sentence(node.text, node.urgent, pieces, at=node.at)
    symbol = scope.advice[key][0]
    return resolver.subject(s.Ref(symbol.name, variables, at=node.at), symbol)
