"""What to offer at the cursor, and what to say of the word under it."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple, assert_never

from ...calculus.aggregates import AGGREGATES
from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS
from ...calculus.number_goals import COMBINATIONS
from ...calculus.quantities import FUNCTIONS
from ...calculus.shapes import SHAPES
from ...calculus.term_goals import ACCUMULATIONS, DEFUZZIFIERS
from ...language.checking.scope import Scope
from ...language.model import Symbol
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression, format_statement
from ...language.syntax.words import BACKTICKED, RESERVED, STRING, fold, name_text, number_text, unquote, value_text
from ...language.types import TYPES
from ...phrases import listed
from ..checks.findings import CODES
from ..formatting.comments import BARE_WORD
from .lexer import OPTIONS, PHRASES, TYPE_KEYWORDS
from .occurrences import Occurrence
from .projects import Project

_NAME = f"(?:{BACKTICKED}|{BARE_WORD})"
_SUBJECT = rf"(?<![\w`])({_NAME})\s*(?:\([^()]*\))?"
_TYPING = re.compile(r"\w*$")
_CLOSED = re.compile(f"{STRING}|{BACKTICKED}")
_AFTER_IS = re.compile(rf"{_SUBJECT}\s+is\s+((?:(?!is\b)\w+\s+)*)$", re.IGNORECASE)
_AFTER_IN = re.compile(rf"{_SUBJECT}\s+(?:not\s+)?in\s*\([^()]*$", re.IGNORECASE)
_AFTER_EQUALS = re.compile(rf"{_SUBJECT}\s*=\s*$")
_IN_BRACES = re.compile(r'^[^#"]*\badvise\s*(?:urgent\s*)?"(?:[^{]|\{\{|\{[^{}]+\})*\{\s*\w*$', re.IGNORECASE)
_FIXED = {
    rf"\bterm\s+{_NAME}\s*=": tuple(SHAPES),
    rf"\b(?:input|goal|infer)\s+{_SUBJECT}\s*:": TYPE_KEYWORDS,
    r"\bset": ("threshold", "and", "or", "order", "version", "source"),
    r"\bset\s+order\s*=": ("best", "declared"),
    r"\(\s*(?:[^()]*,\s*)?\?\w+\s*:": ("date",),
    r"\bdate\s+default": TYPES["date"].clock_words,
    r"\bset\s+and\s*=": tuple(CONJUNCTIONS),
    r"\bset\s+or\s*=": tuple(DISJUNCTIONS),
    r"\bcombine": COMBINATIONS,
    r"\bdefuzzify": DEFUZZIFIERS,
    r"\bimplication": tuple(CONJUNCTIONS),
    r"\baccumulate": tuple(ACCUMULATIONS),
}
_LOOK_BACK = 300


class Offer(NamedTuple):
    text: str
    kind: str
    """name, value, function or keyword."""
    detail: str = ""


def _keywords(words: Iterable[str]) -> Iterator[Offer]:
    return (Offer(word, "keyword", f"({SHAPES[word].usage})" if word in SHAPES else "") for word in words)


def _hedges(scope: Scope) -> Iterator[Offer]:
    return (Offer(word, "function", f"hedge: {x.kind} {number_text(x.power)}") for word, x in scope.hedges.items())


def _values(symbol: Symbol) -> Iterator[Offer]:
    for word in symbol.terms or symbol.type.words:
        yield Offer(value_text(word), "value", f"{'term' if symbol.terms else 'value'} of {symbol.name}")


def _names(scope: Scope) -> Iterator[Offer]:
    for symbol in scope.declared:
        detail = f"{symbol.role}: {symbol.kind}"
        yield Offer(name_text(symbol.name), "name", f"{symbol.label} ({detail})" if symbol.label else detail)


def completions(scope: Scope, before: str) -> list[Offer]:
    """What may follow some text. The editor narrows it by the word that is being typed."""
    line = _CLOSED.sub("", before[before.rfind("\n") + 1 :])
    if _IN_BRACES.search(line):
        statement = re.split(r"(?i)\b(?:rule|test)\s", before[-_LOOK_BACK:])[-1]
        variables = dict.fromkeys(re.findall(r"\?(\w+)", statement))
        return [*(Offer(name, "value", "variable") for name in variables), *_names(scope)]
    if "#" in line or '"' in line:
        return list(_keywords(CODES)) if re.search(r"#\s*check:\s*ignore\b", line) else []
    before = _TYPING.sub("", before[-_LOOK_BACK:])
    for pattern, words in _FIXED.items():
        if re.search(pattern + r"\s*$", before, re.IGNORECASE):
            return list(_keywords(words))

    def named(match: re.Match[str] | None) -> Symbol | None:
        return scope.symbols.get(fold(unquote(match[1]))) if match else None

    match = _AFTER_IS.search(before)
    modifiers = {"not", *(word for hedge in scope.hedges for word in hedge.split())}
    if match and (symbol := named(match)) and {*fold(match[2]).split()} <= modifiers:
        bare = [word for word, fits in (("not", not match[2]), ("unknown", symbol.role == "input")) if fits]
        return [*_values(symbol), *(_hedges(scope) if symbol.terms else ()), *_keywords(bare)]
    if symbol := named(_AFTER_IN.search(before)):
        return list(_values(symbol))
    if (symbol := named(_AFTER_EQUALS.search(before))) and symbol.role == "input" and not symbol.type.is_quantity:
        return [*_values(symbol), *_keywords(["unknown"])]
    functions = (Offer(name, "function") for name in dict.fromkeys([*FUNCTIONS, *AGGREGATES]))
    return [*_names(scope), *_hedges(scope), *functions, *_keywords([*sorted(RESERVED), *PHRASES, *OPTIONS])]


def _declared(project: Project, occurrence: Occurrence) -> Iterator[str]:
    """The statement that declares a word, with the terms of a number."""
    for definition in project.definitions(occurrence)[:3]:
        files = (file for reading in project.readings for file in reading.files if file.source is definition.source)
        statements = next(files).statements
        place = max(index for index, node in enumerate(statements) if node.at <= definition.start)
        match node := statements[place]:
            case s.Declaration() | s.Let() | s.Term() | s.Hedge():
                yield format_statement(node).lstrip()
                if occurrence.meaning.kind == "name":
                    yield from map(
                        format_statement, takewhile(lambda x: isinstance(x, s.Term), statements[place + 1 :])
                    )
            case s.FactTable():
                yield format_statement(node)
            case s.Title() | s.Include() | s.Setting() | s.Rule() | s.FirstMatch() | s.Test() | s.Broken():
                pass
            case _:
                assert_never(node)


def description(project: Project, occurrence: Occurrence) -> tuple[str, str]:
    """Some lines of the language, and a sentence."""
    kind, word, owner = occurrence.meaning
    reading, code = project.readings[0], "\n".join(_declared(project, occurrence))
    if kind == "hedge" and word in reading.scope.hedges:
        hedge = reading.scope.hedges[word]
        what = "a degree" if hedge.kind == "power" else "a degree's distance from the nearer of 0 and 1"
        return code, f"Raises {what} to the power {number_text(hedge.power)}."
    symbol = reading.scope.symbols.get(word if kind == "name" else owner)
    if symbol is None:
        return code, ""
    if not code:
        code = f"infer {format_expression(s.Ref(symbol.name, symbol.patterns[0]))}"
    rules = [
        clause.label
        for clause in (reading.book.model.written if reading.book else ())
        for conclusion in clause.conclusions
        if conclusion.subject.name == symbol.name
        and not symbol.has_formula
        and (kind == "name" or word == fold(getattr(conclusion.value, "text", "")))
    ]
    notes = (note if note[-1] in ".?!" else f"{note}." for note in (symbol.label, symbol.help) if note)
    belongs = " ".join(notes) if kind == "name" else f"A {kind} of {symbol.name}."
    return code, f"{belongs} Concluded by {listed(list(dict.fromkeys(rules)))}.".strip() if rules else belongs
