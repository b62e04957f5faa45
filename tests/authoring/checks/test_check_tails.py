import pytest

import hedgerow

KILN = """input heat: number 0..900
  term hot = {shape}
input loaded: yes/no
goal minutes: number combine {combine}
fact minutes = 60
"""
CURVE = "sigmoid(700, 0.05)"


def warnings(check, rules, shape=CURVE, combine="min"):
    found = check(KILN.format(shape=shape, combine=combine) + rules)
    assert all(problem.severity != "error" for problem in found)
    return [problem for problem in found if problem.code == "always-counts"]


@pytest.mark.parametrize("shape", [CURVE, "gaussian(800, 40)", "gaussian(800, 400)", "bell(800, 50, 2)"])
@pytest.mark.parametrize(("combine", "minutes"), [("min", 5), ("max", 90)])
def test_a_tail_that_sets_the_value_far_from_its_term_is_reported(shape, combine, minutes, check):
    rule = f"rule quick: if heat is hot then minutes = {minutes}"
    book = hedgerow.loads(KILN.format(shape=shape, combine=combine) + rule)
    assert book.run({"heat": 20}).value("minutes") == minutes
    (warning,) = warnings(check, rule, shape, combine)
    assert "`heat is hot`" in warning.message and "rule quick" in warning.message


@pytest.mark.parametrize(
    "rules",
    [
        "rule 1: if heat is very hot and loaded then minutes = 5",
        "rule 1: if heat is hot or loaded then minutes = 5",
        "rule 1: if not (heat is hot) then minutes = 5",
        "rule 1: if heat is hot then risky\nrule 2: if risky then minutes = 5",
    ],
)
def test_a_tail_is_followed_through_connectives_and_conclusions(rules, check):
    assert len(warnings(check, rules)) == 1


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("rule 1: if heat is hot then minutes = 5", {"shape": "s(600, 800)"}),
        ("rule 1: if heat is hot then minutes = 5", {"combine": "mean"}),
        ("set threshold = 0.2\nrule 1: if heat is hot then minutes = 5", {}),
        ("rule 1: if heat is hot and heat > 650 then minutes = 5", {}),
        ("rule 1: if (heat is hot and heat > 650) or loaded then minutes = 5", {}),
        ("rule 1: if (heat is hot) > 0.5 then minutes = 5", {}),
        ("first match rule 1: if heat < 650 then minutes = 50 rule 2: if heat is hot then minutes = 5 end", {}),
        ("# check: ignore always-counts\nrule 1: if heat is hot then minutes = 5", {}),
    ],
)
def test_a_tail_that_is_cut_off_or_weighed_is_not_reported(rules, options, check):
    assert warnings(check, rules, **options) == []
