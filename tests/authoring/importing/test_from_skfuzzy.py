import numpy as np
import pytest
import skfuzzy
from skfuzzy import control

import hedgerow

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def variables(step=0.01, method="centroid"):
    food = control.Antecedent(np.arange(0, 10 + step / 2, step), "food quality")
    wait = control.Antecedent(np.arange(0, 10 + step / 2, step), "end")
    tip = control.Consequent(np.arange(0, 25.005, 0.01), "tip", method)
    food.automf(3, names=["poor", "so-so", "not bad"])
    wait["short"] = skfuzzy.zmf(wait.universe, 1, 7)
    wait["usual"] = skfuzzy.gaussmf(wait.universe, 5, 1.5)
    wait["long"] = skfuzzy.sigmf(wait.universe, 7, 2)
    wait["twofold"] = np.fmax(wait["short"].mf, wait["long"].mf)
    tip["low"] = skfuzzy.trimf(tip.universe, [0, 0, 13])
    tip["fair"] = skfuzzy.trapmf(tip.universe, [2, 10, 14, 22])
    tip["high"] = skfuzzy.gbellmf(tip.universe, 4, 2, 22)
    return food, wait, tip


def tipping(step=0.01, method="centroid", **functions):
    food, wait, tip = variables(step, method)
    pairs = [
        (food["poor"] | wait["long"], tip["low"]),
        (food["so-so"] & ~wait["long"] & ~(food["poor"] & wait["usual"]), tip["fair"] % 0.8),
        (food["not bad"] & (wait["twofold"] | wait["usual"]), [tip["high"], tip["fair"] % 0.3]),
    ]
    return control.ControlSystem([control.Rule(*pair, **functions) for pair in pairs])


def assert_same_outputs(system, tolerance):
    book = hedgerow.loads(hedgerow.from_skfuzzy(system).text)
    for row in np.random.default_rng(0).uniform(0, 10, (12, len(book.inputs))):
        case = dict(zip(book.inputs, row.tolist(), strict=True))
        simulation = control.ControlSystemSimulation(system)
        simulation.inputs(case)
        simulation.compute()
        result = book.run(case)
        assert {goal: result.value(goal) for goal in book.goals} == pytest.approx(simulation.output, abs=tolerance)


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({}, 0.001),
        ({"step": 1}, 0.001),
        ({"and_func": np.multiply, "or_func": lambda a, b: a + b - a * b}, 0.001),
        ({"method": "mom"}, 0.03),
        ({"method": "som"}, 0.03),
        ({"method": "lom"}, 0.03),
    ],
)
def test_the_outputs_are_the_same(options, tolerance):
    assert_same_outputs(tipping(**options), tolerance)


def test_a_rule_may_read_another_rule_s_conclusion():
    food, wait, tip = variables()
    mood = control.Consequent(np.arange(0, 1.001, 0.01), "mood")
    mood.automf(3)
    rules = [
        control.Rule(food["not bad"] | wait["usual"], tip["high"] % 0.9),
        control.Rule(wait["short"], tip["high"]),
        control.Rule(tip["high"], mood["good"]),
        control.Rule(~tip["high"], mood["poor"]),
    ]
    assert_same_outputs(control.ControlSystem(rules), 0.001)


def test_the_text_is_plain_and_formatted(cli, write):
    text = hedgerow.from_skfuzzy(control.ControlSystemSimulation(tipping())).text
    for shape in ("ramp(5, 0)", "triangle(0, 5, 10)", "gaussian(5, 1.5)", "sigmoid(7, 2)", "trapezoid(2, 10, 14, 22)"):
        assert shape in text
    assert "z(1, 7)" in text and "bell(22, 4, 2)" in text
    assert "rule 1: if `food quality` is poor or `end` is long then tip is low\n" in text
    assert cli("fmt", "--check", write(text)).status == 0


def test_the_bisector_rules_that_differ_in_their_and_and_labels_that_differ_in_case():
    food, wait, tip = variables(0.01, "bisector")
    food["Poor"] = 1 - food["poor"].mf
    rules = [
        control.Rule(food["poor"] & wait["long"], tip["low"]),
        control.Rule(food["Poor"] & ~wait["long"], tip["low"] % 0.5, and_func=np.multiply),
        control.Rule(food["Poor"] | wait["short"], tip["low"] % 0.3, or_func=lambda a, b: np.fmin(1, a + b)),
    ]
    assert_same_outputs(control.ControlSystem(rules), 0.002)
    assert "`Poor_2`" in hedgerow.from_skfuzzy(control.ControlSystem(rules)).text


def test_one_error_lists_all_that_cannot_be_carried_over():
    food, wait, tip = variables(1, "median")
    tip.accumulation_method = np.multiply
    rules = [
        control.Rule(food["poor"] & wait["long"], tip["low"] % 1.5, "first"),
        control.Rule(food["poor"] & wait["short"], tip["low"], and_func=np.multiply),
        control.Rule(food["poor"] | wait["short"], tip["low"], or_func=np.hypot),
    ]
    with pytest.raises(hedgerow.HedgerowError) as caught:
        hedgerow.from_skfuzzy(control.ControlSystem(rules))
    for fault in ("median", "accumulates", "weight 1.5", "hypot"):
        assert fault in str(caught.value)


@pytest.mark.parametrize("system", [None, control.ControlSystem()])
def test_what_is_no_system(system):
    with pytest.raises(hedgerow.HedgerowError, match=r"ControlSystem|no rules"):
        hedgerow.from_skfuzzy(system)


def test_a_let_clips_inputs_as_scikit_fuzzy_does():
    system = tipping()
    text = hedgerow.from_skfuzzy(system).text
    for name, raw in ("`food quality`", "food"), ("`end`", "wait"):
        clipped = f"input {raw}: number\nlet {name} = min(max({raw}, 0), 10)"
        text = text.replace(f"input {name}: number 0..10", clipped)
    book = hedgerow.loads(text)
    for food, wait in (-3, 4), (8, 25), (14, -9), (6, 10.5), (6, 3):
        simulation = control.ControlSystemSimulation(system)
        simulation.inputs({"food quality": food, "end": wait})
        simulation.compute()
        assert book.run({"food": food, "wait": wait}).value("tip") == pytest.approx(simulation.output["tip"], abs=0.005)
