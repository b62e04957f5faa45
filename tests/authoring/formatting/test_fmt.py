import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.authoring.diff.edits import Edits
from hedgerow.authoring.formatting.layout import lay_out
from hedgerow.authoring.reading import read
from hedgerow.language.syntax.files import source_of

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.rules"))
ODD = """
title "A # that is no comment, and a \\" too"
hedge slightly = power .80
set and = product
input `body mass`: number -1e1..+400 unit "kg" cost 2.50 optional
  term `not heavy` = Points(0, 1, 60, 1, 90, 0)
input code: one of 007, 1.50, "x y", -3 default 007
input more: yes/no
input less: yes/no
input seen(?who): yes/no default no open
let twice = -(2 ^ -`body mass`) * (3 - (1 - more)) / (2 * 2) + max(1, 0.5e1)
goal p goal q: one of u, "end"
fact seen_before("ann") cf 70% because "told"
rule 1: if (more) or (less) and not (code in (007, "x y") or twice > 1) then p cf -30% and q is not u
rule "a b": if `body mass` is not sort of "not heavy" xor slightly (more or very less) then never p
rule c: if seen(?w) and seen_before(?w) and ?w != bo and at least 1 of (more, not not less) then p
first match skipping unknown
  rule d: if 1 < twice <= 2 and code not in (1.50) then q is "end"
  otherwise q is u cf 10%
end
test "t": given code = 1.50, more = 70% , less = unknown expect p = 0.50, q is not unknown
"""
GUIDELINE = """
set version = "2 # b" set order = declared
input sex: one of ewe also F also "f.", ram always label "Sex" help "As # recorded"
input level(?d: date): whole number 0..9 unit "mg/L" also "mg/dL" * 10 also "ug/L" / 1000
input seen: date default today
let last = max(?t if level(?t) > 0 and ?t < 2020-02-29 08:30) label "Last sample"
goal top: number = 15% * sum(level(?t) if ?t <= seen) unit "mg/L" when sex is ewe or last < seen help "h"
rule 1: if count(level(?t) > 2) >= 1 then advise urgent "Cut {top}, {{so}} \\"#\\"." cf 80%
test "w": whenever sex is ram and last > seen expect top does not apply, not advise "Cut {top}, {{so}} \\"#\\"."
test "g": given level(2020-01-01) = 3, seen = 2020-01-02 10:00, sex = F expect top applies
"""
TEXTS = [ODD, GUIDELINE, *(path.read_text("utf-8") for path in EXAMPLES)]
TOKEN = re.compile(
    r'#.*|"(?:[^"\\]|\\.)*"|`[^`]*`|yes/no|one of|at least|'
    r"whole number|does not apply|sort of|more or less|\.\.|[<>!]=|\??[^\W\d]\w*"
    r"|\d{4}-\d\d-\d\d(?: \d\d:\d\d)?|(?:\d*\.)?\d+(?:e\d+)?|\S"
)


def reading(text):
    return read(source_of(text, str(EXAMPLES[0].with_name("my.rules"))))


def fmt(text):
    found = reading(text)
    found.sound()
    return lay_out(found.files[-1])


def tokens(text):
    return [token for token in TOKEN.findall(text) if token[0] != "#"]


@given(st.sampled_from(TEXTS), st.integers())
def test_keeps_every_comment_and_the_meaning_and_is_idempotent(text, seed):
    draw, pieces, comments = random.Random(seed), [], []
    for token in tokens(text):
        gap = draw.choice([" "] * 12 + ["\n", "\t", "\n\n\n", "#", "\n#"])
        if "#" in gap:
            comments.append(f'# note {len(comments)} "`#')
            gap = gap.replace("#", f" {comments[-1]}  \n")
        pieces += token, gap
    once = fmt("".join(pieces))
    assert re.findall(r'# note \d+ "`#', once) == comments
    assert not Edits(reading(text).sound().model, reading(once).sound().model).by_key
    assert fmt(once) == once


@pytest.mark.parametrize("text", TEXTS, ids=["odd", "guideline", *(path.stem for path in EXAMPLES)])
def test_the_style_does_not_depend_on_layout(text):
    assert fmt(" ".join(tokens(text))) == fmt("\n    ".join(tokens(text)))


def test_the_style():
    messy = (
        "\n\n# Top\n\n\nINPUT x :NUMBER 0 .. 10.0   # beside\n# about low\nTERM low=Ramp( 5,0 )\ngoal p\n"
        'RULE a : IF x is low # weak\n OR x>8 AND x<9 THEN p CF .50 because "So."\n'
        "first match\n# first\nrule b: if x > 1 then p\n# last\nend\n# foot"
    )
    assert fmt(messy) == (
        "# Top\n\ninput x: number 0..10  # beside\n  # about low\n  term low = ramp(5, 0)\ngoal p\n"
        'rule a:\n  if x is low or (x > 8 and x < 9)  # weak\n  then p cf 0.5\n  because "So."\n'
        "first match\n  # first\n  rule b: if x > 1 then p\n  # last\nend\n# foot\n"
    )


def test_a_test_keeps_its_digits():
    assert "expect p = 0.50" in fmt(ODD) and "default 007" in fmt(ODD)


@pytest.mark.parametrize(
    "text", ["goal   p\nrule 1: if then p", "goal   p\nrule 1: if q then p", 'goal  p test "t": expect q']
)
def test_a_file_with_errors_is_untouched(text, cli, write):
    status, _, err = cli("fmt", bad := write(text), good := write("goal   p", "good.rules"))
    assert (status, Path(bad).read_text(), Path(good).read_text()) == (1, text, "goal p\n")
    assert "error[" in err


def test_check_and_diff_change_nothing(cli, write):
    name = write("goal   p\n")
    assert cli("fmt", "--check", name)[:2] == (1, "my.rules is not formatted\n")
    assert "-goal   p\n+goal p\n" in cli("fmt", "--diff", name).out
    assert Path(name).read_text() == "goal   p\n"
    assert cli("fmt", name).status == 0 and cli("fmt", "--check", name) == (0, "", "")
    assert cli("fmt", "-", typed="goal   p") == (0, "goal p\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_breaks(encoding, cli, write):
    name = write("# größe\r\ngoal   p\r\n".encode(encoding))
    assert cli("fmt", name).status == cli("fmt", "--check", name).status == 0
    assert Path(name).read_bytes() == "# größe\r\ngoal p\r\n".encode(encoding)


def test_an_included_file_is_formatted_along_with_its_includer(cli, write):
    part = write("rule 1:if a then p", "set/part.rules")
    write('include "part.rules"\ninput a: yes/no\ngoal p\n', "set/main.rules")
    assert cli("fmt", "set").status == 0 and Path(part).read_text() == "rule 1: if a then p\n"


def test_a_file_keeps_its_byte_order_and_bare_carriage_returns(cli, write):
    name = write("\ufeff# größe\rgoal   p\r".encode("utf-16-be"))
    assert cli("fmt", name).status == 0
    assert Path(name).read_bytes() == "\ufeff# größe\rgoal p\r".encode("utf-16-be")


def test_a_test_keeps_the_quotes_that_confirm_a_name_and_gives_a_date_none():
    text = (
        "input has(?x): yes/no default no open\ninput level(?d: date): number\nrule 1: if has(maple) then p\n"
        'test "a":\n  whenever has("maples") and not has(maple)\n  expect p is no\n'
        'test "b":\n  given level(2020-01-01 08:00) = 1\n  expect level(2020-01-01 08:00) = 1\n'
    )
    assert fmt(text) == text
