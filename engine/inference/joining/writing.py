"""Writing one Python function. Its text holds only names made here: words of a rule file are passed in as values."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import OPERANDS, PRIMITIVES, Routine, scalar_function
from .kernels import Kernel, Read
from .relations import NotJoinable

_OPERAND = re.compile(rf"\b[{OPERANDS}]\b")
CERTAIN = "1.0"
"""The expression for a degree that is known to be 1, which leaves out the arithmetic on it."""


def key_text(parts: Iterable[str]) -> str:
    """The `key_of` some expressions."""
    return f"({', '.join(parts)})"


class Function:
    """It takes the case, and then `arity` constants."""

    def __init__(self, arity: int) -> None:
        self.parameters = [f"k{index}" for index in range(arity)]
        self.lines: list[str] = []
        self.reads_case = False
        self._names: dict[str, Any] = {"NotJoinable": NotJoinable, "NOTHING": {}}
        self._numbers, self._depth = count(), 1

    def held(self, value: object) -> str:
        """The name under which the function finds a value."""
        self._names[name := f"c{next(self._numbers)}"] = value
        return name

    def fresh(self) -> str:
        return f"v{next(self._numbers)}"

    def add(self, line: str) -> None:
        """What follows a line that opens a block lies inside it, until the end of the `scope`."""
        self.lines.append(" " * self._depth + line)
        self._depth += line.endswith(":")

    def let(self, expression: str) -> str:
        self.add(f"{(name := self.fresh())} = {expression}")
        return name

    def named(self, expression: str) -> str:
        """As `let`, but a name or a certain degree stands for itself."""
        return expression if expression.isidentifier() or expression == CERTAIN else self.let(expression)

    def loop(self, target: str, collection: str, view: str = "{}") -> None:
        """Over a `view` of a collection, such as `{}.items()`.

        Each turn is paid for beforehand, so that a join past the limit stops soon.
        """
        name = self.named(collection)
        self.add(f"case.turns = left = case.turns - len({name})")
        self.add("if left < 0: raise NotJoinable")
        self.add(f"for {target} in {view.format(name)}:")

    @contextmanager
    def scope(self) -> Iterator[None]:
        depth = self._depth
        yield
        self._depth = depth

    def compute(self, kernel: Kernel, read: Callable[[Read], str]) -> list[str]:
        """Work out a kernel, given an expression for each thing that it reads. Returns the names of its lanes."""
        needed = set(kernel.program.needed(kernel.lanes))
        leaves: dict[Slot, str] = {}
        for source, slots in kernel.reads.items():
            if needed.isdisjoint(slots):
                continue
            if len(slots) == 1:
                leaves[slots[0]] = self.named(read(source))
            else:
                leaves.update((slot, self.fresh()) for slot in slots)
                self.add(f"{', '.join(leaves[slot] for slot in slots)} = {read(source)}")
        program, lanes = kernel.program.extract(kernel.lanes, {x: 1.0 for x, text in leaves.items() if text == CERTAIN})
        names: dict[Slot, str] = {}
        for slot in program.needed(lanes):
            operation, *operands = program.instructions[slot]
            if slot in program.constants:
                names[slot] = self.held(program.constants[slot])
            elif operation == "input":
                names[slot] = leaves[operands[0]]
            else:
                names[slot] = self.let(self._applied(operation, [names[x] for x in operands]))
        return [names[slot] for slot in lanes]

    def _applied(self, operation: str | Routine, operands: Sequence[str]) -> str:
        """A primitive that calls nothing is written out, which saves a call."""
        if isinstance(operation, str) and not scalar_function(operation).__code__.co_names:
            return _OPERAND.sub(lambda found: operands[OPERANDS.index(found[0])], PRIMITIVES[operation])
        function = self.held(scalar_function(operation) if isinstance(operation, str) else operation.scalar)
        return f"{function}({', '.join(operands)})"

    def define(self, result: str, memo: Mapping[Any, Any] | None = None) -> Callable[..., Any]:
        """With a `memo`, it works out each result once: for each case, or there if it reads nothing of the case."""
        lines = [*self.lines, f" return {result}"]
        if memo is not None:
            store = "case.memo" if self.reads_case else self.held(memo)
            key = key_text([self.held(object()), *self.parameters])
            recall = [f" found = {store}.get({key})", " if found is not None: return found"]
            lines = [*recall, *self.lines, f" {store}[{key}] = found = {result}", " return found"]
        try:
            exec("\n".join([f"def function({', '.join(['case', *self.parameters])}):", *lines]), self._names)
        except SyntaxError:  # Python allows only so many blocks within blocks
            raise NotJoinable from None
        function: Callable[..., Any] = self._names.pop("function")
        return function
