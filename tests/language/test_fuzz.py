"""Whatever the text, only Hedgerow's own errors come out. Set HEDGEROW_SEEDS to try more."""

import os
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow

from ..inference import generated

PIECE = re.compile(r'"[^"\n]*"|\??\w+(?:\.\d+)?|\s+|.')
SAMPLES = [
    PIECE.findall(re.sub("#.*", "", (Path(__file__).parents[2] / "examples" / f"{name}.rules").read_text("utf-8")))
    for name in ("bacteremia", "investment", "tipping", "volatility")
]
WORDS = re.split(
    " +",
    "title include input goal infer let term fact rule first match hedge set test otherwise end if then and or xor not "
    "never is in cf because unknown yes no yes/no number default optional open provisional combine sum max min power "
    "implication product defuzzify mom som very round sqrt points gaussian bell sigmoid pi s z ramp ?x ?y ? ( ) , : = "
    '!= < >= + - * / ^ % .. 0 -0 1 0.5 1e-320 1e308 1e999 007 "" "a" " ` `a` `` \\ # \n \0 \ud800 İ ſ ß ﬁrst ² ٣ “',
)


def try_out(text):
    """Load some text and, if that works, run it in each way."""
    try:
        book = hedgerow.loads(text)
    except hedgerow.RuleError as error:
        assert str(error).encode()
        assert all(problem.line >= 1 and problem.column >= 1 for problem in error.diagnostics)
        return
    case = {name: (x.values or x.range or [1])[0] for name, x in book.inputs.items() if not x.arity}
    for result in (book.run(), *(book.run(case) for _ in range(5))):
        assert len([result.settled(goal) for goal in result.goals]) == len(result.plan.goals)
    book.consult()


def mutated(random, pieces):
    pieces = list(pieces)
    solid = [index for index, piece in enumerate(pieces) if piece.strip()]
    for _ in range(random.choice([1, 1, 1, 2, 5])):
        at, other = random.choice(solid), pieces[random.choice(solid)]
        alike = [piece for piece in pieces + WORDS if piece[:1].isdigit() == pieces[at][:1].isdigit() and piece.strip()]
        word = random.choice(WORDS)
        pieces[at] = random.choice(["", other, word, f"{word} {pieces[at]}", f"{pieces[at]}({other})", *alike[at::40]])
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 16))))
def test_rulebases_with_slips(seed):
    random = Random(seed)
    samples = [random.choice(SAMPLES), PIECE.findall(generated.Writer(random, seed % 2, True).text())]
    for _ in range(20):
        try_out(mutated(random, random.choice(samples)))


@given(st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join) | st.text())
def test_any_text(text):
    try_out(text)
    try_out(f"input x: number term t = ramp(0, 1) goal g rule 1: if {text} then g")


@given(st.binary())
def test_any_bytes(tmp_path, data):
    (tmp_path / "any.rules").write_bytes(data)
    try:
        assert not hedgerow.load(tmp_path / "any.rules").goals
    except hedgerow.RuleError as error:
        assert str(error).encode()
