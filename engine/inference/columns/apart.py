"""Rows that leave keys out, as JSON lines do: the constants that one row brings are not another's."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...language.model import Domain, Model
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.subjects import Subjects
from ..grounding.needs import Atom, Need, is_listing, need_of
from .running import Cells, Coded


class CaseColumns(dict[str, NDArray[Any]]):
    """Columns that were read from a file, and so have decimal points. `absent` has the rows that lack each key."""

    absent: Mapping[str, NDArray[np.bool_]] = {}


def run_apart(
    model: Model,
    run: Callable[[Collection[GroundAtom], Subjects, NDArray[Any]], Mapping[str, Cells]],
    subjects: Subjects,
    present: Mapping[GroundAtom, NDArray[np.bool_]],
    results: dict[str, Cells],
) -> None:
    """Replace the results of each good row that names only some of the subjects. `run` scores some rows again."""
    named: dict[str, Any] = {}
    brought = {constant for _, constant in subjects}
    for atom, has in present.items():
        named |= {word: has | named.get(word, False) for word in atom.arguments if word in brought}
    if not named or _silent_unless_listed(model, {domain for domain, _ in subjects}):
        return
    flags, errors = np.column_stack([*named.values()]), results["error"]
    assert isinstance(errors, Coded)
    groups: dict[bytes, list[int]] = defaultdict(list)
    for index in np.flatnonzero(~flags.all(axis=1) & (errors.codes < 0)).tolist():
        groups[flags[index].tobytes()].append(index)
    for key, rows in groups.items():
        others = {constant for constant, flag in zip(named, key, strict=True) if not flag}
        atoms = [atom for atom in present if others.isdisjoint(atom.arguments)]
        for name, cells in run(atoms, tuple(x for x in subjects if x[1] not in others), np.array(rows)).items():
            if name != "error" and name in results:
                results[name] = _overwritten(results[name], rows, cells)


def _overwritten(column: Any, rows: list[int], cells: Any) -> Cells:
    """A result column with other results in some rows."""
    if not isinstance(column, Coded):
        column[rows] = cells
        return np.asarray(column)
    labels = {label: code for code, label in enumerate(column.labels)}
    codes = np.array([*(labels.setdefault(label, len(labels)) for label in cells.labels), -1])
    column.codes[rows] = codes.take(cells.codes)
    return Coded(column.codes, list(labels))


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
