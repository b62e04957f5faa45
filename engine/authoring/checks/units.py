"""Numbers in two units that are compared or added as they stand. Answers are converted, and formulas are not."""

from collections.abc import Iterable, Iterator

from ...language.model import Clause, Model, Symbol
from ...language.syntax import tree as s
from ...language.types.units import Conversion, conversion
from .findings import Finding, about


def _measured(model: Model, node: s.Expression | None) -> list[Symbol]:
    """The names whose units a formula has as they stand. A product has none, since it may be a conversion."""
    if isinstance(node, s.Ref):
        return [symbol] if (symbol := model.symbols[node.name]).unit else []
    if isinstance(node, s.Aggregate):
        return _measured(model, node.formula)
    return [symbol for part in _alike(node) for symbol in _measured(model, part)]


def _alike(node: s.Expression | None) -> tuple[s.Expression, ...]:
    """The parts of a formula that should be in its own unit."""
    if isinstance(node, s.Arithmetic) and node.operators[0] in "+-":
        return node.operands
    if isinstance(node, s.Call) and node.function in ("min", "max"):
        return node.arguments
    return node.arguments[:1] if isinstance(node, s.Call) and node.function in ("round", "floor", "ceil", "abs") else ()


def _groups(model: Model, body: s.Expression | None, result: Symbol | None) -> Iterator[list[Symbol]]:
    """Names that should have one unit. `result` is what takes the value of a formula."""
    if result and result.unit:
        yield [result, *_measured(model, body)]
    for node in s.walk(body) if body else ():
        if parts := node.operands if isinstance(node, s.Compare) else _alike(node):
            yield [symbol for part in parts for symbol in _measured(model, part)]


def _first_clash(place: Clause | Symbol, groups: Iterable[list[Symbol]]) -> Iterator[Finding]:
    for first, other in ((group[0], other) for group in groups for other in group[1:]):
        if first.unit and other.unit and conversion(other.unit, first.unit) not in (None, Conversion()):
            message = f"`{first.name}` is in {first.unit} and `{other.name}` in {other.unit}, and rules do not convert"
            yield about(place, "mixed-units", message, "declare both in one unit; an answer may still be in either")
            return


def mixed_units(model: Model) -> Iterator[Finding]:
    if len({symbol.unit for symbol in model.symbols.values()} - {None}) < 2:
        return
    for name, formula in model.formulas.items():
        if not formula.aggregate:  # it is walked with the statement that holds it
            yield from _first_clash(symbol := model.symbols[name], _groups(model, formula.expression, symbol))
    for clause in model.written:
        bodies = [(clause.premise, None), *((x.formula, model.symbols[x.subject.name]) for x in clause.conclusions)]
        yield from _first_clash(clause, (group for body, result in bodies for group in _groups(model, body, result)))
