"""The instances of the rules: those that some goal depends on, and whose premise could be above 0.

Facts are closed-world, so a premise that needs a concluded statement is joined against those that can be concluded.
Only variables that no such statement binds range over all their constants.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import product

from ...language.model import Clause, DecisionList, Domain, Model, Position
from ...language.syntax import tree as s
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ..atoms import Binding, GroundAtom
from ..cases.series import Series
from .dating import Dating, Owner
from .facts import Facts, Supports, add_supports, stated_by
from .facts import Instance as Instance
from .needs import Atom, atom_of, is_listing
from .tabling import Demand, Row, Search, given_part

_MOST_REPORTED = 10_000


class Grounding:
    """With `exceptions`, a listing input (see `is_listing`) has its default for every statement but those.

    It serves the goals or, if they are given, the `roots`. More than `most` instances are a `RuleError`.
    """

    def __init__(
        self,
        facts: Facts,
        subjects: Iterable[tuple[Domain, str]],
        exceptions: Sequence[GroundAtom] | None = None,
        roots: Sequence[GroundAtom] | None = None,
        most: int = MAX_INSTANCES,
    ) -> None:
        self.model = model = facts.model
        self._facts, self._most = facts, most
        self.constants = {domain: list(domain.constants) for domain in set(model.domains.values())}
        rows = []
        for domain, constant in subjects:
            if isinstance(domain, Series):
                rows.append((domain, constant))
            else:
                self.constants[domain].append(constant)
        has_dates = any(domain.dates and len(own) > len(domain.constants) for domain, own in self.constants.items())
        self.dating = Dating(model, rows, made_up=has_dates and not rows)
        for domain in {domain for series in self.dating.unknown for domain in series.shared.values()}:
            self.constants[domain] = list(dict.fromkeys([*self.constants[domain], domain.unnamed]))
        self.unnamed = {
            domain.unnamed: GroundAtom(f"the name of each {domain.noun.replace('_', ' ')}")
            for domain, constants in self.constants.items()
            if domain.unnamed in constants[len(domain.constants) :]
        }
        """Each constant that stands for subjects that the case has not named, with what a result then needs."""
        self.listed: dict[tuple[Clause, Row], list[Instance]] = defaultdict(list)
        """The instances of each rule of a decision list, by the list's subjects."""
        self._demand = Demand()
        self._instances: list[Instance] = []
        general = {clause: variables for clause in facts.others if (variables := self._variables(clause))}
        aggregates = {name: formula for name, formula in model.formulas.items() if formula.aggregate}
        bindings = self._search(general, exceptions, roots) if general or aggregates else {}
        self.members: dict[GroundAtom, list[Binding]] = defaultdict(list)
        """For each aggregate with its arguments, the bindings for which its condition could be above 0."""
        for name, formula in aggregates.items():
            names, shared = (*formula.parameters, *formula.variables), len(formula.parameters)
            for row in sorted(bindings[name]):
                self.members[GroundAtom(name, row[:shared])].append(dict(zip(names, row, strict=False)))
        for clause in facts.others:
            if clause not in general:
                self._add(Instance(clause, {}))
            for row in bindings.get(clause, ()):
                self._add(Instance(clause, dict(zip(general[clause], row, strict=False))))
        self.size = len(self._instances) + sum(map(len, self.members.values()))
        """The number of instances and members, apart from the `facts`."""

    @cached_property
    def _concluded(self) -> Supports:
        return add_supports(self.model, {}, self._instances)

    @cached_property
    def supports(self) -> Supports:
        return self._facts.supports | self._concluded if self._facts.supports else self._concluded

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

    def doubts(self, owner: Owner, binding: Binding) -> list[GroundAtom]:
        """What is needed to know that the subjects and dates of an instance, or of an aggregate's member, exist."""
        if not self.unnamed:
            return []
        variables = self._variables(owner) if isinstance(owner, Clause) else owner.variables
        needs = []
        for name, position in variables.items():
            if (domain := self.model.domains[position]).dates and self.dating.unknown:
                needs += self.dating.doubts(owner, name, binding, domain)
            elif binding[name] in self.unnamed:
                needs.append(self.unnamed[binding[name]])
        return needs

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
    ) -> dict[Clause | str, Iterable[Row]]:
        model = self.model
        ground = [clause for clause in self._facts.others if clause not in general]
        stated = [*stated_by(model, ground), *((given.name, given.arguments) for given in exceptions or ())]
        listed = frozenset(() if exceptions is None else (name for name, x in model.symbols.items() if is_listing(x)))
        search = Search(model, self.constants, general, self._facts.tables, stated, listed, self._most, self.dating)
        for pattern in _goal_patterns(model) if roots is None else map(self._atom, roots):
            search.ask(*given_part(pattern))
        for name in (*(model.advice if roots is None else ()), *(x.when for x in model.symbols.values() if x.when)):
            search.ask(name, (), ())
        for clause in ground:
            for ref, value, _ in clause.mentions + clause.formula_mentions:
                search.ask(*given_part(atom_of(model, ref.name, ref.arguments, value)))
            if clause in self.model.places:
                search.start_list(*self.model.places[clause], ())
        self._demand = search.demand
        return search.finish()

    def _atom(self, atom: GroundAtom) -> Atom:
        value = atom_of(self.model, atom.name, (), s.Word(atom.value) if atom.value else None).terms
        return Atom(atom.name, atom.arguments + value)

    def serves(self, atoms: Iterable[GroundAtom]) -> bool:
        """Whether it has every instance that these statements depend on."""
        return all(self._demand.covers(*given_part(self._atom(atom))) for atom in atoms)

    def _add(self, instance: Instance) -> None:
        clause, binding = instance.clause, instance.binding
        self._instances.append(instance)
        if clause in self.model.places:
            self.listed[clause, self.subjects(self.model.places[clause][0], binding)].append(instance)

    def goals(self) -> list[GroundAtom]:
        return self._reported(goal_atoms(self.model, self.constants.__getitem__, self._stated))

    def advice(self) -> list[GroundAtom]:
        """Each sentence that could be given, with the constants that it names."""
        return self._reported([x for x in self.supports if x.name in self.model.advice]) if self.model.advice else []

    def _reported(self, atoms: list[GroundAtom]) -> list[GroundAtom]:
        return (
            [atom for atom in atoms if self.dating.is_reported(atom, self.unnamed)] if self.dating.variables else atoms
        )

    def _stated(self, name: str) -> Iterable[GroundAtom]:
        return [atom for atom in self._concluded if atom.name == name] or self.supports


def _goal_patterns(model: Model) -> Iterator[Atom]:
    return (atom_of(model, goal.name, pattern) for goal in model.with_role("goal") for pattern in goal.patterns)


def goal_atoms(
    model: Model, constants: Callable[[Domain], Sequence[str]], concluded: Callable[[str], Iterable[GroundAtom]]
) -> list[GroundAtom]:
    """The statements that the goals stand for. Of a great many, only those that some rule concludes about."""
    found: dict[GroundAtom, None] = {}
    for name, terms in _goal_patterns(model):
        pattern = terms[: model.symbols[name].arity]
        lists = [(x,) if isinstance(x, str) else constants(model.domains[name, i]) for i, x in enumerate(pattern)]
        rows: Iterable[Row] = product(*lists)
        if is_many := math.prod(map(len, lists)) > max(_MOST_REPORTED, *map(len, lists), 0):
            rows = (atom.arguments for atom in concluded(name) if atom.name == name)
        if is_many or len(set(pattern)) < len(pattern):
            rows = filter(partial(_fits, pattern), rows)
        found.update((GroundAtom(name, row), None) for row in rows)
    return list(found)


def _fits(pattern: Sequence[str | s.Variable], row: Row) -> bool:
    bound: dict[str, str] = {}
    pairs = zip(pattern, row, strict=True)
    return all(word == (term if isinstance(term, str) else bound.setdefault(term.name, word)) for term, word in pairs)
