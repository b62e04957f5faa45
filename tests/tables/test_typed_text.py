"""Quotes, numbers and headers as people type them, and ARFF. All data is synthetic."""

import gzip

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow import InputError
from hedgerow.tables.files import Dialect, open_table
from hedgerow.tables.formats import decoding
from hedgerow.tables.formats.csv_text import csv_rows
from hedgerow.tables.reading import read_columns

HEADER = "note,weight,breathing_rate,smoker,ward\n"


@pytest.fixture
def read(tmp_path):
    """The names and the rows of a file, which must have no ragged row."""

    def call(text, wanted=(), **dialect):
        (path := tmp_path / "table").write_bytes(text.encode())
        with open_table(path, wanted, Dialect(**dialect)) as table:
            rows = [list(table.names)]
            for batch in table.batches:
                assert not batch.faults
                rows += map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
        return rows

    return call


SWALLOWING = {
    "ditto marks": 'id,side,kg\n1,",60\n2,left,70\n3,",80\n',
    "on the next line": 'id,side,kg\n1,",60\n2,",80\n',
    "in the first column": 'side,kg\n",60\n",80\n',
    "in the last column": 'who,side\nAl,"\nBo,"\n',
    "in different columns": 'id,side,limb,kg\n1,",arm,60\n2,left,",80\n',
    "two on a line": 'id,side,limb,kg\n1,",arm,60\n2,",",80\n3,",leg,90\n',
    "on a short row": 'id,side,kg,seen\n1,",60\n2,",80,yes\n',
    "after spaces": 'id, side, kg\n1, ", 60\n2, ", 80\n',
    "beside quoted cells": 'who,side,kg\n"Lee, A",",60\n"Kim, B",",80\n',
    "an open quote and an inch mark": 'id,note,kg\n1,"big,60\n2,cut 2",80\n',
    "among words alone": 'who,note,ward\nAl,"big,east\nBo,none,west\nCy,cut 2",north\n',
}


@pytest.mark.parametrize("text", SWALLOWING.values(), ids=SWALLOWING)
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_typed_quotes_never_join_rows(text, separator, end, read):
    with pytest.raises(InputError, match=r"on lines 2 and [34] would join|line 3 opens a quote"):
        read(text.replace(",", separator).replace("\n", end), text.split("\n")[0].split(","))


def test_ditto_marks_are_found_far_down_a_file(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    with pytest.raises(InputError, match="lines 52 and 83"):
        read("id,side,kg\n" + "1,left,60\n" * 50 + '2,",60\n' + "1,left,60\n" * 30 + '3,",80\n')


@pytest.mark.parametrize(
    "row",
    [
        ["1", "12 High St,\nFlat 2, Soho", "70"],
        ["1", "Flat 3, Block B\n12, High Street", "70"],
        ["Via Roma,12\nMilano", "45"],
        ["1 Mill Lane,\nYork,\nUK", "70"],
        ["1", "120,80\n130,85\n125,82", "45"],
        ["1", "120,80\n130,85", "45"],
        ["7", "Flat 3\n12, High Street"],
        ["1", "70", "12 High St\nFlat 2, Soho, London"],
        ["1", "70", "12 High St\nFlat 2,Soho,London"],
        ["Al", "12 High St\nSoho, London\nW1, UK"],
        ["1", "\nSeen today, well.\n\nPlan: rest, ice\n", "70"],
        ["1", 'said "ouch",\nthen, "fine"', "70"],
    ],
)
def test_a_quoted_cell_may_span_lines(row, read):
    line = ",".join('"{}"'.format(cell.replace('"', '""')) if "\n" in cell else cell for cell in row) + "\n"
    rows = read(",".join("abc"[: len(row)]) + "\n" + line * 2, "ab")
    assert rows[1:] == [row, row]


@pytest.mark.parametrize("rows", ['A,70,"as above\nB,,cut 2"\n', 'A,70,"\nB,80,a, b"\n'])
def test_a_cell_that_may_be_rows_is_noted_once(rows, read):
    notes = []
    assert len(read("who,kg,note\n" + rows * 2, ["kg"], tell=notes.append)) == 3
    assert len(notes) == 1 and "lines 2 and 3" in notes[0]


@pytest.mark.parametrize("top", ["id,kg,seen\n1,70,no\n\n", "Columns: id, kg, seen\n"])
def test_a_second_header_in_another_order_stops_the_run(top, read):
    with pytest.raises(InputError, match="is a second header"):
        read(top + "kg,id,seen\n30,102,no\n", ["kg", "seen"])


def test_rows_of_data_are_not_skipped_as_a_title(read):
    assert read("id,kg,sean\n1,70,yes\n\nid,kg,seen\n3,80,no\n", ["kg", "seen"])[0] == ["id", "kg", "sean"]
    assert len(read("id,age,a,b\n1,70,rash,\n2,50,fever,cough\n", ["age", "fever", "cough"])) == 3
    assert read("kg,weight\nage,years\nkg,age\n70,30\n", ["kg", "age"])[0] == ["kg", "age"]


def test_spaces_round_a_quoted_cell_are_padding(read):
    assert read('id, home, kg\n1, "12 High St,\nSoho", 70\n')[1] == ["1", "12 High St,\nSoho", " 70"]
    text = 'id, "name, full", size\n1,  "Lee, A" , 6" tall\n2, a "b", "c" d\n'
    assert read(text) == [["id", "name, full", "size"], ["1", "Lee, A", ' 6" tall'], ["2", ' a "b"', ' "c" d']]


@given(st.lists(st.text("'=+-@ 1a", max_size=4).map("{}a".format), min_size=1, max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(csv_rows([pa.array(["-x", *cells]), pa.array(["y"] * (len(cells) + 1))], ","))
    with open_table(path, ["y"]) as table:
        assert (table.names[0], next(table.batches).columns[0].to_pylist()) == ("-x", cells)


@pytest.mark.parametrize("mark", [None, ","])
def test_results_read_back_beside_decimal_commas(mark, score, tmp_path):
    score(HEADER.replace(",", ";") + "a;55,5;1,625;no;medical\n", "--out", out := tmp_path / "out.csv")
    columns = read_columns(out, dialect=Dialect(decimal=mark))
    assert [columns[name][0] for name in ("weight", "breathing_rate", "total")] == [55.5, 1.625, 57.125]


@pytest.mark.parametrize("text", ["61,0.5,ill\n70,0.25,well\n", "61,no\n", "red,round\nred,flat\ngreen,round\n"])
def test_a_file_with_no_header_is_told_its_names(text, read):
    with pytest.raises(InputError, match=r"no header.*--names"):
        read(text)
    rows = [line.split(",") for line in text.splitlines()]
    names = list("abc"[: len(rows[0])])
    assert read(text, names=names) == [names, *rows]


@pytest.mark.parametrize("header", ["0,1,2", "land,2019,2020", "id,1,x", "2015,2018,2019", ",a,b"])
def test_a_header_may_hold_numbers(header, read):
    assert read(f"{header}\n7,5.5,3\n4,2.5,1\n")[0] == header.split(",")


def test_names_that_do_not_fit_are_refused(score, cli, rules):
    row, names = "a,60,20,no,medical\n", ("--names", HEADER.strip())
    assert score(row, *names)[1][0]["total"] == "80"
    assert "gives 2 names, and its rows have 5 cells" in score(row, "--names", "weight,ward")[2]
    assert "first row is a header" in score(HEADER.replace("note", "remark") + row, *names)[2]
    assert [scored["total"] for scored in score(HEADER + row, *names)[1]] == ["80"]
    assert "names its own columns" in score('{"weight": 60}', *names)[2]
    assert "--names needs --table" in cli("run", rules, *names).err


ARFF = r"""% Synthetic
@RELATION 'ward round'

@attribute note string
@ATTRIBUTE weight	REAL [1, 400]
@attribute 'Breathing Rate' numeric % per minute
@attribute smoker{0,1}
@attribute ward {medical, 'day case', "Süd"}
@data
a,55.5,18,1,medical
% left the ward
'it\'s, 5%', 80.125 , 22, 0, 'day case' % seen twice
?,?,30,?,"Süd"
{1 60, 0 'x, y'}
b	70	10	1	medical
c 70 11 1 medical
d,70,12,1,medical,{1}
"""


@pytest.mark.parametrize("contents", [ARFF, gzip.compress(ARFF.replace("\n", "\r\n").encode("utf-8-sig"))], ids="ab")
def test_arff_is_read(contents, score, tmp_path):
    status, rows, _ = score(contents)
    assert status == 0 and [row["note"] for row in rows] == ["a", "it's, 5%", "", "x, y", "b", "c", "d"]
    np.testing.assert_equal([float(row["total"] or "nan") for row in rows], [73.5, 102.125, np.nan, 60, 80, 81, 82])
    assert [row["team"] for row in rows[:4]] == ["blue", "green", "green", "blue"]
    with open_table(tmp_path / "in.csv") as table:
        assert table.nominal == {3, 4}


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (ARFF + "'open,60,20,1,medical", "row 8: the line is not a row of ARFF"),
        (ARFF + "{9 1}", "row 8: the line is not a row of ARFF"),
        (ARFF + "a,60", "row 8: the row has 2 cells"),
        (ARFF + "a,60,20,1,medical, {5}", "row 8: the row has the weight 5"),
        (ARFF.replace("note string", "note relational"), "`@attribute note relational` is not an ARFF attribute"),
        (ARFF.partition("@data")[0], "no @data line"),
    ],
    ids=range(6),
)
def test_a_fault_in_arff_is_named(contents, cause, score):
    status, _, err = score(contents)
    assert status == 1 and cause in err
