"""Cells that hold whole lists, put into the plain shapes that `run` reads most quickly.

`run` reads every shape, so a cell that is at all unusual is left as it is.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.date import DateOrder
from ...language.types.spellings import PLAIN_NUMBER, UNKNOWN_WORDS, plain, with_point
from ..cases.lists import read_list
from .dates import holds_dates, year_first
from .objects import unique_keys
from .units import ColumnUnit

_MOST_KEPT = 100_000
_NAME = re.compile(r"""[^\s,;="'\[\]{}]([^\n,;="\[\]{}]*[^\s,;="\[\]{}])?""")
_KEY, _ANSWER = re.compile(r'[^\n,"\[\]{}]+='), re.compile(r'[^\n="\[\]{}]*')
_MAY_BE_GROUPED = re.compile(r"\d[.,]\d{3}(?!\d)")


def as_mapping(pairs: list[Any]) -> Any:
    """Pairs in which a key comes twice stay as they are, for `run` to judge."""
    mapping = dict(pairs)
    return mapping if len(mapping) == len(pairs) else pairs


class _Unusual(Exception):
    """A piece of a cell is one for `run` to judge."""


class _Pieces(dict[str, Any]):
    """What each piece of text reads as. The cells that have one piece share one object, which is sooner looked up."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self._read = read

    def __missing__(self, text: str) -> Any:
        if len(self) > _MOST_KEPT:
            self.clear()
        return self.setdefault(text, self._read(text))


class ListReader:
    """For the cells of one column."""

    def __init__(self, model: Model, symbol: Symbol, unit: ColumnUnit | None = None) -> None:
        self._model, self._symbol, self._unit = model, symbol, unit
        self._holds_names = symbol.can_be_listed and not model.domains[symbol.name, 0].dates
        self._holds_dates = holds_dates(model, symbol)
        self._keys, self._answers = _Pieces(_key), _Pieces(_answer)
        self._names = _Pieces(self._name)

    def read(
        self, column: Any, decimal: str | None = None, order: DateOrder | None = None
    ) -> tuple[list[Any], dict[int, str]]:
        """From an Arrow array, or any cells. With them are the faults of their decimal marks, by row."""
        cells, faults = list[Any](), {}
        for index, cell in enumerate(column.to_pylist() if hasattr(column, "to_pylist") else column):
            try:
                if order and self._holds_dates and type(cell) is str:
                    cell = year_first(cell, order)
                cell = self._from_text(cell, decimal) if type(cell) is str else self._from_object(cell)
                if self._unit and (items := read_list(self._model, self._symbol, cell)):
                    cell = [(*row, self._unit.added_to(answer)) for row, answer in items]
                cells.append(cell)
            except InputError as error:
                cells.append(None)
                faults[index] = str(error if error.input else error.at(f"`{self._symbol.name}`"))
        return cells, faults

    def _from_object(self, cell: Any) -> Any:
        if type(cell) is np.ndarray and cell.ndim and cell.dtype.kind in "OU":
            cell = cell.tolist()
        if type(cell) is not list:
            return cell if type(cell) is dict else plain(cell)
        is_map = cell and type(cell[0]) is tuple and self._symbol.arity == 1
        with suppress(TypeError, ValueError):
            return as_mapping(cell) if is_map and all(type(pair) is tuple for pair in cell) else cell
        return cell

    def _from_text(self, text: str, decimal: str | None) -> Any:
        if self._holds_names:
            pieces = text.split("; " if "; " in text else ";" if ";" in text else ", ")
            try:
                return [*map(self._names.__getitem__, pieces)]
            except _Unusual:
                pass
        if decimal and self._symbol.type.bounds and ("." in text or "," in text) and _MAY_BE_GROUPED.search(text):
            items = read_list(self._model, self._symbol, text) or ()
            return [(*row, with_point(x, decimal) if isinstance(x, str) else x) for row, x in items]
        if text[:1] in ("[", "{"):
            with suppress(ValueError, RecursionError):
                return json.loads(text, object_pairs_hook=unique_keys)
        elif "=" in text and self._symbol.arity == 1 and self._symbol.type.bounds:
            pieces = text.rstrip("; ").replace("=", "=;").split(";")  # a key with its sign, and an answer, by turns
            keys, answers = map(self._keys.__getitem__, pieces[::2]), map(self._answers.__getitem__, pieces[1::2])
            try:
                mapping = dict(zip(keys, answers, strict=True))
                return mapping if 2 * len(mapping) == len(pieces) else text  # `run` judges a key that comes twice
            except (_Unusual, ValueError):  # which is for a key with no answer
                pass
        is_unknown = text.strip().lower() in UNKNOWN_WORDS and fold(text.strip()) not in self._model.spellings
        return None if is_unknown else text

    def _name(self, text: str) -> str:
        with suppress(InputError):
            if _NAME.fullmatch(text) and len(read_list(self._model, self._symbol, text) or ()) == 1:
                return text
        raise _Unusual


def _key(text: str) -> str:
    if not _KEY.fullmatch(text := text.strip()):
        raise _Unusual
    return text.removesuffix("=").rstrip()


def _answer(text: str) -> float | str:
    if not _ANSWER.fullmatch(text := text.strip()):
        raise _Unusual
    return float(text) if PLAIN_NUMBER.fullmatch(text) else text
