"""What learned files leave out. All data is synthetic, and the names are placeholders."""

import pickle
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.learn import EvoCClassifier
from hedgerow.learn.privacy import HANDFUL, disguised

PEOPLE = np.repeat(np.arange(30), 9)
STATES = np.where(PEOPLE < 15, "ill", "well")
WORDS = ["".join(letters).title() for letters in product("bdfgk", "aeiou", ["lam", "rop"])]
CONDITIONS = ["Heart Failure", "Chest Pain", "Renal Colic", "Viral Hepatitis", "Hip Fracture", "Sore Throat"]
SCATTERED = np.sort(np.random.default_rng(0).choice(700_000, 30, replace=False))


def with_noise(name, cells):
    return {name: cells, "noise": np.random.default_rng(1).random(len(PEOPLE)).round(2), "state": STATES}


@pytest.mark.parametrize("learner", ["evoc", "radd"])
@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Surname", lambda n: WORDS[n]),
        ("patientID", lambda n: n + 1),
        ("record no.", lambda n: 400 + n),
        ("a", lambda n: f"{WORDS[n]} {WORDS[-n]}"),
        ("a", lambda n: f"{WORDS[n].upper()}, {WORDS[-n]}"),
        ("a", lambda n: f"{n + 1} {WORDS[n]} Road"),
        ("a", lambda n: f"{n + 1} Elm St"),
        ("address", lambda n: f"{n + 1} Broadway"),
        ("a", lambda n: f"{WORDS[n]}@example.org"),
        ("source", lambda n: f"(303) 555-01{n:02}"),
        ("a", lambda n: 3035550100 + n),
        ("a", lambda n: f"00{n + 100}"),
        ("a", lambda n: f"H{SCATTERED[n]:06}"),
        ("a", lambda n: 2_000_000 + SCATTERED[n]),
        ("ward sister", lambda n: f"{WORDS[n]} {WORDS[n + 20]}"),
        ("drug prescriber", lambda n: f"{['mary', 'john', 'omar'][n // 10]} {WORDS[n // 10].lower()}"),
        ("a", lambda n: f"{WORDS[n // 15]},{['Susan', 'David'][n // 15]}"),
        ("referred by", lambda n: WORDS[n].lower()),
        ("patient name and status", lambda n: WORDS[n]),
        ("Surname at birth", lambda n: WORDS[n // 15]),
        ("name of surgeon", lambda n: WORDS[n // 10]),
        ("patients", lambda n: WORDS[n]),
        ("姓名", lambda n: WORDS[n]),
        ("clinic", lambda n: f"QZ{3100 + 41 * n}"),
        ("hosp_no", lambda n: f"Q{n}"),
        ("phone day", lambda n: f"07700 900{n // 3 + 101}"),
        ("home", lambda n: f"Flat 2, {n + 1} {WORDS[n]} Gardens"),
    ],
)
def test_an_identifier_is_left_out_however_often_it_repeats(learn, learner, name, cell):
    learned = learn(with_noise(name, [cell(n) for n in PEOPLE]), learner=learner)
    assert name not in learned.book.inputs
    assert f"`{name}` looks like an identifier" in learned.err
    assert f"# For privacy, `{name}` looks like an identifier" in learned.text


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("country", lambda n: WORDS[n]),
        ("antibiotic name", lambda n: WORDS[n]),
        ("drug_name", lambda n: f"{WORDS[n]} {['Sodium', 'Sulfate', 'Citrate'][n % 3]}"),
        ("ethnicity", lambda n: f"{['White', 'Black', 'Asian'][n // 10]} {['British', 'Irish', 'Other'][n % 3]}"),
        ("history", lambda n: CONDITIONS[n // 5]),
        ("month", lambda n: ["jan", "jul"][n // 15]),
        ("season", lambda n: f"{2015 + n // 5}/{2016 + n // 5}"),
        ("close contact", lambda n: ["household", "work", "school"][n // 10]),
        ("type of patient", lambda n: ["inpatient", "outpatient", "day case"][n // 10]),
        ("drug user", lambda n: ["never", "former", "current"][n // 10]),
        ("number of steps", lambda n: 500 + SCATTERED[n] // 50),
        ("patients", lambda n: n),
        ("patient", lambda n: n + 0.5),
        ("compensation", lambda n: 20_000 + SCATTERED[n] // 10),
        ("diagnosis", lambda n: f"E{n + 10}.9"),
        ("diagnosis_code", lambda n: 4006 + 1000 * SCATTERED[n]),
        ("admission_type_id", lambda n: n // 4),
        ("patient_age", lambda n: 20 + n),
        ("years_at_address", lambda n: n),
        ("address", lambda n: ["urban", "rural"][n // 15]),
        ("PT", lambda n: 11 + n),
        ("salary", lambda n: 200_000 + SCATTERED[n]),
        ("platelets", lambda n: 200_000 + SCATTERED[n]),
        ("a", lambda n: 150_000 + 9000 * n),
        ("a", lambda n: 1990 + n),
        ("a", lambda n: f"{n // 5 + 1}0000-{n // 5 + 1}9999"),
    ],
)
def test_an_ordinary_column_is_learned_from(learn, name, cell):
    learned = learn(with_noise(name, [cell(n) for n in PEOPLE]))
    assert name in learned.book.inputs
    assert "privacy" not in learned.text


def test_words_that_fix_a_persons_measurements_are_an_identifier(learn):
    columns = with_noise("a", [WORDS[n] for n in PEOPLE]) | {"height": 150.5 + PEOPLE * 7 % 30, "smokes": PEOPLE % 2}
    learned = learn(columns)
    assert "`a` looks like an identifier" in learned.err
    assert not any(word in learned.text for word in WORDS)


@pytest.mark.parametrize("born", ["{} Mar 1950", "March {}, 1950", "{}-MAR-50", "1950/03/{}"])
def test_a_date_in_any_usual_spelling_is_left_out(learn, born):
    assert "`born` holds dates" in learn(with_noise("born", [born.format(n // 2 + 10) for n in PEOPLE])).err


@pytest.mark.parametrize("options", [["evoc"], ["radd"], ["evoc", "--ignore", "mrn"]])
def test_one_persons_visits_count_once(learn, options):
    alone = PEOPLE == 29
    columns = {"mrn": PEOPLE + 100, "height": np.where(alone, 210, 150 + PEOPLE)}
    columns |= {"job": np.where(alone, "astronaut", np.where(PEOPLE % 2, "clerk", "miner"))}
    learned = learn(columns | {"state": np.where(alone, "odd", STATES)}, *options[1:], learner=options[0])
    assert not re.search(r"astronaut|typical case of odd|= 210|gaussian\(210", learned.text)
    assert "classes of 5 people or fewer" in learned.err


def test_repeated_measurements_are_in_no_test_even_with_no_identifier(learn):
    heights = np.where(PEOPLE == 29, 203.7, 150.2 + PEOPLE)
    text = learn({"height": heights, "state": np.where(PEOPLE == 29, "odd", STATES)}).text
    givens = re.findall(r"height = ([\d.]+)", text)
    assert givens and not any(float(number) in heights for number in givens)


def test_a_cluster_of_one_persons_visits_shows_no_measurement(cli, tmp_path):
    rows = "".join(f"{n + 100},{403.7 if n == 29 else 150.2 + n}\n" for n in PEOPLE)
    (table := tmp_path / "t.csv").write_text("mrn,height\n" + rows)
    call = cli("cluster", table, "-k", "2", "--form", "centres", "--out", out := tmp_path / "c.rules")
    assert "written only roughly" in call.err and "403.7" not in out.read_text()


def test_a_column_can_be_declared_public(learn):
    assert "Surname" in learn(with_noise("Surname", [WORDS[n] for n in PEOPLE]), "--keep", "surname").book.inputs


def test_names_are_no_classes(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,patient\n" + "".join(f"{n},{WORDS[n // 2]}\n" for n in PEOPLE))
    call = cli("learn", "evoc", table, "--target", "patient")
    assert (call.status, call.out) == (1, "")
    assert "`patient` looks like an identifier" in call.err


JOBS = ["miner"] * 40 + ["clerk"] * 40 + ["astronaut"] * 5 + ["miner, diver", "pilot"]
JOB_STATES = ["ill"] * 40 + ["well"] * 40 + ["ill"] * 7


@pytest.mark.parametrize("learner", ["evoc", "radd"])
def test_a_rare_category_is_not_written_and_leaves_its_case_open(learn, learner):
    learned = learn({"job": JOBS, "state": JOB_STATES}, learner=learner)
    assert learned.book.inputs["job"].values == ("clerk", "miner")
    assert "astronaut" not in learned.text
    assert "`job` has 3 values of 5 people or fewer" in learned.text
    assert learned.figures["faulty"] == 0
    assert [learned.book.run({"job": job}).settled("state") for job in ("miner", *JOBS[-3:])] == [True] + [False] * 3


@pytest.mark.parametrize("options", [["evoc"], ["radd"], ["evoc", "--ignore", "doctor"]])
def test_a_few_doctors_do_not_make_a_table_of_many_patients_tiny(learn, options):
    columns = {"doctor": [WORDS[row % 8] for row in range(len(JOBS))], "job": JOBS, "state": JOB_STATES}
    learned = learn(columns, *options[1:], learner=options[0])
    assert "astronaut" not in learned.text
    assert "`job` has 3 values of 5 people or fewer" in learned.text


@pytest.mark.parametrize("rare", ["minor", "miner, clerk"])
def test_a_rare_value_that_would_be_taken_for_common_ones_is_listed(learn, rare):
    learned = learn({"job": [*JOBS[:-1], rare], "state": JOB_STATES})
    assert (learned.book.inputs["job"].values, learned.figures["faulty"]) == (("clerk", "miner", rare), 0)


def test_an_estimator_holds_no_rare_category_unless_told_to():
    with pytest.warns(UserWarning, match="`job` has 3 values"):
        assert b"astronaut" not in pickle.dumps(EvoCClassifier(random_state=0).fit({"job": JOBS}, JOB_STATES))
    assert "astronaut" in EvoCClassifier(keep=["job"], random_state=0).fit({"job": JOBS}, JOB_STATES).rules_


def test_a_tiny_table_keeps_its_categories(learn):
    sky = ["clear"] * 5 + ["cloud"] * 4 + ["rain"] * 5
    assert learn({"sky": sky, "state": ["in" if s == "rain" else "out" for s in sky]}).figures["accuracy"] == 1


@pytest.mark.parametrize("options", [["evoc"], ["evoc", "--form", "list"], ["radd"]])
def test_no_test_holds_a_rows_measurement(learn, options):
    rng = np.random.default_rng(2)
    columns = {"income": rng.integers(20_000, 90_000, 61), "weight": rng.normal(75, 12, 61).round(1)}
    states = np.where(columns["income"] / 2000 + columns["weight"] > 102, "a", "b")
    text = learn(columns | {"state": states}, *options[1:], learner=options[0]).text
    givens = re.findall(r"(income|weight) = ([\d.]+)", text)
    assert len(givens) >= 2
    assert not any(float(number) in columns[name] for name, number in givens)
    assert not any(str(income) in text for income in columns["income"])


@given(st.lists(st.integers(0, 300), min_size=2, max_size=60).filter(lambda cells: len(set(cells)) > 1), st.data())
def test_a_disguised_number_is_near_and_is_nobodys_own(cells, data):
    known, number = np.array(cells) / 10, data.draw(st.sampled_from(cells)) / 10
    shown = disguised(number, known, tolerance := data.draw(st.floats(0.01, 5)))
    assert known.min() <= shown <= known.max() and abs(shown - number) <= 2 * tolerance
    assert not 0 < (known == shown).sum() <= HANDFUL


def test_no_threshold_is_the_value_of_a_row_at_the_border(form):
    incomes = np.r_[np.arange(30) * 500 + 26_011, 41_307, 41_309, np.arange(30) * 500 + 41_813]
    text = EvoCClassifier(form, random_state=0).fit({"income": incomes}, incomes > 41_308).rules_
    numbers = [float(number) for number in re.findall(r"\d{5}[.\d]*", text.partition("title")[2])]
    assert numbers and not set(numbers) & set(incomes.tolist())
