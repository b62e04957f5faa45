"""Figures from textbooks, and the same fuzzy systems in scikit-fuzzy."""

from functools import reduce
from operator import and_, or_
from pathlib import Path
from random import Random

import numpy as np
import pytest
import skfuzzy
from skfuzzy import control

import hedgerow

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_gold_and_silver():
    result = hedgerow.load(EXAMPLES / "investment.rules").run()
    assert result.certainty("invest(gold)") * 100 == pytest.approx(37.5)
    assert result.certainty("invest(silver)") * 100 == pytest.approx(11.65)


def test_the_organism_in_a_burn_patient():
    patient = {"specimen": "blood", "burns": "serious", "immunocompromised": "yes"}
    organism = {"stain(o1)": "negative", "shape(o1)": "rod", "aerobic(o1)": "yes"}
    result = hedgerow.load(EXAMPLES / "bacteremia.rules").run(patient | organism)
    assert result.ranked("identity(o1)") == [("enterobacteriaceae", 0.8), ("pseudomonas", pytest.approx(0.76))]


def test_the_volatile_stock():
    stock = {"high_tech": 0.9, "in_demand": 0.6, "new_issue": 0.8, "heavily_traded": 0.3}
    assert hedgerow.load(EXAMPLES / "volatility.rules").run(stock).certainty("volatile") == pytest.approx(0.88)


def test_the_tip():
    book = hedgerow.load(EXAMPLES / "tipping.rules")
    assert [book.run({"food": 5, "service": x}).value("tip") for x in (5, 7.5)] == pytest.approx([15, 20])


GRID = np.linspace(0, 10, 2001)


def random_shape(random, curved):
    """A shape as a rule file has it, and as scikit-fuzzy samples it."""
    a, b, c, d = (x / 2 for x in sorted(random.sample(range(-2, 23), 4)))
    b, c = min(b, 9.5), max(c, 0.5)
    a, d = min(a, b - 0.5), max(d, c + 0.5)
    straight = [
        (f"triangle({a}, {b}, {d})", skfuzzy.trimf(GRID, [a, b, d])),
        (f"trapezoid({a}, {b}, {c}, {d})", skfuzzy.trapmf(GRID, [a, b, c, d])),
        (f"points({a}, 0.25, {b}, 1, {d}, 0)", np.interp(GRID, [a, b, d], [0.25, 1, 0])),
    ]
    curves = [
        (f"gaussian({b}, {b - a})", skfuzzy.gaussmf(GRID, b, b - a)),
        (f"bell({b}, {b - a}, 2)", skfuzzy.gbellmf(GRID, b - a, 2, b)),
        (f"sigmoid({b}, -1.5)", skfuzzy.sigmf(GRID, b, -1.5)),
        (f"s({a}, {c})", skfuzzy.smf(GRID, a, c)),
        (f"z({b}, {d})", skfuzzy.zmf(GRID, b, d)),
        (f"pi({a}, {b}, {c}, {d})", skfuzzy.pimf(GRID, a, b, c, d)),
    ]
    return random.choice(straight + curves * curved)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(12))
def test_random_systems_agree_with_the_control_api(seed):
    random = Random(seed)
    variables = x, y, out = (
        control.Antecedent(GRID, "x"),
        control.Antecedent(GRID, "y"),
        control.Consequent(GRID, "out"),
    )
    lines, rules, count = [], [], 3 + seed % 4
    for variable in variables:
        lines.append(f"{'goal' if variable is out else 'input'} {variable.label}: number 0..10")
        for term in range(count):
            text, variable[f"t{term}"] = random_shape(random, curved=seed % 2)
            lines.append(f"term t{term} = {text}")
    for index in range(2 * count):
        i, j = (f"t{random.randrange(count)}" for _ in "ij")
        word, negated, weight = random.choice(["and", "or"]), random.random() < 0.3, random.choice([1, 1, 0.6])
        premise = reduce(and_ if word == "and" else or_, [x[i], ~y[j] if negated else y[j]])
        rules.append(control.Rule(premise, out[f"t{index % count}"] % weight))
        condition = f"x is {i} {word} y is {'not ' * negated}{j}"
        lines.append(f"rule {index}: if {condition} then out is t{index % count} cf {weight}")
    book, system = hedgerow.loads("\n".join(lines)), control.ControlSystem(rules)
    cases = [{"x": float(random.choice(GRID)), "y": float(random.choice(GRID))} for _ in range(5)]
    expected = []
    for case in cases:
        simulation = control.ControlSystemSimulation(system, cache=False)
        simulation.inputs(case)
        simulation.compute()
        expected.append(simulation.output.get("out", np.nan))
    expected = pytest.approx(expected, abs=1e-3, nan_ok=True)
    assert [book.run(case).value("out") or np.nan for case in cases] == expected
    assert list(book.run_table({name: [case[name] for case in cases] for name in "xy"})["out"]) == expected


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("seed", range(10))
def test_the_centroid_is_that_of_a_fine_grid(seed, implication, eager):
    random = Random(seed)
    shapes = [random_shape(random, curved=seed % 2) for _ in range(1 + seed)]
    lines = [f"goal out: number 0..10 implication {implication}"]
    lines += [f"term t{i} = {text}" for i, (text, _) in enumerate(shapes)]
    lines += [f"input p{i}: yes/no rule {i}: if p{i} then out is t{i}" for i in range(len(shapes))]
    book = hedgerow.loads("\n".join(lines))
    rows = [[random.choice([0, 0.5, 1, random.random(), random.random()]) for _ in shapes] for _ in range(30)]
    rows = [row for row in rows if any(row)]
    imply = np.minimum if implication == "min" else np.multiply
    joined = np.array([imply(np.array(row)[:, None], [heights for _, heights in shapes]).max(axis=0) for row in rows])
    expected = pytest.approx(np.trapezoid(joined * GRID) / np.trapezoid(joined), abs=3e-4)
    assert [book.run({f"p{i}": level for i, level in enumerate(row)}).value("out") for row in rows] == expected
    assert book.run_table({f"p{i}": column for i, column in enumerate(zip(*rows, strict=True))})["out"] == expected


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("method", ["centroid", "som", "mom", "lom"])
def test_a_row_of_neighbouring_terms_against_a_fine_grid(method, implication):
    corners = [[-1, 0, 0, 3], [0, 2, 3, 5], [3, 5, 5, 8.5], [6, 9, 11, 12]]
    lines = [f"goal out: number 0..10 implication {implication} defuzzify {method}"]
    lines += [f"term t{i} = trapezoid{tuple(shape)}" for i, shape in enumerate(corners)]
    lines += [f"input p{i}: yes/no rule {i}: if p{i} then out is t{i}" for i in range(4)]
    book, random = hedgerow.loads("\n".join(lines)), np.random.default_rng(0)
    rows = random.uniform(0.01, 1, (60, 4)) * (random.random((60, 4)) < 0.7)
    rows = rows[rows.any(axis=1)]
    imply = np.minimum if implication == "min" else np.multiply
    joined = imply(rows[:, :, None], [skfuzzy.trapmf(GRID, shape) for shape in corners]).max(axis=1)
    expected = [skfuzzy.defuzz(GRID, heights, method) for heights in joined]
    expected = pytest.approx(expected, abs=1e-4 if method == "centroid" else GRID[1])
    assert [book.run({f"p{i}": float(x) for i, x in enumerate(row)}).value("out") for row in rows] == expected
    assert book.run_table({f"p{i}": column for i, column in enumerate(rows.T)})["out"] == expected


@pytest.mark.parametrize(("method", "expected"), [("som", 1), ("mom", 5), ("lom", 9)])
def test_the_defuzzifiers_by_maximum(method, expected):
    book = hedgerow.loads(f"""
        goal out: number 0..10 defuzzify {method}
          term low = triangle(0, 2, 4)  term middle = triangle(3, 5, 7)  term high = triangle(6, 8, 10)
        fact out is low cf 0.5  fact out is middle cf 0.2  fact out is high cf 0.5""")
    assert book.run().value("out") == pytest.approx(expected)
