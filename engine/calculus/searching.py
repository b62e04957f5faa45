"""Finding where a test stops holding, to the last digit."""

from collections.abc import Callable


def last_where(holds: Callable[[float], bool], start: float, end: float) -> float:
    """The number nearest to `end` for which a test holds. It holds at `start`, and changes at most once on the way."""
    if holds(end):
        return end
    while (middle := start / 2 + end / 2) not in (start, end):
        start, end = (middle, end) if holds(middle) else (start, middle)
    return start
