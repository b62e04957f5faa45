"""A goal's leading conclusion, as one number for each of many cases, and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import TOLERANCE
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ..explainer import Explainer

NOTHING, TIE, CONTRADICTION = -1e300, -2e300, -3e300
"""Codes that no index, sign or value of a goal comes to."""
_MOST_WATCHED = 64


class Outcome:
    """Its `codes` differ where the leading conclusion does."""

    def __init__(self, evaluation: Evaluation, step: st.AtomStep, slots: Sequence[Slot]) -> None:
        self.evaluation, self.step = evaluation, step
        self.symbol = evaluation.plan.model.symbols[step.atom.name]
        self.slots = list(slots)
        """What `codes` reads. Inputs are also ranked by how far they move these."""

    def codes(self, rows: Any) -> Any:
        """From a row for each slot, with a column for each case."""
        raise NotImplementedError

    def _name(self, code: float, values: Sequence[float]) -> str:
        raise NotImplementedError

    def code(self, values: Sequence[float]) -> float:
        return float(self.codes(np.array([[values[slot]] for slot in self.slots], float))[0])

    def name(self, values: Sequence[float]) -> str:
        code = self.code(values)
        if code == NOTHING:
            return "without a value" if self.step.is_closed(values) else "undetermined"
        return {TIE: "a tie", CONTRADICTION: "contradictory"}.get(code) or self._name(code, values)

    def present(self) -> str:
        return self.name(self.evaluation.values)


class Sign(Outcome):
    def __init__(self, evaluation: Evaluation, step: st.Belief) -> None:
        super().__init__(evaluation, step, [*step.degree, step.evidence.net.value, step.evidence.favour.value])
        self._belief = step

    def codes(self, rows: Any) -> Any:
        certainty, low, high, net, favour = rows
        cancels = (net == 0) & (favour > 0)
        cases = [certainty != 0, high > low, cancels & (favour >= 1), cancels]
        return np.select(cases, [np.sign(certainty), NOTHING, CONTRADICTION, TIE], 0.0)

    def _name(self, code: float, values: Sequence[float]) -> str:
        return {1: "supported", 0: "not supported", -1: "opposed"}[int(code)]

    def present(self) -> str:
        explainer = Explainer(self.evaluation)
        return super().present() if explainer.value(self._belief) else str(explainer.verdict(self._belief))


class Leader(Outcome):
    def __init__(self, evaluation: Evaluation, step: st.Choice) -> None:
        best = sorted((value.lanes[0] for value in step.operands), key=lambda slot: -evaluation.values[slot])
        super().__init__(evaluation, step, [step.leader.position, step.leader.tied, *best[:_MOST_WATCHED]])

    def codes(self, rows: Any) -> Any:
        return np.select([rows[0] < 0, rows[1] > 0], [NOTHING, TIE], rows[0])

    def _name(self, code: float, values: Sequence[float]) -> str:
        return self.symbol.values[int(code)]


class LeadingTerm(Outcome):
    """The term that a number's rules favour most."""

    def __init__(self, evaluation: Evaluation, step: st.NumberGoal) -> None:
        super().__init__(evaluation, step, [step.lanes[0], *step.aggregate.levels])

    def codes(self, rows: Any) -> Any:
        levels = rows[1:]
        best = levels.max(axis=0)
        is_tied = (levels >= best * (1 - TOLERANCE)).sum(axis=0) > 1
        return np.select([np.isnan(rows[0]) | (best == 0), is_tied], [NOTHING, TIE], levels.argmax(axis=0))

    def _name(self, code: float, values: Sequence[float]) -> str:
        return f"mostly {list(self.symbol.terms)[int(code)]}"


def outcome_of(evaluation: Evaluation, step: st.AtomStep) -> Outcome | None:
    """None for what has no leading conclusion."""
    if isinstance(step, st.Belief):
        return Sign(evaluation, step)
    if isinstance(step, st.Choice):
        return Leader(evaluation, step)
    if isinstance(step, st.NumberGoal) and step.aggregate.levels:
        return LeadingTerm(evaluation, step)
    return None
