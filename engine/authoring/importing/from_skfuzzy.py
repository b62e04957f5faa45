"""A scikit-fuzzy control system, written as a rulebase."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ...calculus.number_goals import DEFUZZIFIERS
from ...errors import HedgerowError
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_file
from ...language.syntax.words import fold
from ...phrases import listed
from ...rulebase import Rulebase, loads
from .sampled import shape_through

_A, _B = (grid.ravel() for grid in np.meshgrid(*[[0.0, 0.13, 0.4, 0.5, 0.77, 0.96, 1.0]] * 2))
_FUNCTIONS = {"min": np.minimum(_A, _B), "product": _A * _B, "max": np.maximum(_A, _B), "probsum": _A + _B - _A * _B}
_SETTINGS = {"and": ("min", "product"), "or": ("max", "probsum")}


class CannotConvert(HedgerowError, ValueError):
    """A system does something that no rulebase does."""


def _function_name(function: Callable[[float, float], float]) -> str:
    """A function is known by what it gives, since `min`, `np.fmin` and a lambda may all be the same one."""
    given = [float(function(a, b)) for a, b in zip(_A.tolist(), _B.tolist(), strict=True)]
    alike = (name for name, values in _FUNCTIONS.items() if np.allclose(given, values, rtol=0, atol=1e-12))
    return next(alike, f"the function `{getattr(function, '__name__', function)}`")


def _kinds(condition: Any) -> set[str]:
    found, pending = set(), [condition]
    while pending:
        if hasattr(node := pending.pop(), "term1"):
            found.add(node.kind)
            pending += node.term1, node.term2
    return found


class _Translation:
    """`faults` gathers all that cannot be carried over, so that one error can list it."""

    def __init__(self, system: Any) -> None:
        from skfuzzy import control

        self.faults: list[str] = []
        self.inputs, self.outputs = list(system.antecedents), list(system.consequents)
        self.rules = [node for node in system.graph.nodes if isinstance(node, control.Rule)]
        self.names: dict[Any, str] = {}
        taken: set[str] = set()
        for place, rule in enumerate(self.rules, 1):
            # A rule that was given no label has its address for one.
            name = (rule.label.strip() if isinstance(rule.label, str) else "") or str(place)
            while fold(name) in taken:
                name += f"_{place}"
            taken.add(fold(name))
            self.names[rule] = name
        read = (term for rule in self.rules for term in rule.antecedent_terms if term.parent in self.outputs)
        self.steps = {term: f"{term.parent.label}_is_{term.label}" for term in read}
        """A rule that reads an output's term reads the strongest rule for it, and not the defuzzified number."""
        self._distinct("variables", [*(x.label for x in (*self.inputs, *self.outputs)), *self.steps.values()])

    def _distinct(self, what: str, labels: Iterable[object]) -> None:
        seen: dict[str, object] = {}
        for label in labels:
            if not str(label) or str(label) != str(label).strip():
                self.faults.append(f"one of the {what} has the label {label!r}; rename it")
            elif fold(str(label)) in seen:
                earlier = seen[fold(str(label))]
                self.faults.append(f"the {what} `{earlier}` and `{label}` would be one name here; rename one")
            seen[fold(str(label))] = label

    def settings(self) -> Iterator[s.Setting]:
        for operator, allowed in _SETTINGS.items():
            rules = (rule for rule in self.rules if operator in _kinds(rule.antecedent))
            used = {_function_name(getattr(rule, f"{operator}_func")): self.names[rule] for rule in rules}
            for name in used.keys() - allowed:
                choices = listed(allowed, last="or")
                self.faults.append(f"rule {used[name]} uses {name} for `{operator}`, which is {choices} here")
            if used.keys() >= {*allowed}:
                uses = " and ".join(f"rule {used[name]} uses {name}" for name in allowed)
                self.faults.append(f"{uses} for `{operator}`, but a rulebase has one `{operator}` for all its rules")
            elif allowed[1] in used:
                yield s.Setting(s.Word(operator), s.Word(allowed[1]))

    def variable(self, variable: Any, role: Literal["input", "goal"]) -> Iterator[s.Statement]:
        name, xs = str(variable.label), np.asarray(variable.universe, float)
        if xs.ndim != 1 or len(xs) < 2 or not np.isfinite(xs).all() or (np.diff(xs) <= 0).any():
            self.faults.append(f"the universe of `{name}` must be two or more finite numbers in rising order")
            return
        options = self._output_options(variable) if role == "goal" else ()
        bounds = float(f"{xs[0]:.12g}"), float(f"{xs[-1]:.12g}")
        yield s.Declaration(role, s.Ref(name), s.Type("number", range=bounds), options)
        self._distinct(f"terms of `{name}`", variable.terms)
        for label, term in variable.terms.items():
            ys = np.asarray(term.mf, float)
            if ys.shape != xs.shape or not ((ys >= -1e-6) & (ys <= 1 + 1e-6)).all():
                self.faults.append(
                    f"`{name}[{label}]` must have a membership from 0 to 1 at each point of its universe"
                )
            else:
                shape = shape_through(xs, ys.clip(0, 1))
                yield s.Term(s.Word(str(label)), s.Word(shape.kind), shape.parameters)

    def _output_options(self, variable: Any) -> tuple[s.Option, ...]:
        if (accumulation := _function_name(variable.accumulation_method)) != "max":
            self.faults.append(f"`{variable.label}` accumulates its rules by {accumulation}; here that is always max")
        if (method := str(variable.defuzzify_method).lower()) not in DEFUZZIFIERS:
            self.faults.append(
                f"`{variable.label}` is defuzzified by {method}; here there are {', '.join(DEFUZZIFIERS)}"
            )
        return () if method == "centroid" else (s.Option("defuzzify", s.Word(method)),)

    def _condition(self, node: Any) -> s.Expression:
        if not hasattr(node, "term1"):
            if node in self.steps:
                return s.Ref(self.steps[node])
            return s.Is(s.Ref(str(node.parent.label)), s.Word(str(node.label)))
        if node.kind == "not":
            inner = self._condition(node.term1)
            return replace(inner, negated=True) if isinstance(inner, s.Is) and not inner.negated else s.Not(inner)
        operands, pending = [], [node]
        while pending:
            if getattr(part := pending.pop(), "kind", None) == node.kind:
                pending += part.term2, part.term1
            else:
                operands.append(self._condition(part))
        return s.Connective(node.kind, tuple(operands))

    def rule(self, rule: Any) -> s.Rule:
        name, conclusions = self.names[rule], []
        for weighted in rule.consequent:
            term, weight = weighted.term, float(weighted.weight)
            if not 0 <= weight <= 1:
                self.faults.append(f"rule {name} has the weight {weight:g}; a cf is from 0 to 1")
            if term.parent not in self.outputs:
                self.faults.append(f"rule {name} concludes `{term.full_label}`, which is not a Consequent's")
            cf = None if weight == 1 else s.Number(weight)
            conclusions.append(s.Conclusion(s.Ref(str(term.parent.label)), s.Word(str(term.label)), cf=cf))
            if term in self.steps:
                conclusions.append(s.Conclusion(s.Ref(self.steps[term]), cf=cf))
        return s.Rule(s.Word(name), self._condition(rule.antecedent), tuple(conclusions))


def _steps(names: Mapping[Any, str]) -> list[s.Statement]:
    return [s.Declaration("infer", s.Ref(name), None, (s.Option("combine", s.Word("max")),)) for name in names.values()]


def from_skfuzzy(control_system: Any) -> Rulebase:
    """The rulebase for a `ControlSystem`, or for that of a `ControlSystemSimulation`. Its `text` is the rule file.

    `CannotConvert` lists whatever has no counterpart.
    """
    from skfuzzy import control

    system = control_system.ctrl if isinstance(control_system, control.ControlSystemSimulation) else control_system
    if not isinstance(system, control.ControlSystem):
        raise CannotConvert(f"from_skfuzzy takes a scikit-fuzzy ControlSystem, not {type(system).__name__}")
    translation = _Translation(system)
    if not translation.rules:
        raise CannotConvert("this control system has no rules")
    sections: list[list[s.Statement | str]] = [
        ["Converted from a scikit-fuzzy control system."],
        [*translation.settings()],
        [statement for variable in translation.inputs for statement in translation.variable(variable, "input")],
        [statement for variable in translation.outputs for statement in translation.variable(variable, "goal")],
        [*_steps(translation.steps)],
        [*map(translation.rule, translation.rules)],
    ]
    if translation.faults:
        raise CannotConvert("\n- ".join(["this control system cannot be converted:", *translation.faults]))
    return loads(format_file(sections), "<scikit-fuzzy>")
