"""When to compile: once the time spent interpreting a program shows that compiling it will be repaid."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .instructions import Program, Slot
from .primitives import C_FUNCTIONS, Routine

if TYPE_CHECKING:
    from .native.compiler import Compiled

# Rough costs in seconds. They are counted and not timed, so that a run does the same on every machine.
_LOADING_LLVM, _COMPILING, _COMPILING_AN_INSTRUCTION, _COMPILING_A_ROUTINE = 0.08, 0.01, 2e-5, 0.05
_ON_A_CASE, _ON_A_COLUMN, _ON_A_CELL = 1e-7, 3e-6, 2e-9
_A_CALL, _A_TURN, _A_CALL_OF_C = 3e-6, 6e-7, 2e-7
FORESIGHT = 4.0
"""Work that has gone on for some time is expected to go on until it is this many times as much."""

USING_LLVM = threading.RLock()
"""A fork waits for it, since a child would wait for ever for a compiler that another thread had been using."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=USING_LLVM.acquire, after_in_parent=USING_LLVM.release, after_in_child=USING_LLVM.release
    )


class Payback:
    """Keeps the account for the instructions that some outputs need."""

    def __init__(self, program: Program, slots: Sequence[Slot], compiles: bool = True) -> None:
        calls = [call for slot in slots if isinstance((call := program.instructions[slot])[0], Routine)]
        self._size, self._spent = len(slots), 0.0
        self._calling = sum(_A_CALL + _A_TURN * (len(call) + call[0].turns) for call in calls)
        self._calling += _A_CALL_OF_C * sum(program.instructions[slot][0] in C_FUNCTIONS for slot in slots)
        self._compiling = _COMPILING + _COMPILING_AN_INSTRUCTION * self._size + (_COMPILING_A_ROUTINE if calls else 0.0)
        self._is_forbidden = not compiles

    def is_due(self, rows: int | None = None) -> bool:
        """Whether to compile before running one more case, or some rows. If not, that work is counted."""
        each = _ON_A_CASE if rows is None else _ON_A_COLUMN + _ON_A_CELL * rows
        now = each * self._size + self._calling * (1 if rows is None else rows) + _A_CALL
        cost = self._compiling + (0.0 if "llvmlite.binding" in sys.modules else _LOADING_LLVM)
        expected, self._spent = self._spent * FORESIGHT + now, self._spent + now
        return expected >= cost and not self._is_forbidden

    def compile(self, make: "Callable[[Any], Compiled]") -> "Compiled | None":
        """Call `make` with the compiler. None where the system forbids generated code: the interpreter then serves."""
        try:
            with USING_LLVM:
                from .native import compiler

                return make(compiler)
        except (ImportError, OSError):
            self._is_forbidden = True
            return None
