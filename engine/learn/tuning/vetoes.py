"""The numbers that decide whom a veto stops. A table may lack the rare cases that it is for, so they are not fitted."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...errors import Source
from ...language.model import Clause, Model
from ...language.syntax import tree as s
from ...language.syntax.words import fold

_Part = tuple[Source, s.Expression | None]


class Grounds(NamedTuple):
    offsets: set[int]
    """Those of the main file's cfs, coefficients and thresholds."""
    terms: set[str]
    """Each as `age.old`, folded."""


def _premises(model: Model, clause: Clause) -> list[_Part]:
    """In a decision list, the earlier rules also decide whether one is reached."""
    rules, index = model.places.get(clause, (None, 0))
    return [(x.source, x.premise) for x in (*(rules.clauses[:index] if rules else ()), clause)]


def _definition(model: Model, name: str) -> Iterator[_Part]:
    """All that a name is worked out from."""
    symbol = model.symbols[name]
    if symbol.when:
        yield symbol.source, s.Ref(symbol.when)
    if name in model.formulas:
        yield symbol.source, model.formulas[name].expression
    for clause in model.written:
        for conclusion in (x for x in clause.conclusions if x.subject.name == name):
            yield from _premises(model, clause)
            yield clause.source, conclusion.formula
            yield from ((clause.source, x.cf) for x in clause.written.conclusions if x.at == conclusion.at)
            if conclusion.value:
                yield clause.source, s.Is(conclusion.subject, conclusion.value)


def grounds_of_vetoes(model: Model, is_released: Callable[[Clause], bool]) -> Grounds:
    """Of all the vetoes, whichever goal they are about, and through any layers."""
    vetoes = (x for x in model.written if any(conclusion.stance == "never" for conclusion in x.conclusions))
    pending = [part for veto in vetoes if not is_released(veto) for part in _premises(model, veto)]
    grounds, followed = Grounds(set(), set()), set[str]()
    while pending:
        source, expression = pending.pop()
        for node in s.walk(expression) if expression else ():
            if isinstance(node, s.Number) and source is model.sources[-1]:
                grounds.offsets.add(node.at)
            elif isinstance(node, s.Is | s.In):
                words = (part.text for part in s.parts(node) if isinstance(part, s.Word))
                grounds.terms.update(fold(f"{node.subject.name}.{word}") for word in words)
            elif isinstance(node, s.Ref) and node.name in model.symbols and node.name not in followed:
                followed.add(node.name)
                pending += _definition(model, node.name)
    return grounds
