import json
import re
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
X = "input x: number 0..10\n"
AB = "input a: yes/no\ninput b: yes/no\n"
G = "goal g: one of u, v\n"
TERMS = X + "term low = ramp(6, 0)\nterm high = ramp(4, 10)\n"
BMI = "input weight: number 30..200\ninput height: number 1..2.2\nlet bmi = weight / height ^ 2\n"
SIGNS = "".join(f"input s{i}: yes/no\n" for i in range(20))
SUMMED = SIGNS + "goal score: number combine sum\n" + "".join(f"rule p{i}: if s{i} then score = 1\n" for i in range(20))


def codes(found):
    return [problem.code for problem in found]


def either(first, second):
    return f"{G}rule 1: if {first} then g is u\nrule 2: if {second} then g is v\n"


def test_the_tibial_table_as_printed_leaves_out_the_light_tall_subject(check, run_example):
    text = (EXAMPLES / "tibial_as_printed.rules").read_text()
    found = check(text)
    assert {problem.suggestion for problem in found} == {
        "no rule covers age <= 30 and weight <= 60 and height > 1.7",
        "no rule covers age <= 30 and weight > 60 and height <= 1.7",
    }
    assert [run_example(text, gap).value("cluster") for gap in found] == [None, None]


@pytest.mark.parametrize(
    ("text", "case"),
    [
        (X + either("x < 5", "x > 5"), "x = 5"),
        (X + either("x <= 2.0001", "x >= 2.0002"), "x = 2.0001"),
        ("input x: number\n" + either("x < 1000", "1000 <= x <= 1e6"), "x = "),
        (AB + either("a", "b"), "a = no, b = no"),
        (X + "term low = ramp(5, 0)\nterm high = ramp(5, 10)\n" + either("x is low", "x is high"), "x = 5"),
        (TERMS + "set threshold = 0.2\n" + either("x is low", "x is high"), "x = 5"),
        (BMI + either("bmi <= 24.9", "bmi >= 25"), "weight = "),
        (BMI + either("bmi < 25", "bmi > 25"), "weight = "),
        (BMI.replace("1..2.2", "0..2.2") + either("bmi < 25", "bmi >= 25"), "height = 0"),
        (X + "input y: number 0..10\n" + either("x < y", "x > y"), "x = "),
        (SUMMED + either("score < 19", "score = 20"), "s0 = "),
        (AB + G + "fact g is u\nrule 1: if a and b then never g is u", "a = yes, b = yes"),
        (AB + G + "fact g is u cf 0.5\nrule 1: if a and b then not g is u cf 0.6", "a = yes, b = yes"),
        (AB + G + "goal p\nfirst match\nrule 1: if a and b then p\notherwise g is u\nend", "a = yes, b = yes"),
        (X + "goal g: number 0..50\nfact g = x * 6", "x = "),
        (X + "goal g: number\nfact g = 1 / (x - 4)\ngoal p\nrule 1: if x > 4 then p", "x = 4"),
        ("input k(?o): one of r, s\ngoal g(?o): one of u, v\nrule 1: if k(?o) is r then g(?o) is u", "k(o1) = s"),
    ],
)
def test_a_gap_comes_with_a_case_that_shows_it(text, case, check, run_example):
    (gap,) = (problem for problem in check(text) if problem.severity != "note" and problem.code != "overlap")
    assert gap.code == "gap" and case in gap.message
    assert run_example(text, gap).value(gap.message.split("`")[1]) is None


@pytest.mark.parametrize(
    "text",
    [
        X + either("x < 5", "x >= 5"),
        X + either("x <= 5", "not x <= 5"),
        TERMS + either("x is low", "x is very high"),
        TERMS + "goal g: number combine mean\nrule 1: if x is low then g = x\nrule 2: if x is high then g = 2",
        BMI + either("bmi < 25", "bmi >= 25"),
        SUMMED + either("score <= 9", "score >= 10"),
        AB + "let n = a + b\n" + either("n <= 1", "n = 2"),
        AB + either("a xor b", "(a and b) or (not a and not b)"),
        AB + "rule 0: if a and b then both\n" + either("both", "not a or not b"),
        X + "goal g: number default 0\nrule 1: if x > 5 then g = x",
        X + "goal g: number 0..50\nfirst match\nrule 1: if x <= 5 then g = x * 10\notherwise g = 50\nend",
        AB + G + "first match\nrule 1: if a then g is u\nrule 2: if b then g is u\notherwise g is v\nend",
        X + G + "fact g is u cf 0.1\nrule 1: if x > 5 then g is v cf 0.6 and not g is u cf 0.6",
        "input k(?o): yes/no\ngoal g(?o): one of u, v\nrule 1: if k(?o) then g(?o) is u\n"
        "rule 2: if not k(?p) then g(?p) is v",
        # Overlap, a prior, a veto, tiers of a score, and evidence both ways that is not certain.
        X + "goal p\nrule 1: if x < 6 then p cf 0.5\nrule 2: if x > 4 then p cf 0.5\nfact p cf 0.1",
        AB + "goal p\nrule 1: if a then p\nrule 2: if b then never p\nrule 3: if b then not p cf 0.9",
        X + "goal n: number combine sum\nrule 1: if x > 5 then n = 1\nrule 2: if x > 7 then n = 1",
        AB + "goal p combine max\nrule 1: if a then p cf 0.5\nrule 2: if a and b then p cf 0.9",
        AB + "goal p\nfirst match\nrule 1: if a and b then p\nrule 2: if a then p cf 0.5\notherwise not p\nend",
        X + "goal p\nrule 1: if x < 5 then p\nrule 2: if x >= 5 then not p",
        TERMS + "goal p\nrule 1: if x is low and x is high then p",
        TERMS + "goal p\nrule 1: if x is low then p\nrule 2: if x is high then not p",
        "input a: yes/no\ngoal p\nrule 1: if very a and not a then p",
        X + G + "first match skipping unknown\nrule 1: if x < 5 then g is u\nrule 2: if x >= 5 then g is v\n"
        "otherwise g is u\nend",
        X + "term t = ramp(3, 6)\ngoal p\nrule 1: if x is t then p",
    ],
)
def test_sound_rules_draw_nothing(text, check):
    assert check(text) == []


def test_a_goal_with_too_many_subjects_is_not_passed_in_silence(check):
    facts = "".join(f"fact near(k{index}, k{index + 1})\n" for index in range(120))
    (note,) = check(facts + "goal g(?a, ?b): one of u, v\nrule 1: if near(?a, ?b) then g(?a, ?b) is u")
    assert note.code in ("not-exhaustive", "gap")


def test_a_search_that_proves_nothing_says_so(check):
    note, tie = check(X + "input y: number 0..10\n" + either("x * x + y * y >= 2 * x * y", "x > 20 * y"))
    assert (note.severity, note.code) == ("note", "not-exhaustive") and "not exhaustive" in note.message
    assert tie.code == "overlap"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (X + AB + "rule r: if a and x > 6 and b and x < 4 then p", "`x > 6` and `x < 4` exclude each other"),
        (X + "rule r: if x > 10 then p", "`x > 10` cannot hold, since `x` is from 0 to 10"),
        (X + "term t = ramp(20, 30)\nrule r: if x is t then p", "`x is t` cannot hold"),
        (AB + "rule r: if a and b and not a then p", "unless an answer is given by degree"),
        ("input c: one of u, v\nrule r: if c is u and c is v then p", "exclude each other"),
        (X + "rule r: if x is unknown and x > 3 then p", "exclude each other"),
        (AB + "let n = a + b\nrule r: if n >= 3 then p", "`n` is 0, 1 or 2"),
        (AB + "set threshold = 0.2\nrule 0: if a then m cf 0.2\nrule r: if m and b then p", "threshold of 0.2"),
        (X + "rule 0: if x > 8 then m\nrule r: if m and x < 2 then p", "`m` and `x < 2` exclude each other"),
        (AB + "rule 0: if a then not m\nrule r: if m and b then p", "no rule can conclude it"),
        (AB + "rule r: if a and b then p cf 0", "its cf is 0"),
    ],
)
def test_a_rule_that_can_never_fire(text, reason, check):
    (found,) = check(text + "\ngoal p")
    assert found.code == "never-fires" and found.message.startswith("rule r") and reason in found.message


@pytest.mark.parametrize(
    ("premises", "hiders"),
    [
        (["x > 3", "x > 5"], ["0"]),
        (["x < 4", "x > 9 and a", "x >= 4", "a"], ["0", "2"]),
        (["a or x > 5", "x > 7 and not a"], ["0"]),
        (["a", "x < 3", "at least 2 of (a, x < 1, x > 8)"], ["0"]),
    ],
)
def test_a_hidden_rule_names_those_that_hide_it(premises, hiders, check):
    rules = "".join(f"rule {index}: if {premise} then p\n" for index, premise in enumerate(premises))
    (found,) = (x for x in check(f"{X}input a: yes/no\ngoal p\nfirst match\n{rules}end") if x.code == "hidden-rule")
    last, *others = re.findall(r"rule (\d)", found.message)
    assert last == str(len(premises) - 1) and set(hiders) <= set(others)


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        ("a and b", "b and a", 2),
        ("a and (b and x > 1)", "(x > 1 and a) and b", 2),
        ("a and b", "a", 1),
        ("a or b", "b", 2),
        ("x > 3", "5 < x", 2),
        ("x is very high", "x is high", 1),
        ("k(?u) and a", "a and k(?v)", 2),
    ],
)
def test_evidence_counted_twice(first, second, line, check):
    filler = "".join(f"rule f{i}: if w = {i} then p cf 0.1\n" for i in range(10))
    for others in ("", filler):
        text = f"rule 1: if {first} then p cf 0.5\nrule 2: if {second} then p cf 0.4\n{others}"
        found = check(f"{text}{TERMS}{AB}input k(?o): yes/no\ninput w: number\ngoal p")
        assert [problem.line for problem in found if problem.code == "counted-twice"] == [line]


@pytest.mark.parametrize(
    ("text", "case"),
    [
        (X + "rule 1: if x <= 5 then p\nrule 2: if x >= 5 then not p", "x = 5"),
        (AB + "rule 1: if a then p\nrule 2: if b then p cf -1", "a = yes, b = yes"),
        (X + AB + "rule 1: if x is unknown then p\nrule 2: if a and b then not p", "x = unknown, a = yes, b = yes"),
        (BMI + "rule 1: if bmi > 30 then p\nrule 2: if weight < 40 then not p", "weight = 3"),
    ],
)
def test_certain_both_ways(text, case, check, run_example):
    (found,) = check(text := text + "\ngoal p")
    assert found.code == "contradiction" and case in found.message
    assert run_example(text, found).conclusions()[0].verdict == "contradictory"


def test_what_is_unused_or_never_supplied(check):
    found = check(
        "input x: number 0..10\nterm low = ramp(3, 0)\nterm high = ramp(7, 10)\ninput spare: yes/no\n"
        "let double = x * 2\ngoal sepsis\nrule 1: if x is low then sepsys"
    )
    assert [(problem.line, problem.code) for problem in found] == [
        *[(1, "uncovered-range"), (3, "unused-term"), (4, "unused-input")],
        *[(5, "unused-step"), (6, "no-rule"), (7, "unused-step")],
    ]
    assert "from 3 to 7" in found[0].message and found[-1].suggestion == "did you mean `sepsis`?"


def test_a_comment_silences_one_code_on_one_statement(check):
    text = (
        "# check: ignore unused-input (kept for the form)\n" + AB + "input c: yes/no  # check: ignore gap, unused-input"
    )
    assert [(problem.line, problem.code) for problem in check(text)] == [(3, "unused-input")]
    (slip, _) = check("# check: ignore unused-imput\ninput a: yes/no")
    assert (slip.code, slip.suggestion) == ("bad-ignore", "did you mean `unused-input`?")
    assert codes(check("goal p\nrule 1: if q then p  # check: ignore unknown-name")) == ["unknown-name"]
    rules = "rule 1: if x > 1 then p\nrule 2: if x > 2 then p\nend"
    assert check(f"{X}goal p\nfirst match  # check: ignore hidden-rule\n{rules}") == []


def test_every_error_in_one_pass(cli, write):
    text = AB + 'rule 1: if a and then p\nrule 2: if c then p\nrule 3 if b then p\ntest "t": given a = 7 expect p\n'
    status, out, _ = cli("check", write(text), "--json")
    found = json.loads(out)
    assert status == 1 and [(x["line"], x["code"]) for x in found] == [
        *[(3, "syntax"), (4, "unknown-name"), (5, "syntax"), (6, "bad-answer")]
    ]
    assert list(found[0]) == ["code", "severity", "file", "line", "column", "message"]


def test_exit_status(cli, write):
    name = write(AB + "goal p\nrule 1: if a then p")
    assert cli("check", name)[::2] == (0, "1 warning\n")
    assert cli("check", name, "--strict").status == 1
    assert cli("check", "-", "--strict", "--json", typed="input a: yes/no goal p rule 1: if a then p")[:2] == (
        0,
        "[]\n",
    )
    assert json.loads(cli("check", write(b'title "caf\xe9"'), "--json").out)[0]["code"] == "encoding"
    assert cli("check", "nothing.rules").status == 1 and cli("check").status == 2


def test_an_included_file_is_checked_as_part_of_its_includer(cli, write):
    write("rule 1: if x > 20 then p", "set/part.rules")
    write(X + 'include "part.rules"\ngoal p', "set/main.rules")
    (found,) = json.loads(cli("check", "set", "--json").out)
    assert (Path(found["file"]).name, found["code"]) == ("part.rules", "never-fires")


def test_a_missing_cell_among_thousands_is_found(check):
    inputs = "".join(f"input x{axis}: number 0..13\n" for axis in range(3))
    cells = [(i, j, k) for i in range(13) for j in range(13) for k in range(13) if (i, j, k) != (7, 2, 11)]
    premises = (" and ".join(f"{at} <= x{axis} <= {at + 1}" for axis, at in enumerate(cell)) for cell in cells)
    (gap,) = check(inputs + G + "".join(f"rule {n}: if {premise} then g is u\n" for n, premise in enumerate(premises)))
    assert gap.suggestion == "no rule covers 7 < x0 < 8 and 2 < x1 < 3 and 11 < x2 < 12"
