"""A straight-line program: a list of instructions with no duplicates. A slot is an instruction's index."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from .primitives import PRIMITIVES, Routine, scalar_function

Slot: TypeAlias = int
Instruction: TypeAlias = tuple[Any, ...]
"""(primitive or routine, operand slots…), or one of the `LEAVES` with a number."""

INPUTS = ("input", "option")
LEAVES = ("constant", *INPUTS, "placeholder")
"""An option is an input that is mostly 0, such as one value of a choice. A placeholder stands for a cycle's result."""

ZERO, ONE, NONE = 0, 1, 2
"""The slots of the constants 0, 1 and NaN in every program."""

# For each primitive of two operands: the operand that changes nothing, and the one that decides alone.
_LAWS = {
    "min": (ONE, ZERO),
    "max": (ZERO, ONE),
    "probsum": (ZERO, ONE),
    "scale": (ONE, ZERO),
    "add": (ZERO, NONE),
    "mul": (ONE, NONE),
    "fmin": (NONE, -1),
    "fmax": (NONE, -1),
    **{name: (ONE, ZERO) for name in PRIMITIVES if name.endswith("_and")},
    **{name: (ZERO, ONE) for name in PRIMITIVES if name.endswith("_or")},
}
_IDEMPOTENT = ("min", "max", "fmin", "fmax")


def operands(instruction: Instruction) -> tuple[Slot, ...]:
    return () if instruction[0] in LEAVES else instruction[1:]


class Program:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.constants: dict[Slot, Any] = {}
        self._slots: dict[Instruction, Slot] = {}
        for value in (0.0, 1.0, math.nan):
            self.constant(value)

    def leaf(self, kind: str, number: Any) -> Slot:
        return self._append((kind, number))

    def constant(self, value: float) -> Slot:
        value = value + 0.0 if value == value else math.nan
        slot = self._append(("constant", value))
        self.constants[slot] = value
        return slot

    def _append(self, instruction: Instruction) -> Slot:
        slot = self._slots.setdefault(instruction, len(self.instructions))
        if slot == len(self.instructions):
            self.instructions.append(instruction)
        return slot

    def emit(self, primitive: str, *slots: Slot) -> Slot:
        """The slot that holds a primitive's result. Nothing is appended if that is constant or already there."""
        if laws := _LAWS.get(primitive):
            a, b = slots
            if b == laws[0] or a == laws[1] or (a == b and primitive in _IDEMPOTENT):
                return a
            if a == laws[0] or b == laws[1]:
                return b
        constants = self.constants
        if slots[0] in constants:
            if primitive == "select":
                return slots[1] if constants[slots[0]] else slots[2]
            if all(slot in constants for slot in slots):
                return self.constant(scalar_function(primitive)(*(constants[slot] for slot in slots)))
        return self._append((primitive, *slots))

    def call(self, routine: Routine, *slots: Slot) -> Slot:
        """As `emit`, for a routine. One that returns several numbers gives a slot to pass to another routine."""
        if not all(slot in self.constants for slot in slots):
            return self._append((routine, *slots))
        value = routine.scalar(*(self.constants[slot] for slot in slots))
        if isinstance(value, float):
            return self.constant(value)
        self.constants[slot := self.leaf("constant", object())] = value
        return slot

    def fold(self, primitive: str, slots: Iterable[Slot]) -> Slot:
        """A primitive of two operands, applied from left to right over any number."""
        result = _LAWS[primitive][0]
        for slot in slots:
            result = self.emit(primitive, result, slot)
        return result

    def needed(self, outputs: Iterable[Slot]) -> list[Slot]:
        """The slots that the outputs depend on. Each comes after its operands, and soon after them."""
        order: list[Slot] = []
        seen: set[Slot] = set()
        pending = list(outputs)[::-1]
        while pending:
            slot = pending.pop()
            if slot < 0:
                order.append(~slot)
            elif slot not in seen:
                seen.add(slot)
                pending.append(~slot)
                pending += operands(self.instructions[slot])[::-1]
        return order

    def extract(self, outputs: Sequence[Slot], fixed: Mapping[int, float]) -> tuple["Program", list[Slot]]:
        """A copy of what the outputs need once the `fixed` inputs are constants, and the outputs' slots in it."""
        part, moved = Program(), dict[Slot, Slot]()
        for slot in self.needed(outputs):
            op, *rest = self.instructions[slot]
            if op == "constant":
                moved[slot] = part.leaf(op, rest[0])
                part.constants[moved[slot]] = self.constants[slot]
            elif op in LEAVES:
                moved[slot] = part.constant(fixed[rest[0]]) if rest[0] in fixed else part.leaf(op, rest[0])
            else:
                sources = [moved[operand] for operand in rest]
                moved[slot] = part.emit(op, *sources) if isinstance(op, str) else part.call(op, *sources)
        return part, [moved[slot] for slot in outputs]

    def interpreter(self) -> Callable[[Sequence[float] | Mapping[int, float]], list[Any]]:
        """A function from the inputs to the value of every slot."""
        blank = [self.constants.get(slot, 0.0) for slot in range(len(self.instructions))]
        reads = [(slot, rest[0]) for slot, (op, *rest) in enumerate(self.instructions) if op in INPUTS]
        work = [
            (slot, scalar_function(op) if isinstance(op, str) else op.scalar, rest)
            for slot, (op, *rest) in enumerate(self.instructions)
            if op not in LEAVES
        ]

        def interpret(inputs: Sequence[float] | Mapping[int, float]) -> list[Any]:
            values = blank.copy()
            for slot, index in reads:
                values[slot] = float(inputs[index])
            for slot, function, slots in work:
                if len(slots) == 2:
                    values[slot] = function(values[slots[0]], values[slots[1]])
                else:
                    values[slot] = function(*[values[operand] for operand in slots])
            return values

        return interpret
