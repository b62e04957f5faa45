"""Binding variables: every instance of a rule whose premise could be above 0.

Facts are closed-world, so a premise that needs a concluded statement is joined against those that can be concluded.
Only variables that no such statement binds range over all their constants.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple, TypeAlias

from ..errors import RuleError
from ..language import syntax as s
from ..language.model import Clause, DecisionList, Domain, Model, Position
from ..language.words import fold
from .statements import Statement, arguments_of, value_of

MAX_INSTANCES = 1_000_000

Binding: TypeAlias = Mapping[str, str]
Row: TypeAlias = tuple[str, ...]
"""A statement's arguments, followed by its value if it is a choice's."""


@dataclass(slots=True, eq=False)
class Instance:
    clause: Clause
    binding: Binding


class _Atom(NamedTuple):
    name: str
    terms: tuple[str | s.Variable, ...]


class _Join(NamedTuple):
    needs_all: bool
    parts: tuple["_Need", ...]


_Need: TypeAlias = _Atom | _Join


class Grounding:
    def __init__(self, model: Model, brought: Iterable[tuple[Domain, str]]) -> None:
        self.model = model
        self.constants = {domain: list(domain.constants) for domain in model.domains.values()}
        for domain, constant in brought:
            self.constants[domain].append(constant)
        self.supports: dict[Statement, list[tuple[Instance, s.Conclusion]]] = defaultdict(list)
        """For each statement, the instances that conclude about it."""
        self.places = {clause: (rules, index) for rules in model.lists for index, clause in enumerate(rules.clauses)}
        self.listed: dict[tuple[Clause, Row], list[Instance]] = defaultdict(list)
        """The instances of each rule of a decision list, by the list's subjects."""
        self._rows: dict[str, dict[Row, None]] = defaultdict(dict)
        self._indexes: dict[str, dict[tuple[int, ...], dict[Row, list[Row]]]] = defaultdict(dict)
        self._fresh: deque[tuple[str, Row]] = deque()
        self._seen: set[tuple[Clause, Row]] = set()
        self._ground()

    def subjects(self, rules: DecisionList, binding: Binding) -> Row:
        return tuple([binding[name] for name in rules.subjects])

    def _variables(self, clause: Clause) -> Mapping[str, Position]:
        return {**self.places[clause][0].subjects, **clause.variables} if clause in self.places else clause.variables

    def _ground(self) -> None:
        general = []
        self._joining = any(clause.variables for clause in self.model.clauses)
        for clause in self.model.clauses:
            if self._joining and self._variables(clause):
                general.append((clause, self._need(clause.premise)))
            else:
                self._add(Instance(clause, {}))
        self._fresh.clear()
        triggers: dict[str, list[tuple[Clause, _Need, _Atom]]] = defaultdict(list)
        for clause, need in general:
            self._instantiate(clause, need, {})
            for atom in _atoms(need):
                triggers[atom.name].append((clause, need or atom, atom))
        while self._fresh:
            name, row = self._fresh.popleft()
            for clause, need, atom in triggers[name]:
                if (binding := _unify(atom, row, {})) is not None:
                    self._instantiate(clause, need, binding)
        if general:
            order = {clause: index for index, clause in enumerate(self.model.clauses)}
            for supports in self.supports.values():
                supports.sort(key=lambda support: order[support[0].clause])

    def _need(self, node: s.Expression | None) -> _Need | None:
        """The concluded statements without which a condition is 0, or None if it needs none."""
        match node:
            case s.Ref() | s.Is(negated=False):
                ref, value = (node, None) if isinstance(node, s.Ref) else (node.subject, node.value)
                symbol = self.model.symbols[ref.name]
                if (
                    symbol.role == "input"
                    or symbol.kind == "number"
                    or (symbol.kind == "yes/no" and value == s.Word("no"))
                ):
                    return None
                words = (*ref.arguments, value) if symbol.kind == "choice" else ref.arguments
                terms = (self._constant(w.text) if isinstance(w, s.Word) else w for w in words)
                return _Atom(ref.name, tuple(term for term in terms if isinstance(term, str | s.Variable)))
            case s.Hedged():
                return self._need(node.operand)
            case s.Connective() | s.AtLeast() | s.In():
                operands = [s.Is(node.subject, v) for v in node.values] if isinstance(node, s.In) else node.operands
                parts = tuple(filter(None, map(self._need, operands)))
                needs_all = isinstance(node, s.Connective) and node.operator == "and"
                return _Join(needs_all, parts) if parts and (needs_all or len(parts) == len(operands)) else None
        return None

    def _constant(self, word: str) -> str:
        return self.model.spellings[fold(word)]

    def _matches(self, need: _Need, binding: Binding, clause: Clause) -> Iterator[Binding]:
        if isinstance(need, _Atom):
            known = [term if isinstance(term, str) else binding.get(term.name) for term in need.terms]
            places = tuple([index for index, constant in enumerate(known) if constant is not None])
            for row in self._index(need.name, places).get(tuple([known[index] or "" for index in places]), ()):
                if (extended := _unify(need, row, binding)) is not None:
                    yield extended
        elif not need.needs_all:
            for part in need.parts:
                yield from self._matches(part, binding, clause)
        else:
            bindings, remaining = [binding], list(need.parts)
            while bindings and remaining:
                remaining.remove(part := min(remaining, key=lambda part: self._breadth(part, bindings[0])))
                joined = (match for partial in bindings for match in self._matches(part, partial, clause))
                bindings = self._within_limit(clause, joined)
            yield from bindings

    def _breadth(self, need: _Need, binding: Binding) -> float:
        """Roughly how many matches a part has, so that the narrowest is joined first."""
        if isinstance(need, _Join):
            return sum(self._breadth(part, binding) for part in need.parts)
        free = sum(isinstance(term, s.Variable) and term.name not in binding for term in need.terms)
        return float(len(self._rows[need.name]) ** (free / len(need.terms))) if free else 0.0

    def _index(self, name: str, places: tuple[int, ...]) -> dict[Row, list[Row]]:
        if (index := self._indexes[name].get(places)) is None:
            index = self._indexes[name][places] = defaultdict(list)
            for row in self._rows[name]:
                index[tuple([row[place] for place in places])].append(row)
        return index

    def _within_limit(self, clause: Clause, bindings: Iterator[Binding]) -> list[Binding]:
        found = list(islice(bindings, MAX_INSTANCES + 1))
        self._check_limit(clause, len(found))
        return found

    def _check_limit(self, clause: Clause, count: float) -> None:
        if count > MAX_INSTANCES:
            message = f"{clause.label} takes the rulebase past the limit of {MAX_INSTANCES:,} rule instances"
            advice = "tie its variables together with facts, or use fewer constants"
            raise RuleError([clause.source.diagnose(clause.written.at, "limit", message, advice)])

    def _instantiate(self, clause: Clause, need: _Need | None, seed: Binding) -> None:
        variables = self._variables(clause)
        partials = self._within_limit(clause, self._matches(need, seed, clause)) if need else [seed]
        choices = [
            [(p[name],) if name in p else self.constants[self.model.domains[at]] for name, at in variables.items()]
            for p in partials
        ]
        self._check_limit(clause, sum(math.prod(map(len, lists)) for lists in choices))
        for lists in choices:
            for constants in product(*lists):
                if (clause, constants) not in self._seen:
                    self._seen.add((clause, constants))
                    self._add(Instance(clause, dict(zip(variables, constants, strict=True))))
            self._check_limit(clause, len(self._seen))

    def _add(self, instance: Instance) -> None:
        clause, binding = instance.clause, instance.binding
        if clause in self.places:
            self.listed[clause, self.subjects(self.places[clause][0], binding)].append(instance)
        for conclusion in clause.conclusions:
            name, value = conclusion.subject.name, None
            row = arguments = arguments_of(conclusion.subject, binding)
            if conclusion.value and (symbol := self.model.symbols[name]).kind == "choice":
                if (value := value_of(symbol, conclusion.value, binding)) is None:
                    continue
                row = (*arguments, self._constant(value))
            self.supports[Statement(name, arguments, value)].append((instance, conclusion))
            if self._joining and not conclusion.stance and row not in self._rows[name]:
                self._rows[name][row] = None
                self._fresh.append((name, row))
                for places, index in self._indexes[name].items():
                    index[tuple([row[place] for place in places])].append(row)

    def instances_of(self, name: str, patterns: Sequence[Sequence[s.Argument]]) -> list[Statement]:
        """The statements that a declaration stands for. Of a great many, only those that some rule concludes about."""
        found: dict[Row, None] = {}
        for pattern in patterns:
            atom = _Atom(name, tuple(w.text if isinstance(w, s.Word) else s.Variable(fold(w.name)) for w in pattern))
            lists = [
                (term,) if isinstance(term, str) else self.constants[self.model.domains[name, index]]
                for index, term in enumerate(atom.terms)
            ]
            rows: Iterable[Row] = product(*lists)
            if math.prod(map(len, lists)) > max(10_000, *map(len, lists), 0):
                rows = (statement.arguments for statement in self.supports if statement.name == name)
            found.update((row, None) for row in rows if _unify(atom, row, {}) is not None)
        return [Statement(name, row) for row in found]


def _atoms(need: _Need | None) -> list[_Atom]:
    return [] if need is None else [need] if isinstance(need, _Atom) else [a for p in need.parts for a in _atoms(p)]


def _unify(atom: _Atom, row: Row, binding: Binding) -> Binding | None:
    extended = dict(binding)
    for term, constant in zip(atom.terms, row, strict=True):
        if constant != (term if isinstance(term, str) else extended.setdefault(term.name, constant)):
            return None
    return extended
