"""Files in the FuzzyLite Language."""

import re
from typing import Any

from lark import Token

from ...errors import Source, suggestion
from . import terms, tools
from .parsing import parse, position
from .scope import Scope
from .system import Output, System, Term, Variable
from .worded_formulas import FormulaReader
from .worded_rules import RuleReader

_COMMON = ("description", "enabled")
_KEYS = {
    "engine": ("description",),
    "inputvariable": (*_COMMON, "range", "lockrange"),
    "outputvariable": (
        *(*_COMMON, "range", "lockrange", "lockprevious", "lockvalid"),
        *("aggregation", "accumulation", "defuzzifier", "default"),
    ),
    "ruleblock": (*_COMMON, "conjunction", "disjunction", "implication", "activation"),
}
"""`lock-valid` and `accumulation` are the words of releases before 6, in which `activation` was the implication."""
_THRESHOLD = re.compile(r"threshold\s+([<>]=?|[=!]=)\s+(\d{1,9}(?:\.\d*)?|\.\d+)\s*", re.IGNORECASE)


class _Block:
    def __init__(self, system: System, node: Any) -> None:
        heading, name, *lines = node.children
        self.system, self.at = system, position(heading)
        self.kind, self.name = heading.rstrip(": \t").lower(), (name or "").strip()
        self.settings: dict[str, Token] = {}
        self.body = [line for line in lines if line.data != "setting"]
        for key, value in (line.children for line in lines if line.data == "setting"):
            if (word := key.rstrip(": \t").lower().replace("-", "")) not in _KEYS[self.kind]:
                advice = suggestion(word, (*_KEYS[self.kind], "term", "rule", *_KEYS))
                system.damaged(position(key), f"`{heading}` has no setting `{key.rstrip(': ')}`", advice)
            elif value and value.strip().lower() != "none":
                self.settings[word] = value
        for line in self.body:
            if (line.data == "rule") != (self.kind == "ruleblock") or self.kind == "engine":
                system.damaged(position(line), f"this line cannot stand under `{heading}`")

    @property
    def is_enabled(self) -> bool:
        return self.settings.get("enabled", "").strip().lower() != "false"

    def operator(self, table: dict[str, str], what: str, *keys: str) -> str | None:
        token = next((self.settings[key] for key in keys if key in self.settings), None)
        return token and tools.operator(self.system, table, token.split()[0], position(token), what)


def _variable(scope: Scope, block: _Block) -> Variable:
    system, is_input = scope.system, block.kind == "inputvariable"
    variable = (Variable if is_input else Output)(block.name, block.at)
    variable.description = block.settings.get("description", "").strip()
    if written := block.settings.get("range"):
        try:
            low, high = map(float, written.split())
            variable.range = tools.bounds(system, low, high, position(written))
        except ValueError:
            system.damaged(position(written), "a range is two numbers", "write `range: 0 10`")
    scope.declare(block.name, variable)
    scope.read_fuzzylite_flags(variable, block.settings)
    return variable


def _term(scope: Scope, variable: Variable, line: Any) -> Term:
    name, kind, *rest = line.children
    if line.data == "formula_term":
        return Term(str(name), FormulaReader(scope).formula(rest[0], variable), position(name))
    numbers = [float(token) for token in rest if token.type == "NUMBER"]
    return scope.shape_term(variable, terms.FUZZYLITE, str(name), str(kind), numbers, position(kind))


def _settle(scope: Scope, output: Output, block: _Block) -> None:
    method = block.operator(tools.METHODS, "a defuzzifier", "defuzzifier")
    accumulation = block.operator(tools.ACCUMULATIONS, "an aggregation", "aggregation", "accumulation")
    output.method, output.accumulation = method or "mean", accumulation or "sum"
    if method is None or (accumulation is None and tools.has_area(output)):
        scope.system.damaged(block.at, f"`{output.name}` has no {'aggregation' if method else 'defuzzifier'}")
    else:
        scope.settle_terms(output, "takagisugeno" not in block.settings["defuzzifier"].lower())


def _rules(reader: RuleReader, block: _Block) -> None:
    system, activation = reader.system, block.settings.get("activation")
    if not block.is_enabled:
        system.notes.append(f"The disabled rule block {block.name} is left out.".replace("  ", " "))
        return
    is_old = activation is not None and activation.strip().lower() in tools.CONJUNCTIONS
    reader.threshold = None
    if found := _THRESHOLD.fullmatch(activation or ""):
        reader.threshold = found[1].replace("==", "="), float(found[2])
    elif activation and not is_old and activation.strip().lower() != "general":
        message = f"the activation `{activation.strip()}` picks among the rules, or rescales them"
        system.refuse(position(activation), message, "only `General` and `Threshold` can be imported")
    connectives = {
        "and": block.operator(tools.CONJUNCTIONS, "a conjunction", "conjunction"),
        "or": block.operator(tools.DISJUNCTIONS, "a disjunction", "disjunction"),
    }
    implication = block.operator(tools.CONJUNCTIONS, "an implication", "activation" if is_old else "implication")
    rules = [reader.rule(str(len(system.rules) + 1), line.children[0], connectives, implication) for line in block.body]
    reader.share(rules, "implication", implication, block.at)


def read(source: Source, tool: str | None) -> tuple[System, str]:
    system = System()
    scope, blocks = Scope(system, "fuzzylite"), [_Block(system, node) for node in parse(source, "fll").children]
    if system.faults:
        return system, scope.tool
    system.title = next((block.name for block in blocks if block.kind == "engine"), "")
    variables = [(_variable(scope, block), block) for block in blocks if block.kind.endswith("variable")]
    for variable, block in variables:
        for line in block.body:
            scope.declare_term(variable, _term(scope, variable, line))
        if isinstance(variable, Output):
            _settle(scope, variable, block)
    reader = RuleReader(scope)
    for block in blocks:
        if block.kind == "ruleblock":
            _rules(reader, block)
    scope.note_grouping()
    return system, scope.tool
