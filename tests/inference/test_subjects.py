"""Subjects that a case names, misspells or leaves out. All rules are synthetic."""

import json
import pickle

import pytest

import hedgerow

CHILDREN = """input fever(?child): number input jabbed(?child): yes/no default no input well(?child): yes/no default yes
goal g rule r: if {} then g"""
DRUGS = hedgerow.loads("""input takes(?drug): yes/no default no open input dose(?drug): number optional goal caution
fact risky(lithium) fact risky(vitamin_b12) fact risky("folic acid")
rule r: if takes(?d) and risky(?d) then caution""")


@pytest.mark.parametrize(
    "premise",
    ["fever(?c) > 38", "fever(?c) > 38 or well(?c)", "fever(?a) > 38 and fever(?b) > 38 and ?a != ?b"],
)
def test_no_subjects_named_is_unknown_and_an_empty_list_is_none(premise):
    book = hedgerow.loads(CHILDREN.format(premise))
    for _ in range(30):
        assert (book.run().certainty("g"), book.run().range("g")) == (0, (0, 1))
    assert "the name of each child" in book.run().conclusions()[0].needs
    for nobody in [], {}, "none":
        assert book.run({"fever": nobody}).range("g") == (0, 0)
    assert book.run({"fever(c1)": 39, "fever(c2)": 40}).range("g") == (1, 1)


def test_a_list_that_defaults_to_no_needs_no_subjects():
    assert hedgerow.loads(CHILDREN.format("jabbed(?c) and fever(?c) > 38")).run().range("g") == (0, 0)


def test_an_empty_list_answers_for_the_constants_that_the_rules_name():
    book = hedgerow.loads("input takes(?d): yes/no goal g rule r: if takes(lithium) then g")
    assert (book.run().settled("g"), book.run({"takes": []}).settled("g")) == (False, True)
    with pytest.raises(hedgerow.InputError, match="given twice"):
        book.run({"takes": [], "takes(lithium)": True})


def test_a_sum_over_nobody_known_has_no_value():
    book = hedgerow.loads("input pay(?p): number goal total: number combine sum fact total = pay(?p)")
    assert [book.run(case).value("total") for case in ({}, {"pay": []}, {"pay(p1)": 3})] == [None, 0, 3]


@pytest.mark.parametrize(("answer", "settled"), [("none", True), ("unknown", False)])
def test_what_a_consultation_is_told_of_subjects_lasts(answer, settled, tmp_path):
    session = hedgerow.loads(CHILDREN.format("fever(?c) > 38")).consult()
    assert not session.result.settled("g")
    session.answer(answer)
    assert (session.question, session.result.settled("g")) == (None, settled)
    session.result.save(tmp_path / "t.json")
    replayed = hedgerow.replay(tmp_path / "t.json")
    assert (replayed.differences, replayed.result.settled("g")) == ((), settled)


@pytest.mark.parametrize(
    "slip", ["lithum", "Litihum", "lith", "LithiumCarbonate", "lithium 400 mg", "folic_acid", "vitamin b12", "l1thium"]
)
def test_a_slip_is_refused_everywhere_until_it_is_quoted(slip):
    calls = [
        lambda name: DRUGS.run({f"takes({name})": True}),
        lambda name: DRUGS.run().what_if({f"takes({name})": True}),
        lambda name: DRUGS.consult({f"takes({name})": True}),
        lambda name: DRUGS.consult().answer_list([name]),
        lambda name: DRUGS.run_table({f"takes({name})": [True]}),
    ]
    for call in calls:
        with pytest.raises(hedgerow.InputError, match=r"did you mean `(lithium|folic acid|vitamin_b12)`"):
            call(slip)
        call(f'"{slip}"')
    assert DRUGS.run({f'takes("{slip}")': True, f"dose({slip})": 1}).unrecognised == [slip]


def test_other_names_pass_and_are_listed():
    result = DRUGS.run({"takes(vitamin_b6)": True, "takes(insulin)": True, "takes(LITHIUM)": True})
    assert repr(result) == "caution: certain, 1.00\nnot named in the rules: vitamin_b6, insulin"


def test_questions_that_are_left_stay_unknown_and_are_asked_on_resuming(cli, tmp_path):
    book = hedgerow.loads("""input weight: number input allergic: yes/no default no goal give
    rule ok: if weight > 40 then give rule veto: if allergic then never give""")
    session = book.consult({"weight": 70})
    assert session.result.range("give") == (0, 1)
    session.result.save(path := tmp_path / "t.json")
    assert hedgerow.replay(path).result.range("give") == (0, 1)
    assert "allergic?" in cli("consult", "--resume", path, typed="quit\n").out


def test_an_open_list_that_was_never_asked_is_not_empty():
    book = hedgerow.loads("input takes(?d): yes/no default no open goal g rule r: if takes(?d) then g")
    assert not book.consult().result.settled("g")


def test_results_pickle():
    results = [DRUGS.run({'takes("lith")': 0.5, "takes(lithium)": None}), DRUGS.run(), DRUGS.consult().result]
    copies = pickle.loads(pickle.dumps(results))
    assert [copy.trace() for copy in copies] == [result.trace() for result in results]


@pytest.mark.parametrize(
    ("rules", "typed"),
    [
        (DRUGS.text, '"lith", zinc'),
        (DRUGS.text, "unknown"),
        (DRUGS.text, "done"),
        *((CHILDREN.format("fever(?c) > 38"), typed) for typed in ("none", "unknown", "done", "c1\ndone")),
        ("input fever(?child): number goal ill(?child) rule r: if fever(?c) > 38 then ill(?c)", "c1, c2\n39"),
        ("input fever(?child): number goal ill(?child) rule r: if fever(?c) > 38 then ill(?c)", "done"),
    ],
)
def test_a_saved_test_keeps_what_was_said_of_subjects(cli, tmp_path, rules, typed):
    (path := tmp_path / "own.rules").write_text(rules)
    assert "Added a test" in cli("consult", path, typed=f"{typed}\nsave test {path}\n").out
    assert cli("fmt", path).status == 0
    assert "1 passed" in cli("test", path).out


def test_every_view_lists_the_names_that_no_rule_knows(cli, tmp_path):
    (path := tmp_path / "own.rules").write_text(DRUGS.text)
    assert "Not named in the rules: zinc" in cli("run", path, "--set", "takes(zinc)=yes").out
    assert json.loads(cli("run", path, "--set", "takes(zinc)=yes", "--json").out)["unrecognised"] == ["zinc"]
    assert "**Not named in the rules:** zinc" in DRUGS.run({"takes(zinc)": True}).markdown()


def test_an_open_input_with_no_default_is_unknown_until_the_case_names_something():
    book = hedgerow.loads("""input takes(?d): yes/no open goal review fact harmless(water)
    rule r: if takes(?d) and not harmless(?d) then review""")
    for _ in range(30):
        ranges = [book.run(case).range("review") for case in ({}, {"takes": []}, {"takes(water)": True})]
        assert ranges == [(0, 1), (0, 0), (0, 0)]


def test_a_constant_that_is_only_compared_is_known_to_the_rules():
    book = hedgerow.loads("input takes(?d): yes/no default no open goal g rule r: if takes(?d) and ?d = lithium then g")
    session = book.consult()
    session.answer("unknown")
    assert session.result.range("g") == (0, 1)
    assert book.run({"takes(lithium)": True, "takes(zinc)": True}).unrecognised == ["zinc"]
    with pytest.raises(hedgerow.InputError, match="did you mean `lithium`"):
        book.run({"takes(lithum)": True})


TWO_LISTS = """input takes(?d): yes/no {0} input allergic(?d): yes/no {0} goal g
rule a: if takes(?d) {1} allergic(?d) then g"""


def test_one_empty_list_does_not_answer_for_another():
    book = hedgerow.loads(TWO_LISTS.format("", "or"))
    assert [book.run(case).range("g") for case in ({"takes": []}, {"takes": [], "allergic": []})] == [(0, 1), (0, 0)]
    assert hedgerow.loads(TWO_LISTS.format("", "and")).run({"takes": []}).range("g") == (0, 0)


@pytest.mark.parametrize(("joint", "first", "certainty"), [("or", "none", 1), ("and", "penicillin", 0)])
def test_each_list_is_asked_for_once(joint, first, certainty):
    session = hedgerow.loads(TWO_LISTS.format("default no open", joint)).consult()
    for name, answer in ("takes", first), ("allergic", "latex"):
        assert session.question.declaration.name == name
        session.answer_list(answer)
    assert (session.question, session.result.range("g")) == (None, (certainty, certainty))


def test_a_slip_between_two_lists_of_one_case_is_refused():
    book = hedgerow.loads(TWO_LISTS.format("default no open", "and"))
    with pytest.raises(hedgerow.InputError) as caught:
        book.run({"takes(penicillin)": True, "allergic(penicilin)": True})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.input, error.advice.meant) == ("slip", "allergic(penicilin)", "penicillin")
    assert book.run({"takes(prednisone)": True, "takes(prednisolone)": True}).settled("g")


def test_spaces_inside_quotes_make_no_other_name():
    assert DRUGS.run({'takes(" lithium ")': True}).certainty("caution") == 1


def test_a_saved_test_quotes_names_that_are_alike_in_two_lists(cli, tmp_path):
    (path := tmp_path / "own.rules").write_text(TWO_LISTS.format("default no open", "and"))
    typed = f'prednisone\n"prednisolone"\nsave test {path}\n'
    assert "Added a test" in cli("consult", path, typed=typed).out
    assert 'allergic("prednisolone")' in path.read_text()
    assert "1 passed" in cli("test", path).out
