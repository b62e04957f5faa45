"""One line for each step: what it came to, with the arithmetic beside it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, permutations
from typing import assert_never

from ..calculus.program.primitives import TOLERANCE, least_equal
from ..calculus.shapes import Shape, corners
from ..inference.atoms import GroundAtom
from ..inference.cases.clock import Today
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..phrases import listed
from . import fuzzy
from .amounts import MOST_TERMS, Amounts, formula_leaves
from .figures import apart, counted, degree, number
from .labels import concluded, label, listed_rules, rule_name, shortened
from .lines import Line
from .readings import Verdict
from .reasons.answers import Answers, stated_reasons


class Explainer(Amounts):
    @cached_property
    def answers(self) -> Answers:
        return Answers(self.evaluation)

    def name(self, step: Step) -> str:
        """As `label`, but with a declaration's label too, and with what checking made up put in words."""
        if isinstance(step, st.Unmatched):
            return f"{step.clause.label} does not match"
        if not isinstance(step, st.AtomStep):
            return label(step)
        symbol = self.symbol(step)
        if step.atom.name in self.model.advice:
            return self.advised(step.atom)
        if isinstance(step, st.Let) and symbol.is_implied:
            return label(step.operands[0])
        is_labelled = symbol.label and step.atom.value is None and symbol.label.casefold() != symbol.name.casefold()
        return f"{step.atom} ({symbol.label})" if is_labelled else label(step)

    def conversion(self, step: Step) -> str | None:
        """For an answer that was given in another unit: `121 lb = 54.8847 kg`."""
        if not isinstance(step, st.Input):
            return None
        return self.symbol(step).type.conversion(self.evaluation.case.answers.get(step.atom))

    def advised(self, atom: GroundAtom) -> str:
        given = self.evaluation.recommendation(atom)
        return f"{'urgent advice' if given.urgent else 'advice'} “{given.text}”"

    def concluded(self, rule: st.RuleStep) -> str:
        if rule.atom.name not in self.model.advice:
            return concluded(rule)
        return f"{rule.firing.conclusion.stance} {self.advised(rule.atom)}".lstrip()

    def own_rule(self, step: Step) -> st.Firing | None:
        """The one rule that a declaration's `= FORMULA` or `when` stands for, or the plain fact that gives a number."""
        rule = step.operands[0] if isinstance(step, st.Belief | st.NumberGoal) and len(step.operands) == 1 else None
        if not isinstance(rule, st.Firing):
            return None
        is_plain = (
            rule.formula and rule.clause.is_fact and rule.conclusion.factor == 1 and not rule.clause.written.because
        )
        return rule if is_plain or self.symbol(rule).has_formula or self.is_when(step) else None

    def line(self, step: Step) -> Line:
        line = Line(self.name(step), self.figure(step))
        match step:
            case st.Input() if math.isnan(self.value(step)) or not self.is_closed(step):
                line.figure = "not asked" if self.is_unasked(step) else "unknown"
            case st.Input() if conversion := self.conversion(step):
                line.reason = f", as answered: {conversion}"
            case st.Input():
                answer = self.evaluation.case.answers.get(step.atom.subject)
                line.reason = ", by default" if answer is None or isinstance(answer, Today) else ", as answered"
            case st.Membership():
                line.reason = self._term(step)
            case st.And() if self.is_when(step.operands[0]):
                line.label, line.reason = f"{label(step.operands[0])}, and the rule's condition holds", self._join(step)
            case st.And() | st.Or() | st.In() | st.AtLeast() | st.Xor() | st.Earlier():
                line.label, line.reason = shortened(step), self._join(step)
            case st.Hedge():
                arithmetic = fuzzy.hedged(self.model.hedges[step.name], self.value(step.operands[0]))
                line.reason = f" = {arithmetic}" if self.is_closed(step) or self.value(step) else ""
            case st.Not() if self.is_closed(step):
                line.reason = f" = 1 − {degree(self.high(step.operands[0]))}"
            case st.Not():
                line.reason = f": 1 − {degree(self.high(step.operands[0]))}, the most that its opposite could be"
            case st.Unnamed():
                line.figure = "not given"
            case st.Unmatched():
                line.reason = "" if step.operands else ": nothing meets its premise"
            case st.Comparison():
                line.reason = self._compared(step, step.operands)
            case st.Chain():
                sides = [step.operands[0].operands[0], *(link.operands[1] for link in step.operands)]
                line.reason = self._compared(step, sides)
            case st.IsUnknown() if self.is_unasked(step.operands[0]):
                line.figure = "not asked"
            case st.IsUnknown():
                line.figure = degree(self.value(step))
                line.reason = ": it is unknown" if self.value(step) else ": it is not unknown"
            case st.Positive():
                line.reason = f", since a premise reads {degree(self.value(step.operands[0]))} as 0"
            case st.Formula():
                line.reason = f" = {self._arithmetic(step)}"
            case st.Let() if isinstance(step.operands[0], st.Aggregation):
                line.reason = self._aggregated(step.operands[0])
            case st.Let():
                line.reason = self._equation(step.operands[0])
            case st.Aggregation():
                line.reason = self._aggregated(step)
            case st.Member():
                line.label = f"for {self.member_name(step)}"
                if step.formula and self.high(step) > 0:
                    line.figure, line.reason = self.figure(step.formula), self._equation(step.formula)
                    if self.value(step) < 1:
                        line.reason += f", to the degree {self.figure(step)}"
            case st.Firing():
                line.label, because = rule_name(step), step.clause.written.because
                line.reason = self.strength(step)
                line.reason += f", for {concluded(step)}" if self.symbol(step).type.is_quantity else ""
                line.note = f"“{because}”" if because else ""
            case st.Bindings():
                line.reason = f", the strongest of {counted(len(step.operands), 'binding')}"
            case st.Belief() if (own := self.own_rule(step)) and own.premise:
                line.reason = f", since it applies when {label(own.premise)}"
            case st.Belief() | st.Choice() | st.NumberGoal() if self.applies(step) is False:
                line.figure, line.reason = Verdict.NOT_APPLICABLE, ""
            case st.Belief():
                line.reason = "".join(self.grounds(step))
            case st.Choice() if self.leader(step):
                tie = f", in a tie with {listed(tied)}" if (tied := self.tied(step)) else ""
                line.reason = f", the best supported, at {degree(self.value(step))}{tie}"
                line.reason += "" if step.is_settled(self.values) else "; not settled"
            case st.Choice():
                line.reason = f": {self.why_no_leader(step)}"
            case st.NumberGoal():
                line.reason = self._number(step)
            case st.Same() | st.Constant() | st.Count():
                pass
            case _:
                assert_never(step)
        return line

    def why_no_leader(self, step: st.Choice) -> str:
        return "no value has support" if self.is_closed(step) else "no value has support yet"

    def _term(self, step: st.Membership) -> str:
        (quantity,), shape = step.operands, step.shape
        if math.isnan(x := self.value(quantity)):
            return f": {quantity.atom} has no value"
        parameters = [number(parameter, whole=True) for parameter in shape.parameters[:8]]
        written = f"{shape.kind}({', '.join(parameters)}{', …' if len(shape.parameters) > 8 else ''})"
        amount = self.amount(quantity, unit=self.symbol(step).unit)
        return f"{_edge(shape, x, self.value(step))}, at {amount} on {written}"

    def _join(self, step: st.And | st.Or | st.In | st.AtLeast | st.Xor | st.Earlier) -> str:
        """How the operands come to the figure."""
        match step:
            case st.And() if self.model.conjunction == "product":
                figures = [degree(self.value(operand)) for operand in step.operands[: MOST_TERMS + 1]]
                return f" = {' × '.join(figures)}" if len(figures) <= MOST_TERMS else ": these are multiplied"
            case st.And() if self.model.conjunction != "min":
                return fuzzy.joined("and", self.model.conjunction, [*map(self.value, step.operands)])
            case st.Or() if self.model.disjunction not in ("max", "probsum"):
                return fuzzy.joined("or", self.model.disjunction, [*map(self.value, step.operands)])
            case st.And():
                return ": the weakest of these counts"
            case st.Or() if self.model.disjunction == "probsum":
                return f" = {_added([self.value(operand) for operand in step.operands])}"
            case st.Or() | st.In():
                return ": the strongest of these counts"
            case st.Xor():
                return self._exclusive(step) if len(step.operands) == 2 else ": an odd number of these must hold"
            case st.AtLeast():
                met = sum(map(self.fires, step.operands))
                text = f": {met} of the {len(step.operands)} {'is' if met == 1 else 'are'} met"
                is_partial = 0 < self.value(step) < 1
                return f"{text}, and the weakest of the best {int(step.node.count)} counts" if is_partial else text
            case st.Earlier():
                return ""
            case _:
                assert_never(step)

    def _exclusive(self, step: st.Xor) -> str:
        if self.model.conjunction not in ("min", "product") or self.model.disjunction not in ("max", "probsum"):
            pairs = ((self.value(a), 1 - self.high(b)) for a, b in permutations(step.operands))
            return fuzzy.exclusive(self.model.conjunction, self.model.disjunction, [*pairs])
        both = "{} × (1 − {})" if self.model.conjunction == "product" else "min({}, 1 − {})"
        ways = (both.format(degree(self.value(a)), degree(self.high(b))) for a, b in permutations(step.operands))
        return (" = max({}, {})" if self.model.disjunction == "max" else ", from {} and {}, added up").format(*ways)

    def deciders(self, step: Step, operands: Sequence[Step]) -> dict[Step, str]:
        """The operand that decided a min or max, with the word for it. None did, if all are alike."""
        match step:
            case st.And() | st.Earlier():
                word = "weakest" if isinstance(step, st.Earlier) or self.model.conjunction == "min" else ""
            case st.Or() | st.In() | st.Bindings():
                word = "" if isinstance(step, st.Or) and self.model.disjunction != "max" else "strongest"
            case st.AtLeast():
                word = "decides"
            case st.Not() | st.Xor() | st.Hedge() | st.Belief() | st.Positive() | st.Firing() | st.Unmatched():
                return {}
            case _ if isinstance(step, st.ValueStep):
                return {}
            case _:
                assert_never(step)
        if not word or len({self.value(operand) for operand in operands}) < 2:
            return {}
        level = [operand for operand in operands if self.value(operand) == self.value(step)]
        if isinstance(step, st.Or | st.In | st.Bindings) and level and self.model.cyclic:
            return {self.strongest(level): word}
        return {min(level, key=lambda operand: abs(self.high(operand) - self.high(step))): word} if level else {}

    def _compared(self, step: st.Comparison | st.Chain, sides: Sequence[Step]) -> str:
        digits = max(apart(self.value(a), self.value(b)) for a, b in pairwise(sides))
        shown = [self.amount(side, digits) for side in sides]
        text = shown[0] + "".join(
            f" {operator} {side}" for operator, side in zip(step.node.operators, shown[1:], strict=True)
        )
        if not self.is_closed(step):
            return f": {text} cannot be decided"
        return f": {text} {'holds' if self.value(step) else 'fails'}"

    def strength(self, rule: st.Firing) -> str:
        """The arithmetic of a rule's strength, as the `reason` of a line."""
        passed = self.values[rule.passed.value]
        if rule.premise and self.value(rule.premise) > 0 and not passed:
            return f": {degree(self.value(rule.premise))} is not above the threshold {number(self.model.threshold)}"
        if not (self.is_closed(rule) or self.fires(rule)):
            return ""
        if not (rule.premise or rule.earlier):
            return ", as stated"
        matched = degree(passed)
        if rule.earlier and (room := self.value(rule.earlier)) < passed:
            matched = f"min({matched}, {degree(room)})" if rule.premise else degree(room)
        return f" = {matched} × cf {degree(rule.conclusion.factor, whole=True)}"

    def grounds(self, step: st.Belief) -> tuple[str, str]:
        """How its rules come to a certainty: what joins that to the figure, and the words."""
        sides, net = self.sides(step), self.values[step.evidence.net.value]
        joint, text = self._evidence(step, sides[""], sides["not"])
        count = len(sides[""]) + len(sides["not"])
        if sides["cyclic"]:
            if self.value(best := self.strongest(sides["cyclic"])) > net:
                joint, text = ", ", f"from {label(best)}"
            if count + len(sides["cyclic"]) > 1:
                text += "; rules on a cycle do not add up"
        if (veto := self.veto(step)) is None:
            return joint, text
        cap, is_capped = f"1 − {degree(self.high(veto))}", self.value(step) < least_equal(net)
        action = f"caps {degree(net)} at {cap}" if is_capped else f"keeps it from rising above {cap}"
        rest = f"; it is {degree(net)}{joint}{text}" if count and not is_capped else ""
        return ", ", f"{self.ruling(step, veto).removesuffix('.')} ({label(veto)} {action}{rest})"

    def ruling(self, step: st.Belief, veto: st.RuleStep) -> str:
        """`ruled out: `, and the reason of each veto that fires: its `because`, or else the answers behind it."""
        if not self.fires(veto):
            return f"held back until it is known whether {label(veto)} rules it out"
        reasons = []
        for rule in filter(self.fires, self.readout.vetoes(step)):
            stated = stated_reasons(self, rule)
            reasons += stated or [listed([x.text for x in self.answers.behind(self, [rule])]) or label(rule)]
        reasons = list(dict.fromkeys(reasons))
        text = "; ".join([*(reason.removesuffix(".") for reason in reasons[:-1]), reasons[-1]])
        return f"{'ruled out' if self.value(veto) >= 1 - TOLERANCE else 'partly ruled out'}: {text}"

    def _evidence(self, step: st.Belief, favour: list[st.RuleStep], against: list[st.RuleStep]) -> tuple[str, str]:
        rules, side = favour + against, " against" if against else ""
        if self.is_contradiction(step):
            return ", ", "a contradiction: certain both for and against"
        if favour and against and step.evidence.weights:
            pro, con = self.values[step.evidence.favour.value], self.values[step.evidence.against.value]
            weights = " and ".join(number(self.values[slot]) for slot in step.evidence.weights)
            fraction = f"({degree(pro)} − {degree(con)}) / (1 − {degree(min(pro, con))})"
            arithmetic = fraction if min(pro, con) < 0.999 else f"weights −ln(1 − strength) of {weights}"
            return ", ", f"from {degree(pro)} for and {degree(con)} against: {arithmetic}"
        if len(rules) > 1 and self.symbol(step).combine == "max":
            return ", ", f"from the strongest of {counted(len(rules), 'rule')}{side}"
        if len(rules) > 1:
            added = _added([self.value(rule) for rule in rules])
            return ", ", f"from {counted(len(rules), 'rule')}{side}: " + (f"−({added})" if against else added)
        if rules:
            return ", ", "a fact" if rules[0].firing.clause.is_fact else f"from {label(rules[0])}{side}"
        return ": ", "no rule supports it" if self.is_closed(step) else "no rule supports it yet"

    def _number(self, step: st.NumberGoal) -> str:
        symbol, combined = self.symbol(step), step.combined
        rules = list(filter(self.fires, step.operands))
        own = self.own_rule(step)
        if own and own.formula and rules:
            is_refused = self.is_closed(own.formula) and math.isnan(self.value(step))
            if not is_refused:
                return self._equation(own.formula)
        if self.value(step) != self.value(step):
            return f": {self.why_none(step)}"
        if not rules:
            return ", its default, since no rule fires" if symbol.default is not None else ", since no rule fires"
        if combined.levels:
            has_area = not math.isnan(self.values[combined.of_outline])
            return fuzzy.defuzzified(symbol.joining, combined.parts, self.values, has_area)
        if symbol.combine is None and len(rules) > 1:
            tied = self.rivals(step)
            standing = f"which ties with {listed_rules(tied)} and comes first" if tied else "the strongest that fires"
            return f", from {label(self.strongest(rules))}, {standing}"
        formulas = (rule.firing.formula for rule in rules[:MOST_TERMS])
        numbers = [
            self._substituted(f, True) if not isinstance(f, st.Formula) else self.amount(f) for f in formulas if f
        ]
        strengths = [degree(self.value(rule)) for rule in rules[:MOST_TERMS]]
        more = " + …" if len(rules) > MOST_TERMS else ""
        products = " + ".join(f"{a} × {b}" for a, b in zip(strengths, numbers, strict=True)) + more
        if symbol.combine == "sum":
            return f" = {products}"
        if len(rules) == 1:
            return ", as stated" if rules[0].firing.clause.is_fact else f", from {label(rules[0])}"
        if symbol.combine in ("min", "max"):
            return f" = {symbol.combine}({', '.join(numbers)}{', …' if more else ''})"
        return f" = ({products}) / ({' + '.join(strengths)}{more})"

    def why_none(self, step: st.NumberGoal) -> str:
        """Why a number goal has no value."""
        symbol, rules = self.symbol(step), list(filter(self.fires, step.operands))
        if self.applies(step) is None:
            return "it is not known whether it applies"
        if not (symbol.provisional or all(map(self.is_closed, step.operands))):
            return "it is not known which of its rules hold"
        if not rules:
            return "no rule gives it a value"
        for rule in rules if symbol.combine else [self.strongest(rules)]:
            formula = rule.firing.formula
            if formula and not self.is_closed(formula) and (math.isnan(self.value(formula)) or not symbol.provisional):
                return self._why_open(formula)
        unchecked = self.values[step.combined.value]
        if unchecked == unchecked and symbol.type.is_whole and not unchecked.is_integer():
            return f"{number(unchecked)} is not a whole number"
        if unchecked == unchecked and symbol.range:
            low, high = (number(end, whole=True) for end in symbol.range)
            digits = max(apart(unchecked, end) for end in symbol.range)
            return f"{number(unchecked, digits=digits)} is outside its range, {low} to {high}"
        has_area = step.combined.levels and symbol.defuzzify != "tsukamoto"
        return "its terms have no area within its range" if has_area else "the result is not a finite number"

    def _why_open(self, formula: Step) -> str:
        """What a formula lacks, or else its arithmetic."""
        lacking = [part for part in formula_leaves(formula) if math.isnan(self.value(part))]
        if not lacking and isinstance(formula, st.Formula):
            return f"{label(formula)} comes to {self._arithmetic(formula)}"
        if len(lacking) == 1 and (aggregation := self.aggregation(lacking[0])):
            return f"in {label(aggregation)}, {self._aggregated(aggregation).removeprefix(': ')}"
        return f"it needs a value for {listed(list(dict.fromkeys(map(self.name, lacking))))}"


def _added(strengths: Sequence[float]) -> str:
    """a + b − ab, or for more strengths, one minus the product of their doubts."""
    if len(strengths) == 2:
        return "{a} + {b} − {a} × {b}".format(a=degree(strengths[0]), b=degree(strengths[1]))
    factors = [f"(1 − {degree(strength)})" for strength in strengths[:MOST_TERMS]]
    return f"1 − {' × '.join(factors)}{' × …' if len(strengths) > MOST_TERMS else ''}"


def _edge(shape: Shape, x: float, grade: float) -> str:
    """The arithmetic of a value on a sloping edge."""
    if shape.kind not in ("triangle", "trapezoid", "ramp") or not 0 < grade < 1:
        return ""
    xs = corners(shape)
    start, end = xs[bisect_right(xs, x) - 1 :][:2]
    rising = shape.parameters[0] < shape.parameters[1] if shape.kind == "ramp" else x < xs[1]
    a, b, at = (f"({number(v, digits=10)})" if v < 0 else number(v, digits=10) for v in (start, end, x))
    return f" = ({at} − {a}) / ({b} − {a})" if rising else f" = ({b} − {at}) / ({b} − {a})"
