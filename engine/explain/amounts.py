"""What a step came to, as a figure; and a formula or an aggregate, with its figures filled in."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..calculus.quantities import Quantity
from ..inference.planning import steps as st
from ..inference.planning.steps import Step, descend
from ..language.syntax import tree as s
from ..language.types.date import date_text
from ..phrases import listed
from .figures import degree, graded, number
from .labels import label
from .readings import Readings, Verdict

_SIGNS = {"-": "−", "*": "×"}
MOST_TERMS = 6
"""A longer sum or product ends in "…"."""


class Amounts(Readings):
    def figure(self, step: Step) -> str:
        value, low, high = (self.values[slot] for slot in step.lanes[:3])
        if isinstance(step, st.Choice | st.NumberGoal) and self.applies(step) is False:
            return Verdict.NOT_APPLICABLE
        if isinstance(step, st.Choice):
            return self.leader(step) or (Verdict.NO_VALUE if self.is_closed(step) else Verdict.UNDETERMINED)
        if not isinstance(step.lanes, Quantity):
            return degree(value, whole=True) if isinstance(step, st.Input) and low == high else graded(value, low, high)
        unit = self.symbol(step).unit if isinstance(step, st.About) else None
        if value == value:
            return self.amount(step, unit=unit) + ("" if self.is_closed(step) else " (provisional)")
        if low == low and not isinstance(step, st.Input):
            if self.is_date(step):
                return f"{date_text(low)} to {date_text(high)}"
            first, last = number(low, unit), number(high, unit)
            return f"{first.removesuffix(f' {unit}')} to {last}"
        return (
            Verdict.UNDETERMINED if isinstance(step, st.NumberGoal) and not self.is_closed(step) else Verdict.NO_VALUE
        )

    def amount(self, step: Step, digits: int = 6, unit: str | None = None) -> str:
        """Only what was worked out, and not rounded by a rule, is cut short."""
        if math.isnan(value := self.value(step)):
            return self._absent(step)
        if self.is_date(step):
            answer = self.evaluation.case.answers.get(step.atom) if isinstance(step, st.Input) else None
            return date_text(answer if isinstance(answer, float) else value)
        if isinstance(step, st.About) and not (declared := self.symbol(step).type).bounds:
            return declared.text(value)
        return number(value, unit, digits, whole=self._is_whole(step))

    def is_date(self, step: Step) -> bool:
        if isinstance(step, st.About):
            return self.symbol(step).type.is_date
        if isinstance(step, st.Aggregation):
            return any(member.formula and self.is_date(member.formula) for member in step.operands)
        if isinstance(step, st.Formula):
            is_pick = isinstance(step.node, s.Call) and step.node.function in ("min", "max")
            return is_pick and self.is_date(step.operands[0])
        return isinstance(step, st.Constant) and isinstance(step.node, s.Date | s.Variable)

    def _is_whole(self, step: Step) -> bool:
        """Whether a number was typed, written in a rule or rounded by one, or is such a number handed on."""
        while not isinstance(step, st.Input | st.Constant):
            if isinstance(step, st.Count):
                return False
            if isinstance(step, st.Formula) and isinstance(step.node, s.Call) and step.node.function == "round":
                return True
            if isinstance(step, st.NumberGoal) and not self.values[step.combined.strongest]:
                return True  # its default
            parts: Sequence[Step | None] = step.operands
            if isinstance(step, st.NumberGoal):
                parts = [rule.firing.formula for rule in step.operands]
            elif isinstance(step, st.Aggregation):
                parts = [member.formula for member in step.operands]
            value = abs(self.value(step))
            if (source := next((part for part in parts if part and abs(self.value(part)) == value), None)) is None:
                return False
            step = source
        return True

    def _absent(self, step: Step) -> str:
        low, high = self.values[step.lanes[1]], self.high(step)
        return f"({number(low)} to {number(high)})" if low == low and not self.is_date(step) else "unknown"

    def _equation(self, formula: Step) -> str:
        """A formula as written, and with its figures."""
        if isinstance(formula, st.Formula):
            return f" = {label(formula)} = {self._arithmetic(formula)}"
        if aggregation := self.aggregation(formula):
            return f" = {label(aggregation)}{self._aggregated(aggregation)}"
        return ", as stated" if isinstance(formula, st.Constant) else f" = {label(formula)}"

    def _arithmetic(self, step: st.Formula) -> str:
        is_broken = math.isnan(self.value(step)) and not any(
            math.isnan(self.value(leaf)) for leaf in formula_leaves(step)
        )
        return self._substituted(step) + (", which is not a finite, real number" if is_broken else "")

    def _substituted(self, step: Step, nested: bool = False) -> str:
        """A formula with a figure in the place of each name and condition."""
        if not isinstance(step, st.Formula):
            text = self.amount(step)
            return f"({text})" if nested and text[0] == "−" else text
        node = step.node
        parts = [self._substituted(operand, not isinstance(node, s.Call)) for operand in step.operands]
        if isinstance(node, s.Call):
            return f"{node.function}({', '.join(parts)})"
        if isinstance(node, s.Arithmetic):
            text = parts[0] + "".join(
                f" {_SIGNS.get(o, o)} {p}" for o, p in zip(node.operators, parts[1:], strict=True)
            )
            return f"({text})" if nested else text
        return f"(−{parts[0]})" if nested else f"−{parts[0]}"

    def aggregation(self, step: Step | None) -> st.Aggregation | None:
        """That which a step is, or stands for."""
        if isinstance(step, st.Let) and self.symbol(step).is_implied:
            step = step.operands[0]
        return step if isinstance(step, st.Aggregation) else None

    def _aggregated(self, step: st.Aggregation) -> str:
        function, members = step.node.function, [member for member in step.operands if self.fires(member)]
        undecided = [self.member_name(x) for x in step.operands if not self.is_closed(x)]
        if undecided and not self.is_closed(step):
            return f": not enough is known of {listed(undecided)}"
        if not members:
            return ": nothing meets its condition" if step.node.condition else ": there are none"
        if function == "count":
            names = [self.member_name(x) + ("" if self.value(x) == 1 else f" ({self.figure(x)})") for x in members]
            return f", counting {listed(names, 2 * MOST_TERMS)}"
        if math.isnan(self.value(step)):
            return ": one of its parts has no value"
        terms = [self.amount(x.formula) for x in members[:MOST_TERMS] if x.formula]
        if function == "sum":
            pairs = zip(terms, members, strict=False)
            terms = [term if self.value(x) == 1 else f"{term} × {degree(self.value(x))}" for term, x in pairs]
        total = " + ".join([*terms, "…"] if len(members) > MOST_TERMS else terms)
        if function in ("sum", "mean"):
            return f" = {total}" if function == "sum" else f" = ({total}) / {len(members)}"
        word = {"min": "least", "max": "greatest"}.get(function, function)
        standing = f"the {word} of {len(members):,}" if len(members) > 1 else "the only one"
        return f", that of {self.member_name(self.counted(step)[-1])}, {standing}"

    def member_name(self, member: st.Member) -> str:
        """What the aggregate's own variables stand for."""
        return ", ".join(member.context.binding[name] for name in self._own_variables[id(member.node)])

    @cached_property
    def _own_variables(self) -> dict[int, list[str]]:
        return {id(formula.expression): list(formula.variables) for formula in self.model.formulas.values()}


def formula_leaves(formula: Step) -> Iterator[Step]:
    """The names, numbers and conditions in a formula."""
    parts = descend([formula], lambda step: step.operands if isinstance(step, st.Formula) else ())
    return (part for part in parts if not isinstance(part, st.Formula))
