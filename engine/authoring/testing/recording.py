"""A result written down as a `test` block, which passes for as long as the rules conclude the same."""

from collections.abc import Container, Iterator, Mapping
from functools import cache
from itertools import starmap

from ...calculus.program.primitives import TOLERANCE
from ...errors import HedgerowError
from ...explain.figures import ending
from ...inference.atoms import GroundAtom
from ...inference.cases.series import series_of
from ...inference.cases.subjects import NO_OTHERS, own_domains, slip_for
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...language.model import Domain, Model
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_statement
from ...language.types.spellings import may_mean_unknown
from ...language.types.value_type import Answer
from .sentences import sentence_of


def ref_of(atom: GroundAtom) -> s.Ref:
    return s.Ref(atom.name, tuple(map(s.Word, atom.arguments)))


def givens(model: Model, answers: Mapping[GroundAtom, Answer]) -> tuple[s.Given, ...]:
    """Answers as they follow `given`."""

    def literal(atom: GroundAtom, answer: Answer) -> s.Number | s.Word | None:
        type_ = model.symbols[atom.name].type
        if isinstance(answer, float) and type_.bounds and (type_.is_quantity or answer not in type_.bounds):
            return s.Number(answer)
        return None if answer is None else s.Word(type_.text(answer))

    def places(atom: GroundAtom) -> list[tuple[str, Domain]]:
        return [(word, model.domains[atom.name, index]) for index, word in enumerate(atom.arguments)]

    new = dict.fromkeys(
        (word, domain) for atom in answers for word, domain in places(atom) if word not in domain.members
    )

    @cache
    def written(word: str, domain: Domain) -> s.Word:
        """In quotes, if it would be taken for a slip without them."""
        if (word, domain) not in new or domain.dates:
            return s.Word(word)
        others = tuple(other for other, its_domain in new if its_domain is domain and other != word)
        is_doubtful = may_mean_unknown(word) or slip_for(word, domain) or slip_for(word, domain, others)
        return s.Word(word, quoted=bool(is_doubtful))

    def subject(atom: GroundAtom) -> s.Ref:
        return s.Ref(atom.name, tuple(starmap(written, places(atom))))

    return tuple(s.Given(subject(atom), literal(atom, answer)) for atom, answer in answers.items())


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
        if result.applies(str(goal)) is False:
            yield s.Expectation(subject, negated=True, applies=True)
        elif isinstance(value, str):
            yield s.Expectation(subject, s.Word(value))
            if (certainty := result.certainty(str(goal))) < 1 - TOLERANCE:
                yield s.Expectation(subject, s.Word(value), "=", _figure(certainty))
        elif value is not None and (value or isinstance(step, st.NumberGoal)):
            yield s.Expectation(subject, None, "=", _figure(value))
        elif value is not None and result.settled(str(goal)):
            yield s.Expectation(subject, s.Word("no"))
        else:
            yield s.Expectation(subject, unknown=True)
    for advice in result.advice():
        yield s.Expectation(s.Ref(""), advice=sentence_of([advice.text], advice.urgent))


def empty_lists(model: Model, domains: Container[Domain]) -> Iterator[s.Given]:
    """That a case has no subjects of some kinds. An input with a default need not say so."""
    for symbol in model.with_role("input"):
        if symbol.default is None and any(domain in domains for domain in own_domains(model, symbol)):
            yield s.Given(s.Ref(symbol.name), s.Word("none"))


def _case_givens(result: Evaluation) -> Iterator[s.Given]:
    """What a test must give for `run` to see the same case."""
    model, case = result.plan.model, result.case
    answers = {atom: case.answers[atom] for atom in (case.exceptions() if result.defaults else case.answers)}
    # Beside a named subject, `run` brings no unnamed one: the test must mention it.
    brought = {name for domain, subject in result.case.subjects for name in (subject, domain.unnamed)}
    unmentioned = brought - {word for given in answers for word in given.arguments}
    for atom in (atom for atom in result.plan.offsets if atom.name not in series_of(model)):
        symbol = model.symbols[atom.name]
        if not result.defaults and symbol.default is not None:  # a question that is left has not taken its default
            answers.setdefault(atom, None)
        elif not unmentioned.isdisjoint(atom.arguments):
            answers.setdefault(atom, symbol.default_answer)
    # A series has only the dates at which it was given, and one that is unknown is left out.
    unnamed = {domain.unnamed for domain in series_of(model).values()}
    yield from givens(model, {atom: x for atom, x in answers.items() if unnamed.isdisjoint(atom.arguments)})
    empty = {domain for domain, name in result.case.subjects if name == NO_OTHERS and not case.members(domain)}
    yield from empty_lists(model, empty)


def as_test_block(result: Evaluation, title: str) -> str:
    """A `test` block, with no final line break, that gives a result's answers and expects its conclusions."""
    if not (expectations := tuple(_expectations(result))):
        raise HedgerowError("this case has no goal, so a test would have nothing to expect")
    return format_statement(s.Test(title, tuple(_case_givens(result)), expectations))
