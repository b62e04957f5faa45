"""How people and their tools spell numbers, yes and no, and "unknown". Every type and every reader shares these."""

import math
import re
from enum import StrEnum
from typing import Any

from ...errors import InputError
from ..syntax.words import fold, number_text

_SPREADSHEET_ERRORS = (
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#error!"),
    *("#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#nul!", "#n/d", "#¡valor!", "#¡div/0!"),
)
UNKNOWN_WORDS = frozenset(("", "unknown", "?", ".", "na", "n/a", "<na>", "nan", "null", *_SPREADSHEET_ERRORS))
TRUTHS = dict.fromkeys(("yes", "y", "true", "t"), True) | dict.fromkeys(("no", "n", "false", "f"), False)
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_EITHER = re.compile(r"[+\-−]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?![\d.,]|[eE][+-]?\d)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[,.' \u00a0\u202f])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_DOUBT = re.compile(r"u|un|unk|unkn\w*\b.*|\W+|unsure|not (sure|known)|(don['’]?t|do not) know")
_CASED_UNIT = re.compile(r"(?<![^\W\d])([mM](IU|U|g|Bq|J|Hz|V|eV|W|Pa)|[mnuµμ][mM]|[gG](?=/[lL]\b))\b")
"""Units that become others in another letter case: milli and mega, metres and molar, grams and giga per litre."""
AMOUNT = r"(?:\d+(?:[.,]\d+)?|\.\d+)\s*%?"


class DecimalMark(StrEnum):
    """What is known of a column's decimal mark. Where nothing is, only `1,234` is in doubt, and not `1.234`."""

    POINT = "."
    COMMA = ","
    LIKELY_COMMA = "likely comma"
    """Other numbers have decimal commas, so `1,234` has one, and `1.234` is in doubt."""
    EITHER = "either"


def plain(raw: Any) -> Any:
    """The Python value of a numpy or pandas one, with every kind of missing value as None."""
    kind = type(raw).__name__
    if kind in ("float32", "float16"):
        raw = float(str(raw))  # the decimal that was meant: 1.7, not 1.7000000477
    elif kind in ("datetime64", "timedelta64"):  # `item` would make a plain number of one in nanoseconds
        raw = None if raw != raw else str(raw)
    elif type(raw).__module__ == "numpy" and getattr(raw, "ndim", 1) == 0:
        raw = None if kind == "MaskedConstant" else raw.item()
    elif kind in ("Decimal", "Fraction"):
        raw = float(raw)
    if isinstance(raw, str):
        return raw.strip()
    return None if kind in ("NAType", "NaTType") or (isinstance(raw, float) and raw != raw) else raw


def shown(value: Any) -> str:
    if isinstance(value, int) and abs(value) > 1e300:
        return "the number"
    text = f'"{value}"' if isinstance(value, str) else number_text(value) if isinstance(value, float) else repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def may_mean_unknown(name: str) -> bool:
    """Whether what stands in the place of a name may say that the name is not known."""
    return name.lower() in UNKNOWN_WORDS or bool(_DOUBT.fullmatch(name.lower()))


def is_same_unit(first: str, second: str) -> bool:
    """Letter case makes no difference, unless both spellings are units: `MG` is `mg`, but `MIU` is not `mIU`."""
    ours, theirs = ({unit.start(): unit[0] for unit in _CASED_UNIT.finditer(text)} for text in (first, second))
    return fold(first) == fold(second) and all(theirs.get(at, unit) == unit for at, unit in ours.items())


def percent_text(degree: float) -> str:
    return f"{degree * 100:.14g}%"


def _doubtful(text: str, readings: str) -> InputError:
    return InputError(f"{shown(text)} could be {readings}", "write one of those", code="ambiguous-number")


def may_be_grouped(text: str) -> bool:
    return bool(_EITHER.match(text.lstrip()))


def with_point(text: str, decimal: str | None) -> str:
    """Settle `1,234` or `1.234` by the `DecimalMark` of its column."""
    if not decimal or not (either := _EITHER.match(text)):
        return text
    match DecimalMark(decimal), either["mark"]:
        case (DecimalMark.POINT, ",") | (DecimalMark.COMMA, "."):
            return text.replace(either["mark"], "", 1)
        case DecimalMark.COMMA | DecimalMark.LIKELY_COMMA, ",":
            return text.replace(",", ".", 1)
        case DecimalMark.LIKELY_COMMA | DecimalMark.EITHER, ".":
            raise _doubtful(
                text, f"{text.replace('.', ',')} or {text.replace('.', '')} where commas may be decimal marks"
            )
    return text


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma, and perhaps with grouped digits. `1,234` is an `InputError`."""
    text = text.strip().replace("−", "-")
    if _AMBIGUOUS.fullmatch(text):
        raise _doubtful(text, f"{text.replace(',', '.')} or {text.replace(',', '')}")
    if not PLAIN_NUMBER.fullmatch(text) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped["group"], "")
    text = text.replace(",", ".")
    return float(text) if PLAIN_NUMBER.fullmatch(text) else None


def as_float(value: Any) -> float | None:
    if isinstance(value, str):
        return parse_number(value)
    if isinstance(value, int) and abs(value) > 1e308:
        return math.inf
    return float(value) if isinstance(value, int | float) else None
