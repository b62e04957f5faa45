"""`whole number`: a count, or a grade."""

from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError
from ..syntax.words import number_text
from .number import Numeric


class WholeNumber(Numeric):
    kind = keyword = "whole number"
    is_whole = True

    @property
    def prompt(self) -> str:
        if self.range:
            return f"a whole number, {super().prompt}"
        return f"a whole number, in {self.unit}" if self.unit else "a whole number"

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": ["integer", "null"]}

    def _read_known(self, value: Any, typed: bool) -> float:
        number = super()._read_known(value, typed)
        if abs(number - (whole := float(round(number)))) > TOLERANCE * min(max(1.0, abs(number)), 1e6):
            raise InputError(f"{number_text(number)} is not a whole number", code="bad-answer")
        return number if number == whole else whole
