"""Running a program on columns: by interpreting it with numpy, or as machine code once that will be repaid."""

import ast
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .instructions import INPUTS, LEAVES, Program, Slot
from .payback import Payback
from .primitives import FUNCTIONS, Routine, as_lambda

if TYPE_CHECKING:
    from .native.compiler import Compiled

Column: TypeAlias = NDArray[np.float64]
_CACHED_CELLS, _MOST_CELLS = 60_000, 4_000_000
_FEWEST_ROWS, _MOST_ROWS = 512, 8192
_KEPT_FORMS = 4
_WORK_OF_A_THREAD = 10_000_000
"""Instructions times rows: a millisecond or so."""


class Lookup:
    """The column `table[codes]`, of which only one chunk exists at a time."""

    def __init__(self, table: Column, codes: NDArray[np.intp]) -> None:
        self.table, self.codes = table, codes

    def __getitem__(self, rows: slice) -> Column:
        return self.table.take(self.codes[rows])


class VectorProgram:
    def __init__(self, program: Program, outputs: Sequence[Slot], compiles: bool = True) -> None:
        self._outputs = list(outputs)
        self._form = lru_cache(_KEPT_FORMS)(partial(_Form, program, self._outputs, compiles))

    def run(self, inputs: Sequence[Any], rows: int, kinds: Sequence[DTypeLike] | None = None) -> list[NDArray[Any]]:
        """A fresh array for each output, of floats unless `kinds` are given.

        An input is an array or `Lookup` of numbers or truths, or one float for all rows.
        """
        fixed = tuple((index, repr(column)) for index, column in enumerate(inputs) if type(column) is float)
        results = [np.empty(rows, kind) for kind in kinds or [float] * len(self._outputs)]
        self._form(fixed).run(inputs, results, rows)
        return results


class _Form:
    """A program, less whatever follows from the inputs that are the same in all rows."""

    def __init__(
        self, program: Program, outputs: Sequence[Slot], compiles: bool, fixed: Sequence[tuple[int, str]]
    ) -> None:
        if fixed:
            program, outputs = program.extract(outputs, {index: float(text) for index, text in fixed})
        self._program, self._outputs, self._order = program, outputs, program.needed(outputs)
        reads = (program.instructions[slot] for slot in self._order)
        self._inputs = list(dict.fromkeys(read[1] for read in reads if read[0] in INPUTS))
        self._distinct = list(dict.fromkeys(outputs))
        width = len(self._inputs) + len(self._distinct) + 1
        rows = min(max(_FEWEST_ROWS, _CACHED_CELLS // width), _MOST_ROWS, _MOST_CELLS // width)
        self._chunk = max(64, rows - rows % 64)
        self._payback = Payback(program, self._order, compiles)
        self._compiled: Compiled | None = None

    def run(self, inputs: Sequence[Any], results: Sequence[NDArray[Any]], rows: int) -> None:
        if self._compiled is None and self._payback.is_due(rows):
            self._compiled = self._payback.compile(self._program, self._distinct, self._inputs, self._pitch)
        if self._compiled is None:
            self._interpret(inputs, results, rows)
            return
        work = partial(self._run_compiled, self._compiled, inputs, results, rows, iter(range(0, rows, self._chunk)))
        threads = min(_processors(), rows // self._chunk, rows * len(self._order) // _WORK_OF_A_THREAD)
        if threads < 2:
            work()
            return
        with ThreadPoolExecutor(threads) as pool:  # one for each call, so that no thread is there to be forked
            for done in [pool.submit(work) for _ in range(threads)]:
                done.result()

    @property
    def _pitch(self) -> int:
        return self._chunk + 8  # which keeps the rows off the same cache sets

    def _run_compiled(
        self, compiled: "Compiled", inputs: Sequence[Any], results: Sequence[NDArray[Any]], rows: int, starts: Any
    ) -> None:
        """numpy copies each chunk into a frame of our own, so that machine code never sees a user's array."""
        memory = np.zeros(compiled.size + 8)
        frame = memory[-memory.ctypes.data % 64 // 8 :]
        address, height = frame.ctypes.data, len(self._inputs) + len(self._distinct)
        lines = list(frame[: height * self._pitch].reshape(height, self._pitch))
        reads = [(line, inputs[index]) for line, index in zip(lines, self._inputs, strict=False)]
        line_of = dict(zip(self._distinct, lines[len(reads) :], strict=True))
        writes = [(line_of[slot], result) for slot, result in zip(self._outputs, results, strict=True)]
        for start in starts:
            count = min(self._chunk, rows - start)
            span, part = slice(start, start + count), slice(count)
            for line, column in reads:
                line[part] = column[span]
            compiled.run(address, count)
            for line, result in writes:
                result[span] = line[part]

    def _interpret(self, inputs: Sequence[Any], results: Sequence[NDArray[Any]], rows: int) -> None:
        instructions, constants = self._program.instructions, self._program.constants
        chunk = max(64, min(_MOST_ROWS, _MOST_CELLS // (len(self._order) + 1)))
        for start in range(0, rows, chunk):
            span, values = slice(start, min(rows, start + chunk)), dict[Slot, Any]()
            with np.errstate(all="ignore"):
                for slot in self._order:
                    op, *rest = instructions[slot]
                    if op in LEAVES:
                        values[slot] = np.asarray(inputs[rest[0]][span] if op in INPUTS else constants[slot], float)
                    else:
                        function = partial(_row_by_row, op) if isinstance(op, Routine) else _column_function(op)
                        values[slot] = function(*[values[operand] for operand in rest])
            for slot, result in zip(self._outputs, results, strict=True):
                result[span] = values[slot]


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _row_by_row(routine: Routine, *operands: Any) -> Column:
    rows = zip(*(column.ravel().tolist() for column in np.broadcast_arrays(*operands)), strict=True)
    return np.array([routine.scalar(*row) for row in rows]).T


def _where(condition: Any, chosen: Callable[[], Any], other: Callable[[], Any]) -> Any:
    if np.ndim(condition):
        return np.where(condition, chosen(), other())
    return np.asarray(chosen() if condition else other())


class _ForColumns(ast.NodeTransformer):
    """Python's own choices and `or` look at one truth, where a column has many."""

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        test, chosen, other = (ast.unparse(self.visit(part)) for part in (node.test, node.body, node.orelse))
        return ast.parse(f"where({test}, lambda: {chosen}, lambda: {other})", mode="eval").body

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        first, second = map(self.visit, node.values)
        return ast.BinOp(first, ast.BitOr() if isinstance(node.op, ast.Or) else ast.BitAnd(), second)


@cache
def _column_function(primitive: str) -> Callable[..., Any]:
    text = ast.unparse(_ForColumns().visit(ast.parse(as_lambda(primitive), mode="eval")))
    function: Callable[..., Any] = eval(text, {name: getattr(np, name) for name in FUNCTIONS} | {"where": _where})
    return function
