"""How numbers and lists are written in explanations."""

from collections.abc import Sequence

from ..calculus.primitives import TOLERANCE

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def degree(value: float) -> str:
    """Two to four decimals, and more only where those would pass for exactly 0 or 1."""
    size = abs(value)
    if TOLERANCE < size < 0.0001:
        text = f"{size:.1e}"
    elif 0.9999 < size < 1 - TOLERANCE:
        text = next(text for digits in range(4, 14) if (text := f"{size:.{digits}f}")[0] == "0")
    else:
        text = f"{size:.4f}".removesuffix("0").removesuffix("0")
    return "−" * (value < -TOLERANCE) + text


def number(value: float, unit: str | None = None, digits: int = 6) -> str:
    if value != value:
        return "unknown"
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−", 1 if value < 0 else 0) + (f" {unit}" if unit else "")


def apart(a: float, b: float) -> int:
    """How many digits show that two numbers differ, if they do."""
    return next((digits for digits in range(6, 14) if f"{a:.{digits}g}" != f"{b:.{digits}g}"), 6)


def span(low: float, high: float) -> str:
    return f"{degree(low)} to {degree(high)}"


def graded(value: float, low: float, high: float) -> str:
    """A certainty with its range. An open 0 is not a "no"."""
    if high - low <= TOLERANCE:
        return degree(value)
    return f"{degree(value) if abs(value) > TOLERANCE else 'undetermined'} (could be {span(low, high)})"


def counted(count: int, noun: str) -> str:
    return f"{_COUNTS[count] if count < len(_COUNTS) else f'{count:,}'} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[object], most: int = 6, last: str = "and") -> str:
    words = [str(item) for item in items[:most]] + [f"{len(items) - most:,} more"] * (len(items) > most)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def listed_rules(labels: Sequence[str], most: int = 6) -> str:
    """`rules a, b and c`, from `rule a`, `rule b` and `rule c`."""
    if len(labels) > 1 and all(label.startswith("rule ") for label in labels):
        return "rules " + listed([label.removeprefix("rule ") for label in labels], most)
    return listed(labels, most)
