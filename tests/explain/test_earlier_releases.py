"""The traces in traces-0.1.0/ and traces-0.2.0/ were written by those releases, from synthetic rules and answers."""

import json
import shutil
from pathlib import Path

import pytest

import hedgerow
from hedgerow.explain.traces.document import checksum

STORED = Path(__file__).with_name("traces-0.1.0")


@pytest.fixture(autouse=True)
def traces(folder):
    shutil.copytree(STORED, folder, dirs_exist_ok=True)


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir()))
def test_every_one_opens_and_nobody_is_accused(cli, name):
    assert not hedgerow.replay(name).edited
    calls = [cli("explain", name), cli("explain", name, "--html", "r.html", "--markdown", "r.md")]
    calls.append(cli("consult", "--resume", name, typed="quit\n"))
    assert [call.status for call in calls] == [0, 0, 0]
    said = "".join(call.out + call.err for call in [*calls, cli("replay", name)])
    assert "edited" not in said and "was changed" not in said
    assert "Hedgerow 0.1.0 wrote the trace" in Path("r.html").read_text()


def test_a_goal_that_moved_is_shown_as_recorded_and_as_it_is_now(cli):
    status, out, _ = cli("replay", "blend.json")
    assert (status, "`dose` was 12, and is now 10" in out, "The trace is intact" in out) == (1, True, True)
    assert "dose 12 mg 10 mg" in " ".join(cli("explain", "blend.json").out.split())
    report = cli("explain", "blend.json", "--markdown").out
    assert "| dose | 12 mg | 10 mg |" in report
    answers = report.partition("The whole record")[2].partition("| Step |")[0]
    assert "80%" in answers and "0.8" not in answers
    assert all(f"| step {step['id']}, " in report for step in json.loads(Path("blend.json").read_text())["steps"])


def test_a_step_that_moved_is_named_though_no_goal_did(cli):
    status, out, _ = cli("replay", "tail.json")
    assert (status, "rule far, for g (tail.rules:6) was 0, and is now 2.57" in out) == (1, True)
    assert "recompute" not in out


def test_any_step_of_another_release_is_compared(cli):
    trace = json.loads(Path("ward.json").read_text())
    for step in trace["steps"]:
        kept, step["low"] = step["low"], 0.123
        Path("other.json").write_text(json.dumps(trace | {"checksum": checksum(trace)}))
        assert hedgerow.replay("other.json").differences[0].startswith(f"step {step['id']}, ")
        step["low"] = kept


def test_a_case_that_named_nobody_is_no_longer_an_all_clear():
    assert hedgerow.replay("nobody.json").differences[-1] == "`visit` was 0, and is now 0 (could be 0 to 1), unsettled"


def test_a_name_that_was_accepted_then_is_kept():
    replayed = hedgerow.replay("slip.json")
    assert (replayed.differences, replayed.result.unrecognised) == ((), ["lithum"])


def test_an_edit_is_still_an_edit(cli):
    Path("blend.json").write_text(Path("blend.json").read_text().replace('"answer": 0.8', '"answer": 0.9'))
    assert hedgerow.replay("blend.json").edited
    assert cli("explain", "blend.json", "--html", "r.html").status == 1


def test_it_can_still_be_run_under_other_rules(cli):
    rules = json.loads(Path("blend.json").read_text())["rules"]["files"][0]["text"]
    Path("mean.rules").write_text(rules.replace('"mg"', '"mg" combine mean'))
    assert "every conclusion is the same under mean.rules" in cli("replay", "blend.json", "--rules", "mean.rules").out


def test_resuming_does_not_overwrite_the_only_record(consult, cli):
    before = Path("blend.json").read_text()
    out = cli("consult", "--resume", "blend.json", typed="save blend.json\n").out
    assert ("`dose` was 12" in out, "already exists" in out, Path("blend.json").read_text()) == (True, True, before)


@pytest.mark.parametrize("path", sorted(STORED.with_name("traces-0.2.0").iterdir()), ids=lambda path: path.name)
def test_those_of_the_second_release_replay_unchanged(cli, path):
    name = str(shutil.copy(path, "second.json"))
    replayed = hedgerow.replay(name)
    assert (replayed.differences, replayed.notes, replayed.edited) == ((), (), False)
    calls = [cli("explain", name), cli("explain", name, "--html", "r.html", "--markdown", "r.md")]
    calls.append(cli("consult", "--resume", name, typed="quit\n"))
    assert [call.status for call in calls] == [0, 0, 0]
    assert "Hedgerow 0.2.0 wrote the trace" in Path("r.md").read_text()
