"""The steps of a plan: what each slot of its program means. Questions and explanations are read from these."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from ...calculus.degrees import Degree, is_point
from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import TOLERANCE
from ...calculus.quantities import Quantity
from ...errors import Source
from ...language.model import Clause
from ...language.syntax import tree as s
from ..atoms import Statement

Kind: TypeAlias = Literal[
    "input",  # a yes/no, a number, or one value of a choice
    "constant",  # a number written in a formula
    "term",  # a number's membership
    "hedge",  # detail: the hedge's name
    "not",
    "and",
    "or",
    "xor",
    "at least",
    "in",
    "comparison",  # one link
    "chain",  # the links of a chained comparison
    "same",  # a comparison of variables
    "unknown",  # x is unknown
    "unnamed",  # that there is a subject which the case has not named
    "positive",  # a signed conclusion, read by a premise
    "formula",
    "count",  # a condition, read by a formula
    "let",
    "unmatched",  # `not` an earlier rule of a decision list; detail: its Clause
    "earlier",  # the weakest of those so far
    "bindings",  # the strongest instance of one rule
    "rule",  # detail: a Firing
    "conclusion",  # a yes/no or one value of a choice; detail: its Evidence
    "choice",  # detail: its Leader
    "number",  # detail: its Draft
]


@dataclass(slots=True, eq=False)
class Step:
    """`lanes` are the slots of its value, low end and high end. On a cycle, a step lies below itself."""

    kind: Kind
    lanes: Degree | Quantity
    operands: Sequence[Step] = ()
    statement: Statement | None = None
    node: s.Expression | None = None
    context: Context | None = None
    detail: Any = None

    @property
    def degree(self) -> Degree:
        assert isinstance(self.lanes, Degree)
        return self.lanes

    @property
    def quantity(self) -> Quantity:
        assert isinstance(self.lanes, Quantity)
        return self.lanes

    @property
    def certainty(self) -> Slot | None:
        """That of a number goal is its strongest rule's. Other numbers have none."""
        if self.kind == "number":
            slot: Slot = self.detail.certainty
            return slot
        return self.lanes.value if isinstance(self.lanes, Degree) else None

    def is_closed(self, values: Sequence[float]) -> bool:
        """Whether no unknown input can change it."""
        if self.kind == "number":
            return bool(values[self.detail.settled])
        if self.kind == "choice":
            return all(value.is_closed(values) for value in self.operands)
        low, high = values[self.lanes[1]], values[self.lanes[2]]
        return is_point(low, high) if isinstance(self.lanes, Degree) else high - low <= TOLERANCE * max(1.0, abs(high))

    def is_settled(self, values: Sequence[float]) -> bool:
        """As `is_closed`, except that a choice needs only its leader to be beyond doubt."""
        return bool(values[self.detail.settled]) if self.kind == "choice" else self.is_closed(values)


class Context(NamedTuple):
    """Where a step's node is written, and what its variables stand for."""

    source: Source
    binding: Mapping[str, str]


class Firing(NamedTuple):
    clause: Clause
    conclusion: s.Conclusion
    premise: Step | None
    passed: Degree
    """The premise, after the threshold."""
    earlier: Step | None
    matched: Degree
    """That, held back by the earlier rules of its decision list."""
    formula: Step | None
    cyclic: bool


def firing_of(step: Step) -> Firing:
    """That of a rule, or of the first of its bindings."""
    firing: Firing = (step.operands[0] if step.kind == "bindings" else step).detail
    return firing


def descend(
    roots: Iterable[Step], operands: Callable[[Step], Iterable[Step]] = lambda step: step.operands
) -> Iterator[Step]:
    """Every step below the roots, once, after its operands (except along a cycle)."""
    seen: set[Step] = set()
    path: list[tuple[Step | None, Iterator[Step]]] = [(None, iter(roots))]
    while path:
        for step in path[-1][1]:
            if step not in seen:
                seen.add(step)
                path.append((step, iter(operands(step))))
                break
        else:
            if (finished := path.pop()[0]) is not None:
                yield finished
