"""What a learned file must not hold: the categories and the exact measurements of a handful of people.

`people` says whom each row is about, so that one person's visits count once.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..language.syntax.words import fold
from ..language.types.value_type import ValueType
from .features import Feature, Floats
from .rounding import shortest_between, significant

HANDFUL = 5
"""What this many people or fewer have in common could point to one of them."""


def is_kept(name: str, keep: Collection[str]) -> bool:
    """Whether the user says that a column holds nothing private."""
    return fold(name.strip()) in {fold(kept.strip()) for kept in ([keep] if isinstance(keep, str) else keep)}


def headcount(people: Floats) -> int:
    return len(people if (np.diff(people) > 0).all() else np.unique(people))  # most tables need no sorting


def once_each(cells: NDArray[Any], people: Floats) -> Floats:
    """The known cells, without those that repeat a value of the same person."""
    if headcount(people) < len(people):
        cells = np.unique(cells + 1j * people).real  # a complex number sorts as a pair
    return np.extract(~np.isnan(cells), cells)


def is_rare(counts: NDArray[np.intp], total: int) -> NDArray[np.bool_]:
    """Which of some categories too few hold. In a tiny table, a fifth of the total is enough."""
    return (counts <= HANDFUL) & (counts < max(2, total / HANDFUL))


def rare_codes(cells: NDArray[Any], people: Floats, count: int) -> NDArray[np.bool_]:
    """Those rare among the people or among the rows, since the "people" may be a few doctors of many patients."""
    by_people = np.bincount(once_each(cells, people).astype(np.intp), minlength=count)
    by_rows = np.bincount(cells[~np.isnan(cells)].astype(np.intp), minlength=count)
    return is_rare(by_people, headcount(people)) | is_rare(by_rows, len(cells))


def _is_unknown(choice: ValueType, value: str) -> bool:
    try:
        return choice.read(value) is None
    except InputError:
        return False


def without_rare_values(feature: Feature, people: Floats) -> Feature:
    """A choice that lists only its common values. It is then open, so the engine reads the others as unknown.

    A rare value that the engine would take for a slip, or for several listed ones, is listed too: the table must run
    as it was learned.
    """
    values = np.array(feature.type.values, object)
    hidden = rare_codes(feature.cells, people, len(values)) if len(values) else np.zeros(0, bool)
    while hidden.any():
        common = replace(feature.type, values=(*values[~hidden],), open=True)
        if not (mistaken := [code for code in np.flatnonzero(hidden) if not _is_unknown(common, values[code])]):
            codes = np.append(np.where(hidden, np.nan, np.cumsum(~hidden) - 1), np.nan)
            return replace(feature, type=common, cells=codes[np.fmin(feature.cells, len(values)).astype(np.intp)])
        hidden[mistaken] = False
    return feature


def disguised(number: float, known: Floats, tolerance: float) -> float:
    """A short number near another and in the range of a column, that is none of its values unless round and common."""

    def is_public(value: float) -> bool:
        return bool((known == value).sum() > HANDFUL and value == significant(value, 2))

    low, high = float(known.min()), float(known.max())
    short = (
        number if is_public(number) else shortest_between(max(low, number - tolerance), min(high, number + tolerance))
    )
    if low == high or is_public(short) or short not in known:
        return short
    gap = float(known[known > short].min() if short < high else known[known < short].max()) - short
    step = max(-tolerance, min(gap, tolerance))
    return shortest_between(*sorted((short + step / 4, short + step * 3 / 4)))
