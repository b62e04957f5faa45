"""The proof tree of a statement. A sub-proof that is shared is drawn once."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import TypeAlias, assert_never

from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..phrases import listed
from .explainer import Explainer
from .figures import counted
from .labels import label, listed_rules
from .lines import Line

Derived: TypeAlias = st.Belief | st.NumberGoal | st.Let | st.Choice
"""The steps that have a proof of their own."""
_DEEPEST = 24  # lines; below that a proof goes on as a tree of its own, so that the guides stay narrow
_WIDEST_FOLDED = 12
_LONGEST_FOLDED = 60
_MOST_APART = 6


class Proof:
    """With `depth`, statements more than that many levels down are folded, and so are long lists."""

    def __init__(self, explainer: Explainer, depth: int | None = None) -> None:
        self.explainer, self.depth = explainer, depth
        self._drawn: set[Step] = set()
        self._continued: deque[Step] = deque()
        self._count = 0

    def trees(self, roots: Iterable[Step]) -> list[Line]:
        """Many subjects for which a goal has no rule at all share a line."""
        lines, roots = [], list(roots)
        ruleless: dict[str, list[Step]] = defaultdict(list)
        for root in roots:
            if isinstance(root, st.Belief) and root.atom.arguments and not root.operands:
                ruleless[root.atom.name].append(root)
        groups = {group[0]: group for group in ruleless.values() if len(group) > _MOST_APART}
        grouped = {root for group in groups.values() for root in group}
        for root in roots:
            if group := groups.get(root):
                names = listed([*map(label, group)], _MOST_APART)
                lines.append(Line(names, self.explainer.figure(root), ": no rule supports them"))
            if root in grouped:
                continue
            lines.append(self.line(root))
            while self._continued:
                self._drawn.remove(step := self._continued.popleft())
                lines.append(self.line(step))
        return lines

    def line(self, step: Step, level: int = 0, indent: int = 0) -> Line:
        explainer = self.explainer
        if isinstance(step, st.Count) or (isinstance(step, st.Positive) and explainer.value(step.operands[0]) >= 0):
            step = step.operands[0]
        if isinstance(step, st.Or):  # `x is low or x is unknown`, of an x that is known, says only that x is low
            live = [x for x in step.operands if not isinstance(x, st.IsUnknown) or explainer.high(x)]
            step = live[0] if len(live) == 1 else step
        line = explainer.line(step)
        self._count += 1
        if not (below := self._below(step)):
            return line
        is_statement = isinstance(step, Derived)
        folds = self.depth is not None and (level > self.depth or self._count > _LONGEST_FOLDED)
        if step in self._drawn:
            line.reason = "" if isinstance(step, st.Let) or explainer.own_rule(step) else line.reason
            line.reason += " (see below)" if step in self._continued else " (see above)"
        elif is_statement and folds and indent:
            line.reason += f" [+ how {label(step)}]" if self.depth else ""
        elif is_statement and indent > _DEEPEST:
            line.reason += " (see below)"
            self._drawn.add(step)
            self._continued.append(step)
        else:
            self._drawn.add(step)
            level += is_statement and not isinstance(step, st.Choice)
            line.children = self._children(step, below, level, indent + 1)
        return line

    def _is_bare(self, step: Step) -> bool:
        """Whether a step is an answer, a number or a lone fact, whose figure says all."""
        if isinstance(step, st.Belief):
            return len(step.operands) == 1 and step.operands[0].firing.clause.is_fact and not step.operands[0].operands
        return isinstance(step, st.Input | st.Constant) and not self.explainer.conversion(step)

    def _below(self, step: Step) -> Sequence[Step]:
        explainer = self.explainer
        if isinstance(step, st.Belief | st.Choice | st.NumberGoal) and explainer.applies(step) is False:
            return list(filter(None, [explainer.when(step)]))
        if own := explainer.own_rule(step):
            if (aggregation := explainer.aggregation(own.formula)) and not own.premise:
                return aggregation.operands
            figures = self._flattened(self._worked_out(filter(None, [own.formula])))
            return list(dict.fromkeys([*filter(None, [own.premise]), *figures]))
        match step:
            case st.Belief():
                return (
                    () if self._is_bare(step) and not step.operands[0].firing.clause.written.because else step.operands
                )
            case st.Not() | st.Hedge():
                return () if self._is_bare(step.operands[0]) and self.explainer.is_closed(step) else step.operands
            case st.Membership() | st.Comparison():
                return list(dict.fromkeys(self._worked_out(step.operands)))
            case st.Chain():
                return list(dict.fromkeys(self._worked_out(side for link in step.operands for side in link.operands)))
            case st.Let() if isinstance(step.operands[0], st.Aggregation):
                return step.operands[0].operands
            case st.Member():
                figures = self._flattened(self._worked_out(filter(None, [step.formula])))
                is_plain = step.condition is None or (self._is_bare(step.condition) and explainer.value(step) == 1)
                return list(dict.fromkeys([*filter(None, [None if is_plain else step.condition]), *figures]))
            case st.Formula() | st.Let():
                return list(dict.fromkeys(self._flattened(self._worked_out(step.operands))))
            case st.Firing():
                return [part for part in step.operands if part is not step.formula or not self._is_bare(part)]
            case st.Earlier():
                chain: list[Step] = []
                gate: st.Gate = step
                while isinstance(gate, st.Earlier) and not (chain and gate in self._drawn):
                    gate, last = gate.operands
                    chain.append(last)
                return [gate, *reversed(chain)]
            case st.And() | st.Or() | st.Xor() | st.In() | st.AtLeast() | st.Count() | st.Positive():
                return step.operands
            case st.Choice() | st.NumberGoal() | st.Bindings() | st.Unmatched() | st.Aggregation():
                return step.operands
            case st.IsUnknown() | st.Input() | st.Constant() | st.Same() | st.Unnamed():
                return ()
            case _:
                assert_never(step)

    def _worked_out(self, steps: Iterable[Step]) -> Iterable[Step]:
        """The operands of a formula or comparison that its own line does not account for."""
        for step in steps:
            if isinstance(step, st.Count):
                yield step.operands[0]
            elif not isinstance(step, st.Input | st.Constant) or self.explainer.conversion(step):
                yield step

    def _children(self, step: Step, below: Sequence[Step], level: int, indent: int) -> list[Line]:
        explainer = self.explainer
        marks, idle = explainer.deciders(step, below), list[Step]()
        if isinstance(below[0], st.Member):
            idle = [member for member in below if not explainer.high(member)]
            below = [member for member in below if explainer.high(member)]
        elif isinstance(step, st.Belief | st.NumberGoal | st.Bindings | st.Choice) and below[0] in step.operands:
            is_idle = {part: explainer.is_closed(part) and not explainer.value(part) for part in below}
            if isinstance(step, st.Choice):
                is_idle = {part: off and not any(map(explainer.fires, part.operands)) for part, off in is_idle.items()}
                below = sorted(below, key=lambda part: -explainer.value(part))
            elif isinstance(step, st.Belief):
                marks = self._stances(step)
            if not all(is_idle.values()) or len(below) > 3:
                below, idle = [part for part in below if not is_idle[part]], [part for part in below if is_idle[part]]
        hidden = 0
        if self.depth is not None and len(below) > _WIDEST_FOLDED:
            sign = 1 if isinstance(step, st.And) else -1  # of conditions that must all hold, the weakest tell most
            telling = sorted(below, key=lambda part: (part not in marks, sign * explainer.value(part)))
            kept = set(telling[:_WIDEST_FOLDED])
            below, hidden = [part for part in below if part in kept], len(below) - len(kept)
        lines = [self.line(part, level, indent) for part in below]
        for part, line in zip(below, lines, strict=True):
            line.mark = marks.get(part, "")
        if hidden:
            lines.append(Line("", reason=f"and {hidden:,} more [+ how … all]"))
        if members := [explainer.member_name(part) for part in idle if isinstance(part, st.Member)]:
            lines.append(Line("", reason=f"left out: {listed(members)}"))
        elif idle and isinstance(step, st.Bindings):
            lines.append(Line("", reason=f"did not fire: {counted(len(idle), 'binding')}"))
        elif idle and isinstance(step, st.Choice):
            values = [part.atom.value for part in idle if isinstance(part, st.About)]
            lines.append(Line("", reason=f"no support: {listed(values)}"))
        elif rules := [part for part in idle if isinstance(part, st.RuleStep)]:
            lines.append(Line("", reason=f"did not fire: {listed_rules(rules)}"))
        return lines

    def _flattened(self, steps: Iterable[Step]) -> Iterable[Step]:
        """A formula's line shows all its arithmetic, so only the names and conditions in it need lines of their own."""
        for step in steps:
            yield from self._flattened(self._worked_out(step.operands)) if isinstance(step, st.Formula) else [step]

    def _stances(self, step: st.Belief) -> dict[Step, str]:
        shares = self.explainer.shares(step)
        marks: dict[Step, str] = {}
        for rule in step.operands:
            stance = rule.firing.conclusion.stance
            if rule in shares and len(shares) > 1:
                marks[rule] = f"{shares[rule]:.0%} of the evidence {'against' if stance else 'for'}"
            elif stance:
                marks[rule] = "veto" if stance == "never" else "against"
        return marks
