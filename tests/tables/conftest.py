import csv
import io

import pytest

import hedgerow

RULES = """
input weight: number 1..400 unit "kg"
input breathing_rate: number 0..80
input smoker: yes/no
input ward: one of medical, "day case", "Süd"
goal total: number
goal review
goal team: one of blue, green
rule sum: if weight > 0 then total = weight + breathing_rate
rule smokes: if smoker then review cf 0.75
rule blue: if ward is medical then team is blue
rule green: if ward in ("day case", "Süd") then team is green cf 0.5
"""


@pytest.fixture(scope="session")
def book():
    return hedgerow.loads(RULES)


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "ward.rules"
    path.write_text(RULES, encoding="utf-8")
    return path


@pytest.fixture
def score(cli, rules, tmp_path):
    """`run --table` on a file with some contents: the exit status, the rows written, and the messages."""

    def call(contents, *options, name="in.csv"):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        status, out, err = cli("run", rules, "--table", tmp_path / name, *options)
        return status, list(csv.DictReader(io.StringIO(out, newline=""))), err

    return call


# Synthetic rules with lists. They are not clinical advice.
REVIEW = """
input takes(?drug): yes/no default no open
input dose(?drug): number 0..2000 unit "mg"
fact nsaid(ibuprofen)
fact nsaid(naproxen)
fact opioid(morphine)
fact opioid(codeine)
fact laxative(senna)
goal medicines = count(takes(?d))
goal load: number unit "mg" = sum(dose(?d) if takes(?d) and opioid(?d))
goal taper: number when load > 50
goal stop(?drug)
rule slowly: if 50 < load < 100 then taper = load / 2 and advise "Lower it to {taper}."
rule binds: if takes(?d) and opioid(?d) and takes(?e) and laxative(?e) then advise "Keep {e}."
rule bleeds: if takes(warfarin) and takes(?d) and nsaid(?d) then stop(?d) and advise urgent "Stop {d}."
"""


@pytest.fixture(scope="session")
def pharmacy():
    return hedgerow.loads(REVIEW)


@pytest.fixture
def review(tmp_path):
    path = tmp_path / "review.rules"
    path.write_text(REVIEW, encoding="utf-8")
    return path
