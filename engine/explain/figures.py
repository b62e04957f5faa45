"""How numbers and lists are written in explanations."""

import math
from decimal import Decimal

from ..calculus.degrees import is_point
from ..calculus.program.primitives import TOLERANCE
from ..phrases import plural

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def degree(value: float, whole: bool = False) -> str:
    """Two to four decimals, and more only where those would pass for exactly 0 or 1, or if it is wanted `whole`."""
    size = abs(value)
    if whole and round(size, 4) != float(f"{size:.15g}"):
        return number(value, whole=True)
    if 0 < size < 0.0001:
        text = f"{size:.1e}"
    elif 0.9999 < size < 1 - TOLERANCE:
        text = next(text for digits in range(4, 14) if (text := f"{size:.{digits}f}")[0] == "0")
    else:
        text = f"{size:.4f}".removesuffix("0").removesuffix("0")
    return f"−{text}" if value < 0 else text


def ending(value: float) -> float | None:
    """A number without its rounding error, if it ends within twelve digits, as what is typed or rounded does."""
    short = float(f"{value:.12g}")
    return short if math.isclose(short, value, rel_tol=2e-15) else None


def number(value: float, unit: str | None = None, digits: int = 6, whole: bool = False) -> str:
    """Unless it is wanted `whole`, a number that does not end is cut to `digits`, or to its hundredths if longer."""
    if value != value:
        return "unknown"
    if (exact := value if whole else ending(value)) is not None:
        text = repr(float(exact))
    elif 10 ** (digits - 2) <= abs(value) < 1e15:
        text = f"{value:.2f}"
    else:
        text = f"{value:.{digits}g}"
    if value == 0 or 1e-9 <= abs(value) < 1e18:
        text = f"{Decimal(text).normalize() + 0:f}"
    text = f"−{text[1:]}" if value < 0 else text
    return f"{text} {unit}" if unit else text


def apart(a: float, b: float) -> int:
    """How many digits show that two numbers differ, if they do."""
    return next((digits for digits in range(6, 14) if f"{a:.{digits}g}" != f"{b:.{digits}g}"), 6)


def span(low: float, high: float) -> str:
    return f"{degree(low)} to {degree(high)}"


def graded(value: float, low: float, high: float) -> str:
    """A certainty with its range. An open 0 is not a "no"."""
    if is_point(low, high):
        return degree(value)
    return f"{degree(value) if value else 'undetermined'} (could be {span(low, high)})"


def counted(count: int, noun: str) -> str:
    return plural(count, noun, _COUNTS[count] if count < len(_COUNTS) else "")
