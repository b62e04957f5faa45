"""A value type owns its answers, and a new one needs one file and a line of grammar. All rules are synthetic."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow

ROOT = Path(__file__).parents[2]
BOOK = hedgerow.loads('input p: yes/no input x: number -5..5 unit "kg" input c: one of a, "b c"')
DEGREES = st.integers(0, 1000).map(lambda thousandths: thousandths / 1000)
ANSWERS = st.none() | st.booleans() | st.floats(-9, 9).map(lambda x: round(x, 6)) | st.sampled_from(["a", "b c"])


@pytest.mark.parametrize("word", ["y", "N", "true", "f", "yes", "70%", "0.25"])
def test_a_default_is_read_as_an_answer_is(word):
    book = hedgerow.loads(f"input p: yes/no default {word} goal g rule r: if p then g")
    assert book.run().range("g") == book.run({"p": word}).range("g")


@pytest.mark.parametrize("declared", ["one of 1, 2 default yes", "one of yes, no default 1", 'number default "1,5"'])
def test_a_default_is_not_read_as_loosely_as_a_cell(declared):
    with pytest.raises(hedgerow.RuleError, match="cannot be the default of `x`"):
        hedgerow.loads(f"input x: {declared}")


def test_a_prompt_writes_a_minus_as_other_figures_do():
    assert BOOK.inputs["x"].type.prompt == "−5 to 5 kg"


def test_a_goal_that_is_given_is_the_key_at_fault():
    with pytest.raises(hedgerow.InputError, match="is not an input") as caught:
        hedgerow.loads("goal g").run({"G": True})
    assert caught.value.input == "G"


@pytest.mark.parametrize("name", BOOK.inputs)
@given(raw=ANSWERS | st.dictionaries(st.sampled_from(["a", "b c"]), DEGREES, min_size=1))
def test_the_schema_and_the_text_agree_with_the_reading(name, raw):
    declared = BOOK.inputs[name].type
    fits = jsonschema.Draft202012Validator(declared.schema()).is_valid(raw)
    try:
        answer = declared.read(raw)
    except hedgerow.InputError:
        assert not fits
        return
    assert fits
    assert declared.spread(declared.read(declared.text(answer))) == pytest.approx(declared.spread(answer), nan_ok=True)


@pytest.mark.parametrize(
    ("case", "code", "name", "advice"),
    [
        ({"x": 6}, "out-of-range", "x", ""),
        ({"p": 70}, "out-of-range", "p", "for a percentage write 70%"),
        ({"x": "1,234"}, "ambiguous-number", "x", "write one of those"),
        ({"c": "bc"}, "unknown-value", "c", "did you mean `b c`?"),
        ({"xx": 1}, "unknown-name", "xx", "did you mean `x`?"),
    ],
)
def test_a_fault_is_data(case, code, name, advice):
    with pytest.raises(hedgerow.InputError) as caught:
        BOOK.run(case)
    assert (caught.value.code, caught.value.input, caught.value.advice) == (code, name, advice)


CLOCK = """
import re
from ...errors import InputError
from .value_type import ValueType

class Clock(ValueType):
    kind = keyword = "clock"
    is_quantity = True
    prompt = "a time such as 09:30"

    def schema(self):
        return {"type": ["string", "null"]}

    def _read_known(self, value, typed):
        if not (match := re.fullmatch(r"(\\d\\d):([0-5]\\d)", str(value))):
            raise InputError(f"{value} is not a time", code="bad-answer")
        return int(match[1]) * 60.0 + int(match[2])

    def _known_text(self, answer):
        return "%02d:%02d" % divmod(round(answer), 60)
"""
ALARM = """
from .clock import Clock

class Alarm(Clock):
    kind = keyword = "alarm"
"""
SHIFT = """input came: clock
input due: alarm default "09:00"
goal late
rule r: if came - due > 15 then late

test "late":
  given came = "09:30"
  expect late
"""


def test_a_new_type_is_one_file_and_a_line_of_grammar(tmp_path):
    package = shutil.copytree(ROOT / "engine", tmp_path / "hedgerow")
    for folder in "grammar", "rules":
        shutil.copytree(ROOT / folder, package / folder)
    (package / "language" / "types" / "clock.py").write_text(CLOCK)
    (package / "language" / "types" / "alarm.py").write_text(ALARM)
    grammar = package / "grammar" / "rules.lark"
    grammar.write_text(grammar.read_text("utf-8").replace("BARE_TYPE: /(", "BARE_TYPE: /(alarm|clock|"), "utf-8")
    (tmp_path / "shift.rules").write_text(SHIFT)
    (tmp_path / "shift.csv").write_text("came\n09:30\n09:10\n570\n")

    def command(words, typed=""):
        call, environment = [sys.executable, "-m", "hedgerow", *words.split()], os.environ | {"PYTHONPATH": "."}
        done = subprocess.run(call, cwd=tmp_path, env=environment, input=typed, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    assert "09:30 − 09:00" in command("run shift.rules --set came=09:30 --explain --trace t.json")
    assert "steps recompute" in command("replay t.json")
    assert "| came | 09:30 |" in command("explain t.json --markdown")
    assert "09:30,1,true,\n09:10,0,true,\n570,,false,`came`: 570 is not" in command("run shift.rules --table shift.csv")
    said = command("consult shift.rules", "09:30\n\nhow\nflip\nsave test shift.rules\n")
    assert ("a time such as 09:30" in said, "came at most 09:15" in said, "570" in said) == (True, True, False), said
    (tmp_path / "bare.rules").write_text("input x: 5")
    assert "`alarm`" in command("check bare.rules")
    assert "2 passed" in command("test shift.rules")
    assert command("fmt --check shift.rules") + command("check shift.rules") == "no problems found\n"
