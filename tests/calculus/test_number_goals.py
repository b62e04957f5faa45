"""A number goal's value and certainty, and strengths that are very small. All rules are synthetic."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow

DOSES = hedgerow.loads("""input a: yes/no input b: yes/no input weight: number goal dose: number unit "mg"
first match
  rule one: if a then dose = 10
  rule two: if b then dose = 20 cf 0.9
  otherwise dose = weight / 2
end""")
pytestmark = pytest.mark.usefixtures("eager")
TENTHS = st.integers(0, 10)


def every_way(book, case, goal):
    """A goal's value for a case and in a table, each both interpreted and as machine code."""
    table = {name: [answer] for name, answer in case.items()}
    fresh = hedgerow.loads(book.text)
    values = [fresh.run(case).value(goal), *(book.run(case).value(goal) for _ in range(3))]
    cells = [own.run_table(table)[goal][0] for own in (fresh, book, book)]
    ways = [math.nan if value is None else value for value in (*values, *cells)]
    assert ways == pytest.approx([ways[0]] * 7, rel=1e-9, abs=0, nan_ok=True)
    return values[-1]


@given(TENTHS, TENTHS)
def test_a_list_gives_the_dose_of_its_first_strongest_rule(a, b):
    hundredths = [10 * a, 9 * min(b, 10 - a), 10 * min(10 - a, 10 - b)]
    case = {"a": a / 10, "b": b / 10, "weight": 70}
    assert every_way(DOSES, case, "dose") == [10, 20, 35][hundredths.index(max(hundredths))]
    assert DOSES.run(case).certainty("dose") == pytest.approx(max(hundredths) / 100)


def test_only_the_formula_that_counts_is_needed():
    session = DOSES.consult({"a": 0.7, "b": "no"})
    assert (session.question, session.result.value("dose"), session.result.settled("dose")) == (None, 10, True)
    session = DOSES.consult({"a": 0.3, "b": "no"})
    assert (session.question.name, session.result.value("dose")) == ("weight", None)


def test_a_doubtful_number_says_so():
    assert repr(DOSES.run({"a": 1})) == "dose: 10 mg"
    assert repr(DOSES.run({"a": 0.7, "b": 0})) == "dose: 10 mg, with certainty 0.70"
    (tie,) = DOSES.run({"a": 0.5, "b": 0, "weight": 70}).conclusions()
    assert tie.remark == "a tie with otherwise, and the earlier rule counts"
    assert tie.as_json()["certainty"] == 0.5


def test_combine_mean_still_blends():
    book = hedgerow.loads(DOSES.text.replace('"mg"', '"mg" combine mean'))
    assert book.run({"a": 0.8, "b": 0, "weight": 40}).value("dose") == pytest.approx(12)


TAILS = hedgerow.loads("""input x: number term a = gaussian(0, 1) term b = gaussian(60, 1)
goal y: number combine mean goal side: one of left, right
rule l: if x is a then y = 0 and side is left
rule r: if x is b then y = 1 and side is right""")


@given(st.floats(25, 35))
def test_tails_weigh_as_they_do_on_paper(x):
    lead = ((x - 60) ** 2 - x**2) / 2
    assert every_way(TAILS, {"x": x}, "y") == pytest.approx(1 / (1 + math.exp(min(lead, 700))), abs=1e-9)
    assert TAILS.run({"x": x}).value("side") == ("left" if lead >= -1e-9 else "right")


def test_an_unknown_beside_a_tail_is_not_settled():
    book = hedgerow.loads("""input x: number term a = gaussian(0, 1) term b = gaussian(20, 1) input p: yes/no
    set and = product goal y: number combine mean rule 1: if x is a then y = 0 rule 2: if x is b and p then y = 100""")
    assert book.run({"x": 10}).value("y") is None
    assert book.run({"x": 10, "p": True}).value("y") == pytest.approx(50)


def test_not_keeps_the_tail_of_a_sigmoid():
    book = hedgerow.loads("input x: number term high = sigmoid(0, 1) goal g rule r: if x is not high then g")
    assert book.run({"x": 100}).certainty("g") == pytest.approx(math.exp(-100), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "premise",
    [
        "p",
        "somewhat p",
        "rest is some",
        "rest is smooth",
        "rest is somewhat some and x is near",
        "not nearly",
        "cancelled",
    ],
)
def test_rounding_noise_fires_nothing(premise):
    book = hedgerow.loads(f"""input p: yes/no input nearly: yes/no input q: yes/no
    input x: number term near = gaussian(0, 1)
    let rest = 1 - x - 0.3 term some = ramp(0, 1) term smooth = s(0, 1)
    rule 1: if q then cancelled rule 2: if not q then not cancelled cf 0.5
    goal dose: number rule d: if {premise} then dose = 5""")
    case = {"p": 1 - 0.7 - 0.3, "nearly": 0.7 + 0.2 + 0.1, "q": 1 / 3, "x": 0.7}
    assert every_way(book, case, "dose") is None


@pytest.mark.parametrize("x", [6, 8, 11, 16, 21])
@pytest.mark.parametrize("implication", ["min", "product"])
def test_the_centroid_of_faint_terms(x, implication):
    book = hedgerow.loads(f"""input x: number term a = gaussian(0, 1) term b = gaussian(-0.05, 1)
    goal y: number 0..100 implication {implication} term low = gaussian(5, 1) term high = gaussian(70, 2)
    term top = gaussian(72, 1) term side = gaussian(43, 0.5)
    rule 1: if x is a then y is low and y is top and y is side cf 0.5 rule 2: if x is b then y is high""")
    ys, join = np.linspace(0, 100, 400_001), np.minimum if implication == "min" else np.multiply
    a, b = math.exp(-(x**2) / 2), math.exp(-((x + 0.05) ** 2) / 2)
    terms = (a, 5, 1), (b, 70, 2), (a, 72, 1), (a / 2, 43, 0.5)
    joined = np.max([join(level, np.exp(-(((ys - centre) / sd) ** 2) / 2)) for level, centre, sd in terms], axis=0)
    assert every_way(book, {"x": x}, "y") == pytest.approx(ys @ joined / joined.sum(), abs=2e-3)


@pytest.mark.parametrize(("combine", "expected"), [("min", (10, 0.01)), ("max", (100, 1))])
def test_a_weak_rule_borrows_no_certainty_from_one_that_lost(combine, expected):
    book = hedgerow.loads(f"input p: yes/no goal y: number combine {combine} rule r: if p then y = 10 fact y = 100")
    result, table = book.run({"p": 0.01}), book.run_table({"p": [0.01]})
    assert (result.value("y"), result.certainty("y")) == (table["y"][0], table["y_cf"][0]) == expected
    assert result.conclusions()[0].as_json()["certainty"] == expected[1]


OWING = hedgerow.loads("""input bill: number input paid: number input credit: number let left = bill - paid
goal owes goal even rule a: if bill - paid - credit > 0 then owes rule b: if left = credit then even""")


@given(st.integers(0, 10**11), st.integers(0, 999), st.integers(0, 1))
def test_sums_of_money_compare_to_the_cent(paid, credit, owed):
    case = {"bill": (paid + credit + owed) / 100, "paid": paid / 100, "credit": credit / 100}
    assert (every_way(OWING, case, "owes"), every_way(OWING, case, "even")) == (owed, 1 - owed)


@pytest.mark.parametrize("bounds", ["0..100000", "-500..3000", "-90000000..30", "5..1000000000"])
@pytest.mark.parametrize(("method", "expected"), [("centroid", 15), ("som", 10), ("mom", 15), ("lom", 20)])
def test_an_upright_edge_stays_upright_anywhere_in_the_range(bounds, method, expected):
    book = hedgerow.loads(f"""input p: yes/no goal y: number {bounds} defuzzify {method}
        term t = trapezoid(10, 10, 20, 20) rule r: if p then y is t""")
    assert every_way(book, {"p": 0.5}, "y") == pytest.approx(expected)


@pytest.mark.parametrize("formula", ["exp({})", "log({})", "{} ^ 1.7"])
def test_a_function_of_an_answer_equals_that_of_the_same_constant(formula):
    numbers = [tenths / 10 for tenths in range(1, 100)]
    sums = " + ".join(f"(x = {x}) * ({formula.format('x')} - {formula.format(x)})" for x in numbers)
    book = hedgerow.loads(f"input x: number goal g: number fact g = 1e15 * ({sums})")
    assert {book.run({"x": x}).value("g") for x in numbers * 2} == {0}
    assert {*(cell for _ in range(2) for cell in book.run_table({"x": numbers})["g"])} == {0}
