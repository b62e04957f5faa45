"""Workbooks, Parquet and JSON Lines as other programs save them. All data is synthetic."""

import io
import json
import subprocess
import sys
import uuid
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl.worksheet.formula import ArrayFormula

NAMES = ["weight", "breathing_rate", "smoker", "ward"]
ROW = [60, 20, "no", "medical"]
CASE = {name: [cell] for name, cell in zip(NAMES, ROW, strict=True)}


def workbook(*rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    return book


def saved(book, *changes):
    """The bytes of a workbook, with some replacements in its XML."""
    book.save(first := io.BytesIO())
    with zipfile.ZipFile(first) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
            for before, after in changes:
                xml = xml.replace(before, after)
            new.writestr(name, xml)
    return stream.getvalue()


def totals(outcome):
    return [row["total"] for row in outcome[1]]


def test_a_hidden_sheet_is_read_only_by_name(score):
    book = workbook(NAMES, [99, *ROW[1:]])
    shown = book.create_sheet("today")
    book["Sheet"].sheet_state, book.active = "hidden", shown
    assert "only a hidden sheet" in score(saved(book))[2]
    shown.append(["mass", *NAMES[1:]])
    shown.append(ROW)
    assert "`weight`" in score(saved(book))[2]
    assert totals(score(saved(book), "--column", "weight=mass")) == ["80"]
    assert totals(score(saved(book), "--sheet", "Sheet")) == ["119"]


def test_merged_cells_hold_their_value(score, tmp_path):
    rows = [["Round"], NAMES, [60, 20, "yes", "medical"], [70, 10], [30, None, None, "Süd"], [50, 10, None, "Süd"]]
    contents = saved(workbook(*rows, merged=["A1:D1", "C3:C5", "D3:D4", "A5:B5"]))
    assert [(row["total"], row["smoker"], row["team"]) for row in score(contents)[1]] == [
        ("80", "yes", "blue"),
        ("80", "yes", "blue"),
        ("60", "yes", "green"),
        ("60", "", "green"),
    ]
    score(contents, "--out", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C3"].value == "yes"


def test_a_header_may_be_merged_over_two_rows(score):
    rows = [["Measured", None, *NAMES[2:]], NAMES[:2], ROW]
    assert totals(score(saved(workbook(*rows, merged=["A1:B1", "C1:C2", "D1:D2"])))) == ["80"]
    assert totals(score(saved(workbook([*NAMES, "Seen"], [*[None] * 4, "by"], ROW, merged=["A1:A2"])))) == ["80"]


def test_a_strict_workbook_is_read(score):
    kinds = "spreadsheetml", "officeDocument", "drawingml"
    changes = [(f"schemas.openxmlformats.org/{kind}/2006", f"purl.oclc.org/ooxml/{kind}") for kind in kinds]
    assert totals(score(saved(workbook(NAMES, ROW), *changes, ("<workbook ", '<workbook conformance="strict" ')))) == [
        "80"
    ]


def test_a_workbook_with_no_header_is_told_its_names(score):
    assert "no header" in score(contents := saved(workbook(ROW, ROW)))[2]
    assert totals(score(contents, "--names", ",".join(NAMES))) == ["80", "80"]


def test_a_zero_counts_only_if_the_formula_was_calculated(score):
    book, zero = workbook(NAMES, [60, "=A2/3", *ROW[2:]], [60, 0, *ROW[2:]]), ("<v/>", "<v>0</v>")
    outcome = score(saved(book, zero))
    assert totals(outcome) == ["", "60"] and '"=A2/3" is not a number' in outcome[2]
    assert totals(score(saved(book, ("<v/>", "<v>20</v>")))) == ["80", "60"]
    assert totals(score(saved(book, zero, ('fullCalcOnLoad="1"', "")))) == ["60", "60"]


def test_an_array_formula_with_no_result_spoils_all_its_cells(score):
    book = workbook(NAMES, ROW, [60, 0, *ROW[2:]], ROW)
    book.active["B2"] = ArrayFormula("B2:B3", "=A2:A3/3")
    outcome = score(saved(book))
    assert totals(outcome) == ["", "", "80"] and '"=A2:A3/3" is not a number' in outcome[2]


def parquet(**columns):
    pyarrow.parquet.write_table(pa.table(CASE | columns), stream := io.BytesIO())
    return stream.getvalue()


def test_uuids_and_bytes_are_plain_text(score, tmp_path):
    key = uuid.UUID(int=2**127 + 5)
    contents = parquet(key=pa.array([key.bytes], pa.uuid()), digest=[b"\xff\x01"])
    (row,) = score(contents)[1]
    assert (row["key"], row["digest"]) == (str(key), "ff01")
    score(contents, "--out", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["key"].to_pylist() == [key]


def test_string_views_are_text(book):
    views = {name: pa.array(map(str, cells), pa.string_view()) for name, cells in CASE.items()}
    assert book.run_table(pa.table(views))["total"].to_pylist() == [80]


def test_nanoseconds_need_no_pandas(rules, tmp_path):
    instant = pa.timestamp("ns")
    kinds = {"at": instant, "time": pa.time64("ns"), "stay": pa.duration("ns")}
    columns = {name: pa.array([1_000_000_001], kind) for name, kind in kinds.items()}
    nested = pa.array([{"at": [1]}], pa.struct([("at", pa.list_(instant))]))
    (path := tmp_path / "in.parquet").write_bytes(parquet(**columns, visits=nested))
    script = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import hedgerow
from hedgerow.tables.reading import read_cases
print(read_cases(hedgerow.load({str(rules)!r}), {str(path)!r}).others)
"""
    assert "1970-01-01 00:00:01.000000001" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize(
    "save", [parquet, lambda trend: json.dumps(dict(zip(NAMES, ROW, strict=True), trend=trend[0]))]
)
def test_json_lines_hold_no_nan(save, score, tmp_path):
    score(save(trend=[{"NaN": [1.5, float("nan"), float("-inf")]}]), "--out", out := tmp_path / "out.jsonl")
    assert json.loads(out.read_text(), parse_constant=pytest.fail)["trend"] == {"NaN": [1.5, None, "-inf"]}


def test_a_stored_number_that_could_be_two_codes_is_a_bad_row(cli, tmp_path):
    (tmp_path / "c.rules").write_text('input c: one of "7.2", "7.20", "8.5" goal g rule r: if c is "7.20" then g')
    book = workbook(["c"], [7.2], [7.2], ["7.20"], ["7.2"], [8.5])
    book.active["A2"].number_format = book.active["A6"].number_format = "0.00"
    book.save(tmp_path / "c.xlsx")
    rows = cli("run", tmp_path / "c.rules", "--table", tmp_path / "c.xlsx").out.splitlines()[1:]
    assert all("7.2 could be 7.2 or 7.20" in row for row in rows[:2])
    assert rows[2:] == ["7.20,1,true,", "7.2,0,true,", "8.5,0,true,"]
