"""Working out how to declare a column: as yes/no, a number with its unit, or a choice.

Only the declaration is worked out here. The cells are then read by the engine's own reader, through `Feature.filled`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, bad_table
from ..inference.columns.cells import Coded, encode
from ..language.syntax.words import fold
from ..language.types.choice import OneOf
from ..language.types.number import Numeric
from ..language.types.spellings import TRUTHS, UNKNOWN_WORDS
from ..language.types.yes_no import YesNo
from .column_names import may_name_a_person, names_codes
from .features import LARGEST, Feature, Misfits, cell_text

_FEW = 20
"""A column with no more different cells than this may well hold categories."""
_ROWS_PER_GRADE = 10
_WHOLE = re.compile(r"(-?\d+)([.,]0+)?")
_FRACTION = re.compile(r"(-?\d+)[.,](\d*[1-9])0*")
_PADDED = re.compile(r"0\d{4,}")
_UNIT = r"(?:[^\W\d_]|[%‰°/×$€£])\S*|[a-zµ×]\S* (?:\S{1,3}|\S*/\S*)"  # kg, mm Hg or x 10^9/L, but no street
_AMOUNT = re.compile(rf"[+\-−]?[.,]?\d[\d.,' ]*(?:[eE][+-]?\d+)?\s*(?P<unit>{_UNIT})?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[/-]\d\d[/-]\d\d|\d\d?([./-])\d\d?\2\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|(\d\d?\w{{0,2}}[ ./-]*{_MONTH}|{_MONTH} \d\d?\w{{0,2}},? )[ ,/-]*\d\d(\d\d)?)([T ]\d\d?:.*)?",
    re.IGNORECASE,
)
_ICD = re.compile(r"[VE]?(?P<category>\d{2,3})([.,]\d\d?)?")
_GENOTYPE = re.compile(r"(([a-z])\2)+")


class ColumnReading(NamedTuple):
    feature: Feature
    misfits: Misfits | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how the cells were read."""
    unusable: str = ""
    """Why nothing can be learned from the column, if that is so."""


def categories(name: str, texts: Iterable[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """Each text's category, and a note if some differ only in letter case, which rules cannot tell apart."""
    plain = {text: text for text in texts}
    if not any(_FRACTION.fullmatch(text) for text in plain):  # data frames turn 1 into 1.0
        plain = {text: whole[1] if (whole := _WHOLE.fullmatch(text)) else text for text in plain}
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for text in plain.values():
        spellings[fold(text)][text] = None
    merged = {folded: ", ".join(f'"{text}"' for text in alike) for folded, alike in spellings.items() if len(alike) > 1}
    if genotypes := [listed for folded, listed in merged.items() if _GENOTYPE.fullmatch(folded)]:
        raise bad_table(f"`{name}` holds {genotypes[0]}, and rules ignore letter case", "spell them apart, or alike")
    note = f"`{name}`: rules ignore letter case, so these count as one: {'; '.join(list(merged.values())[:5])}"
    return {text: next(iter(spellings[fold(word)])) for text, word in plain.items()}, (note,) if merged else ()


def read_feature(name: str, cells: NDArray[Any], nominal: bool | None = None, unit: str = "") -> ColumnReading:
    """`nominal` says whether numbers are codes, and `unit` is that of the numbers, where the user has said."""
    if cells.dtype.kind in "iuf" and not (nominal or (nominal is None and names_codes(name))):
        return _numbers(name, cells, unit)
    coded = encode(cells)
    written = [text for text in map(cell_text, coded.labels) if text is not None]
    texts = [text for text in dict.fromkeys(written) if text.lower() not in UNKNOWN_WORDS]
    if cells.dtype.kind in "mM" or 2 * sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts):
        return ColumnReading(Feature(name, Numeric(), np.full(len(cells), np.nan)), unusable="holds dates or times")
    doubts: tuple[str, ...] = ()
    if nominal is None and _are_codes(name, texts):
        nominal = True
        if not names_codes(name) and (twins := _twins(texts)):
            doubts = (f"`{name}`: {twins} are read as two codes; if they are numbers, name the column in --numeric",)
    if nominal is not False and _says_yes_or_no(texts, bool(nominal)):
        feature, misfits = Feature(name, YesNo()).filled(coded)
        if not misfits:
            return ColumnReading(feature)
    if not nominal:
        amounts = [amount for text in texts if (amount := _AMOUNT.fullmatch(text[:100]))]
        amounts = [] if may_name_a_person(name) else amounts  # the street of `12 Broadway` is no unit
        reading = _numbers(name, coded, unit or _unit(amounts))
        if nominal is None and len(texts) <= _FEW and (twins := _twins(texts)):
            note = f"`{name}`: {twins} are read as one number; if they are codes, name the column in --nominal"
            reading = reading._replace(notes=(*reading.notes, note))
        if not (misfits := reading.misfits) or misfits.distinct <= len(texts) // 10:
            return reading
        if (
            2 * sum(bool(_FRACTION.fullmatch(text)) for text in texts) > len(texts)
            and len(misfits.rows) <= len(cells) / 10
        ):
            return reading
        if nominal is False or len(amounts) > max(_FEW, 0.7 * len(texts)):
            return reading._replace(notes=(), unusable=f"cannot be read as numbers in one unit ({misfits.reason})")
    reading = _choice(name, coded, texts, [text for text in written if text.lower() in UNKNOWN_WORDS])
    return reading._replace(notes=(*reading.notes, *doubts))


def readable(columns: Mapping[str, NDArray[Any]]) -> Iterator[Feature]:
    """Columns that nobody asked for, so that a fault in one stops nothing."""
    for name, cells in columns.items():
        with suppress(InputError):
            yield read_feature(name, cells).feature


def read_measurements(name: str, cells: NDArray[Any], unit: str | None = None) -> Feature:
    """A column that must hold numbers, in the `unit` if that is settled. A cell that does not is an `InputError`."""
    cells = cells.astype(float) if cells.dtype == bool else cells
    reading = read_feature(name, cells, nominal=False) if unit is None else _numbers(name, cells, unit)
    if reading.misfits:
        raise bad_table(str(reading.misfits))
    if reading.unusable:
        raise bad_table(f"`{name}` {reading.unusable}")
    return reading.feature


def is_zero_or_one(cells: NDArray[Any]) -> bool:
    """In a file, 1 and 0 are one more spelling of yes and no."""
    if cells.dtype.kind == "f":
        return bool(np.unique(cells[~np.isnan(cells)]).tolist() == [0, 1])
    return {str(cell).lower() for cell in cells.tolist() if cell is not None} - UNKNOWN_WORDS == {"0", "1"}


def is_grade(feature: Feature) -> bool:
    """Whether it is a score or a small count: three or more of the numbers 0 to 10, often repeated, with no unit."""
    if not feature.type.is_quantity or feature.type.unit:
        return False
    levels = np.unique(feature.known)
    return bool(3 <= len(levels) <= len(feature.known) / _ROWS_PER_GRADE and np.isin(levels, range(11)).all())


def _says_yes_or_no(texts: Collection[str], nominal: bool) -> bool:
    """Left alone, 0 and 1 stay numbers: they may be counts, and a later 2 must not be refused."""
    words = {text.lower() for text in texts}
    truths = words & TRUTHS.keys()
    if any(len(word) > 1 for word in truths):
        return True
    # Letters count only as a pair: T and N may be tumour and normal, and F may be female.
    if truths:
        return truths == {"t", "f"} or truths == {"y", "n"} or words <= {"y", "n"}
    return not words or (nominal and len(words) > 1 and words <= {"0", "1", "0.0", "1.0"})


def _twins(texts: Iterable[str]) -> str:
    """Two spellings of one number, such as `250.1 and 250.10`, if there are any."""
    first: dict[tuple[str, ...], str] = {}
    for text in texts:
        if (number := _FRACTION.fullmatch(text)) and (other := first.setdefault(number.groups(), text)) != text:
            return f"{other} and {text}"
    return ""


def _are_codes(name: str, texts: Collection[str]) -> bool:
    """Whether numerals are codes. Those with decimals must be spelt as ICD-9's are, whatever the column's name."""
    if not any(_FRACTION.fullmatch(text) for text in texts):
        return names_codes(name) or 2 * sum(bool(_PADDED.fullmatch(text)) for text in texts) > len(texts)
    categories = [code["category"] for text in texts if (code := _ICD.fullmatch(text))]
    if names_codes(name):
        return 2 * len(categories) > len(texts) or (len(texts) <= _FEW and bool(_twins(texts)))
    whole = [category for category in categories if len(category) == 3]
    return 2 * len(whole) > len(texts) and (min(whole) < "1" or (len(texts) <= _FEW and bool(_twins(texts))))


def _unit(amounts: Collection[re.Match[str]]) -> str:
    """The one that most of the numbers carry. The letter in `2a` is none."""
    counts = Counter(fold(amount["unit"] or "") for amount in amounts)
    if not counts or 2 * (commonest := counts.most_common(1)[0])[1] <= max(2, len(amounts)):
        return ""
    first = next(amount for amount in amounts if fold(amount["unit"] or "") == commonest[0])
    unit = first["unit"] or ""
    attached = not first[0].removesuffix(unit).endswith(" ")
    return "" if len(unit) == 1 and unit.isalpha() and attached and commonest[1] <= _FEW else unit


def _numbers(name: str, cells: NDArray[Any] | Coded, unit: str) -> ColumnReading:
    feature, misfits = Feature(name, Numeric(unit=unit or None)).filled(cells)
    if len(huge := np.flatnonzero(np.abs(feature.cells) > LARGEST)):
        raise bad_table(f"`{name}` holds {feature.cells[huge[0]]:g} in row {huge[0] + 1}, which is too large")
    if not misfits:
        return ColumnReading(feature)
    note = f"{misfits.reason}. Such cells ({len(misfits.rows):,}) count as missing here, and the rules refuse them"
    return ColumnReading(feature, misfits, (note,))


def _choice(name: str, coded: Coded, texts: Collection[str], unknowns: Collection[str]) -> ColumnReading:
    spelt, notes = categories(name, texts)
    if words := [text for text in unknowns if text.isalpha()]:
        notes += (f'`{name}`: cells spelt "{words[0]}" count as missing; if that is a category, spell it another way',)
    feature = Feature(name, OneOf(tuple(sorted(set(spelt.values()), key=fold))))
    return ColumnReading(*feature.filled(coded), notes)
