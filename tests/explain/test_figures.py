"""What was typed, or rounded by a rule, is shown whole. All rules are synthetic."""

import pytest

import hedgerow


def views(cli, folder, rules, **case):
    (folder / "own.rules").write_text(rules)
    result, given = hedgerow.loads(rules).run(case), [f"--set={name}={answer}" for name, answer in case.items()]
    texts = [repr(result), str(result.how()), result.html(), result.markdown(), str(result.what_if())]
    return [*texts, cli("run", "own.rules", *given).out, cli("consult", "own.rules", *given).out]


@pytest.mark.parametrize(
    ("formula", "x", "shown"),
    [
        ("round(x / 3, 2)", 70000.01, "23333.34"),
        ("round(x / 7, 2)", 9e13, "12857142857142.86"),
        ("round(x / 7, 9)", 1, "0.142857143"),
        ("x", 0.1234567890123456, "0.1234567890123456"),
        ("x", 0.00002, "0.00002"),
        ("x + 0.1", 1234567.27, "1234567.37"),
        ("x / 3", 100000, "33333.33"),
        ("-x", 1234.5678, "−1234.5678"),
    ],
)
def test_a_number_is_whole_in_every_view(cli, folder, formula, x, shown):
    rules = f'input x: number let y = {formula} goal z: number unit "kg" fact z = y'
    assert [f"{shown} kg" in view for view in views(cli, folder, rules, x=x)] == [True] * 7


def test_a_typed_degree_and_a_written_cf_are_whole_in_the_proof():
    proof = str(hedgerow.loads("input p: yes/no goal g rule r: if p then g cf 0.123456").run({"p": 0.654321}).how())
    assert ("cf 0.123456" in proof, "p  0.654321, as answered" in proof) == (True, True)


@pytest.mark.parametrize("name", ["ward.rules", "other.rules", "link.html"])
def test_a_report_or_a_trace_never_replaces_rules(cli, folder, name):
    (folder / "other.rules").write_text("goal g")
    (folder / "link.html").symlink_to("other.rules")
    before = (folder / name).read_text()
    cli("run", "ward.rules", "--trace", "t.json")
    calls = ["explain", "t.json", "--html"], ["explain", "t.json", "--markdown"], ["run", "ward.rules", "--trace"]
    assert [cli(*call, name).status for call in calls] == [1, 1, 1]
    assert (folder / name).read_text() == before
