"""How a rulebase uses each name, gathered in one pass."""

from collections import defaultdict
from functools import cached_property
from typing import TypeAlias, assert_never

from ...calculus.shapes import corners
from ...language.graph import components
from ...language.model import Clause, DecisionList, Model
from ...language.syntax import tree as s
from ...language.types.date import read_date

Vertex: TypeAlias = str | DecisionList
_YEARS_TRIED = read_date("1930-01-01"), read_date("2026-01-01")


def literal(node: s.Expression) -> float | None:
    """The number that a numeral or a date stands for."""
    return (
        node.amount if isinstance(node, s.Number) else float(read_date(node.text)) if isinstance(node, s.Date) else None
    )


class UsageSurvey:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.read: set[str] = set()
        """The names that a premise or a formula reads."""
        self.terms: set[tuple[str, str]] = set()
        """The terms and values that are read or concluded, each after its owner's name."""
        self.graded: set[str] = set()
        """The names that are hedged or compared. A yes/no input among them is meant to be answered by degree."""
        self.smooth: set[str] = set()
        """The names that are read in any way but by comparing them with a written number."""
        self.marks: dict[str, set[float]] = defaultdict(set)
        """The numbers that a name is compared with, and the corners of its terms."""
        self.asks_unknown = False
        self.concluding: dict[str, list[tuple[Clause, s.Conclusion]]] = defaultdict(list)
        self.compared: dict[Clause | str, list[s.Expression]] = defaultdict(list)
        """The calculations that a rule's premise or a `let` compares."""
        for clause in model.clauses:
            if clause.premise:
                self._visit(clause.premise, clause)
            for conclusion in clause.conclusions:
                self.concluding[conclusion.subject.name].append((clause, conclusion))
                if conclusion.formula:
                    self._visit(conclusion.formula, clause)
                elif isinstance(conclusion.value, s.Word):
                    self.terms.add((conclusion.subject.name, conclusion.value.text))
        for name, formula in model.formulas.items():
            self._visit(formula.expression, name)
        self.read |= self.smooth
        self.read.update(x.name for sentence in model.advice.values() for x in sentence.pieces if isinstance(x, s.Ref))
        for name, symbol in model.symbols.items():
            if symbol.type.is_date:
                self.marks[name].update(_YEARS_TRIED)
            for shape in symbol.terms.values():
                self.marks[name].update(corners(shape))

    def _visit(self, node: s.Expression, home: Clause | str) -> None:
        match node:
            case s.Ref():
                self.smooth.add(node.name)
            case s.Is() | s.In():
                self.smooth.add(name := node.subject.name)
                self.terms.update((name, value.text) for value in s.parts(node) if isinstance(value, s.Word))
            case s.Compare():
                numbers = [number for number in map(literal, node.operands) if number is not None]
                for side in node.operands:
                    if isinstance(side, s.Ref):
                        self.graded.add(side.name)
                        self.marks[side.name].update(numbers)
                        (self.read if len(numbers) + 1 == len(node.operands) else self.smooth).add(side.name)
                    elif not isinstance(side, s.Number | s.Date | s.Word | s.Variable):
                        self.compared[home].append(side)
                        self._visit(side, home)
            case s.IsUnknown():
                self.asks_unknown = True
                self.read.add(node.subject.name)
            case s.Hedged():
                if isinstance(node.operand, s.Ref):
                    self.graded.add(node.operand.name)
                self._visit(node.operand, home)
            case s.Connective() | s.Not() | s.AtLeast() | s.Call() | s.Aggregate() | s.Arithmetic() | s.Negative():
                for part in s.parts(node):
                    self._visit(part, home)
            case s.Number() | s.Date() | s.Word() | s.Variable():
                pass
            case _:
                assert_never(node)

    @cached_property
    def stated(self) -> set[str]:
        """The names that only facts conclude."""
        return {name for name, pairs in self.concluding.items() if all(x.is_fact for x, _ in pairs)}

    def needs(self, vertex: Vertex) -> list[Vertex]:
        """The concluded names, `let`s and decision lists that a name or a list depends on directly."""
        if isinstance(vertex, DecisionList):
            return [use.ref.name for clause in vertex.clauses for use in clause.mentions]
        if formula := self.model.formulas.get(vertex):
            return [use.ref.name for use in formula.mentions]
        found: list[Vertex] = [when] if (when := self.model.symbols[vertex].when) else []
        for clause, conclusion in self.concluding.get(vertex, ()):
            found += [use.ref.name for use in clause.mentions + clause.mentions_in(conclusion)]
            found += self.model.places.get(clause, ())[:1]
        return found

    @cached_property
    def order(self) -> list[list[Vertex]]:
        """Groups that depend on each other, each after all that it needs."""
        names: list[Vertex] = [name for name, symbol in self.model.symbols.items() if symbol.role != "input"]
        return [list(group) for group in components(names, self.needs)]
