"""Finding the rules that lead back to their own conclusion, and refusing the cycles that have no meaning."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ...errors import Source
from ..graph import components
from ..model import Clause, DecisionList, Definition, Mention
from ..syntax import tree as s
from ..syntax.words import fold
from .scope import Scope

Vertex: TypeAlias = tuple[str, str | None] | Clause
"""A name with its value, if it is a choice. A clause stands for "no rule up to this one in its list has matched"."""


class _Edge(NamedTuple):
    target: Vertex
    obstacle: str
    source: Source
    at: int
    clause: Clause | None


def find_cycles(
    scope: Scope, clauses: Sequence[Clause], lists: Sequence[DecisionList], formulas: Mapping[str, Definition]
) -> frozenset[tuple[Clause, str, str | None]]:
    edges: dict[Vertex, list[_Edge]] = defaultdict(list)
    opposed: dict[Vertex, tuple[Clause, s.Conclusion]] = {}

    def vertices(name: str, value: s.Argument | None) -> Iterable[tuple[str, str | None]]:
        if value is None or not (symbol := scope.symbols[fold(name)]).values:
            return ((name, None),)
        return [(name, text) for text in ((value.text,) if isinstance(value, s.Word) else symbol.values)]

    def leading(mentions: Sequence[Mention], source: Source, clause: Clause | None, obstacle: str = "") -> list[_Edge]:
        return [
            _Edge(target, obstacle or mention.obstacle, source, mention.ref.at, clause)
            for mention in mentions
            for target in vertices(mention.ref.name, mention.value)
        ]

    earlier: dict[Clause, list[_Edge]] = {}
    for decision in lists:
        for before, clause in zip(decision.clauses, decision.clauses[1:], strict=False):
            held = "an earlier rule of a `first match`"
            edges[before] = leading(before.mentions, before.source, None, held) + earlier.get(before, [])
            earlier[clause] = [_Edge(before, held, clause.source, clause.written.at, None)]
    for clause in clauses:
        outgoing = leading(clause.mentions, clause.source, clause) + earlier.get(clause, [])
        for conclusion in clause.conclusions:
            for head in vertices(conclusion.subject.name, conclusion.value):
                edges[head] += outgoing + leading(clause.mentions_in(conclusion), clause.source, clause)
                if conclusion.stance:
                    opposed.setdefault(head, (clause, conclusion))
    for name, formula in formulas.items():
        edges[name, None] += leading(formula.mentions, scope.symbols[fold(name)].source, None, "a formula")
    for symbol in (symbol for symbol in scope.symbols.values() if symbol.when):
        for head in [(symbol.name, value) for value in symbol.values or (None,)]:
            edges[head].append(_Edge((str(symbol.when), None), "`when`", symbol.source, symbol.at, None))

    cyclic = set()
    for component in components(list(edges), lambda vertex: [edge.target for edge in edges.get(vertex, ())]):
        members = set(component)
        inner = [(vertex, edge) for vertex in component for edge in edges.get(vertex, ()) if edge.target in members]
        cyclic |= {(edge.clause, *vertex) for vertex, edge in inner if edge.clause and isinstance(vertex, tuple)}
        for vertex, edge in inner:
            if vertex in opposed and not edge.obstacle:
                clause, conclusion = opposed[vertex]
                obstacle = "a veto" if conclusion.stance == "never" else "evidence against"
                edge = _Edge(edge.target, obstacle, clause.source, conclusion.at, clause)
            if edge.obstacle:
                _refuse(scope, edge, [*_path(edges, members, edge.target, vertex)][::-1])
                break
    return frozenset(cyclic)


def _path(edges: Mapping[Vertex, list[_Edge]], members: set[Vertex], start: Vertex, end: Vertex) -> Iterator[Vertex]:
    """A shortest way from `start` to `end`, backwards."""
    reached_from: dict[Vertex, Vertex | None] = {start: None}
    pending = deque([start])
    while end not in reached_from:
        for edge in edges[vertex := pending.popleft()]:
            if edge.target in members and edge.target not in reached_from:
                reached_from[edge.target] = vertex
                pending.append(edge.target)
    step: Vertex | None = end
    while step is not None:
        yield step
        step = reached_from[step]


def _refuse(scope: Scope, edge: _Edge, path: list[Vertex]) -> None:
    names = [
        name if value is None else f"{name} is {value}" for name, value in (v for v in path if isinstance(v, tuple))
    ]
    names = [names[-1], *names]
    shown = " → ".join(names if len(names) <= 12 else [*names[:6], "…", *names[-5:]])
    scope.source = edge.source
    advice = "only `and` (min) and `or` (max) may lie on a cycle"
    scope.report(edge.at, "cycle", f"`{names[0]}` depends on itself, with {edge.obstacle} on the way: {shown}", advice)
