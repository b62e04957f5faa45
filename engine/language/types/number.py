"""`number`, with a range and units if it declares them."""

import math
import re
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError
from ...phrases import listed
from ..syntax.words import number_text
from .spellings import DecimalMark, as_float, plain, shown
from .units import CURRENCIES, POINT_CURRENCIES, Conversion, conversion, is_part_of, is_spelling_of, with_unit
from .value_type import Answer, ValueType

_NUMBER = r"[+\-−]?(?:\d+(?:[.,' \u00a0\u202f]\d+)*|\.\d+)(?:[eE][+-]?\d+)?"
_WITH_UNIT = re.compile(rf"({_NUMBER})\s*(\S.{{0,40}})")
_IN_TWO_UNITS = re.compile(r"(\d+)\s*([a-z]{1,8}|['′’])[\s,]*(\d+(?:\.\d+)?)\s*([^\d/]{1,8})", re.IGNORECASE)
"""`5 ft 10 in`, `11 st 4 lb`, `1 yr 6 mo`."""


class Converted(float):
    """An answer that was given in another unit."""

    written: str


class Numeric(ValueType):
    kind = keyword = "number"
    example = "0..10"
    is_quantity = True
    plain_dtypes = "iuf"

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or (-sys.float_info.max, sys.float_info.max)

    @property
    def prompt(self) -> str:
        others = f", or add the unit {listed([unit for unit, _ in self.units], last='or')}" if self.units else ""
        if self.range:
            low, high = (f"−{number_text(-end)}" if end < 0 else number_text(end) for end in self.range)
            start = with_unit(low, self.unit) if self.unit in CURRENCIES else low
            return f"{start} to {with_unit(high, self.unit)}{others}"
        return f"a number, in {self.unit}{others}" if self.unit else "a number"

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "null"], **dict(zip(("minimum", "maximum"), self.range or (), strict=False))}

    def in_unit(self, written: str) -> Conversion:
        """From numbers in some unit to the declared one: by a factor that the rules give, or by their dimension."""
        return self._conversions(written)

    @cached_property
    def _conversions(self) -> Callable[[str], Conversion]:
        return lru_cache(32)(self._find_conversion)

    def _find_conversion(self, written: str) -> Conversion:
        declared = [(self.unit, 1.0), *self.units] if self.unit else []
        for unit, factor in sorted(declared, key=lambda pair: not is_spelling_of(written, pair[0])):
            if found := conversion(written, unit):
                return Conversion(found.factor * factor, found.offset * factor)
        units = listed([unit for unit in (self.unit, *dict(self.units)) if unit], last="or")
        message = f"{shown(written)} does not convert to {self.unit}" if self.unit else "it has no unit"
        raise InputError(message, f"give it in {units}" if units else "give the number alone", code="bad-unit")

    def read(self, raw: Any, typed: bool = False, decimal: str | None = None) -> Answer:
        if self.unit and isinstance(text := plain(raw), str) and not CURRENCIES.isdisjoint(text[:2]):
            sign, rest = ("", text) if text[0] in CURRENCIES else (text[0], text[1:])
            amount, per, period = rest[1:].partition("/")
            raw = f"{sign}{amount.strip()} {rest[0]}{per}{period}"
            decimal = DecimalMark.POINT if rest[0] in POINT_CURRENCIES else decimal or DecimalMark.EITHER
        return super().read(raw, typed, decimal)

    def _from_text(self, text: str) -> float | None:
        for unit in (self.unit, *dict(self.units)):  # a unit may itself begin with a digit, as `10^9/L` does
            if unit and text.endswith(unit) and (number := as_float(text.removesuffix(unit))) is not None:
                return self._converted(text, [(number, unit)])
        if (number := as_float(text)) is not None:
            return number
        if (both := _IN_TWO_UNITS.fullmatch(text)) and is_part_of(float(both[3]), both[4], both[2]):
            return self._converted(text, [(float(both[1]), both[2]), (float(both[3]), both[4])])
        if (one := _WITH_UNIT.fullmatch(text)) and (number := as_float(one[1])) is not None:
            return self._converted(text, [(number, one[2])])
        return None

    def _converted(self, text: str, amounts: list[tuple[float, str]]) -> float:
        try:
            conversions = [self.in_unit(unit) for _, unit in amounts]
        except InputError as error:
            raise InputError(f"{shown(text)} is not a number in {self.unit}", error.advice, code="bad-answer") from None
        if conversions == [Conversion()]:
            return amounts[0][0]
        total = sum(convert(number) for convert, (number, _) in zip(conversions, amounts, strict=True))
        number = Converted(f"{total:.14g}")  # 38, and not 38.00000000000006
        number.written = text
        return number

    def _read_known(self, value: Any, typed: bool) -> float:
        if self.unit and isinstance(value, str):
            number = self._from_text(value)
        else:
            number = None if isinstance(value, bool) else as_float(value)
        if number is None:
            wanted = f"a number in {self.unit}" if self.unit else "a number"
            raise InputError(f"{shown(value)} is not {wanted}", code="bad-answer")
        if not math.isfinite(number):
            raise InputError(f"{shown(value)} is not a finite number", code="bad-answer")
        if self.range and not self._is_in_range(number):
            low, high = self.range
            given = f"{shown(value)} is {self.text(number)}, which" if self.conversion(number) else number_text(number)
            fitting = (unit for unit, factor in self.units if self._is_in_range(number * factor))
            advice = next((f"if it is in {unit}, write {number_text(number)} {unit}" for unit in fitting), "")
            message = f"{given} is outside its range, {number_text(low)} to {self.text(high)}"
            raise InputError(message, "" if self.conversion(number) else advice, code="out-of-range")
        return number

    def _is_in_range(self, number: float) -> bool:
        low, high = self.bounds
        return low - TOLERANCE * max(1.0, abs(low)) <= number <= high + TOLERANCE * max(1.0, abs(high))

    def conversion(self, answer: Answer) -> str | None:
        return f"{answer.written} = {self.text(float(f'{answer:.6g}'))}" if isinstance(answer, Converted) else None

    def _known_text(self, answer: float) -> str:
        digits = number_text(answer)
        if self.unit in CURRENCIES and round(answer, 2) == answer and abs(answer) < 1e15:
            digits = format(answer + 0.0, ",.2f" if self.unit in POINT_CURRENCIES else ".2f").removesuffix(".00")
        return with_unit(digits, self.unit)
