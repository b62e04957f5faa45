"""The value of a number goal, from however many of its rules' instances a case has."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from ...calculus.degrees import TRUE, Degree, exact
from ...calculus.program.instructions import Program, Slot
from ...calculus.quantities import Quantity, point
from ...calculus.term_goals import ConcludedTerm
from ...language.model import Symbol
from ..atoms import GroundAtom
from ..planning import steps as st
from ..planning.concluding import reckon
from .relations import Table, row_of

_Shape: TypeAlias = tuple[bool, Quantity | ConcludedTerm]
"""Whether an instance's strength can be open, and its term or a quantity that is like its formula's."""
_MOST_KEPT = 200  # instances in a program that is kept
_STATED: _Shape = False, point(0)


class Number(NamedTuple):
    value: float
    values: Sequence[float]
    """Of the step's slots."""
    step: st.NumberGoal


class Concluded(NamedTuple):
    """What one group of rules concludes."""

    shape: _Shape
    formula: Callable[..., tuple[float, ...]] | None
    """From a case and the constants of the formula's variables to its lanes."""


class Reckoner:
    """Cases with as many instances of each rule share one program."""

    def __init__(self, symbol: Symbol, groups: Sequence[Concluded]) -> None:
        self._symbol, self._groups = symbol, groups
        self._program = lru_cache(64)(self._write)

    def _write(self, *counts: int) -> tuple[st.NumberGoal, Callable[[Sequence[float]], list[Any]]]:
        program, places = Program(), count()

        def leaves(number: int) -> list[Slot]:
            return [program.leaf("input", next(places)) for _ in range(number)]

        applies = Degree(*leaves(3)) if self._symbol.when else TRUE
        strengths: list[tuple[Degree, Quantity | ConcludedTerm]] = []
        for (is_open, like), instances in zip([_STATED, *(x.shape for x in self._groups)], counts, strict=True):
            for _ in range(instances):
                strength, concluded = Degree(*leaves(3)) if is_open else exact(*leaves(1)), like
                if isinstance(like, Quantity):
                    value, low, high = leaves(3)
                    concluded = point(value, like.size) if like.is_point else Quantity(value, low, high, like.size)
                strengths.append((strength, concluded))
        lanes, combined = reckon(program, self._symbol, strengths, applies)
        return st.NumberGoal(lanes, (), GroundAtom(self._symbol.name), combined), program.interpreter()

    def __call__(
        self, case: Any, applies: Sequence[float], facts: Sequence[tuple[float, float]], *strengths: Table
    ) -> Number:
        """`applies` holds the lanes of the goal's `when`, if it has one."""
        inputs = [*applies, *(number for factor, value in facts for number in (factor, value, value, value))]
        counts = len(facts), *map(len, strengths)
        step, interpret = (self._program if sum(counts) <= _MOST_KEPT else self._write)(*counts)
        for table, ((is_open, _), formula) in zip(strengths, self._groups, strict=True):
            for key in sorted(table):  # so that a sum is rounded alike in every run
                inputs += table[key] if is_open else (table[key],)
                if formula:
                    inputs += formula(case, *row_of(key))
        values = interpret(inputs)
        return Number(values[step.lanes.value], values, step)
