"""Learners read cells as `run` does. The `learn` fixture checks that `evaluate` agrees. All data is synthetic."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hedgerow
from hedgerow import InputError
from hedgerow.learn import EvoCClassifier, RADDClassifier

LEVELS = np.arange(80)
STATES = np.where(LEVELS < 40, "well", "ill")


@pytest.mark.parametrize(
    ("cell", "unit"),
    [("{} %", "%"), ("{}.25mg/dL", "mg/dL"), ("{},5 °C", "°C"), ("{} mm Hg", "mm Hg"), ("{}g", "g"), ("{},5", None)],
)
def test_a_unit_is_declared(learn, cell, unit):
    learned = learn({"v": [cell.format(n) for n in LEVELS], "u": LEVELS % 3, "state": STATES}, "--form", "list")
    assert (learned.book.inputs["v"].unit, learned.figures["accuracy"]) == (unit, 1)


def test_two_units_are_converted_or_else_refused(learn):
    weights = [f"{n} kg" if n % 3 else f"{n * 1000} g" for n in LEVELS + 1]
    learned = learn({"v": weights, "state": STATES}, "--form", "list")
    assert (learned.book.inputs["v"].unit, learned.figures["accuracy"]) == ("kg", 1)
    learned = learn({"v": [f"{n} {'kg' if n % 3 else 'cm'}" for n in LEVELS], "u": LEVELS // 30, "state": STATES})
    assert "v" not in learned.book.inputs
    assert '"0 cm" is not a number in kg' in learned.err


def test_a_cell_that_the_rules_refuse_counts_against_them(learn):
    learned = learn({"v": ["<1", *LEVELS[1:]], "state": STATES}, "--form", "list")
    assert '"<1" is not a number' in learned.err
    assert (learned.figures["faulty"], learned.figures["accuracy"]) == (1, 79 / 80)


@pytest.mark.parametrize("blank", [".", "#NULL!", "#DIV/0!", "#VALUE!", "NA", "?"])
def test_words_for_unknown_are_missing(learn, blank):
    def gappy(cells, step):
        return [blank if row % step == 0 else cell for row, cell in enumerate(cells)]

    columns = {"grade": gappy(LEVELS // 20, 3), "side": gappy(np.where(LEVELS < 40, "left", "right"), 4)}
    learned = learn(columns | {"state": gappy(STATES, 40)})
    assert (learned.book.inputs["grade"].type.is_quantity, learned.book.inputs["side"].values) == (
        True,
        ("left", "right"),
    )
    assert (learned.figures["rows"], learned.figures["faulty"]) == (78, 0)
    assert (f'`side`: cells spelt "{blank}" count as missing' in learned.err) == (blank == "NA")


@pytest.mark.parametrize("learner", ["evoc", "radd"])
def test_every_spelling_of_yes_and_no_makes_one_input(learn, learner):
    signs = ["no", "N", "0", "FALSE", "10%"] * 8 + ["Yes", "y", "1", "true", "yes 90%"] * 8
    learned = learn({"sign": signs, "state": STATES}, learner=learner)
    assert (learned.book.inputs["sign"].kind, learned.figures["accuracy"]) == ("yes/no", 1)


@pytest.mark.parametrize(("name", "options"), [("c", []), ("c", ["--nominal", "c"]), ("icd9", [])])
def test_codes_keep_every_digit(learn, name, options):
    learned = learn({name: ["428.2", "401.9"] * 20 + ["428.20", "585.30"] * 20, "state": STATES}, *options)
    assert learned.book.inputs[name].values == ("401.9", "428.2", "428.20", "585.30")
    assert ("are read as two codes" in learned.err) == (name == "c" and not options)
    assert learned.figures["accuracy"] == 1


def test_one_code_never_stands_for_another():
    book = hedgerow.loads("input c: one of 428.2, 1, 0.5 goal g: one of 428.2, 1, 0.5 rule r: if c is ?c then g is ?c")
    assert [book.run({"c": cell}).value("g") for cell in (428.2, "1.0", "0,5")] == ["428.2", "1", "0.5"]
    with pytest.raises(InputError, match=r"did you mean `428\.2`"):
        book.run({"c": "428.20"})


@pytest.mark.parametrize("cell", ["38.9", "250", "250.00"])
def test_zeros_at_either_end_of_a_code_count(cell):
    with pytest.raises(InputError, match="not one of its values"):
        hedgerow.loads('input c: one of "038.9", "250.0" goal g fact g').run({"c": cell})


@pytest.mark.parametrize("name", ["dx", "c"])
def test_a_leading_zero_makes_another_code(learn, name):
    learned = learn({name: ["038.9", "401.1"] * 20 + ["38.9"] * 20 + ["250.1"] * 20, "state": STATES})
    assert learned.figures["accuracy"] == 1


@pytest.mark.parametrize("options", [[], ["--keep", "psa at diagnosis"]])
@pytest.mark.parametrize("odd", ["<0.1", "1.10"])
@pytest.mark.parametrize("step", [1, 10])
def test_one_odd_cell_leaves_a_measurement_a_number(learn, options, odd, step):
    cells = [odd, *(f"{0.8 + n // step / 10:.1f}" for n in LEVELS[1:])]
    assert (
        learn({"psa at diagnosis": cells, "state": STATES}, *options).book.inputs["psa at diagnosis"].kind == "number"
    )


OPEN = 'input c: one of miner, "full time", "type A", "E11.9" open goal g rule r: if c is miner then g'


@pytest.mark.parametrize(("cell", "meant"), [("minre", "miner"), ("full-time", "full time"), ("miner 180%", None)])
def test_an_open_choice_refuses_a_slip_unless_it_is_quoted(cell, meant):
    book = hedgerow.loads(OPEN)
    with pytest.raises(InputError) as raised:
        book.run({"c": cell})
    assert raised.value.advice.meant == meant
    assert not book.run({"c": f'"{cell}"'}).settled("g")


@pytest.mark.parametrize("cell", ["pilot", "type B", "E11.8", 42, "over 50%"])
def test_an_open_choice_reads_another_value_as_unknown(cell):
    assert not hedgerow.loads(OPEN).run({"c": cell}).settled("g")


def test_a_slip_among_many_values_is_still_recognised():
    book = hedgerow.loads(f"input c: one of {', '.join(f'drug{n}x' for n in range(3000))} goal g fact g")
    errors = book.run_table({"c": ["durg1234x", "drug1234z"]})["error"]
    assert all(error.endswith("did you mean `drug1234x`?") for error in errors)


def test_measurements_typed_with_and_without_a_last_zero_stay_numbers(learn):
    cells = [f"{n // 2 / 10:.{1 + n % 2}f}" for n in LEVELS]
    assert learn({"v": cells, "state": STATES}).book.inputs["v"].kind == "number"


def test_a_class_may_be_called_unknown(learn):
    learned = learn({"v": LEVELS, "state": np.where(LEVELS < 40, "viral", "unknown")}, "--form", "list")
    assert (learned.figures["rows"], learned.figures["accuracy"]) == (80, 1)
    assert "`unknown` is learned as a class" in learned.err


def test_letter_case_is_never_ignored_in_silence(learn):
    assert '"well", "WELL"' in learn({"v": LEVELS, "state": ["well", "WELL"] * 20 + ["ill"] * 40}).err
    refused = learn({"allele": ["BB", "Bb", "bb", "bb"] * 20, "state": STATES})
    assert refused.status == 1 and '"BB", "Bb", "bb"' in refused.err


def test_dates_in_parquet_are_left_out(cli, tmp_path):
    seen = pa.array(LEVELS // 10 * 10**15 + 1, pa.timestamp("ns"))
    pq.write_table(pa.table({"seen": seen, "v": LEVELS // 8, "state": STATES}), table := tmp_path / "t.parquet")
    assert "`seen` holds dates or times" in cli("learn", "evoc", table, "--target", "state").err


SWABS = ["clear"] * 20 + ["growth"] * 20 + [None] * 40
ENCODED = pa.array(SWABS).dictionary_encode()


@pytest.mark.parametrize(
    "table",
    [
        pa.table({"swab": ENCODED}),
        pa.record_batch({"swab": ENCODED}),
        {"swab": pa.chunked_array([ENCODED[:30], ENCODED[30:]])},
        {"swab": np.ma.array(["clear"] * 20 + ["growth"] * 60, mask=LEVELS >= 40)},
        pd.DataFrame({"swab": SWABS}, dtype="category"),
        pd.DataFrame({"swab": pd.arrays.ArrowExtensionArray(ENCODED)}),
        pl.DataFrame({"swab": SWABS}, {"swab": pl.Categorical}),
    ],
)
@pytest.mark.parametrize("estimator", [EvoCClassifier, RADDClassifier])
def test_a_gap_is_missing_in_every_kind_of_table(estimator, table):
    labels = ["ill" if swab == "growth" else "well" for swab in SWABS]
    assert (
        estimator(random_state=0).fit(table, labels).rules_
        == estimator(random_state=0).fit({"swab": SWABS}, labels).rules_
    )


@pytest.mark.parametrize("labels", [pa.chunked_array([ENCODED]), [swab or "." for swab in SWABS]])
def test_a_missing_label_is_no_class(labels):
    with pytest.raises(InputError, match="no class in row 41"):
        EvoCClassifier().fit({"v": LEVELS}, labels)


def test_predict_reads_units_and_says_what_it_could_not_read():
    learner = EvoCClassifier(random_state=0).fit({"v": [f"{n} kg" for n in LEVELS]}, STATES)
    assert learner.predict({"v": ["5 kg", 70, "60 lb"]}).tolist() == ["well", "ill", "well"]
    with pytest.warns(UserWarning, match='"70 cm" is not a number in kg'):
        learner.predict({"v": ["70 cm"]})
