"""A unit in a column's name, as in `Weight (lb)`. It is the unit of each cell that has none of its own."""

import re
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...language.model import Symbol
from ...language.syntax.words import number_text
from ...language.types.spellings import plain
from ...language.types.units import Conversion, is_unit
from .cells import Cells, Coded, Mixed, encode, widen
from .headers import conversion_for, loose, split_unit

_LAST_WORD = re.compile(r"(.*?)[\s_,]+([^\s_,]+)\s*", re.DOTALL)
BARE_NUMBER = re.compile(r"[+\-−]?[\d.,' " "\u00a0\u202f" r"]*\d\.?([eE][+-]?\d+)?")  # Arrow has no \u


class ColumnUnit(NamedTuple):
    """The unit of a column, where it is not its input's own."""

    written: str
    convert: Conversion
    note: str

    def added_to(self, cell: Any) -> Any:
        """One cell, as text with the unit if it is a bare number."""
        value = plain(cell)
        text = number_text(value) if type(value) in (int, float) else value
        return f"{text} {self.written}" if isinstance(text, str) and BARE_NUMBER.fullmatch(text) else cell

    def converted(self, cells: Cells) -> Cells:
        if isinstance(cells, Mixed):
            return Mixed(self.convert(cells.numbers), cells.rows, self._labelled(cells.odd))
        if isinstance(cells, Coded):
            return self._labelled(cells)
        assert isinstance(cells, np.ndarray)
        return self.convert(widen(cells)) if cells.dtype.kind in "iuf" else self._labelled(encode(cells))

    def _labelled(self, cells: Coded) -> Coded:
        return cells._replace(labels=[*map(self.added_to, cells.labels)])


def column_unit(symbol: Symbol, name: str) -> ColumnUnit | None:
    """The unit in the name of a column that holds an input. One that does not convert is an `InputError`.

    Only `--column` gives an input a column such as `weight_lb`, and then its last word counts too.
    """
    if not symbol.unit or loose(name) in (loose(symbol.name), loose(symbol.caption)):
        return None
    bracketed = split_unit(name)
    parts = bracketed or ((found := _LAST_WORD.fullmatch(name[:500])) and found.groups())
    if not parts:
        return None
    if convert := conversion_for(symbol, parts[1]):
        note = f"converted `{name.strip()}` from {parts[1]} to {symbol.unit}"
        return None if convert == Conversion() else ColumnUnit(parts[1], convert, note)
    if bracketed and not symbol.arity and is_unit(parts[1]):
        try:
            symbol.type.in_unit(parts[1])
        except InputError as error:
            raise error.at(f"the column `{name}`", symbol.name) from None
    return None


def unit_doubt(symbol: Symbol, name: str) -> str | None:
    """A note on a column that the user has named, whose brackets hold something that is no known unit."""
    parts = split_unit(name)
    if not symbol.unit or symbol.arity or not parts or loose(name) in (loose(symbol.name), loose(symbol.caption)):
        return None
    return (
        None
        if conversion_for(symbol, parts[1])
        else f"`{name}` is read in {symbol.unit}: `{parts[1]}` is no known unit"
    )
