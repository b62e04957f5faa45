"""What the joins gave for one case."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from ...calculus.degrees import is_point
from ...language.model import Clause, Domain
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.case import Case
from ..cases.subjects import unrecognised
from ..evaluation import Evaluation, Figures
from ..planning import steps as st
from .answers import Tables
from .queries import Queries
from .relations import NotJoinable, row_of

if TYPE_CHECKING:
    from ..engine import Engine
    from ..planning.plan import Plan
    from .joiner import Joiner


class Joined(Evaluation):
    """It has a plan only once something asks for the steps."""

    __slots__ = ("_is_sparse", "_joiner", "_listed", "_plan", "_queries", "_tables")
    engine: "Engine[Any]"

    def __init__(
        self, engine: "Engine[Any]", joiner: "Joiner", queries: Queries, tables: Tables, case: Case | Mapping[str, Any]
    ) -> None:
        self.engine, self.defaults, self._case = engine, True, case
        self._joiner, self._queries, self._tables = joiner, queries, tables
        self._listed, self._is_sparse = joiner.beliefs, True
        self._plan: Evaluation | None = None

    @property
    def turns(self) -> int:
        """How many rules and bindings the goals took, if nothing has been asked since."""
        return self._joiner.rules + MAX_INSTANCES - self._tables.turns

    @property
    def _planned(self) -> Any:
        if self._plan is None:
            self._plan = self.engine.evaluate(self.case)
        return self._plan

    @property
    def plan(self) -> "Plan":  # type: ignore[override]
        return self._planned.plan  # type: ignore[no-any-return]

    @property
    def inputs(self) -> Sequence[float]:  # type: ignore[override]
        return self._planned.inputs  # type: ignore[no-any-return]

    @property
    def values(self) -> list[Any]:
        return self._planned.values  # type: ignore[no-any-return]

    @property
    def goals(self) -> list[str]:
        texts, self._listed = self._joiner.goals(self, self._tables)
        return texts.copy()

    @property
    def unrecognised(self) -> list[str]:
        return unrecognised(self._tables.subjects) if self._tables.subjects else []

    def _spellings(self, domain: Domain) -> Mapping[str, str]:
        if not self._tables.subjects:
            return self._joiner.spellings[domain]
        if (spellings := self._tables.memo.get(domain)) is None:
            brought = {fold(word): word for home, word in self._tables.subjects if home is domain}
            spellings = self._tables.memo[domain] = self._joiner.spellings[domain] | brought
        return spellings

    def _atom(self, text: str) -> GroundAtom:
        if (atom := self._joiner.atoms.get(text)) is None:
            self._joiner.remember(text, atom := self.atom(text))
        return atom

    def _locate(self, atom: GroundAtom) -> tuple[Self, st.AtomStep]:
        if holder := self.engine.evaluate_alone(self.case, atom):
            return holder, holder.plan.goals[atom]
        holder, step = self._planned._locate(atom)
        return self if holder is self._plan else holder, step

    def _slots(self, atom: GroundAtom) -> tuple[Any, st.AtomStep]:
        name, arguments, value = atom
        if not arguments or self._joiner.unnamed.isdisjoint(arguments):
            self._tables.turns = MAX_INSTANCES
            try:
                return self._queries.statement(name, value).call(self._tables, *arguments)  # type: ignore[no-any-return]
            except (NotJoinable, RecursionError):
                pass
        holder, step = self._locate(atom)
        return holder.values, step

    @property
    def case(self) -> Case:
        """The joins read a case without the noes that its lists imply."""
        if self._is_sparse:
            self._case, self._is_sparse = super().case.with_lists_filled(self.engine.model), False
        return super().case

    def _keys(self, name: str) -> Any:
        """Those of a name that could have support, or None if only a plan can tell."""
        if name in self._joiner.whole:
            self._tables.turns = MAX_INSTANCES
            try:
                return self._queries.candidates(name)(self._tables)
            except (NotJoinable, RecursionError):
                pass
        return None

    def _candidates(self, name: str) -> Iterable[GroundAtom]:
        is_dated = name in self._joiner.dated
        if (is_dated and self._tables.lacks_a_series) or (keys := self._keys(name)) is None:
            return super()._candidates(name)
        atoms = {GroundAtom(name, row_of(key)[: self._joiner.whole[name]]) for key in keys}
        return [atom for atom in atoms if self._tables.dating.is_reported(atom, {})] if is_dated else atoms

    def supported(self, name: str) -> dict[tuple[str, ...], Figures]:
        """The table of a yes/no holds its figures already."""
        if name not in self._joiner.tabled or (table := self._keys(name)) is None:
            return super().supported(name)
        found: dict[tuple[str, ...], Figures] = {}
        for key in sorted(table) if len(table) > 1 else table:
            value, low, high = degree if type(degree := table[key]) is tuple else (degree, degree, degree)
            if high > 0:
                found[row_of(key)] = value, value, low, high, low == high or is_point(low, high), False
        return found

    def _advisers(self, atom: GroundAtom) -> Iterable[tuple[Clause, Sequence[float]]]:
        try:
            return self._queries.advisers(atom.name)(self._tables, *atom.arguments)
        except (NotJoinable, RecursionError):
            return self._planned._advisers(atom)  # type: ignore[no-any-return]

    def _degree(self, statement: str) -> Any:
        """That of a yes/no whose text has been read before, as its table holds it, or else None."""
        if belief := self._listed.get(statement):
            try:
                return self._queries.reader(belief[0])(self._tables, *belief[1])
            except (NotJoinable, RecursionError):
                pass
        return None

    def certainty(self, statement: str) -> float:
        if type(degree := self._degree(statement)) is float:
            return degree
        return degree[0] if degree else self._certainty(statement)

    def range(self, statement: str) -> tuple[float, float]:
        if type(degree := self._degree(statement)) is float:
            return degree, degree
        return degree[1:] if degree else self.figures(statement)[2:4]

    def value(self, name: str) -> float | str | None:
        return self.certainty(name) if name in self._listed else self.figures(name)[0]

    def settled(self, statement: str) -> bool:
        return is_point(*self.range(statement)) if statement in self._listed else self.figures(statement)[4]
