"""What a `test` block means: the case that it gives, and whether a result meets each expectation."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ...calculus.degrees import is_point
from ...calculus.program.primitives import TOLERANCE
from ...explain.figures import degree, number
from ...inference.atoms import GroundAtom, Quoted
from ...inference.evaluation import Evaluation
from ...language.model import Symbol
from ...language.syntax import tree as s
from ...language.syntax.formatter import digits_of, format_expectation, literal_text
from ...language.syntax.words import fold
from ...language.types.spellings import TRUTHS
from ..spans import compared, has


class Failure(NamedTuple):
    expected: str
    got: str
    statement: str | None = None
    """The atom whose explanation accounts for it."""


class OfCertainty(s.Expectation):
    """A comparison of a number goal's certainty, and not of its value. Only a table can ask for it."""


def _text(node: s.Expectation) -> str:
    if isinstance(node, OfCertainty):
        node = replace(node, subject=replace(node.subject, name=f"{node.subject.name}_cf"))
    return format_expectation(node)


def key_of(subject: s.Ref) -> str:
    """A subject as the key of a case. It must have no variables."""
    words = (word for word in subject.arguments if isinstance(word, s.Word))
    return str(GroundAtom(subject.name, tuple(Quoted(word.text) if word.quoted else word.text for word in words)))


def answer_of(given: s.Given) -> str | None:
    return literal_text(given.value) if given.value else None


def says_yes(symbol: Symbol, node: s.Expectation) -> bool | None:
    """Whether `p is WORD` expects a yes or a no. None if it is about no yes/no, or the word is neither."""
    return TRUTHS.get(fold(node.value.text)) if node.value and symbol.type.is_condition else None


def _compares(found: float, operator: str, number: s.Number, is_certainty: bool) -> bool:
    """`=` holds to the digits written. A whole number must match exactly, or `= 1` would pass for 0.5."""
    scale = 100 if number.percent and is_certainty else 1
    expected = number.value / scale
    if operator in ("=", "!="):
        places = -int(Decimal(digits_of(number)).as_tuple().exponent)
        if places > 0 or (scale == 100 and not expected.is_integer()):
            slack = 0.5 * 10.0 ** -max(places, 0) / scale
            return math.isclose(found, expected, rel_tol=TOLERANCE, abs_tol=slack * (1 + 1e-9)) == (operator == "=")
    return has(compared(operator, expected), found)


def _certainty_text(result: Evaluation, statement: str) -> str:
    certainty, (low, high) = result.certainty(statement), result.range(statement)
    reach = f", and it could be {degree(low)} to {degree(high)}" if not is_point(low, high) else ""
    return f"certainty {certainty + 0.0:.10g}{reach}"


def judge(result: Evaluation, node: s.Expectation) -> Failure | None:
    """How a result fails a checked expectation, if it does."""
    symbol, subject = result.plan.model.find(node.subject.name), key_of(node.subject)
    assert symbol
    word = node.value and (symbol.spelt(node.value.text) or fold(node.value.text))
    statement = f"{subject} is {word}" if word and not symbol.type.is_condition else subject
    value = result.value(subject)
    amount: float | str | None
    if isinstance(node, OfCertainty):
        amount, got = (certainty := result.certainty(subject)), f"certainty {certainty:.10g}"
    elif symbol.type.is_quantity and not word:
        amount, got = value, number(value, digits=10) if isinstance(value, float) else "no value"
    else:
        amount, got = result.certainty(statement), _certainty_text(result, statement)
    if node.operator and node.number:
        is_certainty = not symbol.type.is_quantity or bool(word) or isinstance(node, OfCertainty)
        met = isinstance(amount, float) and _compares(amount, node.operator, node.number, is_certainty)
    elif symbol.values:
        got = "no value" if value is None else f"{value}, with {_certainty_text(result, f'{subject} is {value}')}"
        met, statement = value == word, subject
    elif node.unknown and symbol.type.is_quantity:
        met = value is None
    elif node.unknown:
        met = result.certainty(statement) == 0 and not result.settled(statement)
    elif says_yes(symbol, node) is False:
        met = result.range(statement)[1] <= 0
    else:
        met = result.certainty(statement) > 0
    return Failure(_text(node), got, statement) if met == node.negated else None
