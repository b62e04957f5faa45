"""Strongly connected components, without recursion, so that a chain of rules may be any length."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)
_DONE = 1 << 62


def components(roots: Iterable[Vertex], successors: Callable[[Vertex], Iterable[Vertex]]) -> Iterator[list[Vertex]]:
    """The components reachable from the roots, each after all those it leads to (Tarjan's algorithm)."""
    lowest: dict[Vertex, int] = {}
    stack: list[Vertex] = []
    for root in roots:
        if root in lowest:
            continue
        lowest[root] = 0
        stack.append(root)
        path = [(root, 0, iter(successors(root)))]
        while path:
            vertex, position, remaining = path[-1]
            for successor in remaining:
                if successor not in lowest:
                    lowest[successor] = len(stack)
                    path.append((successor, len(stack), iter(successors(successor))))
                    stack.append(successor)
                    break
                lowest[vertex] = min(lowest[vertex], lowest[successor])
            else:
                path.pop()
                if lowest[vertex] == position:
                    component = stack[position:]
                    del stack[position:]
                    lowest.update(dict.fromkeys(component, _DONE))
                    yield component
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
