"""`diff` on labels, units, formulas, `when`, advice and tables of facts. The rules are synthetic."""

import pytest

RULES = """set version = "1"
input mass: number 1..99 unit "kg" also "stone" * 6.35 label "Mass"
input sex: one of ewe also "F", ram
input has(?x): yes/no default no open
fact kind(?plant, ?kind) from "kinds.csv"
let half unit "kg" = mass / 2
goal weeds = count(has(?p) and kind(?p, weed))
goal feed: number when mass > 10
fact feed = half
rule say: if mass > 20 then advise "Feed {feed}."
test "light": whenever mass < 5 expect feed does not apply
"""


@pytest.fixture
def diff(cli, write):
    def compare(old, new, *more, table="dock,weed"):
        write("plant,kind\ndock,weed\n", "old/kinds.csv"), write(f"plant,kind\n{table}\n", "new/kinds.csv")
        status, out, err = cli(
            "diff", write(RULES, "old/a.rules"), write(RULES.replace(old, new), "new/a.rules"), *more
        )
        assert status == 0, err
        return out

    return compare


@pytest.mark.parametrize(
    ("old", "new", "heading"),
    [
        ('"1"', '"2"', "changed set version"),
        ("6.35", "6.4", "changed input mass"),
        ('"Mass"', '"MASS"', "changed input mass"),
        ('"F"', '"W"', "changed input sex"),
        ('half unit "kg"', 'half unit "lb"', "changed let half"),
        ("count(has(?p) and", "count(has(?p) or", "changed goal weeds"),
        ("mass > 10", "mass > 11", "changed goal feed"),
        ('advise "Feed', 'advise "feed', "changed rule say"),
        ("advise", "advise urgent", "changed rule say"),
        ("mass < 5", "mass < 6", 'changed test "light"'),
    ],
)
def test_one_edit_is_one_change_that_shows_it(diff, old, new, heading):
    first, *rest = diff(old, new).splitlines()
    assert first == heading and all(line.startswith("  ") for line in rest)
    assert any(line.startswith("  +") and new in line for line in rest)


def test_a_table_is_compared_row_by_row(diff):
    assert diff("", "") == "no differences\n"
    assert diff("", "", table="dock,weed\nnettle,weed").splitlines()[0] == "added fact kind(nettle, weed)"


def test_rows_show_changes_of_advice_and_of_applying(diff, write):
    cases = "--table", write("mass,sex,has\n15,ewe,dock\n30,ram,none\n50,ram,dock\n", "cases.csv")
    out = diff("mass > 10", "mass > 16", *cases)
    assert "row 1: feed: 7.5 → does not apply\n  goal feed (changed)" in out and "1 of 3 cases changed" in out
    out = diff(
        "mass > 10", "mass > 16", "--table", write("mass,sex\n15,ewe\n30,ram\n", "plain.csv"), "--set", "has(dock)=no"
    )
    assert "row 1: feed: 7.5 → does not apply" in out and "1 of 2 cases changed" in out
    out = diff("mass > 20", "mass > 40", *cases)
    assert 'row 2: advice: "Feed 15." → not given\n  rule say (changed)' in out and "1 of 3 cases changed" in out
