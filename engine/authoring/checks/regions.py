"""Where a condition is above a level, or is not: a union of boxes, over the cases with plain answers.

A plain answer is a number, one value of a choice, or yes or no. Whatever cannot be traced to inputs, such as a
formula, becomes an axis of its own, free of the rest. That adds points which are no case and loses none. So an empty
region is a proof, while a point of a region is only a lead, to be confirmed by running it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise
from typing import Literal, assert_never, assert_type

from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, even_share
from ...calculus.program.primitives import TOLERANCE
from ...calculus.shapes import Shape, complement
from ...inference.atoms import GroundAtom, arguments_of, constant_of, value_of
from ...language.model import Clause, Symbol
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from .. import spans as sp
from ..spans import DEGREE, EVERYTHING, FAINT, Spans
from .boxes import Axis, Box, Region, overlap
from .extents import Extents, declared_range
from .survey import UsageSurvey, literal

Binding = Mapping[str, str]
CERTAIN = 1 - TOLERANCE
_ALL: Region = ({},)
_MOST_BOXES = 32
_MOST_TRACED = 12
"""A conclusion with more rules or boxes than this is not traced back to inputs."""
_FUEL = 60
"""How many conclusions and products one premise may be traced through."""
_MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def free(clause: Clause) -> Binding:
    """A binding that stands for any: each variable is a constant of its own."""
    return {name: f"?{name}" for name in clause.variables}


def _atom_of(ref: s.Ref, binding: Binding, value: str | None = None) -> GroundAtom:
    return GroundAtom(ref.name, arguments_of(ref, binding), value)


def _opposite(level: float) -> float:
    """`not a` is above a level where `a` is not above this. What a subtraction leaves of rounding counts as 0."""
    return sp.before(1 - max(level, TOLERANCE))


def _slot(index: int) -> Spans:
    """The k-th value of a choice is the numbers from k up to k + 1. Yes is the second of two."""
    return ((float(index), sp.before(index + 1.0)),)


def union(regions: Iterable[Region]) -> Region:
    boxes: list[Box] = []
    lone: dict[Axis, list[sp.Span]] = defaultdict(list)
    for box in (box for region in regions for box in region):
        if not box:
            return _ALL
        if len(box) > 1:
            boxes.append(box)
        else:
            lone[next(iter(box))] += next(iter(box.values()))
    return [*({axis: sp.gather(spans)} for axis, spans in lone.items()), *boxes]


def intersection(regions: Iterable[Region]) -> Region | None:
    """None if it takes too many boxes."""
    boxes = _ALL
    for region in sorted(regions, key=len):
        if min(len(boxes), len(region)) > 1 and len(boxes) * len(region) > _MOST_BOXES:
            return None
        boxes = [both for a in boxes for b in region if (both := overlap(a, b)) is not None]
    return boxes


class Regions:
    def __init__(self, survey: UsageSurvey) -> None:
        self.survey, self.model, self.extents = survey, survey.model, Extents(survey)
        self.cut = self.model.threshold + TOLERANCE if self.model.threshold else FAINT
        """The level that a premise must be above for its rule to fire."""
        self.domains: dict[Axis, Spans] = {}
        self.formulas: dict[Axis, tuple[s.Expression, Binding]] = {}
        """What each axis stands for, if it is a number that is not an input."""
        self.whole: set[Axis] = set()
        """The axes on which only whole numbers are cases."""
        self.unknowns: dict[Axis, GroundAtom] = {}
        """The axes that stand for `x is unknown`, each with its input."""
        self._supports: dict[GroundAtom, list[tuple[Clause, s.Conclusion]]] = defaultdict(list)
        self._untraced = {name for _, name, _ in self.model.cyclic}
        self._untraced.update(name for name, symbol in self.model.symbols.items() if symbol.when)
        places = self.model.places
        for name, pairs in survey.concluding.items():
            for clause, conclusion in pairs if name in survey.read else ():
                if clause.variables or (clause in places and places[clause][0].skipping_unknown):
                    self._untraced.add(name)
                else:
                    value = constant_of(conclusion.value, {}) if conclusion.value else None
                    self._supports[_atom_of(conclusion.subject, {}, value)].append((clause, conclusion))
        self._traced: dict[tuple[GroundAtom, float, bool], Region] = {}
        self._premises: dict[tuple[Clause, float], Region] = {}
        self._leaves: dict[tuple[object, ...], Region] = {}
        self._fuel, self._reserve = 0, 5000 + len(self.model.clauses)

    def premise(self, clause: Clause, level: float = 0.0, binding: Binding | None = None) -> Region:
        """Where a premise passes the threshold and is above a level."""
        level = max(level, self.cut)
        if binding or (region := self._premises.get((clause, level))) is None:
            region = self.where(clause.premise, binding or free(clause), level)
            if not binding:
                self._premises[clause, level] = region
        return region

    def where(self, node: s.Expression | None, binding: Binding, level: float, above: bool = True) -> Region:
        """Where a condition is above a level, or where it is not."""
        self._fuel = _FUEL
        return self._region(node, binding, level, above)

    def matching(self, clause: Clause, binding: Binding, level: float = CERTAIN) -> Region:
        """All the places where a rule matches above a level. Far down a decision list, some more."""
        self._fuel = _FUEL
        region = None if clause.variables else self._strength(clause, level, True)
        return self.premise(clause, level, binding) if region is None else region

    def known(self, region: Region) -> Region:
        """The part of a region in which no input is unknown."""
        if not self.unknowns:
            return region
        kept = [box for box in region if all(box[axis][0][0] == 0 for axis in box if axis in self.unknowns)]
        return [{axis: spans for axis, spans in box.items() if axis not in self.unknowns} for box in kept]

    def usual(self, axis: Axis) -> float:
        """Where an axis lies if nothing says otherwise. Of a yes/no, that is no."""
        if not isinstance(axis, GroundAtom):
            return sp.roundest(self.domains[axis])
        symbol = self.model.symbols[axis.name]
        return 0.0 if symbol.type.is_condition else sp.roundest(self.input_domain(symbol))

    def is_graded(self, symbol: Symbol) -> bool:
        return symbol.type.is_condition and symbol.name in self.survey.graded

    def is_continuous(self, symbol: Symbol) -> bool:
        """Whether its axis holds the answer itself, and not the index of a value."""
        return symbol.type.is_quantity or self.is_graded(symbol)

    def input_domain(self, symbol: Symbol) -> Spans:
        if symbol.type.is_quantity:
            return declared_range(symbol)
        return DEGREE if self.is_graded(symbol) else ((0.0, sp.before(len(symbol.values) or 2.0)),)

    def _bound(self, axis: Axis, domain: Callable[[], Spans], spans: Spans, inside: bool) -> Region:
        if axis not in self.domains:
            self.domains[axis] = domain()
        kept = sp.meet(self.domains[axis], spans if inside else sp.outside(spans))
        return ({axis: kept},) if kept and (axis not in self.whole or sp.whole(kept)) else ()

    def _opaque(self, text: str, level: float, above: bool, ceiling: float = 1.0) -> Region:
        return self._bound(text, lambda: ((0.0, ceiling),), ((sp.after(level), 1.0),), above)

    def _between(self, enough: Region | None, needed: Region | None, opaque: Callable[[], Region]) -> Region:
        """A region that holds all of one and lies within another. In between, an axis of its own decides."""
        if enough is not None and (enough is needed or enough == needed):
            return enough
        narrowed = intersection([opaque(), _ALL if needed is None else needed])
        return union([enough or (), narrowed or ()])

    def _burn(self) -> bool:
        self._fuel, self._reserve = self._fuel - 1, self._reserve - 1
        return self._fuel > 0 and self._reserve > 0

    def _region(self, node: s.Expression | None, binding: Binding, level: float, above: bool) -> Region:
        if node is None or not 0 <= level < 1:
            return _ALL if (level < 1) == above else ()
        match node:
            case s.Compare():
                return self._compare(node, binding, above)
            case s.Is():
                return self._is(node, binding, level, above)
            case s.Connective():
                if node.operator == "and" or node.operator == "or":
                    return self._connective(node, binding, level, above)
                assert_type(node.operator, Literal["xor"])
                found = self._exclusive(node.operands, binding, level, above)
            case s.Ref():
                return self._atom(_atom_of(node, binding), level, above)
            case s.Not(operand=s.Is(negated=False) as term) if self.model.symbols[term.subject.name].terms:
                return self._is(replace(term, negated=True), binding, level, above)
            case s.Not():
                return self._region(node.operand, binding, _opposite(level), not above)
            case s.Hedged():
                return self._region(node.operand, binding, self._unhedged(level, node.hedge), above)
            case s.In():
                found = self._join([self._is(s.Is(node.subject, v), binding, level, above) for v in node.values], above)
            case s.IsUnknown():
                subject = _atom_of(node.subject, binding)
                self.unknowns[axis := f"{subject} is unknown"] = subject
                return self._opaque(axis, 0.5, above != node.negated)
            case s.AtLeast():
                size = int(node.count) if above else len(node.operands) - int(node.count) + 1
                found = None
                if math.comb(len(node.operands), size) <= _MOST_BOXES:
                    operands = [self._region(operand, binding, level, above) for operand in node.operands]
                    groups = [intersection(group) for group in combinations(operands, size)]
                    found = None if None in groups else union(filter(None, groups))
            case _ if isinstance(node, s.Formula):
                found = None
            case _:
                assert_never(node)
        return self._opaque(canonical(node, binding), level, above) if found is None else found

    def _join(self, regions: Sequence[Region], is_union: bool) -> Region | None:
        return union(regions) if is_union else intersection(regions)

    def _exclusive(
        self, operands: Sequence[s.Expression], binding: Binding, level: float, above: bool
    ) -> Region | None:
        if not self._burn() or len(operands) > _MOST_TRACED:
            return None
        a = operands[0] if len(operands) == 2 else s.Connective("xor", tuple(operands[:-1]))
        sides = s.Connective("and", (a, s.Not(operands[-1]))), s.Connective("and", (s.Not(a), operands[-1]))
        return self._region(s.Connective("or", sides), binding, level, above)

    def _connective(self, node: s.Connective, binding: Binding, level: float, above: bool) -> Region:
        is_union = (node.operator == "or") == above

        def joined(level: float) -> Region | None:
            return self._join([self._region(operand, binding, level, above) for operand in node.operands], is_union)

        def opaque() -> Region:
            return self._opaque(canonical(node, binding), level, above)

        plain = joined(level)
        if self.model.conjunction == "min" if node.operator == "and" else self.model.disjunction == "max":
            return self._between(plain, plain, opaque)
        # Any `and` of k degrees lies between that of k copies of the least, and the least. An `or` is its mirror image.
        primitive = (
            CONJUNCTIONS[self.model.conjunction] if node.operator == "and" else DISJUNCTIONS[self.model.disjunction]
        )
        other = even_share(primitive, len(node.operands), level)
        shared = joined(min(other, sp.before(1.0))) if self._burn() else None
        return self._between(plain, shared, opaque) if is_union else self._between(shared, plain, opaque)

    def _unhedged(self, level: float, hedge: str) -> float:
        return float(min(max(self.model.hedges[hedge].inverse(level), FAINT), 1 - 1e-15))

    def _is(self, node: s.Is, binding: Binding, level: float, above: bool) -> Region:
        symbol = self.model.symbols[node.subject.name]
        value = value_of(symbol, node.value, binding)
        shape = symbol.terms.get(value or "")
        if shape and node.negated and not node.hedges and (mirrored := complement(shape)):
            return self._term(node.subject, binding, mirrored, level, above)
        if node.negated != (symbol.type.is_condition and value == "no"):
            level, above = _opposite(level), not above
        if value is None:
            return self._opaque(canonical(s.Is(node.subject, node.value), binding), level, above)
        for hedge in node.hedges:
            level = self._unhedged(level, hedge.text)
        if shape:
            return self._term(node.subject, binding, shape, level, above)
        return self._atom(_atom_of(node.subject, binding, value if symbol.values else None), level, above)

    def _term(self, subject: s.Ref, binding: Binding, shape: Shape, level: float, above: bool) -> Region:
        key = subject.name, arguments_of(subject, binding), shape, level, above
        if (region := self._leaves.get(key)) is None:
            spans = sp.above(shape, max(level, FAINT))
            region = self._leaves[key] = self._number(subject, binding, spans, above)
        return region

    def _number(self, node: s.Expression, binding: Binding, spans: Spans, inside: bool) -> Region:
        axis: Axis
        symbol = self.model.symbols[node.name] if isinstance(node, s.Ref) else None
        if isinstance(node, s.Ref) and symbol and symbol.role == "input" and symbol.type.is_quantity:
            axis = _atom_of(node, binding)
        else:
            # What an aggregate calls its own variables makes no difference.
            own = dict.fromkeys(x.name for x in s.walk(node) if isinstance(x, s.Variable) and x.name not in binding)
            names = {**binding, **{name: f"?own {index}" for index, name in enumerate(own)}}
            self.formulas[axis := "= " + format_expression(node, names)] = node, binding
        if axis not in self.domains and self.extents.is_whole(node):
            self.whole.add(axis)
        return self._bound(axis, lambda: self.extents.of(node) or EVERYTHING, spans, inside)

    def _compare(self, node: s.Compare, binding: Binding, above: bool) -> Region:
        if isinstance(node.operands[0], s.Word | s.Variable):
            return self._opaque(canonical(node, binding), 0.5, above)
        links, text = [], partial(canonical, binding=binding)
        for (a, b), operator in zip(pairwise(node.operands), node.operators, strict=True):
            if literal(b) is None and (literal(a) is not None or text(b) < text(a)):
                a, b, operator = b, a, _MIRROR[operator]
            if (number := literal(b)) is None:
                a, number = s.Arithmetic((a, b), ("-",)), 0.0
            links.append(self._number(a, binding, sp.compared(operator, number), above))
        return links[0] if len(links) == 1 else self._join(links, not above) or ()

    def _atom(self, atom: GroundAtom, level: float, above: bool) -> Region:
        symbol = self.model.symbols[atom.name]
        if symbol.role != "input":
            return self._concluded(atom, level, above)
        if (region := self._leaves.get(key := (atom, level, above))) is None:
            if self.is_graded(symbol):
                spans: Spans = ((sp.after(max(level, TOLERANCE)), 1.0),)
            else:
                spans = _slot(1 if atom.value is None else symbol.positions[atom.value])
            region = self._leaves[key] = self._bound(atom.subject, lambda: self.input_domain(symbol), spans, above)
        return region

    def _concluded(self, atom: GroundAtom, level: float, above: bool) -> Region:
        if any(word.startswith("?") for word in atom.arguments) or atom.name in self._untraced:
            return self._opaque(str(atom), level, above)
        # At either end, rules count as if only the strongest did.
        if level < 1e-9:
            level = FAINT if level < TOLERANCE / 2 else TOLERANCE
        elif level > 1 - 1e-9:
            level = CERTAIN
        if (region := self._traced.get((atom, level, above))) is None:
            region = self._traced[atom, level, above] = self._trace(atom, level, above)
        return region

    def _trace(self, atom: GroundAtom, level: float, above: bool) -> Region:
        supports = self._supports.get(atom, [])
        favour = [(clause, conclusion.factor) for clause, conclusion in supports if not conclusion.stance]

        def opaque() -> Region:
            return self._opaque(str(atom), level, above, 1 - math.prod(1 - cf for _, cf in favour))

        def strongest(level: float) -> Region | None:
            regions = [self._strength(clause, level / cf if cf else 1.0, above) for clause, cf in favour]
            return None if None in regions else self._join([region or () for region in regions], above)

        if len(favour) > _MOST_TRACED or not self._burn():
            return opaque()
        most = least = strongest(level)
        if len(favour) > 1 and TOLERANCE < level < CERTAIN and self.model.symbols[atom.name].combine != "max":
            most = strongest(1 - (1 - level) ** (1 / len(favour)))
        if len(favour) < len(supports):
            least = None
        region = self._between(least, most, opaque) if above else self._between(most, least, opaque)
        return region if len(region) <= _MOST_TRACED else opaque()

    def _strength(self, clause: Clause, level: float, above: bool) -> Region | None:
        """As `_region`, for a premise that is cut at the threshold and held back by earlier rules of its list."""
        rules, index = self.model.places.get(clause, (None, 0))
        if index > _MOST_TRACED:
            return None
        regions = [self._region(clause.premise, {}, max(level, self.cut), above)]
        for earlier in rules.clauses[:index] if rules else ():
            if earlier.variables:
                return None
            regions.append(self._region(earlier.premise, {}, max(_opposite(level), self.cut), not above))
        return self._join(regions, not above)


def flattened(node: s.Expression, operator: str) -> Iterator[s.Expression]:
    if isinstance(node, s.Connective) and node.operator == operator != "xor":
        yield from (part for operand in node.operands for part in flattened(operand, operator))
    else:
        yield node


def canonical(node: s.Expression, binding: Binding) -> str:
    """A text for a condition, which the order and grouping of a connective's operands make no difference to."""
    match node:
        case s.Not():
            return f"not [{canonical(node.operand, binding)}]"
        case s.Hedged():
            return f"{node.hedge} [{canonical(node.operand, binding)}]"
        case s.Connective() | s.AtLeast():
            joiner = node.operator if isinstance(node, s.Connective) else str(node.count)
            parts = [canonical(part, binding) for operand in node.operands for part in flattened(operand, joiner)]
            # A chain of xor is worked from the left, and on degrees its order matters.
            return f"{joiner} [{', '.join(parts if joiner == 'xor' and len(parts) > 2 else sorted(parts))}]"
        case _ if isinstance(node, s.Formula | s.Ref | s.Is | s.In | s.IsUnknown | s.Compare):
            return format_expression(node, binding)
        case _:
            assert_never(node)
