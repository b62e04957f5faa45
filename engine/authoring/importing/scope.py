"""What the readers share: the variables and terms of a file, by the names that it has for them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from lark import Token

from ...calculus.inverses import MONOTONE
from ...calculus.shapes import Shape
from ...errors import suggestion
from ...language.syntax import tree as s
from ...language.syntax.limits import MAX_NESTING
from ...language.syntax.words import fold, number_text
from ...phrases import plural
from . import formulas, terms, tools
from .parsing import position
from .system import Output, System, Term, Variable

REMEMBERING = "a rulebase keeps nothing from one case to the next"
DEEPEST = MAX_NESTING // 3
"""One level of another tool's formula or premise can take several of ours."""
T = TypeVar("T")


class Spelt(Generic[T]):
    """Things by their names in a file. A name that is not there is looked for again in any letter case."""

    def __init__(self) -> None:
        self.exact: dict[str, T] = {}
        self._folded: dict[str, T] = {}

    def enter(self, name: str, thing: T, replacing: bool = False) -> None:
        for table, key in (self.exact, name), (self._folded, fold(name)):
            table[key] = thing if replacing else table.get(key, thing)

    def get(self, name: str) -> T | None:
        return self.exact.get(name) or self._folded.get(fold(name))


class Scope:
    """The variables of one system, or of one of FCL's function blocks."""

    def __init__(self, system: System, tool: str) -> None:
        self.system, self.tool = system, tool
        self.variables = Spelt[Variable]()
        self.inputs: list[Variable] = []
        self.terms: dict[Variable, Spelt[Term]] = {}

    def declare(self, name: str, variable: Variable, is_new: bool = True) -> None:
        self.variables.enter(name, variable)
        self.terms[variable] = Spelt()
        self.inputs += [] if isinstance(variable, Output) else [variable]
        if is_new:
            self.system.add(variable)

    def declare_term(self, variable: Variable, term: Term) -> None:
        """Of two terms with one name, rules mean the last in jFuzzyLogic and the first in fuzzylite."""
        known, is_last = self.terms[variable], self.tool == "jfuzzylogic"
        if term.name not in known.exact:  # an input that function blocks share may have it from an earlier one
            twin = variable.by_name.get(term.name)
            term = twin if twin and (twin.meaning, twin.height) == (term.meaning, term.height) else term
        else:
            self.system.notes.append(
                f"`{variable.name}` has several terms called `{term.name}`. "
                + (
                    "Rules mean the last."
                    if is_last
                    else "Rules mean the first, as in C++; pyfuzzylite takes the last."
                )
            )
        known.enter(term.name, term, is_last)
        if variable.by_name.get(term.name) is not term:
            self.system.add_term(variable, term)

    def read_fuzzylite_flags(self, variable: Variable, settings: Mapping[str, Token]) -> None:
        """The settings are keyed in lower case, with no hyphens."""

        def is_set(*keys: str) -> Token | None:
            return next((settings[x] for x in keys if settings.get(x, "").strip().lower() in ("true", "1")), None)

        if settings.get("enabled", "").strip().lower() in ("false", "0"):
            variable.is_enabled = False
            effect = "it has no value" if isinstance(variable, Output) else "every premise about it has the degree 0"
            self.system.notes.append(f"`{variable.name}` is disabled, so {effect}.")
            return
        if token := is_set("lockprevious", "lockvalid"):
            self.system.refuse(position(token), f"`{variable.name}` keeps its previous value", REMEMBERING)
        if (token := is_set("lockrange")) and isinstance(variable, Output):
            variable.is_held = True
            if not variable.range:
                self.system.refuse(position(token), f"`{variable.name}` is locked to a range that is open at one end")
        elif token:
            self._hold_input(variable, position(token))
        if isinstance(variable, Output) and "default" in settings:
            variable.default = self._default(settings["default"], position(settings["default"]))

    def _hold_input(self, variable: Variable, at: int) -> None:
        if not variable.range:
            self.system.refuse(at, f"`{variable.name}` is locked to a range that is open at one end")
        else:
            ends = " to ".join(map(number_text, variable.range))
            self.system.notes.append(f"fuzzylite moves `{variable.name}` into {ends}. Here it is refused outside that.")

    def _default(self, written: str, at: int) -> float | None:
        try:
            number = float(written)
        except ValueError:
            self.system.damaged(at, f"the default `{written.strip()}` is not a number")
            return None
        if math.isinf(number):
            self.system.refuse(at, "this default is infinite", "write `nan` for no value")
        return number if math.isfinite(number) else None

    def shape_term(
        self, variable: Variable, spellings: terms.Spellings, name: str, kind: str, numbers: Sequence[float], at: int
    ) -> Term:
        if kind.lower() == "linear":
            return self._linear_term(name, numbers, at)
        is_constant = kind.lower() == "constant"
        if self.tool == "fuzzylite" and not isinstance(variable, Output) and terms.rises_upright(kind, numbers):
            numbers = [numbers[0], terms.beside(numbers[0], 1), *numbers[2:]]  # on the edge itself it has 0
            self._note_leaning(variable)
        if kind.lower() in ("pimf", "pishape") and not isinstance(variable, Output) and terms.sides_cross(numbers):
            return Term(name, formulas.smooth_hump(s.Ref(variable.name), *numbers), at)
        term = terms.read_term(self.system, spellings, name, kind, numbers, at, self.tool)
        if is_constant and self.tool != "jfuzzylogic" and not isinstance(variable, Output):
            term.meaning = s.Number(numbers[0] if numbers and math.isfinite(numbers[0]) else 0)  # a degree, not a place
        elif kind.lower().startswith("discrete") and not isinstance(variable, Output):
            assert isinstance(term.meaning, Shape)
            if (leaning := terms.leaning(term.meaning, self.tool == "jfuzzylogic")) != term.meaning:
                term.meaning = leaning
                self._note_leaning(variable)
        return term

    def _note_leaning(self, variable: Variable) -> None:
        self.system.notes.append(
            f"An upright edge of `{variable.name}` leans by a billionth, so that a number on the edge itself "
            f"has the degree that {tools.TOOLS[self.tool]} gives it."
        )

    def _linear_term(self, name: str, numbers: Sequence[float], at: int) -> Term:
        count = len(self.inputs)
        numbers = [*numbers, 0.0] if len(numbers) == count and self.tool == "fuzzylite" else numbers
        if len(numbers) != count + 1 or not all(map(math.isfinite, numbers)):
            message = f"a linear term takes {plural(count + 1, 'finite number')}: one for each input, and a constant"
            self.system.damaged(at, message)
            return Term(name, s.Number(0), at)
        return Term(name, formulas.linear(numbers[:-1], (x.name for x in self.inputs), numbers[-1]), at)

    def report_unknown(self, word: Token, message: str, known: Spelt[Any]) -> None:
        advice = suggestion(word, known.exact, "there are") if len(self.system.faults) < 100 else ""
        self.system.damaged(position(word), f"{message} `{word}`", advice)

    def settle_terms(self, output: Output, may_be_tsukamoto: bool = True) -> None:
        """In fuzzylite the method decides what the terms are.

        A weighted average of rising or falling shapes is Tsukamoto's. In an outline, a constant is a degree.
        """
        output.joins_equal_terms = False
        shapes = [term.meaning for term in output.terms if isinstance(term.meaning, Shape)]
        if output.method == "mean" and may_be_tsukamoto and shapes and all(x.kind in MONOTONE for x in shapes):
            output.method = "tsukamoto"
        for term in output.terms if tools.has_area(output) else ():
            if isinstance(term.meaning, Shape) and term.meaning.kind == "singleton":
                (degree,), (low, high) = term.meaning.parameters, output.range or (0.0, 1.0)
                term.meaning = Shape("points", (low, degree, high, degree))
                if not 0 <= degree <= 1:
                    message = f"under the {output.method}, fuzzylite reads the constant `{term.name}` as a degree"
                    self.system.refuse(term.at, message, "for a place, use a weighted average")

    def note_grouping(self) -> None:
        """fuzzylite's releases differ on what rules that conclude one term of a weighted output come to."""
        counts = Counter((x.output, x.term) for rule in self.system.rules for x in rule.conclusions)
        for output in {output: None for (output, _), count in counts.items() if count > 1}:
            if not tools.has_area(output) and (output.accumulation != "sum" or output.method == "tsukamoto"):
                self.system.notes.append(
                    f"The rules for each term of `{output.name}` are first joined by {output.accumulation}, "
                    "as in pyfuzzylite 8. fuzzylite 6 counts each alone."
                )
