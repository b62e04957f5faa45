"""Cases in which rules for different values of a choice tie for the lead, so that the order of the values decides.

Two rules with the same cf, whose premises can hold together, are a lead. A trial confirms it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...calculus.program.primitives import least_equal
from ...inference.atoms import GroundAtom
from ...inference.grounding.instances import Instance
from .boxes import Box, Budget, Index, OutOfBudget, members, overlap
from .findings import Finding, about, cite
from .trials import Sample, Slice, Trials

_MOST_SHOWN = 3
_STEPS_FOR_A_RULE = 12
_STEPS_FOR_ANY = 100_000
_NUDGE = 1e-6


class _Claim(NamedTuple):
    """One of the boxes in which a rule is as strong as it can be."""

    instance: Instance
    value: int
    box: Box


class Overlaps:
    def __init__(self, trials: Trials, goals: Sequence[GroundAtom]) -> None:
        """The goals must be among the trials' roots."""
        self.trials, self.regions, self.model = trials, trials.regions, trials.model
        self.goals = [goal for goal in goals if self.model.symbols[goal.name].values]
        self._steps = Budget(_STEPS_FOR_ANY + _STEPS_FOR_A_RULE * len(self.model.clauses))

    def _claims(self, goal: GroundAtom) -> Iterator[list[_Claim]]:
        """Those with the same cf together. Rules with one home are no overlap, and one rule's ties are meant."""
        groups: dict[float, list[tuple[Instance, int]]] = defaultdict(list)
        for index, value in enumerate(self.model.symbols[goal.name].values):
            for instance, conclusion in self.trials.grounding.supports.get(goal._replace(value=value), ()):
                if not conclusion.stance and conclusion.factor:
                    groups[float(f"{conclusion.factor:.12g}")].append((instance, index))
        for group in groups.values():
            if len({self.trials.home(instance) for instance, _ in group}) > 1:
                yield [_Claim(instance, index, box) for instance, index in group for box in self._region(instance)]

    def _region(self, instance: Instance) -> Sequence[Box]:
        """A premise that reads an uncertain conclusion is never certain itself."""
        regions, clause, binding = self.regions, instance.clause, instance.binding
        return regions.known(regions.matching(clause, binding) or regions.premise(clause, 0.0, binding))

    def _leads(self, goal: GroundAtom, steps: Budget) -> Iterator[tuple[_Claim, _Claim, Box]]:
        for claims in self._claims(goal):
            index = Index([claim.box for claim in claims])
            alike: dict[object, list[int]] = defaultdict(list)
            for place, claim in enumerate(claims):
                alike[self.trials.home(claim.instance)].append(place)
            homes = {home: sum(1 << x for x in places) for home, places in alike.items() if len(places) > 1}
            earlier = 0
            for place, claim in enumerate(claims):
                if place and claim.value != claims[place - 1].value:
                    earlier = (1 << place) - 1
                for other in members(
                    index.meeting(claim.box, earlier & ~homes.get(self.trials.home(claim.instance), 0))
                ):
                    steps.spend(2)
                    if (both := overlap(claim.box, claims[other].box)) is not None:
                        yield claims[other], claim, both

    def _example(self, part: Slice, first: _Claim, second: _Claim, box: Box) -> Sample | None:
        def is_tie(values: Sequence[float]) -> bool:
            return 0 < least_equal(max(values)) <= min(values[first.value], values[second.value])

        def lasts(sample: Sample, number: GroundAtom) -> bool:
            nudge = _NUDGE * max(1.0, abs(sample[number]))
            return any(is_tie(part.run(sample | {number: sample[number] + step})) for step in (nudge, -nudge))

        sample = self.trials.within(part, is_tie, box)
        if sample is None or all(self.regions.extents.is_crisp(x.instance.clause.premise) for x in (first, second)):
            return sample
        # Terms that cross must tie somewhere, and that is no fault.
        symbols, smooth = self.model.symbols, self.regions.survey.smooth
        numbers = (x for x in sample if symbols[x.name].type.is_quantity and x.name in smooth)
        return sample if all(lasts(sample, number) for number in numbers) else None

    def _search(self, goal: GroundAtom, steps: Budget, runs: Budget) -> Iterator[Finding]:
        symbol, part, shown = self.model.symbols[goal.name], None, set[tuple[int, int]]()
        try:
            for first, second, box in self._leads(goal, steps):
                if (first.value, second.value) in shown:
                    continue
                part = part or Slice(self.trials, [x.lanes[0] for x in self.trials.planner.step(goal).operands], runs)
                if (sample := self._example(part, first, second, box)) is None:
                    continue
                a, b, clause = symbol.values[first.value], symbol.values[second.value], second.instance.clause
                rules = f"{cite(first.instance.clause, clause)} gives `{a}` and {clause.label} gives `{b}`"
                message = f"`{goal}` is a tie: {rules}, {self.trials.case_text(part, sample)}"
                yield about(clause, "overlap", message, "narrow one of them, or put them in a `first match`")
                shown.add((first.value, second.value))
                if len(shown) == _MOST_SHOWN:
                    return
        except OutOfBudget:
            if not shown:
                message = f"no tie in `{goal.name}` was found, but not every pair of its rules was tried"
                yield about(symbol, "overlap", message, "there may be one", sure=False)

    def findings(self, runs: Budget) -> Iterator[Finding]:
        reported: set[str] = set()
        unsure: dict[str, Finding] = {}
        for done, goal in enumerate(self.goals):
            waiting = len(self.goals) - done
            with self._steps.share(waiting, 200) as steps, runs.share(waiting, 100_000) as share:
                for finding in [] if goal.name in reported else list(self._search(goal, steps, share)):
                    if finding.sure:
                        reported.add(goal.name)
                        yield finding
                    else:
                        unsure[goal.name] = finding
        yield from (finding for name, finding in unsure.items() if name not in reported)
