"""The dialogue with no terminal."""

import json
import subprocess
import sys
from typing import get_args

import jsonschema
import pytest

import hedgerow
from hedgerow.dialogue import events as ev
from hedgerow.dialogue.commands import completions
from hedgerow.dialogue.session import Session


def only(kind, events):
    [event] = [event for event in events if isinstance(event, kind)]
    return event


def test_every_kind_of_event_survives_json_and_nothing_is_printed(folder, capfd):
    session = Session(hedgerow.load("ward.rules"), files=True, origin="ward.rules")
    events = session.greeting() + session.prompt()
    (folder / "ward.rules").write_text("rule broken: if")
    lines = "aspirin", "why", "plot age", "what if age = 70, fever = yes", "change age = 75", "nonsense", "how all"
    for line in *lines, "flip", "rule frail", "facts", "/help", "reload", "done":
        events += session.send(line)
    alarm = Session(hedgerow.loads('input a: yes/no input b: yes/no goal g = b rule r: if a then advise urgent "Run."'))
    events += alarm.send("change a = yes")
    assert {type(event) for event in events} == set(get_args(ev.Event))
    documents = [ev.as_json(event) for event in events]
    assert json.loads(json.dumps(documents, allow_nan=False)) == documents
    assert capfd.readouterr() == ("", "")


def test_the_proof_of_a_long_chain_survives_json():
    rules = "input s0: yes/no goal s900 " + " ".join(f"rule r{i}: if s{i} then s{i + 1}" for i in range(900))
    session = Session(hedgerow.loads(rules))
    session.send("yes")
    assert "rule r0" in json.dumps(ev.as_json(only(ev.LineTree, session.send("how all"))))


def test_a_question_says_what_it_accepts(ward):
    session = Session(ward)
    drugs = only(ev.Ask, session.send("change takes"))
    assert (drugs.name, "warfarin" in drugs.words) == ("takes", True)
    jsonschema.validate(["warfarin"], drugs.schema)
    age = only(ev.Ask, session.send("change age"))
    assert (age.name, age.text, age.prompt, age.kept, age.default) == ("age", "How old?", "0 to 120 years", None, None)
    assert [jsonschema.Draft202012Validator(age.schema).is_valid(years) for years in (70, 200)] == [True, False]


def test_a_refused_answer_is_a_fault_and_the_question_stands(ward):
    session = Session(ward)
    asked = only(ev.Ask, session.send("change pain"))
    fault, again = session.send("sevre")
    assert (fault.code, fault.input, again) == ("unknown-value", "pain", asked)
    assert "`severe`" in fault.advice


def test_conclusions_are_data(ward):
    session = Session(ward)
    session.send("change takes(warfarin) = no, age = 30, fever = yes, pain = mild")
    conclusions = ev.as_json(only(ev.Conclusions, session.send("done")))["conclusions"]
    [found] = [conclusion for conclusion in conclusions if conclusion["goal"] == "painkiller"]
    assert (found["outcome"], found["settled"]) == ("evidence for it (certainty 0.50).", True)
    assert found["grade"] == {"certainty": 0.5, "low": 0.5, "high": 0.5}
    assert found["rows"][0]["heading"] == "For"


@pytest.mark.parametrize("line", ["save a.json", "/save over a.json", "save test a.rules", "save as test a", "reload"])
def test_files_are_withheld_unless_asked_for(ward, folder, line):
    session = Session(ward, origin="ward.rules")
    assert only(ev.Fault, session.send(line)).code == "withheld-command"
    assert [path.name for path in folder.iterdir()] == ["ward.rules"]
    offered = [*session.send("/help"), *session.send("done"), completions(session, "")]
    assert "save" not in str(offered)
    assert "reload" not in str(offered)


def test_nothing_follows_quit(ward):
    session = Session(ward)
    assert (session.send("quit"), session.has_ended) == ([], True)


def test_no_terminal_library_is_imported():
    script = """import sys, hedgerow, hedgerow.dialogue.session as dialogue
session = dialogue.Session(hedgerow.load("tibial"))
for line in "24", "how", "plot", "facts", "rule right_tibial_external_rotation_low", "help", "done":
    session.send(line)
print(sorted({"rich", "prompt_toolkit"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
