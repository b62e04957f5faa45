"""A consultation's question as it is put to a person, and why it is asked."""

from dataclasses import replace
from typing import Any

from ..explain import progress
from ..explain.lines import Line
from ..explain.reasons.wording import title
from ..inference.atoms import GroundAtom
from ..inference.cases.lists import parameters_of
from ..inference.cases.series import Series
from ..inference.cases.subjects import brings_constants
from ..inference.consulting.consultation import Consultation
from ..inference.consulting.questions import Question, whole_text
from ..inference.planning import steps as st
from ..language.model import Domain, Symbol
from ..language.types.value_type import Answer
from ..phrases import listed
from ..result import Result
from .events import Ask, Field, LineTree

MOST_NAMES = 30
_NAMES_SCHEMA: dict[str, Any] = {"type": ["array", "null"], "items": {"type": "string"}}


def ask(consultation: Consultation[Result], question: Question) -> Ask:
    if isinstance(question.domain, Series):
        return _ask_for_series(consultation, question, question.domain)
    if question.domain:
        return _ask_for_list(consultation, question, question.domain)
    symbol, answers = question.declaration, consultation.case.answers
    assert symbol and question.atom
    declared, default = symbol.type, symbol.type.text(symbol.default_answer)
    if symbol.reads_clock:
        default = declared.text(symbol.read(symbol.default, typed=True))
    return Ask(
        name=question.name,
        control="value",
        text=question.text,
        label=title(consultation.engine.model, question.atom),
        help=symbol.help or "",
        prompt=declared.prompt,
        field=_field(symbol),
        words=[*declared.words, *declared.clock_words, "unknown"],
        schema=declared.schema(),
        kept=declared.text(answers[question.atom]) if question.atom in answers else None,
        default=default if symbol.default is not None or symbol.optional else None,
    )


def _field(symbol: Symbol) -> Field:
    units = [symbol.unit, *(unit for unit, _ in symbol.units)] if symbol.unit else []
    return Field(symbol.type.kind, symbol.values, units, symbol.range)


def _ask_for_list(consultation: Consultation[Result], question: Question, domain: Domain) -> Ask:
    symbol, known = question.declaration, list(dict.fromkeys([*consultation.constants(domain), *domain.compared]))
    takes_others = symbol is None or brings_constants(symbol, domain)
    names = "names"
    if symbol and known and (len(known) <= MOST_NAMES or not takes_others):
        names = f"any of {listed(known, MOST_NAMES, 'or')}{', or others' if takes_others else ''}"
    return Ask(
        name=symbol.name if symbol else question.name,
        control="list" if symbol else "names",
        text=whole_text(symbol, domain) if symbol else question.text,
        label=symbol.caption if symbol else "",
        help=(symbol.help or "") if symbol else "",
        prompt=f"{names}, separated by commas{'' if symbol else '; or none'}",
        words=[*known, "none", "unknown"],
        schema=_NAMES_SCHEMA,
        names=known,
        takes_others=takes_others,
        kept="the list" if consultation.is_changing else None,
        default="none" if symbol else None,
    )


def _ask_for_series(consultation: Consultation[Result], question: Question, series: Series) -> Ask:
    symbol, parts = series.symbol, parameters_of(series.symbol)
    entered = series_rows(consultation, series)
    example = ", ".join("2026-03-01 08:00" if i in series.shared else part.upper() for i, part in enumerate(parts))
    prompt = f"a date to a line, as in {example}"
    if not symbol.type.is_condition:
        prompt = f"a dated value to a line, as in {example} = VALUE, where VALUE is {symbol.type.prompt}"
    return Ask(
        name=symbol.name,
        control="series",
        text=question.text,
        label=symbol.caption,
        help=symbol.help or "",
        prompt=f"{prompt}{'' if entered or symbol.default is not None else '; or none'}",
        field=_field(symbol),
        words=["none", "unknown"],
        schema={"type": ["array", "null"], "items": {"type": "array", "maxItems": symbol.arity + 1}},
        columns=[(part, index in series.shared) for index, part in enumerate(parts)],
        entered=entered,
        kept="the values" if consultation.is_changing else None,
        default="no more" if entered else None if symbol.default is None else "none",
    )


def series_rows(consultation: Consultation[Result], series: Series) -> list[list[str]]:
    """The values that a series has, in order of date: the arguments of each, and then its answer."""

    def place(pair: tuple[GroundAtom, Answer]) -> list[str]:
        return [pair[0].arguments[index] for index in series.shared]

    symbol, given = series.symbol, sorted(consultation.given(series.symbol).items(), key=place)
    return [[*atom.arguments, symbol.type.text(answer)] for atom, answer in given]


def why_asked(consultation: Consultation[Result], question: Question) -> LineTree:
    """The chain of rules from a question up to its goal."""
    symbol, reasons = question.declaration, []
    path = () if consultation.is_changing else consultation.path_of(question)
    if consultation.is_changing:
        reasons.append("You asked to change this answer.")
    elif symbol and symbol.always:
        reasons.append("It is always asked first, whether or not it could change a conclusion.")
    elif question.domain and (question.asks_names or not path):
        reasons.append(f"The rules are about each {question.domain.noun.replace('_', ' ')}, so they need them all.")
    if question.domain and any(isinstance(step, st.Firing) and step.context.binding for step in path):
        reasons.append("For example:")
    lines = [Line("", reason=reason) for reason in reasons]
    if path:
        name = question.name
        if question.domain:
            name = symbol.name if symbol else f"each {question.domain.noun}"
        lines += progress.why(replace(question, path=path, name=name), consultation.progress).lines
    return LineTree(lines)
