"""Narrowing the ranked values of a choice."""

from typing import Any

from ..calculus.program.primitives import SMALL_TOLERANCE


def keeps(certainty: Any, best: Any, sensitivity: float) -> Any:
    """Whether a value stays listed: it has support, and at least `sensitivity` per cent of the leader's certainty.

    It takes numbers or arrays.
    """
    return (certainty > 0) & (certainty >= best * (sensitivity / 100) * (1 - SMALL_TOLERANCE))
