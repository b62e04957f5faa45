"""What makes stating the conclusions of many cases cheap: it is kept for each plan, for as long as that lives."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..calculus.program.instructions import ZERO, Program, Slot, operands
from ..calculus.program.payback import Payback
from ..calculus.program.primitives import Routine
from ..calculus.program.scalar import Accepted, NativeCase, compile_case
from ..inference.evaluation import Evaluation
from ..inference.planning import steps as st
from ..inference.planning.plan import Plan
from ..inference.planning.steps import Step
from .reasons.wording import title


class Plain(NamedTuple):
    """A yes/no goal with no `when` or veto: its label, whether it can have a `because`, and its slots."""

    label: str
    is_worded: bool
    certainty: int
    low: int
    high: int
    against: int


class Readout:
    def __init__(self, plan: Plan) -> None:
        self._model, self._program, self._width = plan.model, plan.program, len(plan.blank)
        self._payback: Payback | None = None
        self._native: NativeCase | None = None
        self._vetoes: dict[Step, list[st.RuleStep]] = {}
        self._worded: dict[Step, list[st.RuleStep]] = {}
        self._goals = plan.goals

    @cached_property
    def goals(self) -> list[tuple[str, st.AtomStep, Plain | None]]:
        return [(str(step.atom), step, self._plain(step)) for step in self._goals.values()]

    def _plain(self, step: st.AtomStep) -> Plain | None:
        if not isinstance(step, st.Belief) or self._model.symbols[step.atom.name].when:
            return None
        if step.operands and self.vetoes(step):
            return None
        is_worded = bool(step.operands and self.worded(step))
        return Plain(title(self._model, step.atom), is_worded, *step.degree, step.evidence.against.value)

    def vetoes(self, step: st.Belief) -> list[st.RuleStep]:
        if step not in self._vetoes:
            self._vetoes[step] = [rule for rule in step.operands if rule.firing.conclusion.stance == "never"]
        return self._vetoes[step]

    def worded(self, step: st.Belief | st.NumberGoal) -> list[st.RuleStep]:
        """Its rules that have a `because`, or that may take one from a fact."""
        if step not in self._worded:
            rules = step.operands
            self._worded[step] = [
                rule for rule in rules if rule.firing.clause.written.because or self._facts_are_worded
            ]
        return self._worded[step]

    @cached_property
    def _facts_are_worded(self) -> bool:
        return any(clause.is_fact and clause.written.because for clause in self._model.clauses)

    def values(self, evaluation: Evaluation) -> Sequence[Any]:
        """Every slot that holds a number: by machine code, once enough cases have come to repay compiling it."""
        if self._native is None:
            self._compile_if_due()
            return evaluation.values
        try:
            frame = self._native.run(tuple(evaluation.inputs))
        except TypeError:  # a subclass of float, such as a date
            frame = self._native.run(tuple(map(float, evaluation.inputs)))
        return memoryview(frame).cast("d")[self._width :]

    def _compile_if_due(self) -> None:
        program = self._program
        self._payback = self._payback or Payback(program, range(len(program.instructions)))
        if self._payback.is_due():
            slots = list(_readable_slots(program))
            self._native = compile_case(program, slots, [Accepted()] * self._width, self._payback)


def _readable_slots(program: Program) -> Iterator[Slot]:
    """Each slot in turn, with 0 in the place of one that holds several numbers, or is part of a cycle's draft.

    A cycle is first planned over placeholders, which have no value. No step reads what is worked out from them.
    """
    drafts: set[Slot] = set()
    for slot, instruction in enumerate(program.instructions):
        operation = instruction[0]
        if operation == "placeholder" or not drafts.isdisjoint(operands(instruction)):
            drafts.add(slot)
        has_several = isinstance(operation, Routine) and operation.several
        is_number = not has_several and isinstance(program.constants.get(slot, 0.0), float)
        yield slot if is_number and slot not in drafts else ZERO


_READOUTS: WeakKeyDictionary[Plan, Readout] = WeakKeyDictionary()


def readout_of(plan: Plan) -> Readout:
    return _READOUTS.get(plan) or _READOUTS.setdefault(plan, Readout(plan))
