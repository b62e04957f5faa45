"""How a run over a table went: settled, unsettled and bad rows, and the inputs that the unsettled ones wait for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ..calculus.program.instructions import operands
from ..inference.atoms import GroundAtom
from ..inference.cases.case import read_case
from ..inference.columns.running import Coded
from ..inference.consulting.relevance import Relevance
from ..inference.planning.plan import Plan
from .scoring import Scored, Scorer

_SHOWN = 5
_SAMPLE = 200
_SAMPLE_STEPS = 200_000


class _Drawn(NamedTuple):
    lot: float
    case: dict[str, Any]
    unsettled: Sequence[GroundAtom]


def _sources(plan: Plan) -> dict[GroundAtom, int]:
    """For each goal, the program's inputs that have a say in whether it is settled, as bits."""
    bits: list[int] = []
    for instruction in plan.program.instructions:
        own = 1 << instruction[1] if instruction[0] in ("input", "option") else 0
        bits.append(reduce(or_, (bits[slot] for slot in operands(instruction)), own))
    return {goal: bits[slot] for goal, slot in plan.settled.items()}


class Summary:
    """The counts are exact. What a row waits for is worked out case by case, on a seeded random sample of rows."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.rows = self.unsettled = self.bad = 0
        self._faults: list[str] = []
        self._open_goals: Counter[str] = Counter()
        self._size = max(10, min(_SAMPLE, _SAMPLE_STEPS // len(scorer.plan.program.instructions)))
        self._sample: list[_Drawn] = []
        """The unsettled rows that drew the lowest lots."""
        self._random = np.random.default_rng(0)

    def add(self, scored: Scored) -> None:
        errors = scored.results["error"]
        assert isinstance(errors, Coded)
        good = errors.codes < 0
        bad = np.flatnonzero(~good)
        for index in bad[: _SHOWN - len(self._faults)]:
            self._faults.append(f"row {self.rows + index + 1:,}: {errors.labels[errors.codes[index]][:200]}")
        waiting = np.zeros(len(good), bool)
        by_goal = {goal: good > np.asarray(scored.results[f"{goal}_settled"]) for goal in self._scorer.plan.goals}
        for goal, unsettled in by_goal.items():
            self._open_goals[str(goal)] += int(np.count_nonzero(unsettled))
            waiting |= unsettled
        rows = np.flatnonzero(waiting)
        self._draw(scored, rows, by_goal)
        self.rows, self.unsettled, self.bad = self.rows + len(good), self.unsettled + len(rows), self.bad + len(bad)

    def _draw(self, scored: Scored, rows: Any, by_goal: Mapping[GroundAtom, Any]) -> None:
        lots = self._random.random(len(rows))
        low = np.flatnonzero(lots < (self._sample[-1].lot if len(self._sample) == self._size else 1.0))
        for index in low[np.argsort(lots[low])[: self._size]]:
            row = int(rows[index])
            goals = [goal for goal, unsettled in by_goal.items() if unsettled[row]]
            self._sample.append(_Drawn(lots[index], self._scorer.case(scored.batch, row), goals))
        self._sample = sorted(self._sample, key=lambda drawn: drawn.lot)[: self._size]

    def _needs(self) -> Counter[str]:
        needs: Counter[str] = Counter()
        if not self._sample:
            return needs
        book, plan = self._scorer.book, self._scorer.plans.general
        sources, masks = _sources(plan), {}
        for atom, offset in plan.offsets.items():
            masks[atom] = ((1 << book.inputs[atom.name].type.width) - 1) << offset
        for _, given, unsettled in self._sample:
            case = read_case(book.model, given)
            inputs = plan.inputs(case.answers)
            missing = [atom for atom, offset in plan.offsets.items() if inputs[offset] != inputs[offset]]
            suspects = [{name for name in missing if masks[name] & sources[goal]} for goal in unsettled]
            # A goal's only missing input is to blame. Finding which of several matter takes the case's steps.
            blamed = {name for names in suspects if len(names) == 1 for name in names}
            if all(names and names <= blamed for names in suspects):
                needs.update(sorted(map(str, blamed)))
                continue
            result = book.engine.evaluate(case)
            relevance = Relevance(book.model, result.values)
            goals = [step for step in result.plan.goals.values() if not step.is_settled(result.values)]
            unknowns = relevance.unknowns(goals)
            needs.update(sorted(map(str, relevance.named(reduce(or_, (unknowns[step] for step in goals), 0)))))
        return needs

    def lines(self) -> list[str]:
        settled = self.rows - self.unsettled - self.bad
        counts = f"{settled:,} settled, {self.unsettled:,} unsettled, {self.bad:,} bad"
        lines = [f"{self.rows:,} row{'s' * (self.rows != 1)}: {counts}"]
        lines += self._scorer.notes()
        if self.unsettled and len(closed := [goal for goal, count in self._open_goals.items() if not count]) > 0:
            lines.append(f"settled in every scored row: {_first(closed)}")
        if needs := self._needs():
            drawn = len(self._sample)
            if drawn == self.unsettled:
                shares = [f"{name} ({count} row{'s' * (count > 1)})" for name, count in needs.most_common()]
            else:
                shares = [f"{name} ({count / drawn:.0%})" for name, count in needs.most_common()]
            sampled = f", in a sample of {drawn}" * (drawn < self.unsettled)
            lines.append(f"missing inputs that left rows unsettled{sampled}: {_first(shares)}")
        more = [f"and {self.bad - _SHOWN:,} more bad; see the `error` column"] * (self.bad > _SHOWN)
        if any(" could be " in fault for fault in self._faults):
            more.append("--decimal point or --decimal comma settles such numbers for the whole table")
        return lines + self._faults + more


def _first(items: list[str]) -> str:
    return ", ".join(items[:_SHOWN]) + f" and {len(items) - _SHOWN} more" * (len(items) > _SHOWN)
