"""The steps of a plan: what each slot of its program means. Questions and explanations are read from these.

`Step` is the union of the classes here. A `match` over steps ends in `assert_never`, so the type checker points to
every place that must learn of a new one. A trace stores each step's `kind`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from ...calculus.certainty import Evidence, Leader
from ...calculus.degrees import Degree, is_point
from ...calculus.number_goals import Combined
from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import TOLERANCE
from ...calculus.quantities import Quantity
from ...calculus.shapes import Shape
from ...errors import Source
from ...language.model import Clause
from ...language.syntax import tree as s
from ..atoms import GroundAtom


class Context(NamedTuple):
    """Where a step is written, and what its variables stand for."""

    source: Source
    binding: Mapping[str, str]


@dataclass(slots=True, eq=False)
class _Step:
    kind: ClassVar[str]
    lanes: Degree | Quantity
    """The slots of its value, its low end and its high end."""
    operands: Sequence[Step]
    """On a cycle, a step lies below itself."""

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
        return self.lanes.value if isinstance(self.lanes, Degree) else None

    def is_closed(self, values: Sequence[float]) -> bool:
        """Whether no unknown input can change it."""
        low, high = values[self.lanes[1]], values[self.lanes[2]]
        return is_point(low, high) if isinstance(self.lanes, Degree) else high - low <= TOLERANCE * max(1.0, abs(high))

    def is_settled(self, values: Sequence[float]) -> bool:
        """Whether no unknown input can change its answer."""
        return self.is_closed(values)


@dataclass(slots=True, eq=False)
class Written(_Step):
    """A step that works out a condition or formula of the rule file."""

    node: s.Expression
    context: Context


@dataclass(slots=True, eq=False)
class About(_Step):
    """A step that gives an atom its degree or value, or is evidence on it."""

    atom: GroundAtom


# Conditions and formulas.


class Not(Written):
    kind = "not"


class And(Written):
    kind = "and"


class Or(Written):
    kind = "or"


class Xor(Written):
    kind = "xor"


class In(Written):
    kind = "in"


@dataclass(slots=True, eq=False)
class AtLeast(Written):
    kind = "at least"
    node: s.AtLeast


@dataclass(slots=True, eq=False)
class Hedge(Written):
    kind = "hedge"
    name: str


@dataclass(slots=True, eq=False)
class Comparison(Written):
    kind = "comparison"
    node: s.Compare


@dataclass(slots=True, eq=False)
class Chain(Written):
    """The comparisons of `20 < x <= 65`."""

    kind = "chain"
    node: s.Compare


class Same(Written):
    """A comparison of variables."""

    kind = "same"


@dataclass(slots=True, eq=False)
class IsUnknown(Written):
    kind = "unknown"
    operands: tuple[Input]


@dataclass(slots=True, eq=False)
class Unnamed(Written):
    """That there is a subject which the case has not named. `atom` is what a result then needs."""

    kind = "unnamed"
    atom: GroundAtom


class Constant(Written):
    """A number or a date, or a variable that stands for a date."""

    kind = "constant"


@dataclass(slots=True, eq=False)
class Formula(Written):
    kind = "formula"
    node: s.Arithmetic | s.Call | s.Negative


class Count(Written):
    """A condition, read by a formula."""

    kind = "count"


@dataclass(slots=True, eq=False)
class Member(Written):
    """One binding of an aggregate's variables. Its lanes are those of the condition, and its node is the aggregate."""

    kind = "member"
    node: s.Aggregate
    condition: Step | None
    formula: Step | None

    def is_closed(self, values: Sequence[float]) -> bool:
        if self.formula and values[self.degree.high] and not self.formula.is_closed(values):
            return False
        return _Step.is_closed(self, values)


@dataclass(slots=True, eq=False)
class Aggregation(Written):
    """`count`, `sum`, `min`, `max`, `mean` or `latest`. The members of a `latest` are in order of date."""

    kind = "aggregate"
    node: s.Aggregate
    operands: Sequence[Member]


# Atoms.


class Input(About):
    """A yes/no, a number, or one value of a choice."""

    kind = "input"


class Let(About):
    kind = "let"


@dataclass(slots=True, eq=False)
class Membership(About):
    """A number's degree in a term."""

    kind = "term"
    operands: tuple[AtomStep]
    shape: Shape


@dataclass(slots=True, eq=False)
class Belief(About):
    """The certainty that rules give a yes/no, or one value of a choice."""

    kind = "conclusion"
    operands: Sequence[RuleStep]
    evidence: Evidence


class Positive(About):
    """A belief with evidence against it, read by a premise."""

    kind = "positive"


@dataclass(slots=True, eq=False)
class Choice(About):
    kind = "choice"
    operands: Sequence[AtomStep]
    leader: Leader

    def is_closed(self, values: Sequence[float]) -> bool:
        return all(value.is_closed(values) for value in self.operands)

    def is_settled(self, values: Sequence[float]) -> bool:
        """Only the leader need be beyond doubt."""
        return bool(values[self.leader.settled])


@dataclass(slots=True, eq=False)
class NumberGoal(About):
    kind = "number"
    operands: Sequence[RuleStep]
    combined: Combined
    applies: Step | None = None
    """The step of its `when`."""

    @property
    def certainty(self) -> Slot:
        return self.combined.certainty

    def is_closed(self, values: Sequence[float]) -> bool:
        return bool(values[self.combined.settled])


# Rules.


@dataclass(slots=True, eq=False)
class Firing(About):
    """The strength of one instance of a rule, for one of its conclusions."""

    kind = "rule"
    context: Context
    clause: Clause
    conclusion: s.Conclusion
    premise: Step | None
    passed: Degree
    """The premise, after the threshold."""
    earlier: Gate | None
    matched: Degree
    """That, held back by the earlier rules of its decision list."""
    formula: Step | None
    cyclic: bool

    @property
    def firing(self) -> Firing:
        return self


@dataclass(slots=True, eq=False)
class Bindings(About):
    """The strongest of one rule's instances."""

    kind = "bindings"
    operands: Sequence[Firing]

    @property
    def firing(self) -> Firing:
        """The first. They all have the same rule, stance and formula."""
        return self.operands[0]


@dataclass(slots=True, eq=False)
class Unmatched(_Step):
    """`not` an earlier rule of a decision list."""

    kind = "unmatched"
    clause: Clause


@dataclass(slots=True, eq=False)
class Earlier(_Step):
    """That no rule of a decision list has matched so far."""

    kind = "earlier"
    operands: tuple[Gate, Unmatched]


Gate: TypeAlias = Unmatched | Earlier
RuleStep: TypeAlias = Firing | Bindings
AtomStep: TypeAlias = Input | Let | Membership | Belief | Choice | NumberGoal
Predicate: TypeAlias = Comparison | Chain | Same | IsUnknown | Unnamed
ValueStep: TypeAlias = (
    Predicate | Constant | Formula | Count | Aggregation | Member | Input | Let | Membership | Choice | NumberGoal
)
"""One that gives a value or tests one. The others pass degrees on, from conditions to conclusions."""
Step: TypeAlias = ValueStep | Not | And | Or | Xor | In | AtLeast | Hedge | Belief | Positive | RuleStep | Gate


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
