"""How a run over a table went: settled, unsettled and bad rows, and the inputs that the unsettled ones wait for."""

from collections import Counter
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from ..inference.cases import read_case
from ..inference.columns import Coded
from ..inference.relevance import Relevance
from .scoring import Scored, Scorer

_SHOWN = 5
_SAMPLE = 200
_SAMPLE_STEPS = 200_000


class Summary:
    """The counts are exact. What a row waits for is worked out case by case, on a seeded random sample of rows."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.rows = self.unsettled = self.bad = 0
        self._faults: list[str] = []
        self._open_goals: Counter[str] = Counter()
        self._size = max(10, min(_SAMPLE, _SAMPLE_STEPS // len(scorer.plan.program.instructions)))
        self._sample: list[tuple[float, dict[str, Any]]] = []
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
        for goal in self._scorer.plan.goals:
            unsettled = good > np.asarray(scored.results[f"{goal}_settled"])
            self._open_goals[str(goal)] += int(np.count_nonzero(unsettled))
            waiting |= unsettled
        rows = np.flatnonzero(waiting)
        self._draw(scored, rows)
        self.rows, self.unsettled, self.bad = self.rows + len(good), self.unsettled + len(rows), self.bad + len(bad)

    def _draw(self, scored: Scored, rows: Any) -> None:
        lots = self._random.random(len(rows))
        low = np.flatnonzero(lots < (self._sample[-1][0] if len(self._sample) == self._size else 1.0))
        for index in low[np.argsort(lots[low])[: self._size]]:
            self._sample.append((lots[index], self._scorer.case(scored.batch, int(rows[index]))))
        self._sample = sorted(self._sample, key=lambda drawn: drawn[0])[: self._size]

    def _needs(self) -> Counter[str]:
        book = self._scorer.book
        needs: Counter[str] = Counter()
        for _, case in self._sample:
            result = book.engine.evaluate(read_case(book.model, case))
            relevance = Relevance(book.model, result.values)
            goals = [step for step in result.plan.goals.values() if not step.is_settled(result.values)]
            unknowns = relevance.unknowns(goals)
            needs.update(sorted(map(str, relevance.named(reduce(or_, (unknowns[step] for step in goals), 0)))))
        return needs

    def lines(self) -> list[str]:
        settled = self.rows - self.unsettled - self.bad
        counts = f"{settled:,} settled, {self.unsettled:,} unsettled, {self.bad:,} bad"
        lines = [f"{self.rows:,} row{'s' * (self.rows != 1)}: {counts}"]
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
