"""What a `test` block means: the case that it gives, and whether a result meets each expectation."""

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
from ...language.syntax.words import fold, quote
from ...language.types.date import read_date
from ...language.types.spellings import TRUTHS
from ...phrases import listed
from ..spans import Spans, compared, has, outside
from .sentences import is_urgent_enough, pattern_of, wordings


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


def case_of(test: s.Test) -> dict[str, str | None]:
    return {key_of(given.subject): answer_of(given) for given in test.given}


def value_expected(symbol: Symbol, node: s.Expectation) -> str | None:
    """The value of a choice, or the term of a number, that an expectation names."""
    return symbol.spelt(node.value.text) if node.value else None


def says_yes(symbol: Symbol, node: s.Expectation) -> bool | None:
    """Whether `p is WORD` expects a yes or a no. None if it is about no yes/no, or the word is neither."""
    return TRUTHS.get(fold(node.value.text)) if node.value and symbol.type.is_condition else None


def allowed(symbol: Symbol, node: s.Expectation) -> Spans:
    """The figures that meet a comparison, or the date that `is` names.

    `=` holds to the digits written. A whole number must match exactly, or `= 1` would pass for 0.5.
    """
    if symbol.type.is_date and node.value:
        return compared("=", read_date(node.value.text))
    assert node.operator and node.number
    is_certainty = not symbol.type.is_quantity or bool(node.value) or isinstance(node, OfCertainty)
    scale = 100 if node.number.percent and is_certainty else 1
    expected = node.number.value / scale
    if node.operator in ("=", "!="):
        places = -int(Decimal(digits_of(node.number)).as_tuple().exponent)
        if places > 0 or (scale == 100 and not expected.is_integer()):
            slack = 0.5 * 10.0 ** -max(places, 0) / scale * (1 + 1e-9)
            slack = max(slack, TOLERANCE * abs(expected))
            near = ((expected - slack, expected + slack),)
            return near if node.operator == "=" else outside(near)
    return compared(node.operator, expected)


def _certainty_text(result: Evaluation, statement: str) -> str:
    certainty, (low, high) = result.certainty(statement), result.range(statement)
    reach = f", and it could be {degree(low)} to {degree(high)}" if not is_point(low, high) else ""
    return f"certainty {certainty + 0.0:.10g}{reach}"


def _judge_advice(result: Evaluation, node: s.Expectation, expected: s.Sentence) -> Failure | None:
    """`not advise` holds only if no unknown input could bring the advice, or change its words to those expected."""
    model, pattern = result.engine.model, pattern_of(expected)
    own = [wording for wording in wordings(model, expected) if is_urgent_enough(model, wording, expected)]
    names, unnamed = {wording.name for wording in own}, result.plan.grounding.unnamed
    candidates = []
    for atom in (atom for atom in result.plan.advice if atom.name in names):
        if any(wording.fits(atom) for wording in own) or not unnamed.keys().isdisjoint(atom.arguments):
            candidates.append(advice := result.recommendation(atom))
            is_worded_so = pattern.fullmatch(advice.text) is not None
            if not node.negated and is_worded_so and advice.certainty > 0:
                return None
            if node.negated and (is_worded_so or not advice.settled) and result.range(advice.statement)[1] > 0:
                got = f"{quote(advice.text)}, with {_certainty_text(result, advice.statement)}"
                return Failure(_text(node), got, advice.statement)
    if node.negated:
        return None
    given = [f"{'urgent ' if advice.urgent else ''}{quote(advice.text)}" for advice in result.advice()]
    return Failure(
        _text(node), listed(given) if given else "no advice", candidates[0].statement if candidates else None
    )


def _judge_applies(result: Evaluation, node: s.Expectation, symbol: Symbol) -> Failure | None:
    assert symbol.when
    if (applies := result.applies(key_of(node.subject))) is (not node.negated):
        return None
    got = {True: "it applies", False: "it does not apply", None: "whether it applies is undetermined"}[applies]
    return Failure(_text(node), got, key_of(replace(node.subject, name=symbol.when)))


def judge(result: Evaluation, node: s.Expectation) -> Failure | None:
    """How a result fails a checked expectation, if it does."""
    if node.advice:
        return _judge_advice(result, node, node.advice)
    symbol, subject = result.engine.model.find(node.subject.name), key_of(node.subject)
    assert symbol
    if node.applies:
        return _judge_applies(result, node, symbol)
    if symbol.type.is_date:
        day = result.value(subject)
        met = day is None if node.unknown else day is not None and has(allowed(symbol, node), read_date(day))
        return Failure(_text(node), str(day or "no value"), subject) if met == node.negated else None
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
        met = isinstance(amount, float) and has(allowed(symbol, node), amount)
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
    if met != node.negated:
        return None
    is_out = symbol.when and result.applies(subject) is False
    return Failure(_text(node), f"{got}, since it does not apply" if is_out else got, statement)
