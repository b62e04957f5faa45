"""Matching column names as people spell them: `Breathing Rate` is `breathing_rate`, in a file or a data frame."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from ...errors import Advice, InputError, suggestion
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.units import Conversion
from ..atoms import GroundAtom
from ..cases.keys import find_input, input_named, listed_input

_SPACING = re.compile(r"[\s_.\-\u200b\ufeff]+")
_BRACKETED = re.compile(r"(.*?)\s*[(\[]\s*(?:in\s+)?(.+?)\s*[)\]]\s*", re.DOTALL)


def loose(name: str) -> str:
    """A name without its letter case, spaces, underscores, hyphens and dots."""
    return _SPACING.sub("", fold(unicodedata.normalize("NFKC", name)))


def column_advice(name: str, names: Iterable[str], listing: str = "") -> Advice:
    """Suggest a column that has a name among its words, as `Weight (kg)` has `weight`, else the nearest."""
    names = [other for other in names if other]
    words = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(map(re.escape, re.split(r"[\s_]+", name))) + r"(?![^\W_])", re.I)
    longer = [other for other in names if words.search(other)]
    return Advice(f"did you mean `{longer[0]}`?", longer[0]) if longer else suggestion(name, names, listing)


def find_column(names: Iterable[str], name: str) -> str:
    """The column that a loosely spelt name stands for. The `InputError` for none suggests the nearest."""
    names = list(names)
    found = [other for other in names if other == name] or [other for other in names if loose(other) == loose(name)]
    if len(found) > 1:
        raise InputError(
            f"the columns `{found[0]}` and `{found[1]}` could both be `{name}`", "rename one", code="ambiguous-column"
        )
    if not found:
        raise InputError(
            f"the table has no column `{name}`", column_advice(name, names, "its columns are"), code="missing-column"
        )
    return found[0]


def split_unit(name: str) -> tuple[str, str] | None:
    """What stands before and in the brackets at the end of a name."""
    name = unicodedata.normalize("NFKC", name[:500]).rstrip()
    found = _BRACKETED.fullmatch(name) if name.endswith((")", "]")) else None
    return (found[1], found[2]) if found else None


def conversion_for(symbol: Symbol, written: str) -> Conversion | None:
    try:
        return symbol.type.in_unit(written) if symbol.unit else None
    except InputError:
        return None


def column_input(model: Model, key: str) -> GroundAtom:
    """The input that a key names. The whole list of an input with arguments is an atom with none."""
    return GroundAtom(symbol.name) if (symbol := listed_input(model, key)) else input_named(model, key)


def is_whole(model: Model, atom: GroundAtom) -> bool:
    return model.symbols[atom.name].arity > len(atom.arguments)


def sought_names(model: Model) -> list[str]:
    """What a header may call the inputs."""
    return [name for symbol in model.with_role("input") for name in {symbol.name: 0, symbol.caption: 0}]


def folded(atom: GroundAtom) -> GroundAtom:
    """What all spellings of an input have in common. Its own text keeps any quotes, which confirm a new name."""
    return GroundAtom(atom.name, tuple(map(fold, atom.arguments)))


def input_positions(
    model: Model, names: Sequence[str], chosen: Mapping[str, int], remedy: str = "rename one"
) -> dict[str, int]:
    """For each input that has a column, the column's position. The keys are as `run` takes them.

    `chosen` holds the positions that the user has given. `remedy` is what to do about columns that are alike.
    """
    found = {str(column_input(model, key)): position for key, position in chosen.items()}
    mapped, taken = {folded(column_input(model, key)) for key in chosen}, set(chosen.values())
    spellings: dict[str, list[str]] = {}
    for symbol in model.with_role("input"):
        spellings.setdefault(loose(symbol.name), []).append(symbol.name)
    captions: dict[str, list[Symbol]] = {}
    for symbol in model.with_role("input"):
        for caption in {loose(symbol.name), loose(symbol.caption)}:
            captions.setdefault(caption, []).append(symbol)
    # A column that has an input's own name is preferred to one with its label or a unit.
    for find in partial(_input_of, model, spellings, remedy), partial(_described_input, captions):
        seen: dict[GroundAtom, str] = {}
        for position, name in enumerate(names):
            atom = None if position in taken else find(name)
            if atom is None or (plain := folded(atom)) in mapped:
                continue
            if plain in seen:
                message = f"the columns `{seen[plain]}` and `{name}` are both the input `{atom}`"
                raise InputError(message, remedy, code="duplicate", input=str(atom))
            seen[plain], found[str(atom)] = name, position
        mapped, taken = mapped | seen.keys(), set(found.values())
    return found


def _input_of(model: Model, spellings: Mapping[str, Sequence[str]], remedy: str, name: str) -> GroundAtom | None:
    if atom := _as_spelt(model, name):
        return atom
    head, bracket, arguments = name.partition("(")
    for stem, rest in ((name, ""), (head, bracket + arguments)):
        if len(alike := spellings.get(loose(stem), ())) > 1:
            raise InputError(
                f"the column `{name}` could be `{alike[0]}` or `{alike[1]}`", remedy, code="ambiguous-column"
            )
        if alike and (atom := _as_spelt(model, alike[0] + rest)):
            return atom
    return None


def _as_spelt(model: Model, name: str) -> GroundAtom | None:
    """In `dose (mg)`, the brackets hold a unit, unless the rulebase has such a constant."""
    stem, inside = split_unit(name) or ("", "")
    if (symbol := listed_input(model, stem)) and fold(inside) not in model.spellings and conversion_for(symbol, inside):
        return GroundAtom(symbol.name)
    return GroundAtom(symbol.name) if (symbol := listed_input(model, name)) else find_input(model, name)


def _described_input(captions: Mapping[str, Sequence[Symbol]], name: str) -> GroundAtom | None:
    """The one input that has a column's name as its label, or has either with a unit in brackets after it."""
    alike = captions.get(loose(name), ())
    if not alike and (parts := split_unit(name)):
        alike = [symbol for symbol in captions.get(loose(parts[0]), ()) if conversion_for(symbol, parts[1])]
    return GroundAtom(alike[0].name) if len(alike) == 1 and name.strip() else None


def unread_columns(names: Sequence[str], read: Collection[int]) -> list[str]:
    """A column with no name is left out: it is a trailing separator, or the index of a data frame."""
    return [name for position, name in enumerate(names) if position not in read and name.strip()]
