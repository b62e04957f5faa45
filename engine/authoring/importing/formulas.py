"""Building formulas, with the functions of other tools said in ours."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from ...language.syntax import tree as s

_RUNS = {"+": "+-", "-": "+-", "*": "*/", "/": "*/", "^": ""}


def _node(part: s.Expression | float) -> s.Expression:
    return s.Number(part) if isinstance(part, int | float) else part


def operation(left: s.Expression | float, operator: str, right: s.Expression | float) -> s.Expression:
    if isinstance(left, s.Arithmetic) and left.operators[0] in _RUNS[operator]:
        return s.Arithmetic((*left.operands, _node(right)), (*left.operators, operator))
    return s.Arithmetic((_node(left), _node(right)), (operator,))


def chained(operator: str, parts: Sequence[s.Expression]) -> s.Expression:
    return parts[0] if len(parts) == 1 else s.Arithmetic(tuple(parts), (operator,) * (len(parts) - 1))


def call(function: str, *arguments: s.Expression | float) -> s.Expression:
    return s.Call(function, tuple(map(_node, arguments)))


def linear(coefficients: Iterable[float], names: Iterable[str], constant: float) -> s.Expression:
    """An input whose coefficient is 0 is left out, so that nobody is asked for it."""

    def addend(factor: float, name: str | None) -> s.Expression:
        return s.Number(factor) if name is None else s.Ref(name) if factor == 1 else operation(factor, "*", s.Ref(name))

    pairs = [pair for pair in (*zip(coefficients, names, strict=True), (constant, None)) if pair[0]] or [(0.0, None)]
    rest = (("-" if factor < 0 else "+", addend(abs(factor), name)) for factor, name in pairs[1:])
    return reduce(lambda total, part: operation(total, *part), rest, addend(*pairs[0]))


def smooth_hump(x: s.Expression, a: float, b: float, c: float, d: float) -> s.Expression:
    """The shape `s(a, b)` times the shape `z(c, d)`."""

    def side(zero_at: float, one_at: float) -> s.Expression:
        share = operation(operation(x, "-", zero_at), "/", one_at - zero_at)
        lower, upper = (call("min", call("max", part, 0), 0.5) for part in (share, operation(1, "-", share)))
        squares = operation(operation(lower, "^", 2), "-", operation(upper, "^", 2))
        return operation(0.5, "+", operation(2, "*", squares))

    return operation(side(a, b), "*", side(d, c))


def _comparing(operator: str) -> Callable[..., s.Expression]:
    return lambda a, b: s.Compare((a, _node(b)), (operator,))


def _remainder(a: s.Expression, b: s.Expression) -> s.Expression:
    """With the sign of the dividend, as in C and Java."""
    sign = operation(operation(2, "*", _comparing(">=")(a, 0)), "-", 1)
    return operation(sign, "*", call("mod", call("abs", a), call("abs", b)))


def _hyperbolic(operator: str, x: s.Expression) -> s.Expression:
    return operation(operation(call("exp", x), operator, call("exp", s.Negative(x))), "/", 2)


def _same(function: str) -> Callable[..., s.Expression]:
    return lambda *arguments: call(function, *arguments)


FUNCTIONS: dict[tuple[str, int], Callable[..., s.Expression]] = {
    **{(name, 1): _same(name) for name in ("abs", "sqrt", "exp", "log", "sin", "cos", "floor", "ceil", "round")},
    **{(name, 2): _same(name) for name in ("min", "max")},
    **{(name, 2): _comparing(sign) for name, sign in (("gt", ">"), ("ge", ">="), ("lt", "<"), ("le", "<="))},
    ("eq", 2): _comparing("="),
    ("neq", 2): _comparing("!="),
    ("fabs", 1): _same("abs"),
    ("ln", 1): _same("log"),
    ("log10", 1): lambda x: operation(call("log", x), "/", call("log", 10)),
    ("log1p", 1): lambda x: call("log", operation(1, "+", x)),
    ("tan", 1): lambda x: operation(call("sin", x), "/", call("cos", x)),
    ("sinh", 1): lambda x: _hyperbolic("-", x),
    ("cosh", 1): lambda x: _hyperbolic("+", x),
    ("tanh", 1): lambda x: operation(
        1, "-", operation(2, "/", operation(call("exp", call("min", operation(2, "*", x), 700)), "+", 1))
    ),
    ("pow", 2): lambda a, b: operation(a, "^", b),
    ("fmod", 2): _remainder,
    ("pi", 0): lambda: s.Number(math.pi),
}
"""By name, and number of arguments."""

CONNECTIVES: dict[tuple[str, str], Callable[[Sequence[s.Expression]], s.Expression]] = {
    ("and", "min"): lambda parts: call("min", *parts),
    ("or", "max"): lambda parts: call("max", *parts),
    ("and", "product"): lambda parts: chained("*", parts),
    ("or", "probsum"): lambda parts: operation(1, "-", chained("*", [operation(1, "-", part) for part in parts])),
    ("and", "bounded"): lambda parts: call("max", 0, operation(chained("+", parts), "-", len(parts) - 1)),
    ("or", "bounded"): lambda parts: call("min", 1, chained("+", parts)),
}
"""Those that can be written as a formula over degrees, for a system that uses more than one `and` or `or`."""
