"""`one of a, b, c`: a choice, in which each value has a degree of its own."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import Advice, InputError, nearest, suggestion
from ...phrases import listed
from ..syntax.words import fold
from .spellings import AMOUNT, PLAIN_NUMBER, TRUTHS, as_float, percent_text, plain, shown
from .value_type import Answer, ValueType
from .yes_no import read_degree

LISTED = re.compile(rf"\s*([^,;]+?)(?:([\s:=]+)({AMOUNT}))?\s*(?:[,;]|$)")
_ONE_NAME = re.compile(r'"[^"]*"')
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
_JOINT = re.compile(r"[\s_-]")
_MOST_PROMPTED = 30
_MOST_USUAL = 200
_LEAST_INEXACT = 2**53
"""From here on, several whole numbers share one float."""
WHOLE = 1 + 1e-14
"""The most that the degrees of an exclusive choice add up to, with room for their rounding."""


class _Numerals(NamedTuple):
    """Those of a choice's values that stand for numbers, by their numbers."""

    digits: Mapping[float | None, list[str]]
    truths: Mapping[float | None, list[str]]
    whole: bool
    """Whether none of the values in `digits` has a decimal point."""


def is_more_than_whole(answer: Answer) -> bool:
    """Whether an answer gives a choice values whose degrees add up to more than 100%."""
    return isinstance(answer, tuple) and math.fsum(degree for _, degree in answer) > WHOLE


def _is_slip(text: str, value: str) -> bool:
    """Whether a text is nearly a value. `E11.8` and `type B` are not nearly `E11.9` and `type A`."""
    ours, theirs = (" ".join(_LONG_WORD.findall(fold(phrase))) for phrase in (text, value))
    if ours == theirs:
        return _JOINT.sub("", fold(text)) == _JOINT.sub("", fold(value))
    return sorted(ours) == sorted(theirs) or nearest(ours, [theirs], 0.8) is not None


class OneOf(ValueType):
    kind, keyword, example = "choice", "one of", "a, b"

    @property
    def width(self) -> int:
        return len(self.values)

    @property
    def words(self) -> tuple[str, ...]:
        return self.values

    @property
    def prompt(self) -> str:
        return listed(self.values, _MOST_PROMPTED, "or")

    def schema(self) -> dict[str, Any]:
        value = {"type": "string"} if self.open else {"enum": [*self.values, *dict(self.aliases)]}
        degree = {"type": "number", "minimum": 0, "maximum": 1}
        degrees = {"type": "object", "propertyNames": {"enum": list(self.values)}, "additionalProperties": degree}
        return {"anyOf": [value, degrees | {"minProperties": 1}, {"type": "null"}]}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(alias): value for alias, value in self.aliases} | {fold(value): value for value in self.values}

    def _spelt(self, word: str) -> str | None:
        return self._spellings.get(fold(word))

    def read(self, raw: Any, typed: bool = False, decimal: str | None = None) -> Answer:
        """A declared value wins over any other reading, even if it is spelt `NA`."""
        if isinstance(word := plain(raw), str) and (value := self._spelt(word) or self._spelt(word.strip('"'))):
            return ((value, 1.0),)
        return super().read(word, typed, decimal)

    def _read_known(self, value: Any, typed: bool) -> Answer:
        try:
            return self._degrees(value, typed)
        except InputError as error:
            if not self.open or typed or not isinstance(value, str | int | float):
                raise
            text, meant = str(value), error.advice.meant
            if text[0] == text[-1] == '"' or (error.code == "unknown-value" and not (meant and _is_slip(text, meant))):
                return None  # never "no": nothing is known of a value that is not listed
            raise

    def _degrees(self, value: Any, typed: bool) -> Answer:
        pairs: Sequence[tuple[Any, Any]] = [(value, 1.0)]
        if isinstance(value, Mapping):
            pairs = list(value.items())
        elif isinstance(value, list | tuple | set | frozenset):
            pairs = [item if isinstance(item, tuple) and len(item) == 2 else (item, 1.0) for item in value]
        elif isinstance(value, str) and len(value) < 2000 and not self._spelt(value) and as_float(value) is None:
            items = LISTED.finditer(value[1:-1] if value[0] + value[-1] in ("{}", "[]") else value)  # as in JSON
            if not (self.open and _ONE_NAME.fullmatch(value)):
                pairs = [self._with_degree(item) for item in items] or pairs
        if not pairs:
            raise InputError(f"{shown(value)} holds no value", "give one, or unknown", code="bad-answer")
        degrees: dict[str, float] = {}
        for word, degree in pairs:
            if (spelt := self._value(plain(word), typed)) in degrees:
                raise InputError(f"the value `{spelt}` is given twice", code="duplicate")
            degrees[spelt] = read_degree(plain(degree))
        answer = tuple(degrees.items())
        if self.exclusive and is_more_than_whole(answer):
            message = f"its values exclude each other, and {self._known_text(answer)} add up to more than 100%"
            raise InputError(message, "give one value, or share 100% between them", code="bad-answer")
        return answer

    @cached_property
    def _numbers_in_values(self) -> set[str]:
        return {word for value in self.values for word in value.split() if PLAIN_NUMBER.fullmatch(word)}

    def _with_degree(self, item: re.Match[str]) -> tuple[str, str | float]:
        """A number after a mere space is no degree where it could be a value or part of one: `2 1`, `type 1`."""
        word, joint, degree = item.groups()
        whole, numbers = item[0].strip(" ,;"), self._numbers_in_values
        if degree is None or self._spelt(whole):
            return whole.strip(), 1.0
        could_be_name = degree.strip() in numbers or (degree.strip().isdecimal() and (self.open or numbers))
        return (" ".join(whole.split()), 1.0) if joint.isspace() and could_be_name else (word, degree)

    def _value(self, word: Any, typed: bool) -> str:
        """The declared value that a word, number or boolean stands for."""
        if isinstance(word, str):
            word = word.strip('"')
            if spelt := self._spelt(self._completed(word) if typed else word):
                return spelt
        if alike := self._alike(word):
            return alike
        if type(word) in (int, float) and len(codes := self._numerals.digits.get(word, ())) > 1:
            message = f"{shown(word)} could be {' or '.join(codes)}"
            raise InputError(message, "give the codes as text", code="ambiguous-answer")
        advice = suggestion(str(word), self.values, "they are")
        if self.open:
            otherwise = "answer unknown for one that is not listed" if typed else "if it is right, put it in quotes"
            advice = Advice(f"{advice} ({otherwise})", advice.meant)
        raise InputError(f"{shown(word)} is not one of its values", advice, code="unknown-value")

    @cached_property
    def _numerals(self) -> _Numerals:
        digits: dict[float | None, list[str]] = {}
        truths: dict[float | None, list[str]] = {}
        for value in self.values:
            if PLAIN_NUMBER.fullmatch(value):
                digits.setdefault(float(value), []).append(value)
            elif len(value) > 1 and value.lower() in TRUTHS:
                truths.setdefault(TRUTHS[value.lower()], []).append(value)
        return _Numerals(digits, truths, not any("." in value for values in digits.values() for value in values))

    def _alike(self, word: Any) -> str | None:
        """The one value that a word is another spelling of: spreadsheets turn 1 into 1.0, and yes into TRUE.

        Among values with a decimal point every written digit counts: `250.1` is not `250.10`, nor `38.9` `038.9`.
        """
        truth = word if isinstance(word, bool) else TRUTHS.get(word.lower()) if isinstance(word, str) else None
        number = truth if truth is not None else as_float(word)
        alike = self._numerals.digits.get(number, [])
        if alike and number and abs(number) >= _LEAST_INEXACT:
            return self._spelt(str(word)) if isinstance(word, int) else None
        if isinstance(word, str) and truth is None and not self._numerals.whole:
            alike = [value for value in alike if word.replace(",", ".") in (value, f"{value}.0")]
        if truth is not None and not isinstance(word, bool) and len(word) == 1:
            alike = []
        if truth is not None or all(value.lower() in TRUTHS for value in self.values):
            alike = self._numerals.truths.get(number, alike)
        if len(alike) == 1 and (truth is None or isinstance(word, bool) or len(self.values) == 2):
            return alike[0]
        return None

    def as_default(self, answer: Answer) -> str | None:
        return answer[0][0] if isinstance(answer, tuple) and [degree for _, degree in answer] == [1] else None

    def spread(self, answer: Answer) -> list[float]:
        if not isinstance(answer, tuple):
            return super().spread(None)
        degrees = dict(answer)
        return [degrees.get(value, 0.0) for value in self.values]

    def _known_text(self, answer: Sequence[tuple[str, float]]) -> str:
        parts = [value if degree == 1 else f"{value} {percent_text(degree)}" for value, degree in answer]
        return ", ".join(parts)

    def _usual_answers(self) -> tuple[Any, ...]:
        return None, *(self.values if len(self.values) <= _MOST_USUAL else ())
