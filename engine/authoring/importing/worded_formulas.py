"""The formulas of terms, as FCL, FLL and fuzzylite's FIS write them."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from lark import Token

from ...language.syntax import tree as s
from ...phrases import plural
from . import formulas
from .parsing import position
from .scope import DEEPEST, REMEMBERING, Scope
from .system import Output, Variable

_LARGEST = 100_000


class FormulaReader:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.system, self.tool = scope, scope.system, scope.tool

    def formula(self, node: Any, owner: Variable, depth: int = 0) -> s.Expression:
        """That of a term of the `owner`."""
        if depth > DEEPEST:
            self.system.refuse(position(node), f"this formula nests deeper than the limit of {DEEPEST}")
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
