import itertools
import operator
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow

ANGLE = """input angle: number 0..180 unit "degrees" goal kind: one of low, normal, high
rule a: if angle <= 20 then kind is low
rule b: if 20 < angle <= 65 then kind is normal
rule c: if angle > 65 then kind is high
rule d: if angle is unknown then kind is normal cf 0.7"""
SIGNS = {"above": operator.gt, "below": operator.lt, "at least": operator.ge, "at most": operator.le, "=": operator.eq}


def texts(rules, case, goal=None):
    return [found.text for found in hedgerow.loads(rules).run(case).flip(goal).flips]


def test_an_unknown_input_gets_the_limits_of_the_rules_and_not_samples():
    assert texts(ANGLE, {}) == [
        "angle at most 20 degrees (now unknown) would make it low",
        "angle above 65 degrees (now unknown) would make it high",
    ]


def test_a_stretch_that_ends_has_both_limits():
    assert texts(ANGLE, {"angle": 90}) == [
        "angle above 20 degrees and at most 65 degrees (now 90 degrees) would make it normal"
    ]


@pytest.mark.parametrize(("answer", "limit"), [(1, "1.5"), (1.25, "1.42"), (1.125, "1.415")])
def test_a_limit_that_does_not_end_is_rounded_outwards_to_the_precision_of_the_answer(answer, limit):
    (text,) = texts("input x: number 0..10 goal g rule r: if x ^ 2 > 2 then g", {"x": answer})
    assert text.startswith(f"x at least {limit} ")


def test_a_tie_is_never_offered():
    rules = """input x: number 0..10 term low = ramp(10, 0) term high = ramp(0, 10) goal g: one of a, b
    rule r: if x is low then g is a  rule s: if x is high then g is b"""
    assert texts(rules, {"x": 8}) == ["x below 5 (now 8) would make it a"]
    assert str(hedgerow.loads(rules).run({"x": 5}).flip()).startswith("g is a tie")
    rules = "input p: yes/no input q: yes/no goal g: one of a, b rule r: if p then g is a rule s: if q then g is b"
    assert texts(rules, {"p": 0, "q": 1}) == ["q = no (now yes) would leave it without a value"]


def test_evidence_that_just_cancels_is_passed_over():
    rules = """input x: number 0..10 term high = ramp(0, 10) goal g
    rule r: if x is high then g cf 0.8  rule s: if x >= 0 then not g cf 0.4"""
    assert texts(rules, {"x": 9}) == ["x below 5 (now 9) would make it opposed"]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 99), min_size=4, max_size=4), st.integers(0, 100), st.sampled_from(["<", "<="]))
def test_every_answer_within_the_stated_limits_gives_the_stated_outcome(numbers, answer, sign):
    a, b, c, d = numbers
    book = hedgerow.loads(f"""input x: number 0..100 term t = triangle({c - 9}, {c}, {c + 20}) goal g: one of p, q, r
    rule one: if {a} {sign} x < {a + b} then g is p cf 0.5  rule two: if x is t then g is q
    rule three: if 3 * x > {d} then g is r cf 0.25""")
    for found in book.run({"x": answer}).flip().flips:
        limits = re.findall(r"(above|below|at least|at most|=) ([\d.]+)", found.text)
        assert limits
        for x in (x / 2 for x in range(201) if all(SIGNS[word](x / 2, float(limit)) for word, limit in limits)):
            assert (book.run({"x": x}).value("g") or "without a value") == found.outcome


def test_a_whole_number_is_never_offered_a_fraction():
    book = hedgerow.loads("input falls: whole number 0..9 goal g rule r: if falls * 2 > 5 then g")
    assert [(x.answers, x.text) for x in book.run({"falls": 0}).flip().flips] == [
        ({"falls": 3}, "falls at least 3 (now 0) would make it supported")
    ]
    rules = "input n: whole number 0..9 goal g rule r: if 2.2 < n < 2.8 then g"
    assert texts(rules, {"n": 0}) == []


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({"born": "2008-02-29", "seen": "2020-01-01"}, "seen on or after 2026-03-01 (now 2020-01-01)"),
        ({"born": "2008-02-29", "seen": "2020-01-01"}, "born on or before 2002-01-01 (now 2008-02-29)"),
        ({"seen": "2020-01-01"}, "born on or before 2002-01-01 (now unknown)"),
        ({"born": "2008-06-01", "seen": "2020-01-01 09:30+02:00"}, "seen on or after 2026-06-01 09:30+02:00 "),
    ],
)
def test_a_date_moves_to_the_day(case, expected):
    book = hedgerow.loads("input born: date input seen: date goal adult rule r: if years(born, seen) >= 18 then adult")
    (found,) = (x for x in book.run(case).flip().flips if x.text.startswith(expected))
    assert book.run(case | found.answers).certainty("adult") == 1


def test_a_value_of_a_series_moves():
    rules = "input level(?t: date): number 0..200 goal high rule r: if latest(level(?t)) > 120 then high"
    assert texts(rules, {"level": {"2026-01-01": 150, "2026-02-01": 90}}) == [
        "level(2026-02-01) above 120 (now 90) would make it supported"
    ]


@pytest.mark.parametrize("size", [4, 400])
def test_a_name_is_added_to_a_list_or_taken_from_it(size):
    facts = " ".join(f"fact clash(d{i}, e{i})" for i in range(size))
    rules = f"""input takes(?d): yes/no default no goal review {facts}
    rule r: if takes(?a) and takes(?b) and clash(?a, ?b) then review"""
    assert texts(rules, {"takes": ["d3"]}) == ["takes(e3) = yes (now no) would make it supported"]
    assert "takes(d3) = no (now yes) would make it not supported" in texts(rules, {"takes": ["d3", "e3"]})


DOSING = """input weight: number 1..200 unit "kg" input age: number 0..120 input ill: yes/no
goal score = ill + (age >= 65)
goal load: number unit "mg" = weight * 3
goal build = weight / 2  term light = ramp(40, 20)  term heavy = ramp(20, 40)
goal dose: number unit "mg" when ill
first match rule small: if load <= 150 then dose = 2.5  otherwise dose = weight / 10 end"""


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("score", ["age at least 65 (now 50) would make it 2", "ill = no (now yes) would make it 0"]),
        ("load", ["weight above 50 kg (now 40 kg) would make it above 150 mg"]),
        (
            "dose",
            [
                "weight above 50 kg (now 40 kg) would make it equal to weight / 10",
                "ill = no (now yes) would make it not applicable",
            ],
        ),
    ],
)
def test_numbers_from_formulas_and_goals_with_a_condition(goal, expected):
    assert texts(DOSING, {"weight": 40, "age": 50, "ill": 1}, goal) == expected


def test_a_formula_with_terms_changes_its_leading_term():
    rules = DOSING + " goal g rule a: if build is light then g rule b: if build is heavy then not g"
    assert texts(rules, {"weight": 40}, "build") == ["weight above 60 kg (now 40 kg) would make it mostly heavy"]


def test_what_is_undetermined_is_first_settled_by_its_unknowns():
    rules = "input a: yes/no input b: yes/no goal g rule r: if a or b then g"
    assert texts(rules, {"a": 0}) == [
        "b = no (now unknown) would make it not supported",
        "b = yes (now unknown) would make it supported",
        "a = yes (now no) would make it supported",
    ]


def test_flipping_many_cases_keeps_no_more_programs_than_flipping_one():
    inputs = " ".join(f"input {name}: yes/no rule {name}: if {name} then pick is v{name}" for name in "abc")
    book, sizes = hedgerow.loads(f"goal pick: one of va, vb, vc {inputs}"), set()
    for degrees in itertools.permutations([0.2, 0.5, 0.8]):
        result = book.run(dict(zip("abc", degrees, strict=True)))
        result.flip()
        sizes.add(len(result.plan._vectors))
    assert len(sizes) == 1
