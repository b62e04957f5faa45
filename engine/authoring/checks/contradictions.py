"""Cases in which one rule makes a conclusion certain and another rules it out."""

from collections.abc import Iterator, Sequence

from ...inference.atoms import GroundAtom
from ...inference.grounding.instances import Instance
from ...inference.planning import steps as st
from ...language.model import Clause
from ...language.syntax import tree as s
from .boxes import Box, Budget, Index, OutOfBudget, members, overlap
from .findings import Finding, about, cite
from .regions import CERTAIN
from .trials import Slice, Trials

_Support = tuple[Instance, s.Conclusion]
_STEPS_FOR_A_RULE = 12
_STEPS_FOR_ANY = 100_000


def _certain(supports: Sequence[_Support], stance: str) -> list[Instance]:
    return [instance for instance, found in supports if found.stance == stance and found.factor > CERTAIN]


class Contradictions:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.regions = trials, trials.regions
        denied = {c.subject.name for clause in trials.model.clauses for c in clause.conclusions if c.stance == "not"}
        self._sides: dict[GroundAtom, tuple[list[Instance], list[Instance]]] = {}
        for atom, supports in trials.grounding.supports.items() if denied else ():
            if atom.name in denied and all(sides := (_certain(supports, ""), _certain(supports, "not"))):
                self._sides[atom] = sides
        trials.roots += self._sides
        self._steps = Budget(_STEPS_FOR_ANY + _STEPS_FOR_A_RULE * len(trials.model.clauses))
        self._strengths: dict[GroundAtom, dict[tuple[object, ...], int]] = {}

    def _strength(self, atom: GroundAtom, instance: Instance) -> int:
        """The slot of how far a rule matches."""
        if atom not in self._strengths:
            firings = (x for rule in self.trials.planner.step(atom).operands for x in (rule, *rule.operands))
            slots = {
                (x.clause, *x.context.binding.values()): x.matched.value for x in firings if isinstance(x, st.Firing)
            }
            self._strengths[atom] = slots
        return self._strengths[atom][instance.clause, *instance.binding.values()]

    def _example(self, atom: GroundAtom, pair: tuple[Instance, Instance], box: Box, runs: Budget) -> tuple[str, bool]:
        """A case in which both rules are certain, and failing that, whether there is shown to be none."""
        part = Slice(self.trials, [self._strength(atom, instance) for instance in pair], runs)

        def both(values: Sequence[float]) -> bool:
            return min(values) > CERTAIN

        sample, proved = self.trials.within(part, both, box), False
        if sample is None:
            sample, proved = self.trials.anywhere(part, both)
        proved &= not self.regions.survey.asks_unknown  # every kind of known case is not every case
        return "" if sample is None else self.trials.case_text(part, sample), proved

    def findings(self, runs: Budget) -> Iterator[Finding]:
        reported: set[tuple[Clause, str]] = set()
        unsure: dict[str, Finding] = {}
        waiting = sum(len(against) for _, against in self._sides.values())
        for atom, (favour, against) in self._sides.items():
            owned = [(x, box) for x in reversed(favour) for box in self.regions.matching(x.clause, x.binding)]
            index, rivals = Index([box for _, box in owned]), [x for x, _ in owned]
            homes = {self.trials.model.places.get(x.clause, (x,))[0] for x in (*favour, *against)}
            for instance in against if len(homes) > 1 or atom.arguments or set(favour) & set(against) else ():
                if (key := (instance.clause, atom.name)) not in reported:
                    with self._steps.share(waiting, 200) as steps, runs.share(waiting, 100_000) as share:
                        finding = self._search(atom, instance, index, rivals, steps, share)
                    if finding and finding.sure:
                        reported.add(key)
                        yield finding
                    elif finding:
                        unsure.setdefault(atom.name, finding)
                waiting -= 1
        yield from unsure.values()

    def _search(
        self, atom: GroundAtom, instance: Instance, index: Index, rivals: list[Instance], steps: Budget, runs: Budget
    ) -> Finding | None:
        clause, proved, home = instance.clause, True, self.trials.home
        try:
            for box in self.regions.matching(clause, instance.binding):
                for place in members(index.meeting(box, index.all)):
                    steps.spend(2)
                    both, rival = overlap(box, index.boxes[place]), rivals[place]
                    if both is None or (rival.clause is not clause and home(rival) == home(instance)):
                        continue
                    case, cleared = self._example(atom, (rival, instance), both, runs)
                    if case:
                        message = f"{cite(rival.clause, clause)} makes `{atom}` certain and {clause.label}"
                        advice = "narrow one of them; or write `never`, if this one should win"
                        return about(clause, "contradiction", f"{message} rules it out, {case}", advice)
                    proved &= cleared
        except OutOfBudget:
            proved = False
        message = f"the search for a case in which `{atom}` is certain both ways was not exhaustive"
        return None if proved else about(clause, "contradiction", message, "there may be one", sure=False)
