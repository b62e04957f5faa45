"""Matching column names as people spell them: `Breathing Rate` is `breathing_rate`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from ..inference.cases import find_input, input_named
from ..inference.columns import column_advice
from ..language.model import Model, Symbol
from ..language.words import fold

_SPACING = re.compile(r"[\s_.\-\u200b\ufeff]+")


def loose(name: str) -> str:
    """A name without its letter case, spaces, underscores, hyphens and dots."""
    return _SPACING.sub("", fold(unicodedata.normalize("NFKC", name)))


def find_column(names: Iterable[str], name: str) -> str:
    """The column that a loosely spelt name stands for. The `InputError` for none suggests the nearest."""
    names = list(names)
    found = [other for other in names if other == name] or [other for other in names if loose(other) == loose(name)]
    if len(found) > 1:
        raise InputError(f"the columns `{found[0]}` and `{found[1]}` could both be `{name}`; rename one")
    if not found:
        raise InputError(f"the table has no column `{name}`; {column_advice(name, names, 'its columns are')}")
    return found[0]


def read_mapping(pairs: Iterable[str] | None) -> dict[str, str]:
    """From the `INPUT=COLUMN` of each `--column` option, each input's column."""
    mapping: dict[str, str] = {}
    for pair in pairs or ():
        name, _, column = (part.strip() for part in pair.partition("="))
        if not name or not column:
            raise InputError(f'`--column {pair}` must be INPUT=COLUMN, as in weight="Weight (kg)"')
        if mapping.setdefault(name, column) != column:
            raise InputError(f"`--column` gives `{name}` two columns, `{mapping[name]}` and `{column}`")
    return mapping


def input_columns(model: Model, names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, int]:
    """For each input that has a column, the column's position. The keys are as `run_table` takes them."""
    found = {str(input_named(model, key)): names.index(find_column(names, name)) for key, name in mapping.items()}
    mapped, taken = {fold(key) for key in found}, set(found.values())
    spellings: dict[str, list[str]] = {}
    for symbol in model.with_role("input"):
        spellings.setdefault(loose(symbol.name), []).append(symbol.name)
    seen: dict[str, str] = {}
    for position, name in enumerate(names):
        key = None if position in taken else _input_key(model, spellings, name)
        if key is None or fold(key) in mapped:
            continue
        if fold(key) in seen:
            raise InputError(
                f"the columns `{seen[fold(key)]}` and `{name}` are both the input `{key}`;"
                " rename one, or choose with --column"
            )
        seen[fold(key)], found[key] = name, position
    return found


def input_symbols(model: Model, keys: Iterable[str]) -> dict[str, Symbol]:
    return {key: model.symbols[input_named(model, key).name] for key in keys}


def numeric_columns(model: Model, positions: Mapping[str, int]) -> list[int]:
    """Of the positions that `input_columns` gives, those that hold numbers or degrees."""
    return [positions[key] for key, symbol in input_symbols(model, positions).items() if symbol.kind != "choice"]


def _input_key(model: Model, spellings: Mapping[str, Sequence[str]], name: str) -> str | None:
    if statement := find_input(model, name):
        return str(statement)
    head, bracket, arguments = name.partition("(")
    for stem, rest in ((name, ""), (head, bracket + arguments)):
        if len(alike := spellings.get(loose(stem), ())) > 1:
            raise InputError(f"the column `{name}` could be `{alike[0]}` or `{alike[1]}`; choose with --column")
        if alike and (statement := find_input(model, alike[0] + rest)):
            return str(statement)
    return None
