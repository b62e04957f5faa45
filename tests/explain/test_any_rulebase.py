"""Explanations of random rulebases. Set HEDGEROW_SEEDS to try more."""

import json
import os
import re
from pathlib import Path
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


CHILD = dict.fromkeys(["cannot_drink", "vomits_all", "convulsions", "lethargic", "stridor", "allergic"], "no")
CHILD |= {"born": "2025-03-01", "visit": "2026-03-01", "cough": "yes", "breaths": 44, "weight": "22.5 lb"}
REVIEW = {"takes": "warfarin; naproxen; metformin; codeine", "dose": {"codeine": 60}, "review": "2026-06-01"}
REVIEW |= {"egfr": {"2026-01-10": 45, "2026-05-20": 28}}
FAMILY = {"child": ["first", "second"], "born": {"first": "2007-05-01", "second": "2019-09-12"}}
FAMILY |= {"claim": "2024-06-01", "income": "£70,000"}


@pytest.mark.parametrize(
    ("name", "whole"), [("sick_child", CHILD), ("medication_review", REVIEW), ("child_benefit", FAMILY)]
)
def test_a_guideline_with_any_answers_left_out_is_explained_in_words(name, whole):
    book, random = hedgerow.load(Path(__file__).parents[2] / "examples" / f"{name}.rules"), Random(0)
    for _ in range(int(os.environ.get("HEDGEROW_SEEDS", 4))):
        result = book.run({key: answer if random.random() < 0.8 else None for key, answer in whole.items()})
        texts = [result, result.overview(), result.summary(), result.how(), result.what_if(whole)]
        texts += [result.why_not(goal) for goal in random.sample(result.goals, min(3, len(result.goals)))]
        assert not LEAKS.findall("\n".join(map(str, texts)))
        assert json.loads(json.dumps(result.as_json(findings=True), allow_nan=False))


@seeds
@pytest.mark.usefixtures("eager")
def test_json_is_the_same_once_the_rules_are_machine_code(seed):
    _, book = generated.rulebase(random := Random(seed), variables=False)
    case = generated.case(random, book)
    texts = [json.dumps(book.run(case).as_json()) for _ in range(4)]
    first, *later = (json.loads(text, parse_float=lambda digits: round(float(digits), 9)) for text in texts)
    assert later == [first] * 3
