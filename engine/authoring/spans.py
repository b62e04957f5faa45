"""Sets of floats, as closed intervals in rising order. An open end is the next float, so no operation rounds."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from ..calculus import inverses, shapes
from ..calculus.program.primitives import TOLERANCE
from ..language.syntax.words import number_text

Span: TypeAlias = tuple[float, float]
Spans: TypeAlias = tuple[Span, ...]

EVERYTHING: Spans = ((-math.inf, math.inf),)
DEGREE: Spans = ((0.0, 1.0),)
FAINT = 1e-300
"""The level that stands for "above 0". A tail counts until it is too small for a float."""


def before(number: float) -> float:
    return math.nextafter(number, -math.inf)


def after(number: float) -> float:
    return math.nextafter(number, math.inf)


def gather(spans: Iterable[Span]) -> Spans:
    """The union of any intervals."""
    joined: list[Span] = []
    for low, high in sorted(spans):
        if joined and low <= after(joined[-1][1]):
            joined[-1] = joined[-1][0], max(high, joined[-1][1])
        elif low <= high:
            joined.append((low, high))
    return tuple(joined)


def has(spans: Spans, number: float) -> bool:
    return any(low <= number <= high for low, high in spans)


def meet(a: Spans, b: Spans) -> Spans:
    return tuple([(p if p > r else r, q if q < t else t) for p, q in a for r, t in b if p <= t and r <= q])


def outside(spans: Spans) -> Spans:
    gaps, start = [], -math.inf
    for low, high in spans:
        if start < low:
            gaps.append((start, before(low)))
        start = after(high)
    return (*gaps, (start, math.inf)) if start < math.inf else tuple(gaps)


def whole(spans: Spans) -> Spans:
    """Each interval cut back to the whole numbers in it, if it has any."""
    ends = (
        (-(-low // 1) + 0.0 if low > -math.inf else low, high // 1 if high < math.inf else high) for low, high in spans
    )
    return tuple((low, high) for low, high in ends if low <= high)


def is_within(inner: Spans, outer: Spans) -> bool:
    return meet(inner, outer) == inner


def compared(operator: str, number: float) -> Spans:
    """Every x for which `x OPERATOR number` holds, with the engine's tolerance."""
    margin = TOLERANCE * max(1.0, abs(number))
    low = number - margin if operator in (">=", "<", "=", "!=") else -math.inf
    high = number + margin if operator in ("<=", ">", "=", "!=") else math.inf
    return ((low, high),) if operator in ("<=", ">=", "=") else outside(((low, high),))


def above(shape: shapes.Shape, level: float) -> Spans:
    return gather(inverses.above(shape, level))


@lru_cache(1 << 14)
def roundest(spans: Spans) -> float:
    """A member with few digits, near the middle of the first interval."""
    low, high = spans[0]
    if math.isinf(low) or math.isinf(high):
        if low < 0 < high:
            return 0.0
        low, high = (low, low + max(2.0, low)) if low >= 0 else (high - max(2.0, -high), high)
    for end in (low, high) if is_narrow((low, high)) else ():
        if low <= tidy(end) <= high:
            return tidy(end)
    middle = low / 2 + high / 2
    if low < high < math.inf and low > -math.inf:
        coarsest = -math.floor(math.log10(max(high / 2 - low / 2, 1e-300)))
        for digits in range(coarsest, coarsest + 3):
            if low <= (rounded := round(middle, digits)) <= high:
                return rounded + 0.0
    return low


def _blur(number: float) -> float:
    """How far tolerances may have moved an end: nine digits hold, and of a large number, its hundredths too."""
    return max(min(1e-9 * max(1.0, abs(number)), 1e-5), 1.1 * TOLERANCE * abs(number))


def is_narrow(span: Span) -> bool:
    """Whether an interval is one point, but for the engine's tolerance."""
    low, high = span
    return math.isfinite(high - low) and high - low <= 10 * _blur(low)


def tidy(end: float) -> float:
    """The end of an interval, without the engine's tolerance."""
    if abs(end) <= 1e-9:
        return 0.0
    shorter = (float(f"{end:.{digits}g}") for digits in range(9, 14))
    return next((x for x in shorter if abs(x - end) <= _blur(end)), end) if abs(end) > 1e4 else float(f"{end:.9g}")


def end_text(end: float) -> str:
    return number_text(tidy(end))


def span_text(span: Span) -> str:
    return f"{end_text(span[0])} to {end_text(span[1])}"
