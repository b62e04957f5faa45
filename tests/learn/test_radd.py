import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_moons
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import hedgerow
from hedgerow import InputError
from hedgerow.learn import RADDClassifier


@pytest.fixture
def skin(data):
    table = pd.read_csv(data / "dermatology.csv")
    return table.drop(columns="disease"), table.disease


def signs_table(seed, rows, classes, columns):
    """Synthetic: each class has its own odds for some categories, and a tenth of the cells are missing."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=rows)
    odds = rng.dirichlet([0.6] * 3, (classes, columns)).cumsum(axis=2)[labels, :, :2]
    table = pd.DataFrame(np.array(list("abc"))[(rng.random((rows, columns, 1)) > odds).sum(axis=2)])
    return table.mask(rng.random(table.shape) < 0.1).add_prefix("sign_"), labels


def mixed_table(seed, rows, missing=0.1):
    """Synthetic: a plain number, a long-tailed one, a grade, a choice and a yes/no, with gaps."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.normal(50, 15, rows).round(),
            "enzyme": rng.lognormal(3, 1.5, rows).round(1),
            "grade": rng.integers(4, size=rows),
            "site": rng.choice(["arm", "leg", "scalp", "not sure"], rows),
            "itch": rng.choice(["yes", "no"], rows),
        }
    )
    labels = np.where(table.enzyme > 50, "a", np.where((table.site == "leg") ^ (table.itch == "yes"), "b", "c"))
    return table.mask(rng.random(table.shape) < missing), pd.Series(labels, name="disease")


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    check_estimator(RADDClassifier(error_goal=0.1))


def test_dermatology_is_learned(skin):
    splits = StratifiedShuffleSplit(5, test_size=0.34, random_state=7)
    assert cross_val_score(RADDClassifier(random_state=0), *skin, cv=splits).mean() > 0.95


def test_it_copes_with_unknown_symptoms(skin):
    symptoms, diseases = skin
    network = RADDClassifier(random_state=0).fit(symptoms[:240], diseases[:240])
    partial = symptoms[240:].mask(np.random.default_rng(0).random(symptoms[240:].shape) < 0.3)
    assert network.score(partial, diseases[240:]) > 0.85


def test_many_diseases_with_a_few_symptoms_each():
    rng = np.random.default_rng(0)
    typical, diseases = rng.random((25, 90)) < 0.08, rng.integers(25, size=1200)
    symptoms = rng.random((1200, 90)) < np.where(typical[diseases], 0.8, 0.02)
    assert (
        RADDClassifier(random_state=0).fit(symptoms[:800], diseases[:800]).score(symptoms[800:], diseases[800:]) > 0.95
    )


def test_one_wild_value_does_not_spoil_its_column():
    points, labels = make_moons(400, noise=0.15, random_state=0)
    points[0, 1] = 99999
    assert RADDClassifier(random_state=0).fit(points[:250], labels[:250]).score(points[250:], labels[250:]) > 0.93


def test_the_engine_gives_what_the_learner_reports():
    table, labels = mixed_table(0, 400)
    network = RADDClassifier(random_state=0).fit(table, labels)
    answers = hedgerow.loads(network.rules_).run_table(table).disease
    assert list(answers) == list(network.predict(table))
    assert (answers != labels).mean() == network.error_ < 0.2
    assert all(text in network.rules_ for text in ("let log_enzyme", "gaussian(", "set and = product", "itch is"))
    assert network.score(*mixed_table(1, 400, missing=0)) > 0.93
    assert RADDClassifier(random_state=0).fit(table, labels).rules_ == network.rules_


def test_units_are_added_until_the_goal_is_met():
    points, labels = make_moons(400, noise=0.12, random_state=0)
    loose, strict = (
        RADDClassifier(error_goal=goal, max_units=40, random_state=0).fit(points, labels) for goal in (0.3, 0.02)
    )
    assert loose.ending_ == strict.ending_ == "the error goal was met"
    assert loose.n_units_ <= 2 < strict.n_units_
    assert strict.error_ <= 0.025 < loose.error_
    capped = RADDClassifier(error_goal=0, max_units=3, random_state=0).fit(points, labels)
    assert capped.n_units_ <= 3


@settings(max_examples=15)
@given(seed=st.integers(0, 999), rows=st.integers(12, 60), spread=st.sampled_from([0.1, 0.85]))
def test_no_unit_is_one_persons_record(seed, rows, spread):
    table, _ = mixed_table(seed, rows, missing=0)
    if seed % 2:
        table = signs_table(seed, rows, 3, 8)[0]
    labels = np.r_[["lone"], np.random.default_rng(seed).choice(["a", "b", "c"], rows - 1)]
    rules = RADDClassifier(spread, error_goal=0, max_units=12, random_state=seed).fit(table, labels).rules_
    assert "then label is lone" not in rules
    # Each unit is given a goal of its own, to read its degree on every row.
    units = re.findall(r"^rule (like_\w+):", rules, re.M)
    assert len(units) == len(re.findall("then label is", rules))
    probed = re.sub(r"(rule (like_\w+):.*?then) label is \w+ cf [\d.]+", r"\1 fits_\2", rules, flags=re.S)
    book = hedgerow.loads(probed + "".join(f"goal fits_{unit}\n" for unit in units))
    degrees = book.run_table(table)
    for unit in units:
        fits = degrees[f"fits_{unit}"]
        assert (fits > 1 - 1e-9).sum() not in (1, 2)
        assert (fits > fits.max() / 2).sum() >= 3


@pytest.mark.parametrize("seed", range(4))
def test_keeping_records_out_of_units_costs_no_accuracy(seed):
    network = RADDClassifier(random_state=0).fit(*signs_table(seed, 260, 20, 50))
    assert network.error_ <= network.stages_[-1].error + 0.004


def test_a_table_with_nothing_to_learn_gives_the_commonest_class():
    assert list(RADDClassifier().fit([[1]] * 7, list("abbbbaa")).predict([[1], [5]])) == ["b", "b"]


@pytest.mark.parametrize("wrong", [{"spread": 0}, {"error_goal": 10}, {"max_units": 5}, {"dropout": "some"}])
def test_a_bad_parameter_is_named(skin, wrong):
    with pytest.raises(InputError, match=next(iter(wrong)).split("_")[-1]):
        RADDClassifier(**wrong).fit(*skin)


def test_the_shipped_differential(cli, skin):
    book, (symptoms, diseases) = hedgerow.load("dermatology"), skin
    assert (book.run_table(symptoms).disease == diseases).mean() > 0.97
    assert book.consult().question.text.endswith("?")
    assert not book.consult().question.text.startswith("Biopsy")
    assert json.loads(cli("check", "dermatology", "--json").out) == []
    assert "6 passed" in cli("test", "dermatology").out


@pytest.mark.usefixtures("in_tmp")
class TestUpdate:
    LEARN = ("learn", "radd", "old.csv", "--target", "disease", "--out", "x.rules")

    @pytest.fixture
    def table(self, cli, in_tmp):
        inputs, labels = mixed_table(0, 400, missing=0)
        table = inputs.assign(disease=labels)
        table[table.age < 70].to_csv("old.csv", index=False)
        assert cli(*self.LEARN).status == 0
        return table

    def test_cases_within_the_goal_change_nothing(self, cli, table, in_tmp):
        before = (in_tmp / "x.rules").read_text()
        table[hedgerow.load("x.rules").run_table(table).disease == table.disease][:20].to_csv("new.csv", index=False)
        assert "misjudge 0 of the 20" in cli(*self.LEARN, "--update", "new.csv").out
        assert (in_tmp / "x.rules").read_text() == before

    def test_corrected_cases_retrain_the_rules(self, cli, table):
        cases = table[table.age >= 66].assign(disease="d", note="seen again")
        cases.rename(columns=str.upper).iloc[:, ::-1].to_csv("new.csv", index=False)
        out = cli(*self.LEARN, "--update", "new.csv").out
        wrong = (hedgerow.load("x.rules").run_table(cases).disease != "d").sum()
        assert wrong < len(cases) / 5
        assert f"wrong on the new cases: {len(cases)} -> {wrong} of {len(cases)}" in out
        assert f"replaces: {(cases.age < 70).sum()}\n" in out
        assert re.search(r"d 0 -> \d", out)
        assert "-> d, right" in out
        assert "not carried over" not in out
        cases.assign(disease="e").to_csv("newer.csv", index=False)
        assert re.search("not carried over: .* --update new.csv", cli(*self.LEARN, "--update", "newer.csv").out)

    def test_faults_leave_the_rules_alone(self, cli, table, in_tmp):
        before = (in_tmp / "x.rules").read_text()
        table.drop(columns="site").to_csv("new.csv", index=False)
        assert "no column `site`" in cli(*self.LEARN, "--update", "new.csv").err
        assert "needs --out" in cli(*self.LEARN[:-2], "--update", "old.csv").err
        assert "not learned for `itch`" in cli(*self.LEARN, "--target", "itch", "--update", "old.csv").err
        assert (in_tmp / "x.rules").read_text() == before
