"""Dates, units, labels, whole numbers and advice in columns. The rules and the people are synthetic."""

import csv
import io
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow import InputError
from hedgerow.tables.reading import read_cases

STAY = "input came: date\ninput left: date default today\ngoal stay = hours(came, left)\n"
CLINIC = """
input weight: number 1..300 unit "kg" label "Body mass"
input grade: whole number 0..3
input sex: one of female also "F", male also "M"
goal score = grade + (sex is male)
goal dose: number unit "mg" when grade >= 1
rule by_weight: if weight < 100 then dose = weight / 2
rule give: if grade >= 1 then advise "=Give {dose}." cf 0.8
rule grave: if grade >= 3 then advise urgent "Call for help."
"""
stay, clinic = hedgerow.loads(STAY), hedgerow.loads(CLINIC)


@pytest.fixture
def run(cli, tmp_path):
    def call(rules, table, *options):
        (tmp_path / "own.rules").write_text(rules)
        path, typed = ("-", table) if isinstance(table, str) else (table, "")
        _, out, err = cli("run", tmp_path / "own.rules", "--table", path, *options, typed=typed)
        return out if "--explain-row" in options else list(csv.DictReader(io.StringIO(out))), err

    return call


ZONES = ["", "", "Z", "+01:00", "-0530"]
WRITTEN = st.one_of(
    st.builds("{:%Y-%m-%d}".format, st.dates(date(1900, 1, 1))),
    st.builds(
        lambda when, form, zone: when.strftime(form) + zone,
        st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
        st.sampled_from(["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%d %B %Y %H:%M"]),
        st.sampled_from(ZONES),
    ),
    st.sampled_from(
        ["", "NA", None, "2026-02-30", "0000-01-01", "2026-01-01T24:00", "2026-01-01T08", "1950", " 2026-01-01 "]
    ),
)


@given(st.lists(st.tuples(WRITTEN, WRITTEN), min_size=1, max_size=4))
def test_columns_of_text_read_as_cases_do(rows):
    columns = dict(zip(("came", "left"), map(list, zip(*rows, strict=True)), strict=True))
    for scored in stay.run_table(columns), stay.run_table({x: pa.array(y, pa.string()) for x, y in columns.items()}):
        for index, (came, left) in enumerate(rows):
            try:
                hours = stay.run({"came": came, "left": left}).value("stay")
            except InputError as error:
                assert scored["error"][index] == str(error)
            else:
                assert scored["error"][index] is None
                assert scored["stay"][index] == pytest.approx(np.nan if hours is None else hours, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("zone", [None, timezone(timedelta(hours=-5))])
def test_stored_dates(kind, zone):
    left = [datetime(2026, 3, 1, 12, tzinfo=zone and UTC), None]
    scored = stay.run_table(kind({"came": [datetime(2026, 3, 1, 2, tzinfo=zone)] * 2, "left": left}))
    np.testing.assert_equal(np.asarray(scored["stay"]), [5 if zone else 10, np.nan])
    days = stay.run_table(kind({"came": [date(1600, 1, 1)], "left": [date(1600, 1, 2)]}))
    assert np.asarray(days["stay"])[0] == 24


def test_a_number_is_no_date():
    assert all(
        "is not a date" in stay.run_table(kind({"came": [45000], "left": [45001]}))["error"][0]
        for kind in (dict, pd.DataFrame)
    )


def test_dates_in_workbooks_and_parquet(run, tmp_path):
    came, left = date(2026, 3, 1), datetime(2026, 3, 2, 6)
    workbook = openpyxl.Workbook()
    for row in ("came", "left"), (came, left):
        workbook.active.append(row)
    workbook.save(tmp_path / "in.xlsx")
    pyarrow.parquet.write_table(
        pa.table({"came": [came], "left": pa.array([left], pa.timestamp("ns"))}), tmp_path / "in.parquet"
    )
    for name in "in.xlsx", "in.parquet":
        assert run(STAY, tmp_path / name)[0][0]["stay"] == "30"
        assert "30" in run(STAY, tmp_path / name, "--explain-row", "1")[0]


@pytest.mark.parametrize(
    "last, hours",
    [("13/04/2017,2017-05-01", "24"), ("4/13/2017,2017-05-01", "744"), ("2017-01-01,14/04/2017", "24"), ("?,?", "")],
)
def test_the_table_proves_the_order(run, last, hours):
    table = f"came,left\n03/04/2017,04/04/2017\n{last}\n"
    (first, _), _ = run(STAY, table)
    assert first["stay"] == hours and ("day or the month first" in first["error"]) == (not hours)
    assert hours in run(STAY, table, "--explain-row", "1")[0]
    assert stay.run_table(pd.read_csv(io.StringIO(table), dtype=object))["error"].isna()[0] == bool(hours)


def test_a_column_with_both_orders_proves_neither():
    errors = stay.run_table({"came": ["03/04/2017", "13/04/2017", "04/13/2017"]})["error"]
    assert [error is None for error in errors] == [False, True, True]


def test_an_order_that_changes_late_stops_the_run(run, monkeypatch):
    monkeypatch.setattr("hedgerow.tables.formats.decoding.BLOCK_BYTES", 2000)
    table = "came,left\n" + "03/04/2017,2018-01-01\n13/04/2017,2018-01-01\n" * 300 + "04/13/2017,2018-01-01\n"
    assert "change their order" in run(STAY, table)[1]


def test_default_today(run):
    yesterday = date.today() - timedelta(1)
    assert stay.run_table({"came": [yesterday]})["stay"][0] in (24, 48)
    with pytest.raises(InputError, match="'left': 'today'"):
        stay.run_table({"came": [yesterday], "Discharged": [yesterday]})
    assert run(STAY, f"id,came\n1,{yesterday}\n", "--set", "left=today")[0][0]["stay"] in ("24", "48")
    rows, _ = run(STAY, f'{{"came": "{yesterday}"}}\n{{"came": "{yesterday}", "left": null}}\n')
    assert [row["stay_settled"] for row in rows] == ["true", "false"]


@pytest.mark.parametrize("header", ["Weight (lb)", "weight [lbs]", "Body mass (in pounds)"])
def test_a_unit_in_a_header_is_that_of_cells_with_none(run, tmp_path, header):
    table = f"{header},grade,sex\n110,1,F\n50 kg,1,m\n900,1,F\n"
    rows, err = run(CLINIC, table)
    assert [round(float(row["dose"] or 0), 2) for row in rows] == [24.95, 25, 0] and "outside its range" in rows[2][
        "error"
    ]
    assert f"converted `{header}`" in err and "49.89" in run(CLINIC, table, "--explain-row", "1")[0]
    for cells in [110, 110.0], np.array([110, 110]), pa.array(["110", "110"]):
        assert clinic.run_table({header: cells, "grade": [1, 1], "sex": ["F"] * 2})["dose"] == pytest.approx(
            [24.9476] * 2, 1e-5
        )
    (tmp_path / "in.csv").write_text(table)
    assert clinic.run_table(read_cases(clinic, tmp_path / "in.csv").inputs)["dose"][:2] == pytest.approx(
        [24.9476, 25], 1e-5
    )


def test_a_named_column_keeps_its_unit(run):
    def dose(header):
        rows, err = run(CLINIC, f"{header},grade,sex\n110,1,F\n", "--column", f"weight={header}")
        return rows[0]["dose"][:5] if rows else err

    assert dose("Wt (lb)") == dose("wt_lb") == "24.94"
    assert "`Wt (gr)` is read in kg" in run(CLINIC, "Wt (gr),grade,sex\n50,1,F\n", "--column", "weight=Wt (gr)")[1]
    assert "does not convert to kg" in dose("Wt (cm)")


def test_a_label_is_a_header_unless_two_inputs_have_it():
    assert clinic.run_table({"BODY MASS": [50], "grade": [1], "sex": ["f"]})["dose"][0] == 25
    assert clinic.run_table({"Body mass": [9], "weight": [50], "grade": [1], "sex": ["f"]})["dose"][0] == 25
    twins = hedgerow.loads('input a: number label "Size"\ninput b: number optional label "Size"\ngoal c = a + b')
    with pytest.raises(InputError, match="no column for the input `a`"):
        twins.run_table({"Size": [1]})


def test_whole_numbers(run):
    rows, _ = run(CLINIC, "weight,grade,sex\n50,2.0,F\n50,1.5,F\n")
    assert rows[0]["score"] == "2" and "not a whole number" in rows[1]["error"]


@pytest.mark.parametrize("with_list", [False, True])
def test_advice_and_whether_a_goal_applies(with_list):
    book = hedgerow.loads(CLINIC + "input owns(?pet): yes/no default no open") if with_list else clinic
    table = {"weight": [50, 50, 120, 50, None, 0], "grade": [0, 3, 1, None, 1, 3], "sex": ["M"] * 6}
    scored = book.run_table(table | ({"owns": ["none"] * 6} if with_list else {}), ranges=True)
    assert list(scored["dose_applies"]) == [False, True, True, None, True, None]
    lacking = "=Give [dose: no value]. (certainty 0.8)"
    assert list(scored["advice"]) == [
        None,
        "URGENT: Call for help. | =Give 25 mg. (certainty 0.8)",
        lacking,
        None,
        lacking,
        None,
    ]
    assert list(scored["advice_urgent"]) == [False, True, False, False, False, False]
    assert list(scored["advice_undetermined"]) == [None, None, None, "Call for help.", None, None]
    assert list(scored["advice_settled"]) == [True, True, True, False, False, False]
    assert (scored["score_low"][3], scored["score_high"][3]) == (1, 4)
    assert list(scored) == list(clinic.run_table(table, ranges=True))


def test_the_summary_and_text_that_a_spreadsheet_would_run(run, tmp_path):
    table = "weight,grade,sex\n120,1,F\n50,,F\n50,3,F\n"
    rows, err = run(CLINIC, table)
    assert rows[0]["advice"].startswith("'=Give") and [row["dose_applies"] for row in rows] == ["true", "", "true"]
    assert "urgent advice: given in 1 row, undetermined in 1" in err and "dose applies and has no value in 1 row" in err
    run(CLINIC, table, "--out", tmp_path / "out.xlsx")
    assert "f" not in {cell.data_type for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row}
