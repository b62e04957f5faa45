"""Reading ARFF, the format of Weka and OpenML, with its sparse rows and the variant that KEEL writes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...errors import bad_table
from ..batches import BATCH_CELLS, Batch, Contents, fit, text_columns
from .decoding import text_lines

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>\{{.*\}}|[a-z]+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+(?P<text>{_QUOTED}|(?!['"])[^,\t%]*+)\ *+(?P<end>\s*,|\t|%.*|$)""")
_SPARSE_VALUE = re.compile(rf"""\s*(?P<position>\d{{1,9}})\s+(?P<text>{_QUOTED}|(?!['"])[^,]++)\s*(?:,|$)""")
_NOT_PLAIN = re.compile(r"""['"%{\s]""")
_WEIGHT = re.compile(r",\s*\{\s*([\d.]+)\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")


class _Attribute(NamedTuple):
    name: str
    nominal: bool
    omitted: str
    """The value of a cell that a sparse row leaves out."""


def is_arff(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s++|%[^\r\n]*+)*+@relation\s", head, re.IGNORECASE))


def read_arff(blocks: Iterator[bytes]) -> Contents:
    lines = (line for line in map(str.strip, text_lines(blocks)) if line and not line.startswith("%"))
    attributes: list[_Attribute] = []
    for line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and attributes:
            nominal = frozenset(position for position, attribute in enumerate(attributes) if attribute.nominal)
            return Contents([attribute.name for attribute in attributes], _batches(lines, attributes), nominal=nominal)
        if keyword not in ("@relation", "@inputs", "@input", "@outputs", "@output"):
            attributes.append(_attribute(line))
    raise bad_table("it is ARFF with no @data line")


def _attribute(line: str) -> _Attribute:
    if declared := _ATTRIBUTE.match(line):
        name, kind = _unquoted(declared["name"]), declared["type"]
        if kind.startswith("{") and (values := _values(kind[1:-1])):
            return _Attribute(name, True, values[0])
        if kind.lower() in ("numeric", "real", "integer"):
            return _Attribute(name, False, "0")
        if kind.lower() in ("string", "date"):
            return _Attribute(name, False, "?")
    raise bad_table(f"`{line[:80]}` is not an ARFF attribute that is numeric, nominal, a string or a date")


def _unquoted(text: str) -> str:
    if not text.startswith(("'", '"')):
        return text.strip()
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _values(text: str) -> list[str] | None:
    """None if a quote is not closed."""
    values, start = [], 0
    while value := _VALUE.match(text, start):
        values.append(_unquoted(value["text"]))
        if not value["end"] or value["end"].startswith("%"):
            return values
        start = value.end()
    return None


def _sparse_values(text: str, attributes: Sequence[_Attribute]) -> list[str] | None:
    """From `1 x, 4 y`, which gives positions and their values."""
    values, start = [attribute.omitted for attribute in attributes], 0
    while (value := _SPARSE_VALUE.match(text, start)) and int(value["position"]) < len(values):
        values[int(value["position"])], start = _unquoted(value["text"]), value.end()
    return None if text[start:].strip() else values


def _row(line: str, attributes: Sequence[_Attribute], names: Sequence[str]) -> tuple[list[str], str | None]:
    """A line's cells, and its fault if it has one."""
    if not _NOT_PLAIN.search(line):
        cells = line.split(",")
        return (cells, None) if len(cells) == len(names) else fit(cells, names)
    if weight := _WEIGHT.search(line):
        cells, fault = _row(line[: weight.start()], attributes, names)
        return cells, fault if weight[1] in ("1", "1.0") else f"the row has the weight {weight[1]}, which is not read"
    sparse = line.startswith("{") and line.endswith("}")
    values = _sparse_values(line[1:-1], attributes) if sparse else _values(line)
    if values is None:
        return [""] * len(names), f"the line is not a row of ARFF: {line}"
    return fit(line.split() if len(values) == 1 < len(names) else values, names)


def _batches(lines: Iterator[str], attributes: Sequence[_Attribute]) -> Iterator[Batch]:
    names = [attribute.name for attribute in attributes]
    while some := [_row(line, attributes, names) for line in islice(lines, max(1, BATCH_CELLS // 4 // len(names)))]:
        rows = [["" if cell in _MISSING else cell for cell in cells] for cells, _ in some]
        faults = {index: fault for index, (_, fault) in enumerate(some) if fault}
        yield Batch(text_columns(rows, len(names)), faults, pointed=range(len(names)))
