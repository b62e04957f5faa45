"""A rulebase by name: the facts of each concluded name as tables, and its rules as patterns to be joined."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product
from typing import Any, NamedTuple, TypeAlias

from ...language.graph import components
from ...language.model import Clause, Domain, FactRows, Mention, Model, Position
from ...language.syntax import tree as s
from ..grounding.dating import Owner, indexed_series
from ..grounding.facts import with_value
from ..grounding.needs import Atom, Need, atom_of, is_listing, need_of, pins_of
from ..grounding.windows import Window, windows_of

Terms: TypeAlias = tuple[str, ...]
"""Constants, and variables as `variable` spells them."""
Table: TypeAlias = dict[Any, Any]
"""From the `key_of` each row that is above 0 to its degree: one float, or three if its range can be open."""

_LONGEST_LIST = 50  # each rule of a decision list reads all those before it
_MOST_RULES = 1_000  # a case visits every rule, where a plan of thousands runs faster
_MOST_ALTERNATIVES = 32
_DEEPEST = 30


class NotJoinable(Exception):
    """The rulebase or the case is one for the planner."""


def variable(name: str) -> str:
    """No constant begins with a space."""
    return f" {name}"


def is_variable(term: str) -> bool:
    return term[0] == " "


def key_of(row: Sequence[str]) -> Any:
    """A row of one constant is that constant, which saves making a tuple."""
    return row[0] if len(row) == 1 else tuple(row)


def row_of(key: Any) -> Terms:
    return (key,) if isinstance(key, str) else key


def nested(table: Table, order: Sequence[int]) -> Table:
    """A table of two or more columns as dicts within dicts, by those columns in some order."""
    *outer, last = order
    top: Table = {}
    for row, value in table.items():
        level = top
        for place in outer:
            level = level.get(row[place]) or level.setdefault(row[place], {})
        level[row[last]] = value
    return top


def compacted(index: Table) -> Table:
    """A nested table of two columns, in which equal levels of one row are one object, so that more fit in a cache."""
    seen: dict[Any, Table] = {}
    return {
        key: seen.setdefault((*level.items(),), level) if len(level) == 1 else level for key, level in index.items()
    }


def grouped(table: Table, places: Sequence[int]) -> dict[Any, Table]:
    """For the constants in some columns, the table of the other columns."""
    groups: dict[Any, Table] = {}
    for key, value in table.items():
        row = row_of(key)
        rest = [word for place, word in enumerate(row) if place not in places]
        groups.setdefault(key_of([row[place] for place in places]), {})[key_of(rest)] = value
    return groups


class Pattern(NamedTuple):
    """A name with its arguments, followed by a value if it is a choice that is concluded or read."""

    name: str
    terms: Terms


def pattern_of(atom: Atom) -> Pattern:
    return Pattern(atom.name, tuple([term if isinstance(term, str) else variable(term.name) for term in atom.terms]))


def _alternatives(need: Need | None) -> list[tuple[Pattern, ...]]:
    if need is None:
        return [()]
    if isinstance(need, Atom):
        return [(pattern_of(need),)]
    found: list[tuple[Pattern, ...]] = [()] if need.needs_all else []
    for part in map(_alternatives, need.parts):
        found = [tuple(dict.fromkeys(a + b)) for a, b in product(found, part)] if need.needs_all else found + part
        if len(found) > _MOST_ALTERNATIVES:
            raise NotJoinable
    return found


@dataclass(frozen=True, eq=False)
class Body:
    """The premise of a clause or the condition of an aggregate, as something to be joined."""

    domains: Mapping[str, Domain]
    """Of each variable, and of each subject of its decision list."""
    pins: Mapping[str, str]
    alternatives: Sequence[tuple[Pattern, ...]]
    """The premise is 0 unless all the patterns of one of these are above 0."""
    windows: Mapping[tuple[str, str], Window]
    owner: Owner
    dated: Mapping[str, bool]
    """The variables that take only the dates of some series, each with whether those depend on no other variable."""


@dataclass(frozen=True, eq=False)
class Rule:
    clause: Clause
    body: Body
    conclusion: s.Conclusion
    head: Terms


@dataclass(eq=False)
class Relation:
    """All that concludes one name."""

    facts: dict[tuple[str, int], Table] = field(default_factory=dict)
    """By stance. A second fact about one row lies in a second table, and so on."""
    numbers: dict[Any, list[tuple[float, float]]] = field(default_factory=dict)
    """For a number, the strength and value of the facts about each row."""
    groups: dict[object, list[Rule]] = field(default_factory=dict)
    """The rules that are not on a cycle. Those of one group count once, at the strongest."""
    cyclic: list[Rule] = field(default_factory=list)
    cycle: tuple[str, ...] = ()
    """The names on its cycle, itself among them."""
    is_listed: bool = False
    """Whether each of its rows follows from some that the case lists, so that all are soon found."""

    def state(self, stance: str, key: Any, factor: float) -> None:
        layer = 0
        while key in (table := self.facts.setdefault((stance, layer), {})):
            if (layer := layer + 1) > _MOST_RULES:
                raise NotJoinable
        table[key] = factor

    @property
    def rules(self) -> list[Rule]:
        return [*chain.from_iterable(self.groups.values()), *self.cyclic]

    @property
    def stances(self) -> list[str]:
        """Of each table of facts, and then of each group of rules."""
        return [*(stance for stance, _ in self.facts), *(x[0].conclusion.stance for x in self.groups.values())]


class Relations:
    def __init__(self, model: Model) -> None:
        if any(len(rules.clauses) > _LONGEST_LIST for rules in model.lists):
            raise NotJoinable
        self.model = model
        self.listings = {name for name, symbol in model.symbols.items() if is_listing(symbol)}
        self.of = {name: Relation() for name, symbol in model.symbols.items() if symbol.role not in ("input", "let")}
        self._dated = indexed_series(model).variables if any(x.dates for x in model.domains.values()) else {}
        self.bodies: dict[Clause, Body] = {}
        self.aggregates: dict[str, Body] = {}
        self.opposed = {c.subject.name for clause in model.written for c in clause.conclusions if c.stance == "not"}
        """The names whose certainty can be negative."""
        for clause in model.written:
            if not (clause.is_fact and not clause.variables and self._add_fact(clause)):
                self._add_rule(clause)
        for table in model.tables:
            self._add_table(table)
        for name, definition in model.formulas.items():
            if node := definition.aggregate:
                if node.function == "latest" and len(definition.variables) > 1:
                    raise NotJoinable  # its members may share a date
                shared = {parameter: (name, index) for index, parameter in enumerate(definition.parameters)}
                self.aggregates[name] = self._body(definition, node.condition, {**shared, **definition.variables})
        self._order()
        self.together = self._found_together()
        """For a clause whose conclusions can share one join, its groups of rules."""

    def _head(self, conclusion: s.Conclusion) -> Terms:
        ref = conclusion.subject
        return pattern_of(atom_of(self.model, ref.name, ref.arguments, conclusion.value)).terms

    def _add_fact(self, clause: Clause) -> bool:
        """Put a fact in the tables, unless it has to be worked out like a rule."""
        heads = [self._head(conclusion) for conclusion in clause.conclusions]
        if len(set(heads)) < len(heads):
            return False
        for conclusion in clause.conclusions:
            symbol = self.model.symbols[conclusion.subject.name]
            if symbol.when or symbol.has_formula or symbol.role == "advice":
                return False
            if symbol.type.is_quantity and not isinstance(conclusion.formula, s.Number):
                return False
        for conclusion, key in zip(clause.conclusions, map(key_of, heads), strict=True):
            relation = self.of[conclusion.subject.name]
            if isinstance(conclusion.formula, s.Number):
                relation.numbers.setdefault(key, []).append((conclusion.factor, conclusion.formula.amount))
            else:
                relation.state(conclusion.stance, key, conclusion.factor)
        return True

    def _add_table(self, table: FactRows) -> None:
        symbol, relation = table.symbol, self.of[table.symbol.name]
        if symbol.when or symbol.exclusive:
            raise NotJoinable
        for (value, cf, _), arguments in table.groups.items():
            rows, stance = with_value(self.model, symbol, arguments, value), "not" if cf < 0 else ""
            keys = dict.fromkeys(map(key_of, rows) if symbol.arity + bool(symbol.values) == 1 else rows, abs(cf))
            if symbol.type.is_quantity:
                for key in keys:
                    relation.numbers.setdefault(key, []).append((cf, value))
            elif (first := relation.facts.setdefault((stance, 0), {})).keys().isdisjoint(keys.keys()):
                first.update(keys)
            else:
                for key in keys:
                    relation.state(stance, key, abs(cf))
        if ("not", 0) in relation.facts:
            self.opposed.add(symbol.name)

    def _body(self, owner: Owner, premise: s.Expression | None, variables: Mapping[str, Position]) -> Body:
        domains = {variable(name): self.model.domains[position] for name, position in variables.items()}
        pins = {variable(name): word for name, word in pins_of(premise)}
        pins = {name: word for name, word in pins.items() if word in domains[name].members}
        windows = {(variable(start), variable(end)): x for (start, end), x in windows_of(premise).items()}
        dated = {
            variable(name): all(x == s.Variable(name) for _, terms in readings for x in terms if type(x) is s.Variable)
            for name, readings in self._dated.get(owner, {}).items()
        }
        return Body(domains, pins, _alternatives(need_of(self.model, premise, self.listings)), windows, owner, dated)

    def _add_rule(self, clause: Clause) -> None:
        uncombined = [
            c.subject.name for c in clause.conclusions if c.formula and not self.model.symbols[c.subject.name].combine
        ]
        if clause.variables and len(set(uncombined)) < len(uncombined):
            raise NotJoinable  # two of its formulas could tie, and a plan takes the first in its own order
        model = self.model
        if len(self.bodies) == _MOST_RULES:
            raise NotJoinable
        subjects = model.places[clause][0].subjects if clause in model.places else {}
        body = self.bodies[clause] = self._body(clause, clause.premise, {**subjects, **clause.variables})
        for conclusion in clause.conclusions:
            name, rule = conclusion.subject.name, Rule(clause, body, conclusion, self._head(conclusion))
            if when := model.symbols[name].when:
                applies = Pattern(when, rule.head[: model.symbols[name].arity])
                rule = replace(rule, body=replace(body, alternatives=[(*x, applies) for x in body.alternatives]))
            term = model.concluded(conclusion) if conclusion.value and model.symbols[name].type.is_quantity else None
            if (clause, name, None) in model.cyclic:
                self.of[name].cyclic.append(rule)
            else:
                self.of[name].groups.setdefault((clause, conclusion.stance, conclusion.formula, term), []).append(rule)

    def _mentioned(self, name: str) -> Iterable[str]:
        if formula := self.model.formulas.get(name):
            return {mention.ref.name for mention in formula.mentions}
        mentions: list[Mention] = []
        for rule in self.of[name].rules:
            rules, index = self.model.places.get(rule.clause, (None, 0))
            for clause in (*(rules.clauses[:index] if rules else ()), rule.clause):
                mentions += clause.mentions
            mentions += rule.clause.mentions_in(rule.conclusion)
        when = self.model.symbols[name].when
        return {mention.ref.name for mention in mentions}.union([when] if when else [])

    def _order(self) -> None:
        """Find the cycles, and what follows from the case's lists."""
        below = {name: self._mentioned(name) for name in (*self.of, *self.model.formulas)}
        depths: dict[str, int] = defaultdict(int)
        for names in components(below, below.__getitem__):
            depth = 1 + max((depths[other] for name in names for other in below[name]), default=0)
            depths.update(dict.fromkeys(names, depth))
            is_cycle = len(names) > 1 or names[0] in below[names[0]]
            if depth > _DEEPEST or (is_cycle and not all(self.model.symbols[x].type.is_condition for x in names)):
                raise NotJoinable
            if is_cycle and any(self.model.symbols[name].when for name in names):
                raise NotJoinable
            if is_cycle:
                for name in names:
                    self.of[name].cycle = tuple(sorted(names))
            elif (relation := self.of.get(names[0])) and not self.model.symbols[names[0]].type.is_quantity:
                rules = [rule for rule in relation.rules if not rule.conclusion.stance]
                relation.is_listed = ("", 0) not in relation.facts and all(map(self._follows_lists, rules))

    def _found_together(self) -> dict[Clause, list[list[Rule]]]:
        groups: dict[Clause, list[list[Rule]]] = defaultdict(list)
        for relation in (relation for relation in self.of.values() if relation.is_listed):
            for rules in relation.groups.values():
                first = rules[0]
                if not first.conclusion.stance and first.body is self.bodies[first.clause]:
                    groups[first.clause].append(rules)
        return {clause: own for clause, own in groups.items() if len(own) > 1}

    def _follows_lists(self, rule: Rule) -> bool:
        for patterns in rule.body.alternatives:
            bound = {*rule.body.pins, *(term for pattern in patterns for term in pattern.terms)}
            if not any(self.is_listed(pattern.name) for pattern in patterns) or not bound >= rule.body.domains.keys():
                return False
        return True

    def is_listed(self, name: str) -> bool:
        return self.of[name].is_listed if name in self.of else name in self.listings

    def kept_places(self, cycle: Sequence[str]) -> set[int]:
        """The arguments that every rule on a cycle hands on unchanged, as `?a` in reach(?a, ?b) → reach(?a, ?c)."""
        places = set(range(min(self.model.symbols[name].arity for name in cycle)))
        for rule in (rule for name in cycle for rule in self.of[name].cyclic):
            for pattern in self.mentions(rule, cycle):
                places = {place for place in places if pattern.terms[place] == rule.head[place]}
        return places

    def mentions(self, rule: Rule, names: Sequence[str]) -> list[Pattern]:
        refs = (mention.ref for mention in rule.clause.mentions if mention.ref.name in names)
        return list(dict.fromkeys(pattern_of(atom_of(self.model, ref.name, ref.arguments)) for ref in refs))
