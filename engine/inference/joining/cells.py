"""Reading the usual shapes of an answer, and of a list that is given whole, straight into the cells of a table.

Whatever is not plainly right is left to `read_case`, which words the fault if there is one.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ...language.syntax.words import fold
from ...language.types.date import date_text, read_date
from ...language.types.value_type import Answer
from ..atoms import spelt_row
from ..cases.admitting import admit_rows
from ..cases.layouts import NO_NUMBERS
from ..cases.lists import is_list, read_names
from ..cases.series import series_of
from .relations import Table

_MOST_NAMES = 100_000
_MOST_DATES = 10_000
_YEAR_FIRST = re.compile(r"\s*\d{4}-")
_PUNCTUATION = re.compile(r"""[][{}"'=:;,\n]""")


class NotPlain(Exception):
    """The case is one for `read_case`."""


def cell_of(symbol: Symbol, answer: Answer) -> Any:
    numbers = symbol.type.spread(answer)
    return numbers if symbol.values else numbers[0]


class CellReader:
    def __init__(self, symbol: Symbol) -> None:
        self._symbol, self._may_be_unknown = symbol, bool(symbol.arity) and symbol.default is None
        self.usual = {raw: cell_of(symbol, symbol.read(raw)) for raw in symbol.type.usual if raw is not None}
        self._low, self._high = symbol.type.bounds or NO_NUMBERS
        self._plain = {int} if symbol.type.is_whole else {float, int}

    def read(self, raw: Any) -> tuple[Any, bool]:
        """An answer's cell, and whether the queries for known cases can serve it."""
        if type(raw) in self._plain and self._low <= raw <= self._high:
            return float(raw), True
        if not (raw is None or isinstance(raw, str | float | int | date)):
            raise NotPlain
        if getattr(answer := self._symbol.read(raw), "offset", None) is not None:
            raise NotPlain  # a time with an offset from UTC must agree with the case's other times
        return cell_of(self._symbol, answer), answer is not None or self._may_be_unknown

    def read_all(self, answers: Collection[Any]) -> Iterable[Any]:
        """The cells of a list's answers, all of which the queries for known cases must be able to serve."""
        plain, low, high = self._plain, self._low, self._high
        for raw in answers:
            if type(raw) not in plain or not low <= raw <= high:
                break
        else:
            return map(float, answers)
        read = [self.read(raw) for raw in answers]
        if not all(is_answered for _, is_answered in read):
            raise NotPlain
        return [cell for cell, _ in read]


def _plain_date(word: Any) -> str:
    """The constant for a date that needs no other to be understood: its year comes first, and it has no offset."""
    if not (isinstance(word, date) or (type(word) is str and _YEAR_FIRST.match(word))):
        raise NotPlain
    if (moment := read_date(word.strip() if type(word) is str else word)).offset is not None:
        raise NotPlain
    return date_text(moment)


class _Names(dict[str, str]):
    """From each word that has stood in one input's lists to its constant."""

    def __init__(self, model: Model, symbol: Symbol) -> None:
        self._model, self._symbol, self._domain = model, symbol, model.domains[symbol.name, 0]
        self._spellings: dict[str, str] = {}
        self.admitted: set[str] = set()
        """The new names that are no slips for the rulebase's own. No two differ only in letter case."""

    def __missing__(self, word: Any) -> str:
        domain = self._domain
        if type(word) is not str or _PUNCTUATION.search(word) or len(self) >= _MOST_NAMES:
            raise NotPlain
        if read_names(word, domain.spellings, False) != [word.strip()]:  # as text it is no name, or several
            raise NotPlain
        (name,) = spelt_row(self._model, self._symbol, [word.strip()])
        if name not in domain.members and name != domain.unnamed:
            with suppress(InputError):
                admit_rows(self._model, {self._symbol: [(name,)]})
                if self._spellings.setdefault(fold(name), name) == name:
                    self.admitted.add(name)
        return self.setdefault(word, name)


class WholeReader:
    """For an input with one argument: a list of names, a mapping from names to answers, or either as a cell's text."""

    def __init__(self, model: Model, symbol: Symbol, cells: CellReader) -> None:
        self.name, self.domain = symbol.name, model.domains[symbol.name, 0]
        self._symbol, self._cells, self._is_list = symbol, cells, is_list(symbol)
        names = _Names(model, symbol)
        self.admitted, self.series = names.admitted, series_of(model).get(symbol.name)
        self._constant: Callable[[Any], str] = lru_cache(_MOST_DATES)(_plain_date) if self.series else names.__getitem__
        self.home: Domain = self.series or self.domain
        """What has no other members once this list is given."""

    def read(self, raw: Any) -> tuple[Table | None, Any]:
        """The table, or None if a list that has no default is unknown; and a copy of what was given."""
        kind = type(raw)
        if (kind is list or kind is tuple) and (self._is_list or not raw):
            return dict.fromkeys(map(self._constant, raw), 1.0), tuple(raw)
        if kind is dict:
            return self._mapping(raw, raw.values()), raw.copy()
        if kind is str and not self._is_list:
            pairs = [piece.partition("=")[::2] for piece in raw.split(";")]
            if (
                raw.count("=") != len(pairs)
                or not all(answer.strip() for _, answer in pairs)
                or re.search('["\n]', raw)
            ):
                raise NotPlain
            return self._mapping(*zip(*pairs, strict=True)), raw
        if kind is str:
            return dict.fromkeys(map(self._constant, raw.split(";")), 1.0), raw
        if raw is None and self._symbol.default is None and not (self._symbol.open or self.series):
            return None, None
        raise NotPlain

    def _mapping(self, words: Iterable[Any], answers: Collection[Any]) -> Table:
        table = dict(zip(map(self._constant, words), self._cells.read_all(answers), strict=False))
        if len(table) < len(answers):
            raise NotPlain
        return table

    def new_names(self, table: Table) -> list[str]:
        members = self.domain.members
        return [name for name in table if name not in members]

    def dated_subjects(self, table: Table) -> list[tuple[Domain, str]]:
        """What a series brings to its case: the dates that no rule names, and its own rows."""
        return [*((self.domain, name) for name in self.new_names(table)), *((self.home, name) for name in table)]

    def follows(self, other: "WholeReader") -> bool:
        """Whether the names that an earlier list has brought are admitted before this one's."""
        return other.domain is self.domain and other._symbol.open >= self._symbol.open


def list_readers(model: Model, inputs: Iterable[Symbol], cells: Mapping[Symbol, CellReader]) -> dict[str, WholeReader]:
    """There are none if some yes/no has no default, since one list then bears on what another leaves open."""
    if any(x.arity and x.type.is_condition and x.default is None for x in model.with_role("input")):
        return {}
    plain = [x for x in inputs if x.arity == 1 and (is_list(x) or not x.type.is_condition)]
    plain = [x for x in plain if x.name not in series_of(model) or x.default is None]
    if any(is_list(x) and not x.open and not model.domains[x.name, 0].constants for x in plain):
        return {}  # such a list may name only some of its domain's subjects
    return {symbol.name: WholeReader(model, symbol, cells[symbol]) for symbol in plain}
