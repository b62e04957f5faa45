"""A fuzzy system as another tool means it. Each reader makes one, and `exporter` writes it as rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ...calculus.degrees import Hedge
from ...calculus.shapes import Shape
from ...errors import HedgerowError, printable
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ...phrases import listed


class CannotConvert(HedgerowError, ValueError):
    """A system does something that no rulebase does."""


class Fault(NamedTuple):
    """What is damaged, or cannot be carried over. `at` is its position, if it comes from a file."""

    at: int
    message: str
    advice: str = ""
    code: str = "unsupported"


class Names:
    """Hands out names that differ by more than letter case."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._counts

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self:
            self._counts[fold(wanted)] += 1
            name = f"{wanted}_{self._counts[fold(wanted)]}"
        self._counts[fold(name)] = 1
        return name


@dataclass(eq=False)
class Term:
    name: str
    meaning: Shape | s.Expression
    """A formula gives an input's degree, or an output's value."""
    at: int = 0
    height: float = 1.0
    hedges: tuple[Hedge, ...] = ()
    """Those that are part of its definition."""


@dataclass(eq=False)
class Variable:
    name: str
    at: int = 0
    range: tuple[float, float] | None = None
    description: str = ""
    terms: list[Term] = field(default_factory=list)
    by_name: dict[str, Term] = field(default_factory=dict)
    term_names: Names = field(default_factory=Names)
    is_enabled: bool = True
    """No premise about a disabled variable holds, and no rule concludes it."""


@dataclass(eq=False)
class Output(Variable):
    method: str = "centroid"
    """A defuzzifier, or the weighted `mean` or `sum` of singletons and formulas."""
    implication: str = "min"
    accumulation: str | None = "max"
    """With none, each rule counts alone."""
    default: float | None = None
    is_held: bool = False
    """Whether its value is moved into its range."""
    joins_equal_terms: bool = True
    """Whether the singletons and formulas that are accumulated are those of one value, or only those of one name."""


class Proposition(NamedTuple):
    """Of an output, this is the accumulated strength of the rules that conclude the term."""

    variable: Variable
    term: Term
    hedges: tuple[Hedge, ...] = ()


class Join(NamedTuple):
    operator: Literal["and", "or"]
    connective: str
    operands: tuple["Premise", ...]


class Negation(NamedTuple):
    operand: "Premise"


Premise: TypeAlias = Proposition | Join | Negation | bool


def parts(premise: Premise) -> Iterator[Premise]:
    pending = [premise]
    while pending:
        yield (part := pending.pop())
        pending += part.operands if isinstance(part, Join) else [part.operand] if isinstance(part, Negation) else []


class Conclusion(NamedTuple):
    output: Output
    term: Term
    weight: float = 1.0
    hedges: tuple[Hedge, ...] = ()
    """On the term's shape."""
    strength_hedges: tuple[Hedge, ...] = ()
    """On the rule's strength, after its weight."""
    only_if_fired: bool = False
    """Whether a strength of 0 stays 0, whatever its hedges."""
    is_capped: bool = False
    """Whether a strength above 1 does what 1 does, so that the weight may be above 1."""
    threshold: tuple[str, float] | None = None
    """A comparison that the rule's weighted strength must pass."""


class Rule(NamedTuple):
    name: str
    premise: Premise
    conclusions: tuple[Conclusion, ...]
    at: int = 0


@dataclass
class System:
    origin: str = ""
    """The first sentence of the header."""
    title: str = ""
    inputs: list[Variable] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """For the header: each way in which the rules could surprise someone who knows the original."""
    faults: list[Fault] = field(default_factory=list)
    names: Names = field(default_factory=Names)
    _renamed: dict[str, list[str]] = field(default_factory=dict)

    @property
    def header(self) -> list[str]:
        """Each note once, and the names that were changed."""
        renamings = (
            f"Among the {what}, a name that was repeated or missing has become {listed(names, last='or')}."
            for what, names in self._renamed.items()
        )
        return [*dict.fromkeys(self.notes), *renamings]

    def refuse(self, at: int, message: str, advice: str = "") -> None:
        self.faults.append(Fault(at, message, advice))

    def damaged(self, at: int, message: str, advice: str = "") -> None:
        self.faults.append(Fault(at, message, advice, "damaged"))

    def _name(self, names: Names, written: str, at: int, what: str) -> str:
        if "\ufffd" in written:
            advice = "name its encoding, as in `--encoding cp1252`, or save it as UTF-8"
            self.faults.append(Fault(at, "this name is not in the file's encoding", advice, "encoding"))
        elif printable(written) != written:
            self.damaged(at, "this name holds a control character", "remove it")
        name = names.take(written.strip() or "unnamed")
        if name != written.strip():
            self._renamed.setdefault(what, []).append(f"`{name}`")
        return name

    def add(self, variable: Variable) -> None:
        """The variable is renamed if it has to be."""
        variable.name = self._name(self.names, variable.name, variable.at, "variables")
        if isinstance(variable, Output):
            self.outputs.append(variable)
        else:
            self.inputs.append(variable)

    def add_term(self, variable: Variable, term: Term) -> None:
        term.name = self._name(variable.term_names, term.name, term.at, f"terms of `{variable.name}`")
        variable.terms.append(term)
        variable.by_name[term.name] = term

    def add_rule(self, rule: Rule) -> None:
        for conclusion in rule.conclusions:
            if not 0 <= conclusion.weight <= (1e12 if conclusion.is_capped else 1):
                message = f"rule {rule.name} has the weight {conclusion.weight:g}"
                self.refuse(rule.at, message, "a certainty factor is from 0 to 1")
        self.rules.append(rule)
