"""The syntax tree.

Conditions and formulas are both `Expression`s, since each may stand inside the other. `at` is a node's offset in
its file; it takes no part in comparing nodes, and a tree built by a program leaves it out.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, assert_never


@dataclass(frozen=True, slots=True)
class Node:
    at: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Number(Node):
    """A number as written: `70%` has the value 70 and `percent` set."""

    value: float
    percent: bool = False
    written: str = field(default="", compare=False, repr=False, kw_only=True)
    """Its digits in the file, for where it turns out to be a constant or a value: `007` is not `7`."""

    @property
    def amount(self) -> float:
        """What it counts as in a formula: 0.7 for `70%`."""
        return self.value / 100 if self.percent else self.value


@dataclass(frozen=True, slots=True)
class Date(Node):
    """`2017-04-06`, or `2017-04-06 08:30`."""

    text: str


@dataclass(frozen=True, slots=True)
class Word(Node):
    """A value, constant, term or hedge, without its quotes."""

    text: str
    quoted: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """Whether it had them. In a test's `given`, they confirm a new name that looks like a slip."""


@dataclass(frozen=True, slots=True)
class Variable(Node):
    """`?name`, held without the question mark."""

    name: str
    type: str | None = None
    """As in the declaration `creatinine(?date: date)`. Checking also sets it where a formula reads the variable."""


@dataclass(frozen=True, slots=True)
class Ref(Node):
    """A name with its arguments. Until it is checked, `sqrt(x)` and `very (a or b)` look like this too."""

    name: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Call(Node):
    function: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Aggregate(Node):
    """`count(C)`, or `sum(F if C)` and its like. Until it is checked, one with no `if` looks like a `Ref`."""

    function: str
    formula: Expression | None
    condition: Expression | None
    ref: Ref | None = field(default=None, compare=False, repr=False)
    """Checking gives each aggregate a `let` of its own, whose arguments are the variables that it shares."""


@dataclass(frozen=True, slots=True)
class Hedged(Node):
    hedge: str
    operand: Expression


@dataclass(frozen=True, slots=True)
class Is(Node):
    """`subject is [not] HEDGE… value`, where the value may be a term, or yes or no."""

    subject: Ref
    value: Word | Variable
    hedges: tuple[Word, ...] = ()
    negated: bool = False


@dataclass(frozen=True, slots=True)
class IsUnknown(Node):
    subject: Ref
    negated: bool = False


@dataclass(frozen=True, slots=True)
class In(Node):
    subject: Ref
    values: tuple[Word | Variable, ...]


@dataclass(frozen=True, slots=True)
class Compare(Node):
    """A chain such as `20 < x <= 65`, with one operator fewer than operands."""

    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Connective(Node):
    operator: Literal["and", "or", "xor"]
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Not(Node):
    operand: Expression


@dataclass(frozen=True, slots=True)
class AtLeast(Node):
    count: float
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Arithmetic(Node):
    """A run of `+ -`, a run of `* /`, or one `^`, worked from left to right."""

    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Negative(Node):
    operand: Expression


Argument: TypeAlias = Word | Variable
Condition: TypeAlias = Hedged | Is | IsUnknown | In | Compare | Connective | Not | AtLeast
Formula: TypeAlias = Number | Date | Word | Variable | Call | Aggregate | Arithmetic | Negative
Expression: TypeAlias = Ref | Condition | Formula


@dataclass(frozen=True, slots=True)
class Sentence(Node):
    """`advise [urgent] "…"`."""

    text: str
    urgent: bool = False
    pieces: tuple[str | Ref | Variable, ...] = field(default=(), compare=False, repr=False)
    """The text, parted at each `{name}`."""


@dataclass(frozen=True, slots=True)
class Conclusion(Node):
    """`[not|never] subject [is [not] HEDGE… value | = formula] [cf N]`, or a sentence of advice.

    Advice has a subject with no name until it is checked, and is then about a yes/no such as `advice 1`.
    """

    subject: Ref
    value: Word | Variable | None = None
    formula: Expression | None = None
    cf: Number | None = None
    stance: Literal["", "not", "never"] = ""
    sentence: Sentence | None = None
    hedges: tuple[Word, ...] = ()
    negated: bool = False
    """Whether it has `is not`. Once it is checked, that holds only of a term: of a value it has become the stance."""

    @property
    def factor(self) -> float:
        """The certainty factor. Once the rule is checked, it is from 0 to 1."""
        return self.cf.value if self.cf else 1.0


@dataclass(frozen=True, slots=True)
class Type(Node):
    kind: str
    values: tuple[Word, ...] = ()
    range: tuple[float, float] | None = None
    aliases: tuple[tuple[Word, Word], ...] = ()
    """Each other spelling, with its value."""


@dataclass(frozen=True, slots=True)
class OtherUnit(Node):
    """`also "mg/dL" * 88.4`."""

    unit: str
    operator: str
    factor: float


@dataclass(frozen=True, slots=True)
class Option(Node):
    """`ask "…"` holds a str, `cost 3` a Number, `default no` and `combine max` a Word, `optional` nothing."""

    name: str
    value: str | Number | Word | None = None
    others: tuple[OtherUnit, ...] = ()


@dataclass(frozen=True, slots=True)
class Title(Node):
    text: str


@dataclass(frozen=True, slots=True)
class Include(Node):
    path: str


@dataclass(frozen=True, slots=True)
class Declaration(Node):
    role: Literal["input", "goal", "infer"]
    subject: Ref
    type: Type | None = None
    options: tuple[Option, ...] = ()
    formula: Expression | None = None
    when: Expression | None = None


@dataclass(frozen=True, slots=True)
class Let(Node):
    subject: Ref
    formula: Expression
    options: tuple[Option, ...] = ()


@dataclass(frozen=True, slots=True)
class Term(Node):
    """A fuzzy set on the number declared by the statement above it."""

    name: Word
    shape: Word
    parameters: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Rule(Node):
    """With no name and no premise, a `fact` or the `otherwise` of a decision list."""

    name: Word | None
    premise: Expression | None
    conclusions: tuple[Conclusion, ...]
    because: str | None = None


@dataclass(frozen=True, slots=True)
class FactTable(Node):
    """`fact class(?drug, ?class) from "classes.csv"`."""

    subject: Ref
    path: str
    because: str | None = None


@dataclass(frozen=True, slots=True)
class FirstMatch(Node):
    """A decision list. An `otherwise` is its last rule; `end` is the offset of that word."""

    rules: tuple[Rule, ...]
    skipping_unknown: bool = False
    end: int = field(default=0, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Hedge(Node):
    name: Word
    power: float
    kind: str = "power"


@dataclass(frozen=True, slots=True)
class Setting(Node):
    name: Word
    value: Number | Word


@dataclass(frozen=True, slots=True)
class Given(Node):
    """One answer of a test. Several values with degrees are written as text: `"neg 80%, pos 20%"`."""

    subject: Ref
    value: Number | Word | None


@dataclass(frozen=True, slots=True)
class Expectation(Node):
    """`subject [is value] [OPERATOR number]`, or with `unknown` set, `subject is unknown`."""

    subject: Ref
    value: Word | None = None
    operator: str | None = None
    number: Number | None = None
    negated: bool = False
    unknown: bool = False
    advice: Sentence | None = None
    """For `[not] advise "…"`, whose subject has no name."""
    applies: bool = False
    """For `subject applies`, and with `negated`, `subject does not apply`."""


@dataclass(frozen=True, slots=True)
class Test(Node):
    title: str
    given: tuple[Given, ...]
    expectations: tuple[Expectation, ...]
    whenever: Expression | None = None


@dataclass(frozen=True, slots=True)
class Broken(Node):
    """A statement with a syntax error. Names among its `words` are not reported as undeclared elsewhere."""

    keyword: str
    words: tuple[str, ...]


Statement: TypeAlias = (
    Title | Include | Declaration | Let | Term | Rule | FactTable | FirstMatch | Hedge | Setting | Test | Broken
)


def parts(node: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside one."""
    match node:
        case Ref() | Call():
            return node.arguments
        case Connective() | Compare() | AtLeast() | Arithmetic():
            return node.operands
        case Hedged() | Not() | Negative():
            return (node.operand,)
        case Is():
            return node.subject, node.value
        case In():
            return node.subject, *node.values
        case IsUnknown():
            return (node.subject,)
        case Aggregate():
            return tuple(part for part in (node.formula, node.condition) if part)
        case Number() | Date() | Word() | Variable():
            return ()
        case _:
            assert_never(node)


def walk(node: Expression) -> Iterator[Expression]:
    """An expression and everything inside it, in reading order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(parts(node)))
