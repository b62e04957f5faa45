"""Where a number must go for a condition on it to change, when formulas or rules lie between the two."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...calculus.program.instructions import Slot
from ...inference.atoms import GroundAtom

MOST_BRACKETS = 200
_PIECES, _ROUNDS = 24, 7


class Gap(NamedTuple):
    """One slot, less another and less a number. A condition changes where this changes sign."""

    slot: Slot
    other: Slot
    offset: float = 0.0


def crossings(
    run: Callable[[Sequence[tuple[GroundAtom, float]], Sequence[Slot]], Any],
    gaps: Sequence[Gap],
    grids: Mapping[GroundAtom, Sequence[float]],
) -> Iterator[tuple[GroundAtom, float]]:
    """Each input with the values, within its grid, at which a gap changes sign.

    `run` gives a row for each slot, with a column for each changed answer.
    """
    slots = sorted({slot for gap in gaps for slot in gap[:2]})
    first, second = (np.searchsorted(slots, [gap[side] for gap in gaps]) for side in (0, 1))
    offsets = np.array([[gap.offset] for gap in gaps])

    def signs(answers: Sequence[tuple[GroundAtom, float]]) -> Any:
        rows = run(answers, slots)
        with np.errstate(all="ignore"):
            return np.sign(rows[first] - rows[second] - offsets)

    points = [(atom, x) for atom, grid in grids.items() for x in grid]
    changes = np.nonzero(np.abs(np.diff(signs(points))) > 0)
    brackets = [
        (points[at][0], gap, points[at][1], points[at + 1][1])
        for gap, at in zip(*changes, strict=True)
        if points[at][0] == points[at + 1][0]
    ][:MOST_BRACKETS]
    for _ in range(_ROUNDS if brackets else 0):
        places = [np.linspace(low, high, _PIECES + 1).tolist() for _, _, low, high in brackets]
        found = signs([(bracket[0], x) for bracket, row in zip(brackets, places, strict=True) for x in row])
        for index, (atom, gap, _, _) in enumerate(brackets):
            row = found[gap, index * (_PIECES + 1) :][: _PIECES + 1]
            at = max(1, int((row != row[0]).argmax()))
            brackets[index] = atom, gap, places[index][at - 1], places[index][at]
    return ((atom, float(f"{(low + high) / 2:.8g}")) for atom, _, low, high in brackets)
