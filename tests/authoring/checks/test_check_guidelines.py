"""`check` on dates, whole numbers, goals with a formula or a `when`, aggregates, advice and tables of facts."""

import pytest

DOSE = 'input ill: yes/no input mass: number 1..99 goal dose: number unit "mg" when ill\n'
AGES = "input born: date input seen: date let age = years(born, seen) goal band: one of young, old\n"
LEVELS = "input level(?date: date): number 1..9 goal band: one of low, high"
BANDS = "rule 1: if {} then band is young rule 2: if {} then band is old"


@pytest.mark.parametrize(
    "text",
    [
        DOSE + "rule 1: if mass > 0 then dose = mass * 2",
        DOSE + "first match rule 1: if ill and mass < 9 then dose = 1 rule 2: if ill then dose = 2 end",
        AGES + BANDS.format("age <= 17", "age >= 18"),
        AGES + BANDS.format("born >= 2000-01-01", "born < 2000-01-01 and age != 0.5"),
        "input n: whole number 0..9 goal band: one of young, old " + BANDS.format("n <= 3", "n >= 4"),
        "input x: number 0..1 goal band: one of young, old " + BANDS.format("x <= 40%", "x > 0.4"),
        "input has(?x): yes/no default no open goal band: one of young, old "
        + BANDS.format("count(has(?a)) <= 1", "count(has(?b)) >= 2"),
        f"{LEVELS} when count(level(?t) > 0) > 0 goal top = max(level(?t)) goal spare = top - 1\n"
        "first match rule 1: if count(level(?t) > 5) > 0 then band is high otherwise band is low end",
        'input a: yes/no input b: yes/no input mass: number label "Mass"\n'
        'rule 1: if a then advise "Weigh {mass} again." rule 2: if a and b then advise "Weigh {mass} again."',
        "input has(?x): yes/no default no open fact near(elm) goal n: number combine sum\n"
        "rule 1: if count(has(?x) and near(?x) and ?x != elm) < 9 then n = 1",
    ],
)
def test_sound_rules_draw_no_finding(check, text):
    assert check(text) == []


def test_a_gap_is_where_the_goal_applies_and_no_default_is_offered(check, run_example):
    (gap,) = check(text := DOSE + "rule 1: if mass >= 9 then dose = 1")
    result = run_example(text, gap)
    assert result.applies("dose") and result.value("dose") is None
    assert gap.suggestion == "it applies, and no rule covers mass < 9"
    (gap,) = check("input x: number 0..9 goal dose: number 0..5 fact dose = x")
    assert gap.code == "gap" and "default" not in gap.suggestion


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (AGES + BANDS.format("born > 2000-06-01", "born < 2000-01-01 and age != 0.5"), ""),
        (AGES + BANDS.format("age < 17", "age > 17"), "age = 17"),
        (
            "input born: date goal band: one of young, old " + BANDS.format("born > 2000-06-01", "born < 2000-01-01"),
            "2000-01-01 <= born <= 2000-06-01",
        ),
        (
            "input n: whole number 0..9 goal band: one of young, old " + BANDS.format("n < 2.5", "n > 4.5"),
            "3 <= n <= 4",
        ),
        (
            "input has(?x): yes/no default no open goal band: one of young, old "
            + BANDS.format(*(f"count(has(?a)) {x} 3" for x in "<>")),
            "",
        ),
        (f"{LEVELS} first match rule 1: if max(level(?t)) > 5 then band is high otherwise band is low end", ""),
    ],
)
def test_the_case_of_a_gap_can_be_pasted(check, run_example, text, advice):
    (gap,) = check(text)
    assert gap.code == "gap" and advice in gap.suggestion and run_example(text, gap).value("band") is None


def test_a_whole_goal_has_a_gap_where_its_formula_is_a_fraction(check):
    head = "input n: whole number 0..9 goal tablets: whole number fact tablets = "
    assert check(head + "ceil(n / 2)") == [] and [found.code for found in check(head + "n / 2")] == ["gap"]


def test_a_goal_that_never_applies(check):
    (found,) = check("input n: whole number goal p when 1 < n < 2 rule 1: if n > 0 then p")
    assert found.message.startswith("`p` can never apply")


def test_names_in_a_table_may_be_alike_but_a_slip_in_a_rule_is_found(cli, write):
    write("tree,kind\nlarch,conifer\nlarche,conifer\nbirch,broadleaf\n", "trees.csv")
    text = 'input has(?t): yes/no default no open fact kind(?tree, ?kind) from "trees.csv"\ngoal n = '
    assert cli("check", "--strict", write(text + "count(has(?t) and kind(?t, conifer))")).status == 0
    status, out, _ = cli("check", "--strict", write(text + "count(has(?t) and kind(?t, connifer))"))
    assert status == 1 and out.count("warning[") == 1 and "did you mean `conifer`" in out
