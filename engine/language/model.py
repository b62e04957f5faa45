"""A checked rulebase. Every name and value in it is spelt as first declared, and every variable is in lower case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from ..calculus.degrees import NOT, Hedge
from ..calculus.shapes import HedgedShape, Shape
from ..calculus.term_goals import ConcludedTerm, Joining
from ..errors import InputError, Source
from .syntax import tree as s
from .syntax.table_text import TableText
from .syntax.words import fold
from .types import TYPES
from .types.value_type import Answer, ValueType

Position: TypeAlias = tuple[str, int]
"""A name and the index of one of its arguments. The index −1 stands for a choice's value."""
NEGATION = "`not`"
"""The `obstacle` of a mention that stands under `not`."""


@dataclass(frozen=True, eq=False)
class Symbol:
    """All that is declared about one name."""

    name: str
    role: Literal["input", "goal", "infer", "let", "advice"]
    kind: str
    """The name of its `type`."""
    source: Source = field(repr=False)
    at: int = field(repr=False)
    patterns: tuple[tuple[s.Argument, ...], ...] = ((),)
    """The arguments of each declaration: `goal invest(gold)` and `goal invest(silver)` make two patterns."""
    values: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    terms: Mapping[str, Shape] = field(default_factory=dict)
    ask: str | None = None
    unit: str | None = None
    cost: float = 1.0
    default: float | str | None = None
    optional: bool = False
    open: bool = False
    combine: str | None = None
    provisional: bool = False
    exclusive: bool = False
    """Whether its values rule each other out, in an answer or as conclusions."""
    implication: str = "min"
    accumulate: str | None = None
    defuzzify: str = "centroid"
    label: str | None = None
    help: str | None = None
    always: bool = False
    aliases: tuple[tuple[str, str], ...] = ()
    units: tuple[tuple[str, float], ...] = ()
    has_formula: bool = False
    """Whether it is declared with `= FORMULA`, which is then its one fact."""
    when: str | None = None
    """If it is declared with `when`, the name of the yes/no that says whether it applies: `dose applies`."""
    is_implied: bool = False
    """Whether checking made it up: for a `when`, an aggregate or a sentence of advice."""

    @property
    def caption(self) -> str:
        """What people call it."""
        return self.label or self.name

    @property
    def reads_clock(self) -> bool:
        return self.default in self.type.clock_words

    @property
    def joining(self) -> Joining:
        """How the terms that rules conclude come to a number."""
        return Joining(self.implication, self.accumulate, self.defuzzify)

    @property
    def arity(self) -> int:
        return len(self.patterns[0])

    @property
    def can_be_listed(self) -> bool:
        """Whether a list of names can answer it as a whole, as for `takes(?drug)`."""
        return self.type.is_condition and self.arity == 1

    @cached_property
    def type(self) -> ValueType:
        is_open = self.open and not self.arity
        return TYPES[self.kind](self.values, self.range, self.unit, is_open, self.aliases, self.units, self.exclusive)

    def read(self, raw: Any, label: str | None = None, typed: bool = False, decimal: str | None = None) -> Answer:
        """An answer, as its type reads it. A fault names the input, or the `label` that it has in a case."""
        try:
            return self.type.read(raw, typed, decimal)
        except InputError as error:
            raise error.at(f"`{label or self.name}`", label or self.name) from None

    @cached_property
    def default_answer(self) -> Answer:
        """Unknown for `default today`, which is read with each case."""
        if self.role != "input" and self.terms:  # a goal's may lie outside the range of its terms
            return self.default if isinstance(self.default, float) else None
        return None if self.reads_clock else self.read(self.default)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(word): word for word in self.values or self.terms}

    @cached_property
    def positions(self) -> dict[str, int]:
        """The index of each of a choice's values."""
        return {value: index for index, value in enumerate(self.values)}

    def spelt(self, word: str) -> str | None:
        """One of a choice's values or a number's terms, as declared."""
        return self._spellings.get(fold(word))


class Mention(NamedTuple):
    """A use of a concluded name or a `let`. `obstacle` is whatever around it may not lie on a cycle."""

    ref: s.Ref
    value: s.Argument | None
    obstacle: str


@dataclass(frozen=True, eq=False)
class Definition:
    """What a `let` stands for. Each aggregate is one too."""

    parameters: tuple[str, ...]
    expression: s.Expression
    mentions: tuple[Mention, ...]
    variables: Mapping[str, Position] = field(default_factory=dict)
    """An aggregate's own variables, each with a position in which it stands."""

    @property
    def aggregate(self) -> s.Aggregate | None:
        return self.expression if self.variables and isinstance(self.expression, s.Aggregate) else None


@dataclass(frozen=True, eq=False)
class Clause:
    """A checked rule, fact or `otherwise`, or the `= FORMULA` or `when` of a declaration.

    In its conclusions, each cf is from 0 to 1 and the stance holds the sign.
    """

    label: str
    written: s.Rule
    source: Source
    premise: s.Expression | None
    conclusions: tuple[s.Conclusion, ...]
    mentions: tuple[Mention, ...]
    """Those of the premise."""
    formula_mentions: tuple[Mention, ...]
    variables: Mapping[str, Position]
    """A position in which each variable stands."""
    is_fact: bool
    """Whether it has no premise, and stands in no decision list."""

    def mentions_in(self, conclusion: s.Conclusion) -> tuple[Mention, ...]:
        """Those of one conclusion's formula. In `then x = 1 and y = x + 1`, only `y` depends on `x`."""
        if conclusion.formula is None or not self.formula_mentions:
            return ()
        own = {id(node.ref if isinstance(node, s.Aggregate) else node) for node in s.walk(conclusion.formula)}
        return tuple(mention for mention in self.formula_mentions if id(mention.ref) in own)


@dataclass(frozen=True, eq=False)
class FactRows:
    """The facts of one `fact … from`. Loading and joins read the groups; all else reads them as clauses."""

    symbol: Symbol
    groups: Mapping[tuple[Any, float, str | None], Mapping[tuple[str, ...], int]]
    """By their value (True for a yes/no), signed cf and reason, the arguments of some facts, each with its row."""
    constants: Sequence[tuple[str, ...]]
    """Those of each argument, with those of the rows that state nothing."""
    text: TableText

    @cached_property
    def rows(self) -> dict[tuple[tuple[str, ...], Any, float, str | None], int]:
        """Each fact's arguments, value, cf and reason, in the table's order."""
        facts = (((words, *stated), row) for stated, rows in self.groups.items() for words, row in rows.items())
        return dict(sorted(facts, key=lambda fact: fact[1]))

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(self._clause(*fact, self.text.at(row)) for fact, row in self.rows.items())

    def _clause(self, arguments: tuple[str, ...], value: Any, cf: float, because: str | None, at: int) -> Clause:
        subject = s.Ref(self.symbol.name, tuple([s.Word(word, at=at) for word in arguments]), at=at)
        word = s.Word(value, at=at) if self.symbol.values else None
        formula = s.Number(value, at=at) if self.symbol.type.is_quantity else None
        conclusions = (s.Conclusion(subject, word, formula, s.Number(abs(cf)), "not" if cf < 0 else "", at=at),)
        written = s.Rule(None, None, conclusions, because, at=at)
        return Clause("fact", written, self.text.source, None, conclusions, (), (), {}, True)


@dataclass(frozen=True, eq=False)
class DecisionList:
    """A `first match`. It is decided for each binding of its `subjects`, the variables that it concludes about."""

    clauses: tuple[Clause, ...]
    skipping_unknown: bool
    subjects: Mapping[str, Position]


@dataclass(frozen=True, eq=False)
class Domain:
    """The constants shared by some argument positions."""

    constants: tuple[str, ...]
    noun: str
    """What a declaration calls its members: `organism` for `?organism`."""
    open: bool = False
    """Whether an input lets a case add to the constants."""
    compared: tuple[str, ...] = ()
    """The constants that its variables are compared with, as in `?drug = warfarin`."""
    dates: bool = False
    """Whether its members are the dates of a series, each spelt by `date_text`."""

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {fold(constant): constant for constant in self.constants}

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.constants)

    @property
    def unnamed(self) -> str:
        """The constant that stands for any members that a case has not named, and may or may not have."""
        return f"unnamed {self.noun.replace('_', ' ')}"


@dataclass(frozen=True, eq=False)
class Model:
    title: str | None
    sources: tuple[Source, ...]
    """The files, with the main one last. A rule file's tables of facts come just before it."""
    symbols: Mapping[str, Symbol]
    formulas: Mapping[str, Definition]
    written: tuple[Clause, ...]
    """The clauses of the rule files themselves."""
    tables: tuple[FactRows, ...]
    lists: tuple[DecisionList, ...]
    cyclic: frozenset[tuple[Clause, str, str | None]]
    """The clauses that lead back to their own conclusion, each with that conclusion's name and value."""
    domains: Mapping[Position, Domain]
    spellings: Mapping[str, str]
    """From each constant, folded, to its spelling."""
    hedges: Mapping[str, Hedge]
    threshold: float
    conjunction: str
    disjunction: str
    tests: tuple[tuple[Source, s.Test], ...]
    advice: Mapping[str, s.Sentence]
    """By the name of each piece of advice, its sentence. Its variables are that symbol's arguments."""
    asks_in_order: bool
    """Whether it has `set order = declared`."""
    version: str | None
    citation: str | None
    """From `set source`."""

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """With one for each row of the `tables`, which takes time if there are many."""
        return self.written + tuple(clause for table in self.tables for clause in table.clauses)

    @cached_property
    def _folded(self) -> dict[str, Symbol]:
        return {fold(name): symbol for name, symbol in self.symbols.items()}

    @cached_property
    def texts(self) -> tuple[tuple[str, str], ...]:
        """The name and text of each file: all that another process needs."""
        return tuple((source.file, source.text) for source in self.sources)

    @cached_property
    def places(self) -> dict[Clause, tuple[DecisionList, int]]:
        """For each rule of a decision list, that list and the rule's index in it."""
        return {clause: (rules, index) for rules in self.lists for index, clause in enumerate(rules.clauses)}

    @cached_property
    def advisers(self) -> dict[str, list[Clause]]:
        """The rules that give each piece of advice."""
        found: dict[str, list[Clause]] = {name: [] for name in self.advice}
        for clause in self.written:
            for name in {conclusion.subject.name for conclusion in clause.conclusions if conclusion.sentence}:
                found[name].append(clause)
        return found

    @cached_property
    def clocked(self) -> list[Symbol]:
        """The inputs with `default today`."""
        return [symbol for symbol in self.with_role("input") if symbol.reads_clock]

    @cached_property
    def has_dates(self) -> bool:
        return any(x.type.is_date for x in self.with_role("input")) or any(x.dates for x in self.domains.values())

    @cached_property
    def most_parentheses(self) -> int:
        """The most `(` that any one name holds."""
        return max((name.count("(") for name in self.symbols), default=0)

    def find(self, name: str) -> Symbol | None:
        return self._folded.get(fold(name))

    def concluded(self, conclusion: s.Conclusion) -> ConcludedTerm:
        """The term of a conclusion such as `tip is not very low`."""
        assert isinstance(conclusion.value, s.Word)
        name, words = conclusion.value.text, [hedge.text for hedge in conclusion.hedges]
        hedges = (*([NOT] if conclusion.negated else []), *(self.hedges[word] for word in words))
        term = HedgedShape(self.symbols[conclusion.subject.name].terms[name], hedges)
        return ConcludedTerm(" ".join([*(["not"] if conclusion.negated else []), *words, name]), term)

    def with_role(self, role: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols.values() if symbol.role == role]
