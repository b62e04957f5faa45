"""Running the cases of one rulebase by joins."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from ...language.model import Domain, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.case import Case
from ..cases.clock import with_today
from ..cases.reading import read_case
from ..evaluation import Evaluation
from ..grounding.instances import goal_atoms
from ..grounding.needs import atom_of
from ..grounding.tabling import given_part
from .answers import CaseReader, Tables
from .joined import Joined
from .queries import Queries
from .relations import NotJoinable, Relations
from .writing import Function

if TYPE_CHECKING:
    from ..engine import Engine

_Prepared: TypeAlias = tuple[Queries, Callable[[Tables], None]]
_Beliefs: TypeAlias = dict[str, tuple[str, tuple[str, ...]]]
"""The name and arguments of some yes/nos, by their text."""
_Goals: TypeAlias = tuple[list[str], _Beliefs]
_MOST_STATEMENTS = 100_000


def _is_whole(symbol: Symbol) -> bool:
    variables = ({fold(word.name) for word in words if isinstance(word, s.Variable)} for words in symbol.patterns)
    return symbol.arity in map(len, variables)


class Joiner:
    """What all the cases of a rulebase share. Making one raises `NotJoinable` if the planner must run them."""

    def __init__(self, engine: "Engine[Any]", result_type: type[Evaluation]) -> None:
        model, self._engine = engine.model, engine
        self._result_type: type[Joined] = type(result_type.__name__, (Joined, result_type), {"__slots__": ()})
        self.model, self._relations, self._reader = model, Relations(model), CaseReader(engine)
        self.atoms: dict[str, GroundAtom] = {}
        """The statements that have been asked about in the rulebase's own constants, by their text."""
        self.beliefs: _Beliefs = {}
        """The concluded yes/nos among those."""
        self.unnamed = {domain.unnamed for domain in model.domains.values()}
        self.whole = {x.name: x.arity for x in model.symbols.values() if x.name in self._relations.of and _is_whole(x)}
        """The number of arguments of each concluded name that is declared for all their constants."""
        self.dated = {name for (name, _), domain in model.domains.items() if domain.dates}
        """The names with a date among their arguments. They are reported only at the dates of their own series."""
        self.tabled = {name for name in self.whole.keys() - self.dated if model.symbols[name].type.is_condition}
        """The yes/nos that are reported as their tables stand."""
        self._prepared: Callable[[bool, bool], _Prepared | None] = cache(self._prepare)
        self._goals: _Goals | None = None

    @cached_property
    def spellings(self) -> dict[Domain, dict[str, str]]:
        return {domain: {fold(word): word for word in domain.constants} for domain in set(self.model.domains.values())}

    def remember(self, text: str, atom: GroundAtom) -> None:
        model, (name, arguments, _) = self.model, atom
        is_own = all(word in model.domains[name, index].members for index, word in enumerate(arguments))
        if is_own and len(self.atoms) < _MOST_STATEMENTS:
            self.atoms[text] = atom
            if name in self._relations.of and model.symbols[name].type.is_condition:
                self.beliefs[text] = name, arguments

    def run(self, given: Case | Mapping[str, Any]) -> Joined | None:
        """The result of a case, or None if it is one for the planner."""
        if type(given) is not dict or (reading := self._reader.of_plain(given)) is None:
            if not isinstance(given, Case):
                given = with_today(self.model, read_case(self.model, given, sparse=True))
            if (reading := self._reader.of_case(given)) is None:
                return None
        tables, is_known, is_certain, given = reading
        if (prepared := self._prepared(is_known, is_certain)) is None:
            return None
        try:
            prepared[1](tables)
        except NotJoinable:
            return None
        return self._result_type(self._engine, self, prepared[0], tables, given)

    def _prepare(self, known: bool, certain: bool) -> _Prepared | None:
        """The queries, and a function that works out the goals.

        It leaves a goal with variables until it is asked about, if it may hold for subjects that a case does not list.
        """
        queries, function = Queries(self._relations, known, certain), Function(0)
        try:
            for goal in self.model.with_role("goal"):
                for pattern in goal.patterns:
                    _, places, key = given_part(atom_of(self.model, goal.name, pattern))
                    constants = [function.held(word) for word in key]
                    if goal.type.is_quantity:
                        call = queries.call(function, queries.statement(goal.name, None), constants)
                    else:
                        queries.reader(goal.name)
                        is_whole = queries.is_whole(goal.name)
                        call = queries.table(function, goal.name, *(((), ()) if is_whole else (places, constants)))
                    relation = self._relations.of[goal.name]
                    if len(places) == goal.arity or relation.is_listed or relation.cycle:
                        function.add(call)
            return queries, function.define("None")
        except (NotJoinable, RecursionError):
            return None

    def goals(self, result: Evaluation, tables: Tables) -> _Goals:
        """Those that a plan would have. They are kept if they serve every case that brings no constants."""
        subjects = tables.subjects
        model, engine, is_shared = self.model, self._engine, subjects == self._engine.own_constants
        if is_shared and self._goals:
            return self._goals

        def concluded(name: str) -> list[GroundAtom]:
            nonlocal is_shared
            plans = engine.plans(result.case.subjects, result.case.answers)
            is_shared &= plans.serves_any_answers
            return plans.roots

        if any(goal.name in self.dated for goal in model.with_role("goal")) and tables.lacks_a_series:
            return list(map(str, result.plan.goals)), {}
        atoms = goal_atoms(model, Case({}, subjects).members, concluded)
        atoms = [atom for atom in atoms if atom.name not in self.dated or tables.dating.is_reported(atom, {})]
        texts, unnamed = list(map(str, atoms)), {word for domain, word in subjects if word == domain.unnamed}
        names = {goal.name for goal in model.with_role("goal") if goal.type.is_condition}
        pairs = zip(texts, atoms, strict=True)
        goals = texts, {text: x[:2] for text, x in pairs if x.name in names and unnamed.isdisjoint(x.arguments)}
        if is_shared:
            self._goals = goals
        return goals

    @property
    def rules(self) -> int:
        return len(self._relations.bodies)
