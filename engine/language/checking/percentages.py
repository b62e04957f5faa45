"""`92%` is 0.92, so `saturation < 92%` would never hold for a saturation from 0 to 100. Such a slip is refused."""

from collections.abc import Iterator, Sequence

from ..model import Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.words import fold, name_text, number_text
from .scope import Scope

_WHOLE_PERCENTAGES = 10
"""A number whose range reaches this far is no fraction, so `40%` beside it is unlikely to mean 0.4."""
_KEEPING_SCALE = "min", "max", "mean", "latest", "sum", "abs", "round", "floor", "ceil"


def _on_its_scale(scope: Scope, formula: s.Expression) -> Iterator[Symbol]:
    """The names that a formula is on the scale of: `level` in `max(level(?t)) - 4`, but not in `level / 100`."""
    pending, followed = [formula], set[str]()
    while pending:
        match node := pending.pop():
            case s.Ref() if scope.is_builtin(node, _KEEPING_SCALE):
                pending += node.arguments
            case s.Call() if node.function in _KEEPING_SCALE:
                pending += node.arguments
            case s.Aggregate() if node.formula:
                pending.append(node.formula)
            case s.Arithmetic() if node.operators[0] in "+-":
                pending += node.operands
            case s.Negative():
                pending.append(node.operand)
            case s.Ref() if (name := fold(node.name)) in scope.symbols and name not in followed:
                followed.add(name)
                yield scope.symbols[name]
                if name in scope.lets:
                    pending.append(scope.lets[name])


def _is_no_fraction(symbol: Symbol) -> bool:
    return bool(symbol.unit or (symbol.range and symbol.range[1] >= _WHOLE_PERCENTAGES))


def refuse_percentage(scope: Scope, peers: Sequence[s.Expression]) -> None:
    """`peers` are compared with each other, added up, or otherwise taken to be on one scale."""
    for number in (peer for peer in peers if isinstance(peer, s.Number) and peer.percent):
        symbols = (symbol for peer in peers for symbol in _on_its_scale(scope, peer))
        if symbol := next(filter(_is_no_fraction, symbols), None):
            written = format_expression(number)
            message = f"`{written}` is {number_text(number.amount)}, and `{symbol.name}` is not a fraction"
            advice = f"write {number_text(number.value)}, or for a share `{written} * {name_text(symbol.name)}`"
            scope.report(number.at, "wrong-type", message, advice)
