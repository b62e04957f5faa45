"""Running a program on columns: by interpreting it with numpy, or as machine code once that will be repaid."""

import ast
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, chain
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .instructions import INPUTS, LEAVES, Program, Slot, operands
from .payback import Payback
from .primitives import FROM_C, FUNCTIONS, Routine, as_lambda

if TYPE_CHECKING:
    from .native.compiler import Compiled

Column: TypeAlias = NDArray[np.float64]
_USUAL_CELLS, _MOST_CELLS = 600_000, 4_000_000
"""In a chunk. With smaller ones, threads spend their time waiting for the interpreter's lock."""
_FEWEST_ROWS, _MOST_ROWS = 1024, 32768
_WHOLE_TILES = 64
"""Machine code goes on to the end of its last tile, which is fewer than this many rows past the last row."""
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
    """The outputs are floats, unless their `kinds` are given."""

    def __init__(
        self, program: Program, outputs: Sequence[Slot], kinds: Sequence[type] = (), compiles: bool = True
    ) -> None:
        self._form = lru_cache(_KEPT_FORMS)(partial(_Form, program, outputs, kinds or [float] * len(outputs), compiles))

    def run(self, inputs: Sequence[Any], rows: int) -> list[NDArray[Any]]:
        """A fresh array for each output. An input is an array, a `Lookup`, or one float for all rows."""
        fixed = tuple((index, repr(column)) for index, column in enumerate(inputs) if type(column) is float)
        return self._form(fixed).run(inputs, rows)


class _Form:
    """A program, less whatever follows from the inputs that are the same in all rows.

    The outputs of one kind are the rows of one block, so that a chunk of them all is stored at once.
    """

    def __init__(
        self,
        program: Program,
        outputs: Sequence[Slot],
        kinds: Sequence[type],
        compiles: bool,
        fixed: Sequence[tuple[int, str]],
    ) -> None:
        if fixed:
            program, outputs = program.extract(outputs, {index: float(text) for index, text in fixed})
        self._program, self._order = program, program.needed(outputs)
        reads = (program.instructions[slot] for slot in self._order)
        self._inputs = list(dict.fromkeys(read[1] for read in reads if read[0] in INPUTS))
        varying, constant = defaultdict[type, list[int]](list), defaultdict[type, list[int]](list)
        for place, (slot, kind) in enumerate(zip(outputs, kinds, strict=True)):
            (constant if slot in program.constants else varying)[kind].append(place)
        self._outputs = [outputs[place] for place in chain(*varying.values())]
        self._heights = {kind: len(places) for kind, places in varying.items()}
        self._constants: list[NDArray[Any]] = [
            np.array([[program.constants[outputs[x]]] for x in constant[kind]], kind) for kind in constant
        ]
        self._rows_of_outputs = np.argsort([*chain(*varying.values(), *constant.values())]).tolist()
        width = len(self._inputs) + len(self._outputs) + 1
        rows = min(max(_FEWEST_ROWS, _USUAL_CELLS // width), _MOST_ROWS, _MOST_CELLS // width)
        self._chunk = max(_WHOLE_TILES, rows - rows % _WHOLE_TILES)
        self._pitch = self._chunk + 8  # which keeps the rows off the same cache sets
        self._payback = Payback(program, self._order, compiles)
        self._compiled: Compiled | None = None

    def run(self, inputs: Sequence[Any], rows: int) -> list[NDArray[Any]]:
        if self._compiled is None and self._payback.is_due(rows):
            layout = self._program, self._outputs, self._inputs, self._pitch
            self._compiled = self._payback.compile(lambda compiler: compiler.for_columns(*layout))
        blocks: list[NDArray[Any]] = [np.empty((height, rows), kind) for kind, height in self._heights.items()]
        if self._compiled is None:
            self._interpret(inputs, [*chain(*blocks)], rows)
        else:
            work = partial(self._run_compiled, self._compiled, inputs, blocks, rows)
            threads = min(rows // self._chunk, rows * len(self._order) // _WORK_OF_A_THREAD)
            _share(work, iter(range(0, rows, self._chunk)), threads)
        results = [*chain(*blocks, *(block.repeat(rows, axis=1) for block in self._constants))]
        return [results[row] for row in self._rows_of_outputs]

    def _run_compiled(
        self, compiled: "Compiled", inputs: Sequence[Any], blocks: list[NDArray[Any]], rows: int, starts: Iterator[int]
    ) -> None:
        """numpy copies each chunk into a frame of our own, so that machine code never sees a user's array."""
        memory = np.empty(compiled.size + 8)
        frame = memory[-memory.ctypes.data % 64 // 8 :]
        address, columns = frame.ctypes.data, [inputs[index] for index in self._inputs]
        lines = frame[: (len(columns) + len(self._outputs)) * self._pitch].reshape(-1, self._pitch)
        reads = list(lines[: len(columns), : self._chunk]) if rows >= self._chunk else []
        for start in starts:
            if (count := min(self._chunk, rows - start)) < self._chunk:
                reads = list(lines[: len(columns), :count])
                lines[: len(columns), count : count + _WHOLE_TILES] = 0.0
            span, first = slice(start, start + count), len(columns)
            for line, column in zip(reads, columns, strict=True):
                line[...] = column[span]
            compiled.run(address, count)
            for block in blocks:
                block[:, span] = lines[first : (first := first + len(block)), :count]

    @cached_property
    def _dying(self) -> dict[Slot, list[Slot]]:
        """The values that each instruction is the last to read."""
        last_uses = {operand: slot for slot in self._order for operand in operands(self._program.instructions[slot])}
        dying = defaultdict(list)
        for slot in last_uses.keys() - self._outputs:
            dying[last_uses[slot]].append(slot)
        return dying

    def _interpret(self, inputs: Sequence[Any], results: Sequence[NDArray[Any]], rows: int) -> None:
        instructions, constants, dying = self._program.instructions, self._program.constants, self._dying
        most_alive = max(accumulate((1 - len(dying.get(slot, ())) for slot in self._order), initial=1))
        chunk = max(64, min(_MOST_ROWS, _MOST_CELLS // most_alive))
        for start in range(0, rows, chunk):
            span, values = slice(start, min(rows, start + chunk)), dict[Slot, Any]()
            with np.errstate(all="ignore"):
                for slot in self._order:
                    op, *rest = instructions[slot]
                    if op in LEAVES:
                        values[slot] = np.asarray(inputs[rest[0]][span] if op in INPUTS else constants[slot], float)
                    else:
                        function = partial(_row_by_row, op) if isinstance(op, Routine) else column_function(op)
                        values[slot] = function(*[values[operand] for operand in rest])
                    for dead in dying.get(slot, ()):
                        del values[dead]
            for slot, result in zip(self._outputs, results, strict=True):
                result[span] = values[slot]


def _share(work: Callable[[Iterator[int]], None], starts: Iterator[int], most_threads: int) -> None:
    """Call `work` here and on some more threads. They last for this call alone, so that none is there to be forked."""
    helpers, failures = [], []

    def help_out() -> None:
        try:
            work(starts)
        except Exception as error:
            failures.append(error)

    try:
        with suppress(RuntimeError):  # the process may have no thread to give
            for _ in range(1, min(most_threads, _processors()) if most_threads > 1 else 0):
                (helper := Thread(target=help_out)).start()
                helpers.append(helper)
        work(starts)
    finally:
        deque(starts, maxlen=0)  # after Ctrl-C, the helpers find no more to do
        for helper in helpers:
            helper.join()
    if failures:
        raise failures[0]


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
def column_function(primitive: str) -> Callable[..., Any]:
    text = ast.unparse(_ForColumns().visit(ast.parse(as_lambda(primitive), mode="eval")))
    names = {name: getattr(np, name) for name in FUNCTIONS.keys() - FROM_C}
    names |= {name: np.vectorize(function, otypes=[float]) for name, function in FROM_C.items()}
    function: Callable[..., Any] = eval(text, {**names, "where": _where})
    return function
