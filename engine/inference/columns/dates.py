"""Columns of dates: reading them, and telling from a table's other dates whether `03/04/2017` has its day first."""

import re
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...calculus.program.vector import Column
from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.types.date import DateOrder, Moment, read_date
from ...language.types.spellings import UNKNOWN_WORDS, plain
from .cells import Coded, Dates, encode

_DAY = 86400
_FIRST, _LAST = -719162 * _DAY, 2932897 * _DAY
"""The start of the year 1, and the end of 9999."""
_LOW, _HIGH = "(0?[1-9]|1[0-2])", r"(1[3-9]|2\d|3[01])"
_DAY_FIRST, _MONTH_FIRST, _DOUBTFUL = (
    rf"^\s*{first}[-/.]{second}[-/.]\d{{4}}" for first, second in ((_HIGH, _LOW), (_LOW, _HIGH), (_LOW, _LOW))
)
_PROVES: dict[str, DateOrder] = {_DAY_FIRST: "day first", _MONTH_FIRST: "month first"}
_IN_A_LIST = r"(?<![\w/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)"
_LOCAL, _ZONE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?", r"(Z|[+-]\d\d:?\d\d)$"


class DateOrders:
    """What the date columns of one table have shown so far."""

    def __init__(self) -> None:
        self._forms: dict[Hashable, set[str]] = defaultdict(set)
        self._used: dict[Hashable, DateOrder] = {}

    def see(self, column: Hashable, cells: Any) -> None:
        """`cells` is what `Dates` holds."""
        forms = self._forms[column]
        sought = {_DAY_FIRST, _MONTH_FIRST, _DOUBTFUL} - forms
        if isinstance(cells, Coded):
            texts = "\n".join(label for label in cells.labels if isinstance(label, str))
            forms |= {form for form in sought if re.search(form, texts, re.MULTILINE)}
        elif not isinstance(cells, np.ndarray) and cells.type in ("string", "large_string"):
            import pyarrow.compute as pc

            cells = cells.filter(pc.match_substring_regex(cells, r"^\s*\d\d?[-/.]"))
            forms |= {form for form in sought if pc.any(pc.match_substring_regex(cells, form)).as_py()}

    def of(self, column: Hashable) -> DateOrder | None:
        """A column that proves neither order follows the others, if they agree."""
        proofs = self._forms[column] & _PROVES.keys() or set().union(*self._forms.values()) & _PROVES.keys()
        order = _PROVES[proofs.pop()] if len(proofs) == 1 else None
        if self._used.get(column, order) != order:
            message = "its dates change their order part of the way down, so earlier ones like 03/04/2017 are in doubt"
            raise InputError(message, "write them as 2017-04-03", code="ambiguous-date")
        if order and _DOUBTFUL in self._forms[column]:
            self._used[column] = order
        return order


def holds_dates(model: Model, symbol: Symbol) -> bool:
    return symbol.type.is_date or any(model.domains[symbol.name, index].dates for index in range(symbol.arity))


def dates_in(model: Model, symbol: Symbol, column: Any) -> Coded:
    """The dates such as 03/04/2017 in the text of an input's whole lists, for `DateOrders` to see."""
    found: set[str] = set()
    if holds_dates(model, symbol):
        cells = column.to_pylist() if hasattr(column, "to_pylist") else column
        found = {date[0] for date in re.finditer(_IN_A_LIST, "\n".join(x for x in cells if isinstance(x, str)))}
    return Coded(np.empty(0, int), list(found))


def year_first(text: str, order: DateOrder) -> str:
    """A whole list, with each date such as 03/04/2017 written so that it has one reading."""
    return re.sub(_IN_A_LIST, r"\4-\3-\1" if order == "day first" else r"\4-\1-\3", text)


class Moments(NamedTuple):
    """The parts of each row's `Moment`. An unknown date, and the offset of one that has none, are NaN.

    An offset with no time is the `local_offset` of `now`.
    """

    seconds: Column
    offsets: Column
    has_time: NDArray[np.bool_]

    @classmethod
    def unknown(cls, rows: int) -> "Moments":
        return cls(np.full(rows, np.nan), np.full(rows, np.nan), np.zeros(rows, bool))

    @property
    def has_offset(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.offsets) & self.has_time

    def as_list(self) -> list[Any]:
        moments: list[Any] = [Moment(x) if x == x else None for x in self.seconds.tolist()]
        for row in np.flatnonzero(self.has_time).tolist():
            moments[row].has_time = True
        for row in np.flatnonzero(~np.isnan(self.offsets)).tolist():
            if self.has_time[row]:
                moments[row].offset = timedelta(seconds=self.offsets[row])
            else:
                moments[row].local_offset = timedelta(seconds=self.offsets[row])
        return moments


def read_cell(cell: Any, order: DateOrder | None) -> Moment | None:
    value = plain(cell)
    return None if value is None or str(value).lower() in UNKNOWN_WORDS else read_date(value, order)


def read_moments(dates: Dates) -> tuple[Moments, Coded]:
    """A column's moments, and the `InputError` of each row that has one. Only odd cells are read one by one."""
    column, order = dates
    if isinstance(column, Coded):
        return _read_each(column, order)
    if isinstance(column, np.ndarray) and column.dtype.kind != "M":
        return _read_each(encode(column), order)
    moments = _from_numpy(column) if isinstance(column, np.ndarray) else _from_arrow(column, order)
    faults = Coded(np.full(len(column), -1), [])
    if len(odd := np.flatnonzero(~((moments.seconds >= _FIRST) & (moments.seconds < _LAST)))):
        others, errors = _read_each(_coded(column.take(odd)), order)
        for part, other in zip((*moments, faults.codes), (*others, errors.codes), strict=True):
            part[odd] = other
        faults = faults._replace(labels=errors.labels)
    return moments, faults


def _coded(column: Any) -> Coded:
    if isinstance(column, np.ndarray):
        return encode(column)
    from .arrow import coded

    with suppress(NotImplementedError, ValueError):
        column = column.cast("large_string")  # a year past 9999 is no date of Python's
    return coded(column)


def _read_each(cells: Coded, order: DateOrder | None) -> tuple[Moments, Coded]:
    moments, faults = Moments.unknown(len(cells.labels) + 1), np.full(len(cells.labels) + 1, -1)
    errors: list[InputError] = []
    for code, label in enumerate(cells.labels):
        try:
            moment = read_cell(label, order)
        except InputError as error:
            faults[code] = len(errors)
            errors.append(error)
            continue
        if moment is not None:
            moments.seconds[code], moments.has_time[code] = moment, moment.has_time
            offset = moment.local_offset if moment.offset is None else moment.offset
            moments.offsets[code] = np.nan if offset is None else offset.total_seconds()
    seconds, offsets, has_time = moments
    return Moments(seconds[cells.codes], offsets[cells.codes], has_time[cells.codes]), Coded(
        faults[cells.codes], errors
    )


def _from_numpy(column: NDArray[Any]) -> Moments:
    seconds = (column.astype("M8[us]", copy=False) - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return Moments(seconds, np.full(len(column), np.nan), seconds / _DAY > np.floor(seconds / _DAY))


def _from_arrow(column: Any, order: DateOrder | None) -> Moments:
    import pyarrow as pa
    import pyarrow.compute as pc

    if getattr(column.type, "tz", None):
        local, universal = (_from_numpy(x.to_numpy(False)).seconds for x in (pc.local_timestamp(column), column))
        return Moments(local, np.round(local - universal), ~np.isnan(local))
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _from_numpy(column.to_numpy(False))
    with suppress(pa.ArrowInvalid):  # some day is not in the calendar
        if column.type in (pa.string(), pa.large_string()):
            return _from_text(column, order)
    return Moments.unknown(len(column))


def _from_text(text: Any, order: DateOrder | None) -> Moments:
    import pyarrow as pa
    import pyarrow.compute as pc

    if order:
        as_iso = r"\3-\2-\1" if order == "day first" else r"\3-\1-\2"
        text = pc.replace_substring_regex(text, r"^(\d\d)[/.](\d\d)[/.](\d{4})", as_iso)
    offsets, is_plain = np.full(len(text), np.nan), pc.match_substring_regex(text, f"^{_LOCAL}$")
    local = pc.if_else(is_plain, text, None)
    if local.null_count > text.null_count:
        zoned = pc.if_else(pc.match_substring_regex(text, rf"^\d{{4}}-\d\d-\d\d[T ]\d\d:[\d:.]+{_ZONE}"), text, None)
        if zoned.null_count < len(zoned):
            universal = _from_numpy(zoned.cast(pa.timestamp("us", "UTC")).to_numpy(False)).seconds
            local = pc.coalesce(local, pc.replace_substring_regex(zoned, _ZONE, ""))
            offsets = np.round(_from_numpy(local.cast(pa.timestamp("us")).to_numpy(False)).seconds - universal)
    has_time = pc.binary_length(local).fill_null(0).to_numpy() > len("2017-04-06")
    return Moments(_from_numpy(local.cast(pa.timestamp("us")).to_numpy(False)).seconds, offsets, has_time)
