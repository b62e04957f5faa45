"""Decimal marks, units and narrow floats, in files and frames. All data is synthetic."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import hedgerow
from hedgerow.tables.formats import decoding
from hedgerow.tables.reading import read_cases

RULES = """
input count: number unit "/µL"  input hb: number optional unit "g/dL"  input sg: number 1..1.1 optional
goal y: number  fact y = count
"""


@pytest.fixture
def run(cli, tmp_path):
    def call(table, *options):
        (path := tmp_path / "r.rules").write_text(RULES, encoding="utf-8")
        _, out, err = cli("run", path, "--table", "-", *options, typed=table)
        return [row["y"] for row in csv.DictReader(io.StringIO(out))], err

    return call


@pytest.mark.parametrize(
    ("table", "options", "value"),
    [
        ("code;count\n287.5;180.000", [], ""),
        ("code;count\n287.5;180.000", ["--decimal", "point"], "180"),
        ("code;count\n287.5;180.000", ["--decimal", "comma"], "180000"),
        ("code;count\na;1,250", [], ""),
        ("code\tcount\n287.5\t180.000", [], ""),
        ("hb;count\n12.5;1.250", [], "1.25"),
        ("hb;count\n12,5 g/dL;1,250 /µL", [], "1.25"),
        ('hb,count\n"12,5 g/dL",180.000 /µL', [], ""),
        ('wards,count\n"1,2",1.025', [], "1.025"),
        ("sg;count\n1.015;7", [], "7"),
    ],
)
def test_only_the_columns_read_as_numbers_tell_the_mark(table, options, value, run):
    values, err = run(table, *options)
    assert (values, "--decimal" in err) == ([value], not value)


def test_a_mark_that_comes_late_leaves_no_number_misread(run, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    filler = "1,900\n" * 100
    assert run("id,count\n" + filler + '2,"55,5"\n' + filler + "3,180.000\n")[0][100::101] == ["55.5", ""]
    for top in ("3,180.125\n", "3,2.5\n" + filler + "3,180.125\n"):
        assert "decimal marks change" in run("id,count\n" + top + filler + '2,"55,5"\n')[1]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pa.table])
@pytest.mark.parametrize(("other", "number"), [("1.250.000", 1250000), ("55,5", 55.5), ("900", 900)])
def test_a_frame_doubts_what_a_file_does(frame, other, number):
    book, table = hedgerow.loads(RULES), frame({"count": ["180.000", other]})
    np.testing.assert_equal(np.asarray(book.run_table(table)["y"]), [np.nan, number])
    np.testing.assert_equal(np.asarray(book.run_table(table, decimal=",")["y"]), [180000, number])


def test_a_partition_cannot_count_on_the_others():
    dd = pytest.importorskip("dask.dataframe")
    book, table = hedgerow.loads(RULES), dd.from_pandas(pd.DataFrame({"count": ["180.000", "5,5"]}), npartitions=2)
    np.testing.assert_equal(book.run_table(table).compute(scheduler="sync")["y"].to_numpy(), [np.nan, 5.5])
    assert list(book.run_table(table, decimal=",").compute(scheduler="sync")["y"]) == [180000, 5.5]


def test_what_a_file_has_settled_is_not_doubted_again(tmp_path):
    (path := tmp_path / "t.csv").write_text("id;count\n1;1,250 /µL\n2;5,5 /µL\n", encoding="utf-8")
    book = hedgerow.loads(RULES)
    assert list(book.run_table(read_cases(book, path).inputs)["y"]) == [1.25, 5.5]


def test_a_unit_in_a_number_format_is_read(run):
    workbook = openpyxl.Workbook()
    for row in (["count"], [70], [80]):
        workbook.active.append(row)
    workbook.active["A2"].number_format, workbook.active["A3"].number_format = '0" /mL"', '0.0 "/µL"'
    workbook.save(stream := io.BytesIO())
    values, _ = run(stream.getvalue())
    assert values == ["0.07", "80"]


@pytest.mark.parametrize("column", [np.float16([5.3]), pa.array([5.3], pa.float32()).dictionary_encode()])
def test_a_narrow_float_is_the_decimal_that_was_meant(column):
    assert list(hedgerow.loads(RULES).run_table({"count": column})["y"]) == [5.3]
