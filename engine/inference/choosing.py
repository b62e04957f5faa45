"""Choosing between joins and a plan, from how the cases so far have gone."""

from collections.abc import Mapping
from typing import Any

_INSTANCES_PER_TURN = 20  # a plan runs about so many in the time that a join takes over one binding
_CASES_BEFORE_PLAN = 20
_MOST_REPEATED = 100  # answers


class Choosing:
    """Threads may lose a count, which only puts off a plan."""

    def __init__(self, joins_first: bool) -> None:
        self.joins_first = joins_first
        """Whether to join even a case that brings no constants."""
        self._costly_joins = 0
        self._last_keys, self._repeats = 0, 0

    def note_join(self, turns: int | None, instances: int) -> None:
        """If joins often save little of the work of a plan that serves every case, that plan runs the later ones.

        `turns` is None for a case that could not be joined.
        """
        if turns is None or instances <= turns * _INSTANCES_PER_TURN:
            self._costly_joins += 1
            self.joins_first = self._costly_joins < _CASES_BEFORE_PLAN

    def is_repeated(self, given: Mapping[str, Any]) -> bool:
        """Whether so many small cases in a row have had these keys that a plan of their own is likely to pay."""
        keys = hash(tuple(given))
        self._last_keys, self._repeats = keys, self._repeats + 1 if keys == self._last_keys else 0
        return self._repeats >= _CASES_BEFORE_PLAN and len(given) <= _MOST_REPEATED
