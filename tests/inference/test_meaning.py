"""The meaning of each piece of the language, on rulebases small enough to work out by hand."""

import math

import numpy as np
import pytest

import hedgerow

INPUTS = """
input p: yes/no  input q: yes/no  input r: yes/no
input colour: one of red, green, "sky blue"
input x: number 0..10  term low = ramp(6, 2)
input y: number
"""


def run(rules, **case):
    return hedgerow.loads(INPUTS + rules).run(case)


def triple(result, statement="g"):
    return result.certainty(statement), *result.range(statement)


@pytest.mark.parametrize(
    ("condition", "case", "expected"),
    [
        ("p and q", {"p": 0.3, "q": 0.8}, 0.3),
        ("p or q", {"p": 0.3, "q": 0.8}, 0.8),
        ("p or q and r", {"p": 0.5, "q": 1, "r": 0}, 0.5),
        ("not p and q", {"p": 0.3, "q": 0.5}, 0.5),
        ("p xor q", {"p": 0.3, "q": 0.8}, 0.7),
        ("p is no", {"p": 0.3}, 0.7),
        ("very p", {"p": 0.5}, 0.25),
        ("extremely p", {"p": 0.5}, 0.125),
        ("more or less p", {"p": 0.25}, 0.5),
        ("very very p", {"p": 0.5}, 0.0625),
        ("x is not very low", {"x": 4}, 0.75),
        ("at least 2 of (p, q, r)", {"p": 0.2, "q": 0.9, "r": 0.6}, 0.6),
        ('colour in (red, "sky blue")', {"colour": {"red": 0.2, "green": 0.9, "Sky Blue": 0.4}}, 0.4),
        ("2 < x <= 5", {"x": 5}, 1),
        ("1.2 - x >= 0.3", {"x": 0.9}, 1),
        ("1.2 - x < 0.3", {"x": 0.9}, 0),
        ("x <= 10", {}, 1),
        ("x + 3 * p >= 3", {"p": "yes"}, 1),
        ("p and q", {"p": 0}, 0),
        ("p", {}, (0, 0, 1)),
        ("not p", {}, (0, 0, 1)),
        ("p and q", {"p": 0.4}, (0, 0, 0.4)),
        ("p or q", {"p": 0.4}, (0.4, 0.4, 1)),
        ("x is low", {}, (0, 0, 1)),
        ("y > 0", {}, (0, 0, 1)),
        ("1 / x > 0", {"x": 0}, (0, 0, 1)),
        ("p is unknown", {}, (1, 0, 1)),
        ("p is unknown", {"p": 0}, 0),
    ],
)
def test_a_condition(condition, case, expected):
    expected = expected if isinstance(expected, tuple) else (expected,) * 3
    result = run(f"goal g rule 1: if {condition} then g", **case)
    assert triple(result) == pytest.approx(expected)
    assert result.settled("g") == (expected[1] == expected[2])


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("", 0),
        ("fact g cf 70", 0.7),
        ("fact g cf 0.6 fact g cf 40%", 0.76),
        ("fact g cf 0.8 fact not g cf 0.5", 0.6),
        ("fact g cf 0.5 fact g cf -0.8", -0.6),
        ("fact g fact not g cf 0.99", 1),
        ("fact g fact not g", 0),
        ("fact g cf 0.9 fact never g cf 0.7", 0.3),
        ("combine max fact g cf 0.6 fact g cf 0.4", 0.6),
        ("fact not h cf 0.5 rule 1: if not h then g", 1),
        ("set threshold = 0.2 fact h cf 0.2 rule 1: if h then g", 0),
        ("set and = product fact h cf 0.5 rule 1: if h and h then g", 0.25),
        ("set or = probsum fact h cf 0.5 rule 1: if h or h then g", 0.75),
        ("hedge utterly = power 4 fact h cf 0.5 rule 1: if utterly h then g", 0.0625),
        ("fact g cf 0.5 rule 1: if g then h rule 2: if h then g", 0.5),
        ("fact g cf 0.5 fact h cf 0.9 rule 1: if g then h rule 2: if h then g cf 0.8", 0.72),
    ],
)
def test_combining_rules(rules, expected):
    assert triple(run("goal g " + rules)) == pytest.approx((expected,) * 3)


def test_hundreds_of_strong_rules_do_not_saturate():
    assert run("goal g " + "fact g cf 0.9 " * 301 + "fact not g cf 0.9 " * 300).certainty("g") == pytest.approx(0.9)


def test_the_low_end_pairs_the_least_for_with_the_most_against():
    result = run("goal g fact g cf 0.5 rule 1: if p then g cf 0.6 rule 2: if q then not g cf 0.75")
    assert triple(result) == pytest.approx((0.5, -0.5, 0.8))


def test_a_choice():
    rules = "goal g: one of a, b rule 1: if p then g is a rule 2: if q then g is b cf 0.5"
    cases = [{"p": 0.5, "q": 1}, {"p": 0, "q": 0}, {"p": 0.9}, {"p": 0.4}]
    found = [(result.value("g"), result.settled("g")) for result in (run(rules, **case) for case in cases)]
    assert found == [("a", True), (None, True), ("a", True), ("a", False)]


@pytest.mark.parametrize(("skipping", "value"), [("", None), ("skipping unknown", "b")])
def test_an_unknown_premise_in_a_decision_list(skipping, value):
    rules = f"goal g: one of a, b first match {skipping} rule 1: if p then g is a otherwise g is b end"
    assert (run(rules).value("g"), run(rules).settled("g")) == (value, False)
    assert run(rules, p=0.3).ranked("g") == [("b", 0.7), ("a", 0.3)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2 + 3 * x ^ 2", 50),
        ("-x ^ 2", -16),
        ("2 ^ 3 ^ 2", 512),
        ("x - 1 - 1", 2),
        ("round(2.5) - round(-0.5)", 4),
        ("round(1.005, 2)", 1.01),
        ("abs(1 - x) + sqrt(x) + min(x, 7, 5) + max(x, 7)", 16),
        ("log(exp(x))", 4),
        ("10 * (x is low) + (x > 3)", 6),
        ("1 / (x - 4)", None),
        ("(0 - x) ^ 0.5", None),
        ("exp(200 * x)", None),
        ("log(x - 4)", None),
        ("min(1, y)", None),
    ],
)
def test_a_formula_on_a_case_and_on_a_table(formula, expected, eager):
    book = hedgerow.loads(f"input x: number term low = ramp(6, 2) input y: number goal g: number fact g = {formula}")
    assert [book.run({"x": 4}).value("g") for _ in range(3)] == [pytest.approx(expected)] * 3
    column = book.run_table({"x": [4.0], "y": [math.nan]})["g"]
    assert column[0] == pytest.approx(math.nan if expected is None else expected, nan_ok=True)


@pytest.mark.parametrize(
    ("options", "case", "expected"),
    [
        ("combine mean", {"p": 0.25, "q": 0.75}, 17.5),
        ("combine sum", {"p": 0.5, "q": 1}, 25),
        ("combine min", {"p": 0.1, "q": 1}, 10),
        ("combine max", {"p": 1, "q": 0}, 10),
        ("combine mean", {"p": 0, "q": 0}, None),
        ("combine sum", {"p": 0, "q": 0}, 0),
        ("combine sum default 3", {"p": 0, "q": 0}, 3),
        ("combine mean default 3", {"p": 0}, None),
        ("combine mean provisional", {"p": 1}, 10),
        ("0..25 combine sum", {"p": 1, "q": 1}, None),
    ],
)
def test_a_number_goal(options, case, expected):
    result = run(f"goal g: number {options} rule 1: if p then g = 10 rule 2: if q then g = 20", **case)
    assert (result.value("g"), result.settled("g")) == (pytest.approx(expected), len(case) == 2)


def test_a_provisional_value_is_passed_on_unsettled():
    rules = "infer n: number combine sum provisional rule 1: if p then n = 10 rule 2: if q then n = 20"
    assert triple(run(f"{rules} goal g rule 3: if n > 5 then g", p=1)) == (1, 0, 1)


ANSWERS = hedgerow.loads("""
    input p: yes/no default no  input x: number 0..10  input colour: one of red, green
    goal g  goal n: number  goal c
    rule 1: if p then g  fact n = x  rule 2: if colour is green then c""")


@pytest.mark.parametrize(
    ("key", "answer", "goal", "expected"),
    [
        *[("p", answer, "g", (1, True)) for answer in (True, 1, "YES", np.True_, np.int8(1))],
        *[("p", answer, "g", (0.5, True)) for answer in (0.5, "50%", "0.5", np.float32(0.5), np.float64(0.5))],
        *[("p", answer, "g", (0, False)) for answer in (None, math.nan, np.nan, "", "unknown")],
        *[("x", answer, "n", (3, True)) for answer in (3, 3.0, "3", " 3,0 ", np.int64(3), np.float64(3))],
        *[("colour", answer, "c", (1, True)) for answer in ("green", "GREEN", ["red", "green"], np.str_("green"))],
        ("colour", {"green": 0.25}, "c", (0.25, True)),
        ("X", 3, "n", (3, True)),
        ("x", 3, "g", (0, True)),
    ],
)
def test_an_answer_is_read_alike_on_the_first_run_and_the_hundredth(key, answer, goal, expected):
    results = [ANSWERS.run({key: answer}) for _ in range(100)]
    assert {(result.value(goal), result.settled(goal)) for result in results} == {expected}
    assert type(results[-1].value(goal)) is float


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": 10.5}, "`x`: 10.5 is outside its range, 0 to 10"),
        ({"x": -1}, "outside its range"),
        ({"x": 10**400}, "not a finite number"),
        ({"x": math.inf}, "not a finite number"),
        ({"x": True}, "True is not a number"),
        ({"x": [1]}, "is not a number"),
        ({"x": np.ones(2)}, "is not a number"),
        ({"p": 70}, "for a percentage write 70%"),
        ({"colour": "gren"}, "did you mean `green`"),
        ({"colour": 1.0}, "not one of its values"),
        ({"color": "red"}, "there is no input `color`; did you mean `colour`"),
        ({"g": 1}, "`g` is not an input"),
        ({"X": 2}, "`x` is given twice"),
    ],
)
def test_a_bad_answer_is_refused_even_after_many_good_ones(change, message):
    good = {"p": 1.0, "x": 1.0, "colour": "red"}
    for _ in range(100):
        ANSWERS.run(good)
    with pytest.raises(hedgerow.InputError, match=message):
        ANSWERS.run(good | change)
