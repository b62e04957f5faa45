"""What a consultation remembers of lists and subjects. All rules are synthetic."""

import pickle
import re

import pytest

import hedgerow
from hedgerow.dialogue.events import Changes, Fault
from hedgerow.dialogue.session import Session

FOODS = """input eats(?food): yes/no default no open
input age: number optional
goal rash rule r: if eats(peanut) then rash"""
TWO = """input eats(?food): yes/no default no open input reacts(?food): yes/no default no open
goal rash rule r: if eats(?f) and reacts(?f) then rash"""
WOUNDS = """input deep(?wound): yes/no input dirty(?wound): yes/no
goal infected(?wound) goal treat
rule a: if deep(?w) and dirty(?w) then infected(?w)
rule b: if infected(?w) then treat"""


def after(rules, *lines):
    session = Session(hedgerow.loads(rules))
    events = [session.send(line) for line in lines]
    return session, events[-1]


@pytest.mark.parametrize(
    "line",
    ["rice, unknown", "rice and ?", "unk", "u", "unknown nut", "whatif eats = rice", "udno", "done."],
)
def test_doubt_or_a_mistyped_command_is_no_name(line):
    session, events = after(FOODS, line)
    assert isinstance(events[0], Fault)
    assert session.result.range("rash") == (0, 1)


@pytest.mark.parametrize("line", ['"unk"', '"udno"', "rice, dove", "none", "no", "udon noodles, rice"])
def test_a_quoted_or_ordinary_name_is_one(line):
    assert after(FOODS, line)[0].result.range("rash") == (0, 0)


def test_a_name_in_the_rules_wins_over_a_word_for_unknown():
    rules = "input low(?ion): yes/no default no open goal g rule r: if low(Na) then g"
    assert after(rules, "na")[0].result.certainty("g") == 1


def test_what_if_takes_a_whole_list_as_change_does():
    session, events = after(FOODS, "rice", "what if eats = peanut, oats, age = 9")
    assert isinstance(events[0], Changes)
    assert session.result.range("rash") == (0, 0)
    assert session.send("change eats = peanut, oats, age = 9")[0] == events[0]
    assert session.result.range("rash") == (1, 1)
    session.send("undo")
    assert (session.result.range("rash"), session.result.value("age")) == ((0, 0), None)


def test_subjects_that_are_yet_to_be_named_are_still_asked_for(consult, cli):
    out = consult("change deep(arm) = no", "save t.json", "save test t.rules", "reload", rules=WOUNDS)
    for transcript in out.partition("Kept")[2], consult(rules=WOUNDS, options=["--resume", "t.json"]):
        assert "Name each other wound" in transcript
        assert re.search(r"Undetermined: [^:]*treat", transcript)
    assert cli("test", "t.rules").status == 0


def test_a_case_that_was_run_has_named_all_its_subjects(consult, folder):
    hedgerow.loads(WOUNDS).run({"deep(arm)": False}).save("t.json")
    assert "Name each" not in consult(rules=WOUNDS, options=["--resume", "t.json"])


@pytest.mark.parametrize(("reacts", "expected"), [("unknown", (0, 1)), ("none", (0, 0)), ("milk", (0, 0))])
def test_a_list_answers_for_a_name_that_comes_later(tmp_path, reacts, expected):
    session, _ = after(TWO, "none", reacts)
    result, path = session.result, tmp_path / "t.json"
    result.save(path)
    results = [result, pickle.loads(pickle.dumps(result)), hedgerow.replay(path).result]
    for each in results:
        assert each.what_if({"eats(egg)": True}).result.range("rash") == expected
    assert isinstance(session.send("what if eats(egg) = yes")[0], Changes) == (reacts == "unknown")
    session.send("change eats(egg) = yes")
    assert session.result.range("rash") == expected


def test_a_list_that_is_emptied_is_not_unknown():
    emptied = after(TWO, "none", "unknown")[0].result.what_if(reacts=[]).result
    assert emptied.what_if({"eats(egg)": True}).result.range("rash") == (0, 0)


def test_none_for_a_list_is_kept(consult):
    out = consult("none", "save t.json", "reload", rules=TWO)
    for transcript in out, consult(rules=TWO, options=["--resume", "t.json"]):
        assert "Kept one answer. For which food does reacts hold?" in transcript
    assert "Undone. For which food does eats hold?" in consult("undo", rules=TWO, options=["--resume", "t.json"])


def test_a_list_does_not_answer_for_a_name_that_the_rules_gain(consult):
    rules = "input eats(?food): yes/no default no input age: number optional goal rash rule r: if eats(nut) then rash\n"
    consult("none", "save t.json", rules=rules)
    out = consult("change age = 9", rules=rules + "rule s: if eats(egg) then rash", options=["--resume", "t.json"])
    assert "Undetermined: rash" in out


@pytest.mark.parametrize("name", ["unknown", "?", "NA", "unk"])
def test_a_word_for_unknown_is_a_name_only_in_quotes(consult, cli, name):
    book = hedgerow.loads(FOODS)
    with pytest.raises(hedgerow.InputError, match="put it in quotes"):
        book.run({f"eats({name})": True})
    assert book.run({f'eats("{name}")': True}).unrecognised == [name]
    consult(f'"{name}"', "save test t.rules", "save t.json", rules=FOODS)
    assert (cli("test", "t.rules").status, cli("replay", "t.json").status) == (0, 0)
