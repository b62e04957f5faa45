import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

import hedgerow

RULES = "input fever: yes/no input rash: yes/no goal see rule r: if fever or rash then see"


@pytest.fixture(autouse=True)
def rules(folder):
    Path("see.rules").write_text(RULES)


def notes(path):
    return json.loads(Path(path).read_text()).get("about")


def test_nothing_is_recorded_unless_it_is_asked_for(cli):
    cli("run", "see.rules", "--trace", "t.json")
    assert notes("t.json") is None
    assert str(datetime.now().year) + "-" not in Path("t.json").read_text() + cli("explain", "t.json", "--html").out


def test_notes_and_the_time_reach_the_trace_and_every_view_of_it(cli):
    cli("run", "see.rules", "--trace", "t.json", "--about", "patient=A=17", "--about", "site = Quay")
    found = notes("t.json")
    assert abs(datetime.fromisoformat(found.pop("time")) - datetime.now(UTC)).total_seconds() < 600
    assert found == {"patient": "A=17", "site": "Quay"}
    assert all("Quay" in cli("explain", "t.json", *view).out for view in ([], ["--html"], ["--markdown"]))
    assert cli("replay", "t.json").status == 0
    Path("t.json").write_text(Path("t.json").read_text().replace("A=17", "B9"))
    assert hedgerow.replay("t.json").edited


def test_in_python_the_time_can_be_given_or_left_out():
    result = hedgerow.loads(RULES).run()
    assert result.trace(about={"bed": 4, "time": "none"})["about"] == {"bed": "4"}
    assert "about" not in result.trace(about={"time": "none"})
    assert "- **time:** noon" in result.markdown(about={"time": "noon"})
    with pytest.raises(hedgerow.InputError, match="patient="):
        result.save("t.json", about={"patient": None})
    assert not Path("t.json").exists()


def test_a_resumed_consultation_keeps_its_notes(cli):
    said = cli("consult", "see.rules", "--about", "patient=A17", "--about", "time=none", typed="no\nsave t.json\n").out
    assert "Saved t.json (patient A17)" in said
    cli("consult", "--resume", "t.json", "--about", "site=Quay", typed="save t.json\n")
    assert notes("t.json") == {"patient": "A17", "site": "Quay"}


def test_after_a_restart_a_trace_does_not_name_the_earlier_patient(cli):
    said = cli("consult", "see.rules", "--about", "patient=A17", typed="no\nrestart\nyes\nsave t.json\n").out
    assert (notes("t.json"), "will not be saved again" in said) == (None, True)


def test_a_report_adds_to_its_trace_and_cannot_contradict_it(cli):
    cli("run", "see.rules", "--trace", "t.json", "--about", "patient=A17")
    report = cli("explain", "t.json", "--markdown", "--about", "room=3").out
    assert all(part in report for part in ("**patient:** A17", "**room:** 3", "**time:**", "**reported:**"))
    refused = cli("explain", "t.json", "--html", "r.html", "--about", "Patient=B9")
    assert (refused.status != 0, "A17" in refused.err, Path("r.html").exists()) == (True, True, False)


@pytest.mark.parametrize("options", [["patient="], ["patient"], ["=A"], ["a=1", "--about", "a=2"]])
def test_a_note_that_is_blank_or_repeated_is_refused(cli, options):
    assert cli("run", "see.rules", "--trace", "t.json", "--about", *options).status != 0
    assert not Path("t.json").exists()
