"""The inputs below a goal, each with its answer and, if it is ordered, the places where something changes."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...calculus.program.instructions import ZERO, Slot
from ...calculus.shapes import corners
from ...inference.atoms import GroundAtom
from ...inference.cases.subjects import NO_OTHERS
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...language.types.date import Moment, read_date
from ...language.types.value_type import Answer
from ..crossings import MOST_SEARCHES, Gap, crossings
from .scales import Calendar, Scale
from .variations import Trial

_MOST_SOLVED = 100
_GRID = 32


class Survey:
    def __init__(
        self, evaluation: Evaluation, roots: Sequence[Step], run: Callable[[Sequence[Trial], Sequence[Slot]], Any]
    ) -> None:
        self._evaluation, self._symbols = evaluation, evaluation.plan.model.symbols
        self.answers: dict[GroundAtom, Answer] = {}
        self.scales: dict[GroundAtom, Scale] = {}
        """Those of the numbers, and of the yes/no answers that were given as a degree."""
        self.thinned = False
        """Whether some limits of a number were not looked for."""
        self._gaps: dict[Gap, None] = {}
        for step in descend(roots):
            self._note(step)
        numbers = [atom for atom, scale in self.scales.items() if scale.symbol.type.is_quantity]
        if self._gaps and numbers:
            grids = {atom: self.scales[atom].grid(_GRID) for atom in numbers[:_MOST_SOLVED]}
            gaps = dict.fromkeys(grids, list(self._gaps)[:_MOST_SOLVED])
            found = list(
                crossings(lambda answers, slots: run([(each,) for each in answers], slots).tolist(), gaps, grids)
            )
            self.thinned = max(len(numbers), len(self._gaps)) > _MOST_SOLVED or len(found) >= MOST_SEARCHES
            for atom, limit in found:
                self.scales[atom].landmarks.add(float(f"{limit:.8g}"))  # nobody could give a finer answer

    @cached_property
    def _dates(self) -> list[float]:
        case = self._evaluation.case
        series = (name for domain, name in case.subjects if domain.dates and name not in (NO_OTHERS, domain.unnamed))
        return [*(answer for answer in case.answers.values() if isinstance(answer, Moment)), *map(read_date, series)]

    def _state(self, step: Step, limits: Sequence[float]) -> None:
        if isinstance(step, st.Input) and (scale := self.scales.get(step.atom)):
            scale.landmarks.update(limits)
            scale.stated.update(limits)

    def _note(self, step: Step) -> None:
        evaluation = self._evaluation
        if isinstance(step, st.Input):
            subject, symbol = step.atom.subject, self._symbols[step.atom.name]
            default = symbol.default_answer if evaluation.defaults else None
            answer = self.answers[subject] = evaluation.case.answers.get(subject, default)
            is_graded = symbol.type.is_condition and answer not in (0.0, 1.0, None)
            if (symbol.type.is_quantity or is_graded) and not isinstance(answer, tuple):
                scale = Calendar(symbol, answer, others=self._dates) if symbol.type.is_date else Scale(symbol, answer)
                self.scales.setdefault(subject, scale)
        elif isinstance(step, st.Membership):
            self._state(quantity := step.operands[0], corners(step.shape))
            if not isinstance(quantity, st.Input):
                self._gaps |= {Gap(quantity.lanes[0], ZERO, corner): None for corner in corners(step.shape)}
        elif isinstance(step, st.Comparison):
            for side, other in step.operands, step.operands[::-1]:
                if math.isfinite(bound := evaluation.values[other.lanes[0]]):
                    self._state(side, [bound])
            if any(not isinstance(side, st.Input | st.Constant) for side in step.operands):
                self._gaps[Gap(step.operands[0].lanes[0], step.operands[1].lanes[0])] = None
