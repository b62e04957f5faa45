"""`number`, with a range and a unit if it declares them."""

import math
import sys
from typing import Any
from unicodedata import normalize

from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError
from ..syntax.words import number_text
from .spellings import as_float, is_same_unit, shown
from .value_type import ValueType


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
        if self.range:
            low, high = (f"−{number_text(-end)}" if end < 0 else number_text(end) for end in self.range)
            return f"{low} to {high} {self.unit or ''}".rstrip()
        return f"a number, in {self.unit}" if self.unit else "a number"

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "null"], **dict(zip(("minimum", "maximum"), self.range or (), strict=False))}

    def _read_known(self, value: Any, typed: bool) -> float:
        bare = value
        if self.unit and isinstance(value, str):
            text, unit = normalize("NFC", value), normalize("NFC", self.unit)
            if (written := text[-len(unit) :]) == unit or is_same_unit(written, unit):
                bare = text.removesuffix(written)
        if (number := None if isinstance(value, bool) else as_float(bare)) is None:
            wanted = f"a number in {self.unit}" if self.unit else "a number"
            raise InputError(f"{shown(value)} is not {wanted}", code="bad-answer")
        if not math.isfinite(number):
            raise InputError(f"{shown(value)} is not a finite number", code="bad-answer")
        low, high = self.range or (number, number)
        if not low - TOLERANCE * max(1.0, abs(low)) <= number <= high + TOLERANCE * max(1.0, abs(high)):
            message = f"{number_text(number)} is outside its range, {number_text(low)} to {self.text(high)}"
            raise InputError(message, code="out-of-range")
        return number

    def _known_text(self, answer: float) -> str:
        return f"{number_text(answer)} {self.unit or ''}".rstrip()
