"""Columns that give another its unit or time, and what a table proves of its lists. The rules are synthetic."""

import csv
import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hedgerow

LAB = """input seen: date
input urea(?date: date): number 0.1..3000 unit "mmol/L" also "mg/dL" / 2
goal level = latest(urea(?t))
goal age = hours(max(?t if urea(?t) > 0), seen)
"""
SCALE = 'input weight: number 1..300 unit "kg"\ninput frail: yes/no default no\ngoal mass = weight + frail\n'
lab, scale = hedgerow.loads(LAB), hedgerow.loads(SCALE)


@pytest.fixture
def run(cli, tmp_path):
    def call(rules, table, *options):
        (tmp_path / "own.rules").write_text(rules)
        _, out, err = cli("run", tmp_path / "own.rules", "--table", "-", *options, typed=table)
        return out if "--explain-row" in options else list(csv.DictReader(io.StringIO(out))), err

    return call


@pytest.mark.parametrize("unit", ["unit", "Units", "UOM", "urea_unit", "Unit of measure", "result units"])
def test_items_have_units_and_times_of_their_own(run, tmp_path, unit):
    people = {"id": [1, 2, 3], "seen": ["2026-03-02 12:00"] * 3}
    items = {"id": [1, 1, 2, 3], "date": ["2026-03-02"] * 4, "time": ["09:00", "06:00", None, "07:00"]}
    items |= {"urea": [14, 5, 6, 7], unit: ["mg/dL", "mmol/L", None, "ward 4"]}
    pd.DataFrame(items).to_csv(tmp_path / "lab.csv", index=False)
    rows, notes = run(
        LAB, pd.DataFrame(people).to_csv(index=False), "--with", f"urea={tmp_path}/lab.csv", "--key", "id"
    )
    assert [(row["level"], row["age"]) for row in rows] == [("7", "3"), ("6", "12"), ("", "")]
    assert "ward 4" in rows[2]["error"]
    assert "not read" not in notes
    table = lab.run_table(people, items={"urea": items}, key="id")
    assert (list(table["level"][:2]), list(table["age"][:2])) == ([7, 6], [3, 12])
    result = lab.run({"seen": people["seen"][0], "urea": pa.table(items).to_pylist()[:2]})
    assert (result.value("level"), result.value("age")) == (7, 3)


def test_a_unit_that_could_be_of_two_inputs_is_refused():
    book = hedgerow.loads(LAB + 'input salt(?date: date): number unit "mmol/L"\ngoal last = latest(salt(?t))')
    items = {"id": [1], "date": ["2026-03-02"], "urea": [4], "salt": [140], "unit": ["mg/dL"]}
    with pytest.raises(hedgerow.InputError, match="could be the unit of `urea` or of `salt`"):
        book.run_table({"id": [1], "seen": ["2026-03-03"]}, items={"urea": items}, key="id")


def test_a_file_gives_each_row_its_unit(run):
    table = "Weight (g);weight_unit\n2,5;kg\n3000;\n4 kg;lb\n;kg\n"
    assert [row["mass"] for row in run(SCALE, table)[0]] == ["2.5", "3", "4", ""]
    assert "2.5" in run(SCALE, table, "--explain-row", "1")[0]


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_gives_each_row_its_unit(kind):
    table = kind({"weight": [2500.0, 1.234, 9.0], "Weight units": ["g", "kg", None]})
    assert pa.array(list(scale.run_table(table, decimal=",")["mass"])).to_pylist() == [2.5, 1.234, 9]


def test_dask_keeps_the_column_of_units():
    dd = pytest.importorskip("dask.dataframe")
    table = dd.from_pandas(pd.DataFrame({"weight": [2500, 9], "weight_unit": ["g", "kg"], "frail": [0, 0]}), 2)
    assert list(scale.run_table(table).compute(scheduler="sync")["mass"]) == [2.5, 9]


@pytest.mark.parametrize(
    ("seen", "urea"), [("13/03/2026", "12/03/2026 = 4"), ("03/13/2026", "03/12/2026 = 4"), ("02/03/2026", None)]
)
def test_the_dates_of_a_series_follow_the_order_that_the_table_proves(run, seen, urea):
    urea = urea or "28/02/2026 = 9; 01/03/2026 = 4"
    assert run(LAB, f"seen,urea\n{seen},{urea}\n")[0][0]["age"] == "24"
    assert lab.run_table({"seen": [seen], "urea": [urea]})["age"][0] == 24


def test_they_are_refused_where_it_proves_none(run):
    assert "day or the month" in run(LAB, "seen,urea\n2026-03-13,12/03/2026 = 4\n")[0][0]["error"]


@pytest.mark.parametrize("cell", ["2026-03-01 = 1.200", "2026-03-01: 1.200", '{"2026-03-01": "1.200"}'])
def test_the_decimal_mark_holds_however_a_list_is_written(cell):
    levels = [lab.run_table({"seen": ["2026-03-02"], "urea": [cell]}, decimal=mark)["level"][0] for mark in ",."]
    assert levels == [1200, 1.2]
