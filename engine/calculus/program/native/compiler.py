"""A program as one function of a frame: a block of floats with a row for each input, and then for each output.

The code is written from slot numbers and floats alone, and touches nothing but its frame and its routines' tables.
A program is cut into short segments, since LLVM's time grows faster than the length of a function. They pass values on
in spare rows after the outputs, which hold one tile of cases at a time, and so stay in cache.
"""

import ctypes
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..instructions import INPUTS, LEAVES, Program, Slot, operands
from ..primitives import Indexes, Routine
from .calling import builtin, entry_text, kept
from .machine import MachineCode, linked
from .translating import literal, primitive, typed

LANES, TILE = 8, 32
_SEGMENT = 400
_SEGMENTS_IN_A_MODULE = 50
_MOST_OPTIMISED = 4_000


class Compiled(NamedTuple):
    run: Callable[..., Any]
    """The code and its tables are freed with this function."""
    size: int
    """How many floats a frame holds."""


def for_a_case(program: Program, outputs: Sequence[Slot], truths: Sequence[bool]) -> Compiled:
    """`run(inputs)` returns a frame, as `calling.entry_text` says."""
    writer = _Writer(program, outputs, range(len(truths)), 1)
    code = MachineCode(writer.modules(lambda: entry_text(writer.size, truths)), writer.level)
    return Compiled(builtin(code.address("enter"), (code, writer.tables)), writer.size)


def for_columns(program: Program, outputs: Sequence[Slot], inputs: Sequence[int], pitch: int) -> Compiled:
    """`run(frame, count)` lets other threads run. It works by whole tiles, for which rows of `pitch` must have room."""
    writer = _Writer(program, outputs, inputs, pitch)
    code = MachineCode(writer.modules(), writer.level)
    run = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(code.address("run"))
    vars(run)["owner"] = kept(code, writer.tables)
    return Compiled(run, writer.size)


class _Writer:
    def __init__(self, program: Program, outputs: Sequence[Slot], inputs: Sequence[int], pitch: int) -> None:
        self.program, self.outputs = program, outputs
        self.lanes, self.tile = (LANES, TILE) if pitch > 1 else (1, 1)
        self.order = [slot for slot in program.needed(outputs) if program.instructions[slot][0] not in LEAVES]
        self.level = 1 if len(self.order) <= _MOST_OPTIMISED else 0
        self.tables: list[array[Any]] = []
        self._arguments: dict[Routine, str] = {}
        self._picks: dict[Slot, list[Slot]] = defaultdict(list)
        for slot in self.order:
            if program.instructions[slot][0] == "pick":
                self._picks[program.instructions[slot][1]].append(slot)
        self._input_rows = {index: ("cases", row * pitch) for row, index in enumerate(inputs)}
        self._output_rows = [("cases", row * pitch) for row in range(len(inputs), len(inputs) + len(outputs))]
        self._homes = {slot: row for slot, row in zip(outputs, self._output_rows, strict=True) if self._is_work(slot)}
        """Where each value that outlives its segment is: the start that it counts from, and how far on."""
        calls = (program.instructions[slot] for slot in self.order)
        self._work = (len(inputs) + len(outputs)) * pitch
        self.size = self._work + max(
            (len(rest) + op.spare for op, *rest in calls if isinstance(op, Routine)), default=0
        )
        self.size += -self.size % self.lanes

    def _is_work(self, slot: Slot) -> bool:
        return self.program.instructions[slot][0] not in LEAVES

    def _segments(self) -> Iterator[list[Slot]]:
        """A routine's call stands alone with the picks of its results, since it takes one case at a time."""
        instructions = self.program.instructions
        order = (slot for slot in self.order if instructions[slot][0] != "pick")
        for is_call, run in groupby(order, lambda slot: isinstance(instructions[slot][0], Routine)):
            while slots := list(islice(run, 1 if is_call else _SEGMENT)):
                yield slots + self._picks.get(slots[0], [])

    def modules(self, ending: Callable[[], str] = str) -> Iterator[str]:
        """The last has `@run`, and then the `ending`, which is written once the size of the frame is known."""
        instructions, segments = self.program.instructions, list(self._segments())
        last_use = {x: index for index, slots in enumerate(segments) for s in slots for x in operands(instructions[s])}
        dying: dict[int, list[tuple[str, int]]] = defaultdict(list)
        free: list[tuple[str, int]] = []
        texts = []
        for index, slots in enumerate(segments):
            for slot in slots:
                if last_use.get(slot, index) > index and slot not in self._homes:
                    if not free:
                        free.append(("frame", self.size))
                        self.size += self.tile
                    self._homes[slot] = free.pop()
                    dying[last_use[slot]].append(self._homes[slot])
            texts.append(self._segment(index, slots))
            free += dying.pop(index, ())
            if len(texts) == _SEGMENTS_IN_A_MODULE:
                yield "\n".join(texts)
                texts.clear()
        texts.append(self._segment(len(segments), []))
        earlier = (f"declare void @part{index}(ptr, ptr)" for index in range(len(segments) + 1 - len(texts)))
        yield "\n".join([*earlier, *texts, self._run(len(segments)), ending()])

    def _segment(self, index: int, slots: Sequence[Slot]) -> str:
        """The last has no slots, and copies the outputs that no instruction writes."""
        instructions, constants = self.program.instructions, self.program.constants
        is_call = bool(slots) and isinstance(instructions[slots[0]][0], Routine)
        lanes = 1 if is_call else self.lanes
        real, lines, values = typed(float, lanes), list[str](), dict[Slot, str]()

        def address(row: tuple[str, int]) -> str:
            lines.append(f"%p{len(lines)} = getelementptr double, ptr %{row[0]}, i64 {row[1]}")
            return f"ptr %p{len(lines) - 1}, align 8"

        def load(slot: Slot, row: tuple[str, int]) -> str:
            lines.append(f"%s{slot} = load {real}, {address(row)}")
            return f"%s{slot}"

        def value(slot: Slot) -> str:
            if slot not in values:
                op, number, *_ = instructions[slot]
                if op == "constant":
                    values[slot] = literal(constants[slot], lanes)
                else:
                    values[slot] = load(slot, self._input_rows[number] if op in INPUTS else self._homes[slot])
            return values[slot]

        def store(slot: Slot, row: tuple[str, int]) -> None:
            text = value(slot)
            lines.append(f"store {real} {text}, {address(row)}")

        for slot in slots:
            op, *rest = instructions[slot]
            if isinstance(op, Routine):
                for place, operand in enumerate(rest):
                    store(operand, ("work", place))
                arguments = f"ptr %work, i64 {len(rest)}{self._tables_of(op)}"
                lines.append(f"%s{slot} = call double {linked(op.function, 1)}({arguments})")
                values[slot] = f"%s{slot}"
            elif op == "pick":
                values[slot] = load(slot, ("work", int(constants[rest[1]])))
            else:
                text, result = primitive(op, lanes, linked)
                lines.append(text.format(*[value(operand) for operand in rest], r=f"s{slot}"))
                values[slot] = result.format(r=f"s{slot}")
            if slot in self._homes:
                store(slot, self._homes[slot])
        for slot, row in zip(self.outputs, self._output_rows, strict=True) if not slots else ():
            if self._homes.get(slot) != row:
                store(slot, row)
        body = "\n".join(lines)
        return f"""define void @part{index}(ptr %tile, ptr %whole) nounwind {{
start:
%work = getelementptr double, ptr %whole, i64 {self._work}
br label %again
again:
%case = phi i64 [0, %start], [%next, %again]
%cases = getelementptr double, ptr %tile, i64 %case
%frame = getelementptr double, ptr %whole, i64 %case
{body}
%next = add i64 %case, {lanes}
%more = icmp ult i64 %next, {self.tile}
br i1 {"%more" if self.tile > 1 else "false"}, label %again, label %end
end:
ret void
}}"""

    def _tables_of(self, routine: Routine) -> str:
        if routine not in self._arguments:
            kinds, texts = list(routine.function.__annotations__.values())[2:-1], []
            for kind, table in zip(kinds, routine.tables, strict=True):
                if isinstance(table, Sequence):
                    self.tables.append(array("q" if kind == Indexes else "d", table))
                    texts.append(f", ptr inttoptr (i64 {self.tables[-1].buffer_info()[0]} to ptr)")
                else:
                    texts.append(f", i64 {int(table)}" if kind is int else f", double {literal(table)}")
            self._arguments[routine] = "".join(texts)
        return self._arguments[routine]

    def _run(self, last: int) -> str:
        calls = "\n".join(f"call void @part{index}(ptr %tile, ptr %whole)" for index in range(last + 1))
        if self.tile == 1:
            return f"define void @run(ptr %whole) nounwind {{\n{calls.replace('%tile', '%whole')}\nret void\n}}"
        return f"""define void @run(ptr %whole, i64 %count) nounwind {{
start:
br label %again
again:
%first = phi i64 [0, %start], [%next, %again]
%tile = getelementptr double, ptr %whole, i64 %first
{calls}
%next = add i64 %first, {self.tile}
%more = icmp slt i64 %next, %count
br i1 %more, label %again, label %end
end:
ret void
}}"""
