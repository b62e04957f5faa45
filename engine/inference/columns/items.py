"""A second table, with a row for each item of a list, joined by a key to the table of cases.

It is held whole, since neither table need be sorted: each cell as a small code, and each distinct text once.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError, bad_table
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.date import date_text
from ...language.types.spellings import UNKNOWN_WORDS, DecimalMark, shown
from ...phrases import listed, plural
from ..atoms import GroundAtom
from ..cases.lists import is_list, parameters_of
from .arrow import coded, input_cells, readable
from .cells import Dates
from .companions import with_times, with_units
from .dates import DateOrders, read_cell
from .decimals import DecimalMarks
from .item_columns import ItemColumns
from .keys import key_text, loosely, positions_among
from .lists import as_mapping
from .reader import Reader
from .units import column_unit

_LEAST_PENDING = 400_000
_SHOWN = 3
_WHOLE = UNKNOWN_WORDS | {"none"}
"""What one row can say of a whole list."""


class _Codes:
    """A column that comes in parts, as a code for each row and its distinct values."""

    def __init__(self) -> None:
        self._values: Any = None
        self._pending: list[Any] = []
        self._codes: list[NDArray[Any]] = []

    def add(self, part: Any) -> None:
        self._pending.append(part)
        # Each round hashes the earlier values again, so it waits for at least as many new ones.
        if sum(map(len, self._pending)) >= max(_LEAST_PENDING, len(self._values or ())):
            self._encode()

    def _encode(self) -> None:
        earlier = [] if self._values is None else [self._values]
        encoded = pa.concat_arrays([*earlier, *self._pending]).dictionary_encode("encode")
        codes = encoded.indices.to_numpy()[sum(map(len, earlier)) :]
        self._values, self._pending = encoded.dictionary, []
        self._codes.append(codes.astype(np.min_scalar_type(len(self._values))))
        del encoded, codes
        pa.default_memory_pool().release_unused()

    def finish(self) -> tuple[NDArray[Any], Any]:
        if self._pending:
            self._encode()
        codes, self._codes = np.concatenate(self._codes), []
        return codes, self._values


class Items:
    """The rows of one such table, by key. `batches` holds at least one, and gives each column by its position."""

    def __init__(
        self,
        model: Model,
        label: str,
        names: Sequence[str],
        columns: ItemColumns,
        batches: Iterable[Mapping[int, Any]],
        marks: DecimalMarks,
    ) -> None:
        self._model, self.label, self._names, self._columns = model, label, names, columns
        self.symbol = next(iter(columns.inputs))
        self.inputs = list(columns.inputs)
        self._units = {x: column_unit(x, names[at]) for x, at in columns.inputs.items() if at is not None}
        self._read(batches)
        numeric = {at: x for x, at in columns.inputs.items() if at is not None and x.type.bounds}
        dated = [at for index, at in enumerate(columns.arguments) if model.domains[self.symbol.name, index].dates]
        self._dated = {*dated, *(at for x, at in columns.inputs.items() if at is not None and x.type.is_date)}
        self._orders = DateOrders()
        for at in numeric:
            marks.see(at, self._cells[at][1])
        for at in self._dated:
            self._orders.see(at, self._cells[at][1])
        self._marks: Mapping[int, DecimalMark | None]
        self._marks = marks.of({at: None if self._units[x] else x for at, x in numeric.items()})
        self._uses = np.zeros(len(self._keys), np.uint8)
        """How many cases have had each key: none, one or more."""
        self._without = 0
        self._are_none = False

    def _read(self, batches: Iterable[Mapping[int, Any]]) -> None:
        key, *others = self._columns.own
        keys, cells, rows = _Codes(), {at: _Codes() for at in others}, 0
        for batch in batches:
            if (text := key_text(batch[key])).null_count:
                row = rows + pc.index(text.is_null(), True).as_py() + 1
                message = f"{self.label}, row {row:,} has no `{self._names[key]}`, so it could be anybody's"
                raise bad_table(message, "give it one")
            keys.add(text)
            for at, codes in cells.items():
                codes.add(self._completed(batch, at))
            rows += len(text)
        owners, self._keys = keys.finish()
        self._cells = {at: codes.finish() for at, codes in cells.items()}
        self._starts = np.zeros(len(self._keys) + 1, np.int64)
        np.add.at(self._starts[1:], owners, 1)
        self._starts = self._starts.cumsum()
        if (owners[1:] < owners[:-1]).any():
            order = owners.argsort(kind="stable")
            self._cells = {at: (codes[order], values) for at, (codes, values) in self._cells.items()}

    def _completed(self, batch: Mapping[int, Any], at: int) -> Any:
        column = _plain(batch[at])
        if at in self._columns.units:
            return with_units(column, _plain(batch[self._columns.units[at]]))
        return with_times(column, _plain(batch[self._columns.times[at]])) if at in self._columns.times else column

    def reads(self, name: str) -> bool:
        """Whether an argument or an input has its column here."""
        return fold(name) in map(fold, [*parameters_of(self.symbol), *(symbol.name for symbol in self.inputs)])

    @cached_property
    def _loose_keys(self) -> Any:
        return loosely(self._keys)

    def lists(self, keys: Any, are_none: bool, counts: bool = True) -> tuple[dict[Symbol, list[Any]], dict[int, str]]:
        """Each input's list for each of some keys, as `key_text` gives them, and the faults by row.

        For a key with no items the lists are unknown, unless such lists `are_none`. The `notes` tell of the calls
        that it `counts`.
        """
        owners = positions_among(keys, self._keys)
        faults = self._key_faults(keys, np.flatnonzero(owners < 0))
        firsts, sizes = self._starts[owners], np.where(owners < 0, 0, self._starts[owners + 1] - self._starts[owners])
        if counts:
            used, times = np.unique(owners[owners >= 0], return_counts=True)
            self._uses[used] = np.minimum(self._uses[used] + times, 2)
            self._without, self._are_none = self._without + int((owners < 0).sum()) - len(faults), are_none
        ends = np.concatenate([[0], sizes.cumsum()])
        rows = np.arange(ends[-1]) + np.repeat(firsts - ends[:-1], sizes)
        spans, reader = [slice(*pair) for pair in pairwise(ends.tolist())], Reader(len(rows), {})
        arguments = [self._constants(at, rows) for at in self._columns.arguments]
        names = arguments[0] if len(arguments) == 1 else list(zip(*arguments, strict=True))
        lists = {}
        for symbol in self.inputs:  # a drug with an empty dose need not be among the doses, which leaves that unknown
            skips_empty = self.symbol.type.is_condition and symbol.type.is_quantity and symbol.default is None
            lists[symbol] = _grouped(names, self._answers(symbol, rows, reader), spans, skips_empty)
        for row in np.flatnonzero(sizes == 0).tolist():
            for column in lists.values():
                column[row] = [] if are_none else None
        self._read_whole_lists(arguments, ends, lists, reader)
        for item in np.flatnonzero(reader.faults >= 0).tolist():
            fault = f"{self.label}, beside {shown(names[item])}: " if names[item] else f"{self.label}: "
            faults.setdefault(int(ends.searchsorted(item, "right")) - 1, fault + reader.messages[reader.faults[item]])
        return lists, faults

    def _key_faults(self, keys: Any, rows: NDArray[np.intp]) -> dict[int, str]:
        """Of the rows that have no items."""
        if not len(rows):
            return {}
        keys, faults = keys.take(rows), {}
        near = positions_among(loosely(keys), self._loose_keys)
        for index in np.flatnonzero((near >= 0) | keys.is_null().to_numpy(False)).tolist():
            if (key := keys[index].as_py()) is None:
                faults[int(rows[index])] = f"the row has no key, by which to find its items in {self.label}"
            else:
                other = self._keys[near[index]].as_py()
                faults[int(rows[index])] = f"{self.label} has no key `{key}`, but has `{other}`; spell them alike"
        return faults

    def _constants(self, at: int, rows: NDArray[Any]) -> list[Any]:
        """An empty cell is None."""
        codes, values = self._cells[at]
        cells = coded(values.take(codes[rows]))
        labels = [label.strip() or None if isinstance(label, str) else label for label in cells.labels]
        for code, label in enumerate(labels) if at in self._dated else ():
            try:
                labels[code] = None if (moment := read_cell(label, self._orders.of(at))) is None else date_text(moment)
            except InputError:
                continue  # `run` names the fault
        return list(cells._replace(labels=labels).decode().tolist())

    def _answers(self, symbol: Symbol, rows: NDArray[Any], reader: Reader) -> list[Any] | None:
        if (at := self._columns.inputs[symbol]) is None:
            return None
        codes, values = self._cells[at]
        cells = input_cells(symbol, values.take(codes[rows]), self._marks.get(at))
        if isinstance(cells, Dates):
            cells = cells._replace(order=self._orders.of(at))
        elif unit := self._units[symbol]:
            cells = unit.converted(cells)
        return reader.answers(symbol, GroundAtom(symbol.name), cells)

    def _read_whole_lists(
        self, arguments: Sequence[list[Any]], ends: NDArray[Any], lists: Mapping[Symbol, list[Any]], reader: Reader
    ) -> None:
        """A key's only row may say that its list is `none`, or with an empty cell that it is unknown."""
        known = self._model.domains[self.symbol.name, 0].spellings
        words = {x for x in set(arguments[0]) if x is None or (fold(str(x)) in _WHOLE and fold(str(x)) not in known)}
        for item in (item for item, word in enumerate(arguments[0]) if word in words) if words else ():
            row, word = int(ends.searchsorted(item, "right")) - 1, arguments[0][item]
            if ends[row + 1] - ends[row] > 1:
                name = self._names[self._columns.arguments[0]]
                reader.refuse(item, InputError(f"one of several rows has {shown(word or '')} as its `{name}`"))
            for column in lists.values():
                column[row] = [] if word and fold(word) == "none" else None

    def notes(self, remedy: str) -> list[str]:
        """Once every case has been read. `remedy` says how to give the cases with no items an empty list."""
        used, lines = pa.array(self._uses > 0), []
        if used.false_count:
            strays, matched = self._keys.filter(pc.invert(used)), self._keys.filter(used)
            twins = positions_among(loosely(strays), loosely(matched))
            if (twins >= 0).any():
                stray, twin = strays[int(twins.argmax())].as_py(), matched[twins.max()].as_py()
                message = f"{self.label} has the keys `{twin}` and `{stray}`, and only the first is a case's"
                raise bad_table(message, "spell them alike, or some of that case's items are lost")
            lines.append(
                f"{self.label}: left out the items of {plural(len(strays), 'key')} that no row has: {_some(strays)}"
            )
            if not len(matched) and self._without:
                raise bad_table(f"no row has any key of {self.label}, such as {_some(strays)}", "check the key column")
        if self._without:
            outcome = "none" if self._are_none else f"unknown; if it is none, {remedy}"
            lines.append(
                f"{self.label} has no items for {plural(self._without, 'row')}, so `{self.symbol.name}` is {outcome}"
            )
        if len(shared := self._keys.filter(pa.array(self._uses > 1))):
            lines.append(f"{self.label}: several rows have one key, and each has all its items: {_some(shared)}")
        if unread := [f"`{x}`" for at, x in enumerate(self._names) if at not in self._columns.positions and x.strip()]:
            lines.append(f"{self.label}: not read: {listed(unread, 10)}")
        return lines + [unit.note for unit in self._units.values() if unit]


def joined_lists(
    tables: Sequence[Items], keys: Any, confirmed: Container[str], counts: bool = True
) -> tuple[dict[GroundAtom, Any], dict[int, str]]:
    """The lists of some cases, as columns, and their faults. Having no items is none only where that is `confirmed`."""
    columns, faults = dict[GroundAtom, Any](), dict[int, str]()
    for items in tables:
        are_none = items.symbol.name in confirmed or (items.symbol.optional and is_list(items.symbol))
        lists, more = items.lists(key_text(keys), are_none, counts)
        columns |= {GroundAtom(symbol.name): cells for symbol, cells in lists.items()}
        faults = more | faults
    return columns, faults


def _plain(column: Any) -> Any:
    column = readable(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if pa.types.is_nested(column.type):
        raise bad_table("a cell of an item holds a list", "give each item a row")
    return column.cast(pa.string()) if pa.types.is_null(column.type) else column


def _some(keys: Any) -> str:
    return ", ".join([*(f"`{key}`" for key in keys[:_SHOWN].to_pylist()), *(["…"] if len(keys) > _SHOWN else [])])


def _grouped(names: list[Any], answers: list[Any] | None, spans: Sequence[slice], skips_empty: bool) -> list[Any]:
    """Each case's list."""
    if answers is None:
        return [names[span] for span in spans]
    if skips_empty:
        return [
            as_mapping([x for x in zip(names[span], answers[span], strict=True) if x[1] is not None]) for span in spans
        ]
    return [as_mapping(list(zip(names[span], answers[span], strict=True))) for span in spans]
