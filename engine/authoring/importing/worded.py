"""What the readers share: finding names, and the meaning of terms, formulas and rules that are written in words."""

import math
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, Generic, Literal, TypeVar

from lark import Token

from ...calculus.degrees import HEDGES, NOT, Hedge
from ...calculus.inverses import MONOTONE
from ...calculus.shapes import Shape
from ...errors import suggestion
from ...language.syntax import tree as s
from ...language.syntax.limits import MAX_NESTING
from ...language.syntax.words import fold, number_text
from ...phrases import plural
from . import formulas, terms, tools
from .parsing import position
from .system import Conclusion, Join, Negation, Output, Premise, Proposition, Rule, System, Term, Variable

FUZZYLITE_HEDGES = {"not": NOT, "very": HEDGES["very"], "somewhat": HEDGES["somewhat"]}
FUZZYLITE_HEDGES |= {"extremely": Hedge("contrast", 2.0), "seldom": Hedge("contrast", 0.5)}
REMEMBERING = "a rulebase keeps nothing from one case to the next"
_DEEPEST = MAX_NESTING // 3
"""One level of another tool's formula or premise can take several of ours."""
_LARGEST = 100_000
T = TypeVar("T")


class _Spelt(Generic[T]):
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
        self.variables = _Spelt[Variable]()
        self.inputs: list[Variable] = []
        self._terms: dict[Variable, _Spelt[Term]] = {}
        self._propositions: dict[tuple[str, ...], Premise] = {}
        self._shared: dict[tuple[Output, str], str] = {}
        self._read: dict[Term, int] = {}
        """Where each term of an output is first read by a premise."""

    def declare(self, name: str, variable: Variable, is_new: bool = True) -> None:
        self.variables.enter(name, variable)
        self._terms[variable] = _Spelt()
        self.inputs += [] if isinstance(variable, Output) else [variable]
        if is_new:
            self.system.add(variable)

    def declare_term(self, variable: Variable, term: Term) -> None:
        """Of two terms with one name, rules mean the last in jFuzzyLogic and the first in fuzzylite."""
        known, is_last = self._terms[variable], self.tool == "jfuzzylogic"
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
        term = terms.read_term(self.system, spellings, name, kind, numbers, at, self.tool == "fuzzylite")
        if is_constant and self.tool != "jfuzzylogic" and not isinstance(variable, Output):
            term.meaning = s.Number(numbers[0] if numbers and math.isfinite(numbers[0]) else 0)  # a degree, not a place
        elif kind.lower().startswith("discrete") and not isinstance(variable, Output):
            assert isinstance(term.meaning, Shape)
            if (leaning := terms.leaning(term.meaning, self.tool == "jfuzzylogic")) != term.meaning:
                term.meaning = leaning
                self.system.notes.append(
                    f"An upright edge of `{variable.name}` leans by a billionth, so that a number on the edge itself "
                    f"has the degree that {tools.TOOLS[self.tool]} gives it."
                )
        return term

    def _linear_term(self, name: str, numbers: Sequence[float], at: int) -> Term:
        count = len(self.inputs)
        numbers = [*numbers, 0.0] if len(numbers) == count and self.tool == "fuzzylite" else numbers
        if len(numbers) != count + 1 or not all(map(math.isfinite, numbers)):
            message = f"a linear term takes {plural(count + 1, 'finite number')}: one for each input, and a constant"
            self.system.damaged(at, message)
            return Term(name, s.Number(0), at)
        return Term(name, formulas.linear(numbers[:-1], (x.name for x in self.inputs), numbers[-1]), at)

    def formula(self, node: Any, owner: Variable, depth: int = 0) -> s.Expression:
        """That of a term of the `owner`."""
        if depth > _DEEPEST:
            self.system.refuse(position(node), f"this formula nests deeper than the limit of {_DEEPEST}")
            return s.Number(0)
        links = []
        while node.data == "operation":  # a long sum leans to the left
            node, *link = node.children
            links.append(link)
        result = self._factor(node, owner, depth + 1)
        for operator, operand in reversed(links):
            right = self.formula(operand, owner, depth + 1)
            if operator == "%":
                result = self._call(operator, "fmod", [result, right])
            else:
                result = formulas.operation(result, str(operator), right)
        return result

    def _factor(self, node: Any, owner: Variable, depth: int) -> s.Expression:
        first, *rest = node.children
        match node.data:
            case "number" if math.isfinite(float(first)):
                return s.Number(float(first))
            case "group" | "positive":
                return self.formula(node.children[-1], owner, depth)
            case "negative" if self.tool == "jfuzzylogic" and rest[0].data == "power":
                self.system.refuse(position(first), "a sign before a power can be read two ways", "add parentheses")
            case "negative":
                return s.Negative(self.formula(rest[0], owner, depth))
            case "power" if self.tool == "jfuzzylogic" and rest[1].data == "power":
                self.system.refuse(position(rest[0]), "a power of a power can be read two ways", "add parentheses")
            case "power":
                return formulas.operation(self.formula(first, owner, depth), "^", self.formula(rest[1], owner, depth))
            case "call":
                name = "log10" if (first.lower(), self.tool) == ("log", "jfuzzylogic") else first.lower()
                return self._call(first, name, [self.formula(part, owner, depth) for part in rest[::2]])
            case "variable":
                return self._quantity(first, owner)
            case _:
                self.system.damaged(position(first), "this number is too large")
        return s.Number(0)

    def _call(self, token: Token, name: str, arguments: Sequence[s.Expression]) -> s.Expression:
        if (function := formulas.FUNCTIONS.get((name, len(arguments)))) is None:
            self.system.refuse(position(token), f"there is no function `{token}` of {plural(len(arguments), 'number')}")
        elif not any(islice(s.walk(result := function(*arguments)), _LARGEST, None)):
            return result
        else:
            self.system.refuse(position(token), f"this formula would have more than {_LARGEST:,} parts")
        return s.Number(0)

    def _quantity(self, name: Token, owner: Variable) -> s.Expression:
        variable, outputs = self.variables.get(name), self.system.outputs
        if variable is None and name == "x" and not isinstance(owner, Output):
            return s.Ref(owner.name)
        if variable is None and name == "pi":
            return s.Number(math.pi)
        if variable is None and name == "x":
            self.system.refuse(position(name), "an output's formula reads `x`, the strength of its own rule")
        elif variable is None:
            self._unknown(name, "there is no variable", self.variables)
        elif isinstance(variable, Output) and not (
            self.tool == "fuzzylite" and isinstance(owner, Output) and outputs.index(variable) < outputs.index(owner)
        ):
            self.system.refuse(position(name), f"this reads the previous case's `{name}`", REMEMBERING)
        return s.Ref(variable.name) if variable else s.Number(0)

    def _unknown(self, word: Token, message: str, known: _Spelt[Any]) -> None:
        advice = suggestion(word, known.exact, "there are") if len(self.system.faults) < 100 else ""
        self.system.damaged(position(word), f"{message} `{word}`", advice)

    def _statement(self, name: Token, words: Sequence[Token]) -> tuple[Variable, Term | None, tuple[Hedge, ...]] | None:
        """The meaning of `name is words`. `any` has no term."""
        if (variable := self.variables.get(name)) is None:
            self._unknown(name, "there is no variable", self.variables)
            return None
        term = self._terms[variable].get(words[-1])
        if term is None and words[-1].lower() != "any":
            self._unknown(words[-1], f"`{name}` has no term", self._terms[variable])
            return None
        if odd := next((word for word in words[:-1] if word.lower() not in FUZZYLITE_HEDGES), None):
            self.system.damaged(position(odd), f"there is no hedge `{odd}`", "is an `and` or an `or` missing?")
            return None
        return variable, term, tuple(FUZZYLITE_HEDGES[word.lower()] for word in words[:-1])

    def _proposition(self, name: Token, *words: Token) -> Premise:
        if (found := self._statement(name, words)) is None:
            return False
        variable, term, hedges = found
        if term is None:
            return hedges.count(NOT) % 2 == 0
        if isinstance(variable, Output) and self.tool == "jfuzzylogic":
            message = (
                f"jFuzzyLogic reads `{name}` before it is worked out, so this is its default or its previous value"
            )
            self.system.refuse(position(name), message, "to read its rules' strength, import with `--tool fuzzylite`")
        elif isinstance(variable, Output):
            self._read.setdefault(term, position(name))
        return Proposition(variable, term, hedges)

    def _premise(self, node: Any, connectives: Mapping[str, str | None], depth: int = 0) -> Premise:
        if node.data == "proposition":
            if (key := tuple(node.children)) not in self._propositions:
                self._propositions[key] = self._proposition(*key)
            return self._propositions[key]
        if depth > _DEEPEST:
            self.system.refuse(position(node), f"this premise nests deeper than the limit of {_DEEPEST}")
            return False
        if node.data == "negation":
            return Negation(self._premise(node.children[1], connectives, depth + 1))
        parts = [self._premise(part, connectives, depth + 1) for part in node.children[::2]]
        operators: list[Any] = [token.type.lower() for token in node.children[1::2]]

        def join(operator: Literal["and", "or"], operands: Sequence[Premise]) -> Premise:
            if len(operands) == 1:
                return operands[0]
            if (connective := connectives[operator]) is None:
                self.system.damaged(position(node), f"this rule has an `{operator}`, and its block does not say which")
            return Join(operator, connective or "", tuple(operands))

        if len(set(operators)) == 1:
            return join(operators[0], parts)
        if self.tool == "jfuzzylogic":
            self.system.notes.append("`and` and `or` are taken from left to right, as in jFuzzyLogic.")
            runs = [(word, len([*run])) for word, run in groupby(operators)]
            if len(runs) > _DEEPEST:
                self.system.refuse(position(node), f"this premise nests deeper than the limit of {_DEEPEST}")
            for operator, count in runs:
                parts[: count + 1] = [join(operator, parts[: count + 1])]
            return parts[0]
        alternatives = [[parts[0]]]
        for operator, part in zip(operators, parts[1:], strict=True):
            alternatives += [[]] if operator == "or" else []
            alternatives[-1].append(part)
        return join("or", [join("and", own) for own in alternatives])

    def hedged_strength(self, plain: Conclusion, hedges: tuple[Hedge, ...], earlier: list[Conclusion]) -> Conclusion:
        """In fuzzylite a conclusion's hedges change the rule's strength, for the conclusions after it too."""
        if not (hedges := hedges + (earlier[-1].strength_hedges if earlier else ())):
            return plain
        self.system.notes.append(
            "As in fuzzylite, a conclusion's hedge acts on its rule's strength, for the later conclusions too. "
            "So it stands on the premise here."
        )
        return plain._replace(strength_hedges=hedges)

    def rule(self, name: str, node: Any, connectives: Mapping[str, str | None]) -> Rule:
        """A weight on the last conclusion alone is the whole rule's."""
        at, premise = position(node), self._premise(node.children[0], connectives)
        written, conclusions = [part.children for part in node.children[1::2]], list[Conclusion]()
        shared = None if any(parts[-1] for parts in written[:-1]) else written[-1][-1]
        for subject, *words, weight in written:
            if (found := self._statement(subject, words)) is None:
                continue
            output, term, hedges = found
            if not isinstance(output, Output) or term is None:
                self.system.damaged(position(subject), "a rule concludes a term of an output, and this is not one")
                continue
            if term in self._read:
                message = f"`{subject} is {words[-1]}` is concluded here, after a rule has read it"
                self.system.refuse(position(subject), message, "put the rules that conclude it first")
            plain = Conclusion(output, term, float(weight or shared or 1))
            if self.tool == "fuzzylite":
                conclusions.append(self.hedged_strength(plain, hedges, conclusions))
            elif hedges and not tools.has_area(output):
                self.system.refuse(position(words[0]), "a singleton or formula is hedged or negated")
            else:
                conclusions.append(plain._replace(hedges=hedges) if hedges else plain)
        self.system.add_rule(rule := Rule(name, premise, tuple(conclusions), at))
        return rule

    def share(
        self,
        rules: Sequence[Rule],
        option: Literal["implication", "accumulation"],
        word: str | None,
        at: int,
        but: Container[Output] = (),
    ) -> None:
        """Give an option of a rule block to the outputs that its rules conclude."""
        for output in {conclusion.output: None for rule in rules for conclusion in rule.conclusions}:
            if output in but or (option == "implication" and not tools.has_area(output)):
                continue
            if word is None:
                self.system.damaged(at, f"this block concludes `{output.name}`, and has no {option}")
            elif (earlier := self._shared.setdefault((output, option), word)) != word:
                message = f"the {option} for `{output.name}` is {word} in this block and {earlier} in another"
                self.system.refuse(at, message, "an output has one, for all its rules")
            else:
                setattr(output, option, word)

    def settle_weighted(self, output: Output) -> None:
        """fuzzylite's weighted average of rising or falling shapes is Tsukamoto's method."""
        shapes = [term.meaning for term in output.terms if isinstance(term.meaning, Shape)]
        if output.method == "mean" and shapes and all(shape.kind in MONOTONE for shape in shapes):
            output.method = "tsukamoto"

    def note_grouping(self) -> None:
        """fuzzylite's releases differ on what rules that conclude one term of a weighted output come to."""
        counts = Counter((x.output, x.term) for rule in self.system.rules for x in rule.conclusions)
        for output in {output: None for (output, _), count in counts.items() if count > 1}:
            if not tools.has_area(output) and (output.accumulation != "sum" or output.method == "tsukamoto"):
                self.system.notes.append(
                    f"The rules for each term of `{output.name}` are first joined by {output.accumulation}, "
                    "as in pyfuzzylite 8. fuzzylite 6 counts each alone."
                )
