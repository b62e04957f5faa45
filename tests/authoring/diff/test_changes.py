"""`diff` and `test --table` let no change pass, and say what they took for granted. All rules are synthetic."""

import pytest

RULES = """title "T" hedge quite = power 1.5 set threshold = 0.1 set and = product set or = probsum
input x: number 0..9 unit "m" ask "X?" cost 2 default 1 optional term low = ramp(5, 0)
input c: one of red, blue default red
input q(?k): yes/no default no open
input r(?k): yes/no
infer p(a) infer p(b)
infer link(?u, ?v)
infer any combine max
let y = x + 1
goal g(a)
goal n: number 0..9 default 0 provisional implication product defuzzify mom term big = ramp(0, 9)
goal m: number
rule 1: if q(?k) and x is quite low then p(?k) cf 0.5 because "B"
rule 2: if p(?k) and r(?j) then g(?k) and link(?k, ?j) and any
rule 3: if y > 2 and c in (red) then n is big cf 1e-15
first match skipping unknown rule 4: if any then m = 1 and m = 2 end
first match rule 5: if x > 1 then not g(a) end
test "t": given x = 1 expect m = 1.0
"""
EDITS = """p(b)>p(c)|infer p(b)>|infer p(a) infer p(b)>|link(?u, ?v)>link(?u, ?u)|goal g(a)>goal g(?k)|goal m>infer m
combine max>|"T">"t"|1.5>2|0.1>0.2|set and = product>|set or = probsum>|"m">"M"|"X?">"Y?"|cost 2>|default 1>|optional>
red, blue>blue, red|default red>default blue| open>|default 0>|provisional>|implication product>|mom>som|x + 1>x - 1
quite low>low|cf 0.5>cf -0.5|"B">"C"|r(?j)>r(?k)|in (red)>not in (red)|1e-15>2e-15|skipping unknown>|not g>never g
m = 1 and m = 2>m = 2 and m = 1|end\\first match>|expect m = 1.0>expect m = 1.00|ramp(5, 0)>z(0, 5)"""
DOSE = """input frail: yes/no input allergic: yes/no default no goal dose: number goal drug: one of a, b
rule 1: if frail and not allergic then dose = 11500000.04 cf 0.9
rule 2: if frail then drug is a rule 3: if frail then drug is b cf 0.5"""


@pytest.mark.parametrize("edit", EDITS.replace("\n", "|").replace("\\", "\n").split("|"))
def test_diff_sees_an_edit_of_any_kind(edit, cli, write):
    files = write(RULES, "old.rules"), write(RULES.replace(*edit.split(">"), 1), "new.rules")
    for pair in files, files[::-1]:
        call = cli("diff", *pair, "--exit-code")
        assert (call.status, call.err) == (1, "")


@pytest.mark.parametrize(
    ("old", "new", "difference", "failure"),
    [
        ("cf 0.9", "cf 0.8", "(certainty 0.9) → 11500000.04 (certainty 0.8)", "dose_cf = 0.9\n  got:      0.8"),
        ("cf 0.5", "", "drug: a (1) → a (1), in a tie", "drug_tie = false\n  got:      true"),
        (".04", ".05", "11500000.04 (certainty 0.9) → 11500000.05", "dose = 11500000.04\n  got:      11500000.05"),
    ],
)
def test_a_change_of_a_certainty_a_tie_or_a_cent(old, new, difference, failure, cli, write):
    files = write(DOSE, "old.rules"), write(DOSE.replace(old, new), "new.rules")
    cli("run", files[0], "--table", write("frail\nyes\n", "cases.csv"), "--ranges", "--out", "saved.csv")
    assert difference in cli("diff", *files, "--table", "saved.csv").out
    assert cli("test", files[0], "--table", "saved.csv").status == 0
    assert failure in cli("test", files[1], "--table", "saved.csv").out


def test_a_run_saved_by_release_0_1_still_passes(cli, write):
    saved = (
        "frail,dose,dose_settled,drug,drug_cf,drug_settled,error\nyes,11500000.04,true,a,1,true,\nno,,true,,0,true,\n"
    )
    assert cli("test", write(DOSE), "--table", write(saved, "saved.csv"))[:2] == (0, "my.rules: 2 passed\n")


def test_a_table_can_expect_a_numbers_certainty(cli, write):
    out = cli("test", write(DOSE), "--table", write("frail,dose cf\nyes,90%\nyes,> 0.5\n0.5,0.9\n", "cases.csv")).out
    assert "row 3\n  expected: dose_cf = 0.9\n  got:      certainty 0.45" in out and "2 passed, 1 failed" in out


@pytest.mark.parametrize("command", [["test", "my.rules"], ["diff", "my.rules", "my.rules"]])
def test_defaults_are_named_and_never_taken_beside_an_unread_column(command, cli, write):
    write(DOSE)
    call = cli(*command, "--table", write("frail,expected drug\nyes,a\n", "cases.csv"))
    assert call.status == 0 and "taken by default: allergic = no" in call.err
    call = cli(*command, "--table", write("frail,allergy,expected drug\nyes,yes,a\n", "cases.csv"))
    assert call.status == 1 and "`allergic`" in call.err


def test_diff_reads_the_columns_of_either_rulebase(cli, write):
    files = write(DOSE, "old.rules"), write(DOSE.replace("allergic", "allergy"), "new.rules")
    call = cli("diff", *files, "--table", write("frail,allergic\nyes,yes\n", "cases.csv"))
    assert "1 of 1 cases changed" in call.out and "in the new rulebase, taken by default: allergy = no" in call.err


def test_diff_gives_a_json_line_its_defaults(cli, write):
    files = write(DOSE, "old.rules"), write(DOSE.replace("11500000.04", "5"), "new.rules")
    lines = write('{"frail": true}\n{"frail": true, "allergic": true}\n', "cases.jsonl")
    assert "row 1: dose: 11500000.04 (certainty 0.9) → 5 (certainty 0.9)" in cli("diff", *files, "--table", lines).out


def test_faint_support_is_support(cli, write):
    text = 'input x: number term t = gaussian(0, 1) goal p rule 1: if x is t then p test "t": given x = 10 expect p'
    files = write(text, "old.rules"), write(text.replace("is t", "is t and x < 9"), "new.rules")
    assert [cli("test", file).status for file in files] == [0, 1]
    assert "row 1: p: 1.929e-22 → 0" in cli("diff", *files, "--table", write("x\n10\n", "cases.csv")).out
