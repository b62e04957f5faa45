"""Names that might be added to a list. Against a large table of facts, a case's plan has only those that are on it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from ...inference.atoms import GroundAtom
from ...inference.cases.case import Case
from ...inference.engine import Engine
from ...inference.evaluation import Evaluation
from ...inference.joining.joined import Joined

_MOST_ADDED = 5
_MOST_JOINED = 3000
_MOST_PLANNED = 30_000
"""Names, times the size of the case's plan. Where cases cannot be joined, each needs a plan of its own."""


class Newcomers:
    """Each name is tried once, whichever goals are then asked about."""

    def __init__(self, evaluation: Evaluation) -> None:
        assert isinstance(evaluation.engine, Engine)
        self._evaluation, self._engine = evaluation, evaluation.engine
        self._results: dict[GroundAtom, Evaluation] = {}

    @cached_property
    def _case(self) -> Case:
        case = self._evaluation.case
        return Case({atom: case.answers[atom] for atom in case.exceptions()}, case.subjects)

    @cached_property
    def absent(self) -> list[GroundAtom]:
        plan, case = self._evaluation.plan, self._evaluation.case
        if not self._evaluation.defaults or self._engine.plans(case.subjects, case.exceptions()).serves_any_answers:
            return []
        lists = (symbol for symbol in plan.model.with_role("input") if symbol.can_be_listed and symbol.default == 0)
        atoms = (GroundAtom(x.name, (name,)) for x in lists for name in case.members(plan.model.domains[x.name, 0]))
        return [atom for atom in atoms if atom not in plan.offsets and atom not in self._case.answers]

    def _tried(self) -> Iterator[tuple[GroundAtom, Evaluation]]:
        size = len(self._evaluation.plan.program.instructions)
        for count, atom in enumerate(self.absent, 1):
            if atom not in self._results:
                self._results[atom] = self._engine.run_case(self._case.with_answers({atom: 1.0}))
            yield atom, self._results[atom]
            if count >= (_MOST_JOINED if isinstance(self._results[atom], Joined) else _MOST_PLANNED / (size + 100)):
                return

    def holding_those_for(self, goal: GroundAtom) -> Evaluation:
        """The same case, by a plan that also has a few names that would each change a goal."""
        is_condition = self._evaluation.plan.model.symbols[goal.name].type.is_condition

        def standing(result: Evaluation) -> object:
            value = result.value(str(goal))
            return (value > 0, value < 0) if is_condition and isinstance(value, float) else value

        now = standing(self._evaluation)
        added = list(islice((atom for atom, result in self._tried() if standing(result) != now), _MOST_ADDED))
        if not added:
            return self._evaluation
        return self._evaluation.engine.evaluate(self._case.with_answers(dict.fromkeys(added, 0.0)))
