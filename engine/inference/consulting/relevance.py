"""Which unknown inputs can still move a step: those that a path of open steps leads to."""

from collections.abc import Container, Iterable, Sequence

from ...calculus.program.primitives import TOLERANCE, least_equal
from ...language.graph import components
from ...language.model import Model
from ..atoms import Statement
from ..planning.steps import Firing, Step, firing_of


class Relevance:
    def __init__(self, model: Model, values: Sequence[float]) -> None:
        self.model, self.values = model, values
        self._bits: dict[Statement, int] = {}
        self._operands: dict[Step, list[Step]] = {}
        self._weakest = ("chain", "earlier", *(["and"] if model.conjunction == "min" else []))
        self._strongest = ("in", "bindings", *(["or"] if model.disjunction == "max" else []))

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
        kind, operands = step.kind, step.operands
        if kind in self._weakest:
            operands = [operand for operand in operands if self._low(operand) < self._high(step)]
        elif kind in self._strongest:
            operands = [operand for operand in operands if self._high(operand) > self._low(step)]
        elif kind == "at least":
            low, high = self._low(step), self._high(step)
            operands = [operand for operand in operands if self._low(operand) < high and self._high(operand) > low]
        elif kind == "rule":
            operands = self._rule_operands(step.detail)
        elif kind == "conclusion":
            operands = self._conclusion_operands(step)
        elif kind == "number":
            # A rule of closed strength still matters through its formula, if that could count.
            operands = [*operands, *filter(None, (firing_of(rule).formula for rule in self._counting(step)))]
        return [operand for operand in operands if not operand.is_closed(self.values)]

    def _counting(self, number: Step) -> list[Step]:
        """The rules of a number goal that could fire and, without `combine`, be the first of the strongest."""
        rules = [rule for rule in number.operands if self._high(rule) > 0]
        if number.statement and self.model.symbols[number.statement.name].combine is None and rules:
            least = least_equal(max(map(self._low, rules)))
            rules = [rule for rule in rules if self._high(rule) >= least]
            return rules[:1] if all(rule.is_closed(self.values) for rule in rules) else rules
        return rules

    def _rule_operands(self, firing: Firing) -> list[Step]:
        values, ceiling = self.values, self.values[firing.matched.high]
        passed_low, passed_high = values[firing.passed.low], values[firing.passed.high]
        earlier = [firing.earlier] if firing.earlier and self._low(firing.earlier) < ceiling else []
        return earlier + ([firing.premise] if firing.premise and passed_low < min(ceiling, passed_high) else [])

    def _conclusion_operands(self, step: Step) -> list[Step]:
        """A rule is moot where its side is already certain, where a veto caps it, or where stronger ones outrank it."""
        values, evidence = self.values, step.detail
        by_strongest = step.statement is not None and self.model.symbols[step.statement.name].combine == "max"
        capped = values[evidence.net.low] >= self._high(step)
        certain = {firing_of(rule).conclusion.stance for rule in step.operands if self._low(rule) >= 1 - TOLERANCE}

        def matters(rule: Step) -> bool:
            firing = firing_of(rule)
            if firing.cyclic:
                return self._high(rule) > self._low(step)
            if firing.conclusion.stance == "never":
                return 1.0 - self._high(rule) < self._high(step)
            side = evidence.against if firing.conclusion.stance else evidence.favour
            outranked = by_strongest and self._high(rule) <= values[side.low]
            return not (capped or outranked or firing.conclusion.stance in certain)

        return [rule for rule in step.operands if matters(rule)]

    def unknowns(self, roots: Iterable[Step]) -> dict[Step, int]:
        """For each step that open steps lead to from the roots, the inputs that could move it, as bits for `named`."""
        found: dict[Step, int] = {}
        for component in components(roots, self.operands):
            bits = 0
            for step in component:
                if step.kind in ("input", "unnamed") and step.statement and not step.is_closed(self.values):
                    bits |= 1 << self._bits.setdefault(step.statement.subject, len(self._bits))
                for operand in self.operands(step):
                    bits |= found.get(operand, 0)
            found.update(dict.fromkeys(component, bits))
        return found

    def named(self, bits: int) -> list[Statement]:
        return [statement for statement, flag in zip(self._bits, bin(bits)[:1:-1], strict=False) if flag == "1"]

    def unasked(self, answered: Container[Statement]) -> int:
        """The bits of the inputs met so far that have not been answered, even with "unknown"."""
        return sum(1 << bit for statement, bit in self._bits.items() if statement not in answered)
