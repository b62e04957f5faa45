"""A consultation's question, as it is put to a person."""

from ..inference.consulting.consultation import Consultation
from ..inference.consulting.questions import PLACEHOLDER, Question
from ..phrases import listed
from ..result import Result
from .events import Ask

MOST_NAMES = 30


def ask(consultation: Consultation[Result], question: Question) -> Ask:
    if question.domain:
        return _ask_for_list(consultation, question)
    symbol, answers = question.declaration, consultation.case.answers
    assert symbol and question.atom
    kept = symbol.type.text(answers[question.atom]) if question.atom in answers else None
    default = symbol.type.text(symbol.default_answer) if symbol.default is not None or symbol.optional else None
    label, words = question.name if symbol.ask else "", [*symbol.type.words, "unknown"]
    return Ask(question.name, question.text, label, symbol.type.prompt, words, symbol.type.schema(), kept, default)


def _ask_for_list(consultation: Consultation[Result], question: Question) -> Ask:
    assert question.domain
    symbol, noun = question.declaration, question.domain.noun.replace("_", " ")
    known = consultation.constants(question.domain)
    words, schema = [*known, "none", "unknown"], {"type": ["array", "null"], "items": {"type": "string"}}
    if symbol is None:
        return Ask(question.name, question.text, "", "names, separated by commas; or none", words, schema)
    others = ", or others" if symbol.open or not question.domain.constants else ""
    names = f"any of {listed(known, MOST_NAMES, 'or')}{others}" if known else "names"
    text, count = PLACEHOLDER.subn(f"any {noun}", symbol.ask or f"For which {noun} does {symbol.name} hold?")
    text, kept = f"{text} Name each." if count else text, "the list" if consultation.is_changing else None
    return Ask(symbol.name, text, symbol.name, f"{names}, separated by commas", words, schema, kept, "none")
