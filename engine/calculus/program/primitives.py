"""The primitives that every operator is built from, and routines for what is too large for one expression.

Each is stated once, in plain Python. The interpreter runs that as it stands, and the columns' interpreter and the
compiler translate it. NaN stands for "no value", and truth is 1.0 or 0.0.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar, TypeAlias

TOLERANCE = 1e-12
"""Numbers this close (relative; absolute below 1) are equal wherever something is decided."""
SMALL_TOLERANCE = 1e-9
"""Degrees so small that `TOLERANCE` would be more than this part of them are equal only within this part."""


def least_equal(degree: float) -> float:
    """The least degree that ties with this one. The tolerance shrinks with small degrees, so that tails stay apart."""
    return degree - min(TOLERANCE, abs(degree) * SMALL_TOLERANCE)


OPERANDS = "abcde"
PRIMITIVES = {
    # On degrees, which are never NaN.
    "min": "a if a < b else b",
    "max": "a if a > b else b",
    "probsum": "a + b * (1.0 - a)",
    "scale": "a * b",  # both operands finite, so a zero gives zero
    "bounded_and": f"a if b == 1.0 else b if a == 1.0 else a + b - 1.0 if a + b > {1 + TOLERANCE!r} else 0.0",
    "bounded_or": "a + b if a + b < 1.0 else 1.0",
    "einstein_and": "a * b / (1.0 + (1.0 - a) * (1.0 - b))",
    "einstein_or": "a + b * (1.0 - a * a) / (1.0 + a * b)",
    "hamacher_and": "a * (b / (b + a * (1.0 - b))) if b > 0.0 else 0.0",
    "hamacher_or": "a + (1.0 - a) * (b * (1.0 - a) / (1.0 - b + b * (1.0 - a))) if b < 1.0 else 1.0",
    "drastic_and": f"(a if a < b else b) if a >= {1 - TOLERANCE!r} or b >= {1 - TOLERANCE!r} else 0.0",
    "drastic_or": "a if b == 0.0 else b if a == 0.0 else 1.0",
    "nilpotent_and": f"a if b == 1.0 else b if a == 1.0 else (a if a < b else b) if a + b > {1 + TOLERANCE!r} else 0.0",
    "nilpotent_or": f"(a if a > b else b) if a + b < {1 - TOLERANCE!r} else 1.0",
    "cut": "a if a > b else 0.0",
    "hedge": "a * a if b == 2.0 else sqrt(a) if b == 0.5 else a * a * a if b == 3.0 else power(a, b)",
    "weight": f"inf if a >= {1 - TOLERANCE!r} else -log1p(-a)",
    "doubt": f"0.0 if b >= {1 - TOLERANCE!r} else a * (1.0 - b)",  # what is left of a doubt after one more strength
    "joint_weight": "inf if b == 0.0 else -log(b) if b < 0.5 else -log1p(-a)",  # from a probsum, and its doubt
    "balance": f"copysign(expm1(-abs(a - b)), a - b) if abs(a - b) > {TOLERANCE!r}"  # weights that tie cancel exactly
    f" or abs(a - b) > (a if a > b else b) * {SMALL_TOLERANCE!r} else 0.0",
    # On numbers.
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "div": "a / b if b != 0.0 else nan",
    "pow": "(p := a * a if b == 2.0 else c_pow(a, b)) + (p * 0.0 + a * 0.0 + b * 0.0)",
    "abs": "abs(a)",
    "sqrt": "sqrt(a) if a >= 0.0 else nan",
    "log": "c_log(a) if a > 0.0 else nan",
    "exp": "c_exp(a) if a < 709.78 else nan",
    "sin": "c_sin(a)",
    "cos": "c_cos(a)",
    "floor": "floor(a) + a * 0.0",
    "finite": "a + a * 0.0",
    "least": "a if a < b or a != a else b",
    "greatest": "a if a > b or a != a else b",
    "fmin": "a if a < b or b != b else b",
    "fmax": "a if a > b or b != b else b",
    "lt": "1.0 if a < b else 0.0",
    "le": "1.0 if a <= b else 0.0",
    "missing": "0.0 if a == a else 1.0",
    "select": "b if a != 0.0 else c",
    "pick": "a[int(b)]",  # one of a routine's several results
    # Shapes. The operands after the first are constants.
    "rise": "0.0 if a <= b else 1.0 if a >= c else (a - b) / (c - b)",
    "fall": "0.0 if a >= b else 1.0 if a <= c else (a - b) / (c - b)",
    "trapezoid": "0.0 if a <= b or a >= e else (a - b) / (c - b) if a < c else 1.0 if a <= d else (a - e) / (d - e)",
    "gaussian": "exp((z := (a - b) / c) * z * -0.5)",
    "sigmoid": "0.0 if (b - a) * c > 709.0 else 1.0 / (1.0 + exp((b - a) * c))",
    "bell": "1.0 if (z := abs((a - b) / c)) == 0.0"
    " else 0.0 if (y := 2.0 * d * log(z)) > 709.0 else 1.0 / (1.0 + exp(y))",
    "whole_bell": "1.0 / (1.0 + (q if (q := (z := (a - b) / c) * z) == 0.0 or d == 1.0 else q * q if d == 2.0"
    " else q * q * q if d == 3.0 else q * q * (q * q)))",  # for a slope of 1, 2, 3 or 4
    "spike": "exp(abs((a - b) / c) * -10.0)",
    "concave": "1.0 if (c - a) / (c - b) <= 0.0 else 1.0 / (1.0 + (c - a) / (c - b))",
    "arc": "sqrt(a * (2.0 - a))",
    "spline": "2.0 * a * a if a <= 0.5 else 1.0 - 2.0 * (1.0 - a) * (1.0 - a)",
}


def _never_raising(function: Callable[..., float]) -> Callable[..., float]:
    def call(*operands: float) -> float:
        try:
            return function(*operands)
        except OverflowError:
            return math.inf
        except ValueError:
            return math.nan

    return call


C_FUNCTIONS = "exp", "log", "pow", "sin", "cos"
FROM_C = {f"c_{name}": _never_raising(getattr(math, name)) for name in C_FUNCTIONS}
"""Every back end calls the C library for these, since a user's formula can magnify a difference in the last digit."""
FUNCTIONS: dict[str, Any] = {
    **{name: getattr(math, name) for name in ("copysign", "exp", "expm1", "inf", "log", "log1p", "nan", "sqrt")},
    "floor": lambda x: x // 1.0,
    "power": FROM_C["c_pow"],
    **FROM_C,
}
"""The names that the primitives use."""


def as_lambda(primitive: str) -> str:
    names = compile(PRIMITIVES[primitive], primitive, "eval").co_names
    return f"lambda {', '.join(name for name in OPERANDS if name in names)}: {PRIMITIVES[primitive]}"


@cache
def scalar_function(primitive: str) -> Callable[..., float]:
    function: Callable[..., float] = eval(as_lambda(primitive), dict(FUNCTIONS))
    function.__name__ = primitive
    return function


Numbers: TypeAlias = Sequence[float]
Indexes: TypeAlias = Sequence[int]
Work: TypeAlias = list[float]


class Routine(ABC):
    """An operation with loops. It must be hashable.

    Its function takes a `Work` list that begins with the operands, then their count, then its `tables`. It keeps to the
    part of Python that `native.translating` describes, and stays within its lists whatever numbers the operands are.
    """

    several: ClassVar[bool] = False
    """Whether its results are what it leaves in the list, each for a `pick`, and not what it returns."""

    @property
    @abstractmethod
    def function(self) -> Callable[..., float]: ...

    @property
    @abstractmethod
    def tables(self) -> tuple[float | Numbers | Indexes, ...]: ...

    @property
    def spare(self) -> int:
        """How much room it needs after the operands. That holds whatever an earlier call left there."""
        return 0

    @property
    def turns(self) -> int:
        """About how many turns its loops take, beyond one for each operand."""
        return self.spare

    def scalar(self, *operands: float) -> Any:
        work = [*operands, *[0.0] * self.spare]
        result = self.function(work, len(operands), *self.tables)
        return work if self.several else result


def last_not_above(ordered: Numbers, low: int, high: int, x: float) -> int:
    """For routines: the last index from `low`, and before `high`, whose number is at most x; or else `low`."""
    span = high - low
    while span > 1:  # the number of turns does not depend on x, so the processor foresees it
        middle, span = low + span // 2, span - span // 2
        low = middle if ordered[middle] <= x else low
    return low
