"""A goal's leading conclusion, as one number for each of many cases, and in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...calculus.program.instructions import ONE, Slot
from ...calculus.program.primitives import TOLERANCE
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...language.syntax import tree as s
from ..explainer import Explainer
from ..figures import number
from ..labels import label
from ..readings import Verdict

NOTHING, TIE, CONTRADICTION, NOT_APPLICABLE = -1e300, -2e300, -3e300, -4e300
"""Codes that no index, sign or value of a goal comes to."""
_NAMES = {TIE: "a tie", CONTRADICTION: "contradictory", NOT_APPLICABLE: "not applicable"}
_MOST_WATCHED = 64
_ROUNDINGS = "round", "floor", "ceil", "years", "months"


class Outcome:
    """Its `codes` differ where the leading conclusion does."""

    def __init__(self, evaluation: Evaluation, step: st.AtomStep, slots: Sequence[Slot]) -> None:
        self.evaluation, self.step = evaluation, step
        self.symbol = evaluation.plan.model.symbols[step.atom.name]
        self._when = evaluation.plan.applies.get(step.atom)
        self.roots: list[Step] = [step, self._when] if self._when else [step]
        self.slots = [*slots, self._when.degree.high if self._when else ONE]
        """What `codes` reads. Inputs are also ranked by how far they move these."""

    def codes(self, rows: Any) -> Any:
        """From a row for each slot, with a column for each case."""
        return np.where(rows[-1] > 0, self._codes(rows[:-1]), NOT_APPLICABLE)

    def _codes(self, rows: Any) -> Any:
        raise NotImplementedError

    def _name(self, code: float, values: Sequence[float]) -> str:
        raise NotImplementedError

    def code(self, values: Sequence[float]) -> float:
        return float(self.codes(np.array([[values[slot]] for slot in self.slots], float))[0])

    def name(self, values: Sequence[float]) -> str:
        code = self.code(values)
        if code == NOTHING:
            return "without a value" if self.step.is_closed(values) else "undetermined"
        return _NAMES.get(code) or self._name(code, values)

    def _amount(self, value: float) -> str:
        return self.symbol.type.text(value) if self.symbol.type.is_date else number(value, self.symbol.unit)

    def present(self) -> str:
        """A lead that unknown inputs could overturn says so."""
        values = self.evaluation.values
        name = self.name(values)
        is_plain = name == Verdict.UNDETERMINED or self.step.is_settled(values)
        return name if is_plain else f"{name} so far, and not settled"


class Sign(Outcome):
    def __init__(self, evaluation: Evaluation, step: st.Belief) -> None:
        super().__init__(evaluation, step, [*step.degree, step.evidence.net.value, step.evidence.favour.value])
        self._belief = step

    def _codes(self, rows: Any) -> Any:
        certainty, low, high, net, favour = rows
        cancels = (net == 0) & (favour > 0)
        cases = [certainty != 0, high > low, cancels & (favour >= 1), cancels]
        return np.select(cases, [np.sign(certainty), NOTHING, CONTRADICTION, TIE], 0.0)

    def _name(self, code: float, values: Sequence[float]) -> str:
        return {1: "supported", 0: "not supported", -1: "opposed"}[int(code)]

    def present(self) -> str:
        explainer = Explainer(self.evaluation)
        is_named = explainer.value(self._belief) or self.code(self.evaluation.values) == NOT_APPLICABLE
        return super().present() if is_named else str(explainer.verdict(self._belief))


class Leader(Outcome):
    def __init__(self, evaluation: Evaluation, step: st.Choice) -> None:
        best = sorted((value.lanes[0] for value in step.operands), key=lambda slot: -evaluation.values[slot])
        # A plan keeps a program for each list of slots, so their order must not depend on the case.
        super().__init__(evaluation, step, [step.leader.position, step.leader.tied, *sorted(best[:_MOST_WATCHED])])

    def _codes(self, rows: Any) -> Any:
        return np.select([rows[0] < 0, rows[1] > 0], [NOTHING, TIE], rows[0])

    def _name(self, code: float, values: Sequence[float]) -> str:
        return self.symbol.values[int(code)]


class LeadingTerm(Outcome):
    """The term that a number's rules favour most or, for a formula, that its value belongs to most."""

    def __init__(self, evaluation: Evaluation, step: st.AtomStep, levels: Sequence[tuple[str, Slot]]) -> None:
        super().__init__(evaluation, step, [step.lanes[0], *(level for _, level in levels)])
        self._terms = [term for term, _ in levels]

    def _codes(self, rows: Any) -> Any:
        levels = rows[1:]
        best = levels.max(axis=0)
        is_tied = (levels >= best * (1 - TOLERANCE)).sum(axis=0) > 1
        return np.select([np.isnan(rows[0]), best == 0, is_tied], [NOTHING, -1, TIE], levels.argmax(axis=0))

    def _name(self, code: float, values: Sequence[float]) -> str:
        if code < 0:
            return f"not {' or '.join(self._terms)}" if self.symbol.has_formula else "its default"
        return f"mostly {self._terms[int(code)]}"


class LeadingFormula(Outcome):
    """Which of its rules' formulas gives a number its value."""

    def __init__(self, evaluation: Evaluation, step: st.NumberGoal) -> None:
        super().__init__(evaluation, step, [step.lanes[0], *(rule.lanes[0] for rule in step.operands)])
        self._formulas = [formula for rule in step.operands if (formula := rule.firing.formula)]
        firsts: dict[Slot, int] = {}
        self._kinds = np.array([firsts.setdefault(x.lanes[0], place) for place, x in enumerate(self._formulas)])

    def _codes(self, rows: Any) -> Any:
        best = rows[1:].max(axis=0)
        leads = rows[1:] >= best * (1 - TOLERANCE)
        kind = self._kinds[leads.argmax(axis=0)]
        is_tied = (leads & (self._kinds[:, None] != kind)).any(axis=0)
        return np.select([np.isnan(rows[0]), best == 0, is_tied], [NOTHING, -1, TIE], kind)

    def _name(self, code: float, values: Sequence[float]) -> str:
        is_constant = code < 0 or isinstance(self._formulas[int(code)], st.Constant)
        return self._amount(values[self.slots[0]]) if is_constant else f"equal to {label(self._formulas[int(code)])}"


class Value(Outcome):
    """A number that moves in steps, such as a score or a count."""

    def __init__(self, evaluation: Evaluation, step: st.AtomStep) -> None:
        super().__init__(evaluation, step, [step.lanes[0]])

    def _codes(self, rows: Any) -> Any:
        return np.where(np.isnan(rows[0]), NOTHING, rows[0].round(9))

    def _name(self, code: float, values: Sequence[float]) -> str:
        return self._amount(values[self.slots[0]])


class Band(Outcome):
    """Where a number that moves smoothly lies among the limits that the rules compare it with."""

    def __init__(self, evaluation: Evaluation, step: st.AtomStep, limits: Sequence[tuple[float, bool]]) -> None:
        super().__init__(evaluation, step, [step.lanes[0]])
        self._limits = sorted(set(limits))
        """Each with whether it belongs to the band below."""

    def _codes(self, rows: Any) -> Any:
        passed = np.zeros(rows[0].shape)
        for limit, is_below in self._limits:
            slack = TOLERANCE * max(1.0, abs(limit))
            passed += rows[0] > limit + slack if is_below else rows[0] >= limit - slack
        return np.where(np.isnan(rows[0]), NOTHING, passed)

    def _name(self, code: float, values: Sequence[float]) -> str:
        lower, upper = self._limits[: int(code)][-1:], self._limits[int(code) :][:1]
        words = [f"{'above' if is_below else 'at least'} {self._amount(limit)}" for limit, is_below in lower]
        words += [f"{'at most' if is_below else 'below'} {self._amount(limit)}" for limit, is_below in upper]
        return " and ".join(words) or "applicable"


def _is_stepwise(evaluation: Evaluation, goal: st.AtomStep) -> bool:
    """Whether no number that can take any value reaches it, except through a comparison or a rounding."""
    symbols = evaluation.plan.model.symbols

    def carried(step: Step) -> Sequence[Step]:
        rounds = isinstance(step, st.Formula) and isinstance(step.node, s.Call) and step.node.function in _ROUNDINGS
        return () if rounds or isinstance(step, st.Predicate) else step.operands

    types = (symbols[step.atom.name].type for step in descend([goal], carried) if isinstance(step, st.Input))
    return all(declared.is_whole or not declared.is_quantity for declared in types)


def _limits_on(evaluation: Evaluation, goal: st.AtomStep) -> Iterator[tuple[float, bool]]:
    for step in descend(evaluation.plan.roots()):
        if isinstance(step, st.Comparison) and goal in step.operands:
            other = step.operands[1] if (is_first := step.operands[0] is goal) else step.operands[0]
            sides = {"<": [not is_first], ">=": [not is_first], ">": [is_first], "<=": [is_first]}
            for is_below in sides.get(step.node.operators[0], [False, True]) if isinstance(other, st.Constant) else ():
                yield evaluation.values[other.lanes[0]], is_below


def outcome_of(evaluation: Evaluation, step: st.AtomStep) -> Outcome | None:
    """None for what has no leading conclusion."""
    if isinstance(step, st.Belief):
        return Sign(evaluation, step)
    if isinstance(step, st.Choice):
        return Leader(evaluation, step)
    if not isinstance(step, st.NumberGoal | st.Let):
        return None
    symbol = evaluation.plan.model.symbols[step.atom.name]
    if isinstance(step, st.NumberGoal) and step.combined.levels:
        return LeadingTerm(evaluation, step, [(term.name, term.level) for term in step.combined.terms])
    if isinstance(step, st.NumberGoal) and not symbol.combine and len(step.operands) > 1:
        return LeadingFormula(evaluation, step)
    if _is_stepwise(evaluation, step):
        return Value(evaluation, step)
    limits = list(_limits_on(evaluation, step))
    terms = [(term, evaluation.plan.steps.get(step.atom._replace(value=term))) for term in symbol.terms]
    if not limits and (read := [(term, found) for term, found in terms if found]):
        outcome = LeadingTerm(evaluation, step, [(term, found.lanes[0]) for term, found in read])
        outcome.roots += [found for _, found in read]
        return outcome
    if not limits and isinstance(step, st.NumberGoal) and not (symbol.combine or symbol.has_formula) and step.operands:
        return LeadingFormula(evaluation, step)
    return Band(evaluation, step, limits) if limits or symbol.when else None
