"""Which unknown inputs can still move a step: those that a path of open steps leads to."""

from collections.abc import Container, Iterable, Sequence
from typing import assert_never

from ...calculus.program.primitives import TOLERANCE, least_equal
from ...language.graph import components
from ...language.model import Model
from ..atoms import GroundAtom
from ..planning import steps as st
from ..planning.steps import Step

_ASKED = st.Input, st.Unnamed
_MOVED_BY_ANY_OPERAND = st.ValueStep | st.Not | st.Xor | st.Hedge | st.Positive | st.Unmatched


class Dependence:
    """Which inputs lie below each step, whatever the case: every step counts as open."""

    def __init__(self) -> None:
        self._bits: dict[GroundAtom, int] = {}

    def operands(self, step: Step) -> Sequence[Step]:
        return step.operands

    def _is_open(self, step: Step) -> bool:
        return True

    def _components(self, roots: Iterable[Step]) -> Iterable[Sequence[Step]]:
        return components(roots, self.operands)

    def unknowns(self, roots: Iterable[Step]) -> dict[Step, int]:
        """For each step that open steps lead to from the roots, the inputs that could move it, as bits for `named`."""
        found: dict[Step, int] = {}
        for component in self._components(roots):
            bits = 0
            for step in component:
                if isinstance(step, _ASKED) and self._is_open(step):
                    bits |= 1 << self._bits.setdefault(step.atom.subject, len(self._bits))
                for operand in self.operands(step):
                    bits |= found.get(operand, 0)
            for step in component:
                found[step] = bits
        return found

    def named(self, bits: int) -> list[GroundAtom]:
        return [atom for atom, flag in zip(self._bits, bin(bits)[:1:-1], strict=False) if flag == "1"]

    def unasked(self, answered: Container[GroundAtom]) -> int:
        """The bits of the inputs met so far that have not been answered, even with "unknown"."""
        return sum(1 << bit for atom, bit in self._bits.items() if atom not in answered)


class Relevance(Dependence):
    def __init__(self, model: Model, values: Sequence[float]) -> None:
        super().__init__()
        self.model, self.values = model, values
        self._operands: dict[Step, list[Step]] = {}

    def _is_open(self, step: Step) -> bool:
        return not step.is_closed(self.values)

    def _components(self, roots: Iterable[Step]) -> Iterable[Sequence[Step]]:
        """With no cycle, each step is a component by itself."""
        return super()._components(roots) if self.model.cyclic else zip(st.descend(roots, self.operands))

    def _low(self, step: Step) -> float:
        return self.values[step.lanes[1]]

    def _high(self, step: Step) -> float:
        return self.values[step.lanes[2]]

    def operands(self, step: Step) -> list[Step]:
        """The operands through which an answer could change a step. None, if it is closed."""
        if (found := self._operands.get(step)) is None:
            found = self._operands[step] = self._open_operands(step)
        return found

    def _open_operands(self, step: Step) -> list[Step]:
        if not step.operands or step.is_closed(self.values):
            return []
        return [operand for operand in self._having_a_say(step) if not operand.is_closed(self.values)]

    def _having_a_say(self, step: Step) -> Sequence[Step]:
        values = self.values
        low, high = values[step.lanes[1]], values[step.lanes[2]]
        match step:
            case st.Firing():
                return self._rule_operands(step)
            case st.Belief():
                return self._belief_operands(step)
            case st.And() if self.model.conjunction != "min":
                return step.operands
            case st.Or() if self.model.disjunction != "max":
                return step.operands
            case st.And() | st.Chain() | st.Earlier():
                return [operand for operand in step.operands if values[operand.lanes[1]] < high]
            case st.Or() | st.In() | st.Bindings():
                return [operand for operand in step.operands if values[operand.lanes[2]] > low]
            case st.AtLeast():
                return [operand for operand in step.operands if self._low(operand) < high and self._high(operand) > low]
            case st.NumberGoal():  # a rule of closed strength still matters through its formula, if that could count
                formulas = (rule.firing.formula for rule in self._counting(step))
                return [*filter(None, [step.applies]), *step.operands, *filter(None, formulas)]
            case st.Aggregation():
                return self._members(step)
            case _ if isinstance(step, _MOVED_BY_ANY_OPERAND):
                return step.operands
            case _:
                assert_never(step)

    def _members(self, step: st.Aggregation) -> Sequence[st.Member]:
        """A member is moot before the last one that `latest` is sure of, or beyond the interval of a `min` or `max`."""
        members, function = step.operands, step.node.function
        if function == "latest":
            sure = [index for index, member in enumerate(members) if self._low(member) > 0]
            is_by_date_alone = len(members[0].context.binding) == len(step.context.binding) + 1
            return members[sure[-1] :] if sure and is_by_date_alone else members
        if function == "min":
            return [x for x in members if not (x.formula and self._low(x.formula) >= self._high(step))]
        if function == "max":
            return [x for x in members if not (x.formula and self._high(x.formula) <= self._low(step))]
        return members

    def _counting(self, number: st.NumberGoal) -> list[st.RuleStep]:
        """The rules of a number goal that could fire and, without `combine`, be the first of the strongest."""
        rules = [rule for rule in number.operands if self._high(rule) > 0]
        if self.model.symbols[number.atom.name].combine is None and rules:
            least = least_equal(max(map(self._low, rules)))
            rules = [rule for rule in rules if self._high(rule) >= least]
            return rules[:1] if all(rule.is_closed(self.values) for rule in rules) else rules
        return rules

    def _rule_operands(self, firing: st.Firing) -> list[Step]:
        values, ceiling = self.values, self.values[firing.matched.high]
        passed_low, passed_high = values[firing.passed.low], values[firing.passed.high]
        earlier: list[Step] = [firing.earlier] if firing.earlier and self._low(firing.earlier) < ceiling else []
        return earlier + ([firing.premise] if firing.premise and passed_low < min(ceiling, passed_high) else [])

    def _belief_operands(self, step: st.Belief) -> list[st.RuleStep]:
        """A rule is moot where its side is already certain, where a veto caps it, or where stronger ones outrank it."""
        values, evidence = self.values, step.evidence
        by_strongest = self.model.symbols[step.atom.name].combine == "max"
        capped = values[evidence.net.low] >= self._high(step)
        certain = {rule.firing.conclusion.stance for rule in step.operands if self._low(rule) >= 1 - TOLERANCE}

        def matters(rule: st.RuleStep) -> bool:
            firing = rule.firing
            if firing.cyclic:
                return self._high(rule) > self._low(step)
            if firing.conclusion.stance == "never":
                return 1.0 - self._high(rule) < self._high(step)
            side = evidence.against if firing.conclusion.stance else evidence.favour
            outranked = by_strongest and self._high(rule) <= values[side.low]
            return not (capped or outranked or firing.conclusion.stance in certain)

        return [rule for rule in step.operands if matters(rule)]
