"""Where the keys of a case go among a plan's inputs, so that plain answers are read in place."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..language.model import Model, Symbol
from .answers import read_answer, spread
from .statements import Statement

_PLAIN = (int, str, float, type(None))


class _Place(NamedTuple):
    offset: int
    low: float
    high: float
    """A number from `low` to `high` is taken as it is."""
    span: slice
    seen: dict[Any, list[float]]
    """The inputs for each of the usual answers met so far."""


class Layout:
    def __init__(
        self,
        model: Model,
        keys: Iterable[tuple[str, Statement]],
        offsets: Mapping[Statement, int],
        blank: Sequence[float],
    ) -> None:
        self._blank = list(blank)
        self._inputs: dict[str, tuple[Symbol, str]] = {}
        self._places: dict[str, tuple[Any, ...]] = {}
        for key, statement in keys:
            symbol = model.symbols[statement.name]
            width = len(symbol.values) or 1
            if (offset := offsets.get(statement)) is None:  # no goal needs it, but its answer is still checked
                offset = len(self._blank)
                self._blank += [0.0] * width
            anything = (-sys.float_info.max, sys.float_info.max)
            low, high = {"yes/no": (0.0, 1.0), "choice": (1.0, 0.0), "number": symbol.range or anything}[symbol.kind]
            self._inputs[key] = symbol, str(statement)
            # Python unpacks a plain tuple faster than a named one.
            self._places[key] = tuple(_Place(offset, low, high, slice(offset, offset + width), {}))

    def read(self, given: dict[str, Any]) -> list[float] | None:
        """The plan's inputs, or None if a key is spelt another way or an answer is a collection."""
        places, inputs = self._places, self._blank.copy()
        try:
            for key in given:
                offset, low, high, span, seen = places[key]
                if type(answer := given[key]) is float and low <= answer <= high:
                    inputs[offset] = answer
                elif type(answer) is int and low <= answer <= high:
                    inputs[offset] = float(answer)
                elif answer in seen:
                    inputs[span] = seen[answer]
                elif isinstance(answer, _PLAIN):
                    inputs[span] = self._spread(key, answer, seen)
                else:
                    return None
        except (KeyError, TypeError):
            return None
        return inputs

    def _spread(self, key: str, answer: Any, seen: dict[Any, list[float]]) -> list[float]:
        symbol, label = self._inputs[key]
        numbers = spread(symbol, read_answer(symbol, answer, label))
        if answer is None or answer in (("yes", "no", True, False) if symbol.kind == "yes/no" else symbol.values):
            seen[answer] = numbers
        return numbers
