"""Finding the bindings of rules with variables, backwards from what is asked and by joins, without recursion.

This is tabled resolution. Asking for `reach(a, ?x)` starts each rule that could conclude it, with `?a` bound. A rule
joins its needs one `_Stage` at a time, asking for each in turn. A binding that needs a concluded name waits at that
name's `Table`, and meets each row exactly once, whichever of the two comes first.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from operator import itemgetter
from typing import NoReturn, TypeAlias

from ...errors import RuleError
from ...language.model import Clause, DecisionList, Definition, Domain, Mention, Model, Position
from ...language.syntax import tree as s
from ...language.types.date import read_date
from .dating import Dating, Owner
from .needs import Atom, Join, Need, atom_of, need_of, pins_of
from .windows import Timeline, Window, windows_of

_WORK_PER_INSTANCE = 8
"""Partial bindings tried, and conditions of the instances found. It bounds joins that end in few instances."""

_USUAL_STAGES = 50  # more come only from many alternatives, and each costs as much as a hundred bindings

Row: TypeAlias = tuple[str, ...]
Places: TypeAlias = tuple[int, ...]


def _picker(places: Sequence[int]) -> Callable[[Row], Row]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class _Index:
    """The rows of a table by their constants in some places, and the bindings that wait for more."""

    def __init__(self, places: Places, rows: Iterable[Row]) -> None:
        self.key = key = _picker(places)
        self.rows: dict[Row, list[Row]] = defaultdict(list)
        self.waiting: dict[Row, list[tuple[_Stage, Row]]] = defaultdict(list)
        for row in rows:
            self.rows[key(row)].append(row)


class Table:
    """The statements of one name that could be above 0."""

    def __init__(self) -> None:
        self.rows: dict[Row, None] = {}
        self.indexes: dict[Places, _Index] = {}
        self.heads: list[tuple[_Rule, Places]] = []
        self._named: dict[Places, dict[Places, dict[Row, list[tuple[_Rule, Places]]]]] = {}

    def heads_for(self, places: Places, key: Row) -> list[tuple["_Rule", Places]]:
        """The heads that have a variable or the right constant in each of these places."""
        if places not in self._named:
            self._named[places] = defaultdict(lambda: defaultdict(list))
            for rule, cells in self.heads:
                named = {i: word for i, place in enumerate(places) if (word := rule.blank[cells[place]])}
                self._named[places][tuple(named)][tuple(named.values())].append((rule, cells))
        groups = self._named[places].items()
        return [head for named, heads in groups for head in heads.get(tuple([key[i] for i in named]), ())]

    def index(self, places: Places) -> _Index:
        if places not in self.indexes:
            self.indexes[places] = _Index(places, self.rows)
        return self.indexes[places]


class _Rule:
    """A clause or a `let`. A binding is a row: one cell for each variable ("" until bound), then its constants."""

    def __init__(self, owner: Clause | str, variables: Mapping[str, Position], need: Need | None, size: int) -> None:
        self.owner, self.variables, self.need, self.size = owner, variables, need, size
        self.cells: dict[str | s.Variable, int] = {s.Variable(name): cell for cell, name in enumerate(variables)}
        self.found: dict[Row, None] = {}
        self.stages: dict[tuple[tuple[Need, ...], frozenset[int]], _Stage] = {}
        self.concludes: list[tuple[Table, Callable[[Row], Row]]] = []
        self.asks: list[tuple[str, Places, Callable[[Row], Row]]] = []
        self.branches = False
        """Whether its need has alternatives, by which one binding could come twice."""
        self.pins: dict[str, str] = {}
        self.ranges: dict[str, Sequence[str]] = {}
        """The constants that a variable takes where no need binds it."""
        self.windows: Mapping[tuple[str, str], Window] = {}
        self.timelines: dict[str, Timeline] = {}
        self._number(need)

    @cached_property
    def blank(self) -> Row:
        """The binding that every other is an extension of."""
        return tuple([term if isinstance(term, str) else self.pins.get(term.name, "") for term in self.cells])

    def _number(self, need: Need | None) -> None:
        if isinstance(need, Atom):
            self.cells_of(need)
        elif need:
            self.branches |= not need.needs_all
            for part in need.parts:
                self._number(part)

    def cells_of(self, atom: Atom) -> Places:
        return tuple([self.cells.setdefault(term, len(self.cells)) for term in atom.terms])


class _Stage:
    """The bindings of a rule that have the same cells bound and the same needs left."""

    def __init__(self, rule: _Rule, needs: tuple[Need, ...], bound: frozenset[int]) -> None:
        self.rule, self.needs, self.bound = rule, needs, bound
        self.pending: list[Row] = []
        self.seen: set[Row] = set()
        self.following: list[_Stage] = []
        self.atom: Atom | None = None

    def join_on(self, atom: Atom) -> frozenset[int]:
        """Prepare to join an atom. Returns the cells that are bound after it."""
        cells, width = self.rule.cells_of(atom), len(self.rule.cells)
        self.atom, self.places = atom, tuple(place for place, cell in enumerate(cells) if cell in self.bound)
        self.key = _picker([cells[place] for place in self.places])
        source = {cell: width + place for place, cell in enumerate(cells) if cell not in self.bound}
        self.extend = _picker([source.get(cell, cell) for cell in range(width)])
        """From a binding followed by a row, to the wider binding."""
        self.twins = [(i, source[c] - width) for i, c in enumerate(cells) if source.get(c, width + i) != width + i]
        """Places that hold the same new variable, as in `link(?x, ?x)`."""
        return self.bound.union(cells)


class Demand:
    """What has been asked for: by name and by the places that are given, the constants in those."""

    def __init__(self) -> None:
        self.asked: dict[str, dict[Places, set[Row]]] = {}
        """It has the names that some rule with variables concludes, and every `let`."""

    def covers(self, name: str, places: Places, key: Row) -> bool:
        if (asked := self.asked.get(name)) is None or key in asked.get(places, ()):
            return True
        given = dict(zip(places, key, strict=True))
        return any(tuple([given.get(place, "") for place in others]) in keys for others, keys in asked.items())


def given_part(atom: Atom) -> tuple[str, Places, Row]:
    """An atom's name, with the places that hold constants and those constants."""
    given = {place: term for place, term in enumerate(atom.terms) if isinstance(term, str)}
    return atom.name, tuple(given), tuple(given.values())


class Search:
    """`general` holds the clauses with variables, and `facts` and `stated` every row that needs no rule of those.

    The tables of `facts` gain indexes and nothing else, so searches can share them.
    """

    def __init__(
        self,
        model: Model,
        constants: Mapping[Domain, Sequence[str]],
        general: Mapping[Clause, Mapping[str, Position]],
        facts: Mapping[str, Table],
        stated: Iterable[tuple[str, Row]],
        listed: frozenset[str],
        most: int,
        dating: Dating,
    ) -> None:
        self.model, self.constants, self._most, self._dating = model, constants, most, dating
        self._unnamed = {domain for domain, words in constants.items() if domain.dates and domain.unnamed in words}
        """The dates of which some are not known."""
        self.demand = Demand()
        self._tables: dict[str, Table] = defaultdict(Table, facts)
        self._ready: deque[_Stage] = deque()
        self._instances = self._work = 0
        self._recursive = {name for _, name, _ in model.cyclic}
        self._begun: dict[tuple[DecisionList, Row], int] = {}
        """How many rules of a decision list have been started for some subjects."""
        for name, row in stated:
            self._tables[name].rows[row] = None
        for name in (*model.formulas, *(c.subject.name for clause in general for c in clause.conclusions)):
            self.demand.asked[name] = {}
        self._rules = {clause: self._clause_rule(clause, variables, listed) for clause, variables in general.items()}
        self._formulas = {name: self._formula_rule(name, formula, listed) for name, formula in model.formulas.items()}

    def _clause_rule(self, clause: Clause, variables: Mapping[str, Position], listed: frozenset[str]) -> _Rule:
        bodies = filter(None, [clause.premise, *(conclusion.formula for conclusion in clause.conclusions)])
        size = len(clause.conclusions) + sum(isinstance(node, s.Ref) for body in bodies for node in s.walk(body))
        rule = _Rule(clause, variables, need_of(self.model, clause.premise, listed), size)
        rule.windows, pins = windows_of(clause.premise), pins_of(clause.premise)
        rule.pins = {name: word for name, word in pins if word in self.model.domains[variables[name]].members}
        for conclusion in clause.conclusions:
            head = atom_of(self.model, conclusion.subject.name, conclusion.subject.arguments, conclusion.value)
            table = self._tables[head.name]
            table.heads.append((rule, cells := rule.cells_of(head)))
            if not conclusion.stance:
                rule.concludes.append((table, _picker(cells)))
        self._note_asks(rule, clause.mentions + clause.formula_mentions)
        return rule

    def _formula_rule(self, name: str, formula: Definition, listed: frozenset[str]) -> _Rule:
        """The condition of an aggregate binds its own variables, as a premise does."""
        variables = {parameter: (name, index) for index, parameter in enumerate(formula.parameters)}
        need = need_of(self.model, formula.aggregate and formula.aggregate.condition, listed)
        size = sum(isinstance(node, s.Ref) for node in s.walk(formula.expression))
        rule = _Rule(name, {**variables, **formula.variables}, need, size)
        rule.windows = windows_of(formula.aggregate and formula.aggregate.condition)
        self._tables[name].heads.append((rule, tuple(range(len(variables)))))
        self._note_asks(rule, formula.mentions)
        return rule

    def _note_asks(self, rule: _Rule, mentions: Iterable[Mention]) -> None:
        """Every instance asks for all that it mentions, except what it has asked for in order to be found."""
        joined = rule.need.parts if isinstance(rule.need, Join) and rule.need.needs_all else (rule.need,)
        for atom in dict.fromkeys(atom_of(self.model, ref.name, ref.arguments, value) for ref, value, _ in mentions):
            if atom.name in self.demand.asked and atom not in joined:
                rule.asks.append((atom.name, tuple(range(len(atom.terms))), _picker(rule.cells_of(atom))))

    def ask(self, name: str, places: Places, key: Row) -> None:
        """Start every rule that could conclude a name with these constants in these places."""
        if not self.demand.covers(name, places, key):
            self.demand.asked[name].setdefault(places, set()).add(key)
            for rule, cells in self._tables[name].heads_for(places, key):
                self._start(rule, zip([cells[place] for place in places], key, strict=True))

    def _start(self, rule: _Rule, given: Iterable[tuple[int, str]]) -> None:
        self._spend(rule, 1)
        binding = list(rule.blank)
        for cell, constant in given:
            if binding[cell] not in ("", constant):
                return
            binding[cell] = constant
        bound = frozenset([cell for cell, constant in enumerate(binding) if constant])
        self._send(self._stage(rule, (rule.need,) if rule.need else (), bound), [tuple(binding)])

    def _stage(self, rule: _Rule, needs: tuple[Need, ...], bound: frozenset[int]) -> _Stage:
        if (stage := rule.stages.get((needs, bound))) is None:
            self._work += 100 * (len(rule.stages) > _USUAL_STAGES) + len(needs)
            stage = rule.stages[needs, bound] = _Stage(rule, needs, bound)
        return stage

    def _send(self, stage: _Stage, bindings: list[Row]) -> None:
        if bindings and not stage.pending:
            self._ready.append(stage)
        stage.pending += bindings

    def finish(self) -> dict[Clause | str, Iterable[Row]]:
        """The bindings of each clause and each `let`, once everything has been asked for."""
        while self._ready:
            stage = self._ready.popleft()
            bindings, stage.pending = stage.pending, []
            if stage.rule.branches:
                bindings = [binding for binding in dict.fromkeys(bindings) if binding not in stage.seen]
                stage.seen.update(bindings)
            if not stage.needs:
                self._complete(stage, bindings)
                continue
            if not stage.following:
                self._choose(stage)
            if stage.atom:
                self._join(stage, stage.atom.name, bindings)
            else:
                self._spend(stage.rule, len(bindings) * len(stage.following))
                for branch in stage.following:
                    self._send(branch, bindings)
        return {rule.owner: rule.found for rule in (*self._rules.values(), *self._formulas.values())}

    def _choose(self, stage: _Stage) -> None:
        """Take the narrowest need next."""
        needs, bound = list(stage.needs), stage.bound
        need = needs.pop(min(range(len(needs)), key=lambda index: self._breadth(stage, needs[index])))
        if isinstance(need, Atom):
            stage.following = [self._stage(stage.rule, tuple(needs), stage.join_on(need))]
        else:
            branches = [need.parts] if need.needs_all else [(part,) for part in need.parts]
            stage.following = [self._stage(stage.rule, (*branch, *needs), bound) for branch in branches]

    def _breadth(self, stage: _Stage, need: Need) -> float:
        """Roughly how many rows each binding will meet."""
        if isinstance(need, Join):
            breadths = [self._breadth(stage, part) for part in need.parts]
            return min(breadths) if need.needs_all else sum(breadths)
        cells, table = stage.rule.cells_of(need), self._tables[need.name]
        places = tuple(place for place, cell in enumerate(cells) if cell in stage.bound)
        if len(places) == len(cells):
            return float(bool(table.heads))
        if not table.heads:
            return len(table.rows) / max(1, len(table.index(places).rows) if places else 1)
        # Its rows are not known yet. A name on a cycle is usually a closure, and wider than what it is made from.
        positions = list(stage.rule.variables.values())
        free = (len(self.constants[self.model.domains[positions[cell]]]) for cell in set(cells) - stage.bound)
        power = 1.0 if not places else 0.75 if need.name in self._recursive else 0.5
        return math.exp(min(50.0, power * sum(map(math.log1p, free))))

    def _join(self, stage: _Stage, name: str, bindings: list[Row]) -> None:
        table = self._tables[name]
        index, keys = table.index(stage.places), list(map(stage.key, bindings))
        if table.heads:
            for key, binding in zip(keys, bindings, strict=True):
                self.ask(name, stage.places, key)
                index.waiting[key].append((stage, binding))
        matches = [index.rows.get(key, ()) for key in keys]
        self._spend(stage.rule, sum(map(len, matches)), len(stage.following[0].pending))
        self._meet(stage, zip(bindings, matches, strict=True))

    def _meet(self, stage: _Stage, matches: Iterable[tuple[Row, Iterable[Row]]]) -> None:
        extend, twins = stage.extend, stage.twins
        wider = [
            extend(binding + row)
            for binding, rows in matches
            for row in rows
            if not twins or all(row[a] == row[b] for a, b in twins)
        ]
        self._send(stage.following[0], wider)

    def _owner(self, rule: _Rule) -> Owner:
        return self.model.formulas[rule.owner] if isinstance(rule.owner, str) else rule.owner

    def _range(self, rule: _Rule, variable: str) -> Sequence[str]:
        if variable not in rule.ranges:
            constants = self.constants[self.model.domains[rule.variables[variable]]]
            rule.ranges[variable] = self._dating.candidates(self._owner(rule), variable, constants)
        return rule.ranges[variable]

    def _within_windows(self, rule: _Rule, bindings: list[Row], bound: set[int]) -> list[Row]:
        """Bind the dates that the premise keeps near each other, and add their cells to `bound`."""
        for (start, end), window in rule.windows.items():
            first, last = rule.cells[s.Variable(start)], rule.cells[s.Variable(end)]
            domains = [self.model.domains[rule.variables[name]] for name in (start, end)]
            if last in bound or not self._unnamed.isdisjoint(domains):
                continue
            if first not in bound:
                self._spend(rule, len(bindings) * len(dates := self._range(rule, start)))
                bindings = [(*x[:first], date, *x[first + 1 :]) for x in bindings for date in dates]
            if end not in rule.timelines:
                rule.timelines[end] = Timeline(self._range(rule, end))
            wider: list[Row] = []
            for x in bindings:
                dates = rule.timelines[end].within(read_date(x[first]), *window)
                self._spend(rule, len(dates), len(wider))
                wider += [(*x[:last], date, *x[last + 1 :]) for date in dates]
            bindings = wider
            bound.update((first, last))
        return bindings

    def _complete(self, stage: _Stage, bindings: list[Row]) -> None:
        """No need binds the variables that are left, so they range over all their constants."""
        rule, bound = stage.rule, set(stage.bound)
        bindings = self._within_windows(rule, bindings, bound)
        if len(bound) < len(rule.cells):
            free = {cell: self._range(rule, name) for cell, name in enumerate(rule.variables) if cell not in bound}
            self._spend(rule, len(bindings) * math.prod(map(len, free.values())))
            bindings = [
                whole
                for binding in bindings
                for whole in product(*[free.get(cell, (constant,)) for cell, constant in enumerate(binding)])
            ]
        fresh = [binding for binding in dict.fromkeys(bindings) if binding not in rule.found]
        if self._dating.variables and (owner := self._owner(rule)) in self._dating.variables:
            fresh = [x for x in fresh if self._dating.allows(owner, dict(zip(rule.variables, x, strict=False)))]
        self._instances += len(fresh)
        self._work += len(fresh) * rule.size
        self._spend(rule, 0)
        rule.found.update(dict.fromkeys(fresh))
        for table, head in rule.concludes:
            self._add_rows(table, map(head, fresh))
        for name, places, key in rule.asks:
            for constants in dict.fromkeys(map(key, fresh)):
                self.ask(name, places, constants)
        if isinstance(rule.owner, Clause) and rule.owner in self.model.places:
            for binding in fresh:
                self.start_list(*self.model.places[rule.owner], binding)

    def _add_rows(self, table: Table, rows: Iterable[Row]) -> None:
        for row in rows:
            if row not in table.rows:
                table.rows[row] = None
                for index in table.indexes.values():
                    index.rows[key := index.key(row)].append(row)
                    for stage, binding in index.waiting.get(key, ()):
                        self._spend(stage.rule, 1, len(stage.following[0].pending))
                        self._meet(stage, ((binding, (row,)),))

    def start_list(self, rules: DecisionList, count: int, binding: Row) -> None:
        """The rules before one in a decision list hold it back, whatever they conclude. Its subjects come first."""
        subjects = binding[: len(rules.subjects)]
        begun = self._begun.get((rules, subjects), 0)
        self._begun[rules, subjects] = max(begun, count)
        for clause in rules.clauses[begun:count]:
            if clause in self._rules:
                self._start(self._rules[clause], enumerate(subjects))

    def _spend(self, rule: _Rule, bindings: int, held: int = 0) -> None:
        """Refuse before some bindings are made, if they would pass a limit with those already held."""
        self._work += bindings
        if bindings + held > self._most or self._instances > self._most:
            self._refuse(rule, f"{self._most:,} rule instances")
        if self._work > self._most * _WORK_PER_INSTANCE:
            self._refuse(rule, f"{self._most * _WORK_PER_INSTANCE:,} matched conditions")

    def _refuse(self, rule: _Rule, limit: str) -> NoReturn:
        advice = "tie its variables together with facts, or use fewer constants"
        if isinstance(rule.owner, str):
            symbol = self.model.symbols[rule.owner]
            label, source, at = f"`{'' if symbol.is_implied else 'let '}{symbol.name}`", symbol.source, symbol.at
        else:
            label, source, at = rule.owner.label, rule.owner.source, rule.owner.written.at
            if any(clause is rule.owner for clause, _, _ in self.model.cyclic):
                advice = (
                    "name one source in the goal, and extend a path at its far end: `reach(?a, ?b) and link(?b, ?c)`"
                )
        raise RuleError([source.diagnose(at, "limit", f"{label} takes the rulebase past the limit of {limit}", advice)])
