"""Text to statements. `parse` goes on past a syntax error, so that one pass reports them all."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from importlib.util import cache_from_source
from typing import Any
from zlib import crc32

from lark import Lark, TextSlice, Token, Transformer, UnexpectedInput
from lark import __version__ as lark_version

from ...errors import Diagnostic, Source
from ..types import TYPES
from . import tree as s
from .limits import excess
from .mistakes import explain_syntax_error
from .sentences import pieces_of
from .words import PIECE, STATEMENT_WORDS, fold, number_text, unquote

MAX_SYNTAX_ERRORS = 100
_TAKE_NUMBERS = frozenset(("abs", "sqrt", "log", "exp", "round", "min", "max"))
"""The functions whose numerals are read as numbers at once. Any other name may be declared, and take constants."""


@dataclass(frozen=True)
class _ListPart:
    """`first match`, `otherwise` or `end`, before a decision list is put together."""

    keyword: str
    at: int
    skipping: bool = False
    rule: s.Rule | None = None


@dataclass(frozen=True)
class _Ending:
    """The `= FORMULA` or `when CONDITION` of a declaration, with any options after it."""

    field: str
    expression: s.Expression
    options: list[s.Option]


class _TooLarge(Exception):
    """A number past the range of a float. The argument is its position."""


def _float(token: Token, sign: str | None = None) -> float:
    if math.isinf(value := float(token)):
        raise _TooLarge(token.start_pos)
    return -value if sign == "-" else value


def _as_constants(nodes: Sequence[Any]) -> tuple[Any, ...]:
    """Where constants stand, a numeral that would be printed otherwise as a number (`007`, `1.50`) is a word."""
    return tuple(
        s.Word(node.written, at=node.at)
        if type(node) is s.Number and not node.percent and node.written != number_text(node.value)
        else node
        for node in nodes
    )


def _unspaced(keyword: str) -> str:
    return "".join(keyword.casefold().split())


def _kind(keyword: str) -> str:
    return next(kind for kind, known in TYPES.items() if _unspaced(known.keyword) == _unspaced(keyword))


def _optional_text(token: Token | None) -> str | None:
    return None if token is None else unquote(token)


class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar, called with that rule's children as the parser reduces it."""

    def start(self, c: list[Any]) -> list[Any]:
        return c

    def items(self, c: list[Any]) -> tuple[Any, ...]:
        return tuple(c)

    def word(self, c: list[Any]) -> s.Word:
        return s.Word(unquote(c[0]), at=c[0].start_pos, quoted=c[0].type == "STRING")

    def numeral(self, c: list[Any]) -> s.Word:
        return s.Word(f"{c[0] or ''}{c[1]}", at=(c[0] or c[1]).start_pos)

    def variable(self, c: list[Any]) -> s.Variable:
        return s.Variable(c[0][1:], at=c[0].start_pos)

    def number(self, c: list[Any]) -> s.Number:
        return s.Number(_float(c[0]), c[1] is not None, at=c[0].start_pos, written=c[0].value)

    def date(self, c: list[Any]) -> s.Date:
        return s.Date(c[0].value, at=c[0].start_pos)

    def date_word(self, c: list[Any]) -> s.Word:
        return s.Word(c[0].value, at=c[0].start_pos)

    def typed_variable(self, c: list[Any]) -> s.Variable:
        return replace(self.variable(c), type=_kind(c[1]))

    def aggregate(self, c: list[Any]) -> s.Aggregate:
        return s.Aggregate(fold(unquote(c[0])), c[1], c[2], at=c[0].start_pos)

    def signed(self, c: list[Any]) -> float:
        return _float(c[1], c[0])

    def amount(self, c: list[Any]) -> s.Number:
        numeral = self.numeral(c)
        return s.Number(_float(c[1], c[0]), c[2] is not None, at=numeral.at, written=numeral.text)

    def ref(self, c: list[Any]) -> s.Ref:
        return s.Ref(unquote(c[0]), c[1] if len(c) > 1 and c[1] else (), at=c[0].start_pos)

    def applied(self, c: list[Any]) -> s.Ref:
        name = unquote(c[0])
        return s.Ref(name, c[1] if fold(name) in _TAKE_NUMBERS else _as_constants(c[1]), at=c[0].start_pos)

    def negative(self, c: list[Any]) -> s.Negative | s.Number:
        if isinstance(c[1], s.Number) and c[1].value > 0:
            return s.Number(-c[1].value, c[1].percent, at=c[0].start_pos, written=f"-{c[1].written}")
        return s.Negative(c[1], at=c[0].start_pos)

    def arithmetic(self, c: list[Any]) -> s.Arithmetic:
        return s.Arithmetic(tuple(c[::2]), tuple(map(str, c[1::2])), at=c[0].at)

    def comparator(self, c: list[Any]) -> str:
        return str(c[0]) if c else "="

    def compare(self, c: list[Any]) -> s.Compare:
        sides = _as_constants(c[::2]) if s.Variable in map(type, c) else tuple(c[::2])
        return s.Compare(sides, tuple(c[1::2]), at=c[0].at)

    def hedged(self, c: list[Any]) -> s.Hedged:
        return s.Hedged(self._hedge(c[0]).text, c[1], at=c[0].start_pos)

    def _hedge(self, token: Token) -> s.Word:
        return self.word([token if token.type == "NAME" else token.update(value=" ".join(token.lower().split()))])

    def description(self, c: list[Any]) -> list[Any]:
        return c

    def hedged_description(self, c: list[Any]) -> Any:
        c[1].append(self._hedge(c[0]))  # last word first, so that a run of any length takes linear time
        return c[1]

    def is_(self, c: list[Any]) -> s.Is:
        return s.Is(c[0], c[2][0], tuple(c[2][:0:-1]), c[1] is not None, at=c[0].at)

    def is_unknown(self, c: list[Any]) -> s.IsUnknown:
        return s.IsUnknown(c[0], c[1] is not None, at=c[0].at)

    def in_(self, c: list[Any]) -> s.In | s.Not:
        within = s.In(c[0], c[2], at=c[0].at)
        return s.Not(within, at=c[0].at) if c[1] else within

    def at_least(self, c: list[Any]) -> s.AtLeast:
        return s.AtLeast(_float(c[1]), c[2], at=c[0].start_pos)

    def not_(self, c: list[Any]) -> s.Not:
        return s.Not(c[1], at=c[0].start_pos)

    def connective(self, c: list[Any]) -> s.Connective:
        return s.Connective(c[1].lower(), tuple(c[::2]), at=c[0].at)

    def conclusions(self, c: list[Any]) -> tuple[Any, ...]:
        return tuple(c[::2])

    def plain_conclusion(self, c: list[Any], value: Any = None, formula: Any = None) -> s.Conclusion:
        stance: Any = c[0].lower() if c[0] else ""
        return s.Conclusion(c[1], value, formula, c[-1], stance, at=c[0].start_pos if c[0] else c[1].at)

    def value_conclusion(self, c: list[Any]) -> s.Conclusion:
        conclusion = self.plain_conclusion(c, value=c[2][0])
        return replace(conclusion, hedges=tuple(c[2][:0:-1])) if len(c[2]) > 1 else conclusion

    def denied_conclusion(self, c: list[Any]) -> s.Conclusion:
        return s.Conclusion(c[0], c[2][0], None, c[3], hedges=tuple(c[2][:0:-1]), negated=True, at=c[0].at)

    def formula_conclusion(self, c: list[Any]) -> s.Conclusion:
        return self.plain_conclusion(c, formula=c[2])

    def sentence(self, c: list[Any]) -> s.Sentence:
        return s.Sentence(unquote(c[2]), c[1] is not None, pieces_of(c[2], c[2].start_pos), at=c[0].start_pos)

    def advice(self, c: list[Any]) -> s.Conclusion:
        return s.Conclusion(s.Ref("", at=c[0].at), cf=c[1], sentence=c[0], at=c[0].at)

    def fact_table(self, c: list[Any]) -> s.FactTable:
        return s.FactTable(c[1], unquote(c[2]), _optional_text(c[3]), at=c[0].start_pos)

    def rule(self, c: list[Any]) -> s.Rule:
        return s.Rule(c[1], c[2], c[3], _optional_text(c[4]), at=c[0].start_pos)

    def bare_rule(self, c: list[Any]) -> s.Rule:
        return s.Rule(None, None, c[1], _optional_text(c[2]), at=c[0].start_pos)

    def first(self, c: list[Any]) -> _ListPart:
        return _ListPart("first", c[0].start_pos, skipping=c[1] is not None)

    def otherwise(self, c: list[Any]) -> _ListPart:
        return _ListPart("otherwise", c[0].start_pos, rule=self.bare_rule(c))

    def end(self, c: list[Any]) -> _ListPart:
        return _ListPart("end", c[0].start_pos)

    def type(self, c: list[Any]) -> s.Type:
        spelt = [part for part in c if isinstance(part, tuple)]
        aliases = tuple((alias, value) for value, *others in spelt for alias in others)
        bounds = (c[1], c[2]) if isinstance(c[-1], float) else None
        return s.Type(_kind(c[0]), tuple(words[0] for words in spelt), bounds, aliases, at=c[0].start_pos)

    def option(self, c: list[Any]) -> s.Option:
        return s.Option(c[0].lower(), *c[1:], at=c[0].start_pos)

    def text_option(self, c: list[Any]) -> s.Option:
        return self.option([c[0], unquote(c[1]), tuple(c[2:])])

    def other_unit(self, c: list[Any]) -> s.OtherUnit:
        return s.OtherUnit(unquote(c[0]), str(c[1]), c[2], at=c[0].start_pos)

    def formula(self, c: list[Any]) -> _Ending:
        return _Ending("formula", c[0], c[1:])

    def when(self, c: list[Any]) -> _Ending:
        return _Ending("when", c[0], c[1:])

    def declaration(self, c: list[Any]) -> s.Declaration:
        options, endings = [], {}
        for part in c[3:]:
            if isinstance(part, _Ending):
                options += part.options
                endings[part.field] = part.expression
            else:
                options.append(part)
        return s.Declaration(c[0].lower(), c[1], c[2], tuple(options), **endings, at=c[0].start_pos)

    def title(self, c: list[Any]) -> s.Title:
        return s.Title(unquote(c[1]), at=c[0].start_pos)

    def include(self, c: list[Any]) -> s.Include:
        return s.Include(unquote(c[1]), at=c[0].start_pos)

    def let(self, c: list[Any]) -> s.Let:
        formula = next(part for part in c[2:] if not isinstance(part, s.Option))
        return s.Let(c[1], formula, tuple(part for part in c[2:] if part is not formula), at=c[0].start_pos)

    def term(self, c: list[Any]) -> s.Term:
        return s.Term(c[1], c[2], tuple(c[3:]), at=c[0].start_pos)

    def hedge(self, c: list[Any]) -> s.Hedge:
        return s.Hedge(c[1], c[3], c[2].lower(), at=c[0].start_pos)

    def setting(self, c: list[Any]) -> s.Setting:
        return s.Setting(c[1], c[2], at=c[0].start_pos)

    def given(self, c: list[Any]) -> s.Given:
        return s.Given(c[0], c[1] if len(c) > 1 else None, at=c[0].at)

    def expectation(self, c: list[Any]) -> s.Expectation:
        return s.Expectation(c[0], c[2], c[3], c[4], negated=c[1] is not None, at=c[0].at)

    def expect_unknown(self, c: list[Any]) -> s.Expectation:
        return s.Expectation(c[0], negated=c[1] is not None, unknown=True, at=c[0].at)

    def expect_advice(self, c: list[Any]) -> s.Expectation:
        return s.Expectation(s.Ref("", at=c[1].at), negated=c[0] is not None, advice=c[1], at=c[1].at)

    def expect_applies(self, c: list[Any]) -> s.Expectation:
        return s.Expectation(c[0], negated=c[1].type != "APPLIES", applies=True, at=c[0].at)

    def whenever(self, c: list[Any]) -> s.Test:
        return s.Test(unquote(c[1]), (), tuple(c[3:]), c[2], at=c[0].start_pos)

    def test(self, c: list[Any]) -> s.Test:
        return s.Test(unquote(c[1]), c[2] or (), tuple(c[3:]), at=c[0].start_pos)


@cache
def _lark() -> Lark:
    """Its tables take as long to build as the package does to import, so they are kept beside its bytecode.

    lark does without the file if it cannot be read or written. It does not write atomically, and the file cannot be
    renamed, so each process writes one of its own and then names that in a note.
    """
    grammar = files("hedgerow.grammar").joinpath("rules.lark").read_text("utf-8")
    edition = crc32(os.fsencode(__file__) + (lark_version + grammar).encode())
    note, ending = f"{cache_from_source(__file__).removesuffix('.pyc')}.{edition:x}", ""
    with suppress(OSError), open(note, "rb") as stream:
        ending = stream.read().hex()
    own = os.urandom(6)
    parser = Lark(grammar, parser="lalr", transformer=_Builder(), cache=f"{note}.{ending or own.hex()}.tables")
    if not ending:
        with suppress(OSError), open(note, "wb") as draft:
            draft.write(own)
    return parser


def parse(source: Source) -> tuple[list[s.Statement], list[Diagnostic]]:
    """The statements of a file and its syntax errors. A statement with an error comes back as `Broken`."""
    if refusal := excess(source):
        return [], [refusal]
    parts: list[Any] = []
    problems: list[Diagnostic] = []
    text, start = source.text, 0
    while start < len(text):
        try:
            parts += _parse_between(text, start, len(text))
            break
        except UnexpectedInput as error:
            at, problem = explain_syntax_error(source, error, start)
        except _TooLarge as error:
            at = error.args[0]
            problem = source.diagnose(at, "bad-number", "this number is too large")
        problems.append(problem)
        if len(problems) == MAX_SYNTAX_ERRORS:
            return [], [*problems, source.diagnose(at, "limit", f"stopped after {MAX_SYNTAX_ERRORS} syntax errors")]
        first, after = _statement_around(text, start, at)
        parts += _parse_between(text, start, first)
        words = [fold(unquote(piece)) for piece in PIECE.findall(text, first, after) if piece[0] not in '#"']
        parts.append(s.Broken(words[0] if words else "", tuple(words[1:]), at=first))
        start = after
    return list(_gather_lists(source, parts, problems)), problems


def _parse_between(text: str, start: int, end: int) -> Any:
    return _lark().parse(TextSlice(text, start, end))


def _statement_around(text: str, start: int, at: int) -> tuple[int, int]:
    """Where the statement with an error at `at` begins, and where the next one does."""
    first = start
    for piece in PIECE.finditer(text, start):
        if piece[0].lower() in STATEMENT_WORDS:
            begin = piece.start()
            if begin < at:
                first = begin
            # In the middle of a line, the word is more likely a reserved one used as a name.
            elif begin > first and not text[text.rfind("\n", 0, begin) + 1 : begin].strip():
                return first, begin
    return first, len(text)


def _gather_lists(source: Source, parts: list[Any], problems: list[Diagnostic]) -> Iterator[s.Statement]:
    """Put each `first match … end` together, and report the parts that stand out of place."""
    opened: s.FirstMatch | None = None
    rules: list[s.Rule] = []

    def report(at: int, message: str, suggestion: str) -> None:
        problems.append(source.diagnose(at, "syntax", message, suggestion))

    part: Any
    for part in [*parts, None]:
        keyword = getattr(part, "keyword", "")
        broken = isinstance(part, s.Broken)
        rule = part.rule if isinstance(part, _ListPart) else part if isinstance(part, s.Rule) and part.name else None
        if opened and rule:
            if rules and rules[-1].name is None:
                report(part.at, "nothing can follow `otherwise` in a decision list", "move `otherwise` to the end")
            rules.append(rule)
            continue
        if opened and (keyword in ("first", "end") or not broken):
            if keyword != "end":
                report(opened.at, "this `first match` has no `end`", "put `end` after its last rule")
            yield replace(opened, rules=tuple(rules), end=part.at if part else len(source.text))
            opened, rules = None, []
        elif keyword in ("otherwise", "end") and not broken:
            report(part.at, f"`{keyword}` stands outside a decision list", "begin the list with `first match`")
        if keyword == "first":
            opened = s.FirstMatch((), getattr(part, "skipping", False), at=part.at)
        if part is not None and not isinstance(part, _ListPart):
            yield part
