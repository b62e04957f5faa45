"""How numbers and lists are written in explanations."""

import math
from collections.abc import Callable
from decimal import Decimal

from ..calculus.degrees import is_point
from ..calculus.program.primitives import TOLERANCE
from ..language.types.number import Numeric
from ..language.types.units import CURRENCIES, with_unit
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


def two_digits(certainty: float) -> str:
    """One that is not quite 0 or 1 never passes for it."""
    size, sign = abs(certainty), "−" if certainty < 0 else ""
    if 0 < size < 0.005:
        return "just below 0" if sign else "under 0.01"
    if 0.995 <= size < 1 - TOLERANCE:
        return "below −0.99" if sign else "over 0.99"
    return f"{sign}{size:.2f}"


def signed(effect: float) -> str:
    """Two decimals or, where those would be 0, as far as its first digit."""
    size = abs(effect)
    text = f"{size:.2f}" if size >= 0.005 else f"{Decimal(f'{size:.1g}'):f}"
    return f"{'−' if effect < 0 else '+'}{text}"


def ending(value: float) -> float | None:
    """A number without its rounding error, if it ends within twelve digits, as what is typed or rounded does."""
    short = float(f"{value:.12g}")
    return short if math.isclose(short, value, rel_tol=2e-15) else None


def number(value: float, unit: str | None = None, digits: int = 6, whole: bool = False) -> str:
    """Unless it is wanted `whole`, a number that does not end is cut to `digits`, or to its hundredths if longer."""
    if value != value:
        return "unknown"
    if unit in CURRENCIES and math.isclose(value, round(value, 2), rel_tol=TOLERANCE):
        return Numeric(unit=unit).text(round(value, 2))
    if (exact := value if whole else ending(value)) is not None:
        text = repr(float(exact))
    elif 10 ** (digits - 2) <= abs(value) < 1e15:
        text = f"{value:.2f}"
    else:
        text = f"{value:.{digits}g}"
    if value == 0 or 1e-9 <= abs(value) < 1e18:
        text = f"{Decimal(text).normalize() + 0:f}"
    text = f"−{text[1:]}" if value < 0 else text
    return with_unit(text, unit)


def apart(a: float, b: float) -> int:
    """How many digits show that two numbers differ, if they do."""
    return next((digits for digits in range(6, 14) if f"{a:.{digits}g}" != f"{b:.{digits}g}"), 6)


def span(low: float, high: float, figure: Callable[[float], str] = degree) -> str:
    return f"{figure(low)} to {figure(high)}"


def graded(value: float, low: float, high: float, figure: Callable[[float], str] = degree) -> str:
    """A certainty with its range. An open 0 is not a "no"."""
    if is_point(low, high):
        return figure(value)
    return f"{figure(value) if value else 'undetermined'} (could be {span(low, high, figure)})"


def counted(count: int, noun: str) -> str:
    return plural(count, noun, _COUNTS[count] if count < len(_COUNTS) else "")
