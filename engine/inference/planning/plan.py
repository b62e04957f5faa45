"""A plan: the steps and program for some goals, and the ways to run it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, assert_never

from ...calculus import degrees
from ...calculus.program.instructions import Slot
from ...calculus.program.payback import Payback
from ...calculus.program.scalar import Accepted, NativeCase, compile_case
from ...language.model import Model
from ...language.types.value_type import Answer
from ..advice import named_by
from ..atoms import GroundAtom
from ..grounding.instances import Grounding
from . import steps as st
from .planner import Planner

if TYPE_CHECKING:
    from ...calculus.program.vector import VectorProgram


def blank_inputs(model: Model, offsets: Mapping[GroundAtom, int], width: int) -> list[float]:
    """The inputs of a case that gives none."""
    blank = [math.nan] * width
    defaults = {x.name: x.type.spread(x.default_answer) for x in model.with_role("input")}
    for atom, offset in offsets.items():
        default = defaults[atom.name]
        blank[offset : offset + len(default)] = default
    return blank


def reported_slots(step: st.AtomStep) -> list[Slot]:
    """All that a result reads to give a statement's figures."""
    slots = [*step.lanes[:3]]
    if isinstance(step, st.NumberGoal):
        slots += step.combined.certainty, step.combined.settled
    elif isinstance(step, st.Choice):
        slots += *step.leader, *(slot for value in step.operands for slot in value.degree)
    return list(dict.fromkeys(slots))


class Plan:
    def __init__(
        self, grounding: Grounding, roots: Sequence[GroundAtom], known: bool = False, advice: Sequence[GroundAtom] = ()
    ) -> None:
        self.grounding, self.model = grounding, grounding.model
        symbols = self.model.symbols
        whens = {x: GroundAtom(when, x.arguments) for x in roots if (when := symbols[x.name].when)}
        named = {atom: named_by(self.model, atom) for atom in advice}
        planner = Planner(grounding, known)
        planner.plan([*roots, *whens.values(), *advice, *chain.from_iterable(named.values())])
        self.goals = {root: planner.step(root) for root in roots}
        self.applies = {goal: planner.step(atom) for goal, atom in whens.items()}
        """For each goal with a `when`, the step of that."""
        self.advice = {atom: planner.step(atom) for atom in advice}
        self.named = {atom: list(map(planner.step, atoms)) for atom, atoms in named.items()}
        """For each piece of advice, the steps of the values that its sentence shows."""
        self.program, self.steps, self.offsets = planner.program, planner.steps, planner.offsets
        self.settled = {goal: slot for goal, step in self.goals.items() if (slot := self._settled(step)) is not None}
        self.certainties = {goal: slot for goal, step in self.goals.items() if (slot := step.certainty) is not None}
        self.ties: dict[GroundAtom, Slot] = {
            goal: step.leader.tied for goal, step in self.goals.items() if isinstance(step, st.Choice)
        }
        self.blank = blank_inputs(self.model, self.offsets, planner.width)
        self._lay_out_outputs()
        self._known = known
        self.native: NativeCase | None = None
        """Set once `run` has been called often enough to be compiled."""
        self._vectors: dict[tuple[Slot, ...], VectorProgram] = {}
        self.run: Callable[[Sequence[float]], Sequence[float]] = self._interpret_until_due
        """From inputs to the values of `outputs`."""

    def roots(self, values: Sequence[float] | None = None) -> list[st.AtomStep]:
        """The steps of all that is reported. With a case's `values`, a sentence's own only if it is being given."""
        given = (atom for atom, step in self.advice.items() if values is None or values[step.lanes[0]] > 0)
        named = (step for atom in given for step in self.named[atom])
        return list(dict.fromkeys([*self.goals.values(), *self.applies.values(), *self.advice.values(), *named]))

    def _settled(self, step: st.AtomStep) -> Slot | None:
        match step:
            case st.Choice():
                return step.leader.settled
            case st.NumberGoal():
                return step.combined.settled
            case st.Belief():
                return degrees.closed(self.program, step.degree)
            case st.Input() | st.Let() | st.Membership():  # no goal, but asked about by name
                return None
            case _:
                assert_never(step)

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
        for step in self.roots():
            goal = step.atom
            if isinstance(step, st.NumberGoal):
                self.number_at[str(goal)] = place(step.lanes[0])
                self.certainty_at[str(goal)] = place(step.combined.certainty)
            elif isinstance(step, st.Choice):
                self.choice_at[str(goal)] = place(step.leader.position), (*self.model.symbols[goal.name].values, None)
            for part in step.operands if isinstance(step, st.Choice) else [step] if isinstance(step, st.Belief) else []:
                value, low, high = map(place, part.degree)
                self.certainty_at[text := str(part.atom)] = value
                self.range_at[text] = low, high
        numbers = (step for step in self.goals.values() if isinstance(step, st.NumberGoal))
        for step in chain(numbers, self.advice.values(), *self.named.values()):
            for slot in self._slots_of(step):
                place(slot)
        self.outputs = list(places)

    def _slots_of(self, step: st.AtomStep) -> list[Slot]:
        """A piece of advice also names its strongest rule."""
        is_shared = len(self.model.advisers.get(step.atom.name, ())) > 1
        return reported_slots(step) + [slot for rule in step.operands if is_shared for slot in rule.degree]

    @cached_property
    def reported(self) -> dict[GroundAtom, list[tuple[Slot, int]]]:
        """The statements whose figures are all among the `outputs`, with the place of each of their slots."""
        places = {slot: place for place, slot in enumerate(self.outputs)}
        wanted = {step.atom: self._slots_of(step) for step in self.roots()}
        return {atom: [(x, places[x]) for x in slots] for atom, slots in wanted.items() if places.keys() >= {*slots}}

    @cached_property
    def atoms(self) -> dict[str, GroundAtom]:
        """The goals, by their text."""
        return {str(goal): goal for goal in self.goals}

    @cached_property
    def subjects(self) -> dict[str, list[GroundAtom]]:
        """The goals, their `when`s and the advice, by name."""
        found: dict[str, list[GroundAtom]] = {}
        for atom in (*self.goals, *(step.atom for step in self.applies.values()), *self.advice):
            found.setdefault(atom.name, []).append(atom)
        return found

    def inputs(self, answers: Mapping[GroundAtom, Answer], defaults: bool = True) -> list[float]:
        """The program's inputs. One that is left out takes its default or, without `defaults`, is unknown."""
        inputs = self.blank.copy() if defaults else [math.nan] * len(self.blank)
        for atom, answer in answers.items():
            if (offset := self.offsets.get(atom)) is not None:
                numbers = self.model.symbols[atom.name].type.spread(answer)
                inputs[offset : offset + len(numbers)] = numbers
        return inputs

    @cached_property
    def interpret(self) -> Callable[[Sequence[float]], list[Any]]:
        """From inputs to the value of every slot."""
        return self.program.interpreter()

    @cached_property
    def _payback(self) -> Payback:
        return Payback(self.program, range(len(self.program.instructions)))

    def _interpret_until_due(self, inputs: Sequence[float]) -> Sequence[float]:
        if self._payback.is_due():
            accepted = [Accepted()] * len(self.blank)
            for atom, offset in self.offsets.items():
                if self._known and not atom.arguments and (type_ := self.model.symbols[atom.name].type).bounds:
                    accepted[offset] = Accepted(type_.bounds, type_.is_condition, not type_.is_whole)
            if native := compile_case(self.program, self.outputs, accepted, self._payback):
                self.native, self.run = native, native.outputs
        values = self.interpret(inputs)
        return [values[slot] for slot in self.outputs]

    def vector(self, outputs: Sequence[Slot]) -> "VectorProgram":
        """The program for some slots, on columns."""
        from ...calculus.program.vector import VectorProgram

        if (key := tuple(outputs)) not in self._vectors:
            self._vectors[key] = VectorProgram(self.program, key)
        return self._vectors[key]
