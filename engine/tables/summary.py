"""How a run over a table went: settled, unsettled and bad rows, and the inputs that the unsettled ones wait for."""

import math
from collections import Counter
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ..inference.cases.reading import read_case
from ..inference.columns.running import Faults
from ..inference.consulting.relevance import Dependence, Relevance
from ..phrases import listed, plural
from .scoring import Scored, Scorer

_SHOWN = 5
_SAMPLE = 200
_SAMPLE_STEPS = 200_000


class _Drawn(NamedTuple):
    lot: float
    case: dict[str, Any]


class Summary:
    """The counts are exact. What a row waits for is worked out case by case, on a seeded random sample of rows."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.rows = self.unsettled = self.bad = 0
        self._faults: list[str] = []
        self._kinds: set[str] = set()
        self._open_goals: Counter[str] = Counter()
        self._size = max(10, min(_SAMPLE, _SAMPLE_STEPS // len(scorer.plan.program.instructions)))
        self._sample: list[_Drawn] = []
        """The unsettled rows that drew the lowest lots."""
        self._random = np.random.default_rng(0)

    def add(self, scored: Scored) -> None:
        errors = scored.results["error"]
        assert isinstance(errors, Faults)
        self._kinds |= errors.kinds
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
        self._draw(scored, rows)
        self.rows, self.unsettled, self.bad = self.rows + len(good), self.unsettled + len(rows), self.bad + len(bad)

    def _draw(self, scored: Scored, rows: Any) -> None:
        lots = self._random.random(len(rows))
        low = np.flatnonzero(lots < (self._sample[-1].lot if len(self._sample) == self._size else 1.0))
        for index in low[np.argsort(lots[low])[: self._size]]:
            self._sample.append(_Drawn(lots[index], self._scorer.case(scored.batch, int(rows[index]))))
        self._sample = sorted(self._sample, key=lambda drawn: drawn.lot)[: self._size]

    def _needs(self) -> Counter[str]:
        needs: Counter[str] = Counter()
        book, dependence = self._scorer.book, Dependence()
        below = cache(lambda plan: dependence.unknowns(plan.goals.values()))
        for _, given in self._sample:
            result = book.engine.evaluate(read_case(book.model, given))
            goals = [step for goal, step in result.plan.goals.items() if not result.settled(str(goal))]
            known = {atom for atom, offset in result.plan.offsets.items() if not math.isnan(result.inputs[offset])}
            sources, missing = below(result.plan), dependence.unasked(known)
            suspects = [sources[step] & missing for step in goals]
            # A goal's only missing input is to blame. Finding which of several matter takes the case's steps.
            sole = reduce(or_, (bits for bits in suspects if bits.bit_count() == 1), 0)
            if all(bits | sole == sole for bits in suspects):
                blamed = dependence.named(sole)
            else:
                relevance = Relevance(book.model, result.values)
                unknowns = relevance.unknowns(goals)
                blamed = relevance.named(reduce(or_, (unknowns[step] for step in goals), 0))
            needs.update(sorted(map(str, blamed)))
        return needs

    def lines(self) -> list[str]:
        settled = self.rows - self.unsettled - self.bad
        counts = f"{settled:,} settled, {self.unsettled:,} unsettled, {self.bad:,} bad"
        lines = [f"{plural(self.rows, 'row')}: {counts}"]
        lines += self._scorer.notes()
        if self.unsettled and len(closed := [goal for goal, count in self._open_goals.items() if not count]) > 0:
            lines.append(f"settled in every scored row: {listed(closed, _SHOWN)}")
        if needs := self._needs():
            drawn = len(self._sample)
            if drawn == self.unsettled:
                shares = [f"{name} ({plural(count, 'row')})" for name, count in needs.most_common()]
            else:
                shares = [f"{name} ({count / drawn:.0%})" for name, count in needs.most_common()]
            sampled = f", in a sample of {drawn}" if drawn < self.unsettled else ""
            lines.append(f"missing inputs that left rows unsettled{sampled}: {listed(shares, _SHOWN)}")
        more = [f"and {self.bad - _SHOWN:,} more bad; see the `error` column"] if self.bad > _SHOWN else []
        if "ambiguous-number" in self._kinds:
            more.append("--decimal point or --decimal comma settles such numbers for the whole table")
        return lines + self._faults + more
