"""Looking for inputs that meet a system's requirements, by splitting it until each part is met or comes to nothing."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from ...calculus.program.instructions import Slot
from ..checks.boxes import Budget, OutOfBudget
from ..spans import after, before, roundest
from .bounds import FLAG, INF, NO_VALUE, NUMBER, Bounds, meet
from .linear import is_inconsistent
from .systems import System

_MOST_GUESSES = 40
_SHARE_FOR_GUESSES = 0.4
_HALVINGS_FOR_ALGEBRA = 0, 4
_GRADES = "cut", "trapezoid", "rise", "fall"


class _Split(NamedTuple):
    """Parts that together hold all that a slot can be."""

    slot: Slot
    parts: Sequence[Bounds]
    is_halving: bool = False


def _either_side(number: float) -> list[Bounds]:
    return [Bounds(-INF, number), Bounds(after(number), INF), NO_VALUE]


def _middle(bounds: Bounds) -> float:
    """Of a very wide span, the middle is by orders of magnitude. It is below the high end."""
    low, high = max(bounds.low, -1e300), min(bounds.high, 1e300)
    if low < 0 < high and high - low > 1e9:
        middle = 0.0
    elif low >= 0 and high > 1e6 * (floor := max(low, 1e-12 if high <= 1 else 1e-3)):
        middle = math.sqrt(floor) * math.sqrt(min(high, floor * 1e12))
    elif high <= 0 and low < 1e6 * (ceiling := min(high, -1e-3)):
        middle = -math.sqrt(-ceiling) * math.sqrt(-max(low, ceiling * 1e12))
    else:
        middle = low / 2 + high / 2
    return max(bounds.low, min(middle, before(bounds.high)))


def _alternatives(system: System, slot: Slot) -> _Split | None:
    """Where a requirement can be met through either of two operands: the first meets it, or it does not."""
    operation, required = system.instructions[slot][0], system.bounds[slot]
    if operation in ("max", "greatest", "min", "least"):
        first = system.operands(slot)[0]
        own = system.bounds[first]
        if operation in ("max", "greatest") and own.low < required.low <= own.high:
            return _Split(first, _either_side(before(required.low))[::-1])
        if operation in ("min", "least") and own.low <= required.high < own.high:
            return _Split(first, _either_side(required.high))
    return None


def _loose(system: System, roots: Sequence[Slot]) -> Counter[Slot]:
    """The slots that some depend on and that can still vary, each with how many read it."""
    needed = system.needed(roots)
    uses = Counter(source for slot in needed for source in system.operands(slot))
    return Counter({slot: uses[slot] for slot in needed if not system.bounds[slot].is_single})


def _cases(system: System, roots: Sequence[Slot]) -> _Split | None:
    """The kinds of split that settle most come first, and among those, the slot that most others read."""
    loose, bounds = [slot for slot, _ in _loose(system, roots).most_common()], system.bounds
    for slot in sorted(system.unmet.intersection(loose).union(roots)):
        if split := _alternatives(system, slot):
            return split
    for slot in loose:
        if system.instructions[slot][0] in ("le", "missing", "input") and bounds[slot] == FLAG:
            return _Split(slot, _either_side(0.0))
    for slot in loose:
        if bounds[slot].none:
            return _Split(slot, [NUMBER, NO_VALUE])
    grades = (slot for slot in loose if system.instructions[slot][0] in _GRADES and bounds[slot].low == 0)
    return next((_Split(slot, _either_side(0.0)) for slot in grades), None)


def _halving(system: System, halvings: int) -> _Split | None:
    """Bounds are wider than need be only through a slot that is read twice, so those take most of the turns."""
    loose = _loose(system, sorted(system.unmet)).most_common()
    shared = [slot for slot, uses in loose if uses > 1]
    if shared and halvings % 4 < 3:
        slot = shared[(halvings - halvings // 4) % len(shared)]
    elif inputs := [slot for slot, _ in loose if system.instructions[slot][0] == "input"]:
        slot = inputs[(halvings // 4 if shared else halvings) % len(inputs)]
    else:
        return None
    return _Split(slot, _either_side(_middle(system.bounds[slot])), is_halving=True)


def likely(bounds: Bounds) -> float:
    """An answer that a person might give. A degree is no if it can be, and else yes."""
    if not bounds.has_numbers:
        return math.nan
    if bounds.low >= 0 and bounds.high <= 1 and (bounds.low == 0 or bounds.high == 1):
        return 0.0 if bounds.low == 0 else 1.0
    low, high = (bounds.low if bounds.low > -1e15 else -INF), (bounds.high if bounds.high < 1e15 else INF)
    number = min(max(roundest(((low, high),)), bounds.low), bounds.high)
    return number // 1.0 if bounds.whole else number


class Search:
    """It gives leads: a number for each input that matters. If it ends without giving any, there is no solution."""

    def __init__(self, budget: Budget, backwards: bool = False) -> None:
        """`backwards`, it settles the last requirement before it looks at the others. Either way can be far quicker."""
        self.budget, self.backwards = budget, backwards
        self._random = random.Random(0)

    def leads(self, system: System | None) -> Iterator[Mapping[int, float]]:
        """Parts that have been halved least come first, so that no sliver takes the whole budget."""
        order, start, guessed = count(), self.budget.left, 0
        pending = [(0, 0, system)] if system else []
        while pending:
            halvings, _, system = heapq.heappop(pending)
            unmet = sorted(system.unmet)
            split = _cases(system, unmet[-1:]) if self.backwards else None
            if (split := split or _cases(system, unmet) or _halving(system, halvings)) is None:
                yield {index: likely(bounds) for index, bounds in system.inputs.items()}
                continue
            if split.is_halving and halvings in _HALVINGS_FOR_ALGEBRA and is_inconsistent(system, self.budget):
                continue
            if guessed <= _SHARE_FOR_GUESSES * (start - (left := self.budget.left)):
                guess = self._guess(system, at_random=guessed > 0)
                guessed += left - self.budget.left
                if guess:
                    yield guess
            for part in reversed(split.parts):
                if meet(system.bounds[split.slot], part).is_empty:
                    continue
                if smaller := system.requiring([(split.slot, part)], self.budget):
                    heapq.heappush(pending, (halvings + split.is_halving, -next(order), smaller))

    def _guess(self, system: System, at_random: bool) -> Mapping[int, float] | None:
        """Answer one input at a time. Each answer narrows the rest, so the last is often as good as solved for."""
        while inputs := [x for x in system.needed(system.unmet) if system.instructions[x][0] == "input"]:
            inputs.sort(key=lambda slot: not system.bounds[slot].whole)
            slot = self._random.choice(inputs) if at_random else inputs[0]
            if (answered := self._answered(system, slot, at_random)) is None:
                return None
            system = answered
        return {index: likely(bounds) for index, bounds in system.inputs.items()}

    def _answered(self, system: System, slot: Slot, at_random: bool) -> System | None:
        pending = [system.bounds[slot]]
        for _ in range(self._random.randrange(4) if at_random else 0):
            if not pending[-1].is_single:
                pending[-1:] = self._halves(pending[-1])
        for _ in range(_MOST_GUESSES):
            if not pending:
                break
            number = likely(part := pending.pop())
            wanted = Bounds(number, number) if number == number else NO_VALUE
            if answered := system.requiring([(slot, wanted)], self.budget):
                return answered
            if not part.is_single and (narrower := system.requiring([(slot, part)], self.budget)):
                left = narrower.inputs[system.instructions[slot][1]]
                pending += [left] if left.is_single else self._halves(left)
        return None

    def _halves(self, bounds: Bounds) -> list[Bounds]:
        halves = [half for side in _either_side(_middle(bounds)) if not (half := meet(bounds, side)).is_empty]
        return self._random.sample(halves, len(halves))


def may_be_solved(system: System | None, budget: Budget) -> bool:
    """False is a proof that it cannot be."""
    with suppress(OutOfBudget), budget.share(3) as half:
        return next(Search(half).leads(system), None) is not None
    return next(Search(budget, backwards=True).leads(system), None) is not None
