"""What a reader meets in a learned file: names, reasons, labels and grades."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import hedgerow
from hedgerow.learn import EvoCClassifier, RADDClassifier

SIGNS = {"rash": ["yes"] * 20 + ["no"] * 40, "state": ["ill"] * 16 + ["well"] * 41 + ["ill"] * 3}


@pytest.fixture
def describe(tmp_path):
    def write(text):
        (path := tmp_path / "words.csv").write_text(text)
        return "--describe", path

    return write


def test_a_rule_is_named_after_its_finding_and_counts_its_cases(learn, describe):
    text = learn(SIGNS, *describe("name,label\nrash,red rash\n")).text
    reasons = {
        "rash": "Of 20 cases with red rash, 16 were ill (80%, against 32% of all).",
        "no_rash": "Of 40 cases with no red rash, 37 were well (92%, against 68% of all).",
    }
    [(name, reason)] = re.findall(r'rule (\w+):.*?because "(.*?)"', text, re.S)
    assert reason == reasons[name]
    assert "The starting point, before any finding counts. Of 60 cases, " in text


def test_anyone_can_repeat_the_count_of_a_graded_finding(table):
    X, y = table("wdbc")
    text = EvoCClassifier(random_state=0).fit(X, y).rules_
    counts = re.findall(r"Of (\d+) cases with ([a-z ]+) (above|up to) ([\d.]+), (\d+) were (\w+)", text)
    assert len(counts) > 5
    for cases, words, side, limit, right, label in counts:
        rows = (X[words.replace(" ", "_")] > float(limit)) == (side == "above")
        assert (rows.sum(), (y[rows] == label).sum()) == (int(cases), int(right))


@pytest.mark.parametrize("value", ["HER2-", "-2 SD", "0.5 mg"])
def test_a_name_keeps_the_sign_and_the_decimals_of_a_value(value):
    X = {"kind": [value, "other", "none of these"] * 20}
    text = EvoCClassifier("list", random_state=0).fit(X, ["ill", "well", "well"] * 20).rules_
    assert re.search(f'rule "?kind_(not_)?{re.escape(value.replace(" ", "_"))}"?:', text)


def test_a_grade_is_counted_from_a_whole_number(table):
    limits = re.findall(r"(?:above|up to) ([\d.]+)", EvoCClassifier(random_state=0).fit(*table("wbcd")).rules_)
    assert limits
    assert all(limit.isdecimal() for limit in limits)


@pytest.mark.parametrize("form", ["votes", "list"])
@pytest.mark.filterwarnings("ignore:`(patient|label)`")
def test_no_reason_gives_the_outcomes_of_one_persons_visits(form):
    people = pd.DataFrame({"patient": [f"P{i:03}" for i in range(30)], "height": [213, *range(150, 179)]})
    visits = people.loc[people.index.repeat(10)]
    text = EvoCClassifier(form, random_state=0).fit(visits, np.where(visits["height"] > 200, "ill", "well")).rules_
    assert not re.search("Of 10 (remaining )?cases", text)
    assert form == "votes" or "are those of 5 people or fewer" in text


def test_a_vote_between_two_classes_is_said_once(learn):
    learned = learn(SIGNS)
    assert "not state" not in learned.text
    for answer in ("yes", "no", None):
        result = learned.book.run({"rash": answer})
        assert result.certainty("state is ill") == -result.certainty("state is well") != 0


def test_a_teacher_is_said_to_be_one():
    text = EvoCClassifier(teacher="mlp", random_state=0).fit({"rash": SIGNS["rash"]}, SIGNS["state"]).rules_
    assert "the network called" in text
    assert " were " not in text


@pytest.mark.parametrize("learner", [EvoCClassifier(), EvoCClassifier("list"), RADDClassifier()])
def test_awkward_names_make_sound_rules(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 4)), columns=["a b", "a_b", "if", '2 "x"'])
    X["end"] = rng.choice(["yes", "no"], 300)
    y = np.where(X["end"] == "yes", "<= 5", np.where(X.iloc[:, :4].sum(axis=1) > 0, "<=_5", 'say "no"'))
    book = hedgerow.loads(learner.set_params(random_state=0).fit(X, y).rules_)
    assert (book.run_table(X.rename(columns=str))["label"] == y).mean() > 0.8


def test_a_pattern_holds_findings_and_an_unknown_one_takes_its_usual_degree(table):
    X, y = table("dermatology")
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.2)
    network = RADDClassifier(random_state=0).fit(X, y)
    assert re.search(r"\(clubbing is \w+_as_in_psoriasis\w* or clubbing is unknown\)", network.rules_)
    assert (network.rulebase_.run_table(X)[y.name] != y).mean() == network.error_


@pytest.mark.parametrize("learner", ["evoc", "radd"])
@pytest.mark.parametrize(
    ("cells", "said", "declared"),
    [
        ([0, 1, 2, 3], "", "whole number"),
        ([0, 1, 2, 3], "no", "number"),
        ([0, 1, 2.5, 3], "", "number"),
        ([20, 30, 40, 50], "", "number"),
        ([20, 30, 40, 50], "yes", "whole number"),
        (["0 mg", "1 mg", "2 mg", "3 mg"], "", 'number unit "mg"'),
    ],
)
def test_grades_are_whole_numbers(learn, describe, learner, cells, said, declared):
    columns = {"grade": cells * 15, "state": ["well", "well", "ill", "ill"] * 15}
    learned = learn(columns, *describe(f"name,whole\ngrade,{said}\n"), learner=learner)
    assert f"input grade: {declared}\n" in learned.text
    assert "\ntest" in learned.text


@pytest.mark.parametrize(("said", "message"), [("yes", "has fractions"), ("maybe", "must be yes, no or empty")])
def test_a_wrong_word_on_wholeness_is_refused(learn, describe, said, message):
    columns = {"dose": [0.5, 1, 2, 3] * 15, "state": ["well", "well", "ill", "ill"] * 15}
    assert message in learn(columns, *describe(f"name,whole\ndose,{said}\n")).err


def test_wording_for_a_column_that_is_not_there_gets_a_note(learn, describe):
    said = learn(SIGNS, *describe("name,label\nrassh,red rash\nSTATE,outcome\n")).err
    assert re.findall(r"describes `(\w+)`.*did you mean `(\w+)`", said) == [("rassh", "rash")]


def test_a_pattern_names_the_category_that_fits_it_in_part():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=200), "site": rng.choice(list("abcde"), 200)})
    y = np.where(X["size"] + X["site"].map({"a": 2, "b": 1, "c": 0, "d": -1, "e": -2}) > 0, "ill", "well")
    X = X.mask(rng.random(X.shape) < 0.1)
    network = RADDClassifier(random_state=0).fit(X, y)
    premises = " ".join(re.findall(r"^rule like_\w+:(.*?) then ", network.rules_, re.S | re.M))
    assert "site_as_in_" in premises
    words = set(re.findall(r"[a-z]\w+", re.sub(r"\w+_as_in_\w+|too_little_known_for_\w+", "", premises)))
    assert words <= {"if", "is", "in", "and", "or", "not", "unknown", "size", "site"}
    assert (network.rulebase_.run_table(X)["label"] != y).mean() == network.error_


def test_the_goal_takes_a_label_and_help(learn, describe):
    goal = learn(SIGNS, *describe('name,label,help\nState,"state, at ""day 3""",From the notes.\n')).book.goals["state"]
    assert (goal.label, goal.help) == ('state, at "day 3"', "From the notes.")


@pytest.mark.parametrize("name", ["hepatitis", "wbcd", "wdbc-list", "dermatology", "tibial"])
def test_a_shipped_rulebase_explains_every_name(cli, name):
    book = hedgerow.load(name)
    assert all(symbol.label and symbol.help for symbol in (*book.inputs.values(), *book.goals.values()))
    assert json.loads(cli("check", name, "--json").out) == []
