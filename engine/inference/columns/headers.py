"""Matching column names as people spell them: `Breathing Rate` is `breathing_rate`, in a file or a data frame."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...errors import Advice, InputError, suggestion
from ...language.model import Model
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.keys import find_input, input_named

_SPACING = re.compile(r"[\s_.\-\u200b\ufeff]+")


def loose(name: str) -> str:
    """A name without its letter case, spaces, underscores, hyphens and dots."""
    return _SPACING.sub("", fold(unicodedata.normalize("NFKC", name)))


def column_advice(name: str, names: Iterable[str], listing: str = "") -> Advice:
    """Suggest a column that has a name among its words, as `Weight (kg)` has `weight`, else the nearest."""
    names = [other for other in names if other]
    words = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(map(re.escape, re.split(r"[\s_]+", name))) + r"(?![^\W_])", re.I)
    longer = [other for other in names if words.search(other)]
    return Advice(f"did you mean `{longer[0]}`?", longer[0]) if longer else suggestion(name, names, listing)


def folded(atom: GroundAtom) -> GroundAtom:
    """What all spellings of an input have in common. Its own text keeps any quotes, which confirm a new name."""
    return GroundAtom(atom.name, tuple(map(fold, atom.arguments)))


def input_positions(
    model: Model, names: Sequence[str], chosen: Mapping[str, int], remedy: str = "rename one"
) -> dict[str, int]:
    """For each input that has a column, the column's position. The keys are as `run` takes them.

    `chosen` holds the positions that the user has given. `remedy` is what to do about columns that are alike.
    """
    found = {str(input_named(model, key)): position for key, position in chosen.items()}
    mapped, taken = {folded(input_named(model, key)) for key in chosen}, set(chosen.values())
    spellings: dict[str, list[str]] = {}
    for symbol in model.with_role("input"):
        spellings.setdefault(loose(symbol.name), []).append(symbol.name)
    seen: dict[GroundAtom, str] = {}
    for position, name in enumerate(names):
        atom = None if position in taken else _input_of(model, spellings, name, remedy)
        if atom is None or (plain := folded(atom)) in mapped:
            continue
        if plain in seen:
            raise InputError(
                f"the columns `{seen[plain]}` and `{name}` are both the input `{atom}`",
                remedy,
                code="duplicate",
                input=str(atom),
            )
        seen[plain], found[str(atom)] = name, position
    return found


def _input_of(model: Model, spellings: Mapping[str, Sequence[str]], name: str, remedy: str) -> GroundAtom | None:
    if atom := find_input(model, name):
        return atom
    head, bracket, arguments = name.partition("(")
    for stem, rest in ((name, ""), (head, bracket + arguments)):
        if len(alike := spellings.get(loose(stem), ())) > 1:
            raise InputError(
                f"the column `{name}` could be `{alike[0]}` or `{alike[1]}`", remedy, code="ambiguous-column"
            )
        if alike and (atom := find_input(model, alike[0] + rest)):
            return atom
    return None


def unread_columns(names: Sequence[str], read: Collection[int]) -> list[str]:
    """A column with no name is left out: it is a trailing separator, or the index of a data frame."""
    return [name for position, name in enumerate(names) if position not in read and name.strip()]
