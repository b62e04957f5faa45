"""`yes/no`: a degree from 0 to 1."""

import re
from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError
from ..syntax.words import number_text
from .spellings import AMOUNT, TRUTHS, as_float, percent_text, shown
from .value_type import ValueType

_GRADED = re.compile(rf"([A-Za-z]+)[\s:=]+({AMOUNT})")


def read_degree(value: Any) -> float:
    """From `yes`, `n`, True, 0.7, `70%` or `no 70%`."""
    if isinstance(value, str):
        if (truth := TRUTHS.get(value.lower())) is not None:
            return float(truth)
        if (graded := _GRADED.fullmatch(value)) and graded[1].lower() in TRUTHS:
            sureness = read_degree(graded[2])
            return sureness if TRUTHS[graded[1].lower()] else 1.0 - sureness
    percent = isinstance(value, str) and value.endswith("%")
    if (number := as_float(value[:-1] if percent else value)) is None:
        raise InputError(f"{shown(value)} is not yes, no, unknown, or a degree such as 0.7 or 70%", code="bad-answer")
    degree = number / 100 if percent else number
    if not -TOLERANCE <= degree <= 1 + TOLERANCE:
        advice = f"for a percentage write {number_text(number)}%" if 1 < number <= 100 and not percent else ""
        raise InputError(f"{shown(value)} is not a degree from 0 to 1", advice, code="out-of-range")
    return min(1.0, max(0.0, degree))


class YesNo(ValueType):
    kind = keyword = "yes/no"
    is_condition = True
    plain_dtypes = "biuf"
    bounds = 0.0, 1.0
    words = "yes", "no"
    prompt = "yes, no, or a degree such as 70%"

    def schema(self) -> dict[str, Any]:
        return {"type": ["boolean", "number", "null"], "minimum": 0, "maximum": 1}

    def _read_known(self, value: Any, typed: bool) -> float:
        return read_degree(value)

    def _known_text(self, answer: float) -> str:
        return {0.0: "no", 1.0: "yes"}.get(answer) or percent_text(answer)

    def _usual_answers(self) -> tuple[Any, ...]:
        return None, True, False, *self.words
