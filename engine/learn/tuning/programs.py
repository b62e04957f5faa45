"""The engine's own program for one goal on a table's cases, with some numbers of the rule file as further inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np

from ...calculus.program.instructions import INPUTS, Slot, operands
from ...calculus.program.vector import VectorProgram
from ...inference.atoms import GroundAtom
from ...inference.cases.series import series_of
from ...inference.grounding.facts import Facts
from ...inference.grounding.instances import Grounding
from ...inference.planning import steps as st
from ...inference.planning.planner import Planner
from ...language.checking.checker import check
from ...language.model import Model
from ...language.syntax import tree as s
from ...language.syntax.files import parse_file
from ..features import Floats
from .cases import Cases, Group, Indexes
from .traced import Traced, TracingProgram

_CELLS_AT_ONCE = 100_000
"""More would not stay in the processor's cache."""
_FEWEST_ROWS = 2_000
_MANY_PARAMETERS = 50
"""From here on, a program of its own for the changes repays its compiling."""


def rebuilt(model: Model, changes: Mapping[tuple[type, int], Mapping[str, Any]]) -> Model:
    """A model in which some nodes of the main file, each known by its class and its offset, have other fields."""

    def changed(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(map(changed, node))
        if not isinstance(node, s.Node) or isinstance(node, s.Word | s.Test):
            return node
        parts = {field.name: changed(getattr(node, field.name)) for field in fields(node)}
        return replace(node, **(parts | {**changes.get((type(node), node.at), {})}))

    *included, main = map(parse_file, model.sources)
    return check([*included, replace(main, statements=list(map(changed, main.statements)))])


class _GroupProgram:
    def __init__(self, facts: Facts, group: Group, goal: GroundAtom) -> None:
        grounding = Grounding(facts, group.subjects, group.exceptions, [goal])
        planner = Planner(grounding, known=not np.isnan(group.inputs).any())
        planner.program, planner.offsets, planner.width = TracingProgram(), dict(group.offsets), len(group.inputs)
        (self.goal,) = planner.plan([goal])
        parts = self.goal.operands if isinstance(self.goal, st.Choice) else [self.goal]
        self.program, self.group, self.outputs = planner.program, group, [part.lanes[0] for part in parts]
        self._vector = VectorProgram(self.program, self.outputs)
        reads = (self.program.instructions[slot] for slot in self.program.needed(self.outputs))
        self.reads = {read[1] for read in reads if read[0] in INPUTS}
        self.parameters = sorted(-1 - index for index in self.reads if index < 0)

    def run(self, values: Floats, places: Indexes) -> Floats:
        """As candidates × outputs × rows. All the candidates for a row are run as rows of one long table."""
        count, rows = len(values), len(places)
        answers = np.tile(self.group.inputs[:, places], count)
        inputs = [*answers, *values.T[::-1].repeat(rows, axis=1)]
        return np.reshape(self._vector.run(inputs, count * rows), (-1, count, rows)).swapaxes(0, 1)

    @cached_property
    def _each_changed(self) -> VectorProgram:
        """The program, and for each parameter a copy of just what follows from it, which reads another input for it."""
        program, outputs = self.program, [*self.outputs]
        order = program.needed(self.outputs)
        for index in self.parameters:
            copies = {program.leaf("input", -1 - index): program.leaf("input", len(self.group.inputs) + index)}
            for slot in order:
                if not copies.keys().isdisjoint(sources := operands(instruction := program.instructions[slot])):
                    op, sources = instruction[0], tuple(copies.get(source, source) for source in sources)
                    copies[slot] = program.emit(op, *sources) if isinstance(op, str) else program.call(op, *sources)
            outputs += (copies.get(slot, slot) for slot in self.outputs)
        return VectorProgram(program, outputs)

    def run_changed(self, values: Floats, changed: Floats, places: Indexes) -> Floats:
        """As `run`, for the values and then for each of its `parameters` changed alone."""
        numbers = np.broadcast_to(np.append(changed, values[::-1])[:, None], (2 * len(values), len(places)))
        outputs = self._each_changed.run([*self.group.inputs[:, places], *numbers], len(places))
        return np.reshape(outputs, (-1, len(self.outputs), len(places)))

    def measures(self) -> Iterator[tuple[int, Slot]]:
        """Parameters, each with the slot of a number that it is a term of, or is compared with."""
        for step in st.descend([self.goal]):
            if isinstance(step, st.Membership):
                yield from ((x.origin[1], step.operands[0].lanes[0]) for x in step.shape.parameters if _is_input(x))
            elif isinstance(step, st.Comparison):
                for own, other in (step.operands, step.operands[::-1]):
                    if isinstance(own, st.Constant) and isinstance(own.node, s.Number) and _is_input(own.node.value):
                        yield own.node.value.origin[1], other.lanes[0]


def _is_input(number: float) -> TypeGuard[Traced]:
    return isinstance(number, Traced) and number.origin[0] == "input"


class GoalProgram:
    """Its outputs are a number goal's value, a yes/no's certainty, or the certainty of each value of a choice."""

    def __init__(self, model: Model, cases: Cases, goal: GroundAtom) -> None:
        facts = Facts(model)
        domains = {home: model.domains[position] for position, home in cases.model.domains.items()}
        domains |= {home: series_of(model)[name] for name, home in series_of(cases.model).items()}
        groups = [x._replace(subjects=tuple((domains[home], name) for home, name in x.subjects)) for x in cases.groups]
        self._parts = [_GroupProgram(facts, group, goal) for group in groups]
        self._part_of, self._place_of = np.zeros((2, cases.rows), np.intp)
        for index, group in enumerate(groups):
            self._part_of[group.rows], self._place_of[group.rows] = index, np.arange(len(group.rows))
        self.outputs = len(self._parts[0].outputs)
        self.parameters = sorted({index for part in self._parts for index in part.parameters})
        """Those that the goal depends on."""

    def run(self, values: Floats, rows: Indexes) -> Floats:
        """From candidates × parameters to candidates × outputs × rows."""
        outputs = np.empty((len(values), self.outputs, len(rows)))
        homes = self._part_of[rows]
        for index in np.flatnonzero(np.bincount(homes)).tolist():
            part, own = self._parts[index], np.flatnonzero(homes == index) if self._parts[1:] else slice(None)
            places = self._place_of[rows[own]]
            at_once = 1 + max(_FEWEST_ROWS, _CELLS_AT_ONCE // (len(part.reads) + 1)) // len(places)
            for first in range(0, len(values), at_once):
                some = slice(first, first + at_once)
                outputs[some, :, own] = part.run(values[some], places)
        return outputs

    def run_changed(self, values: Floats, changed: Floats, indexes: Sequence[int], rows: Indexes) -> Floats:
        """As `run`, for some values, and then for each of some parameters `changed` alone."""
        part, *others = self._parts
        if others or len(part.parameters) < _MANY_PARAMETERS:
            return self.run(np.vstack([values, np.where(np.eye(len(values))[list(indexes)], changed, values)]), rows)
        wanted = np.append(0, 1 + np.searchsorted(part.parameters, indexes))
        outputs: Floats = part.run_changed(values, changed, rows)[wanted]
        return outputs

    def measured(self, values: Sequence[float]) -> dict[int, Floats]:
        """For each parameter that is a place on some number's scale, that number in every row."""
        found: dict[int, Floats] = {}
        for part in self._parts:
            if slots := dict(part.measures()):
                rows = part.group.rows
                inputs = [*part.group.inputs, *(np.full(len(rows), value) for value in reversed(values))]
                columns = VectorProgram(part.program, [*slots.values()]).run(inputs, len(rows))
                for parameter, column in zip(slots, columns, strict=True):
                    found.setdefault(parameter, np.full(len(self._part_of), np.nan))[rows] = column
        return found
