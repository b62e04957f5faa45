"""Legal rules that give a wrong answer: a misspelt constant, a sum that does not count, a tie. All are synthetic."""

import pytest

import hedgerow

PANTRY = """input eats(?food): yes/no default no open
goal warn(?food)
fact family(almond, treenut) fact family(pecan, treenut) fact family(lentil, legume)
infer grams(?food): number fact grams(almond) = 3
rule group: if eats(?f) and family(?f, ?k) then exposed(?k)
rule usual: if eats(?f) and exposed(treenut) and grams(?f) > 1 then warn(?f)
"""
CHOICE = "input x: number 0..100 input a: yes/no input b: yes/no goal g: one of u, v\n"
TERMS = "input t: number 0..10 term low = ramp(8, 0) term high = ramp(2, 10)\n"


def with_code(found, code):
    return [problem for problem in found if problem.code == code]


@pytest.mark.parametrize(
    ("statement", "meant"),
    [
        ("rule r: if eats(?f) and family(?f, treenutt) then warn(?f)", "treenut"),
        ("rule r: if eats(?f) and not family(?f, lgume) then warn(?f)", "legume"),
        ("rule r: if eats(?f) and family(pekan, ?k) and family(?f, ?k) then warn(?f)", "pecan"),
        ("rule r: if eats(?f) or exposed(legumes) then warn(?f)", "legume"),
        ("rule r: if eats(?f) and family(?f, ?k) and ?f != lentl then warn(?f)", "lentil"),
        ("rule r: if eats(?f) and grams(almnod) > 2 then warn(?f)", "almond"),
        ("let total = grams(almnod) * 2", "almond"),
        ("rule r: if eats(?f) and family(legume, ?f) then warn(?f)", "lentil"),
        ("goal seen(legumes) rule r: if family(?f, ?k) then seen(?k)", "legume"),
        ("input price(tin): number goal dear rule r: if price(tn) > 1 then dear", "tin"),
    ],
)
def test_a_constant_that_nothing_can_match(statement, meant, check):
    assert check(PANTRY) == []
    found = with_code(check(PANTRY + statement), "unmatched-constant")
    assert found and found[0].line == 7 and meant in found[0].suggestion


def test_a_variable_that_no_constant_fits(check):
    (found,) = with_code(
        check(PANTRY + "rule r: if family(?k, ?f) and exposed(?k) then warn(?f)"), "unmatched-constant"
    )
    assert "`?k`" in found.message


@pytest.mark.parametrize(
    ("statement", "slip"),
    [
        ("fact family(walnut, treenet)", "treenet"),
        ("rule r: if eats(almnod) then warn(pecan)", "almnod"),
        ("rule r: if eats(pecan) then never warn(almonds)", "almonds"),
    ],
)
def test_a_constant_that_stands_once_beside_its_look_alike(statement, slip, check):
    (found,) = with_code(check(PANTRY + statement), "similar-constant")
    assert found.line == 7 and found.message.startswith(f"`{slip}`")


@pytest.mark.parametrize(
    "statement",
    [
        "fact family(vitamin_a, supplement) fact family(vitamin_d, supplement) fact family(vitamin_b12, supplement)",
        "fact family(batch11, lot1) fact family(batch12, lot2) fact family(oat, grain) fact family(oak, tree)",
        "rule r: if eats(honey) then warn(honey)",
        "fact next(a, b) fact next(b, c) fact at(a) rule s: if at(?x) and next(?x, ?y) then at(?y) "
        "rule r: if at(c) and eats(?f) then warn(?f)",
    ],
)
def test_constants_that_are_meant_draw_nothing(statement, check):
    assert check(PANTRY + statement) == []


def test_a_sum_that_does_not_count_and_the_advice_that_mends_it(check):
    text = "input eats(?f): yes/no default no open goal points: number combine sum rule r: if eats(?f) then points = 2"
    (found,) = check(text)
    mended = text.partition("rule r")[0] + found.suggestion.split("`")[1]
    case = {"eats(rye)": "yes", "eats(oat)": "yes", "eats(fig)": 0.5, "eats(yam)": "no"}
    assert found.code == "counted-once" and check(mended) == []
    assert [hedgerow.loads(rules).run(case).value("points") for rules in (text, mended)] == [2, 5]


@pytest.mark.parametrize(
    ("rule", "warned"),
    [
        ("if serves(?day, ?f) then total = grams(?f)", True),
        ("if eats(?f) and family(?f, ?k) then total = grams(?f)", False),
        ("if eats(?f) and family(?f, treenut) then total = 1", True),
        ("if exposed(treenut) then total = 1", False),
    ],
)
def test_which_sums_count(rule, warned, check):
    text = f"{PANTRY} input serves(?day, ?f): yes/no goal total: number combine sum rule r: {rule}"
    assert bool(with_code(check(text), "counted-once")) == warned


@pytest.mark.parametrize(
    "rules",
    [
        "rule 1: if x > 40 then g is u rule 2: if x < 60 then g is v",
        "rule 1: if x >= 50 then g is u rule 2: if x <= 50 then g is v",
        "rule 1: if a then g is u cf 0.7 rule 2: if b and x > 90 then g is v cf 70%",
        "rule 0: if a then p cf 0.6 rule 1: if p and x > 3 then g is u rule 2: if p and b then g is v",
        "let y = x * x rule 1: if y > 400 then g is u rule 2: if y < 500 then g is v",
        "rule 1: if a then g is u first match rule 2: if b then g is v end",
        "term low = ramp(80, 60) term high = ramp(20, 40) "
        "rule 1: if x is low then g is u rule 2: if x is high then g is v",
    ],
)
def test_a_tie_comes_with_a_case_that_shows_it(rules, check, run_example):
    text = "input a: yes/no input b: yes/no goal g: one of u, v input x: number 0..100 " + rules
    (found,) = with_code(check(text), "overlap")
    result = run_example(text, found)
    assert result.certainty("g is u") == result.certainty("g is v") > 0


@pytest.mark.parametrize(
    "rules",
    [
        TERMS + "rule 1: if t is low then g is u rule 2: if t is high then g is v",
        TERMS + "rule p: if t is low then p cf 0.5 rule q: if t is high then q cf 0.5 "
        "rule 1: if p then g is u rule 2: if q then g is v",
        "rule 1: if x > 40 then g is u cf 0.9 rule 2: if x < 60 then g is v",
        "first match rule 1: if x > 40 then g is u rule 2: if x < 60 then g is v end",
        "rule 1: if a then g is u rule 2: if b then g is v rule 3: if a and b then never g is v",
        "rule 1: if a then g is u cf 0.4 and g is v cf 0.4",
    ],
)
def test_rules_that_do_not_overlap(rules, check):
    assert not with_code(check(CHOICE + rules), "overlap")


def test_the_tails_of_curves_count(check):
    text = """input x: number 0..20 term a = gaussian(0, 1) term b = gaussian(20, 1) goal y: number combine mean goal p
    rule 1: if x is a then y = 0 rule 2: if x is b then y = 100 rule 3: if x is a and x is b then p"""
    assert check(text) == []


def test_a_gap_of_cents_among_millions(check):
    text = "input x: number goal g: one of u, v rule 1: if x <= 12345678.91 then g is u "
    (found,) = check(text + "rule 2: if x >= 12345678.93 then g is v")
    assert found.suggestion == "no rule covers 12345678.91 < x < 12345678.93"


def test_files_that_share_an_include_are_each_checked_with_it(cli, write):
    write('include "absent.rules"', "shared.rules")
    for name in "ab":
        write('include "shared.rules" goal p', f"{name}.rules")
    assert cli("check", ".").err == "1 error\n"
    write("input fever: yes/no", "shared.rules")
    write('include "shared.rules" goal p rule 1: if fever then p', "a.rules")
    assert [line.split(":")[0] for line in cli("check", ".").out.splitlines()[::3]] == ["shared.rules", "b.rules"]
