"""Reading and writing JSON Lines: one object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, bad_table
from ...inference.columns.arrow import text_bytes
from ...inference.columns.objects import unique_keys
from ..batches import BATCH_CELLS, MAX_COLUMNS, Batch, Contents
from .csv_text import as_text, joined
from .decoding import text_lines

KEY_LINES = 20_000
"""The columns are the keys of this many lines."""


class _Fraction(str):
    """A JSON number with a point or an exponent, as it was spelt."""


_Parsed = tuple[str, dict[str, Any] | None]
_decode = json.JSONDecoder(parse_float=_Fraction, parse_int=str, parse_constant=str).raw_decode
_without_repeats = json.JSONDecoder(object_pairs_hook=unique_keys, parse_int=str).decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read_json_lines(blocks: Iterator[bytes]) -> Contents:
    parsed = map(_parse, filter(None, map(str.strip, text_lines(blocks))))
    top = list(islice(parsed, KEY_LINES))
    names = list(dict.fromkeys(key for _, record in top for key in record or ()))
    if not names:
        raise bad_table("it is not JSON Lines, which has one whole object on each line")
    return Contents(names, _batches(chain(top, parsed), names[: MAX_COLUMNS + 1]), keyed=True)


def _parse(line: str) -> _Parsed:
    """Numbers stay as they are spelt, and a nested value is JSON text."""
    try:
        record, end = _decode(line)
        if end < len(line) or type(record) is not dict:
            return line, None
        if "[" in line or line.count("{") > 1:
            record |= {key: _encode(x) for key, x in json.loads(line).items() if isinstance(x, list | dict)}
        if "\\u" in line:
            _encode(record).encode()  # half of a surrogate pair is not text
    except (ValueError, RecursionError):
        return line, None
    return line, record


def _batches(parsed: Iterator[_Parsed], names: Sequence[str]) -> Iterator[Batch]:
    known = set(names)
    while some := list(islice(parsed, max(1, BATCH_CELLS // 4 // len(names)))):
        faults, columns, pointed, absent = {}, [], [], {}
        for index, (line, record) in enumerate(some):
            if record is None:
                faults[index] = f"the line is not a JSON object: {line}"
            elif not known.issuperset(record):
                late = {key: value for key, value in record.items() if key not in known}
                faults[index] = f"the first {KEY_LINES:,} lines have no such key, so move this line up: {_encode(late)}"
            elif line.count(":") > len(record):
                try:
                    _without_repeats(line)
                except InputError as error:
                    faults[index] = f"the line {error}"
        records = [record or {} for _, record in some]
        for position, name in enumerate(names):
            cells = [record.get(name) for record in records]
            if bool in (kinds := {*map(type, cells)}):
                cells = ["true" if cell is True else "false" if cell is False else cell for cell in cells]
            columns.append(pa.array(cells, pa.string()))
            if _Fraction in kinds:
                pointed.append(position)
            if type(None) in kinds:
                absent[position] = np.array([name not in record for record in records])
        objects = [line if record else "{}" for line, record in some]
        yield Batch(columns, faults, pointed, objects=objects, absent=absent)


def json_rows(batch: Batch, names: Sequence[str], results: Sequence[Any]) -> memoryview:
    """A batch with more columns beside it. Lines that were read as JSON go on as they were spelt."""
    columns = results if batch.objects else [*batch.columns, *results]
    parts = [
        part
        for name, column in zip(names[-len(columns) :], columns, strict=True)
        for part in (", ", f"{_encode(name)}: ", _values(column))
    ]
    parts[0] = "{"
    if batch.objects:
        parts[0] = pa.array(["{" if line == "{}" else line[:-1] + ", " for line in batch.objects], pa.string())
    return text_bytes(joined([*parts, "}\n"], ""))[1].data


def _values(column: Any) -> Any:
    """Each cell as JSON, which has no NaN and no infinity."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _values(column.dictionary).take(column.indices).fill_null("null")
    text = as_text(column)
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64())  # Arrow 18 has no tests on half floats
        text = pc.if_else(pc.is_nan(column), None, text)
        text = pc.if_else(pc.is_inf(column), joined(['"', text, '"'], ""), text)
    elif not (pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_nested(kind)):
        if pc.any(pc.match_substring_regex(text, r'["\\\x00-\x1f]')).as_py():
            return pa.array(map(_encode, text.to_pylist()), pa.string())
        text = pc.binary_join_element_wise('"', text, '"', "")
    return text.fill_null("null")
