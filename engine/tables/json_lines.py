"""Reading JSON Lines: one object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .batches import BATCH_CELLS, MAX_COLUMNS, MAX_ROW_BYTES, Batch, Contents, TableError, text_columns

KEY_LINES = 20_000
"""The columns are the keys of this many lines."""

_Parsed = tuple[dict[str, Any], str | None]


def read_json_lines(blocks: Iterator[bytes]) -> Contents:
    parsed = (_parse(line) for line in _lines(blocks) if line.strip())
    top = list(islice(parsed, KEY_LINES))
    names = list(dict.fromkeys(key for record, _ in top for key in record))
    if not names:
        raise TableError("it is not JSON Lines, which has one whole object on each line")
    return Contents(names, _batches(chain(top, parsed), names[: MAX_COLUMNS + 1]))


def _lines(blocks: Iterator[bytes]) -> Iterator[str]:
    rest = b""
    for block in blocks:
        whole, _, rest = (rest + block).replace(b"\r", b"\n").rpartition(b"\n")
        if len(rest) > MAX_ROW_BYTES:
            raise TableError(f"a line is longer than the limit for a row, {MAX_ROW_BYTES >> 20} MB")
        yield from whole.decode().split("\n")
    yield rest.decode()


def _parse(line: str) -> _Parsed:
    try:
        record = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            json.dumps(record, ensure_ascii=False).encode()  # half of a surrogate pair is not text
    except (ValueError, RecursionError):
        record = None
    return (record, None) if isinstance(record, dict) else ({}, f"the line is not a JSON object: {line.strip()}")


def _text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)


def _batches(parsed: Iterator[_Parsed], names: Sequence[str]) -> Iterator[Batch]:
    known = set(names)
    while some := list(islice(parsed, max(1, BATCH_CELLS // 4 // len(names)))):
        faults = {}
        for index, (record, fault) in enumerate(some):
            if fault or not known.issuperset(record):
                late = {key: value for key, value in record.items() if key not in known}
                faults[index] = fault or f"the first {KEY_LINES:,} lines have no such key: {_text(late)}"
        rows = [[_text(record.get(name)) for name in names] for record, _ in some]
        records = [record for record, _ in some]
        pointed = [i for i, name in enumerate(names) if any(type(record.get(name)) is float for record in records)]
        yield Batch(text_columns(rows, len(names)), faults, records, pointed)
