"""Tables as people save them give what a clean file gives, or a message that names the cause."""

import csv
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow import InputError, load, loads
from hedgerow.tables.formats import decoding, delimited
from hedgerow.tables.reading import read_cases, read_columns

HEADER = "name,weight,breathing_rate,smoker,ward\n"
CLEAN = HEADER + "José,55.5,18,yes,medical\nZoë,80.125,22,no,day case\nKim,,30,,Süd\n"
NAMES = HEADER.strip().split(",")
ROWS = [["José", 55.5, 18, True, "medical"], ["Zoë", 80.125, 22, False, "day case"], ["Kim", None, 30, None, "Süd"]]
EXPECTED = [
    ("José", "73.5", "0.75", "true", "blue", ""),
    ("Zoë", "102.125", "0", "true", "green", ""),
    ("Kim", "", "0", "false", "green", ""),
]


def outcomes(rows):
    return [tuple(row[key] for key in ("name", "total", "review", "review_settled", "team", "error")) for row in rows]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet():
    table = pa.table(dict(zip(NAMES, zip(*ROWS, strict=True), strict=True)))
    pyarrow.parquet.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


JSON_LINES = "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.replace("55.5", '"55,5"').replace("80.125", '"80,125"'),
    "Excel's separator line": "sep=;\r\n" + GERMAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip().encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "title": "Ward round, March\n\nExported,by,the,ward,clerk\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "header case and spaces": CLEAN.replace("weight,breathing_rate,smoker", " WEIGHT ,Breathing Rate,Smoker"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + CLEAN.removeprefix(HEADER).replace("\n", ",,\n"),
    "trailing separator in the header": CLEAN.replace("ward\n", "ward,\n"),
    "? and NA": CLEAN.replace(",,30,,", ",?,30,NA,"),
    "Y and N": CLEAN.replace("yes", "Y").replace(",no,", ",N,"),
    "true and false": CLEAN.replace("yes", "TRUE").replace(",no,", ",false,"),
    "1 and 0": CLEAN.replace("yes", "1").replace(",no,", ",0,"),
    "units and padding": CLEAN.replace("55.5", " 55.5 kg").replace("medical", " Medical "),
    "gzip": gzip.compress(GERMAN.encode("utf-16")),
    "xlsx": workbook([NAMES, *ROWS]),
    "xlsx with notes and a title": workbook([["Read me"], ["first"]], [["Ward round"], [], NAMES, [], *ROWS]),
    "xlsx with a number typed as text": workbook([NAMES, ["José", "55,5", *ROWS[0][2:]], *ROWS[1:]]),
    "Parquet": parquet(),
    "JSON Lines": JSON_LINES,
    "JSON Lines from Windows": gzip.compress(JSON_LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
}


@pytest.mark.parametrize("contents", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same(contents, score, cli, rules, book, tmp_path):
    status, rows, _ = score(contents)
    assert (status, outcomes(rows)) == (0, EXPECTED)

    piped = cli("run", rules, "--table", "-", typed=contents)
    assert outcomes(csv.DictReader(io.StringIO(piped.out))) == EXPECTED

    cases = read_cases(book, tmp_path / "in.csv")
    np.testing.assert_equal(book.run_table(cases.inputs)["total"], [73.5, 102.125, np.nan])
    assert list(cases.others["name"]) == ["José", "Zoë", "Kim"]
    assert book.run_table(cases.inputs)["team"][1] == "green"


@pytest.mark.parametrize("name", ["≥ é", "李", "\x1b[1m°"])
def test_short_utf8_is_never_taken_for_another_encoding(name, score):
    _, rows, err = score(f"{HEADER}{name},60,20,no,medical\n")
    assert rows[0]["name"] == name and "1252" not in err


def test_a_guessed_encoding_is_told_and_can_be_overruled(score):
    contents = f"{HEADER}Işık,60,20,no,medical\n".encode("cp1254")
    assert "read as Windows-1252" in score(contents)[2]
    assert score(contents, "--encoding", "cp1254")[1][0]["name"] == "Işık"


def test_the_first_accent_may_come_late(score, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    _, rows, err = score((HEADER + "A,60,20,no,medical\n" * 20 + "Zoë,60,20,no,Süd\n").encode("cp1252"))
    assert (rows[-1]["name"], rows[-1]["team"]) == ("Zoë", "green") and "Windows-1252" in err


def test_an_ambiguous_number_names_its_cell(score, tmp_path):
    contents = HEADER + 'A,60.5,20,no,medical\nB,"1,234",20,no,medical\n'
    status, rows, err = score(contents)
    assert (status, rows[0]["total"], rows[1]["total"]) == (1, "80.5", "")
    assert 'row 2: `weight`: "1,234" could be 1.234 or 1234' in err and "--decimal" in err
    with pytest.raises(InputError, match='row 2, column `weight`: "1,234" could be'):
        read_columns(tmp_path / "in.csv")
    assert score(contents, "--decimal", "comma")[1][1]["total"] == "21.234"
    assert "1234 is outside its range" in score(contents, "--decimal", "point")[2]


@pytest.mark.parametrize("save", [lambda rows: "\n".join(map(";".join, rows)), workbook], ids=["csv", "xlsx"])
def test_a_point_among_decimal_commas_is_ambiguous(save, score):
    _, rows, _ = score(save([NAMES, ["A", "1.234", "20,5", "no", "medical"]]))
    assert "could be 1,234 or 1234" in rows[0]["error"]


def test_decimal_comma_makes_points_group_digits_but_not_in_a_stored_number(score):
    assert "1234 is outside" in score(f"{HEADER}A,1.234,20,no,medical\n", "--decimal", "comma")[2]
    stored = workbook([NAMES, ["A", 1.234, "20,5", "no", "medical"]])
    assert score(stored, "--decimal", "comma")[1][0]["total"] == "21.734"


def test_a_column_that_is_no_input_says_nothing_of_the_decimal_mark(score):
    _, rows, _ = score(HEADER.replace(",", "\t") + "1,2\t1,234\t20\tno\tmedical\n")
    assert "could be" in rows[0]["error"]


def test_a_formula_with_no_stored_result_is_not_taken_for_unknown(score):
    status, rows, _ = score(workbook([NAMES, ["A", "=50+5", 20, "no", "medical"], ROWS[2]]))
    assert status == 1 and '"=50+5" is not a number' in rows[0]["error"] and not rows[1]["error"]


def test_a_sheet_can_be_named(score):
    contents = workbook([NAMES, ROWS[0]], [NAMES, ROWS[1]])
    _, rows, err = score(contents)
    assert outcomes(rows) == EXPECTED[:1] and "one of 2" in err
    assert outcomes(score(contents, "--sheet", "sheet1")[1]) == EXPECTED[1:2]
    assert "did you mean `Sheet1`?" in score(contents, "--sheet", "Shet1")[2]


def rezipped(contents, change):
    with zipfile.ZipFile(io.BytesIO(contents)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return stream.getvalue()


UNREADABLE = [
    (b"", "it is empty"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "it is not text"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1", "old xls workbook"),
    (gzip.compress(CLEAN.encode())[:-12], "damaged or cut short"),
    (parquet()[:-9], "damaged or cut short"),
    (parquet().replace("ü".encode(), b"\xc3\0"), "damaged or cut short"),
    (SAVED["xlsx"][:-40], "damaged or cut short"),
    (rezipped(SAVED["xlsx"], lambda xml: xml[:-60]), "damaged workbook"),
    (rezipped(SAVED["xlsx"], lambda xml: xml.replace(b"55.5", b"x")), "damaged workbook"),
    ('[\n {"weight": 60}\n]', "one JSON list"),
    (CLEAN + '"Lee,60,20,no,medical\n', "line 5 opens a quote"),
    (CLEAN.encode() + b"\xff,60,20,no,medical\n", f"byte {len(CLEAN.encode()) + 1} is not utf-8"),
    ("," * 20_000 + CLEAN, "the limit is 20,000"),
]


@pytest.mark.parametrize(("contents", "cause"), UNREADABLE, ids=[cause for _, cause in UNREADABLE])
def test_an_unreadable_file_is_named_with_the_cause(contents, cause, score, tmp_path):
    status, _, err = score(contents, "--out", tmp_path / "out.csv")
    assert status == 1 and "in.csv" in err and cause in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "ward.rules"]


def test_an_endless_row_is_refused(score, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 1 << 20)
    assert "line 5 is longer than the limit for a row, 1 MB" in score(CLEAN + "x" * (3 << 20))[2]


def test_read_columns_gives_numbers_or_text(tmp_path):
    (path := tmp_path / "in.csv").write_text("Study 4\n" + GERMAN.replace(";;30", ";?;30"), encoding="utf-16")
    columns = read_columns(path)
    np.testing.assert_equal(columns["weight"], [55.5, 80.125, np.nan])
    assert list(columns["smoker"]) == ["yes", "no", None]
    path.write_text(CLEAN + "Lee,60\n", encoding="utf-8")
    with pytest.raises(InputError, match="row 4: the row has 2 cells, and the header has 5"):
        read_columns(path)


CELLS = st.text('ab",;\t\r\n é', max_size=6).map("x{}".format)


@given(st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=12), st.sampled_from(",;\t"), st.integers(24, 60))
def test_cells_survive_wherever_the_blocks_end(rows, separator, size):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["one", "two", "three"], *rows])
    data = text.getvalue().encode()
    blocks = iter([data[:15], b"", *(data[start : start + size] for start in range(15, len(data), size))])
    read, ragged = [], []
    for batch in delimited.read_delimited(blocks, ["one", "two"]).batches:
        ragged += [len(read) + index for index in sorted(batch.faults)]
        read += zip(*(column.to_pylist() for column in batch.columns), strict=True)
    assert read == [(*row, "", "")[:3] for row in rows]
    assert ragged == [index for index, row in enumerate(rows) if len(row) != 3]


@given(st.sampled_from([*SAVED.values()]), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=3)), max_size=4))
def test_damage_raises_only_our_own_error(book, tmp_path_factory, contents, changes):
    data = bytearray(contents if isinstance(contents, bytes) else contents.encode())
    for place, new in changes:
        data[(at := int(place * len(data))) : at + 1] = new
    (path := tmp_path_factory.getbasetemp() / "damaged").write_bytes(data)
    try:
        cases = read_cases(book, path)
    except InputError as error:
        assert str(error)
    else:
        assert len(book.run_table(cases.inputs)["error"]) == cases.rows


def percentages(path, number_format="0%"):
    workbook = openpyxl.Workbook()
    for row in (["x"], [0.57], [1], [0.01234], [0.5]):
        workbook.active.append(row)
    for place in ("A2", "A3", "A4"):
        workbook.active[place].number_format = number_format
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ('number 0..100 unit "%"', [57, 100, 1.234, 0.5]),
        ("number 0..1", [0.57, 1, 0.01234, 0.5]),
        ("number", [0.57, 1, 0.01234, 0.5]),
        ("yes/no", [0.57, 1, 0.01234, 0.5]),
        ("number 0..100", [np.nan, np.nan, np.nan, 0.5]),
    ],
)
def test_a_percentage_in_a_workbook_is_read_on_the_input_s_scale(kind, values, cli, tmp_path):
    (rules := tmp_path / "x.rules").write_text(f"input x: {kind} goal y: number fact y = x")
    table = percentages(tmp_path / "in.xlsx")
    rows = list(csv.DictReader(io.StringIO(cli("run", rules, "--table", table).out)))
    assert [row["x"] for row in rows] == ["57%", "100%", "1.234%", "0.5"]
    np.testing.assert_equal([float(row["y"] or "nan") for row in rows], values)
    book = load(rules)
    np.testing.assert_equal(book.run_table(read_cases(book, table).inputs)["y"], values)
    assert read_columns(table)["x"].tolist() == [0.57, 1, 0.01234, 0.5]


@pytest.mark.parametrize("number_format", ['0.00"%"', "0.00\\%"])
def test_a_percent_sign_that_is_only_a_label_scales_nothing(number_format, tmp_path):
    table = percentages(tmp_path / "in.xlsx", number_format)
    assert read_cases(loads('input x: number unit "%"'), table).inputs["x"].tolist() == [0.57, 1, 0.01234, 0.5]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_quote_left_open_does_not_swallow_the_rows_up_to_the_next(ending, score):
    status, _, err = score(HEADER + 'a,1,1,y,medical\n"Jo,50,18,y,medical\nb,6,2,n,medical\n"c",7,2,n,medical' + ending)
    assert status == 1 and "line 3 opens a quote" in err


def test_a_cell_that_goes_on_past_its_quotes_keeps_them(score):
    cells = ['"Bob" Smith', '6" tall', '"a ""b"",\n""c"" d"', '"Al" or "Jo"']
    status, rows, _ = score(HEADER + "\n".join(f"{cell},50,18,y,medical" for cell in cells))
    assert status == 0 and [row["name"] for row in rows] == [*cells[:2], 'a "b",\n"c" d', cells[3]]


def test_a_row_of_spaces_is_blank(score):
    _, rows, _ = score(HEADER + " , ,,\t, \n , 50,,,\n,,,, \n")
    assert [row["weight"] for row in rows] == [" 50"]


@pytest.mark.parametrize("name", ["out.xlsx.gz", "out.parquet.gz"])
def test_a_compressed_format_is_not_compressed_again(name, score, tmp_path):
    status, _, err = score(CLEAN, "--out", tmp_path / name)
    assert status == 1 and "compressed already" in err and not (tmp_path / name).exists()


def test_control_characters_survive_a_workbook(score, tmp_path):
    score(HEADER + '"a\r\nb\x01",50,18,y,medical\n', "--out", tmp_path / "out.xlsx")
    assert read_columns(tmp_path / "out.xlsx")["name"].tolist() == ["a\r\nb\x01"]


@pytest.mark.parametrize(("weight", "cost"), [("55,5", "1.234"), ("55.5", 1.234)])
def test_a_point_among_decimal_commas_stays_text_in_a_workbook(weight, cost, score, tmp_path):
    score(HEADER.replace(",", ";") + f"1.234;{weight};18;y;medical\n", "--out", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == cost
