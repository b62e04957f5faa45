"""Cases with every input known, in which a choice or number goal applies and gets no value.

The rules give boxes in which the goal surely has one. Each hole between them is a lead, which a trial confirms.
What that leaves open, as formulas and lists often do, is decided as a `whenever` test would be.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ...calculus.program.instructions import ONE
from ...calculus.program.primitives import TOLERANCE
from ...calculus.shapes import only_place
from ...inference.atoms import GroundAtom
from ...inference.grounding.instances import Instance
from ...inference.planning import steps as st
from ...language.model import Clause, DecisionList, Symbol
from ...language.syntax import tree as s
from .. import spans as sp
from ..testing.blocks import scope_of
from ..testing.claims import check_claim
from .box_text import bounds_text, can_be_worded
from .boxes import Axis, Box, Budget, Cover, OutOfBudget, Region
from .findings import Finding, about
from .regions import CERTAIN, intersection, union
from .survey import Vertex
from .trials import Slice, Trials, case_text

_MOST_SHOWN = 3
_MOST_DIGITS = 8
_MOST_LEADS = 24
_MOST_OBSTACLES = 64
_STEPS_FOR_A_RULE = 12
_STEPS_FOR_ANY = 150_000
_STEPS_FOR_PROOFS = 60_000


def _is_sliver(spans: sp.Spans) -> bool:
    """Whether it only lies between two tolerances, and holds no number that anyone would write."""
    return all(sp.is_narrow(span) and not any(sp.has((span,), sp.tidy(end)) for end in span) for span in spans)


class Gaps:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.regions, self.model, self.survey = trials, trials.regions, trials.model, trials.regions.survey
        goals = self.model.with_role("goal")
        valued = [x for x in goals if not (x.type.is_condition or x.has_formula) and x.name in self.survey.concluding]
        self.goals: dict[str, list[GroundAtom]] = {symbol.name: [] for symbol in valued}
        for goal in trials.grounding.goals() if valued else ():
            if goal.name in self.goals:
                self.goals[goal.name].append(goal)
                trials.roots.append(goal)
        self._steps = Budget(_STEPS_FOR_ANY + _STEPS_FOR_A_RULE * len(self.model.clauses))
        self._proofs = Budget(_STEPS_FOR_PROOFS)
        self._partial: set[Vertex] = set()
        """What depends on a number that may have no value. Of such a number, neither `x > 1` nor `x <= 1` holds."""
        self._inexact = False
        """Whether the last cover may have left out places in which its goal has a value."""
        self._ruled: set[Axis] | None = None
        """If that goal has a `when`, the axes that its rules read."""

    def _unopposed(self, instance: Instance, objections: Region | None) -> Region:
        fires = self.regions.premise(instance.clause, 0.0, instance.binding)
        both = None if objections is None else intersection([fires, objections])
        self._inexact |= both is None
        return both or ()

    def _quiet(self, instances: Sequence[tuple[Instance, float]]) -> Region | None:
        """Where no premise is above its level. None if that takes too many boxes."""
        if len(instances) > _MOST_OBSTACLES:
            return None
        regions = (self.regions.where(x.clause.premise, x.binding, level, False) for x, level in instances)
        return intersection(map(self.regions.known, regions))

    def _gives_value(self, symbol: Symbol, conclusion: s.Conclusion) -> bool:
        if symbol.range and symbol.terms and isinstance(conclusion.value, s.Word):
            shape = symbol.terms[conclusion.value.text]
            reach = sp.meet(sp.above(shape, TOLERANCE), (symbol.range,))
            has_area = not all(map(sp.is_narrow, reach))
            is_at_place = bool(reach) and only_place(shape) is not None
            return conclusion.factor > 0 and (has_area or is_at_place or conclusion.negated)
        return conclusion.factor > 0 and not conclusion.stance

    def _is_backed(self, goal: GroundAtom) -> bool:
        """Whether a fact keeps some value of a choice above 0, whatever the rules do.

        It does if each rule gives as much to some values as it takes from others. The weights of all the values then
        add up to at least the fact's.
        """
        symbol, sides = self.model.symbols[goal.name], defaultdict[Instance, dict[tuple[str, str], float]](dict)
        for value in symbol.values:
            for instance, conclusion in self.trials.grounding.supports.get(goal._replace(value=value), ()):
                key = conclusion.stance, value
                sides[instance][key] = max(conclusion.factor, sides[instance].get(key, 0.0))
        backed = False
        for instance, own in sides.items():
            clause = instance.clause
            gives, takes = (sorted(cf for key, cf in own.items() if key[0] == side)[::-1] for side in ("", "not"))
            if len(gives) + len(takes) < len(own) or len(takes) > len(gives) or any(map(float.__lt__, gives, takes)):
                return False
            if takes and (takes[0] > CERTAIN or symbol.combine or clause.variables or self.model.cyclic):
                return False
            backed |= clause.is_fact and any(cf > 1e-6 for cf in gives[len(takes) :])
        return backed

    def _covered(self, goal: GroundAtom) -> Region:
        symbol, grounding = self.model.symbols[goal.name], self.trials.grounding
        if symbol.default is not None or symbol.combine == "sum":
            return ({},)
        self._inexact = False
        found: list[Region] = []
        left_out: Region | None = ()
        if symbol.when:
            conditions = grounding.supports.get(GroundAtom(symbol.when, goal.arguments), ())
            left_out = self._quiet([(instance, self.regions.cut) for instance, _ in conditions])
            self._inexact |= left_out is None
        listed: dict[DecisionList, dict[Instance, Region]] = defaultdict(dict)
        opposed: set[Instance] = set()
        for atom in [goal._replace(value=value) for value in symbol.values] or [goal]:
            supports = grounding.supports.get(atom, ())
            against = [(x, self.regions.cut if c.stance == "not" else CERTAIN) for x, c in supports if c.stance]
            self._inexact |= bool(against)
            quiet = self._quiet(against)
            for instance in (x for x, conclusion in supports if self._gives_value(symbol, conclusion)):
                region = self.regions.known(self._unopposed(instance, quiet))
                if place := self.model.places.get(instance.clause):
                    listed[place[0]][instance] = [*listed[place[0]].get(instance, ()), *region]
                    opposed.update([instance] if against else [])
                else:
                    found.append(region)
        for rules, own in listed.items():
            found += self._reached(rules, own, opposed)
        self._ruled = {axis for region in found for box in region for axis in box} if symbol.when else None
        return union([*found, left_out or ()])

    def _reached(self, rules: DecisionList, own: dict[Instance, Region], opposed: set[Instance]) -> Iterator[Region]:
        """A listed rule gives a value unless an earlier one, which may give none, is certain."""
        grounding, obstacles = self.trials.grounding, 0
        subjects = grounding.subjects(rules, next(iter(own)).binding)
        last = max(self.model.places[instance.clause][1] for instance in own)
        clear: Region | None = ({},)
        instances = (x for clause in rules.clauses[: last + 1] for x in grounding.listed.get((clause, subjects), ()))
        for instance in instances:
            if instance in own:
                region = intersection([own[instance], clear]) if clear is not None else None
                self._inexact |= region is None
                yield region or ()
            if instance not in own or instance in opposed:
                quiet, obstacles = self._quiet([(instance, CERTAIN)]), obstacles + 1
                clear = None if clear is None or quiet is None else intersection([clear, quiet])
                if clear is None or obstacles > _MOST_OBSTACLES:
                    self._inexact = True
                    return

    def _holes(self, goal: GroundAtom, budget: Budget) -> Iterator[Box]:
        boxes = sorted(self._covered(goal), key=len, reverse=True)
        if any(all(spans == self.regions.domains[axis] for axis, spans in box.items()) for box in boxes):
            return
        for hole in Cover(boxes, self.regions.domains, self.regions.usual).holes(budget):
            hole = {axis: sp.whole(spans) if axis in self.regions.whole else spans for axis, spans in hole.items()}
            if not any(map(_is_sliver, hole.values())):
                yield hole

    def _may_spoil(self, symbol: Symbol) -> bool:
        """Whether a number's formulas could give nothing, or something outside its range."""
        if not symbol.type.is_quantity:
            return False
        if symbol.type.is_whole and not self.regions.extents.concludes_whole(symbol):
            return True
        extent = self.regions.extents.concluded(symbol, self.regions.premise)
        low, high = symbol.range or sp.EVERYTHING[0]
        return extent is None or not sp.is_within(extent, sp.meet(sp.compared(">=", low), sp.compared("<=", high)))

    def _calculations(self, vertex: Vertex) -> Iterable[s.Expression]:
        clauses: Iterable[Clause | str]
        if isinstance(vertex, DecisionList):
            clauses = vertex.clauses
        elif formula := self.model.formulas.get(vertex):
            yield formula.expression
            clauses = [vertex]
        else:
            clauses = (clause for clause, _ in self.survey.concluding.get(vertex, ()))
        yield from (node for clause in clauses for node in self.survey.compared.get(clause, ()))

    def _is_total(self, symbol: Symbol) -> bool:
        """Whether a number that rules conclude is shown always to have a value."""
        if symbol.arity or symbol.when or self._may_spoil(symbol):
            return False
        try:
            with self._steps.share(4) as budget:
                return next(self._holes(GroundAtom(symbol.name), budget), None) is None
        except OutOfBudget:
            return False

    def _find_partial(self) -> set[Vertex]:
        """Fill `_partial`, and give the part of it whose doubt comes from what it reads."""
        inherited: set[Vertex] = set()
        read = (self.model.symbols[name] for name in self.survey.read)
        numbers: dict[Vertex, Symbol] = {x.name: x for x in read if x.type.is_quantity and x.role != "input"}
        if not self.survey.compared and not numbers:
            return inherited
        for group in self.survey.order:
            doubtful = any(self.regions.extents.of(node) is None for x in group for node in self._calculations(x))
            if doubtful or (
                self._partial and any(need in self._partial for x in group for need in self.survey.needs(x))
            ):
                inherited.update(group)
                self._partial.update(group)
            if not all(self._is_total(numbers[x]) for x in group if x in numbers and x not in self.model.formulas):
                self._partial.update(group)
        return inherited

    def _search(self, goal: GroundAtom, proof_suffices: bool, steps: Budget, runs: Budget) -> Iterator[Finding]:
        symbol, trials = self.model.symbols[goal.name], self.trials
        part: Slice | None = None
        shown: set[str] = set()

        def sliced() -> Slice:
            step = trials.planner.step(goal)
            applies = trials.planner.step(GroundAtom(symbol.when, goal.arguments)).degree.low if symbol.when else ONE
            return Slice(
                trials, [step.leader.position if isinstance(step, st.Choice) else step.lanes[0], applies], runs
            )

        def is_gap(values: Sequence[float]) -> bool:
            return values[1] > 0 and (values[0] == -1 if symbol.values else values[0] != values[0])

        proved = proof_suffices
        try:
            for hole in islice(self._holes(goal, steps), _MOST_LEADS):
                proved, part = False, part or sliced()
                sample = trials.within(part, is_gap, hole)
                if sample is not None and (case := trials.case_text(part, sample)) not in shown:
                    shown.add(case)
                    yield about(symbol, "gap", f"`{goal}` gets no value {case}", self._advice(symbol, hole))
                if len(shown) == _MOST_SHOWN:
                    break
        except OutOfBudget:
            proved = False
        if shown or proved:
            return
        try:
            sample, proved = trials.anywhere(part := part or sliced(), is_gap)
        except OutOfBudget:
            sample = None
        case = trials.case_text(part, sample) if part and sample is not None else ""
        if not case and not proved:
            case, proved = self._as_claim(goal)
        if case:
            yield about(
                symbol, "gap", f"`{goal}` gets no value {case}", "`hedgerow run --explain` on this case shows why"
            )
        elif not proved:
            message = f"no gap in `{goal}` was found, but the search was not exhaustive"
            yield about(symbol, "gap", message, "there may be one", sure=False)

    def _as_claim(self, goal: GroundAtom) -> tuple[str, bool]:
        """A case that breaks `whenever GOAL applies expect GOAL is not unknown`, or else whether that is proved."""
        from ..proving.verdicts import plain_breach

        made_up, symbol = {name for _, name in self.trials.stand_ins}, self.model.symbols[goal.name]
        words = tuple(s.Variable(word) if word in made_up else s.Word(word) for word in goal.arguments)
        applies = s.Compare((s.Ref(symbol.when, words) if symbol.when else s.Number(1.0), s.Number(0.0)), (">",))
        test = s.Test("", (), (s.Expectation(s.Ref(goal.name, words), negated=True, unknown=True),), applies)
        if self._proofs.left < len(self.model.clauses) or not (
            claim := check_claim(scope_of(self.model), self.model, test)
        ):
            return "", False
        with self._proofs.share(2) as budget:
            budget.left -= len(self.model.clauses) // 2
            case, proved = plain_breach(self.trials.book, claim, self.survey.graded, budget)
        # Evidence for and against must cancel somewhere, at a number that nobody would write.
        numbers = [x.value.value for x in case.given if isinstance(x.value, s.Number)] if case else []
        is_written = all(float(f"{number:.{_MOST_DIGITS}g}") == number for number in numbers)
        return case_text(case.given) if case and is_written else "", proved

    def _advice(self, symbol: Symbol, hole: Box) -> str:
        hole = {axis: spans for axis, spans in hole.items() if self._ruled is None or axis in self._ruled}
        if self._inexact or symbol.name in self._partial or not can_be_worded(self.regions, hole):
            return f"add a rule for it, or {'narrow its `when`' if symbol.when else 'say `when` the goal applies'}"
        offsets = self.trials.planner.offsets
        axes = sorted(hole, key=lambda axis: offsets.get(axis, -1) if isinstance(axis, GroundAtom) else -1)
        bounds = " and ".join(bounds_text(self.regions, axis, hole[axis]) for axis in axes)
        return f"{'it applies, and ' if symbol.when else ''}no rule covers {bounds}"

    def findings(self, runs: Budget) -> Iterator[Finding]:
        inherited = self._find_partial() if self.goals else set()
        waiting = sum(map(len, self.goals.values()))
        for name, goals in self.goals.items():
            symbol = self.model.symbols[name]
            # Joined to a premise, a `when` that only just holds can take it under the threshold.
            proof_suffices = (
                name not in inherited and not self._may_spoil(symbol) and not (symbol.when and self.model.threshold)
            )
            found: list[Finding] = []
            for goal in goals:
                if not any(finding.sure for finding in found) and (symbol.when or not self._is_backed(goal)):
                    with self._steps.share(waiting, 500) as steps, runs.share(waiting, 100_000) as share:
                        found = list(self._search(goal, proof_suffices, steps, share)) or found
                waiting -= 1
            if not found and self._has_unlisted(symbol, len(goals)):
                message = f"`{name}` has too many subjects for the search for gaps to be exhaustive"
                found = [about(symbol, "gap", message, "there may be one", sure=False)]
            yield from found

    def _has_unlisted(self, symbol: Symbol, listed: int) -> bool:
        """Of a great many subjects, a plan has only those that some rule concludes about."""
        constants, domains = self.trials.grounding.constants, self.model.domains
        sizes = [len(constants[domains[symbol.name, index]]) for index in range(symbol.arity)]
        counts = (
            {x.name: sizes[k] for k, x in enumerate(words) if isinstance(x, s.Variable)} for words in symbol.patterns
        )
        return listed < max(math.prod(own.values()) for own in counts)
