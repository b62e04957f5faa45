"""The formulas of terms, as FCL, FLL and fuzzylite's FIS write them."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from lark import Token, Tree

from ...language.syntax import tree as s
from ...phrases import plural
from . import formulas
from .parsing import position
from .scope import DEEPEST, REMEMBERING, Scope
from .system import Output, Variable

_LARGEST = 100_000
_JFUZZYLOGIC_LEVELS = (("^", "**", "%"), ("*", "/"), ("+", "-"))
"""Its operators from the tightest down. Those of one level are taken from left to right."""


def _in_order(node: Any) -> list[Any]:
    """Operands, with the operators between them. A number's sign is part of the number."""
    parts, pending = [], [node]
    while pending:
        match pending.pop():
            case Tree("operation" | "power", children):
                pending += reversed(children)
            case Tree("negative", [sign, Tree("power", [Tree("number") as base, *rest])]):
                pending += reversed([Tree("negative", [sign, base]), *rest])
            case part:
                parts.append(part)
    return parts


class FormulaReader:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.system, self.tool = scope, scope.system, scope.tool

    def formula(self, node: Any, owner: Variable, depth: int = 0) -> s.Expression:
        """That of a term of the `owner`."""
        if depth > DEEPEST:
            self.system.refuse(position(node), f"this formula nests deeper than the limit of {DEEPEST}")
            return s.Number(0)
        if self.tool == "jfuzzylogic":
            return self._regrouped(_in_order(node), owner, depth + 1)
        links = []
        while node.data == "operation":  # a long sum leans to the left
            node, *link = node.children
            links.append(link)
        result = self._factor(node, owner, depth + 1)
        for operator, operand in reversed(links):
            result = self._operation(result, operator, self.formula(operand, owner, depth + 1))
        return result

    def _regrouped(self, parts: list[Any], owner: Variable, depth: int) -> s.Expression:
        """As jFuzzyLogic groups it, where `2 * 7 % 4` is 6 and `2 ^ 3 ^ 2` is 64."""
        if sum(operator in ("^", "**") for operator in parts[1::2]) > DEEPEST:
            self.system.refuse(position(parts[0]), f"this formula has more powers than the limit of {DEEPEST}")
            return s.Number(0)
        parts[::2] = [self._factor(operand, owner, depth) for operand in parts[::2]]
        for level in _JFUZZYLOGIC_LEVELS:
            links, parts = zip(parts[1::2], parts[2::2], strict=True), parts[:1]
            for operator, right in links:
                if operator in level:
                    parts[-1] = self._operation(parts[-1], operator, right)
                else:
                    parts += operator, right
        result: s.Expression = parts[0]
        return result

    def _operation(self, left: s.Expression, operator: Token, right: s.Expression) -> s.Expression:
        if operator == "%" and self.tool == "fuzzylite":
            self.system.notes.append(
                "`%` has the sign of its divisor, as in pyfuzzylite. In C++ it has the dividend's."
            )
            return formulas.call("mod", left, right)
        if operator == "%":
            return self._call(operator, "fmod", [left, right])
        return formulas.operation(left, operator.replace("**", "^"), right)

    def _factor(self, node: Any, owner: Variable, depth: int) -> s.Expression:
        first, *rest = node.children
        match node.data:
            case "number" if math.isfinite(float(first)):
                return s.Number(float(first))
            case "group" | "positive":
                return self.formula(node.children[-1], owner, depth)
            case "negative" if self.tool == "jfuzzylogic" and rest[0].data == "power":
                self.system.refuse(position(first), "a sign before a power can be read two ways", "add parentheses")
            case "negative" if first == "~" and rest[0].data == "power":  # fuzzylite's sign binds tightest of all
                base, *power = rest[0].children
                return self._factor(Tree("power", [Tree("negative", [first, base]), *power]), owner, depth)
            case "negative":
                return s.Negative(self.formula(rest[0], owner, depth))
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
        variable, outputs = self.scope.variables.get(name), self.system.outputs
        if variable is None and name == "x" and not isinstance(owner, Output):
            return s.Ref(owner.name)
        if variable is None and name == "pi":
            return s.Number(math.pi)
        if variable is None and name == "x":
            self.system.refuse(position(name), "an output's formula reads `x`, the strength of its own rule")
        elif variable is None:
            self.scope.report_unknown(name, "there is no variable", self.scope.variables)
        elif isinstance(variable, Output) and not (
            self.tool == "fuzzylite" and isinstance(owner, Output) and outputs.index(variable) < outputs.index(owner)
        ):
            self.system.refuse(position(name), f"this reads the previous case's `{name}`", REMEMBERING)
        return s.Ref(variable.name) if variable else s.Number(0)
