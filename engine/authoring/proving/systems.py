"""A program with requirements on some of its slots, simplified as far as those allow.

Simplifying loses no solution. So a system that comes to nothing is a proof that no inputs meet the requirements.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...calculus.program.instructions import INPUTS, Program, Slot
from ..checks.boxes import Budget
from .bounds import INF, Bounds, Operation, Picked, bounds_of, exactly, meet
from .narrowing import as_written, operands_for

_MOST_ROUNDS = 8
_ORDER_DEPTH = 5
_LESSER, _GREATER = ("min", "least", "fmin"), ("max", "greatest", "fmax")
_NEUTRAL = {"add": 0.0, "probsum": 0.0, "mul": 1.0, "scale": 1.0}


class System:
    def __init__(self, inputs: Mapping[int, Bounds]) -> None:
        self.inputs = dict(inputs)
        """What each input can still be, whether or not any instruction is left that reads it."""
        self.instructions: list[tuple[Any, ...]] = []
        self.bounds: list[Bounds] = []
        self.unmet: set[Slot] = set()
        """The slots whose bounds are required, and do not yet follow from those of their operands."""
        self._slots: dict[tuple[Any, ...], Slot] = {}

    @classmethod
    def of(
        cls, program: Program, required: Sequence[tuple[Slot, Bounds]], inputs: Mapping[int, Bounds], budget: Budget
    ) -> "System | None":
        system, moved = cls({}), dict[Slot, Slot]()
        for slot in program.needed(slot for slot, _ in required):
            budget.spend(1)
            operation, *rest = program.instructions[slot]
            if operation in INPUTS:
                system.inputs[rest[0]] = inputs[rest[0]]
                moved[slot] = system._append(("input", rest[0]), inputs[rest[0]])
            elif operation == "constant":
                moved[slot] = system._constant(program.constants[slot])
            elif operation == "pick":
                routine, *sources = program.instructions[rest[0]]
                picked = Picked(routine, int(program.constants[rest[1]]))
                moved[slot] = system._emit(picked, *(moved[source] for source in sources))
            elif operation == "lt":
                moved[slot] = system._below(*(moved[source] for source in rest))
            elif isinstance(operation, str) or not operation.several:
                moved[slot] = system._emit(operation, *(moved[source] for source in rest))
        return system.requiring(((moved[slot], bounds) for slot, bounds in required), budget)

    def operands(self, slot: Slot) -> Sequence[Slot]:
        instruction = self.instructions[slot]
        return () if instruction[0] in ("input", "constant") else instruction[1:]

    def needed(self, roots: Iterable[Slot]) -> list[Slot]:
        found = set(roots)
        for slot in range(max(found, default=-1), -1, -1):
            if slot in found:
                found.update(self.operands(slot))
        return sorted(found)

    def requiring(self, requirements: Iterable[tuple[Slot, Bounds]], budget: Budget) -> "System | None":
        """With some more requirements, or None if they cannot all be met."""
        required = {slot: self.bounds[slot] for slot in self.unmet}
        for slot, bounds in requirements:
            required[slot] = meet(required.get(slot, self.bounds[slot]), bounds)
        system = self._rebuilt(required, budget)
        for _ in range(_MOST_ROUNDS):
            if system is None or (narrowed := system._narrowed(budget)) is None:
                return None
            if all(slot in system.unmet and bounds == system.bounds[slot] for slot, bounds in narrowed.items()):
                break
            system = system._rebuilt(narrowed, budget)
        return system

    def _narrowed(self, budget: Budget) -> dict[Slot, Bounds] | None:
        """The requirements, with what each asks of the slots before it."""
        bounds, required = self.bounds.copy(), set(self.unmet)
        for slot in range(max(required, default=-1), -1, -1):
            if slot in required and (sources := self.operands(slot)):
                budget.spend(2)
                operation = self.instructions[slot][0]
                wanted = operands_for(operation, [bounds[x] for x in sources], bounds[slot], budget)
                if operation == "le" and bounds[slot].low > 0:
                    wanted = self._as_written(sources, wanted)
                for source, own in zip(sources, wanted, strict=True):
                    if (both := meet(bounds[source], own)).is_empty:
                        return None
                    if both != bounds[source]:
                        bounds[source] = both
                        required.add(source)
        return {slot: bounds[slot] for slot in required}

    def _as_written(self, sides: Sequence[Slot], wanted: list[Bounds]) -> list[Bounds]:
        lower, upper = sides
        match self.instructions[lower], self.instructions[upper]:
            case ("input", _), ("constant", limit):
                return [Bounds(-INF, min(limit, as_written(limit))), wanted[1]]
            case ("constant", limit), ("input", _):
                return [wanted[0], Bounds(max(limit, as_written(limit)), INF)]
        return wanted

    def _rebuilt(self, required: Mapping[Slot, Bounds], budget: Budget) -> "System | None":
        """A slot that can be only one thing becomes a constant, and slots that come to the same become one."""
        new, moved = System(self.inputs), dict[Slot, Slot]()
        needed = self.needed(required)
        budget.spend(5 + len(needed) + len(self.inputs) // 100)
        for slot in needed:
            operation, *rest = instruction = self.instructions[slot]
            if operation == "input":
                own = new._append(instruction, new.inputs[rest[0]])
            elif operation == "constant":
                own = new._append(instruction, self.bounds[slot])
            else:
                own = new._emit(operation, *[moved[source] for source in rest])
            if slot in required and not new._require(own, required[slot]):
                return None
            moved[slot] = new._constant(new.bounds[own].single) if new.bounds[own].is_single else own
        return new

    def _require(self, slot: Slot, bounds: Bounds) -> bool:
        if (both := meet(self.bounds[slot], bounds))[:3] != self.bounds[slot][:3]:
            self.bounds[slot] = both
            if self.instructions[slot][0] == "input":
                self.inputs[self.instructions[slot][1]] = both
            else:
                self.unmet.add(slot)
        return not both.is_empty

    def _append(self, instruction: tuple[Any, ...], bounds: Bounds) -> Slot:
        slot = self._slots.setdefault(instruction, len(self.instructions))
        if slot == len(self.instructions):
            self.instructions.append(instruction)
            self.bounds.append(bounds)
        return slot

    def _constant(self, number: float) -> Slot:
        return self._append(("constant", (bounds := exactly(number + 0.0)).single), bounds)

    def _below(self, a: Slot, b: Slot) -> Slot:
        """`a < b` in terms of `b <= a`, so that whatever is learnt of one is known of the other."""
        others = self._emit("max", self._emit("missing", a), self._emit("missing", b))
        return self._emit("sub", self._constant(1.0), self._emit("max", self._emit("le", b, a), others))

    def _emit(self, operation: Operation, *sources: Slot) -> Slot:
        if (slot := self._slots.get((operation, *sources))) is not None:
            return slot
        operands = [self.bounds[source] for source in sources]
        if (bounds := bounds_of(operation, operands)).is_single:
            return self._constant(bounds.single)
        if (slot := self._same_as(operation, sources, operands)) is not None:
            return slot
        return self._append((operation, *sources), bounds)

    def _same_as(self, operation: Operation, sources: Sequence[Slot], operands: Sequence[Bounds]) -> Slot | None:
        """A simpler slot that always holds an instruction's result."""
        first, last, a, b = sources[0], sources[-1], operands[0], operands[-1]
        if operation == "select":
            return sources[1] if not a.holds(0) or sources[1] == last else last if a.is_single else None
        if operation == "finite":
            return first if a.is_finite else None
        if operation in ("fmin", "fmax") and not (a.has_numbers and b.has_numbers):
            return first if a.has_numbers else last
        if operation in _NEUTRAL and _NEUTRAL[str(operation)] in [x.single for x in operands if x.is_single]:
            return last if a.is_single else first
        if a.none or b.none:
            return None
        if operation in _LESSER or operation in _GREATER:
            for lower, upper in ((first, last), (last, first)):
                if self._is_at_most(lower, upper, 1):
                    return lower if operation in _LESSER else upper
        elif operation == "cut" and (a.low > b.high or (a.whole and a.low >= 0 and b.high < 1)):
            return first
        elif operation == "le" and self._is_at_most(first, last, _ORDER_DEPTH):
            return self._constant(1.0)
        elif operation == "sub" and first == last and a.is_finite:
            return self._constant(0.0)
        elif operation == "sub" and self.instructions[last][:2] == ("sub", first) and a.is_single and a.low == 1:
            twice = self.instructions[last][2]
            return twice if self.bounds[twice].whole and b.low >= 0 and b.high <= 1 else None
        return None

    def _is_at_most(self, a: Slot, b: Slot, depth: int) -> bool:
        """Whether one slot is never above another by the way they are made, as `min(x, y)` is never above `x`."""
        bounds = self.bounds
        if bounds[a].none or bounds[b].none:
            return False
        if a == b or bounds[a].high <= bounds[b].low:
            return True
        if not depth or bounds[a].low > bounds[b].high:
            return False
        match self.instructions[a]:
            case (name, x, y) if name in _GREATER and all(self._is_at_most(z, b, depth - 1) for z in (x, y)):
                return True
            case (name, x, y) if name in _LESSER and any(self._is_at_most(z, b, depth - 1) for z in (x, y)):
                return True
            case ("sub", x, y) if bounds[y].low >= 0 and self._is_at_most(x, b, depth - 1):
                return True
            case ("scale" | "mul", x, y) if bounds[x].low >= 0 and bounds[y].high <= 1:
                if self._is_at_most(x, b, depth - 1):
                    return True
        match self.instructions[b]:
            case (name, x, y) if name in _GREATER:
                return any(self._is_at_most(a, z, depth - 1) for z in (x, y))
            case (name, x, y) if name in _LESSER:
                return all(self._is_at_most(a, z, depth - 1) for z in (x, y))
            case ("add", x, y):
                return any(bounds[p].low >= 0 and self._is_at_most(a, q, depth - 1) for p, q in ((x, y), (y, x)))
        return False
