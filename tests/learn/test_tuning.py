"""Tuning, on synthetic tables whose outcomes come from rules with known numbers."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import hedgerow
from hedgerow.cli.main import main
from hedgerow.inference.atoms import GroundAtom
from hedgerow.learn import TunedClassifier, TunedRegressor
from hedgerow.learn.tuning.cases import cases_of
from hedgerow.learn.tuning.parameters import find_parameters, traced_model, written
from hedgerow.learn.tuning.programs import GoalProgram

WARD = """\
# 3 findings, guessed
input heat: number 30..45 unit "°C"
  term high   = ramp( {0},   {1} )  # 2 ends
input cough: yes/no
input jab: yes/no
input luck: yes/no
goal ill
rule hot:   if heat is very high then fever cf {2}
rule fever: if fever then ill
rule cough: if cough then ill cf {3}
rule jab:   if jab then ill cf {4}
rule luck:  if luck then ill cf {5}
"""
TRUE, GUESSED = WARD.format(36, 38, 0.95, 0.3, -0.7, 0), WARD.format(38, 41, "0.50", "80%", -0.2, 0.6)


def ward(rows=300, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"heat": random.uniform(35, 41, rows).round(1)})
    for name in ("cough", "jab", "luck"):
        X[name] = random.choice(["yes", "no", None], rows, p=[0.48, 0.48, 0.04])
    certainty = hedgerow.loads(TRUE).run_table(X)["ill"]
    return X, pd.Series(np.where(certainty + random.normal(0, 0.1, rows) > 0.5, "yes", "no"), name="ill")


def numbers(model):
    return {move.label: move.after for move in model.tuning_.moves}


def without_numbers(text):
    return re.sub(r"-?[\d.]+(e-?\d+)?", "N", text)


@pytest.fixture(scope="module")
def tuned():
    return TunedClassifier(GUESSED).fit(*ward())


def test_guessed_numbers_improve_on_new_rows_and_nothing_else_changes(tuned):
    X, y = ward(1000, seed=1)
    before = ((hedgerow.loads(GUESSED).run_table(X)["ill"] >= 0.5) == (y == "yes")).mean()
    assert tuned.score(X, y) > max(0.9, before + 0.2)
    assert abs(tuned.tuning_.after.score - tuned.score(X, y)) < 0.05
    assert without_numbers(tuned.rules_) == without_numbers(GUESSED)
    assert all(len(str(number).strip("-0.")) <= 5 for number in numbers(tuned).values())
    assert numbers(tuned)["rule jab: cf"] < 0
    assert 1 <= numbers(tuned)["rule cough: cf"] < 60
    assert "rule luck" in [rule for rule, _ in tuned.tuning_.unsupported]
    assert "rule hot" not in [rule for rule, _ in tuned.tuning_.unsupported]


def test_the_estimator_predicts_what_its_file_gives(tuned):
    X, y = ward(100, seed=2)
    again = pickle.loads(pickle.dumps(tuned))
    assert list(again.predict(X) == "yes") == list(hedgerow.loads(tuned.rules_).run_table(X)["ill"] >= 0.5 - 1e-12)
    assert list(tuned.classes_[tuned.predict_proba(X).argmax(axis=1)]) == list(tuned.predict(X.to_numpy()))
    assert clone(tuned).fit(*ward()).rules_ == tuned.rules_
    assert cross_val_score(TunedClassifier(GUESSED, folds=2), X, y, cv=2).mean() > 0.7


def test_rules_that_are_right_already_are_left_alone():
    model = TunedClassifier(TRUE).fit(*ward(80, seed=1))
    assert (model.rules_, model.tuning_.helps, model.tuning_.moves) == (TRUE, False, [])


def test_cross_validation_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    X = {f"x{i}": random.integers(0, 2, 60) for i in range(30)}
    rules = "".join(f"input {x}: yes/no\nrule {x}: if {x} then g is {'ab'[i % 2]} cf 0.3\n" for i, x in enumerate(X))
    model = TunedClassifier(rules + "goal g: one of a, b").fit(X, random.permutation(["a", "b"] * 30))
    assert model.tuning_.after.score < 0.65


def test_only_and_keep():
    assert {*numbers(TunedClassifier(GUESSED, only=["HIGH"]).fit(*ward()))} == {
        "heat.high: zero_at",
        "heat.high: one_at",
    }
    assert {*numbers(TunedClassifier(GUESSED, only="cfs", keep=["jab", "cough"]).fit(*ward()))} == {
        "rule hot: cf",
        "rule luck: cf",
    }
    with pytest.raises(hedgerow.InputError, match="did you mean `cough`"):
        TunedClassifier(GUESSED, keep=["couhg"]).fit(*ward())


def test_a_threshold_moves_only_when_it_is_named():
    rules = "input x: number\ngoal g\nrule r: if x > 70 then g\nrule v: if x > 95 then never g cf 0.9\n"
    X = {"x": np.arange(90)}
    with pytest.raises(hedgerow.InputError, match="no number that may move"):
        TunedClassifier(rules).fit(X, X["x"] > 40)
    model = TunedClassifier(rules, only=["x"], keep=["v"]).fit(X, X["x"] > 40)
    assert model.rules_ == rules.replace("70", "40")


VETOED = """input x: number 0..100 term low = ramp(60, 45) term high = ramp(70, 90)
input a: yes/no
goal g
goal drug
rule r: if x is high then g cf 0.3
rule s: if x is low or risk then g cf 0.2
fact drug
"""


@pytest.mark.parametrize(
    "veto",
    [
        "rule k: if a then risk cf 0.9\nrule v: if x is low or risk then never drug",
        "let n = (x is low) + (x > 80)\nrule k: if a or n > 0.5 then risk cf 0.9\nrule v: if risk then never drug",
        "fact risk cf 0.1\nfirst match\nrule k: if x is not low then drug\nrule v: if a then never drug\nend",
    ],
)
def test_a_veto_stops_the_same_cases_unless_its_rule_is_named(veto):
    X = {"x": np.arange(100), "a": ["yes", "no"] * 50}
    book, y, kinds = hedgerow.loads(VETOED + veto), X["x"] > 75, ["cfs", "terms", "thresholds"]
    model = TunedClassifier(book, goal="g", only=kinds).fit(X, y)
    assert model.tuning_.helps
    assert list(model.rulebase_.run_table(X)["drug"]) == list(book.run_table(X)["drug"])
    held, freed = (find_parameters(book.model, "g", only, []) for only in (kinds, [*kinds, "v"]))
    assert 45 not in {parameter.value for parameter in held}
    assert 45 in {parameter.value for parameter in freed}


def test_the_estimator_refuses_a_target_that_would_give_a_false_score():
    X, y = ward(60)
    with pytest.raises(hedgerow.InputError, match="`cough` is an input"):
        TunedClassifier(GUESSED).fit(X, X["cough"])
    with pytest.raises(hedgerow.InputError, match="`fit` and `well` both stand for"):
        TunedClassifier(GUESSED, positive="ill").fit(X, np.where(y == "yes", "ill", ["well", "fit"] * 30))


def test_a_ramp_that_alone_covers_the_end_of_the_range_does_not_draw_back():
    rules = "input x: number 0..100 term some = ramp(0, 50) term much = ramp(50, 100)\ngoal g\n"
    rules += "rule r: if x is some then g cf 0.5\nrule s: if x is much then g cf 0.5"
    X = {"x": np.arange(100)}
    model = TunedClassifier(rules).fit(X, X["x"] > 25)
    assert model.tuning_.helps
    assert model.rulebase_.inputs["x"].terms["some"].parameters[0] == 0


@pytest.mark.parametrize(
    "test",
    [
        'test "t": given heat = 35, cough = yes, jab = no, luck = no expect ill = 0.8',
        'test "t": whenever cough and not jab expect ill >= 0.75',
    ],
)
def test_what_a_test_needs_is_held_and_the_rest_is_tuned(test):
    model = TunedClassifier(GUESSED + test, folds=2).fit(*ward())
    assert all(outcome.passed for outcome in hedgerow.run_tests(model.rulebase_))
    assert model.tuning_.held == ["rule cough"]
    assert "rule luck: cf" in numbers(model)


MAMDANI = """\
input x: number 0..10
  term low = triangle(0, 0, {0})
  term middle = triangle(0, {0}, 10)
  term high = triangle({0}, 10, 10)
goal y: number 0..30 {2}
  term small = triangle(0, 5, 10)
  term usual = triangle(10, {1}, 20)
  term large = triangle(20, 25, 30)
rule 1: if x is low then y is small
rule 2: if x is middle then y is usual
rule 3: if x is high then y is large
"""


@pytest.mark.parametrize("options", ["", "accumulate sum"])
def test_terms_keep_their_shared_corners_and_leave_no_gap(options):
    X = {"x": np.linspace(0, 10, 60)}
    y = hedgerow.loads(MAMDANI.format(2.5, 19, options)).run_table(X)["y"]
    model = TunedRegressor(MAMDANI.format(5, 15, options), folds=2).fit(X, y)
    low, middle, high = (shape.parameters for shape in model.rulebase_.inputs["x"].terms.values())
    assert (low, middle, high) == ((0, 0, low[2]), (0, low[2], 10), (low[2], 10, 10))
    assert low[2] == pytest.approx(2.5, abs=0.3)
    assert numbers(model)["y.usual: b"] > 17
    assert np.abs(model.predict(X) - y).max() < 0.5


@pytest.mark.parametrize(
    ("true", "guessed"),
    [
        (("triangle(2, 4, 6)", "triangle(10, 12, 14)"), ("triangle(1, 3, 5)", "triangle(7, 9, 11)")),
        (("gaussian(4, 1)", "gaussian(12, 1)"), ("gaussian(3, 1)", "gaussian(9, 1)")),
    ],
)
def test_terms_are_fitted_however_little_of_the_range_they_fill(true, guessed):
    rules = """input x: number 0..10 term low = ramp(10, 0) term high = ramp(0, 10)
    goal g: number 0..5000 term small = {} term large = {}
    rule 1: if x is low then g is small
    rule 2: if x is high then g is large
    """
    X = {"x": np.linspace(0, 10, 41)}
    y = hedgerow.loads(rules.format(*true)).run_table(X)["g"]
    assert TunedRegressor(rules.format(*guessed), only="g", folds=2).fit(X, y).score(X, y) > 0.99


def test_a_formula_is_fitted_to_a_target_in_another_unit():
    rules = 'input x: number\nlet half = x / 2\ngoal y: number unit "g" = 0 - 1 * half\n'
    x = np.linspace(0, 100, 200)
    y = pd.Series((20 + 1.5 * x) / 1000, name="y (kg)")
    assert TunedRegressor(rules).fit({"x": x}, y).rules_ == rules.replace("0 - 1", "20 - -3")


def test_lists_series_and_an_exclusive_choice():
    rules = """
    input takes(?drug): yes/no default no open
    input level(?date: date): number 0..10
    let last = latest(level(?t))
      term high = ramp(7, 9)
    goal risk: one of low, high exclusive
    fact thins(warfarin)
    fact risk is low cf 60
    rule drug: if takes(?d) and thins(?d) then risk is high cf 20
    rule level: if last is high then risk is high cf 70
    """
    random = np.random.default_rng(0)
    takes, levels = random.choice(["warfarin; zinc", "zinc", "none"], 60), random.uniform(0, 10, 60).round(1)
    X = {"takes": takes, "level": [{"2026-01-01": 0, f"2026-02-0{1 + i % 2}": x} for i, x in enumerate(levels)]}
    y = (takes == "warfarin; zinc") | (levels > 6)
    model = TunedClassifier(rules, labels={1: "high", 0: "low"}, folds=2).fit(X, y.astype(int))
    assert list(model.predict(X)) == list(model.rulebase_.run_table(X)["risk"] == "high")
    assert model.score(X, y) > model.tuning_.before.score + 0.2


SHAPES = """triangle(1,4,8) trapezoid(1,3,5,8) ramp(8,2) points(1,0,4,1,8,0.5) s(2,7) z(2,7) pi(1,3,5,8) cosine(5,6)
arc(2,8) semiellipse(2,8) gaussian(5,2) gaussian2(4,1,6,2) bell(5,2,2) spike(5,4) concave(3,6) sigmoid(5,-2)
sigmoid_product(3,2,7,-1) sigmoid_difference(3,2,7,1) sigmoid_excess(3,2,7,1)"""


@pytest.mark.parametrize("shape", SHAPES.split())
def test_the_searched_program_agrees_with_the_written_file(shape):
    text = f"input x: number 0..10\nterm t = {shape}\ngoal g\n"
    text += "rule a: if x is very t then g cf 70%\nrule b: if x is not t then g cf -0.4\n"
    book, X = hedgerow.loads(text), {"x": np.append(np.linspace(0, 10, 41), np.nan)}
    parameters = find_parameters(book.model, "g", (), ())
    values = np.array([x.value for x in parameters]) * np.random.default_rng(0).uniform(0.9, 1.1, len(parameters))
    program = GoalProgram(traced_model(book.model, parameters), cases_of(book, X, {}), GroundAtom("g"))
    assert len(program.parameters) == len(parameters) >= 4
    expected = hedgerow.loads(written(text, parameters, values)).run_table(X)["g"]
    assert program.run(values[None], np.arange(42))[0, 0] == pytest.approx(expected, abs=1e-9)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = ward(150)
    table = X.assign(outcome=y.map({"yes": "sick", "no": "well"}), heat=(X["heat"] * 1.8 + 32).round(2))
    table.loc[3, "outcome"], table.loc[4, "heat"] = None, 500
    table.rename(columns={"heat": "Heat (°F)"}).to_csv("ward.csv", index=False)
    (tmp_path / "ward.rules").write_text(GUESSED, "utf-8")
    return tmp_path


CALL = ["tune", "ward.rules", "--table", "ward.csv", "--target", "outcome", "--out", "new.rules"]


def test_the_command_keeps_the_bytes_of_the_file_and_leaves_included_files_alone(folder, capsys):
    text = GUESSED + 'include "more.rules"\n'
    (folder / "ward.rules").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    (folder / "more.rules").write_text("rule more: if cough and luck then ill cf 0.1")
    assert main([*CALL, "--positive", "sick"]) == 0
    new, report = (folder / "new.rules").read_bytes().decode("utf-16"), capsys.readouterr().err
    assert without_numbers(new) == without_numbers(text).replace("\n", "\r\n")
    assert hedgerow.load("new.rules").inputs["heat"].terms["high"].parameters[1] < 40
    for part in ("on 148 rows", "no `outcome` are left out: 1 of", "such as row 5", "line 10, rule cough: cf"):
        assert part in report
    assert "rule more" not in report


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ("", [], "say which label means yes"),
        ('test "t": given cough = no expect ill', ["--positive", "sick"], "fail their own tests"),
        ("goal other", ["--positive", "sick"], "several goals"),
        ("", ["--labels", "sick=yes,well=yes"], "the same `outcome`"),
        ("", ["--positive", "sick", "--out", "ward.csv"], "is an input of this command"),
        ("", ["--positive", "sick", "--out", "ward.rules"], "is an input of this command"),
        ("", ["--target", "Cough"], "cannot be the target"),
        ("", ["--column", "luck=outcome"], "cannot be the target"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(folder, capsys, more, options, message):
    (folder / "ward.rules").write_text(GUESSED + more, "utf-8")
    assert main([*CALL, *options]) == 1
    assert message in capsys.readouterr().err
    assert not (folder / "new.rules").exists()


CYCLE = """input x: number 0..10 term t = ramp({0}, 9)
goal g
rule a: if x is t then p cf {1}
rule b: if p then g cf 0.95
rule c: if g then p cf 0.3
"""
SCORE = """input x: number 0..10
let points = (x >= {0}) + (x / 10 > 95%)
goal g
rule a: if points > 0 then g cf {1}
"""
BY_PLACES = """input x: number 0..10 term low = ramp(10, 0) term high = ramp(0, 10)
goal g: number {2} term a = {3}{0}) term b = {3}12{1})
rule 1: if x is low then g is a
rule 2: if x is high then g is b
"""


@pytest.mark.parametrize("rules", [CYCLE, SCORE], ids=["cycle", "point score"])
def test_classes_through_cycles_and_formulas(rules):
    X = {"x": np.linspace(0, 10, 101)}
    y = hedgerow.loads(rules.format(2, 0.9)).run_table(X)["g"] >= 0.5
    assert TunedClassifier(rules.format(7, 0.4), only=["cfs", "x"], folds=2).fit(X, y).score(X, y) > 0.96


@pytest.mark.parametrize("kind", [("", "singleton("), ("defuzzify tsukamoto", "ramp(0, ")])
def test_the_places_of_a_goal_are_fitted(kind):
    X = {"x": np.linspace(0, 10, 101)}
    y = hedgerow.loads(BY_PLACES.format(2, 0, *kind)).run_table(X)["g"]
    assert TunedRegressor(BY_PLACES.format(30, "", *kind).replace("12", "90"), only="g").fit(X, y).score(X, y) > 0.99


def test_many_numbers_are_fitted_at_once():
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(300, 60)), random.integers(2, 9, 60)
    rules = (
        "".join(f"input x{i}: number\n" for i in range(60))
        + "goal y = "
        + " + ".join(f"{{}} * x{i}" for i in range(60))
    )
    assert TunedRegressor(rules.format(*[1] * 60), folds=2).fit(X, X @ weights).rules_ == rules.format(*weights)
