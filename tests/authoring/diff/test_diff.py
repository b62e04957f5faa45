import pytest

OLD = """
input age: number 0..120
  term old = ramp(60, 90)
input fever: yes/no
let years = age - 18
goal frail
goal ward: one of acute, home
goal dose: number 0..10 default 0
  term small = triangle(0, 2, 4)
rule aged: if age is old then frail cf 70%
rule dosed: if years > 70 then dose is small
first match
  rule hot: if fever then ward is acute
  rule weak: if frail > 0.5 then ward is acute cf 0.9
  otherwise ward is home
end
"""
HOT, WEAK = (line + "\n" for line in OLD.splitlines()[12:14])
CASES = "age,fever\n20,no\n75,no\n90,yes\n"


@pytest.fixture
def diff(cli, write):
    def run(old, new, *options, cases=None):
        table = ["--table", write(cases, "cases.csv")] if cases else []
        assert old in OLD
        return cli("diff", write(OLD, "old.rules"), write(OLD.replace(old, new), "new.rules"), *table, *options)

    return run


def test_layout_comments_and_spelling_are_no_difference(diff):
    other = "# note\n" + " ".join(OLD.replace("70%", "0.70").replace("if fever", "IF (Fever)").split())
    assert diff(OLD, other, "--exit-code", cases=CASES)[:2] == (0, "no differences\n\n0 of 3 cases changed\n")


@pytest.mark.parametrize(
    ("old", "new", "heading"),
    [
        ("cf 70%", "cf 60%", "changed rule aged"),
        ("ramp(60, 90)", "ramp(50, 90)", "changed term old of age"),
        ("rule aged", "rule elderly", "renamed rule aged to rule elderly"),
        (HOT, "", "removed rule hot"),
        ("goal frail", "goal frail\nfact frail cf 0.1", "added fact frail"),
        (HOT + WEAK, WEAK + HOT, "moved rule"),
        ("0..120", "0..110", "changed input age"),
        ("age - 18", "age - 16", "changed let years"),
        ("goal frail", "goal frail\nset threshold = 0.2", "changed set threshold"),
        ("is home", "is home cf 0.5", "changed otherwise of ward"),
        ("cf 70%", 'cf 70% because "Age."', "changed rule aged"),
    ],
)
def test_each_edit_is_listed_alone(old, new, heading, diff):
    status, out, _ = diff(old, new, "--exit-code")
    (found,) = (line for line in out.splitlines() if not line.startswith(" "))
    assert status == 1 and found.startswith(heading)


def rows(call):
    return call.out.partition("\n\n")[2].splitlines()


def test_a_changed_case_names_the_rule_responsible(diff):
    edited = OLD.replace("cf 70%", "cf 60%").replace("years > 70", "years > 71")
    assert rows(diff(OLD, edited, cases=CASES)) == [
        "row 2: frail: 0.35 → 0.3",
        "  rule aged (changed) for `frail` 0.35 → 0.3",
        "row 3: frail: 0.7 → 0.6",
        "  rule aged (changed) for `frail` 0.7 → 0.6",
        "2 of 3 cases changed",
    ]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (
            "ramp(60, 90)",
            "ramp(60, 75)",
            ["row 2: ward: home (1) → acute (0.9)", "term old of age", "through rule weak"],
        ),
        (HOT, "", ["row 3: ward: acute (1) → acute (0.9)", "rule hot (removed) for `ward is acute` 1 → 0"]),
        (HOT + WEAK, WEAK + HOT, ["row 3: ward: acute (1) → acute (0.9)", "(moved)"]),
        ("0, 2, 4", "0, 3, 6", ["row 3: dose: 2 → 3", "term small of dose (changed)"]),
        ("age - 18", "age - 28", ["row 3: dose: 2 → 0", "let years (changed)", "through rule dosed"]),
        ("goal frail", "goal frail set threshold = 0.5", ["row 2: frail: 0.35 → 0", "set threshold (changed)"]),
        ("0..120", "0..80", ["row 3: the case: accepted → refused"]),
    ],
)
def test_other_causes(old, new, lines, diff):
    shown = "\n".join(rows(diff(old, new, cases=CASES)))
    assert all(line in shown for line in lines), shown
    assert "row 1" not in shown


def test_limit_and_unreadable_rows(diff):
    call = diff("cf 70%", "cf 60%", "--limit", "1", cases=CASES + "old,no\n")
    assert len(rows(call)) == 3 and rows(call)[-1] == "2 of 4 cases changed"
    assert call.status == 1 and "row 4" in call.err


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (
            "goal r(?x) rule u: if a then r(u) fact r(v)",
            "goal r(?x) fact r(v)",
            ["row 1: r(u): 1 → not a goal", "  rule u (removed) for `r(u)` 1 → 0"],
        ),
        ("goal p", "goal p goal n: number rule n: if a then n = 0", ["row 1: n: not a goal → 0"]),
        ("goal p", "goal p goal g: one of u, v rule g: if a then g is u", ["row 1: g: not a goal → u (1)"]),
        ("goal n: number rule n: if a then n = 2e-10", "goal n: number rule n: if a then n = 8e-10", ["row 1: n: 2"]),
        (
            "goal g: one of u, v rule g: if a then g is u and g is v",
            "goal g: one of v, u rule g: if a then g is u and g is v",
            ["row 1: g: u (1), in a tie → v (1), in a tie", "  goal g (changed)"],
        ),
    ],
)
def test_changes_that_are_easy_to_miss(old, new, lines, cli, write):
    files = [write(f"input a: yes/no {text}", name) for text, name in ((old, "old.rules"), (new, "new.rules"))]
    shown = rows(cli("diff", *files, "--table", write("a\nyes\nno\n", "cases.csv")))
    assert all(map(str.startswith, shown, lines)) and shown[-1] == "1 of 2 cases changed", shown


def test_a_missing_column_suggests_only_options_that_diff_has(diff):
    err = diff("cf 70%", "cf 60%", cases="age\n20\n").err
    assert "--column" in err and "--set" in err
