import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import hedgerow
from hedgerow import InputError
from hedgerow.learn import EvoCClassifier
from hedgerow.learn.splits import size_of


def fit(form, X, y, **options):
    return EvoCClassifier(form, **{"random_state": 0, **options}).fit(X, y)


def noisy(rows, seed=0):
    """Synthetic: the log-odds rise with `dose` and with one colour."""
    generator = np.random.default_rng(seed)
    X = pd.DataFrame(generator.normal(size=(rows, 2)), columns=["dose", "noise"])
    X["colour"] = generator.choice(["red", "green", "blue"], rows)
    chance = 1 / (1 + np.exp(2.5 - 1.5 * X.dose - 1.5 * (X.colour == "red")))
    return X, pd.Series(generator.random(rows) < chance, name="ill").map({True: "yes", False: "no"}), chance


def test_scikit_learns_checks_pass(form):
    results = check_estimator(EvoCClassifier(form), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


@pytest.mark.parametrize(("name", "least"), [("wdbc", 0.93), ("dermatology", 0.92), ("heart", 0.74)])
def test_it_generalises(form, table, name, least):
    splits = ShuffleSplit(2, test_size=0.34, random_state=7)
    assert cross_val_score(EvoCClassifier(form, random_state=0), *table(name), cv=splits).mean() > least


@pytest.mark.parametrize("name", ["hepatitis", "dermatology"])
def test_predictions_are_those_of_the_exported_text(form, table, name):
    X, y = table(name)
    learner = fit(form, X[::2], y[::2])
    book, X = hedgerow.loads(learner.rules_), X[1::2].mask(np.random.default_rng(0).random(X[1::2].shape) < 0.2)
    assert book.run_table(X)[y.name].tolist() == learner.predict(X).tolist()
    assert (learner.classes_[learner.predict_proba(X).argmax(axis=1)] == learner.predict(X)).all()


def test_the_file_is_small_and_readable(form, table):
    learner = fit(form, *table("wdbc"))
    book, text = learner.rulebase_, learner.rules_
    assert size_of(book).conditions <= {"votes": 20, "list": 12}[form]
    rules = text[text.index("\ngoal") : text.index("\ntest")]
    assert all(re.search(rf"\b{name}\b", rules) for name in book.inputs)
    assert all(0 < float(cf) < 1 for cf in re.findall(r"cf ([\d.]+)", rules))
    counted = re.findall(r'because "Of \d+ (?:remaining )?cases? with ', rules)
    assert len(counted) + rules.count("are those of 5 people or fewer") >= size_of(book).rules and len(counted) > 2
    numbers = re.findall(r"\d+\.\d+", text[text.index("\ninput") : text.index("\ntest")])
    assert max(len(number.replace(".", "").strip("0")) for number in numbers) <= 4
    assert re.search(r"# data: sha256 \w{64}\n# seed: 0\n# command: EvoCClassifier\(", text)
    assert book.run(dict.fromkeys(book.inputs, 1e5)).value("class") is not None


def test_because_counts_the_training_rows():
    X = pd.DataFrame({"x": [1] * 30 + [5] * 20})
    text = fit("list", X, ["a"] * 27 + ["b"] * 23).rules_
    assert re.search(r"Of 30 cases [^,]+, 27 were a \(90%, against 54% of all\)", text)
    assert re.search(r"Of 20 cases [^,]+, 20 were b \(100%, against 46% of all\)", text)


@pytest.mark.parametrize("most", [1, 3])
def test_max_conditions_is_kept(form, most):
    learner = fit(form, *load_wine(return_X_y=True), max_conditions=most)
    assert 1 <= size_of(learner.rulebase_).conditions <= most


def test_the_same_seed_gives_the_same_file_from_any_kind_of_table(form, table):
    X, y = table("hepatitis")
    text = fit(form, X, y).rules_
    assert fit(form, pl.from_pandas(X), pl.from_pandas(y)).rules_ == text
    drawn = fit(form, X, y, random_state=None).rules_
    assert fit(form, X, y, random_state=int(re.search(r"# seed: (\d+)", drawn)[1])).rules_ == drawn


def test_conditions_that_matter_only_together_are_found(form):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.choice(["p", "q"], (800, 5))).add_prefix("sign").assign(level=generator.random(800))
    y = (X.sign0 == "p") == (X.level > 0.5)
    assert fit(form, X[:500], y[:500]).score(X[500:], y[500:]) > 0.93


def test_probabilities_are_near_the_true_ones(form):
    X, y, chance = noisy(4000)
    shares = fit(form, X[:2000], y[:2000]).predict_proba(X[2000:])
    assert log_loss(y[2000:], shares) < log_loss(y[2000:], chance[2000:]) + {"votes": 0.02, "list": 0.09}[form]
    assert shares[:, 1].mean() == pytest.approx(chance[2000:].mean(), abs=0.03)


def test_class_weight_finds_more_of_a_rare_class(form):
    X, y, _ = noisy(1600)
    plain, weighted = (
        recall_score(y[800:], fit(form, X[:800], y[:800], class_weight=weight).predict(X[800:]), pos_label="yes")
        for weight in (None, "balanced")
    )
    assert weighted > plain + 0.15


def test_a_sample_of_a_large_table_keeps_a_rare_class(form):
    x = np.random.default_rng(0).random(70_000)
    learner = fit(form, {"x": x}, np.where(x > 0.999, "rare", np.where(x > 0.5, "high", "low")))
    assert learner.predict({"x": np.array([0.2, 0.8, 0.9999])}).tolist() == ["low", "high", "rare"]
    assert re.search(r"Of 3[45],\d\d\d cases", learner.rules_)  # counted on every row


def test_identifiers_and_constants_are_left_out(form, table):
    X, y = table("wbcd")
    X = X.assign(patient_id=y.argsort().argsort() + 1000, site="north", empty=np.nan)
    with pytest.warns(UserWarning, match="`patient_id` looks like an identifier"):
        assert not {"patient_id", "site", "empty"} & set(fit(form, X, y).rulebase_.inputs)


@pytest.mark.parametrize("words", [("Y", "N"), ("t", "f"), (True, False), ("1", "0")])
def test_other_spellings_of_yes_and_no_give_the_same_rules(words):
    def rules(yes, no):
        X = pd.DataFrame({"rash": [yes, no] * 10}, dtype="category")
        return fit("list", X, ["ill", "well"] * 10).rules_

    assert rules(*words) == rules("yes", "no")


def test_with_nothing_to_learn_from_it_gives_the_commonest_class(form):
    assert fit(form, np.ones((9, 2)), list("abbbbbcca")).predict(np.ones((1, 2))).tolist() == ["b"]


@pytest.mark.parametrize(("scale", "origin"), [(1e-14, 0), (1e-3, 1e12)])
def test_a_column_finer_than_rules_can_compare_is_left_out(form, scale, origin):
    labels = np.arange(60) % 2
    dose = labels + np.random.default_rng(0).normal(0, 0.3, 60)
    with pytest.warns(UserWarning, match="`fine` varies too little"):
        learner = fit(form, columns := {"fine": origin + scale * labels, "dose": dose}, labels)
    assert learner.score(columns, labels) > 0.9


def test_a_pickle_predicts_the_same(table):
    X, y = table("hepatitis")
    learner = fit("votes", X, y, teacher="mlp")
    assert (pickle.loads(pickle.dumps(learner)).predict_proba(X) == learner.predict_proba(X)).all()


def test_rules_follow_their_teacher(form, table):
    learner = fit(form, *table("wbcd"), teacher="mlp")
    assert min(learner.fidelity_) > 0.92
    assert "neural network" in learner.rules_


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({}, "aaaa", "only one class, `a`"),
        ({"form": "tree"}, "abab", 'form is "votes" or "list"'),
        ({"teacher": "svm"}, "abab", "teacher is None"),
        ({"max_conditions": 0}, "abab", "max_conditions is a whole number"),
        ({"class_weight": {"c": 2}}, "abab", "`c`, which is not a class"),
    ],
)
def test_mistakes_are_named(options, labels, message):
    with pytest.raises(InputError, match=message):
        EvoCClassifier(**options).fit(np.arange(4)[:, None], list(labels))


WORDS = st.sampled_from(["if", "a b", 'q"x', "`", "#1", "é", "1", "2.50", "high", "very", "x, y", "no", "50%", "a\\"])
CELLS = [WORDS, st.integers(-3, 3), st.floats(-1e12, 1e12), st.booleans(), st.floats(1, 1 + 1e-13)]


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["votes", "list"]), st.integers(2, 12))
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_table_gives_a_file_that_runs_on_it(data, kind, rows):
    def column(cells):
        return data.draw(st.lists(cells, min_size=rows, max_size=rows)) * 4

    names = data.draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
    X = {name: column(st.none() | data.draw(st.sampled_from(CELLS))) for name in names}
    y = ["first", *column(WORDS)[1:]]
    learner = fit(kind, X, y)
    assert set(learner.predict(X)) <= set(y)
    assert np.allclose(learner.predict_proba(X).sum(axis=1), 1)
    assert learner.score(X, y) >= 1 / len(set(y)) - 0.1
