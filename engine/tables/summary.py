"""How a run over a table went: settled, unsettled and bad rows, and the inputs that the unsettled ones wait for."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ..inference.cases.keys import listed_input
from ..inference.cases.lists import is_list
from ..inference.cases.reading import read_case
from ..inference.columns.cells import Coded, Faults, Truths
from ..inference.columns.result_names import advice_names, free_name
from ..inference.consulting.relevance import Dependence, Relevance
from ..phrases import listed, plural
from .scoring import Scored, Scorer

_SHOWN = 5
_SAMPLE = 200
_SAMPLE_STEPS = 200_000
_STEPS_WITH_LISTS = 4_000
"""What making a plan for one row is reckoned to cost."""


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
        steps = _STEPS_WITH_LISTS if scorer.has_lists else len(scorer.plan.program.instructions)
        self._size = max(10, min(_SAMPLE, _SAMPLE_STEPS // steps))
        self._advice = advice_names(scorer.book.model) if scorer.book.model.advice else None
        self._urgent = self._undetermined = 0
        self._valueless: Counter[str] = Counter()
        """For each goal with a `when`, the rows in which it is settled that it applies and has no value."""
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
        results: Mapping[str, Any] = scored.results
        by_goal = {goal: good > results[f"{goal}_settled"] for goal in self._scorer.goals}
        for goal in by_goal:
            if isinstance(applies := results.get(free_name(self._scorer.book.model, f"{goal}_applies")), Truths):
                value = results[goal]
                is_empty = value.codes < 0 if isinstance(value, Coded) else np.isnan(value)
                self._valueless[goal] += int(np.count_nonzero((applies.codes > 0) & is_empty & ~by_goal[goal]))
        if self._advice:
            _, urgent, undetermined, settled = map(results.__getitem__, self._advice)
            by_goal[self._advice[0]] = good > settled
            self._urgent += int(np.count_nonzero(urgent))
            self._undetermined += int(np.count_nonzero(undetermined.codes >= 0))
        for goal, unsettled in by_goal.items():
            self._open_goals[goal] += int(np.count_nonzero(unsettled))
            waiting |= unsettled
        rows = np.flatnonzero(waiting)
        self._draw(scored, rows)
        self.rows, self.unsettled, self.bad = self.rows + len(good), self.unsettled + len(rows), self.bad + len(bad)

    def _draw(self, scored: Scored, rows: Any) -> None:
        lots = self._random.random(len(rows))
        low = np.flatnonzero(lots < (self._sample[-1].lot if len(self._sample) == self._size else 1.0))
        if len(drawn := low[np.argsort(lots[low])[: self._size]]):
            self._sample += map(_Drawn, lots[drawn], self._scorer.cases(scored.batch, rows[drawn].tolist()))
        self._sample = sorted(self._sample, key=lambda drawn: drawn.lot)[: self._size]

    def _needs(self) -> Counter[str]:
        needs: Counter[str] = Counter()
        book, dependence = self._scorer.book, Dependence()
        below = cache(lambda plan: dependence.unknowns(plan.roots()))
        for _, given in self._sample:
            # Only a plan for every subject could tell what an unknown list would change, so it is blamed as it stands.
            if lists := [
                key
                for key, cell in given.items()
                if cell is None and (x := listed_input(book.model, key)) and is_list(x)
            ]:
                needs.update(lists)
                continue
            result = book.engine.evaluate(read_case(book.model, given))
            goals = [
                step
                for step in result.plan.roots(result.values if book.model.advice else None)
                if not result.settled(str(step.atom))
            ]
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
        if self._urgent or self._undetermined:
            lines.append(
                f"urgent advice: given in {plural(self._urgent, 'row')}, undetermined in {self._undetermined:,}"
            )
        lines += [f"{goal} applies and has no value in {plural(n, 'row')}" for goal, n in self._valueless.items() if n]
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
