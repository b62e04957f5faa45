"""The numbers of a rule file that tuning may move: where they stand, what bounds them, and how new ones are written."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from ...calculus.shapes import SHAPES, Shape, height
from ...errors import bad_option, suggestion
from ...language.model import Clause, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.files import parse_file
from ...language.syntax.formatter import format_expression
from ...language.syntax.words import fold, number_text
from .programs import rebuilt
from .traced import Traced
from .vetoes import grounds_of_vetoes

KINDS = ("cfs", "terms", "formulas", "thresholds")
Role = Literal["cf", "place", "width", "coefficient", "threshold"]
"""A width is any number of a shape that is not a place on its scale, such as a slope."""
LEAST_GAP = 0.1
"""The share of their distance that two neighbouring places keep, however close the data would have them."""

_NUMERAL = re.compile(r"#.*|(?P<number>(?:[-+][ \t]*)?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)")
_CENTRED = ("gaussian", "gaussian2", "bell", "spike", "cosine", "sigmoid")
"""With the other sigmoids, the shapes that take a centre and then its widths."""
_HUMPS = ("triangle", "trapezoid", "pi", "semiellipse")


class Numeral(NamedTuple):
    """One number as it stands in the main file."""

    start: int
    end: int
    value: float
    node: s.Number | s.Term
    position: int
    """Among a term's parameters."""
    label: str
    names: frozenset[str]
    """What `only` and `keep` may call it."""
    is_free: bool
    """Whether it moves without being named."""
    kept_by: frozenset[str] = frozenset()
    """More names for `keep` alone."""


@dataclass(frozen=True)
class Parameter:
    """A number that moves. Several numerals are one parameter if they are the same place on one scale."""

    role: Role
    numerals: tuple[Numeral, ...]
    owner: str
    """Its rule, or the number on whose scale it lies. The places of one owner keep their order."""
    low: float = -math.inf
    high: float = math.inf
    size: float = 1.0
    """For a cf, what 1 is written as, with the sign. For a place, how far its owner's places are spread."""

    @property
    def value(self) -> float:
        return self.numerals[0].value


def _numerals(text: str, at: int) -> Iterator[re.Match[str]]:
    return (match for match in _NUMERAL.finditer(text, at) if match["number"])


def _numeral(text: str, node: s.Number, label: str, names: Collection[str], is_free: bool) -> Numeral:
    start, end = next(_numerals(text, node.at)).span()
    return Numeral(start, end, node.value, node, 0, label, frozenset(map(fold, names)), is_free)


def _rule_names(clause: Clause) -> list[str]:
    return [clause.written.name.text] if clause.written.name else []


def rule_label(clause: Clause) -> str:
    return (
        clause.label if clause.written.name else f"{clause.label} on line {clause.source.place(clause.written.at)[0]}"
    )


def own_clauses(model: Model) -> list[Clause]:
    """Those of the main file."""
    return [clause for clause in model.written if clause.source is model.sources[-1]]


def _factors(text: str, clause: Clause) -> Iterator[Parameter]:
    for conclusion in clause.written.conclusions:
        if (cf := conclusion.cf) is None or conclusion.stance == "never":
            continue
        whole = 100.0 if cf.percent or abs(cf.value) > 1 else 1.0
        if 0 < abs(cf.value) < whole:
            names = ["cfs", *_rule_names(clause), conclusion.subject.name]
            numeral, size = _numeral(text, cf, f"{clause.label}: cf", names, True), math.copysign(whole, cf.value)
            least = 0.02 if whole == 100 and not cf.percent else 0.01  # a bare `cf 1` would be certain
            ends = cf.value, least * size, 0.99 * size
            yield Parameter("cf", (numeral,), rule_label(clause), min(ends), max(ends), size)


def _coefficients_in(node: s.Expression) -> Iterator[s.Number]:
    """The constants of a sum, and the first number of each of its products."""
    if isinstance(node, s.Number):
        yield node
    elif isinstance(node, s.Negative):
        yield from _coefficients_in(node.operand)
    elif isinstance(node, s.Arithmetic) and node.operators[0] in "+-":
        for operand in node.operands:
            yield from _coefficients_in(operand)
    elif isinstance(node, s.Arithmetic) and node.operators[0] in "*/":
        factors = [x for x, operator in zip(node.operands, ("*", *node.operators), strict=True) if operator == "*"]
        numbers = [factor for factor in factors if isinstance(factor, s.Number)]
        yield from numbers[:1] or (number for factor in factors for number in _coefficients_in(factor))


def _coefficients(text: str, model: Model, clause: Clause, goal: str) -> Iterator[Parameter]:
    for conclusion in clause.conclusions:
        symbol = model.symbols[conclusion.subject.name]
        for node in _coefficients_in(conclusion.formula) if conclusion.formula and not symbol.type.is_whole else ():
            label, names = f"{clause.label}: formula for {symbol.name}", ["formulas", symbol.name, *_rule_names(clause)]
            yield Parameter(
                "coefficient", (_numeral(text, node, label, names, symbol.name == goal),), rule_label(clause)
            )


def _compared(expression: s.Expression) -> Iterator[tuple[s.Number, s.Expression]]:
    """Each number that something is tested to be above or below, with that something."""
    for node in (node for node in s.walk(expression) if isinstance(node, s.Compare)):
        for pair, operator in zip(pairwise(node.operands), node.operators, strict=True):
            for number, other in (pair, pair[::-1]):
                if isinstance(number, s.Number) and not isinstance(other, s.Number) and operator not in ("=", "!="):
                    yield number, other


def _thresholds(text: str, expression: s.Expression, label: str, homes: Collection[str]) -> Iterator[Parameter]:
    for number, other in _compared(expression):
        tested = format_expression(other)
        names = ["thresholds", *(part.name for part in s.walk(other) if isinstance(part, s.Ref))]
        numeral = _numeral(text, number, f"{label}: threshold of {tested}", names, False)
        numeral = numeral._replace(kept_by=frozenset(map(fold, homes)))
        yield Parameter("threshold", (numeral,), f"the {'percentages' if number.percent else 'thresholds'} of {tested}")


def _places(shape: Shape) -> dict[int, float]:
    """By position, those of its numbers that lie on its scale."""
    if shape.kind == "bell":
        return {0: shape.parameters[0]}
    step = 2 if shape.kind.startswith(_CENTRED) or shape.kind == "points" else 1
    return {position: shape.parameters[position] for position in range(0, len(shape.parameters), step)}


def _is_anchor(symbol: Symbol, kind: str, place: float) -> bool:
    """Whether a term could leave a gap by drawing back from a place, as at an end of the range."""
    shapes, is_alone = symbol.terms.values(), len(symbol.terms) == 1
    everywhere = [x for shape in shapes for x in _places(shape).values()]
    low, high = symbol.range or ((-math.inf, math.inf) if is_alone else (min(everywhere), max(everywhere)))
    if kind == "cosine":
        return not is_alone
    if low < place < high:
        return False
    return kind in _HUMPS or not (is_alone or symbol.range is None or any(height(shape, place) for shape in shapes))


def _term_numbers(text: str, symbol: Symbol, term: s.Term) -> Iterator[Parameter]:
    kind, numbers = fold(term.shape.text), term.parameters
    name = f"{symbol.name}.{term.name.text}"
    is_centred = kind.startswith(_CENTRED)
    places = _places(Shape(kind, numbers))
    matches = _numerals(text, text.index("(", term.shape.at))
    for position, (value, match) in enumerate(zip(numbers, matches, strict=False)):
        is_place = position in places
        is_top = kind in ("trapezoid", "pi") and numbers[0] < value < numbers[3]
        is_upright = not is_centred and not is_top and (kind == "singleton" or [*places.values()].count(value) > 1)
        is_crisp = is_place and is_upright and symbol.role in ("input", "let")
        names = frozenset(map(fold, ("thresholds" if is_crisp else "terms", symbol.name, name)))
        label = f"{name}: {'x' if kind == 'points' else SHAPES[kind].parameters[position]}"
        numeral = Numeral(*match.span(), value, term, position, label, names, not is_crisp)
        if is_place:
            ends = symbol.range or (-math.inf, math.inf)
            bounds = (value, value) if _is_anchor(symbol, kind, value) else (min(ends[0], value), max(ends[1], value))
            yield Parameter("threshold" if is_crisp else "place", (numeral,), symbol.name, *bounds)
        elif kind != "points":
            narrowest = value if kind == "cosine" and len(symbol.terms) > 1 else value / 8
            yield Parameter("width", (numeral,), symbol.name, *sorted((narrowest, value * 8)))


def _candidates(model: Model, goal: str) -> Iterator[Parameter]:
    source, owner = model.sources[-1], None
    for statement in parse_file(source).statements:
        if isinstance(statement, s.Declaration | s.Let):
            owner = model.find(statement.subject.name)
        elif isinstance(statement, s.Term) and owner:
            yield from _term_numbers(source.text, owner, statement)
    for clause in own_clauses(model):
        yield from _factors(source.text, clause)
        yield from _coefficients(source.text, model, clause, goal)
        for expression in filter(None, (clause.premise, *(conclusion.formula for conclusion in clause.conclusions))):
            yield from _thresholds(source.text, expression, clause.label, _rule_names(clause))
    for name, formula in model.formulas.items():
        if model.symbols[name].source is source and not model.symbols[name].is_implied:
            yield from _thresholds(source.text, formula.expression, f"let {name}", [name])


def _known_names(model: Model, words: Collection[str]) -> set[str]:
    terms = [f"{symbol.name}.{term}" for symbol in model.symbols.values() for term in symbol.terms]
    names = [*KINDS, *model.symbols, *terms, *(name for clause in model.written for name in _rule_names(clause))]
    known, chosen = set(map(fold, names)), set()
    for word in words:
        meant = {fold(word)} & known | {fold(term) for term in terms if fold(term.rpartition(".")[2]) == fold(word)}
        if not meant:
            advice = suggestion(word, names) or f"name a rule, a number, NUMBER.TERM, or one of {', '.join(KINDS)}"
            raise bad_option(f"the rules have nothing called `{word}`", advice)
        chosen |= meant
    return chosen


def find_parameters(model: Model, goal: str, only: Collection[str], keep: Collection[str]) -> list[Parameter]:
    """In the order of the file. A number that must stay is left out, and bounds its neighbours."""
    wanted, kept = _known_names(model, only), _known_names(model, keep)
    grounds = grounds_of_vetoes(model, lambda veto: not wanted.isdisjoint(map(fold, _rule_names(veto))))

    def moves(parameter: Parameter) -> bool:
        numerals = parameter.numerals
        is_chosen = all(x.names & wanted if wanted else x.is_free for x in numerals)
        is_kept = any(kept & (x.names | x.kept_by) for x in numerals)
        is_vetoing = any(x.node.at in grounds.offsets or x.names & grounds.terms for x in numerals)
        return is_chosen and not is_kept and not is_vetoing and parameter.low < parameter.high

    found: list[Parameter] = []
    scales = defaultdict[str, dict[float, list[Parameter]]](lambda: defaultdict(list))
    for parameter in {x.numerals[0].start: x for x in _candidates(model, goal)}.values():
        is_ordered = parameter.role in ("place", "threshold")
        (scales[parameter.owner][parameter.value] if is_ordered else found).append(parameter)
    for scale in scales.values():
        places = [_shared(scale[value], max(scale) - min(scale)) for value in sorted(scale)]
        fixed = [place.value for place in places if not moves(place)]
        for place in places:
            low = max([place.low, *(x + LEAST_GAP * (place.value - x) for x in fixed if x < place.value)])
            high = min([place.high, *(x + LEAST_GAP * (place.value - x) for x in fixed if x > place.value)])
            found.append(replace(place, low=low, high=high))
    return sorted(filter(moves, found), key=lambda parameter: parameter.numerals[0].start)


def _shared(same: Sequence[Parameter], spread: float) -> Parameter:
    numerals = tuple(dict.fromkeys(numeral for place in same for numeral in place.numerals))
    role: Role = "threshold" if any(place.role == "threshold" for place in same) else "place"
    return Parameter(role, numerals, same[0].owner, max(x.low for x in same), min(x.high for x in same), spread)


def neighbours(parameters: Sequence[Parameter]) -> list[tuple[int, int]]:
    """The indexes of each two places that are next to each other on one scale, the lower first."""
    places = sorted((x.owner, x.value, index) for index, x in enumerate(parameters) if x.role in ("place", "threshold"))
    return [(lower[2], upper[2]) for lower, upper in pairwise(places) if lower[0] == upper[0]]


def traced_model(model: Model, parameters: Sequence[Parameter]) -> Model:
    """The model whose programs take the parameters as inputs."""
    changes: dict[tuple[type, int], dict[str, Any]] = {}
    for index, parameter in enumerate(parameters):
        # The calculus has a shortcut for a bell whose slope is whole, which would not hold for other slopes.
        number = Traced(parameter.value * (1 + 1e-12 if parameter.role == "width" else 1), "input", index)
        for numeral in parameter.numerals:
            if isinstance(node := numeral.node, s.Term):
                change = changes.setdefault((s.Term, node.at), {"parameters": node.parameters})
                own = change["parameters"]
                change["parameters"] = (*own[: numeral.position], number, *own[numeral.position + 1 :])
            else:
                changes[s.Number, node.at] = {"value": number}
    return rebuilt(model, changes)


def written(text: str, parameters: Sequence[Parameter], values: Sequence[float]) -> str:
    """The text with other numbers. One that has not moved keeps its spelling."""
    pairs = zip(parameters, values, strict=True)
    edits = sorted((x.start, x.end, value) for one, value in pairs if value != one.value for x in one.numerals)
    pieces, done = list[str](), 0
    for start, end, value in edits:
        pieces += text[done:start], number_text(value)
        done = end
    return "".join([*pieces, text[done:]])
