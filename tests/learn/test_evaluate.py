import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

from hedgerow.learn import EvoCClassifier
from hedgerow.learn.perturbing import Perturbation
from hedgerow.learn.scores import Confusion

RULES = """
input heat: number 30..45
  term high = ramp(37, 39)
input rash: yes/no
goal state: one of well, ill
goal urgent
rule hot: if heat is high then state is ill cf 0.8
rule cool: if heat <= 37 then state is well cf 0.6
rule both: if heat > 38 and rash then urgent cf 0.9
"""
CASES = "Heat,rash,state,sent\n36,no,well,home\n36.5,no,ill,home\n38,no,well,home\n39,yes,ill,ward\n40,?,ill,ward\n"
CASES += "?,no,ILL,home\n37,no,,home\n"


@pytest.fixture
def evaluate(cli, tmp_path):
    def call(*words, cases=CASES, rules=RULES):
        (tmp_path / "x.rules").write_text(rules)
        (tmp_path / "x.csv").write_text(cases)
        return cli("evaluate", tmp_path / "x.rules", tmp_path / "x.csv", *words)

    return call


def test_a_choice_is_scored_as_by_hand(evaluate):
    call = evaluate("--target", "state", "--json")
    figures = json.loads(call.out)
    assert "left out: 1 of 7" in call.err
    assert [figures[key] for key in ("rows", "accuracy", "balanced_accuracy", "undetermined")] == [6, 0.5, 0.5, 1]
    well, ill = figures["classes"]
    assert (well["predicted"], ill["predicted"], ill["undetermined"]) == ([1, 1], [1, 2], 1)
    assert (ill["sensitivity"], ill["specificity"], well["specificity"]) == (0.5, 0.5, 0.5)
    assert figures["rules"] == [
        {"rule": "rule hot", "rows": 3, "support": 2.5, "speaks_for": "ill", "precision": 0.8},
        {"rule": "rule cool", "rows": 2, "support": 2.0, "speaks_for": "well", "precision": 0.5},
    ]


def test_an_unsettled_zero_is_not_a_no(evaluate):
    figures = json.loads(evaluate("--goal", "urgent", "--target", "sent", "--positive", "ward", "--json").out)
    assert [(entry["predicted"], entry["undetermined"]) for entry in figures["classes"]] == [([5, 0], 0), ([0, 1], 1)]


def test_a_bad_cell_is_named_and_the_other_rows_are_scored(evaluate):
    call = evaluate("--goal", "state", "--perturb", cases=CASES + "99,no,ill,home\nwarm,no,ill,home\n")
    assert call.status == 1
    assert "row 8: `heat`" in call.err
    assert "counted as wrong: 3 (2 of them have a bad cell)" in call.out


def test_labels_stay_text(evaluate):
    rules = 'input x: number goal g: one of "a\x1b[2J", "[red]b" fact g is "[red]b"'.replace("\x1b", "\x9b")
    out = evaluate(rules=rules, cases="x,g\n1,[red]b\n").out
    assert "[red]b" in out and "\x9b" not in out


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 1, "name one with --goal: state, urgent"),
        (["--goal", "stat"], 1, "did you mean `state`?"),
        (["--goal", "urgent"], 1, "name the labels with --target"),
        (["--goal", "urgent", "--target", "sent"], 1, "with --positive"),
        (["--goal", "urgent", "--target", "sent", "--positive", "wart"], 1, "did you mean `ward`?"),
        (["--goal", "state", "--target", "sent"], 1, "row 1, column `sent`: `home` is not a value"),
        (["--goal", "state", "--cutoff", "0.3"], 2, "is a choice"),
        (["--splits", "3"], 2, "--splits is for a learner"),
        (["--form", "list"], 2, "--form is for evoc"),
        (["--perturb", "blur=2"], 2, "such as noise=0.25"),
    ],
)
def test_mistakes_are_named(evaluate, words, status, message):
    call = evaluate(*words)
    assert (call.status, call.out) == (status, "")
    assert message in call.err


def test_a_near_miss_for_the_labels_is_suggested_last(cli, in_tmp):
    (in_tmp / "r.rules").write_text("input x: yes/no goal admit rule r: if x then admit")
    (in_tmp / "t.csv").write_text("x,admitt\nyes,yes\n")
    assert cli("evaluate", "r.rules", "t.csv").err.endswith("with --target; did you mean `admitt`?\n")


def test_a_mistyped_learner_is_suggested(cli, data):
    assert "did you mean `evoc`?" in cli("evaluate", "evco", data / "wbcd.csv").err


def test_perturbing_costs_accuracy_and_claims_no_privacy(cli, data):
    words = "evaluate", "wdbc", data / "wdbc.csv", "--perturb", "noise=0,noise=2,coarsen=1"
    figures = json.loads(cli(*words, "--json").out)
    none, much, flat = (rates["accuracy"] for rates in figures["perturbed"].values())
    assert figures["accuracy"] == none > much > flat
    assert figures["perturbed"]["coarsen=1"]["balanced_accuracy"] == 0.5
    assert "Neither change is a guarantee of privacy" in cli(*words).out


def test_a_learner_scores_as_in_scikit_learn(cli, data, table):
    words = "evaluate", "evoc", data / "hepatitis.csv", "--target", "class", "--splits", 4, "--form", "list", "--json"
    figures = json.loads(cli(*words).out)
    splits = StratifiedShuffleSplit(4, test_size=0.34, random_state=0)
    each = cross_val_score(EvoCClassifier("list", random_state=0), *table("hepatitis"), cv=splits)
    assert figures["each"] == pytest.approx(each)
    assert [figures[key] for key in ("accuracy", "sd", "best")] == pytest.approx(
        [each.mean(), each.std(ddof=1), max(each)]
    )
    assert list(figures["baselines"]) == ["decision tree", "naive Bayes", "neural network"]
    for baseline in figures["baselines"].values():
        t = stats.ttest_rel(each, baseline["each"]).statistic / np.sqrt(1 + 4 * 53 / 102)
        assert (baseline["t"], baseline["p"]) == pytest.approx((t, 2 * stats.t.sf(abs(t), 3)))
        assert baseline["accuracy"] > 0.7


@pytest.mark.parametrize("learner", [["radd"], ["evoc", "--teacher", "mlp"]])
def test_each_learner_is_tried_on_perturbed_rows_too(cli, data, learner):
    call = cli(
        "evaluate", *learner[:1], data / "wbcd.csv", *learner[1:], "--target", "class", "--splits", 1, "--perturb"
    )
    assert call.status == 0
    assert "coarsen=3" in call.out
    assert ("agrees with its teacher on" in call.out) == ("mlp" in learner)


def test_a_class_of_one_row_is_trained_on_and_too_few_rows_are_refused(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n" + "1,a\n2,b\n" * 5 + "3,c\n")
    words = "evaluate", "evoc", table, "--target", "y", "--splits", 2
    assert "7 rows to train and 4 to test" in cli(*words).out
    assert "too few" in cli(*words, "--test-size", "5%").err


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 2)), min_size=1))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_rates_are_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    confusion = Confusion.of(truth, predicted, 3)
    assert confusion.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert confusion.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, predicted))


@given(
    st.lists(st.floats(-1e6, 1e6) | st.just(np.nan), min_size=1),
    st.sampled_from(["noise", "coarsen"]),
    st.integers(1, 6),
)
def test_perturbed_numbers_stay_in_range_and_missing_ones_stay_missing(cells, kind, level):
    cells = np.array(cells)
    changed, known = Perturbation(kind, level).apply(cells, True, np.random.default_rng(0)), ~np.isnan(cells)
    assert (np.isnan(changed) != known).all()
    assert all(cells[known].min() <= number <= cells[known].max() for number in changed[known])
    assert kind == "noise" or len(set(changed[known])) <= level


def test_coarsening_hides_the_rarer_categories():
    cells = np.array(["a", "b", "a", None, "c", "b", "a"], object)
    changed = Perturbation("coarsen", 2).apply(cells, False, np.random.default_rng(0))
    assert changed.tolist() == ["a", "b", "a", None, None, "b", "a"]


def test_a_default_is_taken_only_if_every_column_is_read(evaluate):
    rules = RULES.replace("rash: yes/no", "rash: yes/no default no")
    call = evaluate("--goal", "state", rules=rules, cases="heat,state\n36,well\n")
    assert call.status == 0 and "taken by default: rash = no" in call.err
    call = evaluate("--goal", "state", rules=rules, cases="heat,spots,state\n36,yes,well\n")
    assert call.status == 1 and "`spots`" in call.err


def test_a_rulebase_that_needs_no_column_is_scored(evaluate):
    rules = "input rash: yes/no default no goal state: one of well, ill rule r: if not rash then state is well"
    assert "accuracy 50.0%" in evaluate(rules=rules, cases="state\nwell\nill\n").out


def test_a_json_line_takes_its_defaults_as_in_a_run(evaluate):
    rules = "input rash: yes/no default no goal state: one of well, ill rule r: if not rash then state is well"
    call = evaluate(rules=rules, cases='{"state": "well"}\n{"rash": false, "state": "well"}\n')
    assert "accuracy 100.0%" in call.out and "rash = no" in call.err


def test_a_learners_test_rows_get_noise_in_their_numbers(cli, tmp_path):
    """Synthetic classes lie far apart: noise this small moves no row across, as redrawing its value would."""
    (table := tmp_path / "t.csv").write_text(
        "x,y\n" + "".join(f"{n % 2 * 100 + n % 7}.5,{'ab'[n % 2]}\n" for n in range(3000))
    )
    call = cli(
        "evaluate",
        "evoc",
        table,
        "--target",
        "y",
        "--form",
        "list",
        "--splits",
        "1",
        "--perturb",
        "noise=0.1",
        "--json",
    )
    assert json.loads(call.out)["perturbed"]["noise=0.1"]["accuracy"] == 1
