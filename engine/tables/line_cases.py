"""Each of JSON Lines as a case of its own: a key that it lacks is left out, whatever keys the other lines have."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..inference.atoms import GroundAtom
from ..inference.cases.case import input_named
from ..inference.columns.headers import unread_columns
from ..inference.columns.matching import default_text, misnamed
from ..inference.grounding.needs import Atom, Need, is_listing, need_of
from ..language.model import Domain, Model, Symbol
from ..language.syntax import tree as s
from ..language.syntax.words import fold
from .formats.json_lines import Keys, Lines


class LineCases:
    """A key that nothing reads may be a misnamed input, so a line that has one takes no default.

    That is, unless the key is plainly something else, as an id is: some line has both it and the input, and their
    names are not alike. `waived` are the inputs whose default the user has asked for.
    """

    def __init__(
        self,
        model: Model,
        keys: Keys,
        positions: Mapping[str, int],
        read: Collection[int] = (),
        waived: Collection[GroundAtom] = (),
        can_set: bool = False,
    ) -> None:
        self._model, self._keys, self._can_set = model, keys, can_set
        atoms = {position: input_named(model, key) for key, position in positions.items()}
        self._defaulted = {at: x for at, x in atoms.items() if model.symbols[x.name].default is not None}
        self.taken: set[int] = set()
        """The columns in which some good line so far took the default."""
        unread = set(unread_columns(keys, {*atoms, *read}))
        self._places = {key: position for position, key in enumerate(keys) if key in unread}
        by_input: dict[str, dict[GroundAtom, int]] = defaultdict(dict)
        for position, atom in self._defaulted.items():
            if not (model.symbols[atom.name].optional or {atom, GroundAtom(atom.name)} & {*waived}):
                by_input[atom.name][atom] = position
        self._doubts = [doubt for name, own in by_input.items() for doubt in self._doubts_of(model.symbols[name], own)]

    def _doubts_of(self, symbol: Symbol, own: Mapping[GroundAtom, int]) -> Iterator[tuple[int, Sequence[int], str]]:
        """Each unread key, the columns that a line with it must have one of, and the fault of a line with none."""
        names = {self._keys[position] for position in own.values()}
        beside = {key for shape in self._keys.shapes if not names.isdisjoint(shape) for key in shape}
        remedy = "declare the input `optional`"
        if self._can_set:
            remedy = f"confirm the default with --set {shlex.quote(f'{symbol.name}={default_text(symbol)}')}"
        for key, position in self._places.items():
            alike = misnamed(self._model, symbol, list(own), [key])
            if alike or key not in beside:
                atom = alike.atom if alike else None
                fault = (
                    f"`{atom or symbol.name}` is left out, and takes no default beside the unread key `{key}`;"
                    f" rename the key, or {remedy}"
                )
                yield position, [own[atom]] if atom else list(own.values()), fault

    def completed(self, lines: Lines) -> Lines:
        """The lines with a default for each key that they lack, or else with a fault."""
        faults = dict(lines.faults)
        for position, needed, fault in self._doubts:
            for index in np.flatnonzero(lines.have([position]) > lines.have(needed)).tolist():
                faults.setdefault(index, fault)
        good = np.ones(len(lines), bool)
        good[list(faults)] = False
        filled = {}
        for position in self._defaulted.keys() & lines.absent.keys():
            absent, symbol = lines.absent[position], self._model.symbols[self._defaulted[position].name]
            # With all its digits, a number is the same whatever the table's decimal mark.
            text = symbol.default if isinstance(symbol.default, str) else f"{symbol.default:.17e}"
            filled[position] = pc.if_else(pa.array(absent), text, lines.columns[position])
            if (absent & good).any():
                self.taken.add(position)
        return replace(lines, faults=faults, filled=filled)


def casts(lines: Lines, columns: Mapping[int, Collection[str]]) -> Iterator[tuple[NDArray[Any], set[str]]]:
    """The lines that name only some of the constants that the columns bring, grouped by the constants they name."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, constants in columns.items():
        for constant in constants:
            positions[constant].append(position)
    named = np.column_stack([lines.have(own) for own in positions.values()])
    groups: dict[bytes, list[int]] = defaultdict(list)
    for index in np.flatnonzero(~named.all(axis=1)).tolist():
        groups[named[index].tobytes()].append(index)
    for flags, rows in groups.items():
        yield np.array(rows), {constant for constant, flag in zip(positions, flags, strict=True) if flag}


def silent_unless_listed(model: Model, domains: Collection[Domain]) -> bool:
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
