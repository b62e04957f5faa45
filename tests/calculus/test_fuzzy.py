"""Shapes, connectives, hedges and the joining of terms, each beside its formula. All rules are synthetic."""

import math
from functools import reduce
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.calculus.inverses import above
from hedgerow.calculus.shapes import SHAPES, Shape, height

from ..inference.reference import ANDS, ORS, defuzzified, shape_at

pytestmark = pytest.mark.usefixtures("eager")
EXAMPLES = [
    ("triangle", (1, 4, 6)),
    ("trapezoid", (3, 3, 5, 12)),
    ("ramp", (7, 2)),
    ("points", (1, 0.2, 3, 0.9, 5, 0.1, 8, 0.6, 9, 0)),
    ("gaussian", (6, 0.7)),
    ("gaussian2", (3, 0.5, 5, 1.5)),
    ("gaussian2", (6, 1, 4, 2)),
    ("sigmoid", (7, 3)),
    ("sigmoid_product", (3, 4, 6, -2)),
    ("sigmoid_product", (3, 4, 6, 2)),
    ("sigmoid_difference", (3, 5, 7, 5)),
    ("sigmoid_difference", (4, 1, 6, 6)),
    ("sigmoid_difference", (4, 2, 6, -3)),
    ("sigmoid_excess", (4, 1, 6, 6)),
    ("bell", (2, 1.5, 2)),
    ("bell", (8, 1, 1.3)),
    ("spike", (5, 4)),
    ("concave", (4, 6)),
    ("concave", (3, 1)),
    ("s", (2, 8)),
    ("z", (1, 5)),
    ("pi", (1, 3, 4, 8)),
    ("cosine", (6, 5)),
    ("arc", (9, 3)),
    ("semiellipse", (2, 6)),
]
DEGREES = st.sampled_from([0, 0.1, 0.25, 0.5, 0.5, 0.75, 0.9, 1])


def values(book, case, goal):
    """Interpreted and compiled, alone and in a table."""
    table = {name: [answer] for name, answer in case.items()}
    found = [book.run(case).value(goal) for _ in range(3)] + [book.run_table(table)[goal][0] for _ in range(2)]
    return [math.nan if value is None else value for value in found]


def test_every_shape_has_an_example():
    assert {kind for kind, _ in EXAMPLES} == SHAPES.keys() - {"singleton"}


@pytest.mark.parametrize(("kind", "numbers"), EXAMPLES)
def test_a_shape_follows_its_formula_and_its_inverse_follows_it(kind, numbers):
    book = hedgerow.loads(f"input x: number term t = {kind}{numbers} goal g rule 1: if x is t then g")
    xs = np.linspace(-3.01, 13.01, 200)
    truth = shape_at(kind, numbers, xs)
    for _ in range(2):
        assert book.run_table({"x": xs})["g"] == pytest.approx(truth, abs=1e-12)
    assert book.run({}).range("g") == (0, 1)
    for level in (1e-6, 0.013, 0.41, 0.93):
        spans = above(Shape(kind, numbers), level)
        assert [any(low <= x <= high for low, high in spans) for x in xs] == list(truth > level)


def test_a_difference_of_sigmoids_keeps_both_tails():
    shape = Shape("sigmoid_difference", (-1, 2, 1, 2))
    assert height(shape, 40) == pytest.approx(height(shape, -40), rel=1e-12, abs=0) != 0


@pytest.mark.parametrize("shape", ["singleton(0.3)", "triangle(0.3, 0.3, 0.3)", "trapezoid(0.3, 0.3, 0.3, 0.3)"])
def test_a_singleton_holds_for_an_equal_number(shape):
    book = hedgerow.loads(f"input x: number term t = {shape} goal g rule 1: if x is t then g")
    assert [book.run({"x": x}).certainty("g") for x in (0.3, 0.1 + 0.2, 0.3000001)] == [1, 1, 0]


CONNECTIVES = {
    name: hedgerow.loads(f"""set and = {name} set or = {other} input a: yes/no input b: yes/no input c: yes/no
    goal all goal any rule 1: if a and b and c then all rule 2: if a or b or c then any""")
    for name, other in zip(ANDS, ORS, strict=False)
}


@given(st.sampled_from(list(zip(ANDS, ORS, strict=False))), DEGREES, DEGREES, DEGREES)
def test_a_connective_follows_its_formula_within_the_range_that_an_unknown_leaves(names, a, b, c):
    book = CONNECTIVES[names[0]]
    whole, partial = book.run({"a": a, "b": b, "c": c}), book.run({"a": a, "c": c})
    for goal, join in ("all", ANDS[names[0]]), ("any", ORS[names[1]]):
        assert whole.certainty(goal) == pytest.approx(reduce(join, (a, b, c)), abs=1e-12)
        low, high = partial.range(goal)
        assert low - 1e-12 <= whole.certainty(goal) <= high + 1e-12


@pytest.mark.parametrize("name", ANDS)
def test_a_tail_passes_through_any_and_with_a_certainty(name):
    book = hedgerow.loads(f"""set and = {name} input x: number term t = gaussian(0, 1) input p: yes/no
    goal g rule 1: if x is t and p then g""")
    assert book.run({"x": 12, "p": 1}).certainty("g") == pytest.approx(math.exp(-72), rel=1e-9, abs=0)


def test_a_contrast_and_its_inverse():
    book = hedgerow.loads("""hedge sharply = contrast 2 hedge dimly = contrast 0.5 input p: yes/no goal g goal same
    rule 1: if sharply p then g rule 2: if dimly sharply p then same""")
    for p, sharp in (0, 0), (0.2, 0.08), (0.5, 0.5), (0.9, 0.98), (1, 1):
        result = book.run({"p": p})
        assert (result.certainty("g"), result.certainty("same")) == pytest.approx((sharp, p))
    assert "0.98 = 1 − (2 × (1 − 0.90))² / 2" in repr(book.run({"p": 0.9}).how("g"))


def joined_book(options, conclusions, shapes):
    inputs = "".join(f"input p{index}: yes/no\n" for index in range(len(conclusions)))
    terms = "".join(f"term t{index} = {kind}({', '.join(map(str, x))})\n" for index, (kind, x) in enumerate(shapes))
    rules = "".join(f"rule {index}: if p{index} then y is {words}\n" for index, words in enumerate(conclusions))
    return hedgerow.loads(f"{inputs}goal y: number {options}\n{terms}{rules}")


@pytest.mark.parametrize("method", ["centroid", "bisector"])
@pytest.mark.parametrize("accumulation", ORS)
def test_any_joining_agrees_with_a_fine_grid(accumulation, method):
    random = Random(accumulation + method)
    for implication in random.sample(list(ANDS), 3):
        shapes = random.sample(EXAMPLES, 3)
        used = [(random.choice(["", "", "not ", "very ", "not somewhat "]), random.randrange(3)) for _ in range(4)]
        options = f"0..10 implication {implication} accumulate {accumulation} defuzzify {method}"
        book = joined_book(options, [f"{hedges}t{term}" for hedges, term in used], shapes)
        levels = [1, *(random.choice([0, 1 / 3, random.random(), random.random()]) for _ in range(3))]
        parts = [(shapes[term], hedges.split(), level) for (hedges, term), level in zip(used, levels, strict=True)]
        truth = defuzzified(parts, (0, 10), implication, accumulation, method, 400_000)
        case = {f"p{index}": level for index, level in enumerate(levels)}
        assert values(book, case, "y") == pytest.approx([truth] * 5, abs=2e-4), (options, shapes, used, levels)


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("seed", range(4))
def test_many_overlapping_curves_agree_with_a_fine_grid(seed, implication):
    random = Random(seed)
    shapes = [*random.sample(EXAMPLES, 7), ("bell", (random.uniform(2, 8), 2, 8))]
    book = joined_book(f"0..10 implication {implication}", [f"t{index}" for index in range(8)], shapes)
    for _ in range(3):
        levels = [random.choice([0, 1, 1e-3, random.random(), random.random()]) for _ in shapes]
        parts = [(shape, [], level) for shape, level in zip(shapes, levels, strict=True)]
        truth = defuzzified(parts, (0, 10), implication, "max", "centroid", 100_000)
        case = {f"p{index}": level for index, level in enumerate(levels)}
        assert values(book, case, "y") == pytest.approx([truth] * 5, abs=1e-4)


def test_a_wave_that_five_points_seem_to_describe_has_its_documented_accuracy():
    shapes, levels = [("gaussian", (7, 0.2)), ("cosine", (6, 5)), ("concave", (3, 1))], (6e-9, 1 / 3, 0.0014)
    book = joined_book("0..10 implication product accumulate sum", ["t0", "t1", "t2"], shapes)
    parts = [(shape, [], level) for shape, level in zip(shapes, levels, strict=True)]
    truth = defuzzified(parts, (0, 10), "product", "sum", "centroid", 100_000)
    assert values(book, dict(zip(book.inputs, levels, strict=True)), "y") == pytest.approx([truth] * 5, abs=3e-4)


def test_a_curve_that_is_nearly_flat_is_highest_at_its_end():
    book = joined_book("-4..6 implication product defuzzify som_abs", ["t0"], [("sigmoid", (-5, 2))])
    assert values(book, {"p0": 0.9975}, "y") == pytest.approx([6] * 5, abs=0.02)


@pytest.mark.parametrize("method", ["centroid", "bisector"])
def test_a_drastic_implication_leaves_area_only_under_a_plateau(method):
    shapes = [("triangle", (1, 4, 6)), ("cosine", (6, 5)), ("trapezoid", (6, 7, 8, 10))]
    book = joined_book(f"0..10 implication drastic defuzzify {method}", ["t0", "t1", "t2"], shapes)
    assert np.isnan(values(book, {"p0": 0.1, "p1": 0.8, "p2": 0}, "y")).all()
    assert values(book, {"p0": 0.1, "p1": 0.8, "p2": 0.5}, "y") == pytest.approx([7.5] * 5, abs=3e-4)


def test_a_product_with_a_sigmoid_of_hardly_any_slope():
    book = joined_book("0..10", ["t0"], [("sigmoid_product", (0, 1e-320, 4, -1))])
    truth = defuzzified([(("sigmoid", (4, -1)), [], 1)], (0, 10), "min", "max", "centroid", 100_000)
    assert values(book, {"p0": 1}, "y") == pytest.approx([truth] * 5, abs=1e-4)


TWO = [("triangle", (-8, -6, -2)), ("trapezoid", (-4, -1, 3, 5))]


@pytest.mark.parametrize(
    ("options", "levels", "value"),
    [
        ("accumulate sum defuzzify som", (0.5, 0.5), -2.5),
        ("accumulate sum defuzzify mom", (0.1, 0.2), -2.9),
        ("accumulate sum defuzzify lom", (0.1, 0.2), -2.4),
        ("accumulate probsum defuzzify mom", (1, 0.2), -6),
        ("accumulate bounded defuzzify mom", (1, 1), 1),
        ("defuzzify som_abs", (0.5, 0.2), -4),
        ("defuzzify som_abs", (0.5, 0.5), 0),
        ("defuzzify lom_abs", (0.5, 0.5), -7),
        ("defuzzify lom_abs", (0.2, 0.5), 4),
    ],
)
def test_the_maxima_of_any_outline(options, levels, value):
    book = joined_book(f"-10..10 {options}", ["t0", "t1"], TWO)
    assert values(book, {"p0": levels[0], "p1": levels[1]}, "y") == pytest.approx([value] * 5, abs=1e-6)


def test_the_bisector_of_two_equal_areas_is_midway_between_them():
    book = joined_book("0..10 defuzzify bisector", ["t0", "t1"], [("triangle", (0, 1, 2)), ("triangle", (6, 7, 8))])
    assert values(book, {"p0": 0.4, "p1": 0.4}, "y") == pytest.approx([4] * 5, abs=1e-6)


@pytest.mark.parametrize("level", [0.75, 0.5, 1, 1e-9])
def test_the_bisector_of_two_equal_areas_that_touch(level):
    shapes = [("triangle", (0, 5, 10)), ("triangle", (10, 15, 20))]
    book = joined_book("0..20 defuzzify bisector", ["t0", "t1"], shapes)
    assert values(book, {"p0": level, "p1": level}, "y") == pytest.approx([10] * 5, abs=1e-4)


def test_a_faint_strength_still_has_its_centroid():
    book = hedgerow.loads("""input x: number term t = gaussian(0, 1)
    goal y: number 0..10 accumulate probsum term u = gaussian(1, 0.2) rule 1: if x is t then y is u""")
    truth = defuzzified([(("gaussian", (1, 0.2)), [], math.exp(-200))], (0, 10), "min", "probsum", "centroid", 400_000)
    assert values(book, {"x": 20}, "y") == pytest.approx([truth] * 5, abs=1e-4)


POINTS = [("singleton", (2,)), ("triangle", (2, 2, 2)), ("singleton", (8,))]


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("", (0.6 * 2 + 0.3 * 8) / 0.9),
        ("accumulate sum", (1.1 * 2 + 0.3 * 8) / 1.4),
        ("accumulate bounded", (2 + 0.3 * 8) / 1.3),
        ("0..5", 2),
        ("0..10 defuzzify bisector", 2),
        ("0..10 defuzzify lom", 2),
        ("0..10 accumulate sum defuzzify mom", 2),
    ],
)
def test_singletons_at_one_place_are_accumulated(options, value):
    book = joined_book(options, ["t0", "t1", "t2"], POINTS)
    assert values(book, {"p0": 0.5, "p1": 0.6, "p2": 0.3}, "y") == pytest.approx([value] * 5, abs=1e-9)
    assert book.run({"p0": 0, "p1": 0, "p2": 0}).value("y") is None


def test_a_singleton_counts_only_where_no_wider_term_fires():
    book = joined_book("0..10", ["t0", "t1"], [("singleton", (2,)), ("triangle", (6, 7, 8))])
    assert [book.run({"p0": 1, "p1": p}).value("y") for p in (0.1, 0)] == pytest.approx([7, 2])


@pytest.mark.parametrize("shape", [x for x in EXAMPLES if x[0] in ("ramp", "sigmoid", "concave", "s", "z", "arc")])
def test_tsukamoto_gives_the_place_at_which_a_term_has_the_strength(shape):
    book = joined_book("defuzzify tsukamoto", ["t0", "t0"], [shape])
    low, high = (book.run({"p0": level, "p1": 0}).value("y") for level in (0.2, 0.7))
    assert shape_at(*shape, np.array([low, high])) == pytest.approx([0.2, 0.7])
    assert values(book, {"p0": 0.2, "p1": 0.7}, "y") == pytest.approx([(0.2 * low + 0.7 * high) / 0.9] * 5)
    assert not book.run({"p0": 0.2}).settled("y")


@pytest.mark.parametrize("shape", [x for x in EXAMPLES if x[0] in ("sigmoid", "s", "z", "arc")])
def test_tsukamoto_has_no_value_where_strengths_add_up_past_a_curve(shape):
    book = joined_book("accumulate sum defuzzify tsukamoto", ["t0", "t0"], [shape])
    assert np.isnan(values(book, {"p0": 0.8, "p1": 0.8}, "y")).all()


def test_the_default_of_a_goal_with_terms_may_lie_outside_their_range():
    assert values(joined_book("5..10 default 0", ["t0"], [("ramp", (5, 10))]), {"p0": 0}, "y") == [0] * 5


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("goal y: number defuzzify tsukamoto term t = triangle(0, 1, 2) rule 1: if p then y is t", "bad-shape"),
        ("goal y: number defuzzify tsukamoto term t = ramp(0, 1) rule 1: if p then y is not t", "bad-shape"),
        ("goal y: number term t = singleton(1) rule 1: if p then y is not t", "missing-range"),
        ("goal y: number 0..1 term t = ramp(0, 1) rule 1: if p then y is vrey t", "unknown-hedge"),
        ("goal y: number 0..1 term t = ramp(0, 1) rule 1: if p then not y is t", "against-number"),
        ("goal y: number accumulate sum rule 1: if p then y = 1", "bad-option"),
        ("goal y: number 5..9 default 0 rule 1: if p then y = 6", "bad-option"),
        ("goal y: number 5..9 default 0", "bad-option"),
        ("goal y: one of a, b rule 1: if p then y is very a", "wrong-type"),
        ("set and = einstein goal y rule 1: if p and y then y", "cycle"),
    ],
)
def test_mistakes(text, code):
    with pytest.raises(hedgerow.RuleError) as caught:
        hedgerow.loads("input p: yes/no " + text)
    assert [problem.code for problem in caught.value.diagnostics] == [code]


@pytest.mark.parametrize(
    ("options", "shapes", "conclusions", "words"),
    [
        (
            "-10..10 accumulate probsum defuzzify bisector",
            TWO,
            ["very t0", "not t1"],
            "the bisector of very t0 clipped at 0.20 and not t1 clipped at 0.60, joined by the probabilistic sum",
        ),
        ("", POINTS, ["t0", "t2"], "6.5 = (0.20 × 2 + 0.60 × 8) / (0.20 + 0.60), from t0 and t2"),
        ("defuzzify tsukamoto", [("ramp", (0, 10))], ["t0", "t0"], "5 = (0.20 × 2 + 0.60 × 6) / (0.20 + 0.60)"),
    ],
)
def test_explanations_formatting_and_checks(options, shapes, conclusions, words, cli, tmp_path):
    book = joined_book(options, conclusions, shapes)
    result = book.run({"p0": 0.2, "p1": 0.6})
    assert words in " ".join(repr(result.how("y")).split())
    (path := tmp_path / "joined.rules").write_text(book.text)
    assert cli("fmt", path).status == (checked := cli("check", path)).status == 0
    assert shapes is TWO or "uncovered-range" not in checked.out + checked.err
    assert hedgerow.load(path).run({"p0": 0.2, "p1": 0.6}).value("y") == result.value("y")


def test_a_connective_shows_its_arithmetic():
    shown = repr(CONNECTIVES["bounded"].run({"a": 0.9, "b": 0.8, "c": 0.5}).how("all"))
    assert "0.20 = max(0, 0.70 + 0.50 − 1)" in shown


def test_hedged_terms_with_variables_count_each_rule_at_its_strongest_binding():
    book = hedgerow.loads("""input takes(?drug): yes/no default no open
    goal risk: number 0..10 accumulate sum term high = ramp(2, 9)
    fact strong(a) fact strong(b) cf 0.5
    rule 1: if takes(?drug) and strong(?drug) then risk is very high and risk is not high cf 0.5""")
    parts = [(("ramp", (2, 9)), ["very"], 0.6), (("ramp", (2, 9)), ["not"], 0.3)]
    truth = defuzzified(parts, (0, 10), "min", "sum", "centroid", 100_000)
    for extra in range(4):  # a new drug each time, so that later cases are joined
        case = {"takes(a)": 0.6, "takes(b)": 1, f'takes("other {extra}")': 1}
        assert book.run(case).value("risk") == pytest.approx(truth, abs=2e-4)
