"""What each statement needs, and so the order in which statements are planned."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ...language.graph import components
from ...language.model import DecisionList, Mention
from ..atoms import GroundAtom, arguments_of, value_of
from ..grounding.instances import Grounding, Instance
from ..grounding.tabling import Row


class Gate(NamedTuple):
    """That no rule of a decision list, up to the one at `last`, has matched for some subjects."""

    rules: DecisionList
    last: int
    subjects: Row


Vertex: TypeAlias = GroundAtom | Gate


class Dependencies:
    def __init__(self, grounding: Grounding) -> None:
        self.grounding, self.model = grounding, grounding.model

    def in_order(self, atoms: Sequence[GroundAtom]) -> Iterator[tuple[Sequence[Vertex], bool]]:
        """Some atoms, each after all that it needs. Those that need each other come together, marked as a cycle."""
        roots: list[Vertex] = [root for atom in atoms for root in self._concluded_parts(atom)]
        loops: set[Vertex] = set()

        def needs(vertex: Vertex) -> list[Vertex]:
            found = list(self._needs(vertex))
            if vertex in found:
                loops.add(vertex)
            return found

        for component in components(roots, needs):
            yield component, len(component) > 1 or component[0] in loops

    def _concluded_parts(self, atom: GroundAtom) -> list[GroundAtom]:
        symbol = self.model.symbols[atom.name]
        if symbol.role == "input":
            return []
        if symbol.values and atom.value is None:
            return [atom._replace(value=value) for value in symbol.values]
        return [atom if symbol.values else atom.subject]

    def _mentioned(self, mentions: Iterable[Mention], binding: Mapping[str, str]) -> Iterator[GroundAtom]:
        for ref, word, _ in mentions:
            value = None if word is None else value_of(self.model.symbols[ref.name], word, binding)
            if word is None or value is not None:
                yield GroundAtom(ref.name, arguments_of(ref, binding), value)

    def gate_before(self, instance: Instance) -> Gate | None:
        rules, index = self.model.places.get(instance.clause, (None, 0))
        return Gate(rules, index - 1, self.grounding.subjects(rules, instance.binding)) if rules and index else None

    def _needs(self, vertex: Vertex) -> Iterator[Vertex]:
        if isinstance(vertex, Gate):
            if vertex.last:
                yield vertex._replace(last=vertex.last - 1)
            for instance in self.grounding.listed.get((vertex.rules.clauses[vertex.last], vertex.subjects), ()):
                yield from self._mentioned(instance.clause.mentions, instance.binding)
        elif formula := self.model.formulas.get(vertex.name):
            own = dict(zip(formula.parameters, vertex.arguments, strict=True))
            for binding in self.grounding.members.get(vertex, ()) if formula.aggregate else [own]:
                yield from self._mentioned(formula.mentions, binding)
        else:
            if when := self.model.symbols[vertex.name].when:
                yield GroundAtom(when, vertex.arguments)
            for instance, conclusion in self.grounding.supports.get(vertex, ()):
                if instance.clause.mentions:
                    yield from self._mentioned(instance.clause.mentions, instance.binding)
                if conclusion.formula:
                    yield from self._mentioned(instance.clause.mentions_in(conclusion), instance.binding)
                if gate := self.gate_before(instance):
                    yield gate
