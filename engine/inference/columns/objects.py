"""Reading JSON objects, for `--case`, JSON Lines and the lists in cells."""

from collections import Counter
from typing import Any

from ...errors import InputError


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object. Left to itself, `json` would keep only the last value of a key that comes twice."""
    if len(record := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"has the key `{key}` twice", code="duplicate")
    return record
