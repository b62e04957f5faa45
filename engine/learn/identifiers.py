"""Which columns say who a row is about. A column's name can add to the evidence of its cells, and never cancels it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..errors import InputError
from .column_names import may_name_a_person, names_a_person
from .features import Feature, Floats
from .privacy import HANDFUL, is_kept, is_rare

IF_PUBLIC = "if a column holds nothing private, name it in --keep (`keep` in Python)"
_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|close|court|ct|place|blvd|terrace|square|crescent|gardens"
_CONTACT = re.compile(
    rf"\w@\w|\b\d+\w?,? \w.* ({_STREETS})\b|(stra(ss|ß)e|str\.|weg|straat|gatan) \d|\b(rue|calle|via) .*\d|\d,? rue\b"
    r"|^(mr|mrs|ms|miss|dr|prof)\.? \w|^\+\d[\d ()-]{7}|\d{3}\)?[ .-]\d{3}[ .-]\d{4}|^[0-9a-f-]{32,}$",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"[a-z]{2}[-/]?\d{4}|[a-z][-/]?\d{5}|^0\d{4}|(\d[ ()./-]{0,2}){7}", re.IGNORECASE)
_BAND = re.compile(r"\D*(\d[\d,.]*0[01](\D+\d[\d,.]*(00|99))?|((19|20)\d\d\D?){1,2})\D*")  # 10000-19999, or FY2019
_PARTICLE = re.compile(r"\b(van|von|de[lnr]?|d[ai]|l[ae]|bin|al) ")
_WORD = re.compile(r"[^\W\d_][\w'’.-]*")
_COMMON_ENDING = re.compile(
    r"\w{3}(tion|sion|ure|itis|[oa]sis|oma|ism|ease|ment|ness|[gp]y|[ae]ry|ous|ive|ic|al|ide|ed)$"
)
_GIVEN_NAMES = frozenset(
    """adam ahmed aisha alan alex ali alice amy ana andrew ann anna anne anthony antonio barbara ben betty bob boris
    brian carla carlos carol charles chris claire daniel david diana donna dorothy edith edward elena elizabeth
    emily emma eric eva fatima fiona george hannah hans harry helen henry hugo ian ida ivan jack james jane jean
    jennifer jessica joe john jon jose joseph juan julia karen kate kevin kim laura linda lisa lucy luis margaret
    maria marie martin mary matthew michael mohammed muhammad nancy nina olga oliver olivia omar patricia paul peter
    pierre priya rachel raj richard robert ruth sam sara sarah simon sofia sophie stephen steven susan thomas tom
    wei william yuki""".split()  # noqa: SIM905
)


def _are_names(values: Sequence[str], fewest: int) -> bool:
    """Many begin with a given name; or they are a few capitalised words each, and those words are not of kinds.

    Kinds share words, as `White British` and `White Irish` do, or end as common words do, like `Heart Failure`.
    """
    phrases = [_WORD.findall(_PARTICLE.sub("", ", ".join(value.split(",")[::-1]))) for value in values]
    if 3 * sum(1 <= len(words) <= 4 and words[0].lower() in _GIVEN_NAMES for words in phrases) >= len(values):
        return True
    shaped = [words for words in phrases if 2 <= len(words) <= 4 and all(word[0].isupper() for word in words)]
    uses, shared = Counter(word for words in shaped for word in words), max(2, len(values) / 8)
    kinds = sum(any(uses[word] >= shared or _COMMON_ENDING.search(word.lower()) for word in words) for words in shaped)
    return len(shaped) >= max(fewest, 0.85 * len(values)) and 3 * kinds < len(values)


def _are_serials(values: Sequence[str]) -> bool:
    """Long runs of digits, nearly all of one length. Codes for diagnoses are shorter, or vary in length."""
    serials = [value for value in values if _SERIAL.search(value) and not _BAND.fullmatch(value)]
    lengths = Counter(sum(map(str.isdigit, value)) for value in serials)
    return max(lengths.values(), default=0) > 0.85 * len(values)


def _are_serial_numbers(known: Floats) -> bool:
    """Whole numbers written to the last digit, that are too long or too close together to have been measured."""
    distinct = np.unique(known)
    if distinct[-1] < 100_000 or (distinct % 10 == 0).mean() > 0.5:
        return False
    sample = [f"{number:.0f}" for number in distinct[:: len(distinct) // 1000 + 1]]
    return _are_serials(sample) or bool(np.ptp(distinct) < distinct[-1] / 50)


def _fixes_others(feature: Feature, table: Sequence[Feature]) -> bool:
    """Whether the rows of each value agree in two other columns, one a number, as a person's visits do."""
    rows = np.flatnonzero(~np.isnan(feature.cells))[:5000]
    _, first, codes = np.unique(feature.cells[rows], return_index=True, return_inverse=True)
    if not HANDFUL < len(first) <= len(rows) / 2:
        return False
    earlier = rows[first][codes]
    one, other = rows[again := np.argmax(earlier != rows)], earlier[again]  # one pair rules most columns out
    likely = (f for f in table if f is not feature and not abs(f.cells[one] - f.cells[other]) > 0)
    fixed = [f for f in likely if np.array_equal(f.cells[earlier], f.cells[rows], equal_nan=True)]
    levels = [(f.type.is_quantity, len(np.unique(f.cells[rows[first]]))) for f in fixed]
    return sum(n > 1 for _, n in levels) >= 2 and any(number and 2 * n > len(first) for number, n in levels)


def _is_whole(feature: Feature) -> bool:
    known = feature.known
    return not feature.type.unit and bool(len(known) and known.max() > HANDFUL and (known == known.round()).all())


def is_identifier(feature: Feature, table: Sequence[Feature] = ()) -> bool:
    """By its name or the look of its cells, repeated or not. A measurement with decimals or a unit never is."""
    name, values = feature.name, feature.type.values
    if not values:
        return _is_whole(feature) and (names_a_person(name, text=False) or _are_serial_numbers(feature.known))
    if names_a_person(name) or (len(values) > HANDFUL and may_name_a_person(name)):
        return True
    sample = [value[:200] for value in values[:: len(values) // 1000 + 1]]
    contacts = 2 * sum(bool(_CONTACT.search(value)) for value in sample) >= len(sample)
    names = _are_names(sample, 1 if may_name_a_person(name) else HANDFUL)
    return contacts or names or _are_serials(sample) or _fixes_others(feature, table)


def refuse_identifier(feature: Feature, keep: Collection[str]) -> None:
    if is_identifier(feature) and not is_kept(feature.name, keep):
        message = f"`{feature.name}` looks like an identifier, which the rules would show"
        raise InputError(message, IF_PUBLIC, code="identifier", input=feature.name)


def tells_rows_apart(feature: Feature) -> bool:
    """Whether most rows have a value to themselves, as with row numbers and free text."""
    if (rows := len(known := feature.known)) < 10:
        return False
    if feature.type.values:
        counts = np.bincount(known.astype(np.intp))
        return bool(counts[is_rare(counts, rows)].sum() > 0.7 * rows)
    # Measurements packed this densely would repeat: n draws from a span collide about n² / (2 span) times.
    return _is_whole(feature) and rows * rows > 20 * (float(np.ptp(known)) + 1) and len(np.unique(known)) == rows


def people_of(table: Sequence[Feature], rows: int) -> Floats:
    """Whom each row is about, by the finest identifier that repeats. With none, each row is a person of its own."""
    people, most = np.arange(rows, dtype=float), HANDFUL
    for feature in (feature for feature in table if is_identifier(feature, table)):
        if most < (count := len(np.unique(feature.known))) <= len(feature.known) - HANDFUL:
            people, most = np.where(np.isnan(feature.cells), -1.0 - np.arange(rows), feature.cells), count
    return people
