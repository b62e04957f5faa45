"""Tables whose cells hold whole lists. The rules and the people are synthetic."""

import csv
import io
import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import hedgerow
from hedgerow import InputError

TAKES = [["warfarin", "ibuprofen"], [], None, ["morphine", "senna"]]
DOSES = [{}, {}, None, {"morphine": 20.0}]


def check(scored):
    """The results of `TAKES` and `DOSES`."""
    assert list(scored["stop"]) == ["ibuprofen", None, None, None]
    assert list(scored["stop_settled"]) == [True, True, False, True]
    assert list(scored["medicines_settled"]) == [True, True, False, True]
    assert [scored["medicines"][row] for row in (0, 1, 3)] == [2, 0, 2]
    assert [scored["load"][row] for row in (0, 1, 3)] == [0, 0, 20]
    assert list(scored["error"]) == [None] * 4


@pytest.mark.parametrize(
    "takes, doses",
    [
        (TAKES, DOSES),
        ([np.array(TAKES[0]), (), float("nan"), {"morphine": True, "senna": "yes"}], DOSES),
        (["Warfarin; ibuprofen", "none", "", "morphine;senna;"], ["none", "none", "", "morphine = 20"]),
        (["warfarin and ibuprofen", "[]", "?", "morphine, senna"], ["{}", "[]", "NA", "morphine: 0.02 g"]),
        ([*map(json.dumps, TAKES)], [*map(json.dumps, DOSES)]),
        ([*map(str, TAKES[:2]), None, str(TAKES[3])], [[], [], None, [{"drug": "morphine", "dose": 20}]]),
    ],
)
def test_every_shape_of_a_cell_gives_the_same(pharmacy, takes, doses):
    check(pharmacy.run_table({"takes": takes, "dose": doses}))


def test_every_kind_of_table(pharmacy):
    doses = pa.array([x if x is None else list(x.items()) for x in DOSES], pa.map_(pa.string(), pa.float64()))
    table = pa.table({"takes": TAKES, "dose": doses})
    check(pharmacy.run_table(table).to_pydict())
    check(pharmacy.run_table(pa.table({"takes": TAKES, "dose": DOSES})).to_pydict())
    check(pharmacy.run_table(table.to_pandas()))
    check(pharmacy.run_table(table.to_pandas(types_mapper=pd.ArrowDtype)))
    check(pharmacy.run_table(pl.DataFrame({"takes": TAKES, "dose": DOSES})))
    check(pharmacy.run_table(pl.from_arrow(table)))
    assert len(pharmacy.run_table(table[:0])) == 0


def test_dask(pharmacy):
    dd = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"takes": ["warfarin; ibuprofen", "none", None], "dose": ["none"] * 3})
    scored = pharmacy.run_table(dd.from_pandas(frame, npartitions=2)).compute(scheduler="sync")
    assert scored["stop"].fillna("").tolist() == ["ibuprofen", "", ""]
    assert scored["taper_applies"].dtype == "boolean"


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
def test_files_with_nested_cells(cli, review, tmp_path, name):
    rows = [{"takes": takes, "dose": dose} for takes, dose in zip(TAKES, DOSES, strict=True)]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "in.parquet")
    status, _, err = cli("run", review, "--table", tmp_path / name, "--out", tmp_path / "out.parquet")
    check(pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict())
    assert status == 0 and "left rows unsettled: takes (1 row)" in err
    assert "urgent advice: given in 1 row, undetermined in 1" in err


def test_a_json_line_may_leave_a_list_out_but_not_repeat_an_item(cli, review):
    lines = '{"takes": ["codeine"], "dose": {"codeine": 5, "codeine": 60}}\n{"dose": {}}\n'
    first, second = csv.DictReader(io.StringIO(cli("run", review, "--table", "-", typed=lines).out))
    assert first["error"] == "the line has the key `codeine` twice"
    assert (second["medicines"], second["medicines_settled"]) == ("0", "true")


def test_a_bad_list_spoils_only_its_row(pharmacy):
    takes = ["warfarin; ibuprofin", "warfarin; unknown", "yes", 5, "codeine", "senna"]
    scored = pharmacy.run_table({"takes": takes, "dose": [*["none"] * 4, "codeine = 5; codeine = 6", "none"]})
    assert "did you mean `ibuprofen`?" in scored["error"][0] and "twice" in scored["error"][4]
    assert [error is None for error in scored["error"]] == list(scored["stop_settled"]) == [False] * 5 + [True]


def test_rows_agree_with_single_cases(pharmacy):
    rng, drugs = random.Random(0), ["warfarin", "ibuprofen", "naproxen", "morphine", "codeine", "senna"]
    takes = [{drug: rng.choice([1, 1, 0.6, None]) for drug in rng.sample(drugs, rng.randrange(5))} for _ in range(40)]
    doses = [{drug: rng.choice([10, 90, None]) for drug in drugs[3:5]} for _ in takes]
    scored = pharmacy.run_table({"takes": takes, "dose": doses}, ranges=True)
    for row, case in enumerate(zip(takes, doses, strict=True)):
        result = pharmacy.run(dict(zip(("takes", "dose"), case, strict=True)))
        for column, end in ("stop_low", 0), ("stop_high", 1):
            assert (scored[column][row] or "") == "; ".join(x for x in sorted(drugs) if result.range(f"stop({x})")[end])
        assert scored["stop_settled"][row] == all(result.settled(f"stop({x})") for x in drugs)
        assert (scored["medicines_low"][row], scored["medicines_high"][row]) == result.range("medicines")
        assert scored["taper_applies"][row] == result.applies("taper")
        assert all(advice.text in scored["advice"][row] for advice in result.advice())
        assert (scored["advice"][row] is None) == (not result.advice())


def test_a_list_for_every_row(pharmacy, cli, review):
    scored = pharmacy.run_table({"dose": ["morphine = 5", None]}, answers={"takes": ["morphine"]})
    assert list(scored["medicines"]) == [1, 1] and list(scored["load_settled"]) == [True, False]
    unknown = pharmacy.run_table({"dose": ["none"]}, answers={"takes": None})
    assert not unknown["medicines_settled"][0]
    out = cli("run", review, "--table", "-", "--set", "takes=warfarin; naproxen", typed="id,dose\n1,none\n").out
    assert next(csv.DictReader(io.StringIO(out)))["stop"] == "naproxen"
    with pytest.raises(InputError, match="did you mean `warfarin`"):
        pharmacy.run_table({"dose": ["none"]}, answers={"takes": ["warfrin"]})
    assert (
        "both --set and the column" in cli("run", review, "--table=-", "--set=takes=none", typed="takes,dose\n,\n").err
    )


def test_a_missing_list_takes_no_default_beside_an_unread_column(pharmacy):
    with pytest.raises(InputError, match="no column for the input `takes"):
        pharmacy.run_table({"Medication": ["warfarin"], "dose": ["none"]})


def test_numbers_and_choices_with_variables_are_listed_with_their_values():
    book = hedgerow.loads("""
        input weighs(?parcel): number 0..99 unit "kg"
        goal fee(?parcel): number when weighs(?parcel) > 1
        goal van(?parcel): one of small, large
        rule priced: if weighs(?p) < 30 then fee(?p) = 2 * weighs(?p)
        rule heavy: if weighs(?p) > 10 then van(?p) is large cf 0.5
    """)
    scored = book.run_table({"weighs (g)": ["b = 20000; a = 50000; c = 500", "d = ?", None]})
    assert list(scored["fee"]) == ["a = no value; b = 40", None, None]
    assert (scored["van"][0], scored["van_cf"][0]) == ("a = large; b = large", "0.5; 0.5")
    assert list(scored["fee_settled"]) == list(scored["van_settled"]) == [True, False, False]


def test_series_in_cells():
    book = hedgerow.loads("""
        input until: date
        input level(?date: date): number 0..99
        goal last = latest(level(?t) if ?t <= until)
    """)
    levels = [
        "2026-01-02 08:00 = 5; 2026-01-01 = 7; 2026-02-01 = 9",
        {"2026-01-01 23:30-02:00": 1, "2026-01-02 01:00Z": 2},
    ]
    scored = book.run_table({"until": ["15/01/2026", "2026-01-03 00:00Z", "01/02/2026"], "level": [*levels, levels[0]]})
    assert list(scored["last"]) == [5, 1, 9]


def test_explaining_a_row_and_a_case_in_a_file(cli, review, tmp_path):
    table = "takes,dose\nnone,none\nmorphine; senna,morphine = 20\n"
    from_row = cli("run", review, "--table", "-", "--explain-row", "2", "--json", typed=table).out
    path = tmp_path / "case.json"
    path.write_text(json.dumps({"takes": ["morphine", "senna"], "Dose": {"morphine": 5}}), "utf-8-sig")
    assert json.loads(cli("run", review, "--case", path, "--set", "dose=morphine = 20", "--json").out) == json.loads(
        from_row
    )
    assert cli("run", review, "--case", path, "--trace", path).status and "Dose" in path.read_text("utf-8")


@pytest.mark.parametrize(
    "text, fault",
    [
        ('{"takes": [], "takes": ["senna"]}', "has the key `takes` twice"),
        ('{"takes": [,]}', "standard input:1:12"),
        ("[1]", "is not a JSON object"),
        ('{"tkaes": []}', "did you mean `takes`?"),
        (b'{"takes": ["\xe9"]}', "cannot read standard input as JSON"),
    ],
)
def test_a_bad_case_file(cli, review, text, fault):
    status, out, err = cli("run", review, "--case", "-", typed=text)
    assert status and not out and fault in err


def test_an_unknown_list_of_very_many_names_leaves_open_just_what_depends_on_it():
    facts = "".join(f"fact risky(drug{number})\n" for number in range(201))
    book = hedgerow.loads(f"""{facts}
        input takes(?drug): yes/no default no open
        input fever: yes/no
        goal harm
        goal infection
        rule one: if takes(?d) and risky(?d) then harm and advise urgent "Stop {{d}}."
        rule two: if fever then infection and advise "Take cultures."
    """)
    scored = book.run_table({"takes": [None, "?", "drug7"], "fever": [True, False, True]})
    assert list(scored["harm_settled"]) == list(scored["advice_settled"]) == [False, False, True]
    assert list(scored["infection"]) == [1, 0, 1] and scored["infection_settled"].all()
    assert list(scored["advice"]) == ["Take cultures.", None, "URGENT: Stop drug7. | Take cultures."]
    assert list(scored["advice_undetermined"]) == ["Stop {d}.", "Stop {d}.", None]
