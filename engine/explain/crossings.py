"""Where a number must go for a condition on it to change, when formulas or rules lie between the two."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ..calculus.program.instructions import Slot
from ..inference.atoms import GroundAtom

MOST_SEARCHES = 1000
_PIECES, _ROUNDS = 8, 18
_PRECISION = 1e-9

Run: TypeAlias = Callable[[Sequence[tuple[GroundAtom, float]], Sequence[Slot]], Sequence[Sequence[float]]]
"""Gives a row for each slot, with a column for each changed answer."""


class Gap(NamedTuple):
    """One slot, less another and less a number. A condition changes where this changes sign."""

    slot: Slot
    other: Slot
    offset: float = 0.0


def evenly(low: float, high: float, pieces: int = _PIECES) -> list[float]:
    """Both ends, and the cuts between equal pieces."""
    return [*(low + (high - low) * place / pieces for place in range(pieces)), high]


def _brackets(grid: Sequence[float], sizes: Sequence[float]) -> Iterator[tuple[float, float, float]]:
    """Each piece of a grid in which a gap changes sign, as its two ends and where a straight line would cross."""
    if min(sizes) > 0 or max(sizes) < 0:
        return
    for (low, a), (high, b) in pairwise(zip(grid, sizes, strict=True)):
        if a != b and (a <= 0 <= b or b <= 0 <= a):
            yield low, high, low + (high - low) * a / (a - b)


def crossings(
    run: Run, gaps: Mapping[GroundAtom, Collection[Gap]], grids: Mapping[GroundAtom, Sequence[float]]
) -> Iterator[tuple[GroundAtom, float]]:
    """Each input with the values, within its grid, at which one of its gaps changes sign.

    The piece in which one does is cut closely round the point at which a straight line would cross, so a linear formula
    takes two rounds. Any other is then cut into equal pieces too, until it is narrow.
    """
    slots = sorted({slot for own in gaps.values() for gap in own for slot in (gap.slot, gap.other)})
    searches = [(atom, grids[atom], own) for atom, own in gaps.items()]
    for turn in range(_ROUNDS):
        if not searches:
            return
        rows = dict(zip(slots, run([(atom, x) for atom, grid, _ in searches for x in grid], slots), strict=True))
        narrower: list[tuple[GroundAtom, Sequence[float], Collection[Gap]]] = []
        end = 0
        for atom, grid, own in searches:
            start, end = end, end + len(grid)
            for gap in own:
                pairs = zip(rows[gap.slot][start:end], rows[gap.other][start:end], strict=True)
                for low, high, guess in _brackets(grid, [a - b - gap.offset for a, b in pairs]):
                    margin = _PRECISION * max(1.0, abs(guess))
                    if high - low <= 4 * margin:
                        yield atom, float(f"{guess:.12g}")
                    else:
                        near = (x for x in (guess - margin, guess + margin) if low < x < high)
                        narrower.append((atom, sorted([*near, *evenly(low, high, _PIECES if turn else 1)]), [gap]))
        searches = narrower[:MOST_SEARCHES]
