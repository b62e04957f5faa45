"""Running a program on some variations of a case. A small job stays in plain Python, which spares importing numpy."""

from array import array
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from ...calculus.program.instructions import INPUTS, Program, Slot
from ...calculus.program.primitives import scalar_function

_MOST_PLAIN_WORK = 400_000
"""Instructions times rows. Plain Python does this much in about the time that numpy takes to import."""


def run_columns(
    program: Program, outputs: Sequence[Slot], columns: Mapping[int, Sequence[float]], rows: int
) -> "list[array[float]]":
    """A column for each output, from a column for each input that the outputs need."""
    order = program.needed(outputs)
    if len(order) * rows > _MOST_PLAIN_WORK:
        import numpy as np

        from ...calculus.program.vector import VectorProgram

        inputs = [np.array(columns.get(index, ()), float) for index in range(max(columns, default=-1) + 1)]
        return [array("d", column.tobytes()) for column in VectorProgram(program, outputs).run(inputs, rows)]
    values: dict[Slot, Any] = {}
    for slot in order:
        operation, *operands = program.instructions[slot]
        if slot in program.constants:
            values[slot] = list(repeat(program.constants[slot], rows))
        elif operation in INPUTS:
            values[slot] = columns[operands[0]]
        else:
            function = scalar_function(operation) if isinstance(operation, str) else operation.scalar
            values[slot] = list(map(function, *(values[operand] for operand in operands)))
    return [array("d", values[slot]) for slot in outputs]
