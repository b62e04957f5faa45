"""Traces and reports of rules with advice, conditions, dates, series and lists. The rules are synthetic."""

import json
import pickle
from datetime import date
from pathlib import Path

import pytest

import hedgerow
from hedgerow.explain.traces.document import checksum

RULES = """set version = "2b" set source = "A made-up leaflet"
input born: date label "Date of birth" help "As on the passport."
input seen: date default today
input takes(?drug): yes/no default no open label "Medicines"
input level(?at: date): number 0..500 unit "mg/L"
fact sedative(alpha) fact sedative(beta) fact sedative(gamma)
goal sedatives = count(takes(?d) and sedative(?d))
goal last = latest(level(?t))
goal dose: number unit "mg" when years(born, seen) >= 18
rule usual: if last < 100 then dose = 5 and advise "Give {dose}."
rule drowsy: if takes(?d) and sedative(?d) and sedatives > 1 then advise urgent "Stop {d}."
"""
CASE = {"born": "1980-05-01", "takes": ["alpha", "beta"], "level": {"2026-01-01 08:00": 120, "2026-01-02": 80}}


@pytest.fixture
def trace(folder):
    hedgerow.loads(RULES).run(CASE).save("t.json")
    return json.loads(Path("t.json").read_text())


def test_a_trace_holds_advice_what_applies_and_the_day(trace):
    said = [(advice["text"], advice["urgent"], advice["rule"]) for advice in trace["advice"]]
    assert said == [("Stop alpha.", True, "drowsy"), ("Stop beta.", True, "drowsy"), ("Give 5 mg.", False, "usual")]
    assert all(trace["steps"][advice["step"]]["value"] == 1 for advice in trace["advice"])
    assert [goal.get("applies", "always") for goal in trace["goals"]] == ["always", "always", True]
    today = {"input": "seen", "arguments": [], "answer": date.today().isoformat(), "by_default": True}
    assert today in trace["answers"]
    assert (trace["version"], trace["rules"]["version"], trace["rules"]["source"]) == (3, "2b", "A made-up leaflet")
    assert {"aggregate", "member"} <= {step["kind"] for step in trace["steps"]}


def test_a_replay_uses_the_recorded_day_and_not_the_clock(folder):
    trace = hedgerow.loads(RULES).run(CASE | {"seen": "1990-01-01"}).trace()
    Path("t.json").write_text(json.dumps(trace))
    assert hedgerow.replay("t.json").result.applies("dose") is False


def test_a_list_takes_a_line_only_for_the_names_on_it(trace):
    assert [answer["arguments"] for answer in trace["answers"] if answer["input"] == "takes"] == [["alpha"], ["beta"]]
    wider = hedgerow.loads(RULES.replace("default no ", "") + "fact sedative(delta)")
    assert hedgerow.replay("t.json", wider).result.range("sedatives") == (2, 2)


@pytest.mark.parametrize("takes", [[], None, ["zinc"], {"alpha": 0.5, "beta": None, "zinc": False}])
@pytest.mark.parametrize("level", [{}, None, {"2026-01-01 08:00Z": 1, "2026-01-01 09:30+02:00": None}])
@pytest.mark.parametrize("default", ["default no ", ""])
def test_every_shape_of_list_replays_and_pickles(folder, takes, level, default):
    result = hedgerow.loads(RULES.replace("default no ", default)).run({"takes": takes, "level": level})
    result.save("t.json")
    replayed = hedgerow.replay("t.json")
    assert (replayed.differences, replayed.result.case.answers) == ((), result.case.answers)
    assert pickle.loads(pickle.dumps(result)).trace() == result.trace()
    assert replayed.markdown() == result.markdown()


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("Give {dose}.", "Give {dose} daily.", "the advice “Give 5 mg.” is no longer given"),
        ("advise urgent", "advise", "the advice “Stop alpha.” was urgent at 1, and is now given at 1"),
        (">= 18", ">= 150", "`dose` was 5, and is now not applicable"),
    ],
)
def test_other_rules_that_change_only_advice_or_what_applies(trace, old, new, difference):
    assert difference in hedgerow.replay("t.json", hedgerow.loads(RULES.replace(old, new))).differences


def test_the_order_of_advice_in_the_rules_does_not_count(trace):
    *start, usual, drowsy = RULES.splitlines()
    assert not hedgerow.replay("t.json", hedgerow.loads("\n".join([*start, drowsy, usual]))).differences


def test_edited_advice_is_found_even_under_a_new_checksum(trace):
    trace["advice"][-1]["text"] = "Give 50 mg."
    Path("t.json").write_text(json.dumps(trace | {"checksum": checksum(trace)}))
    assert hedgerow.replay("t.json").edited


def test_the_report_has_the_version_the_help_and_each_list_as_one_answer(trace):
    report = hedgerow.replay("t.json").markdown()
    assert all(part in report for part in ("**rules version:** 2b", "A made-up leaflet", "As on the passport."))
    assert " | alpha; beta |" in report


def test_a_goal_about_many_subjects_has_no_line_for_those_that_are_not_listed(folder):
    facts = " ".join(f"fact clash(d{i}, e{i})" for i in range(400))
    rules = f"input takes(?d): yes/no default no goal stop(?d) {facts} "
    rules += "rule r: if takes(?a) and takes(?b) and clash(?a, ?b) then stop(?a)"
    hedgerow.loads(rules).run({"takes": ["d1", "e1"]}).save("t.json")
    replayed = hedgerow.replay("t.json")
    assert ([goal["goal"] for goal in replayed.trace["goals"]], replayed.differences) == (["stop(d1)"], ())
    assert "d7" not in json.dumps(replayed.trace["steps"])
    newer = hedgerow.loads(rules + " fact clash(e1, d1)")
    assert hedgerow.replay("t.json", newer).differences == ("`stop(e1)` is a new goal, and is 1.0",)


def test_a_conversion_is_still_shown_in_the_report_of_a_trace(folder):
    book = hedgerow.loads('input x: number unit "umol/L" also "mg/dL" * 88.4 goal g rule r: if x > 200 then g')
    book.run({"x": "2 mg/dL"}).save("t.json")
    assert "| x | 2 mg/dL = 176.8 umol/L |" in hedgerow.replay("t.json").markdown()


@pytest.mark.parametrize(("level", "shown"), [({}, "none"), (None, "unknown")])
def test_a_series_with_no_values_is_among_the_answers(level, shown):
    answers = hedgerow.loads(RULES).run({"level": level}).markdown().partition("## Answers")[2].partition("##")[0]
    assert f"| level | {shown} |" in answers and "unnamed" not in answers


def test_a_trace_replays_without_its_table_of_facts(folder, cli):
    Path("kinds.csv").write_text("drug,kind\nalpha,sedative\nbeta,vitamin\n")
    Path("own.rules").write_text("""input takes(?drug): yes/no default no goal drowsy
    fact kind(?drug, ?kind) from "kinds.csv" rule r: if takes(?d) and kind(?d, sedative) then drowsy""")
    hedgerow.load("own.rules").run({"takes": ["alpha"]}).save("t.json")
    Path("kinds.csv").write_text("drug,kind\nalpha,vitamin\nbeta,sedative\n")
    assert "`drowsy` was 1, and is now 0" in cli("replay", "t.json", "--rules", "own.rules").out
    assert cli("explain", "t.json", "--html", "kinds.csv").status != 0
    Path("kinds.csv").unlink()
    assert cli("replay", "t.json").status == 0
