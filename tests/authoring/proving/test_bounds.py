"""Proofs rest on bounds, so each is checked against what its primitive really gives."""

import math
import random

import pytest

from hedgerow.authoring.checks.boxes import Budget
from hedgerow.authoring.proving.bounds import NOTHING, bounds_of, exactly, join
from hedgerow.authoring.proving.narrowing import operands_for
from hedgerow.calculus.program.primitives import PRIMITIVES, scalar_function

NUMBERS = (0.0, 1.0, -1.0, 2.0, 3.0, 0.5, -0.5, 7.25, -40.0, 800.0, 1e-200, 1e200, math.inf, -math.inf, math.nan)
DEGREES = (0.0, 1.0, 0.5, 0.25, 0.7, 1e-13, 1e-9, 1 - 1e-13)
OPERANDS = {
    **dict.fromkeys(("probsum", "doubt"), (DEGREES, DEGREES)),
    **dict.fromkeys(("weight", "spline", "arc"), (DEGREES,)),
    **{name: (DEGREES, DEGREES) for name in PRIMITIVES if name.endswith(("_and", "_or"))},
    **dict.fromkeys(("rise", "gaussian", "sigmoid", "spike", "concave"), (NUMBERS, (1.0,), (4.0,))),
    **{name: (DEGREES, DEGREES) for name in PRIMITIVES if name.endswith(("_and", "_or"))},
    "arc": (DEGREES,),
    "joint_weight": (DEGREES[2:], DEGREES),
    "balance": ((*DEGREES, 5.0, math.inf),) * 2,
    "hedge": (DEGREES, (0.5, 2.0, 3.0, 1.7)),
    "cut": (NUMBERS, (0.2,)),
    "fall": (NUMBERS, (4.0,), (1.0,)),
    "trapezoid": (NUMBERS, (-1.0,), (0.5,), (2.0,), (8.0,)),
    "bell": (NUMBERS, (1.0,), (2.0,), (1.5,)),
    "whole_bell": (NUMBERS, (1.0,), (2.0,), (3.0,)),
}


@pytest.mark.parametrize("name", sorted(PRIMITIVES.keys() - {"pick", "lt"}))
def test_bounds_hold_every_result_and_narrowing_keeps_its_operands(name):
    chance, function = random.Random(name), scalar_function(name)
    pools = OPERANDS.get(name) or (NUMBERS,) * function.__code__.co_argcount
    for _ in range(150):
        numbers = [chance.choice(pool) for pool in pools]
        operands = []
        for number, pool in zip(numbers, pools, strict=True):
            bounds = NOTHING
            for member in (number, *chance.choices(pool, k=chance.randrange(3))):
                bounds = join(bounds, exactly(member))
            operands.append(bounds)
        result = function(*numbers)
        assert bounds_of(name, operands).holds(result), (numbers, operands)
        narrowed = operands_for(name, operands, exactly(result), Budget(10**6))
        assert all(bounds.holds(x) for bounds, x in zip(narrowed, numbers, strict=True)), (numbers, operands)
