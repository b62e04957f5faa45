"""A centroid written as a program of the terms' levels, so that one statement of it serves cases and columns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..program.codegen import generate_function
from ..program.instructions import ZERO, Program, Slot
from ..program.primitives import Routine
from ..program.vector import VectorProgram


class _Compiled(NamedTuple):
    scalar: Callable[..., float]
    vector: VectorProgram

    def column(self, *operands: Any) -> Any:
        levels = np.broadcast_arrays(*operands)
        return self.vector.run(levels, len(levels[0]))[0]


class Sums:
    """The area of the joined terms, and its moment about `origin`, gathered part by part."""

    def __init__(self, terms: int, origin: float) -> None:
        self.program, self._origin = Program(), origin
        self.levels = [self.program.leaf("option", term) for term in range(terms)]  # as options, they are mostly 0
        self._area = self._moment = ZERO

    def polynomial(self, x: Slot, coefficients: Sequence[float]) -> Slot:
        """x × (c0 + x × (c1 + …))."""
        program, result = self.program, ZERO
        for coefficient in reversed(coefficients):
            result = program.emit("scale", x, program.emit("add", result, program.constant(coefficient)))
        return result

    def add(self, area: Slot, moment: Slot) -> None:
        self._area = self.program.emit("add", self._area, area)
        self._moment = self.program.emit("add", self._moment, moment)

    def centroid(self, scalar: Callable[..., float] | None = None) -> Routine:
        """`scalar` is a quicker way to the same number for one case."""
        program = self.program
        place = program.emit("add", program.emit("div", self._moment, self._area), program.constant(self._origin))
        return _Compiled(scalar or generate_function(program, len(self.levels), place), VectorProgram(program, [place]))
