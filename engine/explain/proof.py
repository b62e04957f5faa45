"""The proof tree of a statement. A sub-proof that is shared is drawn once."""

from collections import deque
from collections.abc import Iterable, Sequence

from ..inference.planning.steps import Step, firing_of
from .figures import counted, listed_rules
from .labels import label
from .lines import Line
from .wording import Wording

STATEMENTS = ("conclusion", "number", "let", "choice")
_DEEPEST = 24  # lines; below that a proof goes on as a tree of its own, so that the guides stay narrow
_WIDEST_FOLDED = 12
_LONGEST_FOLDED = 60


class Proof:
    """With `depth`, statements more than that many levels down are folded, and so are long lists."""

    def __init__(self, wording: Wording, depth: int | None = None) -> None:
        self.wording, self.depth = wording, depth
        self._drawn: set[Step] = set()
        self._continued: deque[Step] = deque()
        self._count = 0

    def trees(self, roots: Iterable[Step]) -> list[Line]:
        lines = []
        for root in roots:
            lines.append(self.line(root))
            while self._continued:
                self._drawn.remove(step := self._continued.popleft())
                lines.append(self.line(step))
        return lines

    def line(self, step: Step, level: int = 0, indent: int = 0) -> Line:
        wording = self.wording
        if step.kind == "count" or (step.kind == "positive" and wording.value(step.operands[0]) >= 0):
            step = step.operands[0]
        line = wording.line(step)
        self._count += 1
        if not (below := self._below(step)):
            return line
        is_statement = step.kind in STATEMENTS
        folds = self.depth is not None and (level > self.depth or self._count > _LONGEST_FOLDED)
        if step in self._drawn:
            line.reason += " (see below)" if step in self._continued else " (see above)"
        elif is_statement and folds and indent:
            line.reason += f" [+ how {label(step)}]" if self.depth else ""
        elif is_statement and indent > _DEEPEST:
            line.reason += " (see below)"
            self._drawn.add(step)
            self._continued.append(step)
        else:
            self._drawn.add(step)
            level += is_statement and step.kind != "choice"
            line.children = self._children(step, below, level, indent + 1)
        return line

    def _is_bare(self, step: Step) -> bool:
        """Whether a step is an answer, a number or a lone fact, whose figure says all."""
        if step.kind == "conclusion":
            return len(step.operands) == 1 and label(step.operands[0]) == "fact" and not step.operands[0].operands
        return step.kind in ("input", "constant")

    def _below(self, step: Step) -> Sequence[Step]:
        match step.kind:
            case "conclusion" if self._is_bare(step) and not firing_of(step.operands[0]).clause.written.because:
                return ()
            case "not" | "hedge" if self._is_bare(step.operands[0]) and self.wording.is_closed(step):
                return ()
            case "unknown":
                return ()
            case "term" | "comparison":
                return list(dict.fromkeys(self._worked_out(step.operands)))
            case "chain":
                return list(dict.fromkeys(self._worked_out(side for link in step.operands for side in link.operands)))
            case "formula" | "let":
                return list(dict.fromkeys(self._flattened(self._worked_out(step.operands))))
            case "rule":
                return [part for part in step.operands if part is not step.detail.formula or not self._is_bare(part)]
            case "earlier":
                chain: list[Step] = []
                while step.kind == "earlier" and not (chain and step in self._drawn):
                    chain.append(step.operands[1])
                    step = step.operands[0]
                return [step, *reversed(chain)]
        return step.operands

    def _worked_out(self, steps: Iterable[Step]) -> Iterable[Step]:
        """The operands of a formula or comparison that its own line does not account for."""
        for step in steps:
            if step.kind == "count":
                yield step.operands[0]
            elif step.kind not in ("input", "constant"):
                yield step

    def _children(self, step: Step, below: Sequence[Step], level: int, indent: int) -> list[Line]:
        wording = self.wording
        marks, idle = wording.deciders(step, below), []
        if step.kind in ("conclusion", "number", "bindings", "choice"):
            is_idle = {part: wording.is_closed(part) and not wording.value(part) for part in below}
            if step.kind == "choice":
                is_idle = {part: off and not any(map(wording.fires, part.operands)) for part, off in is_idle.items()}
                below = sorted(below, key=lambda part: -wording.value(part))
            elif step.kind == "conclusion":
                marks = self._stances(step)
            if not all(is_idle.values()) or len(below) > 3:
                below, idle = [part for part in below if not is_idle[part]], [part for part in below if is_idle[part]]
        hidden = 0
        if self.depth is not None and len(below) > _WIDEST_FOLDED:
            kept = set(sorted(below, key=lambda part: (part not in marks, -wording.value(part)))[:_WIDEST_FOLDED])
            below, hidden = [part for part in below if part in kept], len(below) - len(kept)
        lines = [self.line(part, level, indent) for part in below]
        for part, line in zip(below, lines, strict=True):
            line.mark = marks.get(part, "")
        if hidden:
            lines.append(Line("", reason=f"and {hidden:,} more [+ how … all]"))
        if idle and step.kind == "bindings":
            lines.append(Line("", reason=f"did not fire: {counted(len(idle), 'binding')}"))
        elif idle:
            what = "no support" if step.kind == "choice" else "did not fire"
            names = [
                part.statement.value if step.kind == "choice" and part.statement else wording.line(part).label
                for part in idle
            ]
            lines.append(Line("", reason=f"{what}: {listed_rules(list(map(str, names)))}"))
        return lines

    def _flattened(self, steps: Iterable[Step]) -> Iterable[Step]:
        """A formula's line shows all its arithmetic, so only the names and conditions in it need lines of their own."""
        for step in steps:
            yield from self._flattened(self._worked_out(step.operands)) if step.kind == "formula" else [step]

    def _stances(self, step: Step) -> dict[Step, str]:
        shares = self.wording.shares(step)
        marks = {}
        for rule in step.operands:
            stance = firing_of(rule).conclusion.stance
            if rule in shares and len(shares) > 1:
                marks[rule] = f"{shares[rule]:.0%} of the evidence {'against' if stance else 'for'}"
            elif stance:
                marks[rule] = "veto" if stance == "never" else "against"
        return marks
