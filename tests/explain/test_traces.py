import json
import shutil
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow

STORED = Path(__file__).with_name("traces-0.1.0") / "ward.json"
CASE = "--set=age=70", "--set=fever=70%", "--set=pain=severe", "--set=takes(aspirin)=yes"


@pytest.fixture
def trace(cli, folder):
    assert cli("run", "ward.rules", *CASE, "--trace", "case.json").status == 0
    return json.loads((folder / "case.json").read_text())


def rewrite(trace):
    Path("case.json").write_text(json.dumps(trace))


def test_a_trace_fits_the_published_schema_and_holds_every_step(trace, folder):
    jsonschema.validate(trace, json.loads(files("hedgerow.explain").joinpath("trace.schema.json").read_text()))
    assert trace["rules"]["files"] == [{"name": "ward.rules", "text": (folder / "ward.rules").read_text()}]
    assert [answer["input"] for answer in trace["answers"]] == ["age", "fever", "pain", "takes"]
    (frail,) = (step for step in trace["steps"] if step["label"] == "rule frail")
    assert (frail["value"], frail["cf"], frail["line"]) == (0.125, 0.5, 18)
    assert trace["steps"][frail["operands"][0]]["label"] == "age is very old"


def test_explain_needs_no_rule_file(trace, cli, folder):
    direct = cli("run", "ward.rules", *CASE, "--explain").out
    (folder / "ward.rules").unlink()
    assert cli("explain", "case.json") == (0, direct, "")
    assert "rule frail  0.125 = 0.25 × cf 0.50" in direct


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_layout_and_encoding_are_not_edits(trace, cli, encoding):
    text = json.dumps(trace, indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    Path("case.json").write_bytes(text.encode(encoding))
    assert cli("replay", "case.json").status == 0


def edit_step(trace):
    next(step for step in trace["steps"] if step["label"] == "rule frail")["value"] = 0.2


def edit_rules(trace):
    file = trace["rules"]["files"][0]
    file["text"] = file["text"].replace("ramp(60, 80)", "ramp(60, 90)")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (edit_step, "rule frail, for not painkiller (ward.rules:18) is recorded as 0.2"),
        (edit_rules, "age is old"),
        (lambda trace: trace["answers"][0].update(answer=71), ", age (ward.rules:"),
        (lambda trace: trace["goals"][0].update(value="home"), "`ward` was home"),
        (lambda trace: trace.update(engine="9"), "checksum"),
    ],
)
def test_replay_names_the_first_step_that_was_edited(trace, cli, folder, edit, named):
    edit(trace)
    rewrite(trace)
    status, out, _ = cli("replay", "case.json")
    assert status == 1
    assert named in out.splitlines()[1]
    status, out, err = cli("explain", "case.json")
    assert (status, "Steps, as recorded" in out, "does not recompute" in err) == (1, True, True)
    assert cli("explain", "case.json", "--html", "report.html").status == 1
    assert not (folder / "report.html").exists()
    assert cli("consult", "--resume", "case.json").status == 1


def test_replay_under_other_rules(trace, cli, folder):
    text = (folder / "ward.rules").read_text()
    (folder / "same.rules").write_text("# a comment\n" + text.replace("rule hot", "rule feverish").upper())
    (folder / "other.rules").write_text(text.replace("painkiller cf 0.8", "painkiller cf 0.7"))
    (folder / "narrow.rules").write_text(text.replace("0..120", "0..60"))
    assert cli("replay", "case.json", "--rules", "same.rules").status == 0
    status, out, _ = cli("replay", "case.json", "--rules", "other.rules")
    assert status == 1
    assert "rule hurts, for painkiller (ward.rules:16) was 0.8, and is now 0.7" in out.splitlines()[1]
    status, out, _ = cli("replay", "case.json", "--rules", "narrow.rules")
    assert (status, "70 is outside its range" in out) == (1, True)


def test_a_trace_holds_included_files(cli, folder):
    (folder / "main.rules").write_text('include "ward.rules"\nrule more: if fever then danger cf 0.1')
    cli("run", "main.rules", *CASE, "--trace", "case.json")
    (folder / "ward.rules").unlink()
    assert cli("replay", "case.json").status == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[]", "not a Hedgerow trace"),
        (lambda text: "[" * 100_000, "nests too deeply"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "version 4 trace"),
        (lambda text: text.replace('"steps"', '"stops"'), "steps"),
        (lambda text: text.replace('"operands": [0', '"operands": [9999'), "not there"),
    ],
)
@pytest.mark.parametrize("command", [["explain"], ["replay"], ["consult", "--resume"]])
def test_a_damaged_or_newer_trace_gets_a_clear_error(trace, cli, folder, damage, message, command):
    path = folder / "case.json"
    path.write_text(damage(path.read_text()))
    status, out, err = cli(*command, "case.json")
    assert (status, out) == (1, "")
    assert message in err


def test_a_version_1_trace_still_opens(cli, folder):
    shutil.copy(STORED, "old.json")
    result = hedgerow.replay("old.json").result
    assert (result.value("ward"), result.certainty("danger")) == ("icu", pytest.approx(0.9))
    assert cli("replay", "old.json").status == 0
    assert cli("explain", "old.json", "--html", "old.html").status == 0
    assert cli("consult", "--resume", "old.json").status == 0


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
JUNK = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.text(max_size=6), SCALARS, max_size=2)


@settings(max_examples=150)
@given(data=st.data())
def test_fuzzed_traces_raise_only_our_own_errors(cli, folder, data):
    trace = json.loads(STORED.read_text())
    section = data.draw(st.sampled_from(list(trace)))
    holder, key = data.draw(st.sampled_from([(trace, section), *places(trace[section])]))
    before = holder.pop(key) if data.draw(st.booleans()) else holder[key]
    if data.draw(st.booleans()) and (isinstance(holder, dict) or key < len(holder)):
        holder[key] = data.draw(JUNK.filter(lambda junk: junk != before))
    rewrite(trace)
    untouched = trace == json.loads(STORED.read_text())
    assert cli("explain", "case.json").status == (0 if untouched else 1)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("p, q\n", "p, q, z rule s: if a then w is z cf 0.9\n", "`w is z` was 0, and is now 0.9"),
        ("goal g", "goal g goal danger rule s: if a then danger", "`danger` is a new goal"),
        ('"mg"', '"g"', "`d` was 5 mg, and is now 5 g"),
        ('"kg"', '"lb"', "`x` was given in kg, and is now in lb"),
        ("goal g", "goal g rule v: if a then never g", "is now vetoed"),
        (
            "r: if a then w is p and d = 5 rule t: if x > 1 then h cf 0.5",
            "r2: if a then w is p and d = 5 rule t: if x > 1 then h cf 0.7",
            "rule t, for h",
        ),
    ],
)
def test_replay_sees_every_kind_of_changed_result(cli, folder, old, new, named):
    rules = """input a: yes/no input x: number unit "kg" goal h goal d: number unit "mg" goal w: one of p, q
    goal g rule r: if a then w is p and d = 5 rule t: if x > 1 then h cf 0.5"""
    hedgerow.loads(rules).run({"a": 1, "x": 90}).save("case.json")
    (folder / "new.rules").write_text(rules.replace(old, new))
    status, out, _ = cli("replay", "case.json", "--rules", "new.rules")
    assert status == 1
    assert named in out
