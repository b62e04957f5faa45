"""What a table does not say is never read as "no". All data is synthetic."""

import csv
import io
import json
import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow
from hedgerow import InputError
from hedgerow.tables import scoring
from hedgerow.tables.files import open_table
from hedgerow.tables.formats import json_lines
from hedgerow.tables.reading import read_cases

SCAN = """
input pain_score: number 0..10  input pregnant: yes/no default no  goal scan
rule sore: if pain_score > 5 then scan cf 0.8  rule spare: if pregnant then never scan
"""
DIET = """
input eats(?food): yes/no default no open  goal warn(?risk)
fact carries(peanut, anaphylaxis)  fact carries(oyster, vibrio) cf 0.5
rule 1: if eats(?food) and carries(?food, ?risk) then warn(?risk)
"""
WOUNDS = "input depth(?wound): number  goal deep  rule 1: if depth(?wound) > 5 then deep"
FRAMES = pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])


@pytest.fixture
def run(cli, tmp_path):
    """`run --table` on some text: the exit status, the rows written, and the messages."""

    def call(rules, table, *options):
        (path := tmp_path / "r.rules").write_text(rules)
        status, out, err = cli("run", path, "--table", "-", *options, typed=table)
        return status, out if "--explain-row" in options else list(csv.DictReader(io.StringIO(out))), err

    return call


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def cells(table, name):
    return table[name].to_pylist() if isinstance(table, pa.Table) else list(table[name])


@pytest.mark.parametrize("options", [[], ["--explain-row", "1"]])
@pytest.mark.parametrize("header", ["pregnent", "known pregnancy", "expecting", ""])
def test_no_default_is_taken_beside_an_unread_column(header, options, run):
    status, rows, err = run(SCAN, f"pain_score,{header}\n9,yes\n", *options)
    assert (status, len(rows)) == (1, 0)
    assert all(part in err for part in ("`pregnant`", "--column", "--set pregnant=no", "`optional`"))
    assert (f"did you mean `{header}`?" in err) == ("preg" in header)


@pytest.mark.parametrize("table", ["pain_score\n9\n", "pain_score,\n9,\n", ",pain_score\n0,9\n"])
def test_a_default_is_taken_and_named_when_every_column_is_read(table, run):
    status, (row,), err = run(SCAN, table)
    assert (status, row["scan"]) == (0, "0.8") and "taken by default: pregnant = no" in err


def test_an_id_column_needs_set_or_optional(run):
    assert run(SCAN, "bed,pain_score\n1,9\n", "--set", "pregnant=no")[1][0]["scan"] == "0.8"
    _, (row,), err = run(SCAN.replace("default no", "default no optional"), "bed,pain_score\n1,9\n")
    assert row["scan"] == "0.8" and "taken by default: pregnant = no" in err


@FRAMES
def test_a_frame_follows_the_same_rule(frame):
    book, table = hedgerow.loads(SCAN), frame({"Pain Score": [9], "pregnent": [True]})
    with pytest.raises(InputError, match=r"did you mean `pregnent`.*answers=\{'pregnant': 'no'\}"):
        book.run_table(table)
    assert cells(book.run_table(table, answers={"pregnant": "no"}), "scan") == [0.8]
    assert cells(book.run_table(table, answers={"pregnant": "yes"}), "scan") == [0]
    assert cells(book.run_table(frame({"pain-score": [9]})), "scan") == [0.8]
    assert cells(book.run_table(frame({"PAIN.SCORE": [9], " Pregnant ": ["Y"], "bed": [4]})), "scan") == [0]


@pytest.mark.parametrize(
    ("answers", "message"),
    [({"Pain_score": 3}, "both the column"), ({"pregnent": "no"}, "did you mean"), (["pregnant"], "a mapping")],
)
def test_answers_for_every_row_are_checked(answers, message):
    with pytest.raises(InputError, match=message):
        hedgerow.loads(SCAN).run_table({"pain_score": [9]}, answers=answers)


def test_an_input_in_the_index_is_read():
    frame = pd.DataFrame({"bed": [1, 2], "Pregnant": [True, False], "pain_score": 9}).set_index(["bed", "Pregnant"])
    scored = hedgerow.loads(SCAN).run_table(frame)
    assert list(scored["scan"]) == [0, 0.8] and scored.index.equals(frame.index)


@pytest.mark.parametrize(
    ("rules", "header"),
    [
        (DIET, "bed,meals"),
        (WOUNDS, "depth_heel,depth_hip"),
        *(
            (DIET, f"eats(oyster),{name}")
            for name in ("eat(peanut)", "eat(rice)", "eats_peanut", "EatsRice", "Peanut", "peanuts", "had(peanut)")
        ),
    ],
)
def test_a_list_that_is_misnamed_is_no_all_clear(rules, header, run):
    status, _, err = run(rules, f"{header}\n0,1\n")
    assert status == 1 and "has no column" in err
    with pytest.raises(InputError, match="has no column"):
        hedgerow.loads(rules).run_table({name: [1] for name in header.split(",")})


def test_a_list_need_have_only_some_columns(run):
    status, (row,), err = run(DIET, "bed,eats(oyster),eats(rice),warn(anaphylaxis)\n1,yes,yes,0\n")
    assert (status, row["warn(vibrio)"]) == (0, "0.5")
    assert "taken by default: eats(peanut) = no" in err and "names that no rule knows: rice" in err


def test_a_whole_list_can_be_given_its_default(run):
    status, (row,), err = run(DIET, "bed\n1\n", "--set", "eats=no")
    assert (status, row["warn(vibrio)_settled"]) == (0, "true") and "taken by default: eats = no" in err
    assert run(DIET, "bed\n1\n", "--set", "eats=no", "--explain-row", "1")[0] == 0
    assert "give the names" in run(DIET, "bed\n1\n", "--set", "eats=yes")[2]
    assert list(hedgerow.loads(DIET).run_table({"bed": [1]}, answers={"eats": False})["warn(vibrio)"]) == [0]


def test_no_subjects_is_unknown_unless_it_is_said(run):
    assert run(WOUNDS.replace("number", "number optional"), "bed\n1\n")[1][0]["deep_settled"] == "false"
    assert run(WOUNDS, "bed\n1\n", "--set", "depth=none")[1][0]["deep_settled"] == "true"
    explained = run(WOUNDS, "bed\n1\n", "--set", "depth=none", "--explain-row", "1", "--json")[1]
    assert json.loads(explained)["goals"]["deep"]["settled"]
    assert hedgerow.loads(WOUNDS).run_table({"bed": [1]}, answers={"depth": []})["deep_settled"][0]
    assert [row["deep_settled"] for row in run(WOUNDS, lines({"depth(hip)": 1}, {}))[1]] == ["true", "false"]
    for rules in (DIET, DIET.replace("default no", "default yes"), DIET.replace("default no", "")):
        (row,) = run(rules, "bed\n1\n", "--set", "eats=none")[1]
        assert (row["warn(vibrio)"], row["warn(vibrio)_settled"]) == ("0", "true")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("eats(oyster),eats(NAME)\n?,yes\n", []),
        ("eats(oyster),E.ATS(NAME)\n?,yes\n", []),
        ("eats(oyster),nuts\n?,yes\n", ["--column", "eats(NAME)=nuts"]),
        ("eats(oyster)\n?\n", ["--set", "eats(NAME)=yes"]),
    ],
)
def test_a_slip_is_refused_unless_it_is_quoted(table, options, run):
    def spelt(name, *more):
        return run(DIET, table.replace("NAME", name), *(word.replace("NAME", name) for word in options), *more)

    status, _, err = spelt("peanat")
    assert status == 1 and "did you mean `peanut`?" in err
    status, _, err = spelt('"peanat"')
    assert status == 0 and "no rule knows: peanat" in err and "unsettled: eats(oyster) (1 row)" in err
    assert spelt('"peanat"', "--explain-row", "1")[0] == 0


@FRAMES
def test_a_slip_in_a_frame_is_refused_unless_it_is_quoted(frame):
    with pytest.raises(InputError, match="did you mean `peanut`"):
        hedgerow.loads(DIET).run_table(frame({"eats(peanat)": [True]}))
    with pytest.warns(UserWarning, match="no rule knows: peanat"):
        assert cells(hedgerow.loads(DIET).run_table(frame({'eats("peanat")': [True]})), "warn(anaphylaxis)") == [0]


def test_an_absent_key_takes_the_default_and_null_is_unknown(run):
    table = lines(*({"bed": 1, "pain_score": 9} | more for more in ({}, {"pregnant": True}, {"pregnant": None})))
    status, rows, err = run(SCAN, table)
    assert status == 0 and "taken by default where a line has no such key: pregnant = no" in err
    assert [(row["pregnant"], row["scan_settled"]) for row in rows] == [("", "true"), ("true", "true"), ("", "false")]
    assert [row["scan"] for row in rows[:2]] == ["0.8", "0"]
    assert "default" in run(SCAN, table, "--explain-row", "1")[1]


@pytest.mark.parametrize(
    ("key", "other"), [("pregnent", {}), ("expecting", {}), ("pregnent", {"pregnent": False})], ids=str
)
def test_a_misnamed_key_makes_its_line_bad(key, other, run):
    table = lines({"pain_score": 9, key: True}, {"pain_score": 9, "pregnant": False} | other, {"pain_score": 9})
    status, rows, _ = run(SCAN, table)
    assert status == 1 and [row["scan"] for row in rows] == ["", "0.8", "0.8"] and f"`{key}`" in rows[0]["error"]
    assert run(SCAN, table, "--explain-row", "1")[0] == 1
    assert run(SCAN, table, "--set", "pregnant=no")[0] == 0
    assert "drop one" in run(SCAN, table, "--set", "pregnant=yes")[2]


def test_evaluate_reads_json_lines_as_run_does(cli, tmp_path):
    (rules := tmp_path / "r.rules").write_text(SCAN)
    table = lines({"pain_score": 9, "scan": True}, {"pain_score": 9, "pregnant": True, "scan": False})
    status, _, err = cli("evaluate", rules, "-", typed=table + lines({"pain_score": 9, "expecting": 1, "scan": False}))
    assert status == 1 and "`expecting`" in err and "--set" not in err
    _, out, err = cli("evaluate", rules, "-", typed=table)
    assert "no such key: pregnant = no" in out + err


def test_a_misnamed_key_of_a_list_makes_its_line_bad(run):
    table = lines({"id": 1, "eats(peanut)": 1}, {"id": 2}, {"id": 3, "meals": ["peanut"]})
    assert [row["warn(anaphylaxis)"] for row in run(DIET, table)[1]] == ["1", "0", ""]


def test_a_key_that_comes_late_makes_its_line_bad(run, monkeypatch):
    monkeypatch.setattr(json_lines, "KEY_LINES", 2)
    status, rows, err = run(SCAN, lines({"pain_score": 9}, {"pain_score": 9}, {"pain_score": 9, "pregnant": True}))
    assert status == 1 and [row["scan"] for row in rows] == ["0.8", "0.8", ""] and '{"pregnant": true}' in err


MIXED = """
input limit: number default 1.125  input side: one of left, right default right  input lame: yes/no
input eats(?food): yes/no default no open  input depth(?wound): number
goal risk  goal total: number combine sum  goal care: one of home, ward
fact carries(peanut, anaphylaxis)
"""
CLAUSES = [
    "if eats(?food) and carries(?food, ?risk) then risk cf 0.4",
    "if depth(?wound) < 9 and not lame then risk cf 0.3",
    "if eats(?food) or lame then total = 1",
    "if depth(?wound) > limit then care is ward",
    "if depth(?wound) > 0 and side is right then total = depth(?wound) * limit",
    "if side is left or lame then care is home cf 0.5",
]
KEYS = {
    "limit": [0.5, 4],
    "side": ["left", "right"],
    **{key: [True, False, 0.5] for key in ("lame", "eats(peanut)", "eats(rice)", "eats(kale)")},
    **{key: [0, 2, 7] for key in ("depth(heel)", "depth(hip)")},
}


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 2**32))
def test_a_json_line_gives_what_its_case_gives(tmp_path_factory, seed):
    rng = random.Random(seed)
    book = hedgerow.loads(MIXED + "\n".join(f"rule {n}: {x}" for n, x in enumerate(rng.sample(CLAUSES, 3), 1)))
    cases = [{key: rng.choice([*own, None]) for key, own in KEYS.items() if rng.random() < 0.5} for _ in range(12)]
    cases.append(dict.fromkeys(KEYS))
    (path := tmp_path_factory.mktemp("lines") / "t.jsonl").write_text(lines(*cases))
    with open_table(path) as table:
        ((_, got, _),) = scoring.Scorer(book, table, {}).score(False, None)
    for row, result in enumerate(map(book.run, cases)):
        total = result.value("total")
        assert got["risk"][row] == pytest.approx(result.certainty("risk"))
        assert got["total"][row] == pytest.approx(float("nan") if total is None else total, nan_ok=True)
        assert got["care"].decode()[row] == result.value("care")
        assert [got[f"{goal}_settled"][row] for goal in book.goals] == [result.settled(goal) for goal in book.goals]


def test_lines_keep_their_defaults_in_small_batches(run, monkeypatch):
    monkeypatch.setattr(scoring, "_CELLS_AT_ONCE", 1)
    table = lines({"pain_score": 9}, {"pain_score": 9, "pregnant": True}, {"pain_score": None}) * 300
    assert [row["scan"] for row in run(SCAN, table)[1]] == ["0.8", "0", "0"] * 300


@pytest.mark.parametrize(
    ("name", "column", "runs"),
    [
        ("groundnut", ["no", "yes", "no"], False),
        ("groundnut", [0, 1, 0], False),
        ("lunch", ["rice", "", "Peanuts, ham"], False),
        ("peanut", ["daily", "", ""], False),
        ("id", [1, 2, 3], True),
        ("visit", [1, 2, 3], True),
        ("sex", ["F", "M", "F"], True),
        ("seen", ["2024-01-01"] * 3, True),
        ("warn(vibrio)_settled", ["true"] * 3, True),
    ],
)
def test_an_unread_column_is_judged_by_its_cells(name, column, runs, run):
    table = f"{name}\teats(oyster)\n" + "".join(f"{cell}\tno\n" for cell in column)
    status, _, err = run(DIET, table)
    assert (status == 0, "taken by default: eats(peanut) = no" in err) == (runs, runs)
    book, columns = hedgerow.loads(DIET), {name: column, "eats(oyster)": [False] * 3}
    for frame in (columns, pl.DataFrame(columns), pa.table(columns), pd.DataFrame(columns).set_index(name)):
        if runs:
            assert cells(book.run_table(frame), "warn(anaphylaxis)") == [0] * 3
        else:
            with pytest.raises(InputError, match="No default is taken"):
                book.run_table(frame)


def test_an_index_or_a_nameless_first_column_lifts_no_veto(run):
    assert run(SCAN, ",pain_score\nyes,9\n")[0] == 1
    assert run(SCAN, ",pain_score\n0,9\n1,9\n")[0] == 0
    frame = pd.DataFrame({"pain_score": [9, 9], "expecting": ["yes", "no"]})
    with pytest.raises(InputError, match="unread: `expecting`"):
        hedgerow.loads(SCAN).run_table(frame.set_index("expecting"))


def test_a_line_is_judged_by_its_own_keys(run):
    both, more = {"pain_score": 9, "pregnant": True, "expecting": True}, {"id": 1, "name": "P1", "pain_score": 9}
    rows = run(SCAN, lines(both, {"pain_score": 9, "expecting": True}, more))[1]
    assert [row["scan"] for row in rows] == ["0", "", "0.8"]
    rows = run(DIET, lines({"eats(oyster)": False, "meals": ["peanut"]}, {"eats(oyster)": False, "meals": []}))[1]
    assert [row["warn(anaphylaxis)"] for row in rows] == ["", "0"]
    assert "`pregnant` twice" in run(SCAN, '{"pain_score":9,"pregnant":true,"pregnant" :false}')[2]


def test_series_with_different_indexes_are_not_paired_by_position():
    columns = {"pain_score": pd.Series([9, 1], ["a", "b"]), "pregnant": pd.Series([False, True], ["b", "a"])}
    with pytest.raises(InputError, match="differ in their indexes"):
        hedgerow.loads(SCAN).run_table(columns)


def test_lines_that_are_read_whole_keep_their_own_subjects(tmp_path):
    (path := tmp_path / "t.jsonl").write_text(lines({"depth(hip)": 1}, {"depth(heel)": 9}, {"depth(heel)": None}))
    cases = read_cases(book := hedgerow.loads(WOUNDS), path)
    assert list(book.run_table(cases.inputs)["deep_settled"]) == [True, True, False]


@pytest.mark.parametrize("frame", [lambda table: table, pa.Table.to_pandas])
def test_two_unread_columns_may_have_one_name(frame):
    with pytest.raises(InputError, match="unread: `lunch`"):
        hedgerow.loads(DIET).run_table(
            frame(pa.table([[False], ["ham"], ["peanut"]], ["eats(oyster)", "lunch", "lunch"]))
        )
