"""Rows that leave keys out, as JSON lines do: the constants that one row brings are not another's."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...language.model import Domain, Model
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.subjects import NO_OTHERS, Subjects
from ..engine import Engine
from ..grounding.needs import Atom, Need, is_listing, need_of
from .cells import Cells, Coded, taken
from .running import run_columns


class CaseColumns(dict[str, NDArray[Any]]):
    """Columns that were read from a file, and so have decimal points. `absent` has the rows that lack each key."""

    absent: Mapping[str, NDArray[np.bool_]] = {}


def run_apart(
    engine: Engine[Any],
    columns: Mapping[GroundAtom, Cells],
    subjects: Subjects,
    absent: Mapping[GroundAtom, NDArray[np.bool_]],
    rows: int,
    faults: Mapping[int, str] | None = None,
    **options: Any,
) -> dict[str, Cells]:
    """As `run_columns`, but a good row whose keys name only some of the subjects is run again with those alone."""
    results = run_columns(engine, columns, subjects, rows, faults=faults, **options)
    if not absent or not subjects or _silent_unless_listed(engine.model, {domain for domain, _ in subjects}):
        return results
    unnamed = {constant: np.ones(rows, bool) for _, constant in subjects if constant != NO_OTHERS}
    for atom in columns:
        for constant in unnamed.keys() & atom.arguments:
            unnamed[constant] &= absent.get(atom, False)
    flags, errors = np.array([*unnamed.values()], bool).reshape(len(unnamed), rows).T, results["error"]
    assert isinstance(errors, Coded)
    groups: dict[bytes, list[int]] = defaultdict(list)
    for index in np.flatnonzero(flags.any(axis=1) & (errors.codes < 0)).tolist():
        groups[flags[index].tobytes()].append(index)
    for key, some in groups.items():
        others = set(compress(unnamed, key))
        own = {atom: taken(cells, some) for atom, cells in columns.items() if others.isdisjoint(atom.arguments)}
        named = tuple(pair for pair in subjects if pair[1] not in others)
        for name, cells in run_columns(engine, own, named, len(some), **options).items():
            if name != "error" and name in results:
                results[name] = _overwritten(results[name], some, cells)
    return results


def _overwritten(column: Any, rows: list[int], cells: Any) -> Cells:
    """A result column with other results in some rows."""
    if not isinstance(column, Coded):
        column[rows] = cells
        return np.asarray(column)
    labels = {label: code for code, label in enumerate(column.labels)}
    codes = np.array([*(labels.setdefault(label, len(labels)) for label in cells.labels), -1])
    column.codes[rows] = codes.take(cells.codes)
    return type(column)(column.codes, list(labels))


def _silent_unless_listed(model: Model, domains: Collection[Domain]) -> bool:
    """Whether a constant of these domains fires no rule as long as its inputs keep their defaults."""
    listings = {name for name, symbol in model.symbols.items() if is_listing(symbol)}
    return all(
        _needs(need_of(model, clause.premise, listings), variable)
        for clause in model.clauses
        for variable, position in clause.variables.items()
        if model.domains[position] in domains
    )


def _needs(need: Need | None, variable: str) -> bool:
    """Whether a premise is 0 unless something is stated about a variable's constant."""
    if need is None:
        return False
    if isinstance(need, Atom):
        return any(isinstance(term, s.Variable) and term.name == fold(variable) for term in need.terms)
    return (any if need.needs_all else all)(_needs(part, variable) for part in need.parts)
