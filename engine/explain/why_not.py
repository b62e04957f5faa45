"""Why a statement was not concluded: for each rule that could have, what blocked it and by how much."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, assert_never

from ..calculus.program.primitives import TOLERANCE, least_equal
from ..calculus.shapes import corners, has_tails
from ..errors import InputError
from ..inference.atoms import GroundAtom
from ..inference.planning import steps as st
from ..inference.planning.steps import Step, descend
from ..language.model import NEGATION, Clause
from ..language.syntax import tree as s
from ..language.syntax.formatter import format_expression
from .explainer import Explainer
from .figures import counted, degree, number
from .labels import concluded, label, rule_name
from .lines import Explanation, Line
from .proof import Proof

Cause: TypeAlias = Literal["false", "unknown", "below the threshold", "held back by an earlier rule", "vetoed", "fired"]
_MOST_CONDITIONS = 4
_MOST_INSTANCES = 12


class Blocker(NamedTuple):
    rule: str
    cause: Cause
    conditions: tuple[Line, ...]
    """What blocked the rule, and by how much."""
    detail: str = ""

    def line(self) -> Line:
        return Line(
            self.rule,
            "rules it out" if self.cause == "vetoed" else self.cause,
            self.detail,
            children=list(self.conditions),
        )


@dataclass(repr=False)
class WhyNot(Explanation):
    blockers: tuple[Blocker, ...]


def _culprits(explainer: Explainer, step: Step, hopeless: bool = False) -> list[Step]:
    """The simplest conditions that keep a premise as low as it is; if it is `hopeless`, as low as it must stay."""
    size = explainer.high if hopeless else explainer.value
    level, operands = size(step), step.operands
    match step:
        case st.And() if explainer.model.conjunction != "min" and min(map(size, operands)) > 0:
            operands = [part for part in operands if size(part) < 1]
        case st.And() | st.Chain():
            least, ceiling = min(map(size, operands)), min(map(explainer.high, operands))
            # A condition that is plainly false says more than one that is merely unknown.
            weakest = [part for part in operands if size(part) == least]
            operands = [part for part in weakest if explainer.high(part) == ceiling] or weakest
        case st.Or() | st.In():
            operands = [part for part in operands if hopeless or not explainer.is_closed(part)] or operands
        case st.Positive() | st.Hedge():
            if isinstance(step, st.Hedge) and level > 0:
                return [step]
        case _ if isinstance(step, st.ValueStep | st.Not | st.Xor | st.AtLeast | st.Belief | st.RuleStep | st.Gate):
            return [step]  # it is named as it stands
        case _:
            assert_never(step)
    return [culprit for part in operands for culprit in _culprits(explainer, part, hopeless)]


def _condition_lines(explainer: Explainer, steps: Sequence[Step]) -> tuple[Line, ...]:
    """A line for each of the first few. One that joins or denies others has those under it."""
    lines = []
    for step in steps[: _MOST_CONDITIONS + (len(steps) == _MOST_CONDITIONS + 1)]:
        lines.append(line := explainer.line(step))
        line.reason += _shortfall(explainer, step)
        if isinstance(step, st.Xor | st.AtLeast):
            line.children = list(_condition_lines(explainer, step.operands))
        elif (own := explainer.own_rule(step)) and own.premise:
            line.children = list(_condition_lines(explainer, _culprits(explainer, own.premise)))
        elif isinstance(step, st.Not) and not isinstance(step.operands[0], st.Input):
            line.children = list(_condition_lines(explainer, _deciding(explainer, step.operands[0])))
    if len(steps) > len(lines):
        lines.append(Line("", reason=f"and {len(steps) - len(lines):,} more"))
    return tuple(lines)


def _shortfall(explainer: Explainer, step: Step) -> str:
    """How far a number is from meeting a comparison, or from the start of a term."""
    if not isinstance(step, st.Comparison | st.Membership) or explainer.high(step) > 0:
        return ""
    x = explainer.value(step.operands[0])
    if isinstance(step, st.Comparison):
        gap = abs(x - explainer.value(step.operands[1]))
        if gap != gap:
            return ""
        if gap > TOLERANCE and explainer.is_date(step.operands[0]):
            return f", by {number(gap / 86_400, digits=3)} {'day' if gap == 86_400 else 'days'}"
        return f", by {number(gap)}" if gap > TOLERANCE else ": the two are equal"
    if (shape := step.shape).kind == "points" or has_tails(shape):
        return ""
    edge = min(corners(shape), key=lambda corner: abs(corner - x))
    return f"; {number(round(abs(edge - x), 9))} from where the term begins"


class Holders:
    """Which rule of a decision list holds back the others, and why. It is worked out once for all that it holds."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        self._firsts: dict[st.Gate, st.Unmatched] = {}
        self._reasons: dict[Step, tuple[str, tuple[Line, ...]]] = {}

    def _first(self, gate: st.Gate) -> st.Unmatched:
        """The rule that holds back the rest most: the first that surely does, else the first that may."""
        value, high, passed = self._explainer.value, self._explainer.high, []
        while isinstance(gate, st.Earlier) and gate not in self._firsts:
            passed.append(gate)
            before, last = gate.operands
            narrows = value(gate) < least_equal(value(before)) or high(gate) <= 0 < high(before)
            gate = last if narrows else before
        first = gate if isinstance(gate, st.Unmatched) else self._firsts[gate]
        self._firsts.update(dict.fromkeys(passed, first))
        return first

    def reason(self, gate: st.Gate) -> tuple[str, tuple[Line, ...]]:
        """That rule with its state, and the conditions that made it match."""
        if (first := self._first(gate)) not in self._reasons:
            explainer = self._explainer
            state = "matches" if explainer.high(first) <= 0 or explainer.is_closed(first) else "may yet match"
            conditions = [part for premise in first.operands[:1] for part in _deciding(explainer, premise)]
            self._reasons[first] = f"{first.clause.label} {state}", _condition_lines(explainer, conditions)
        return self._reasons[first]


def blocker(explainer: Explainer, rule: st.RuleStep, holders: Holders) -> Blocker:
    """What kept one rule from firing, or from firing in full."""
    if isinstance(rule, st.Bindings):

        def nearness(binding: st.Firing) -> tuple[float, ...]:
            premise = binding.premise or binding
            is_apt = all(
                not isinstance(part, st.Same) for part in _culprits(explainer, premise)
            )  # `x != x` explains nothing
            return explainer.value(binding), explainer.high(binding), explainer.high(premise), is_apt

        found = blocker(explainer, max(rule.operands, key=nearness), holders)
        return found._replace(rule=f"{found.rule}, the nearest of {counted(len(rule.operands), 'binding')}")
    values, name, premise = explainer.values, rule_name(rule), rule.premise
    passed, room = values[rule.passed.value], explainer.value(rule.earlier) if rule.earlier else 1.0
    if rule.earlier and (room < least_equal(passed) or room <= 0 < values[rule.passed.high]):
        holder, lines = holders.reason(rule.earlier)
        part = f" in part, which leaves {degree(room)} of {degree(passed)}" if room > 0 else ""
        return Blocker(name, "held back by an earlier rule", lines, f": {holder}{part}")
    if explainer.fires(rule):
        return Blocker(name, "fired", (), f", with strength {explainer.figure(rule)}")
    if premise is None or passed > 0:
        return Blocker(name, "false", (), ": its strength comes to 0")
    hopeless = not values[rule.passed.high] > 0
    lines = _condition_lines(explainer, _culprits(explainer, premise, hopeless))
    if not hopeless:
        return Blocker(name, "unknown", lines)
    if (reached := explainer.high(premise)) > 0:
        threshold = explainer.model.threshold
        detail = f": {degree(reached)} must be above {degree(threshold)}, and is {degree(threshold - reached)} short"
        return Blocker(name, "below the threshold", lines, detail)
    return Blocker(name, "false", lines)


def _veto(explainer: Explainer, rule: st.RuleStep, bites: bool) -> Blocker:
    """A `never` rule that fires, or may. It `bites` if a veto holds its conclusion down."""
    premises = filter(None, [rule.firing.premise] if isinstance(rule, st.Firing) else [])
    conditions = _condition_lines(explainer, [part for premise in premises for part in _deciding(explainer, premise)])
    cap = f"caps {rule.atom} at 1 − {degree(explainer.high(rule))}"
    if not explainer.fires(rule):
        return Blocker(label(rule), "unknown", conditions, f": it could rule it out, and until that is known it {cap}")
    if not bites:
        return Blocker(label(rule), "fired", conditions, f": it {cap}, which takes nothing away")
    return Blocker(
        label(rule), "vetoed", conditions, f": it {cap}" if explainer.is_closed(rule) else f": it {cap} until known"
    )


def _deciding(explainer: Explainer, premise: Step) -> Sequence[Step]:
    """The conditions that make a premise hold, or leave it open."""
    if not explainer.is_closed(premise):
        return _culprits(explainer, premise)
    joined = isinstance(premise, st.And | st.Or | st.In)
    return [part for part in premise.operands if joined and explainer.value(part) > 0] or [premise]


def _unbound(explainer: Explainer, atom: GroundAtom, rules: list[st.RuleStep]) -> Iterator[Blocker]:
    """The rules with variables that have no instance for a statement, because no facts meet their premise."""
    planned = {rule.firing.clause for rule in rules}
    stated: dict[str, list[GroundAtom]] = defaultdict(list)
    for supported in explainer.evaluation.plan.grounding.supports:
        stated[supported.name].append(supported)
    for clause in explainer.model.clauses:
        if clause.variables and clause.premise and clause not in planned:
            bindings = (_binding(conclusion, atom) for conclusion in clause.conclusions if not conclusion.stance)
            if (binding := next((found for found in bindings if found is not None), None)) is not None:
                yield Blocker(clause.label, "false", tuple(_unmet(stated, clause, binding)))


def _binding(conclusion: s.Conclusion, atom: GroundAtom) -> dict[str, str] | None:
    pairs = [*zip(conclusion.subject.arguments, atom.arguments, strict=False)]
    pairs += [(conclusion.value, atom.value)] if conclusion.value and atom.value else []
    binding: dict[str, str] = {}
    for word, constant in pairs:
        bound = binding.setdefault(word.name, constant) if isinstance(word, s.Variable) else getattr(word, "text", "")
        if bound != constant:
            return None
    return binding if conclusion.subject.name == atom.name else None


def _unmet(stated: Mapping[str, list[GroundAtom]], clause: Clause, binding: Mapping[str, str]) -> Iterator[Line]:
    unmet = False
    for ref, value, obstacle in clause.mentions:
        wanted = s.Conclusion(ref, value)
        matches = (_binding(wanted, atom) for atom in stated.get(ref.name, ()))
        if obstacle != NEGATION and not any(m is not None and {**m, **binding} == {**binding, **m} for m in matches):
            unmet = True
            yield Line(format_expression(s.Is(ref, value) if value else ref, binding), reason=": nothing states this")
    if not unmet and clause.premise:
        yield Line(format_expression(clause.premise, binding), reason=": no constants meet all of this")


def why_not(explainer: Explainer, step: st.AtomStep) -> WhyNot:
    atom, symbol = step.atom, explainer.symbol(step)
    if symbol.role in ("input", "let"):
        raise InputError(f"no rule concludes `{atom}`: {explainer.line(step)}", code="wrong-type")
    if (when := explainer.when(step)) and explainer.applies(step) is False:
        heading = explainer.line(step)
        heading.children = list(_condition_lines(explainer, [when]))
        return WhyNot([heading], (Blocker(f"the `when` of {atom.subject}", "false", tuple(heading.children)),))
    if explainer.own_rule(step):
        return WhyNot(Proof(explainer, depth=1).trees([step]), ())
    parts = step.operands if isinstance(step, st.Choice | st.Membership) else [step]
    conclusions = [part for part in parts if isinstance(part, st.Belief | st.NumberGoal)]
    rules = [rule for conclusion in conclusions for rule in conclusion.operands]
    if isinstance(step, st.Membership):
        rules = [rule for rule in rules if concluded(rule) == str(atom)]
    vetoed = {rule for conclusion in conclusions if explainer.veto(conclusion) for rule in conclusion.operands}
    blockers, lines, holders = [], [], Holders(explainer)
    for rule in rules:
        stance = rule.firing.conclusion.stance
        if stance == "never" and explainer.high(rule) > 0:
            blockers.append(_veto(explainer, rule, rule in vetoed))
        elif not stance or explainer.fires(rule):
            blockers.append(blocker(explainer, rule, holders))
        else:
            continue
        lines.append(blockers[-1].line())
        lines[-1].mark = (
            "against" if stance == "not" else f"for {concluded(rule)}" if isinstance(step, st.Choice) else ""
        )
    blockers += (unbound := list(_unbound(explainer, atom, rules)))
    lines += [found.line() for found in unbound]
    if isinstance(step, st.Belief) and atom.value is not None:
        holder, choice = explainer.evaluation.locate(str(atom.subject))
        whole = Explainer(holder)
        if isinstance(choice, st.Choice) and whole.leader(choice) not in (None, atom.value):
            lead, ties = (
                whole.value(choice) - explainer.value(step),
                explainer.value(step) >= least_equal(whole.value(choice)),
            )
            reason = " ties with it, and is declared first" if ties else f" leads it, by {degree(lead)}"
            lines.append(Line(f"{atom.subject} is {whole.leader(choice)}", reason=reason))
    heading = explainer.line(step)
    heading.children = lines or [Line("", reason="no rule concludes it")]
    return WhyNot([heading], tuple(blockers))


def standing(explainer: Explainer, clause: Clause) -> list[Line]:
    """How one rule stands in a case: for each of its instances, its strength or what blocked it."""
    steps = descend(explainer.evaluation.plan.roots())
    lines: dict[str, Line] = {}
    holders = Holders(explainer)
    for rule in (step for step in steps if isinstance(step, st.Firing) and step.clause is clause):
        line = blocker(explainer, rule, holders).line()
        line.mark = f"for {explainer.concluded(rule)}" if explainer.fires(rule) else ""
        lines.setdefault(str(line), line)
        if len(lines) == _MOST_INSTANCES:
            return [*lines.values(), Line("", reason="and perhaps more; `how` shows them")]
    return [*lines.values()] or [Line(clause.label, reason=" is not needed by any goal of this case")]
