"""Reading columns of answers, with a fault for each row that has a bad one."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...calculus.program.vector import Column, Lookup
from ...errors import InputError
from ...language.model import Symbol
from ...language.types.date import mixed_times
from ..atoms import GroundAtom
from .cells import Cells, Coded, Dates, Faults, Mixed, encode, widen
from .dates import Moments, read_moments


class Reader:
    """Turns cells into a program's inputs, and keeps the first fault of each row."""

    def __init__(self, rows: int, faults: Mapping[int, str]) -> None:
        self.faults: NDArray[Any] = np.full(rows, -1, np.int32 if faults else np.int8)
        self.faults[list(faults)] = np.arange(len(faults))
        self.messages = list(faults.values())
        self.kinds: set[str] = set()
        self.complete = True
        self.moments: dict[GroundAtom, Moments] = {}
        """The dates that have been read. The program's inputs are their `seconds`."""

    def read(self, symbol: Symbol, atom: GroundAtom, cells: Cells) -> Sequence[Any]:
        """An input's numbers: one column, or one for each value of a choice."""
        if symbol.type.is_date or isinstance(cells, Dates):
            return [self._read_dates(atom, cells if isinstance(cells, Dates) else Dates(cells))]
        if isinstance(cells, Mixed):
            numbers = cells.numbers.copy()
            numbers[cells.rows] = self._read_each(symbol, atom, cells.odd, cells.rows)[0][:]
            cells = numbers
        if isinstance(cells, Coded) or cells.dtype.kind not in symbol.type.plain_dtypes or not symbol.type.bounds:
            return self._read_each(symbol, atom, cells if isinstance(cells, Coded) else encode(cells), slice(None))
        if cells.dtype == bool:
            return [cells]
        numbers = widen(cells)
        low, high = symbol.type.bounds
        least = (np.minimum if self.complete else np.fmin).reduce(numbers, initial=high)
        if least != least:
            least, self.complete = np.fmin.reduce(numbers, initial=high), False
        must_be_whole = symbol.type.is_whole and cells.dtype.kind == "f"
        fractions: Any = must_be_whole and numbers > np.floor(numbers)
        if least < low or np.fmax.reduce(numbers, initial=low) > high or (must_be_whole and fractions.any()):
            odd, numbers = np.flatnonzero((numbers < low) | (numbers > high) | fractions), numbers.copy()
            numbers[odd] = self._read_each(symbol, atom, encode(numbers[odd]), odd)[0][:]
        return [numbers]

    def _read_each(self, symbol: Symbol, atom: GroundAtom, cells: Coded, rows: Any) -> list[Lookup]:
        numbers, faults, label = [], [], str(atom)
        for cell in (*cells.labels, None):
            try:
                numbers.append(symbol.type.spread(symbol.read(cell, label, decimal=cells.decimal)))
                faults.append(-1)
            except InputError as error:
                numbers.append(symbol.type.spread(None))
                faults.append(self._code_of(error))
        codes, tables = cells.codes.astype(np.intp, copy=False), np.array(numbers).T.copy()
        if max(faults) >= 0:
            self._mark(rows, np.array(faults).take(codes))
        self.complete = self.complete and not np.isnan(tables[0]).take(codes).any()
        return [Lookup(table, codes) for table in tables]

    def _read_dates(self, atom: GroundAtom, cells: Dates) -> Column:
        self.moments[atom], errors = read_moments(cells)
        if errors.labels:
            codes = [self._code_of(error.at(f"`{atom}`")) for error in errors.labels]
            self._mark(slice(None), np.array([*codes, -1]).take(errors.codes))
        self.complete = self.complete and not np.isnan(self.moments[atom].seconds).any()
        return self.moments[atom].seconds

    def put_in_one_zone(self) -> None:
        """What `in_one_zone` does for a case: each row's times go on the clock of its latest that has an offset."""
        if not (zoned := [x for x in self.moments.values() if x.has_offset.any()]):
            return
        for (first, ours), (second, theirs) in permutations(self.moments.items(), 2):
            if (mixed := ours.has_offset & np.isnan(theirs.offsets) & theirs.has_time).any():
                self._mark(mixed, self._code_of(mixed_times(str(first), str(second))))
        given = np.array([np.where(x.has_offset, x.offsets, np.nan) for x in zoned])
        latest = np.nan_to_num([x.seconds for x in zoned] - given, nan=-np.inf).argmax(axis=0)
        common = given[latest, np.arange(len(latest))]
        for seconds, offsets, _ in self.moments.values():
            seconds += np.nan_to_num(common - offsets)

    def answers(self, symbol: Symbol, atom: GroundAtom, cells: Cells) -> list[Any]:
        """Each cell as `run` takes it most quickly."""
        numbers = self.read(symbol, atom, cells)[0][:]
        if symbol.type.is_date:
            return self.moments[atom].as_list()
        is_unknown, answers = np.isnan(numbers), numbers.astype(float, copy=False)
        if symbol.values:
            assert isinstance(cells, Coded | np.ndarray)
            answers = (cells if isinstance(cells, Coded) else encode(cells)).decode()
        if is_unknown.any():
            answers = answers.astype(object)
            answers[is_unknown] = None
        return list(answers.tolist())

    def refuse(self, row: int, error: InputError) -> None:
        self._mark(row, self._code_of(error))

    def errors(self) -> Faults:
        errors = Faults(self.faults, self.messages)
        errors.kinds = self.kinds
        return errors

    def _code_of(self, error: InputError) -> int:
        self.messages.append(str(error))
        self.kinds.add(error.code)
        return len(self.messages) - 1

    def _mark(self, rows: Any, codes: Any) -> None:
        self.faults = self.faults.astype(np.int32, copy=False)
        earlier = self.faults[rows]
        self.faults[rows] = np.where(earlier < 0, codes, earlier)
