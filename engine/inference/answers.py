"""Reading one answer: a Python or numpy value, or text as a person would type it."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ..calculus.program.primitives import TOLERANCE
from ..errors import InputError, suggestion
from ..language.model import Symbol
from ..language.syntax.words import fold, number_text

Answer: TypeAlias = float | tuple[tuple[str, float], ...] | None
"""A number or degree, a choice's values with their degrees, or None for unknown."""

_QUOTE = '"'
_SPREADSHEET_ERRORS = (
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#error!"),
    *("#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#nul!", "#n/d", "#¡valor!", "#¡div/0!"),
)
UNKNOWN_WORDS = frozenset(("", "unknown", "?", ".", "na", "n/a", "<na>", "nan", "null", *_SPREADSHEET_ERRORS))
_TRUTHS = dict.fromkeys(("yes", "y", "true", "t"), 1.0) | dict.fromkeys(("no", "n", "false", "f"), 0.0)
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_EITHER = re.compile(r"[+\-−]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?![\d.,]|[eE][+-]?\d)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[,.' \u00a0\u202f])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_AMOUNT = r"(?:\d+(?:[.,]\d+)?|\.\d+)\s*%?"
_GRADED = re.compile(rf"(.+?)[\s:=]+({_AMOUNT})")
_LISTED = re.compile(rf"\s*([^,;]+?)(?:[\s:=]+({_AMOUNT}))?\s*(?:[,;]|$)")


class _Unfit(InputError):
    """Why an answer does not fit. The input's name is added by `read_answer`."""


def read_answer(
    symbol: Symbol, raw: Any, label: str | None = None, prefixes: bool = False, decimal: str | None = None
) -> Answer:
    """An answer to an input, or an `InputError`. With `prefixes`, the start of a word will do if it is unique.

    `decimal` is the decimal mark of the table that the answer stands in, if that is known.
    """
    try:
        value = _plain(raw)
        if (
            isinstance(value, str)
            and symbol.kind == "choice"
            and (spelt := symbol.spelt(value) or symbol.spelt(value.strip(_QUOTE)))
        ):
            return ((spelt, 1.0),)
        if isinstance(value, str) and decimal:
            value = with_point(value, decimal)
        if isinstance(value, str) and prefixes:
            value = _complete(symbol, value)
        if value is None or (isinstance(value, str) and value.lower() in UNKNOWN_WORDS):
            return None
        if symbol.kind == "number":
            return _number(symbol, value)
        if symbol.kind == "yes/no":
            return _degree(value)
        # Someone who is typing can put a slip right, and so is told of it.
        if symbol.open and not symbol.arity and not prefixes and isinstance(value, str | int | float):
            return _open_choice(symbol, value)
        return _choice(symbol, value, prefixes)
    except _Unfit as error:
        raise InputError(f"`{label or symbol.name}`: {error}") from None


def _plain(raw: Any) -> Any:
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


def _shown(value: Any) -> str:
    if isinstance(value, int) and abs(value) > 1e300:
        return "the number"
    text = f'"{value}"' if isinstance(value, str) else number_text(value) if isinstance(value, float) else repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def _complete(symbol: Symbol, text: str) -> str:
    words = [*symbol.values, "unknown"] if symbol.kind != "yes/no" else ["yes", "no", "unknown"]
    matches = [word for word in words if text and fold(word).startswith(fold(text))]
    if len(matches) > 1 and not symbol.spelt(text):
        raise _Unfit(f"{_shown(text)} could be {' or '.join(matches[:8])}")
    return matches[0] if len(matches) == 1 and not _PLAIN.fullmatch(text) else text


def with_point(text: str, decimal: str | None) -> str:
    """Settle `1,234` by the decimal mark of its table: "." or ",".

    Among decimal commas, it is `1.234` that could be either, unless points are known to group digits too: ",.".
    Where either mark may be the decimal one, "?", both are in doubt.
    """
    if not decimal or not (either := _EITHER.match(text)):
        return text
    if either["mark"] == ",":
        return text if decimal == "?" else text.replace(",", "" if decimal == "." else ".", 1)
    if decimal == ",.":
        return text.replace(".", "", 1)
    if decimal != ".":
        readings = f"{text.replace('.', ',')} or {text.replace('.', '')}"
        raise _Unfit(f"{_shown(text)} could be {readings} where commas may be decimal marks; write one of those")
    return text


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma, and perhaps with grouped digits. `1,234` is an `InputError`."""
    text = text.strip().replace("−", "-")
    if _AMBIGUOUS.fullmatch(text):
        raise _Unfit(f"{_shown(text)} could be {text.replace(',', '.')} or {text.replace(',', '')}; write one of those")
    if not _PLAIN.fullmatch(text) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped["group"], "")
    text = text.replace(",", ".")
    return float(text) if _PLAIN.fullmatch(text) else None


def _float(value: Any) -> float | None:
    if isinstance(value, str):
        return parse_number(value)
    if isinstance(value, int) and abs(value) > 1e308:
        return math.inf
    return float(value) if isinstance(value, int | float) else None


def _number(symbol: Symbol, value: Any) -> float:
    unit = f" {symbol.unit}" if symbol.unit else ""
    bare = fold(value).removesuffix(fold(symbol.unit or "")) if isinstance(value, str) else value
    number = None if isinstance(value, bool) else _float(bare)
    if number is None:
        raise _Unfit(f"{_shown(value)} is not a number" + f" in{unit}" * bool(unit))
    if not math.isfinite(number):
        raise _Unfit(f"{_shown(value)} is not a finite number")
    low, high = symbol.range or (number, number)
    if not low - TOLERANCE * max(1.0, abs(low)) <= number <= high + TOLERANCE * max(1.0, abs(high)):
        raise _Unfit(f"{number_text(number)} is outside its range, {number_text(low)} to {number_text(high)}{unit}")
    return number


def _degree(value: Any) -> float:
    if isinstance(value, str):
        if (truth := _TRUTHS.get(value.lower())) is not None:
            return truth
        if (graded := _GRADED.fullmatch(value[:100])) and graded[1].lower() in _TRUTHS:
            sureness = _degree(graded[2])
            return sureness if _TRUTHS[graded[1].lower()] else 1.0 - sureness
    percent = isinstance(value, str) and value.endswith("%")
    if (number := _float(value[:-1] if percent else value)) is None:
        raise _Unfit(f"{_shown(value)} is not yes, no, unknown, or a degree such as 0.7 or 70%")
    degree = number / 100 if percent else number
    if not -TOLERANCE <= degree <= 1 + TOLERANCE:
        advice = f"; for a percentage write {number_text(number)}%" if 1 < number <= 100 and not percent else ""
        raise _Unfit(f"{_shown(value)} is not a degree from 0 to 1{advice}")
    return min(1.0, max(0.0, degree))


def _value(symbol: Symbol, word: Any, prefixes: bool) -> str:
    """The declared value that a word, number or boolean stands for."""
    word = _plain(word)
    if isinstance(word, str):
        word = word.strip('"')
        if spelt := symbol.spelt(_complete(symbol, word) if prefixes else word):
            return spelt
    if alike := _alike(symbol, word):
        return alike
    advice = suggestion(str(word), symbol.values, "they are")
    if symbol.open and not symbol.arity:
        advice += " (answer unknown for one that is not listed)"
    raise _Unfit(f"{_shown(word)} is not one of its values; {advice}")


class _Numerals(NamedTuple):
    """Those of a choice's values that stand for numbers, by their numbers."""

    digits: Mapping[float | None, list[str]]
    truths: Mapping[float | None, list[str]]
    whole: bool
    """Whether none of the values in `digits` has a fraction."""


@lru_cache(maxsize=256)
def _numerals(symbol: Symbol) -> _Numerals:
    digits: dict[float | None, list[str]] = {}
    truths: dict[float | None, list[str]] = {}
    for value in symbol.values:
        if _PLAIN.fullmatch(value):
            digits.setdefault(float(value), []).append(value)
        elif len(value) > 1 and value.lower() in _TRUTHS:
            truths.setdefault(_TRUTHS[value.lower()], []).append(value)
    return _Numerals(digits, truths, not any(_fraction(value) for values in digits.values() for value in values))


def _fraction(numeral: str) -> str:
    """The digits after the decimal mark. A lone 0 does not count."""
    digits = numeral.replace(",", ".").partition(".")[2]
    return "" if digits == "0" else digits


def _alike(symbol: Symbol, word: Any) -> str | None:
    """The one value that a word is another spelling of: spreadsheets turn 1 into 1.0, and yes into TRUE.

    Among values with fractions every written digit counts, since `250.1` and `250.10` are two codes.
    """
    truth = float(word) if isinstance(word, bool) else _TRUTHS.get(word.lower()) if isinstance(word, str) else None
    number, numerals = truth if truth is not None else _float(word), _numerals(symbol)
    alike = numerals.digits.get(number, [])
    if isinstance(word, str) and truth is None and not numerals.whole:
        alike = [value for value in alike if _fraction(value) == _fraction(word)]
    if truth is not None and not isinstance(word, bool) and len(word) == 1:
        alike = []
    if truth is not None or all(value.lower() in _TRUTHS for value in symbol.values):
        alike = numerals.truths.get(number, alike)
    if len(alike) == 1 and (truth is None or isinstance(word, bool) or len(symbol.values) == 2):
        return alike[0]
    return None


def _open_choice(symbol: Symbol, word: str | float) -> Answer:
    """A choice that does not list all its values. Any other may as well be a slip, so it is unknown, and never "no"."""
    with suppress(_Unfit):
        if isinstance(word, str) and word.endswith("%"):
            return _choice(symbol, word, False)
        if alike := _alike(symbol, word):
            return ((alike, 1.0),)
    return None


def _choice(symbol: Symbol, value: Any, prefixes: bool) -> Answer:
    pairs: Sequence[tuple[Any, Any]] = [(value, 1.0)]
    if isinstance(value, Mapping):
        pairs = list(value.items())
    elif isinstance(value, list | tuple | set | frozenset):
        pairs = [item if isinstance(item, tuple) and len(item) == 2 else (item, 1.0) for item in value]
    elif isinstance(value, str) and len(value) < 2000 and not symbol.spelt(value) and _float(value) is None:
        listed = _LISTED.finditer(value[1:-1] if value[0] + value[-1] in ("{}", "[]") else value)  # as JSON has them
        pairs = [(m[0].strip(" ,;"), 1.0) if symbol.spelt(m[0].strip(" ,;")) else (m[1], m[2] or 1.0) for m in listed]
        pairs = pairs or [(value, 1.0)]
    degrees: dict[str, float] = {}
    for word, degree in pairs:
        if (spelt := _value(symbol, word, prefixes)) in degrees:
            raise _Unfit(f"the value `{spelt}` is given twice")
        degrees[spelt] = _degree(_plain(degree))
    return tuple(degrees.items())


def spread(symbol: Symbol, answer: Answer) -> list[float]:
    """An answer as the inputs of a program: one number, or one for each value of a choice. Unknown is NaN."""
    if isinstance(answer, tuple):
        degrees = dict(answer)
        return [degrees.get(value, 0.0) for value in symbol.values]
    return [math.nan if answer is None else answer] * (len(symbol.values) or 1)


def answer_text(symbol: Symbol, answer: Answer) -> str:
    """An answer as a person would type it."""
    if answer is None:
        return "unknown"
    if isinstance(answer, tuple):
        parts = [value if degree == 1 else f"{value} {degree * 100:.14g}%" for value, degree in answer]
        return ", ".join(parts) or f"{symbol.values[0]} 0%"
    if symbol.kind == "number":
        return f"{number_text(answer)} {symbol.unit or ''}".rstrip()
    return {0.0: "no", 1.0: "yes"}.get(answer, f"{answer * 100:.14g}%")
