"""What must hold of any guideline, tried on random ones. Set HEDGEROW_SEEDS to try more."""

import os
from datetime import date
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.errors import Source
from hedgerow.language.syntax.formatter import format_file
from hedgerow.language.syntax.parser import parse

from . import guidelines

seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 16))))


def both_ways(book, case):
    """As `run` chooses, which is mostly by joins, and by a plan."""
    return book.run(case), (result := book.run(case)).engine.evaluate(result.case)


@seeds
def test_every_statement_is_as_the_slow_reference_has_it(seed):
    random = Random(seed)
    book = hedgerow.loads(guidelines.rules(random))
    for case in (guidelines.case(random) for _ in range(4)):
        reference = guidelines.GuidelineReference(book, case)
        for result in both_ways(book, case):
            for text, expected in reference.statements():
                is_degree = isinstance(expected, tuple)
                found = (result.certainty(text), *result.range(text)) if is_degree else result.value(text)
                assert found == pytest.approx(expected, abs=1e-7), f"{text}\n{book.text}\n{case}"
            advised = {
                words[0] for (name, words, _), degree in reference.found.items() if name == "advice 1" and degree[0]
            }
            assert {advice.text for advice in result.advice()} == {f"Look at {drug}." for drug in advised}


@seeds
def test_ranges_hold_whatever_is_withheld(seed):
    random = Random(1000 + seed)
    book = hedgerow.loads(guidelines.rules(random))
    for whole in (guidelines.case(random) for _ in range(6)):
        truth, case = book.run(whole), guidelines.withheld(random, whole)
        for result in both_ways(book, case):
            for goal in set(truth.goals) & set(result.goals):
                (low, high), value, where = (
                    result.range(goal),
                    truth.value(goal),
                    f"{goal}\n{book.text}\n{whole}\n{case}",
                )
                assert low <= truth.range(goal)[0] + 1e-7 and truth.range(goal)[1] - 1e-7 <= high, where
                assert not result.settled(goal) or result.value(goal) == pytest.approx(value), where
                assert result.applies(goal) in (None, truth.applies(goal)), where
            assert {x.text for x in result.advice() if x.settled} <= {x.text for x in truth.advice()}


@seeds
def test_the_formatter_keeps_a_guideline(seed):
    statements, problems = parse(Source("a", guidelines.rules(Random(2000 + seed))))
    assert not problems and parse(Source("b", format_file([statements]))) == (statements, [])


SPANS = hedgerow.loads("input a: date input b: date goal y = years(a, b) goal m = months(a, b) goal d = days(a, b)")
ENDS_OF_MONTHS = st.sampled_from([date(2000, 2, 29), date(1900, 2, 28), date(1900, 3, 1), date(2023, 1, 31)])


@given(a=st.dates() | ENDS_OF_MONTHS, b=st.dates() | ENDS_OF_MONTHS)
def test_spans_follow_the_calendar(a, b):
    (first, last), sign = sorted((a, b)), 1 if a <= b else -1
    months = 12 * (last.year - first.year) + last.month - first.month - (last.day < first.day)
    result = SPANS.run({"a": a, "b": b.isoformat()})
    assert [result.value(goal) for goal in "ymd"] == [sign * (months // 12), sign * months, (b - a).days]


WHOLE = hedgerow.loads("input a: number input b: number goal m = mod(a, b) goal f = floor(a / b) goal c = ceil(a / b)")


@given(a=st.integers(-9999, 9999), b=st.integers(-99, 99).filter(bool), unit=st.sampled_from([1, 10, 100]))
def test_whole_parts_are_those_of_the_decimals_as_written(a, b, unit):
    result = WHOLE.run({"a": a / unit, "b": b / unit})
    assert [result.value(goal) for goal in "mfc"] == pytest.approx([a % b / unit, a // b, -(-a // b)], abs=1e-9)
