import operator
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow

ANGLE = """input angle: number 0..180 unit "degrees" goal kind: one of low, normal, high
rule a: if angle <= 20 then kind is low
rule b: if 20 < angle <= 65 then kind is normal
rule c: if angle > 65 then kind is high
rule d: if angle is unknown then kind is normal cf 0.7"""
SIGNS = {"above": operator.gt, "below": operator.lt, "at least": operator.ge, "at most": operator.le, "=": operator.eq}


def texts(rules, case, goal=None):
    return [found.text for found in hedgerow.loads(rules).run(case).flip(goal).flips]


def test_an_unknown_input_gets_the_limits_of_the_rules_and_not_samples():
    assert texts(ANGLE, {}) == [
        "angle at most 20 degrees (now unknown) would make it low",
        "angle above 65 degrees (now unknown) would make it high",
    ]


def test_a_stretch_that_ends_has_both_limits():
    assert texts(ANGLE, {"angle": 90}) == [
        "angle above 20 degrees and at most 65 degrees (now 90 degrees) would make it normal"
    ]


@pytest.mark.parametrize(("answer", "limit"), [(1, "1.5"), (1.25, "1.42"), (1.125, "1.415")])
def test_a_limit_that_does_not_end_is_rounded_outwards_to_the_precision_of_the_answer(answer, limit):
    (text,) = texts("input x: number 0..10 goal g rule r: if x ^ 2 > 2 then g", {"x": answer})
    assert text.startswith(f"x at least {limit} ")


def test_a_tie_is_never_offered():
    rules = """input x: number 0..10 term low = ramp(10, 0) term high = ramp(0, 10) goal g: one of a, b
    rule r: if x is low then g is a  rule s: if x is high then g is b"""
    assert texts(rules, {"x": 8}) == ["x below 5 (now 8) would make it a"]
    assert str(hedgerow.loads(rules).run({"x": 5}).flip()).startswith("g is a tie")
    rules = "input p: yes/no input q: yes/no goal g: one of a, b rule r: if p then g is a rule s: if q then g is b"
    assert texts(rules, {"p": 0, "q": 1}) == ["q = no (now yes) would leave it without a value"]


def test_evidence_that_just_cancels_is_passed_over():
    rules = """input x: number 0..10 term high = ramp(0, 10) goal g
    rule r: if x is high then g cf 0.8  rule s: if x >= 0 then not g cf 0.4"""
    assert texts(rules, {"x": 9}) == ["x below 5 (now 9) would make it opposed"]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 99), min_size=4, max_size=4), st.integers(0, 100), st.sampled_from(["<", "<="]))
def test_every_answer_within_the_stated_limits_gives_the_stated_outcome(numbers, answer, sign):
    a, b, c, d = numbers
    book = hedgerow.loads(f"""input x: number 0..100 term t = triangle({c - 9}, {c}, {c + 20}) goal g: one of p, q, r
    rule one: if {a} {sign} x < {a + b} then g is p cf 0.5  rule two: if x is t then g is q
    rule three: if 3 * x > {d} then g is r cf 0.25""")
    for found in book.run({"x": answer}).flip().flips:
        limits = re.findall(r"(above|below|at least|at most|=) ([\d.]+)", found.text)
        assert limits
        for x in (x / 2 for x in range(201) if all(SIGNS[word](x / 2, float(limit)) for word, limit in limits)):
            assert (book.run({"x": x}).value("g") or "without a value") == found.outcome
