"""Running a program on columns: one numpy call for each instruction, on chunks small enough to stay in cache."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .program import LEAVES, Program, Slot, operands
from .ufuncs import Column, column_function

_CHUNK = 8192
_BUFFER_CELLS = 16_000_000


class VectorProgram:
    """Instructions read and write registers. A register's buffer is used again as soon as its value is dead."""

    def __init__(self, program: Program, outputs: Sequence[Slot]) -> None:
        order = program.needed(outputs)
        last_use = {operand: slot for slot in order for operand in operands(program.instructions[slot])}
        self._blank: list[Any] = []
        self._reads: list[tuple[int, int]] = []
        self._scratch: list[int] = []
        self._work: list[tuple[Callable[..., Any], int, int, tuple[int, ...], int]] = []
        self._outputs = list(outputs)
        self._written: dict[Slot, int] = {}
        self._copied: dict[Slot, int] = {}
        wanted = set(outputs)
        register: dict[Slot, int] = {}
        owned: set[Slot] = set()
        free: list[int] = []

        def new_register(value: Any = None) -> int:
            self._blank.append(value)
            return len(self._blank) - 1

        for slot in order:
            op, *rest = program.instructions[slot]
            if op in LEAVES:
                register[slot] = new_register(program.constants.get(slot))
                if op != "constant":
                    self._reads.append((register[slot], rest[0]))
            else:
                function = column_function(op) if isinstance(op, str) else op.column
                dead = [register[operand] for operand in {*rest} if last_use[operand] == slot and operand in owned]
                if in_place := isinstance(function, np.ufunc):
                    free += dead
                if not isinstance(op, str):
                    register[slot] = new_register()
                elif slot in wanted:
                    register[slot] = self._written[slot] = new_register()
                else:
                    if not free:
                        free.append(new_register())
                        self._scratch.append(free[-1])
                    register[slot] = free.pop()
                    owned.add(slot)
                if not in_place:
                    free += dead
                sources = tuple(register[operand] for operand in rest)
                if isinstance(op, str) and len(sources) == 2:
                    self._work.append((function, sources[0], sources[1], (), register[slot]))
                else:
                    self._work.append((function, isinstance(op, str), 0, sources, register[slot]))
            if slot in wanted and slot not in self._written:
                self._copied[slot] = register[slot]
        self.inputs = {index for _, index in self._reads}
        routines = sum(not isinstance(program.instructions[slot][0], str) for slot in order)
        self._chunk = max(64, min(_CHUNK, _BUFFER_CELLS // (len(self._scratch) + routines + 1)))

    def run(self, inputs: Sequence[Column], rows: int) -> list[Column]:
        """A fresh array for each output."""
        results = {slot: np.empty(rows) for slot in (*self._written, *self._copied)}
        chunk = min(rows, self._chunk)
        buffers = np.empty((len(self._scratch), chunk + 8))  # the 8 keeps them off the same cache sets
        r = self._blank.copy()
        with np.errstate(all="ignore"):
            for start in range(0, rows, chunk or 1):
                span = slice(start, min(rows, start + chunk))
                if start == 0 or span.stop - start < chunk:
                    for register, buffer in zip(self._scratch, buffers[:, : span.stop - start], strict=True):
                        r[register] = buffer
                for register, index in self._reads:
                    r[register] = inputs[index][span]
                for slot, register in self._written.items():
                    r[register] = results[slot][span]
                for function, a, b, sources, out in self._work:
                    if not sources:
                        function(r[a], r[b], out=r[out])
                    elif a:
                        function(*[r[source] for source in sources], out=r[out])
                    else:
                        r[out] = function(*[r[source] for source in sources])
                for slot, register in self._copied.items():
                    results[slot][span] = r[register]
        handed: set[Slot] = set()
        columns = []
        for slot in self._outputs:
            columns.append(results[slot].copy() if slot in handed else results[slot])
            handed.add(slot)
        return columns
