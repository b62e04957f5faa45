"""Explanations of random rulebases. Set HEDGEROW_SEEDS to try more."""

import os
import re
from random import Random

import pytest

import hedgerow

from ..inference import generated

seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 12))))
LEAKS = re.compile(r"\bnan\b|\bNone\b|\binf\b|object at 0x")


@seeds
def test_a_saved_case_replays_in_any_rule_order_and_its_report_reads_as_prose(seed, folder):
    writer, book = generated.rulebase(random := Random(seed))
    result = book.run(generated.case(random, book, left_out=0.2))
    result.save("case.json")
    replayed = hedgerow.replay("case.json", hedgerow.loads(writer.text(random)))
    assert replayed.differences == ()
    assert [str(found) for found in hedgerow.replay("case.json").result.conclusions()] == [
        str(found) for found in result.conclusions()
    ]
    assert not LEAKS.findall(result.markdown() + result.html())


@seeds
def test_any_sequence_of_commands_ends_in_conclusions(seed, consult):
    writer, book = generated.rulebase(random := Random(seed))
    inputs = generated.keys(book)
    statements = [*map(str, book.run().plan.steps), *inputs, *book.model.symbols]

    def line():
        name, statement = random.choice(list(inputs)), random.choice(statements)
        setting = f"{name} = {generated.answer(random, inputs[name], graded=False)}"
        about = [f"{command} {statement}" for command in ("how", "why not", "flip", "plot", "prove")]
        others = ["why", "facts", "undo", "reload", "done", "continue", f"rule {random.randint(1, writer.count)}"]
        others += [f"what if {setting}", f"change {setting}", f"change {name}", "save over case.json", "restart"]
        return random.choice(about + others + ["1", "a", "unknown", "0.5", "a, d", "red"] * 3)

    out = consult(*(line() for _ in range(80)), rules=writer.text())
    assert "Conclusions" in out
    assert not LEAKS.findall(out)
