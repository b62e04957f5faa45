import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.authoring.testing import recording
from hedgerow.authoring.testing.running import run_blocks

RULES = """
input age: number 0..120
  term old = ramp(60, 90)
input fever: yes/no
input cough: yes/no default no
goal flu
goal ward: one of acute, home
goal dose: number
rule signs: if fever and cough then flu cf 0.75
first match
  rule frail: if age is old or age < 1 then ward is acute
  otherwise ward is home cf 0.8
end
rule adult: if age >= 18 then dose = age / 3
"""
CASE = "given age = 40, fever = yes, cough = yes"


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ("flu", "flu is no"),
        ("flu is y", "flu is N"),
        ("flu is true >= 0.7", "flu is f"),
        ("flu is not false", "flu is not t"),
        ("flu = 0.75", "flu = 0.76"),
        ("flu = 75%", "flu = 1"),
        ("flu > 0.7", "flu > 0.75"),
        ("flu is not unknown", "flu is unknown"),
        ("ward is home", "ward is acute"),
        ("ward is not acute", "ward is unknown"),
        ("ward is home = 0.8", "ward is acute >= 0.1"),
        ("dose = 13.3", "dose = 13.30"),
        ("dose != 13", "dose = 13"),
    ],
)
def test_expectations(met, unmet, cli, write):
    status, out, _ = cli("test", write(f'{RULES}test "good": {CASE} expect {met}\ntest "bad": {CASE} expect {unmet}'))
    assert status == 1 and 'test "bad"' in out and 'test "good"' not in out and out.endswith("1 passed, 1 failed\n")


def test_an_open_zero_is_not_a_no(cli, write):
    assert cli("test", write(RULES + 'test "t": given cough = yes expect flu is no')).status == 1
    assert cli("test", write(RULES + 'test "t": given cough = yes expect flu is unknown, dose is unknown')).status == 0


def test_a_failure_shows_expected_got_and_the_explanation(cli, write):
    out = cli("test", write(f'{RULES}test "t": {CASE} expect flu = 0.9')).out
    assert 'FAILED my.rules:15: test "t"\n  expected: flu = 0.9\n  got:      certainty 0.75\n' in out
    assert "rule signs" in out and "cough" in out


@pytest.mark.parametrize(
    ("block", "code"),
    [
        ("given agee = 3 expect flu", "unknown-name"),
        ("given age = 300 expect flu", "bad-answer"),
        ("given flu = yes expect flu", "wrong-type"),
        ("given age = 1, age = 2 expect flu", "duplicate"),
        ("expect ward is hom", "unknown-value"),
        ("expect ward", "wrong-type"),
        ("expect flu = 75", "wrong-type"),
    ],
)
def test_a_mistake_in_a_test_is_an_error(block, code, cli, write):
    status, _, err = cli("test", write(f'{RULES}test "t": {block}'))
    assert status == 1 and f"error[{code}]" in err


def test_having_no_tests_is_not_a_pass(cli, write):
    assert cli("test", write(RULES)).status == 1


def test_coverage(cli, write):
    tests = f'test "a": {CASE} expect flu\ntest "b": given age = 95, fever = yes expect ward is acute\n'
    status, out, _ = cli("test", write(RULES + "rule spare: if age > 100 then flu\n" + tests), "--coverage")
    assert status == 0 and out.splitlines()[:-1] == [
        "my.rules:15:1: rule spare never fired",
        "my.rules:9:16: `fever` in rule signs never decided anything",
        "my.rules:11:32: `age < 1` in rule frail never decided anything",
        "coverage: 4 of 5 rules fired; 3 of 5 of their conditions decided something",
    ]


def test_coverage_of_a_score_and_of_at_least(cli, write):
    inputs = "".join(f"input {name}: yes/no default no\n" for name in "abc")
    rules = "let n = a + b\ngoal p\ngoal q\nrule 1: if n > 0 then p\nrule 2: if at least 2 of (a, b, c) then q\n"
    out = cli("test", write(inputs + rules + 'test "t": given a = yes, c = yes expect p, q'), "--coverage").out
    assert [line.split(": ")[1] for line in out.splitlines()[:-2]] == [
        "`b` in rule 2 never decided anything",
        "`b` in a formula never decided anything",
    ]


def test_a_table_of_cases(cli, write):
    rows = [
        "Name,Age,Fever,Cough,Expected Ward,flu,dose,ward_cf",
        "a,40,yes,yes,home,0.75,13.3,0.8",
        "b,95,no,no,Acute,no,>= 30,",
        "c,5,,yes,,unknown,none,",
        "d,95,yes,yes,home,yes,,",
        "e,400,yes,yes,home,,,",
        "f,40,yes,yes,hom,,,",
    ]
    status, out, _ = cli("test", write(RULES), "--table", write("\n".join(rows), "cases.csv"))
    assert status == 1 and out.endswith("3 passed, 3 failed\n")
    assert "FAILED cases.csv, row 4\n  expected: ward is home\n  got:      acute, with certainty 1\n" in out
    assert "rule frail" in out and "outside its range" in out and "did you mean `home`?" in out


def test_rows_that_look_alike_are_each_judged(cli, write):
    rows = ["40,no,no,home", "40,,no,home", "40,no,no,acute", "95,no,no,home", "400,no,no,home", "40,no,,"] * 3
    table = write("age,fever,flu,ward\n" + "\n".join(rows), "cases.csv")
    for options in ([], ["--coverage"]):
        out = cli("test", write(RULES.replace("default no", "default yes")), "--table", table, *options).out
        assert out.endswith("3 passed, 12 failed\n")


def test_a_scored_table_passes_as_a_test(cli, write):
    cases = write("age;fever\n40,5;ja\n".replace("ja", "yes") + "70;0,3\n;no\n", "cases.csv")
    assert cli("run", write(RULES), "--table", cases, "--out", "scored.csv").status == 0
    assert cli("test", "my.rules", "--table", "scored.csv")[:2] == (0, "my.rules: 3 passed\n")
    assert cli("test", write(RULES.replace("/ 3", "/ 3.001")), "--table", "scored.csv").status == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [("age,fever\n1,no", "no expected column"), ("age,fever,expected wrd\n1,no,home", "expects `wrd`")],
)
def test_a_table_must_expect_something(table, message, cli, write):
    status, _, err = cli("test", write(RULES), "--table", write(table, "cases.csv"))
    assert status == 1 and message in err


@given(st.none() | st.floats(0, 120), st.none() | st.floats(0, 1), st.none() | st.floats(0, 1))
def test_a_recorded_result_passes(age, fever, cough):
    text = recording.as_test_block(hedgerow.loads(RULES).run({"age": age, "fever": fever, "cough": cough}), 'a "title"')
    (outcome,) = run_blocks(hedgerow.loads(RULES + text))
    assert len(outcome.expectations) >= 3 and not outcome.failures


@pytest.mark.parametrize("out", ["scored.csv", "scored.xlsx", "scored.parquet", "scored.jsonl"])
@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        ("cf 0.8", "cf 0.84", "expected: ward_cf = 0.8\n  got:      0.84"),
        ("age >= 18", "age >= 5", "expected: no value for dose\n  got:      3"),
        ("fever and cough", "fever and cough and age > 30", "expected: flu_settled = false"),
        ("0..120", "0..500", "expected: a bad row"),
    ],
)
def test_a_saved_run_fails_on_any_change(old, new, failure, out, cli, write):
    cases = write("age,fever,cough,ward,error\n40,yes,yes,2,\n9,,yes,3,typo\n400,no,no,,\n5,no\n", "cases.csv")
    cli("run", write(RULES), "--table", cases, "--out", out)
    assert cli("test", "my.rules", "--table", out)[:2] == (0, "my.rules: 3 passed\n")
    call = cli("test", write(RULES.replace(old, new)), "--table", out)
    assert call.status == 1 and failure in call.out.lower()


@pytest.mark.parametrize(("column", "cell"), [("flu_settled", "no"), ("Flu High", "0.5"), ("ExpectedDose", "1")])
def test_no_column_that_expects_something_is_passed_over(column, cell, cli, write):
    table = write(f"age,fever,ward,{column}\n40,yes,home,{cell}\n40,yes,home,\n", "cases.csv")
    assert cli("test", write(RULES), "--table", table).out.endswith("1 passed, 1 failed\n")


def test_expected_alone_is_the_only_goal(cli, write):
    table = write("a,Expected\nyes,yes\nno,yes\n", "cases.csv")
    out = cli("test", write("input a: yes/no goal p rule 1: if a then p"), "--table", table).out
    assert out.endswith("1 passed, 1 failed\n")


def test_columns_that_are_not_tested_are_named(cli, write):
    call = cli("test", write(RULES), "--table", write("age,fever,cough,ward,dos\n40,yes,no,home,1\n", "cases.csv"))
    assert call.status == 0 and "not tested" in call.err and "`dos`" in call.err


def test_names_that_resemble_result_columns(cli, write):
    rules = write("input a: yes/no goal p goal g: one of -1, 1 rule 1: if a then g is -1 and p_high")
    assert cli("test", rules, "--table", write("a,p_high\nyes,yes\n", "cases.csv")).status == 0
    cli("run", rules, "--table", write("a\nyes\n", "cases.csv"), "--ranges", "--out", "scored.csv")
    assert cli("test", rules, "--table", "scored.csv") == (0, "my.rules: 1 passed\n", "")
