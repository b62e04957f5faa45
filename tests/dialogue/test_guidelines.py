"""Consulting a guideline: order, units, dates, lists, series and advice. All rules and answers are synthetic."""

import json
import random
from datetime import date
from pathlib import Path

import pytest

import hedgerow
from hedgerow.dialogue import events as ev
from hedgerow.dialogue.asking import ask, why_asked

CLINIC = """
input seen: date default today
input weight: number 2..300 unit "kg" label "Body weight" help "Without shoes."
input pace: one of normal, very_slow
input sugar(?date: date): number 1..60 unit "mmol/L" also "mg/dL" * 0.0555 label "Blood sugar"
input ketones(?date: date): number 0..10
input takes(?drug): yes/no default no open ask "Which tablets?"
input dose(?drug): number 0..900 unit "mg"
input signs(?sign): yes/no default no always ask "Any danger signs?"
input drowsy: yes/no always
input ill: yes/no cost 50
fact steroid(prednisolone)
let is_recent(?t) = (days(?t, seen) < 3)
goal last_sugar: number unit "mmol/L" = latest(sugar(?t) if ?t <= seen)
goal steroids: number unit "mg" = sum(dose(?d) if takes(?d) and steroid(?d))
goal fluid: number unit "mL" when ill
goal acidosis
rule weighed: if pace is normal then fluid = 20 * weight
rule acid: if ill and ketones(?t) > 3 and is_recent(?t) > 0 then acidosis
rule low: if sugar(?t) < 3 then advise urgent "Give sugar."
rule fits: if signs(fits) or signs(fainting) then advise urgent "Call for help."
"""
ANSWERS = {
    "seen": "2026-03-05",
    "weight": "22 lb",
    "pace": "normal",
    "sugar": [["2026-03-04", 9], ["2026-03-01", "90 mg/dL"]],
    "ketones": {"2026-03-03": 4},
    "takes": ["prednisolone", "zinc"],
    "dose(prednisolone)": 5,
    "signs": [],
    "drowsy": False,
    "ill": True,
}
BEFORE_SUGAR = "signs=none", "drowsy=no", "ill=no", "takes=none", "seen=2026-03-05"


def asked(rules, answers):
    consultation, names = hedgerow.loads(rules).consult(), []
    while consultation.question:
        names.append(ask(consultation, consultation.question).name)
        (consultation.answer_list if consultation.question.domain else consultation.answer)(answers[names[-1]])
    return names


def test_what_is_asked_always_comes_first_and_a_condition_before_its_goal():
    names = asked(CLINIC, ANSWERS)
    assert names[:3] == ["signs", "drowsy", "takes"]
    assert names.index("ill") < min(names.index("pace"), names.index("weight"))
    assert sorted(names) == sorted(ANSWERS)


def test_what_cannot_count_is_not_asked():
    assert not {"weight", "pace"} & {*asked(CLINIC, ANSWERS | {"ill": False})}
    assert not any("dose" in name for name in asked(CLINIC, ANSWERS | {"takes": None}))


def test_the_declared_order_holds_for_lists_and_series_too():
    names = asked(f"set order = declared {CLINIC}", ANSWERS)
    assert [x for x in names if x in ("seen", "sugar", "takes", "dose(prednisolone)")] == [
        *("seen", "sugar", "takes", "dose(prednisolone)")
    ]


def test_whether_a_drug_is_taken_is_asked_before_its_dose():
    rules = """input dose(?d): number cost 0.1 input takes(?d): yes/no default no fact strong(a) fact strong(b)
    goal g rule r: if dose(?d) > 5 and strong(?d) and takes(?d) then g"""
    assert asked(rules, {"takes": ["b"], "dose(b)": 9}) == ["takes", "dose(b)"]


def test_a_second_open_list_can_add_to_the_subjects_of_the_first():
    rules = """input eats(?food): yes/no default no open input avoids(?food): yes/no default no open
    goal g rule r: if count(avoids(?f) and not eats(?f)) >= 2 then g"""
    consultation = hedgerow.loads(rules).consult({"eats": ["rice"]})
    assert (consultation.settled, consultation.question.name) == (False, "avoids")


def test_a_question_shows_its_label_help_and_units_and_an_answer_its_conversion(consult):
    out = consult("change Body weight", "22 lb", "change sugar", rules=CLINIC)
    assert "Body weight? Without shoes. weight: 2 to 300 kg" in out
    assert "taken as 22 lb = 9.97903 kg" in out
    assert "mg/dL" in out.partition("> change sugar")[2].partition("Conclusions")[0]


def test_enter_takes_today_and_a_trace_keeps_it(consult, folder):
    out = consult("change seen", "", "save t.json", rules=CLINIC)
    assert f"Enter for {date.today()}" in out
    assert str(date.today()) in json.dumps(json.loads((folder / "t.json").read_text())["answers"])


def test_urgent_advice_is_shown_at_once_and_once_even_with_steps_off(consult):
    out = consult("fits", "no", "back", "back", "fits", "quit", rules=CLINIC, options=["--steps=off"])
    assert "> fits Urgent: Call for help." in out
    assert out.count("Urgent: Call for help.") == 2


def test_goals_are_not_called_settled_while_advice_is_open():
    rules = 'input a: yes/no input b: yes/no goal g = a rule r: if b then advise urgent "Run."'
    assert not hedgerow.loads(rules).consult({"a": True}).settled


def test_a_series_is_entered_a_value_at_a_time_and_shown_in_order(consult):
    lines = "2026-03-04 9", "1 March 2026 = 45 mg/dL", "2026-03-04 = 8", "2026-03-05 = 7", "back", "done"
    out = consult(*lines, rules=CLINIC, given=BEFORE_SUGAR)
    assert "Blood sugar so far: 2026-03-01 = 2.4975 mmol/L · 2026-03-04 = 9 mmol/L" in out
    assert "45 mg/dL = 2.4975 mmol/L" in out
    assert out.index("Urgent: Give sugar.") < out.index("is given twice") < out.index("Conclusions")
    assert "last_sugar: 9 mmol/L." in out


@pytest.mark.parametrize(("ending", "settled"), [("", True), ("none", True), ("don't know", False), ("why", False)])
def test_a_series_is_whole_only_once_it_is_ended(consult, ending, settled):
    consult("2026-03-04 = 9", ending, "save t.json", rules=CLINIC, given=BEFORE_SUGAR)
    replayed = hedgerow.replay("t.json")
    assert (replayed.differences, replayed.result.settled("last_sugar")) == ((), settled)
    assert "2026-03-04" in str(replayed.trace["answers"])


def test_a_series_that_was_begun_goes_on_after_resume_and_reload(consult):
    consult("2026-03-04 = 9", "save t.json", rules=CLINIC, given=BEFORE_SUGAR)
    out = consult("reload", "2026-03-05 = 7", "", "undo", "undo", "undo", rules=CLINIC, options=["--resume", "t.json"])
    assert "last_sugar: 7 mmol/L." in out
    assert "Blood sugar?" in out.rpartition("> undo")[2]


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        (["change sugar = 2026-03-02 = 5; 2026-03-03 = 6"], "6"),
        (["change sugar(2026-03-04) = 11"], "11"),
        (["change sugar(2026-03-05) = 12, pace = very slow"], "12"),
        (["change sugar", "2026-03-01 = 4", ""], "4"),
        (["change sugar", ""], "9"),
        (["what if sugar = 2026-03-02 = 5"], "9"),
        (["change sugar = unknown", "undo"], "9"),
    ],
)
def test_a_series_can_be_changed(consult, lines, value):
    out = consult("2026-03-04 = 9", "", *lines, "done", rules=CLINIC, given=BEFORE_SUGAR)
    assert "error" not in out
    assert f"last_sugar: {value} mmol/L." in out.rpartition("Conclusions")[2]


def some_answer(question, chance):
    """An answer to an `Ask`, in a form that a page would send."""
    if chance.random() < 0.15:
        return None
    if question.control in ("list", "names"):
        names = [*question.names, *(["qqq1", "qqq2"] if question.takes_others else [])]
        return chance.sample(names, chance.randint(0, min(3, len(names))))
    kind, choices, _, limits = question.field

    def value():
        if kind in ("yes/no", "choice"):
            return chance.choice(choices or [True, False])
        return f"2026-03-0{chance.randint(1, 9)}" if kind == "date" else chance.choice(limits or (1, 50))

    if question.control == "series":
        return [[f"2026-03-0{day}", value()] for day in chance.sample(range(1, 9), chance.randint(0, 3))]
    return value()


SUBJECTS = """input deep(?wound): yes/no input dirty(?wound): yes/no default no input size(?wound): number 0..9
input stitched(?wound): yes/no open input old: yes/no goal bad(?wound) goal total = sum(size(?w) if deep(?w))
rule a: if old and deep(?w) and dirty(?w) and not stitched(?w) then bad(?w)"""
EXAMPLES = Path(__file__).parents[2] / "examples"
BOOKS = {
    "clinic": lambda: hedgerow.loads(CLINIC),
    "in order": lambda: hedgerow.loads(f"set order = declared {CLINIC}"),
    "subjects": lambda: hedgerow.loads(SUBJECTS),
    "names": lambda: hedgerow.loads(SUBJECTS.replace(" default no", "")),
    "hepatitis": lambda: hedgerow.load("hepatitis"),
    "review": lambda: hedgerow.load(EXAMPLES / "medication_review.rules"),
    "benefit": lambda: hedgerow.load(EXAMPLES / "child_benefit.rules"),
}


@pytest.mark.parametrize("name", BOOKS)
def test_answers_given_beforehand_in_any_order_lead_to_the_same_question(name):
    book, chance = BOOKS[name](), random.Random(1)
    for _ in range(5):
        typed, answers = book.consult(), {}
        while typed.question:
            question = ask(typed, typed.question)
            afresh = book.consult(dict(chance.sample([*answers.items()], len(answers))))
            again = ask(afresh, afresh.question)
            assert (again.name, again.text, afresh.settled) == (question.name, question.text, typed.settled)
            assert json.dumps([ev.as_json(question), ev.as_json(why_asked(afresh, afresh.question))], allow_nan=False)
            assert question.name not in answers
            assert "unnamed" not in question.name
            answers[question.name] = some_answer(question, chance)
            (typed.answer if question.control == "value" else typed.answer_list)(answers[question.name])
        afresh, run = book.consult(answers), book.run(answers)
        assert afresh.question is None
        for result in afresh.result, run:
            goals = [goal for goal in {*result.goals, *typed.result.goals} if "unnamed" not in goal]
            assert [*map(result.range, goals)] == [*map(typed.result.range, goals)]
