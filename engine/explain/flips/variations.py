"""Running many variations of one case side by side, in memory that does not grow with their number."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import Routine
from ...calculus.program.vector import VectorProgram
from ...inference.atoms import GroundAtom
from ...inference.evaluation import Evaluation
from ...language.types.value_type import Answer

Trial: TypeAlias = tuple[tuple[GroundAtom, Answer], ...]
"""Some answers that take the place of the case's own. None of them is unknown."""
_BATCH = 2048


class Variations:
    def __init__(self, evaluation: Evaluation) -> None:
        self._plan = evaluation.plan
        # Inputs that hold the same number share a column, until a trial changes one of them.
        self._numbers, kinds = np.unique(np.array(evaluation.inputs, float), return_inverse=True)
        self._kinds: list[int] = kinds.tolist()
        self._programs: dict[tuple[Slot, ...], VectorProgram] = {}

    def _program(self, slots: tuple[Slot, ...]) -> VectorProgram:
        """A search ends too soon to repay compiling, unless it has a loop to run for each trial, such as a centroid."""
        if slots not in self._programs:
            program = self._plan.program
            has_loops = any(isinstance(program.instructions[slot][0], Routine) for slot in program.needed(slots))
            self._programs[slots] = self._plan.vector(slots) if has_loops else VectorProgram(program, slots, (), False)
        return self._programs[slots]

    def run(self, trials: Sequence[Trial], slots: Sequence[Slot]) -> Any:
        """A row for each slot, with a column for each trial."""
        program = self._program(tuple(slots))
        batches = (trials[start : start + _BATCH] for start in range(0, len(trials), _BATCH))
        return np.hstack([np.array(program.run(self._columns(batch), len(batch))) for batch in batches])

    def _columns(self, trials: Sequence[Trial]) -> list[Any]:
        unchanged = list(np.broadcast_to(self._numbers[:, None], (len(self._numbers), len(trials))))
        columns = [unchanged[kind] for kind in self._kinds]
        changes: dict[GroundAtom, dict[int, Answer]] = defaultdict(dict)
        for row, trial in enumerate(trials):
            for atom, answer in trial:
                changes[atom][row] = answer
        for atom, answers in changes.items():
            offset, values = self._plan.offsets[atom], self._plan.model.symbols[atom.name].values
            places = {value: place for place, value in enumerate(values, offset)}
            rows, cleared = list(answers), {}
            for place in places.values():  # a new answer takes away what each value of a choice had
                if (kind := self._kinds[place]) not in cleared:
                    cleared[kind] = _changed(columns[place], rows, 0.0)
                columns[place] = cleared[kind]
            cells: dict[int, dict[int, Any]] = defaultdict(dict)
            for row, answer in answers.items():
                if isinstance(answer, tuple):
                    for value, degree in answer:
                        cells[places[value]][row] = degree
                else:
                    cells[offset][row] = answer
            for place, own in cells.items():
                columns[place] = _changed(columns[place], list(own), list(own.values()))
        return columns


def _changed(column: Any, rows: list[int], numbers: float | list[float]) -> Any:
    column = column.copy()
    column[rows] = numbers
    return column
