"""One line for each step: what it came to, with the arithmetic beside it. Every figure is read from a slot."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, permutations

from ..calculus.program.primitives import TOLERANCE, least_equal, scalar_function
from ..calculus.quantities import Quantity
from ..calculus.shapes import STRAIGHT, Shape, corners
from ..inference.evaluation import Evaluation
from ..inference.planning.steps import Firing, Step, firing_of
from ..language.model import Symbol
from ..language.syntax import tree as s
from .figures import apart, counted, degree, graded, listed, listed_rules, number
from .labels import concluded, label
from .lines import Line
from .well_founded import founding_order

_SIGNS = {"-": "−", "*": "×"}
_PEAKS = {"centroid": "the centroid", "mom": "the middle of the peak", "som": "the start of the peak"}
_PEAKS["lom"] = "the end of the peak"
_MOST_TERMS = 6


class Wording:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.model, self.values = evaluation, evaluation.plan.model, evaluation.values

    def value(self, step: Step) -> float:
        return float(self.values[step.lanes[0]])

    def high(self, step: Step) -> float:
        return float(self.values[step.lanes[2]])

    def is_closed(self, step: Step) -> bool:
        return step.is_closed(self.values)

    def fires(self, rule: Step) -> bool:
        return self.value(rule) > 0

    def strongest(self, steps: Sequence[Step]) -> Step:
        """Of equals on a cycle, one that does not owe its strength to the very conclusion that it supports."""
        best = max(map(self.value, steps))
        level = [step for step in steps if self.value(step) >= least_equal(best)]
        return (
            min(level, key=lambda step: self._founded.get(step, 0))
            if len(level) > 1 and self.model.cyclic
            else level[0]
        )

    @cached_property
    def _founded(self) -> dict[Step, int]:
        return founding_order(self.evaluation.plan.goals.values(), self.values)

    def symbol(self, step: Step) -> Symbol:
        assert step.statement
        return self.model.symbols[step.statement.name]

    def figure(self, step: Step) -> str:
        value, low, high = (self.values[slot] for slot in step.lanes[:3])
        if step.kind == "choice":
            return self.leader(step) or ("no value" if self.is_closed(step) else "undetermined")
        if not isinstance(step.lanes, Quantity):
            return degree(value, whole=True) if step.kind == "input" and low == high else graded(value, low, high)
        unit = self.symbol(step).unit if step.statement else None
        if value == value:
            return self._amount(step, unit=unit) + " (provisional)" * (not self.is_closed(step))
        if low == low and step.kind != "input":
            return f"between {number(low)} and {number(high, unit)}"
        return "no value" if step.kind != "number" or self.is_closed(step) else "undetermined"

    def leader(self, choice: Step) -> str | None:
        return (*self.symbol(choice).values, None)[int(self.values[choice.detail.position])]

    def tied(self, choice: Step) -> list[str]:
        """The values that share the lead, other than the one declared first."""
        best, pairs = self.value(choice), zip(self.symbol(choice).values, choice.operands, strict=True)
        return [name for name, step in pairs if best > 0 and self.value(step) >= least_equal(best)][1:]

    def rivals(self, goal: Step) -> list[Step]:
        """The rules that are as strong as the one that gave a number its value, and would give another."""
        if self.symbol(goal).combine or goal.detail.levels:
            return []
        least = least_equal(self.values[goal.detail.certainty])
        level = (rule for rule in goal.operands if self.fires(rule) and self.value(rule) >= least)
        return [rule for rule in level if (f := firing_of(rule).formula) and self.value(f) != self.value(goal)]

    def line(self, step: Step) -> Line:
        line = Line(label(step), self.figure(step))
        operands = step.operands
        match step.kind:
            case "input":
                self._input(step, line)
            case "term":
                line.reason = self._term(step)
            case "and" | "or" | "in" | "at least" | "xor" | "chain" | "earlier":
                self._join(step, line)
            case "hedge" if self.is_closed(step) or self.value(step):
                power, base = self.model.hedges[step.detail], degree(self.value(operands[0]))
                line.reason = " = " + {2: f"{base}²", 3: f"{base}³", 0.5: f"√{base}"}.get(
                    power, f"{base}^{number(power)}"
                )
            case "not" if self.is_closed(step):
                line.reason = f" = 1 − {degree(self.high(operands[0]))}"
            case "not":
                line.reason = f": 1 − {degree(self.high(operands[0]))}, the most that its opposite could be"
            case "unnamed":
                line.figure = "not given"
            case "unmatched":
                line.reason = ": nothing meets its premise" if not operands else ""
            case "comparison":
                line.reason = self._comparison(step)
            case "unknown" if self.is_unasked(operands[0]):
                line.figure = "not asked"
            case "unknown":
                line.figure, line.reason = degree(self.value(step)), f": it is {'not ' * (not self.value(step))}unknown"
            case "positive":
                line.reason = f", since a premise reads {degree(self.value(operands[0]))} as 0"
            case "formula":
                line.reason = self._formula(step)
            case "let":
                line.reason = f" = {label(operands[0])}" + self._formula(operands[0])
            case "rule":
                self._rule(step, line)
            case "bindings":
                line.reason = f", the strongest of {counted(len(operands), 'binding')}"
            case "conclusion":
                line.reason = self._conclusion(step)
            case "choice" if self.leader(step):
                tie = f", in a tie with {listed(tied)}" if (tied := self.tied(step)) else ""
                line.reason = f", the best supported, at {degree(self.value(step))}{tie}"
                line.reason += "" if step.is_settled(self.values) else "; not settled"
            case "choice":
                line.reason = ": no value has support" + " yet" * (not self.is_closed(step))
            case "number":
                line.reason = self._number(step)
        return line

    def is_unasked(self, step: Step) -> bool:
        given = step.statement is not None and step.statement.subject in self.evaluation.case.answers
        return not (given or self.evaluation.defaults)

    def _input(self, step: Step, line: Line) -> None:
        if math.isnan(self.value(step)) or not self.is_closed(step):
            line.figure = "not asked" if self.is_unasked(step) else "unknown"
        elif step.statement:
            line.reason = ", as answered" if step.statement.subject in self.evaluation.case.answers else ", by default"

    def _term(self, step: Step) -> str:
        assert step.statement and step.statement.value
        x, symbol = self.value(step.operands[0]), self.symbol(step)
        if x != x:
            return f": {step.statement.subject} has no value"
        shape = symbol.terms[step.statement.value]
        parameters = ", ".join(number(parameter, whole=True) for parameter in shape.parameters[:8])
        written = f"{shape.kind}({parameters}{', …' * (len(shape.parameters) > 8)})"
        return (
            f"{_edge(shape, x, self.value(step))}, at {self._amount(step.operands[0], unit=symbol.unit)} on {written}"
        )

    def _join(self, step: Step, line: Line) -> None:
        figures = [degree(self.value(operand)) for operand in step.operands[: _MOST_TERMS + 1]]
        if step.kind == "and" and self.model.conjunction == "product":
            line.label = "all of these, multiplied:"
            line.reason = f" = {' × '.join(figures)}" if len(figures) <= _MOST_TERMS else ""
        elif step.kind == "or" and self.model.disjunction == "probsum":
            line.label, line.reason = "any of these, added up:", _added([self.value(o) for o in step.operands], " = ")
        elif step.kind == "chain":
            sides = [step.operands[0].operands[0], *(link.operands[1] for link in step.operands)]
            assert isinstance(step.node, s.Compare)
            line.reason = self._compared(step, sides, step.node.operators)
        elif step.kind == "xor" and len(step.operands) == 2:
            both = "{} × (1 − {})" if self.model.conjunction == "product" else "min({}, 1 − {})"
            ways = (both.format(degree(self.value(a)), degree(self.high(b))) for a, b in permutations(step.operands))
            either = " = max({}, {})" if self.model.disjunction == "max" else ", from {} and {}, added up"
            line.label, line.reason = "one of these and not the other:", either.format(*ways)
        elif step.kind == "at least":
            assert isinstance(step.node, s.AtLeast)
            line.label = f"at least {(count := int(step.node.count))} of these, so number {count} from the top counts:"
        else:
            line.label = {
                "and": "all of these, so the weakest counts:",
                "earlier": "no earlier rule matches:",
                "xor": "one of these and not the other:",
            }.get(step.kind, "any of these, so the strongest counts:")

    def deciders(self, step: Step, operands: Sequence[Step]) -> dict[Step, str]:
        """The operand that decided a min or max, with the word for it. None did, if all are alike."""
        words = {"and": "weakest", "earlier": "weakest", "at least": "decides"}
        word = words.get(step.kind, "strongest" * (step.kind in ("or", "in", "bindings")))
        setting = {"and": self.model.conjunction, "or": self.model.disjunction}.get(step.kind)
        if not word or setting in ("product", "probsum") or len({self.value(operand) for operand in operands}) < 2:
            return {}
        level = [operand for operand in operands if self.value(operand) == self.value(step)]
        if word == "strongest" and level and self.model.cyclic:
            return {self.strongest(level): word}
        return {min(level, key=lambda operand: abs(self.high(operand) - self.high(step))): word} if level else {}

    def _compared(self, step: Step, sides: Sequence[Step], operators: Sequence[str]) -> str:
        digits = max(apart(self.value(a), self.value(b)) for a, b in pairwise(sides))
        shown = [self._amount(side, digits) for side in sides]
        text = shown[0] + "".join(f" {operator} {side}" for operator, side in zip(operators, shown[1:], strict=True))
        if not self.is_closed(step):
            return f": {text} cannot be decided"
        return f": {text} {'holds' if self.value(step) else 'fails'}"

    def _amount(self, step: Step, digits: int = 6, unit: str | None = None) -> str:
        """Only what was worked out, and not rounded by a rule, is cut short."""
        if math.isnan(value := self.value(step)):
            return self._absent(step)
        return number(value, unit, digits, whole=self._is_whole(step))

    def _is_whole(self, step: Step) -> bool:
        """Whether a number was typed, written in a rule or rounded by one, or is such a number handed on."""
        while step.kind not in ("input", "constant"):
            if step.kind == "count":
                return False
            if isinstance(step.node, s.Call) and step.node.function == "round":
                return True
            if step.kind == "number" and not self.values[step.detail.certainty]:
                return True  # its default
            parts = [firing_of(rule).formula for rule in step.operands] if step.kind == "number" else step.operands
            value = abs(self.value(step))
            if (source := next((part for part in parts if part and abs(self.value(part)) == value), None)) is None:
                return False
            step = source
        return True

    def _absent(self, step: Step) -> str:
        low, high = self.values[step.lanes[1]], self.high(step)
        return f"({number(low)} to {number(high)})" if low == low else "unknown"

    def _comparison(self, step: Step) -> str:
        assert isinstance(step.node, s.Compare)
        return self._compared(step, step.operands, step.node.operators)

    def _substituted(self, step: Step, nested: bool = False) -> str:
        """A formula with a figure in the place of each name and condition."""
        if step.kind != "formula":
            text = self._amount(step)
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

    def _formula(self, step: Step) -> str:
        if step.kind != "formula":
            return ""
        broken = (
            math.isnan(self.value(step)) and "unknown" not in (text := self._substituted(step)) and " to " not in text
        )
        return f" = {self._substituted(step)}" + ", which is not a finite, real number" * broken

    def _rule(self, step: Step, line: Line) -> None:
        firing: Firing = step.detail
        factor = degree(firing.conclusion.cf.value if firing.conclusion.cf else 1.0, whole=True)
        if step.context and step.context.binding and firing.premise:
            line.label += f" ({', '.join(f'?{name} = {word}' for name, word in step.context.binding.items())})"
        passed = degree(self.values[firing.passed.value])
        if firing.earlier and self.value(firing.earlier) < self.values[firing.passed.value]:
            earlier = degree(self.value(firing.earlier))
            passed = f"min({passed}, {earlier})" if firing.premise else earlier
        if firing.premise and self.value(firing.premise) > 0 and not self.values[firing.passed.value]:
            threshold = number(self.model.threshold)
            line.reason = f": {degree(self.value(firing.premise))} is not above the threshold {threshold}"
        elif self.is_closed(step) or self.fires(step):
            line.reason = f" = {passed} × cf {factor}" if firing.premise or firing.earlier else ", as stated"
        if self.symbol(step).kind == "number":
            line.reason += f", for {concluded(step)}"
        line.note = f"“{because}”" if (because := firing.clause.written.because) else ""

    def sides(self, step: Step) -> dict[str, list[Step]]:
        """A conclusion's rules that fire: for it (""), against it ("not"), vetoes ("never"), and "cyclic"."""
        sides: dict[str, list[Step]] = {"": [], "not": [], "never": [], "cyclic": []}
        for rule in filter(self.fires, step.operands):
            firing = firing_of(rule)
            sides["cyclic" if firing.cyclic else firing.conclusion.stance].append(rule)
        return sides

    def shares(self, step: Step) -> dict[Step, float]:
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
        weights = step.detail.weights if step.kind == "conclusion" else None
        return weights is not None and all(self.values[slot] == math.inf for slot in weights)

    def _conclusion(self, step: Step) -> str:
        sides, evidence = self.sides(step), step.detail
        pro, con, net = (self.values[lanes.value] for lanes in evidence[:3])
        count = len(rules := sides[""] + sides["not"])
        if self.is_contradiction(step):
            text = ", a contradiction: certain both for and against"
        elif sides[""] and sides["not"]:
            text = f", from {degree(pro)} for and {degree(con)} against: "
            if min(pro, con) < 0.999:
                text += f"({degree(pro)} − {degree(con)}) / (1 − {degree(min(pro, con))})"
            else:
                text += "weights −ln(1 − strength) of {} and {}".format(
                    *(number(self.values[w]) for w in evidence.weights)
                )
        elif count > 1 and self.symbol(step).combine == "max":
            text = f", from the strongest of {counted(count, 'rule')}{' against' * bool(sides['not'])}"
        elif count > 1:
            text = f", from {counted(count, 'rule')}{' against' * bool(sides['not'])}"
            added = _added([self.value(rule) for rule in rules], "")
            text += f": −({added})" if sides["not"] else f": {added}"
        elif count:
            name = label(rules[0])
            text = ", a fact" if name == "fact" else f", from {name}{' against' * bool(sides['not'])}"
        else:
            text = ": no rule supports it" if self.is_closed(step) else ": no rule supports it yet"
        if sides["cyclic"]:
            best = self.strongest(sides["cyclic"])
            if self.value(best) > net:
                text = f", from {label(best)}"
            text += "; rules on a cycle do not add up" * (count + len(sides["cyclic"]) > 1)
        if (veto := self.veto(step)) is None:
            return text
        action = f"{label(veto)} {'vetoes' if self.is_closed(veto) else 'may veto'} it"
        cap = f"1 − {degree(self.high(veto))}"
        if self.value(step) < least_equal(net):
            return f": {action}, capping {degree(net)} at {cap}"
        return f": {action}, so it cannot rise above {cap}" + f"; it is {degree(net)}{text}" * bool(count)

    def veto(self, step: Step) -> Step | None:
        """The veto that holds a conclusion down, that keeps it from rising, or that rules it out altogether."""
        if step.kind != "conclusion":
            return None
        vetoes = [rule for rule in step.operands if firing_of(rule).conclusion.stance == "never"]
        net = step.detail.net
        if self.value(step) < least_equal(self.values[net.value]):
            return max(vetoes, key=self.high)
        strongest = max(vetoes, key=self.value, default=None)
        is_total = strongest is not None and self.value(strongest) >= 1 - TOLERANCE
        return strongest if is_total or self.high(step) < self.values[net.high] - TOLERANCE else None

    def _number(self, step: Step) -> str:
        symbol, draft = self.symbol(step), step.detail
        rules = list(filter(self.fires, step.operands))
        if self.value(step) != self.value(step):
            return f": {self.why_none(step)}"
        if not rules:
            return ", its default, since no rule fires" if symbol.default is not None else ", since no rule fires"
        if draft.levels:
            verb = "scaled to" if symbol.implication == "product" else "clipped at"
            levels = zip(symbol.terms, (self.values[slot] for slot in draft.levels), strict=True)
            terms = [f"{term} {verb} {degree(level)}" for term, level in levels if level]
            return f", {_PEAKS[symbol.defuzzify]} of {listed(terms)}"
        if symbol.combine is None and len(rules) > 1:
            tied = [label(rule) for rule in self.rivals(step)]
            standing = f"which ties with {listed_rules(tied)} and comes first" if tied else "the strongest that fires"
            return f", from {label(self.strongest(rules))}, {standing}"
        formulas = (firing_of(rule).formula for rule in rules[:_MOST_TERMS])
        numbers = [self._substituted(f, True) if f.kind != "formula" else self._amount(f) for f in formulas if f]
        strengths = [degree(self.value(rule)) for rule in rules[:_MOST_TERMS]]
        more = " + …" * (len(rules) > _MOST_TERMS)
        products = " + ".join(f"{a} × {b}" for a, b in zip(strengths, numbers, strict=True)) + more
        if symbol.combine == "sum":
            return f" = {products}"
        if len(rules) == 1:
            return f", from {label(rules[0])}"
        if symbol.combine in ("min", "max"):
            return f" = {symbol.combine}({', '.join(numbers)}{', …' * bool(more)})"
        return f" = ({products}) / ({' + '.join(strengths)}{more})"

    def why_none(self, step: Step) -> str:
        """Why a number goal has no value."""
        symbol, rules = self.symbol(step), list(filter(self.fires, step.operands))
        if not (symbol.provisional or all(map(self.is_closed, step.operands))):
            return "the strengths of its rules are not all known"
        if not rules:
            return "no rule fires"
        for rule in rules if symbol.combine else [self.strongest(rules)]:
            formula = firing_of(rule).formula
            if formula and not self.is_closed(formula) and (math.isnan(self.value(formula)) or not symbol.provisional):
                return f"the formula of {label(rule)} has no value{self._formula(formula).replace(' =', ':', 1)}"
        drafted = self.values[step.detail.value]
        if drafted == drafted and symbol.range:
            low, high = (number(end, whole=True) for end in symbol.range)
            digits = max(apart(drafted, end) for end in symbol.range)
            return f"{number(drafted, digits=digits)} is outside its range, {low} to {high}"
        return "its terms have no area within its range" if step.detail.levels else "the result is not a finite number"


def _added(strengths: Sequence[float], lead: str) -> str:
    """a + b − ab, or for more strengths, one minus the product of their doubts."""
    if len(strengths) == 2:
        return "{}{a} + {b} − {a} × {b}".format(lead, a=degree(strengths[0]), b=degree(strengths[1]))
    factors = [f"(1 − {degree(strength)})" for strength in strengths[:_MOST_TERMS]]
    return f"{lead}1 − {' × '.join(factors)}{' × …' * (len(strengths) > _MOST_TERMS)}"


def _edge(shape: Shape, x: float, grade: float) -> str:
    """The arithmetic of a value on a sloping edge."""
    if shape.kind not in STRAIGHT or shape.kind == "points" or not 0 < grade < 1:
        return ""
    xs = corners(shape)
    start, end = xs[bisect_right(xs, x) - 1 :][:2]
    rising = shape.parameters[0] < shape.parameters[1] if shape.kind == "ramp" else x < xs[1]
    a, b, at = (f"({number(v, digits=10)})" if v < 0 else number(v, digits=10) for v in (start, end, x))
    return f" = ({at} − {a}) / ({b} − {a})" if rising else f" = ({b} − {at}) / ({b} − {a})"
