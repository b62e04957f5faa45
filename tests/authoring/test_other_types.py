"""A quantity that is not written as a numeral, put in the place of `number`."""

import pytest

import hedgerow
from hedgerow.authoring.testing.recording import as_test_block
from hedgerow.authoring.testing.running import run_blocks
from hedgerow.errors import InputError
from hedgerow.language.types import TYPES
from hedgerow.language.types.value_type import ValueType


class Week(ValueType):
    kind = keyword = "number"
    is_quantity = True
    prompt = "a week, such as W7"

    def schema(self):
        return {"type": ["string", "null"]}

    def _read_known(self, value, typed):
        if value not in [f"W{number}" for number in range(1, 54)]:
            raise InputError("it is not a week")
        return float(value[1:])

    def _known_text(self, answer):
        return f"W{int(answer)}"


@pytest.fixture(autouse=True)
def weeks(monkeypatch):
    monkeypatch.setitem(TYPES, "number", Week)


def seasons(first, second):
    head = "input sown: number\ngoal crop: one of early, late\n"
    return f"{head}rule 1: if {first} then crop is early\nrule 2: if {second} then crop is late"


def test_the_case_of_a_gap_is_written_as_its_type_reads_it(check, run_example):
    (gap,) = check(text := seasons("sown < 10", "sown > 20"))
    assert gap.code == "gap" and gap.suggestion.startswith("add a rule")
    assert run_example(text, gap).value("crop") is None


def test_a_number_that_is_no_answer_is_neither_a_case_nor_a_proof(check):
    assert [found.code for found in check(seasons("sown <= 10", "sown >= 11"))] == ["not-exhaustive"]


def test_a_saved_test_passes():
    text = seasons("sown < 10", "sown >= 10")
    block = as_test_block(hedgerow.loads(text).run({"sown": "W7"}), "spring")
    (outcome,) = run_blocks(hedgerow.loads(f"{text}\n{block}"))
    assert "sown = W7" in block and not outcome.failures


def test_a_default_is_among_the_values_of_a_goal(check):
    rules = "input wet: yes/no\ninfer sown: number default W2\ngoal risk\nrule 1: if wet then sown = 30\n"
    assert check(rules + "rule 2: if sown < 5 then risk") == []
