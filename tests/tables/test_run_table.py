"""`hedgerow run --table`: columns, bad rows, the summary, and what is written."""

import csv
import datetime
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import time

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from hedgerow.tables.formats import decoding

HEADER = "id,weight,breathing_rate,smoker,ward\n"
ROW = "007,60.50,20,yes,medical\n"


def test_a_column_can_be_named(score):
    contents = HEADER.replace("weight", "Weight (first)") + ROW
    status, _, err = score(contents)
    assert status == 1 and "`weight` (did you mean `Weight (first)`?)" in err and "--column" in err
    status, rows, _ = score(contents, "--column", "weight=Weight (first)")
    assert (status, rows[0]["Weight (first)"], rows[0]["total"]) == (0, "60.50", "80.5")


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        (HEADER.replace("smoker", "smokr"), [], "`smoker` (did you mean `smokr`?)"),
        (HEADER.replace("id", "Weight"), [], "`Weight` and `weight` are both the input `weight`"),
        (HEADER, ["--column", "weight=wieght"], "no column `wieght`; did you mean `weight`?"),
        (HEADER, ["--column", "wieght=id"], "did you mean `weight`?"),
        (HEADER, ["--column", "weight"], "must be INPUT=COLUMN"),
        (HEADER, ["--set", "smoker=no"], "both --set and the column `smoker`"),
    ],
)
def test_columns_that_do_not_fit_are_errors(header, options, message, score):
    status, rows, err = score(header + ROW, *options)
    assert (status, rows) == (1, []) and message in err


def test_an_answer_can_be_set_for_every_row(score):
    _, rows, _ = score("weight,breathing_rate,ward\n60,20,medical\n70,20,medical\n", "--set", "smoker=50%")
    assert [row["review"] for row in rows] == ["0.375", "0.375"]


@pytest.mark.parametrize("header", ["heigth", "Height (first)"])
def test_an_optional_input_with_a_misspelt_column_is_told(header, cli):
    status, _, err = cli("run", "tibial", "--table", "-", typed=f"age,weight,{header}\n24,55,1.8\n")
    assert status == 0 and f"`height` has no column; did you mean `{header}`?" in err


@pytest.mark.parametrize("block", [40, 1 << 20])
def test_bad_rows_keep_their_places(block, score, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    lines = [ROW, "1,heavy,20,no,medical\n", "2,60\n", ROW, "3,60,20,no,medical,extra\n", "4,900,20,no,medical\n", ROW]
    status, rows, err = score(HEADER + "".join(lines))
    assert status == 1
    assert [row["id"] for row in rows] == ["007", "1", "2", "007", "3", "4", "007"]
    assert [row["team"] for row in rows] == ["blue", "", "", "blue", "", "", "blue"]
    assert [row["error"] for row in rows if row["error"]] == [
        '`weight`: "heavy" is not a number in kg',
        "the row has 2 cells, and the header has 5",
        "the row has 6 cells, and the header has 5; left over: extra",
        "`weight`: 900 is outside its range, 1 to 400 kg",
    ]
    assert "7 rows: 3 settled, 0 unsettled, 4 bad" in err and "row 6: `weight`: 900" in err


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_a_stray_separator_is_seen_when_the_last_cell_is_empty(end, score):
    lines = [ROW.strip(), "1,60,5,1,,", ROW.strip(), "2,60,20,no,,x", ROW.strip()]
    _, rows, _ = score(HEADER + end.join(lines) + end)
    assert [row["total"] for row in rows] == ["80.5", "", "80.5", "", "80.5"]


def test_a_bad_json_line_keeps_its_place(score):
    line = json.dumps({"weight": 60, "breathing_rate": 20, "smoker": 0.5, "ward": {"medical": 0.8}}) + "\n"
    status, rows, _ = score(line + "{oops\n" + line)
    assert status == 1 and [row["team_cf"] for row in rows] == ["0.8", "", "0.8"] and "{oops" in rows[1]["error"]


def test_json_lines_go_on_as_they_were_spelt(score, tmp_path):
    line = '{"weight":60.50, "breathing_rate":2e1,"smoker":true,"ward":["medical"],"notes":{"a":[1,null]} '
    score(line + '}\n{ }\n{"weight": "a \\"lot\\""}\n[]\n', "--out", out := tmp_path / "out.jsonl")
    first, empty, bad, broken = map(json.loads, lines := out.read_text().splitlines())
    assert lines[0].startswith(line) and (first["total"], first["team"], first["error"]) == (80.5, "blue", None)
    assert (empty["total"], empty["team_settled"]) == (None, False)
    assert 'a "lot"' in bad["error"] and "not a JSON object: []" in broken["error"]


def test_any_parquet_column_can_be_written_as_json(score, tmp_path):
    own = {"a": [[1, 2]], "b": [float("inf")], "c": [float("nan")], "d": [datetime.date(2024, 3, 1)], "e": ['"\n']}
    table = pa.table({**own, "weight": [60], "breathing_rate": [20], "smoker": [True], "ward": [None]})
    pyarrow.parquet.write_table(table, stream := io.BytesIO())
    score(stream.getvalue(), "--out", out := tmp_path / "out.jsonl")
    assert [*json.loads(out.read_text()).values()][:9] == [[1, 2], "inf", None, "2024-03-01", '"\n', 60, 20, True, None]


def test_the_summary_names_what_unsettled_rows_wait_for(score):
    status, _, err = score(HEADER + ROW + "1,60,20,,medical\n" * 3 + "2,60,?,yes,medical\n")
    assert status == 0
    assert err.splitlines() == [
        "5 rows: 1 settled, 4 unsettled, 0 bad",
        "settled in every scored row: team",
        "missing inputs that left rows unsettled: smoker (3 rows) and breathing_rate (1 row)",
    ]


def test_a_missing_input_that_cannot_matter_is_not_blamed(cli, tmp_path):
    (path := tmp_path / "r.rules").write_text(
        "input a: yes/no input b: yes/no input c: yes/no goal g rule 1: if (a and b) or c then g"
    )
    assert cli("run", path, "--table", "-", typed="a,b,c\nno,,\nyes,,\n").err.endswith(": c (2 rows) and b (1 row)\n")


def test_a_long_table_is_written_as_its_short_parts_are(score):
    rows = [f"{n},{60 + n % 3},20,{'yn?'[n % 3]},{('medical', 'Süd', '', '=x')[n % 4]}\n" for n in range(12)]
    assert score(HEADER + "".join(rows) * 400)[1] == score(HEADER + "".join(rows))[1] * 400


def test_a_long_table_is_summed_up_from_a_sample_of_all_its_rows(score):
    _, _, err = score(HEADER + "2,60,?,yes,medical\n" * 500 + "1,60,20,,medical\n" * 2000)
    assert "2,500 unsettled" in err and "in a sample of 200: smoker (" in err


def test_ranges(score):
    (row,) = score(HEADER + "1,60,20,,\n", "--ranges")[1]
    assert [row[f"review{end}"] for end in ("", "_low", "_high")] == ["0", "0", "0.75"]
    assert (row["team_green_low"], row["team_green_high"]) == ("0", "0.5")


def test_a_header_alone_gives_a_header(cli, rules):
    status, out, err = cli("run", rules, "--table", "-", typed=HEADER)
    assert status == 0 and out.startswith("id,weight,") and out.endswith(",error\n") and "0 rows" in err


def test_own_columns_are_never_overwritten(score):
    _, (row,), err = score("Team,error,team_result," + HEADER + "red,none,1e3," + ROW)
    assert (row["Team"], row["error"], row["team_result"], row["id"]) == ("red", "none", "1e3", "007")
    assert (row["team_result_result"], row["error_result"]) == ("blue", "") and "`error_result`" in err


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_a_formula_stays_text(cell, score, tmp_path):
    contents = f'{HEADER.replace("id", "=id")}"{cell}",60,20,no,medical\n-1.5,60,20,no,medical\n'
    assert [row["'=id"] for row in score(contents)[1]] == [f"'{cell}", "-1.5"]
    score(contents, "--out", tmp_path / "out.xlsx")
    first = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(each.value, each.data_type) for each in first] == [("=id", "s"), (cell, "s"), (-1.5, "n")]


def first_of_workbook(path):
    return dict(zip(*openpyxl.load_workbook(path).active.values, strict=True))


READERS = {
    "tsv": lambda path: next(csv.DictReader(io.StringIO(path.read_text()), delimiter="\t")),
    "csv.gz": lambda path: next(csv.DictReader(io.StringIO(gzip.decompress(path.read_bytes()).decode()))),
    "xlsx": first_of_workbook,
    "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist()[0],
    "jsonl": lambda path: json.loads(path.read_text()),
}


@pytest.mark.parametrize("extension", READERS)
def test_the_extension_chooses_the_format(extension, score, tmp_path):
    status, rows, _ = score(HEADER + ROW, "--out", path := tmp_path / f"out.{extension}")
    row = READERS[extension](path)
    assert (status, rows) == (0, [])
    assert (row["id"], row["weight"], float(row["total"]), row["team"]) == ("007", "60.50", 80.5, "blue")


def test_typed_files_keep_their_types(score, tmp_path):
    own = {"seen": datetime.datetime(2024, 3, 1, 9, 30), "code": "12", "stay": datetime.timedelta(days=2)}
    row = {**own, "weight": 60.5, "breathing_rate": 20, "smoker": True, "ward": "medical"}
    book = openpyxl.Workbook()
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save(sheet := io.BytesIO())
    pyarrow.parquet.write_table(pa.Table.from_pylist([row]), columnar := io.BytesIO())
    for extension, contents in (("xlsx", sheet), ("parquet", columnar)):
        score(contents.getvalue(), "--out", path := tmp_path / f"out.{extension}")
        assert READERS[extension](path).items() >= {**row, "total": 80.5}.items()


def test_the_output_is_never_an_input(score, rules, tmp_path):
    (tmp_path / "link.csv").symlink_to("in.csv")
    for target in (tmp_path / "in.csv", tmp_path / "link.csv", rules):
        status, _, err = score(HEADER + ROW, "--out", target)
        assert status == 1 and "is an input of this command" in err
    assert (tmp_path / "in.csv").read_text() == HEADER + ROW


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_file(stop, rules, tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    command = [sys.executable, "-m", "hedgerow", "run", rules, "--table", "-", "--out", out]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write((HEADER + ROW * 150_000).encode())
        child.stdin.flush()
        while child.poll() is None and not any(draft.stat().st_size for draft in tmp_path.glob(".hedgerow-*/*")):
            time.sleep(0.02)
        child.send_signal(stop)
        assert child.communicate()[1] == b"" and child.returncode == 128 + stop
    assert out.read_text() == "old" and sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "ward.rules"]


def test_a_terminal_gets_a_progress_bar_and_no_escape_from_a_cell(score, tmp_path, monkeypatch):
    contents = HEADER + ROW.replace("007", "\x1b[2J")
    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr(sys.stderr, "isatty", lambda: True)
        assert "100%" in score(contents, "--out", tmp_path / "out.csv")[2]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert score(contents)[1][0]["id"] == "\ufffd[2J"


def test_one_row_is_explained(cli, rules, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 40)
    table = "Ward round\n" + HEADER.replace(",", ";") + "1;60,5;20;no;medical\n\n" * 3 + "2;80,125;22;Y;Süd\n3;0;1;;\n"

    def explain(number, *options):
        return cli("run", rules, "--table", "-", "--explain-row", number, *options, typed=table)

    goals = json.loads(explain(4, "--json").out)["goals"]
    assert (goals["total"]["value"], goals["team"]["value"]) == (102.125, "green")
    assert "smokes" in explain(4).out
    assert "row 5: `weight`: 0 is outside its range" in explain(5).err
    assert "has no row 6; it has 5" in explain(6).err
