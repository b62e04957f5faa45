"""Numbers short enough to read."""

import math


def significant(number: float, digits: int = 3) -> float:
    return float(f"{number:.{digits}g}")


def shortest_between(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`; of several, the one nearest the middle."""
    if low <= 0 <= high:
        return 0.0
    middle = (low + high) / 2
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    shortened = (round(float(middle), places) for places in range(coarsest, coarsest + 17))
    return next((number for number in shortened if low <= number <= high), float(middle))


def rounded(number: float, tolerance: float) -> float:
    """The shortest number within a tolerance of another."""
    return shortest_between(number - tolerance, number + tolerance)


def certainty_factor(weight: float, places: int = 2) -> float:
    """The cf whose weight, −ln(1 − |cf|), is given. It has the weight's sign, and is never ±1."""
    return math.copysign(min(round(-math.expm1(-abs(weight)), places), 1 - 10.0**-places), weight) + 0.0
