"""MATLAB's FIS files, as MATLAB, Octave or fuzzylite means them."""

import math
import re
from collections import Counter
from typing import Any

from lark import Token

from ...calculus.degrees import NOT, Hedge
from ...calculus.shapes import Shape
from ...errors import Source
from ...phrases import plural
from . import terms, tools
from .parsing import parse, position
from .scope import Scope
from .system import Conclusion, Join, Output, Premise, Proposition, Rule, System, Term, Variable
from .worded_formulas import FormulaReader
from .worded_rules import FUZZYLITE_HEDGES, RuleReader

_DEFAULTS = {"andmethod": "min", "ormethod": "max", "impmethod": "min", "aggmethod": "max"}
_FRACTIONS = {1: "seldom", 5: "somewhat", 20: "very", 30: "extremely", 40: "very very", 99: "any"}
"""fuzzylite's hedge for each hundredth after an index. Octave reads ten times the fraction as a power."""
_SIGNS_OF_TOOLS = {
    "fuzzylite": r"(#|//|%).*generated with fuzzylite|Type *= *'(hybrid|.*tsukamoto|larsen)|Version *= *[5-9]",
    "octave": r"#|Version *= *1\b|\w+Method *= *'\w+_|(?=[-\d])[-\d \t,.]*\.0*[1-9]",
}
"""How some line begins."""
_ANY = Hedge("power", 1.0)
_TYPE_2 = "Hedgerow has type-1 sets only"


def _guess_tool(text: str) -> str:
    """Only Octave has `#` comments, version 1, hedges or names such as `einstein_sum`, unless fuzzylite wrote it."""
    found = (tool for tool, signs in _SIGNS_OF_TOOLS.items() if re.search(rf"(?im)^[ \t]*+({signs})", text))
    return next(found, "matlab")


def _text(token: str) -> str:
    return token[1:-1].replace("''", "'") if token.startswith("'") else str(token)


class _Section:
    def __init__(self, system: System, node: Any) -> None:
        self.heading, *lines = node.children
        self.system, self.at = system, position(self.heading)
        self.settings = {x.children[0].lower(): x.children[-1] for x in lines if x.data == "setting" and x.children[1:]}
        self.terms = [line.children for line in lines if line.data == "term"]

    def text(self, key: str, default: str = "") -> str:
        return _text(self.settings.get(key, default))

    def place(self, key: str) -> int:
        return position(self.settings[key]) if key in self.settings else self.at

    def check_count(self, key: str, found: int, noun: str) -> None:
        """A count that is wrong shows that lines were lost."""
        if key in self.settings and _numbers(self.system, self.settings[key]) != [found]:
            self.system.damaged(self.place(key), f"this says {self.text(key)}, but the file has {plural(found, noun)}")


def _numbers(system: System, token: Token) -> list[float]:
    try:
        return [float(word) for word in token.strip("[]").replace(",", " ").split()]
    except ValueError:
        system.damaged(position(token), f"`{token[:40]}` should hold only numbers")
        return []


class _Reader:
    def __init__(self, source: Source, tool: str) -> None:
        self.source, self.tool, self.system = source, tool, System()
        self.scope = Scope(self.system, tool)
        self.rules = RuleReader(self.scope)
        self._choices: dict[tuple[Variable, str], tuple[Term | None, tuple[Hedge, ...]]] = {}
        self._zeros: dict[Output, Term] = {}

    def read(self) -> System:
        system, nodes = self.system, parse(self.source, "fis").children
        rows = nodes.pop().children if nodes[-1].data == "rules" else []
        sections: dict[str, _Section] = {}
        for section in (_Section(system, node) for node in nodes):
            if sections.setdefault("".join(section.heading[1:-1].lower().split()), section) is not section:
                system.damaged(section.at, f"there are two sections `{section.heading}`")
        if (top := sections.pop("system", None)) is None:
            system.damaged(0, "there is no section `[System]`")
            return system
        self.top, system.title = top, top.text("name").strip()
        if "typereductionmethod" in top.settings:
            system.refuse(top.place("typereductionmethod"), "this system has type-2 sets", _TYPE_2)
            return system
        numbered: dict[str, list[_Section]] = {"input": [], "output": []}
        for role, own in numbered.items():
            while (following := sections.pop(f"{role}{len(own) + 1}", None)) is not None:
                own.append(following)
            top.check_count(f"num{role}s", len(own), role)
        for section in sections.values():
            system.damaged(section.at, f"`{section.heading}` is not the next input or output")
        if self.tool != "octave" and top.text("numrules").isdecimal() and float(top.text("numrules")) < len(rows):
            system.notes.append(f"`NumRules` is too low. All {plural(len(rows), 'rule')} are imported.")
        else:
            top.check_count("numrules", len(rows), "rule")
        variables = [self._variable(x, role) for role, own in numbered.items() for x in own]
        for variable, section in zip(variables, [*numbered["input"], *numbered["output"]], strict=True):
            section.check_count("nummfs", len(section.terms), "term")
            for index, line in enumerate(section.terms, 1):
                system.add_term(variable, self._term(variable, index, *line))
        if not system.faults:
            for output in system.outputs:
                self._settle(output)
            self.connectives = {
                "and": self._operator("andmethod", tools.CONJUNCTIONS, "an `and`"),
                "or": self._operator("ormethod", tools.DISJUNCTIONS, "an `or`"),
            }
            for number, row in enumerate(rows, 1):
                self._rule(str(number), *row.children)
            self._note_accumulation()
        return system

    def _operator(self, key: str, table: dict[str, str], what: str) -> str:
        return tools.operator(self.system, table, self.top.text(key) or _DEFAULTS[key], self.top.place(key), what)

    def _variable(self, section: _Section, role: str) -> Variable:
        name = section.text("name").strip() or section.heading.strip("[ ]").lower()
        variable = (Variable if role == "input" else Output)(name, section.place("name"))
        ends = _numbers(self.system, section.settings["range"]) if "range" in section.settings else []
        if len(ends) == 2:
            variable.range = tools.bounds(self.system, ends[0], ends[1], section.place("range"))
            if isinstance(variable, Output) and self.tool == "matlab" and math.isfinite(sum(ends)):
                variable.default = float(f"{sum(ends) / 2:.15g}")
        else:
            self.system.damaged(section.place("range"), f"`{name}` needs a range of two numbers", "write Range=[0 10]")
        self.scope.declare(name, variable)
        self.scope.read_fuzzylite_flags(variable, section.settings)
        return variable

    def _term(self, variable: Variable, index: int, key: Token, *tokens: Any) -> Term:
        listing, second, at, system = tokens[2], next(iter(tokens[3:]), None), position(tokens[1]), self.system
        name, kind = _text(tokens[0]).strip() or f"mf{index}", _text(tokens[1]).strip()
        if second or not key[2:].isdigit():
            system.refuse(position(second or key), "this is a type-2 set", _TYPE_2)
            return Term(name, Shape("singleton", (0.0,)), at)
        if int(key[2:]) != index:
            system.damaged(position(key), f"`{key}` stands where `MF{index}` should")
        if kind.lower() == "function":
            formula = parse(self.source, "formula", position(listing) + 1, position(listing) + len(listing) - 1)
            return Term(name, FormulaReader(self.scope).formula(formula, variable), at)
        numbers = _numbers(system, listing)
        if kind.lower() == "constant" and len(numbers) == len(system.inputs) + 1 > 1 and not any(numbers[:-1]):
            numbers = numbers[-1:]  # early releases of MATLAB write a constant as a linear term
        spellings = terms.OCTAVE if self.tool == "octave" else terms.MATLAB
        return self.scope.shape_term(variable, spellings, name, kind, numbers, at)

    def _settle(self, output: Output) -> None:
        """A file has one method, so fuzzylite's hybrids lose that of their constants."""
        is_sugeno = self.top.text("type").lower() in ("sugeno", "tsukamoto")
        written = self.top.text("defuzzmethod") or ("wtaver" if is_sugeno else "centroid")
        output.method = tools.operator(self.system, tools.METHODS, written, self.top.place("defuzzmethod"), "a method")
        kinds = {term.meaning.kind if isinstance(term.meaning, Shape) else "formula" for term in output.terms}
        if self.tool == "fuzzylite" and kinds and kinds <= {"singleton", "formula"} and tools.has_area(output):
            output.method = "mean"
            self.system.notes.append(f"`{output.name}` is a weighted mean, since its terms have no {written}.")
        elif self.tool == "fuzzylite":
            self.scope.settle_terms(output)
        if tools.has_area(output):
            output.implication = self._operator("impmethod", tools.CONJUNCTIONS, "an implication")
        if tools.has_area(output) or self.tool == "octave":
            output.accumulation = self._operator("aggmethod", tools.ACCUMULATIONS, "an aggregation")
        else:
            output.accumulation = None
        if self.tool == "matlab" and output.method in ("som", "lom") and output.range and output.range[0] < 0:
            output.method += "_abs"  # MATLAB compares sizes, whatever the sign

    def _choice(self, variable: Variable, written: str, row: Token) -> tuple[Term | None, tuple[Hedge, ...]]:
        """The term and hedges that an index stands for. `any` is no term, with a hedge that changes nothing."""
        if (variable, written) in self._choices:
            return self._choices[variable, written]
        try:
            number = float(written)
            index, hundredths = divmod(round(abs(number) * 100), 100)
        except (ValueError, OverflowError):
            number = index = hundredths = len(variable.terms) + 1
        if index > len(variable.terms):
            message = f"`{variable.name}` has {plural(len(variable.terms), 'term')}, so none has the index {written}"
            self.system.damaged(position(row), message)
            return None, ()
        hedges: tuple[Hedge, ...] = (NOT,) if number < 0 else ()
        if hundredths and self.tool == "octave":
            hedges += (Hedge("power", hundredths / 10),)
        elif hundredths == 99 and self.tool == "fuzzylite":
            index, hedges = 0, (*hedges, _ANY)
        elif hundredths in _FRACTIONS and self.tool == "fuzzylite":
            hedges += tuple(FUZZYLITE_HEDGES[word] for word in _FRACTIONS[hundredths].split())
        elif hundredths:
            self.system.refuse(position(row), f"the fraction in {written} is no hedge of {tools.TOOLS[self.tool]}'s")
        return self._choices.setdefault((variable, written), (variable.terms[index - 1] if index else None, hedges))

    def _rule(self, name: str, *tokens: Token) -> None:
        *lists, weight, connective = tokens
        system, at, weights = self.system, position(lists[0]), _numbers(self.system, weight)
        words, split = " ".join(lists).split(), len(system.inputs)
        indexes, inputs, outputs = (words[:split], words[split:]), lists[0], lists[-1]
        if len(words) != split + len(system.outputs) or (len(lists) == 2 and len(inputs.split()) != split):
            counts = f"{plural(split, 'input')}, and then {plural(len(system.outputs), 'output')}"
            return system.damaged(at, f"this rule should have an index for each of {counts}")
        if len(weights) != 1 or (code := _numbers(system, connective)) not in ([1], [2]):
            return system.damaged(position(weight), "a rule ends with (its weight) : 1 for `and`, or 2 for `or`")
        parts: list[Premise] = []
        for variable, written in zip(system.inputs, indexes[0], strict=True):
            term, hedges = self._choice(variable, written, inputs)
            if (term or _ANY in hedges) and not variable.is_enabled:
                parts.append(False)
            elif term or _ANY in hedges:
                parts.append(Proposition(variable, term, hedges) if term else NOT not in hedges)
        if not parts and any(word.strip("-+0.") for word in indexes[0]):
            return None  # each index was at fault
        if not parts and self.tool == "matlab":
            parts = [code == [1]]
            system.notes.append("As in MATLAB, a rule with no premise always fires under `and`, and never under `or`.")
        elif not parts:
            advice = "FIS cannot hold a premise about an output; import the FLL or FCL file instead"
            return system.refuse(at, "this rule has no premise", advice if self.tool == "fuzzylite" else "remove it")
        word: Any = "and" if code == [1] else "or"
        premise = parts[0] if len(parts) == 1 else Join(word, self.connectives[word], tuple(parts))
        conclusions: list[Conclusion] = []
        for output, written in zip(system.outputs, indexes[1], strict=True):
            term, hedges = self._choice(output, written, outputs)
            if output.is_enabled and (term := term or self._zero(output)):
                conclusions.append(self._conclusion(Conclusion(output, term, weights[0]), hedges, conclusions, at))
        return system.add_rule(Rule(name, premise, tuple(conclusions), at))

    def _zero(self, output: Output) -> Term | None:
        """What a rule concludes of an output for which its index is 0."""
        if self.tool != "matlab" or tools.has_area(output):
            return None
        if output not in self._zeros:
            self._zeros[output] = Term(output.term_names.take("none"), Shape("singleton", (0.0,)), output.at)
            output.terms.append(self._zeros[output])
            self.system.notes.append(
                f"A rule that names no term of `{output.name}` counts as 0 in its {output.method}, as in MATLAB."
            )
        return self._zeros[output]

    def _conclusion(
        self, plain: Conclusion, hedges: tuple[Hedge, ...], earlier: list[Conclusion], at: int
    ) -> Conclusion:
        if self.tool == "fuzzylite":
            return self.rules.hedged_strength(plain, hedges, earlier)
        if not hedges or tools.has_area(plain.output):
            return plain._replace(hedges=hedges) if hedges else plain
        if self.tool == "matlab":
            self.system.refuse(at, "a Sugeno rule has a negated conclusion", "MATLAB refuses it too")
        self.system.notes.append(
            "As in Octave, a hedge on a Sugeno conclusion takes a root of the rule's strength, and `not` takes it from "
            "1 if the rule fires at all. Here that is above 1e-12."
        )
        return plain._replace(strength_hedges=tuple(hedge.inverse for hedge in hedges), only_if_fired=True)

    def _note_accumulation(self) -> None:
        """MATLAB and Octave read the same Sugeno file differently, where two rules give one value."""
        if (written := self.top.text("aggmethod", "sum")) == "sum" or self.tool == "fuzzylite":
            return
        conclusions = (x for rule in self.system.rules for x in rule.conclusions if not tools.has_area(x.output))
        if max(Counter((x.output, x.term.meaning) for x in conclusions).values(), default=0) > 1:
            ours, other = ("added up", "octave") if self.tool == "matlab" else (f"joined by {written}", "matlab")
            self.system.notes.append(
                f"Rules with the same conclusion are {ours}, as in {tools.TOOLS[self.tool]}. "
                f"{tools.TOOLS[other]} differs; for its answers, import with `--tool {other}`."
            )


def read(source: Source, tool: str | None) -> tuple[System, str]:
    tool = tool or _guess_tool(source.text)
    return _Reader(source, tool).read(), tool
