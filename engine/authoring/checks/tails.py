"""Terms with tails that keep a rule firing for a `combine min` or `max` goal, where any firing counts in full."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import assert_never

from ...calculus.shapes import complement, has_tails
from ...language.model import Clause
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from .findings import Finding, about
from .regions import Regions, free, intersection

_WEAK = (0.001, 0.01, 0.1, 0.5)
"""A term's tail is where it is below the first of these levels that its number's range lets it fall to."""
_MOST_TERMS = 32
_MOST_RULES = 32
"""How many earlier rules a premise is followed through."""


def _atoms(node: s.Expression | None, negated: bool = False) -> Iterator[s.Is]:
    """The atoms that give a condition its degree, each with the `not`s around it."""
    match node:
        case s.Ref():
            yield s.Is(node, s.Word("yes"), negated=negated)
        case s.Is():
            yield replace(node, negated=node.negated != negated)
        case s.In():
            yield from (s.Is(node.subject, value, negated=negated) for value in node.values)
        case s.Hedged() | s.Connective() | s.Not() | s.AtLeast():
            yield from (x for part in s.parts(node) for x in _atoms(part, negated != isinstance(node, s.Not)))
        case _ if isinstance(node, s.Formula | s.IsUnknown | s.Compare | None):
            pass
        case _:
            assert_never(node)


def _tailed(regions: Regions, clause: Clause) -> Iterator[tuple[Clause, s.Is]]:
    """The terms with tails in a premise, and in the rules whose conclusions it reads."""
    rules = [clause]
    for rule in islice(rules, _MOST_RULES):
        for atom in _atoms(rule.premise):
            symbol = regions.model.symbols[atom.subject.name]
            if isinstance(atom.value, s.Word) and (shape := symbol.terms.get(atom.value.text)):
                if has_tails(shape) and (not atom.negated or complement(shape)):
                    yield rule, atom
            elif not atom.negated:
                earlier = regions.survey.concluding.get(symbol.name, [])[:_MOST_RULES]
                rules += [other for other, _ in earlier if other not in rules[:_MOST_RULES]]


def _fires_on_tail(regions: Regions, clause: Clause, home: Clause, term: s.Is) -> bool:
    for level in _WEAK:
        if tail := regions.where(term, free(home), level, above=False):
            weak = regions.where(clause.premise, free(clause), level, above=False)
            cases = intersection([regions.matching(clause, {}, 0.0), weak, tail])
            return cases is None or bool(cases)
    return False


def always_counting(regions: Regions) -> Iterator[Finding]:
    model = regions.model
    if model.threshold or not any(has_tails(x) for symbol in model.symbols.values() for x in symbol.terms.values()):
        return
    for name, pairs in regions.survey.concluding.items():
        symbol = model.symbols[name]
        for clause, conclusion in pairs if symbol.type.is_quantity and symbol.combine in ("min", "max") else ():
            terms = islice(_tailed(regions, clause), _MOST_TERMS if conclusion.factor else 0)
            if term := next((x for home, x in terms if _fires_on_tail(regions, clause, home, x)), None):
                effect = f"{clause.label} still counts in full towards the {symbol.combine} of `{name}`"
                message = f"`{format_expression(term)}` never falls to 0, so where it hardly holds, {effect}"
                yield about(clause, "always-counts", message, "use a shape that reaches 0, or `set threshold`")
