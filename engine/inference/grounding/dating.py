"""The dates that a variable ranges over: those of the series that it indexes in its rule or aggregate.

It indexes a series directly, through a `let`, or through the rules that conclude a name. One that indexes none ranges
over every date that the case and the rules name.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from ...language.graph import components
from ...language.model import Clause, Definition, Domain, Model, Position
from ...language.syntax import tree as s
from ..atoms import Binding, GroundAtom
from ..cases.series import Series, row_named, series_of

Term: TypeAlias = str | s.Variable | None
Owner: TypeAlias = Clause | Definition
"""What has variables of its own: a clause, or an aggregate."""


class Reading(NamedTuple):
    """A series as a rule reads it. Each argument is a constant, a variable, or None for any."""

    series: str
    terms: tuple[Term, ...]

    def renamed(self, terms: Mapping[s.Variable, Term]) -> "Reading":
        return Reading(self.series, tuple(terms.get(x) if isinstance(x, s.Variable) else x for x in self.terms))


Readings: TypeAlias = frozenset[Reading]
_NONE: Readings = frozenset()
_ANY: Readings = frozenset([Reading("", ())])
"""Among the readings of what can hold at a date where no series has a value, as a fact can."""


def _either(parts: Iterable[Readings]) -> Readings:
    return _NONE.union(*parts)


def _both(parts: Iterable[Readings]) -> Readings:
    """What holds at any date adds no dates to what it is joined with."""
    parts = list(parts)
    return _either(part for part in parts if not part >= _ANY) or _either(parts)


def _place(index: int) -> s.Variable:
    """What the readings of a position call an argument of its name."""
    return s.Variable(str(index))


def _term(word: s.Expression) -> Term:
    return s.Variable(word.name) if isinstance(word, s.Variable) else word.text if isinstance(word, s.Word) else None


def _bodies(clause: Clause) -> list[s.Expression]:
    return list(filter(None, [clause.premise, *(conclusion.formula for conclusion in clause.conclusions)]))


class _Indexing:
    """Which series each date variable and each argument position of a model indexes."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._concluding: dict[str, list[tuple[Clause, s.Ref]]] = defaultdict(list)
        for clause in model.written:
            for conclusion in clause.conclusions:
                self._concluding[conclusion.subject.name].append((clause, conclusion.subject))
        self._positions: dict[Position, Readings] = {}
        dated = [position for position, domain in model.domains.items() if domain.dates and position[1] >= 0]
        for component in components(dated, self._below):
            for position in component:
                self._positions[position] = self._of_position(*position)
        self.variables: dict[Owner, dict[str, Readings]] = {}
        """Those that do not range over every date."""
        for clause in (clause for clause in model.written if clause.variables or clause in model.places):
            subjects = model.places[clause][0].subjects if clause in model.places else {}
            names = (name for name, at in {**subjects, **clause.variables}.items() if model.domains[at].dates)
            self._keep(clause, {name: self._in_clause(clause, name) for name in names})
        for formula in model.formulas.values():
            names = (name for name, at in formula.variables.items() if model.domains[at].dates)
            self._keep(formula, {name: _both(self._in(x, name) for x in s.parts(formula.expression)) for name in names})

    def _keep(self, owner: Owner, variables: Mapping[str, Readings]) -> None:
        if limited := {name: found for name, found in variables.items() if found and not found >= _ANY}:
            self.variables[owner] = limited

    def of_name(self, name: str) -> Iterator[Readings]:
        """The readings of each of its arguments that does not range over every date."""
        found = (self._positions.get((name, index)) for index in range(self._model.symbols[name].arity))
        return (readings for readings in found if readings and not readings >= _ANY)

    def _rivals(self, clause: Clause) -> Sequence[Clause]:
        return self._model.places[clause][0].clauses if clause in self._model.places else [clause]

    def _below(self, position: Position) -> Iterator[Position]:
        model, name = self._model, position[0]
        clauses = dict.fromkeys(rival for clause, _ in self._concluding[name] for rival in self._rivals(clause))
        bodies = [body for clause in clauses for body in _bodies(clause)]
        for body in [model.formulas[name].expression] if name in model.formulas else bodies:
            for node in s.walk(body):
                if isinstance(ref := node.ref if isinstance(node, s.Aggregate) else node, s.Ref):
                    places = ((ref.name, index) for index in range(len(ref.arguments)))
                    yield from (at for at in places if at in model.domains and model.domains[at].dates)

    def _of_position(self, name: str, index: int) -> Readings:
        model = self._model
        if name in series_of(model):
            return frozenset([Reading(name, tuple(map(_place, range(model.symbols[name].arity))))])
        if formula := model.formulas.get(name):
            places = {s.Variable(parameter): _place(i) for i, parameter in enumerate(formula.parameters)}
            parts = s.parts(formula.aggregate) if formula.aggregate else [formula.expression]
            return frozenset(x.renamed(places) for x in _both(self._in(y, formula.parameters[index]) for y in parts))
        found = [_ANY for table in model.tables if table.symbol.name == name]
        for clause, head in self._concluding[name]:
            places = {s.Variable(x.name): _place(i) for i, x in enumerate(head.arguments) if isinstance(x, s.Variable)}
            own = self._in_clause(clause, word.name) if isinstance(word := head.arguments[index], s.Variable) else _NONE
            found.append(frozenset(reading.renamed(places) for reading in own) or _ANY)
        return _either(found)

    def _in_clause(self, clause: Clause, variable: str) -> Readings:
        """A decision list is decided at the dates that any of its rules reads."""
        subjects = self._model.places[clause][0].subjects if clause in self._model.places else {}
        if variable not in subjects:
            return _both(self._in(body, variable) for body in _bodies(clause))
        kept = {s.Variable(name): s.Variable(name) for name in subjects}
        found = _either(_both(self._in(x, variable) for x in _bodies(rival)) for rival in self._rivals(clause))
        return frozenset(reading.renamed(kept) for reading in found)

    def _in(self, node: s.Expression, variable: str) -> Readings:
        if isinstance(ref := node.ref if isinstance(node, s.Aggregate) else node, s.Ref):
            terms = {_place(index): _term(word) for index, word in enumerate(ref.arguments)}
            places = (index for index, term in enumerate(terms.values()) if term == s.Variable(variable))
            # On a cycle, a position may be read before its own readings are known.
            return frozenset(x.renamed(terms) for i in places for x in self._positions.get((ref.name, i), _ANY))
        parts = [self._in(part, variable) for part in s.parts(node)]
        has_alternatives = isinstance(node, s.AtLeast) or (isinstance(node, s.Connective) and node.operator != "and")
        return _either(parts) if has_alternatives else _both(parts)


class Indexed(NamedTuple):
    variables: Mapping[Owner, Mapping[str, Readings]]
    """For each clause and aggregate, its date variables that do not range over every date."""
    names: Mapping[str, Sequence[Readings]]
    """The same for the arguments of each name."""


_indexed: WeakKeyDictionary[Model, Indexed] = WeakKeyDictionary()


def indexed_series(model: Model) -> Indexed:
    if model not in _indexed:
        indexing = _Indexing(model)
        _indexed[model] = Indexed(indexing.variables, {name: [*indexing.of_name(name)] for name in model.symbols})
    return _indexed[model]


class Dating:
    """The dates that the variables of a model take in one case.

    A series that is unknown may have a value at any date, so a binding that rests on it alone is in doubt. Dates that
    are `made_up`, as for a proof, belong to no series, and every variable then takes every date.
    """

    def __init__(self, model: Model, subjects: Iterable[tuple[Series, str]], made_up: bool = False) -> None:
        self._rows: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._seen: dict[tuple[str, tuple[int, ...]], set[tuple[str, ...]]] = {}
        self.unknown: dict[Series, GroundAtom] = {}
        """Each series that may have values that are not given, with what a result then needs."""
        for series, name in subjects:
            if name == series.unnamed:
                self.unknown[series] = GroundAtom(f"the values of {series.symbol.caption}")
            else:
                self._rows[series.name].append(row_named(name))
        self._needs = {series.name: need for series, need in self.unknown.items()}
        self.variables, self._names = Indexed({}, {}) if made_up or not series_of(model) else indexed_series(model)

    def _values_at(self, series: str, places: tuple[int, ...]) -> set[tuple[str, ...]]:
        if (found := self._seen.get((series, places))) is None:
            found = self._seen[series, places] = {tuple([row[i] for i in places]) for row in self._rows[series]}
        return found

    def _is_given(self, readings: Readings, binding: Binding) -> bool:
        for series, terms in readings:
            words = [binding.get(term.name) if isinstance(term, s.Variable) else term for term in terms]
            places = tuple([index for index, word in enumerate(words) if word])
            if tuple(filter(None, words)) in self._values_at(series, places):
                return True
        return False

    def _doubts(self, readings: Readings) -> list[GroundAtom]:
        return [need for series, need in self._needs.items() if any(x.series == series for x in readings)]

    def candidates(self, owner: Owner, variable: str, constants: Sequence[str]) -> Sequence[str]:
        """Those of a domain's constants that a variable can take, whatever the other variables are."""
        readings = self.variables.get(owner, {}).get(variable)
        if readings is None or self._doubts(readings):
            return constants
        return [constant for constant in constants if self._is_given(readings, {variable: constant})]

    def allows(self, owner: Owner, binding: Binding) -> bool:
        return all(self._is_given(x, binding) or self._doubts(x) for x in self.variables[owner].values())

    def doubts(self, owner: Owner, variable: str, binding: Binding, domain: Domain) -> list[GroundAtom]:
        """What is needed to know that there is such a date as a variable is bound to."""
        if (readings := self.variables.get(owner, {}).get(variable)) is not None:
            doubts = self._doubts(readings)
            return [] if not doubts or self._is_given(readings, binding) else doubts
        if binding[variable] != domain.unnamed:
            return []
        return [need for series, need in self.unknown.items() if domain in series.shared.values()]

    def is_reported(self, atom: GroundAtom, unnamed: Mapping[str, GroundAtom]) -> bool:
        """A goal or a piece of advice is reported at the dates of its own series. The unnamed date stands for more."""
        binding = {_place(index).name: word for index, word in enumerate(atom.arguments)}
        is_unnamed = not unnamed.keys().isdisjoint(atom.arguments)
        found = self._names.get(atom.name, ())
        return all(self._is_given(x, binding) or (is_unnamed and self._doubts(x)) for x in found)
