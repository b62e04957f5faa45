"""Every place where a rulebase's own words stand, and which of them mean the same thing."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, assert_never

from ...calculus.aggregates import AGGREGATES
from ...calculus.quantities import FUNCTIONS
from ...errors import Source
from ...language.checking.aggregates import variables_outside
from ...language.checking.dates import is_date
from ...language.syntax import tree as s
from ...language.syntax.words import BACKTICKED, STRING, fold, unquote
from ...language.types.choice import LISTED
from ..formatting.comments import BARE_WORD, NUMERAL
from ..reading import RuleFiles

_IN_BRACES = re.compile(r"`[^`]+`|[^{}(),]*[^{}(),\s]")
_ITEM = re.compile(r"(?:^|[;,])\s*([^;,=:]*[^;,=:\s])")
_TOKEN = re.compile(f"{STRING}|{BACKTICKED}|-?{NUMERAL}|{BARE_WORD}")


class Meaning(NamedTuple):
    kind: str
    """name, term, value, constant, hedge, rule or variable."""
    word: str
    owner: str = ""
    """The name that a term or value belongs to, or the statement that a variable does."""


class Occurrence(NamedTuple):
    meaning: Meaning
    source: Source
    start: int
    end: int
    declares: bool = False
    in_text: bool = False
    """Whether it lies inside quotes, as a value does in `"neg 80%, pos 20%"`, or a name in a sentence of advice."""


class _Finder:
    def __init__(self, reading: RuleFiles, source: Source) -> None:
        self.scope, self.source = reading.scope, source
        self._shared = {name for name, index in reading.book.model.domains if index < 0} if reading.book else set()
        """The choices whose values a variable stands for. Those values are constants too."""
        self._statement = ""

    def _at(self, at: int, kind: str, word: str, owner: str = "", declares: bool = False) -> Occurrence:
        token = _TOKEN.match(self.source.text, at)
        return Occurrence(Meaning(kind, fold(word), owner), self.source, at, token.end() if token else at, declares)

    def _constant(self, node: s.Expression) -> Iterator[Occurrence]:
        match node:
            case s.Variable():
                yield self._at(node.at, "variable", node.name, self._statement)
            case s.Word(text) | s.Ref(text) | s.Number(written=text):
                yield self._at(node.at, "constant", text)
            case _ if isinstance(node, s.Formula | s.Condition):
                pass
            case _:
                assert_never(node)

    def _subject(self, ref: s.Ref, declares: bool = False) -> Iterator[Occurrence]:
        symbol = self.scope.symbols.get(fold(ref.name))
        declares |= symbol is not None and symbol.source is self.source and symbol.at == ref.at
        yield self._at(ref.at, "name", ref.name, declares=declares)
        for argument in ref.arguments:
            yield from self._constant(argument)

    def _value(self, ref: s.Ref, node: s.Expression | None, declares: bool = False) -> Iterator[Occurrence]:
        symbol = self.scope.symbols.get(fold(ref.name))
        if isinstance(node, s.Variable):
            yield from self._constant(node)
        elif symbol and isinstance(node, s.Word | s.Number):
            text = node.text if isinstance(node, s.Word) else node.written
            kind = "term" if symbol.terms else "constant" if symbol.name in self._shared else "value"
            if symbol.spelt(text):
                yield self._at(node.at, kind, text, "" if kind == "constant" else fold(symbol.name), declares)

    def _atom(self, ref: s.Ref, *values: s.Expression | None) -> Iterator[Occurrence]:
        yield from self._subject(ref)
        yield from (found for value in values for found in self._value(ref, value))

    def _within_text(self, occurrence: Occurrence) -> Occurrence:
        token = _IN_BRACES.match(self.source.text, occurrence.start)
        return occurrence._replace(end=token.end() if token else occurrence.start, in_text=True)

    def _sentence(self, node: s.Sentence, variables: Container[str]) -> Iterator[Occurrence]:
        """`{drug}` is the variable `?drug`, if the statement has one."""
        for piece in node.pieces:
            if isinstance(piece, s.Ref) and (piece.arguments or fold(piece.name) not in variables):
                yield from map(self._within_text, self._subject(piece))
            elif not isinstance(piece, str):
                yield self._within_text(self._at(piece.at, "variable", piece.name, self._statement))

    def _items(self, node: s.Word | s.Number) -> Iterator[Occurrence]:
        """The names in a list that is given whole: `"warfarin; ibuprofen"`, or `"warfarin = 5"`."""
        whole = self._at(node.at, "constant", node.text if isinstance(node, s.Word) else node.written)
        if self.source.text[node.at] != '"':
            yield from [whole] if whole.meaning.word in self.scope.spellings else []
            return
        start = whole.start + 1
        for item in _ITEM.finditer(self.source.text[start : whole.end - 1]):
            meaning = Meaning("constant", fold(item[1]))
            yield Occurrence(meaning, self.source, start + item.start(1), start + item.end(1), in_text=True)

    def _given(self, node: s.Given) -> Iterator[Occurrence]:
        yield from self._subject(node.subject)
        symbol = self.scope.symbols.get(fold(node.subject.name))
        if symbol and symbol.arity and node.value and not node.subject.arguments:
            yield from self._items(node.value)
            return
        found = list(self._value(node.subject, node.value))
        yield from found
        if isinstance(node.value, s.Word) and not found and self.source.text[start := node.value.at] == '"':
            end = self._at(start, "", "").end - 1
            for part in LISTED.finditer(self.source.text, start + 1, end):
                for occurrence in self._value(node.subject, s.Word(part[1], at=part.start(1))):
                    yield occurrence._replace(end=part.end(1), in_text=True)

    def _compares_names(self, node: s.Compare) -> bool:
        dates = [side for side in node.operands if is_date(self.scope, side)]
        return bool(dates) and all(isinstance(side, s.Variable) for side in dates)

    def _expression(self, node: s.Expression | None) -> Iterator[Occurrence]:
        pending = [node] if node else []
        while pending:
            match node := pending.pop():
                case s.Ref():
                    word, symbol = fold(node.name), self.scope.symbols.get(fold(node.name))
                    applies = node.arguments and not (symbol and symbol.arity)
                    if applies and (word in FUNCTIONS or word in AGGREGATES or word in self.scope.hedges):
                        if word in self.scope.hedges:
                            yield self._at(node.at, "hedge", word)
                        pending += node.arguments
                    else:
                        yield from self._subject(node)
                case s.Is(subject, value, hedges):
                    yield from (self._at(hedge.at, "hedge", hedge.text) for hedge in hedges)
                    yield from self._atom(subject, value)
                case s.In(subject, values):
                    yield from self._atom(subject, *values)
                case s.Variable():
                    yield from self._constant(node)
                case s.Compare() if self._compares_names(node):
                    yield from (found for side in node.operands for found in self._constant(side))
                case s.Hedged():
                    yield self._at(node.at, "hedge", node.hedge)
                    pending.append(node.operand)
                case _ if isinstance(node, s.Formula | s.IsUnknown | s.Compare | s.Connective | s.Not | s.AtLeast):
                    pending += s.parts(node)
                case _:
                    assert_never(node)

    def _rules(self, rules: Iterable[s.Rule]) -> Iterator[Occurrence]:
        for rule in rules:
            yield from [self._at(rule.name.at, "rule", rule.name.text, declares=True)] if rule.name else []
            yield from self._expression(rule.premise)
            for conclusion in rule.conclusions:
                if conclusion.sentence:
                    variables = variables_outside(self.scope, (rule.premise, *rule.conclusions))
                    yield from self._sentence(conclusion.sentence, variables)
                    continue
                yield from (self._at(hedge.at, "hedge", hedge.text) for hedge in conclusion.hedges)
                yield from self._atom(conclusion.subject, conclusion.value)
                yield from self._expression(conclusion.formula)

    def _declaration(self, node: s.Declaration) -> Iterator[Occurrence]:
        # The variables of an input are left out: its `ask` text, or the columns of its table, may speak of them.
        has_body = node.formula or node.when
        yield from (x for x in self._subject(node.subject, True) if has_body or x.meaning.kind != "variable")
        yield from (found for body in (node.formula, node.when) for found in self._expression(body))
        for value in node.type.values if node.type else ():
            yield from self._value(node.subject, value, declares=True)
        for option in node.options:
            if option.name == "default" and not isinstance(option.value, str):
                yield from self._value(node.subject, option.value)

    def _test(self, node: s.Test) -> Iterator[Occurrence]:
        yield from (found for given in node.given for found in self._given(given))
        yield from self._expression(node.whenever)
        for expectation in node.expectations:
            if expectation.advice:
                yield from self._sentence(expectation.advice, variables_outside(self.scope, [node.whenever]))
            else:
                yield from self._atom(expectation.subject, expectation.value)

    def find(self, statements: Iterable[s.Statement]) -> Iterator[Occurrence]:
        owner = ""
        for node in statements:
            self._statement = f"{self.source.file}:{node.at}"
            owner = fold(node.subject.name) if isinstance(node, s.Declaration | s.Let) else owner
            match node:
                case s.Declaration():
                    yield from self._declaration(node)
                case s.Let():
                    yield from self._subject(node.subject, True)
                    yield from self._expression(node.formula)
                case s.Term():
                    yield self._at(node.name.at, "term", node.name.text, owner, True)
                case s.Hedge():
                    yield self._at(node.name.at, "hedge", node.name.text, declares=True)
                case s.Rule() | s.FirstMatch():
                    yield from self._rules(node.rules if isinstance(node, s.FirstMatch) else [node])
                case s.Test():
                    yield from self._test(node)
                case s.FactTable():  # its variables name the table's columns
                    yield from (found for found in self._subject(node.subject) if found.meaning.kind != "variable")
                case s.Title() | s.Include() | s.Setting() | s.Broken():
                    pass
                case _:
                    assert_never(node)


def occurrences(reading: RuleFiles) -> list[Occurrence]:
    """In reading order. A statement with a syntax error has none."""
    found = (_Finder(reading, file.source).find(file.statements) for file in reading.files)
    return [occurrence for own in found for occurrence in sorted(own, key=lambda x: x.start)]


def spelling(occurrence: Occurrence) -> str:
    return unquote(occurrence.source.text[occurrence.start : occurrence.end] or " ")
