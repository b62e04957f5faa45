"""How the steps of one case stand: their figures, leaders, shares and vetoes. Every figure is read from a slot."""

import math
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

from ..calculus.program.primitives import TOLERANCE, least_equal, scalar_function
from ..inference.atoms import GroundAtom
from ..inference.evaluation import Evaluation
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.model import Symbol
from .readout import readout_of
from .well_founded import well_founded_order

AnyStep = TypeVar("AnyStep", bound=Step)


class Verdict(StrEnum):
    """How a yes/no stands, or that a choice or number has no value."""

    CERTAIN = "certain"
    EVIDENCE_FOR = "evidence for"
    EVIDENCE_AGAINST = "evidence against"
    RULED_OUT = "ruled out"
    VETOED = "vetoed"
    CONTRADICTORY = "contradictory"
    NOT_SUPPORTED = "not supported"
    UNDETERMINED = "undetermined"
    NO_VALUE = "no value"
    NOT_APPLICABLE = "does not apply"

    def __repr__(self) -> str:
        return repr(self.value)


class Readings:
    def __init__(self, evaluation: Evaluation, values: Sequence[Any] | None = None) -> None:
        self.evaluation, self.model = evaluation, evaluation.plan.model
        self.values = evaluation.values if values is None else values
        self.readout = readout_of(evaluation.plan)

    def value(self, step: Step) -> float:
        return float(self.values[step.lanes[0]])

    def high(self, step: Step) -> float:
        return float(self.values[step.lanes[2]])

    def is_closed(self, step: Step) -> bool:
        return step.is_closed(self.values)

    def fires(self, rule: Step) -> bool:
        return self.value(rule) > 0

    def strongest(self, steps: Sequence[AnyStep]) -> AnyStep:
        """Of equals on a cycle, one that does not owe its strength to the very conclusion that it supports."""
        best = max(map(self.value, steps))
        level = [step for step in steps if self.value(step) >= least_equal(best)]
        return (
            min(level, key=lambda step: self._order.get(step, 0)) if len(level) > 1 and self.model.cyclic else level[0]
        )

    @cached_property
    def _order(self) -> dict[Step, int]:
        return well_founded_order(self.evaluation.plan.goals.values(), self.values)

    def symbol(self, step: st.About) -> Symbol:
        return self.model.symbols[step.atom.name]

    def leader(self, choice: st.Choice) -> str | None:
        return (*self.symbol(choice).values, None)[int(self.values[choice.leader.position])]

    def tied(self, choice: st.Choice) -> list[str]:
        """The values that share the lead, other than the one declared first."""
        best, pairs = self.value(choice), zip(self.symbol(choice).values, choice.operands, strict=True)
        return [name for name, step in pairs if best > 0 and self.value(step) >= least_equal(best)][1:]

    def behind(self, goal: st.NumberGoal) -> Sequence[st.RuleStep]:
        """The rules that have a say in a number: under `combine min` or `max`, only those that give its value."""
        if self.symbol(goal).combine not in ("min", "max"):
            return goal.operands
        value = self.values[goal.combined.value]
        return [r for r in goal.operands if (f := r.firing.formula) and abs(self.value(f) - value) <= TOLERANCE]

    def setting(self, goal: st.NumberGoal) -> list[st.RuleStep]:
        """The rules that fire and give a number its value."""
        rules = list(filter(self.fires, self.behind(goal)))
        is_blend = self.symbol(goal).combine or goal.combined.levels
        return rules if is_blend or not rules else [self.strongest(rules)]

    def counted(self, step: st.Aggregation) -> list[st.Member]:
        """The members that give an aggregate its value: for `min`, `max` and `latest`, the one that is picked."""
        members = [member for member in step.operands if self.fires(member)]
        if step.node.function in ("min", "max", "latest"):
            picked = [x for x in members if x.formula and self.value(x.formula) == self.value(step)]
            return picked[-1:] or members
        return members

    def when(self, step: st.AtomStep) -> Step | None:
        """The step that says whether a goal applies."""
        name = self.symbol(step).when
        return self.evaluation.plan.steps.get(GroundAtom(name, step.atom.arguments)) if name else None

    def is_when(self, step: Step) -> bool:
        return isinstance(step, st.Belief) and self.symbol(step).is_implied and self.symbol(step).role == "infer"

    def applies(self, step: st.AtomStep) -> bool | None:
        """Whether a goal's `when` holds, or None while that is undetermined."""
        if (when := self.when(step)) is None or self.values[when.degree.low] > 0:
            return True
        return None if self.high(when) > 0 else False

    def reported(self) -> list[st.AtomStep]:
        """The advice that is given, urgent first, and then the goals, less those that do not apply."""
        plan = self.evaluation.plan
        advice = sorted(
            filter(self.fires, plan.advice.values()), key=lambda x: not self.model.advice[x.atom.name].urgent
        )
        return [*advice, *(step for step in plan.goals.values() if self.applies(step) is not False)]

    def rivals(self, goal: st.NumberGoal) -> list[st.RuleStep]:
        """The rules that are as strong as the one that gave a number its value, and would give another."""
        if self.symbol(goal).combine or goal.combined.levels:
            return []
        least = least_equal(self.values[goal.combined.certainty])
        level = (rule for rule in goal.operands if self.fires(rule) and self.value(rule) >= least)
        return [rule for rule in level if (f := rule.firing.formula) and self.value(f) != self.value(goal)]

    def is_unasked(self, step: st.Input) -> bool:
        return not (step.atom.subject in self.evaluation.case.answers or self.evaluation.defaults)

    def sides(self, step: st.Belief) -> dict[str, list[st.RuleStep]]:
        """A conclusion's rules that fire: for it (""), against it ("not"), vetoes ("never"), and "cyclic"."""
        sides: dict[str, list[st.RuleStep]] = {"": [], "not": [], "never": [], "cyclic": []}
        for rule in filter(self.fires, step.operands):
            firing = rule.firing
            sides["cyclic" if firing.cyclic else firing.conclusion.stance].append(rule)
        return sides

    def shares(self, step: st.Belief) -> dict[Step, float]:
        """Each firing rule's part of the weight −ln(1 − strength) on its side of a conclusion."""
        sides = self.sides(step)
        shares: dict[Step, float] = {}
        for side in sides[""], sides["not"]:
            weights = [scalar_function("weight")(self.value(rule)) for rule in side]
            if self.symbol(step).combine == "max" or math.inf in weights:
                weights = [float(weight == max(weights)) for weight in weights]
            total = sum(weights)
            shares |= {rule: weight / total for rule, weight in zip(side, weights, strict=True)}
        return shares

    def is_contradiction(self, step: Step) -> bool:
        weights = step.evidence.weights if isinstance(step, st.Belief) else None
        return weights is not None and all(self.values[slot] == math.inf for slot in weights)

    def veto(self, step: Step) -> st.RuleStep | None:
        """The veto that holds a conclusion down, that keeps it from rising, or that rules it out altogether."""
        if not (isinstance(step, st.Belief) and (vetoes := self.readout.vetoes(step))):
            return None
        net = step.evidence.net
        if self.value(step) < least_equal(self.values[net.value]):
            return max(vetoes, key=lambda rule: (self.high(rule), self.value(rule)))
        strongest = max(vetoes, key=self.value)
        is_total = self.value(strongest) >= 1 - TOLERANCE
        return strongest if is_total or self.high(step) < self.values[net.high] - TOLERANCE else None

    def verdict(self, step: st.Belief) -> Verdict:
        certainty, veto = self.value(step), self.veto(step)
        if veto and self.value(veto) >= 1 - TOLERANCE:
            return Verdict.VETOED
        if self.is_contradiction(step):
            return Verdict.CONTRADICTORY
        if not certainty:
            return Verdict.NOT_SUPPORTED if self.is_closed(step) else Verdict.UNDETERMINED
        if abs(certainty) >= 1 - TOLERANCE and self.is_closed(step):
            return Verdict.CERTAIN if certainty > 0 else Verdict.RULED_OUT
        return Verdict.EVIDENCE_FOR if certainty > 0 else Verdict.EVIDENCE_AGAINST
