"""Where the keys of a case go among a plan's inputs, so that plain answers are read in place."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeAlias

from ...language.model import Model, Symbol
from ..atoms import GroundAtom

_PLAIN = (int, str, float, date, type(None))
NO_NUMBERS = 1.0, 0.0
"""Bounds that no number lies within."""
_Place: TypeAlias = tuple[int, float, float, slice, Mapping[Any, list[float]], bool]
"""An input's offset, its type's `bounds`, all its offsets, its `usual` answers, and whether it takes fractions."""


class Layout:
    def __init__(
        self,
        model: Model,
        keys: Iterable[tuple[str, GroundAtom]],
        offsets: Mapping[GroundAtom, int],
        blank: Sequence[float],
    ) -> None:
        self._blank = list(blank)
        self._inputs: dict[str, tuple[Symbol, str]] = {}
        self._places: dict[str, _Place] = {}
        for key, atom in keys:
            symbol = model.symbols[atom.name]
            width = symbol.type.width
            if (offset := offsets.get(atom)) is None:  # no goal needs it, but its answer is still checked
                offset = len(self._blank)
                self._blank += [0.0] * width
            self._inputs[key] = symbol, str(atom)
            self._places[key] = (
                offset,
                *(symbol.type.bounds or NO_NUMBERS),
                slice(offset, offset + width),
                symbol.type.usual,
                not symbol.type.is_whole,
            )

    def read(self, given: dict[str, Any]) -> list[float] | None:
        """The plan's inputs, or None if a key is spelt another way or an answer is a collection."""
        places, inputs = self._places, self._blank.copy()
        try:
            for key in given:
                offset, low, high, span, usual, fractions = places[key]
                if type(answer := given[key]) is float and low <= answer <= high and (fractions or not answer % 1):
                    inputs[offset] = answer
                elif type(answer) is int and low <= answer <= high:
                    inputs[offset] = float(answer)
                elif answer in usual:
                    inputs[span] = usual[answer]
                elif isinstance(answer, float) and (
                    low <= answer <= high and fractions if answer == answer else low < high
                ):
                    inputs[offset] = float(answer)  # numpy's, or NaN for unknown
                elif isinstance(answer, _PLAIN):
                    symbol, label = self._inputs[key]
                    if getattr(read := symbol.read(answer, label), "offset", None) is not None:
                        return None  # a time with an offset from UTC must agree with the case's other times
                    inputs[span] = symbol.type.spread(read)
                else:
                    return None
        except (KeyError, TypeError):
            return None
        return inputs
