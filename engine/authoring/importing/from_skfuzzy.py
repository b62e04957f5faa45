"""A scikit-fuzzy control system, written as a rulebase."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS
from ...calculus.program.primitives import scalar_function
from ...phrases import listed
from ...rulebase import Rulebase, loads
from .exporter import export
from .sampled import shape_through
from .system import (
    CannotConvert,
    Conclusion,
    Join,
    Negation,
    Output,
    Premise,
    Proposition,
    Rule,
    System,
    Term,
    Variable,
)

_DEGREES = (0.0, 0.13, 0.4, 0.5, 0.77, 0.96, 1.0)
_METHODS = ("centroid", "bisector", "mom", "som", "lom")


class _Reader:
    def __init__(self) -> None:
        self.system = System("Converted from a scikit-fuzzy control system.")
        self._terms: dict[Any, Proposition] = {}
        self._names: dict[tuple[object, ...], str | None] = {}

    def _operator(self, function: Callable[[float, float], float], primitives: Mapping[str, str], use: str) -> str:
        """A function is known by what it gives, since `min`, `np.fmin` and a lambda may all be the same one."""
        plainest = next(iter(primitives))
        if (key := (function, *primitives)) not in self._names:
            pairs = [(a, b) for a in _DEGREES for b in _DEGREES]
            given = [float(function(*pair)) for pair in pairs]
            ours = {name: [scalar_function(own)(*pair) for pair in pairs] for name, own in primitives.items()}
            self._names[key] = next((x for x in ours if np.allclose(given, ours[x], rtol=0, atol=1e-12)), None)
        if self._names[key] is None:
            choices = listed([*primitives], len(primitives), "or")
            self.system.refuse(0, f"{use} the function `{getattr(function, '__name__', function)}`, not {choices}")
        return self._names[key] or plainest

    def variable(self, theirs: Any, is_output: bool) -> None:
        system, xs = self.system, np.asarray(theirs.universe, float)
        system.add(variable := (Output if is_output else Variable)(str(theirs.label)))
        if xs.ndim != 1 or len(xs) < 2 or not np.isfinite(xs).all() or (np.diff(xs) <= 0).any():
            system.refuse(0, f"the universe of `{variable.name}` must be two or more finite numbers in rising order")
            return
        variable.range = float(f"{xs[0]:.12g}"), float(f"{xs[-1]:.12g}")
        if isinstance(variable, Output):
            # Any other function would join the rules of each term, while the terms are still joined by max.
            self._operator(theirs.accumulation_method, {"max": "max"}, f"`{variable.name}` accumulates its rules by")
            variable.method = str(theirs.defuzzify_method).lower()
            if variable.method not in _METHODS:
                system.refuse(
                    0, f"`{variable.name}` is defuzzified by {variable.method}, not {listed(_METHODS, 5, 'or')}"
                )
        for label, term in theirs.terms.items():
            ys = np.asarray(term.mf, float)
            if ys.shape != xs.shape or not ((ys >= -1e-6) & (ys <= 1 + 1e-6)).all():
                message = f"`{variable.name}[{label}]` must have a membership from 0 to 1 at each point of its universe"
                system.refuse(0, message)
            else:
                system.add_term(variable, ours := Term(str(label), shape_through(xs, ys.clip(0, 1))))
                self._terms[term] = Proposition(variable, ours)

    def _premise(self, node: Any, rule: Any, name: str) -> Premise:
        if not hasattr(node, "term1"):
            return self._terms.get(node, False)
        if node.kind == "not":
            return Negation(self._premise(node.term1, rule, name))
        operands, pending = [], [node]
        while pending:
            if getattr(part := pending.pop(), "kind", None) == node.kind:
                pending += part.term2, part.term1
            else:
                operands.append(self._premise(part, rule, name))
        function, known = getattr(rule, f"{node.kind}_func"), CONJUNCTIONS if node.kind == "and" else DISJUNCTIONS
        return Join(node.kind, self._operator(function, known, f"the `{node.kind}` of rule {name} is"), tuple(operands))

    def rule(self, rule: Any, place: int) -> None:
        # A rule that was given no label has its address for one.
        name, conclusions = (rule.label.strip() if isinstance(rule.label, str) else "") or str(place), []
        for weighted in rule.consequent:
            if (found := self._terms.get(weighted.term)) and isinstance(found.variable, Output):
                conclusions.append(Conclusion(found.variable, found.term, float(weighted.weight)))
            elif found:
                self.system.refuse(0, f"rule {name} concludes `{weighted.term.full_label}`, which is no Consequent's")
        self.system.add_rule(Rule(name, self._premise(rule.antecedent, rule, name), tuple(conclusions)))


def from_skfuzzy(control_system: Any) -> Rulebase:
    """The rulebase for a `ControlSystem`, or for that of a `ControlSystemSimulation`. Its `text` is the rule file.

    `CannotConvert` lists whatever has no counterpart.
    """
    from skfuzzy import control

    theirs = control_system.ctrl if isinstance(control_system, control.ControlSystemSimulation) else control_system
    if not isinstance(theirs, control.ControlSystem):
        raise CannotConvert(f"from_skfuzzy takes a scikit-fuzzy ControlSystem, not {type(theirs).__name__}")
    if not (rules := [node for node in theirs.graph.nodes if isinstance(node, control.Rule)]):
        raise CannotConvert("this control system has no rules")
    reader = _Reader()
    for variable in (*theirs.antecedents, *theirs.consequents):
        reader.variable(variable, isinstance(variable, control.Consequent))
    for place, rule in enumerate(rules, 1):
        reader.rule(rule, place)
    text = export(reader.system)
    if faults := dict.fromkeys(f"{x.message}; {x.advice}".removesuffix("; ") for x in reader.system.faults):
        raise CannotConvert("\n- ".join(["this control system cannot be converted:", *faults]))
    return loads(text, "<scikit-fuzzy>")
