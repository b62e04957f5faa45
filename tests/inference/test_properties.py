"""What must hold of any rulebase, tried on random ones. Set HEDGEROW_SEEDS to try more."""

import math
import os
from itertools import product
from random import Random

import pytest

import hedgerow

from . import generated
from .reference import Reference

seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 16))))


def near(expected):
    return pytest.approx(expected, abs=1e-7)


def outcome(result):
    """Everything that a result reports about its goals."""
    found = {}
    for goal in result.goals:
        symbol = result.plan.model.symbols[goal.partition("(")[0]]
        found[goal], found[goal, "settled"] = result.value(goal), result.settled(goal)
        for text in [f"{goal} is {value}" for value in symbol.values] or [goal] * (symbol.kind != "number"):
            found[text, "certainty"] = result.certainty(text)
            found[text, "low"], found[text, "high"] = result.range(text)
    return found


def assert_as_reference(book, case):
    result = book.run(case)
    for text, expected in Reference(book, case).statements():
        found = (result.certainty(text), *result.range(text)) if isinstance(expected, tuple) else result.value(text)
        assert found == near(expected), f"{text}\n{book.text}\n{case}"


@seeds
@pytest.mark.parametrize("variables", [False, True])
def test_every_statement_is_as_the_slow_reference_has_it(seed, variables):
    random = Random(seed)
    _, book = generated.rulebase(random, variables)
    for unknown, left_out in ((0, 0), (0.2, 0.3)):
        assert_as_reference(book, generated.case(random, book, unknown, left_out))


@seeds
def test_joining_on_the_listed_exceptions_changes_nothing(seed, monkeypatch):
    monkeypatch.setattr("hedgerow.inference.engine._MOST_COMBINATIONS", 0)  # else only large cases are joined so
    random = Random(1000 + seed)
    _, book = generated.rulebase(random)
    assert_as_reference(book, generated.case(random, book, 0.1, 0.6))


@seeds
def test_rule_order_changes_nothing(seed):
    random = Random(2000 + seed)
    writer, book = generated.rulebase(random, seed % 2)
    case = generated.case(random, book)
    assert outcome(hedgerow.loads(writer.text(random)).run(case)) == near(outcome(book.run(case)))


@seeds
def test_a_case_gives_the_same_however_often_it_has_been_run(seed, monkeypatch, eager):
    """The first runs are interpreted, and later ones go through machine code."""
    if seed % 4 > 1:  # else only long programs are cut up, and left unoptimised
        for name, size in ("_SEGMENT", 3), ("_SEGMENTS_IN_A_MODULE", 20), ("_MOST_OPTIMISED", 0):
            monkeypatch.setattr(f"hedgerow.calculus.program.native.compiler.{name}", size)
    random = Random(3000 + seed)
    writer, book = generated.rulebase(random, seed % 2)
    cases = [generated.case(random, book, unknown) for unknown in (0, 0.3, 0)]
    cases.append(generated.case(random, book, 0, 0.3))
    first = [outcome(hedgerow.loads(writer.text()).run(case)) for case in cases]
    for case, expected in zip(cases, first, strict=True):
        for _ in range(6):
            book.run(case)
        assert outcome(book.run(case)) == near(expected)
    assert [outcome(book.run(case)) for case in cases] == [near(expected) for expected in first]


@seeds
def test_a_table_agrees_with_its_rows_as_cases(seed, eager):
    random = Random(4000 + seed)
    _, book = generated.rulebase(random, seed % 2)
    cases = [generated.case(random, book, 0.2 * (seed % 3), graded=False) for _ in range(8)]
    tables = [book.run_table({key: [case[key] for case in cases] for key in cases[0]}) for _ in range(2)]
    for table, (row, case) in product(tables, enumerate(cases)):
        result = book.run(case)
        for goal in result.goals:
            cell = table[goal][row]
            assert (None if cell != cell else cell) == near(result.value(goal))
            assert table[f"{goal}_settled"][row] == result.settled(goal)
            if f"{goal}_cf" in table:
                assert table[f"{goal}_cf"][row] == near(result.certainty(goal))


@seeds
def test_a_consultation_ends_as_the_whole_case_does(seed):
    random = Random(5000 + seed)
    _, book = generated.rulebase(random, seed % 2)
    case = generated.case(random, book, 0.1 * (seed % 3))
    # A consultation is told the subjects by some answers about them.
    session = book.consult({key: case[key] for key in case if "d" in key.partition("(")[2]})
    asked = set()
    while question := session.question:
        assert question.name not in asked
        asked.add(question.name)
        session.answer(case[question.name] if question.atom else [])
    whole, ended = outcome(book.run(case)), outcome(session.result)
    kept = [key for key in whole if isinstance(key, str) or key[1] == "certainty"]
    assert {key: ended[key] for key in kept} == near({key: whole[key] for key in kept})


@seeds
def test_every_completion_of_the_unknowns_lands_inside_the_range(seed):
    random = Random(6000 + seed)
    _, book = generated.rulebase(random, seed % 2)
    case, symbols = generated.case(random, book, 0.3), generated.keys(book)
    partial = outcome(book.run(case))
    for _ in range(15):
        filled = {key: generated.answer(random, symbols[key]) for key in case if case[key] is None}
        whole = outcome(book.run(case | filled))
        for key, found in whole.items():
            if isinstance(key, str) and partial[key, "settled"]:
                assert found == near(partial[key])
            elif not isinstance(key, str) and key[1] == "certainty":
                assert math.isfinite(found)
                assert partial[key[0], "low"] - 1e-9 <= found <= partial[key[0], "high"] + 1e-9
