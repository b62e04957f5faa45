"""A plan: the steps and program for some goals, and the three ways to run it."""

import gc
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...calculus import degrees
from ...calculus.program import codegen
from ...calculus.program.instructions import Slot
from ...language.model import Model
from ..answers import Answer, read_answer, spread
from ..atoms import Statement
from ..grounding.instances import Grounding
from .planner import Planner
from .steps import Step

if TYPE_CHECKING:
    from ...calculus.program.vector import VectorProgram

_INTERPRETED_RUNS = 3  # generating code costs as much as some dozens of interpreted runs


@contextmanager
def building() -> Iterator[None]:
    """Pause the cycle collector, which would otherwise scan a growing tree or plan over and over."""
    if enabled := gc.isenabled():  # else another thread has paused it, and may resume it at any moment
        gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def blank_inputs(model: Model, offsets: Mapping[Statement, int], width: int) -> list[float]:
    """The inputs of a case that gives none."""
    blank = [math.nan] * width
    defaults = {x.name: spread(x, read_answer(x, x.default)) for x in model.with_role("input")}
    for statement, offset in offsets.items():
        default = defaults[statement.name]
        blank[offset : offset + len(default)] = default
    return blank


class Plan:
    def __init__(self, grounding: Grounding, roots: Sequence[Statement], known: bool = False) -> None:
        self.grounding, self.model = grounding, grounding.model
        planner = Planner(grounding, known)
        with building():
            self.goals: dict[Statement, Step] = dict(zip(roots, planner.plan(roots), strict=True))
        self.program, self.steps, self.offsets = planner.program, planner.steps, planner.offsets
        self.settled: dict[Statement, Slot] = {
            goal: step.detail.settled
            if step.kind in ("choice", "number")
            else degrees.closed(self.program, step.degree)
            for goal, step in self.goals.items()
            if step.kind in ("choice", "number", "conclusion")
        }
        self.certainties = {goal: slot for goal, step in self.goals.items() if (slot := step.certainty) is not None}
        self.ties: dict[Statement, Slot] = {
            goal: step.detail.tied for goal, step in self.goals.items() if step.kind == "choice"
        }
        self.blank = blank_inputs(self.model, self.offsets, planner.width)
        self._lay_out_outputs()
        self._runs = 0
        self._vectors: dict[tuple[Slot, ...], VectorProgram] = {}
        self.run: Callable[[Sequence[float]], Sequence[float]] = self._run_slowly
        """From inputs to the values of `outputs`."""

    def _lay_out_outputs(self) -> None:
        """What `run` returns, and where in that each goal is found by its text."""
        places: dict[Slot, int] = {}

        def place(slot: Slot) -> int:
            return places.setdefault(slot, len(places))

        self.certainty_at: dict[str, int] = {}
        self.range_at: dict[str, tuple[int, int]] = {}
        self.number_at: dict[str, int] = {}
        self.choice_at: dict[str, tuple[int, tuple[str | None, ...]]] = {}
        self.settled_at = {str(goal): place(slot) for goal, slot in self.settled.items()}
        for goal, step in self.goals.items():
            if step.kind == "number":
                self.number_at[str(goal)] = place(step.lanes[0])
                self.certainty_at[str(goal)] = place(step.detail.certainty)
            elif step.kind == "choice":
                self.choice_at[str(goal)] = place(step.detail.position), (*self.model.symbols[goal.name].values, None)
            for part in step.operands if step.kind == "choice" else [step] if step.kind == "conclusion" else []:
                value, low, high = map(place, part.degree)
                self.certainty_at[text := str(part.statement)] = value
                self.range_at[text] = low, high
        self.outputs = list(places)

    def inputs(self, answers: Mapping[Statement, Answer], defaults: bool = True) -> list[float]:
        """The program's inputs. One that is left out takes its default or, without `defaults`, is unknown."""
        inputs = self.blank.copy() if defaults else [math.nan] * len(self.blank)
        for statement, answer in answers.items():
            if (offset := self.offsets.get(statement)) is not None:
                numbers = spread(self.model.symbols[statement.name], answer)
                inputs[offset : offset + len(numbers)] = numbers
        return inputs

    @cached_property
    def interpret(self) -> Callable[[Sequence[float]], list[Any]]:
        """From inputs to the value of every slot."""
        with building():
            return self.program.interpreter()

    @cached_property
    def generated(self) -> Callable[[Sequence[float]], Sequence[float]]:
        """What `run` becomes once it has been called a few times."""
        with building():
            return codegen.generate(self.program, self.outputs)

    def _run_slowly(self, inputs: Sequence[float]) -> Sequence[float]:
        self._runs += 1
        if self._runs > _INTERPRETED_RUNS + len(self.program.instructions) // 30_000:
            self.run = self.generated
            return self.run(inputs)
        values = self.interpret(inputs)
        return [values[slot] for slot in self.outputs]

    def vector(self, outputs: Sequence[Slot]) -> "VectorProgram":
        """The program for some slots, on columns."""
        from ...calculus.program.vector import VectorProgram

        if (key := tuple(outputs)) not in self._vectors:
            with building():
                self._vectors[key] = VectorProgram(self.program, key)
        return self._vectors[key]
