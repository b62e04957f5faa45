"""The result columns of a plan's goals."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, assert_never
from weakref import WeakKeyDictionary

import numpy as np

from ...calculus.program.vector import Column, VectorProgram
from ..planning import steps as st
from ..planning.plan import Plan
from ..ranking import keeps
from .advice import advice_slots
from .cells import Cells, Coded, Truths
from .result_names import free_name, refuse_clashes


class _Output(NamedTuple):
    name: str
    slots: Sequence[int]
    kind: type = float
    finish: Callable[..., Cells] = np.asarray
    """From the slots' numbers to cells."""


_PROGRAMS = WeakKeyDictionary[Plan, dict[tuple[bool, float | None], tuple[list[_Output], VectorProgram]]]()


def table_program(plan: Plan, ranges: bool, sensitivity: float | None) -> tuple[list[_Output], VectorProgram]:
    """The program gives the slots of each output in turn, and then the `advice_slots`."""
    made = _PROGRAMS.setdefault(plan, {})
    if (ranges, sensitivity) not in made:
        outputs = list(_outputs(plan, ranges, sensitivity))
        refuse_clashes(output.name for output in outputs)
        slots, kinds = [slot for x in outputs for slot in x.slots], [x.kind for x in outputs for _ in x.slots]
        advice = advice_slots(plan)
        made[ranges, sensitivity] = outputs, VectorProgram(plan.program, slots + advice, kinds + [float] * len(advice))
    return made[ranges, sensitivity]


def _outputs(plan: Plan, ranges: bool, sensitivity: float | None) -> Iterable[_Output]:
    for goal, step in plan.goals.items():
        ranged: dict[str, st.Step] = {}
        match step:
            case st.Choice():
                values = plan.model.symbols[goal.name].values
                yield _Output(str(goal), [step.leader.position], np.intp, partial(Coded, labels=values))
                yield _Output(f"{goal}_cf", [step.lanes[0]])
                yield _Output(free_name(plan.model, f"{goal}_tie"), [plan.ties[goal]], bool)
                if sensitivity is not None:
                    slots = [step.leader.position, *(part.degree.value for part in step.operands)]
                    yield _Output(f"{goal}_ranked", slots, float, partial(_rankings, values, sensitivity))
                ranged = {f"{goal}_{part.atom.value}": part for part in step.operands}
            case st.NumberGoal():
                yield _Output(str(goal), [step.lanes[0]])
                yield _Output(free_name(plan.model, f"{goal}_cf"), [plan.certainties[goal]])
                if ranges and plan.model.symbols[goal.name].has_formula:
                    yield _Output(free_name(plan.model, f"{goal}_low"), [step.lanes[1]])
                    yield _Output(free_name(plan.model, f"{goal}_high"), [step.lanes[2]])
            case st.Belief() | st.Input() | st.Let() | st.Membership():
                yield _Output(str(goal), [step.lanes[0]])
                ranged = {str(goal): step}
            case _:
                assert_never(step)
        for name, part in ranged.items() if ranges else ():
            yield _Output(f"{name}_low", [part.degree.low])
            yield _Output(f"{name}_high", [part.degree.high])
        if when := plan.applies.get(goal):
            yield _Output(free_name(plan.model, f"{goal}_applies"), when.degree[1:], float, _applies)
        yield _Output(f"{goal}_settled", [plan.settled[goal]], bool)


def _applies(low: Column, high: Column) -> Truths:
    return Truths(np.select([low > 0, high <= 0], [1, 0], -1).astype(np.int8), [False, True])


def _rankings(values: Sequence[str], sensitivity: float, leaders: Column, *columns: Column) -> Coded:
    """Each row's kept values as one text, the leader first."""
    certainties = np.column_stack(columns)
    kept = keeps(certainties, certainties.max(axis=1, keepdims=True), sensitivity)
    certainties[leaders[:, None] == np.arange(len(values))] = np.inf
    order = np.argsort(-certainties, axis=1, kind="stable")
    ranked = np.where(np.take_along_axis(kept, order, axis=1), order, -1)
    codes, firsts = np.zeros(len(ranked), np.intp), np.arange(min(1, len(ranked)))
    for place in ranked.T[: kept.sum(axis=1).max(initial=0)]:
        _, firsts, codes = np.unique(codes * (len(values) + 1) + place, return_index=True, return_inverse=True)
    labels = [", ".join(values[position] for position in row if position >= 0) for row in ranked[firsts].tolist()]
    return Coded(np.where(kept.any(axis=1), codes, -1).astype(np.int32), labels)
