"""Evidence for and against, beside exact fractions. The rules are synthetic."""

import math
from fractions import Fraction
from random import Random

import pytest

import hedgerow


@pytest.mark.parametrize(("pros", "cons"), [(1, 3), (3, 2), (10, 25), (60, 60)])
def test_weak_and_strong_rules_both_keep_their_digits(pros, cons, eager):
    rules = (f"input p{i}: yes/no rule {i}: if p{i} then {'not ' * (i >= pros)}g" for i in range(pros + cons))
    book, random = hedgerow.loads(f"goal g {' '.join(rules)}"), Random(pros)
    for draw in random.random, lambda: 1 - 10 ** -random.uniform(1, 11), lambda: 10 ** -random.uniform(3, 11):
        strengths = [draw() for _ in range(pros + cons)]
        pro, con = (math.prod(1 - Fraction(x) for x in side) for side in (strengths[:pros], strengths[pros:]))
        expected = pytest.approx(float((con - pro) / max(pro, con)), rel=1e-12, abs=0)
        assert book.run({f"p{i}": x for i, x in enumerate(strengths)}).certainty("g") == expected
        assert book.run_table({f"p{i}": [x] for i, x in enumerate(strengths)})["g"][0] == expected
