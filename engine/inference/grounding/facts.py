"""A rulebase's tables of facts, indexed once for all its groundings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

from ...language.model import Clause, FactRows, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import Binding, GroundAtom, arguments_of, value_of
from .needs import atom_of
from .tabling import Row, Table, given_part


@dataclass(slots=True, eq=False)
class Instance:
    clause: Clause
    binding: Binding


Supports: TypeAlias = dict[GroundAtom, list[tuple[Instance, s.Conclusion]]]
"""For each statement, the instances that conclude about it."""


def add_supports(model: Model, supports: Supports, instances: Iterable[Instance]) -> Supports:
    for instance in instances:
        for conclusion in instance.clause.conclusions:
            name, value = conclusion.subject.name, None
            choice = conclusion.value and (symbol := model.symbols[name]).values
            if choice and conclusion.value and (value := value_of(symbol, conclusion.value, instance.binding)) is None:
                continue
            atom = GroundAtom(name, arguments_of(conclusion.subject, instance.binding), value)
            supports.setdefault(atom, []).append((instance, conclusion))
    return supports


def stated_by(model: Model, clauses: Iterable[Clause]) -> Iterator[tuple[str, Row]]:
    """The rows that some clauses without variables are evidence for."""
    for conclusion in (conclusion for clause in clauses for conclusion in clause.conclusions):
        if not conclusion.stance:
            ref, value = conclusion.subject, conclusion.value
            row = given_part(atom_of(model, ref.name, ref.arguments, value))[2] if value else None
            yield ref.name, row or arguments_of(ref, {})


def with_value(model: Model, symbol: Symbol, rows: Iterable[Row], value: Any) -> Iterable[Row]:
    """The rows of some facts from a table. Those of a choice end with its value."""
    return [(*row, model.spellings[fold(value)]) for row in rows] if symbol.values else rows


def _is_plain(clause: Clause) -> bool:
    is_one_row = len(clause.conclusions) == 1 and bool(clause.conclusions[0].subject.arguments)
    return clause.is_fact and is_one_row and not (clause.variables or clause.formula_mentions)


class Facts:
    """The facts of the names with arguments that nothing else concludes."""

    def __init__(self, model: Model) -> None:
        self.model, self._facts, self._rows = model, list[Clause](), list[FactRows]()
        self.others = model.written
        """Every other clause."""
        if model.domains or model.tables:
            ruled = {c.subject.name for clause in model.written if not _is_plain(clause) for c in clause.conclusions}
            self._facts = [clause for clause in model.written if _is_plain(clause)]
            self._facts = [clause for clause in self._facts if clause.conclusions[0].subject.name not in ruled]
            self._rows = [table for table in model.tables if table.symbol.name not in ruled]
            taken = set(self._facts)
            self.others = tuple(clause for clause in model.written if clause not in taken)
            self.others += tuple(clause for x in model.tables if x not in self._rows for clause in x.clauses)

    @cached_property
    def tables(self) -> dict[str, Table]:
        tables: dict[str, Table] = defaultdict(Table)
        for name, row in stated_by(self.model, self._facts):
            tables[name].rows[row] = None
        for table in self._rows:
            for (value, cf, _), rows in table.groups.items():
                if cf >= 0:
                    stated = with_value(self.model, table.symbol, rows, value)
                    tables[table.symbol.name].rows.update(dict.fromkeys(stated))
        return dict(tables)

    @cached_property
    def supports(self) -> Supports:
        unbound: Binding = {}
        clauses = chain(self._facts, *(table.clauses for table in self._rows))
        return add_supports(self.model, {}, (Instance(clause, unbound) for clause in clauses))
