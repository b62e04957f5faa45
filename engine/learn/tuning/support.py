"""Which rules a table bears out: each is taken away in turn, to see whether the fit is any the worse."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from ...inference.atoms import GroundAtom
from ...language.model import Model
from ...language.syntax import tree as s
from .cases import Cases, Indexes
from .fitting import fitted_sharpness, target_for
from .parameters import own_clauses, rule_label
from .programs import GoalProgram, rebuilt
from .targets import Target
from .traced import Traced

_CELLS_AT_ONCE = 1_000_000
_LEAST_WORTH = 1.0
"""In log-likelihood: what Akaike's criterion asks of one more parameter."""


class Unsupported(NamedTuple):
    rule: str
    reason: Literal["no effect", "no gain", "harmful"]
    """It changes no row's outcome; the rows are fitted about as well without it; or they are fitted better."""


def unsupported_rules(
    model: Model, cases: Cases, goal: GroundAtom, target: Target, rows: Indexes
) -> Iterator[Unsupported]:
    """Of the named rules in the main file that the goal depends on."""
    rules = [clause for clause in own_clauses(model) if clause.written.name]
    changes: dict[tuple[type, int], dict[str, Any]] = {}
    for index, clause in enumerate(rules):
        for conclusion in clause.written.conclusions:
            cf = conclusion.cf or s.Number(1.0)
            percent = cf.value if cf.percent or abs(cf.value) > 1 else 100 * cf.value
            # The switch stands at a half while the rules are planned, since a cf of 1 would be folded away.
            switched = s.Number(Traced(0.5, "input", index) * percent, percent=True)
            changes[s.Conclusion, conclusion.at] = {"cf": switched}
    program, target = GoalProgram(rebuilt(model, changes), cases, goal), target_for(target, rows)
    whole = program.run(np.ones((1, len(rules))), rows)
    sharpness = fitted_sharpness(target, whole, rows)

    def cost(outputs: Any) -> float:
        return float(target.total(target.losses(target.scores(outputs, sharpness), rows).sum(axis=1), len(rows))[0])

    least, switches = cost(whole), 1.0 - np.eye(len(rules))[program.parameters]
    batches = np.array_split(switches, 1 + len(switches) * whole.size // _CELLS_AT_ONCE)
    withouts = (outputs[None] for batch in batches for outputs in program.run(batch, rows))
    for index, without in zip(program.parameters, withouts, strict=True):
        if np.allclose(without, whole, rtol=1e-9, atol=1e-12, equal_nan=True):
            yield Unsupported(rule_label(rules[index]), "no effect")
        elif (worth := cost(without) - least) < _LEAST_WORTH:
            yield Unsupported(rule_label(rules[index]), "harmful" if worth < -_LEAST_WORTH else "no gain")
