"""What every type of value provides. Other code asks a type what it can do, never which type it is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

from ...errors import InputError
from ..syntax.words import fold
from .spellings import PLAIN_NUMBER, UNKNOWN_WORDS, plain, shown, with_point
from .units import Conversion

Answer: TypeAlias = float | tuple[tuple[str, float], ...] | None
"""A number or degree, a choice's values with their degrees, or None for unknown."""


@dataclass(frozen=True, eq=False)
class ValueType(ABC):
    """The type of one declared name. Rules use it as a condition, as a quantity, or by its `values`."""

    values: tuple[str, ...] = ()
    """What it can be, if each of those has a degree of its own."""
    range: tuple[float, float] | None = None
    unit: str | None = None
    open: bool = False
    """Whether there are values that it does not list."""
    aliases: tuple[tuple[str, str], ...] = ()
    """Other spellings of its values, each with its value."""
    units: tuple[tuple[str, float], ...] = ()
    """Other units, each with what one of it is in `unit`."""
    exclusive: bool = False
    """Whether the degrees of its values add up to at most 1."""

    kind: ClassVar[str]
    """Its name in messages, in JSON and in Python."""
    keyword: ClassVar[str]
    """How a declaration begins it."""
    example: ClassVar[str] = ""
    """What may follow the keyword."""
    is_condition: ClassVar[bool] = False
    """Whether it is one degree, and so can stand alone in a premise."""
    is_quantity: ClassVar[bool] = False
    """Whether it is one number, and so can be compared, stand in a formula and have terms."""
    is_whole: ClassVar[bool] = False
    """Whether it refuses fractions, even within `bounds`."""
    is_date: ClassVar[bool] = False
    """Whether its number is a moment, which only compares with others and stands in `days` and its like."""
    clock_words: ClassVar[tuple[str, ...]] = ()
    """The defaults that are read when a case is, such as `today`."""
    plain_dtypes: ClassVar[str] = ""
    """The kinds of numpy array whose numbers are answers as they stand, within `bounds`."""

    @property
    def width(self) -> int:
        """How many of a program's inputs an answer fills."""
        return 1

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The numbers that are answers as they stand. Cases and columns take those without calling `read`."""
        return None

    @property
    def words(self) -> tuple[str, ...]:
        """The answers that are words."""
        return ()

    @property
    @abstractmethod
    def prompt(self) -> str:
        """What a question says that it accepts."""

    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of an answer in its plain form, or null for unknown."""

    @abstractmethod
    def _read_known(self, value: Any, typed: bool) -> Answer: ...

    @abstractmethod
    def _known_text(self, answer: Any) -> str: ...

    def read(self, raw: Any, typed: bool = False, decimal: str | None = None) -> Answer:
        """An answer from a Python or numpy value, or from text; or an `InputError`.

        In what is being `typed`, the start of a word will do. `decimal` is the decimal mark of the table, if known.
        """
        if isinstance(value := plain(raw), str):
            value = with_point(value, decimal)
            value = self._completed(value) if typed else value
            if value.lower() in UNKNOWN_WORDS:
                return None
        return None if value is None else self._read_known(value, typed)

    def in_unit(self, written: str) -> Conversion:
        """From numbers in some unit to the declared one."""
        raise InputError("it has no unit", code="bad-unit")

    def _completed(self, text: str) -> str:
        if text.lower() in UNKNOWN_WORDS:  # `NA` is not the start of `nasal`
            return text
        matches = [word for word in (*self.words, "unknown") if fold(word).startswith(fold(text))]
        if len(matches) > 1 and fold(text) not in map(fold, matches):
            raise InputError(f"{shown(text)} could be {' or '.join(matches[:8])}", code="ambiguous-answer")
        return matches[0] if len(matches) == 1 and not PLAIN_NUMBER.fullmatch(text) else text

    def as_json(self, answer: Answer) -> Any:
        """An answer in the form that `schema` describes and `read` takes back, as a trace holds it."""
        if isinstance(answer, tuple):
            return dict(answer)
        return answer if answer is None or self.bounds else self.text(answer)

    def as_default(self, answer: Answer) -> float | str | None:
        """An answer as a declaration holds it, or None if it cannot be a default."""
        default: float | str | None = self.as_json(answer)
        return default

    def text(self, answer: Answer) -> str:
        """An answer as a person would type it."""
        return "unknown" if answer is None else self._known_text(answer)

    def conversion(self, answer: Answer) -> str | None:
        """If an answer was given in another unit, how it was read: `121 lb = 54.8847 kg`."""
        return None

    def spread(self, answer: Answer) -> list[float]:
        """An answer as `width` inputs of a program. Unknown is NaN."""
        return [answer if isinstance(answer, float) else math.nan] * self.width

    @cached_property
    def usual(self) -> Mapping[Any, list[float]]:
        """The commonest answers that are not numbers, read and spread beforehand."""
        return {raw: self.spread(self.read(raw)) for raw in self._usual_answers()}

    def _usual_answers(self) -> tuple[Any, ...]:
        return (None,)
