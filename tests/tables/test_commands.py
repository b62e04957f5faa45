"""Every command that reads a table gives the same for a messy file as for a clean one."""

import io
import json
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

NAMES = ["height", "breathing_rate", "smoker", "ward", "outcome"]
RULES = """
input height: number  input breathing_rate: number  input smoker: yes/no  input ward: one of nord, süd
goal outcome: one of well, ill
first match skipping unknown
  rule 1: if breathing_rate > 22 and smoker then outcome is ill
  rule 2: if height > 1.8 and ward is süd then outcome is ill
  otherwise outcome is well
end
"""


def synthetic_rows():
    rng = random.Random(0)
    for index in range(60):
        height, rate = rng.randrange(1500, 2000) / 1000, rng.randrange(120, 300) / 10
        smoker, ward = rng.random() < 0.6, rng.choice(["nord", "süd"])
        outcome = "ill" if (rate > 22 and smoker) or (height > 1.8 and ward == "süd") else "well"
        yield [height, None if index % 20 == 7 else rate, None if index % 20 == 9 else smoker, ward, outcome]


def delimited(separator=",", mark=".", truths=("no", "yes"), unknown=""):
    def spelt(cell):
        return unknown if cell is None else truths[cell] if isinstance(cell, bool) else str(cell).replace(".", mark)

    return "".join(separator.join(map(spelt, row)) + "\n" for row in [NAMES, *synthetic_rows()])


def workbook():
    book = openpyxl.Workbook()
    for row in [["Ward round"], [], NAMES, *synthetic_rows()]:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet():
    table = pa.Table.from_pylist([dict(zip(NAMES, row, strict=True)) for row in synthetic_rows()])
    pyarrow.parquet.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


MESSY = [
    ("Ward round\n\n" + delimited(";", ",", "NY", "?")).replace("\n", "\r\n;;;;\r\n").encode("cp1252"),
    delimited("\t", truths=("FALSE", "TRUE"), unknown="NA").encode("utf-16"),
    workbook(),
    parquet(),
    "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in synthetic_rows()).encode(),
]
RESPELT = delimited(truths="01").replace("breathing_rate", "Breathing Rate").replace("outcome", " OUTCOME").encode()


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("learn evoc t --target outcome", []),
        ("learn radd t --target outcome", []),
        ("cluster t --columns height,breathing_rate -k 2 --method kmeans --json", []),
        ("evaluate old.rules t --target outcome", [RESPELT]),
        ("test new.rules --table t", [RESPELT]),
        ("diff old.rules new.rules --table t", [RESPELT]),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_messy_files_give_what_a_clean_one_gives(command, more, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.rules").write_text(RULES, encoding="utf-8")
    (tmp_path / "new.rules").write_text(RULES.replace("1.8", "1.9"), encoding="utf-8")

    def result(contents):
        (tmp_path / "t").write_bytes(contents)
        status, out, _ = cli(*command.split())
        return status, [line for line in out.splitlines() if not line.startswith("#")]

    clean = result(delimited().encode())
    assert len(clean[1]) > 4
    for contents in MESSY + more:
        assert result(contents) == clean
