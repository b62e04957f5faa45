"""The reply to `run` where only its certainties differ from case to case: one is written, and then filled in.

With many goals, that is several times faster than making the document and encoding it.
"""

from weakref import WeakKeyDictionary

import orjson

from ..explain.readout import readout_of
from ..inference.planning.plan import Plan
from ..result import Result

_GAP = b"\0"
"""JSON never holds this byte."""
_GAPS_IN_A_GOAL = 4


class _Template:
    def __init__(self, slots: list[tuple[int, ...]]) -> None:
        self._certainties, self._lows, self._highs, self._against = zip(*slots, strict=True)
        self._parts: list[bytes] = []

    def fill(self, result: Result) -> bytes | None:
        values = readout_of(result.plan).values(result)
        certainties = [values[slot] for slot in self._certainties]
        for ends in self._lows, self._highs:
            if ends != self._certainties and [values[slot] for slot in ends] != certainties:
                return None
        if 0.0 in certainties and any(values[slot] for slot in self._against):  # it may have cancelled out
            return None
        self._parts = self._parts or _with_gaps(result)
        parts, figures = self._parts.copy(), orjson.dumps(certainties)[1:-1].split(b",")
        for gap in range(_GAPS_IN_A_GOAL):
            parts[2 * gap + 1 :: 2 * _GAPS_IN_A_GOAL] = figures
        return b"".join(parts)


def _with_gaps(result: Result) -> list[bytes]:
    """The pieces of a reply, with an empty one for each figure."""
    document, gap = result.as_json(), orjson.Fragment(_GAP)
    for goal in document["goals"].values():
        goal |= {"value": gap, "certainty": gap, "range": [gap, gap]}
    return [part for piece in orjson.dumps(document).split(_GAP) for part in (piece, b"")][:-1]


_TEMPLATES: WeakKeyDictionary[Plan, _Template | None] = WeakKeyDictionary()


def filled_reply(result: Result) -> bytes | None:
    """None unless the rulebase has no lists and no advice, and each goal is a settled yes/no with no `because`."""
    model = result.engine.model
    if model.domains or model.advice:
        return None
    if (plan := result.plan) not in _TEMPLATES:
        goals = readout_of(plan).goals
        slots: list[tuple[int, ...]] = [plain[2:] for _, _, plain in goals if plain and not plain.is_worded]
        _TEMPLATES[plan] = _Template(slots) if slots and len(slots) == len(goals) else None
    template = _TEMPLATES[plan]
    return template.fill(result) if template else None
