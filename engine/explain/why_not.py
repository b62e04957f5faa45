"""Why a statement was not concluded: for each rule that could have, what blocked it and by how much."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..calculus.program.primitives import TOLERANCE, least_equal
from ..calculus.shapes import corners
from ..errors import InputError
from ..inference.atoms import Statement
from ..inference.planning.steps import Firing, Step, descend, firing_of
from ..language.model import Clause
from ..language.syntax import tree as s
from ..language.syntax.formatter import format_expression
from .figures import counted, degree, number
from .labels import concluded, label
from .lines import Explanation, Line
from .wording import Wording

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
        return Line(self.rule, self.cause, self.detail, children=list(self.conditions))


@dataclass(repr=False)
class WhyNot(Explanation):
    blockers: tuple[Blocker, ...]


def _culprits(wording: Wording, step: Step, hopeless: bool = False) -> list[Step]:
    """The simplest conditions that keep a premise as low as it is; if it is `hopeless`, as low as it must stay."""
    size = wording.high if hopeless else wording.value
    level, operands = size(step), step.operands
    if step.kind == "and" and wording.model.conjunction == "product" and level > 0:
        operands = [part for part in operands if size(part) < 1]
    elif step.kind in ("and", "chain"):
        least, ceiling = min(map(size, operands)), min(map(wording.high, operands))
        # A condition that is plainly false says more than one that is merely unknown.
        weakest = [part for part in operands if size(part) == least]
        operands = [part for part in weakest if wording.high(part) == ceiling] or weakest
    elif step.kind in ("or", "in"):
        operands = [part for part in operands if hopeless or not wording.is_closed(part)] or operands
    elif step.kind != "positive" and not (step.kind == "hedge" and level <= 0):
        return [step]
    return [culprit for part in operands for culprit in _culprits(wording, part, hopeless)]


def _condition_lines(wording: Wording, steps: Sequence[Step]) -> tuple[Line, ...]:
    """A line for each of the first few. One that joins or denies others has those under it."""
    lines = []
    for step in steps[: _MOST_CONDITIONS + (len(steps) == _MOST_CONDITIONS + 1)]:
        lines.append(line := wording.line(step))
        line.reason += _shortfall(wording, step)
        if step.kind == "at least":
            assert isinstance(step.node, s.AtLeast)
            line.label = f"at least {int(step.node.count)} of these:"
            line.reason = f", with {sum(wording.value(part) > 0 for part in step.operands)} met"
        if step.kind in ("xor", "at least"):
            line.children = list(_condition_lines(wording, step.operands))
        elif step.kind == "not" and step.operands[0].kind != "input":
            line.children = list(_condition_lines(wording, _deciding(wording, step.operands[0])))
    return (*lines, *[Line("", reason=f"and {len(steps) - len(lines):,} more")] * (len(steps) > len(lines)))


def _shortfall(wording: Wording, step: Step) -> str:
    """How far a number is from meeting a comparison, or from the start of a term."""
    if step.kind not in ("comparison", "term") or wording.high(step) > 0:
        return ""
    x = wording.value(step.operands[0])
    if step.kind == "comparison":
        gap = abs(x - wording.value(step.operands[1]))
        return "" if gap != gap else f", by {number(gap)}" if gap > TOLERANCE else ": the two are equal"
    assert step.statement and step.statement.value
    shape = wording.symbol(step).terms[step.statement.value]
    if shape.kind in ("points", "gaussian", "sigmoid", "bell"):
        return ""
    edge = min(corners(shape), key=lambda corner: abs(corner - x))
    return f"; {number(round(abs(edge - x), 9))} from where the term begins"


class Holders:
    """Which rule of a decision list holds back the others, and why. It is worked out once for all that it holds."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._firsts: dict[Step, Step] = {}
        self._reasons: dict[Step, tuple[str, tuple[Line, ...]]] = {}

    def _first(self, gate: Step) -> Step:
        """The rule that holds back the rest most: the first that surely does, else the first that may."""
        value, high, passed = self._wording.value, self._wording.high, []
        while gate.kind == "earlier" and gate not in self._firsts:
            passed.append(gate)
            before, last = gate.operands
            narrows = value(gate) < least_equal(value(before)) or high(gate) <= 0 < high(before)
            gate = last if narrows else before
        first = self._firsts.get(gate, gate)
        self._firsts.update(dict.fromkeys(passed, first))
        return first

    def reason(self, gate: Step) -> tuple[str, tuple[Line, ...]]:
        """That rule with its state, and the conditions that made it match."""
        if (first := self._first(gate)) not in self._reasons:
            wording = self._wording
            state = "matches" if wording.high(first) <= 0 or wording.is_closed(first) else "may yet match"
            conditions = [part for premise in first.operands[:1] for part in _deciding(wording, premise)]
            self._reasons[first] = f"{first.detail.label} {state}", _condition_lines(wording, conditions)
        return self._reasons[first]


def blocker(wording: Wording, rule: Step, holders: Holders) -> Blocker:
    """What kept one rule from firing, or from firing in full."""
    if rule.kind == "bindings":

        def nearness(binding: Step) -> tuple[float, ...]:
            premise = binding.detail.premise or binding
            is_apt = all(part.kind != "same" for part in _culprits(wording, premise))  # `x != x` explains nothing
            return wording.value(binding), wording.high(binding), wording.high(premise), is_apt

        found = blocker(wording, max(rule.operands, key=nearness), holders)
        return found._replace(rule=f"{found.rule}, the nearest of {counted(len(rule.operands), 'binding')}")
    firing: Firing = rule.detail
    values, name, premise = wording.values, wording.line(rule).label, firing.premise
    passed, room = values[firing.passed.value], wording.value(firing.earlier) if firing.earlier else 1.0
    if firing.earlier and (room < least_equal(passed) or room <= 0 < values[firing.passed.high]):
        holder, lines = holders.reason(firing.earlier)
        part = f" in part, which leaves {degree(room)} of {degree(passed)}" * (room > 0)
        return Blocker(name, "held back by an earlier rule", lines, f": {holder}{part}")
    if wording.fires(rule):
        return Blocker(name, "fired", (), f", with strength {wording.figure(rule)}")
    if premise is None or passed > 0:
        return Blocker(name, "false", (), ": its strength comes to 0")
    hopeless = not values[firing.passed.high] > 0
    lines = _condition_lines(wording, _culprits(wording, premise, hopeless))
    if not hopeless:
        return Blocker(name, "unknown", lines)
    if (reached := wording.high(premise)) > 0:
        threshold = wording.model.threshold
        detail = f": {degree(reached)} must be above {degree(threshold)}, and is {degree(threshold - reached)} short"
        return Blocker(name, "below the threshold", lines, detail)
    return Blocker(name, "false", lines)


def _veto(wording: Wording, rule: Step, bites: bool) -> Blocker:
    """A `never` rule that fires, or may. It `bites` if a veto holds its conclusion down."""
    premises = filter(None, [firing_of(rule).premise] if rule.kind == "rule" else [])
    conditions = _condition_lines(wording, [part for premise in premises for part in _deciding(wording, premise)])
    cap = f"caps {rule.statement} at 1 − {degree(wording.high(rule))}"
    if not wording.fires(rule):
        return Blocker(label(rule), "unknown", conditions, f": it may veto, and until that is known it {cap}")
    if not bites:
        return Blocker(label(rule), "fired", conditions, f": it {cap}, which takes nothing away")
    return Blocker(label(rule), "vetoed", conditions, f": it {cap}" + " until known" * (not wording.is_closed(rule)))


def _deciding(wording: Wording, premise: Step) -> Sequence[Step]:
    """The conditions that make a premise hold, or leave it open."""
    if not wording.is_closed(premise):
        return _culprits(wording, premise)
    joined = premise.kind in ("and", "or", "in")
    return [part for part in premise.operands if joined and wording.value(part) > 0] or [premise]


def _unbound(wording: Wording, statement: Statement, rules: list[Step]) -> Iterator[Blocker]:
    """The rules with variables that have no instance for a statement, because no facts meet their premise."""
    planned = {firing_of(rule).clause for rule in rules}
    stated: dict[str, list[Statement]] = defaultdict(list)
    for supported in wording.evaluation.plan.grounding.supports:
        stated[supported.name].append(supported)
    for clause in wording.model.clauses:
        if clause.variables and clause.premise and clause not in planned:
            bindings = (_binding(conclusion, statement) for conclusion in clause.conclusions if not conclusion.stance)
            if (binding := next((found for found in bindings if found is not None), None)) is not None:
                yield Blocker(clause.label, "false", tuple(_unmet(stated, clause, binding)))


def _binding(conclusion: s.Conclusion, statement: Statement) -> dict[str, str] | None:
    pairs = [*zip(conclusion.subject.arguments, statement.arguments, strict=False)]
    pairs += [(conclusion.value, statement.value)] if conclusion.value and statement.value else []
    binding: dict[str, str] = {}
    for word, constant in pairs:
        bound = binding.setdefault(word.name, constant) if isinstance(word, s.Variable) else getattr(word, "text", "")
        if bound != constant:
            return None
    return binding if conclusion.subject.name == statement.name else None


def _unmet(stated: Mapping[str, list[Statement]], clause: Clause, binding: Mapping[str, str]) -> Iterator[Line]:
    unmet = False
    for ref, value, obstacle in clause.mentions:
        wanted = s.Conclusion(ref, value)
        matches = (_binding(wanted, statement) for statement in stated.get(ref.name, ()))
        if "not" not in obstacle and not any(m is not None and {**m, **binding} == {**binding, **m} for m in matches):
            unmet = True
            yield Line(format_expression(s.Is(ref, value) if value else ref, binding), reason=": nothing states this")
    if not unmet and clause.premise:
        yield Line(format_expression(clause.premise, binding), reason=": no constants meet all of this")


def why_not(wording: Wording, step: Step) -> WhyNot:
    assert step.statement
    statement, symbol = step.statement, wording.symbol(step)
    if symbol.role in ("input", "let"):
        raise InputError(f"no rule concludes `{statement}`: {wording.line(step)}")
    conclusions = step.operands if step.kind in ("choice", "term") else [step]
    rules = [rule for conclusion in conclusions for rule in conclusion.operands]
    if step.kind == "term":
        rules = [rule for rule in rules if concluded(rule) == str(statement)]
    vetoed = {rule for conclusion in conclusions if wording.veto(conclusion) for rule in conclusion.operands}
    blockers, lines, holders = [], [], Holders(wording)
    for rule in rules:
        stance = firing_of(rule).conclusion.stance
        if stance == "never" and wording.high(rule) > 0:
            blockers.append(_veto(wording, rule, rule in vetoed))
        elif not stance or wording.fires(rule):
            blockers.append(blocker(wording, rule, holders))
        else:
            continue
        lines.append(blockers[-1].line())
        lines[-1].mark = "against" if stance == "not" else f"for {concluded(rule)}" if step.kind == "choice" else ""
    blockers += (unbound := list(_unbound(wording, statement, rules)))
    lines += [found.line() for found in unbound]
    if step.kind == "conclusion" and statement.value is not None:
        holder, choice = wording.evaluation.locate(str(statement.subject))
        whole = Wording(holder)
        if whole.leader(choice) not in (None, statement.value):
            lead, ties = (
                whole.value(choice) - wording.value(step),
                wording.value(step) >= least_equal(whole.value(choice)),
            )
            reason = " ties with it, and is declared first" if ties else f" leads it, by {degree(lead)}"
            lines.append(Line(f"{statement.subject} is {whole.leader(choice)}", reason=reason))
    heading = wording.line(step)
    heading.children = lines or [Line("", reason="no rule concludes it")]
    return WhyNot([heading], tuple(blockers))


def standing(wording: Wording, clause: Clause) -> list[Line]:
    """How one rule stands in a case: for each of its instances, its strength or what blocked it."""
    steps = descend(wording.evaluation.plan.goals.values())
    lines: dict[str, Line] = {}
    holders = Holders(wording)
    for rule in (step for step in steps if step.kind == "rule" and step.detail.clause is clause):
        line = blocker(wording, rule, holders).line()
        line.mark = f"for {concluded(rule)}" if wording.fires(rule) else ""
        lines.setdefault(str(line), line)
        if len(lines) == _MOST_INSTANCES:
            return [*lines.values(), Line("", reason="and perhaps more; `how` shows them")]
    return [*lines.values()] or [Line(clause.label, reason=" is not needed by any goal of this case")]
