"""Where the keys of a case go among a plan's inputs, so that plain answers are read in place."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ...language.model import Model, Symbol
from ..answers import read_answer, spread
from ..atoms import Statement

_MOST_VALUES = 200
_TRUTHS: dict[Any, list[float]] = {"yes": [1.0], True: [1.0], "no": [0.0], False: [0.0], None: [math.nan]}
_PLAIN = (int, str, float, type(None))
_Place: TypeAlias = tuple[int, float, float, slice, dict[Any, list[float]]]
"""An input's offset, its `plain_range`, all its offsets, and its `usual_answers`."""


def plain_range(symbol: Symbol) -> tuple[float, float]:
    """The numbers that are taken as they are. For a choice there are none."""
    if symbol.kind == "number":
        return symbol.range or (-sys.float_info.max, sys.float_info.max)
    return (0.0, 1.0) if symbol.kind == "yes/no" else (1.0, 0.0)


def usual_answers(symbol: Symbol) -> dict[Any, list[float]]:
    """What the usual answers other than numbers come to, as a plan's inputs."""
    if symbol.kind == "yes/no":
        return _TRUTHS
    listed = symbol.values if len(symbol.values) <= _MOST_VALUES else ()
    return {None: spread(symbol, None), **{value: spread(symbol, ((value, 1.0),)) for value in listed}}


class Layout:
    def __init__(
        self,
        model: Model,
        keys: Iterable[tuple[str, Statement]],
        offsets: Mapping[Statement, int],
        blank: Sequence[float],
        usual: Callable[[Symbol], dict[Any, list[float]]],
    ) -> None:
        self._blank = list(blank)
        self._inputs: dict[str, tuple[Symbol, Statement]] = {}
        self._places: dict[str, _Place] = {}
        for key, statement in keys:
            symbol = model.symbols[statement.name]
            width = len(symbol.values) or 1
            if (offset := offsets.get(statement)) is None:  # no goal needs it, but its answer is still checked
                offset = len(self._blank)
                self._blank += [0.0] * width
            self._inputs[key] = symbol, statement
            self._places[key] = (offset, *plain_range(symbol), slice(offset, offset + width), usual(symbol))

    def read(self, given: dict[str, Any]) -> list[float] | None:
        """The plan's inputs, or None if a key is spelt another way or an answer is a collection."""
        places, inputs = self._places, self._blank.copy()
        try:
            for key in given:
                offset, low, high, span, usual = places[key]
                if type(answer := given[key]) is float and low <= answer <= high:
                    inputs[offset] = answer
                elif type(answer) is int and low <= answer <= high:
                    inputs[offset] = float(answer)
                elif answer in usual:
                    inputs[span] = usual[answer]
                elif isinstance(answer, float) and (low <= answer <= high or (answer != answer and low < high)):
                    inputs[offset] = float(answer)  # numpy's, or NaN for unknown
                elif isinstance(answer, _PLAIN):
                    symbol, statement = self._inputs[key]
                    inputs[span] = spread(symbol, read_answer(symbol, answer, str(statement)))
                else:
                    return None
        except (KeyError, TypeError):
            return None
        return inputs
