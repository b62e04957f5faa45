"""Counts and lists in English, for every message and explanation."""

from collections.abc import Sequence


def plural(count: int, noun: str, spelt: str = "") -> str:
    """`1 row`, `1,200 rows`; or with the count `spelt` in words."""
    return f"{spelt or f'{count:,}'} {noun if count == 1 else f'{noun}s'}"


def listed(items: Sequence[object], most: int = 6, last: str = "and") -> str:
    """`a, b and c`. Past the `most`, the rest are only counted."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
