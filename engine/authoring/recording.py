"""A result written down as a `test` block, which passes for as long as the rules conclude the same."""

from collections.abc import Iterator, Mapping

from ..calculus.primitives import TOLERANCE
from ..errors import HedgerowError
from ..inference.answers import Answer, answer_text
from ..inference.evaluation import Evaluation
from ..inference.statements import Statement
from ..language import syntax as s
from ..language.formatter import format_statement
from ..language.model import Model
from .expectations import ending


def ref_of(statement: Statement) -> s.Ref:
    return s.Ref(statement.name, tuple(map(s.Word, statement.arguments)))


def givens(model: Model, answers: Mapping[Statement, Answer]) -> tuple[s.Given, ...]:
    """Answers as they follow `given`."""

    def literal(statement: Statement, answer: Answer) -> s.Number | s.Word | None:
        symbol = model.symbols[statement.name]
        if isinstance(answer, float) and (symbol.kind == "number" or answer not in (0, 1)):
            return s.Number(answer)
        return None if answer is None else s.Word(answer_text(symbol, answer))

    return tuple(s.Given(ref_of(statement), literal(statement, answer)) for statement, answer in answers.items())


def _figure(number: float) -> s.Number:
    """Whole if it ends. Else four digits, or as many as keep it from reading as a whole number, which must be exact."""
    if (short := ending(number)) is not None:
        return s.Number(short)
    for digits in range(4, 13):
        if not (rounded := float(f"{number:.{digits}g}")).is_integer():
            return s.Number(rounded)
    return s.Number(float(round(number)) if abs(number - round(number)) <= TOLERANCE * abs(number) else number)


def _expectations(result: Evaluation) -> Iterator[s.Expectation]:
    for goal, step in result.plan.goals.items():
        subject, value = ref_of(goal), result.value(str(goal))
        if isinstance(value, str):
            yield s.Expectation(subject, s.Word(value))
            if (certainty := result.certainty(str(goal))) < 1 - TOLERANCE:
                yield s.Expectation(subject, s.Word(value), "=", _figure(certainty))
        elif value is None:
            yield s.Expectation(subject, unknown=True)
        elif step.kind == "number" or value:
            yield s.Expectation(subject, None, "=", _figure(value))
        elif result.settled(str(goal)):
            yield s.Expectation(subject, s.Word("no"))
        else:
            yield s.Expectation(subject, unknown=True)


def test_text(result: Evaluation, title: str) -> str:
    """A `test` block, with no final line break, that gives a result's answers and expects its conclusions."""
    model, answers = result.plan.model, dict(result.case.answers)
    if not result.defaults:  # part-way through a consultation, an input not yet asked has not taken its default
        for statement in result.plan.offsets:
            if model.symbols[statement.name].default is not None:
                answers.setdefault(statement, None)
    if not (expectations := tuple(_expectations(result))):
        raise HedgerowError("this case has no goal, so a test would have nothing to expect")
    return format_statement(s.Test(title, givens(model, answers), expectations))
