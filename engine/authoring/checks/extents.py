"""The values that a formula can take on plain answers, by arithmetic on intervals. Some may never occur."""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import starmap
from typing import assert_never

from ...calculus.dates import SPANS
from ...inference.atoms import GroundAtom
from ...language.model import Clause, DecisionList, Symbol
from ...language.syntax import tree as s
from ..spans import DEGREE, EVERYTHING, Span, Spans, gather, has, meet, whole
from .boxes import Box, Region
from .survey import UsageSurvey, Vertex

_MOST_SPANS = 64
_ZERO: Spans = ((0.0, 0.0),)
_TRUTH: Spans = ((0.0, 0.0), (1.0, 1.0))


class _MayHaveNone(Exception):
    """The formula may divide by zero, or the like."""


def declared_range(symbol: Symbol) -> Spans:
    return (symbol.range,) if symbol.range else EVERYTHING


def is_numeral(symbol: Symbol) -> bool:
    """Whether it is a quantity that people write as the number on its axis, which a date would not be."""
    return symbol.type.is_quantity and symbol.type.bounds is not None


def _product(a: Span, b: Span) -> Span:
    ends = [x * y if x and y else 0.0 for x in a for y in b]
    return min(ends), max(ends)


def _quotient(a: Span, b: Span) -> Span:
    if b[0] <= 0 <= b[1]:
        raise _MayHaveNone
    return _product(a, (1 / b[1], 1 / b[0]))


def _size(a: Span) -> Span:
    return max(0.0, a[0], -a[1]), max(-a[0], a[1])


def _power(a: Span, b: Span) -> Span:
    whole = b[0] == b[1] > 0 and b[0].is_integer()
    if a[0] <= 0 and not whole:
        raise _MayHaveNone
    ends = [math.pow(x, y) for x in (_size(a) if whole and b[0] % 2 == 0 else a) for y in b]
    return min(ends), max(ends)


_BINARY: dict[str, Callable[[Span, Span], Span]] = {
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "*": _product,
    "/": _quotient,
    "^": _power,
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
}
_RISING: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "log": math.log, "exp": math.exp}


def _few(spans: Iterable[Span]) -> Spans:
    joined = gather(spans)
    return joined if len(joined) <= _MOST_SPANS else ((joined[0][0], joined[-1][1]),)


def combine(operator: str, a: Spans, b: Spans) -> Spans:
    return _few(_BINARY[operator](x, y) for x in a for y in b)


def _rounded(spans: Spans, to_whole: bool) -> Spans:
    low, high = spans[0][0], spans[-1][1]
    if not to_whole:  # even to hundreds or thousands, rounding at most doubles a number
        return ((min(0.0, 2 * low), max(0.0, 2 * high)),)
    if high - low < _MOST_SPANS:
        return tuple((float(n), float(n)) for n in range(math.ceil(low - 0.51), math.floor(high + 0.51) + 1))
    return ((low - 1, high + 1),)


def _hull(spans: Spans) -> Spans:
    return ((spans[0][0], spans[-1][1]),)


def _remainders(divisor: Spans) -> Spans:
    if has(_hull(divisor), 0):
        raise _MayHaveNone
    return _hull(gather((*divisor, *_ZERO)))


class Extents:
    def __init__(self, survey: UsageSurvey) -> None:
        self.survey, self.model = survey, survey.model
        self._numbers: dict[str, Spans | None] = {}
        self._crisp: set[Vertex] = set()
        """The conclusions and decision lists whose every degree is 0 or 1."""
        self._whole: set[str] = set()
        """The numbers that are worked out, and are never fractions."""
        self._surveyed = False

    def _survey(self) -> None:
        """Work through everything that is concluded, the first time that any of it is needed."""
        if self._surveyed:
            return
        self._surveyed = True
        for vertex in (group[0] for group in self.survey.order if len(group) == 1):
            if isinstance(vertex, DecisionList):
                crisp = all(self.is_crisp(clause.premise) for clause in vertex.clauses)
            elif formula := self.model.formulas.get(vertex):
                crisp, self._numbers[vertex] = False, self.of(formula.expression)
                self._whole.update([vertex] if self.is_whole(formula.expression) else [])
            elif self.model.symbols[vertex].type.is_quantity:
                crisp, self._numbers[vertex] = False, self._held_to_range(self.model.symbols[vertex])
                self._whole.update([vertex] if self.concludes_whole(self.model.symbols[vertex]) else [])
            else:
                crisp = all(self._is_all_or_nothing(*pair) for pair in self.survey.concluding.get(vertex, ()))
            if crisp:
                self._crisp.add(vertex)

    def _is_all_or_nothing(self, clause: Clause, conclusion: s.Conclusion) -> bool:
        rules = self.model.places.get(clause, (None,))[0]
        if (when := self.model.symbols[conclusion.subject.name].when) and when not in self._crisp:
            return False
        return conclusion.factor == 1 and (rules in self._crisp if rules else self.is_crisp(clause.premise))

    def _held_to_range(self, symbol: Symbol) -> Spans:
        bounds = declared_range(symbol)
        default = ((number, number),) if isinstance(number := symbol.default_answer, float) else ()
        return gather((*(meet(self.concluded(symbol) or EVERYTHING, bounds) or bounds), *default))

    def concluded(self, symbol: Symbol, within: Callable[[Clause], Region] = lambda _: ({},)) -> Spans | None:
        """What a number's formulas come to where some rule fires, before its range has a say."""
        self._survey()
        pairs, parts = self.survey.concluding.get(symbol.name, []), []
        for clause, conclusion in pairs:
            if conclusion.formula is None:
                return (symbol.range,) if symbol.range else None
            found = [self.of(conclusion.formula, box) for box in within(clause)]
            if None in found:
                return None
            parts.append(_few(span for spans in found for span in spans or ()))
        crisp = all(self._is_all_or_nothing(*pair) for pair in pairs)
        if symbol.combine == "sum":
            if any(clause.variables for clause, _ in pairs):
                return EVERYTHING
            shares = (gather((*part, *_ZERO)) for part in parts)
            return reduce(lambda a, b: combine("+", a, b if crisp else _hull(b)), shares, _ZERO)
        values = _few(span for part in parts for span in part)
        picks_one = symbol.combine in ("min", "max", None)
        return values if picks_one or not values else _hull(values)

    def of(self, node: s.Expression, box: Box | None = None) -> Spans | None:
        """None if it could be anything, or could have no value although everything that it names has one."""
        try:
            return self._extent(node, box or {})
        except (_MayHaveNone, ValueError, OverflowError):
            return None

    def _extent(self, node: s.Expression, box: Box) -> Spans:
        match node:
            case s.Number():
                return ((node.amount, node.amount),)
            case s.Ref() if (symbol := self.model.symbols[node.name]).type.is_quantity:
                if symbol.role == "input":
                    return box.get(GroundAtom(node.name)) or declared_range(symbol)
                self._survey()
                if (spans := self._numbers.get(node.name)) is None:
                    raise _MayHaveNone
                return spans
            case s.Negative():
                return combine("-", _ZERO, self._extent(node.operand, box))
            case s.Arithmetic():
                spans = self._extent(node.operands[0], box)
                for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                    spans = combine(operator, spans, self._extent(operand, box))
                return spans
            case s.Date() | s.Variable():
                return EVERYTHING
            case s.Aggregate(function="count" | "sum"):
                parts = self._extent(node.formula, {}) if node.formula else _TRUTH
                return ((0.0 if parts[0][0] >= 0 else -math.inf, 0.0 if parts[-1][1] <= 0 else math.inf),)
            case s.Call(function):
                first, *rest = (self._extent(argument, box) for argument in node.arguments)
                if function in SPANS:
                    return EVERYTHING
                if function in ("sin", "cos"):
                    return ((-1.0, 1.0),)
                if function in ("floor", "ceil"):
                    return whole(((first[0][0] - 1, first[-1][1] + 1),))
                if function == "mod":
                    return _remainders(rest[0])
                if function == "round":
                    return _rounded(first, to_whole=not rest)
                if function in _RISING:
                    return _few((_RISING[function](low), _RISING[function](high)) for low, high in first)
                return reduce(lambda a, b: combine(function, a, b), rest, first) if rest else _few(map(_size, first))
            case _ if isinstance(node, s.Ref | s.Condition):
                return _TRUTH if self.is_crisp(node) else DEGREE
            case s.Word() | s.Aggregate():
                raise _MayHaveNone
            case _:
                assert_never(node)

    def concludes_whole(self, symbol: Symbol) -> bool:
        """Whether a number's rules give only whole numbers."""
        self._survey()
        pairs = self.survey.concluding.get(symbol.name, [])
        if symbol.combine == "mean" or (symbol.combine == "sum" and not all(starmap(self._is_all_or_nothing, pairs))):
            return False
        is_default_whole = not isinstance(symbol.default_answer, float) or symbol.default_answer.is_integer()
        return is_default_whole and all(x.formula and self.is_whole(x.formula) for _, x in pairs)

    def is_whole(self, node: s.Expression) -> bool:
        """Whether a formula is a whole number on all plain answers."""
        match node:
            case s.Number():
                return node.amount % 1 == 0
            case s.Ref() if (symbol := self.model.symbols[node.name]).type.is_quantity:
                if symbol.role != "input":
                    self._survey()
                return symbol.type.is_whole or node.name in self._whole
            case s.Call("years" | "months" | "floor" | "ceil") | s.Call("round", (_,)):
                return True
            case s.Call("abs" | "min" | "max" | "mod") | s.Negative() | s.Aggregate("count" | "sum"):
                return all(map(self.is_whole, s.parts(node)))
            case s.Aggregate("min" | "max" | "latest", formula) if formula:
                return self.is_whole(formula)
            case s.Arithmetic():
                return {*node.operators} <= {"+", "-", "*"} and all(map(self.is_whole, node.operands))
            case _:
                return self.is_crisp(node)

    def is_crisp(self, node: s.Expression | None) -> bool:
        """Whether a condition is 0 or 1 on all plain answers."""
        match node:
            case None | s.Compare() | s.IsUnknown():
                return True
            case s.Ref() | s.Is() | s.In():
                symbol = self.model.symbols[(node if isinstance(node, s.Ref) else node.subject).name]
                if symbol.role == "input":
                    return not symbol.type.is_quantity and symbol.name not in self.survey.graded
                self._survey()
                return symbol.name in self._crisp
            case s.Hedged() | s.Connective() | s.Not() | s.AtLeast():
                return all(map(self.is_crisp, s.parts(node)))
            case _ if isinstance(node, s.Formula):
                return False
            case _:
                assert_never(node)
