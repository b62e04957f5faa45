import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow


@pytest.mark.parametrize(
    ("statement", "case", "rule", "cause", "by_how_much"),
    [
        ("ward is icu", {"age": 30, "fever": 1, "pain": "mild"}, "worst", "false", "2 >= 3 fails, by 1"),
        ("painkiller", {"fever": 0}, "hurts", "unknown", "pain is severe  unknown"),
        ("painkiller", {"fever": 0.15}, "hot", "below the threshold", "is 0.05 short"),
        ("ward is acute", {"age": 70, "fever": 1}, "unwell", "held back by an earlier rule", "rule worst matches"),
        ("painkiller", {"fever": 1, "takes(warfarin)": 1}, "bleeding", "vetoed", "caps painkiller at 1 − 1.00"),
    ],
)
def test_why_not_tells_its_causes_apart(ward, statement, case, rule, cause, by_how_much):
    found = ward.run(case).why_not(statement)
    assert {blocker.rule: blocker.cause for blocker in found.blockers}[f"rule {rule}"] == cause
    assert by_how_much in str(found)


def test_why_not_names_the_fact_that_is_missing():
    book = hedgerow.loads("goal g(?x) fact a(p) fact a(q) fact b(p) rule r: if a(?x) and b(?x) then g(?x)")
    assert "b(q)" in str(book.run().why_not("g(q)"))


def test_how_gives_each_rule_its_share_of_the_weight(ward):
    proof = str(ward.run({"fever": 1, "pain": "severe", "age": 30}).how("painkiller"))
    assert "0.80 + 0.50 − 0.80 × 0.50" in proof
    assert "70% of the evidence for" in proof  # ln 5 of ln 10
    assert "30% of the evidence for" in proof


def test_a_veto_is_named_even_where_nothing_supports_the_conclusion(ward):
    found = ward.run({"takes(warfarin)": 1, "fever": 0, "pain": "mild", "age": 30}).conclusions()[1]
    assert (found.goal, found.verdict, found.because) == ("painkiller", "vetoed", "It could bleed.")


def layers(count):
    rules = [
        f"rule {name}{i}: if a{i} {join} b{i} then {name}{i + 1} cf 0.99"
        for i in range(count)
        for name, join in (("a", "and"), ("b", "or"))
    ]
    return hedgerow.loads(f"input a0: yes/no input b0: yes/no goal a{count} " + "\n".join(rules))


def test_shared_sub_proofs_are_given_once():
    shallow, deep = (layers(count).run({"a0": 1, "b0": 0.5}) for count in (25, 50))
    assert len(deep.trace()["steps"]) < 2.1 * len(shallow.trace()["steps"])
    assert str(deep.how()).count("\n") < 2.2 * str(shallow.how()).count("\n")
    assert str(deep.how()).count("─ rule a3 ") == 1


def test_a_very_deep_proof_needs_no_recursion():
    rules = "".join(f"rule r{i}: if s{i} then s{i + 1}\n" for i in range(1500))
    result = hedgerow.loads("input s0: yes/no goal s1500 " + rules).run({"s0": 1})
    assert "rule r0 " in str(result.how())
    assert "rule r0" in result.html()


def test_what_if_leaves_the_result_as_it_is(ward):
    result = ward.run({"age": 30, "fever": 0, "pain": "mild"})
    compared = result.what_if(fever=True)
    assert [change.goal for change in compared.changes if change.changed] == ["ward", "painkiller"]
    assert (result.value("ward"), compared.result.value("ward")) == ("home", "acute")


def test_flip_finds_the_limit_of_a_number():
    rules = """input albumin: number 0..10 goal outcome: one of die, live
    first match rule low: if albumin <= 2.9 then outcome is die otherwise outcome is live end"""
    (found,) = hedgerow.loads(rules).run({"albumin": 2.1}).flip().flips
    assert found.text == "albumin above 2.9 (now 2.1) would make it live"


def test_flip_changes_two_answers_only_where_one_is_not_enough():
    book = hedgerow.loads("input a: yes/no input b: yes/no input c: yes/no goal g rule r: if a and b and c then g")
    assert [found.answers for found in book.run({"a": 1, "b": 1, "c": 0}).flip().flips] == [{"c": 1}]
    assert [found.answers for found in book.run({"a": 1, "b": 0, "c": 0}).flip().flips] == [{"b": 1, "c": 1}]
    assert not book.run({"a": 0, "b": 0, "c": 0}).flip().flips


@given(age=st.integers(0, 120), fever=st.sampled_from([0, 0.4, 1]), pain=st.sampled_from(["mild", "severe"]))
def test_every_flip_does_what_it_says(ward, age, fever, pain):
    case = {"age": age, "fever": fever, "pain": pain}
    result = ward.run(case)
    flips = result.flip("ward").flips
    assert flips
    for found in flips:
        assert ward.run(case | found.answers).value("ward") == found.outcome != result.value("ward")


@given(degrees=st.lists(st.floats(0, 1), min_size=3, max_size=3), low=st.integers(0, 100), more=st.integers(0, 100))
def test_raising_the_sensitivity_never_adds_a_value(degrees, low, more):
    book = hedgerow.loads("input x: one of a, b, c goal g: one of a, b, c rule r: if x is ?v then g is ?v")
    result = book.run({"x": dict(zip("abc", degrees, strict=True))})
    wide, narrow = result.ranked("g", low), result.ranked("g", min(100, low + more))
    assert narrow == wide[: len(narrow)]
    assert bool(narrow) == (result.value("g") is not None)


def test_a_rule_is_followed_through_and_cheap_inputs_come_first():
    book = hedgerow.loads(
        """input a: yes/no input b: yes/no input c: yes/no input dear: yes/no cost 9 goal g
        rule one: if dear and a and b then g cf 0.5  rule two: if c then g cf 0.01"""
    )
    consultation, asked = book.consult(), []
    while consultation.question:
        asked.append(consultation.question.name)
        consultation.answer("yes")
    assert asked == ["a", "b", "dear", "c"]


def test_flip_gives_both_limits_of_a_pair():
    book = hedgerow.loads("input a: number 0..10 input b: number 0..10 goal g rule r: if a > 5 and b < 3 then g")
    (found,) = book.run({"a": 1, "b": 8}).flip().flips
    assert found.text == "a above 5 (now 1) and b below 3 (now 8) would make it supported"


def test_flip_tells_no_value_from_undetermined():
    book = hedgerow.loads("input a: yes/no goal g: one of x, y rule r: if a then g is x")
    assert book.run({"a": 1}).flip().flips[0].text == "a = no (now yes) would leave it without a value"
    assert str(book.run().flip()).startswith("g is undetermined")


ABC = "input a: yes/no input b: yes/no input c: yes/no input x: number goal g\n"
LIST = "goal w: one of p, q first match rule 1: if a then w is p rule 2: if b then w is q end"
KNOWN = "input t(?d): yes/no fact k(m) fact k(n) "


@pytest.mark.parametrize(
    ("rules", "case", "statement", "cause", "shown"),
    [
        ("rule r: if a then g rule v: if b then never g", {"a": 0}, "g", "unknown", "it could rule it out"),
        ("rule r: if a then g cf 0.3 rule v: if a then never g cf 0.2", {"a": 1}, "g", "fired", "takes nothing away"),
        ("set threshold = 0.3 rule r: if a and b then g", {"a": 0.2}, "g", "below the threshold", "a  0.20"),
        ("rule r: if a xor b then g", {"a": 1, "b": 1}, "g", "false", "b  1.00, as answered"),
        ("rule r: if not (a or b) then g", {"a": 1, "b": 0}, "g", "false", "└─ a  1.00"),
        ("rule r: if at least 2 of (a, b, c) then g", {"a": 1, "b": 0, "c": 0}, "g", "false", "1 of the 3 is met"),
        (LIST, {"a": 0.7, "b": 1}, "w is q", "held back by an earlier rule", "leaves 0.30 of 1.00"),
        ("goal w: one of p, q rule r: if a then w is p and w is q", {"a": 1}, "w is q", "fired", "ties with it"),
        (
            KNOWN + "set threshold = 0.3 rule r: if t(?d) and k(?d) then g",
            {"t(m)": 0, "t(n)": 0.2},
            "g",
            "below the threshold",
            "?d = n",
        ),
    ],
)
def test_why_not_names_the_condition_that_matters(rules, case, statement, cause, shown):
    found = hedgerow.loads(ABC + rules).run(case).why_not(statement)
    assert found.blockers[-1].cause == cause
    assert shown in str(found)


@pytest.mark.parametrize(
    ("rules", "case", "shown"),
    [
        ("let y = (-x) ^ 2 rule r: if y > 1 then g", {"x": 3}, "= (−3) ^ 2"),
        ("rule r: if 0 < x <= 65 then g", {"x": 65.00001}, "0 < 65.00001 <= 65 fails"),
        ("rule r: if a then not g cf 0.2 rule s: if a then not g cf 0.5", {"a": 1}, "−(0.20 + 0.50 − 0.20 × 0.50)"),
        ("rule r: if a xor b then g", {"a": 0.7, "b": 0.4}, "0.60 = max(min(0.70, 1 − 0.40), min(0.40, 1 − 0.70))"),
        (
            "rule 1: if h then g rule 2: if g then h rule 3: if a or g then k rule 4: if k then g",
            {"a": 1},
            "g  1.00, from rule 4",
        ),
    ],
)
def test_a_proof_can_be_checked_as_written(rules, case, shown):
    assert shown in str(hedgerow.loads(ABC + rules).run(case).how("g"))


@pytest.mark.parametrize(
    ("rules", "case", "first"),
    [
        (
            "input w: number 1..400 input h: number 0.5..2.5 rule r: if 18.5 <= w / h ^ 2 < 25 then g",
            {"w": 110, "h": 1.7},
            "w at least 54 and below 72.25 ",
        ),
        ("input z: number rule r: if x + z > 140 then g", {"x": 10, "z": 20}, "above 1"),
        ("rule r: if x >= 123456 then g", {"x": 123000}, "x at least 123456 "),
        ("let y = 2 * x term t = triangle(40, 41, 42) rule r: if y is t then g", {"x": 1}, "x above 20 and below 21 "),
        ("rule r: if a xor b then g", {}, " and b = "),
    ],
)
def test_flip_sees_through_formulas_and_tries_unknown_inputs(rules, case, first):
    assert first in hedgerow.loads(ABC + rules).run(case).flip().flips[0].text


def test_what_if_sees_a_rival_rise():
    book = hedgerow.loads(ABC + "goal w: one of p, q rule 1: if a then w is p rule 2: if b then w is q cf 0.9")
    assert book.run({"a": 1, "b": 0}).what_if(b=1).changes[-1].after == "p, 1.00; then q (0.90)"


@pytest.mark.parametrize(
    "rules",
    [
        "input y: number rule r: if x * y > 3 then g",
        "goal n: number combine mean rule 1: if x > 0 then n = 1 rule 2: if b then n = 2",
    ],
)
def test_nothing_is_asked_for_a_number_that_an_unknown_has_left_open(rules):
    assert hedgerow.loads(ABC + rules).consult({"x": None}).question is None
    assert hedgerow.loads(ABC + rules).consult({"x": 1}).question is not None


def test_a_number_that_rests_on_a_cycle_still_gets_its_questions():
    rules = """input a: yes/no goal n: number combine sum rule 1: if q then p rule 2: if p then q rule 3: if a then p
    rule 4: if p then n = 1 rule 5: if q then n = 2"""
    assert hedgerow.loads(rules).consult().question.name == "a"
