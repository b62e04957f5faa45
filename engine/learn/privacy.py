"""What a learned file must not hold: identifiers, categories of a handful of rows, and anyone's exact measurement."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .column_names import may_number_rows, names_a_measure, names_a_person, names_things
from .features import Feature, Floats
from .rounding import shortest_between

HANDFUL = 5
"""What this many rows or fewer have in common could point to one of them."""

_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|close|court|ct|place|boulevard|blvd|terrace|square"
_CONTACT = re.compile(
    rf"\w@\w|^\d+\w?,? .*\b({_STREETS})\b|(stra(ss|ß)e|str\.|weg|straat|gatan) \d|\b(rue|calle|via) .*\d|\d,? rue\b"
    r"|^(mr|mrs|ms|miss|dr|prof)\.? \w|^\+\d[\d ()-]{7}|\d{3}\)?[ .-]\d{3}[ .-]\d{4}",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"\d{5}|(\d[ ()./-]{0,2}){7}|^[0-9a-f-]{16,}$", re.IGNORECASE)
_BAND = re.compile(r"^\D{0,4}\d[\d,.]*0[01](\D+\d[\d,.]*(00|99))?\D*$")  # such as 10000-19999, or over 50000
_NAME_PART = re.compile(r"[^\W\d_][\w'’.-]*,?")
_PARTICLES = frozenset(("van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al"))
_FEWEST_NAMES = 8


def is_rare(counts: NDArray[np.intp], rows: int) -> NDArray[np.bool_]:
    """Which of some categories too few rows hold. In a tiny table, a fifth of the rows is enough."""
    return (counts <= HANDFUL) & (counts < max(2, rows / HANDFUL))


def _counts(feature: Feature) -> NDArray[np.intp]:
    return np.bincount(feature.known.astype(np.intp), minlength=len(feature.type.values))


def _is_full_name(text: str) -> bool:
    parts = [part for part in text.split() if part not in _PARTICLES]
    return 2 <= len(parts) <= 4 and all(part[0].isupper() and _NAME_PART.fullmatch(part) for part in parts)


def _holds_personal_text(feature: Feature) -> bool:
    values = [value[:200] for value in feature.type.values[:: len(feature.type.values) // 1000 + 1]]
    if np.mean([bool(_CONTACT.search(value)) for value in values]) >= 0.5:
        return True
    if names_things(feature.name):
        return False
    if np.mean([bool(_SERIAL.search(value)) and not _BAND.search(value) for value in values]) > 0.7:
        return True
    return len(values) >= _FEWEST_NAMES and bool(np.mean([*map(_is_full_name, values)]) >= 0.85)


def _holds_serial_numbers(known: Floats) -> bool:
    """Whole numbers of one length, written to the last digit, that are too long, repeated or close to be measured."""
    if known.max() < 10_000:
        return False
    distinct = np.unique(known)
    lengths = np.log10(np.maximum(distinct, 1)).astype(np.intp) + 1
    length, span = int(np.bincount(lengths).argmax()), float(np.ptp(distinct))
    if length < 5 or (distinct % 10 == 0).mean() > 0.5:
        return False
    if length >= 9:
        return True
    repeated = 2 * len(distinct) <= len(known) and span > 10 * len(distinct)
    return bool((lengths == length).mean() > 0.85 and (length >= 7 or repeated or span < distinct[-1] / 50))


def _is_whole(feature: Feature) -> bool:
    return feature.type.is_quantity and not feature.type.unit and bool((feature.known == feature.known.round()).all())


def is_identifier(feature: Feature) -> bool:
    """Whether a column seems to say who a row is about, by its name or the look of its cells, repeated or not."""
    if feature.type.values:
        # Two plain words under `address` or `patient` are kinds, such as urban and rural.
        kinds = len(feature.type.values) <= 2 and not any(re.search(r"[\d\s]", value) for value in feature.type.values)
        return not kinds and (names_a_person(feature.name) or _holds_personal_text(feature))
    if not len(known := feature.known) or known.max() <= HANDFUL or not _is_whole(feature):
        return False
    if names_a_person(feature.name):
        return True
    return _holds_serial_numbers(known) and not (names_a_measure(feature.name) or names_things(feature.name))


def tells_rows_apart(feature: Feature) -> bool:
    """Whether most rows have a value to themselves, as with row numbers and free text."""
    known = feature.known
    if len(known) < 10:
        return False
    if feature.type.values:
        counts = _counts(feature)
        return not names_things(feature.name) and bool(counts[is_rare(counts, len(known))].sum() > 0.7 * len(known))
    if not _is_whole(feature) or np.ptp(known) < len(known) / 2 or names_a_measure(feature.name):
        return False
    rows, distinct = len(known), len(np.unique(known))
    # Measurements packed this densely would repeat: n draws from a span collide about n² / (2 span) times.
    dense = distinct == rows and rows * rows > 20 * (float(np.ptp(known)) + 1)
    return dense or (distinct > 0.8 * rows and may_number_rows(feature.name))


def without_rare_values(feature: Feature) -> Feature:
    """A choice that lists only its common values. It is then open, so the engine reads the others as unknown."""
    if not feature.type.values or not (rare := is_rare(_counts(feature), len(feature.cells))).any():
        return feature
    common = tuple(value for value, hidden in zip(feature.type.values, rare, strict=True) if not hidden)
    listed = replace(feature, type=replace(feature.type, values=common, open=True))
    codes = np.append(listed.filled(np.array(feature.type.values, object))[0].cells, np.nan)
    return replace(listed, cells=codes[np.fmin(feature.cells, len(feature.type.values)).astype(np.intp)])


def disguised(number: float, known: Floats, tolerance: float) -> float:
    """A short number near another, that is in the range of a column and is no value of only a handful of its rows."""
    if (known == number).sum() > HANDFUL:
        return number
    low, high = float(known.min()), float(known.max())
    short = shortest_between(max(low, number - tolerance), min(high, number + tolerance))
    if low == high or not 0 < (known == short).sum() <= HANDFUL:
        return short
    gap = float(known[known > short].min() if short < high else known[known < short].max()) - short
    step = max(-tolerance, min(gap, tolerance))
    return shortest_between(*sorted((short + step / 4, short + step * 3 / 4)))
