"""The cells of a table of facts, which is CSV text. Its header is the first row that names the wanted columns."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from ...errors import Diagnostic, RuleError, Source, suggestion
from .words import fold

_SEPARATORS = ",;\t|"
_HEADER_ROWS = 100
_ROWS_AT_ONCE = 250  # so few that they are freed before they set off the garbage collector


def is_table(file: str) -> bool:
    return file.lower().endswith((".csv", ".tsv"))


def column_key(name: str) -> str:
    """`Drug class`, `drug_class` and `?drug_class` are one name."""
    return re.sub(r"[\s_-]+", "_", fold(name.strip().removeprefix("?")))


class TableText:
    """A fault is a `RuleError`. Rows are counted from the one below the header, blank ones too."""

    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        self.source = source
        self._separator, self._start, self.header = self._find_header([column_key(name) for name in wanted])
        self._keys = [column_key(name) for name in self.header]
        self.columns: list[list[str]] = [[] for _ in self.header]
        self.distinct: list[dict[str, str]] = [{} for _ in self.header]
        """The cells of each column, once each. The columns hold these, and no copies of them."""
        self.count = 0
        """How many rows there are."""
        reader = islice(self._reader(self._separator, strict=True), self._start, None)
        try:
            while rows := list(islice(reader, _ROWS_AT_ONCE)):
                self._add(rows)
        except csv.Error:
            raise RuleError([self._quote_fault()]) from None

    def _add(self, rows: list[list[str]]) -> None:
        width = len(self.header)
        if {*map(len, rows)} != {width}:
            for index, row in enumerate(rows, self.count):
                if any(map(str.strip, row[width:])):
                    message = f"this row has {len(row)} cells, and the header has {width}"
                    raise RuleError([self.fault(index, message, "put a cell that holds a separator in double quotes")])
                row += [""] * (width - len(row))
        for column, distinct, cells in zip(self.columns, self.distinct, zip(*rows, strict=False), strict=False):
            column += map(distinct.setdefault, cells, cells)
        self.count += len(rows)

    def _reader(self, separator: str, strict: bool = False) -> Any:
        return csv.reader(io.StringIO(self.source.text), delimiter=separator, skipinitialspace=True, strict=strict)

    def _find_header(self, wanted: list[str]) -> tuple[str, int, list[str]]:
        top = [line[:100_000] for line in self.source.text.split("\n", _HEADER_ROWS)[:_HEADER_ROWS]]
        readers = [csv.reader(top, delimiter=x, skipinitialspace=True) for x in _SEPARATORS]
        candidates = []
        for index, rows in enumerate(zip_longest(*readers, fillvalue=list[str]())):
            for separator, row in zip(_SEPARATORS, rows, strict=True):
                if any(map(str.strip, row)):
                    candidates.append((len({*wanted} & {*map(column_key, row)}), -index, len(row), separator, row))
            if any(candidate[0] == len({*wanted}) for candidate in candidates):
                break
        _, index, _, separator, header = max(candidates, key=lambda x: x[:3], default=(0, 0, 0, ",", []))
        if absent := [name for name in wanted if name not in map(column_key, header)]:
            advice = suggestion(absent[0], header, "its columns are") or "begin it with a row that names the columns"
            message = f"the table has no column `{absent[0]}`"
            raise RuleError([self.source.diagnose(self.source.start_of(1 - index), "bad-table", message, advice)])
        return separator, 1 - index, header

    def _first_lines(self, strict: bool) -> list[int]:
        """The line on which each row begins, up to one that cannot be read."""
        reader, lines = self._reader(self._separator, strict), [1]
        with suppress(csv.Error):
            for _ in reader:
                lines.append(reader.line_num + 1)
        return lines

    def _quote_fault(self) -> Diagnostic:
        at, advice = self.source.start_of(self._first_lines(True)[-1]), "close it, and double each quote inside a cell"
        return self.source.diagnose(at, "bad-table", "a quote in this row does not end where its cell does", advice)

    @cached_property
    def _lines(self) -> list[int]:
        return self._first_lines(False)[self._start :]

    def at(self, row: int) -> int:
        """The offset of a row, or with −1 of the header."""
        return self.source.start_of(self._lines[row] if row >= 0 else self._start)

    def fault(self, row: int, message: str, advice: str = "") -> Diagnostic:
        return self.source.diagnose(self.at(row), "bad-table", message, advice)

    def place(self, name: str) -> int | None:
        """The index of a column, if there is one."""
        if self._keys.count(key := column_key(name)) > 1:
            raise RuleError([self.fault(-1, f"two columns are called `{name}`", "rename one of them")])
        return self._keys.index(key) if key in self._keys else None
