"""`--with` and `items=`: a second table, with a row for each item. The people are synthetic."""

import csv
import io
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hedgerow import InputError

DRUGS = "mrn,drug,Dose (g)\nb,morphine,0.02\na,warfarin,\nb,senna,\na,ibuprofen,0.4\n"


@pytest.fixture
def join(cli, review, tmp_path):
    def call(people, drugs=DRUGS, *options, key="mrn"):
        (tmp_path / "drugs.csv").write_text(drugs)
        joining = "--with", f"takes={tmp_path / 'drugs.csv'}", "--key", key
        status, out, err = cli("run", review, "--table", "-", *joining, *options, typed=people)
        return status, out if "--explain-row" in options else list(csv.DictReader(io.StringIO(out))), err

    return call


def test_unsorted_items_reach_their_rows(join):
    status, (a, b), err = join("MRN,bed\na,1\nb,2\n")
    assert (status, a["stop"], a["load"], b["stop"], b["load"], b["advice"]) == (
        0,
        "ibuprofen",
        "0",
        "",
        "20",
        "Keep senna.",
    )
    assert "converted `Dose (g)` from g to mg" in err
    assert "20 mg" in join("mrn\na\nb\n", DRUGS, "--explain-row", "2")[1]


def test_a_row_with_no_items_is_unknown_until_none_is_confirmed(join):
    _, rows, err = join("mrn\na\nb\nc\n")
    assert rows[2]["medicines_settled"] == "false" and "no items for 1 row" in err and "--set takes=none" in err
    _, rows, _ = join("mrn\na\nb\nc\n", DRUGS, "--set", "takes=none")
    assert [(row["medicines"], row["medicines_settled"]) for row in rows] == [
        ("2", "true"),
        ("2", "true"),
        ("0", "true"),
    ]


def test_one_item_can_say_none_or_unknown(join):
    _, rows, _ = join("mrn\na\nb\nc\n", "mrn,drug,dose\na,None,\nb,,\nc,senna,\nc,,\n", "--set", "takes=none")
    assert [(row["medicines_settled"], bool(row["error"])) for row in rows] == [
        ("true", False),
        ("false", False),
        ("false", True),
    ]


def test_keys_are_text(join):
    drugs = "mrn,drug,dose\n007,senna,\n7,codeine,5\n7,senna,\n008,senna,\n"
    status, rows, _ = join("mrn,bed\n7,1\n007,2\n8,3\n008,4\n,5\n", drugs, "--set", "takes=none")
    assert (status, [row["medicines"] for row in rows]) == (1, ["2", "1", "", "1", ""])
    assert "no key `8`, but has `008`" in rows[2]["error"] and "has no key" in rows[4]["error"]


def test_items_under_a_slip_of_a_key_stop_the_run(join, tmp_path):
    status, _, err = join("mrn\n7\n", "mrn,drug,dose\n7,warfarin,\n007,ibuprofen,\n", "--out", tmp_path / "out.csv")
    assert status and "the keys `7` and `007`" in err and not (tmp_path / "out.csv").exists()


def test_stray_and_repeated_keys_are_named(join):
    status, rows, err = join("mrn\na\na\n")
    assert (status, [row["stop"] for row in rows]) == (0, ["ibuprofen"] * 2)
    assert "1 key that no row has: `b`" in err and "each has all its items: `a`" in err
    assert "no row has any key" in join("mrn\nx\n", DRUGS, "--set", "takes=none")[2]


@pytest.mark.parametrize(
    "drugs, fault",
    [
        ("mrn,drug,dose\na,codeine,lots\n", 'beside "codeine": `dose`: "lots" is not a number'),
        ("mrn,drug,dose\na,codeine,5\na,codeine,6\n", "given twice"),
        ("mrn,drug,dose\na,codiene,5\n", "did you mean `codeine`?"),
        ("mrn,drug,dose\n,codeine,5\n", "row 1 has no `mrn`"),
        ("mrn,drug,dose\na,codeine,5,6\n", "row 1: the row has 4 cells"),
        ("mrn,drugs,dose\na,codeine,5\n", "no column `drug`; did you mean `drugs`?"),
        ("id,drug,dose\na,codeine,5\n", "no column `mrn`"),
        ("mrn,drug\na,codeine\n", "no column for the input `dose"),
    ],
)
def test_faults(join, drugs, fault):
    status, _, err = join("mrn\na\n", drugs)
    assert status and fault in err


def test_columns_under_other_names(join):
    drugs, names = (
        "Patient;Medicine;Amount;Route\na;codeine;7,5;oral\n",
        ("--column=drug=Medicine", "--column=dose=Amount"),
    )
    _, (row,), err = join("mrn\na\n", drugs, *names, key="mrn=Patient")
    assert row["load"] == "7.5" and "not read: `Route`" in err


def test_the_items_are_never_overwritten(join, tmp_path):
    assert join("mrn\na\n", DRUGS, "--out", tmp_path / "drugs.csv")[0]
    assert (tmp_path / "drugs.csv").read_text() == DRUGS


def test_several_tables_and_a_series(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.rules").write_text("""
        input has(?sign): yes/no default no open
        input level(?date: date): number 0..99
        goal signs = count(has(?s))
        goal last = latest(level(?t))
    """)
    (tmp_path / "signs.jsonl").write_text(
        '{"id": 1, "sign": "rash", "has": "no"}\n{"id": 1, "sign": "cough", "has": true}\n'
    )
    (tmp_path / "levels.csv").write_text("id,date,value\n1,01/02/2026,4\n1,13/01/2026,5\n1,02/01/2026,6\n")
    out = cli(
        "run", "r.rules", "--table=-", "--with=has=signs.jsonl", "--with=level=levels.csv", "--key=id", typed="id\n1\n"
    ).out
    (row,) = csv.DictReader(io.StringIO(out))
    assert (row["signs"], row["last"]) == ("1", "4")


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_in_python(pharmacy, kind):
    drugs = kind({"mrn": [2.0, 1.0, 2.0], "drug": ["codeine", "senna", "morphine"], "dose": [5, None, 10]})
    with pytest.warns(UserWarning, match="no items for 1 row"):
        scored = pharmacy.run_table(kind({"mrn": [1, 2, 3]}), items={"takes": drugs}, key="mrn")
    assert list(np.asarray(scored["load"])[:2]) == [0, 15]
    assert list(np.asarray(scored["load_settled"])) == [True, True, False]
    with pytest.raises(InputError, match="go together"):
        pharmacy.run_table({"mrn": [1]}, items={"takes": drugs})


def test_many_items_in_any_order(join, monkeypatch):
    monkeypatch.setattr("hedgerow.inference.columns.items._LEAST_PENDING", 10)
    monkeypatch.setattr("hedgerow.tables.formats.decoding.BLOCK_BYTES", 2000)
    monkeypatch.setattr("hedgerow.tables.scoring._CASES_AT_ONCE", 70)
    items = [f"p{n},{drug},{n}\n" for n in range(300) for drug in ("morphine", "codeine", "senna")]
    random.Random(0).shuffle(items)
    _, rows, _ = join("mrn\n" + "".join(f"p{n}\n" for n in range(300)), "mrn,drug,dose\n" + "".join(items))
    assert [row["load"] for row in rows] == [str(2 * n) for n in range(300)]
