import json

import numpy as np
import pytest

import hedgerow


def test_json_gives_values_ranges_and_what_is_needed(cli):
    status, out, _ = cli("run", "tibial", "--set", "age=24", "--set", "Weight = 55 kg", "--json", "--sensitivity", "20")
    goals = json.loads(out)["goals"]
    assert (status, goals["cluster"]["value"], goals["cluster"]["settled"]) == (0, "cluster2", True)
    risk = goals["rter_pathological"]
    assert risk["certainty"] == pytest.approx(66 / 249, abs=1e-4)
    assert (risk["range"], risk["settled"], risk["needs"]) == ([0, 1], False, ["rter"])
    assert goals["rter_type"]["ranked"] == ["type2", "type3"]
    assert json.loads(out) == hedgerow.load("tibial").run({"age": 24, "weight": 55}).as_json(sensitivity=20)


def test_one_row_of_a_table_is_explained_and_traced(cli, folder):
    (folder / "cases.csv").write_text("age,fever,pain\n30,no,mild\n70,yes,mild\n")
    status, out, _ = cli("run", "ward.rules", "--table", "cases.csv", "--explain-row", "2", "--trace", "row.json")
    assert (status, "70 > 65 holds" in out) == (0, True)
    assert cli("explain", "row.json").out == out
    assert cli("run", "ward.rules", "--table", "cases.csv", "--explain-row", "3").status == 1


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["run", "tibial", "--set", "age"], 2, "age=24"),
        (["run", "tibial", "--set", "agee=3"], 1, "did you mean `age`?"),
        (["run", "tibial", "--set", "age=3", "--set", "AGE=4"], 1, "given twice"),
        (["run", "tibial", "--sensitivity", "nan"], 2, "from 0 to 100"),
        (["run", "tibial", "--out", "x.csv"], 2, "--out needs --table"),
        (["run", "tibial", "--table", "x.csv", "--trace", "x.json"], 2, "--explain-row"),
        (["run", "tibial", "--sheet", "a"], 2, "--sheet needs --table"),
        (["diff", "tibial", "tibial", "--limit", "0"], 2, "--limit needs --table"),
        (["run", "tibal"], 1, "did you mean `tibial`?"),
        (["run", "ward.rules", "--trace", "ward.rules"], 1, "is a rule file"),
        (["consult"], 2, "hedgerow consult tibial"),
        (["rn"], 2, "did you mean `run`?"),
    ],
)
def test_a_wrong_call_names_its_cause(cli, folder, words, status, message):
    call = cli(*words)
    assert (call.status, call.out) == (status, "")
    assert message in call.err


def test_help_lists_the_shipped_rulebases(cli):
    assert "tibial" in cli("--help").out.partition("shipped rulebases:")[2]


def test_a_header_may_begin_with_a_brace(cli, folder):
    (folder / "cases.csv").write_text("{id},age,fever,pain\n1,30,no,mild\n")
    assert ",home," in cli("run", "ward.rules", "--table", "cases.csv", "--set", "takes=no").out


def test_a_duration_is_not_a_number(ward):
    with pytest.raises(hedgerow.InputError, match="not a number"):
        ward.run({"age": np.timedelta64(5, "ns")})


def test_set_stands_in_for_a_missing_column_in_test_and_diff(cli, folder):
    rules = "input age: number  input paced: yes/no default no  goal alarm  rule r: if age > {} and paced then alarm"
    for limit in 60, 80:
        (folder / f"{limit}.rules").write_text(rules.format(limit))
    (folder / "cases.csv").write_text("id,age,alarm\n1,70,yes\n")
    test, diff = ["test", "60.rules"], ["diff", "60.rules", "80.rules"]
    table = ["--table", "cases.csv"]
    assert "--set" in cli(*test, *table).err
    assert [cli(*test, *table, "--set", f"paced={answer}").status for answer in ("yes", "no")] == [0, 1]
    assert "1 of 1 cases changed" in cli(*diff, *table, "--set", "paced=yes").out
    assert "0 of 1 cases changed" in cli(*diff, *table, "--set", "paced=no").out
    assert all("--set needs --table" in cli(*call, "--set", "paced=no").err for call in (test, diff))
