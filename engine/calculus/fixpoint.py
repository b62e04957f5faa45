"""The least fixed point of conclusions that lead back to themselves."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .program.instructions import Program, Slot, operands
from .program.primitives import scalar_function


@dataclass(frozen=True, eq=False)
class _Circuit:
    """Nodes are numbered: the conclusions, then the operands from outside, then the gates.

    A gate is (primitive, a, b), and `feeds` names the node that each conclusion takes its value from.
    """

    gates: tuple[tuple[str, int, int], ...]
    feeds: tuple[int, ...]
    outside: int

    @cached_property
    def _users(self) -> list[list[tuple[int, Any, int, int]]]:
        first = len(self.feeds) + self.outside
        users: list[list[tuple[int, Any, int, int]]] = [[] for _ in range(first + len(self.gates))]
        copies = [(node, ("max", feed, feed)) for node, feed in enumerate(self.feeds)]
        for node, (primitive, a, b) in [*copies, *enumerate(self.gates, first)]:
            for operand in {a, b}:
                users[operand].append((node, scalar_function(primitive), a, b))
        return users

    def scalar(self, *outside: float) -> list[float]:
        # No gate gives more than it is given. So, as in Dijkstra's algorithm, taking the strongest first
        # passes each node on once.
        values = [0.0] * len(self.feeds) + list(outside) + [0.0] * len(self.gates)
        pending = sorted((-value, node) for node, value in enumerate(values) if value)
        users = self._users
        while pending:
            negated, changed = heapq.heappop(pending)
            if -negated == values[changed]:
                for node, function, a, b in users[changed]:
                    if (value := function(values[a], values[b])) > values[node]:
                        values[node] = value
                        heapq.heappush(pending, (-value, node))
        return values[: len(self.feeds)]

    def column(self, *outside: Any) -> Any:
        import numpy as np

        from .program.ufuncs import column_function

        first = len(self.feeds) + self.outside
        values = np.zeros((first + len(self.gates), max(map(np.size, outside))))
        values[len(self.feeds) : first] = np.broadcast_arrays(*outside)
        while True:
            for node, (primitive, a, b) in enumerate(self.gates, first):
                column_function(primitive)(values[a], values[b], out=values[node])
            fed = values[list(self.feeds)]
            if np.array_equal(fed, values[: len(self.feeds)]):
                return fed
            values[: len(self.feeds)] = fed


@dataclass(frozen=True)
class _Pick:
    index: int

    def scalar(self, *operands: Any) -> Any:
        return operands[0][self.index]

    column = scalar


def solve(program: Program, placeholders: Sequence[Slot], results: Sequence[Slot]) -> list[Slot]:
    """The least values of the placeholders that equal the results computed from them.

    The placeholders are consecutive, and whatever depends on them comes after them in the program.
    """
    start, count = placeholders[0], len(placeholders)
    inside = dict.fromkeys(placeholders, False)
    for slot in range(start + count, max(results) + 1):
        if any(operand in inside for operand in operands(program.instructions[slot])):
            inside[slot] = False
    outside: dict[Slot, None] = {}
    pending = list(results)
    while pending:
        slot = pending.pop()
        if slot not in inside:
            outside[slot] = None
        elif not inside[slot]:
            inside[slot] = True
            pending += operands(program.instructions[slot])
    gates = [slot for slot, used in inside.items() if used and slot >= start + count]
    node = {slot: index for index, slot in enumerate([*placeholders, *outside, *gates])}
    wiring = tuple((op, node[a], node[b]) for op, a, b in (program.instructions[slot] for slot in gates))
    solution = program.call(_Circuit(wiring, tuple(node[slot] for slot in results), len(outside)), *outside)
    return [program.call(_Pick(index), solution) for index in range(count)]
