"""The least fixed point of conclusions that lead back to themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from .program.instructions import Program, Slot, operands
from .program.primitives import Indexes, Routine, Work, scalar_function

_GATES = {"min": 0, "max": 1, "greatest": 1, "scale": 2, "cut": 3}
_min, _max, _scale, _cut = map(scalar_function, ("min", "max", "scale", "cut"))


def _push(work: Work, heap: int, size: int, value: float, node: int) -> int:
    """A heap holds pairs of a value and a node, the greatest first. Each function returns its new size."""
    place = size
    while place > 0 and work[heap + (place - 1) // 2 * 2] < value:
        parent = (place - 1) // 2
        work[heap + 2 * place], work[heap + 2 * place + 1] = work[heap + 2 * parent], work[heap + 2 * parent + 1]
        place = parent
    work[heap + 2 * place], work[heap + 2 * place + 1] = value, float(node)
    return size + 1


def _pop(work: Work, heap: int, size: int) -> int:
    place = 0
    while 2 * place + 1 < size:  # the gap sinks to a leaf, where the last pair is pushed in its stead
        child = 2 * place + 1
        if child + 1 < size and work[heap + 2 * child + 2] > work[heap + 2 * child]:
            child += 1
        work[heap + 2 * place], work[heap + 2 * place + 1] = work[heap + 2 * child], work[heap + 2 * child + 1]
        place = child
    if place < size - 1:
        place = _push(work, heap, place, work[heap + 2 * size - 2], int(work[heap + 2 * size - 1]))
    return size - 1


def _strongest_first(work: Work, count: int, nodes: int, firsts: Indexes, users: Indexes) -> float:
    """No gate gives more than it is given. So, as in Dijkstra's algorithm, each node is passed on once.

    `work` holds each node's value, then whether it has been passed on, then the heap. A user is four numbers: its
    node, its kind of gate, and the gate's two operands.
    """
    heap, size = 2 * nodes, 0
    for node in range(count, heap):
        work[node] = 0.0
    for node in range(count):
        if work[node] > 0.0:
            size = _push(work, heap, size, work[node], node)
    while size > 0:
        changed = int(work[heap + 1])
        size = _pop(work, heap, size)
        if work[nodes + changed] == 0.0:
            work[nodes + changed] = 1.0
            for user in range(firsts[changed], firsts[changed + 1]):
                node, gate = users[4 * user], users[4 * user + 1]
                a, b = work[users[4 * user + 2]], work[users[4 * user + 3]]
                value = (
                    _min(a, b) if gate == 0 else _max(a, b) if gate == 1 else _scale(a, b) if gate == 2 else _cut(a, b)
                )
                if value > work[node]:
                    work[node] = value
                    size = _push(work, heap, size, value, node)
    return 0.0


@dataclass(frozen=True, eq=False)
class Circuit(Routine):
    """Nodes are numbered: the operands from outside, and then the gates, each of which is (primitive, a, b)."""

    outside: int
    gates: Sequence[tuple[str, int, int]]
    several = True
    function = staticmethod(_strongest_first)

    @property
    def spare(self) -> int:
        nodes, most_pushed = self.outside + len(self.gates), self.outside + 2 * len(self.gates)
        return 2 * nodes + 2 * most_pushed - self.outside

    @cached_property
    def tables(self) -> tuple[int, Indexes, Indexes]:
        users: list[list[int]] = [[] for _ in range(self.outside + len(self.gates))]
        for node, (primitive, a, b) in enumerate(self.gates, self.outside):
            for operand in {a, b}:
                users[operand] += node, _GATES[primitive], a, b
        return len(users), [0, *accumulate(len(own) // 4 for own in users)], [x for own in users for x in own]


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
    node = {slot: index for index, slot in enumerate([*outside, *placeholders, *gates])}
    wiring = [("max", node[result], node[result]) for result in results]  # each conclusion copies its result
    wiring += [(op, node[a], node[b]) for op, a, b in (program.instructions[slot] for slot in gates)]
    solution = program.call(Circuit(len(outside), wiring), *outside)
    return [program.emit("pick", solution, program.constant(node[slot])) for slot in placeholders]
