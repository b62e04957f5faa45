"""The instances of the rules: those that some goal depends on, and whose premise could be above 0.

Facts are closed-world, so a premise that needs a concluded statement is joined against those that can be concluded.
Only variables that no such statement binds range over all their constants.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias

from ...language.model import Clause, DecisionList, Domain, Model, Position
from ...language.syntax import tree as s
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ..atoms import GroundAtom, arguments_of, value_of
from .needs import Atom, atom_of, is_listing
from .tabling import Demand, Row, Search, given_part

Binding: TypeAlias = Mapping[str, str]
_MOST_REPORTED = 10_000


@dataclass(slots=True, eq=False)
class Instance:
    clause: Clause
    binding: Binding


class Grounding:
    """With `exceptions`, a listing input (see `is_listing`) has its default for every statement but those.

    It serves the goals or, if they are given, the `roots`. More than `most` instances are a `RuleError`.
    """

    def __init__(
        self,
        model: Model,
        subjects: Iterable[tuple[Domain, str]],
        exceptions: Sequence[GroundAtom] | None = None,
        roots: Sequence[GroundAtom] | None = None,
        most: int = MAX_INSTANCES,
    ) -> None:
        self.model, self._most = model, most
        self.constants = {domain: list(domain.constants) for domain in set(model.domains.values())}
        for domain, constant in subjects:
            self.constants[domain].append(constant)
        self.unnamed = {
            domain.unnamed: GroundAtom(f"the name of each {domain.noun.replace('_', ' ')}")
            for domain, constants in self.constants.items()
            if domain.unnamed in constants[len(domain.constants) :]
        }
        """Each constant that stands for subjects that the case has not named, with what a result then needs."""
        self.supports: dict[GroundAtom, list[tuple[Instance, s.Conclusion]]] = defaultdict(list)
        """For each statement, the instances that conclude about it."""
        self.listed: dict[tuple[Clause, Row], list[Instance]] = defaultdict(list)
        """The instances of each rule of a decision list, by the list's subjects."""
        self._demand = Demand()
        self.size = 0
        """The number of instances."""
        general = {clause: variables for clause in model.clauses if (variables := self._variables(clause))}
        bindings = self._search(general, exceptions, roots) if general else {}
        for clause in model.clauses:
            if clause not in general:
                self._add(Instance(clause, {}))
            for row in bindings.get(clause, ()):
                self._add(Instance(clause, dict(zip(general[clause], row, strict=False))))

    @cached_property
    def spellings(self) -> dict[Domain, dict[str, str]]:
        """For each domain, from each constant, folded, to its spelling."""
        return {domain: {fold(word): word for word in words} for domain, words in self.constants.items()}

    def may_be_same(self, first: str, second: str) -> bool:
        """Whether two constants are not known to be the same or different.

        An unnamed one stands for any number of subjects, and so may be any that the case has not named.
        """
        if first not in self.unnamed and second not in self.unnamed:
            return False
        other = second if first in self.unnamed else first
        domains = (words for domain, words in self.spellings.items() if domain.unnamed in (first, second))
        return other in self.unnamed or any(fold(other) not in words for words in domains)

    def subjects(self, rules: DecisionList, binding: Binding) -> Row:
        return tuple([binding[name] for name in rules.subjects])

    def _variables(self, clause: Clause) -> Mapping[str, Position]:
        return (
            {**self.model.places[clause][0].subjects, **clause.variables}
            if clause in self.model.places
            else clause.variables
        )

    def _search(
        self,
        general: Mapping[Clause, Mapping[str, Position]],
        exceptions: Sequence[GroundAtom] | None,
        roots: Sequence[GroundAtom] | None,
    ) -> dict[Clause, Iterable[Row]]:
        model = self.model
        ground = [clause for clause in model.clauses if clause not in general]
        stated = [*self._stated(ground), *((given.name, given.arguments) for given in exceptions or ())]
        listed = frozenset(() if exceptions is None else (name for name, x in model.symbols.items() if is_listing(x)))
        search = Search(model, self.constants, general, stated, listed, self._most)
        for pattern in self._goals() if roots is None else map(self._atom, roots):
            search.ask(*given_part(pattern))
        for clause in ground:
            for ref, value, _ in clause.mentions + clause.formula_mentions:
                search.ask(*given_part(atom_of(model, ref.name, ref.arguments, value)))
            if clause in self.model.places:
                search.start_list(*self.model.places[clause], ())
        self._demand = search.demand
        return search.finish()

    def _stated(self, clauses: Iterable[Clause]) -> Iterator[tuple[str, Row]]:
        for conclusion in (conclusion for clause in clauses for conclusion in clause.conclusions):
            if not conclusion.stance:
                ref, value = conclusion.subject, conclusion.value
                row = given_part(atom_of(self.model, ref.name, ref.arguments, value))[2] if value else None
                yield ref.name, row or arguments_of(ref, {})

    def _goals(self) -> Iterator[Atom]:
        goals = self.model.with_role("goal")
        return (atom_of(self.model, goal.name, pattern) for goal in goals for pattern in goal.patterns)

    def _atom(self, atom: GroundAtom) -> Atom:
        value = atom_of(self.model, atom.name, (), s.Word(atom.value) if atom.value else None).terms
        return Atom(atom.name, atom.arguments + value)

    def serves(self, atoms: Iterable[GroundAtom]) -> bool:
        """Whether it has every instance that these statements depend on."""
        return all(self._demand.covers(*given_part(self._atom(atom))) for atom in atoms)

    def _add(self, instance: Instance) -> None:
        clause, binding = instance.clause, instance.binding
        self.size += 1
        if clause in self.model.places:
            self.listed[clause, self.subjects(self.model.places[clause][0], binding)].append(instance)
        for conclusion in clause.conclusions:
            name, value = conclusion.subject.name, None
            choice = conclusion.value and (symbol := self.model.symbols[name]).values
            if choice and conclusion.value and (value := value_of(symbol, conclusion.value, binding)) is None:
                continue
            atom = GroundAtom(name, arguments_of(conclusion.subject, binding), value)
            self.supports[atom].append((instance, conclusion))

    def goals(self) -> list[GroundAtom]:
        """The statements that the goals stand for. Of a great many, only those that some rule concludes about."""
        found: dict[GroundAtom, None] = {}
        for name, terms in self._goals():
            pattern = terms[: self.model.symbols[name].arity]
            lists = [
                (term,) if isinstance(term, str) else self.constants[self.model.domains[name, index]]
                for index, term in enumerate(pattern)
            ]
            rows: Iterable[Row] = product(*lists)
            if math.prod(map(len, lists)) > max(_MOST_REPORTED, *map(len, lists), 0):
                rows = (atom.arguments for atom in self.supports if atom.name == name)
            found.update((GroundAtom(name, row), None) for row in rows if _fits(pattern, row))
        return list(found)


def _fits(pattern: Sequence[str | s.Variable], row: Row) -> bool:
    bound: dict[str, str] = {}
    pairs = zip(pattern, row, strict=True)
    return all(word == (term if isinstance(term, str) else bound.setdefault(term.name, word)) for term, word in pairs)
