"""What the joins gave for one case."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from ...calculus import certainty
from ...calculus.degrees import FALSE, Degree, exact, is_point
from ...calculus.program.instructions import Program
from ...language.model import Domain
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.case import Case
from ..cases.subjects import unrecognised
from ..evaluation import Evaluation
from ..planning import steps as st
from .answers import Tables
from .queries import Queries
from .relations import NotJoinable

if TYPE_CHECKING:
    from ..engine import Engine
    from ..planning.plan import Plan
    from .joiner import Joiner

_MOST_STATEMENTS = 100_000
_NO_EVIDENCE = certainty.Evidence(FALSE, FALSE, FALSE, None)


class Joined(Evaluation):
    """It has a plan only once something asks for the steps."""

    __slots__ = ("_joiner", "_listed", "_plan", "_queries", "_tables")
    engine: "Engine[Any]"

    def __init__(
        self, engine: "Engine[Any]", joiner: "Joiner", queries: Queries, tables: Tables, case: Case | Mapping[str, Any]
    ) -> None:
        self.engine, self.defaults, self._case = engine, True, case
        self._joiner, self._queries, self._tables = joiner, queries, tables
        self._listed = joiner.beliefs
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
        texts, self._listed = self._joiner.goals(self, self._tables.subjects)
        return texts.copy()

    @property
    def unrecognised(self) -> list[str]:
        return unrecognised(self._tables.subjects)

    def _spellings(self, domain: Domain) -> Mapping[str, str]:
        if not self._tables.subjects:
            return self._joiner.spellings[domain]
        if (spellings := self._tables.memo.get(domain)) is None:
            brought = {fold(word): word for home, word in self._tables.subjects if home is domain}
            spellings = self._tables.memo[domain] = self._joiner.spellings[domain] | brought
        return spellings

    def locate(self, text: str) -> tuple[Self, st.AtomStep]:
        if holder := self.engine.evaluate_alone(self.case, atom := self.atom(text)):
            return holder, holder.plan.goals[atom]
        holder, step = self._planned.locate(text)
        return self if holder is self._plan else holder, step

    def _figures(self, statement: str) -> tuple[Any, st.AtomStep]:
        try:
            return self._joined(statement, self.atom(statement))
        except (NotJoinable, RecursionError):
            return super()._figures(statement)

    def _joined(self, statement: str, atom: GroundAtom) -> tuple[Any, st.AtomStep]:
        """A step with no operands, over a program of constants."""
        model, tables, program = self.engine.model, self._tables, Program()
        symbol, domains = model.symbols[atom.name], [model.domains[atom.name, x] for x in range(len(atom.arguments))]
        is_unnamed = any(word == domain.unnamed for word, domain in zip(atom.arguments, domains, strict=True))
        if is_unnamed or symbol.role in ("input", "let") or (symbol.type.is_quantity and atom.value):
            raise NotJoinable
        tables.turns = MAX_INSTANCES
        if symbol.type.is_quantity:
            number = self._queries.number(atom.name).call(tables, *atom.arguments)
            return number.values, number.step

        def belief(value: str | None) -> st.Belief:
            row = (*atom.arguments, model.spellings[fold(value)]) if value else atom.arguments
            found = self._queries.reader(atom.name)(tables, *row)
            degree = Degree(*map(program.constant, found)) if type(found) is tuple else exact(program.constant(found))
            return st.Belief(degree, (), atom._replace(value=value), _NO_EVIDENCE)

        if symbol.values and atom.value is None:
            values = list(map(belief, symbol.values))
            leader = certainty.leader(program, [value.degree for value in values])
            return program.constants, st.Choice(exact(leader.certainty), values, atom, leader)
        is_own = all(word in domain.members for word, domain in zip(atom.arguments, domains, strict=True))
        if is_own and not symbol.values and len(self._joiner.beliefs) < _MOST_STATEMENTS:
            self._joiner.beliefs[statement] = atom.name, atom.arguments
        return program.constants, belief(atom.value)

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
        return degree[1:] if degree else self._range(statement)

    def value(self, name: str) -> float | str | None:
        return self.certainty(name) if name in self._listed else self._value(name)

    def settled(self, statement: str) -> bool:
        return is_point(*self.range(statement)) if statement in self._listed else self._settled(statement)
